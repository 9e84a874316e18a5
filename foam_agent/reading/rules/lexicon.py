"""The glossary, with what one template adds to it: its patches, fields, phases, species and keywords."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from foam_agent.openfoam import values
from foam_agent.openfoam.case import CONTROL_DICT
from foam_agent.problem.requirements import Boundary
from foam_agent.reading.rules.aliases import aliases, patch_called, spare_names, stream_names
from foam_agent.reading.rules.mixtures import phase_names, species_names
from foam_agent.reading.rules.owners import WALL
from foam_agent.reading.rules.request import Request
from foam_agent.reading.rules.template import Template, unit_in
from foam_agent.reading.rules.vocabulary import (
    Definition,
    Entry,
    Lexicon,
    Meaning,
    Subject,
    cue,
    data,
    define,
    glossary,
    key_of,
    listed,
    subjects,
)

_FORMULA = re.compile(r"(?:(?:[CHONS]|Ar|AR|He)\d*)+")
_PAIR_OF_SIDES = re.compile(r"(top|bottom|left|right)_?and_?(top|bottom|left|right)", re.IGNORECASE)


def lexicon_of(request: Request) -> Lexicon:
    template, lexicon = request.template, dict(glossary())
    for phrase, meaning in (
        *_keywords(template),
        *_settings(template),
        *_fields(template),
        *_patches(request),
    ):
        if _PAIR_OF_SIDES.fullmatch(phrase):
            # Such a patch need not lie where its name says, so plain words keep meaning the places.
            lexicon[phrase] = meaning
        else:
            define(lexicon, phrase, meaning)
    for name in (name for name in template.constants if name.isupper() and f"property.{name}" in subjects()):
        # Letter case tells the diffusivity DT from the time step dt.
        own = Meaning(subjects=(subjects()[f"property.{name}"],))
        lexicon[name] = own | lexicon.get(key_of(name), Meaning())
    for phrase, meaning in (*phase_names(template), *_case_words(template)):
        define(lexicon, phrase, meaning)
    lexicon |= species_names(template, lexicon)
    for key in lexicon.keys() & map(key_of, template.patches):
        lexicon[key] = replace(lexicon[key], fluid="", phase="")
    if not request.is_reshaped:
        for phrase, patch in stream_names(template):
            if (lexicon.get(key_of(phrase), Meaning()).boundary or Boundary()).name in (None, patch):
                define(lexicon, phrase, patch_called(patch) | cue("stream"))
        lexicon = {key_of(phrase): meaning for phrase, meaning in spare_names(template)} | lexicon
    for phrase, meaning in aliases(template):
        if "place" not in lexicon.get(key_of(phrase), Meaning()).labels:
            lexicon[key_of(phrase)] = meaning
    _add_own_name(template, lexicon)
    _add_owners(template, lexicon)
    return lexicon


def _patches(request: Request) -> Iterator[Definition]:
    for patch in request.template.patches:
        known = glossary().get(key_of(patch)) or glossary().get(key_of(patch).removesuffix("s"))
        # On another mesh "inlet" is a role, and a patch called "walls" need not be all of the walls.
        if not (known and (request.is_reshaped or known.boundary == WALL)):
            yield patch, patch_called(patch)
    given = [each.boundary.name for each in request.geometry if each.kind == "boundary_role"]
    given += [name for name in request.mesh.names if key_of(name) not in glossary()] if request.mesh else []
    yield from ((name, patch_called(name)) for name in given if name)


def _fields(template: Template) -> Iterator[Definition]:
    for name in template.fields:
        unit = template.unit_of(name)
        units = (unit, *(["Pa"] if name == "p_rgh" else [])) if unit else None
        subject = subjects().get(f"field.{name}", Subject("field", name, name, units))
        is_species = unit == "1" and (_FORMULA.fullmatch(name) or name == "air")
        yield name, Meaning(subjects=(subject,), model=("species", name) if is_species else None)


def _keywords(template: Template) -> Iterator[Definition]:
    """Entries by their keyword, where only one has it."""
    counts = Counter(each.path.rpartition("/")[2] for each in template.entries)
    for entry in template.entries:
        keyword = entry.path.rpartition("/")[2]
        known = glossary().get(key_of(keyword), Meaning())
        is_taken = any(each.kind in ("property", "time") for each in known.subjects + known.symbols)
        if counts[keyword] > 1 or not keyword.isidentifier() or known.cues or is_taken:
            continue
        unit = unit_in(entry.value)
        subject = Subject("entry", entry.path, entry.path, (unit,) if unit else None, entries=(entry,))
        if values.numbers(entry.value):
            yield keyword, Meaning(symbols=(subject,))
        elif not keyword.islower() and values.value_type(entry.value) in ("word", "switch"):
            yield keyword, Meaning(subjects=(subject,)) | cue("takes_word")
    limit = Entry(CONTROL_DICT, "maxDeltaT", "1")
    yield limit.path, Meaning(subjects=(Subject("entry", limit.path, limit.path, ("s",), entries=(limit,)),))


def _settings(template: Template) -> Iterator[Definition]:
    for subject in template.settings:
        yield from ((phrase, Meaning(subjects=(subject,))) for phrase in listed(subject.setting.words))
        yield from ((phrase, Meaning(symbols=(subject,))) for phrase in listed(subject.setting.symbols))


def _case_words(template: Template) -> Iterator[Definition]:
    """Words that mean something more in some cases; see settings.toml."""
    for own in data("settings")["word"]:
        if template.fits(own.get("beside", ""), own.get("unless", "")):
            named = (subjects()[own["subject"]],) if "subject" in own else ()
            model = tuple(own["model"]) if "model" in own else None
            meaning = cue(*own.get("cues", "").split()) | Meaning(model=model, subjects=named)
            yield from ((phrase, meaning) for phrase in listed(own.get("words", "")))
            yield from ((phrase, Meaning(symbols=named)) for phrase in listed(own.get("symbols", "")))


def _add_own_name(template: Template, lexicon: Lexicon) -> None:
    """The tutorial's name, and the words in it that mean nothing else, stand for the case."""
    if not template.tutorial:
        return
    parts = re.findall(r"[A-Z]?[a-z]{2,}", template.tutorial.name)
    is_vessel = "vessel" in glossary().get(key_of("".join(parts[-1:])), Meaning()).cues
    define(lexicon, template.tutorial.name, cue("case", "vessel") if is_vessel else cue("case"))
    if "column" in map(str.lower, parts):
        define(lexicon, "column", cue("vessel"))
    parts += re.findall(r"[A-Z]{3}(?![a-z])", template.tutorial.solver) + ["MRF"] * template.has_rotor
    for word in (word for word in parts if lexicon.keys().isdisjoint((key_of(word), key_of(word)[:-1]))):
        define(lexicon, word, cue("case"))


def _add_owners(template: Template, lexicon: Lexicon) -> None:
    """Particles, droplets, bubbles and waves have entries of their own."""
    for subject in template.settings:
        for word in listed(",".join(data("settings")["owners"][kind] for kind in subject.setting.of.split())):
            meaning = Meaning(owns=(subject,))
            define(lexicon, word, meaning if key_of(word) in lexicon else meaning | cue("part"))
            lexicon[key_of(word)] = replace(lexicon[key_of(word)], region=None)
            if key_of(f"{word}s") in lexicon:
                define(lexicon, f"{word}s", meaning)
