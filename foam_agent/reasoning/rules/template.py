"""What the grammar needs to know of the template: its names, and which of them hold values."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.ledger.requirements import Boundary
from foam_agent.ledger.unit_names import si_name
from foam_agent.openfoam import values
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.expansion import Tree, as_text, lookup
from foam_agent.reasoning.rules.glossary import (
    Meaning,
    Subject,
    add,
    cue,
    formulas,
    glossary,
    key_of,
    subjects,
)

SET_FIELDS = "system/setFieldsDict"

_LARGEST_DICTIONARY = 200_000
_SETTINGS = re.compile(r"controlDict|fvSolution|fvSchemes|fvOptions")
_NOT_SETTINGS = ("FoamFile", "functions")
_FIXING = re.compile(r"fixedValue|FixedValue|[tT]otal|freestream|Inlet(?!Outlet)|prghPressure")
_VALUE_KEYS = ("freestreamValue", "uniformValue", "refValue", "value")
_FORMULA = re.compile(r"(?:(?:[CHONS]|Ar|AR|He)\d*)+")
_PAIR_OF_SIDES = re.compile(r"(top|bottom|left|right)_?and_?(top|bottom|left|right)", re.IGNORECASE)


@dataclass(frozen=True)
class Template:
    case: Case
    tutorial: Tutorial | None

    @cached_property
    def fields(self) -> dict[str, Tree]:
        trees = {file.rpartition("/")[2]: self.case.tree(file) for file in self.case.files("0")}
        return {name: tree for name, tree in trees.items() if "boundaryField" in tree}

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
    def entries(self) -> list[tuple[str, str, str]]:
        """File, path and value of each plain setting and constant."""
        files = self.case.files("constant") + [
            file for file in self.case.files("system") if _SETTINGS.fullmatch(file.rpartition("/")[2])
        ]
        return [
            (file, path, value)
            for file in files
            if self.case.path(file).stat().st_size < _LARGEST_DICTIONARY
            and "FoamFile" in self.case.text(file)
            for path, value in _leaves(self.case.tree(file))
        ]

    @cached_property
    def constants(self) -> set[str]:
        return {path.rpartition("/")[2] for file, path, _ in self.entries if file.startswith("constant/")}

    @cached_property
    def phases(self) -> list[str]:
        listed = (value for _, path, value in self.entries if path == "phases")
        return re.findall(r"[A-Za-z]\w*", next(listed, ""))

    @cached_property
    def vertical(self) -> str:
        gravity = values.numbers(self.case.get("constant/g", "value"))
        return max(zip(map(abs, gravity), "xyz", strict=True))[1] if any(gravity) else "y"

    @cached_property
    def is_flat(self) -> bool:
        mesh = "system/blockMeshDict"
        kinds = {self.condition(field, patch) for field in self.fields for patch in self.patches}
        return "empty" in kinds or (self.case.has(mesh) and "empty" in self.case.text(mesh))

    @cached_property
    def is_steady(self) -> bool:
        if self.tutorial:
            return self.tutorial.steady
        return self.case.get("system/fvSchemes", "ddtSchemes/default") == "steadyState"

    @cached_property
    def filled_box(self) -> list[float]:
        """The two corners of the box that setFields fills, if there is just one."""
        boxes = re.findall(r"\bbox\s+(\([^;]*);", self.case.get(SET_FIELDS, "regions") or "")
        return values.numbers(boxes[0]) if len(boxes) == 1 else []

    def varies_at_start(self, field: str) -> bool:
        regions = self.case.get(SET_FIELDS, "regions") or ""
        return "ToCell" in regions and f"FieldValue {field} " in regions

    def is_box_at_low_pressure(self) -> bool | None:
        """Whether setFields gives its one box less pressure than the rest; None if it does no such thing."""
        pressures = re.findall(r"FieldValue p (\S+)", as_text(self.case.tree(SET_FIELDS)))
        numbers = values.numbers(" ".join(pressures))
        return numbers[1] < numbers[0] if len(numbers) == 2 and len(self.filled_box) == 6 else None

    def patch_entries(self, keyword: str) -> list[tuple[str, str, list[float]]]:
        """Field, patch and value wherever a boundary condition has this keyword."""
        entries = (
            (field, patch, self._patch(field, patch)) for field in self.fields for patch in self.patches
        )
        return [
            (field, patch, values.numbers(as_text(entry[keyword])))
            for field, patch, entry in entries
            if keyword in entry
        ]

    def is_kinematic(self) -> bool:
        return self.unit_of("p") == "m^2/s^2"

    def unit_of(self, field: str) -> str | None:
        return _unit(as_text(self.fields.get(field, {}).get("dimensions", "")))

    def condition(self, field: str, patch: str) -> str:
        return as_text(self._patch(field, patch).get("type", ""))

    def fixed_values(self, field: str) -> dict[str, list[float]]:
        """The patches that prescribe a field, with its value where that is a plain one."""
        found = {}
        for patch in self.patches:
            if _FIXING.search(self.condition(field, patch)):
                entry = self._patch(field, patch)
                given = next((as_text(entry[key]) for key in _VALUE_KEYS if key in entry), "")
                found[patch] = values.numbers(given) if "Inlet" not in self.condition(field, patch) else []
        return found

    def driving_patches(self) -> list[str]:
        return [patch for patch, value in self.fixed_values("U").items() if any(value) or not value]

    def walls(self) -> list[str]:
        fixed = self.fixed_values("U")
        still = {patch for patch, value in fixed.items() if value and not any(value)}
        return [patch for patch in self.patches if patch in still or self.condition("U", patch) == "noSlip"]

    def lexicon(self, patches: Iterable[str], *, is_reshaped: bool) -> dict[str, Meaning]:
        """The glossary with this case's own names, and the names that the request gives to patches."""
        lexicon = dict(glossary())
        given = [(patch, Meaning(boundary=Boundary(name=patch))) for patch in patches]
        # On another mesh "inlet" is a role, whatever the template calls its patches.
        own = [each for each in self._patch_names() if not (is_reshaped and key_of(each[0]) in lexicon)]
        for phrase, meaning in (*self._keywords(), *self._field_names(), *own, *given):
            if _PAIR_OF_SIDES.fullmatch(phrase):
                # Such a patch need not lie where its name says, so plain words keep meaning the places.
                lexicon[phrase] = meaning
            else:
                add(lexicon, phrase, meaning)
        for name in (name for name in self.constants if name.isupper() and len(name) > 1):
            # Letter case tells the diffusivity DT from the time step dt.
            if own_subject := subjects().get(f"property.{name}"):
                lexicon[name] = Meaning(subjects=(own_subject,)) | lexicon.get(key_of(name), Meaning())
        for phase in self.phases:
            add(lexicon, phase, Meaning(phase=phase) | cue("own_phase"))
        species = [name for name in self.fields if lexicon[key_of(name)].model == ("species", name)]
        if len(species) > 1:
            lexicon["air"] = replace(lexicon["air"], fluid="", phase="") | cue("filler")
            lexicon |= {gas: Meaning(model=("species", formula)) for gas, formula in formulas().items()}
        for patch in (patch for patch in self.patches if key_of(patch) in lexicon):
            lexicon[key_of(patch)] = replace(lexicon[key_of(patch)], fluid="", phase="")
        if self.tutorial:
            words = re.findall(r"[A-Z]?[a-z]{2,}", self.tutorial.name)
            is_vessel = "vessel" in glossary().get(key_of("".join(words[-1:])), Meaning()).cues
            add(lexicon, self.tutorial.name, cue("case", "vessel") if is_vessel else cue("case"))
            for word in (
                word for word in words if lexicon.keys().isdisjoint((key_of(word), key_of(word)[:-1]))
            ):
                add(lexicon, word, cue("case"))
        return lexicon

    def _patch(self, field: str, patch: str) -> Tree:
        solved = "p_rgh" if field == "p" and "p_rgh" in self.fields else field
        return _table(_table(self.fields.get(solved, {}), "boundaryField"), patch)

    def _patch_names(self) -> Iterator[tuple[str, Meaning]]:
        heated = {patch: value[0] for patch, value in self.fixed_values("T").items() if len(value) == 1}
        if len(set(heated.values())) == len(heated) > 1:
            ranked = sorted(heated, key=heated.__getitem__)
            for patch, words in ((ranked[0], ("cold", "cooled wall")), (ranked[-1], ("hot", "heated wall"))):
                yield from ((word, Meaning(boundary=Boundary(name=patch))) for word in words)
        for patch in self.patches:
            known = glossary().get(key_of(patch)) or glossary().get(key_of(patch).removesuffix("s"))
            # A patch called "walls" need not be all of the walls.
            general = known and known.boundary if known and known.boundary == Boundary(role="wall") else None
            yield patch, Meaning(boundary=general or Boundary(name=patch))

    def _field_names(self) -> Iterator[tuple[str, Meaning]]:
        for name in self.fields:
            unit = self.unit_of(name)
            own = Subject(
                "field", name, name, (unit, "Pa") if name == "p_rgh" and unit else (unit and (unit,)) or None
            )
            subject = subjects().get(f"field.{name}", own)
            is_species = unit == "1" and _FORMULA.fullmatch(name)
            yield name, Meaning(subjects=(subject,), model=("species", name) if is_species else None)
        if self.case.has("constant/mechanicalProperties"):
            yield from ((word, Meaning(subjects=(subjects()["property.poisson"],))) for word in ("nu", "ν"))

    def _keywords(self) -> Iterator[tuple[str, Meaning]]:
        """Entries by their keyword, where only one has it."""
        counts = Counter(path.rpartition("/")[2] for _, path, _ in self.entries)
        for file, path, value in self.entries:
            keyword = path.rpartition("/")[2]
            known = glossary().get(key_of(keyword), Meaning())
            taken = any(subject.kind in ("property", "time") for subject in known.subjects + known.symbols)
            if counts[keyword] > 1 or not keyword.isidentifier() or known.cues or taken:
                continue
            unit = _unit(value)
            subject = Subject("entry", value, path, (unit,) if unit else None, file=file)
            if values.numbers(value):
                yield keyword, Meaning(symbols=(subject,))
            elif not keyword.islower() and values.value_type(value) in ("word", "switch"):
                yield keyword, Meaning(subjects=(subject,)) | cue("takes_word")
        for keyword in ("maxDeltaT", "maximum time step", "max time step"):
            limit = Subject("entry", "1", "maxDeltaT", ("s",), file=CONTROL_DICT)
            yield keyword, Meaning(subjects=(limit,))


def _table(tree: Tree, key: str) -> Tree:
    found = lookup(tree, key)
    return found if isinstance(found, dict) else {}


def _leaves(tree: Tree, prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in tree.items():
        if isinstance(value, str):
            yield prefix + key, value
        elif key not in _NOT_SETTINGS:
            yield from _leaves(value, f"{prefix}{key}/")


def _unit(text: str) -> str | None:
    if (powers := values.dimensions(text)) is None or any(powers[5:]):
        return None
    kg, m, s, kelvin, mol = map(int, powers[:5])
    return si_name((kg, m, s, kelvin, mol))
