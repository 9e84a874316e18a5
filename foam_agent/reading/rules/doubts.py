"""Two values for one thing contradict each other only if both were surely read."""

from foam_agent.audit.consistency import rivals
from foam_agent.problem.requirements import Requirement, Statement
from foam_agent.reading.rules.draft import Fact


def is_inferred(fact: Fact) -> bool:
    """Whether the number's subject rests on its unit or on a loose word, or a field's place on a default."""
    quantity = fact.quantity
    if fact.name is None or fact.subject.kind == "field":
        return not any(token.is_place or token.meaning.axis for token in fact.clause.tokens)
    if fact.subject.key == "time":
        lead = fact.clause.before(fact.value)[:2]
        return quantity.shape == "scalar" and not any(token.has("until", "from", "every") for token in lead)
    is_loose = quantity.spelled or fact.subject in fact.name.meaning.after
    return not quantity.unit and is_loose and fact.subject.kind not in ("cells", "time")


def without_doubtful_rivals(found: list[Requirement], inferred: set[str]) -> list[Requirement]:
    """Of two values that clash, one whose quote is among the `inferred` is left unread."""
    doubtful = [each for pair in rivals(found) for each in pair if each.quote in inferred]
    return [Statement(quote=each.quote) if each in doubtful else each for each in found]
