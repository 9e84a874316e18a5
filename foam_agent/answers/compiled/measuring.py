"""Sets up the function objects of a problem's answers, and reads each answer when the solve is over."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from foam_agent.answers.compiled import fills, friction, heat, loads, samples
from foam_agent.answers.compiled.cross_checks import cross_check
from foam_agent.answers.compiled.heat_doubts import heat_doubts
from foam_agent.answers.compiled.meter import MeshedProblem, Meter, function, over_cells
from foam_agent.answers.compiled.radiation import with_radiation
from foam_agent.answers.compiled.reattachment import reattachment
from foam_agent.answers.compiled.regions import thermal_meter
from foam_agent.answers.measuring import FOLDER, Answers, write_columns
from foam_agent.answers.quantity import Quantity, answer_doubt
from foam_agent.answers.settling import Settling, period_of, settling
from foam_agent.build.compiler.setup import Setup
from foam_agent.checks.subject import CannotTellError
from foam_agent.errors import FoamAgentError
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.changes import Change, NewFile
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.writing import Entries, entries_text
from foam_agent.problem.file import ProblemRefusedError

STOP_FILE = "settled"
"""The solver writes its fields and ends when a file of this name appears in the case."""
FLOW, WAKE = "_flow", "_wake"
"""Meters that no one asked for. They keep a solve going whose answers settle before the flow does."""

_METERS: dict[str, Callable[[str, Any, MeshedProblem], Meter]] = {
    "pressure_drop": samples.pressure_drop,
    "flow_rate": fills.flow,
    "mass_flow_rate": fills.flow,
    "centroid": fills.centroid,
    "power": loads.power,
    "probe": samples.probe,
    "mean": samples.statistic,
    "maximum": samples.statistic,
    "minimum": samples.statistic,
    "force": loads.force,
    "torque": loads.torque,
    "drag_coefficient": loads.coefficient,
    "lift_coefficient": loads.coefficient,
    "strouhal": loads.oscillation,
    "period": loads.oscillation,
    "reattachment": reattachment,
    "wall_shear": friction.wall_shear,
    "friction_factor": friction.friction_factor,
}
_STILL = 1e-4
"""A swing under this share of a signal's size is noise, whose period means nothing."""


def meshed(setup: Setup, case: Case) -> MeshedProblem:
    if (mesh := PolyMesh.of(case)) is None:
        raise FoamAgentError("The case has no mesh to measure on")
    return MeshedProblem(setup, case, mesh)


def meters_of(on: MeshedProblem) -> dict[str, Meter]:
    answers = on.setup.problem.answers
    if on.parts:
        return {name: thermal_meter(name, one, on, _METERS.get(one.type)) for name, one in answers.items()}
    return {name: _METERS[answer.type](name, answer, on) for name, answer in answers.items()}


def guards_of(on: MeshedProblem) -> dict[str, Meter]:
    if on.parts:
        of_heat = heat.guards(on)
        fluids = [part for part in on.parts if part.setup.is_fluid]
        of_flow = {name: meter.within(part) for part in fluids[:1] for name, meter in guards_of(part).items()}
        flow = of_flow.get(FLOW, next(iter(of_heat.values())))
        return of_flow | of_heat | {FLOW: heat.with_least_speed(flow, fluids[0]) if fluids else flow}

    regime = on.setup.regime
    guards = {FLOW: Meter({FLOW: over_cells("sumMag", "U")}, on.history(FLOW, lambda rows: rows.sum(axis=1)))}
    return guards | ({WAKE: loads.side_force(WAKE, on)} if regime.drive.body and not regime.steady else {})


def measuring_changes(setup: Setup, case: Case) -> list[Change]:
    on = meshed(setup, case)
    stop: Entries = {"file": f'"<case>/{STOP_FILE}"', "action": "writeNow"}
    functions = {"_settled": function("abort", stop, "utilityFunctionObjects")}
    owners: dict[str, str] = {}
    for name, meter in (meters_of(on) | guards_of(on)).items():
        # A pressure drop `dp` is read from `dp_from` and `dp_to`, which another answer must not replace.
        for key in (key for key in meter.functions if not key.startswith("_")):
            if owners.setdefault(key, name) != name:
                cause = f"both it and '{owners[key]}' are measured under the name '{key}'. Rename one."
                raise ProblemRefusedError(cause, "answers", name)
        functions |= meter.functions
    text = f"{case.text(CONTROL_DICT)}\n{entries_text({'functions': functions})}"
    return [NewFile(file=CONTROL_DICT, text=text, reason="To measure the answers")]


def reading_of(meter: Meter, setup: Setup) -> tuple[Settling, float]:
    """The answer as it stands, and the size against which its error counts. Raises CannotTellError."""
    times, values = meter.history()
    if not np.isfinite(values).all():
        raise CannotTellError("it is not finite")
    regime = setup.regime
    found = settling(times, values, steady=regime.steady)
    if meter.from_period:
        cycle = period_of(times, values, 0.9 if regime.end_time else 0.5)
        if cycle is None or np.ptp(values[times >= cycle.window[0]]) < _STILL * meter.size():
            raise CannotTellError("the flow shows no lasting oscillation, or too few cycles of one")
        value = meter.from_period(cycle.value)
        error = abs(value) * cycle.error / cycle.value
        return Settling(value, error, cycle.window, growth=found.growth), abs(value)
    if regime.steady and regime.gas and regime.gas.has_shocks:
        # A trembling shock makes a history wander, and a short stretch of that looks like an endless creep.
        most = 1.5 * float(np.ptp(values[len(values) // 2 :]))
        found = replace(found, error=min(found.error, most), hidden=min(found.hidden, most))
    if meter.is_at_end:
        found = Settling(float(values[-1]), 0.0, (float(times[-1]),) * 2)
    elif regime.end_time and not found.swing:
        # The user has named the time at which the answer is wanted.
        found = Settling(found.value, 0.0, found.window)
    return found, max(0 if meter.offset is None else abs(found.value - meter.offset), meter.size())


def collect_answers(setup: Setup, case: Case, run_folder: Path) -> Answers:
    """Also writes each one's history."""
    answers, steady = Answers(), setup.regime.steady
    on = meshed(setup, case)
    answers.findings.extend(heat_doubts(on))
    for name, meter in meters_of(on).items():
        try:
            found, size = reading_of(meter, setup)
        except CannotTellError as error:
            message = f"{meter.label} could not be measured: {error}."
            answers.findings.append(answer_doubt("no_answer", name, message))
            continue
        path = Path(FOLDER, f"{name}.csv")
        heading = "signal" if meter.from_period else f"{name} [{meter.unit or 1}]"
        times, values = meter.history()
        write_columns(run_folder / path, {"iteration" if steady else "time [s]": times, heading: values})
        answers.quantities[name] = Quantity(
            label=meter.label,
            value=found.value,
            unit=meter.unit,
            window=found.window,
            window_unit="iterations" if steady else "s",
            fluctuation=found.fluctuation,
            unsettled=min(found.error, size),
            bias=fills.curvature_bias(meter, setup, found.value),
            scale=None if size == abs(found.value) else size,
            reference=meter.reference,
            note="; ".join(filter(None, [meter.note, meter.found()])),
            cross_check=cross_check(setup.problem.answers[name], setup),
            csv=path,
        )
    quantities, findings = with_radiation(on, answers.quantities)
    return Answers(quantities, [*answers.findings, *findings])
