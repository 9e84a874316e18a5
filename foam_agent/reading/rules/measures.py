"""Numbers whose worth depends on the words beside them or on the template: gauge pressures, hertz."""

import math
from dataclasses import replace

from foam_agent.openfoam.pressure import has_absolute_pressure
from foam_agent.reading.rules.glossary import cue
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token

_GAUGE, _ABSOLUTE = ("gauge", "gage"), ("abs", "absolute")
_SCALED_PRESSURE = 100


def mark_measures(sentence: list[Token], template: Template) -> None:
    for index, token in enumerate(sentence):
        is_named = any(
            each.key == "p"
            for word in (*sentence[:index][-2:], *sentence[index + 2 :][:1])
            for each in word.subjects
        )
        is_pressure = token.quantity and (
            token.quantity.unit == "Pa" or (is_named and not any(token.quantity.values))
        )
        if is_pressure and not token.meaning.constant:
            _mark_datum(token, sentence[:index][::-1], sentence[index + 1 :], template)
        elif token.quantity and token.text.lower().endswith(("hz", "hertz")):
            _mark_turns(token, sentence[:index][::-1])


def _mark_datum(value: Token, earlier: list[Token], later: list[Token], template: Template) -> None:
    """The datum may stand apart from the number, as in "a gauge pressure of 5 psi"."""
    following = [each for each in later[:2] if not each.has("open")][:1]
    leading = [each for each in earlier[:4] if not each.is_glue and not each.subjects][:1]
    words = [each for each in (*following, *leading) if each.text.lower() in (*_GAUGE, *_ABSOLUTE)][:1]
    for word in words:
        word.meaning = cue("filler")
    if not value.quantity:
        return
    named = [word.text.lower() for word in (*words, *earlier[:3]) if word in words or word.subjects]
    datum = value.quantity.datum
    if not datum and any(word.startswith(_ABSOLUTE) for word in named):
        datum = "absolute"
    elif not datum and words:
        datum = "gauge"
    if datum:
        value.quantity = replace(value.quantity, datum=datum, unit="Pa")
    level = template.start_of("p") or [0]
    # An atmosphere means nothing to a gas whose pressure is scaled to about one.
    if datum == "gauge" and 0 < level[0] < _SCALED_PRESSURE and has_absolute_pressure(template.case):
        value.meaning = cue("blocker")


def _mark_turns(value: Token, earlier: list[Token]) -> None:
    """A rotor "at 5 Hz" makes five turns a second."""
    named = [each for each in earlier if not each.is_glue][:2]
    is_turning = any(each.has("rotor", "turns") or each.text.lower() == "rotor" for each in named)
    if value.quantity and is_turning:
        speeds = tuple(2 * math.pi * each for each in value.quantity.values)
        value.quantity = replace(value.quantity, values=speeds, unit="rad/s")
