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
_SHARE_OF_TIME = 0.05
"""Of the solver's time, that may go into reading its histories."""


def state_of(meters: dict[str, Meter], setup: Setup) -> State:
    regime, accuracy = setup.regime, setup.problem.accuracy
    try:
        times = meters[FLOW].history()[0]
    except CannotTellError:
        return "moving"
    age = float(times[-1] - times[0]) / (1 if regime.steady else regime.time_scale)
    has_shocks = bool(regime.gas and regime.gas.has_shocks)
    least = _LEAST_LOCAL_STEPS if has_shocks else _LEAST_ITERATIONS
    if age < (least if regime.steady else _LEAST_PASSAGES):
        return "moving"
    states = set()
    for name, meter in meters.items():
        try:
            found, size = reading_of(meter, setup)
        except CannotTellError:
            is_hopeless = age > (_WANDERING_FROM if regime.steady else _NO_OSCILLATION_AFTER)
            states.add("settled" if is_hopeless else "moving")
            continue
        error, swing = max(found.error, found.hidden) / (size or 1), found.swing / (size or 1)
        if regime.steady and has_shocks and error < accuracy / (4 if name == FLOW else 10):
            # A limiter keeps a captured shock trembling, so its answers never get as still as others do.
            states.add("settled")
        elif regime.steady:
            states.add(_steady_state(name, error, swing, found.growth, age, accuracy))
        else:
            is_building = name == WAKE and swing > 1e-7 and found.growth > 1.05
            is_close = error < accuracy / 10 * (5 if name in (FLOW, WAKE) else 1)
            states.add(
                "settled" if is_close and not (is_building and age < _NO_OSCILLATION_AFTER) else "moving"
            )
    return "oscillating" if "oscillating" in states else "moving" if "moving" in states else "settled"


def _steady_state(name: str, error: float, swing: float, growth: float, age: float, accuracy: float) -> State:
    # The differences between levels must stand well clear of what iteration leaves.
    # A solve that only creeps is given more room as it ages. What is left then counts in the band.
    allowed = min(min(accuracy / 100, 2e-4) * max(1, age / _WANDERING_FROM) ** 2, accuracy / 10)
    if error < allowed * (10 if name == FLOW else 1):
        return "settled"
    if not swing or growth < 0.7 or age < _WANDERING_FROM:
        return "moving"
    if error < accuracy / 5:
        return "settled"
    return "oscillating" if age > _OSCILLATING_FROM and swing > error / 3 else "moving"


def final_state(setup: Setup, case: Case) -> State:
    on = meshed(setup, case)
    return state_of(meters_of(on) | guards_of(on), setup)


class Stopper:
    """Call it while the solver runs. It works through the case's files, so a job on a cluster stops too."""

    def __init__(self, setup: Setup, case: Case) -> None:
        on = meshed(setup, case)
        self.setup, self.file = setup, case.root / STOP_FILE
        self.meters = meters_of(on) | guards_of(on)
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
        """A history that turns round looks settled for a moment, so the state has to last."""
        if state_of(self.meters, self.setup) == "moving":
            self.settled_at = None
            return False
        age = float(self.meters[FLOW].history()[0][-1])
        self.settled_at = self.settled_at or age
        return age >= _LASTING * self.settled_at
