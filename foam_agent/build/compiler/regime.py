"""From a problem's dimensionless numbers to its turbulence, its treatment of time and its wall cells."""

import math
from typing import Literal

from fluids.friction import friction_factor
from pydantic import BaseModel

from foam_agent.build.compiler.drive import Drive, drive_of, no_slip_walls, reference_pressure
from foam_agent.build.compiler.fluid import Properties, properties_of
from foam_agent.build.compiler.free_surface.state import Phases
from foam_agent.build.compiler.gas.state import GasFlow
from foam_agent.build.compiler.porous import is_packed
from foam_agent.build.compiler.soundness import refuse_ill_posed
from foam_agent.build.compiler.thermal.state import Heat
from foam_agent.geometry.faces import TWIN, Geometry
from foam_agent.openfoam.closures import CLOSURES, spelling
from foam_agent.problem.answers import Oscillation
from foam_agent.problem.boundaries import Inlet, Wall
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.fluids import ATMOSPHERE
from foam_agent.problem.model import Problem
from foam_agent.problem.parts import nearest
from foam_agent.problem.sources import Sources, assumed, derived
from foam_agent.problem.values import StatedPressure

PhysicsName = Literal["incompressible", "thermal", "compressible", "free_surface"]

LAMINAR_LIMITS = {"duct": 2300, "bluff_body": 1000, "slender_body": 2e5, "enclosure": 8000}
"""Reynolds numbers on the drive's length."""
SHEDDING_ONSET = 40
"""A little under that of any flat bluff body. A flow that is steady after all just settles."""
MODELS = ("kOmegaSST", "kOmega", "SpalartAllmaras", "kEpsilon", "realizableKE", "RNGkEpsilon")

_SURELY_TURBULENT = 4000
"""A duct past this Reynolds number is turbulent, however small a body in it is."""
_SLOW_DUCT = 18_000
_INVISCID_REYNOLDS = 1e4
_LEAST_FRICTION_REYNOLDS = 500
"""Below it, a cell that reaches the logarithmic layer would fill too much of the flow."""
_RESOLVED_Y_PLUS = 0.2
"""On the coarsest level. With omega, the wall shear creeps by several percent as y+ falls from 1."""


class Observed(BaseModel, frozen=True):
    """What a coarse solve has shown, where the regime at first rested on an estimate."""

    flows: dict[str, float] = {}
    friction_speed: float | None = None
    is_damped: bool = False
    """Set after a first oscillation, which may have been the iteration's and not the flow's."""
    oscillates: bool = False
    temperatures: tuple[float, float] | None = None
    regions: dict[str, "Observed"] = {}
    """With heat, what has been seen in each region."""
    mass_flows: dict[str, float] = {}
    mach: float | None = None
    pressure_span: float | None = None
    """These three are of a gas. The last two are the largest in the domain."""
    back_pressure: float | None = None


class Regime(BaseModel, frozen=True):
    physics: PhysicsName = "incompressible"
    fluid: Properties
    drive: Drive
    reynolds: float
    turbulence: str | None
    """A model's name, or None for laminar flow."""
    wall_functions: bool
    wall_cell: float
    friction_speed: float
    steady: bool
    is_damped: bool = False
    end_time: float | None = None
    """That which the problem states."""
    gas: GasFlow | None = None
    phases: Phases | None = None
    heat: Heat | None = None
    regions: dict[str, "Regime"] = {}
    """With heat, each region's own regime."""
    sources: Sources = {}

    @property
    def time_scale(self) -> float:
        return self.drive.length / self.drive.speed

    @property
    def has_shocks(self) -> bool:
        return bool(self.gas and self.gas.has_shocks)

    @property
    def can_be_damped(self) -> bool:
        """Whether more relaxation is still to be tried on a steady solve that oscillates."""
        return self.physics == "incompressible" and not self.is_damped

    @property
    def summary(self) -> str:
        kind = (
            "inviscid"
            if self.fluid.is_inviscid
            else f"{self.turbulence or 'laminar'}, at Re {self.reynolds:.4g}"
        )
        if self.heat:
            return f"{'Steady' if self.steady else 'Unsteady'} {self.heat.summary(kind, len(self.regions))}."
        return f"{'Steady' if self.steady else 'Unsteady'} {self.physics.replace('_', '-')} flow: {kind}."

    @property
    def turbulence_fields(self) -> tuple[str, ...]:
        return (*CLOSURES[spelling(self.turbulence)].fields, "nut") if self.turbulence else ()


def regime_of(problem: Problem, geometry: Geometry, observed: Observed) -> Regime:
    sources: Sources = {}
    name, region = next(iter(problem.regions.items()))
    assert region.fluid
    temperatures = (getattr(boundary, "temperature", None) for boundary in problem.boundaries.values())
    stated = region.fluid
    if stated.name and not stated.pressure and (level := reference_pressure(problem)[1]) > -ATMOSPHERE:
        # A gas in a line under pressure is denser, and a liquid there boils later.
        stated = stated.model_copy(update={"pressure": StatedPressure(level, "gauge")})
    fluid = properties_of(stated, ("regions", name, "fluid"), next(filter(None, temperatures), None), sources)
    refuse_ill_posed(problem, geometry, fluid)
    drive = drive_of(problem, geometry, fluid, observed.flows)
    return regime_from(problem, geometry, observed, fluid, drive, sources)


def regime_from(
    problem: Problem,
    geometry: Geometry,
    observed: Observed,
    fluid: Properties,
    drive: Drive,
    sources: Sources,
) -> Regime:
    """For a physics that works out its own fluid and drive."""
    viscosity = fluid.viscosity_at(8 * drive.speed / drive.length)
    reynolds = drive.speed * drive.length / viscosity if viscosity else _INVISCID_REYNOLDS
    basis = f"the Reynolds number is {reynolds:.4g}, on {drive.about} of {drive.length:.4g} m"
    basis = f"{basis} and {drive.speed:.4g} m/s" if viscosity else "the fluid is inviscid"
    turbulence = _turbulence(problem, geometry, drive, reynolds if viscosity else 0)
    if turbulence and not viscosity:
        raise ProblemRefusedError("a turbulent flow needs a viscous fluid.", "physics", "turbulence")
    if spelling(problem.physics.turbulence or "turbulent") == "turbulent":
        sources["physics.turbulence"] = derived(turbulence or "laminar", basis)
    steady, why = _steadiness(problem, drive, reynolds if viscosity else 0, observed)
    if problem.physics.time is None:
        sources["physics.time"] = derived("steady" if steady else "unsteady", why)
    friction_speed = observed.friction_speed or _friction_speed(problem, drive, reynolds)
    if turbulence:
        wall_functions, wall_cell = _turbulent_wall(problem, drive, turbulence, viscosity, friction_speed)
    else:
        wall_functions, wall_cell = False, _laminar_wall_cell(drive, reynolds)
        if (end := problem.physics.end_time) and viscosity and not drive.speeds:
            # In a short time a wall's motion reaches only a thin layer.
            wall_cell = min(wall_cell, math.sqrt(viscosity * end) / 4)
    return Regime(
        fluid=fluid,
        drive=drive,
        reynolds=reynolds,
        turbulence=turbulence,
        wall_functions=wall_functions,
        wall_cell=wall_cell,
        friction_speed=friction_speed,
        steady=steady,
        is_damped=observed.is_damped,
        end_time=problem.physics.end_time,
        sources=sources | _assumed_boundaries(problem, geometry, drive, turbulence),
    )


def _turbulence(problem: Problem, geometry: Geometry, drive: Drive, reynolds: float) -> str | None:
    stated = spelling(problem.physics.turbulence or "")
    models = {spelling(model): model for model in MODELS} | {"sst": MODELS[0], "sa": "SpalartAllmaras"}
    if stated in models or stated == "laminar":
        return models.get(stated)
    if stated not in ("", "turbulent", "ras", "rans"):
        choices = nearest(problem.physics.turbulence, ["laminar", "turbulent", *MODELS])
        raise ProblemRefusedError(f"the compiler has no such model. {choices}", "physics", "turbulence")
    across, along = (part * reynolds / drive.speed / drive.length for part in drive.passage or (0, 0))
    is_duct_turbulent = across > _SURELY_TURBULENT and along > LAMINAR_LIMITS["slender_body"]
    is_slow = reynolds <= LAMINAR_LIMITS[drive.kind] and not is_duct_turbulent
    if not stated and (is_slow or has_no_eddies(problem, geometry, drive, reynolds)):
        return None
    # Just past transition kOmegaSST puts a pipe's friction 7 to 12% high, and this model 2 to 3%.
    is_slow_duct = reynolds < _SLOW_DUCT and not roughest(problem) and is_straight(geometry, drive)
    return "SpalartAllmaras" if is_slow_duct else MODELS[0]


def has_no_eddies(problem: Problem, geometry: Geometry, drive: Drive, reynolds: float) -> bool:
    """At any speed: in a bed of grains, or while the layer on a wall that has started is young."""
    lengths = (problem.physics.end_time or math.inf) * drive.speed / drive.length
    is_young = drive.kind == "enclosure" and reynolds * lengths < LAMINAR_LIMITS["slender_body"]
    return is_young or is_packed(problem, geometry)


def is_straight(geometry: Geometry, drive: Drive) -> bool:
    """Whether the domain is one inlet's cross-section, drawn out, so that nothing separates."""
    if drive.kind != "duct" or len(drive.speeds) != 1 or not drive.stream:
        return False
    inlet, whole = geometry.surface(*drive.speeds), geometry.whole
    facing = float(abs(whole.area_vectors @ drive.stream).sum())
    return inlet.is_flat and math.isclose(facing, 2 * inlet.area, rel_tol=0.01)


def _steadiness(problem: Problem, drive: Drive, reynolds: float, observed: Observed) -> tuple[bool, str]:
    periodic = [name for name, answer in problem.answers.items() if isinstance(answer, Oscillation)]
    if problem.physics.time == "steady" and periodic:
        raise ProblemRefusedError("a steady flow has no period.", "answers", periodic[0])
    if problem.physics.time is not None:
        return problem.physics.time == "steady", ""
    if periodic:
        return False, f"the answer '{periodic[0]}' is that of an oscillation"
    if sheds(problem, drive, reynolds):
        return False, f"a bluff body sheds vortices in 2D from a Reynolds number of about {SHEDDING_ONSET}"
    if observed.oscillates:
        return False, "a steady solve went on oscillating"
    return True, "nothing that drives the flow changes with time"


def sheds(problem: Problem, drive: Drive, reynolds: float) -> bool:
    """A steady solver would find the symmetric wake, which is a solution but is never seen."""
    on_ground = any(getattr(region.shape, "ground", False) for region in problem.regions.values())
    is_exposed = problem.dimensions == "2d" and drive.kind == "bluff_body" and not on_ground
    return is_exposed and reynolds > SHEDDING_ONSET


def roughest(problem: Problem) -> float:
    return max((wall.roughness or 0.0 for wall in problem.boundaries_of(Wall).values()), default=0.0)


def _friction_speed(problem: Problem, drive: Drive, reynolds: float) -> float:
    """An estimate for the first mesh. The coarsest solve then corrects it."""
    if drive.kind == "duct":
        friction = friction_factor(max(reynolds, 3000), min(roughest(problem) / drive.length, 0.05)) / 4
    else:
        friction = 0.058 * max(reynolds, 1e4) ** -0.2
    return float(drive.speed * math.sqrt(friction / 2))


def _laminar_wall_cell(drive: Drive, reynolds: float) -> float:
    """A share of the boundary layer's thickness."""
    if drive.kind == "duct":
        return drive.length * min(1 / 24, 1 / math.sqrt(reynolds))
    return drive.length * min(1 / 20, 0.35 / math.sqrt(reynolds))


def _turbulent_wall(
    problem: Problem, drive: Drive, model: str, viscosity: float, friction_speed: float
) -> tuple[bool, float]:
    """Whether wall functions hold, and the height of a wall's cell, whose centre is at half of that."""
    unit = viscosity / friction_speed
    thickness = drive.length * (0.03 if drive.kind == "slender_body" else 0.5)
    is_rough = roughest(problem) > 3 * unit
    needs_functions = "epsilon" in CLOSURES[spelling(model)].fields or is_rough or problem.has_wind
    if y_plus := problem.mesh.y_plus:
        if y_plus < 20 and needs_functions:
            cause = "a rough wall or a k-epsilon model needs wall functions, and so a y+ of 30 or more."
            raise ProblemRefusedError(cause, "mesh", "y_plus")
        return y_plus >= 20, 2 * y_plus * unit
    # An airfoil's lift is set by the very thin layer at its nose, which wall functions get wrong.
    is_section = drive.kind == "slender_body" and problem.dimensions == "2d"
    if not needs_functions and (is_section or thickness / unit < _LEAST_FRICTION_REYNOLDS):
        return False, 2 * _RESOLVED_Y_PLUS * unit
    y_plus = min(max(thickness / unit / 100, 40), 200)
    # A sharp-edged body's drag is set at its edges, so its wall cells need not reach down so far.
    least = drive.length / 100 if drive.kind == "bluff_body" and problem.has_wind else 0
    return True, min(max(2 * y_plus * unit, 2 * roughest(problem), least), drive.length / 8)


def _assumed_boundaries(
    problem: Problem, geometry: Geometry, drive: Drive, turbulence: str | None
) -> Sources:
    sources: Sources = {}
    for patch in geometry.patches:
        if patch.removesuffix(TWIN) not in problem.boundaries:
            kind = "a wall with slip"
            if zone := geometry.turning.get(patch):
                kind = f"a smooth wall that turns with '{zone}'"
            elif patch == geometry.ground and problem.has_wind:
                kind = "a wall with the roughness of the wind's profile"
            elif patch in no_slip_walls(problem, geometry):
                kind = "a smooth wall at rest"
            sources[f"boundaries.{patch}"] = assumed(kind, "nothing else is stated")
    for name, speed in drive.speeds.items():
        entry, key = problem.boundaries[name], f"boundaries.{name}"
        if getattr(entry, "reynolds", None):
            sources[f"{key}.speed"] = derived(f"{speed:.6g} m/s", "from the Reynolds number")
        is_uniform = isinstance(entry, Inlet) and entry.profile == "uniform" and not entry.stated_pressure
        if is_uniform and f"{key}.profile" not in problem.sources:
            sources[f"{key}.profile"] = assumed("uniform")
        if turbulence and getattr(entry, "profile", "") != "developed" and not getattr(entry, "wind", None):
            value = f"{intensity(drive):.1%} of the speed"
            sources[f"{key}.turbulence"] = assumed(value, "usual for such a flow")
    return sources


def intensity(drive: Drive) -> float:
    return 0.05 if drive.kind in ("duct", "enclosure") else 0.001
