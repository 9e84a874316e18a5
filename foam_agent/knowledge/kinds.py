"""Whether a tutorial is the kind of case that a request's words describe."""

from collections.abc import Collection, Sequence

from foam_agent.knowledge import vocabulary
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.knowledge.vocabulary import Speller, glossary, spans, split, with_implied

_DENIALS = ("no", "not", "without")


def evidence(tutorial: Tutorial) -> set[str]:
    """The terms that a tutorial bears out.

    Its README and its solver's help are left out: they also speak of what it could do, or does not.
    """
    phrases = [tutorial.title, tutorial.name, *tutorial.traits]
    had = with_implied(term for phrase in phrases for term in vocabulary.terms(phrase))
    # A patch or a solver called `rotor` or `porous` names a thing or an ability, and implies nothing more.
    return had | {term for patch in tutorial.patches for term in vocabulary.terms(patch)}


def unsupported_terms(terms: Sequence[str], tutorial: Tutorial, also: Collection[str] = ()) -> list[str]:
    """The terms with a word that neither the tutorial nor `also` bears out. A phrase may span several."""
    speller = Speller([tutorial.title, tutorial.name])
    owned = [(word, text) for text in terms for typed in split(text) for word in speller.mend(typed)]
    had, harmless = {*evidence(tutorial), *also}, glossary().filler
    unsupported: set[str] = set()
    denied = False
    for term, places in spans([word for word, _ in owned]):
        if term in _DENIALS:
            denied = True
        elif term not in harmless:
            if (term in had) == denied:
                unsupported |= {owned[place][1] for place in places}
            denied = False
    return [text for text in dict.fromkeys(terms) if text in unsupported]
