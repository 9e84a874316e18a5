"""What a follow-up or a study's point changes, once its words have been read."""

from pydantic import BaseModel

from foam_agent.openfoam.changes import Change
from foam_agent.problem.editing import NewValue
from foam_agent.problem.requirements import Requirement
from foam_agent.protocols import FileTask


class Alteration(BaseModel, frozen=True):
    requirements: tuple[Requirement, ...] = ()
    refinement: float = 1
    """How many times smaller every cell becomes."""
    edits: tuple[Change, ...] = ()
    files: tuple[FileTask, ...] = ()
    answers: tuple[str, ...] = ()
    """The names of those that it asks of a Problem."""
    values: dict[str, NewValue] = {}
    """Of a Problem, by their paths."""
    adds_body: bool = False
    """Whether a body comes beside the earlier ones, and not in the place of one."""
