"""Lists: items that go in pairs with their values, and the lines that stand under a heading."""

from dataclasses import replace
from itertools import pairwise, takewhile

from foam_agent.problem.units import find_quantities
from foam_agent.reading.rules.tokens import Token, first, having, saying, use
from foam_agent.reading.rules.vocabulary import cue

Run = list[list[Token]]
"""The items of "inlet and outlet" or "1, 2 and 3". One may be several tokens: "hot wall"."""


def facet_of(token: Token) -> str:
    """The kind of list that a token can be an item of."""
    if token.has("rest"):
        return "rest"
    return next((each for each in ("#", "place", "axis", "phase", "name", "output") if token.has(each)), "")


def paired(tokens: list[Token], earlier: Run | None = None) -> list[Token]:
    """Rewrite "a and b are 1 and 2" as "a are 1 and b are 2"."""
    tokens = _with_slashes_spelled(tokens)
    runs = _runs(tokens)
    if not (numbers := next((run for run in runs if run[0][0].number), None)):
        return tokens
    position = tokens.index(numbers[0][0])
    partners = [run for run in runs if len(run) == len(numbers) and not run[0][0].number]
    if not partners and earlier and len(earlier) == len(numbers):
        # "Water and air have densities of a and b, and viscosities of c and d."
        joint = tokens[position + 1]
        again = [replace(token) for item in earlier for token in (joint, *item)]
        return paired([*tokens[:position], *again[1:], replace(joint, meaning=cue("is")), *tokens[position:]])
    if not partners:
        return tokens
    names = min(partners, key=lambda run: abs(tokens.index(run[0][0]) - position))
    left, right = sorted((names, numbers), key=lambda run: tokens.index(run[0][0]))
    start, end = tokens.index(left[0][0]), tokens.index(right[-1][-1]) + 1
    middle = tokens[tokens.index(left[-1][-1]) + 1 : tokens.index(right[0][0])]
    joint = having(tokens[start:end], "comma", "and")[0]
    # Two places do not share out a temperature and a time.
    units = {each.number.unit for (each,) in numbers if each.number} - {""}
    is_mixed = names[0][0].has("place") and len(units) > 1
    # In "at 2 m/s, 400 cells, end time 1 s" two statements only happen to meet at a number or a name.
    is_chance = joint.has("comma") and (not middle if left is numbers else having(tokens[:start][-1:], "#"))
    is_bracketed = having(middle, "open") and left is numbers and joint.has("comma")
    if is_mixed or is_chance or is_bracketed or having(middle, "#", "comma", "and"):
        return tokens
    lead = list(takewhile(lambda token: not token.has("joint", "#"), tokens[:start][::-1]))[::-1]
    _share_unit([item[0] for item in numbers])
    use(having(tokens, "respectively"))
    pairs = [token for a, b in zip(left, right, strict=True) for token in (joint, *lead, *a, *middle, *b)]
    return [*tokens[: start - len(lead)], *pairs[1:], *paired(tokens[end:], names)]


def _runs(tokens: list[Token]) -> list[Run]:
    runs: list[Run] = []
    facet, is_parted = "", False
    for token in (token for token in tokens if not token.says("the")):
        if token.has("comma", "and"):
            is_parted = True
            continue
        if not facet or facet_of(token) != facet or (facet == "#" and not is_parted):
            runs.append([[token]])
        elif is_parted:
            runs[-1].append([token])
        else:
            runs[-1][-1].append(token)
        facet, is_parted = facet_of(token), False
    return [run for run in runs if len(run) > 1]


def _with_slashes_spelled(tokens: list[Token]) -> list[Token]:
    """ "Water/air: 998/1.2" is "water and air: 998 and 1.2". With no pair of each, a slash stays unread."""
    pairs = [
        (one, other)
        for one, other in pairwise(tokens)
        if one.request[one.end : other.start].strip() == "/" and facet_of(one) == facet_of(other)
    ]
    facets = [facet_of(one) for one, _ in pairs]
    if facets not in (["place", "#"], ["phase", "#"]) or pairs[1][0].text == "1":
        return tokens
    joints = {other: [Token(one.request, one.end, other.start, cue("and"))] for one, other in pairs}
    return [each for token in tokens for each in (*joints.get(token, ()), token)]


def _share_unit(numbers: list[Token]) -> None:
    """In "2 and 1 bar" both are in bar."""
    last = numbers[-1].text
    unit = last.partition(" ")[2] or last.lstrip("+-0123456789.,")
    for token in having(numbers[:-1], "#bare"):
        if found := find_quantities(f"{token.text} {unit}"):
            token.number = replace(found[0], start=token.start, end=token.end)


def with_headings(sentences: list[list[Token]]) -> list[list[Token]]:
    """Lend a heading such as "Inlet:" to the lines under it, up to one that is blank or less indented."""
    found: list[list[Token]] = []
    heading: list[Token] = []
    depth: int | None = None
    for previous, sentence in pairwise([[], *sentences]):
        gap = sentence[0].request[first(previous[::-1]).end : sentence[0].start]
        line = _line(sentence[0])
        indent = len(line) - len(line.lstrip(" \t-*•"))
        if _is_heading(sentence, line.strip()):
            heading, depth = [token for token in sentence if token.subjects or not token.has("glue")], None
            found.append(sentence)
            continue
        if depth is not None and "\n" in gap and (gap.count("\n") > 1 or indent < depth):
            heading = []
        depth = indent if depth is None else depth
        has_own = any(having(sentence, label) and having(heading, label) for label in ("boundary", "phase"))
        lent = [] if has_own else heading or _referent(previous, sentence)
        use(having(lent, "place", "subjects"))
        found.append([replace(token, is_borrowed=True, used=False) for token in lent] + sentence)
    return found


def _referent(previous: list[Token], sentence: list[Token]) -> list[Token]:
    """What "make it 2 ms" speaks of, after "the time step is too long". Of two such, neither is taken."""
    opening = list(takewhile(lambda token: not token.has("joint"), sentence))
    content = [token for token in opening if not token.has("glue", "change", "instead")]
    is_pronoun = saying(opening, "it", "that")
    has_own_noun = saying(opening, "for", "until", "after", "every", "" if is_pronoun else "at")
    is_lone = len(content) == 1 and content[0].number and not has_own_noun
    if not is_lone or having(previous, "#", "condition", "output", "show", "report", "negation"):
        return []
    names, places = having(previous, "name"), having(previous, "boundary")
    if len(names) > 1 or len(places) > 1 or (names + places and not is_pronoun):
        return [replace(content[0], number=None, meaning=cue("blocker"))]
    use(word for too, word in pairwise(previous) if too.says("too") and names + places)
    return places + names


def _line(token: Token) -> str:
    return token.request[token.request.rfind("\n", 0, token.start) + 1 :].partition("\n")[0]


def _is_heading(sentence: list[Token], line: str) -> bool:
    is_marked = line.rstrip("*_").endswith(":") or line.startswith("#") or line[:2] == line[-2:] == "**"
    can_head = ("glue", "place", "phase", "subjects", "part")
    return is_marked and all(token.has(*can_head) and not token.number for token in sentence)
