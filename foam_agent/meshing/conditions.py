"""Every field's boundary conditions for new patches, by role, with the tutorial's physics."""

import re
import textwrap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from foam_agent.meshing.specification import of_kind, stated_stream
from foam_agent.openfoam import values
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import NewFile, header
from foam_agent.openfoam.closures import C_MU, COMPUTED, WALL_FUNCTIONS
from foam_agent.openfoam.dictionary import Dictionary, matching_key
from foam_agent.openfoam.expansion import Tree, as_text, section, sections
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.mesh import Patch
from foam_agent.openfoam.patches import words
from foam_agent.openfoam.writing import AT_REST, uniform
from foam_agent.problem.requirements import BoundaryValue, Requirement, Role

_START = "$internalField"
_GRADIENT: Tree = {"type": "zeroGradient"}
_CALCULATED: Tree = {"type": "calculated", "value": _START}
# These conditions need nothing of the patch that they were written for.
_PORTABLE = re.compile(
    r"fixedValue|zeroGradient|calculated|noSlip|slip|inletOutlet|fixedFluxPressure|waveTransmissive"
    r"|(compressible::)?(?!atm)\w+WallFunction|turbulent\w+Inlet"
)


@dataclass(frozen=True)
class TutorialFields:
    """The tutorial's fields, and a patch of its own for each role that it has."""

    fields: dict[str, Field]
    examples: dict[Role, str]

    @classmethod
    def of(cls, case: Case) -> "TutorialFields":
        paths = [
            path for path in sorted(case.path("0").glob("*")) if path.is_file() and path.suffix != ".orig"
        ]
        fields = [Field.read(case, path) for path in paths]
        found = {field.name: field for field in fields if isinstance(field.tree.get("boundaryField"), dict)}
        examples: dict[Role, str] = {}
        for key, condition in sections(
            section(found["U"].tree, "boundaryField") if "U" in found else {}
        ).items():
            if role := _example_role(key, condition):
                examples.setdefault(role, key)
        return cls(found, examples)

    def written(self, name: str, patch: str, *, is_wall: bool = False) -> Tree | None:
        conditions = section(self.fields[name].tree, "boundaryField") if name in self.fields else {}
        found = conditions.get(matching_key(conditions, patch) or ("wall" if is_wall else ""))
        return found if isinstance(found, dict) else None

    def example(self, name: str, role: Role) -> Tree | None:
        found = self.written(name, self.examples.get(role, ""), is_wall=role == "wall") or {}
        kind = str(found.get("type"))
        # A tutorial's "inlet" may be closed, and then has the conditions of a wall.
        if role != "wall" and "WallFunction" in kind:
            return None
        return (
            found if _PORTABLE.fullmatch(kind) and not re.search(r"nonuniform|[$#]", as_text(found)) else None
        )

    @property
    def speed(self) -> float:
        inlet = self.written("U", self.examples.get("inlet", "")) or {}
        given = (
            inlet.get("freestreamValue"),
            inlet.get("value"),
            self.start("U") if "U" in self.fields else "",
        )
        return next(filter(None, (float(np.linalg.norm(values.numbers(str(text)))) for text in given)), 1)

    def start(self, name: str) -> str:
        """The initial value, as one that fits any mesh."""
        text, cells = str(self.fields[name].tree.get("internalField")), self.fields[name].internal
        if not text.startswith("nonuniform") or cells is None:
            return text
        mean = cells.mean(axis=0).tolist()
        return f"uniform {values.to_text(mean[0] if len(mean) == 1 else mean)}"


def _example_role(key: str, condition: Tree) -> Role | None:
    kind, moving = str(condition.get("type")), any(values.numbers(str(condition.get("value"))))
    if "inlet" in words(key) or kind.endswith("InletVelocity"):
        return "inlet"
    if "outlet" in words(key) or kind in ("zeroGradient", "inletOutlet"):
        return "outlet"
    if kind == "noSlip" or (kind == "fixedValue" and not moving):
        return "wall"
    if kind == "slip":
        return "far_field"
    return "inlet" if kind == "fixedValue" and "left" in words(key) else None


@dataclass(frozen=True)
class NewFields:
    tutorial: TutorialFields
    patches: Sequence[Patch]
    roles: Mapping[str, Role]
    requirements: Sequence[Requirement]
    kept: Collection[str]
    """Patches that are the tutorial's own, and keep their conditions."""
    length: float
    """The width of the inlet or the body, from which the turbulence takes its scale."""

    def files(self) -> list[NewFile]:
        reason = "Conditions for the new mesh's patches, by role"
        return [
            NewFile(file=f"0/{name}", text=self._text(name), reason=reason) for name in self.tutorial.fields
        ]

    @property
    def _inlets(self) -> list[Patch]:
        return [patch for patch in self.patches if self.roles.get(patch.name) == "inlet"]

    def _text(self, name: str) -> str:
        field = self.tutorial.fields[name]
        conditions: Tree = {patch.name: self._condition(name, patch) for patch in self.patches}
        laid_out = Dictionary.parse("").set("boundaryField", as_text(conditions)).text.strip()
        opening = f"""
            dimensions      {field.tree.get("dimensions")};

            internalField   {self._start(name)};
        """
        return f"{header(name, field.foam_class)}{textwrap.dedent(opening)}\n{laid_out}\n"

    def _start(self, name: str) -> str:
        start = self.tutorial.start(name)
        if name == "U" and any(values.numbers(start)) and not self.kept:
            # A duct's flow starts best from rest; a gas and a free stream start on the move.
            moving = "T" in self.tutorial.fields or "far_field" in self.roles.values()
            return uniform((self._stream(next(iter(self._inlets), None)) * moving).tolist())
        energy = values.number(self.tutorial.start("k")) if "k" in self.tutorial.fields else None
        if name in ("epsilon", "omega") and energy and not self.kept:
            # The usual estimate: eddies of 7% of the passage's width.
            omega = energy**0.5 / (C_MU**0.25 * 0.07 * self.length)
            return f"uniform {omega if name == 'omega' else C_MU * energy * omega:.3g}"
        return start

    def _stream(self, inlet: Patch | None) -> Floats:
        way = stated_stream(self.requirements)[1]
        if way is None:
            way = -np.array(inlet.normal) if inlet and np.linalg.norm(inlet.normal) > 0.1 else np.eye(3)[0]
        # The appliers bring in the stated speed, and move what depends on it by its ratio to this one.
        return np.asarray((way / np.linalg.norm(way)).round(9) * self.tutorial.speed)

    def _condition(self, name: str, patch: Patch) -> Tree:
        role = self.roles.get(patch.name)
        if role in (None, "symmetry") or not patch.faces:
            return _CALCULATED if patch.type in ("patch", "wall") else {"type": patch.type}
        own = self.tutorial.written(name, patch.name, is_wall=patch.type == "wall")
        if patch.name in self.kept and own and "nonuniform" not in as_text(own):
            return own
        derived = name.partition(".")[0] in COMPUTED
        if (name == "p" and "p_rgh" in self.tutorial.fields) or (derived and patch.type != "wall"):
            return _CALCULATED
        if role == "far_field":
            return self._far_field(name, patch)
        if role == "inlet":
            return self._inlet(name, patch)
        return self._outlet(name) if role == "outlet" else self._wall(name)

    def _inlet(self, name: str, patch: Patch) -> Tree:
        if _is_velocity(name):
            return {"type": "fixedValue", "value": uniform(self._stream(patch).tolist())}
        if name in ("epsilon", "omega"):
            return {"type": "fixedValue", "value": self._start(name)}
        usual: dict[str, Tree] = {"p": _GRADIENT, "p_rgh": {"type": "fixedFluxPressure", "value": _START}}
        return self.tutorial.example(name, "inlet") or usual.get(
            name, {"type": "fixedValue", "value": self._start(name)}
        )

    def _outlet(self, name: str) -> Tree:
        example = self.tutorial.example(name, "outlet")
        if name in ("p", "p_rgh"):
            # A tutorial's "outlet" may be closed, and then holds no pressure for the flow to leave against.
            if example and example["type"] != "fixedFluxPressure":
                return example
            return {"type": "fixedValue", "value": self._start(name)}
        backflow = AT_REST if _is_velocity(name) else _START
        if example and example["type"] == "zeroGradient":
            return example
        return {"type": "inletOutlet", "inletValue": backflow, "value": _START}

    def _wall(self, name: str) -> Tree:
        base, example = name.partition(".")[0], self.tutorial.example(name, "wall")
        if _is_velocity(name):
            return {"type": "slip" if self._is_inviscid else "noSlip"}
        if base in (*WALL_FUNCTIONS, *COMPUTED):
            return example or {"type": WALL_FUNCTIONS.get(base, "calculated"), "value": _START}
        if base == "nuTilda":
            return {"type": "fixedValue", "value": "uniform 0"}
        # Which wall is heated is for the request to say, so a fixed value is not passed on.
        if example and example["type"] != "fixedValue":
            return example
        return {"type": "fixedFluxPressure", "value": _START} if name == "p_rgh" else _GRADIENT

    @property
    def _is_inviscid(self) -> bool:
        return "wall" not in self.tutorial.examples and "far_field" in self.tutorial.examples

    def _far_field(self, name: str, patch: Patch) -> Tree:
        """Slip where the stream runs along the patch; else a free stream, which may cross it either way."""
        inlets = self._inlets
        stream = self._stream(next(iter(inlets), None))
        given = any(each.boundary.role == "far_field" for each in of_kind(BoundaryValue, self.requirements))
        along = patch.box is not None and abs(stream @ patch.normal) < 1e-3 * self.tutorial.speed
        # The normals of a top and a bottom in one patch cancel, though an inclined stream crosses both.
        is_crossed_twice = np.count_nonzero(stream) != 1 and not np.any(np.round(patch.normal, 3))
        if inlets and along and not given and not is_crossed_twice:
            return {"type": "slip"} if _is_velocity(name) else _GRADIENT
        if _is_velocity(name):
            value = uniform(stream.tolist())
            return {"type": "freestreamVelocity", "freestreamValue": value, "value": value}
        if name in ("p", "p_rgh"):
            return {"type": "freestreamPressure", "freestreamValue": _START, "value": _START}
        return {"type": "inletOutlet", "inletValue": _START, "value": _START}


def _is_velocity(name: str) -> bool:
    return name.partition(".")[0] == "U"
