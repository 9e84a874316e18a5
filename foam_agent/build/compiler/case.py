"""One level's case: first what builds its mesh, and then, for that mesh, all that the solver reads."""

from foam_agent.build.compiler import numerics
from foam_agent.build.compiler.files import dictionaries
from foam_agent.build.compiler.physics import PHYSICS
from foam_agent.build.compiler.setup import Setup
from foam_agent.errors import FoamAgentError
from foam_agent.meshing.resolution import MeshRecipe
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change, Edit, NewFile, Reason
from foam_agent.openfoam.mesh import PolyMesh

_PLACEHOLDER = "0.orig/.keep"


def mesh_changes(setup: Setup, recipe: MeshRecipe, factor: float) -> list[Change]:
    """Enough of a case for its mesh to be built."""
    regime, script = setup.regime, PHYSICS[setup.regime.physics].script_for(setup)
    controls = numerics.controls(regime, script.solve[0].application, factor)
    schemes, solution = numerics.schemes(regime, 0), numerics.solution(regime, 0, 0)
    return [
        NewFile(file=_PLACEHOLDER, text="", reason="Allrun restores the fields from this folder"),
        *dictionaries(controlDict=controls, fvSchemes=schemes, fvSolution=solution),
        *recipe.changes,
        script.model_copy(update={"mesh": recipe.steps + script.mesh}).as_change("The steps of the case"),
    ]


def input_changes(setup: Setup, case: Case, factor: float) -> list[Change]:
    """The rest of the case, once it has its mesh."""
    if (mesh := PolyMesh.of(case)) is None:
        raise FoamAgentError("The case has no mesh to write its fields for")
    return [
        *PHYSICS[setup.regime.physics].input_files(setup, case, mesh, factor),
        NewFile(file=_PLACEHOLDER, text=None, reason="The folder now holds the fields"),
    ]


def override_changes(setup: Setup) -> list[Change]:
    return [
        Edit(file=each.file, entry=each.entry, value=each.value, reason=Reason("an override", "requested"))
        for each in setup.problem.overrides
    ]
