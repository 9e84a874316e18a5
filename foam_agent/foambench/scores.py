"""One task's score, from its run's folder."""

import math
from itertools import pairwise
from statistics import fmean
from typing import Literal

from pydantic import BaseModel

from foam_agent.checks.findings import Symptom, errors
from foam_agent.foambench import metrics
from foam_agent.foambench.dataset import BenchTask
from foam_agent.foambench.references import Reference
from foam_agent.openfoam.case import Case
from foam_agent.runs.record import RunRecord

Trend = Literal["oscillation", "stagnation", "decrease"]


class TaskScore(BaseModel, frozen=True):
    """The defaults are the score of a task that left no case."""

    name: str
    family: str
    m_exec: int = 0
    m_struct: float = 0
    m_file: float = 0
    nmse: float | None = None
    """None where there is nothing finite to compare."""
    m_nmse: float = 0
    success: int = 0
    field_nmse: dict[str, float] = {}
    reference_problem: str = ""

    exit_code: int = 1
    message: str = ""
    tutorial: str = ""
    iterations: int = 0
    trends: tuple[Trend, ...] = ()
    """How the number of files in each repair compares with the one before."""
    symptom: Symptom | None = None
    """Of the first failure, whether or not it was repaired."""
    calls: int = 0
    tokens: int = 0
    cost: float | None = 0
    seconds: float = 0

    @property
    def wrongly_done(self) -> bool:
        """Our verdict said done, and the fields disagree with the reference's."""
        return self.exit_code == 0 and not self.success and not self.reference_problem


def score_task(task: BenchTask, case: Case, record: RunRecord, reference: Reference) -> TaskScore:
    executed = case.root.is_dir() and metrics.solver_ended(case)
    by_field = metrics.field_errors(case.root, reference.case) if executed and not reference.problem else {}
    nmse = fmean(by_field.values()) if by_field and all(map(math.isfinite, by_field.values())) else None
    sizes = [len({change.file for change in iteration.repair.changes}) for iteration in record.iterations]
    return TaskScore(
        name=task.name,
        family=task.family,
        m_exec=int(executed),
        m_struct=metrics.structure_score(case, task.reference),
        m_file=metrics.file_score(case, task.reference),
        nmse=nmse,
        m_nmse=metrics.agreement(nmse),
        success=int(metrics.agreement(nmse) == 1),
        field_nmse={name: error for name, error in by_field.items() if math.isfinite(error)},
        reference_problem=reference.problem,
        exit_code=record.exit_code,
        message=record.message,
        tutorial=record.plan.tutorial.path if record.plan else "",
        iterations=len(record.iterations),
        trends=tuple(_trend(earlier, later) for earlier, later in pairwise(sizes)),
        symptom=_first_symptom(record),
        calls=record.usage.calls,
        tokens=record.usage.tokens,
        cost=record.usage.cost,
        seconds=round(record.seconds, 1),
    )


def _trend(earlier: int, later: int) -> Trend:
    if later == earlier:
        return "stagnation"
    return "oscillation" if later > earlier else "decrease"


def _first_symptom(record: RunRecord) -> Symptom | None:
    seen = errors(
        [*(finding for iteration in record.iterations for finding in iteration.findings), *record.findings]
    )
    if seen:
        return seen[0].symptom
    return "other" if record.state in ("failed", "refused") else None
