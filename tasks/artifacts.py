"""A run's plan, edits, iterations and ledger, as tables in the Prefect UI."""

from collections.abc import Iterable

from prefect.artifacts import create_table_artifact

from foam_agent.openfoam.changes import Change, Edit
from foam_agent.runs.record import Plan, RunRecord

_CELL_CHARACTERS = 300


def publish_plan(plan: Plan) -> None:
    rows = [
        {"layer": task.layer, "file": task.file, "instruction": task.instruction} for task in plan.manifest
    ]
    _publish("plan", rows, f"From the tutorial `{plan.tutorial.path}`")


def publish_outcome(record: RunRecord) -> None:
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
            "request": entry.requirement.quote,
            **entry.model_dump(include={"status", "wanted", "where", "found"}),
        }
        for entry in record.ledger.entries
    ]
    _publish("ledger", ledger, "Each statement of the request, against the finished case")


def _edit_rows(changes: Iterable[Change]) -> list[dict[str, object]]:
    return [
        {
            "file": change.file,
            "entry": change.entry if isinstance(change, Edit) else "(whole file)",
            "value": (change.value or "(removed)") if isinstance(change, Edit) else "",
            "reason": change.reason,
        }
        for change in changes
    ]


def _publish(name: str, rows: Iterable[dict[str, object]], description: str) -> None:
    if table := [{column: str(cell)[:_CELL_CHARACTERS] for column, cell in row.items()} for row in rows]:
        create_table_artifact(table, key=f"foam-agent-{name}", description=description)
