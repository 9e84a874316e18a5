"""The glossary, with what one template adds to it: its patches, fields, phases, species and keywords."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from foam_agent.openfoam import values
from foam_agent.openfoam.case import CONTROL_DICT
from foam_agent.openfoam.patches import words
from foam_agent.problem.requirements import Boundary
from foam_agent.reading.rules.dispersed import add_owners
from foam_agent.reading.rules.glossary import (
    Meaning,
    Subject,
    add,
    cue,
    glossary,
    key_of,
    subjects,
    without_last_noun,
)
from foam_agent.reading.rules.mixtures import phase_names, species_names
from foam_agent.reading.rules.nicknames import by_temperature, openings
from foam_agent.reading.rules.settings import fitting_settings
from foam_agent.reading.rules.streams import add_streams
from foam_agent.reading.rules.template import Template, unit_in

Entry = tuple[str, Meaning]

_FORMULA = re.compile(r"(?:(?:[CHONS]|Ar|AR|He)\d*)+")
_PAIR_OF_SIDES = re.compile(r"(top|bottom|left|right)_?and_?(top|bottom|left|right)", re.IGNORECASE)
_SURFACES = ("wall", "side", "surface", "plate", "cylinder", "face", "one")
_ROTOR_WORDS = (
    "rotor",
    "impeller",
    "stirrer",
    "agitator",
    "paddle",
    "blade",
    "rotating zone",
    "MRF zone",
    "rotating frame",
    "table",
    "turntable",
)


def lexicon_of(template: Template, patches: Iterable[str], *, is_reshaped: bool) -> dict[str, Meaning]:
    """`patches` are the names that the request itself gives to patches."""
    lexicon = dict(glossary())
    given = [(patch, Meaning(boundary=Boundary(name=patch))) for patch in patches]
    # On another mesh "inlet" is a role, whatever the template calls its patches.
    own = [each for each in _patch_names(template) if not (is_reshaped and key_of(each[0]) in lexicon)]
    for phrase, meaning in (
        *_keywords(template),
        *_settings(template),
        *_field_names(template),
        *own,
        *given,
    ):
        if _PAIR_OF_SIDES.fullmatch(phrase):
            # Such a patch need not lie where its name says, so plain words keep meaning the places.
            lexicon[phrase] = meaning
        else:
            add(lexicon, phrase, meaning)
    for name in (name for name in template.constants if name.isupper() and len(name) > 1):
        # Letter case tells the diffusivity DT from the time step dt.
        if own_subject := subjects().get(f"property.{name}"):
            lexicon[name] = Meaning(subjects=(own_subject,)) | lexicon.get(key_of(name), Meaning())
    for phrase, meaning in phase_names(template):
        add(lexicon, phrase, meaning)
    lexicon |= species_names(template, lexicon)
    for patch in (patch for patch in template.patches if key_of(patch) in lexicon):
        lexicon[key_of(patch)] = replace(lexicon[key_of(patch)], fluid="", phase="")
    if not is_reshaped:
        add_streams(template, lexicon)
        lexicon = {key_of(phrase): meaning for phrase, meaning in _parts(template)} | lexicon
    for body in (word for word, meaning in glossary().items() if "bluff" in meaning.cues):
        for noun in ("surface", "wall"):
            lexicon.setdefault(key_of(f"{body} {noun}"), Meaning(boundary=Boundary(role="obstacle")))
    if not template.filled_box:
        # With no parts at the start, a chamber is the whole.
        lexicon["chamber"] = cue("vessel")
    if not template.has_face_spot:
        # With no spot to speak of, "hot patch" is two words, and names the hot boundary.
        lexicon.pop(key_of("hot patch"))
        lexicon.pop(key_of("the patch"))
    _add_own_name(template, lexicon)
    add_owners(template, lexicon)
    return lexicon


def _add_own_name(template: Template, lexicon: dict[str, Meaning]) -> None:
    if not template.tutorial:
        return
    parts = re.findall(r"[A-Z]?[a-z]{2,}", template.tutorial.name)
    is_vessel = "vessel" in glossary().get(key_of("".join(parts[-1:])), Meaning()).cues
    add(lexicon, template.tutorial.name, cue("case", "vessel") if is_vessel else cue("case"))
    if "column" in map(str.lower, parts):
        add(lexicon, "column", cue("vessel"))
    parts += re.findall(r"[A-Z]{3}(?![a-z])", template.tutorial.solver) + ["MRF"] * template.has_rotor
    for word in (word for word in parts if lexicon.keys().isdisjoint((key_of(word), key_of(word)[:-1]))):
        add(lexicon, word, cue("case"))


def _patch_names(template: Template) -> Iterator[Entry]:
    yield from by_temperature(template)
    for patch in template.patches:
        known = glossary().get(key_of(patch)) or glossary().get(key_of(patch).removesuffix("s"))
        # A patch called "walls" need not be all of the walls.
        general = known and known.boundary if known and known.boundary == Boundary(role="wall") else None
        yield patch, Meaning(boundary=general or Boundary(name=patch))


def _parts(template: Template) -> Iterator[Entry]:
    """Other names for a case's parts. Any meaning that a word has already comes first."""
    qualified = {patch: names[0] for patch in template.patches if len(names := words(patch)) == 2}
    counts = Counter(qualified.values())
    for patch, word in qualified.items():
        if counts[word] == 1 and key_of(word) not in glossary() and words(patch)[1] in _SURFACES:
            yield from ((f"{word} {noun}", Meaning(boundary=Boundary(name=patch))) for noun in _SURFACES)
            yield from [(word, Meaning(boundary=Boundary(name=patch)))] if word in ("inner", "outer") else ()
    yield from openings(template)
    if template.has_rotor:
        yield from (
            (word, Meaning(boundary=Boundary(role="moving_wall")) | cue("rotor")) for word in _ROTOR_WORDS
        )
    if any("freestream" in template.condition("U", patch) for patch in template.patches):
        yield "ambient", Meaning(boundary=Boundary(role="far_field"))
        yield from ((word, Meaning(symbols=(subjects()["incidence.incidence"],))) for word in ("alpha", "α"))
    if template.has_temperature and not (template.fixed_values("T") or template.driving_patches()):
        yield "ambient", cue("initial")
    loaded = [patch for _, patch, load in template.patch_entries("traction") if any(load)]
    for phrase in ("free end", "loaded end", "loaded edge", "tip") if len(loaded) == 1 else ():
        yield phrase, Meaning(boundary=Boundary(name=loaded[0]))


def _field_names(template: Template) -> Iterator[Entry]:
    for name in template.fields:
        unit = template.unit_of(name)
        own = Subject(
            "field", name, name, (unit, "Pa") if name == "p_rgh" and unit else (unit and (unit,)) or None
        )
        subject = subjects().get(f"field.{name}", own)
        is_species = unit == "1" and (_FORMULA.fullmatch(name) or name == "air")
        yield name, Meaning(subjects=(subject,), model=("species", name) if is_species else None)
    if template.case.has("constant/mechanicalProperties"):
        yield from ((word, Meaning(subjects=(subjects()["property.poisson"],))) for word in ("nu", "ν"))
    if "h0" in template.fields:
        # "A raised bed in this box, where the depth is less."
        yield "where", cue("there", "comma")
        yield "of height", Meaning(subjects=(subjects()["field.h0"],))
    if "DT" in template.constants:
        yield from ((word, Meaning(symbols=(subjects()["property.DT"],))) for word in ("D", "alpha"))
    if "DT" in template.constants and "U" in template.fields:
        yield from (
            (word, Meaning(symbols=(subjects()["field.T"],)))
            for word in ("concentration", "scalar", "tracer")
        )


def _keywords(template: Template) -> Iterator[Entry]:
    """Entries by their keyword, where only one has it."""
    counts = Counter(path.rpartition("/")[2] for _, path, _ in template.entries)
    for file, path, value in template.entries:
        keyword = path.rpartition("/")[2]
        known = glossary().get(key_of(keyword), Meaning())
        taken = any(subject.kind in ("property", "time") for subject in known.subjects + known.symbols)
        if counts[keyword] > 1 or not keyword.isidentifier() or known.cues or taken:
            continue
        unit = unit_in(value)
        subject = Subject("entry", value, path, (unit,) if unit else None, file=file)
        if values.numbers(value):
            yield keyword, Meaning(symbols=(subject,))
        elif not keyword.islower() and values.value_type(value) in ("word", "switch"):
            yield keyword, Meaning(subjects=(subject,)) | cue("takes_word")
    yield "maxDeltaT", Meaning(subjects=(Subject("entry", "1", "maxDeltaT", ("s",), file=CONTROL_DICT),))


def _settings(template: Template) -> Iterator[Entry]:
    for setting, subject in fitting_settings(template):
        phrases = without_last_noun(setting.words).split(",")
        yield from ((phrase, Meaning(subjects=(subject,))) for phrase in phrases if phrase)
        yield from ((symbol, Meaning(symbols=(subject,))) for symbol in setting.symbols.split(",") if symbol)
