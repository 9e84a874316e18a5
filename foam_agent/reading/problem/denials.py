"""What a sentence takes back, so that it makes no claim."""

import re
from itertools import pairwise

from foam_agent.reading.problem.tokens import Token, span_of
from foam_agent.reading.problem.vocabulary import vocabulary

TURBULENCE_MODELS = ("kOmegaSST", "kOmega", "kEpsilon", "realizableKE", "SpalartAllmaras")

_QUALIFYING = re.compile(
    r"\b(?:just|only|constant|straight|level|clean|pure|dry|fresh|full|flat|rigid|solid"
    r"|single|same|new|always)\b",
    re.I,
)
"""In "not clean water" the denial is of the word that makes no claim, and not of the water."""
_LEFT_UNSAID = ("3d", "outer", "inner", "peak")
_NEGLECTED = ("gravity", "heat_transfer", "roughness", "developing", "compressible", "natural_convection")


def without_denied(tokens: list[Token], text: str) -> list[Token]:
    """What is denied becomes its opposite, or goes. A denial of anything else stays, and is unread."""
    kept = list(tokens)
    for token in tokens:
        if token.kind not in ("negation", "denial"):
            continue
        index = kept.index(token)
        rest = kept[index + 1 :] if token.kind == "negation" else kept[:index][::-1]
        rest = [one for one in rest if one.kind not in ("article", "link", "lead", "ask")]
        if not rest or (rest[0].kind == "quantity" and rest[1:] and rest[1].number):
            continue
        if token.kind == "negation" and _QUALIFYING.search(text, token.end, rest[0].start):
            continue
        if opposite := _opposite(token, rest[0]):
            kept[kept.index(rest[0])] = opposite
            # "Ignore gravity and heat transfer" denies both, but "no roughness and laminar" does not.
            while len(rest) > 2 and rest[1].meaning in ("and", "or") and rest[2].meaning in _NEGLECTED:
                if rest[3:] and rest[3].number:
                    break
                kept[kept.index(rest[2])] = _opposite(token, rest[2]) or rest[2]
                kept.remove(rest[1])
                rest = rest[2:]
        elif rest[0].meaning in TURBULENCE_MODELS and [one.meaning for one in rest[1:2]] != ["and"]:
            kept[kept.index(rest[0])] = Token("trait", f"not {rest[0].meaning}", *span_of([token, rest[0]]))
        elif absent := _absent_features(rest, kept[:index], kept[-1]):
            kept = [one for one in kept if one not in absent]
        elif rest[0].kind in ("number", "fluid", "quantity", "plot") or rest[0].meaning in _LEFT_UNSAID:
            kept.remove(rest[0])
            if rest[0].kind in ("side", "measure") and rest[1:] and rest[1].kind == "quantity":
                kept.remove(rest[1])
        else:
            continue
        kept.remove(token)
    return _without_empty_brackets(kept)


def _absent_features(denied: list[Token], earlier: list[Token], last: Token) -> list[Token]:
    """ "No bends or valves" leaves both out, but "check that there is no boiling" asks about it."""
    is_asked = last.meaning == "?" or any(one.kind == "ask" for one in earlier)

    def is_feature(one: Token) -> bool:
        is_physics = one.kind in ("tutorial", "unknown") and "physics" in one.meaning
        return (is_physics and not is_asked) or (one.kind, one.meaning) == ("unknown", "shape")

    count = 0
    for index, token in enumerate(denied):
        # After a comma, only an "or" shows that the denial goes on, as in "no bends, tees or valves".
        goes_on = token.meaning in ("or", "and") or (
            token.meaning == "," and "or" in (one.meaning for one in denied[index:])
        )
        if is_feature(token):
            count = index + 1
        elif not (goes_on and count == index > 0):
            break
    has_more = any(one.kind in ("link", "number") for one in denied[count : count + 1])
    return [] if has_more else denied[:count]


def _opposite(negation: Token, denied: Token) -> Token | None:
    opposite = vocabulary().opposites.get(denied.meaning.partition(" ")[0])
    return Token("trait", opposite, *span_of([negation, denied])) if opposite else None


def _without_empty_brackets(tokens: list[Token]) -> list[Token]:
    for first, second in pairwise([one for one in tokens if one.kind != "article"]):
        if (first.meaning, second.meaning) in (("(", ")"), (",", ",")):
            return tokens[: tokens.index(first)] + tokens[tokens.index(second) + 1 :]
    return tokens
