"""The number of cells: in all, along an axis, or by its way, as in "150 cells along it and 40 across"."""

from dataclasses import replace
from itertools import pairwise, takewhile

from foam_agent.problem.requirements import Cells, Requirement
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.draft import Draft, Fact
from foam_agent.reading.rules.glossary import Meaning, cue, subjects
from foam_agent.reading.rules.lists import is_joint
from foam_agent.reading.rules.places import AmbiguousError
from foam_agent.reading.rules.sizes import axis_of
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token, use

_WAYS = {
    "along": "along", "long": "along", "lengthwise": "along", "lengthways": "along", "axially": "along",
    "axial": "along", "streamwise": "along", "horizontally": "level", "horizontal": "level",
    "up": "up", "down": "up", "high": "up", "tall": "up", "vertically": "up", "vertical": "up",
    "across": "across", "wide": "across", "crosswise": "across", "transverse": "across",
}  # fmt: skip
_OF_SIDES = {
    "length": "along", "flow": "along", "height": "up", "width": "across", "gap": "across", "walls": "across",
    "plates": "across",
}  # fmt: skip
_OF_A_SLAB = ("depth", "thickness")
_LEADS = ("along", "across", "over", "in", "through", "on", "for", "up", "between")
_PARTLY = ("along", "across", "through", "around", "round", "up", "down", "between")
_FEWEST_IN_ALL = 300
_SIDES = ("width", "height", "length", "depth")
_PLAIN = ("+x", "+y", "+z")
_ARTICLES = ("the", "its")
_CONDUITS = ("channel", "duct", "pipe", "tube", "beam", "gap", "flow", "stream")


def mark_counts(sentence: list[Token], template: Template) -> None:
    """In a sentence on cells, each bare whole number that a way follows is the count along that axis."""
    if not any(map(_names_cells, sentence)):
        return
    _join_product(sentence)
    _mark_bracketed_axes(sentence)
    _mark_further_counts(sentence)
    _mark_layers(sentence, template)
    found = [
        (token, *following)
        for index, token in enumerate(sentence)
        if _is_count(token) and (following := _way(sentence[index + 1 : index + 6]))
    ]
    ways = [way for _, way, _ in found]
    for number, way, words in found:
        is_beside_cells = any(map(_names_cells, sentence[sentence.index(number) + 1 :][:1]))
        axis = _axis(way, ways, words, template)
        # One cell through the thickness is what makes a case 2D.
        if (
            not axis
            or (number.quantity and number.quantity.value == 1)
            or not (is_beside_cells or len(found) > 1 or _follows_a_count(number, sentence))
        ):
            continue
        for word in words:
            word.meaning = cue("filler")
        words[0].meaning = Meaning(
            axis=axis, subjects=() if is_beside_cells else (subjects()["cells.cells"],)
        )


def _join_product(sentence: list[Token]) -> None:
    """ "50 cells by 20" is 50 by 20 cells."""
    for first, word, by, second in zip(sentence, sentence[1:], sentence[2:], sentence[3:], strict=False):
        if first.quantity and second.quantity and _names_cells(word) and by.text.lower() in ("by", "x"):
            rest = [token for token in sentence[sentence.index(second) + 1 :] if not _names_cells(token)]
            if _is_count(first) and _is_count(second) and all(map(is_joint, rest[:1])):
                both = (first.quantity.value, second.quantity.value)
                first.quantity = replace(first.quantity, values=both, written=both, shape="product")
                second.quantity = None
                by.meaning = second.meaning = cue("filler")


def _mark_bracketed_axes(sentence: list[Token]) -> None:
    """In "100 (x, width) x 40 (y)" each bracket gives its count's axis."""
    for index, number in enumerate(sentence):
        later = sentence[index + 1 : index + 7]
        if not _is_count(number) or not later or not later[0].has("open"):
            continue
        inside = list(takewhile(lambda token: not token.has("close"), later[1:]))
        axes = [token for token in inside if token.meaning.axis]
        others = [token for token in inside if token not in axes and not token.has("comma", "at")]
        if len(axes) != 1 or not all(token.text.lower() in _SIDES for token in others):
            continue
        axis = axes[0].meaning.axis
        for token in later[: len(inside) + 2]:
            token.meaning = cue("filler")
        later[0].meaning = Meaning(axis=axis, subjects=(subjects()["cells.cells"],))
        for token in later[len(inside) + 2 :][:1]:
            token.meaning = cue("comma") if token.text.lower() in ("x", "by") else token.meaning


def _mark_further_counts(sentence: list[Token]) -> None:
    """In "40 cells over the 1 m height and 90 over the 2 m width" the 90 are cells too."""
    for index, (number, word) in enumerate(pairwise(sentence)):
        is_listed = (
            index and sentence[index - 1].has("comma", "and") and any(map(_names_cells, sentence[:index]))
        )
        size = next((each.quantity for each in sentence[index + 2 : index + 4] if each.quantity), None)
        if (
            is_listed
            and _is_count(number)
            and word.text in ("over", "along", "across")
            and size
            and size.unit == "m"
        ):
            number.meaning = Meaning(subjects=(subjects()["cells.cells"],))


def _mark_layers(sentence: list[Token], template: Template) -> None:
    """In "40 cells wide, 30 high and 1 deep" the last is no size. Only a 2D case tells its axis."""
    for index, (number, word) in enumerate(pairwise(sentence)):
        earlier = [token for token in sentence[:index] if token.quantity]
        is_listed = earlier and _is_count(earlier[-1]) and any(map(_names_cells, sentence[:index]))
        if is_listed and _is_count(number) and word.text.lower() in ("deep", "thick"):
            is_sure = template.is_flat and template.plane == "xy" and number.text.lower() in ("1", "one")
            word.meaning = (
                Meaning(axis="+z", subjects=(subjects()["cells.cells"],)) if is_sure else cue("blocker")
            )


def _names_cells(token: Token) -> bool:
    return any(subject.kind == "cells" for subject in token.subjects)


def _is_count(token: Token) -> bool:
    number = token.quantity
    return bool(number and number.shape == "scalar" and not number.unit and number.value.is_integer())


def _follows_a_count(number: Token, sentence: list[Token]) -> bool:
    earlier = sentence[: sentence.index(number)]
    last = next((index for index in range(len(earlier))[::-1] if earlier[index].quantity), None)
    return last is not None and any(map(_names_cells, earlier[last + 1 :][:1]))


def _way(following: list[Token]) -> tuple[str, list[Token]] | None:
    """The way that these words open with, and the words that say it."""
    tokens = following[1:] if following and _names_cells(following[0]) else following
    words = [token.text.lower() for token in tokens] + [""] * 3
    if (side := words[0].rpartition(" ")[2]) != words[0] and side in _OF_SIDES:
        return _OF_SIDES[side], tokens[:1]
    last = 2 if words[1] in _ARTICLES else 1
    if words[0] in _WAYS and (
        words[last] in ("it", *_CONDUITS) or (words[last] and tokens[last].has("vessel"))
    ):
        return _WAYS[words[0]], tokens[: last + 1]
    if words[0] in _LEADS and words[last] in (*_OF_SIDES, *_OF_A_SLAB):
        return _OF_SIDES.get(words[last], "across"), tokens[: last + 1]
    if words[0] not in _WAYS:
        return None
    ends = not words[1] or tokens[1].has("comma", "and", "with", "by", "close") or tokens[1].quantity
    return (_WAYS[words[0]], tokens[:1]) if ends else None


def _axis(way: str, ways: list[str], words: list[Token], template: Template) -> str:
    """Empty where it is not sure: a lone "across" may mean each side, and in 3D either of two."""
    if way != "across":
        return "+up" if way == "up" else "+x"
    if "along" in ways and "up" in ways:
        return "+z" if template.vertical == "y" else "+y"
    if "along" in ways or "level" in ways or words[-1].text.lower() in _CONDUITS:
        return f"+{template.plane[1]}" if template.is_flat else ""
    return "+x" if "up" in ways else ""


def cells(fact: Fact, clauses: list[Clause], draft: Draft) -> list[Requirement]:
    clause, counts = fact.clause, [int(value) for value in fact.quantity.values]
    if any(token.meaning.boundary and not token.has("all_axes") for token in clause.tokens):
        raise AmbiguousError
    bound = "at_most" if clause.take("at_most") else "about" if clause.take("about") else "exactly"
    axes: list[str | None] = [axis for _, axis in draft.axes(clause)]
    sides = _sides(clause)
    use(sides)
    is_partial = any(token.text.lower() in _PARTLY for token in clause.after(fact.value))
    if not sides and len(counts) == 1 and (stretch := _stretch(clause, clauses)):
        sides, is_partial = _sides(stretch), is_partial or _is_one_length(stretch)
        named = (token.meaning.axis for token in stretch.tokens if _is_one_length(stretch))
        axes = axes or [axis[1] for axis in named if axis in _PLAIN]
    axes = axes or [axis_of(token.subjects[0].key, {"height"}, draft) for token in sides]
    if clause.take("level_axes"):
        axes = [axis for axis in "xyz" if axis != ("z" if draft.is_flat else draft.template.vertical)]
    elif clause.take("all_axes"):
        is_solid = any(each.cued("cube") for each in clauses) or not draft.is_flat
        axes = [*draft.first_axes(3 if is_solid else 2)]
    elif clause.speaks_of_several and len(axes) == len(counts) == 1:
        raise AmbiguousError
    elif len(counts) > 1:
        axes = axes or [*draft.first_axes(len(counts))]
    elif counts == [1] and not axes and _speaks_of_z(clauses):
        axes = ["z"]
    if len(counts) not in (1, len(axes)) or (counts == [1] and not axes):
        raise AmbiguousError
    # "40 cells across" or "round the hole" is no count of all the cells.
    if not axes and is_partial:
        raise AmbiguousError
    # "Resolution 64" hardly means 64 cells in all.
    if not axes and fact.subject.weak and counts[0] < _FEWEST_IN_ALL and not draft.template.has_trait("1D"):
        raise AmbiguousError
    quote = draft.quote(clause)
    found = [
        Cells.model_validate(
            {"quote": quote, "count": counts[index % len(counts)], "axis": axis, "bound": bound}
        )
        for index, axis in enumerate(axes or [None])
    ]
    _note_side(found[0], clause, clauses, draft)
    return [*found]


def _note_side(count: Cells, clause: Clause, clauses: list[Clause], draft: Draft) -> None:
    earlier = [clause.parent] if clause.parent else clauses[: clauses.index(clause)][-1:]
    for size, _ in draft.sizes[-1:]:
        if size.clause in earlier and not count.axis and size.quantity.shape in ("scalar", "range"):
            draft.counted_sides.append((count, draft.quote(size.clause)))
            draft.inferred.add(count.quote)


def with_counted_sides(found: list[Requirement], draft: Draft) -> list[Requirement]:
    """In "2 m wide (40 cells), 1 m high (20 cells)" each count is its side's. A lone one counts all."""
    axes = [
        [each.axis for each in found if each.kind == "extent" and each.quote == quote]
        for _, quote in draft.counted_sides
    ]
    if len(axes) < 2 or any(len(own) != 1 for own in axes) or len({own[0] for own in axes}) != len(axes):
        return found
    placed = {id(count): own[0] for (count, _), own in zip(draft.counted_sides, axes, strict=True)}
    return [
        each.model_copy(update={"axis": placed[id(each)]}) if id(each) in placed else each for each in found
    ]


def _stretch(clause: Clause, clauses: list[Clause]) -> Clause | None:
    """ "90 cells along the 9 m length" counts along that side, and not in all."""
    following = clauses[clauses.index(clause) + 1 :][:1]
    return next(
        (each for each in following if each.tokens[0].text.lower() in ("along", "across", "over")), None
    )


def _is_one_length(clause: Clause) -> bool:
    size = clause.anchor and clause.anchor.quantity
    return bool(size and size.shape == "scalar" and size.unit == "m")


def _sides(clause: Clause) -> list[Token]:
    return [token for token in clause.tokens if token.subjects and token.subjects[0].key in _SIDES]


def _speaks_of_z(clauses: list[Clause]) -> bool:
    tokens = [token for clause in clauses for token in clause.tokens]
    return any(t.meaning.axis == "+z" or any(each.key == "depth" for each in t.subjects) for t in tokens)
