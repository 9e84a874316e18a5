"""The applier of TimeControl."""

import math

from foam_agent.build.tutorial.editor import Editor, requested
from foam_agent.openfoam import values
from foam_agent.openfoam.case import CONTROL_DICT, SOLUTION, time_folders
from foam_agent.openfoam.changes import Reason, assumed
from foam_agent.openfoam.inputs import is_steady
from foam_agent.problem.requirements import TimeControl

# The end and the write interval may be counted in steps, so they come after the step.
ORDER = ("start", "step", "end", "max_courant", "adaptive", "write_interval", "write_every_steps")

_USUAL_COURANT = 0.5


def is_adaptive(editor: Editor) -> bool:
    return can_adapt(editor) and values.is_on(editor.get(CONTROL_DICT, "adjustTimeStep"))


def can_adapt(editor: Editor) -> bool:
    """Solvers with a plain PISO loop, and those without a flow, ignore `adjustTimeStep`."""
    if "adjustTimeStep" in editor.tree(CONTROL_DICT) and "PISO" not in editor.tree(SOLUTION):
        return not is_steady(editor.case)
    return "PIMPLE" in editor.tree(SOLUTION) and not is_steady(editor.case)


def apply_time_control(editor: Editor, stated: TimeControl) -> None:
    value, reason = stated.value, requested(stated)
    if stated.setting.startswith("write") and editor.number(CONTROL_DICT, "purgeWrite"):
        editor.set(CONTROL_DICT, "purgeWrite", 0, assumed("the times that were asked for are all kept"))
    if stated.setting == "start":
        # A run can only start from a time that has fields.
        if value == 0 or value in time_folders(editor.case.root):
            editor.set(CONTROL_DICT, "startTime", value, reason)
    elif stated.setting == "end":
        step = editor.number(CONTROL_DICT, "deltaT") if stated.unit == "steps" else None
        editor.set(CONTROL_DICT, "endTime", values.significant(value * (step or 1), 12), reason)
        editor.set(CONTROL_DICT, "stopAt", "endTime", reason)
    elif stated.setting == "step":
        editor.set(CONTROL_DICT, "deltaT", value, reason)
        if (editor.number(CONTROL_DICT, "maxDeltaT") or math.inf) < value:
            editor.set(CONTROL_DICT, "maxDeltaT", value, assumed("the largest step admits the stated one"))
    elif stated.setting == "write_every_steps":
        editor.set(CONTROL_DICT, "writeControl", "timeStep", reason)
        editor.set(CONTROL_DICT, "writeInterval", value, reason)
    elif stated.setting == "write_interval":
        set_write_period(editor, value, reason)
    elif can_adapt(editor):
        _set_adaptation(editor, stated)


def _set_adaptation(editor: Editor, stated: TimeControl) -> None:
    reason = requested(stated)
    switches = [other.value for other in editor.stated(TimeControl) if other.setting == "adaptive"]
    if stated.setting == "max_courant":
        editor.set(CONTROL_DICT, "maxCo", stated.value, reason)
        if (editor.number(CONTROL_DICT, "maxAlphaCo") or 0) > stated.value:
            editor.set(
                CONTROL_DICT, "maxAlphaCo", stated.value, assumed("the limit holds at the interface too")
            )
    if all(switches) != is_adaptive(editor):
        editor.set(CONTROL_DICT, "adjustTimeStep", "yes" if all(switches) else "no", reason)
    if all(switches) and editor.get(CONTROL_DICT, "maxCo") is None:
        editor.set(CONTROL_DICT, "maxCo", _USUAL_COURANT, assumed("a usual limit for an adaptive step"))


def set_write_period(editor: Editor, period: float, reason: Reason) -> None:
    """Write at this interval of time, counting in steps if the case does and that comes out even."""
    control, step = editor.get(CONTROL_DICT, "writeControl") or "", editor.number(CONTROL_DICT, "deltaT")
    adaptive = is_adaptive(editor)
    if control == "timeStep" and step and not adaptive and divides(step, period):
        editor.set(CONTROL_DICT, "writeInterval", round(period / step), reason)
        return
    if not control.startswith("adjustable") and (adaptive or control != "runTime"):
        editor.set(CONTROL_DICT, "writeControl", "adjustableRunTime" if adaptive else "runTime", reason)
    editor.set(CONTROL_DICT, "writeInterval", period, reason)


def divides(part: float, whole: float) -> bool:
    return round(whole / part) >= 1 and math.isclose(whole / part, round(whole / part), rel_tol=1e-9)
