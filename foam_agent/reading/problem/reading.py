"""What a reader makes of a request, before any builder is chosen."""

from pydantic import BaseModel

from foam_agent.problem.model import Problem
from foam_agent.problem.requirements import Requirement


class ProblemReading(BaseModel, frozen=True):
    problem: Problem | None = None
    """With its sources. None while a value that it needs is missing."""
    draft: str = ""
    """The text of a `problem.yaml` that holds what was understood, with "?" for what is missing."""
    understood: tuple[str, ...] = ()
    """The same in a few lines, for a message."""
    statements: tuple[Requirement, ...] = ()
    """In OpenFOAM's terms, to go on top of the compiled case: resources, time controls, pictures."""
    unread: tuple[str, ...] = ()
    """Quotes that could change the result, and that the problem does not hold."""
    questions: tuple[str, ...] = ()
    asks_answer: bool = False
    has_own_shape: bool = False
    """Whether it gives a geometry of its own, and does not lean on that of a known case."""
    is_cad: bool = False
    """Whether it comes with a CAD file, which only the compiler can mesh."""
    for_tutorial: str = ""
    """Why the request is one for the tutorial builder, if it is, as in "names a known case"."""

    @property
    def is_complete(self) -> bool:
        return self.problem is not None and not self.unread and not self.questions
