"""Mending a run that diverges or stops short. The physics stays, and the run never gets shorter."""

import math
import re
from collections.abc import Iterator

from foam_agent.checks.controls import Controls, algorithm_of
from foam_agent.checks.findings import Finding
from foam_agent.checks.named_entries import live_entries
from foam_agent.checks.stored import Start
from foam_agent.checks.timing import estimate_courant
from foam_agent.openfoam import values
from foam_agent.openfoam.case import CONTROL_DICT, SOLUTION, time_folders
from foam_agent.openfoam.changes import Change, Edit, assumed, guessed
from foam_agent.openfoam.closures import TRANSPORTED
from foam_agent.openfoam.expansion import section
from foam_agent.openfoam.inputs import in_region
from foam_agent.openfoam.mesh import SKEWED
from foam_agent.repair.situation import Fixes, Situation

TARGET_COURANT = 0.5
MAX_STEP_CUTS = 3
MAX_EXTENSIONS = 2
_RELAXATION = ((0.3, 0.7), (0.2, 0.5), (0.1, 0.3))
"""For pressure and for the equations, in the order tried."""
_CONVECTION = re.compile(r"div\((?:rho)?[pP]hi,(U|k|epsilon|omega|nuTilda|T|h|e|K|Ekp)\)")
_TO_THE_END = (
    '{ type writeObjects; libs (utilityFunctionObjects); objects (".*");'
    " writeOption autoWrite; writeControl onEnd; }"
)


def stabilise(situation: Situation, _: Finding) -> Fixes:
    """Accuracy is given up last: first-order schemes come only after smaller steps or more relaxation."""
    if Controls.of(situation.case).steady:
        yield _relaxation(situation, *_RELAXATION[0]) + _correctors(situation, 1)
        yield _relaxation(situation, *_RELAXATION[1]) + _correctors(situation, 2)
        yield _robust_schemes(situation)
        yield _relaxation(situation, *_RELAXATION[2])
        return
    cuts = _times_changed(situation, "deltaT")
    if cuts < MAX_STEP_CUTS - 1:
        yield _smaller_step(situation)
    yield _robust_schemes(situation)
    if cuts < MAX_STEP_CUTS:
        yield _smaller_step(situation)


def _times_changed(situation: Situation, entry: str) -> int:
    return sum(isinstance(change, Edit) and change.entry == entry for change in situation.applied())


def _smaller_step(situation: Situation) -> list[Change]:
    """The step is divided by a whole number, so that the same times are reached and written."""
    case, controls = situation.case, Controls.of(situation.case)
    if not controls.step:
        return []
    needed = max(
        (estimate_courant(case, situation.starts) or 0) / TARGET_COURANT, 4 if controls.adaptive else 2
    )
    decade = 10 ** math.floor(math.log10(needed))
    factor = next(digit * decade for digit in (1, 2, 4, 5, 10) if digit * decade >= needed * 0.999)
    settings = {"deltaT": controls.step / factor}
    if controls.adaptive:
        limits = {key: case.number(CONTROL_DICT, key) for key in ("maxCo", "maxAlphaCo")}
        settings |= {key: min(limit / 2, TARGET_COURANT) for key, limit in limits.items() if limit}
    elif controls.write_control == "timeStep" and controls.write_interval and not _counts_steps(situation):
        settings["writeInterval"] = controls.write_interval * factor
    changes: list[Change] = []
    for key, value in settings.items():
        old = case.get(CONTROL_DICT, key)
        if key == "writeInterval":
            reason = "The smaller step keeps the same write times"
            changes.append(Edit(file=CONTROL_DICT, entry=key, value=values.to_text(value), reason=reason))
        else:
            reason = f"{key} goes from {old} to {value:g}, since the run diverged"
            changes.append(situation.numerical(CONTROL_DICT, key, values.to_text(value), reason))
    return changes


def _counts_steps(situation: Situation) -> bool:
    return any(getattr(each, "setting", "") == "write_every_steps" for each in situation.context.requirements)


def _flows(situation: Situation) -> Iterator[tuple[Start, str, str | None]]:
    """Each region with a flow, its fvSolution, and the name of its algorithm's entries there."""
    for start in situation.starts:
        file = in_region("system", start.region, "fvSolution")
        if "U" in start.fields and situation.case.has(file):
            yield start, file, algorithm_of(situation.case, start.region)


def _relaxation(situation: Situation, pressure: float, equations: float) -> list[Change]:
    case = situation.case
    changes: list[Change] = []
    for start, file, algorithm in _flows(situation):
        consistent = values.is_on(case.get(file, f"{algorithm}/consistent"))
        wanted = {f"fields/{start.pressure}": 0.7 if consistent else pressure}
        solved = [name for name in ("U", *TRANSPORTED, "T", "h", "e") if case.get(file, f"solvers/{name}")]
        wanted |= {f"equations/{name}": equations for name in solved}
        for key, factor in wanted.items():
            if (case.number(file, f"relaxationFactors/{key}") or 1) > factor:
                reason = f"{key.partition('/')[2]} is relaxed by {factor:g}, since the run diverged"
                changes.append(situation.numerical(file, f"relaxationFactors/{key}", f"{factor:g}", reason))
    return changes


def _correctors(situation: Situation, count: int) -> list[Change]:
    """On a skewed mesh the pressure's explicit correction can diverge under any relaxation."""
    case = situation.case
    changes: list[Change] = []
    for start, file, algorithm in _flows(situation):
        entry = f"{algorithm}/nNonOrthogonalCorrectors"
        angle = start.mesh.non_orthogonality if start.mesh else 0
        if algorithm and angle > SKEWED and (case.number(file, entry) or 0) < count:
            reason = (
                f"the pressure is corrected, since the run diverged on cells skewed by {angle:.0f} degrees"
            )
            changes.append(situation.numerical(file, entry, str(count), reason))
    return changes


def _robust_schemes(situation: Situation) -> list[Change]:
    changes: list[Change] = []
    for start in situation.starts:
        file = in_region("system", start.region, "fvSchemes")
        for term, scheme in section(situation.case.tree(file), "divSchemes").items():
            if _CONVECTION.fullmatch(term) and "Gauss upwind" not in scheme:
                value = f"{'bounded ' if 'bounded' in scheme else ''}Gauss upwind"
                reason = f"{term} is first-order upwind, which is more diffusive, since the run diverged"
                changes.append(situation.numerical(file, f"divSchemes/{term}", value, reason))
    return changes


def write_final_time(situation: Situation, _: Finding) -> Fixes:
    """The write times stay. Only an interval that wrote nothing, and was not asked for, goes."""
    case, controls = situation.case, Controls.of(situation.case)
    between, duration = controls.time_between_writes, controls.duration
    reason = "The final time must be written"
    stated = situation.stated(CONTROL_DICT, "writeInterval")
    useless = between is None or (duration is not None and between > duration)
    if (stated or not useless) and case.installation.fork == "com" and not case.regions:
        yield [Edit(file=CONTROL_DICT, entry="functions/writeFinalTime", value=_TO_THE_END, reason=reason)]
    if duration and duration > 0 and not stated:
        writes = 1 if useless or not between else math.ceil(duration / between)
        settings = {"writeControl": "adjustableRunTime" if controls.adaptive else "runTime"}
        settings["writeInterval"] = values.to_text(duration / writes)
        yield [
            Edit(file=CONTROL_DICT, entry=key, value=value, reason=reason) for key, value in settings.items()
        ]


def run_to_end(situation: Situation, _: Finding) -> Fixes:
    yield [Edit(file=CONTROL_DICT, entry="stopAt", value="endTime", reason="The run must reach its end time")]


def write_by_time(situation: Situation, _: Finding) -> Fixes:
    """An interval of less than one step was meant as a time."""
    controls = Controls.of(situation.case)
    if (controls.write_interval or 0) > 0:
        value, reason = "adjustableRunTime" if controls.adaptive else "runTime", "writeInterval is a time"
        yield [Edit(file=CONTROL_DICT, entry="writeControl", value=value, reason=reason)]


def start_at_zero(situation: Situation, finding: Finding) -> Fixes:
    """A start time that is left over from a restart, whose fields are gone."""
    case, start = situation.case, Controls.of(situation.case).start
    folder, _, name = (finding.file or "").partition("/")
    if (
        start
        and values.number(folder) == start
        and start not in time_folders(case.root)
        and case.has(f"0/{name}")
    ):
        reason = guessed(f"the run starts from the fields at time 0, since there are none at {start:g}")
        yield [Edit(file=CONTROL_DICT, entry="startTime", value="0", reason=reason)]


def let_settle(situation: Situation, finding: Finding) -> Fixes:
    """A quantity or a balance can still move when the residuals meet loose criteria, or its time is up."""
    case = situation.case
    controls = Controls.of(case)
    is_ours = situation.context.tutorial is not None
    if not controls.duration or not (controls.steady if finding.code.endswith("imbalance") else is_ours):
        return
    if max(time_folders(case.root), default=0.0) < controls.start + 0.999 * controls.duration:
        reason = assumed(f"tighter criteria, since {finding.subject} was still drifting when they were met")
        yield [
            Edit(file=SOLUTION, entry=entry, value=values.to_text(limit / 10), reason=reason)
            for entry, text in live_entries(case.tree(SOLUTION))
            if "residualControl/" in entry
            and (limit := values.number(text))
            and not situation.stated(SOLUTION, entry)
        ]
    elif end := _later_end(situation, controls):
        reason = assumed(
            f"an end time of {end}, since {finding.subject} was still drifting at {controls.end:g}"
        )
        yield [Edit(file=CONTROL_DICT, entry="endTime", value=end, reason=reason)]


def more_iterations(situation: Situation, _: Finding) -> Fixes:
    controls = Controls.of(situation.case)
    if end := _later_end(situation, controls):
        reason = assumed(f"up to {end} iterations, since the run was still converging at {controls.end:g}")
        yield [Edit(file=CONTROL_DICT, entry="endTime", value=end, reason=reason)]


def _later_end(situation: Situation, controls: Controls) -> str | None:
    """Only where the end time is the tutorial's: a user's own, stated or in their case, stays."""
    is_ours = situation.context.tutorial is not None and not situation.stated(CONTROL_DICT, "endTime")
    if is_ours and controls.duration and _times_changed(situation, "endTime") < MAX_EXTENSIONS:
        return values.to_text(controls.start + 4 * controls.duration)
    return None
