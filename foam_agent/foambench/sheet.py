"""`scores.json`: a batch's scores, overall, by family and by task."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from statistics import fmean, median
from typing import Literal, get_args

from pydantic import BaseModel, Field

from foam_agent.checks.findings import Symptom
from foam_agent.foambench.scores import TaskScore, Trend

Origin = Literal["reasoning", "tool-chain", "numerical"]

_ORIGINS: dict[Origin, tuple[Symptom, ...]] = {
    "tool-chain": ("missing_file", "solver_or_script", "mesh", "installation"),
    "numerical": ("divergence", "time_out", "incomplete"),
}


class Conditions(BaseModel, frozen=True):
    """What a batch was run with. Scores under different conditions are never mixed."""

    dataset: str
    dataset_hash: str
    openfoam_version: str
    reasoner: str
    ablations: tuple[str, ...]
    max_iterations: int


class Means(BaseModel, frozen=True):
    tasks: int
    m_exec: float
    m_struct: float
    m_file: float
    m_nmse: float
    success: float

    @classmethod
    def of(cls, scores: Sequence[TaskScore]) -> "Means":
        metrics = [name for name in cls.model_fields if name != "tasks"]
        means = {name: round(fmean(getattr(score, name) for score in scores), 4) for name in metrics}
        return cls.model_validate({"tasks": len(scores), **means})


class Failures(BaseModel, frozen=True):
    symptom: Symptom
    origin: Origin
    tasks: int
    recovery_rate: float


class Effort(BaseModel, frozen=True):
    median_calls: float
    median_tokens: float
    median_seconds: float
    calls: int
    tokens: int
    cost: float | None
    seconds: float


class ScoreSheet(BaseModel, frozen=True):
    format_version: int = 1
    finished: datetime = Field(default_factory=lambda: datetime.now(UTC))
    conditions: Conditions
    overall: Means
    families: dict[str, Means]
    iterations: dict[int, int]
    """From a number of Reviewer iterations to how many tasks took it."""
    trends: dict[Trend, int]
    """How many of the tasks with two or more iterations had such a step."""
    failures: list[Failures]
    effort: Effort
    said_done: int
    wrongly_done: list[str]
    unrunnable_references: list[str]
    tasks: list[TaskScore]

    @classmethod
    def of(cls, conditions: Conditions, scores: Sequence[TaskScore]) -> "ScoreSheet":
        families = dict.fromkeys(score.family for score in scores)
        return cls(
            conditions=conditions,
            overall=Means.of(scores),
            families={
                name: Means.of([score for score in scores if score.family == name]) for name in families
            },
            iterations=dict(sorted(Counter(score.iterations for score in scores).items())),
            trends={trend: sum(trend in score.trends for score in scores) for trend in get_args(Trend)},
            failures=_failures(scores),
            effort=_effort(scores),
            said_done=sum(score.exit_code == 0 for score in scores),
            wrongly_done=[score.name for score in scores if score.wrongly_done],
            unrunnable_references=[score.name for score in scores if score.reference_problem],
            tasks=list(scores),
        )

    def table(self) -> list[dict[str, object]]:
        groups = self.families | {"overall": self.overall}
        return [{"family": name, **means.model_dump()} for name, means in groups.items()]


def _failures(scores: Sequence[TaskScore]) -> list[Failures]:
    return [
        Failures(
            symptom=symptom,
            origin=next(
                (origin for origin, symptoms in _ORIGINS.items() if symptom in symptoms), "reasoning"
            ),
            tasks=count,
            recovery_rate=sum(score.m_exec for score in scores if score.symptom == symptom) / count,
        )
        for symptom, count in Counter(score.symptom for score in scores if score.symptom).most_common()
    ]


def _effort(scores: Sequence[TaskScore]) -> Effort:
    costs = [score.cost for score in scores if score.cost is not None]
    return Effort(
        median_calls=median(score.calls for score in scores),
        median_tokens=median(score.tokens for score in scores),
        median_seconds=median(score.seconds for score in scores),
        calls=sum(score.calls for score in scores),
        tokens=sum(score.tokens for score in scores),
        cost=sum(costs) if len(costs) == len(scores) else None,
        seconds=round(sum(score.seconds for score in scores), 1),
    )
