"""A tutorial as the self-contained case that a run starts from."""

from foam_agent.openfoam.adoption import adopt
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.installation import Installation


def materialise(tutorial_path: str, case: Case) -> list[str]:
    return adopt(case.installation.tutorials / tutorial_path, case)


def unfit_reason(tutorial_path: str, installation: Installation) -> str:
    solver = Case(installation.tutorials / tutorial_path, installation).solver
    return "" if solver and installation.which(solver) else "it names no installed solver"
