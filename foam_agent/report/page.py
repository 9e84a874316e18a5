"""`report.html`: one page that needs no other file and no network."""

import base64
import csv
from collections.abc import Iterator
from pathlib import Path

from foam_agent.answers.quantity import Quantity
from foam_agent.files import write_atomically
from foam_agent.openfoam.case import existing
from foam_agent.openfoam.dictionary import read_text
from foam_agent.report.advice import things_to_try
from foam_agent.report.charts import Chart, line_chart
from foam_agent.report.templating import templates
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.history import diff
from foam_agent.runs.live import Live
from foam_agent.runs.record import RunRecord

MAX_DIFF_LINES = 300
MAX_DIFFED_BYTES = 60_000
"""Comparing longer files takes seconds, and nobody reads the result."""
_MOST_POINTS = 1000
_COORDINATES = ("x [m]", "y [m]", "z [m]")
"""A profile's file has these beside its values."""


def write_report(folder: RunFolder, record: RunRecord) -> None:
    page = templates().get_template("report.html").render(report_contents(folder, record))
    write_atomically(folder.report, page.encode(errors="replace"))


def report_contents(folder: RunFolder, record: RunRecord) -> dict[str, object]:
    """What the `report` block of the templates is filled with."""
    live = Live.read(folder) if record.verdict or record.stage == "solve" else None
    drawn = record.pictures if "visualizer" in record.finished_stages else []
    plotted = (_quantity_chart(folder, quantity) for quantity in record.quantities.values())
    return {
        "record": record,
        "link": record.link if (record.link or "").startswith(("http://", "https://")) else None,
        "advice": things_to_try(record),
        "pictures": [(each, _embedded(folder, each.file)) for each in drawn],
        "answer_charts": [chart for chart in plotted if chart],
        "solver_charts": solver_charts(live) if live else [],
        "diffs": list(_diffs(folder, record)),
    }


def solver_charts(live: Live) -> list[Chart]:
    clock = "Iteration" if live.steady else "Time (s)"
    charts = (
        line_chart("Initial residuals", clock, live.residuals, logarithmic=True),
        line_chart("Largest Courant number", clock, {"Courant number": live.courant}),
    )
    return [chart for chart in charts if chart]


def _embedded(folder: RunFolder, file: Path | None) -> str | None:
    if file is None or (path := folder.file_inside(file)) is None:
        return None
    kind = "gif" if path.suffix == ".gif" else "png"
    return f"data:image/{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


def _quantity_chart(folder: RunFolder, quantity: Quantity) -> Chart | None:
    if quantity.csv is None or (path := folder.file_inside(quantity.csv)) is None:
        return None
    header, *lines = path.read_text(errors="replace").splitlines() or [""]
    if quantity.value is not None:
        # The jump at the start would flatten the rest of a history.
        lines = lines[len(lines) // 20 :]
    if len(lines) < 3:
        return None
    names, *rows = csv.reader([header, *lines[:: -(len(lines) // _MOST_POINTS + 1)][::-1]])
    try:
        series = {
            name: [(float(row[0]), float(row[column])) for row in rows]
            for column, name in enumerate(names[1:], start=1)
            if name not in _COORDINATES
        }
    except (ValueError, IndexError):
        return None
    return line_chart(quantity.label + (f" ({quantity.unit})" if quantity.unit else ""), names[0], series)


def _diffs(folder: RunFolder, record: RunRecord) -> Iterator[tuple[str, list[str], list[str]]]:
    """For each changed file: its name, the reasons, and the lines of its diff against the template."""
    reasons: dict[str, dict[str, None]] = {}
    for change in record.edits:
        reasons.setdefault(change.file, {})[change.reason] = None
    for file, why in reasons.items():
        before, after = (_source_text(folder, top, file) for top in (folder.template, folder.case))
        if before is None or after is None:
            yield file, list(why), ["(too long to show)"]
        elif lines := diff({file: before}, {file: after}).splitlines()[2:]:
            hidden = len(lines) - MAX_DIFF_LINES
            yield file, list(why), lines[:MAX_DIFF_LINES] + ([f"({hidden} more lines)"] if hidden > 0 else [])


def _source_text(folder: RunFolder, case: Path, file: str) -> str | None:
    """Empty for a file that is not there, and None for one that cannot be shown."""
    if file.startswith("0/") and (case / "0.orig").is_dir():
        file = f"0.orig{file[1:]}"
    found = existing(case / file)
    if found is None or (path := folder.file_inside(found)) is None:
        return ""
    return read_text(path) if path.stat().st_size <= MAX_DIFFED_BYTES else None
