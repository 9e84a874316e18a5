"""What a standard correlation gives. It is shown beside an answer, and has no part in it."""

import math

from fluids.drag import drag_sphere
from fluids.friction import friction_factor
from ht.conv_internal import laminar_entry_thermal_Hausen, laminar_Q_const, turbulent_Gnielinski

from foam_agent.build.compiler.setup import Setup
from foam_agent.geometry.faces import AXIS
from foam_agent.problem.answers import AnyAnswer, Coefficient, PressureDrop
from foam_agent.problem.boundaries import Inlet, Outlet, Wall


def cross_check(answer: AnyAnswer, setup: Setup) -> str:
    """Empty where no correlation fits."""
    regime = setup.regime
    if regime.regions:
        fluids = [part for part in setup.parts.values() if part.is_fluid]
        return cross_check(answer, fluids[0]) if len(fluids) == 1 else ""
    if not regime.fluid.kinematic_viscosity or setup.problem.zones or setup.problem.physics.gravity:
        return ""
    if answer.type == "nusselt":
        return _tube_heat(setup)
    if answer.type == "friction_factor" and (pipe := straight_pipe(setup)):
        factor, law = _darcy_factor(setup, pipe[0])
        return f"{law} {factor:.4g} for developed flow" if _has_stated_flow(setup) else ""
    if isinstance(answer, PressureDrop) and not answer.total:
        return _pipe_friction(answer, setup)
    if isinstance(answer, Coefficient) and answer.type == "drag_coefficient" and not answer.area:
        return _body_drag(answer, setup)
    return ""


def straight_pipe(setup: Setup) -> tuple[float, float] | None:
    """The diameter and length, if the domain is one round pipe with one wall, at rest."""
    geometry, diameter = setup.geometry, setup.regime.drive.length
    ports = [name for name, one in setup.boundaries.items() if isinstance(one, Inlet | Outlet)]
    walls = [setup.boundaries[name] for name in setup.walls]
    if geometry.far_field or len(ports) != 2 or len(walls) != 1 or len(geometry.patches) != 3:
        return None
    length = geometry.surface(*setup.walls).area / (math.pi * diameter)
    section = math.pi * diameter**2 / 4
    sizes = [(geometry.surface(port).area, section) for port in ports] + [
        (geometry.volume(), section * length)
    ]
    is_straight = geometry.surface(ports[0]).normal @ geometry.surface(ports[1]).normal < -0.999
    is_still = isinstance(walls[0], Wall) and not (walls[0].velocity or walls[0].rotation)
    is_round = geometry.dimensions != "2d" and all(math.isclose(*pair, rel_tol=0.005) for pair in sizes)
    return (diameter, length) if is_straight and is_still and is_round else None


def _tube_heat(setup: Setup) -> str:
    if not (pipe := straight_pipe(setup)):
        return ""
    regime, prandtl, (diameter, length) = setup.regime, setup.heat.material.prandtl, pipe
    wall = setup.boundaries[setup.walls[0]]
    assert isinstance(wall, Wall)
    if regime.turbulence:
        friction = friction_factor(regime.reynolds, (wall.roughness or 0) / diameter)
        number = turbulent_Gnielinski(regime.reynolds, prandtl, friction)
        return f"Gnielinski gives {number:.4g} for developed flow, with the properties at the inlet"
    if wall.temperature:
        number = laminar_entry_thermal_Hausen(regime.reynolds, prandtl, length, diameter)
        return f"Hausen gives {number:.4g} where the velocity is developed at the entry"
    has_flux = wall.heat or wall.heat_flux
    return f"a uniform flux gives {laminar_Q_const():.4g} far from the entry" if has_flux else ""


def _pipe_friction(answer: PressureDrop, setup: Setup) -> str:
    ends = [setup.boundaries.get(end) if isinstance(end, str) else None for end in (answer.from_, answer.to)]
    if not (pipe := straight_pipe(setup)) or not (isinstance(ends[0], Inlet) and isinstance(ends[1], Outlet)):
        return ""
    if not _has_stated_flow(setup):
        return ""
    regime, (diameter, length) = setup.regime, pipe
    friction, law = _darcy_factor(setup, diameter)
    drop = friction * length / diameter * (regime.fluid.density or 1) * regime.drive.speed**2 / 2
    unit = "Pa" if regime.fluid.density else "m^2/s^2"
    return f"{law} {drop:.4g} {unit} for developed flow"


def _has_stated_flow(setup: Setup) -> bool:
    """Where a pressure drives the flow, the regime's Reynolds number is only an estimate."""
    return not any(inlet.stated_pressure for inlet in setup.problem.boundaries_of(Inlet).values())


def _darcy_factor(setup: Setup, diameter: float) -> tuple[float, str]:
    regime = setup.regime
    if not regime.turbulence:
        return 64 / regime.reynolds, "Hagen and Poiseuille give"
    roughness = getattr(setup.boundaries[setup.walls[0]], "roughness", None) or 0.0
    return friction_factor(regime.reynolds, roughness / diameter), "Colebrook gives"


def _body_drag(answer: Coefficient, setup: Setup) -> str:
    geometry, regime = setup.geometry, setup.regime
    body = geometry.surface(*geometry.patches_named(answer.boundary))
    is_alone = len(body.faces) == sum(face.patch != AXIS for face in geometry.faces) and not geometry.ground
    is_ball = geometry.dimensions != "2d" and all(face.form in ("circle", "sphere") for face in body.faces)
    whole_area = math.pi * regime.drive.length**2
    if geometry.far_field and is_alone and is_ball and math.isclose(body.area, whole_area, rel_tol=0.005):
        return f"the standard drag curve of a sphere gives {drag_sphere(regime.reynolds):.4g}"
    if geometry.dimensions == "2d" and regime.drive.kind == "slender_body" and body.is_flat:
        if regime.turbulence:
            friction = 0.455 / math.log10(regime.reynolds) ** 2.58
            return f"Prandtl and Schlichting give {friction:.4g} for a flat plate"
        return f"Blasius gives {1.328 / math.sqrt(regime.reynolds):.4g} for a flat plate"
    return ""
