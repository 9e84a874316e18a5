"""The three runs of a mesh-convergence study: what each changes, and what is read from it."""

import math
import re
from collections.abc import Iterator, Sequence

from foam_agent.answers.measuring import gauge_for, readings
from foam_agent.checks.controls import Controls
from foam_agent.checks.named_entries import live_entries
from foam_agent.checks.subject import CannotTellError, Subject
from foam_agent.errors import RefusedError
from foam_agent.meshing.specification import of_kind
from foam_agent.openfoam import values
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.changes import Edit, assumed
from foam_agent.openfoam.inputs import in_region
from foam_agent.problem.requirements import Output, TimeControl
from foam_agent.reading.changes.alteration import Alteration
from foam_agent.runs.record import RunRecord
from foam_agent.studies.convergence import LEAST_RATIO

DEFAULT_RATIO = 1.5
_LARGEST_RATIO = 4
_RESIDUAL, _DIGITS = 1e-7, 10
_STEADY_CRITERION = re.compile(r"SIMPLE/residualControl/[^/]+")
_SOLVER_TOLERANCE = re.compile(r"solvers/[^/]+/tolerance")
_ALTERS_THE_ERROR = ("fvSchemes", "MeshDict", "turbulenceProperties", "momentumTransport")


def factors(ratio: float) -> list[float]:
    """How many times finer each level is than the run's own mesh, coarsest first."""
    if not (ratio > 0 and LEAST_RATIO <= round(max(ratio, 1 / ratio), 6) <= _LARGEST_RATIO):
        raise RefusedError(
            f"The ratio must lie between {LEAST_RATIO} and {_LARGEST_RATIO}, or between their inverses"
        )
    return sorted((1, ratio, ratio**2))


def level_change(case: Case, factor: float) -> Alteration:
    """Only the mesh may tell the levels apart, so the other errors shrink with it or are made negligible."""
    return Alteration(
        requirements=tuple(time_controls(Controls.of(case), factor)),
        refinement=factor,
        edits=(*tighter_tolerances(case, _RESIDUAL), *longest_step(case, factor)),
    )


def time_controls(controls: Controls, factor: float) -> Iterator[TimeControl]:
    if not (controls.duration and controls.step):
        return
    if controls.steady:
        # Relaxed iterations spread a change as diffusion does, so their number goes as the square.
        end = controls.start + controls.duration * math.ceil(2 * max(factor, 1) ** 2)
        yield TimeControl(quote=f"up to {end:g} iterations", setting="end", value=end)
    elif not controls.adaptive:
        period = controls.time_between_writes or controls.duration
        writes = controls.duration / period
        span = period if math.isclose(writes, round(writes)) else controls.duration
        step = span / math.ceil(span / controls.step * factor - 1e-9)
        yield TimeControl(
            quote=f"a time step of {step:.6g} s, in step with the cells", setting="step", value=step
        )


def longest_step(case: Case, factor: float) -> list[Edit]:
    """An adaptive step follows the cells by its Courant limit, unless it is held at its upper bound."""
    if factor == 1 or not (Controls.of(case).adaptive and (bound := case.number(CONTROL_DICT, "maxDeltaT"))):
        return []
    reason = "The longest time step follows the cells"
    return [Edit(file=CONTROL_DICT, entry="maxDeltaT", value=values.to_text(bound / factor), reason=reason)]


def tighter_tolerances(case: Case, residual: float) -> Iterator[Edit]:
    reason = assumed("tight tolerances, so that the levels differ by their meshes alone")
    if (case.number(CONTROL_DICT, "writePrecision") or 0) < _DIGITS:
        yield Edit(file=CONTROL_DICT, entry="writePrecision", value=str(_DIGITS), reason=reason)
    for file in (in_region("system", region, "fvSolution") for region in case.mesh_regions):
        for entry, text in live_entries(case.tree(file)):
            for pattern, limit in ((_STEADY_CRITERION, residual), (_SOLVER_TOLERANCE, residual / 1000)):
                is_loose = pattern.fullmatch(entry) and (values.number(text) or 0) > limit
                if is_loose and case.dictionary(file).find(entry.rpartition("/")[0]):
                    yield Edit(file=file, entry=entry, value=values.to_text(limit), reason=reason)


def key_among(name: str, quantities: Sequence[str]) -> str | None:
    spelt = re.sub(r"[\s_-]+", "_", name.strip()).lower().removeprefix("the_")
    return next((key for key in quantities if key.lower() == spelt), None)


def refuse_unmeasured(name: str, base: RunRecord) -> None:
    stated = base.follows.change.requirements if base.follows else ()
    outputs = [each for each in of_kind(Output, stated) if each.what not in ("picture", "profile")]
    is_asked = outputs or (base.follows and base.follows.change.answers)
    if not is_asked or any(each.kind not in ("output", "case_kind") for each in stated):
        raise RefusedError(
            f'"{name}" is not a number that can be measured. '
            'Give one such as pressure_drop, drag or "pressure at (0.1, 0.2)".'
        )
    if unmet := [entry for entry in base.ledger.open_entries if entry.requirement in outputs]:
        raise RefusedError(f'"{name}" cannot be measured in this case: {unmet[0].found}.')


def key_of_answer(name: str, change: Alteration, case: Case, record: RunRecord) -> str | None:
    """Of an output's several numbers, such as a velocity's components: the one named, or else the largest."""
    labels = {each.label for key, each in record.quantities.items() if key in change.answers}
    asked = change.requirements or change.answers
    for output in of_kind(Output, change.requirements):
        try:
            labels |= {
                each.label for each in readings(gauge_for(output, Subject(case, record.requirements)), case)
            }
        except CannotTellError:
            continue
    found = {key: each for key, each in record.quantities.items() if each.label in labels or not asked}
    numbers = {key: abs(each.value) for key, each in found.items() if each.value is not None}
    return key_among(name, list(numbers)) or (
        max(numbers, key=numbers.__getitem__) if asked and numbers else None
    )


def altered_by_repair(record: RunRecord) -> str | None:
    """A file whose repair makes this level another discretisation than the others."""
    files = (change.file for repair in record.repairs for change in repair.changes)
    return next((file for file in files if file.endswith(_ALTERS_THE_ERROR)), None)
