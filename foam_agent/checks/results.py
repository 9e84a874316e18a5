"""Whether a run got to its end, and whether the fields that it wrote could be real."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from foam_agent.checks.controls import Controls
from foam_agent.checks.findings import Finding, doubt
from foam_agent.checks.logs import Log
from foam_agent.checks.stored import Start, cell_values, field_names
from foam_agent.openfoam import values
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import CONTROL_DICT, SOLUTION, Case, existing
from foam_agent.openfoam.dialect import thermo_file
from foam_agent.openfoam.dictionary import read_text
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.inputs import in_region

MAX_SPEED = 1e5
MAX_MAGNITUDE = 1e50
MAX_CONTINUITY_ERROR = 0.05
"""In a transient run this is the share of a cell's content that appears or vanishes in one step."""
_PHASE_FRACTION = re.compile(r"alpha\.\w+")


def progress_faults(
    case: Case, log: Log | None, name: str | None, written: float | None, *, strict: bool
) -> Iterator[Finding]:
    """`written` is the last time after the start that has fields on disk.

    Unless `strict`, results from the last fifth of the run will do: a user's interval need not divide it.
    """
    controls = Controls.of(case)
    # A few solvers print no times, and then the written ones are all there is.
    reached = written if log is None or (log.time is None and log.residuals) else log.time
    if reached is None:
        yield _incomplete("no_steps", "The solver took no time step.", name, log)
        return
    slack = max(log.step_size if log else controls.step or 0, 0) * 1.001 + 1e-6 * abs(reached)
    stopped_itself = log.converged or log.stopped_by_condition or log.aborted if log else controls.steady
    if controls.end is not None and reached < controls.end - slack and not stopped_itself:
        yield _incomplete(
            "ended_early", f"The run stopped at {reached:g}, before its end at {controls.end:g}.", name, log
        )
    elif written is None or written < reached - (slack if controls.adaptive else slack / 2):
        last = "no results were written" if written is None else f"the last results are from {written:g}"
        finding = _incomplete("final_time_unwritten", f"The run reached {reached:g}, but {last}.", name, None)
        nearly = written is not None and reached - written <= (reached - controls.start) / 5
        yield finding.model_copy(update={"severity": "warning"}) if nearly and not strict else finding


def _incomplete(code: str, message: str, name: str | None, log: Log | None) -> Finding:
    excerpt = log.excerpt if log else ""
    return Finding(
        code=code, symptom="incomplete", message=message, file=CONTROL_DICT, log=name, excerpt=excerpt
    )


def log_doubts(case: Case, log: Log, name: str | None) -> Iterator[Finding]:
    controls = Controls.of(case)
    if controls.steady:
        return
    if log.continuity.last > MAX_CONTINUITY_ERROR:
        message = f"Mass is not conserved: the last step's continuity error is {log.continuity.last:.2g}."
        yield Finding(
            code="continuity_error", symptom="divergence", severity="doubt", message=message, log=name
        )
    if log.courant.last > 5 and not _has_outer_loop(case) and not controls.adaptive:
        message = f"The run ended at a Courant number of {log.courant.last:.3g}, too high to be accurate."
        yield Finding(
            code="high_courant", symptom="divergence", severity="warning", message=message, log=name
        )


def _has_outer_loop(case: Case) -> bool:
    return (case.number(SOLUTION, "PIMPLE/nOuterCorrectors") or 1) > 1


def field_faults(case: Case, folders: list[Path]) -> Iterator[Finding]:
    for region in case.mesh_regions:
        names = field_names(folders[0] / region)
        for name in names:
            cells = cell_values(case, folders, in_region("", region, name))
            if cells is not None and (fault := _unphysical(case, region, name, cells)):
                message = f"{in_region('', region, name)} at time {folders[0].name} {fault}."
                yield Finding(code="diverged", symptom="divergence", message=message, subject=name)
                return


def missing_results(case: Case, log: Log, folders: list[Path]) -> Iterator[Finding]:
    """A time folder that a full disk or a copy left incomplete still counts as written."""
    solved = {"U" if name in ("Ux", "Uy", "Uz") else name for name in log.residuals}
    for name in sorted(solved & {"U", "p", "p_rgh", "T"}):
        if case.has(f"0/{name}") and not all(existing(folder / name) for folder in folders):
            message = f"{name} was solved for, but is missing from the results at time {folders[0].name}."
            yield Finding(code="missing_result", symptom="incomplete", message=message, subject=name)


def _unphysical(case: Case, region: str, name: str, cells: Floats) -> str | None:
    if not np.isfinite(cells).all():
        return "holds values that are not finite"
    low, high = float(cells.min()), float(cells.max())
    if max(-low, high) > (MAX_SPEED if name.partition(".")[0] == "U" else MAX_MAGNITUDE):
        return f"reaches {max(-low, high):.3g}"
    if _PHASE_FRACTION.fullmatch(name) and (low < -0.1 or high > 1.1):
        return f"runs from {low:.3g} to {high:.3g}, outside 0 to 1"
    if name == "T" and low <= 0 and case.has(thermo_file(case, region)):
        return f"falls to {low:.3g} K"
    return None


def reversed_inlets(start: Start, folder: Path) -> Iterator[Finding]:
    """Where pressure drives a steady flow, only the result shows which way it goes."""
    if not (path := existing(folder / start.region / "phi")):
        return
    flux = Field.read(start.case, path)
    for patch in start.patches:
        through = flux.array(flux.condition(patch).get("value")) if "inlet" in patch.name.lower() else None
        if through is not None and through.sum() > 0.5 * np.abs(through).sum() > 1e-12:
            message = f"The flow leaves the domain through '{patch.name}'."
            yield doubt("outflow_at_inlet", message, start.file("U"), patch.name)


def other_mesh(start: Start, folder: Path) -> Iterator[Finding]:
    """Unless the mesh changes as the run goes, the results have a value for each of its cells."""
    if not start.mesh or any(start.case.root.glob(f"[0-9]*/{start.region or '.'}/polyMesh")):
        return
    for name in field_names(folder / start.region)[:1]:
        cells = cell_values(start.case, [folder / start.region], name)
        if cells is not None and len(cells) not in (1, start.mesh.cell_count):
            message = (
                f"The results are from another mesh: they have {len(cells)} cells, and it has "
                f"{start.mesh.cell_count}. Run the case again."
            )
            yield doubt("stale_results", message, symptom="incomplete")


def missing_processors(folders: list[Path]) -> Iterator[Finding]:
    """Each processor's part of the mesh names the processors beside it."""
    present = {folder.parent.name for folder in folders}
    boundaries = (existing(folder.parent / "constant/polyMesh/boundary") for folder in folders)
    text = "".join(read_text(path) for path in boundaries if path)
    if absent := {f"processor{rank}" for rank in re.findall(r"neighbProcNo\s+(\d+)", text)} - present:
        message = f"The results are decomposed, and those of {', '.join(sorted(absent))} are missing."
        yield Finding(code="missing_result", symptom="incomplete", message=message)


def changed_conditions(start: Start, folder: Path) -> Iterator[Finding]:
    """A fixed value is written back with the results, so they show whether they came from today's inputs."""
    for name, field in start.fields.items():
        source, path = start.case.path(start.file(name)), existing(folder / start.region / name)
        if name not in ("U", "T") or not path or not source.is_file():
            continue
        asked, result = Field.read(start.case, source), Field.read(start.case, path)
        for patch in start.patches:
            conditions = (asked.condition(patch), result.condition(patch))
            given, kept = (values.numbers(str(condition.get("value"))) for condition in conditions)
            fixed = all(condition.get("type") == "fixedValue" for condition in conditions)
            uniform = all(str(condition.get("value")).startswith("uniform") for condition in conditions)
            if fixed and uniform and len(given) == len(kept) and not np.allclose(given, kept, 1e-3, 1e-9):
                message = (
                    f"The results are not from these inputs: they have {field.name} = "
                    f"{values.to_text(kept)} on '{patch.name}', where the case has {values.to_text(given)}."
                )
                yield doubt("stale_results", message, start.file(name), symptom="incomplete")
