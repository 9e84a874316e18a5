"""Entries of the template's dictionaries that a request names, by their keyword or their meaning."""

import math
import re
from operator import mul

from foam_agent.openfoam import molecules, values
from foam_agent.openfoam.case import CONTROL_DICT
from foam_agent.problem.requirements import Boundary, NamedEntry, Requirement
from foam_agent.reading.rules.claims import Claim
from foam_agent.reading.rules.clauses import Clause, require
from foam_agent.reading.rules.fields import along, named_fields
from foam_agent.reading.rules.owners import WALL, boundaries_in, places_in
from foam_agent.reading.rules.request import Request
from foam_agent.reading.rules.template import SET_FIELDS
from foam_agent.reading.rules.tokens import first, use

_SWITCHES = {"true": "yes", "on": "yes", "false": "no", "off": "no"}
_FV_SOLUTION = "system/fvSolution"


def _entries(claim: Claim, file: str, texts: dict[str, str]) -> list[Requirement]:
    require(texts)
    return [
        NamedEntry(quote=claim.clause.quote, file=file, entry=path, value=text)
        for path, text in texts.items()
    ]


def entry_value(claim: Claim, request: Request) -> list[Requirement]:
    """With the model that has to be selected for the entry to be read."""
    clause, (file, path, _) = claim.clause, claim.subject.entries[0]
    # "Write with a frequency of 10 Hz" is not the frequency of waves.
    require(file == CONTROL_DICT or not clause.having("writes"))
    if path.startswith('".*"/'):
        require(all(place == WALL for place in places_in(clause.tokens)))
    require(not clause.having("side"))
    # Some words say what the entry is anyway: a limit, or the same in all directions.
    clause.take("at_most" if "max" in path.rpartition("/")[2].lower() else "")
    clause.take("all_axes" if path.endswith("Coeffs/D") else "")
    if claim.thing.has("owns"):
        use([claim.thing, *(each for each in clause.before(claim.thing)[:1] if each.has("owns"))])
    texts = {each.path: _as_text(each.value, claim, request) for each in claim.subject.entries}
    selected = claim.subject.setting.selects.split()
    return _entries(claim, file, texts | ({selected[0]: selected[1]} if selected else {}))


def _as_text(old: str, claim: Claim, request: Request) -> str:
    subject, number, present = claim.subject, claim.number, values.numbers(old)
    is_turned = subject.units and number.unit in ("m/s", "rad") and not subject.setting.radians
    new = _in_place_of(present, claim, request) if is_turned else claim.values
    require(not (subject.setting.radians and not number.unit and new[0] > 1))
    # An entry of unknown dimensions takes no unit that would need converting.
    require(subject.units is not None or number.values == number.written or number.unit == "rad/s")
    require(len(present) in (0, len(new)))
    if subject.setting.inverse:
        require(new[0] > 0)
        return f"{1 / new[0]:.9g}"
    new = [number.written[-1]] if subject.name.endswith("rpm") else new
    return values.to_text(new[0] if len(new) == 1 else new)


def _in_place_of(old: list[float], claim: Claim, request: Request) -> list[float]:
    """An angle in degrees, and a vector along the stated axis or else the old one."""
    new = [round(math.degrees(claim.values[0]), 8)] if claim.number.unit == "rad" else claim.values
    if len(new) >= len(old) or not (axes := request.axes(claim.clause)):
        return along(old, new)
    require(len(axes) == 1)
    return [new[0] * axes[0][0] * (axis == axes[0][1]) + 0 for axis in "xyz"]


def word_entries(clause: Clause) -> list[Requirement]:
    """Entries whose value is a word: "writeFormat binary"."""
    found: list[Requirement] = []
    for keyword in clause.having("takes_word"):
        word, (file, path, old) = (
            first(clause.after(keyword), ("to", "is", "colon")),
            keyword.subjects[-1].entries[0],
        )
        is_switch = values.value_type(old) == "switch"
        value = _SWITCHES.get(word.text.lower(), word.text.lower()) if is_switch else word.text
        is_other = word.has("#", "at") or (word.has("model") and not word.has("model.entry"))
        if word.text.isalnum() and not is_other and is_switch == (value in ("yes", "no")):
            value = old if is_switch and values.is_on(value) == values.is_on(old) else value
            found.append(NamedEntry(quote=clause.quote, file=file, entry=path, value=value))
            use((keyword, word))
    return found


def patch_value(claim: Claim, request: Request) -> list[Requirement]:
    """A parameter of a boundary condition, on the named patches or else the one that has it."""
    keyword, clause = claim.subject.name, claim.clause
    require(not clause.having("region", "initial", "rest"))
    names = [name for each in boundaries_in(clause.tokens) if (name := each.name or each.side)]
    held = [
        (field, patch, old)
        for field, patch, old in request.template.patch_entries(keyword)
        if (patch in names if names else any(old))
    ]
    require(len(held) == (len(names) or 1))
    clause.take("at_most", "pulls")
    found: list[Requirement] = []
    for field, patch, old in held:
        file, path, new = f"0/{field}", f"boundaryField/{patch}/{keyword}", _in_place_of(old, claim, request)
        # A tension along another axis belongs on another edge, and would shear this one.
        require(names or claim.value.has("#vector") or any(map(mul, old, new)) or not any(new))
        prefix = "uniform " if (request.template.case.get(file, path) or "").startswith("uniform") else ""
        found += _entries(claim, file, {path: prefix + values.to_text(new[0] if len(new) == 1 else new)})
    return found


def spot_value(claim: Claim, request: Request) -> list[Requirement]:
    """The temperature of the one spot that setFields paints on a boundary."""
    regions, places = request.template.regions, places_in(claim.clause.tokens)
    require(re.findall(r"\w+To[A-Z]\w+|FieldValue \S+", regions) == ["boxToFace", "FieldValue T"])
    require(all(each == Boundary(side="bottom") or "floor" in str(each) for each in places))
    claim.clause.take("field.T")
    text = f"(volScalarFieldValue T {values.to_text(claim.values[0])})"
    return _entries(claim, SET_FIELDS, {"regions/0/fieldValues": text})


def number_densities(claim: Claim, request: Request) -> list[Requirement]:
    """Of one species, or of all in their present shares: at the start, and in the stream that comes in."""
    template, present = request.template, molecules.number_densities(request.template.case)
    symbols = (each.name for token in claim.clause.tokens for each in token.meaning.symbols)
    named = [name for name in symbols if name in present]
    require(len(named) < 2 and any(present.values()))
    claim.clause.take("molecules")
    shares = {named[0]: 1.0} if named else {name: n / sum(present.values()) for name, n in present.items()}
    return [
        NamedEntry(quote=claim.clause.quote, file=file, entry=path, value=f"{claim.values[0] * share:.9g}")
        for file, path, _ in (*template.start_entries, *template.entries)
        for name, share in shares.items()
        if path.endswith(f"numberDensities/{name}")
    ]


def residual_targets(claim: Claim, request: Request) -> list[Requirement]:
    """For the one field that is named, or else for every field that has a target."""
    require(len(fields := named_fields(claim.clause)) < 2)
    use([*fields, *claim.clause.having("at_most")])
    target = re.compile(f"SIMPLE/residualControl/{''.join(map(re.escape, fields.values())) or '[^/]+'}")
    paths = (each.path for each in request.template.entries if target.fullmatch(each.path))
    return _entries(claim, _FV_SOLUTION, dict.fromkeys(paths, values.to_text(claim.values[0])))


def relaxation_factors(claim: Claim, request: Request) -> list[Requirement]:
    require(request.template.case.get(_FV_SOLUTION, "relaxationFactors"))
    use(fields := named_fields(claim.clause))
    names, pressure = fields.values(), "p_rgh" if "p_rgh" in request.template.fields else "p"
    solved = (f"fields/{pressure}" if name in ("p", pressure) else f"equations/{name}" for name in names)
    paths = (f"relaxationFactors/{path}" for path in solved)
    return _entries(claim, _FV_SOLUTION, dict.fromkeys(paths, values.to_text(claim.values[0])))
