"""What a study asks of its planned case, and the points that this case gives."""

from pathlib import Path
from typing import NamedTuple

from foam_agent.errors import FoamAgentError, RefusedError
from foam_agent.geometry.faces import Geometry
from foam_agent.openfoam.blocks import refuse_too_many
from foam_agent.openfoam.case import Case
from foam_agent.problem.editing import is_path
from foam_agent.reading.changes.alteration import Alteration
from foam_agent.reading.changes.of_case import request_for
from foam_agent.reading.problem.rules import read_by_rules
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.follow_up import AS_IT_IS
from foam_agent.runs.record import RunRecord
from foam_agent.runs.request import clean_request
from foam_agent.settings import Settings
from foam_agent.studies import levels
from foam_agent.studies.binding import changes_of_case, changes_of_problem
from foam_agent.studies.compiled import earlier_problem
from foam_agent.studies.folder import Study
from foam_agent.studies.inheritance import earlier_run
from foam_agent.studies.points import Point, words_of
from foam_agent.studies.scaling import refuse_unscalable


class PlannedPoint(NamedTuple):
    values: Point
    change: Alteration | None
    """None if a value cannot be read. The point's own run then stops with the cause."""


def request_to_measure(quantity: str, origin: Path) -> str:
    """Adds the quantity, unless the earlier run has it."""
    answers = earlier.quantities if (earlier := earlier_run(origin)) else {}
    numbers = [name for name, answer in answers.items() if answer.value is not None]
    return AS_IT_IS if levels.key_among(quantity, numbers) else clean_request(request_for(quantity))


def request_to_plan(study: Study) -> str:
    """A request may leave out what is varied. The first point then completes it."""
    named = {name: value for point in study.points[:1] for name, value in point.items() if not is_path(name)}
    if study.origin or study.problem or study.mesh or not named:
        return study.request
    if (alone := read_by_rules(study.request)).is_complete or not alone.questions:
        return study.request
    whole = f"{study.request}\n{words_of(named)}"
    completed = read_by_rules(whole)
    return whole if completed.is_complete and not completed.for_tutorial else study.request


def planned_points(study: Study, base: RunFolder, case: Case, settings: Settings) -> list[PlannedPoint]:
    """Refuses what the planned case cannot give, before anything is solved."""
    record = base.load()
    if record.state not in ("done", "in_doubt", "refused"):
        raise FoamAgentError(f"The case could not be prepared. {record.message} See {base.report}.")
    if study.kind == "refine" and study.request != AS_IT_IS:
        levels.refuse_unmeasured(study.quantity, record)
    if record.state == "refused":
        raise RefusedError(record.message)
    if study.ratio is None:
        if record.problem:
            changes = changes_of_problem(study.points, earlier_problem(record, case, settings))
        else:
            changes = changes_of_case(study.points, case, record)
        return list(map(PlannedPoint, study.points, changes))
    factors = levels.factors(study.ratio)
    if record.problem:
        _refuse_unrefinable(base, record, factors[-1])
        return [PlannedPoint({"refinement": f"{each:.6g}"}, Alteration(refinement=each)) for each in factors]
    refuse_unscalable(case, factors[-1])
    return [PlannedPoint({"refinement": f"{each:.6g}"}, levels.level_change(case, each)) for each in factors]


def _refuse_unrefinable(base: RunFolder, record: RunRecord, factor: float) -> None:
    geometry = Geometry.model_validate_json(base.survey_file.read_bytes())
    if geometry.is_meshed:
        raise RefusedError("Your own mesh cannot be refined. Give the part as a STEP or STL file.")
    refuse_too_many(
        (record.mesh.cells if record.mesh else 0) * factor ** (3 if geometry.dimensions == "3d" else 2)
    )
