"""A follow-up of a compiled run. Its Problem changes, and its case is then written afresh."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from foam_agent.build.compiler.physics import set_up
from foam_agent.build.compiler.regime import Observed, Regime
from foam_agent.geometry.survey import survey
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.problem.editing import edited
from foam_agent.problem.file import with_paths_from
from foam_agent.problem.model import MeshOptions, Problem
from foam_agent.problem.requirements import NamedEntry, Requirement, Resources, TimeControl
from foam_agent.reading.changes.alteration import Alteration
from foam_agent.reading.changes.change import Earlier
from foam_agent.runs.follow_up import AS_IT_IS
from foam_agent.runs.record import RunRecord
from foam_agent.settings import Settings

_LONGEST_TITLE = 500
_ACCURACY_OF_A_LEVEL = 1e-3
"""A solve stops at a small share of this, so that levels differ by their meshes alone."""


def earlier_problem(record: RunRecord, case: Case, settings: Settings) -> Earlier:
    """`case` is the record's, in its run's folder."""
    assert record.problem
    assert record.regime

    def regime_of(problem: Problem) -> Regime:
        with tempfile.TemporaryDirectory(prefix="foam-agent-survey-") as scratch:
            geometry = survey(with_paths_from(problem, case.root.parent), Path(scratch), settings)
        return set_up(problem, geometry, Observed()).regime

    step = None if record.regime.steady else case.number(CONTROL_DICT, "deltaT")
    cells = record.mesh.cells if record.mesh else None
    return Earlier(record.problem, record.regime, cells, step, regime_of)


def changed_problem(earlier: Problem, change: Alteration, request: str, *, is_level: bool) -> Problem:
    problem = edited(earlier, change.values)
    if is_level:
        mesh = MeshOptions.model_validate(problem.mesh.model_dump(exclude={"cells", "size"}))
        problem = problem.model_copy(update={"mesh": mesh, "accuracy": _ACCURACY_OF_A_LEVEL})
    if not problem.title or request == AS_IT_IS:
        return problem
    return problem.model_copy(update={"title": f"{problem.title}; {request}"[:_LONGEST_TITLE]})


def merged_statements(
    older: Sequence[Requirement], change: Alteration, earlier: Regime, problem: Problem
) -> list[Requirement]:
    """After a change between steady and unsteady, an earlier count of iterations would pass for seconds."""
    newer = set(map(_subject, change.requirements))
    is_retimed = any(path.startswith("physics.time") for path in change.values) and earlier.steady != (
        problem.physics.time == "steady"
    )
    kept = [each for each in older if _subject(each) not in newer]
    return [
        *(each for each in kept if not (is_retimed and each.kind == "time_control")),
        *change.requirements,
    ]


def _subject(statement: Requirement) -> str:
    if isinstance(statement, Resources):
        return str(sorted(statement.model_dump(exclude_defaults=True)))
    has_value = isinstance(statement, TimeControl | NamedEntry)
    is_quote = statement.kind == "statement"
    return statement.model_dump_json(
        exclude=None if is_quote else {"quote", "value"} if has_value else {"quote"}
    )
