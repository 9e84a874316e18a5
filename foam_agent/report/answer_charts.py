"""The charts of a run: each answer against the mesh, its history or profile, and the solver's residuals."""

import csv
from collections.abc import Sequence

from foam_agent.answers.display_units import Units
from foam_agent.answers.quantity import Quantity
from foam_agent.report.charts import ACCENT, SOFT, Chart, Point, chart_of, label, line_chart, new_axes
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.live import Live

_MOST_POINTS = 1000
_COORDINATES = ("x [m]", "y [m]", "z [m]")
"""A profile's file has these beside its values."""


def level_chart(final: Quantity, levels: Sequence[tuple[int, Quantity]], units: Units) -> Chart:
    """`levels` are the cells and the answer of each mesh, the finest among them."""
    unit, cells = units.for_quantity(final), [count for count, _ in levels]
    with new_axes() as axes:
        if final.value is not None and final.uncertainty:
            band = (unit.of(final.value + side * final.uncertainty) for side in (-1, 1))
            axes.axhspan(*band, color=ACCENT, alpha=0.13, linewidth=0, label="Band")
        if final.extrapolated is not None:
            axes.axhline(unit.of(final.extrapolated), linestyle="--", color=SOFT, label="Endlessly fine mesh")
        axes.plot(cells, [unit.of(each.value or 0) for _, each in levels], "o-", label="Solved")
        axes.set(xscale="log", xlabel="Cells", ylabel=label(unit.name), xmargin=0.08)
        axes.set_xticks(cells, [f"{count:,}" for count in cells])
        axes.minorticks_off()
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)
        axes.grid()
        return chart_of(f"{final.label}, on each mesh", axes)


def history_chart(folder: RunFolder, quantity: Quantity, units: Units) -> Chart | None:
    abscissa, series = stored_series(folder, quantity)
    if quantity.value is None:
        return line_chart(quantity.label, abscissa, series)
    unit = units.for_quantity(quantity)
    if list(series) not in ([], [name for name in series if name.endswith(f"[{quantity.unit}]")]):
        # A period's history is that of the signal, which has another unit.
        return line_chart(f"{quantity.label}: {', '.join(series)}", abscissa, series)
    shown = {name: [(x, unit.of(y)) for x, y in points] for name, points in series.items()}
    return line_chart(quantity.label + f" ({unit.name})" * bool(unit.name), abscissa, shown)


def stored_series(folder: RunFolder, quantity: Quantity) -> tuple[str, dict[str, list[Point]]]:
    """The name of the first column of its file, and the others against it."""
    if quantity.csv is None or (path := folder.file_inside(quantity.csv)) is None:
        return "", {}
    header, *lines = path.read_text(errors="replace").splitlines() or [""]
    if quantity.value is not None:
        # The jump at the start would flatten the rest of a history.
        lines = lines[len(lines) // 20 :]
    if len(lines) < 3:
        return "", {}
    names, *rows = csv.reader([header, *lines[:: -(len(lines) // _MOST_POINTS + 1)][::-1]])
    try:
        return names[0], {
            name: [(float(row[0]), float(row[column])) for row in rows]
            for column, name in enumerate(names[1:], start=1)
            if name not in _COORDINATES
        }
    except (ValueError, IndexError):
        return "", {}


def solver_charts(live: Live) -> list[Chart]:
    clock = "Iteration" if live.steady else "Time (s)"
    charts = (
        line_chart("Initial residuals", clock, live.residuals, logarithmic=True),
        line_chart("Largest Courant number", clock, {"Courant number": live.courant}),
    )
    return [chart for chart in charts if chart]
