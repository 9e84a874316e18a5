"""One level's case: first what builds its mesh, and then, for that mesh, all that the solver reads."""

from dataclasses import replace

from foam_agent.build.compiler import incompressible, numerics
from foam_agent.build.compiler.conditions import Conditions, MeshPatch, conditions_on, mean_inflow
from foam_agent.build.compiler.developed import developed_flow
from foam_agent.build.compiler.setup import Setup
from foam_agent.errors import FoamAgentError
from foam_agent.meshing.resolution import MeshRecipe
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.changes import Change, Edit, NewFile
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.script import RESTORE_FIELDS, Script, Step
from foam_agent.openfoam.writing import new_file
from foam_agent.problem.boundaries import Inlet

_POTENTIAL_FLOW = Step(application="potentialFoam")


def mesh_changes(setup: Setup, recipe: MeshRecipe, factor: float) -> list[Change]:
    """Enough of a case for its mesh to be built."""
    regime = setup.regime
    solver = incompressible.solver_of(regime)
    script = Script(
        mesh=recipe.steps,
        initialise=(
            Step(application=RESTORE_FIELDS),
            *([_POTENTIAL_FLOW] if _starts_from_potential(setup) else []),
        ),
        solve=(Step(application=solver),),
    )
    return [
        NewFile(file="0.orig/.keep", text="", reason="Allrun restores the fields from this folder"),
        new_file(CONTROL_DICT, numerics.controls(regime, solver, factor), "The solver and its time controls"),
        new_file("system/fvSchemes", numerics.schemes(regime, 0), "The schemes"),
        new_file("system/fvSolution", numerics.solution(regime, 0, 0), "The linear solvers"),
        *recipe.changes,
        script.as_change("The steps that build and solve the case"),
    ]


def input_changes(setup: Setup, case: Case, factor: float) -> list[Change]:
    """The rest of the case, once it has its mesh."""
    if (mesh := PolyMesh.of(case)) is None:
        raise FoamAgentError("The case has no mesh to write its fields for")
    patches = {patch.name: _conditions(MeshPatch(setup, mesh, patch), case) for patch in mesh.facts.patches}
    return [
        *incompressible.case_files(setup, patches, numerics.non_orthogonality(mesh), factor),
        NewFile(file="0.orig/.keep", text=None, reason="The folder now holds the fields"),
    ]


def override_changes(setup: Setup) -> list[Change]:
    return [
        Edit(file=each.file, entry=each.entry, value=each.value, reason="An override of the problem's")
        for each in setup.problem.overrides
    ]


def _conditions(place: MeshPatch, case: Case) -> Conditions:
    inlet = place.setup.problem.boundaries.get(place.patch.name)
    if isinstance(inlet, Inlet) and inlet.profile == "developed" and place.setup.walls:
        place = replace(place, developed=developed_flow(place, mean_inflow(inlet, place), case.installation))
    return conditions_on(place)


def _starts_from_potential(setup: Setup) -> bool:
    inlets = [one for one in setup.problem.boundaries.values() if isinstance(one, Inlet)]
    is_nudged = setup.regime.drive.body and not setup.regime.steady
    return bool(inlets) and not is_nudged and not any(one.pressure or one.total_pressure for one in inlets)
