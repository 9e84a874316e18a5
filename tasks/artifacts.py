"""A run's plan, edits, iterations and ledger, as tables in the Prefect UI."""

import base64
from collections.abc import Iterable
from pathlib import Path

from prefect.artifacts import create_image_artifact, create_table_artifact

from foam_agent.answers.measuring import table_of
from foam_agent.foambench.problems import ProblemSheet
from foam_agent.foambench.sheet import ScoreSheet
from foam_agent.openfoam.changes import Change, Edit
from foam_agent.problem.model import Problem
from foam_agent.runs.record import Plan, RunRecord
from foam_agent.studies.result import StudyResult

_CELL_CHARACTERS = 300


def publish_plan(plan: Plan) -> None:
    rows = [
        {"layer": task.layer, "file": task.file, "instruction": task.instruction} for task in plan.manifest
    ]
    _publish("plan", rows, f"From the tutorial `{plan.tutorial.path}`")


def publish_problem(problem: Problem) -> None:
    rows = [
        {"part": key, **source.model_dump(include={"kind", "value", "reason", "quote"})}
        for key, source in problem.sources.items()
        if source.kind != "stated" or source.quote
    ]
    _publish("problem", rows, "Where each part of the problem comes from")


def publish_outcome(record: RunRecord) -> None:
    _publish("quantities", table_of(record.quantities), "The answers that the request asked for")
    _publish("edits", _edit_rows(record.edits), "Every change to the template, in order")
    iterations = [
        {
            "iteration": number,
            "findings": " ".join(finding.message for finding in iteration.findings),
            "repair": iteration.repair.diagnosis,
            "rejected because": iteration.rejection,
        }
        for number, iteration in enumerate(record.iterations, start=1)
    ]
    _publish("iterations", iterations, "Each failure, and the repair that followed")
    ledger = [
        {
            "request": entry.requirement.shown,
            **entry.model_dump(include={"status", "wanted", "where", "found"}),
        }
        for entry in record.ledger.entries
    ]
    _publish("ledger", ledger, "Each statement of the request, against the finished case")


def publish_scores(sheet: ScoreSheet, plot: Path) -> None:
    _publish("scores", sheet.table(), "By family")
    columns = {"name", "m_exec", "nmse", "success", "exit_code", "iterations", "symptom", "message"}
    _publish("task-scores", [score.model_dump(include=columns) for score in sheet.tasks], "By task")
    publish_picture(plot, "Scores by family, and Reviewer iterations")


def publish_problem_scores(sheet: ProblemSheet) -> None:
    _publish("answer-scores", sheet.table(), str(sheet.totals))


def publish_study(result: StudyResult) -> None:
    rows = [{name: "" if cell is None else cell for name, cell in row.items()} for row in result.table()]
    _publish(result.kind, rows, "Each run of the study")
    if result.convergence:
        _publish("convergence", [result.convergence.model_dump(exclude={"levels"})], "Over the three meshes")
    for plot in result.plots:
        publish_picture(plot, plot.stem)


def publish_picture(png: Path, description: str) -> None:
    """The picture travels inside the artifact, since the server may not see the run's folder."""
    create_image_artifact(
        f"data:image/png;base64,{base64.b64encode(png.read_bytes()).decode()}", description=description
    )


def _edit_rows(changes: Iterable[Change]) -> list[dict[str, object]]:
    return [
        {
            "file": change.file,
            "entry": change.entry if isinstance(change, Edit) else "(whole file)",
            "value": (change.value or "(removed)") if isinstance(change, Edit) else "",
            "reason": str(change.reason),
        }
        for change in changes
    ]


def _publish(name: str, rows: Iterable[dict[str, object]], description: str) -> None:
    if table := [{column: str(cell)[:_CELL_CHARACTERS] for column, cell in row.items()} for row in rows]:
        create_table_artifact(table, key=f"foam-agent-{name}", description=description)
