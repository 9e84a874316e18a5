"""Whose a value is: the nearest thing that can have such a quantity."""

from itertools import takewhile

from foam_agent.reading.problem.sentence import DESCRIBING, HEAT_SIDES, LABELS, Sentence, thing_of
from foam_agent.reading.problem.tokens import Token
from foam_agent.reading.problem.vocabulary import vocabulary


def owner_of(sentence: Sentence, name: str, label: Token | None, first: Token, last: Token) -> Token | None:
    quantity = vocabulary().quantities[name]

    def can_own(one: Token, things: frozenset[str] = quantity.near) -> bool:
        if one in sentence.used:
            return False
        if name == "speed" and one.kind == "thing" and one.meaning in ("", "wall"):
            return _moves(sentence, one) or bool({"upstream", "downstream"} & set(one.sides))
        return thing_of(one) in things or (thing_of(one) == "" and bool(things))

    before, after = sentence.before(first, "number", "pause"), sentence.after(last, "number", "pause")
    is_attribute = bool(before) and before[0].kind == "article"
    by_label = sentence.before(label, "number", "pause", "lead", "article", "link")[:2] if label else []
    if label and label.start < first.start:
        by_label = [*before[: before.index(label)][::-1], *by_label]
    by_label.sort(key=lambda one: thing_of(one) not in ("inlet", "outlet"))
    unspoken = [one for one in before if (one, name) not in sentence.owning]
    # In "it enters a 7 m long duct" the length is not that of an inlet.
    if is_attribute and name == "length":
        before = [one for one in before if thing_of(one) not in ("inlet", "outlet")]
    direct = [] if is_attribute else list(takewhile(lambda one: one.kind != "lead", unspoken))
    placed = [one for one in after if one.kind != "article" and one is not label]
    is_placed = (
        len(placed) > 1 and placed[0].meaning in ("at", "of", "from") and thing_of(placed[1]) != "fluid"
    )
    choices = [
        *(one for one in by_label if one.kind != "fluid" and one.kind != "solid"),
        *(placed[1:2] if is_placed else []),
        *(
            one
            for one in direct[:2]
            if one.kind == "thing" and not (name == "size" and _described(sentence, last))
        ),
        *_described(sentence, last),
        *by_label,
        *sorted(
            sentence.before(first, "pause") if name == "temperature" else before,
            key=lambda one: thing_of(one) not in ("inlet", "outlet") or name != "temperature",
        ),
    ]
    owner = next(filter(can_own, choices), None)
    earlier = [
        one
        for one in sentence.before(first)
        if one.meaning != "particle" or (one, "size") not in sentence.owning
    ]
    owner = owner or next((one for one in earlier if one.meaning and can_own(one, quantity.owners)), None)
    if owner:
        sentence.owning.add((owner, name))
    return owner


def _described(sentence: Sentence, token: Token) -> list[Token]:
    """The thing that follows in `a 5 m long, 50 mm diameter steel pipe`, last noun first."""
    things: list[Token] = []
    rest = sentence.after(token)
    is_attribute = any(
        one.kind == "article" for one in sentence.before(token, "thing", "lead", "link", "fluid")
    )
    for index, one in enumerate(rest):
        is_of = one.meaning == "of" and index == 0
        is_comma = one.meaning in (",", "and") and is_attribute and not things
        is_a_side = one.kind == "thing" and not one.meaning
        if is_a_side and any(following.kind == "quantity" for following in rest[index + 1 : index + 2]):
            continue
        if one.kind in ("thing", "fluid", "naca") and one.meaning != "leaving":
            things.append(one)
        elif things or not (
            one.kind in (*DESCRIBING, "quantity", "adjective")
            or is_of
            or is_comma
            or (one.number and (is_attribute or index))
        ):
            break
    if things and (follows := sentence.after(things[-1])[:1]):
        is_next = follows[0].start - things[-1].end < len(" is ")
        starts_another = follows[0].kind == "link" or (
            is_next and (follows[0].number or _has_label_value(sentence, follows[0]))
        )
        if starts_another and not is_attribute and sentence.before(token, "pause"):
            return []
    return sorted(things, key=lambda one: (one.kind != "thing", -one.start))


def _has_label_value(sentence: Sentence, token: Token) -> bool:
    return token.kind in LABELS and sentence.has_own_value(token)


def _moves(sentence: Sentence, wall: Token) -> bool:
    # In "a wall flux heats the water as it moves" the verb is too far off to be the wall's.
    phrase = [
        *sentence.before(wall, "pause", "fluid", "lead"),
        *sentence.after(wall, "pause", "fluid", "quantity"),
    ]
    named = [one.meaning for one in phrase] + [one.meaning for one in sentence.after(wall, "quantity")[:2]]
    is_labelled = any(one.meaning.startswith("speed") for one in sentence.after(wall)[:1])
    return "moving" in named or is_labelled or bool({"top", "bottom"} & set(wall.sides))


def sides_of(sentence: Sentence, owner: Token | None, label: Token | None) -> tuple[str, ...]:
    """In `a pipe of outer diameter 5 mm` the side stands by the quantity, apart from its owner."""
    beside = sentence.before(label)[:1] if label else []
    own = beside[0].sides if beside and beside[0].kind == "thing" and not beside[0].meaning else ()
    if own and not HEAT_SIDES & set(own):
        sentence.used.add(beside[0])
    # The fluid wets the outer pipe's inside and the inner pipe's outside, and not their other diameters.
    for pipe in [*sentence.before(beside[0])[:1], *sentence.after(label)[:1]] if own and label else []:
        if pipe.meaning in ("pipe", "cylinder") and {own, pipe.sides} <= {("inner",), ("outer",)}:
            return pipe.sides if own != pipe.sides else (*own, "dry")
    # As in "0.5 m of pipe upstream".
    after = sentence.after(owner)[:2] if owner and owner.meaning in ("pipe", "duct", "channel") else []
    if not own and after and after[0].sides in (("upstream",), ("downstream",)) and not after[0].meaning:
        own = after[0].sides if all(one.kind in ("pause", "stop") for one in after[1:]) else ()
    return own or (owner.sides if owner and owner.kind == "thing" else ())


def kind_of_owner(sentence: Sentence, owner: Token | None) -> str:
    """In `the water is heated to 80 °C` no wall is heated: that is how the water leaves."""
    if owner and not owner.meaning and set(owner.sides) <= HEAT_SIDES:
        earlier = [thing_of(one) for one in sentence.before(owner, "pause") if thing_of(one)]
        if earlier[:1] in (["fluid"], ["inlet"]):
            return "outlet"
    return (owner and thing_of(owner)) or ""


def port_of(sentence: Sentence, token: Token) -> str:
    """Whether `x_min` or `port 2` is said of an inlet or an outlet."""
    phrase = [*sentence.before(token, "pause"), *sentence.after(token, "pause"), *sentence.before(token)]
    return next((role for one in phrase if (role := thing_of(one)) in ("inlet", "outlet")), "")
