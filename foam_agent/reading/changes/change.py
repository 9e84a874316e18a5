"""A change of a compiled run, as it is gathered from the words."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from foam_agent.build.compiler.regime import Regime
from foam_agent.problem.editing import NewValue, edited
from foam_agent.problem.model import Problem
from foam_agent.problem.requirements import Requirement
from foam_agent.problem.sources import Source
from foam_agent.reading.changes.alteration import Alteration
from foam_agent.reading.details import with_details
from foam_agent.reading.problem.drafts import Value, plain

_Kind = TypeVar("_Kind")


@dataclass(frozen=True)
class Earlier:
    """The run that is changed."""

    problem: Problem
    regime: Regime
    cells: int | None
    step: float | None
    """Of an unsteady solve, in seconds."""
    regime_of: Callable[[Problem], Regime]
    """For a Reynolds number that comes with other changes."""


@dataclass
class Change:
    earlier: Earlier
    values: dict[str, NewValue] = field(default_factory=dict)
    statements: list[Requirement] = field(default_factory=list)
    """In OpenFOAM's terms, to go on top of the compiled case."""
    answers: list[str] = field(default_factory=list)
    """The names in the problem of those that were asked for."""
    unread: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)

    @property
    def problem(self) -> Problem:
        return edited(self.earlier.problem, self.values)

    @property
    def alteration(self) -> Alteration:
        return Alteration(
            values=self.values,
            requirements=tuple(map(with_details, self.statements)),
            answers=tuple(self.answers),
        )

    def put(self, path: str, value: Value) -> None:
        source = Source(kind=value.kind, quote=value.quote, reason=value.reason)
        self.values[path] = NewValue(plain(value), source)

    def remove(self, path: str) -> None:
        self.values[path] = NewValue(None, Source(kind="stated"))

    def touches(self, *starts: str) -> bool:
        return any(path.startswith(starts) for path in self.values)

    def boundaries(self, *kinds: type[_Kind]) -> dict[str, _Kind]:
        """By their paths."""
        found = self.earlier.problem.boundaries.items()
        return {f"boundaries.{name}": one for name, one in found if isinstance(one, kinds)}
