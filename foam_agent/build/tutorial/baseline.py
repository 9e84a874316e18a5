"""What sets a case's time step and its duration, measured so that before and after can be compared."""

import math
import zlib

import numpy as np
from pydantic import BaseModel

from foam_agent.build.tutorial.editor import Editor
from foam_agent.build.tutorial.field_files import FieldFile, imposing_key, uniform_value
from foam_agent.build.tutorial.materials import materials_for, materials_of
from foam_agent.build.tutorial.set_fields import DEFAULTS, SetFields
from foam_agent.build.tutorial.state import density_of
from foam_agent.build.tutorial.velocities import rotors, speed_on
from foam_agent.openfoam import values
from foam_agent.openfoam.blocks import BLOCK_MESH_DICT, Blocks
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.script import Script
from foam_agent.openfoam.syntax import DictionaryError
from foam_agent.openfoam.values import KINEMATIC_PRESSURE

_SPEEDS_THAT_NEED_A_MESH = ("flowRateInletVelocity", "surfaceNormalFixedValue", "rotatingWallVelocity")


class Baseline(BaseModel, frozen=True):
    """Taken from the template, it tells `apply_requirements` what meshing has changed since."""

    step: float | None
    duration: float | None
    write_period: float | None
    mesh_steps: int
    """A checksum of the commands that make the mesh."""
    blocks: int
    """A checksum of blockMeshDict."""
    size: tuple[float, ...] | None
    cells: tuple[int, ...] | None
    """Along each axis of the blocks."""
    speed: float | None
    """The greatest that is imposed. None if that depends on a mesh which is not built."""
    spin: float
    acceleration: float
    """Gravity, as far as differences of density let it drive the flow."""
    sound: float
    """The square root of RT, which is the speed of sound but for a factor."""
    diffusivity: float

    @classmethod
    def of(cls, case: Case) -> "Baseline":
        return measure(Editor(case, ()))

    def driving_speed(self, length: float) -> float:
        """The speed of whatever drives the flow, in a domain of that length."""
        forced = max(self.speed or 0, self.spin * length / 2)
        return max(forced, math.sqrt(self.acceleration * length)) or self.sound

    def time_scale(self, length: float) -> float | None:
        rate = max(self.driving_speed(length) / length, self.diffusivity / length**2)
        return 1 / rate if rate else None


def measure(editor: Editor) -> Baseline:
    case, script = editor.case, Script.of(editor.case)
    step, start, end, interval = (
        editor.number(CONTROL_DICT, key) for key in ("deltaT", "startTime", "endTime", "writeInterval")
    )
    by_steps = editor.get(CONTROL_DICT, "writeControl") == "timeStep"
    blocks = _blocks(case)
    vertices = blocks.vertices if blocks else None
    fluid = next(iter(materials_for(editor, None)), None)
    temperatures = [found[0] for found in _levels(editor, "T")]
    diffusivity = fluid and not fluid.is_solid and fluid.number("nu", "DT")
    if fluid and (dynamic := fluid.number("mu")) and (density := density_of(fluid)):
        diffusivity = dynamic / density
    return Baseline(
        step=step,
        duration=end and end - (start or 0),
        write_period=interval and interval * ((step or 1) if by_steps else 1),
        mesh_steps=zlib.crc32(repr(script and script.mesh).encode()),
        blocks=zlib.crc32(case.path(BLOCK_MESH_DICT).read_bytes() if case.has(BLOCK_MESH_DICT) else b""),
        size=None if vertices is None else tuple(np.ptp(vertices, axis=0).tolist()),
        cells=tuple(map(blocks.cells_along, range(3))) if blocks else None,
        speed=_speed(editor),
        spin=max(
            (abs(editor.number(*place) or 0) for place in rotors(editor) if "omega" in place.entry), default=0
        ),
        acceleration=_acceleration(editor, temperatures),
        sound=math.sqrt(((fluid and fluid.gas_constant) or 0) * max([0, *temperatures])),
        diffusivity=diffusivity or 0,
    )


def _blocks(case: Case) -> Blocks | None:
    try:
        return Blocks.of(case)
    except DictionaryError:
        # Only blockMesh can tell whether the file is at fault, or uses more than we can expand.
        return None


def _levels(editor: Editor, name: str) -> list[list[float]]:
    """The uniform values that a field starts with or is held to."""
    set_fields = SetFields(editor)
    found = [set_fields.value(region, name) for region in (DEFAULTS, *set_fields.regions)]
    for field in FieldFile.called(editor, name):
        written = editor.tree(field.file, f"{field.prefix}boundaryField").values()
        conditions = [field.condition(patch) for patch in field.patches] or written
        found += [
            uniform_value(own.get(imposing_key(own) or "")) for own in conditions if isinstance(own, dict)
        ]
        found += [] if set_fields.value(DEFAULTS, name) else [field.internal]
    return [value for value in found if value]


def _speed(editor: Editor) -> float | None:
    speeds = [math.hypot(*vector) for vector in _levels(editor, "U")]
    for field in FieldFile.called(editor, "U"):
        written = str(editor.tree(field.file, f"{field.prefix}boundaryField"))
        if not field.patches and any(kind in written for kind in (*_SPEEDS_THAT_NEED_A_MESH, "nonuniform")):
            return None
        for patch in field.patches:
            listed = str(field.condition(patch).get("value"))
            vectors = values.numbers(listed.partition("(")[2]) if listed.startswith("nonuniform") else []
            speeds += [speed_on(field, patch), *map(abs, vectors)]
    return max(speeds, default=0) or _speed_from_pressure(editor)


def _speed_from_pressure(editor: Editor) -> float:
    """Bernoulli's speed for the range of an incompressible case's pressures."""
    field = FieldFile.of(editor, "p")
    if not (field and field.dimensions and field.dimensions[:5] == KINEMATIC_PRESSURE):
        return 0
    levels = [found[0] for found in _levels(editor, "p")]
    return math.sqrt(2 * (max(levels) - min(levels))) if levels else 0


def _acceleration(editor: Editor, temperatures: list[float]) -> float:
    pull = math.hypot(*values.numbers(editor.get("constant/g", "value")))
    fluids = [material for material in materials_of(editor) if not material.is_solid]
    if len(fluids) > 1 and not editor.case.regions:
        return pull
    if not fluids or not temperatures or max(temperatures) <= 0:
        return 0
    expansion = fluids[0].number("beta") or (1 / max(temperatures) if fluids[0].is_ideal_gas else 0)
    return pull * abs(expansion) * (max(temperatures) - min(temperatures))
