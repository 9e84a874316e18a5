"""Holds a Problem against its finished case. It reads the files and the mesh afresh, and calls no builder."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from foam_agent.audit.built import FRAMES, TRANSPORT, Built, Found, checked, compared, stated_pressures
from foam_agent.audit.gas import gas_checks, is_compressible
from foam_agent.audit.heat import HeatedRegion, heat_checks, heated_regions
from foam_agent.audit.zones import fill_checks, rotor_checks
from foam_agent.geometry.faces import Geometry
from foam_agent.openfoam import values
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.closures import spelling
from foam_agent.openfoam.mesh import Patch, PolyMesh
from foam_agent.openfoam.physics import turbulence
from foam_agent.problem.boundaries import FreeStream, Inlet, Wall
from foam_agent.problem.ledger import Assumption, Ledger, LedgerEntry
from foam_agent.problem.materials import Bingham, PowerLaw
from foam_agent.problem.model import Problem, Unsteady
from foam_agent.problem.regions import Porous
from foam_agent.problem.requirements import Statement
from foam_agent.problem.values import in_space, unit_vector

_FACETS = 0.03
"""How far a mesh's areas and volume may lie from those of the shape."""
_SAND = 0.4
"""The wall law takes the product of a height and a constant, which is this for sand grains."""
_SHORT_NAMES = {"kOmegaSST": ["SST"], "SpalartAllmaras": ["SA"]}
_SMOOTH_WALL_LAWS = ("nutkWallFunction", "nutUWallFunction", "nutUSpaldingWallFunction")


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
    material = gas_checks if is_compressible(built) else fill_checks if geometry.fill else _material
    checks = (_shape, material, _boundaries, _zones, rotor_checks, _settings)
    regions = heated_regions(built)
    compared_values = _with_heat(regions) if regions else (one for check in checks for one in check(built))
    entries = [_entry(problem, found) for found in compared_values]
    return Ledger(entries=tuple(entries), assumptions=tuple(assumptions))


def _with_heat(regions: list[HeatedRegion]) -> Iterator[Found]:
    fluids = [region for region in regions if region.is_fluid]
    for region in regions:
        for found in _shape(region):
            yield replace(found, key=f"{found.key} in {region.region}") if region.region else found
        yield from heat_checks(region)
    for region in fluids:
        yield from _boundaries(region.with_flow_only())
        yield from _zones(region)
    yield from _settings(fluids[0] if fluids else regions[0].with_flow_only())


def _entry(problem: Problem, found: Found) -> LedgerEntry:
    source = problem.sources.get(found.key)
    quote = source.quote if source else ""
    return LedgerEntry(
        requirement=Statement(quote=quote or f"{found.key}: {found.wanted}"),
        key="" if quote else found.key,
        status=found.status,
        wanted=found.wanted,
        where=found.where,
        found=found.found,
    )


def _measured(key: str, wanted: float, found: float, unit: str) -> Found:
    """No repair can mend a feature that the mesh has lost, so it is a doubt and not a fault."""
    holds = abs(found - wanted) <= _FACETS * wanted
    return checked(key, f"{wanted:.5g} {unit}", "the mesh", f"{found:.5g} {unit}", holds).at_worst_a_doubt()


def _shape(built: Built) -> Iterator[Found]:
    if not built.geometry.far_field:
        yield _measured("volume", built.geometry.volume(), built.mesh.cell_volumes.sum() * built.whole, "m^3")
    for name in built.geometry.patches:
        if (surface := built.geometry.surface(name)).faces:
            patch = built.mesh.facts.patch(name)
            yield _measured(f"area of {name}", surface.area, patch.area * built.whole if patch else 0, "m^2")


def _material(built: Built) -> Iterator[Found]:
    (key, fluid), (density, viscosity), case = built.fluid, built.material, built.case
    law, model = fluid.rheology, case.get(TRANSPORT, "transportModel")

    def held(name: str, factor: float | None = 1) -> float | None:
        number = case.number(TRANSPORT, f"{model}Coeffs/{name}")
        return None if number is None else number * (factor or 1)

    if isinstance(law, PowerLaw):
        yield compared(
            f"{key}.rheology.consistency", law.consistency, held("k", density), "Pa s^n", TRANSPORT
        )
        yield compared(f"{key}.rheology.index", law.index, held("n"), "", TRANSPORT)
    elif isinstance(law, Bingham):
        yield compared(
            f"{key}.rheology.yield_stress", law.yield_stress, held("tau0", density), "Pa", TRANSPORT
        )
        yield compared(
            f"{key}.rheology.plastic_viscosity", law.plastic_viscosity, held("k", density), "Pa s", TRANSPORT
        )
    else:
        found = case.number(TRANSPORT, "nu") if model == "Newtonian" else None
        yield compared(f"{key}.kinematic_viscosity", viscosity, found, "m^2/s", TRANSPORT)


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
        if not (is_compressible(built) or built.geometry.fill):
            for word, stated in stated_pressures(boundary).items():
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
    if inlet.mass_flow_rate and not is_compressible(built):
        mass = flow and flow * built.whole * (built.material[0] or 0)
        yield compared(f"{key}.mass_flow_rate", inlet.mass_flow_rate, mass, "kg/s", where)


def _wall(built: Built, key: str, wall: Wall, patch: Patch) -> Iterator[Found]:
    where, kind = f"0/U: {patch.name}", str(built.condition("U", patch).get("type"))
    if wall.velocity:
        yield compared(
            f"{key}.velocity", in_space(wall.velocity), built.entry("U", patch, "value"), "m/s", where
        )
    elif patch.name in built.geometry.turning:
        still = str(built.case.get(FRAMES, f"{built.geometry.turning[patch.name]}/nonRotatingPatches"))
        turns = patch.name not in still.strip("() ").split()
        yield checked(key, "turning", FRAMES, "turning" if turns else "still", turns)
    elif wall.rotation:
        yield compared(
            f"{key}.rotation.speed", wall.rotation.speed, built.entry("U", patch, "omega"), "rad/s", where
        )
    else:
        wanted = "slip" if wall.slip or built.is_inviscid else "noSlip"
        # On a curved wall, freedom from stress takes a condition of its own for each direction.
        yield checked(key, wanted, where, kind, kind == wanted or (wall.slip and kind == "directionMixed"))
    if wall.roughness:
        height, constant = (built.entry("nut", patch, f"roughness{word}") for word in ("Height", "Constant"))
        if (law := str(built.condition("nut", patch).get("type"))) in _SMOOTH_WALL_LAWS:
            yield Found(f"{key}.roughness", f"{wall.roughness:g} m", f"0/nut: {patch.name}", law, "unmet")
        elif height is None or constant is None:
            why = "laminar flow, or grains within the viscous sublayer, on which it has no effect"
            yield Found(f"{key}.roughness", f"{wall.roughness:g} m", "the regime", why, "confirmed")
        else:
            yield compared(
                f"{key}.roughness", wall.roughness, height * constant / _SAND, "m", f"0/nut: {patch.name}"
            )


def _stream(built: Built, key: str, stream: FreeStream, patch: Patch) -> Iterator[Found]:
    velocities, where = built.entry("U", patch, "freestreamValue", "inletValue"), f"0/U: {patch.name}"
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
        used = turbulence(case, built.region)
        names = [used.name, *_SHORT_NAMES.get(used.name, ())]
        names += ["turbulent", "RAS", "RANS"] if used.family == "RAS" else []
        holds = spelling(stated) in map(spelling, names)
        yield checked("physics.turbulence", stated, used.where, used.name, holds)
    for index, each in enumerate(problem.overrides):
        found = " ".join(str(case.get(each.file, each.entry)).split())
        holds = "".join(found.split()) == "".join(each.value.split())
        where = f"{each.file}: {each.entry}"
        yield checked(f"overrides.{index}", f"{each.entry} {each.value}", where, found, holds)
