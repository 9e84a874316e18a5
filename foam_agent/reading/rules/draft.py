"""The requirements read so far, and the numbers on their way to becoming one."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from foam_agent.problem.requirements import Cells, Requirement
from foam_agent.problem.units import Quantity
from foam_agent.protocols import OwnMesh
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.glossary import Subject
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token


@dataclass(frozen=True)
class Fact:
    """A quantity and what it is the value of."""

    clause: Clause
    value: Token
    quantity: Quantity
    subject: Subject
    name: Token | None = None
    """The word that names the subject, unless the unit or an earlier clause tells it."""


@dataclass
class Draft:
    request: str
    template: Template
    is_reshaped: bool = False
    """The request brings its own geometry, so the template's patches may not last."""
    found: list[Requirement] = field(default_factory=list)
    scales: list[tuple[Fact, float]] = field(default_factory=list)
    inferred: set[str] = field(default_factory=set)
    """The quotes of the values whose subject no word names for sure."""
    counted_sides: list[tuple[Cells, str]] = field(default_factory=list)
    """Counts with no axis of their own, each with the quote of the one size that it follows."""
    mesh: OwnMesh | None = None
    incidences: list[Fact] = field(default_factory=list)
    sizes: list[tuple[Fact, list[str]]] = field(default_factory=list)
    """The domain's sizes with their stated axes. They wait for the end: "width" depends on the others."""

    @property
    def is_flat(self) -> bool:
        """The template is 2D, or is to be made so."""
        stated = {each.name for each in self.found if each.kind == "model"}
        return "2D" in stated or (self.template.is_flat and "3D" not in stated)

    def first_axes(self, count: int) -> list[str]:
        """The axes that so many sizes or counts lie along, when the request names none."""
        return list(self.template.plane if count == 2 and not self.is_reshaped else "xyz"[:count])

    def quote(self, *clauses: Clause) -> str:
        return self.quote_tokens(token for clause in clauses for token in clause.tokens)

    def quote_tokens(self, tokens: Iterable[Token]) -> str:
        every = list(tokens)
        own = [token for token in every if not token.is_borrowed and not token.has("comma", "and", "with")]
        start, end = min(each.start for each in own or every), max(each.end for each in own or every)
        return self.request[start:end].strip()

    def axes(self, clause: Clause) -> list[tuple[int, str]]:
        """The signs and axes that a clause names, now accounted for."""
        named = [token for token in clause.tokens if token.meaning.axis]
        for token in named:
            token.used = True
        axes = (token.meaning.axis.replace("up", self.template.vertical) for token in named)
        return list(dict.fromkeys((int(f"{axis[0]}1"), axis[1]) for axis in axes))
