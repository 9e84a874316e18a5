"""Run stages of a case's Allrun on this machine, and follow its steps as they go."""

import codecs
import os
import re
import select
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from foam_agent.errors import RefusedError
from foam_agent.execution.outcome import Ending, Execution, StepResult
from foam_agent.execution.pace import OutOfTime, Pace
from foam_agent.execution.parallel import keeping_fatal_errors
from foam_agent.execution.processes import process_group
from foam_agent.execution.restart import (
    add_controls,
    ask_to_write_and_stop,
    drop_unfinished_time,
    latest_time,
    start_as_written,
    starts_from,
)
from foam_agent.openfoam import values
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.script import CONTINUE, OVERWRITE, STAGES, Script, Stage
from foam_agent.openfoam.syntax import DictionaryError

Watch = Callable[[str, str], str | None]
"""Is given a log's name and its new lines. A string that it returns stops the run, and says why."""

POLL_SECONDS = 0.1
OUTPUT_CHARACTERS = 4000
CHUNK_BYTES = 1 << 20
_LEAST_GRACE, _GRACE_SHARE = 20, 0.05
"""What a solver gets past its limit to end its step and write: in seconds, or as a share of the limit."""

_STARTED = re.compile(r"Running .* > (log\.\S+)")
_ENDED = re.compile(r"Exit code (\d+) from log\.\S+")


def execute(
    case: Case,
    stages: Sequence[Stage],
    *,
    time_limit: float,
    watch: Watch | None = None,
    restart: bool = False,
) -> Execution:
    """Run the stages, after the script has removed the logs and results that they make stale.

    With `restart`, the solve keeps its results and its log, and goes on from the last written time.
    A solver whose pace cannot reach its end within `time_limit` is stopped long before that.
    Out of time, it first writes its state, from which a restart goes on.
    """
    ordered = tuple(stage for stage in STAGES if stage in stages)
    if not ordered or (restart and ordered[0] != "solve"):
        raise ValueError(f"the stages {ordered} cannot be {'continued' if restart else 'run'}")
    if not case.has("Allrun"):
        raise RefusedError(f"{case.root} has no Allrun")
    start_as_written(case)
    if restart:
        drop_unfinished_time(case)
    *catching_up, last = starts_from(case, latest_time(case)) if restart else [""]
    words = [CONTINUE if restart and stage == "solve" else stage for stage in ordered]
    progress = StepFollower(case, ordered, watch, time_limit, restart=restart)
    started = time.monotonic()
    for entries, own in (*((each, [CONTINUE]) for each in catching_up), (last, words)):
        ending, exit_code = _run_script(case, own, entries, progress, started + time_limit)
        if exit_code != 0:
            break
    return Execution(
        stages=ordered,
        steps=progress.results(),
        ending=ending,
        exit_code=exit_code,
        seconds=time.monotonic() - started,
        output=progress.output,
        stop_reason="" if ending == "finished" else progress.stop_reason,
    )


def _run_script(
    case: Case, words: Sequence[str], entries: str, progress: "StepFollower", deadline: float
) -> tuple[Ending, int | None]:
    """`entries` overrule controlDict's meanwhile."""
    command = case.installation.command(["sh", "./Allrun", *words], case.root)
    solver = _stoppable_solver(case) if {"solve", CONTINUE} & set(words) else None
    try:
        add_controls(case, entries)
        if solver and not values.is_on(case.get(CONTROL_DICT, "runTimeModifiable")):
            add_controls(case, "runTimeModifiable true;")
        environment = keeping_fatal_errors(case.installation.environment_in(case.root) | OVERWRITE)
        with process_group(command, case.root, environment) as process:
            ending = _follow(process, progress, deadline)
            ending = progress.stop_ending if ending == "stopped" else ending
            if ending == "timed_out" and progress.running and progress.running.application == solver:
                ask_to_write_and_stop(case)
                _await_step(process, max(_LEAST_GRACE, _GRACE_SHARE * progress.time_limit))
    finally:
        start_as_written(case)
    return ending, process.returncode if ending == "finished" else None


def _stoppable_solver(case: Case) -> str | None:
    """None for one that is set to stop at once anyway."""
    # Of a dictionary that cannot be read, the solver gives the better account.
    with suppress(DictionaryError):
        return None if case.get(CONTROL_DICT, "stopAt") == "writeNow" else case.solver
    return None


def _await_step(process: "subprocess.Popen[bytes]", seconds: float) -> None:
    """The script prints nothing until its running step has ended."""
    assert process.stdout
    poller = select.poll()
    poller.register(process.stdout, select.POLLIN)
    poller.poll(1000 * seconds)


def _follow(process: "subprocess.Popen[bytes]", progress: "StepFollower", deadline: float) -> Ending:
    assert process.stdout
    pipe = process.stdout.fileno()
    poller = select.poll()
    poller.register(pipe, select.POLLIN)
    while not progress.stop_reason:
        if (left := deadline - time.monotonic()) <= 0:
            return "timed_out"
        exited = process.poll() is not None
        if poller.poll(0 if exited else 1000 * min(left, POLL_SECONDS)):
            if printed := os.read(pipe, CHUNK_BYTES):
                progress.feed_output(printed)
                continue
            try:
                process.wait(min(left, POLL_SECONDS))
            except subprocess.TimeoutExpired:
                continue
            return "finished"
        if exited:
            return "finished"
        progress.feed_watch(chunks=4)
    return "stopped"


class _Lines:
    """Bytes in, whole lines out, so that no reader meets half a number."""

    def __init__(self) -> None:
        self.decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self.unfinished = ""

    def add(self, content: bytes) -> str:
        text = self.unfinished + self.decoder.decode(content)
        cut = text.rfind("\n") + 1 or (len(text) if len(text) > CHUNK_BYTES else 0)
        text, self.unfinished = text[:cut], text[cut:]
        return text


class _RunningStep:
    def __init__(self, stage: Stage, application: str, log: Path, position: int) -> None:
        self.stage, self.application, self.log, self.position = stage, application, log, position
        self.started = time.monotonic()
        self.lines = _Lines()

    def read(self) -> bytes:
        try:
            with self.log.open("rb") as log:
                log.seek(self.position)
                content = log.read(CHUNK_BYTES)
        except FileNotFoundError:
            return b""
        self.position += len(content)
        return content

    def result(self, exit_code: int | None) -> StepResult:
        return StepResult(
            stage=self.stage,
            application=self.application,
            log=self.log.name,
            exit_code=exit_code,
            seconds=time.monotonic() - self.started,
        )


class StepFollower:
    """The steps so far, from the line that the script prints before and after each."""

    def __init__(
        self, case: Case, stages: tuple[Stage, ...], watch: Watch | None, time_limit: float, *, restart: bool
    ) -> None:
        steps = (Script.of(case) or Script()).logged_steps()
        self.planned = {log: (stage, step.application) for stage, step, log in steps if stage in stages}
        kept = (case.root / log for stage, _, log in steps if restart and stage == "solve")
        self.already_read = {log.name: log.stat().st_size for log in kept if log.is_file()}
        self.case, self.watch, self.time_limit = case, watch, time_limit
        self.pace: Pace | None = None
        self.lines = _Lines()
        self.finished: list[StepResult] = []
        self.running: _RunningStep | None = None
        self.output = self.stop_reason = ""

    def feed_output(self, printed: bytes) -> None:
        text = self.lines.add(printed)
        self.output = (self.output + text)[-OUTPUT_CHARACTERS:]
        for line in text.splitlines():
            if (started := _STARTED.fullmatch(line)) and (log := started[1]) in self.planned:
                stage, application = self.planned[log]
                position = self.already_read.get(log, 0)
                self.running = _RunningStep(stage, application, self.case.root / log, position)
                self.pace = Pace.of(self.case, application, self.time_limit) if stage == "solve" else None
            elif (ended := _ENDED.fullmatch(line)) and self.running:
                self.finished.append(self.running.result(int(ended[1])))
                self.pace = None
                self.feed_watch(chunks=64)
                self.already_read[self.running.log.name] = self.running.position
                self.running = None
                if int(ended[1]):
                    # The script is ending by itself, and the step's own exit code says more.
                    self.stop_reason = ""

    def feed_watch(self, chunks: int) -> None:
        """Bounded, so that a log which grows faster than it is read cannot hold up the time limit."""
        for _ in range(chunks):
            is_wanted = (self.watch or self.pace) and not self.stop_reason
            if not (is_wanted and self.running and (content := self.running.read())):
                return
            if text := self.running.lines.add(content):
                seen = self.watch(self.running.log.name, text) if self.watch else None
                self.stop_reason = seen or (self.pace(text) if self.pace else None) or ""

    @property
    def stop_ending(self) -> Ending:
        return "timed_out" if isinstance(self.stop_reason, OutOfTime) else "stopped"

    def results(self) -> tuple[StepResult, ...]:
        """One for each log, though a solver may have been started twice."""
        steps = (*self.finished, *([self.running.result(None)] if self.running else []))
        return tuple({step.log: step for step in steps}.values())
