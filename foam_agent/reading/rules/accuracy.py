"""The accuracy that a request for the tutorial builder asks of its answers."""

import re

from foam_agent.errors import RefusedError

_STATED = re.compile(
    r"(?:,? *\b(?:(?:accurate|good) )?(?:to )?within|,? *\b(?:accurate|good) to"
    r"|\b(?:(?:with|to) an? )?(?:accuracy|uncertainty)(?: of| is|:| =)?) "
    r"(?:± ?|\+/- ?)?(\d{1,3}(?:[.,]\d{1,6})?) ?(?:%|percent\b)(?! of\b)",
    re.IGNORECASE,
)
_LEAST, _MOST = 0.01, 50


def read_accuracy(words: str) -> tuple[float | None, str]:
    """As a share, and the words without it."""
    percents = [float(found[1].replace(",", ".")) for found in _STATED.finditer(words)]
    if not all(_LEAST <= percent <= _MOST for percent in percents):
        raise RefusedError(f"The accuracy must lie between {_LEAST}% and {_MOST}%.")
    return min(percents) / 100 if percents else None, _STATED.sub("", words)
