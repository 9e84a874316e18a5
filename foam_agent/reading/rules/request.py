"""All that binding one claim may need to know of the rest."""

from dataclasses import dataclass, field

from foam_agent.problem.requirements import Requirement
from foam_agent.protocols import OwnMesh
from foam_agent.reading.rules.claims import Claim
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token


@dataclass
class Request:
    template: Template
    mesh: OwnMesh | None
    geometry: list[Requirement]
    clauses: list[Clause] = field(default_factory=list)
    options: list[Requirement] = field(default_factory=list)
    """What is asked for in words alone: models, switches and outputs."""
    claims: list[Claim] = field(default_factory=list)
    bound: list[Requirement] = field(default_factory=list)
    """What the clauses before this one came to."""

    @property
    def is_reshaped(self) -> bool:
        """The request brings its own geometry, so the template's patches may not last."""
        return any(each.kind in ("domain", "body", "free_shape", "mesh_file") for each in self.geometry)

    @property
    def has_body(self) -> bool:
        return any(each.kind == "body" for each in self.geometry)

    @property
    def is_flat(self) -> bool:
        """The template is 2D, or is to be made so."""
        return self.asks_for("2D") or (self.template.is_flat and not self.asks_for("3D"))

    @property
    def is_steady(self) -> bool:
        return self.template.is_steady or self.asks_for("steady")

    @property
    def names_tutorial(self) -> bool:
        """By a name that is no ordinary word, or by its name and its solver's."""
        tutorial, said = self.template.tutorial, " ".join(each.text for each in self.tokens)
        if not tutorial or self.is_reshaped or tutorial.name not in said:
            return False
        return not tutorial.name.islower() or tutorial.solver.lower() in said.lower()

    @property
    def tokens(self) -> list[Token]:
        return [token for clause in self.clauses for token in clause.tokens]

    def asks_for(self, model: str) -> bool:
        return any(each.kind == "model" and each.name == model for each in self.geometry + self.options)

    def claims_on(self, *subjects: str) -> list[Claim]:
        """By a subject's kind or its id."""
        return [each for each in self.claims if each.subject.kind in subjects or each.subject.id in subjects]

    def first_axes(self, count: int) -> list[str]:
        """The axes that so many sizes or counts lie along, when the request names none."""
        return list(self.template.plane if count == 2 and not self.is_reshaped else "xyz"[:count])

    def axes(self, clause: Clause) -> list[tuple[int, str]]:
        """The signs and axes that a clause names, now accounted for."""
        named = (token.meaning.axis.replace("up", self.template.vertical) for token in clause.take("axis"))
        return list(dict.fromkeys((int(f"{axis[0]}1"), axis[1]) for axis in named))
