"""Lists within a sentence: which words are items of one, and which two of them go in pairs."""

from dataclasses import replace
from itertools import pairwise

from foam_agent.problem.units import find_quantities
from foam_agent.reading.rules.glossary import cue
from foam_agent.reading.rules.tokens import Token, use


def is_joint(token: Token) -> bool:
    return token.has("comma", "and", "with")


def facet_of(token: Token) -> str:
    """The kind of list that a token can be an item of."""
    meaning = token.meaning
    kinds = {
        "quantity": token.quantity,
        "place": token.is_place,
        "axis": meaning.axis,
        "phase": meaning.phase,
        "output": meaning.output and not meaning.subjects,
        "subject": any(not subject.weak for subject in meaning.subjects),
    }
    return next((name for name, holds in kinds.items() if holds), "")


def _lists(tokens: list[Token]) -> list[list[list[Token]]]:
    """Runs such as "inlet and outlet" or "1, 2 and 3". An item may be several tokens: "hot wall"."""
    runs: list[list[list[Token]]] = []
    current, is_parted = "", False
    for token in tokens:
        if token.has("comma", "and"):
            is_parted = True
        elif facet_of(token) and facet_of(token) == current and (is_parted or current != "quantity"):
            runs[-1].append([token]) if is_parted else runs[-1][-1].append(token)
            is_parted = False
        elif token.text.lower() != "the":
            current, is_parted = facet_of(token), False
            runs.append([[token]])
    return [run for run in runs if len(run) > 1]


def with_slashes_spelled(sentence: list[Token], request: str) -> list[Token]:
    """ "Water/air: 998/1.2" is "water and air: 998 and 1.2". With no pair of each, a slash stays unread."""
    pairs = [
        (first, second)
        for first, second in pairwise(sentence)
        if request[first.end : second.start].strip() == "/" and facet_of(first) == facet_of(second)
    ]
    kinds = [facet_of(first) for first, _ in pairs]
    is_fraction = any(first.text == "1" and second.text[:1].isdigit() for first, second in pairs)
    if kinds not in (["place", "quantity"], ["phase", "quantity"]) or is_fraction:
        return sentence
    spelled = list(sentence)
    for first, second in pairs:
        spelled.insert(spelled.index(second), Token(first.end, second.start, "and", cue("and")))
    return spelled


def paired(tokens: list[Token], earlier: list[list[Token]] | None = None) -> list[Token]:
    """Rewrite "a and b are 1 and 2" as "a are 1 and b are 2"."""
    runs = _lists(tokens)
    numbers = next((run for run in runs if run[0][0].quantity), None)
    if not numbers:
        return tokens
    position = tokens.index(numbers[0][0])
    partners = [run for run in runs if len(run) == len(numbers) and not run[0][0].quantity]
    if not partners and earlier and len(earlier) == len(numbers):
        # "Water and air have densities of a and b, and viscosities of c and d."
        joint = tokens[position + 1]
        again = [replace(token) for item in earlier for token in (joint, *item)]
        return paired([*tokens[:position], *again[1:], replace(joint, meaning=cue("is")), *tokens[position:]])
    if not partners:
        return tokens
    names = min(partners, key=lambda run: abs(tokens.index(run[0][0]) - position))
    units = {item[0].quantity.unit for item in numbers if item[0].quantity} - {""}
    if len(units) > 1 and facet_of(names[0][0]) == "place":
        # Two places do not share out a temperature and a time.
        return tokens
    first, second = sorted((names, numbers), key=lambda run: tokens.index(run[0][0]))
    low, high = tokens.index(first[0][0]), tokens.index(second[-1][-1]) + 1
    middle = tokens[tokens.index(first[-1][-1]) + 1 : tokens.index(second[0][0])]
    if any(token.quantity or token.has("comma", "and") for token in middle):
        return tokens
    joint = next(token for token in tokens[low:high] if token.has("comma", "and"))
    # In "at 2 m/s, 400 cells, end time 1 s" two statements only happen to meet at a number or a name.
    if joint.has("comma") and (not middle if first is numbers else low and tokens[low - 1].quantity):
        return tokens
    while low and not (is_joint(tokens[low - 1]) or tokens[low - 1].quantity):
        low -= 1
    lead = tokens[low : tokens.index(first[0][0])]
    _share_unit([item[0] for item in numbers])
    use(token for token in tokens if token.has("respectively"))
    rewritten = [
        token for a, b in zip(first, second, strict=True) for token in (joint, *lead, *a, *middle, *b)
    ]
    return [*tokens[:low], *rewritten[1:], *paired(tokens[high:], names)]


def _share_unit(numbers: list[Token]) -> None:
    """In "2 and 1 bar" both are in bar."""
    last = numbers[-1]
    unit = last.text.partition(" ")[2] or last.text.lstrip("+-0123456789.,")
    for token in numbers[:-1]:
        if token.quantity and not token.quantity.unit and (found := find_quantities(f"{token.text} {unit}")):
            token.quantity = replace(found[0], start=token.start, end=token.end)
