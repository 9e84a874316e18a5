"""What is said of particles, droplets and bubbles, which is not said of the fluid around them."""

from itertools import takewhile

from foam_agent.reading.rules.glossary import Meaning, Subject, add, cue, key_of, owner_words, subjects
from foam_agent.reading.rules.settings import fitting_settings
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token, use

_JOINTS = ("comma", "and", "with")
_DURING = ("over", "during", "for", "in", "within")
_LASTS = ("lasts", "lasting")
_INJECTED = ("inject", "spray", "fuel")
_AROUND = ("into", "chamber", "bomb", "vessel", "gas", "air", "ambient", "initial", "wall", "inlet")
_SIZES = ("diameter", "size")


def add_owners(template: Template, lexicon: dict[str, Meaning]) -> None:
    for setting, entry in fitting_settings(template):
        for word in (word for kind in setting.of.split() for word in owner_words(kind)):
            meaning = Meaning(owns=((subjects()[setting.quantity], entry),))
            add(lexicon, word, meaning if key_of(word) in lexicon else meaning | cue("part"))
            if key_of(f"{word}s") in lexicon:
                add(lexicon, f"{word}s", meaning)


def mark_dispersed(sentence: list[Token]) -> None:
    """Give "beads of 2500 kg/m3, diameter 2 mm" the entries of the beads."""
    for index, token in enumerate(sentence):
        if not token.quantity or not (owner := _owner(sentence, index)):
            continue
        names = [each for each in _phrase(sentence, index) if _is_name(each) and each is not owner]
        is_beside = all(each.is_glue for each in _between(sentence, owner, token))
        for general, entry in owner.meaning.owns:
            own = [each for each in names if _means(each, general)]
            by_unit = token.quantity.unit in (entry.units or ()) and (
                general.kind != "extent" or (is_beside and general.key in (*_SIZES, "height"))
            )
            if own == names and (own or by_unit) and token.quantity.unit in ("", *(entry.units or ())):
                for each in (token, *own):
                    each.meaning = Meaning(subjects=(entry,))
                _settle(owner, sentence)
                break


def mark_injection_time(sentence: list[Token], template: Template) -> None:
    """In "inject 5 mg over 1 ms" the time is the injection's, and not the run's."""
    for index, token in enumerate(sentence):
        if not token.quantity or token.quantity.unit != "s" or not index:
            continue
        lead = list(takewhile(lambda each: not each.has(*_JOINTS), sentence[:index][::-1]))
        word = sentence[index - 1].text.lower()
        # "The injection starts at 1 ms and lasts 2 ms."
        goes_on = word in _LASTS and all(each.has(*_JOINTS) for each in sentence[: index - 1][-1:])
        goes_on |= word == "duration" and len(lead) == 1
        is_injected = any("inject" in each.text.lower() for each in (sentence[:index] if goes_on else lead))
        is_injected |= [each.text.lower() for each in lead[1:]] == ["spray"]
        if is_injected and word in (*_DURING, *_LASTS, "duration"):
            own = [entry for _, entry in fitting_settings(template) if _is_injection_time(entry)]
            token.meaning = Meaning(subjects=(own[0],)) if own else cue("blocker")
            sentence[index - 1].meaning = cue("filler")


def mark_injected_state(sentence: list[Token], template: Template) -> None:
    """A temperature or pressure of what is injected, if it found no entry, is not the gas's."""
    for index, token in enumerate(sentence if template.has_cloud else ()):
        if not token.quantity or token.quantity.unit not in ("K", "Pa") or token.subjects:
            continue
        lead = takewhile(lambda each: not each.has(*_JOINTS), sentence[:index][::-1])
        said = (each.text.lower() for each in lead)
        if next((word for word in said if word.startswith((*_INJECTED, *_AROUND))), "").startswith(_INJECTED):
            token.meaning = cue("blocker")


def _is_injection_time(entry: Subject) -> bool:
    return "injectionModels/" in entry.name and entry.name.endswith("/duration")


def _settle(owner: Token, sentence: list[Token]) -> None:
    """The word is accounted for, as is the water of "water droplets". Another material is not."""
    owner.meaning = Meaning(owns=owner.meaning.owns, model=owner.meaning.model) | cue("filler")
    use(each for each in sentence[: sentence.index(owner)][-1:] if each.meaning.owns)


def _is_name(token: Token) -> bool:
    return any(not each.weak or each.key == "size" for each in token.subjects) and not token.quantity


def _means(token: Token, general: Subject) -> bool:
    keys = _SIZES if general.key in _SIZES else (general.key,)
    return any(each.key in keys for each in token.subjects)


def _between(sentence: list[Token], one: Token, other: Token) -> list[Token]:
    low, high = sorted(map(sentence.index, (one, other)))
    return sentence[low + 1 : high]


def _phrase(sentence: list[Token], index: int) -> list[Token]:
    """The words on either side of a number, as far as the next joint or number."""
    found: list[Token] = []
    for side in (sentence[:index][::-1], sentence[index + 1 :]):
        end = next((at for at, each in enumerate(side) if each.quantity or each.has(*_JOINTS)), len(side))
        # In "density 2450 in air of density 1.1" the second name is the next number's.
        is_named = any(map(_is_name, found)) and any(each.quantity for each in side[end:][:1])
        found += [] if is_named else side[:end]
    return found


def _owner(sentence: list[Token], index: int) -> Token | None:
    """The noun that follows ("2 mm beads", "the density of the beads"), or else the last one before."""
    following = [each for each in sentence[index + 1 : index + 4] if not _is_name(each)]
    if following and following[0].meaning.owns:
        return following[0]
    if following and following[0].has("vessel"):
        return None
    if following and following[0].text.lower() in ("of", "for"):
        noun = next((each for each in following[1:] if each.meaning.owns or not each.is_glue), None)
        if noun:
            return noun if noun.meaning.owns else None
    for token in sentence[:index][::-1]:
        if token.meaning.owns:
            return token
        is_own_value = token.quantity and any(each.kind == "entry" for each in token.subjects)
        is_plain = token.is_glue or _is_name(token) or token.has("initial", "heats", *_JOINTS)
        if not (is_own_value or is_plain) or token.text.lower() in ("air", "gas", "fluid"):
            return None
    return None
