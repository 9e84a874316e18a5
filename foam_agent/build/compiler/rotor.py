"""Rotating zones as frozen rotors: each is solved in its own turning frame, as it is drawn."""

from foam_agent.build.compiler.files import pseudo_time
from foam_agent.build.compiler.fluid import Properties
from foam_agent.build.compiler.regime import Regime
from foam_agent.geometry.faces import Geometry
from foam_agent.geometry.rotors import rotation_axis
from foam_agent.openfoam.changes import NewFile
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.writing import Entries, new_file
from foam_agent.problem.file import ProblemRefusedError
from foam_agent.problem.model import Problem
from foam_agent.problem.regions import Rotating
from foam_agent.problem.values import in_space

_VISCOUS = 1000
"""The Reynolds number up to which friction steadies a rotor's iterations."""


def refuse_inviscid_rotor(geometry: Geometry, fluid: Properties) -> None:
    if geometry.turning and fluid.is_inviscid:
        raise ProblemRefusedError(
            "a rotating zone needs a viscous fluid.", "zones", next(iter(geometry.turning.values()))
        )


def rotor_damping(problem: Problem, regime: Regime) -> Entries:
    """The Coriolis force lags by an iteration, so with little friction it diverges unless steps are short."""
    sources: Entries = {}
    for name, zone in problem.zones_of(Rotating).items():
        if regime.steady and regime.reynolds > _VISCOUS:
            sources |= pseudo_time(regime, 2 * abs(zone.rotation.speed), name)
    return sources


def rotor_files(problem: Problem, geometry: Geometry, mesh: PolyMesh) -> list[NewFile]:
    frames: Entries = {}
    for name, zone in problem.zones_of(Rotating).items():
        still = [
            each.name
            for each in mesh.facts.patches
            if geometry.turning.get(each.name) != name and each.type != "empty"
        ]
        frames[name] = {
            "cellZone": name,
            "active": "yes",
            "nonRotatingPatches": f"({' '.join(still)})",
            "origin": in_space(zone.rotation.origin),
            "axis": rotation_axis(problem, zone.rotation),
            "omega": zone.rotation.speed,
        }
    return [new_file("constant/MRFProperties", frames, "The rotating zones")] if frames else []
