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
    listed,
    naming,
    subjects,
)


def _phrases(group: str, *names: str) -> list[str]:
    return [
        phrase.format(name)
        for phrase in listed(data("settings")["mixtures"][group])
        for name in names or [""]
    ]


def phase_names(template: Template) -> Iterator[Definition]:
    for phrase, phase in _other_names(template):
        yield phrase, Meaning(phase=phase) | cue("own_phase")
    for field in (name for name in template.fields if name.startswith("alpha.")):
        phase = field.partition(".")[2]
        for phrase in _phrases("share", *_states(phase, template)) + ["void fraction"] * (phase in GASES):
            yield phrase, Meaning(subjects=(Subject("field", field, field, ("1",)),))
    if template.filled_box and template.filling:
        field, value = template.filling
        # The box holds the one phase that it has any of.
        held = [phase for phase in template.phases if (field == f"alpha.{phase}") == bool(value)]
        is_liquid = len(held) == 1 and held[0] not in GASES
        levels = _phrases("level", *_states(held[0], template)) if is_liquid else []
        yield from ((phrase, naming("level.level")) for phrase in _phrases("any_level") + levels)


def _states(phase: str, template: Template) -> list[str]:
    return [phase, *(state for state in ("gas", "liquid") if template.phase_called(state) == phase)]


def _other_names(template: Template) -> Iterator[tuple[str, str]]:
    for phase in template.phases:
        others = listed(data("settings")["mixtures"]["also_called"].get(phase, ""))
        yield from ((phrase, phase) for phrase in (phase, f"{phase} solids", *others))
    if len(template.phases) != 2:
        return
    if template.phase_called("gas") and template.has_trait("closed"):
        yield from ((phrase, "liquid") for phrase in _phrases("contents"))
    held = {each.path: values.number(each.value) for each in template.entries if each.path.endswith("/rho")}
    densities = {rho: phase for phase in template.phases if (rho := held.get(f"{phase}/rho"))}
    are_liquids = all(rho > LIGHTEST_LIQUID for rho in densities)
    for rho, weight in zip(sorted(densities), ("light", "heavy"), strict=True) if len(densities) == 2 else ():
        nouns = ["fluid", "phase", "one"] + ["liquid"] * are_liquids
        phrases = [f"{adjective} {noun}" for adjective in _phrases(weight) for noun in nouns]
        yield from ((each, densities[rho]) for each in phrases + _phrases(f"{weight}_liquid") * are_liquids)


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
        found |= {key_of(phrase): cue("blocker") for phrase in _phrases("not_by_mass")}
        for gas, formula in data("glossary")["formulas"].items():
            share = lexicon[key_of(formula)].subjects if formula in species else ()
            species_meaning = Meaning(model=("species", formula), symbols=share, after=share)
            found[key_of(gas)] = cue("filler") | species_meaning
            found |= {key_of(phrase): Meaning(subjects=share) for phrase in _phrases("by_mass", gas) if share}
    return found | {fuel: cue("kind") for fuel in fuels}


def _molecule_names(template: Template) -> Lexicon:
    """Where molecules are simulated one by one, the gases that the case has need no more checking."""
    formulas, densities = data("glossary")["formulas"], number_densities(template.case)
    have = {path.split("/")[0] for file, path, _ in template.entries if file.endswith("moleculeProperties")}
    have |= densities.keys()
    names = [gas for gas, formula in formulas.items() if have & {gas, formula}]
    found = {key_of(name): cue("filler") for name in names + ["air"] * ({"N2", "O2"} <= have)}
    total = subjects()["molecules.number_density"]
    for species in densities:
        for name in (species, *(gas for gas in names if formulas[gas] == species)):
            found[key_of(name)] = Meaning(symbols=(replace(total, name=species),)) | cue("filler")
        found |= {key_of(phrase): naming(total.id) for phrase in ("number density", "number densities")}
    return found
