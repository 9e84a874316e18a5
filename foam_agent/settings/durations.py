"""Wall times, as people and as Slurm write them."""

import re

_UNITS = {
    "s": 1, "sec": 1, "second": 1,
    "m": 60, "min": 60, "minute": 60,
    "h": 3600, "hr": 3600, "hour": 3600,
    "d": 86400, "day": 86400,
}  # fmt: skip
_WITH_UNIT = re.compile(rf"(\d{{1,9}}(?:\.\d+|,\d{{1,2}})?) *({'|'.join(_UNITS)})s?")
_CLOCK = re.compile(r"(?:(\d{1,4})-)?(\d{1,4}):([0-5]\d):([0-5]\d)")


def seconds_of(text: str) -> float:
    """Slurm takes `90` for minutes and `2:00` for two minutes. Few expect that, so both are refused."""
    text, seconds = text.strip().lower(), 0.0
    if (stated := _WITH_UNIT.fullmatch(text)) and not text.endswith("ms"):
        seconds = float(stated[1].replace(",", ".")) * _UNITS[stated[2]]
    elif clock := _CLOCK.fullmatch(text):
        days, hours, minutes, rest = (int(part or 0) for part in clock.groups())
        seconds = ((days * 24 + hours) * 60 + minutes) * 60 + rest
    if seconds < 1:
        raise ValueError("write a wall time such as 30m, 2h, 2:00:00 or 1-12:00:00")
    return seconds


def slurm_seconds(text: str) -> float | None:
    """A time limit as sbatch reads it and sinfo prints it, or None where there is none."""
    if not re.fullmatch(r"(\d+-)?\d+(:\d+){0,2}", text):
        return None
    days, _, clock = text.rpartition("-")
    parts = [int(part) for part in clock.split(":")]
    units = (3600, 60, 1) if days or len(parts) == 3 else (60, 1)
    return int(days or 0) * 86400 + sum(part * unit for part, unit in zip(parts, units, strict=False)) or None
