"""Whether a transient solve can still reach its end time, judged by the solver's own clock.

That clock counts CPU time, so a busy machine or a suspended job does not make a solve look slow.
"""

import math
import re
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.inputs import is_steady
from foam_agent.openfoam.syntax import DictionaryError
from foam_agent.openfoam.values import significant

_STAMP = re.compile(r"^(Execution)?Time = (-?\d+\.?\d*(?:e[-+]?\d+)?)", re.MULTILINE)
_SHORTEST_SECONDS = 60
_FEWEST_STEPS = 100
_LEAST_MARGIN = 2
_RECOVERY = 1.5
"""A solve that has just gained speed by this factor is recovering."""
_COLLAPSE = 1e-3


class OutOfTime(str):
    """A reason to stop that is no fault of the solution: with more time it could go on."""

    __slots__ = ()


class _Sample(NamedTuple):
    clock: float
    time: float
    steps: int


class Pace:
    """The longer a pace has lasted, the smaller the margin by which it must miss the time limit.

    With a limit of four hours, one minute at a pace that needs 40 days stops the solve, and so do two hours
    at one that needs eight. A slow start or a passing dip in the time step thus gets time to recover.
    """

    def __init__(self, end: float, time_limit: float, *, may_end_early: bool = False) -> None:
        self._end, self._limit, self._may_end_early = end, time_limit, may_end_early
        self._shortest = min(_SHORTEST_SECONDS, time_limit / 20)
        self._samples: list[_Sample] = []
        self._time, self._steps, self._largest_step = 0.0, 0, 0.0

    @classmethod
    def of(cls, case: Case, application: str, time_limit: float) -> "Pace | None":
        """None for a step that solves nothing, and for a steady solve, whose end time is only a bound."""
        # Of a dictionary that cannot be read, the solver gives the better account.
        with suppress(DictionaryError):
            if application == case.solver and not is_steady(case):
                end = case.number(CONTROL_DICT, "endTime")
                return None if end is None else cls(end, time_limit, may_end_early=_may_end_early(case))
        return None

    def __call__(self, lines: str) -> str | None:
        """Takes the log's new lines. Says why the solve is to stop, if it is."""
        for is_clock, number in _STAMP.findall(lines):
            if not is_clock:
                self._advance(float(number))
            elif self._sampled(float(number)) and (reason := self._reason()):
                return reason
        return None

    def _advance(self, time: float) -> None:
        if self._steps:
            self._largest_step = max(self._largest_step, time - self._time)
        self._time, self._steps = time, self._steps + 1

    def _sampled(self, clock: float) -> bool:
        if self._samples and clock < self._samples[-1].clock:  # The solver has been started again.
            self._samples.clear()
        if due := not self._samples or clock - self._samples[-1].clock >= self._shortest / 4:
            self._samples.append(_Sample(clock, self._time, self._steps))
        return due

    def _reason(self) -> str | None:
        now, best = self._samples[-1], 0.0
        for later, earlier in pairwise(reversed(self._samples)):
            pace = (later.time - earlier.time) / (later.clock - earlier.clock)
            if best > _RECOVERY * pace and not self._is_evidence(later):
                return None
            best = max(best, pace)
            needed = self._seconds_needed(best)
            if needed <= _LEAST_MARGIN * self._limit:
                return None
            if self._is_evidence(earlier) and needed * (now.clock - earlier.clock) > self._limit**2:
                return self._account((now.time - earlier.time) / (now.steps - earlier.steps), needed)
        return None

    def _is_evidence(self, since: _Sample) -> bool:
        now = self._samples[-1]
        return now.clock - since.clock >= self._shortest and now.steps - since.steps >= _FEWEST_STEPS

    def _seconds_needed(self, pace: float) -> float:
        """A solve that has been gaining speed is taken to go on gaining, by the same power of its clock."""
        first, now = self._samples[0], self._samples[-1]
        spent, covered, left = now.clock - first.clock, now.time - first.time, self._end - now.time
        if left <= 0:
            return 0
        if pace <= 0:
            return math.inf
        if covered > 0 and (power := pace * spent / covered) > 1:
            return spent * (math.pow(1 + left / covered, 1 / power) - 1)
        return left / pace

    def _account(self, step: float, needed: float) -> str | None:
        crawl = f"{step:.2g} s, at which the end time of {self._end:g} s is {_spoken(needed)} away"
        if step < _COLLAPSE * self._largest_step:
            return f"the time step has collapsed from {self._largest_step:.2g} s to {crawl}"
        if self._may_end_early:
            return None
        return OutOfTime(f"the time step is {crawl}, and the time limit is {self._limit:g} s")


def _may_end_early(case: Case) -> bool:
    stop, functions = (case.get(CONTROL_DICT, key) for key in ("stopAt", "functions"))
    return stop not in (None, "endTime") or bool(re.search(r"runTimeControl|stopAt", functions or ""))


def _spoken(seconds: float) -> str:
    units = (("years", 365 * 86400), ("days", 86400), ("hours", 3600), ("minutes", 60))
    unit, size = next((each for each in units if seconds >= 2 * each[1]), ("seconds", 1))
    return "for ever" if math.isinf(seconds) else f"about {significant(seconds / size, 2):,g} {unit}"
