"""The text of an entry's value, read as numbers or written from them."""

import re
from collections.abc import Sequence
from typing import Literal

ValueType = Literal[
    "dictionary", "directive", "macro", "switch", "label", "scalar", "vector", "dimensions", "dimensioned",
    "field", "list", "string", "word", "tokens",
]  # fmt: skip

PASCAL = (1, -1, -2, 0, 0)
KINEMATIC_PRESSURE = (0, 2, -2, 0, 0)
"""The first five exponents of a pressure's dimensions."""

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_LONE_NUMBER = re.compile(rf"(?<![\w.$]){_NUMBER}(?![\w.])")
_DIMENSIONS = re.compile(r"\[([^\]]*)\]")
_TRUE = ("yes", "on", "true", "y", "t")
_TYPES: tuple[tuple[ValueType, str], ...] = (
    ("switch", r"yes|no|on|off|true|false"),
    ("label", r"[-+]?\d+"),
    ("scalar", _NUMBER),
    ("vector", rf"\(\s*{_NUMBER}\s+{_NUMBER}\s+{_NUMBER}\s*\)"),
    ("dimensions", r"\[[^\]]*\]"),
    ("dimensioned", r"(?:[\w.]+\s*)?\[[^\]]*\].+"),
    ("field", r"(?:non)?uniform\b.*"),
    ("list", r"(?:List<\w+>\s*)?\d*\s*\(.*\)"),
    ("string", r'"[^"]*"'),
    ("macro", r"\$\S+"),
    ("directive", r"#.*"),
    ("word", r"\S+"),
)


def value_type(text: str) -> ValueType:
    return next((name for name, pattern in _TYPES if re.fullmatch(pattern, text, re.DOTALL)), "tokens")


def numbers(text: str | None) -> list[float]:
    """The numbers of a value, without its dimensions. An expression, macro or `0,5` has none to trust."""
    if text is None or re.search(r"[#$]|\d,\d", text):
        return []
    return [float(word) for word in _LONE_NUMBER.findall(_DIMENSIONS.sub("", text))]


def number(text: str | None) -> float | None:
    """The value of `2`, `uniform 2` or `nu [0 2 -1 0 0 0 0] 2`; None unless there is just one number."""
    found = numbers(text)
    return found[0] if len(found) == 1 else None


def dimensions(text: str | None) -> tuple[float, ...] | None:
    """The seven exponents (kg, m, s, K, mol, A, cd), where the value gives them as numbers."""
    match = _DIMENSIONS.search(text or "")
    if not match or not all(re.fullmatch(_NUMBER, word) for word in match[1].split()):
        return None
    exponents = [float(word) for word in match[1].split()]
    return tuple(exponents + [0.0] * (7 - len(exponents)))


def is_on(text: str | None) -> bool:
    return text in _TRUE or bool(number(text))


def significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def to_text(value: str | float | Sequence[float]) -> str:
    """OpenFOAM's spelling of a word, scalar or vector. Twelve digits hide the noise of unit conversion."""
    if isinstance(value, str):
        return value
    if isinstance(value, int | float):
        return f"{value + 0:.12g}"
    return f"({' '.join(to_text(component) for component in value)})"
