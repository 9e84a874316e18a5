"""`report.html`: one page that needs no other file and no network."""

import base64
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from foam_agent.answers.display_units import Units
from foam_agent.answers.quantity import Quantity
from foam_agent.files import write_atomically
from foam_agent.geometry.faces import Geometry
from foam_agent.meshing.resolution import mesh_share
from foam_agent.openfoam.arrays import DamagedFileError
from foam_agent.openfoam.case import existing
from foam_agent.openfoam.dictionary import read_text
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.report import account
from foam_agent.report.advice import next_steps
from foam_agent.report.answer_charts import history_chart, level_chart, solver_charts
from foam_agent.report.charts import Chart
from foam_agent.report.conditions import conditions
from foam_agent.report.sketch import sketch
from foam_agent.report.templating import templates
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.history import diff
from foam_agent.runs.live import Live
from foam_agent.runs.record import RunRecord
from foam_agent.runs.server import flow_run_page

MAX_DIFF_LINES = 300
MAX_DIFFED_BYTES = 60_000
"""Comparing longer files takes seconds, and nobody reads the result."""
_MOST_CHARTED = 8


class MeshSeries(NamedTuple):
    chart: Chart
    quantity: Quantity
    levels: list[tuple[int, Quantity]]


def write_report(folder: RunFolder, record: RunRecord) -> None:
    page = (
        templates()
        .get_template("report.html")
        .render(report_contents(folder, record), files=Files(folder.root))
    )
    write_atomically(folder.report, page.encode(errors="replace"))


class Files(NamedTuple):
    """Where a page finds the files that it names. A report lies in their folder."""

    root: Path
    prefix: str = ""
    log_prefix: str = ""

    def address(self, name: object) -> str | None:
        """A finding names a file from the case's folder, and a start field may be kept in `0.orig`."""
        folder, text = RunFolder(root=self.root), str(name)
        tried = (text, f"case/{text}", f"case/{text.replace('0/', '0.orig/', 1)}")
        if (path := next(filter(None, map(folder.file_inside, tried)), None)) is None:
            return None
        inside = quote(os.fsencode(path.relative_to(self.root.resolve())))
        return (self.log_prefix if path.name.startswith("log.") else self.prefix) + inside


def report_contents(folder: RunFolder, record: RunRecord) -> dict[str, object]:
    """What the templates of a run that has ended are filled with."""
    units, live = (
        Units(record.units),
        Live.read(folder) if record.verdict or record.stage == "solve" else None,
    )
    drawn = record.pictures if "visualizer" in record.finished_stages else []
    histories = (
        history_chart(folder, each, units) for each in list(record.quantities.values())[:_MOST_CHARTED]
    )
    return {
        "record": record,
        "units": units,
        "account": account,
        "link": prefect_link(record),
        "steps": next_steps(folder.root, record),
        "pictures": [(each, embedded(folder.root, each.file)) for each in drawn],
        "series": list(_mesh_series(record, units)),
        "answer_charts": [chart for chart in histories if chart],
        "mesh_share": _mesh_share(folder, record),
        "solver_charts": solver_charts(live) if live else [],
        "diffs": [] if record.problem else list(_diffs(folder, record)),
        **as_understood(folder, record, units),
    }


def prefect_link(record: RunRecord) -> str | None:
    return (
        flow_run_page(record.link)
        if record.link and record.link.startswith(("http://", "https://"))
        else None
    )


def embedded(root: Path, file: Path | None) -> str | None:
    if file is None or (path := RunFolder(root=root).file_inside(file)) is None:
        return None
    kind = "gif" if path.suffix == ".gif" else "png"
    return f"data:image/{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


def as_understood(folder: RunFolder, record: RunRecord, units: Units) -> dict[str, object]:
    if not (record.problem and record.regime and folder.file_inside(folder.survey_file)):
        return {"sketch": None, "conditions": []}
    geometry = Geometry.model_validate_json(folder.survey_file.read_bytes())
    return {
        "sketch": sketch(record.problem, geometry, record.regime.drive.stream, units)
        if geometry.faces
        else None,
        "conditions": list(conditions(record.problem, geometry, units)),
    }


def _mesh_share(folder: RunFolder, record: RunRecord) -> float | None:
    """What takes a balance from a slice or a wedge to the problem as it was stated."""
    mesh = PolyMesh(folder.case / "constant" / "polyMesh")
    with suppress(DamagedFileError):
        return mesh_share(record.problem.dimensions, mesh) if record.problem and record.verdict else None
    return None


def _mesh_series(record: RunRecord, units: Units) -> Iterator[MeshSeries]:
    for name, final in list(record.quantities.items())[:_MOST_CHARTED]:
        others = [
            (level.cells, level.quantities[name]) for level in record.levels if name in level.quantities
        ]
        if others and record.mesh and final.value is not None and not name.startswith("y_plus"):
            levels = sorted([*others, (record.mesh.cells, final)], key=lambda level: level[0])
            yield MeshSeries(level_chart(final, levels, units), final, levels)


def _diffs(folder: RunFolder, record: RunRecord) -> Iterator[tuple[str, list[str], list[str]]]:
    """For each changed file: its name, the reasons, and the lines of its diff against the template."""
    reasons: dict[str, dict[str, None]] = {}
    for change in record.edits:
        reasons.setdefault(change.file, {})[str(change.reason)] = None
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
