"""Outputs that name a field and a place, and the reference values of a coefficient."""

import re
from collections.abc import Sequence

from foam_agent.problem.requirements import Boundary, Output, Requirement
from foam_agent.problem.units import find_quantities
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.draft import Draft
from foam_agent.reading.rules.glossary import Meaning
from foam_agent.reading.rules.places import places_in
from foam_agent.reading.rules.tokens import Token, use

_REFERENCE = re.compile(
    r"\b(?:(?:based on|(?:normali[sz]ed|scaled) (?:by|with)) (?:an? |the )?)?"
    r"(?:reference (?P<size>area|length|speed|velocity)|(?P<symbol>Aref|lRef|magUInf)) ?(?:of|is|[=:])? ?",
    re.IGNORECASE,
)
_ENTRIES = {
    "area": "area", "aref": "area", "length": "length", "lref": "length",
    "speed": "speed", "velocity": "speed", "maguinf": "speed",
}  # fmt: skip
_UNITS = {"area": "m^2", "length": "m", "speed": "m/s"}
_TAKES = {"force_coefficients": ("area", "length", "speed"), "nusselt": ("length",)}
_BY_TEMPERATURE = ("hot", "cold")


def read_references(request: str) -> list[Output]:
    """Each as an output of its own, until `with_references` finds what it is a reference for."""
    numbers = {quantity.start: quantity for quantity in find_quantities(request)}
    found = []
    for match in _REFERENCE.finditer(request):
        size, number = _ENTRIES[(match["size"] or match["symbol"]).lower()], numbers.get(match.end())
        if number and number.shape == "scalar" and number.unit in ("", _UNITS[size]) and number.value > 0:
            stated = {"quote": request[match.start() : number.end], f"reference_{size}": number.value}
            found.append(Output.model_validate(stated | {"what": "force_coefficients"}))
    return found


def with_references(found: list[Requirement], references: Sequence[Output]) -> list[Requirement]:
    """An output is repeated under each reference's quote, so that the ledger claims its number."""
    result: list[Requirement] = []
    for requirement in found:
        entries = [f"reference_{size}" for size in _TAKES.get(getattr(requirement, "what", ""), ())]
        given = [
            (each.quote, key, value)
            for each in references
            for key in entries
            if (value := getattr(each, key))
        ]
        stated = requirement.model_copy(update={key: value for _, key, value in given})
        result += [stated, *(stated.model_copy(update={"quote": quote}) for quote, _, _ in given)]
    return result


def boundaries_in(clause: Clause) -> list[Boundary]:
    """ "The hot wall" is one wall, though no patch need bear that name."""
    for token in clause.cued("bluff"):
        token.meaning = token.meaning if token.is_place else Meaning(boundary=Boundary(role="obstacle"))
    found = [place for place in places_in(clause.tokens) if isinstance(place, Boundary)]
    telling = [token for token in clause.tokens if token.text.lower() in _BY_TEMPERATURE and not token.used]
    if telling and found == [Boundary(role="wall")]:
        use(telling)
        return [Boundary(name=token.text.lower()) for token in telling]
    return found


def along_centrelines(clause: Clause, fields: dict[Token, str], draft: Draft) -> list[Output]:
    lines = clause.cued("centreline")
    if not lines or not fields:
        return []
    axes = [token for token in clause.tokens if token.meaning.axis]
    # In "the horizontal velocity on the vertical centreline" the first axis is only a component.
    own = [token for token in axes if not any(each in fields for each in clause.after(token)[:1])]
    ways = {"+up": "vertical", "+x": "horizontal"}
    if any(token.meaning.axis not in ways for token in own):
        return []
    use([*lines, *axes, *fields])
    named = [*ways.values()] if clause.cued("both_ways") else [ways[token.meaning.axis] for token in own]
    return [
        Output.model_validate(
            {"quote": draft.quote(clause), "what": "profile", "field": name, "centreline": way}
        )
        for name in dict.fromkeys(fields.values())
        for way in dict.fromkeys(named) or ["lengthwise"]
    ]


def on_boundaries(clause: Clause, fields: dict[Token, str], draft: Draft) -> list[Output]:
    """ "The mean temperature at the outlet". A peak or a distribution is something else."""
    is_other = clause.cued("peak", "blocker") or any(
        token.text.lower() == "profile" for token in clause.tokens
    )
    if (
        not fields
        or is_other
        or not any(
            (token.meaning.boundary or token.has("bluff")) and not token.used for token in clause.tokens
        )
    ):
        return []
    use([*fields, *clause.cued("mean")])
    return [
        Output(quote=draft.quote(clause), what="average", field=name, boundary=boundary)
        for boundary in boundaries_in(clause)
        for name in dict.fromkeys(fields.values())
    ]
