"""What people call a template's boundaries and parts, from what each one does there."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import compress
from operator import mul

from foam_agent.openfoam.patches import words
from foam_agent.problem.requirements import Boundary, Region
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.vocabulary import (
    Definition,
    Meaning,
    cue,
    data,
    glossary,
    key_of,
    listed,
    naming,
    subjects,
)

_SURFACES = ("wall", "side", "surface", "plate", "cylinder", "face", "end", "one")
_FUELS = ("CH4", "C3H8", "H2")
# A pilot flame carries a little fuel too.
_TRACE = 0.1
_SHORTEST_NAME = 4


def patch_called(name: str) -> Meaning:
    return Meaning(boundary=Boundary(name=name))


def _called(group: str, meaning: Meaning) -> Iterator[Definition]:
    return ((phrase, meaning) for phrase in listed(data("settings")["aliases"][group]))


def aliases(template: Template) -> Iterator[Definition]:
    """These take the place of a word's general meaning. An `alias` does so only before a value."""
    for patch, group in ((_extreme(template, 1), "hot"), (_extreme(template, -1), "cold")):
        for word, meaning in _called(group, patch_called(patch)) if patch else ():
            nouns = (*_SURFACES, "patch")
            yield from ((phrase, meaning) for phrase in (group, *(f"{word} {noun}" for noun in nouns)))
    # A room's own walls are no heater, even if they are its hottest part.
    if (hottest := _extreme(template, 1)) in template.walls and len(template.walls) > 1:
        yield from _called("heater", patch_called(hottest) | cue("alias"))
    if template.has_face_spot:
        yield from _called("heater", naming("face_spot.T") | cue("alias"))
        yield from _called("spot", naming("face_spot.T"))
        yield "the patch", Meaning(symbols=(subjects()["face_spot.T"],))
    for patch in template.fixed_values("T"):
        own = (word for word in words(patch) if len(word) >= _SHORTEST_NAME and word not in glossary())
        yield from ((word, patch_called(word) | cue("alias")) for word in own if word != patch.lower())
    yield from _parts_at_start(template)


def _parts_at_start(template: Template) -> Iterator[Definition]:
    ball = Meaning(region=Region()) | cue("ball")
    if template.ball or template.phases:
        yield from ((key, meaning | ball) for key, meaning in glossary().items() if "ball" in meaning.cues)
    if template.ball and template.varies_at_start("p"):
        yield from _called("blast", ball | cue("alias"))
    for group, region in template.pressure_sides.items():
        yield from _called(group, Meaning(region=region) | cue("of_template") if region else cue("blocker"))


def _extreme(template: Template, sign: int) -> str:
    """The one boundary that is hotter than all others, or colder. A lone one is compared with the start."""
    held = {patch: sign * value[0] for patch, value in template.fixed_values("T").items() if len(value) == 1}
    if not held or template.has_face_spot:
        return ""
    extreme = max(held, key=held.__getitem__)
    others = [value for patch, value in held.items() if patch != extreme]
    others = others or [sign * value for value in template.start_of("T")]
    return extreme if others and held[extreme] > max(others) else ""


def spare_names(template: Template) -> Iterator[Definition]:
    """Other names for a case's parts. Any meaning that a word has already comes first."""
    pairs = {patch: own for patch in template.patches if len(own := words(patch)) == 2}
    counts = Counter(word for word, _ in pairs.values())
    for patch, (word, noun) in pairs.items():
        if counts[word] == 1 and key_of(word) not in glossary() and noun in _SURFACES:
            yield from [(word, patch_called(patch))] if word in ("inner", "outer") else ()
            yield from ((f"{word} {surface}", patch_called(patch)) for surface in _SURFACES)
        if re.fullmatch(r"(in|out)let_?[1-3]", patch) and f"{word}0" not in template.patches:
            yield f"{('first', 'second', 'third')[int(noun) - 1]} {word}", patch_called(patch)
    yield from _two_inlets(template)
    if template.has_rotor:
        yield from _called("rotor", Meaning(boundary=Boundary(role="moving_wall")) | cue("rotor"))
    if any("freestream" in template.condition("U", patch) for patch in template.patches):
        yield "ambient", Meaning(boundary=Boundary(role="far_field"))
    if template.has_temperature and not (template.fixed_values("T") or template.driving_patches):
        yield "ambient", cue("initial")
    if len(loaded := [patch for _, patch, load in template.patch_entries("traction") if any(load)]) == 1:
        yield from _called("loaded", patch_called(loaded[0]))


def _inlets(template: Template) -> list[str]:
    return [patch for patch in template.driving_patches if "inlet" in patch.lower()]


def _two_inlets(template: Template) -> Iterator[Definition]:
    """By their size, which is for the mesh to tell, or by their direction."""
    if len(inlets := _inlets(template)) != 2:
        return
    speeds = template.fixed_values("U")
    axes = {"".join(compress("xyz", speeds[each])) for each in inlets}
    is_crossing = len(axes) == 2 and template.vertical in axes and all(len(axis) == 1 for axis in axes)
    sizes = {"larger": "larger", "smaller": "smaller"} | ({"branch": "smaller"} if is_crossing else {})
    for group, size in sizes.items():
        for word, meaning in _called(group, patch_called(f"{size} inlet")):
            yield from ((f"{word} {noun}", meaning) for noun in ("inlet", "pipe inlet", "side inlet"))


def stream_names(template: Template) -> Iterator[tuple[str, str]]:
    """Phrases for one of several inlets: by the word that sets its name apart, or by what it carries."""
    names = data("settings")["aliases"]
    for patch in inlets if len(inlets := _inlets(template)) > 1 else ():
        own = [rest for word in words(patch) if (rest := word.removeprefix("inlet").removesuffix("inlet"))]
        if len(own) == 1 and own[0].isalpha():
            alike = next(
                (listed(names[group]) for group in ("middle", "side") if own[0] in listed(names[group])), own
            )
            yield from ((f"{word} {noun}", patch) for word in alike for noun in listed(names["opening"]))
            yield from [(own[0], patch)] if alike is own and own[0] not in glossary() else ()
    loads = {name: template.fixed_values(name) for name in (*_FUELS, "O2")}

    def share(patch: str, *species: str) -> float:
        return sum(sum(loads[name].get(patch, ())) for name in species)

    ranked = sorted(template.driving_patches, key=lambda patch: -share(patch, *_FUELS))
    shares = [*(share(patch, *_FUELS) for patch in ranked), 0, 0]
    if shares[1] >= _TRACE * shares[0]:
        return
    fuel, air = ranked[0], max(ranked[1:], key=lambda patch: share(patch, "O2"), default="")
    formula = max(_FUELS, key=lambda name: share(fuel, name))
    yield from (
        (gas, fuel)
        for gas, own in [(formula, formula), *data("glossary")["formulas"].items()]
        if own == formula
    )
    groups = {"fuel": fuel} | ({"oxidiser": air} if share(air, "O2") else {"burner": fuel} if not air else {})
    speeds = template.fixed_values("U")
    if "oxidiser" in groups and sum(map(mul, speeds[fuel], speeds[air])) > 0:
        groups |= {"coflow": air, "jet": fuel}
    yield from ((phrase, patch) for group, patch in groups.items() for phrase in listed(names[group]))
