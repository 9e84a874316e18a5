"""The applier of the Model kind. It runs on the template, before meshing."""

from collections.abc import Sequence
from contextlib import suppress

from foam_agent.build.tutorial.adaptation.adapted_case import AdaptedCase
from foam_agent.build.tutorial.adaptation.functions import drop_functions_of, turbulence_fields
from foam_agent.build.tutorial.adaptation.solver import adapt_solver
from foam_agent.build.tutorial.adaptation.turbulence import adapt_turbulence
from foam_agent.build.tutorial.adaptation.viscosity import adapt_viscosity
from foam_agent.build.tutorial.editor import Editor
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change
from foam_agent.openfoam.dictionary import EntryError
from foam_agent.problem.requirements import Requirement


def adapt_models(case: Case, requirements: Sequence[Requirement], knowledge: KnowledgeBase) -> list[Change]:
    """Give the case the solver and models asked for, with all that they need, and return the changes.

    A template that fits is not touched. What cannot be done is left for the checkers to report.
    """
    adapted = AdaptedCase(Editor(case, requirements), knowledge)
    solved = turbulence_fields(case)
    for adapt in (adapt_solver, adapt_turbulence, adapt_viscosity):
        with suppress(EntryError):
            adapt(adapted)
    drop_functions_of(adapted, solved - turbulence_fields(case))
    return adapted.editor.changes
