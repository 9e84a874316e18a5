"""What a study asks of its planned case, and the points that this case gives."""

from pathlib import Path
from typing import NamedTuple

from foam_agent.errors import FoamAgentError, RefusedError
from foam_agent.openfoam.case import Case
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.follow_up import Alteration
from foam_agent.runs.request import clean_request
from foam_agent.studies import levels
from foam_agent.studies.binding import refuse_unbound
from foam_agent.studies.folder import Study
from foam_agent.studies.inheritance import earlier_run
from foam_agent.studies.points import Point
from foam_agent.studies.scaling import refuse_unscalable

AS_IT_IS = "The same case"


class PlannedPoint(NamedTuple):
    values: Point
    change: Alteration | None = None
    """Given where the values' words do not say it."""


def request_to_measure(quantity: str, origin: Path) -> str:
    """Adds the quantity, unless the earlier run has it."""
    answers = earlier.quantities if (earlier := earlier_run(origin)) else {}
    numbers = [name for name, answer in answers.items() if answer.value is not None]
    return AS_IT_IS if levels.key_among(quantity, numbers) else clean_request(levels.request_for(quantity))


def planned_points(study: Study, base: RunFolder, case: Case) -> list[PlannedPoint]:
    """Refuses what the planned case cannot give, before anything is solved."""
    record = base.load()
    if record.state not in ("done", "in_doubt", "refused"):
        raise FoamAgentError(f"The case could not be prepared. {record.message} See {base.report}.")
    if study.kind == "refine" and study.request != AS_IT_IS:
        levels.refuse_unmeasured(study.quantity, record)
    if record.state == "refused":
        raise RefusedError(record.message)
    if study.ratio is None:
        refuse_unbound(study.points, case, record)
        return [PlannedPoint(point) for point in study.points]
    factors = levels.factors(study.ratio)
    refuse_unscalable(case, factors[-1])
    return [PlannedPoint({"refinement": f"{each:.6g}"}, levels.level_change(case, each)) for each in factors]
