"""Which units a user wrote, so that answers can be given in them."""

import math
import re
from pathlib import Path

from foam_agent.answers.display_units import UNITS
from foam_agent.problem.file import MAX_BYTES
from foam_agent.problem.units import Quantity, find_quantities

_MOST_CHARACTERS = 20_000
_WITH_A_UNIT = re.compile(r"\d ?[^\W\d_]|\d ?°")


def units_in(text: str) -> list[str]:
    """Each once, in the order of the text."""
    return list(dict.fromkeys(filter(None, map(_name, find_quantities(text[:_MOST_CHARACTERS])))))


def units_in_problem_file(path: Path) -> list[str]:
    """Of a run's own `problem.yaml` only the quotes count, since we wrote the rest of its notes in SI."""
    text = path.read_text("utf-8-sig")[:MAX_BYTES]
    stated, *notes = re.split(r"(?m)^sources:", re.sub(r"(?m)(^|\s)#.*", "", text), maxsplit=1)
    stated = re.sub(r"(?i)length[ _-]unit *: *['\"]?(\w+)['\"]?", r"1 \1,", stated)
    lines = [*stated.splitlines(), *re.findall(r"quote: (.*?)(?:, reason:|$)", "".join(notes), re.MULTILINE)]
    return units_in("\n".join(filter(_WITH_A_UNIT.search, lines)))


def _name(found: Quantity) -> str | None:
    """Told by what the reader multiplied by, which holds however the unit was spelt."""
    written, value = max(zip(found.written, found.values, strict=False), key=lambda pair: abs(pair[0]))
    fitting = (
        name
        for name, unit in UNITS.items()
        if unit.si == found.unit
        and value
        and math.isclose(written * unit.factor + unit.offset, value, rel_tol=1e-6)
    )
    return next(fitting, None)
