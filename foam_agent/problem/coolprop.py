"""Calls to CoolProp. It takes seconds to load, so its answers are kept in the user's cache folder."""

import json
import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar, cast

from platformdirs import user_cache_path

_T = TypeVar("_T")
_LARGEST_CACHE = 1 << 20


def look_up(output: str, fluid: str, *state: str | float) -> float | None:
    """`PropsSI`, as in `look_up("D", "Water", "T", 300, "P", 1e5)`. None where CoolProp has no value."""

    def ask() -> float | None:
        from CoolProp.CoolProp import PropsSI

        arguments: list[Any] = [output, *(state or ("", 0, "", 0)), fluid]
        try:
            value = float(PropsSI(*arguments))
        except ValueError:
            return None
        return value if math.isfinite(value) else None

    return _remembered(repr((output, fluid, state)), ask)


def pure_fluids() -> dict[str, str]:
    """Each name and alias, with the fluid that it stands for."""

    def ask() -> dict[str, str]:
        from CoolProp.CoolProp import FluidsList, get_fluid_param_string

        return {
            alias: fluid
            for fluid in FluidsList()
            for alias in (*get_fluid_param_string(fluid, "aliases").split(","), fluid)
            if len(alias) > 1
        }

    return _remembered("pure fluids", ask)


def _remembered(question: str, ask: Callable[[], _T]) -> _T:
    file, answers = _cache()
    if question not in answers:
        answers[question] = ask()
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            is_full = file.exists() and file.stat().st_size > _LARGEST_CACHE
            with file.open("w" if is_full else "a") as lines:
                lines.write(json.dumps({question: answers[question]}) + "\n")
    return cast("_T", answers[question])


@cache
def _cache() -> tuple[Path, dict[str, object]]:
    file = user_cache_path("foam-agent") / f"coolprop-{version('CoolProp')}.jsonl"
    answers: dict[str, object] = {}
    with suppress(OSError):
        for line in file.read_bytes().splitlines():
            # A crash can leave half a line.
            with suppress(ValueError, TypeError):
                answers.update(json.loads(line))
    return file, answers
