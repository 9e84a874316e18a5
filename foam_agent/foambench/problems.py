"""A folder of problem files with their answers, and how a batch of them is scored."""

import hashlib
import tomllib
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from typing import Literal, Self

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from foam_agent.answers.quantity import Quantity
from foam_agent.errors import RefusedError
from foam_agent.files import write_atomically, write_csv
from foam_agent.foambench.dataset import is_chosen
from foam_agent.problem.parts import Name
from foam_agent.runs.record import RunRecord

ANSWERS = "answers.toml"
_ROUNDING = 2e-4
"""Of a reference value, which is quoted to a few digits."""


class Reference(BaseModel, frozen=True):
    value: float
    tolerance: float = Field(gt=0)
    """A share of the value's distance from `offset`."""
    offset: float = 0
    exact: bool = False
    """Whether the value solves the very equations that are posed, so that the band should hold it."""


class KnownProblem(BaseModel, frozen=True):
    group: str = ""
    answers: dict[str, Reference]


class AnswerScore(BaseModel, frozen=True):
    """Errors and bands are shares of the reference's size."""

    name: str
    exact: bool
    value: float | None
    error: float | None
    band: float | None
    is_right: bool

    @classmethod
    def of(cls, name: str, reference: Reference, found: Quantity | None) -> Self:
        size = abs(reference.value - reference.offset) or 1
        value, band = (found.value, found.uncertainty) if found else (None, None)
        error = None if value is None else abs(value - reference.value) / size
        return cls(
            name=name,
            exact=reference.exact,
            value=value,
            error=error,
            band=None if band is None else band / size,
            is_right=error is not None and error <= reference.tolerance,
        )

    @property
    def is_held(self) -> bool:
        return self.error is not None and self.band is not None and self.error <= self.band + _ROUNDING


class ProblemScore(BaseModel, frozen=True):
    name: str
    group: str
    outcome: Literal["right", "missed", "wrong"]
    """Missed means that the run said so itself. Wrong means exit code 0 with an answer that is not right."""
    exit_code: int
    seconds: float
    message: str
    answers: tuple[AnswerScore, ...]

    @classmethod
    def of(cls, name: str, known: KnownProblem, record: RunRecord) -> Self:
        answers = [AnswerScore.of(key, one, record.quantities.get(key)) for key, one in known.answers.items()]
        is_right = all(answer.is_right for answer in answers)
        return cls(
            name=name,
            group=known.group,
            outcome="missed" if record.exit_code else "right" if is_right else "wrong",
            exit_code=record.exit_code,
            seconds=round(record.seconds, 1),
            message=record.message,
            answers=tuple(answers),
        )


class Totals(BaseModel, frozen=True):
    right: int
    missed: int
    wrong: int
    exact: int
    held: int
    """Of the exact answers, those that lie within their band."""
    median_band: float | None
    median_error: float | None

    @classmethod
    def of(cls, scores: list[ProblemScore]) -> Self:
        outcomes = [score.outcome for score in scores]
        exact = [answer for score in scores for answer in score.answers if answer.exact]
        banded = [(one.band, one.error) for one in exact if one.band is not None and one.error is not None]
        return cls(
            right=outcomes.count("right"),
            missed=outcomes.count("missed"),
            wrong=outcomes.count("wrong"),
            exact=len(exact),
            held=sum(answer.is_held for answer in exact),
            median_band=median(band for band, _ in banded) if banded else None,
            median_error=median(error for _, error in banded) if banded else None,
        )

    @property
    def success(self) -> float:
        return self.right / (self.right + self.missed + self.wrong)

    def passes(self, at_least: float) -> bool:
        return not self.wrong and self.success >= at_least

    def __str__(self) -> str:
        outcomes = f"{self.right} right, {self.missed} missed, {self.wrong} wrong"
        return f"{outcomes}. The band holds {self.held} of {self.exact} exact answers."


class ProblemSheet(BaseModel, frozen=True):
    """`scores.json` of a folder of problems."""

    format_version: int = 1
    suite: str
    suite_hash: str
    finished: datetime = Field(default_factory=lambda: datetime.now(UTC))
    totals: Totals
    problems: tuple[ProblemScore, ...]

    def write(self, root: Path) -> None:
        write_atomically(root / "scores.json", self.model_dump_json(indent=1).encode())
        write_csv(root / "answers.csv", self.table())

    def table(self) -> list[dict[str, object]]:
        return [
            {"problem": score.name, "outcome": score.outcome, "seconds": score.seconds, **answer.model_dump()}
            for score in self.problems
            for answer in score.answers
        ]


def read_suite(folder: Path, only: list[str]) -> dict[str, KnownProblem]:
    """`only` holds patterns for names or groups."""
    try:
        text = (folder / ANSWERS).read_text(encoding="utf-8-sig")
        suite = TypeAdapter(dict[Name, KnownProblem]).validate_python(tomllib.loads(text))
    except OSError as error:
        raise RefusedError(
            f"A folder of problems needs an {ANSWERS}. In {folder}: {error.strerror}"
        ) from error
    except ValidationError as error:
        first = error.errors()[0]
        raise RefusedError(f"{ANSWERS}, {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except ValueError as error:
        raise RefusedError(f"{folder / ANSWERS} is not valid TOML in UTF-8: {error}") from None
    chosen = {name: known for name, known in suite.items() if is_chosen(only, name, known.group)}
    if not chosen:
        raise RefusedError(f"{folder / ANSWERS} has no problem{' of that name or group' * bool(only)}")
    return chosen


def suite_hash(folder: Path, names: list[str]) -> str:
    """Scores are compared only between batches of the same problems."""
    files = [folder / ANSWERS, *(folder / f"{name}.yaml" for name in names)]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
