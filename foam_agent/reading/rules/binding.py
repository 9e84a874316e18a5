"""Decide what each number is the value of: by its unit, and by the nearest name that the unit allows."""

import re
from collections.abc import Iterator
from dataclasses import replace

from foam_agent.problem.units import Quantity
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.draft import Fact
from foam_agent.reading.rules.glossary import Subject, subjects
from foam_agent.reading.rules.settings import fitting_settings
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token, use

_SCALAR_FIELDS = ("p", "T", "k", "epsilon", "omega", "nut", "nuTilda")
_ANY_CASE_MAY_GAIN = ("U", *_SCALAR_FIELDS)
_OF_ANY_EVENT = (
    "duration", "lasts", "lasting", "start", "starts", "starting", "begin", "begins", "beginning", "ends",
    "stop", "stops", "finishes",
)  # fmt: skip
_FITTINGS = ("injector", "igniter", "spark", "radiator", "chip", "nose", "board", "probe", "sensor", "rod")
_CARRIERS = ("air", "gas")
_FEWEST_CELLS_OF_A_BARE_GRID = 10
_LOOSEST_TOLERANCE = 1e-3
_CONVERGENCE = re.compile(r"converge(?:nce)?\b|toleran|residual", re.IGNORECASE)


def bind(clauses: list[Clause], template: Template) -> list[Fact]:
    """The facts of a sentence. A clause whose number has no sure subject is put in doubt."""
    facts: list[Fact] = []
    for index, clause in enumerate(clauses):
        value = clause.value
        if clause.doubt or not value or not value.quantity:
            continue
        found = _facts(clause, value, value.quantity, template)
        if facts and facts[-1].subject.kind == "relaxation" and _is_bare_field_value(found):
            found = [Fact(clause, value, value.quantity, facts[-1].subject)]
        if not found and not _names(clause):
            found = _implied(clause, value, value.quantity, clauses[:index], facts, template)
        if _is_bare_field_value(found) and _may_steer_the_solver(found[0], clauses):
            found = []
        if found and not any(_has_foreign_owner(fact) for fact in found):
            facts += found
        else:
            clause.doubt = True
    for fact in facts:
        fact.clause.doubt |= _may_share_a_unit(fact, facts)
    return [fact for fact in facts if not fact.clause.doubt]


def _is_bare_field_value(facts: list[Fact]) -> bool:
    """As the second half of "relaxation factors of 0.7 for U and 0.3 for p" is."""
    return any(
        fact.subject.kind == "field"
        and not fact.quantity.unit
        and not any(t.is_place for t in fact.clause.tokens)
        for fact in facts
    )


def _may_steer_the_solver(fact: Fact, clauses: list[Clause]) -> bool:
    """In "converge p to 1e-4" and "p 0.3 and U 0.7 under-relaxation" the numbers are no field's values."""
    if fact.subject.kind != "field" or fact.quantity.shape != "scalar":
        return False
    if fact.subject.key in ("U", "p") and 0 < fact.quantity.value <= _LOOSEST_TOLERANCE:
        return True
    return any(
        any(each.kind == "relaxation" for each in token.subjects)
        or (token.start < fact.value.start and _CONVERGENCE.match(token.text))
        for clause in clauses
        for token in clause.tokens
    )


def account_for(fact: Fact) -> None:
    """Mark the number, and every word in its clause that names the same subject."""
    use([fact.value, *filter(None, [fact.name])])
    alike = replace(fact.subject, units=())
    use(
        token
        for token in fact.clause.tokens
        if any(replace(each, units=()) == alike for each in token.subjects)
    )


def _fits(subject: Subject, quantity: Quantity) -> bool:
    if quantity.unit and subject.units is not None and quantity.unit not in subject.units:
        return False
    if subject.kind in ("cells", "resource") or subject.key == "steps":
        is_count = subject.key == "wall_time" or all(value.is_integer() for value in quantity.values)
        return is_count and quantity.shape != "range"
    if quantity.shape == "product":
        return subject.kind == "extent"
    may_be_vector = subject.kind in ("field", "entry", "patch_entry", "extent") or subject.key == "g"
    return quantity.shape != "vector" or (may_be_vector and subject.key not in _SCALAR_FIELDS)


def _subject_of(token: Token, clause: Clause, quantity: Quantity, template: Template) -> Subject | None:
    def rank(subject: Subject) -> int:
        if subject.kind == "field" and subject.key not in template.fields:
            return 2 if subject.key in _ANY_CASE_MAY_GAIN else 4
        if subject.key == "steps":
            return 0 if clause.before(token)[:1] == [clause.value] else 2
        if subject.kind == "extent" and any(
            each.meaning.axis or each.has("vessel") for each in clause.tokens
        ):
            return -1
        if subject.kind == "entry" and subject.units:
            return -2 if subject in token.meaning.symbols and len(token.text) == 1 else 0
        if subject.key == "poisson" or subject.kind == "field":
            return 0
        return 3 if subject.kind == "property" and subject.name not in template.constants else 1

    fitting = [subject for subject in token.subjects if _fits(subject, quantity) and rank(subject) < 4]
    return min(fitting, key=rank, default=None)


def _names(clause: Clause) -> list[Token]:
    return [token for token in clause.tokens if not token.used and any(not s.weak for s in token.subjects)]


def _candidates(clause: Clause, value: Token) -> Iterator[Token]:
    """The words that could name a number's subject, likeliest first."""
    after = clause.after(value)
    yield value
    yield from (token for token in after[:1] if token.meaning.after or token.subjects)
    yield from clause.before(value)
    yield from after


def _facts(clause: Clause, value: Token, quantity: Quantity, template: Template) -> list[Fact]:
    named = [
        Fact(clause, value, quantity, subject, token)
        for token in _candidates(clause, value)
        if (subject := _subject_of(token, clause, quantity, template))
    ]
    # In "relaxation factor for U 0.7" the field only says which factor.
    strong = [fact for fact in named if fact.subject.kind in ("relaxation", "face_spot", "residual")]
    strong = strong or [fact for fact in named if not fact.subject.weak and not _only_qualifies(fact, named)]
    if strong and _is_count_of_it(strong[0]):
        return []
    if not strong:
        rivals = [token for token in _names(clause) if all(fact.name is not token for fact in named)]
        fitting = [] if rivals else [fact for fact in named if fact.subject.weak and _is_near(fact)]
        return fitting[:1]
    listed = [fact for fact in strong[1:] if _are_listed(clause, strong[0].name, fact.name)]
    return [strong[0], *listed] if _is_near(strong[0]) else []


def _only_qualifies(fact: Fact, named: list[Fact]) -> bool:
    """As the last words of "a grid of 50 per side" and "interval 0.1 s simulated time" do."""
    clause = fact.clause
    if fact.name not in clause.after(fact.value):
        return False
    leading = [each.subject for each in named if each.name in clause.before(fact.value)]
    if fact.subject.kind == "extent" and not fact.quantity.unit:
        return any(each.kind == "cells" for each in leading)
    return fact.subject.key == "end" and any(each.key in ("write_interval", "step") for each in leading)


def _is_count_of_it(fact: Fact) -> bool:
    """ "Five wave periods" are no period of five seconds."""
    is_plural = fact.name in fact.clause.after(fact.value) and fact.name and fact.name.text.endswith("s")
    return bool(is_plural and fact.subject.kind == "entry" and fact.subject.units and not fact.quantity.unit)


def _between(clause: Clause, one: Token | None, other: Token | None) -> list[Token]:
    if one not in clause.tokens or other not in clause.tokens:
        return []
    low, high = sorted(clause.tokens.index(token) for token in (one, other) if token)
    return clause.tokens[low + 1 : high]


def _are_listed(clause: Clause, one: Token | None, other: Token | None) -> bool:
    between = _between(clause, one, other)
    return any(token.has("and") for token in between) and not any(token.quantity for token in between)


def _is_near(fact: Fact) -> bool:
    """No strange word parts the name from the number, unless the unit settles it."""
    if fact.subject.kind == "time" and fact.quantity.unit:
        return True
    between = _between(fact.clause, fact.name, fact.value)
    if (
        fact.subject.weak
        and fact.subject.kind == "time"
        and any(token.has("case", "kind") for token in between)
    ):
        return bool(between[-1].has("until"))
    return not any(token.is_unknown or token.has("part") for token in between if not token.has("scenery"))


def _implied(
    clause: Clause,
    value: Token,
    quantity: Quantity,
    earlier: list[Clause],
    facts: list[Fact],
    template: Template,
) -> list[Fact]:
    """The subject of a number whose clause names none: the one before it again, or what its unit means."""
    is_qualified = any(
        token.is_place or token.meaning.axis or token.meaning.phase or token.meaning.condition
        for token in clause.tokens
    )
    is_grid = quantity.shape == "product" and max(quantity.values) >= _FEWEST_CELLS_OF_A_BARE_GRID
    # In "2 x 1 m, 100 x 40 (x, y)" the bare numbers are no further sizes.
    is_qualified &= bool(quantity.unit) or not is_grid
    if is_qualified and facts and _fits(facts[-1].subject, quantity) and facts[-1].clause in earlier[-2:]:
        repeats = facts[-1].subject.kind not in ("time", "entry", "face_spot") and (
            quantity.unit or not any(t.is_unknown for t in clause.tokens)
        )
        # "A 1 m long tank with 30 cm of water" gives no second length.
        repeats = repeats and not (facts[-1].subject.kind == "extent" and _is_amount_of_phase(clause, value))
        if repeats and (facts[-1].clause is earlier[-1] or clause.parent):
            return [Fact(clause, value, quantity, facts[-1].subject)]
    if earlier and (not earlier[-1].anchor or _sizes_one_cell(clause, quantity)) and not earlier[-1].doubt:
        if _drops_a_place(earlier[-1], clause):
            return []
        for token in reversed(_names(earlier[-1])):
            if subject := _subject_of(token, earlier[-1], quantity, template):
                return [Fact(clause, value, quantity, subject, token)]
    if any(token.meaning.output for token in clause.tokens):
        return []
    defaults = [each for each in subjects().values() if each.default and quantity.unit in (each.units or ())]
    defaults = [
        each
        for each in defaults
        if each.kind != "field" or each.key in (*_ANY_CASE_MAY_GAIN, *template.fields)
    ]
    if quantity.unit == "K" and not template.has_temperature:
        # Among molecules the temperature is an entry, and no field.
        own = [each for setting, each in fitting_settings(template) if ", temperature" in setting.words]
        defaults = own or defaults
    if quantity.unit == "Pa" and "D" in template.fields:
        # A solid has no pressure field, and what pulls on it is a traction.
        defaults = [subjects()["patch_entry.traction"]] if clause.cued("pulls") else []
    if quantity.unit == "rad" and [token.text.lower() for token in clause.tokens[:1]] == ["at"] and facts:
        # "30 m/s at 5°".
        defaults = [subjects()["incidence.incidence"]] if facts[-1].subject.key == "U" else []
    # "Channel 20 x 10" may be a size, but a square "cavity 32 x 32" is hardly 32 m across.
    is_grid &= not clause.cued("vessel") or (
        template.has_trait("square") and min(quantity.values) >= _FEWEST_CELLS_OF_A_BARE_GRID
    )
    defaults += [subjects()["cells.cells"]] if is_grid else []
    defaults += [subjects()["extent.size"]] if _is_bare_size(clause, quantity) else []
    return [Fact(clause, value, quantity, subject) for subject in defaults if _fits(subject, quantity)][:1]


def _drops_a_place(naming: Clause, clause: Clause) -> bool:
    """In "k at the inlet, initially 0.3" the value may well be the inlet's too."""
    is_waiting = any(token.is_place and not token.used for token in naming.tokens)
    is_of_field = any(each.kind == "field" for token in _names(naming) for each in token.subjects)
    return is_waiting and is_of_field and any(token.is_place for token in clause.tokens)


def _sizes_one_cell(remark: Clause, quantity: Quantity) -> bool:
    """In "one cell thick (1 cm)" the cell's size is the domain's."""
    count = remark.parent.anchor.quantity if remark.parent and remark.parent.anchor else None
    return bool(count and count.values == (1,) and not count.unit) and quantity.unit == "m"


def _is_bare_size(clause: Clause, quantity: Quantity) -> bool:
    """Neither "2 x 1 x 0.1" nor "a 2 x 1 box" can well be counting cells, nor can "x from 0 to 2"."""
    if quantity.shape == "range" and not quantity.unit:
        said = [token for token in clause.tokens if not (token.is_glue or token.has("comma", "and"))]
        return len(said) == 2 and said[0].text in ("x", "y", "z")
    if quantity.shape != "product" or quantity.unit or max(quantity.values) >= _FEWEST_CELLS_OF_A_BARE_GRID:
        return False
    return bool(clause.cued("vessel")) or not all(value.is_integer() for value in quantity.values)


def _is_amount_of_phase(clause: Clause, value: Token) -> bool:
    following = clause.after(value)[:2]
    return len(following) == 2 and following[0].has("of") and bool(following[1].meaning.phase)


def _has_foreign_owner(fact: Fact) -> bool:
    """Whether the value is that of something which the rules do not know: "particle density"."""
    if fact.subject.kind == "time" and fact.name and fact.name.text.lower() in _OF_ANY_EVENT:
        # "Spark duration 2 ms" and "begin dosing at 1 s" are not the run's times.
        lead = fact.clause.before(fact.name)[:1] if fact.name in fact.clause.tokens else []
        near = lead + _between(fact.clause, fact.name, fact.value)
        return any(map(_may_have_times, near))
    if fact.subject.kind not in ("field", "measure", "property", "cells"):
        return False
    if fact.quantity.unit in ("T", "m/s^2"):
        # A case has only one magnetic field, and one gravity.
        return False
    clause = fact.clause
    own = [token for token in clause.tokens if not token.has("scenery", "case")]
    if fact.name not in clause.tokens or not fact.name:
        noun = next((token for token in clause.before(fact.value) if not token.is_glue), None)
        if (
            fact.subject.key == "T"
            and noun
            and noun.is_unknown
            and noun.text.lower().rstrip("s") in _FITTINGS
        ):
            return True
        # In "a droplet in air at 400 K" the temperature is the air's.
        fluid = next((token for token in clause.before(fact.value) if token.text.lower() in _CARRIERS), None)
        near = clause.after(fluid) if fluid else own
        return any(token.has("part") and not token.is_place and token in own for token in near)
    last = max(fact.name, fact.value, key=clause.tokens.index)
    following = [token for token in clause.after(last) if token.text.lower() not in ("the", "a", "an")][:2]
    owners = clause.before(fact.name)[:1] + (following[1:] if following and following[0].has("at") else [])
    leading = [token for token in clause.before(fact.name) if not token.has("filler")][:2]
    owners += leading[1:] if leading and leading[0].text.lower() in ("of", "for") else []
    return any(
        (token.is_unknown or token.has("part")) and not token.is_place and not token.used and token in own
        for token in owners
    )


def _may_have_times(token: Token) -> bool:
    is_entry = any(each.kind == "entry" for each in token.subjects)
    return bool(token.is_unknown or token.meaning.boundary or token.has("part") or is_entry)


def _may_share_a_unit(fact: Fact, facts: list[Fact]) -> bool:
    """In "left wall 50, right wall 10 °C" the 50 is hardly in kelvin."""
    if fact.quantity.unit or (fact.subject.key != "T" and not any(fact.quantity.values)):
        return False
    kin = (
        other.quantity
        for other in facts
        if other.subject == fact.subject or other.subject.kind == fact.subject.kind == "extent"
    )
    return any(quantity.values != quantity.written for quantity in kin)
