"""The Visualization Agent: pictures of a solved case, and the report on any run."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

from prefect.logging import get_run_logger

from foam_agent.checks.findings import UNCONFINED
from foam_agent.errors import FoamAgentError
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
from foam_agent.pictures.rendering import RenderProcess
from foam_agent.pictures.survey import Survey
from foam_agent.pictures.visualizer import Visualizer
from foam_agent.reading.model.client import ModelClient
from foam_agent.reading.model.visualizer import ModelVisualizer
from foam_agent.reading.rules.pictures import RulesVisualizer
from foam_agent.report.page import write_report
from foam_agent.runs.record import RunRecord
from foam_agent.tasks.artifacts import publish_picture
from foam_agent.tasks.interruption import stop_if_interrupted
from foam_agent.tasks.outage import leaving_on_outage
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run, agent_step, unload_knowledge

_PUBLISHED_PICTURES = 4


@contextmanager
def render_process(run: Run) -> Iterator[RenderProcess]:
    """Started ahead of a local solve, where that takes no core from the solver."""
    settings = run.settings
    with closing(RenderProcess(run.folder.case, run.folder.pictures)) as process:
        has_spare_core = not settings.slurm and (settings.cores or 1) < (os.cpu_count() or 1)
        wanted = settings.pictures and has_spare_core and not run.folder.load().dry_run
        if wanted and (graphics := find_graphics(settings.home)):
            unload_knowledge()
            process.start(graphics)
        yield process


def visualize(run: Run, process: RenderProcess) -> None:
    """Whatever goes wrong with the pictures, the solved run is kept."""
    with run.folder.updating() as record:
        record.stage = "visualizer"
    try:
        with leaving_on_outage():
            drawn = visualizer(run, process)
    except Exception as error:  # noqa: BLE001
        stop_if_interrupted()
        fault = str(error) if isinstance(error, FoamAgentError) else f"{type(error).__name__}: {error}"
        drawn = [undrawn(wanted, fault) for wanted in wanted_pictures(record.requirements)] or [
            undrawn(None, fault)
        ]
    with run.folder.updating() as record:
        record.stage, record.pictures, record.ledger = "", drawn, with_pictures(record.ledger, drawn)
        record.finished_stages.append("visualizer")
    announce("Pictures", f"{sum(each.file is not None for each in drawn)} of {len(drawn)} drawn")


@agent_step
def visualizer(run: Run, process: RenderProcess) -> list[DrawnPicture]:
    with run.timed("pictures") as record:
        graphics = provide_graphics(run.settings.home, partial(announce, "Set-up"))
        settings = run.settings
        if scripted := [each for each in record.pictures if each.script]:
            settings = settings.model_copy(update={"renderer": scripted[0].renderer})
        drawn = draw_pictures(
            Survey(run.case, record.requirements),
            _reasoner(run, record),
            process,
            graphics,
            settings,
            still_changing=record.verdict is not None and record.verdict.state != "settled",
        )
        is_scripted = any(each.picture.kind == "script" for each in drawn)
        if is_scripted and not can_confine(graphics) and UNCONFINED not in record.findings:
            record.findings.append(UNCONFINED)
    stills = [(each.file, each.caption) for each in drawn if each.file and each.file.suffix == ".png"]
    for file, caption in stills[:_PUBLISHED_PICTURES]:
        publish_picture(run.folder.root / file, caption)
    return drawn


def report(run: Run, record: RunRecord) -> None:
    """A full disk must not hide how the run itself ended."""
    try:
        write_report(run.folder, record)
    except OSError as error:
        get_run_logger().warning("The report could not be written: %s", error)


def _reasoner(run: Run, record: RunRecord) -> Visualizer:
    if record.pictures:
        return RecordedVisualizer(record.pictures)
    if run.settings.model:
        return ModelVisualizer(ModelClient(run.settings, run.folder.exchanges))
    return RulesVisualizer()
