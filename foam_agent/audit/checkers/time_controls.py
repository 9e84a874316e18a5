"""The time loop, as the solver will run it."""

from collections.abc import Callable

from foam_agent.checks.named_entries import STEP_ENTRIES
from foam_agent.checks.subject import CannotTellError, Check, Subject, same, shown
from foam_agent.openfoam.case import CONTROL_DICT, SOLUTION, Case
from foam_agent.openfoam.inputs import is_steady
from foam_agent.openfoam.physics import is_adaptive, solver_has
from foam_agent.problem.ledger import LedgerEntry
from foam_agent.problem.requirements import TimeControl

NUMERICAL_SETTINGS = ("step", "max_courant", "adaptive", "write_every_steps")

Found = tuple[float | None, str, str]
"""The setting's value in effect, its entry, and that in words."""


def check_time_control(requirement: TimeControl, subject: Subject) -> LedgerEntry:
    case, setting = subject.case, requirement.setting
    check = Check(requirement, f"{setting.replace('_', ' ')} = {shown(requirement.value)}")
    value, entry, found = _end(case, requirement) if setting == "end" else _SETTINGS[setting](case)
    where = f"{CONTROL_DICT}: {entry}"
    met = value is not None and same(value, requirement.value, 1e-6)
    reason = subject.relaxation(CONTROL_DICT, *STEP_ENTRIES) if setting in NUMERICAL_SETTINGS else ""
    made_adaptive = (
        setting == "step" and is_adaptive(case) and subject.relaxation(CONTROL_DICT, "adjustTimeStep")
    )
    if reason and (made_adaptive or not met):
        return check.entry("relaxed", where, f"{found}: {reason}")
    if setting.startswith("write") and (kept := case.number(CONTROL_DICT, "purgeWrite")):
        found += f"; only the last {kept:g} times are kept (purgeWrite)"
    return check.compared(met, where, found)


def _number(case: Case, entry: str) -> float:
    if (value := case.number(CONTROL_DICT, entry)) is None:
        raise CannotTellError(f"{CONTROL_DICT} has no plain number for {entry}")
    return value


def _start(case: Case) -> Found:
    """A run begins with no results, so its first and latest times are both that of its fields."""
    start_from = case.get(CONTROL_DICT, "startFrom")
    if start_from != "startTime":
        return 0.0, "startFrom", f"{start_from}, which is 0"
    start = _number(case, "startTime")
    return start, "startTime", shown(start)


def _end(case: Case, requirement: TimeControl) -> Found:
    if (stop := case.get(CONTROL_DICT, "stopAt")) not in (None, "endTime"):
        return None, "stopAt", f"{stop}, so the end time is not used"
    end = _number(case, "endTime")
    if is_steady(case) and requirement.unit == "s":
        raise CannotTellError(
            f"{case.solver} runs to a steady state, so it has iterations but no time in seconds"
        )
    if not (is_steady(case) or requirement.unit == "steps"):
        return end, "endTime", shown(end)
    if is_adaptive(case):
        raise CannotTellError("the time step is adaptive, so the number of steps is not known beforehand")
    steps = (end - (_start(case)[0] or 0)) / (_number(case, "deltaT") or 1)
    return steps, "endTime", f"{shown(steps)} {'iterations at most' if is_steady(case) else 'steps'}"


def _step(case: Case) -> Found:
    step = _number(case, "deltaT")
    return step, "deltaT", shown(step) + (", as the first of adaptive steps" if is_adaptive(case) else "")


def _writing(case: Case, *, in_steps: bool) -> Found:
    control, interval = case.get(CONTROL_DICT, "writeControl") or "timeStep", _number(case, "writeInterval")
    found = f"{control} {shown(interval)}"
    if control not in ("timeStep", "runTime", "adjustable", "adjustableRunTime"):
        return None, "writeControl", found
    if (control == "timeStep") == in_steps:
        return interval, "writeInterval", found
    if is_adaptive(case):
        return None, "writeControl", f"{found}, with a step that varies"
    step = _number(case, "deltaT") or 1
    return (
        interval / step if in_steps else interval * step,
        "writeInterval",
        f"{found}, with a step of {shown(step)}",
    )


def _max_courant(case: Case) -> Found:
    if local := case.number(SOLUTION, "PIMPLE/maxCo") if is_steady(case) else None:
        return local, "maxCo", f"{shown(local)}, for local time stepping"
    _require_adaptive_solver(case)
    if not is_adaptive(case):
        return None, "adjustTimeStep", "off, so no Courant limit is kept"
    limit = _number(case, "maxCo")
    return limit, "maxCo", shown(limit)


def _adaptive(case: Case) -> Found:
    found = "on" if is_adaptive(case) else "off"
    if not solver_has(case, "adaptive step"):
        found = f"{case.solver} takes fixed steps only"
    return float(is_adaptive(case)), "adjustTimeStep", found


def _require_adaptive_solver(case: Case) -> None:
    if not solver_has(case, "adaptive step"):
        raise CannotTellError(f"{case.solver} takes fixed steps only, and reads no Courant limit")


_SETTINGS: dict[str, Callable[[Case], Found]] = {
    "start": _start,
    "step": _step,
    "write_interval": lambda case: _writing(case, in_steps=False),
    "write_every_steps": lambda case: _writing(case, in_steps=True),
    "max_courant": _max_courant,
    "adaptive": _adaptive,
}
