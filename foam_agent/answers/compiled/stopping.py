"""Ends a solve when its answers have settled. A residual says little about an answer's error."""

import time
from typing import Literal

from foam_agent.answers.compiled.measuring import (
    FLOW,
    STOP_FILE,
    WAKE,
    guards_of,
    meshed,
    meters_of,
    reading_of,
)
from foam_agent.answers.compiled.meter import Meter
from foam_agent.build.compiler.setup import Setup
from foam_agent.checks.subject import CannotTellError
from foam_agent.openfoam.case import Case

State = Literal["moving", "settled", "oscillating"]

_LEAST_ITERATIONS = 36
_LEAST_LOCAL_STEPS = 400
"""With local time steps, a change moves about one cell in each."""
_WANDERING_FROM, _OSCILLATING_FROM = 300, 900
"""The iterations after which a small swing is put up with, and after which a large one is the flow's own."""
_LEAST_PASSAGES = 40
_NO_OSCILLATION_AFTER = 300
"""In passages of the flow over its own length."""
_LASTING = 1.15
_CHEAP_CELLS, _YOUNG = 15_000, 60
"""The cells and the iterations up to which a solve is held to the strictest."""
_SHARE_OF_TIME = 0.1
"""Of the solver's time, that may go into reading its histories."""


def _state(meters: dict[str, Meter], setup: Setup, cells: int) -> tuple[State, float]:
    """Also the iteration or the time that the solve has reached."""
    regime, accuracy = setup.regime, setup.problem.accuracy
    try:
        times = meters[FLOW].history()[0]
    except CannotTellError:
        return "moving", 0
    age = float(times[-1] - times[0]) / (1 if regime.steady else regime.time_scale)
    least = _LEAST_LOCAL_STEPS if regime.has_shocks else _LEAST_ITERATIONS
    if age < (least if regime.steady else _LEAST_PASSAGES):
        return "moving", 0
    states = set()
    for name, meter in meters.items():
        if "moving" in states and age <= _OSCILLATING_FROM:
            break
        try:
            found, size = reading_of(meter, setup)
        except CannotTellError:
            is_hopeless = age > (_WANDERING_FROM if regime.steady else _NO_OSCILLATION_AFTER)
            states.add("settled" if is_hopeless else "moving")
            continue
        error, swing = max(found.error, found.hidden) / (size or 1), found.swing / (size or 1)
        if not regime.steady:
            is_building = name == WAKE and swing > 1e-7 and found.growth > 1.05
            is_close = error < accuracy / 10 * (5 if name in (FLOW, WAKE) else 1)
            states.add(
                "settled" if is_close and not (is_building and age < _NO_OSCILLATION_AFTER) else "moving"
            )
        elif error < _allowed(name, setup, age, cells):
            states.add("settled")
        else:
            states.add(_wandering_state(error, swing, found.growth, age, accuracy))
    state: State = "oscillating" if "oscillating" in states else "moving" if "moving" in states else "settled"
    return state, float(times[-1])


def _allowed(name: str, setup: Setup, age: float, cells: int) -> float:
    """The differences between levels must stand well clear of what iteration leaves.

    A large mesh, and a solve that only creeps, are given more room. What is left then counts in the band.
    """
    accuracy = setup.problem.accuracy
    usual = min(accuracy / 100, 2e-4)
    # A start from a coarser level rests for a while before the wake has adapted, so that room comes late.
    dearness = 1 if name == FLOW else max(1, min(cells / _CHEAP_CELLS, (age / _YOUNG) ** 2))
    allowed = min(usual * dearness, accuracy / 50) * max(1, age / _WANDERING_FROM) ** 2
    allowed = min(allowed, accuracy / 10) * (10 if name == FLOW else 1)
    # A limiter keeps a captured shock trembling, so its answers never get as still as others do.
    return max(allowed, accuracy / (4 if name == FLOW else 10)) if setup.regime.has_shocks else allowed


def _wandering_state(error: float, swing: float, growth: float, age: float, accuracy: float) -> State:
    if not swing or growth < 0.7 or age < _WANDERING_FROM:
        return "moving"
    if error < accuracy / 5:
        return "settled"
    return "oscillating" if age > _OSCILLATING_FROM and swing > error / 3 else "moving"


def final_state(setup: Setup, case: Case) -> State:
    on = meshed(setup, case)
    return _state(guards_of(on) | meters_of(on), setup, on.mesh.cell_count)[0]


class Stopper:
    """Call it while the solver runs. It works through the case's files, so a job on a cluster stops too."""

    def __init__(self, setup: Setup, case: Case) -> None:
        on = meshed(setup, case)
        self.setup, self.file, self.cells = setup, case.root / STOP_FILE, on.mesh.cell_count
        self.meters = guards_of(on) | meters_of(on)
        self.next_look, self.is_over = 0.0, False
        self.settled_at: float | None = None

    def __call__(self) -> None:
        if self.setup.regime.end_time or (now := time.monotonic()) < self.next_look:
            return
        self.is_over = self.is_over or self._has_held()
        self.next_look = now + (time.monotonic() - now) / _SHARE_OF_TIME
        # Again at each call, since a solver that has just started removes the file.
        if self.is_over:
            self.file.touch()

    def _has_held(self) -> bool:
        """An average, or a swing, can look steady for a moment, so that state has to last."""
        state, reached = _state(self.meters, self.setup, self.cells)
        if state == "moving":
            self.settled_at = None
            return False
        self.settled_at = self.settled_at or reached
        return (state == "settled" and self.setup.regime.steady) or reached >= _LASTING * self.settled_at
