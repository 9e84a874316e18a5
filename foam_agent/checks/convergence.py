"""Whether a steady run has converged, and whether a transient one has settled."""

import re
import statistics
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from foam_agent.checks.controls import Controls
from foam_agent.checks.findings import Finding, doubt
from foam_agent.checks.logs import Log, Series
from foam_agent.checks.stored import cell_values, field_names
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.inputs import in_region

State = Literal[
    "not_run", "failed", "diverging", "converged", "converging", "plateaued", "settled", "unsettled",
    "finished",
]  # fmt: skip
"""`finished` is for a run that ended well but left too little behind to say more."""

CONVERGED_RESIDUAL = 1e-3
UNCHANGED = 1e-3
"""A relative change between two written times at or under which a steady solution stands still."""
SETTLED = 1e-2
_LEAST_GAP, _LEAST_GAP_SHARE = 50, 0.1
"""Between the times of a steady run that are compared: in iterations, or as a share of a short run."""
UNSTEADY = ", as it does when the flow is unsteady"
_COMPARED_FIELDS = re.compile(r"U(\..+)?|T|D|alpha\..+")


class Outcome(NamedTuple):
    state: State
    summary: str
    findings: tuple[Finding, ...] = ()


def last_change(case: Case, times: dict[float, list[Path]]) -> float | None:
    """The largest relative change of velocity, temperature or phase, from an earlier time to the last."""
    controls, last = Controls.of(case), max(times)
    # From one iteration to the next, even a steady run that is far from converged hardly changes.
    gap = (
        min(_LEAST_GAP * (controls.step or 1), _LEAST_GAP_SHARE * (last - controls.start))
        if controls.steady
        else 0
    )
    if not (earlier := [time for time in list(times)[1:-1] if last - time > 0.999 * gap]):
        return None
    before, after = times[earlier[-1]], times[last]
    changes = []
    for region in case.mesh_regions:
        for name in filter(_COMPARED_FIELDS.fullmatch, field_names(after[0] / region)):
            old, new = (
                cell_values(case, folders, in_region("", region, name)) for folders in (before, after)
            )
            if old is not None and new is not None and old.shape == new.shape:
                # A temperature's distance from absolute zero says nothing about how far it varies.
                scale = np.linalg.norm(new - new.mean() if name == "T" else new)
                floor = 1e-4 * np.linalg.norm(new) + 1e-9 * np.sqrt(new.size)
                changes.append(float(np.linalg.norm(new - old) / max(scale, floor)))
    return max(changes, default=None)


def transient_outcome(log: Log | None, change: float | None, time: float) -> Outcome:
    reached = f"The run reached {time:g} s"
    if change is not None:
        state: State = "settled" if change <= SETTLED else "unsettled"
        how = "has settled" if state == "settled" else "is still changing"
        return Outcome(state, f"{reached} and {how}: the last two written times differ by {change:.2%}.")
    residuals = _governing(log) if log else {}
    if residuals and max(series.last for series in residuals.values()) < 1e-5:
        return Outcome("settled", f"{reached} and has settled: its residuals are under 1e-5.")
    return Outcome("finished", f"{reached}. Too few times were written to tell whether it has settled.")


def steady_outcome(log: Log | None, change: float | None, *, has_criteria: bool) -> Outcome:
    if log and (log.converged or log.stopped_by_condition):
        return Outcome("converged", f"The run met its convergence criteria in {log.steps} iterations.")
    if change is not None and change <= UNCHANGED:
        return Outcome(
            "converged", f"The solution stands still: it changed by {change:.3%} between written times."
        )
    if log and _is_solved_at_once(log):
        return Outcome(
            "converged", "The run's one equation was solved, and solving it again changed nothing."
        )
    residuals = _governing(log) if log else {}
    if not log or not residuals:
        message = "There is no log of residuals to show that this steady run converged."
        return _doubted("finished", "convergence_unknown", message)
    name, worst = max(residuals.items(), key=lambda item: _recent(item[1]))
    level = f"the residual of {name} is {_recent(worst):.1e} after {log.steps} iterations"
    if _recent(worst) <= (CONVERGED_RESIDUAL / 100 if has_criteria else CONVERGED_RESIDUAL):
        return Outcome(
            "converged", f"The run converged: the largest residual, of {name}, is {_recent(worst):.1e}."
        )
    trend = _trend(worst)
    if trend > 10 and _recent(worst) > 0.1:
        finding = Finding(
            code="diverged", symptom="divergence", message=f"The run is diverging: {level} and rising."
        )
        return Outcome("diverging", finding.message, (finding,))
    if trend < 0.7 or log.steps < 100:
        return _doubted("converging", "still_converging", f"The run stopped before it converged: {level}.")
    message = f"The run has not converged: {level} and has levelled off{UNSTEADY}."
    return _doubted("plateaued", "plateaued", message)


def _is_solved_at_once(log: Log) -> bool:
    """A linear equation needs one iteration. Its correctors then start from no residual."""
    starts = re.findall(r"Initial residual = ([-+.\de]+),", "\n".join(log.tail))
    return log.steps == len(log.residuals) == 1 and len(starts) > 1 and float(starts[-1]) < 1e-5


def _doubted(state: State, code: str, message: str) -> Outcome:
    return Outcome(state, message, (doubt(code, message, symptom="incomplete"),))


def _governing(log: Log) -> dict[str, Series]:
    """Each field's residuals. Where nothing flows along an axis, that component's are only round-off."""
    solved = {name: series for name, series in log.residuals.items() if series.count and series.peak > 0}
    governing = {}
    for name, series in solved.items():
        siblings = [
            solved[other] for axis in "xyz" if (other := name[:-1] + axis) in solved and name[-1] in "xyz"
        ]
        if _recent(series) <= 1e3 * min(map(_recent, siblings or [series])):
            governing[name] = series
    return governing


def _recent(series: Series) -> float:
    return statistics.median(series.values[-5:])


def _trend(series: Series) -> float:
    """The ratio of the last quarter of the run to the quarter before it."""
    history = series.values
    quarter = max(len(history) // 4, 1)
    earlier = statistics.median(history[-2 * quarter : -quarter] or history)
    return statistics.median(history[-quarter:]) / earlier if earlier else 1.0
