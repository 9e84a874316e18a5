"""Names for each of several inlets, from the patch's own name and from what it carries."""

import math
from collections.abc import Iterator
from dataclasses import replace

from foam_agent.openfoam.patches import words
from foam_agent.problem.requirements import Boundary
from foam_agent.reading.rules.glossary import Meaning, add, cue, formulas, glossary, key_of
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token

_FUELS = ("CH4", "C3H8", "H2")
# A pilot flame carries a little fuel too.
_TRACE = 0.1
_OF_FUEL = ("fuel", "fuel stream", "fuel exit", "fuel nozzle")
_OF_JET = ("jet", "main jet", "central jet", "centre jet", "jet exit", "nozzle exit")
_OF_OXIDISER = ("air", "oxidiser", "oxidizer", "oxidant")
_OF_COFLOW = ("coflow", "coflowing")
_OPENINGS = ("inlet", "stream", "jet", "flow", "nozzle")
_SAME_PLACE = {"central": "centre center middle", "centre": "central center middle", "side": "lateral outer"}
_WHOLES = ("flame", "fire", "combustion", "diffusion", "mixture", "counterflow", "pool")
_STREAM_UNITS = ("m/s", "K", "kg/s", "m^3/s")


def add_streams(template: Template, lexicon: dict[str, Meaning]) -> None:
    for phrase, patch in (*_by_name(template), *_by_load(template)):
        known = lexicon.get(key_of(phrase), Meaning()).boundary
        if not known or known.name in (None, patch):
            add(lexicon, phrase, Meaning(boundary=Boundary(name=patch)) | cue("stream"))


def mark_streams(sentence: list[Token]) -> None:
    """In "a methane-air flame" the methane is no inlet. In "the methane at 400 K" it is."""
    for index, token in enumerate(sentence):
        if not token.has("stream"):
            continue
        later = sentence[index + 1 :]
        other = later[0].meaning.boundary if later else None
        is_in_a_name = bool(other and other.name and other != token.meaning.boundary) or any(
            each.has("kind", "case") or each.text.lower() in _WHOLES for each in later[:1]
        )
        value = next((each.quantity for each in later if each.quantity or each.has("comma")), None)
        if is_in_a_name or (token.meaning.model and not (value and value.unit in _STREAM_UNITS)):
            token.meaning = replace(token.meaning, boundary=None) | cue("filler")
        else:
            token.meaning = Meaning(boundary=token.meaning.boundary, model=token.meaning.model)


def _by_name(template: Template) -> Iterator[tuple[str, str]]:
    """The word that tells one inlet's name from the others'."""
    inlets = [patch for patch in template.driving_patches() if "inlet" in patch.lower()]
    for patch in inlets if len(inlets) > 1 else ():
        own = [rest for word in words(patch) if (rest := word.removeprefix("inlet").removesuffix("inlet"))]
        if len(own) != 1 or not own[0].isalpha():
            continue
        for word in (own[0], *_SAME_PLACE.get(own[0], "").split()):
            yield from ((f"{word} {noun}", patch) for noun in _OPENINGS)
            yield from [(word, patch)] if word not in glossary() and word not in _SAME_PLACE else ()


def _by_load(template: Template) -> Iterator[tuple[str, str]]:
    inlets = template.driving_patches()
    loads = {name: template.fixed_values(name) for name in (*_FUELS, "O2")}

    def share(patch: str, *species: str) -> float:
        return sum(sum(loads[name].get(patch, ())) for name in species)

    ranked = sorted(inlets, key=lambda patch: -share(patch, *_FUELS))
    shares = [*(share(patch, *_FUELS) for patch in ranked), 0, 0]
    if shares[1] >= _TRACE * shares[0]:
        return
    fuel = ranked[0]
    own = max(_FUELS, key=lambda name: share(fuel, name))
    gases = [own, *(gas for gas, formula in formulas().items() if formula == own)]
    yield from (
        (word, fuel) for word in (*_OF_FUEL, *gases, *(["burner", "pool"] if len(inlets) == 1 else []))
    )
    air = max(ranked[1:], key=lambda patch: share(patch, "O2"), default=None)
    if air and share(air, "O2"):
        yield from ((word, air) for word in (*_OF_OXIDISER, *(f"{each} stream" for each in _OF_OXIDISER)))
        speeds = template.fixed_values("U")
        if math.fsum(a * b for a, b in zip(speeds[fuel], speeds[air], strict=False)) > 0:
            yield from ((word, air) for word in _OF_COFLOW)
            yield from ((word, fuel) for word in _OF_JET)
