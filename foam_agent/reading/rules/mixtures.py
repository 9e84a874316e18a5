"""The words for a template's phases and species, and for how much there is of each."""

from collections.abc import Iterator
from dataclasses import replace

from foam_agent.openfoam import values
from foam_agent.openfoam.materials import GASES, LIGHTEST_LIQUID
from foam_agent.openfoam.molecules import number_densities
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.vocabulary import (
    Definition,
    Lexicon,
    Meaning,
    Subject,
    cue,
    data,
    key_of,
    subjects,
)

_SHARES = (
    "{} volume fraction",
    "{} fraction",
    "volume fraction of {}",
    "{} concentration",
    "{} phase fraction",
    "{} holdup",
)
_BY_WEIGHT = (("light", "lighter", "less dense"), ("heavy", "heavier", "dense", "denser"))
_BY_SALT = (("fresh water",), ("salt water", "salty water", "saline water", "brine"))
_LEVELS = (
    "{} level", "{} depth", "{} height", "level of {}", "level of the {}", "depth of {}", "depth of the {}",
    "upstream {} level", "upstream {} depth",
    "{} up to", "filled with {} to", "filled with {} up to", "{} surface",
)  # fmt: skip
_ANY_LEVEL = (
    "fill level", "fill height", "filling level", "filling height", "filled to", "filled up to",
    "bed height", "bed depth", "height of the bed", "still water level", "still water depth",
)  # fmt: skip
_OF_MASS = ("{} mass fraction", "mass fraction of {}", "{} content")
# A species' field is its share of the mass.
_NOT_BY_MASS = ("volume fraction", "by volume", "mole fraction", "molar fraction")


def phase_names(template: Template) -> Iterator[Definition]:
    for phase in template.phases:
        names = (phase, f"{phase} solids", *(("vapour", "vapor") if phase.startswith("vapo") else ()))
        names += ("solids", "sediment") if phase == "sludge" else ()
        yield from ((name, Meaning(phase=phase) | cue("own_phase")) for name in names)
    if len(template.phases) == 2 and template.phase_called("gas") and template.has_trait("closed"):
        yield from ((word, Meaning(phase="liquid") | cue("own_phase")) for word in ("cargo", "contents"))
    yield from _by_weight(template)
    yield from _shares(template)
    yield from _levels(template)


def _by_weight(template: Template) -> Iterator[Definition]:
    densities = {
        path.partition("/")[0]: number
        for _, path, value in template.entries
        if path in (f"{phase}/rho" for phase in template.phases) and (number := values.number(value))
    }
    if len(template.phases) == len(set(densities.values())) == 2:
        for phase, adjectives in zip(sorted(densities, key=densities.__getitem__), _BY_WEIGHT, strict=True):
            phrases = (
                f"{adjective} {noun}" for adjective in adjectives for noun in ("fluid", "phase", "one")
            )
            of_liquids = [adjectives[0], *(f"{adjective} liquid" for adjective in adjectives)]
            of_liquids += _BY_SALT[adjectives is _BY_WEIGHT[1]]
            own = (*phrases, *(of_liquids if min(densities.values()) > LIGHTEST_LIQUID else ()))
            yield from ((phrase, Meaning(phase=phase) | cue("own_phase")) for phrase in own)


def _other_names(phase: str, template: Template) -> list[str]:
    return [phase, *(state for state in ("gas", "liquid") if template.phase_called(state) == phase)]


def _shares(template: Template) -> Iterator[Definition]:
    for field in (name for name in template.fields if name.startswith("alpha.")):
        phase = field.partition(".")[2]
        phrases = [share.format(name) for share in _SHARES for name in _other_names(phase, template)]
        for phrase in (*phrases, *(["void fraction"] if phase in GASES else [])):
            yield phrase, Meaning(subjects=(Subject("field", field, field, ("1",)),))


def _levels(template: Template) -> Iterator[Definition]:
    if not (template.filled_box and template.filling):
        return
    field, value = template.filling
    # The box holds the one phase that it has any of.
    held = [phase for phase in template.phases if (field == f"alpha.{phase}") == bool(value)]
    names = _other_names(held[0], template) if len(held) == 1 and held[0] not in GASES else []
    for phrase in (*_ANY_LEVEL, *(level.format(name) for level in _LEVELS for name in names)):
        yield phrase, Meaning(subjects=(subjects()["level.level"],))


def species_names(template: Template, lexicon: Lexicon) -> Lexicon:
    """In a mixture, a gas's name says what is in it, and asks for no properties."""
    if molecules := _molecule_names(template):
        return molecules
    species = [name for name in template.fields if lexicon[key_of(name)].model == ("species", name)]
    fuels = [value.lower() for _, path, value in template.entries if path == "fuel" and value.isalpha()]
    if len(species) < 2 and not fuels:
        return {}
    found = {
        word: Meaning(boundary=lexicon.get(word, Meaning()).boundary) | cue("filler")
        for word in ("air", "fuel")
    }
    if len(species) > 1:
        found |= {key_of(phrase): cue("blocker") for phrase in _NOT_BY_MASS}
        for gas, formula in data("glossary")["formulas"].items():
            share = lexicon[key_of(formula)].subjects if formula in species else ()
            found[key_of(gas)] = Meaning(model=("species", formula), symbols=share, after=share) | cue(
                "filler"
            )
            found |= {key_of(each.format(gas)): Meaning(subjects=share) for each in _OF_MASS if share}
    return found | {fuel: cue("kind") for fuel in fuels}


def _molecule_names(template: Template) -> Lexicon:
    """Where molecules are simulated one by one, the gases that the case has need no more checking."""
    listed = [
        path.partition("/")[0] for file, path, _ in template.entries if file.endswith("moleculeProperties")
    ]
    densities = number_densities(template.case)
    have = {*listed, *densities}
    names = [gas for gas, formula in data("glossary")["formulas"].items() if formula in have or gas in have]
    found = {key_of(name): cue("filler") for name in (*names, *(["air"] if {"N2", "O2"} <= have else []))}
    total = subjects()["molecules.number_density"]
    for species in densities:
        for name in (species, *(gas for gas in names if data("glossary")["formulas"][gas] == species)):
            found[key_of(name)] = Meaning(symbols=(replace(total, name=species),)) | cue("filler")
    if densities:
        found |= {
            key_of(phrase): Meaning(subjects=(total,)) for phrase in ("number density", "number densities")
        }
    return found
