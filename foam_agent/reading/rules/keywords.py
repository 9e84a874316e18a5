"""Entries of the template's dictionaries that a request names by keyword."""

import math
import re
from operator import mul

from foam_agent.openfoam import molecules, values
from foam_agent.openfoam.case import CONTROL_DICT
from foam_agent.problem.requirements import Boundary, NamedEntry, Requirement
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.draft import Draft, Fact
from foam_agent.reading.rules.flow import stated_values
from foam_agent.reading.rules.glossary import Subject
from foam_agent.reading.rules.places import AmbiguousError, places_in
from foam_agent.reading.rules.settings import entries_like, fitting_settings
from foam_agent.reading.rules.template import SET_FIELDS
from foam_agent.reading.rules.tokens import use

_SWITCHES = {"true": "yes", "on": "yes", "false": "no", "off": "no"}
_FV_SOLUTION = "system/fvSolution"


def keyword_value(fact: Fact, clauses: list[Clause], draft: Draft) -> list[Requirement]:
    """An entry named by its keyword or its meaning, and the model that has to be selected to read it."""
    subject, template = fact.subject, draft.template
    entries = [[each.name, _as_text(each, fact, draft)] for each in entries_like(subject, template)]
    entries += [
        each.selects.split() for each, own in fitting_settings(template) if own == subject and each.selects
    ]
    _account_for_scope(fact)
    quote = draft.quote(fact.clause)
    return [NamedEntry(quote=quote, file=subject.file, entry=entry, value=value) for entry, value in entries]


def _account_for_scope(fact: Fact) -> None:
    """Words that say what the entry is anyway: a limit, the same in all directions, or for every wall."""
    clause, path = fact.clause, fact.subject.name
    if re.search(r"(?i)max", path.rpartition("/")[2]):
        clause.take("at_most")
    if clause.cued("writes") and fact.subject.file != CONTROL_DICT:
        # "Write with a frequency of 10 Hz" is not the frequency of waves.
        raise AmbiguousError
    if path.endswith("Coeffs/D"):
        clause.take("all_axes")
    if path.startswith('".*"/'):
        if any(place != Boundary(role="wall") for place in places_in(clause.tokens)):
            raise AmbiguousError
    elif any(token.meaning.boundary and token.meaning.boundary.side for token in clause.tokens):
        raise AmbiguousError


def _as_text(entry: Subject, fact: Fact, draft: Draft) -> str:
    """An entry of unknown dimensions takes no unit that would need converting."""
    quantity, stated, present = fact.quantity, stated_values(fact), values.numbers(entry.key)
    is_converted = quantity.values != quantity.written and quantity.unit != "rad/s"
    own = [setting for setting, subject in fitting_settings(draft.template) if subject == fact.subject]
    if any(setting.radians for setting in own):
        if not quantity.unit and stated[0] > 1:
            raise AmbiguousError
    elif entry.units and quantity.unit in ("m/s", "rad"):
        stated = _in_place_of(present, fact, draft)
    if (entry.units is None and is_converted) or len(present) not in (0, len(stated)):
        raise AmbiguousError
    if any(setting.inverse for setting in own):
        if stated[0] <= 0:
            raise AmbiguousError
        return f"{1 / stated[0]:.9g}"
    in_rpm = entry.name.endswith("rpm")
    return values.to_text(quantity.written[-1] if in_rpm else stated[0] if len(stated) == 1 else stated)


def number_densities(fact: Fact, clauses: list[Clause], draft: Draft) -> list[Requirement]:
    """Of one species, or of all in their present shares: at the start, and in the stream that comes in."""
    template, wanted = draft.template, stated_values(fact)[0]
    present = molecules.number_densities(template.case)
    named = [
        each.name for token in fact.clause.tokens for each in token.meaning.symbols if each.name in present
    ]
    if len(named) > 1 or not any(present.values()):
        raise AmbiguousError
    use(token for token in fact.clause.tokens if any(each.kind == "molecules" for each in token.subjects))
    shares = (
        {named[0]: 1.0} if named else {name: own / sum(present.values()) for name, own in present.items()}
    )
    return [
        NamedEntry(quote=draft.quote(fact.clause), file=file, entry=path, value=f"{wanted * share:.9g}")
        for file, path, _ in (*template.start_entries, *template.entries)
        for name, share in shares.items()
        if path.endswith(f"numberDensities/{name}")
    ]


def keyword_words(clause: Clause, draft: Draft) -> list[Requirement]:
    """Entries whose value is a word: "writeFormat binary"."""
    found: list[Requirement] = []
    for token in clause.cued("takes_word"):
        word = next((each for each in clause.after(token) if not each.has("to", "is", "colon")), None)
        subject = token.subjects[-1]
        if not word or word.meaning.model or not word.text.isalnum() or word.quantity or word.has("at"):
            continue
        is_switch = values.value_type(subject.key) == "switch"
        value = _SWITCHES.get(word.text.lower(), word.text.lower()) if is_switch else word.text
        if is_switch == (value in ("yes", "no")):
            value = subject.key if is_switch and values.is_on(value) == values.is_on(subject.key) else value
            found.append(
                NamedEntry(quote=draft.quote(clause), file=subject.file, entry=subject.name, value=value)
            )
            use((token, word))
    return found


def patch_value(fact: Fact, clauses: list[Clause], draft: Draft) -> list[Requirement]:
    """A parameter of a boundary condition, on the one patch that has it. A vector keeps its direction."""
    keyword, case = fact.subject.name, draft.template.case
    places = places_in(fact.clause.tokens)
    names = [name for place in places if isinstance(place, Boundary) and (name := place.name or place.side)]
    if not all(isinstance(place, Boundary) for place in places):
        raise AmbiguousError
    every = draft.template.patch_entries(keyword)
    entries = (
        [each for each in every if each[1] in names] if names else [each for each in every if any(each[2])]
    )
    if len(entries) != (len(names) or 1):
        raise AmbiguousError
    fact.clause.take("at_most", "pulls")
    found: list[Requirement] = []
    for field, patch, old in entries:
        file, entry = f"0/{field}", f"boundaryField/{patch}/{keyword}"
        prefix = "uniform " if (case.get(file, entry) or "").startswith("uniform") else ""
        new = _in_place_of(old, fact, draft)
        if not names and fact.quantity.shape == "scalar" and not any(map(mul, old, new)) and any(new):
            # A tension along another axis belongs on another edge, and would shear this one.
            raise AmbiguousError
        text = prefix + values.to_text(new[0] if len(new) == 1 else new)
        found.append(NamedEntry(quote=draft.quote(fact.clause), file=file, entry=entry, value=text))
    return found


def _in_place_of(old: list[float], fact: Fact, draft: Draft) -> list[float]:
    new = (
        [round(math.degrees(fact.quantity.value), 8)] if fact.quantity.unit == "rad" else stated_values(fact)
    )
    if len(new) >= len(old):
        return new
    if len(axes := draft.axes(fact.clause)) == 1:
        return [new[0] * axes[0][0] * (axis == axes[0][1]) + 0 for axis in "xyz"]
    if axes or (new[0] and not any(old)):
        raise AmbiguousError
    return [new[0] * part / (math.hypot(*old) or 1) for part in old]


def spot_value(fact: Fact, clauses: list[Clause], draft: Draft) -> list[Requirement]:
    """The temperature of the one spot that setFields paints on a boundary."""
    regions = draft.template.case.get(SET_FIELDS, "regions") or ""
    if re.findall(r"\w+To[A-Z]\w+|FieldValue \S+", regions) != ["boxToFace", "FieldValue T"]:
        raise AmbiguousError
    use(token for token in fact.clause.tokens if any(each.key == "T" for each in token.subjects))
    if any(
        place != Boundary(side="bottom") and "floor" not in str(place)
        for place in places_in(fact.clause.tokens)
    ):
        raise AmbiguousError
    value = f"(volScalarFieldValue T {values.to_text(stated_values(fact)[0])})"
    return [
        NamedEntry(
            quote=draft.quote(fact.clause), file=SET_FIELDS, entry="regions/0/fieldValues", value=value
        )
    ]


def residual_targets(fact: Fact, clauses: list[Clause], draft: Draft) -> list[Requirement]:
    """One target for every field that has one."""
    paths = [
        path for _, path, _ in draft.template.entries if re.fullmatch(r"SIMPLE/residualControl/[^/]+", path)
    ]
    is_of_one_field = any(each.kind == "field" for token in fact.clause.tokens for each in token.subjects)
    if not paths or is_of_one_field:
        raise AmbiguousError
    fact.clause.take("at_most")
    quote, value = draft.quote(fact.clause), values.to_text(stated_values(fact)[0])
    return [NamedEntry(quote=quote, file=_FV_SOLUTION, entry=path, value=value) for path in paths]


def relaxation_factor(fact: Fact, clauses: list[Clause], draft: Draft) -> list[Requirement]:
    fields = {
        token: subject.name
        for token in fact.clause.tokens
        for subject in token.subjects[:1]
        if subject.kind == "field"
    }
    if not fields or not draft.template.case.get(_FV_SOLUTION, "relaxationFactors"):
        raise AmbiguousError
    use(fields)
    solved = [
        "p_rgh" if name == "p" and "p_rgh" in draft.template.fields else name for name in fields.values()
    ]
    return [
        NamedEntry(
            quote=draft.quote(fact.clause),
            file=_FV_SOLUTION,
            entry=f"relaxationFactors/{'fields' if name in ('p', 'p_rgh') else 'equations'}/{name}",
            value=values.to_text(stated_values(fact)[0]),
        )
        for name in solved
    ]
