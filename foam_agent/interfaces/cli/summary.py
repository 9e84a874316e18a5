"""The short account that ends a command."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from foam_agent.answers.display_units import Units
from foam_agent.checks.findings import Finding
from foam_agent.checks.verdict import Verdict
from foam_agent.report import account
from foam_agent.report.advice import Step, next_steps
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.record import RunRecord
from foam_agent.runs.result import SimulationResult

_STYLES = {
    "done": "green", "confirmed": "green", "failed": "red", "error": "red", "unmet": "red", "answer": "bold",
    "plan": "bold", "next": "bold cyan", "assumed": "dim", "balance": "dim", "report": "dim", "model": "dim",
    "note": "dim",
}  # fmt: skip
_LABEL_WIDTH = 12


class Row(NamedTuple):
    label: str
    text: str | Text
    is_unbroken: bool = False
    """A command or a path, which must stay one line to be copied."""


class _Limits(NamedTuple):
    """How many of each kind are shown. None is all."""

    assumptions: int | None = None
    warnings: int | None = None
    doubts: int | None = None
    steps: int | None = None
    answers: int | None = None
    has_bases: bool = True


_TIGHTER_LIMITS = (
    _Limits(6),
    _Limits(3, 2, steps=2),
    _Limits(2, 1, steps=1),
    _Limits(3, 1, steps=1, has_bases=False),
    _Limits(1, 0, steps=1, has_bases=False),
    _Limits(0, 0, 3, 1, 8, has_bases=False),
    _Limits(0, 0, 1, 1, 6, has_bases=False),
)


def print_summary(result: SimulationResult, *, verbose: bool = False) -> None:
    """In a terminal it fits one screen, and says how much it leaves out."""
    record, root = result.record, nearby(result.folder)
    console = Console()
    if "review" not in record.finished_stages:
        Console(stderr=True).print(Text(result.message), soft_wrap=True)
        # A refusal, or a pause that was asked for, says itself how to go on.
        if result.state != "refused" and not record.waits_for:
            print_rows(console, [*step_rows(next_steps(root, record)), _report_row(root)])
        return
    headline = Text.assemble("\n", state_word(result.state), " ", account.verdict_line(record))
    # What a dry run has confirmed is its result.
    is_whole = verbose or record.dry_run
    for room in (_Limits(),) if is_whole else _TIGHTER_LIMITS if console.is_terminal else _TIGHTER_LIMITS[:1]:
        rows = list(_run_rows(root, record, room, is_whole=is_whole))
        if len(headline.wrap(console, console.width)) + _height(console, rows) < console.height:
            break
    console.print(headline, soft_wrap=not console.is_terminal)
    print_rows(console, rows)


def print_plan(record: RunRecord, console: Console) -> None:
    """All that a yes agrees to, so no assumption is left out."""
    tutorial = f"the tutorial {record.plan.tutorial.path}" if record.plan else "the problem"
    cells = f", on {record.mesh.cells:,} cells" if record.mesh else ""
    plan = Row("plan", f"From {record.follows.origin if record.follows else tutorial}{cells}")
    entries = [*_ledger_rows(record, confirmed=True), *_ledger_rows(record, confirmed=False)]
    assumed = (Row("assumed", f"{each.subject}: {each.value}") for each in account.assumptions(record))
    print_rows(console, [plan, *entries, *map(_finding_row, account.findings_to_show(record)), *assumed])


def print_verdict(verdict: Verdict) -> None:
    console = Console()
    console.print(Text(verdict.summary), soft_wrap=True)
    balances = [Row("balance", f"{each.label}: {each.shown}") for each in verdict.balances]
    print_rows(console, [*map(_finding_row, verdict.findings), *balances])


def state_word(state: str) -> Text:
    return Text(f"{state.replace('_', ' ').capitalize()}.", f"bold {_STYLES.get(state, 'yellow')}")


def nearby(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if Path.cwd() in path.parents else path


def step_rows(steps: Iterable[Step]) -> Iterator[Row]:
    for step in steps:
        yield Row("next", step.text)
        if step.command:
            yield Row("", Text(step.command, "cyan"), is_unbroken=True)


def print_rows(console: Console, rows: Iterable[Row]) -> None:
    for row in rows:
        console.print(Text("\n").join(_lines(console, row)), soft_wrap=True)


def _run_rows(root: Path, record: RunRecord, room: _Limits, *, is_whole: bool) -> Iterator[Row]:
    units, findings = Units(record.units), account.findings_to_show(record)
    for quantity in list(record.quantities.values())[: room.answers]:
        label = account.answer_label(quantity, units)
        yield Row("answer", Text.assemble(f"{label}: ", (units.answer(quantity), "bold")))
        if room.has_bases and (basis := account.answer_basis(quantity, units)):
            yield Row("", Text(basis, "dim"))
    yield from _left_out("answer", len(record.quantities), room.answers)
    if is_whole:
        yield from _ledger_rows(record, confirmed=True)
    # The headline of a failed run is its first error.
    headline = account.verdict_line(record) if record.state == "failed" else ""
    faults = [each for each in findings if each.severity != "warning"]
    doubts = [*_ledger_rows(record, confirmed=False), *(_finding_row(each, headline) for each in faults)]
    yield from _first([row for row in doubts if row.text], room.doubts)
    yield from _first([_finding_row(each) for each in findings if each not in faults], room.warnings)
    if record.state == "failed":
        yield from _first([Row("tried", each.repair.diagnosis) for each in record.iterations], room.warnings)
    assumed = [each for each in account.assumptions(record) if each.matters or is_whole]
    yield from _first([Row("assumed", f"{each.subject}: {each.value}") for each in assumed], room.assumptions)
    yield from step_rows(next_steps(root, record)[: room.steps])
    if (usage := record.usage).calls:
        cost = "cost unknown" if usage.cost is None else f"${usage.cost:.4f}"
        yield Row("model", f"{usage.calls} calls, {usage.tokens:,} tokens, {cost}")
    for drawn in record.pictures if "visualizer" in record.finished_stages else ():
        if drawn.file and (is_whole or drawn.wanted):
            yield Row("picture", str(root / drawn.file), is_unbroken=True)
        elif not drawn.file and not drawn.wanted:
            yield Row("not drawn", f"{drawn.caption}: {drawn.fault}")
    yield _report_row(root)


def _report_row(root: Path) -> Row:
    return Row("report", str(RunFolder(root=root).report), is_unbroken=True)


def _first(rows: Sequence[Row], most: int | None) -> list[Row]:
    return [*rows[:most], *_left_out(rows[-1].label, len(rows), most)] if rows else []


def _left_out(label: str, count: int, most: int | None) -> Iterator[Row]:
    if most is not None and count > most:
        yield Row(
            label, Text(f"{count - most}{' more' * bool(most)}, in the report or with --verbose", "dim")
        )


def _ledger_rows(record: RunRecord, *, confirmed: bool) -> list[Row]:
    entries = (entry for entry in record.ledger.entries if (entry.status == "confirmed") == confirmed)
    return [Row(entry.status, account.ledger_line(record, entry)) for entry in entries]


def _finding_row(finding: Finding, headline: str = "") -> Row:
    parts = (
        "" if finding.message in headline else finding.message,
        f"See {finding.log}." if finding.log else "",
    )
    # Every answer has this one, and a warning on every run would teach users to pass over warnings.
    label = "note" if finding.code == "band_leaves_out" else finding.severity
    return Row(label, " ".join(filter(None, parts)))


def _lines(console: Console, row: Row) -> list[Text]:
    word = row.label.replace("models_", "model's ").replace("_", " ")
    margin = Text.assemble("  ", (f"{word:<{_LABEL_WIDTH - 1}} ", _STYLES.get(row.label, "yellow")))
    text = Text(row.text) if isinstance(row.text, str) else row.text
    room = max(console.width - len(margin), 20)
    lines = list(text.wrap(console, room)) if console.is_terminal and not row.is_unbroken else [text]
    for line in lines:
        line.rstrip()
    return [(Text(" " * len(margin)) if number else margin) + line for number, line in enumerate(lines)]


def _height(console: Console, rows: Iterable[Row]) -> int:
    return sum(-(-line.cell_len // console.width) for row in rows for line in _lines(console, row))
