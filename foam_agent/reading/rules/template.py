"""What the grammar needs to know of the template: its names, and which of them hold values."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.openfoam import values
from foam_agent.openfoam.blocks import Blocks
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.expansion import Tree, as_text, lookup
from foam_agent.openfoam.inputs import common_name, is_steady, own_name, plain_dictionaries
from foam_agent.openfoam.materials import GASES, listed_phases
from foam_agent.problem.requirements import Region
from foam_agent.problem.unit_names import ELECTRICAL, si_name
from foam_agent.reading.rules.vocabulary import Entry, Setting, Subject, data

SET_FIELDS = "system/setFieldsDict"

_SETTINGS = re.compile(r"controlDict|fvSolution|fvSchemes|fvOptions")
_STARTS = re.compile(r"(?:Initialise|Equilibration|AlphaField)Dict$")
_FRACTION = r"FieldValue (alpha\S+) ([-+\d.e]+)"
_ROTORS = re.compile(r"[MS]RFProperties|dynamicMeshDict")
_NOT_SETTINGS = ("FoamFile", "functions")
_FIXING = re.compile(r"fixedValue|FixedValue|[tT]otal|freestream|Inlet(?!Outlet)|prghPressure|SRF\w*Velocity")
_VALUE_KEYS = ("freestreamValue", "uniformValue", "refValue", "inletVelocity", "UInf", "inletValue", "value")


@dataclass(frozen=True)
class Template:
    case: Case
    tutorial: Tutorial | None

    @cached_property
    def fields(self) -> dict[str, Tree]:
        files = [file for file in self.case.files("0") if "/include/" not in file]
        trees = {file.rpartition("/")[2]: self.case.tree(file) for file in files}
        found = {name: tree for name, tree in trees.items() if "boundaryField" in tree}
        return found | {name: found[own] for name in "UT" if (own := own_name(self.case, name)) in found}

    @cached_property
    def patches(self) -> list[str]:
        """The names in the field files, and those of the tutorial's mesh that they cover by a pattern."""
        names = dict.fromkeys(self.tutorial.patches if self.tutorial else ())
        for tree in self.fields.values():
            for key, entry in _table(tree, "boundaryField").items():
                if not (isinstance(entry, dict) and entry.get("type") == key):
                    listed = re.fullmatch(r'"?\(?([\w|-]+)\)?"?', key)
                    names |= dict.fromkeys(listed[1].split("|") if listed else ())
        return list(names)

    @cached_property
    def entries(self) -> list[Entry]:
        """Each plain setting and constant."""
        system = [file for file in self.case.files("system") if _SETTINGS.fullmatch(file.rpartition("/")[2])]
        files = self.case.files("constant") + system
        return [
            Entry(file, path, value)
            for file, tree in plain_dictionaries(self.case, files)
            for path, value in _leaves(tree)
        ]

    @cached_property
    def start_entries(self) -> list[Entry]:
        """The same for the utilities that make the initial state, and in a list of one dictionary."""
        files = [file for file in self.case.files("system") if _STARTS.search(file)]
        listed = [
            Entry(file, f"{path}/0/{key}", own)
            for file, path, value in self.entries
            if re.fullmatch(r"\(\s*\{[^{}]*\}\s*\)", value)
            for key, own in re.findall(r"(\w+)\s+([^;]+);", value)
        ]
        return listed + [
            Entry(file, *leaf)
            for file, tree in plain_dictionaries(self.case, files)
            for leaf in _leaves(tree)
        ]

    @cached_property
    def settings(self) -> list[Subject]:
        """The entries that have a name in plain words; see settings.toml."""
        places = {f"{each.file}:{each.path}": each for each in (*self.entries, *self.start_entries)}
        found = []
        for own in data("settings")["setting"]:
            setting = Setting(**own | {"units": tuple(own.get("units", ()))})
            fitting = tuple(places[place] for place in filter(re.compile(setting.entry).search, places))
            is_one = len({each.file for each in fitting} if setting.every else fitting) == 1
            if is_one and self.fits(setting.beside, setting.unless):
                if setting.adds:
                    fitting = (fitting[0]._replace(path=re.sub(r"\w+$", setting.adds, fitting[0].path)),)
                path = fitting[0].path
                found.append(Subject("entry", path, path, setting.units, entries=fitting, setting=setting))
        return found

    def fits(self, beside: str, unless: str) -> bool:
        is_barred = unless and re.search(f"(?m){unless}", self._facts)
        return bool(re.search(f"(?m){beside}", self._facts)) and not is_barred

    @cached_property
    def _facts(self) -> str:
        entries = (*self.entries, *self.start_entries)
        return "\n".join(
            [f"{file}:{path}" for file, path, _ in entries]
            + [f"{file}:{path}={value}" for file, path, value in entries if value.isidentifier()]
            + [f"0/{field}" for field in self.fields]
            + [f"type={self.condition(field, patch)}" for field in self.fields for patch in self.patches]
            + [f"fills={kind}" for kind in re.findall(r"\w+To(?:Cell|Face)", self.regions)]
        )

    @cached_property
    def regions(self) -> str:
        """What setFields fills."""
        return self.case.get(SET_FIELDS, "regions") or ""

    @cached_property
    def vertices(self) -> NDArray[np.float64] | None:
        return blocks.vertices if (blocks := Blocks.of(self.case)) else None

    @cached_property
    def has_temperature(self) -> bool:
        return "T" in map(common_name, self.fields)

    @cached_property
    def has_cloud(self) -> bool:
        return any("constantProperties/" in path for _, path, _ in self.entries)

    @cached_property
    def constants(self) -> set[str]:
        return {path.rpartition("/")[2] for file, path, _ in self.entries if file.startswith("constant/")}

    @cached_property
    def phases(self) -> list[str]:
        listed = (value for _, path, value in self.entries if path == "phases")
        return listed_phases(next(listed, ""))

    @cached_property
    def vertical(self) -> str:
        gravity = values.numbers(self.case.get("constant/g", "value"))
        return max(zip(map(abs, gravity), "xyz", strict=True))[1] if any(gravity) else "y"

    @cached_property
    def is_flat(self) -> bool:
        mesh = "system/blockMeshDict"
        return self.fits("^type=empty$", "") or (self.case.has(mesh) and "empty" in self.case.text(mesh))

    @cached_property
    def plane(self) -> str:
        """The two axes of a 2D case. Where gravity lies along z, they are not x and y."""
        if self.vertical != "z" or not self.is_flat or not (blocks := Blocks.of(self.case)):
            return "xy"
        solved = "".join(axis for index, axis in enumerate("xyz") if blocks.cells_along(index) > 1)
        return solved if solved in ("xz", "yz") else "xz"

    @cached_property
    def is_steady(self) -> bool:
        return bool(self.tutorial and self.tutorial.steady) or is_steady(self.case)

    @cached_property
    def filled_box(self) -> list[float]:
        """The two corners of the box that setFields fills, if there is just one."""
        boxes = re.findall(r"\bbox\s+(\([^;]*);", self.regions)
        return values.numbers(boxes[0]) if len(boxes) == 1 else []

    @cached_property
    def pressure_sides(self) -> dict[str, Region | None]:
        """Where setFields gives one box another pressure than the rest. That has a name if it is one half."""
        text = as_text(self.case.tree(SET_FIELDS))
        pressures = values.numbers(" ".join(re.findall(r"FieldValue p (\S+)", text)))
        if len(pressures) != 2 or len(self.filled_box) != 6 or self.vertices is None:
            return {}
        low, high = self.vertices[:, 0].min(), self.vertices[:, 0].max()
        start, end = ((x - low) / (high - low) for x in self.filled_box[::3])
        rest = Region(side="left") if math.isclose(start, 0.5) and end >= 1 else None
        rest = Region(side="right") if math.isclose(end, 0.5) and start <= 0 else rest
        box = Region(low=self.filled_box[:3], high=self.filled_box[3:])
        sides = (box, rest) if pressures[1] < pressures[0] else (rest, box)
        return dict(zip(("low_pressure", "high_pressure"), sides, strict=True))

    @cached_property
    def filling(self) -> tuple[str, float] | None:
        """The first volume fraction that setFields gives a box, with its value."""
        setting = re.search(_FRACTION, self.regions.partition("boxToCell")[2])
        return (setting[1], float(setting[2])) if setting else None

    @cached_property
    def ball(self) -> tuple[Region, str, float] | None:
        """The one sphere that setFields fills, with the phase or else the first field that it sets."""
        inside = self.regions.partition("sphereToCell")[2].partition("}")[0]
        centre = re.search(r"\b(?:origin|centre)\s+(\([^;]*);", self.regions)
        radius = re.search(r"\bradius\s+([^;]*);", self.regions)
        setting = re.search(_FRACTION, inside) or re.search(r"ScalarFieldValue (\S+) ([-+\d.e]+)", inside)
        if self.regions.count("sphereToCell") != 1 or not (centre and radius and setting):
            return None
        region = Region(centre=values.numbers(centre[1]), radius=values.number(radius[1]))
        return region, setting[1], float(setting[2])

    @cached_property
    def has_face_spot(self) -> bool:
        """Whether setFields paints a part of a boundary."""
        return "ToFace" in self.regions

    @cached_property
    def adapts_step(self) -> bool:
        return values.is_on(self.case.get(CONTROL_DICT, "adjustTimeStep"))

    @cached_property
    def has_rotor(self) -> bool:
        return any(path.endswith(("omega", "rpm")) for file, path, _ in self.entries if _ROTORS.search(file))

    def has_trait(self, trait: str) -> bool:
        return bool(self.tutorial and trait in self.tutorial.traits)

    def field_of(self, name: str, phase: str = "") -> str:
        """Where each phase has its own field: that of the phase, or of the one that comes in."""
        twins = [field for field in self.fields if field.startswith(f"{name}.")]
        if name == "U" and "Urel" in self.fields:
            return "Urel"
        if name in self.fields or not twins or not self.phases:
            return name
        if name == "U" and not phase:
            twins = [twin for twin in twins if any(map(any, self.fixed_values(twin).values()))]
        elif phase:
            twins = [twin for twin in twins if twin == f"{name}.{self.phase_called(phase)}"]
        return twins[0] if len(twins) == 1 else name

    def phase_called(self, word: str) -> str | None:
        """The phase of that name, or the only `gas` or `liquid`."""
        gases = [each for each in self.phases if each in GASES]
        fitting = gases if word == "gas" else [each for each in self.phases if each not in gases]
        return word if word in self.phases else fitting[0] if len(fitting) == 1 else None

    def start_of(self, field: str) -> list[float]:
        text = as_text(self.fields.get(field, {}).get("internalField", ""))
        return values.numbers(text) if text.startswith("uniform") else []

    def varies_at_start(self, field: str) -> bool:
        return "ToCell" in self.regions and f"FieldValue {field} " in self.regions

    def patch_entries(self, keyword: str) -> list[tuple[str, str, list[float]]]:
        """Field, patch and value wherever a boundary condition has this keyword."""
        entries = ((name, patch, self._patch(name, patch)) for name in self.fields for patch in self.patches)
        return [
            (field, patch, values.numbers(as_text(entry[keyword])))
            for field, patch, entry in entries
            if keyword in entry
        ]

    def unit_of(self, field: str) -> str | None:
        return unit_in(as_text(self.fields.get(field, {}).get("dimensions", "")))

    def condition(self, field: str, patch: str) -> str:
        return as_text(self._patch(field, patch).get("type", ""))

    def fixed_values(self, field: str) -> dict[str, list[float]]:
        """The patches that prescribe a field, with its value where that is a plain one."""
        found = {}
        for patch in self.patches:
            if _FIXING.search(self.condition(field, patch)):
                entry = self._patch(field, patch)
                given = next((as_text(entry[key]) for key in _VALUE_KEYS if key in entry), "")
                is_plain = "Inlet" not in self.condition(field, patch) or "inletVelocity" in entry
                found[patch] = values.numbers(given) if is_plain else []
        return found

    @cached_property
    def driving_patches(self) -> list[str]:
        held = self.fixed_values(self.field_of("U"))
        return [patch for patch, value in held.items() if any(value) or not value]

    @cached_property
    def has_inlet_beside_far_field(self) -> bool:
        is_fixed = any(self.condition("U", patch) == "fixedValue" for patch in self.driving_patches)
        return is_fixed and any("freestream" in self.condition("U", patch).lower() for patch in self.patches)

    @cached_property
    def walls(self) -> list[str]:
        fixed = self.fixed_values("U")
        still = {patch for patch, value in fixed.items() if value and not any(value)}
        return [patch for patch in self.patches if patch in still or self.condition("U", patch) == "noSlip"]

    def _patch(self, field: str, patch: str) -> Tree:
        solved = "p_rgh" if field == "p" and "p_rgh" in self.fields else field
        return _table(_table(self.fields.get(solved, {}), "boundaryField"), patch)


def _table(tree: Tree, key: str) -> Tree:
    found = lookup(tree, key)
    return found if isinstance(found, dict) else {}


def _leaves(tree: Tree, prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in tree.items():
        if isinstance(value, str):
            yield prefix + key, value
        elif key not in _NOT_SETTINGS:
            yield from _leaves(value, f"{prefix}{key}/")


def unit_in(text: str) -> str | None:
    """The SI unit of the dimensions that an entry is written with."""
    if (powers := values.dimensions(text)) is None:
        return None
    if any(powers[5:]):
        return next((name for name, own in ELECTRICAL.items() if (*own[0], own[1]) == powers[:6]), None)
    kg, m, s, kelvin, mol = map(int, powers[:5])
    return si_name((kg, m, s, kelvin, mol))
