"""Going on from a state that was written between two regular write times."""

import math

from foam_agent.openfoam.case import CONTROL_DICT, Case, time_folders

_BY_RUN_TIME = ("runTime", "adjustable", "adjustableRunTime")


def latest_time(case: Case) -> float | None:
    rank = case.root / "processor0"
    return max(time_folders(rank if rank.is_dir() else case.root), default=None)


def legs_from(case: Case, time: float | None) -> list[str]:
    """What to add to controlDict for each start of the solver.

    OpenFOAM counts write times from where it starts, so it would miss them all, and the end time too.
    A first leg therefore runs just to the next regular one.
    """
    start, end, step, interval = (
        case.number(CONTROL_DICT, key) or 0 for key in ("startTime", "endTime", "deltaT", "writeInterval")
    )
    if (
        time is None
        or time >= end
        or not interval
        or case.get(CONTROL_DICT, "writeControl") not in _BY_RUN_TIME
    ):
        return [""]
    writes = (time - start) / interval
    if abs(writes - round(writes)) * interval < min(step / 2, interval * 1e-4):
        return [""]
    target = min(start + math.ceil(writes) * interval, end)
    catching_up = f"endTime {target:.15g};\nwriteInterval {target - time:.15g};\n"
    return [catching_up] if math.isclose(target, end) else [catching_up, ""]
