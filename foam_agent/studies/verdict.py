"""The result of a study, from the runs of its points."""

from collections.abc import Iterator, Sequence
from functools import partial

from foam_agent.answers.display_units import Units
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.installation import Installation
from foam_agent.reading.changes.alteration import Alteration
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.record import RunRecord
from foam_agent.studies.convergence import Convergence, convergence_of
from foam_agent.studies.folder import StudyFolder
from foam_agent.studies.levels import altered_by_repair, key_of_answer
from foam_agent.studies.plots import plot_convergence, plot_sweep
from foam_agent.studies.result import PointResult, StudyResult, outcome
from foam_agent.studies.scaling import refined_axes


def judge_sweep(folder: StudyFolder, points: Sequence[PointResult]) -> StudyResult:
    state, message = outcome(points, "points")
    if state != "failed" and not any(point.quantities for point in points):
        message += ' There is nothing to plot: ask for a number, as in "Report the drag".'
    plots = plot_sweep(points, folder.root, folder.plots, folder.units(points))
    return StudyResult(
        kind="sweep",
        folder=folder.root,
        state=state,
        message=message,
        points=tuple(points),
        plots=tuple(plots),
    )


def judge_levels(
    folder: StudyFolder,
    points: Sequence[PointResult],
    quantity: str,
    installation: Installation,
    accuracy: float,
) -> StudyResult:
    """Done needs three sound runs, and differences between them that mean something."""
    ended = partial(StudyResult, kind="refine", folder=folder.root, points=tuple(points))
    if unsolved := next((point for point in points if not point.is_solved), None):
        return ended(state="failed", message=f"{outcome(points, 'meshes')[1]} {unsolved.message}")
    runs = [RunFolder(root=folder.root / point.folder) for point in points]
    records, fine, base = [run.load() for run in runs], Case(runs[-1].case, installation), folder.base.load()
    key = key_of_answer(quantity, base.follows.change if base.follows else Alteration(), fine, records[-1])
    if key is None or not all(key in point.quantities for point in points):
        return ended(state="failed", message=f'"{quantity}" did not come back from every mesh.')
    if len({point.cells for point in points} - {None}) < len(points):
        return ended(state="failed", message="Two meshes have the same cells. Give a larger --ratio.")
    solved = [(point.cells or 0, point.quantities[key]) for point in points]
    dimensions = (3 if base.problem.dimensions == "3d" else 2) if base.problem else len(refined_axes(fine))
    found = convergence_of(key, solved, dimensions, accuracy)
    found = found.model_copy(update={"doubts": (*found.doubts, *_doubts_of_runs(points, records))})
    return ended(
        state="in_doubt" if found.doubts else "done",
        message=found.doubts[0] if found.doubts else _statement(found, folder.units(points)),
        convergence=found,
        plots=(plot_convergence(found, folder.plots, folder.units(points)),),
    )


def _doubts_of_runs(points: Sequence[PointResult], records: Sequence[RunRecord]) -> Iterator[str]:
    for point, record in zip(points, records, strict=True):
        if point.state != "done":
            yield f"On {point.cells:,} cells: {point.message}"
        if file := altered_by_repair(record):
            yield f"On {point.cells:,} cells a repair changed {file}, so the levels differ in more than size."


def _statement(found: Convergence, units: Units) -> str:
    order = "" if found.extrapolated is None else f", and converges with order {found.order:.2f}"
    return f"{found.label} is {units.answer(found.answer)} on the finest mesh{order}."
