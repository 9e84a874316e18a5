"""The Visualization Agent: pictures of a solved case, and the report on any run."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from foam_agent.answers.display_units import Units
from foam_agent.checks.findings import UNCONFINED
from foam_agent.execution.sandbox import can_confine
from foam_agent.openfoam.graphics import find_graphics, provide_graphics
from foam_agent.pictures.agent import (
    RecordedVisualizer,
    draw_pictures,
    undrawn,
    wanted_pictures,
    with_pictures,
)
from foam_agent.pictures.description import DrawnPicture
from foam_agent.pictures.focus import Focus, focus_of
from foam_agent.pictures.rendering import RenderProcess
from foam_agent.pictures.survey import Survey
from foam_agent.report.page import write_report
from foam_agent.runs.record import RunRecord
from foam_agent.runs.values import Assessment, Illustration, Specification
from foam_agent.tasks.artifacts import publish_picture
from foam_agent.tasks.compiler import setup_of
from foam_agent.tasks.progress import announce, announce_setup
from foam_agent.tasks.run import Run, agent_step, unload_knowledge

_PUBLISHED_PICTURES = 4


@contextmanager
def render_process(run: Run, specification: Specification) -> Iterator[RenderProcess]:
    """Started ahead of a local solve, where that takes no core from the solver."""
    settings = run.settings
    with closing(RenderProcess(run.folder.case, run.folder.pictures)) as process:
        has_spare_core = not settings.slurm and (settings.cores or 1) < (os.cpu_count() or 1)
        wanted = settings.pictures and has_spare_core and not specification.dry_run
        if wanted and (graphics := find_graphics(settings.home)):
            unload_knowledge()
            process.start(graphics)
        yield process


@agent_step
def visualizer(
    run: Run,
    specification: Specification,
    solved: Assessment,
    recorded: Sequence[DrawnPicture],
    process: RenderProcess,
) -> Illustration:
    """A replay draws the `recorded` pictures again, and asks nobody."""
    graphics = provide_graphics(run.settings.home, announce_setup)
    settings = run.settings
    if scripted := [each for each in recorded if each.script]:
        settings = settings.model_copy(update={"renderer": scripted[0].renderer})
    focus = focus_of(setup_of(run, specification), solved.quantities) if specification.problem else Focus()
    drawn = draw_pictures(
        Survey(run.case, specification.requirements, focus, Units(run.folder.load().units)),
        RecordedVisualizer(recorded) if recorded else run.visualizer,
        process,
        graphics,
        settings,
        still_changing=solved.verdict is not None and solved.verdict.state != "settled",
    )
    stills = [(each.file, each.caption) for each in drawn if each.file and each.file.suffix == ".png"]
    for file, caption in stills[:_PUBLISHED_PICTURES]:
        publish_picture(run.folder.root / file, caption)
    findings, is_scripted = solved.findings, any(each.picture.kind == "script" for each in drawn)
    if is_scripted and not can_confine(graphics) and UNCONFINED not in findings:
        findings += (UNCONFINED,)
    return Illustration(pictures=tuple(drawn), ledger=with_pictures(solved.ledger, drawn), findings=findings)


def not_drawn(specification: Specification, solved: Assessment, fault: str) -> Illustration:
    drawn = [undrawn(wanted, fault) for wanted in wanted_pictures(specification.requirements)] or [
        undrawn(None, fault)
    ]
    return Illustration(
        pictures=tuple(drawn), ledger=with_pictures(solved.ledger, drawn), findings=solved.findings
    )


def report(run: Run, record: RunRecord) -> None:
    """Neither a full disk nor a chart that fails may hide how the run itself ended."""
    try:
        write_report(run.folder, record)
    except Exception as error:  # noqa: BLE001
        announce("Report", f"The report could not be written: {type(error).__name__}: {error}")
