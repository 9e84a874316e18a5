"""What an assistant is told of a case: where it stands, the evidence, and what to do next."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from foam_agent.checks.findings import Finding
from foam_agent.errors import FoamAgentError
from foam_agent.interfaces.mcp.jobs import Job
from foam_agent.openfoam.case import time_folders
from foam_agent.openfoam.changes import Change, Edit
from foam_agent.openfoam.mesh import Box, PolyMesh
from foam_agent.openfoam.script import Script
from foam_agent.problem.ledger import LedgerEntry
from foam_agent.reading.model.excerpts import shortened
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.live import Live
from foam_agent.runs.record import Iteration, RunRecord
from foam_agent.runs.result import blocking
from foam_agent.runs.revision import earlier_runs

Account = dict[str, Any]

_MOST_ROWS = 30
_NEXT = {
    "working": "Call `status` again. It waits for the work to end.",
    "planned": "Call `state_requirements` until nothing is `unaccounted`, then `mesh`.",
    "set_up": "Call `preflight`, to repair known faults. Mend others with `edit` or `state_requirements`.",
    "preflight_passed": "Nothing is solved yet. Call `start_run`.",
    "preflight_in_doubt": "Mend what is open, or call `start_run` and pass the doubts on to the user.",
    "done": "Call `quantities` and `pictures`. Tell the user the assumptions.",
    "in_doubt": "Read `verdict`. Mend what is open and run again, or give the result with its doubts.",
    "failed": "Read the findings in `verdict`; mend the cause with `edit`, `mesh` or `state_requirements`.",
    "refused": "Change what the message names, with `state_requirements` or `mesh`.",
    "interrupted": "`start_run` goes on from where it stopped.",
}
_NEXT_OF_A_PROBLEM = {
    "done": "Give the user these answers with their bands, and the assumptions. `pictures` shows the flow.",
    "in_doubt": "Give the user these answers with the findings, or change the problem for `run_problem`.",
    "failed": "Read the findings, and give the mended problem to `run_problem`.",
    "refused": "Mend what the message names, and give the problem to `run_problem`.",
}


def state_of(record: RunRecord, *, is_live: bool) -> str:
    """The record's state, but for the steps on the way: here nothing is `done` that has not been solved."""
    if is_live:
        return "working"
    if record.state == "running":
        return "interrupted"
    if record.waits_for == "assistant" and not record.has_run and record.plan:
        return "set_up" if "input_writer" in record.finished_stages else "planned"
    if record.dry_run and record.state in ("done", "in_doubt"):
        return "preflight_passed" if record.state == "done" else "preflight_in_doubt"
    return record.state


def progress(folder: RunFolder, job: Job) -> Account:
    account: Account = {"state": "working", "doing": job.news}
    is_solving = folder.record_file.is_file() and folder.load().stage == "solve"
    if is_solving and job.order and job.order.goal == "solve" and (live := Live.read(folder)):
        account |= {"solver": str(live.progress), "slurm": live.scheduler}
        account["seconds_left"] = (left := live.seconds_expected or live.seconds_left) and round(left)
        account["time_left"] = live.time_left and f"{live.time_left} on this mesh"
    return account | {"next": _NEXT["working"]}


def standing(folder: RunFolder, record: RunRecord, job: Job) -> Account:
    """After a step: what it did, and what is open."""
    state, order = state_of(record, is_live=False), job.order
    account: Account = {"state": state, "message": "" if record.waits_for == "assistant" else record.message}
    if state == "planned":
        account |= _plan(folder, record)
    elif not record.has_run:
        account |= {"mesh": _mesh(folder, record), "steps": _steps(folder)}
    elif record.quantities:
        account["assumptions"] = _assumptions(record)
    is_set_up = state != "planned" and not record.has_run
    entries = record.ledger.entries if is_set_up else record.ledger.open_entries
    return account | {
        "findings": _findings(record.findings, excerpts=bool(blocking(record.findings))),
        "requirements": [_entry(entry) for entry in entries],
        "repairs": [
            _repair(each, record) for each in record.iterations[order.known_iterations if order else 0 :]
        ],
        "pending_edits": [each.purpose for each in record.briefing.pending] if record.briefing else [],
        "quantities": {name: quantity.shown for name, quantity in record.quantities.items()},
        "next": _next(state, record),
    }


def verdict(folder: RunFolder, record: RunRecord) -> Account:
    state = state_of(record, is_live=False)
    solved = record.verdict.model_dump(exclude={"findings"}) if record.verdict else "Nothing is solved yet."
    return {
        "state": state,
        "message": record.message,
        "solve": solved,
        "findings": _findings(record.findings, excerpts=True),
        "requirements": [_entry(entry) for entry in record.ledger.entries],
        "assumptions": _assumptions(record),
        "mesh": _mesh(folder, record),
        "repairs": [_repair(each, record) for each in record.iterations[-_MOST_ROWS:]],
        "written_times": list(time_folders(folder.case))[-10:] if record.has_run else [],
        "earlier_attempts": [_attempt(folder, earlier) for earlier in earlier_runs(folder)[-5:]],
        "report": str(folder.report),
        "prefect": record.link,
    }


def quantities(record: RunRecord) -> Account:
    outputs = (entry for entry in record.ledger.open_entries if entry.requirement.kind == "output")
    return {
        "state": state_of(record, is_live=False),
        "message": record.message,
        "quantities": {
            name: {"label": each.label}
            | dict(zip(("value", "uncertainty"), each.rounded, strict=True))
            | each.model_dump(mode="json", include={"unit", "fluctuation", "csv"})
            | {"basis": each.basis}
            for name, each in record.quantities.items()
        },
        "not_measured": [_entry(entry) for entry in outputs],
        "doubts": [finding.message for finding in record.findings if finding.severity != "warning"],
        "next": "" if record.quantities else _towards_quantities(record),
    }


def _assumptions(record: RunRecord) -> list[str]:
    return [f"{each.subject}: {each.value} ({each.source})" for each in record.ledger.assumptions]


def _towards_quantities(record: RunRecord) -> str:
    if any(each.kind == "output" and each.what != "picture" for each in record.requirements):
        return (
            f"They are measured once a solve has ended well. {_next(state_of(record, is_live=False), record)}"
        )
    return "State `output` requirements, then `start_run`."


def _next(state: str, record: RunRecord) -> str:
    if state == "planned" and not _unaccounted(record):
        return "The whole request is accounted for. Call `mesh`."
    if any(finding.code == "timed_out" for finding in record.findings):
        return "`start_run` goes on from the last written time. If it has levelled off, `edit` the numerics."
    if state == "failed" and not record.findings:
        return "The step did not get as far as the checks. Mend what the message names, and repeat it."
    if state == "set_up" and all(finding.severity == "warning" for finding in record.findings):
        return "Nothing stands in the way. Call `start_run`, or first `edit` in what is still missing."
    # With no plan there is no tutorial, and so nothing for `state_requirements` or `mesh` to act on.
    return (_NEXT if record.plan or record.briefing else _NEXT | _NEXT_OF_A_PROBLEM)[state]


def _unaccounted(record: RunRecord) -> list[str]:
    given = record.briefing.requirements if record.briefing else ()
    return [each.quote for each in record.requirements if each.kind == "statement" and each not in given]


def _plan(folder: RunFolder, record: RunRecord) -> Account:
    assert record.plan
    return {
        "tutorial": record.plan.tutorial.path,
        "files": [task.file for task in record.plan.manifest][:100],
        "steps": _steps(folder),
        "notes": record.plan.notes,
        "adapted": [_change(change) for change in record.edits[:_MOST_ROWS]],
        "unaccounted": _unaccounted(record),
    }


def _steps(folder: RunFolder) -> Account | None:
    allrun = folder.file_inside("case/Allrun")
    script = allrun and Script.parse(allrun.read_text(errors="replace"))
    return script.model_dump(exclude_defaults=True) if script else None


def _mesh(folder: RunFolder, record: RunRecord) -> Account | None:
    if record.meshing is None and record.mesh is None:
        return None
    account: Account = record.mesh.model_dump(exclude_defaults=True) if record.mesh else {}
    if record.meshing:
        account["made"] = record.meshing.reason
    # A mesh that is missing or damaged is among the findings.
    with suppress(FoamAgentError, OSError):
        facts = PolyMesh(folder.case / "constant" / "polyMesh").facts
        account["box"] = _box(facts.box)
        account["patches"] = {
            patch.name: f"{patch.type}, {patch.faces} faces" + (f", {_box(patch.box)}" if patch.box else "")
            for patch in facts.patches[:_MOST_ROWS]
        }
    return account


def _box(box: Box) -> str:
    return " to ".join(f"({' '.join(f'{part:.4g}' for part in corner)})" for corner in (box.low, box.high))


def _findings(findings: Iterable[Finding], *, excerpts: bool) -> list[Account]:
    """An unmet requirement is told once, by the ledger."""
    return [
        finding.model_dump(include={"severity", "message", "file", "entry", "log"})
        | {"choices": finding.choices[:100], "excerpt": shortened(finding.excerpt, 1200) if excerpts else ""}
        for finding in findings
        if finding.code != "unmet_requirement"
    ][:_MOST_ROWS]


def _entry(entry: LedgerEntry) -> Account:
    told = {"status", "found"} if entry.status == "confirmed" else {"status", "wanted", "where", "found"}
    return {"quote": entry.requirement.shown} | entry.model_dump(include=told)


def _repair(iteration: Iteration, record: RunRecord) -> Account:
    return {
        "by": "Foam-Agent" if iteration.repaired_by == "handler" else record.reasoner,
        "what": iteration.repair.diagnosis,
        "changes": [_change(change) for change in iteration.repair.changes[:10]],
        "rejected": iteration.rejection,
    }


def _change(change: Change) -> str:
    if isinstance(change, Edit):
        return f"{change.file}: {change.entry} = {shortened(change.value or '(removed)', 100)}"
    return f"{change.file}: the whole file"


def _attempt(folder: RunFolder, earlier: RunFolder) -> Account:
    record = earlier.load()
    return {
        "path": str(earlier.root.relative_to(folder.root)),
        "message": record.message,
        "quantities": {name: quantity.shown for name, quantity in record.quantities.items()},
    }
