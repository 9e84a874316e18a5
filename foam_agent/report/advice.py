"""The next step after a run that failed or is in doubt."""

import math
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from foam_agent.checks.findings import Finding, Symptom
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.live import Live
from foam_agent.runs.record import RunRecord

_NEEDS_LONGER = (
    "still_converging",
    "convergence_unknown",
    "quantity_drifting",
    "energy_imbalance",
    "mass_imbalance",
)
_IS_UNSTEADY = ("plateaued", "quantity_swinging")
_OF_A_REQUEST: dict[Symptom, str] = {
    "dimensions": "Give each value in the request with its unit.",
    "patch_name": "Name boundaries by their role or side, such as the inlet or the top wall.",
    "boundary_type": "State the condition on each boundary, and leave the flow an outlet.",
    "solver_or_script": "Name the solver in the request.",
    "mesh": "State the sizes and cell counts, simplify the shape, or bring a mesh with `--mesh`.",
    "divergence": "Check the speeds, sizes and viscosity. Then ask for a smaller time step, a finer mesh or, "
    "at a high Reynolds number, a turbulence model.",
    "physics": "Check that the models suit the flow's Reynolds and Mach numbers.",
}
_OF_A_PROBLEM: dict[Symptom, str] = {
    "mesh": "Leave out the smallest features of the shape, or set `mesh: {size: …}` below their size,",
    "divergence": "Check the speeds, the sizes and the fluid, and that the flow has a way out,",
    "physics": "No finer mesh mends this, so take the answer as an estimate. Or make any change named above",
}


class Step(NamedTuple):
    text: str
    command: str = ""


def next_steps(root: Path, record: RunRecord) -> list[Step]:
    """The most promising first. `root` is the run's folder, as the commands are to name it."""
    folder = RunFolder(root=root)
    if record.state == "interrupted":
        return [Step("Go on from where it stopped:", command("resume", root))]
    if record.state == "refused":
        if folder.problem_file.is_file():
            return [_edit(folder, "Change the request as the message says. Or complete the problem")]
        return [Step("Change the request as the message says, and run it again.")]
    if record.state not in ("failed", "in_doubt"):
        return []
    worst = "error" if record.state == "failed" else "doubt"
    faults = [finding for finding in record.findings if finding.severity == worst]
    if record.state == "failed" and not faults:
        return [Step("Remove the cause that the message names, and go on:", command("resume", root))]
    steps = [step for fault in faults if (step := _for_fault(folder, record, fault))]
    if record.declined:
        steps.insert(0, Step("Solve the next finer mesh:", command("resume", root)))
    steps += _for_ledger(folder, record)
    return [*dict.fromkeys(steps or [_by_hand(folder, record)]), *_more_repairs(record)]


def _for_fault(folder: RunFolder, record: RunRecord, fault: Finding) -> Step | None:
    if fault.symptom == "installation":
        return Step("Find what this machine lacks, then resume the run:", command("doctor"))
    if fault.symptom == "time_out":
        limit = f"FOAM_AGENT_TIME_LIMIT={_time_needed(folder, record)}"
        return Step("Ask for less work, or give it more time:", f"{limit} {command('resume', folder.root)}")
    if record.problem:
        return _for_problem(folder, record, fault)
    if fault.code in _NEEDS_LONGER:
        return Step("Let it run longer:", _follow_up(folder, "run twice as long"))
    if fault.code in _IS_UNSTEADY:
        return Step("Ask again for a transient run, with an end time: this flow may have no steady state.")
    if fault.code == "band_too_wide":
        return Step("Narrow the band on a finer mesh:", _follow_up(folder, "refine the mesh"))
    is_worded = fault.severity == "error" and not record.source_case and fault.symptom in _OF_A_REQUEST
    return Step(_OF_A_REQUEST[fault.symptom]) if is_worded else None


def _for_problem(folder: RunFolder, record: RunRecord, fault: Finding) -> Step | None:
    if fault.code in _IS_UNSTEADY and record.regime and record.regime.steady:
        return _edit(folder, "Follow the flow in time: set `physics: {time: unsteady}`")
    if fault.code in (*_NEEDS_LONGER, "order_lowered") and not record.declined:
        return _edit(folder, f"Try a finer mesh: set `mesh: {{cells: {_more_cells(record)}}}`")
    return _edit(folder, _OF_A_PROBLEM[fault.symptom]) if fault.symptom in _OF_A_PROBLEM else None


def _for_ledger(folder: RunFolder, record: RunRecord) -> Iterator[Step]:
    for entry in record.ledger.open_entries if record.state == "in_doubt" else ():
        if entry.requirement.kind == "output" and entry.requirement.what == "picture":
            yield Step(
                "Look at the results in ParaView:", shlex.join(["paraview", str(folder.case / "case.foam")])
            )
        elif record.problem and entry.where == "the mesh":
            yield _edit(folder, f"Resolve the shape better: set `mesh: {{cells: {_more_cells(record)}}}`")
        elif record.problem:
            yield _edit(folder, "State what is not confirmed")
        else:
            text = "Say what is not confirmed in other words, with its boundary and its unit:"
            yield Step(text, _follow_up(folder, "YOUR WORDS"))


def _by_hand(folder: RunFolder, record: RunRecord) -> Step:
    if record.problem and record.problem.overrides and record.state == "failed":
        return _edit(folder, "Correct or remove the `overrides`")
    if record.problem:
        return _edit(folder, "Mend the cause that is named above")
    if record.state == "in_doubt" and not record.source_case:
        return Step("Ask for the change that is named above:", _follow_up(folder, "YOUR WORDS"))
    return Step(
        "Mend what is named above in the case's files, then solve it again:", command("fix", folder.case)
    )


def _more_repairs(record: RunRecord) -> Iterator[Step]:
    if record.state != "failed" or any(
        each.symptom in ("time_out", "installation") for each in record.findings
    ):
        return
    if record.iterations and len(record.iterations) == record.settings.get("max_iterations"):
        yield Step("Allow more repairs with `--max-iterations`.")
    if record.reasoner == "rules":
        yield Step("Give a language model with `--model`: it can repair faults that the rules do not know.")


def _time_needed(folder: RunFolder, record: RunRecord) -> int:
    """With room to spare. A solve that was stopped for its pace may need far more than its limit."""
    left = live.seconds_left if (live := Live.read(folder)) and not live.steady else None
    return math.ceil(max(10 * record.settings.get("time_limit", 3600), 3 * (left or 0)))


def _more_cells(record: RunRecord) -> int:
    return int(float(f"{4 * record.mesh.cells:.1e}")) if record.mesh else 100_000


def _edit(folder: RunFolder, change: str) -> Step:
    return Step(f"{change} in problem.yaml, then:", command("run", "--problem", folder.problem_file))


def _follow_up(folder: RunFolder, words: str) -> str:
    return command("run", words, "--from", folder.root)


def command(*words: object) -> str:
    return shlex.join(["foam-agent", *map(str, words)])
