"""The judgement of an assistant that drives a run from outside, as data in the run's record."""

from foam_agent.openfoam.script import Stage, Step
from foam_agent.problem.requirements import Requirement
from foam_agent.reading.model.replies import Reply, Writing


class Amendment(Writing):
    """Changes that stand or fall together."""

    purpose: str
    steps: dict[Stage, tuple[Step, ...]] = {}  # noqa: RUF012
    """Only the stages of Allrun that change, so that the others can still follow the mesh and the solver."""


class Briefing(Reply):
    """From this alone the case can be built again, which is done whenever a requirement changes."""

    tutorial: str
    requirements: tuple[Requirement, ...] = ()
    block_mesh_dict: str | None = None
    amendments: tuple[Amendment, ...] = ()
    """Those that the case holds."""
    pending: tuple[Amendment, ...] = ()
    """Those that have yet to pass the safety check and the guard."""
