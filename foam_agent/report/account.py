"""What the terminal, the report and the dashboard all say of a run, in the user's terms."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from foam_agent.answers.display_units import Units
from foam_agent.answers.quantity import Quantity
from foam_agent.answers.sequence import with_bands
from foam_agent.build.compiler.regime import MODELS
from foam_agent.checks.findings import Finding, worst_first
from foam_agent.problem.ledger import Assumption, LedgerEntry
from foam_agent.problem.units import find_quantities
from foam_agent.report.conditions import SI_UNITS
from foam_agent.report.measures import restated
from foam_agent.runs.record import RunRecord

_SUBJECTS = {
    "physics.turbulence": "Flow regime",
    "physics.time": "Time",
    "boundaries.pressures": "Stated pressures",
    "boundaries.ambient_pressure": "Ambient pressure",
}
_PARTS = {"Name": "Material", "At": "Place", "From": "Start", "To": "End"}
_SOURCES = {
    "assumed": "assumed by Foam-Agent",
    "derived": "derived from the problem",
    "looked up": "looked up in a property table",
}
_BY_INFLUENCE = (
    "Geometry",
    "Properties",
    "Boundary values",
    "Turbulence",
    "Inlet",
    "Reference",
    "Initial",
    "Gravity",
)
"""What a tutorial may leave to a run, with that first which most often changes an answer."""
_NUMERICAL = ("Solver", "Iterations", "Time step", "Earlier", "system/", "controlDict", "fv")


class Assumed(NamedTuple):
    subject: str
    value: str
    source: str
    matters: bool
    """Whether it is likely to change an answer."""


def answer_label(quantity: Quantity, units: Units) -> str:
    """That of a probe names its place."""
    return restated(quantity.label, units)


def answer_basis(quantity: Quantity, units: Units) -> str:
    """At which iterations a steady solve was read says nothing that its band does not."""
    if quantity.uncertainty and quantity.window_unit == "iterations":
        quantity = quantity.model_copy(update={"window": None, "drift": None})
    return restated(quantity.basis, units)


def in_own_units(record: RunRecord, message: str) -> str:
    """A message about a tutorial's or a user's case keeps the SI units of the files that it speaks of."""
    return restated(message, Units(record.units)) if record.problem else message


def answers_so_far(record: RunRecord) -> str:
    """From the coarser meshes, while a finer one is solved."""
    found = with_bands(record.levels).values() if record.levels else ()
    return answers_line(found, Units(record.units))


def answers_line(quantities: Iterable[Quantity], units: Units) -> str:
    numbers = (each for each in quantities if each.value is not None)
    return "; ".join(f"{answer_label(each, units)}: {units.answer(each)}" for each in numbers)


def verdict_line(record: RunRecord) -> str:
    """The record's message, without the doubt that is listed beneath it anyway."""
    doubts = (finding.message for finding in record.findings if finding.severity == "doubt")
    return in_own_units(record, record.message.removesuffix(next(doubts, "")).strip() or record.message)


def asked(entry: LedgerEntry) -> str:
    """A value of a problem is named by its key. Only the user's own words stand in quotation marks."""
    return entry.key or f'"{entry.requirement.shown}"'


def ledger_line(record: RunRecord, entry: LedgerEntry) -> str:
    is_told = entry.status == "confirmed" or not entry.key
    wanted = "" if is_told else f", wanted as {entry.wanted}"
    return in_own_units(record, f"{asked(entry)}{wanted}: {entry.found}")


def findings_to_show(record: RunRecord) -> list[Finding]:
    """The worst first. An unmet requirement is shown as the ledger's entry."""
    said: set[tuple[str, str]] = set()
    shown = []
    for finding in worst_first(record.findings):
        # Doubts of one kind often end alike, and once is enough.
        first, *rest = re.split(r"(?<=\.) ", finding.message)
        message = " ".join([first, *(each for each in rest if (finding.code, each) not in said)])
        said |= {(finding.code, each) for each in rest}
        if finding.code != "unmet_requirement":
            shown.append(finding.model_copy(update={"message": in_own_units(record, message)}))
    return shown


def assumptions(record: RunRecord) -> list[Assumed]:
    """Those that matter come first."""
    units, listed = Units(record.units), record.ledger.assumptions
    plain = (
        _of_problem(each, units) if each.source in _SOURCES else _of_case(each, units) for each in listed
    )
    alike: dict[tuple[str, str], Assumed] = {}
    for each in plain:
        is_boundary = each.subject.startswith("Boundary “")
        key = ("" if is_boundary else each.subject), each.value
        subject = (
            alike[key].subject + each.subject.replace("Boundary", ",")
            if is_boundary and key in alike
            else each.subject
        )
        alike[key] = each._replace(subject=subject)
    return sorted(alike.values(), key=_rank)


def _rank(assumed: Assumed) -> tuple[bool, int]:
    places = (place for place, start in enumerate(_BY_INFLUENCE) if assumed.subject.startswith(start))
    is_tutorials = assumed.source.startswith("the tutorial")
    return not assumed.matters, next(places, len(_BY_INFLUENCE)) if is_tutorials else len(_BY_INFLUENCE)


def _of_case(assumption: Assumption, units: Units) -> Assumed:
    source = re.sub("^tutorial ", "the tutorial ", assumption.source)
    matters = not assumption.subject.startswith(_NUMERICAL)
    return Assumed(assumption.subject, restated(assumption.value, units), source, matters)


def _of_problem(assumption: Assumption, units: Units) -> Assumed:
    keys = assumption.subject.split(".")
    value, _, reason = assumption.value.removesuffix(")").partition(" (")
    si, number = SI_UNITS.get(keys[-1]), next(iter(find_quantities(value)), None)
    if si and number and (number.start, number.shape) == (0, "scalar") and number.unit in ("", si):
        value = units.value(number.value, si) + value[number.end :]
    if assumption.subject == "physics.turbulence" and value in MODELS:
        value = f"turbulent, with the {value} model"
    # Coordinates mean little without the drawing, and the reason says what they stand for.
    text = reason if value.startswith("[") and reason else f"{value} ({reason})" if reason else value
    matters = assumption.source == "assumed" or assumption.subject == "physics.turbulence"
    subject = _SUBJECTS.get(assumption.subject) or _in_words(keys)
    return Assumed(subject, restated(text, units), _SOURCES[assumption.source], matters)


def _in_words(keys: list[str]) -> str:
    """`boundaries.inlet.profile` is "Profile at inlet", and `regions.oil.fluid.density` "Density of oil"."""
    top, last = keys[0], keys[-1].replace("_", " ").capitalize()
    if top == "boundaries" and keys[2:-1] == ["wind"]:
        return f"Wind profile's {keys[-1]}"
    if top == "boundaries" and len(keys) > 1:
        return (
            f"{'Faces of' if last == 'At' else f'{last} at'} {keys[1]}"
            if len(keys) > 2
            else f"Boundary “{keys[1]}”"
        )
    if top in ("regions", "zones", "answers") and len(keys) > 2:
        is_shape = keys[2] in ("shape", "plus", "minus") and keys[-1] not in (*SI_UNITS, "unit")
        what = "Shape" if is_shape else _PARTS.get(last, last)
        return f"{what} of {keys[1].replace('_', ' ') if top == 'answers' else keys[1]}"
    return last
