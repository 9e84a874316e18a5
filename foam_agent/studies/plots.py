"""A study's plots: each quantity over what was varied, or over the size of the cells."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from foam_agent.answers.display_units import DisplayUnit, Units
from foam_agent.problem.units import find_quantities
from foam_agent.studies.convergence import Convergence
from foam_agent.studies.points import words_of
from foam_agent.studies.result import PointResult

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_IN_A_LEGEND = 12
_LOGARITHMIC_SPAN = 50
_PLACE_COLUMNS = 4
"""A profile's table starts with the distance and the three coordinates."""


def plot_sweep(points: Sequence[PointResult], root: Path, folder: Path, units: Units) -> list[Path]:
    """One picture for each quantity. A point in doubt is hollow, and one that failed leaves a gap."""
    written = []
    quantities = {name: each for point in points for name, each in point.quantities.items()}
    for name, quantity in quantities.items():
        axes = _new_axes(quantity.label)
        if quantity.value is None:
            _draw_profiles(axes, points, name, root)
        else:
            same = [
                own for point in points if (own := point.quantities.get(name)) and own.unit == quantity.unit
            ]
            _draw_values(axes, points, name, units.for_quantity(*same), units)
        written.append(_save(axes, folder / f"{name}.png"))
    return written


def plot_convergence(found: Convergence, folder: Path, units: Units) -> Path:
    axes = _new_axes(found.label + (" (in doubt)" if found.doubts else ""))
    sizes = [(found.levels[-1].cells / level.cells) ** (1 / found.dimensions) for level in found.levels]
    fine = found.levels[-1].value
    unit = units.for_values(found.unit, [fine])
    if found.order and found.extrapolated is not None:
        fitted = [sizes[0] * part / 50 for part in range(51)]
        curve = [found.extrapolated + (fine - found.extrapolated) * size**found.order for size in fitted]
        estimate = unit.of(found.extrapolated)
        axes.plot(fitted, list(map(unit.of, curve)), "--", color="grey", label=f"Order {found.order:.2f}")
        axes.plot(0, estimate, "s", color="grey", label=f"Estimate {estimate:.6g}")
    if found.band:
        axes.axhspan(
            unit.of(found.band[0]), unit.of(found.band[1]), alpha=0.15, label="GCI band of the fine mesh"
        )
    axes.plot(sizes, [unit.of(level.value) for level in found.levels], "o", label="Solved")
    axes.set(xlabel="Cell size, over the fine mesh's", ylabel=_text(unit.name))
    return _save(axes, folder / f"{found.quantity}.png")


def _draw_values(
    axes: "Axes", points: Sequence[PointResult], name: str, unit: DisplayUnit, units: Units
) -> None:
    along, places, measure = _abscissa(points)
    if measure:
        scale = units.for_values(measure, places.values())
        places, measure = {text: scale.of(place) for text, place in places.items()}, scale.name
    lines: dict[str, list[tuple[float, float, bool, float]]] = {}
    for point in points:
        quantity = point.quantities.get(name)
        value = quantity.value if quantity and quantity.unit == unit.si else None
        others = words_of({key: each for key, each in point.values.items() if key != along})
        mark = (
            places[point.values[along]],
            float("nan") if value is None else unit.of(value),
            point.state != "done",
        )
        lines.setdefault(others, []).append(
            (*mark, ((quantity and quantity.uncertainty) or 0.0) / unit.factor)
        )
    for label, marks in lines.items():
        marks.sort()
        style = "o" if measure is None else "o-"
        (line,) = axes.plot(
            [mark[0] for mark in marks], [mark[1] for mark in marks], style, label=_text(label)
        )
        across, up, _, bands = zip(*marks, strict=True)
        axes.errorbar(across, up, yerr=bands, fmt="none", ecolor=line.get_color(), capsize=3 * any(bands))
        hollow = [mark for mark in marks if mark[2]]
        across, up = tuple(mark[0] for mark in hollow), tuple(mark[1] for mark in hollow)
        axes.plot(across, up, "o", color=line.get_color(), markerfacecolor="white")
    if measure is None:
        axes.set_xticks(list(places.values()), list(map(_text, places)))
    elif 0 < _LOGARITHMIC_SPAN * min(places.values()) <= max(places.values()):
        axes.set_xscale("log")
    axes.set(xlabel=_text(f"{along} [{measure}]" if measure else along), ylabel=_text(unit.name))


def _abscissa(points: Sequence[PointResult]) -> tuple[str, dict[str, float], str | None]:
    """The name with the most numbers, each value's place, and their SI unit, which is None for words."""
    options: list[tuple[str, dict[str, float], str | None]] = []
    for name in points[0].values:
        read = {point.values[name]: find_quantities(point.values[name]) for point in points}
        are_numbers = all(len(found) == 1 and found[0].shape == "scalar" for found in read.values())
        if are_numbers and len(units := {found[0].unit for found in read.values()}) == 1:
            options.append((name, {text: found[0].value for text, found in read.items()}, units.pop()))
        else:
            options.append((name, {text: float(place) for place, text in enumerate(read)}, None))
    return max(options, key=lambda each: (len(each[1]) > 1, each[2] is not None, len(each[1])))


def _draw_profiles(axes: "Axes", points: Sequence[PointResult], name: str, root: Path) -> None:
    """Of a vector, the component that varies most in the first profile."""
    shown = None
    for point in points:
        if (quantity := point.quantities.get(name)) is None or quantity.csv is None:
            continue
        headings, *rows = csv.reader((root / point.folder / quantity.csv).read_text().splitlines())
        columns = [list(map(float, column)) for column in zip(*rows, strict=True)]
        spans = {at: max(columns[at]) - min(columns[at]) for at in range(_PLACE_COLUMNS, len(columns))}
        shown = shown or max(spans, key=spans.__getitem__)
        style = "-" if point.state == "done" else "--"
        axes.plot(columns[0], columns[shown], style, label=_text(words_of(point.values)))
        axes.set(xlabel=_text(headings[0]), ylabel=_text(headings[shown]))


def _new_axes(title: str) -> "Axes":
    from matplotlib.figure import Figure

    axes = Figure(figsize=(6.4, 4.2), layout="constrained").add_subplot()
    axes.set_title(_text(title))
    axes.grid(alpha=0.3)
    return axes


def _save(axes: "Axes", path: Path) -> Path:
    if 0 < len(axes.get_legend_handles_labels()[1]) <= _MOST_IN_A_LEGEND:
        axes.legend(frameon=False)
    path.parent.mkdir(exist_ok=True)
    figure = axes.get_figure(root=True)
    assert figure
    figure.savefig(path, dpi=120)
    return path


def _text(words: str) -> str:
    """Matplotlib would read what lies between dollar signs as a formula."""
    return words.replace("$", r"\$")
