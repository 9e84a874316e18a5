"""The short account that ends a command."""

from collections.abc import Iterable

from rich.console import Console
from rich.table import Table
from rich.text import Text

from foam_agent.checks.findings import Finding
from foam_agent.checks.verdict import Verdict
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.record import RunRecord
from foam_agent.runs.result import SimulationResult

_COLOURS = {"done": "green", "confirmed": "green", "failed": "red", "error": "red", "unmet": "red"}
_SHOWN_ASSUMPTIONS = 8


def print_summary(result: SimulationResult) -> None:
    record = result.record
    # A run that never reached a case has only its one line to say.
    if "review" not in record.finished_stages:
        Console(stderr=True).print(Text(result.message), soft_wrap=True)
        return
    console = Console()
    console.print()
    console.print(Text.assemble(_label(result.state, "bold "), " ", result.message), soft_wrap=True)
    rows = [
        *_answer_rows(record),
        *_ledger_rows(record),
        *_finding_rows(record.findings),
        *_assumption_rows(record),
    ]
    if result.state == "failed":
        rows += [(_label("tried"), iteration.repair.diagnosis) for iteration in record.iterations]
    _print_rows(console, rows)
    if (usage := record.usage).calls:
        cost = "cost unknown" if usage.cost is None else f"${usage.cost:.4f}"
        console.print(
            f"Model: {usage.calls} calls, {usage.prompt_tokens + usage.completion_tokens:,} tokens, {cost}"
        )
    for drawn in record.pictures if "visualizer" in record.finished_stages else ():
        shown = (
            f"Picture: {result.folder / drawn.file}"
            if drawn.file
            else f"Not drawn: {drawn.caption}: {drawn.fault}"
        )
        console.print(Text(shown), soft_wrap=True)
    console.print(Text(f"Report: {RunFolder(root=result.folder).report}"), soft_wrap=True)
    console.print(Text(f"Folder: {result.folder}"), soft_wrap=True)


def print_plan(record: RunRecord, console: Console) -> None:
    """All that a yes agrees to, so no assumption is left out."""
    start = (
        record.follows.origin
        if record.follows
        else f"the tutorial {record.plan.tutorial.path}"
        if record.plan
        else "the problem"
    )
    rows = [
        (Text("plan", "bold"), f"From {start}" + (f", on {record.mesh.cells:,} cells" if record.mesh else ""))
    ]
    rows += [*_ledger_rows(record), *_finding_rows(record.findings)]
    rows += [(Text("assumed", "dim"), f"{each.subject}: {each.value}") for each in record.ledger.assumptions]
    _print_rows(console, rows)


def print_verdict(verdict: Verdict) -> None:
    console = Console()
    console.print(Text(verdict.summary), soft_wrap=True)
    balances = [(Text("balance", "dim"), f"{each.label}: {each.shown}") for each in verdict.balances]
    _print_rows(console, [*_finding_rows(verdict.findings), *balances])


def _answer_rows(record: RunRecord) -> list[tuple[Text, str]]:
    return [
        (Text("answer", "bold"), f"{quantity.label}: {quantity.shown} ({quantity.basis})")
        for quantity in record.quantities.values()
    ]


def _ledger_rows(record: RunRecord) -> list[tuple[Text, str]]:
    entries = sorted(record.ledger.entries, key=lambda entry: entry.status != "confirmed")
    return [(_label(entry.status), f'"{entry.requirement.quote}": {entry.found}') for entry in entries]


def _finding_rows(findings: Iterable[Finding]) -> list[tuple[Text, str]]:
    return [
        (_label(finding.severity), finding.message + (f" See {finding.log}." if finding.log else ""))
        for finding in findings
        if finding.code != "unmet_requirement"
    ]


def _assumption_rows(record: RunRecord) -> list[tuple[Text, str]]:
    lines = [f"{assumption.subject}: {assumption.value}" for assumption in record.ledger.assumptions]
    if (hidden := len(lines) - _SHOWN_ASSUMPTIONS) > 1:
        lines[_SHOWN_ASSUMPTIONS:] = [f"{hidden} more, in run.json"]
    return [(Text("assumed", "dim"), line) for line in lines]


def _label(word: str, emphasis: str = "") -> Text:
    shown = word.replace("models_", "model's ").replace("_", " ")
    return Text(f"{shown.capitalize()}." if emphasis else shown, emphasis + _COLOURS.get(word, "yellow"))


def _print_rows(console: Console, rows: Iterable[tuple[Text, str]]) -> None:
    table = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for label, text in rows:
        table.add_row(label, Text(text))
    console.print(table)
