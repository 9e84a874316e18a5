"""What each number is claimed to be: the value of which quantity, and whose."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from foam_agent.problem.units import Quantity
from foam_agent.reading.rules.clauses import Clause, require
from foam_agent.reading.rules.owners import holder_of, is_tied, thing_of
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token, first, having
from foam_agent.reading.rules.vocabulary import Subject, subjects

OF_ALL_PHASES = ("sigma", "g")

_SCALAR_FIELDS = ("p", "T", "k", "epsilon", "omega", "nut", "nuTilda")
_ANY_CASE_MAY_GAIN = ("U", *_SCALAR_FIELDS)
# In "relaxation factor for U 0.7" the field only says which factor.
_OVER_FIELDS = ("relaxation", "residual", "face_spot")
_ONE_OF_A_KIND = ("time", "entry", "face_spot")
_FEWEST_CELLS_OF_A_BARE_GRID = 10


@dataclass(eq=False)
class Claim:
    clause: Clause
    """The span."""
    subject: Subject
    value: Token
    number: Quantity
    name: Token = field(default_factory=Token)
    """The word that names the subject, unless the unit or an earlier value tells it."""
    thing: Token = field(default_factory=Token)
    """The noun that the value is said of."""
    holder: Clause | None = None
    """The clause that names a field's place, or a property's phase."""

    @property
    def lead(self) -> Token:
        """The word before the number."""
        return first(self.clause.before(self.value))

    @property
    def is_explicit(self) -> bool:
        """Its words tell the subject and the place, so that neither rests on the unit or on a default."""
        if not self.name or self.subject.kind == "field":
            return bool(self.clause.having("place", "axis"))
        if self.subject.id == "time.time":
            leading = self.clause.before(self.value)[:2]
            return bool(having([self.value, *leading], "#range", "until", "from", "every"))
        is_loose = self.value.has("#spelled") or self.subject in self.name.meaning.after
        return bool(self.number.unit) or not is_loose or self.subject.kind in ("cells", "time")

    @property
    def values(self) -> list[float]:
        """The value asked for, which in "raise it from 1 to 2" is the last."""
        values, change = list(self.number.values), first(self.clause.having("change"))
        if self.number.shape == "range" and change:
            return values[-1:]
        is_new = self.lead.has("to", "colon") or having(self.clause.between(change, self.value), "to")
        require(self.number.shape != "range" and (is_new or not change))
        return values + [0.0] * (len(values) == 2)


def claims_in(sentence: list[Clause], template: Template) -> list[Claim]:
    """A clause whose number has no sure subject or owner is left unread."""
    found: list[Claim] = []
    for clause in sentence:
        if (value := clause.value) and value.number and not clause.is_unread:
            blank = Claim(clause, Subject("", "", ""), value, _in_turns(value.number, clause))
            with clause.or_unread():
                own = _named(blank, found, template) or _implied(blank, found, template)
                require(own)
                found += [_with_thing(claim, found, template) for claim in own]
    for claim in found:
        with claim.clause.or_unread():
            require(not _may_share_a_unit(claim, found))
            if claim.subject.kind in ("field", "measure"):
                claim.holder = holder_of(claim.clause, "place")
            elif (
                template.phases
                and claim.subject.kind == "property"
                and claim.subject.key not in OF_ALL_PHASES
            ):
                claim.holder = holder_of(claim.clause, "phase")
    return [claim for claim in found if not claim.clause.is_unread]


def _in_turns(number: Quantity, clause: Clause) -> Quantity:
    """A rotor "at 5 Hz" makes five turns a second."""
    if clause.value.word.endswith(("hz", "hertz")) and clause.having("rotor", "turns") + clause.saying(
        "rotor"
    ):
        return replace(number, values=tuple(math.tau * each for each in number.values), unit="rad/s")
    return number


def _fits(subject: Subject, number: Quantity) -> bool:
    if not subject.takes(number.unit):
        return False
    if subject.kind in ("cells", "resource") or subject.key in ("steps", "writes", "kept"):
        is_count = subject.key == "wall_time" or all(value.is_integer() for value in number.values)
        return is_count and number.shape != "range"
    if number.shape == "product":
        return subject.kind == "extent"
    may_be_vector = subject.kind in ("field", "entry", "patch_entry", "extent") or subject.key == "g"
    return number.shape != "vector" or (may_be_vector and subject.key not in _SCALAR_FIELDS)


def _subject_of(word: Token, claim: Claim, template: Template) -> Subject | None:
    """Of all that the word can name, the likeliest in this case."""

    def rank(subject: Subject) -> int:
        if subject.kind == "field" and subject.key not in template.fields:
            return 2 if subject.key in _ANY_CASE_MAY_GAIN else 4
        if subject.key == "steps":
            return 0 if word is first(claim.clause.after(claim.value)) else 2
        if subject.kind == "extent" and claim.clause.having("axis", "vessel"):
            return -1
        if subject.kind == "entry" and subject.units:
            return -2 if len(word.text) == 1 else 0
        if subject.key == "poisson" or subject.kind == "field":
            return 0
        is_absent = subject.kind == "property" and subject.name not in template.constants
        return 3 if is_absent or subject.kind == "difference" else 1

    return min((s for s in word.subjects if _fits(s, claim.number) and rank(s) < 4), key=rank, default=None)


def _named(blank: Claim, earlier: list[Claim], template: Template) -> list[Claim]:
    """By the nearest name that the unit allows, and by those that are listed with it."""
    clause, value = blank.clause, blank.value
    before, after = clause.before(value), clause.after(value)
    named = [
        replace(blank, subject=subject, name=word)
        for word in dict.fromkeys([value, *after[:1], *before, *after])
        if (subject := _subject_of(word, blank, template))
    ]
    strong = [each for each in named if each.subject.kind in _OVER_FIELDS]
    strong = strong or [each for each in named if not each.subject.weak and not _only_qualifies(each, named)]
    if not strong:
        # A name that the unit does not allow is a contradiction.
        require(all(word.used or any(each.name is word for each in named) for word in clause.having("name")))
        return [each for each in named if each.subject.weak and _is_near(each)][:1]
    claim, last = strong[0], next(reversed(earlier), blank)
    require(_is_near(claim))
    # "Five wave periods" are no period of five seconds.
    is_counted = value.has("#bare") and claim.name in after and claim.name.text.endswith("s")
    require(not (is_counted and claim.subject.entries and claim.subject.units))
    if claim.subject.kind == "field" and value.has("#bare") and not clause.having("place"):
        if last.subject.kind == "relaxation":
            return [replace(blank, subject=last.subject)]
        require(not _may_steer_the_solver(claim))
    if claim.subject.kind == "extent" and value.has("#count") and _counts_along(last):
        return [replace(blank, subject=last.subject)]
    return [claim, *(each for each in strong[1:] if having(clause.between(claim.name, each.name), "and"))]


def _only_qualifies(claim: Claim, named: list[Claim]) -> bool:
    """As the last words of "a grid of 50 per side" do."""
    is_counted = any(each.subject.kind == "cells" and each.name.start < claim.value.start for each in named)
    is_bare_size = claim.subject.kind == "extent" and not claim.number.unit
    return is_counted and is_bare_size and claim.name in claim.clause.after(claim.value)


def _is_near(claim: Claim) -> bool:
    """No strange word parts the name from the number, unless the unit settles it."""
    between = claim.clause.between(claim.name, claim.value)
    if claim.subject.kind == "time" and claim.number.unit:
        return True
    if claim.subject.id == "time.time" and having(between, "case", "kind"):
        return between[-1].has("until")
    return not having(between, "unknown", "part")


def _counts_along(claim: Claim) -> bool:
    """After "40 cells wide", the "30 high" are cells too."""
    return claim.subject.kind == "cells" and bool(claim.clause.having("axis", "extent", "along", "across"))


def _may_steer_the_solver(claim: Claim) -> bool:
    """In "converge p to 1e-4" and "p 0.3 and U 0.7 under-relaxation" the numbers are no field's values."""
    is_tiny = claim.subject.key in ("U", "p") and 0 < claim.number.value <= 1e-3
    is_a_target = any(each.is_a("converge") and each.start < claim.value.start for each in claim.clause.whole)
    is_relaxed = having(claim.clause.whole, "relaxation")
    return claim.value.has("#scalar") and bool(is_tiny or is_a_target or is_relaxed)


def _implied(blank: Claim, earlier: list[Claim], template: Template) -> list[Claim]:
    """For a clause that names no subject: the one before it again, or what its unit means."""
    clause, previous = blank.clause, blank.clause.previous
    require(all(word.used for word in clause.having("name")))
    if earlier and earlier[-1].clause is previous and _repeats(blank, earlier[-1].subject):
        return [replace(blank, subject=earlier[-1].subject)]
    if not previous.anchor and not previous.is_unread:
        # In "k at the inlet, initially 0.3" the value may well be the inlet's too.
        require(not (previous.having("field") and previous.having("place") and clause.having("place")))
        for word in (word for word in previous.having("name")[::-1] if not word.used):
            if subject := _subject_of(word, blank, template):
                return [replace(blank, subject=subject, name=word)]
    require(not clause.having("output"))
    fitting = (each for each in _by_unit(blank, earlier, template) if _fits(each, blank.number))
    return [replace(blank, subject=each) for each in islice(fitting, 1)]


def _repeats(claim: Claim, subject: Subject) -> bool:
    """Whether the clause gives the same quantity for another place, phase or direction."""
    clause, value = claim.clause, claim.value
    if not clause.having("place", "axis", "along", "across", "phase", "condition"):
        return False
    if not value.has("#bare") and subject.kind == "extent" and first(clause.after(value)).has("of"):
        # "A 1 m long tank with 30 cm of water" gives no second length.
        return False
    is_loose = value.has("#bare") and (clause.having("unknown") or _is_grid(claim.number))
    return not is_loose and subject.kind not in _ONE_OF_A_KIND and _fits(subject, claim.number)


def _is_grid(number: Quantity) -> bool:
    return number.shape == "product" and max(number.values) >= _FEWEST_CELLS_OF_A_BARE_GRID


def _by_unit(claim: Claim, earlier: list[Claim], template: Template) -> Iterator[Subject]:
    clause, number, known = claim.clause, claim.number, subjects()
    if number.unit == "K" and not template.has_temperature:
        # Among molecules the temperature is an entry, and no field.
        yield from (each for each in template.settings if ", temperature" in each.setting.words)
    if number.unit == "Pa" and "D" in template.fields:
        # A solid has no pressure field, and what pulls on it is a traction.
        require(clause.having("pulls"))
        yield known["patch_entry.traction"]
    if number.unit == "rad" and clause.tokens[0].says("at") and earlier and earlier[-1].subject.key == "U":
        yield known["incidence.incidence"]
    if claim.value.has("#point") and having(having(clause.whole, "ball"), "region"):
        yield known["extent.size"]
    if number.unit == "1/s" and clause.having("writes"):
        yield known["time.write_rate"]
    for subject in (each for each in known.values() if each.default and number.unit in (each.units or ())):
        if subject.kind != "field" or subject.key in (*_ANY_CASE_MAY_GAIN, *template.fields):
            yield subject
    # "Channel 20 x 10" may be a size, but a square "cavity 32 x 32" is hardly 32 m across.
    is_fine = template.has_trait("square") and min(number.values) >= _FEWEST_CELLS_OF_A_BARE_GRID
    if _is_grid(number) and (is_fine or not clause.having("vessel")):
        yield known["cells.cells"]
    # Neither "2 x 1 x 0.1" nor "a 2 x 1 box" can well be counting cells, nor can "x from 0 to 2".
    is_small = number.shape == "product" and not _is_grid(number)
    is_span = number.shape == "range" and len(clause.content) <= 2 and first(clause.content).has("axis")
    is_sized = clause.having("vessel") or having(clause.whole, "scale") or any(n % 1 for n in number.values)
    if is_span or (is_small and is_sized):
        yield known["extent.size"]


def _with_thing(claim: Claim, earlier: list[Claim], template: Template) -> Claim:
    """The claim with its noun. The density of beads is their own entry, and that of a stranger is unread."""
    clause, subject = claim.clause, claim.subject
    is_size = subject.kind == "extent"
    own_clauses = [each.clause for each in earlier if each.thing.has("owns")]
    claim.thing = thing = thing_of(clause, claim.value, claim.name, own_clauses, is_size=is_size)
    is_of_event = subject.kind == "time" and claim.name.is_a("event")
    require(not (is_of_event and first(clause.before(claim.name)).has("entry")))
    if not thing or claim.value.has("constant") or thing.says(*map(str.lower, template.case.regions)):
        return claim
    is_close = is_tied(thing, clause, claim.value, claim.name)
    for entry in thing.meaning.owns:
        is_any_size = subject.key == "size" and is_close and entry.setting.quantity.startswith("extent")
        if entry.setting.quantity == subject.id or is_any_size:
            return replace(claim, subject=entry)
        if (subject.id, entry.setting.quantity) == ("extent.radius", "extent.diameter"):
            diameter = replace(claim.number, values=tuple(2 * each for each in claim.number.values))
            return replace(claim, subject=entry, number=diameter)
    is_stranger = thing.has("unknown", "part", "owns") and not thing.has("place", "own_phase")
    if subject.kind == "time":
        # "Spark duration 2 ms", "3 s waves" and "stop the lid after 2 s" give none of the run's times.
        is_attribute = thing is first(clause.after(claim.value)) and thing.has("owns", "part")
        has_events = thing.has("unknown", "part", "boundary", "owns")
        is_between = thing in clause.between(claim.name, claim.value)
        require(not (is_attribute or (is_of_event and (is_close or is_between) and has_events)))
    elif subject.kind in ("field", "measure", "property", "cells") and not claim.value.has("#T", "#m/s^2"):
        # A case has one magnetic field and one gravity, and whatever goes "at 20 m/s" stands in the stream.
        is_stream = not claim.name and thing.has("unknown") and subject.key not in ("T", "p")
        require(is_stream or thing.used or not (is_stranger and is_close))
    return claim


def _may_share_a_unit(claim: Claim, others: list[Claim]) -> bool:
    """In "left wall 50, right wall 10 °C" the 50 is hardly in kelvin."""
    subject = claim.subject
    if claim.number.unit or claim.value.has("#point") or not (subject.key == "T" or claim.number.values[-1]):
        return False
    return any(
        each.number.values != each.number.written
        for each in others
        if each.subject == subject or each.subject.kind == subject.kind == "extent"
    )
