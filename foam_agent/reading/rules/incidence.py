"""An angle of attack, which turns the free stream around an aerofoil, or on a user's own mesh."""

import math

from foam_agent.geometry.incidence import at_incidence
from foam_agent.knowledge.kinds import evidence
from foam_agent.knowledge.vocabulary import term
from foam_agent.problem.requirements import Boundary, BoundaryValue, Requirement, Statement
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.draft import Draft, Fact
from foam_agent.reading.rules.places import AmbiguousError


def note(fact: Fact, clauses: list[Clause], draft: Draft) -> list[Requirement]:
    """Only where it is known which way is up: on a user's mesh, or an aerofoil that has an angle already."""
    template, stream = draft.template, draft.template.start_of("U")
    is_aerofoil = template.tutorial and term("aerofoil") in evidence(template.tutorial)
    is_free = all("freestream" in template.condition("U", patch) for patch in template.driving_patches())
    is_inclined = len(stream) == 3 and stream[0] > abs(stream[1]) > 0 and not stream[2]
    is_template_fit = is_aerofoil and is_free and is_inclined and not draft.is_reshaped
    if not (draft.mesh or is_template_fit) or fact.quantity.shape != "scalar":
        raise AmbiguousError
    draft.incidences.append(fact)
    return []


def with_incidence(found: list[Requirement], draft: Draft) -> list[Requirement]:
    """The stated speed, or else the template's, along the stated angle."""
    if not draft.incidences:
        return found
    fact, quote = draft.incidences[0], draft.quote(draft.incidences[0].clause)
    streams = [each for each in found if isinstance(each, BoundaryValue) and each.field == "U"]
    if (
        len(draft.incidences) > 1
        or len(streams) > 1
        or (draft.mesh and (not streams or streams[0].measure != "value"))
        or any(each.direction or each.value[1:] for each in streams)
    ):
        return [*found, Statement(quote=quote)]
    angle = fact.quantity.value if fact.quantity.unit else math.radians(fact.quantity.value)
    turned = {"boundary": Boundary(role="far_field"), "direction": [math.cos(angle), math.sin(angle), 0.0]}
    if mesh := draft.mesh:
        turned = {"boundary": streams[0].boundary, "direction": at_incidence(mesh.forward, mesh.up, angle)}
    speed = streams[0].value if streams else [math.hypot(*draft.template.start_of("U"))]
    own = BoundaryValue.model_validate({"quote": quote, "field": "U", "value": speed} | turned)
    return [*(each.model_copy(update=turned) if each in streams else each for each in found), own]
