"""Brackets that say which way each size or count lies: "4 x 1 m (x, y)", "4 m (x) by 1 m (y)"."""

from itertools import takewhile

from foam_agent.reading.rules.draft import Draft
from foam_agent.reading.rules.glossary import Meaning, cue
from foam_agent.reading.rules.sizes import axis_of
from foam_agent.reading.rules.tokens import Token

_SIDES = {
    "length": "length",
    "l": "length",
    "width": "width",
    "w": "width",
    "height": "height",
    "h": "height",
}
_BETWEEN = ("x", "by", ",", "*")
_LONGEST = 7


def mark_axis_labels(sentence: list[Token], draft: Draft) -> None:
    for index, token in enumerate(sentence):
        if not index or not token.has("open"):
            continue
        inside = list(takewhile(lambda each: not each.has("close"), sentence[index + 1 :][:_LONGEST]))
        last = sentence[index - 1]
        number = sentence[index - 2] if index > 1 and last.text.lower() == "cells" else last
        if number.quantity and number.quantity.shape == "product":
            _label_product(inside, len(number.quantity.values), draft)
        elif len(inside) == 1 and _repeats_axis(inside[0], last, draft):
            inside[0].meaning = cue("filler")
        elif len(inside) == 1 and inside[0].meaning.axis and last.quantity and last.quantity.unit == "m":
            for following in sentence[index + 3 :][:1]:
                following.meaning = cue("comma") if following.text in ("x", "by") else following.meaning


def _label_product(inside: list[Token], count: int, draft: Draft) -> None:
    is_parted = len(inside) == 2 * count - 1 and all(each.text.lower() in _BETWEEN for each in inside[1::2])
    labels = inside[::2] if is_parted else inside
    words = [each.text.lower() for each in labels]
    sides = [_SIDES[word] for word in words if word in _SIDES]
    axes = [axis_of(side, set(sides), draft) for side in sides] or words
    if not len(labels) == len(axes) == len(set(axes) & {*"xyz"}) == count:
        return
    for token in inside:
        token.meaning = cue("filler")
    for token, axis in zip(labels, axes, strict=True):
        token.meaning = Meaning(axis=f"+{axis}")


def _repeats_axis(side: Token, axis: Token, draft: Draft) -> bool:
    """As the bracket of "40 in y (height)" does."""
    own = {"width": "+x", "length": "+x", "height": f"+{draft.template.vertical}"}
    return own.get(side.text.lower()) == axis.meaning.axis
