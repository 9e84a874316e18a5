"""Set up the function objects that a request's outputs need, and collect their answers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from foam_agent.answers import forces, passages, samples, walls
from foam_agent.answers.gauge import Curve, Gauge, Signal
from foam_agent.answers.quantity import Quantity, answer_doubt
from foam_agent.answers.windows import summarise, unsettled_part
from foam_agent.checks.findings import Finding
from foam_agent.checks.review import last_snapshot
from foam_agent.checks.subject import CannotTellError, Subject
from foam_agent.errors import FoamAgentError
from foam_agent.files import write_csv
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import CONTROL_DICT, Case, time_folders
from foam_agent.openfoam.changes import Change, Edit, apply_changes
from foam_agent.openfoam.expansion import as_text
from foam_agent.openfoam.inputs import is_steady
from foam_agent.problem.parts import unused_name
from foam_agent.problem.requirements import Output, Requirement

FOLDER = "quantities"
_MOST_DRIFT, _MOST_SWING = 0.005, 0.01
"""For a steady value, as shares of its size."""

_GAUGES: dict[str, Callable[[Output, Subject, str], Gauge]] = {
    "forces": forces.forces,
    "force_coefficients": forces.force_coefficients,
    "pressure_drop": passages.pressure_drop,
    "pressure_gradient": passages.pressure_drop,
    "flow_rate": passages.flow_rate,
    "average": passages.average,
    "y_plus": walls.y_plus,
    "wall_heat_flux": walls.wall_heat_flux,
    "nusselt": walls.nusselt,
    "probe": samples.probe,
    "profile": samples.profile,
}
_INSTANTS = ("probe", "profile", "average", "y_plus")
"""What people ask of a transient run without expecting it to stand still."""
_NEAR_ZERO = 0.1
"""Of a field's size."""
_DENSE = 20
"""With fewer samples, the last change spans so much of the run that it says little about the end."""


@dataclass
class Answers:
    quantities: dict[str, Quantity] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)


def gauge_for(output: Output, subject: Subject) -> Gauge:
    """Raises CannotTellError if this case cannot give the output."""
    alike = [each for each in _outputs(subject.requirements) if each.what == output.what]
    position = [_meaning(each) for each in alike].index(_meaning(output)) if alike else 0
    return _GAUGES[output.what](output, subject, output.what + (f"_{position + 1}" if position else ""))


def readings(gauge: Gauge, case: Case) -> Sequence[Signal | Curve]:
    """Raises CannotTellError unless all of them are finite, and reach the last written time."""
    found, end = gauge.read(), max(time_folders(case.root), default=0.0)
    for reading in found:
        columns = [*reading.columns.values()] if isinstance(reading, Curve) else [reading.values]
        last = reading.time if isinstance(reading, Curve) else float(reading.times[-1])
        if not np.isfinite(columns).all():
            raise CannotTellError(f"{reading.label} is not finite")
        if last < end - 1e-5 * abs(end):
            raise CannotTellError(f"{reading.label} ends at {last:g}, but the run at {end:g}")
    return found


def quantity_of(reading: Signal | Curve, case: Case) -> Quantity:
    steady = is_steady(case)
    if isinstance(reading, Signal):
        return summarise(reading, steady=steady)
    return Quantity(
        label=reading.label,
        unit=reading.unit,
        window=(reading.time, reading.time),
        window_unit="iterations" if steady else "s",
        drift=reading.drift,
        note=reading.note,
    )


def set_up_quantities(case: Case, requirements: Sequence[Requirement]) -> list[Change]:
    """Applies the changes, after the case has its mesh and values. The ledger reports what is left out."""
    subject, changes = Subject(case, requirements), []
    for output, gauge in _gauges(subject):
        reason = f'To measure "{output.quote}"'
        edits = [
            Edit(file=CONTROL_DICT, entry=f"functions/{name}", value=as_text(entries), reason=reason)
            for name, entries in gauge.functions.items()
        ]
        with suppress(FoamAgentError):
            changes += apply_changes(case, edits)
    return changes


def collect_quantities(case: Case, requirements: Sequence[Requirement], run_folder: Path) -> Answers:
    """Also writes each one's history or profile, and a table of them all, as CSV files."""
    answers = Answers()
    for output, gauge in _gauges(Subject(case, requirements)):
        with suppress(CannotTellError):
            for reading in readings(gauge, case):
                name = unused_name(reading.name, answers.quantities)
                path = Path(FOLDER, f"{name}.csv")
                quantity = quantity_of(reading, case).model_copy(update={"csv": path})
                write_columns(run_folder / path, _columns(reading, quantity))
                if isinstance(reading, Signal):
                    settles = _expects_steady(output, case, requirements)
                    answers.findings += (
                        _doubts(name, reading, quantity, steady=is_steady(case)) if settles else []
                    )
                    left = unsettled_part(reading, quantity, settles=settles)
                    scale = _scale(output, reading, quantity, case)
                    quantity = quantity.model_copy(update={"unsettled": left, "scale": scale})
                answers.quantities[name] = quantity
    write_table(answers.quantities, run_folder)
    return answers


def write_columns(path: Path, columns: dict[str, Floats]) -> None:
    rows = np.column_stack([*columns.values()]).tolist()
    write_csv(path, [dict(zip(columns, row, strict=True)) for row in rows])


def write_table(quantities: dict[str, Quantity], run_folder: Path) -> None:
    if quantities:
        write_csv(run_folder / f"{FOLDER}.csv", table_of(quantities))


def table_of(quantities: dict[str, Quantity]) -> list[dict[str, object]]:
    return [
        {"name": name, "label": quantity.label}
        | dict(zip(("value", "uncertainty"), quantity.rounded, strict=True))
        | {"unit": quantity.unit, "basis": quantity.basis, "file": str(quantity.csv)}
        for name, quantity in quantities.items()
    ]


def _scale(output: Output, signal: Signal, quantity: Quantity, case: Case) -> float:
    """What the accuracy is a share of. A lift or a probe may be near zero, and 0 K is no guide."""
    if quantity.unit == "K" and (span := _temperature_span(case)):
        return span
    is_force = output.what in ("forces", "force_coefficients")
    return max(abs(quantity.value or 0.0), signal.size * (1 if is_force else _NEAR_ZERO))


def _temperature_span(case: Case) -> float:
    """At least a kelvin, since a flow with one temperature has no span."""
    found = [np.zeros(0)]
    for now in filter(None, (last_snapshot(case, region) for region in case.mesh_regions)):
        with suppress(FoamAgentError):
            found += [now.cells("T").ravel(), now.faces("T").ravel()]
    return max(float(np.ptp(every)), 1.0) if (every := np.concatenate(found)).size else 0.0


def _meaning(output: Output) -> str:
    return output.model_dump_json(exclude={"quote"})


def _outputs(requirements: Sequence[Requirement]) -> list[Output]:
    wanted = (each for each in requirements if isinstance(each, Output) and each.what in _GAUGES)
    return list({_meaning(output): output for output in wanted}.values())


def _gauges(subject: Subject) -> Iterator[tuple[Output, Gauge]]:
    for output in _outputs(subject.requirements):
        try:
            gauge = gauge_for(output, subject)
        except (CannotTellError, FoamAgentError):
            continue
        yield output, gauge


def _columns(reading: Signal | Curve, quantity: Quantity) -> dict[str, Floats]:
    if isinstance(reading, Curve):
        return reading.columns
    abscissa = "time [s]" if quantity.window_unit == "s" else "iteration"
    return {abscissa: reading.times, f"{reading.name} [{reading.unit or 1}]": reading.values}


def _expects_steady(output: Output, case: Case, requirements: Sequence[Requirement]) -> bool:
    """Whoever asks for a drag and gives no end time wants the value at which it settles."""
    if is_steady(case) or any(each.kind == "model" and each.name == "steady" for each in requirements):
        return True
    has_end = any(each.kind == "time_control" and each.setting == "end" for each in requirements)
    return not has_end and output.what not in _INSTANTS


def _doubts(name: str, signal: Signal, quantity: Quantity, *, steady: bool) -> list[Finding]:
    size = max(abs(quantity.value or 0.0), signal.size)
    if len(signal.times) < _DENSE:
        return []
    swing = (quantity.fluctuation or 0.0) / size if steady and size else 0.0
    # A history that only creeps has a spread of less than half its drift.
    if swing > max(_MOST_SWING, abs(quantity.drift or 0.0) / 2):
        fault = f"swings by {swing:.1%} between iterations: the flow may be unsteady"
        return [answer_doubt("quantity_swinging", name, f"{quantity.label} {fault}.")]
    if abs(quantity.drift or 0.0) > _MOST_DRIFT:
        fault = f"still drifts, by {quantity.drift:+.1%} at the end of the run"
        return [answer_doubt("quantity_drifting", name, f"{quantity.label} {fault}.")]
    return []
