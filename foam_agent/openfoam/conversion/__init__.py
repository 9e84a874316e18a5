"""Rewrite a copy of a Foundation case for openfoam.com, where that leaves the problem the same.

openfoam.com silently ignores the files and many of the keywords that it does not know. So only what is known
to mean the same in both forks is converted, and anything else is named as an obstacle.
"""

from foam_agent.errors import RefusedError
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import apply_changes
from foam_agent.openfoam.conversion.obstacles import obstacles
from foam_agent.openfoam.conversion.outputs import convert_outputs
from foam_agent.openfoam.conversion.preparation import convert_preparation
from foam_agent.openfoam.conversion.solver import convert_solver, counterpart
from foam_agent.openfoam.dialect import Dialect


def convert(case: Case, dialect: Dialect) -> str:
    """Converts an adopted copy, and says what was done. Refuses one that would become another problem."""
    if found := obstacles(case):
        raise RefusedError(f"{written_for(case, dialect)} {what_is_needed(case, found)}")
    opening, solver = written_for(case, dialect), counterpart(case)
    convert_preparation(case)
    changes, left_out = convert_outputs(case)
    apply_changes(case, changes)
    apply_changes(case, convert_solver(case))
    outputs = f" These outputs were left out: {', '.join(left_out)}." if left_out else ""
    return f"{opening} Its copy was converted for {solver}.{outputs}"


def written_for(case: Case, dialect: Dialect) -> str:
    return (
        f"The case is written for {dialect.name}, since {dialect.evidence}, "
        f"and {case.installation.name} does not read it."
    )


def what_is_needed(case: Case, found: list[str]) -> str:
    solver = counterpart(case)
    by_hand = f", or port it by hand to {solver}" if solver else ""
    return (
        f"It cannot be converted: {'; '.join(found)}. "
        f"Source the OpenFOAM that it is written for, or name that in FOAM_AGENT_OPENFOAM{by_hand}."
    )
