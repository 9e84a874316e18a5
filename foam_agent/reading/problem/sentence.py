"""A sentence of tokens, and how to look about in it."""

from itertools import takewhile

from foam_agent.problem.unit_names import ELECTRICAL, dimensions_of
from foam_agent.problem.units import Quantity
from foam_agent.reading.problem.tokens import Token
from foam_agent.reading.problem.vocabulary import vocabulary

LABELS = ("quantity", "symbol", "adjective")
DESCRIBING = ("trait", "solid", "measure", "naca", "fluid", "schedule", "grade", "datum")
HEAT_SIDES = {"hot", "cold"}


class Sentence:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.used: set[Token] = set()
        """Labels and measures that belong to a claim."""
        self.owning: set[tuple[Token, str]] = set()
        """Things that have a value of some quantity already."""

    def before(self, token: Token, *ends: str) -> list[Token]:
        """Nearest first, as far as a token of one of those kinds."""
        earlier = self.tokens[: self.tokens.index(token)][::-1]
        return list(takewhile(lambda one: one.kind not in ends, earlier))

    def after(self, token: Token, *ends: str) -> list[Token]:
        return list(takewhile(lambda one: one.kind not in ends, self.tokens[self.tokens.index(token) + 1 :]))

    def has_own_value(self, label: Token) -> bool:
        rest = [one for one in self.after(label) if one.kind != "link" and one.meaning != "of"]
        is_described = rest[1:] and rest[1].kind == "adjective"
        return bool(rest and rest[0].number and named_by(label, rest[0].number) and not is_described)

    def is_asked(self, label: Token) -> bool:
        """Whether it is the first quantity after a word that asks."""
        earlier = self.before(label, "quantity", "number")
        return any(one.kind in ("ask", "plot") for one in earlier) and not self.has_own_value(label)


def can_be(name: str, number: Quantity) -> bool:
    unit = vocabulary().quantities[name].unit
    if name == "accuracy":
        return number.unit == "1"
    if not number.unit:
        return True
    if number.unit in ELECTRICAL:
        return False
    return number.dimensions == dimensions_of(unit) and ("rad" in unit) == ("rad" in number.unit)


def named_by(label: Token, number: Quantity) -> str | None:
    return next((name for name in label.meaning.split() if can_be(name, number)), None)


def thing_of(token: Token) -> str | None:
    """The kind of owner that a token is."""
    if token.kind == "thing":
        return "outlet" if token.meaning == "leaving" else token.meaning
    return {"fluid": "fluid", "solid": "solid", "naca": "airfoil"}.get(token.kind)


def is_result(label: Token) -> bool:
    return vocabulary().quantities[label.meaning.split()[0]].is_result
