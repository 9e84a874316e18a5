"""From the pictures that a request wants to files, and to what the ledger says of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from foam_agent.errors import FoamAgentError, PassingError
from foam_agent.openfoam.graphics import Graphics
from foam_agent.pictures.choices import usual_pictures
from foam_agent.pictures.description import DrawnPicture, Picture, Renderer
from foam_agent.pictures.rendering import RenderProcess
from foam_agent.pictures.scripted import draw_scripted
from foam_agent.pictures.survey import NotDrawableError, Survey
from foam_agent.pictures.typed import draw_typed
from foam_agent.pictures.visualizer import Visualizer
from foam_agent.problem.ledger import Ledger, LedgerEntry
from foam_agent.problem.requirements import Output, Requirement
from foam_agent.protocols import FailedScript
from foam_agent.settings import Settings

MAX_PICTURES = 24


@dataclass(frozen=True)
class RecordedVisualizer:
    """Answers as an earlier run's reasoner did, so that a replay draws the same pictures with no model."""

    earlier: Sequence[DrawnPicture]

    def pictures(self, wanted: Output, survey: Survey) -> list[Picture]:
        return [each.picture for each in self.earlier if each.wanted == wanted]

    def picture_script(
        self, wanted: Output, survey: Survey, renderer: Renderer, failures: Sequence[FailedScript]
    ) -> str | None:
        scripts = [each.script for each in self.earlier if each.wanted == wanted and each.script]
        return scripts[0] if scripts and not failures else None


def wanted_pictures(requirements: Sequence[Requirement]) -> list[Output]:
    found = [each for each in requirements if isinstance(each, Output) and each.what == "picture"]
    return [each for index, each in enumerate(found) if each not in found[:index]]


def draw_pictures(
    survey: Survey,
    visualizer: Visualizer,
    process: RenderProcess,
    graphics: Graphics,
    settings: Settings,
    *,
    still_changing: bool,
) -> list[DrawnPicture]:
    """Those that were asked for or else, with no reasoner's help, the usual ones."""
    if not (asked_for := wanted_pictures(survey.requirements)):
        return draw_typed(survey, usual_pictures(survey, still_changing=still_changing), process, graphics)
    typed: list[tuple[Output, Picture]] = []
    others: list[DrawnPicture] = []
    for number, wanted in enumerate(asked_for, start=1):
        try:
            described = _described(wanted, survey, visualizer, MAX_PICTURES - len(typed) - len(others))
            typed += [(wanted, picture) for picture in described if picture.kind != "script"]
            if any(picture.kind == "script" for picture in described):
                renderer = wanted.renderer or settings.renderer
                path, repairs = process.out / f"script-{number}.png", settings.max_picture_repairs
                drawn = draw_scripted(
                    survey, wanted, visualizer, path, graphics, renderer=renderer, repairs=repairs
                )
                others.append(drawn.model_copy(update={"wanted": wanted}))
        except PassingError:
            raise
        except FoamAgentError as error:
            others.append(undrawn(wanted, str(error)))
    outcomes = draw_typed(survey, [picture for _, picture in typed], process, graphics)
    paired = zip(typed, outcomes, strict=True)
    return [drawn.model_copy(update={"wanted": wanted}) for (wanted, _), drawn in paired] + others


def undrawn(wanted: Output | None, fault: str) -> DrawnPicture:
    caption = f"“{wanted.quote}”" if wanted else "The usual pictures"
    return DrawnPicture(picture=Picture(kind="script"), wanted=wanted, caption=caption, fault=fault)


def with_pictures(ledger: Ledger, drawn: Sequence[DrawnPicture]) -> Ledger:
    """A requirement is confirmed only if every picture that it stands for was drawn as asked."""
    return ledger.model_copy(update={"entries": tuple(_entry(entry, drawn) for entry in ledger.entries)})


def _described(wanted: Output, survey: Survey, visualizer: Visualizer, room: int) -> list[Picture]:
    described = visualizer.pictures(wanted, survey)
    if len(described) > room:
        raise NotDrawableError(f"a run draws at most {MAX_PICTURES} pictures")
    if wanted.field and not described:
        return [Picture(field=wanted.field)]
    return described or usual_pictures(survey, still_changing=False)


def _entry(entry: LedgerEntry, drawn: Sequence[DrawnPicture]) -> LedgerEntry:
    if not (own := [each for each in drawn if each.wanted == entry.requirement]):
        return entry
    faults = list(dict.fromkeys(each.fault for each in own if each.fault)) + _left_out(own)
    return entry.model_copy(
        update={
            "status": "unconfirmed" if faults else "confirmed",
            "where": ", ".join(str(each.file) for each in own if each.file),
            "found": "; ".join(faults or (each.caption for each in own)),
        }
    )


def _left_out(own: Sequence[DrawnPicture]) -> list[str]:
    """The times and planes of the requirement that its description has lost."""
    wanted = own[0].wanted
    if wanted is None or any(each.picture.kind == "script" for each in own):
        return []
    times = set(wanted.times) - {each.picture.time for each in own}
    planes = set(wanted.planes) - {each.picture.position for each in own}
    if any(each.picture.animated for each in own):
        times = set()
    return [f"no picture is at {number:g}" for number in sorted(times | planes)]
