"""A case's own speed, length, viscosity and time scale, read from its files and its mesh."""

import math
import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from foam_agent.openfoam import values
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.conditions import condition_type, constant, imposed, mean_velocity
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.inputs import built_mesh, built_meshes, gravity, in_region, source_field
from foam_agent.openfoam.materials import Material, State, materials
from foam_agent.openfoam.mesh import MeshFacts, Patch
from foam_agent.openfoam.molecules import molecular_sound_speed
from foam_agent.openfoam.patches import face_areas, roles

Drive = Literal["inlet", "moving_wall", "mean_flow", "initial_field", "buoyancy", "gravity", "none"]
_FORCED: tuple[Drive, ...] = ("inlet", "moving_wall", "mean_flow")


@dataclass(frozen=True)
class Scales:
    """In SI units. What the case does not define is None."""

    length: float
    length_basis: str
    """What was measured, in words."""
    domain_length: float
    """The domain's greatest size along a solved axis."""
    drive: Drive = "none"
    speed: float | None = None
    patch: Patch | None = None
    """The inlet or moving wall that has that speed."""
    viscosity: float | None = None
    """Kinematic, and of the densest phase."""
    density: float | None = None
    sound_speed: float | None = None
    prandtl: float | None = None
    buoyancy: float | None = None
    """g beta dT, over the range of the walls' fixed temperatures."""
    heated_gap: float | None = None
    """The distance from the hottest wall to the coldest."""
    state: State = State()  # noqa: RUF009 (it is frozen)

    @property
    def reynolds(self) -> float | None:
        return self.reynolds_over(self.length)

    def reynolds_over(self, length: float) -> float | None:
        if self.drive not in _FORCED or not self.speed or not self.viscosity:
            return None
        return self.speed * length / self.viscosity

    @property
    def mach(self) -> float | None:
        known = self.drive in (*_FORCED, "initial_field")
        return self.speed / self.sound_speed if known and self.speed and self.sound_speed else None

    def rayleigh_over(self, length: float) -> float | None:
        if not (self.buoyancy and self.viscosity and self.prandtl):
            return None
        return self.buoyancy * length**3 * self.prandtl / self.viscosity**2

    @property
    def time_scale(self) -> float | None:
        """The time that the flow, or else sound, takes to cross the domain."""
        speed = self.speed or self.sound_speed
        return self.domain_length / speed if speed else None


def scales(case: Case, mesh: MeshFacts, region: str = "") -> Scales:
    by_name = roles(case, mesh, region)
    having = {
        role: [patch for patch in mesh.patches if by_name.get(patch.name, "") == role]
        for role in by_name.values()
    }
    inlets = having.get("inlet") or having.get("far_field", [])
    state = State(_level(case, "p", inlets, region), _level(case, "T", inlets, region))
    fluids = materials(case, region)
    fluid = max(fluids, key=lambda material: _property(material, "rho", state) or 0, default=None)
    size = max(mesh.box.size[axis] for axis in mesh.solved_axes or (0,))
    gamma, gas_constant = _property(fluid, "gamma", state), _property(fluid, "R", state)
    squared = (gamma or 0) * (gas_constant or 0) * (state.temperature or 0)
    found = Scales(
        length=min(mesh.box.size[axis] for axis in mesh.solved_axes or (0,)),
        length_basis="the domain's smallest size",
        domain_length=size,
        viscosity=_property(fluid, "nu", state),
        density=_property(fluid, "rho", state),
        sound_speed=math.sqrt(squared) if squared > 0 else molecular_sound_speed(case, state.temperature),
        prandtl=_property(fluid, "Pr", state),
        state=state,
    )
    found = _with_buoyancy(found, case, mesh, fluid, region)
    found = _with_speed(found, case, inlets, having.get("moving_wall", []), region)
    if found.drive == "none" and len(fluids) > 1 and (pull := gravity(case, region)).any():
        found = replace(found, drive="gravity", speed=math.sqrt(float(np.abs(pull) @ mesh.box.size)))
    return _with_length(found, case, mesh, having.get("obstacle", []), region)


def case_scales(case: Case) -> Scales | None:
    """The scales of a meshed case; of a multi-region one, those of its fastest fluid."""
    found = [scales(case, mesh.facts, region) for region, mesh in built_meshes(case).items()]
    return max(found, key=lambda one: (one.drive in _FORCED, one.speed or 0), default=None)


def _property(material: Material | None, name: str, state: State) -> float | None:
    found = material.read(name, state) if material else None
    return found.value if found else None


def _level(case: Case, name: str, inlets: list[Patch], region: str) -> float | None:
    """A scalar's value where the fluid comes in, or else inside."""
    if (field := source_field(case, name, region)) is None:
        return None
    widest_first = sorted(inlets, key=lambda patch: -patch.area * abs(patch.normal[0]))
    candidates = (*(imposed(field, patch) for patch in widest_first), field.internal)
    return next((float(found.mean()) for found in candidates if found is not None and found.size), None)


def _with_buoyancy(found: Scales, case: Case, mesh: MeshFacts, fluid: Material | None, region: str) -> Scales:
    field = source_field(case, "T", region)
    pull = float(np.linalg.norm(gravity(case, region)))
    if field is None or fluid is None or not pull:
        return found
    held = ((imposed(field, patch), patch.box) for patch in mesh.patches)
    walls = [(float(value.mean()), box) for value, box in held if value is not None and box]
    if len(walls) < 2:
        return found
    (cold, first), (hot, last) = min(walls, key=lambda wall: wall[0]), max(walls, key=lambda wall: wall[0])
    expansion = _property(fluid, "beta", found.state)
    if expansion is None and fluid.is_ideal_gas and cold > 0:
        expansion = 2 / (hot + cold)
    if not expansion or hot == cold:
        return found
    gap = float(np.linalg.norm(np.add(first.low, first.high) - np.add(last.low, last.high))) / 2
    return replace(found, buoyancy=pull * abs(expansion) * (hot - cold), heated_gap=gap or None)


def _with_speed(found: Scales, case: Case, inlets: list[Patch], moving: list[Patch], region: str) -> Scales:
    field = source_field(case, "U", region)
    if field is None:
        return found
    drivers: tuple[tuple[Drive, list[Patch]], ...] = (("inlet", inlets), ("moving_wall", moving))
    for drive, patches in drivers:
        speeds = {patch: _speed(field, patch, case, found.density, region) for patch in patches}
        if any(speeds.values()):
            fastest = max(speeds, key=lambda patch: round(speeds[patch] / max(speeds.values()), 6))
            return replace(found, drive=drive, speed=speeds[fastest], patch=fastest)
    if mean := _mean_flow(case, region):
        return replace(found, drive="mean_flow", speed=mean)
    if field.internal is not None and field.internal.any():
        return replace(
            found, drive="initial_field", speed=float(np.linalg.norm(field.internal, axis=1).max())
        )
    if found.buoyancy:
        return replace(found, drive="buoyancy", speed=math.sqrt(found.buoyancy * found.length))
    return found


def _speed(field: Field, patch: Patch, case: Case, density: float | None, region: str) -> float:
    if condition_type(field, patch) == "rotatingWallVelocity" and patch.box:
        omega, axis = constant(field, patch, "omega"), constant(field, patch, "axis")
        if omega is not None and axis is not None:
            diameter = np.delete(patch.box.size, np.abs(axis[0]).argmax()).max()
            return float(abs(omega[0, 0]) * diameter / 2)
    velocity = mean_velocity(field, patch, face_areas(patch, case, region), density)
    return 0.0 if velocity is None else float(np.linalg.norm(velocity))


def _mean_flow(case: Case, region: str) -> float:
    """The bulk speed that a source term keeps up in a periodic channel."""
    places = (("constant", "fvOptions"), ("system", "fvOptions"), ("system", "fvConstraints"))
    files = [file for folder, name in places if case.has(file := in_region(folder, region, name))]
    stated = (re.search(r"^\s*Ubar\s+(\([^)]*\))", case.text(file), re.MULTILINE) for file in files)
    return next((math.hypot(*values.numbers(match[1])) for match in stated if match), 0.0)


def _with_length(found: Scales, case: Case, mesh: MeshFacts, bodies: list[Patch], region: str) -> Scales:
    patch = found.patch
    if bodies and found.drive != "moving_wall":
        size, name = max((_body_size(body, case, mesh, region), body.name) for body in bodies)
        if size:
            return replace(found, length=size, length_basis=f"the size of the body '{name}'")
    if patch is None or patch.box is None:
        return found
    sizes = sorted(patch.box.size[axis] for axis in mesh.solved_axes)
    if found.drive == "moving_wall":
        return replace(found, length=sizes[-1], length_basis=f"the length of the moving wall '{patch.name}'")
    if len(sizes) < 2:
        return found
    if mesh.is_wedge:
        length, measure = 2 * sizes[-1], "diameter"
    elif len(sizes) == 2:
        length, measure = math.hypot(*sizes), "height"
    elif math.isclose(patch.area, sizes[1] * sizes[2], rel_tol=0.02):
        length, measure = 2 * patch.area / (sizes[1] + sizes[2]), "hydraulic diameter"
    elif math.isclose(patch.area, math.pi / 4 * sizes[2] ** 2, rel_tol=0.1):
        length, measure = sizes[2], "diameter"
    else:
        length, measure = math.sqrt(4 * patch.area / math.pi), "equivalent diameter"
    return replace(found, length=length, length_basis=f"the {measure} of the inlet '{patch.name}'")


def _body_size(body: Patch, case: Case, facts: MeshFacts, region: str) -> float:
    """The longest unbroken stretch of the patch, so that two bodies in a row do not count as one.

    An axis along which the body spans the domain, as a cylinder does between end walls, is left out.
    """
    if body.box is None or (mesh := built_mesh(case, region)) is None:
        return 0.0
    corners, starts = mesh.corners(body.span)
    longest = 0.0
    for axis in (axis for axis in facts.solved_axes if body.box.size[axis] < 0.99 * facts.box.size[axis]):
        low = np.minimum.reduceat(corners[:, axis], starts[:-1])
        high = np.maximum.reduceat(corners[:, axis], starts[:-1])
        order = np.argsort(low)
        low, reach = low[order], np.maximum.accumulate(high[order])
        breaks = np.flatnonzero(low[1:] > reach[:-1] + 1e-6 * body.box.size[axis])
        longest = max(longest, float((reach[[*breaks, -1]] - low[[0, *(breaks + 1)]]).max()))
    return longest
