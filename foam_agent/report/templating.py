"""The templates of the report and the dashboard. Every value that they are given is escaped."""

import re
from datetime import datetime
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

_PATH = re.compile(r"(?<![\w./-])(\w[\w-]*(?:[./][\w-]+)+)")


@cache
def templates(*packages: str) -> Environment:
    """The report's templates, with those of the other packages named."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(name) for name in ("foam_agent.report", *packages)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"duration": duration, "dollars": _dollars, "moment": _moment, "words": _words}
    environment.filters |= {"around_paths": _PATH.split, "breakable": _breakable}
    return environment


def duration(seconds: float) -> str:
    if seconds < 59.5:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def _dollars(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:.4f}" if 0 < cost < 0.1 else f"${cost:.2f}"


def _moment(time: datetime, form: str = "%Y-%m-%d %H:%M") -> str:
    return time.astimezone().strftime(form)


def _breakable(text: str) -> Markup:
    """A long path or key may wrap between its parts."""
    return Markup("<wbr>").join(re.split(r"(?<=[a-z]{2}[./])(?=[A-Za-z])", text))


def _words(name: str) -> str:
    return name.replace("models_", "model's ").replace("_", " ")
