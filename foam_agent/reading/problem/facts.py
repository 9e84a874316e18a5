"""The claims of a request, and the account of which have been taken into the problem."""

import math
from collections.abc import Collection

from foam_agent.problem.units import Quantity
from foam_agent.reading.problem.claims import Claim, claims_of
from foam_agent.reading.problem.drafts import MISSING, Value, made_of
from foam_agent.reading.problem.revisions import revised
from foam_agent.reading.problem.vocabulary import vocabulary
from foam_agent.reading.rules.relative_sizes import temperature_gap

Names = Collection[str] | None

_SMALLEST, _LARGEST = 1e-25, 1e15
_LEAST_CENTIPOISE = 0.2
_LOWEST_KELVIN, _LOWEST_BARE_KELVIN = 60, 200


class Facts:
    """Whatever is taken from here is accounted for. The rest is unread."""

    def __init__(self, request: str, *, with_asides: bool = True) -> None:
        """An aside is a value that is said of something else, as in "the skid is 3 m long"."""
        self.request, claims = request, claims_of(request)
        self.has_asides = any(one.name == "aside" for one in claims)
        self.claims = revised(claims, with_asides=with_asides)
        self.questions: list[str] = []
        self.scales: dict[str, Value] = {}
        """The diameter and the height that `10D` and `5H` are multiples of."""
        self.free_scales: list[str] = []
        """Questions that matter only for an answer with a unit, such as the size of a body at a given Re."""
        self._taken: set[Claim] = set(self.find("background"))

    @property
    def left(self) -> list[Claim]:
        return [claim for claim in self.claims if claim not in self._taken]

    def quote(self, claim: Claim) -> str:
        return " ".join(self.request[claim.start : claim.end].split())

    def ask(self, question: str) -> Value:
        if question not in self.questions:
            self.questions.append(question)
        return MISSING

    def find(self, kind: str, *names: str) -> list[Claim]:
        """Looks without taking, among those already taken too."""
        return [claim for claim in self.claims if claim.kind == kind and (claim.name in names or not names)]

    def accept(self, *claims: Claim) -> None:
        self._taken.update(claims)

    def said(self, kind: str, *names: str) -> Value | None:
        """Takes every claim of those names, and gives the name of the first."""
        found = self.find(kind, *names)
        self.accept(*found)
        return Value(found[0].name, quote=self.quote(found[0])) if found else None

    def trait(self, *names: str) -> Value | None:
        return self.said("trait", *names)

    def one_of(self, *names: str) -> Value | None:
        """Of traits that exclude each other."""
        found = {claim.name: self.quote(claim) for claim in self.find("trait", *names)}
        if len(found) > 1:
            self.ask(f"Which is meant: {' or '.join(map(repr, found.values()))}?")
        return self.trait(*names)

    def values(
        self, name: str, owners: Names = None, sides: Names = ("",), measure: str = "", shape: str = "scalar"
    ) -> list[Claim]:
        """Those not yet taken. An empty name among the owners or sides stands for none; None for any."""
        return [
            claim
            for claim in self.left
            if (claim.kind, claim.name, claim.measure) == ("value", name, measure)
            and claim.number
            and claim.number.shape == shape
            and (owners is None or claim.owner in owners)
            and (sides is None or all(side in sides for side in claim.sides or ("",)))
        ]

    def take(
        self, name: str, owners: Names = None, sides: Names = ("",), measure: str = "", shape: str = "scalar"
    ) -> Value | None:
        """The one value of that quantity. Two that differ are asked about."""
        found = self.values(name, owners, sides, measure, shape)
        values = [self.value_of(claim) for claim in found]
        for other in values[1:]:
            if not _same(other.value, values[0].value):
                noun = name.replace("_", " ")
                self.ask(f'"{values[0].quote}" and "{other.quote}" both give a {noun}. Whose is each?')
                return MISSING if shape == "scalar" else Value((math.nan,) * len(other.value))
        return values[0] if values else None

    def value_of(self, claim: Claim) -> Value:
        """Takes the claim. Its value is in SI units: a number, or a tuple of them."""
        assert claim.number
        self.accept(claim)
        number, quote = claim.number, self.quote(claim)
        if doubt := number.doubt or self._doubt(claim.name, number, quote):
            self.ask(doubt)
        least = -_LARGEST if claim.name in vocabulary().groups["signed"] else _SMALLEST
        values = number.values[-1:] if number.shape == "range" and claim.name == "end" else number.values
        if not all(least <= one <= _LARGEST and not 0 < abs(one) < _SMALLEST for one in values):
            self.ask(f'"{quote}" cannot be so. What is meant?')
            unknown = math.nan if number.shape == "scalar" else (math.nan,) * len(number.values)
            return Value(unknown, quote=quote)
        if claim.multiple_of:
            scale = self.scales.get(claim.multiple_of) or self.ask(f'What is "{quote}" a multiple of?')
            return made_of(number.value * scale.value, Value(0, quote=quote), scale)
        is_in_degrees = not number.unit and vocabulary().quantities[claim.name].unit == "rad"
        values = tuple(map(math.radians, number.values)) if is_in_degrees else number.values
        return Value(values[0] if number.shape == "scalar" else values, quote=quote)

    def difference_of(self, claim: Claim) -> Value:
        """Of two temperatures, in kelvin. It has no offset, though its unit may have one."""
        assert claim.number
        return made_of(temperature_gap(claim.number), self.value_of(claim))

    def _doubt(self, name: str, number: Quantity, quote: str) -> str:
        """A number with no unit is in SI, unless there is a likelier unit."""
        if name == "temperature" and number.values == number.written and number.value < _LOWEST_KELVIN:
            return f'Is "{quote}" a temperature in kelvin, or in another unit, or a difference?'
        if number.unit or not any(number.values):
            return ""
        lengths = [one.number for one in self.claims if one.number and one.number.unit == "m"]
        is_thick = bool(lengths) and number.value > _LEAST_CENTIPOISE
        is_unsure = {
            "m": any(one.values != one.written for one in lengths),
            "K": number.value < _LOWEST_BARE_KELVIN,
            "Pa*s": name == "viscosity"
            and (is_thick or not self.find("value", "density", "specific_gravity")),
            "m^2/s": is_thick,
            "Pa": True,
            "rad/s": True,
        }.get(vocabulary().quantities[name].unit)
        return f'What is the unit of "{quote}"?' if is_unsure else ""

    def diameter(self, owners: Names, sides: Names = ("",), or_size: bool = True) -> Value | None:
        """Given as such, as a radius, or as in "a 10 mm pipe"."""
        diameter, radius = self.take("diameter", owners, sides), self.take("radius", owners, sides)
        if diameter and radius and not _same(diameter.value, 2 * radius.value):
            return self.ask(f'"{diameter.quote}" and "{radius.quote}" do not agree. Which is meant?')
        found = diameter or (radius and made_of(2 * radius.value, radius))
        return found or (self.take("size", owners and set(owners) - {""}, sides) if or_size else None)

    def is_taken(self, claim: Claim) -> bool:
        return claim in self._taken

    def asks_for(self, *names: str) -> bool:
        return bool(self.find("wanted", *names))


def _same(one: float | tuple[float, ...], other: float | tuple[float, ...]) -> bool:
    if isinstance(one, tuple) or isinstance(other, tuple):
        return one == other
    return math.isclose(one, other, rel_tol=0.01)
