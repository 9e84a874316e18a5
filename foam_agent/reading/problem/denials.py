"""What a sentence takes back, so that it makes no claim."""

import re
from itertools import pairwise

from foam_agent.reading.problem.tokens import Token, span_of
from foam_agent.reading.problem.vocabulary import vocabulary

TURBULENCE_MODELS = ("kOmegaSST", "kOmega", "kEpsilon", "realizableKE", "SpalartAllmaras")

_BLAND = re.compile(
    r"(?:\W|\b(?:an?|the|any|all|at|as|be|been|is|it|to|do|of|on|in|for|with|there|really|very|yet"
    r"|need|want|use|using|have|include|consider|model|treat|assume|solve|run|plot|show|give|report"
    r"|effects?|significant|going|both|that|flow|taken?)\b)*",
    re.IGNORECASE,
)
"""What may stand between a denial and its object. "Don't forget gravity" does not deny gravity."""
_LEFT_UNSAID = ("3d", "outer", "inner", "peak", "nominal")
_BETWEEN = ("article", "link", "lead", "ask")


def without_denied(tokens: list[Token], text: str) -> list[Token]:
    """What is denied becomes its opposite, or goes. A denial of anything else stays, and is unread."""
    kept = list(tokens)
    for token in tokens:
        if token.kind not in ("negation", "denial"):
            continue
        index = kept.index(token)
        scope = kept[index + 1 :] if token.kind == "negation" else kept[:index][::-1]
        rest = [one for one in scope if one.kind not in _BETWEEN and one.meaning != "treated"]
        if not rest or (rest[0].kind == "quantity" and rest[1:] and rest[1].number):
            continue
        if token.kind == "negation" and not _BLAND.fullmatch(text, token.end, rest[0].start):
            continue
        # "No boiling" leaves it out, but "check that there is no boiling" asks about it.
        is_asked = kept[-1].meaning == "?" or any(one.kind == "ask" for one in kept[:index])
        if changes := _changes(token, rest, scope, text, is_asked=is_asked):
            kept = [new for one in kept if one is not token for new in changes.get(one, [one])]
    return _without_empty_brackets(kept)


def _changes(
    denial: Token, rest: list[Token], scope: list[Token], text: str, *, is_asked: bool
) -> dict[Token, list[Token]]:
    """What stands in place of each token that is denied."""

    def opposite(denied: Token) -> list[Token]:
        meaning = vocabulary().opposites.get(denied.meaning.partition(" ")[0])
        meaning = "no_radiation" if text[denied.start : denied.end].lower().startswith("radia") else meaning
        return [Token("trait", meaning, *span_of([denial, denied]))] if meaning else []

    first = rest[0]
    if _is_a_feature(first) and is_asked and first.meaning != "shape":
        return {}
    if _is_a_feature(first) or opposite(first):
        return {one: opposite(one) for one in (first, *_listed_after(first, scope, denial))}
    if first.meaning in TURBULENCE_MODELS and [one.meaning for one in rest[1:2]] != ["and"]:
        return {first: [Token("trait", f"not {first.meaning}", *span_of([denial, first]))]}
    if first.kind in ("number", "fluid", "quantity", "plot") or first.meaning in _LEFT_UNSAID:
        has_label = first.kind in ("side", "measure") and rest[1:] and rest[1].kind == "quantity"
        return {one: [] for one in rest[: 2 if has_label else 1]}
    return {}


def _is_a_feature(token: Token) -> bool:
    """One that the problem does not have anyway."""
    is_physics = token.kind in ("tutorial", "unknown") and "physics" in token.meaning
    return is_physics or (token.kind, token.meaning) in (("unknown", "shape"), ("thing", "bend"))


def _listed_after(first: Token, scope: list[Token], denial: Token) -> list[Token]:
    """ "No bends, tees or valves" denies all three, but "no bends and a valve" only the bends."""
    rest = [one for one in scope[scope.index(first) + 1 :] if one.meaning != "the"]
    count = 0
    for index in range(0, len(rest) - 1, 2):
        joint, item, after = rest[index], rest[index + 1], rest[index + 2 : index + 3]
        is_bare = all(one.kind in ("pause", "stop") or one.meaning == "or" for one in after)
        is_deniable = _is_a_feature(item) or item.meaning in vocabulary().groups["neglected"]
        # In "it has valves, and gravity is negligible" the list would not reach back to the start.
        is_subject = denial.kind == "negation" or all(one.meaning in (",", "and") for one in rest[index::2])
        if not (joint.meaning in (",", "and", "or") and is_deniable and is_bare and is_subject):
            break
        count = index + 2 if joint.meaning != "," or denial.kind == "denial" else count
    return rest[:count]


def _without_empty_brackets(tokens: list[Token]) -> list[Token]:
    for first, second in pairwise([one for one in tokens if one.kind != "article"]):
        if (first.meaning, second.meaning) in (("(", ")"), (",", ",")):
            return tokens[: tokens.index(first)] + tokens[tokens.index(second) + 1 :]
    return tokens
