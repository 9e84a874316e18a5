"""What a sentence takes back or says in passing, so that it makes no claim."""

from itertools import pairwise, takewhile

from foam_agent.reading.problem.tokens import Token, span_of
from foam_agent.reading.problem.vocabulary import vocabulary

TURBULENCE_MODELS = ("kOmegaSST", "kOmega", "kEpsilon", "realizableKE", "SpalartAllmaras")

_TELLING = ("number", "ask", "quantity", "trait")
_NEGLECTED = ("gravity", "heat_transfer", "roughness", "developing", "compressible", "natural_convection")


def without_asides(tokens: list[Token]) -> list[Token]:
    for index, token in enumerate(tokens):
        if token.kind == "aside":
            aside = list(takewhile(lambda one: one.kind not in ("pause", "stop"), tokens[index + 1 :]))
            says_something = any(one.kind in _TELLING or one.meaning in ("shape", "physics") for one in aside)
            kept = [one for one in aside if says_something or one.kind not in ("unknown", "thing", "side")]
            return tokens[:index] + without_asides(kept + tokens[index + 1 + len(aside) :])
    return tokens


def without_denied(tokens: list[Token]) -> list[Token]:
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
        elif _is_physics_left_out(rest[0], kept[:index], kept[-1]):
            kept.remove(rest[0])
        elif rest[0].kind in ("number", "fluid", "quantity") or rest[0].meaning in (
            "3d",
            "outer",
            "inner",
            "peak",
        ):
            kept.remove(rest[0])
            if rest[0].kind in ("side", "measure") and rest[1:] and rest[1].kind == "quantity":
                kept.remove(rest[1])
        else:
            continue
        kept.remove(token)
    return _without_empty_brackets(kept)


def _is_physics_left_out(denied: Token, earlier: list[Token], last: Token) -> bool:
    """ "No boiling" leaves it out, but "check that there is no boiling" asks about it."""
    is_asked = last.meaning == "?" or any(one.kind == "ask" for one in earlier)
    return denied.kind == "tutorial" and "physics" in denied.meaning and not is_asked


def _opposite(negation: Token, denied: Token) -> Token | None:
    opposite = vocabulary().opposites.get(denied.meaning.partition(" ")[0])
    return Token("trait", opposite, *span_of([negation, denied])) if opposite else None


def _without_empty_brackets(tokens: list[Token]) -> list[Token]:
    for first, second in pairwise([one for one in tokens if one.kind != "article"]):
        if (first.meaning, second.meaning) in (("(", ")"), (",", ",")):
            return tokens[: tokens.index(first)] + tokens[tokens.index(second) + 1 :]
    return tokens
