"""What a request puts in the flow beside its shape and fluid, in words that are harmless elsewhere."""

from itertools import takewhile

from foam_agent.reading.problem.tokens import Token
from foam_agent.reading.problem.vocabulary import vocabulary

EQUIPMENT = ("equipment", "machine")
OF_THE_PROBLEM = ("thing", "fluid", "side", "solid", "number", "quantity", "trait")
CONDUITS = ("pipe", "duct", "channel")
HAVING = ("with", "and", "has", "have", "having", "then", "plus", "contain", "includ", "fitted with")

_PASSING = ("through", "via", "thru", "across", "over", "around", "past", "behind")
_OF_TWO_PIPES = {"concentric", "centred", "annulus", "expansion", "contraction", "taper", "gap", "inner"}


def is_extra(token: Token, tokens: list[Token], text: str) -> bool:
    index = tokens.index(token)
    before, after = tokens[:index], tokens[index + 1 :]
    if token.kind in EQUIPMENT:
        # In "the chiller tube" it only describes another noun.
        describes = any(one.kind in OF_THE_PROBLEM and one.start == token.end + 1 for one in after[:1])
        return not describes and _is_in_the_way(token, before, after, text)
    is_last_noun = not any(one.kind in ("quantity", "symbol", "thing") for one in after[:1])
    is_of_two = any(one.meaning in _OF_TWO_PIPES for one in tokens)
    return token.kind == "thing" and is_last_noun and not is_of_two and _is_a_second(token, before, text)


def link_before(before: list[Token], text: str) -> tuple[str, bool]:
    """The word that brings in the noun that follows, and whether the noun is new, as one after "a" is."""
    ends = ("pause", "lead", "link", "thing", "fluid")
    phrase = list(takewhile(lambda one: one.kind not in ends, before[::-1]))
    link = before[: len(before) - len(phrase)][-1:]
    is_new = any(one.meaning in ("a", "an") for one in phrase[-1:])
    return text[link[0].start : link[0].end].lower() if link else "", is_new


def _is_in_the_way(token: Token, before: list[Token], after: list[Token], text: str) -> bool:
    """Equipment that the flow passes, or that the pipe has in it."""
    link, is_new = link_before(before, text)
    place = [one.meaning for one in after[:3]]
    is_inside = place[:2] in (["in", "the"], ["through", "the"]) and place[-1] in CONDUITS
    if link in _PASSING or (is_inside and token.kind == "equipment"):
        return True
    is_there = link in ("is", "are") and "there" in text[max(before[0].start - 7, 0) : token.start].lower()
    is_mine = any(one.kind == "person" for one in before[-3:])
    is_all = not after or after[0].kind == "stop" or after[0].meaning in (",", "and", "in", "along", "at")
    return is_new and is_all and not is_mine and (link.startswith(HAVING) or is_there)


def _is_a_second(token: Token, before: list[Token], text: str) -> bool:
    """As in "a pipe and then a hose", "a sphere behind a sphere" or "water with some gas"."""
    link, is_new = link_before(before, text)
    kinds = [one.kind for one in before]
    if token.meaning == "fluid":
        is_bare = kinds[-1:] == ["pause"] and "fluid" in kinds
        return is_bare and (link == "with" or (link == "and" and kinds[-2] == "fluid"))
    is_a_shape = token.meaning in (*CONDUITS, *vocabulary().groups["bodies"]) and token.meaning != "plate"
    is_added = link.startswith(("inside a", "into")) or (is_new and link.startswith((*HAVING, "behind")))
    return is_a_shape and is_added and any(one.meaning == token.meaning for one in before)
