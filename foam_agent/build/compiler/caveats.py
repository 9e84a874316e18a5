"""What a band leaves out, and the regimes in which the solved equations do not describe the flow."""

import math
from collections.abc import Iterator

import numpy as np

from foam_agent.build.compiler.free_surface.caveats import surface_doubts, surface_omissions
from foam_agent.build.compiler.gas.caveats import gas_doubts, gas_omissions
from foam_agent.build.compiler.regime import LAMINAR_LIMITS, has_no_eddies, sheds
from foam_agent.build.compiler.setup import Setup
from foam_agent.build.compiler.thermal.caveats import physics_finding, thermal_doubts, thermal_omissions
from foam_agent.checks.findings import Finding
from foam_agent.geometry.distances import connected_groups
from foam_agent.geometry.faces import Surface
from foam_agent.problem.boundaries import Wall
from foam_agent.problem.materials import Bingham

_WAKE_TURNS_3D = {"2d": 260, "axisymmetric": 400}
"""A little past where a bluff body's wake loses its symmetry, by when the drag shows it."""
_DRAG_CRISIS = 1e6
_TRANSITION = {"duct": (1800, 4000), "slender_body": (1e5, 1e6), "enclosure": (5000, 15000)}
_LEAST_REACH = 150
"""The Reynolds number on the distance to an open domain's edge, under which that edge adds to the drag."""
_TAYLOR_ONSET = 41.2


def caveats(setup: Setup) -> list[Finding]:
    doubts = [
        physics_finding("regime_beyond_model", "doubt", message)
        for part in setup.parts.values() or [setup]
        for message in (*_doubts(part), *gas_doubts(part), *surface_doubts(part))
    ]
    doubts += thermal_doubts(setup)
    if not setup.problem.answers or not (left_out := list(_left_out(setup))):
        return doubts
    return [
        *doubts,
        physics_finding("band_leaves_out", "warning", f"The band leaves out {'; '.join(left_out)}."),
    ]


def _left_out(setup: Setup) -> Iterator[str]:
    regime = setup.regime
    if regime.turbulence:
        walls = ", with wall functions" if regime.wall_functions else ""
        yield f"the error of the turbulence model ({regime.turbulence}{walls})"
    if setup.problem.dimensions != "3d":
        yield f"any departure from {'a 2D' if setup.problem.dimensions == '2d' else 'an axisymmetric'} flow"
    low, high = _TRANSITION.get(regime.drive.kind, (0, 0))
    if low < regime.reynolds < high and not regime.fluid.is_inviscid:
        yield f"transition, which is near at a Reynolds number of {regime.reynolds:.3g}"
    if isinstance(regime.fluid.rheology, Bingham):
        yield "the creep of the plug, which is solved as a very viscous fluid"
    yield from thermal_omissions(setup)
    yield from gas_omissions(setup)
    yield from surface_omissions(setup)
    if setup.geometry.turning:
        yield "the rotor's other positions and its passing of still parts, since it is frozen as drawn"
    yield "any error in the stated sizes and properties"


def _doubts(setup: Setup) -> Iterator[str]:
    problem, regime, drive = setup.problem, setup.regime, setup.regime.drive
    at = f"At a Reynolds number of {regime.reynolds:.3g}"
    is_supersonic = regime.gas and regime.gas.inflow.mach > 1
    if regime.fluid.is_inviscid and drive.kind == "bluff_body" and not is_supersonic:
        yield "With no viscosity, the mesh alone gives a bluff body its wake. This is not the potential flow."
    if regime.fluid.is_inviscid or is_supersonic or (regime.heat and regime.heat.is_natural):
        return
    if _feels_far_edge(setup):
        yield f"{at} a 2D body disturbs the stream beyond the largest domain. Draw the real walls round it."
    if regime.steady and sheds(problem, drive, regime.reynolds):
        yield f"{at} this body sheds vortices, which a steady solve leaves out. Remove `time: steady`."
    is_kept_laminar = problem.physics.turbulence and not regime.turbulence
    is_fast = setup.walls and regime.reynolds > 2 * LAMINAR_LIMITS[drive.kind]
    if is_kept_laminar and is_fast and not has_no_eddies(problem, setup.geometry, drive, regime.reynolds):
        yield f"{at} this flow is turbulent in practice, but laminar flow was asked for."
    if drive.kind == "bluff_body":
        is_round = any(face.form != "flat" for face in setup.geometry.surface(*drive.body).faces)
        if regime.turbulence and is_round and regime.reynolds < _DRAG_CRISIS:
            yield (
                f"{at} a rounded body's boundary layer is laminar where it separates, and its wake is not. "
                f"{regime.turbulence} takes both as turbulent, which can put the drag out by a third or more."
            )
        elif not regime.turbulence and regime.reynolds > _WAKE_TURNS_3D.get(problem.dimensions, math.inf):
            yield f"{at} this body's wake is three-dimensional, which only a 3d solve can show."
    taylor = _taylor_number(setup) if problem.dimensions == "2d" and not regime.turbulence else 0
    if taylor > _TAYLOR_ONSET:
        yield (
            f"The Taylor number is {taylor:.3g}, over {_TAYLOR_ONSET}: vortices form on the inner wall, "
            "which a 2D solve cannot show. Solve it as axisymmetric, with its length."
        )


def _feels_far_edge(setup: Setup) -> bool:
    """In 2D only inertia ends a body's hold on the stream, so in creeping flow the domain's size counts."""
    regime, is_open = setup.regime, setup.problem.dimensions == "2d" and setup.geometry.far_field
    if not (is_open and regime.drive.body and regime.drive.speeds):
        return False
    # A fluid that stiffens as it comes to rest screens the body.
    law = regime.fluid.rheology
    is_screened = isinstance(law, Bingham) or (law is not None and law.index < 1)
    return not is_screened and regime.reynolds * setup.resolution(1).far_distance < _LEAST_REACH


def _taylor_number(setup: Setup) -> float:
    """Of an inner wall that turns within an outer one. Zero for any other shape."""
    regime, geometry = setup.regime, setup.geometry
    if regime.drive.kind != "enclosure" or len(groups := connected_groups(geometry.faces)) != 2:
        return 0.0
    inner, outer = sorted((Surface(group, "2d") for group in groups), key=lambda surface: surface.area)

    def circulation(surface: Surface) -> float:
        wall = setup.boundaries[surface.faces[0].patch]
        speed = wall.rotation.speed if isinstance(wall, Wall) and wall.rotation else 0.0
        return speed * (surface.area / 2 / math.pi) ** 2

    # By Rayleigh's criterion, the flow is stable where its angular momentum grows outward.
    if np.sign(circulation(inner)) * (circulation(inner) - circulation(outer)) <= 0:
        return 0.0
    radius, gap = inner.area / 2 / math.pi, (outer.area - inner.area) / 2 / math.pi
    viscosity = regime.drive.speed * regime.drive.length / regime.reynolds
    return abs(circulation(inner)) / radius * gap / viscosity * math.sqrt(gap / (radius + gap / 2))
