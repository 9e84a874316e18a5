"""What a solved case offers to be drawn, and how it is best looked at."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foam_agent.answers.display_units import Units
from foam_agent.checks.controls import Controls
from foam_agent.checks.stored import field_names
from foam_agent.checks.subject import Subject
from foam_agent.errors import FoamAgentError
from foam_agent.openfoam.case import Case, existing, time_folders
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.inputs import built_meshes, gravity
from foam_agent.openfoam.mesh import Box, MeshFacts, Patch, corners_of
from foam_agent.openfoam.patches import roles
from foam_agent.pictures.focus import Focus
from foam_agent.problem.requirements import Requirement

_ROOM_BEFORE, _ROOM_BEHIND = 3, 9
"""Around a body, in units of its size."""


class NotDrawableError(FoamAgentError):
    """The results do not hold what a picture needs."""


@dataclass(frozen=True)
class Survey:
    case: Case
    requirements: Sequence[Requirement] = ()
    focus: Focus = dataclasses.field(default_factory=Focus)
    units: Units = dataclasses.field(default_factory=Units)

    @cached_property
    def times(self) -> list[float]:
        return list(time_folders(self.case.root))

    @cached_property
    def is_steady(self) -> bool:
        controls = Controls.of(self.case)
        return controls.steady or not controls.marches

    @cached_property
    def fields(self) -> list[str]:
        """The cell fields of the last time, in any region."""
        last = list(time_folders(self.case.root).values())[-1:]
        found = (field_names(time / region) for time in last for region in self.case.mesh_regions)
        # A second-order time scheme also writes the step before, as NAME_0, and no reader shows that.
        return sorted({name for names in found for name in names if not name.endswith("_0")})

    @property
    def phase(self) -> str | None:
        """The volume fraction that marks a free surface."""
        return next((name for name in reversed(self.fields) if name.startswith("alpha.")), None)

    def field(self, name: str) -> Field:
        last = time_folders(self.case.root)[self.times[-1]]
        paths = (existing(last / region / name) for region in self.case.mesh_regions)
        if name not in self.fields or (path := next(filter(None, paths), None)) is None:
            raise NotDrawableError(f"the results have no field {name}, only {', '.join(self.fields)}")
        return Field.read(self.case, path)

    @cached_property
    def density(self) -> float | None:
        return self.focus.density or Subject(self.case, self.requirements).density

    @cached_property
    def meshes(self) -> dict[str, MeshFacts]:
        found = {region: mesh.facts for region, mesh in built_meshes(self.case).items()}
        if not found or not self.times:
            raise NotDrawableError("the case has no mesh with results on it")
        return found

    @cached_property
    def box(self) -> Box:
        return Box.around(corners_of(mesh.box for mesh in self.meshes.values()))

    @cached_property
    def axes(self) -> tuple[int, ...]:
        """Those along which the solution varies."""
        mesh = next(iter(self.meshes.values()))
        across = {int(np.abs(patch.normal).argmax()) for patch in mesh.patches if patch.type == "wedge"}
        return tuple(axis for axis in mesh.solved_axes if axis not in across)

    @cached_property
    def has_gravity(self) -> bool:
        return any(np.any(gravity(self.case, region)) for region in self.meshes)

    @cached_property
    def up(self) -> int:
        pulls = sum(np.abs(gravity(self.case, region)) for region in self.meshes)
        if np.any(pulls):
            return int(np.argmax(pulls))
        if len(self.axes) < 3:
            return max(self.axes, default=1)
        ground = [patch for patch in self._patches("wall", "moving_wall") if patch.normal[2] < -0.9]
        return 2 if self.body and ground else 1

    @property
    def normal(self) -> int:
        """Of the plane that shows most: a 2D case's own, or else the upright one that is longest."""
        if len(self.axes) < 3:
            return max({0, 1, 2} - set(self.axes))
        # A bend may lie flat, and then no upright plane follows it.
        is_flat = not self.body and self.box.size[self.up] < 0.5 * sorted(self.box.size)[1]
        if is_flat and not self.has_gravity:
            return self.up
        level = [axis for axis in (2, 1, 0) if axis != self.up]
        if self.body and self.focus.stream:
            return min(level, key=lambda axis: abs((self.focus.stream or ())[axis]))
        return min(level, key=lambda axis: round(self.box.size[axis] / max(self.box.size), 2))

    @cached_property
    def body(self) -> Box | None:
        boxes = [patch.box for patch in self._patches("obstacle") if patch.box]
        return self.focus.body or (Box.around(corners_of(boxes)) if boxes else None)

    @property
    def walls(self) -> list[str]:
        """A body's, if there is one, since those of the tunnel around it would hide it."""
        patches = self._patches("obstacle") or self._patches("wall", "moving_wall")
        return [patch.name for patch in patches]

    @property
    def middle(self) -> list[float]:
        box = self.body or self.box
        if self.focus.marks and len(self.axes) == 3 and not self.body:
            return list(next(iter(self.focus.marks.values())))
        return [float(part) for part in box.centre]

    @cached_property
    def view(self) -> Box:
        """The domain or, where that dwarfs a body, the body and its wake."""
        return self._round_body(_ROOM_BEFORE, _ROOM_BEHIND)

    @cached_property
    def close_view(self) -> Box:
        """Near enough to make out a separation, or the cells on a body."""
        return self._within(self.focus.bubble) if self.focus.bubble else self._round_body(0.7, 1.5)

    def _round_body(self, room_before: float, room_behind: float) -> Box:
        if self.body is None or len(self.axes) < 2:
            return self.box
        sizes = sorted(self.body.size[axis] for axis in self.axes)
        size = max(float(np.sqrt(sizes[0] * sizes[-1])), sizes[-1] / 4)
        before, behind = np.full(3, room_before * size), np.full(3, room_before * size)
        inlets = -np.sum([(0, 0, 0), *(patch.normal for patch in self._patches("inlet"))], axis=0)
        inflow = self.focus.stream or inlets
        axis = int(np.abs(inflow).argmax())
        (behind if inflow[axis] > -0.1 else before)[axis] = room_behind * size
        return self._within(Box.around([self.body.low - before, self.body.high + behind]))

    def _within(self, box: Box) -> Box:
        low, high = np.maximum(box.low, self.box.low), np.minimum(box.high, self.box.high)
        # Cutting off a little would only hide the inlet and the outlet.
        is_most = high - low > 0.6 * np.array(self.box.size)
        is_most[[axis for axis in range(3) if axis not in self.axes]] = True
        return Box.around(np.where(is_most, [self.box.low, self.box.high], [low, high]))

    def _patches(self, *wanted: str) -> list[Patch]:
        return [patch for patch, role in self._roles if role in wanted]

    @cached_property
    def _roles(self) -> list[tuple[Patch, str | None]]:
        found: list[tuple[Patch, str | None]] = []
        for region, mesh in self.meshes.items():
            by_name = roles(self.case, mesh, region)
            found += [(patch, by_name.get(patch.name)) for patch in mesh.patches if patch.faces]
        return found
