"""A log, read as a stream: its memory stays the same however long the run was."""

import math
import re
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

MAX_POINTS = 1000
MAX_LINE = 2000
MAX_KEPT = 200
"""The most fields, and the most warnings, that are told apart."""
_MAX_DEFAULTS = 5000
_ERROR_LINES = 600
_WARNING_LINES = 40
_CHUNK = 1 << 20

_TIME = re.compile(r"(?:Time|Iteration|Crank angle|Engine time) ?[=:] ([-+.\de]++)\s*+(?:s|CA-deg|CAD)?$")
_RESIDUAL = re.compile(r"Solving for ([^\s,]+), Initial residual = ([^\s,]+)")
_COURANT = re.compile(r"Courant Number mean: \S+ max: (\S+)|Mean and max Courant Numbers = \S+ (\S+)")
_CONTINUITY = re.compile(r"sum local = ([^\s,]+)")
_REGION = re.compile(r"Solving for (?:fluid|solid) region (\S+)")
_DEFAULT = re.compile(r'Dictionary: "(?>(.*?)" Entry: ")(.*?)" Default')
_RANK = re.compile(r"^\[\d+\] ?")
_CONVERGED = re.compile(r"solution converged in")
_CRASH = re.compile(r"sig(Fpe|Segv)::sigHandler")


@dataclass
class Series:
    """A quantity over time, thinned evenly to at most `MAX_POINTS`. The last point and the peak are exact."""

    kept: list[tuple[float, float]] = field(default_factory=list)
    count: int = 0
    stride: int = 1
    latest: tuple[float, float] = (0.0, 0.0)
    peak: float = 0.0

    def add(self, time: float, value: float) -> None:
        if self.count % self.stride == 0:
            self.kept.append((time, value))
            if len(self.kept) >= MAX_POINTS:
                self.kept, self.stride = self.kept[::2], self.stride * 2
        self.count += 1
        self.latest = (time, value)
        self.peak = max(self.peak, value)

    @property
    def points(self) -> list[tuple[float, float]]:
        return self.kept if not self.kept or self.kept[-1] == self.latest else [*self.kept, self.latest]

    @property
    def values(self) -> list[float]:
        return [value for _, value in self.points]

    @property
    def last(self) -> float:
        return self.latest[1]


@dataclass
class Log:
    """What a log has said so far. Where runs were appended to one log, it describes the latest."""

    command: tuple[str, ...] = ()
    copies: int = 0
    """How many processes wrote to it at once: more than one means `mpirun` without `-parallel`."""
    steps: int = 0
    time: float | None = None
    step_size: float = 0.0
    largest_step: float = 0.0
    stalled_steps: int = 0
    """The latest steps in a row that were under a ten-millionth of the largest."""
    residuals: dict[str, Series] = field(default_factory=dict)
    """Each field's first initial residual in each step; `region/field` in a multi-region case."""
    courant: Series = field(default_factory=Series)
    continuity: Series = field(default_factory=Series)
    converged: bool = False
    stopped_by_condition: bool = False
    aborted: bool = False
    """Whether an `abort` function object found its file, and ended the run."""
    ended: bool = False
    not_finite: str = ""
    """The first line in which a residual, Courant number or continuity error is NaN or infinite."""
    error: list[str] = field(default_factory=list)
    """The first FOAM FATAL message or crash, with what follows it."""
    warnings: list[list[str]] = field(default_factory=list)
    defaults: dict[tuple[str, str], None] = field(default_factory=dict)
    """The (dictionary, keyword) of each optional entry that took its default, where the log lists them."""
    tail: deque[str] = field(default_factory=lambda: deque(maxlen=30))

    @property
    def application(self) -> str:
        return self.command[0].rpartition("/")[2] if self.command else ""

    @property
    def excerpt(self) -> str:
        lines = [line[:200] for line in (self.error or self.tail) if line]
        return "\n".join(lines[:30])


class LogReader:
    """Builds a `Log` from text that arrives in pieces of any size."""

    def __init__(self) -> None:
        self.log = Log()
        self._unfinished = ""
        self._region = ""
        self._solved: set[str] = set()
        self._warning: list[str] | None = None

    def feed(self, text: str) -> None:
        *lines, rest = (self._unfinished + text).split("\n")
        self._unfinished = rest[:MAX_LINE]
        for line in lines:
            self._read(line[:MAX_LINE].rstrip())

    def finish(self) -> Log:
        if self._unfinished:
            self.feed("\n")
        return self.log

    def _read(self, line: str) -> None:
        if line.startswith("["):
            line = _RANK.sub("", line)
        if line.startswith("Exec "):
            self._start(line)
        if '" Default' in line and (default := _DEFAULT.search(line)):
            if len(self.log.defaults) < _MAX_DEFAULTS:
                self.log.defaults[default[1], default[2]] = None
            return
        if line:
            self.log.tail.append(line)
        if self.log.error and len(self.log.error) < _ERROR_LINES:
            self.log.error.append(line)
        if self._warning is not None:
            self._continue_warning(self._warning, line)
        if not self._read_numbers(line):
            self._read_event(line)

    def _start(self, line: str) -> None:
        if self.log.steps or self.log.ended or self.log.error:
            self.log = Log()
        self.log.command = tuple(line.partition(":")[2].split())
        self.log.copies += 1

    def _read_numbers(self, line: str) -> bool:
        log = self.log
        if "Initial residual" in line and (match := _RESIDUAL.search(line)):
            name = self._region + match[1]
            if name not in log.residuals and len(log.residuals) < MAX_KEPT:
                log.residuals[name] = Series()
            self._add(None if name in self._solved else log.residuals.get(name), match[2], line)
            if name in log.residuals:
                self._solved.add(name)
        elif "continuity errors" in line and (match := _CONTINUITY.search(line)):
            self._add(log.continuity, match[1], line)
        elif "Courant" in line and (match := _COURANT.search(line)):
            self._add(
                None if line.startswith(("Interface", "Mesh")) else log.courant, match[1] or match[2], line
            )
        elif (match := _TIME.match(line)) and (time := _number(match[1])) is not None:
            self._advance(time)
        else:
            return False
        return True

    def _add(self, series: Series | None, text: str, line: str) -> None:
        if (value := _number(text)) is None:
            return
        if not math.isfinite(value):
            self.log.not_finite = self.log.not_finite or line
        elif series is not None:
            series.add(self.log.time or 0.0, value)

    def _advance(self, time: float) -> None:
        log = self.log
        if log.time is not None:
            log.step_size = time - log.time
            log.largest_step = max(log.largest_step, log.step_size)
            log.stalled_steps = log.stalled_steps + 1 if log.step_size < 1e-7 * log.largest_step else 0
        log.steps, log.time = log.steps + 1, time
        self._solved.clear()

    def _read_event(self, line: str) -> None:
        log = self.log
        if line in ("End", "End.", "end"):
            # A second copy may start so late that its header looks like that of an appended run.
            log.copies = max(log.copies, 2) if log.ended and log.command and log.residuals else log.copies
            log.ended = True
        elif "FOAM Warning" in line or "FOAM IOWarning" in line:
            self._warning = [line] if len(log.warnings) < MAX_KEPT else None
        elif not log.error and ("FOAM FATAL" in line or ("sigHandler" in line and _CRASH.search(line))):
            log.error.append(line)
        elif line.startswith("Solving") and (region := _REGION.match(line)):
            self._region = f"{region[1]}/"
        elif "converged" in line and _CONVERGED.search(line):
            log.converged = True
        elif "Stopping calculation" in line:
            log.stopped_by_condition = True
        elif line.startswith("USER REQUESTED ABORT"):
            log.aborted = True

    def _continue_warning(self, warning: list[str], line: str) -> None:
        """A warning has no end mark. It runs until the next warning, step or solve, within a bound."""
        over = "FOAM " in line or "Initial residual" in line or _TIME.match(line) or line == "End"
        if line and not over and len(warning) < _WARNING_LINES:
            warning.append(line[:300])
        elif line and (over or line.startswith("--> ")):
            warning += [] if over else [line[:300]]
            if all(other[:4] != warning[:4] for other in self.log.warnings):
                self.log.warnings.append(warning)
            self._warning = None


def read_log(path: Path) -> Log:
    reader = LogReader()
    with path.open(encoding="utf-8", errors="replace") as stream:
        while chunk := stream.read(_CHUNK):
            reader.feed(chunk)
    return reader.finish()


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
