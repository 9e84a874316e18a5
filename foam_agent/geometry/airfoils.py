"""Airfoil sections of unit chord, from NACA's formulas or from a file of coordinates."""

import re
from pathlib import Path

import numpy as np

from foam_agent.geometry.faces import Floats

_STATIONS = (1 - np.cos(np.linspace(0, np.pi, 161))) / 2
_MOST_BYTES = 1_000_000
# NACA Report 537, by the second and third digits: r, k1 and k2/k1, for a design lift of 0.3.
_FIVE_DIGIT_LINES = {
    "10": (0.0580, 361.4, 0), "20": (0.1260, 51.64, 0), "30": (0.2025, 15.957, 0), "40": (0.2900, 6.643, 0),
    "50": (0.3910, 3.230, 0), "21": (0.1300, 51.99, 0.000764), "31": (0.2170, 15.793, 0.00677),
    "41": (0.3180, 6.520, 0.0303), "51": (0.4410, 3.191, 0.1355),
}  # fmt: skip


def naca_sides(digits: str) -> tuple[Floats, Floats]:
    """The upper and the lower side, each from the leading edge to a closed trailing edge."""
    x = _STATIONS
    half = int(digits[-2:]) / 20 * (0.2969 * x**0.5 + np.polyval([-0.1036, 0.2843, -0.3516, -0.1260, 0], x))
    half[-1] = 0
    camber = _four_digit_camber(digits) if len(digits) == 4 else _five_digit_camber(digits)
    slope = np.arctan(np.gradient(camber, x))
    middle = np.column_stack([x, camber])
    across = half[:, None] * np.column_stack([-np.sin(slope), np.cos(slope)])
    return middle + across, middle - across


def _four_digit_camber(digits: str) -> Floats:
    x, most, at = _STATIONS, int(digits[0]) / 100, int(digits[1]) / 10
    if not at:
        if most:
            raise ValueError("a cambered section needs the place of its camber as its second digit")
        return np.zeros(len(x))
    return np.asarray(most * (1 - ((x - at) / np.where(x < at, at, 1 - at)) ** 2))


def _five_digit_camber(digits: str) -> Floats:
    if digits[1:3] not in _FIVE_DIGIT_LINES:
        raise ValueError(f"the second and third of five digits are one of {', '.join(_FIVE_DIGIT_LINES)}")
    x, (r, k1, ratio) = _STATIONS, _FIVE_DIGIT_LINES[digits[1:3]]
    cubic = np.where(x < r, 1, ratio) * (x - r) ** 3
    return np.asarray(int(digits[0]) / 2 * k1 / 6 * (cubic - ratio * (1 - r) ** 3 * x + r**3 * (1 - x)))


def sides_in(path: Path) -> tuple[Floats, Floats]:
    """The same from a file, in Selig's order (round the nose) or Lednicer's (each side from the nose)."""
    from scipy.interpolate import CubicSpline

    points = _pairs_in(path)
    if len(points) > 6 and points[0].min() > 1.5 and points[0].sum() == len(points) - 1:
        points = points[1:]
    if len(points) < 7:
        raise ValueError(f"{path.name} needs x and y on each line, for at least seven points")
    chord = np.ptp(points[:, 0])
    steps = np.diff(points[:, 0])
    if points[0, 0] < points[:, 0].min() + chord / 2:
        if steps.min() < -chord / 2:
            second = int(steps.argmin()) + 1
            points = np.vstack([points[:second][::-1], points[second:]])
        else:
            tail = int(points[:, 0].argmax())
            blunt = int(tail + 1 < len(points) and points[tail + 1, 0] == points[tail, 0])
            points = np.vstack([points[tail + blunt :], points[: tail + 1]])
    points = points[np.r_[True, np.linalg.norm(np.diff(points, axis=0), axis=1) > 0]]
    nose = int(points[:, 0].argmin())
    if not 1 < nose < len(points) - 2:
        raise ValueError(f"the points of {path.name} do not run round a section")
    points = (points - points[nose]) / chord
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))]
    curve = CubicSpline(along, points)
    first, second_side = (curve(along[nose] + (end - along[nose]) * _STATIONS) for end in along[[0, -1]])
    return first, second_side


def _pairs_in(path: Path) -> Floats:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = file.read(_MOST_BYTES).splitlines()
    pairs = []
    for line in lines:
        has_decimal_commas = "." not in line and re.search(r"\d,\d+[\s;]+-?\d", line)
        words = re.split(r"[\s,;]+", (line.replace(",", ".") if has_decimal_commas else line).strip())
        if len(words) in (2, 3) and all(
            re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", w) for w in words
        ):
            pairs.append([float(word) for word in words[:2]])
    return np.array(pairs)
