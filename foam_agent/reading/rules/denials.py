"""Negations and contrasts. The few that have a sure meaning are read; any other puts its clause in doubt."""

from itertools import takewhile

from foam_agent.problem.requirements import MaterialProperty, Model, Requirement, TimeControl
from foam_agent.reading.claims import REPLACING
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.draft import Draft
from foam_agent.reading.rules.glossary import cue
from foam_agent.reading.rules.tokens import Token, use

_OPPOSITES = {
    "turbulent": "laminar",
    "laminar": "turbulent",
    "steady": "transient",
    "transient": "steady",
    "compressible": "incompressible",
    "incompressible": "compressible",
}
_ABSENT = {"g": [0.0, 0.0, 0.0], "sigma": [0.0], "mu": [0.0]}


def denials(clauses: list[Clause], draft: Draft) -> list[Requirement]:
    found: list[Requirement] = []
    for index, clause in enumerate(clauses):
        _pass_over_former_choice(clause, clauses)
        for token in clause.cued("negation", "contrast"):
            if token.used or _as_limit(token, clause):
                continue
            read = _denial(token, clause, clauses, draft)
            clause.doubt |= read is None
            found += read or []
            for item in clauses[index + 1 :]:
                # "Without gravity and turbulence" may well deny both.
                if (
                    item.joint != "and"
                    or item.anchor
                    or item.cued("negation")
                    or len(_matter(item.tokens)) != 1
                ):
                    break
                item.doubt |= not any(each.text.lower().startswith(("us", "run")) for each in item.tokens)
        clause.doubt |= any(not token.used for token in clause.cued("blocker"))
    return found


def without_former_values(sentence: list[Token]) -> list[Token]:
    """Of "2 m/s instead of 1 m/s" only the first number is asked for."""
    dropped = [
        token
        for new, word, old in zip(sentence, sentence[1:], sentence[2:], strict=False)
        if new.quantity and old.quantity and REPLACING.fullmatch(word.text)
        for token in (word, old)
    ]
    return [token for token in sentence if token not in dropped]


def _matter(tokens: list[Token]) -> list[Token]:
    return [
        token
        for token in tokens
        if _is_turbulence(token) or not (token.is_glue or token.has("comma", "and", "with", "instead"))
    ]


def _is_turbulence(token: Token) -> bool:
    return token.text.lower().startswith("turbulence") and not token.subjects


def _as_limit(token: Token, clause: Clause) -> bool:
    """Turn "not more than" into "at most"."""
    following = _matter(clause.after(token))[:1]
    if not token.has("negation") or not following or not following[0].has("above"):
        return False
    token.meaning, following[0].meaning = cue("filler"), cue("at_most")
    return True


def _pass_over_former_choice(clause: Clause, clauses: list[Clause]) -> None:
    """In "switch from k-epsilon to k-omega" the first is what is left behind."""
    for token in clause.tokens:
        is_former = token.meaning.model and any(each.has("from") for each in clause.before(token)[:1])
        if is_former and any(each.has("to") for each in clause.after(token)) and _has_rival(token, clauses):
            token.used = True


def _has_rival(token: Token, clauses: list[Clause]) -> bool:
    """Whether the sentence names something else of the same sort."""

    def sort(each: Token) -> object:
        meaning = each.meaning
        unit = each.quantity and ("quantity", each.quantity.unit)
        return (
            unit
            or (meaning.model and meaning.model[0])
            or bool(meaning.phase)
            or (meaning.condition and "type")
        )

    others = (each for clause in clauses for each in clause.tokens if each is not token and not each.used)
    return bool(sort(token)) and any(sort(each) == sort(token) for each in others)


def _has_opposite(token: Token, clause: Clause, clauses: list[Clause]) -> bool:
    """In "to the left, not to the right" the denial only repeats the direction that was given."""
    opposite = token.meaning.axis.translate(str.maketrans("+-", "-+"))
    earlier = [each for one in clauses[: clauses.index(clause)][-1:] for each in one.tokens]
    is_bare = len([each for each in _matter(clause.tokens) if not each.has("negation", "contrast")]) == 1
    return bool(opposite) and is_bare and any(each.meaning.axis == opposite for each in earlier)


def _scope(word: Token, clause: Clause) -> list[Token]:
    """What a denial governs. In "not laminar: use k-epsilon" it ends at the colon."""
    following = clause.after(word)
    own = _matter(list(takewhile(lambda token: not token.has("colon", "open"), following)))
    return own if own and (own[0].meaning.model or _is_turbulence(own[0])) else _matter(following)


def _denial(word: Token, clause: Clause, clauses: list[Clause], draft: Draft) -> list[Requirement] | None:
    after, before = _scope(word, clause), _matter(clause.before(word))
    denied = next(iter(after or before), None)
    if not denied:
        return None
    is_alone = len(after) <= 1 or word.has("contrast") or after[1].has("at", "with")
    is_choice = word.has("contrast") or (is_alone and word.text.lower() == "not" and not denied.quantity)
    if is_choice and after and (_has_rival(denied, clauses) or _has_opposite(denied, clause, clauses)):
        use((word, denied))
        denied.meaning = cue("denied")
        return []
    read = _absence(denied, draft.quote_tokens((word, denied))) if word.has("negation") and is_alone else None
    if read is None or (not after and len(before) > 1 and before[1].has("negation")):
        return None
    use((word, denied))
    return [read]


def _absence(denied: Token, quote: str) -> Requirement | None:
    aspect, name = denied.meaning.model or (
        ("turbulence", "turbulent") if _is_turbulence(denied) else ("", "")
    )
    if name in _OPPOSITES:
        return Model.model_validate({"quote": quote, "aspect": aspect, "name": _OPPOSITES[name]})
    if denied.meaning.adaptive == "1":
        return TimeControl(quote=quote, setting="adaptive", value=0)
    absent = next((subject.name for subject in denied.subjects if subject.name in _ABSENT), None)
    return MaterialProperty(quote=quote, name=absent, value=_ABSENT[absent]) if absent else None
