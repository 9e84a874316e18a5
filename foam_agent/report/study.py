"""The report of a sweep or a mesh study, and the table that the terminal and the dashboard share with it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from foam_agent.answers.display_units import Units, banded
from foam_agent.answers.quantity import Quantity
from foam_agent.errors import RefusedError
from foam_agent.files import write_atomically
from foam_agent.report import account
from foam_agent.report.advice import Step, command, next_steps
from foam_agent.report.page import Files, as_understood, embedded
from foam_agent.report.templating import templates
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.record import RunRecord
from foam_agent.studies.folder import StudyFolder
from foam_agent.studies.points import words_of
from foam_agent.studies.result import PointResult, StudyResult


class Table(NamedTuple):
    headings: list[str]
    rows: list[tuple[PointResult, list[str]]]


def write_study_report(result: StudyResult) -> None:
    """A full disk must not hide how the study itself ended."""
    with suppress(OSError):
        page = (
            templates()
            .get_template("study_report.html")
            .render(study_contents(result), files=Files(result.folder))
        )
        write_atomically(RunFolder(root=result.folder).report, page.encode(errors="replace"))


def study_contents(result: StudyResult) -> dict[str, object]:
    """The drawing and the assumptions are those of the first point that was solved."""
    folder, units = StudyFolder(root=result.folder), study_units(result)
    first = next(
        (result.folder / point.folder for point in result.points if point.is_solved), folder.base.root
    )
    base, record = _record(folder.base.root), _record(first)
    plots = (embedded(result.folder, Path("plots", plot.name)) for plot in result.plots)
    varied = dict.fromkeys(name for point in result.points for name in point.values)
    return {
        "result": result,
        "requests": study_requests(folder),
        "varied": list(varied),
        "base": base,
        "table": study_table(result.points, units),
        "figures": list(convergence_figures(result, units)),
        "plots": [(plot.stem, source) for plot, source in zip(result.plots, plots, strict=True) if source],
        "steps": study_steps(result),
        "assumed": [each for each in account.assumptions(record) if each.matters] if record else [],
        **(as_understood(RunFolder(root=first), record, units) if record else {"sketch": None}),
    }


def study_requests(folder: StudyFolder) -> list[str]:
    """The user's own words, without the first point or the quantity that the planned case adds to them."""
    with suppress(RefusedError, OSError):
        study, (first, *changes) = folder.load(), folder.base.load().requests
        asked = first if study.origin else study.request or first
        return [asked, *(changes if study.kind == "sweep" else ())]
    return [folder.root.name]


def study_units(result: StudyResult) -> Units:
    return StudyFolder(root=result.folder).units(result.points)


def study_table(points: Sequence[PointResult], units: Units) -> Table:
    """A point whose quantity is in another unit, as a kinematic pressure is, gets another column."""
    answers: dict[tuple[str, str], list[Quantity]] = {}
    for point in points:
        for name, quantity in point.quantities.items():
            if quantity.value is not None:
                answers.setdefault((name, quantity.unit), []).append(quantity)
    shown = {key: units.for_quantity(*found) for key, found in answers.items()}
    varied = list(dict.fromkeys(name for point in points for name in point.values))

    def cells(point: PointResult) -> Iterator[str]:
        yield from (point.values.get(name, "") for name in varied)
        for (name, si), unit in shown.items():
            quantity = point.quantities.get(name)
            yield banded(quantity, unit) if quantity and quantity.unit == si else ""
        yield f"{point.cells:,}" if point.cells else ""

    labels = [
        account.answer_label(answers[key][0], units) + f" ({unit.name})" * bool(unit.name)
        for key, unit in shown.items()
    ]
    return Table([*varied, *labels, "Cells"], [(point, list(cells(point))) for point in points])


def point_line(point: PointResult, units: Units) -> str:
    """Its answers say more than that it is done."""
    answers = account.answers_line(point.quantities.values(), units) if point.state == "done" else ""
    return f"{words_of(point.values)}: {answers or point.message}"


def convergence_figures(result: StudyResult, units: Units) -> Iterator[tuple[str, str]]:
    if (found := result.convergence) is None:
        return
    yield found.label, units.answer(found.answer)
    if found.extrapolated is not None:
        yield "Richardson estimate", units.value(found.extrapolated, found.unit, 6)
        yield "Observed order", f"{found.order:.2f}"
    if found.gci is not None:
        yield "GCI of the fine mesh", f"{found.gci:.3%}"
    yield "Refinement ratios", f"{found.ratios[0]:.3f} and {found.ratios[1]:.3f}"


def study_steps(result: StudyResult) -> list[Step]:
    """Those of the worst point. The others' are in their own reports."""
    going_on = command("resume", result.folder)
    if "interrupted" in (result.state, *(point.state for point in result.points)):
        return [Step("Go on from where it stopped:", going_on)]
    unsound = sorted(
        (point for point in result.points if point.state != "done"), key=lambda each: each.is_solved
    )
    for point in unsound:
        root = result.folder / point.folder
        if (record := _record(root)) and (steps := next_steps(root, record)):
            own = Step(f"For {words_of(point.values)}: {steps[0].text}", steps[0].command)
            changes_the_point = own.command.endswith(command("resume", root))
            return [own, *[Step("Then bring the table up to date:", going_on)] * changes_the_point]
    if result.state == "done":
        return []
    if result.convergence:
        finest, name = result.folder / result.points[-1].folder, result.convergence.quantity
        return [Step("Study finer meshes:", command("refine", finest, "--quantity", name))]
    return [Step("Change what the message names, and start the study again with a new `--out`.")]


def _record(root: Path) -> RunRecord | None:
    with suppress(RefusedError):
        return RunFolder(root=root).load()
    return None
