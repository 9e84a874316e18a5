"""Holds a Problem against its finished case. It reads the files and the mesh afresh, and calls no builder."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from foam_agent.checks.subject import same, shown
from foam_agent.geometry.faces import Geometry
from foam_agent.openfoam import values
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.closures import spelling
from foam_agent.openfoam.expansion import Tree
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.mesh import Patch, PolyMesh
from foam_agent.problem.boundaries import FreeStream, Inlet, Wall
from foam_agent.problem.fluids import fluid_properties
from foam_agent.problem.ledger import Assumption, Ledger, LedgerEntry, Status
from foam_agent.problem.materials import Bingham, Fluid, PowerLaw
from foam_agent.problem.model import Problem, Unsteady
from foam_agent.problem.regions import Porous
from foam_agent.problem.requirements import Statement
from foam_agent.problem.values import in_space, unit_vector

_FACETS = 0.03
"""How far a mesh's areas and volume may lie from those of the shape."""
_SAND = 0.4
"""The wall law takes the product of a height and a constant, which is this for sand grains."""
_TRANSPORT = "constant/transportProperties"


@dataclass(frozen=True)
class Found:
    """One value of the problem, beside what the case holds in its place."""

    key: str
    wanted: str
    where: str
    found: str
    status: Status


def compared(
    key: str, wanted: object, found: object, unit: str, where: str, tolerance: float = 1e-5
) -> Found:
    """For numbers and vectors."""
    target = np.array(wanted, dtype=float)
    if found is None:
        return Found(key, shown(target, unit), where, "nothing", "unmet")
    held = np.array(found, dtype=float)
    status: Status = "confirmed" if same(held, target, tolerance) else "unmet"
    return Found(key, shown(target, unit), where, shown(held, unit), status)


@dataclass(frozen=True)
class Built:
    problem: Problem
    geometry: Geometry
    case: Case
    mesh: PolyMesh

    @property
    def whole(self) -> float:
        """From the mesh's slab or wedge to a metre of depth or the full circle."""
        points = self.mesh.points
        if self.problem.dimensions == "axisymmetric":
            return math.pi * float(points[:, 1].max() / points[:, 2].max())
        return 1 / float(np.ptp(points[:, 2])) if self.problem.dimensions == "2d" else 1.0

    @property
    def fluid(self) -> tuple[str, Fluid]:
        return next(
            (f"regions.{name}.fluid", one.fluid) for name, one in self.problem.regions.items() if one.fluid
        )

    @property
    def material(self) -> tuple[float | None, float | None]:
        """The density and the kinematic viscosity that the problem means."""
        fluid = self.fluid[1]
        stated = (getattr(boundary, "temperature", None) for boundary in self.problem.boundaries.values())
        temperature = fluid.temperature or next(filter(None, stated), None)
        pressure = fluid.pressure.absolute if fluid.pressure else None
        named = fluid_properties(fluid.name, temperature, pressure) if fluid.name else None
        density = fluid.density or (named.density if named else None)
        dynamic = named.dynamic_viscosity if named and fluid.viscosity is None else fluid.viscosity
        if fluid.kinematic_viscosity is not None or dynamic is None:
            return density, fluid.kinematic_viscosity
        return density, dynamic and dynamic / (density or 1)

    def condition(self, field: str, patch: Patch) -> Tree:
        return self._field(field).condition(patch) if self.case.has(f"0/{field}") else {}

    def entry(self, field: str, patch: Patch, *keys: str) -> Floats | None:
        """The first of those entries that the patch's condition has."""
        condition = self.condition(field, patch)
        return next((self._field(field).array(condition[key]) for key in keys if key in condition), None)

    def _field(self, name: str) -> Field:
        return Field.read(self.case, self.case.path(f"0/{name}"))


def audit_problem(problem: Problem, geometry: Geometry, case: Case) -> Ledger:
    """`problem` carries the notes on its sources, which become the assumptions."""
    assumptions = [
        Assumption(
            subject=key, value=f"{source.value} ({source.reason})", source=source.kind.replace("_", " ")
        )
        for key, source in problem.sources.items()
        if source.kind != "stated"
    ]
    assumptions.sort(key=lambda each: each.source != "assumed")
    if (mesh := PolyMesh.of(case)) is None:
        return Ledger(assumptions=tuple(assumptions))
    built = Built(problem, geometry, case, mesh)
    checks = (_shape, _material, _boundaries, _zones, _settings)
    entries = [_entry(problem, found) for check in checks for found in check(built)]
    return Ledger(entries=tuple(entries), assumptions=tuple(assumptions))


def _entry(problem: Problem, found: Found) -> LedgerEntry:
    source = problem.sources.get(found.key)
    quote = source.quote if source and source.quote else f"{found.key}: {found.wanted}"
    return LedgerEntry(
        requirement=Statement(quote=quote),
        status=found.status,
        wanted=found.wanted,
        where=found.where,
        found=found.found,
    )


def _measured(key: str, wanted: float, found: float, unit: str) -> Found:
    """No repair can mend a feature that the mesh has lost, so it is a doubt and not a fault."""
    status: Status = "confirmed" if abs(found - wanted) <= _FACETS * wanted else "unconfirmed"
    return Found(key, f"{wanted:.5g} {unit}", "the mesh", f"{found:.5g} {unit}", status)


def _shape(built: Built) -> Iterator[Found]:
    if not built.geometry.far_field:
        yield _measured("volume", built.geometry.volume(), built.mesh.cell_volumes.sum() * built.whole, "m^3")
    for name in built.geometry.patches:
        if (surface := built.geometry.surface(name)).faces:
            patch = built.mesh.facts.patch(name)
            yield _measured(f"area of {name}", surface.area, patch.area * built.whole if patch else 0, "m^2")


def _material(built: Built) -> Iterator[Found]:
    (key, fluid), (density, viscosity), case = built.fluid, built.material, built.case
    law, model = fluid.rheology, case.get(_TRANSPORT, "transportModel")

    def held(name: str, factor: float | None = 1) -> float | None:
        number = case.number(_TRANSPORT, f"{model}Coeffs/{name}")
        return None if number is None else number * (factor or 1)

    if isinstance(law, PowerLaw):
        yield compared(
            f"{key}.rheology.consistency", law.consistency, held("k", density), "Pa s^n", _TRANSPORT
        )
        yield compared(f"{key}.rheology.index", law.index, held("n"), "", _TRANSPORT)
    elif isinstance(law, Bingham):
        yield compared(
            f"{key}.rheology.yield_stress", law.yield_stress, held("tau0", density), "Pa", _TRANSPORT
        )
        yield compared(
            f"{key}.rheology.plastic_viscosity", law.plastic_viscosity, held("k", density), "Pa s", _TRANSPORT
        )
    else:
        found = case.number(_TRANSPORT, "nu") if model == "Newtonian" else None
        yield compared(f"{key}.kinematic_viscosity", viscosity, found, "m^2/s", _TRANSPORT)


def _boundaries(built: Built) -> Iterator[Found]:
    for name, boundary in built.problem.boundaries.items():
        key = f"boundaries.{name}"
        if (patch := built.mesh.facts.patch(name)) is None:
            yield Found(key, f"a {boundary.type}", "the mesh", "no such patch", "unmet")
            continue
        if isinstance(boundary, Inlet):
            yield from _inlet(built, key, boundary, patch)
        elif isinstance(boundary, Wall):
            yield from _wall(built, key, boundary, patch)
        elif isinstance(boundary, FreeStream):
            yield from _stream(built, key, boundary, patch)
        for word in ("pressure", "total_pressure"):
            if stated := getattr(boundary, word, None):
                yield _pressure(built, f"{key}.{word}", stated.gauge, patch)


def _pressure(built: Built, key: str, wanted: float, patch: Patch) -> Found:
    held = built.entry("p", patch, "p0", "freestreamValue", "value")
    density, problem = built.material[0] or 1, built.problem
    outlets = [name for name, one in problem.boundaries.items() if one.type == "outlet"]
    outlets += [name for name, one in problem.boundaries.items() if one.type in ("opening", "free_stream")]
    own, level = (built.geometry.surface(name) for name in (patch.name, outlets[0]))
    weight = 0.0
    if problem.physics.gravity and own.faces:
        weight = density * float(
            np.dot(in_space(problem.physics.gravity), own.centre - (level.centre if level.faces else 0))
        )
    found = None if held is None else round(float(held.mean()) * density + weight, 6)
    return compared(key, wanted, found, "Pa", f"0/p: {patch.name}", 1e-4)


def _inlet(built: Built, key: str, inlet: Inlet, patch: Patch) -> Iterator[Found]:
    is_fixed = built.condition("U", patch).get("type") == "fixedValue"
    velocity, where = built.entry("U", patch, "value") if is_fixed else None, f"0/U: {patch.name}"
    flow = None if velocity is None else -float((velocity * built.mesh.face_areas[patch.span]).sum())
    if inlet.direction and velocity is not None:
        yield compared(
            f"{key}.direction", unit_vector(inlet.direction), velocity / np.linalg.norm(velocity), "", where
        )
    if inlet.speed:
        speed = (
            np.linalg.norm(velocity)
            if inlet.direction and velocity is not None
            else flow and flow / patch.area
        )
        yield compared(f"{key}.speed", inlet.speed, speed, "m/s", where)
    if inlet.flow_rate:
        yield compared(f"{key}.flow_rate", inlet.flow_rate, flow and flow * built.whole, "m^3/s", where)
    if inlet.mass_flow_rate:
        mass = flow and flow * built.whole * (built.material[0] or 0)
        yield compared(f"{key}.mass_flow_rate", inlet.mass_flow_rate, mass, "kg/s", where)


def _wall(built: Built, key: str, wall: Wall, patch: Patch) -> Iterator[Found]:
    where, kind = f"0/U: {patch.name}", str(built.condition("U", patch).get("type"))
    if wall.velocity:
        yield compared(
            f"{key}.velocity", in_space(wall.velocity), built.entry("U", patch, "value"), "m/s", where
        )
    elif wall.rotation:
        yield compared(
            f"{key}.rotation.speed", wall.rotation.speed, built.entry("U", patch, "omega"), "rad/s", where
        )
    else:
        wanted = "slip" if wall.slip or built.material[1] == 0 else "noSlip"
        yield Found(key, wanted, where, kind, "confirmed" if kind == wanted else "unmet")
    if wall.roughness:
        height, constant = (built.entry("nut", patch, f"roughness{word}") for word in ("Height", "Constant"))
        if height is None or constant is None:
            why = "laminar flow, or grains within the viscous sublayer, on which it has no effect"
            yield Found(f"{key}.roughness", f"{wall.roughness:g} m", "the regime", why, "confirmed")
        else:
            yield compared(
                f"{key}.roughness", wall.roughness, height * constant / _SAND, "m", f"0/nut: {patch.name}"
            )


def _stream(built: Built, key: str, stream: FreeStream, patch: Patch) -> Iterator[Found]:
    velocities, where = built.entry("U", patch, "freestreamValue"), f"0/U: {patch.name}"
    if velocities is None:
        yield Found(key, "a free stream", where, "another condition", "unmet")
        return
    speeds = np.linalg.norm(velocities, axis=1)
    way = stream.direction or (math.cos(stream.angle or 0), math.sin(stream.angle or 0))
    yield compared(f"{key}.direction", unit_vector(way), velocities / speeds[:, None], "", where)
    if stream.speed and stream.wind:
        heights = built.mesh.face_centres[patch.span, 2 if built.problem.dimensions == "3d" else 1]
        order = heights.argsort()
        speed = np.interp(math.log(stream.wind.height), np.log(heights[order]), speeds[order])
        yield compared(f"{key}.speed", stream.speed, speed, "m/s", where, 0.01)
    elif stream.speed:
        yield compared(f"{key}.speed", stream.speed, speeds[:, None], "m/s", where)


def _zones(built: Built) -> Iterator[Found]:
    for name, zone in built.problem.zones.items():
        if isinstance(zone, Porous) and zone.permeability:
            file = "constant/fvOptions"
            darcy = values.numbers(built.case.get(file, f"{name}/explicitPorositySourceCoeffs/d"))
            found = 1 / np.array(darcy)[:, None] if darcy and all(darcy) else None
            yield compared(f"zones.{name}.permeability", zone.permeability, found, "m^2", file)


def _settings(built: Built) -> Iterator[Found]:
    problem, case = built.problem, built.case
    if isinstance(problem.physics.time, Unsteady) and (end := problem.physics.time.end):
        yield compared("physics.time.end", end, case.number(CONTROL_DICT, "endTime"), "s", CONTROL_DICT)
    if stated := problem.physics.turbulence:
        file = "constant/turbulenceProperties"
        model = str(
            case.get(file, "RAS/RASModel" if case.get(file, "simulationType") == "RAS" else "simulationType")
        )
        is_general = spelling(stated) in ("turbulent", "ras", "rans", "sst", "sa") and model != "laminar"
        holds = is_general or spelling(stated) == spelling(model)
        yield Found("physics.turbulence", stated, file, model, "confirmed" if holds else "unmet")
    for index, each in enumerate(problem.overrides):
        found = " ".join(str(case.get(each.file, each.entry)).split())
        holds = "".join(found.split()) == "".join(each.value.split())
        where = f"{each.file}: {each.entry}"
        yield Found(
            f"overrides.{index}",
            f"{each.entry} {each.value}",
            where,
            found,
            "confirmed" if holds else "unmet",
        )
