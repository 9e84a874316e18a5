"""Units as people type them, and their worth in SI.

pint would take almost any short word for a unit ("in", "at", "as"), so only the names listed here reach it.
"""

import re
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from pint import UnitRegistry

Datum = Literal["gauge", "absolute"]
Dimensions = tuple[int, int, int, int, int]
"""The powers of kg, m, s, K and mol, in OpenFOAM's order."""

_SYMBOLS = (
    "m mm cm dm km um nm ft s ms us ns min h kg g mg K Pa kPa MPa GPa hPa mPa uPa bar mbar atm psi ksi N mN "
    "kN J kJ MJ W kW MW L mL mol kmol cSt St cP rpm rad Hz mph dyn ps fs mmHg torr lb lbf uL nL uW "
    "mW mJ kgf kcal"
)
_SPELLINGS = {
    "m": "meter meters metre metres mtr mtrs",
    "mm": "millimeter millimeters millimetre millimetres",
    "cm": "centimeter centimeters centimetre centimetres",
    "km": "kilometer kilometers kilometre kilometres",
    "um": "micron microns micrometer micrometers micrometre micrometres",
    "inch": "inch inches",
    "yard": "yd yard yards",
    "mile": "mile miles",
    "ft": "foot feet lf",
    "s": "sec secs second seconds",
    "ms": "msec millisecond milliseconds",
    "us": "microsecond microseconds",
    "ns": "nanosecond nanoseconds",
    "ps": "picosecond picoseconds",
    "fs": "femtosecond femtoseconds",
    "min": "mins minute minutes",
    "h": "hr hrs hour hours",
    "day": "day days",
    "kg": "kilogram kilograms kilo kilos kgs",
    "g": "gram grams",
    "K": "kelvin kelvins",
    "Pa": "pascal pascals",
    "kPa": "kilopascal kilopascals",
    "MPa": "megapascal megapascals mpa",
    "GPa": "gigapascal gigapascals",
    "bar": "bars",
    "mbar": "millibar millibars",
    "darcy": "darcy darcys darcies",
    "millidarcy": "md millidarcy millidarcys millidarcies",
    "lb": "lbm lbs pound pounds",
    "tonne": "tonne tonnes",
    "oil_barrel": "bbl barrel barrels",
    "slug": "slug slugs",
    "gallon": "gal gallon gallons",
    "Hz": "hertz",
    "atm": "atmosphere atmospheres",
    "N": "newton newtons",
    "W": "watt watts",
    "kW": "kilowatt kilowatts",
    "Btu_it": "btu btus",
    "hp": "hp horsepower",
    "J": "joule joules",
    "L": "liter liters litre litres ltr ltrs",
    "mL": "milliliter milliliters millilitre millilitres cc",
    "uL": "microliter microliters microlitre microlitres",
    "cSt": "centistoke centistokes",
    "cP": "centipoise",
    "poise": "poise",
    "stokes": "stokes",
    "knot": "knot knots kn kt kts",
    "kph": "kph kmh kmph",
    "rad": "radian radians",
    "revolution": "rev revs revolution revolutions",
    "percent": "% percent",
    "degree": "° deg degree degrees",
    "degC": "degc oc c ℃ celsius centigrade",
    "degF": "degf f ℉ fahrenheit",
    "degR": "degr rankine",
}
_FUSED = {
    "kgk": ("kg", "K"),
    "molk": ("mol", "K"),
    "mk": ("m", "K"),
    "pas": ("Pa", "s"),
    "mpas": ("mPa", "s"),
}
_RATES = {
    "gpm": (("gallon", 1), ("min", -1)),
    "cfm": (("ft", 3), ("min", -1)),
    "lpm": (("L", 1), ("min", -1)),
    "fpm": (("ft", 1), ("min", -1)),
    "rps": (("revolution", 1), ("s", -1)),
    "r/min": (("revolution", 1), ("min", -1)),
    "lps": (("L", 1), ("s", -1)),
    "lph": (("L", 1), ("h", -1)),
    "gph": (("gallon", 1), ("h", -1)),
    "cfs": (("ft", 3), ("s", -1)),
    "cmh": (("m", 3), ("h", -1)),
    "bpd": (("oil_barrel", 1), ("day", -1)),
    "ppg": (("lb", 1), ("gallon", -1)),
    "psf": (("lbf", 1), ("ft", -2)),
    "pcf": (("lb", 1), ("ft", -3)),
    "ips": (("inch", 1), ("s", -1)),
    "t/h": (("tonne", 1), ("h", -1)),
}
_RATE = re.compile(rf"(?:{'|'.join(_RATES)})\b", re.IGNORECASE)
_GALLON = r"(?:gal(?:lons?)?|gp[mh])\b"
_WHOSE_GALLON = re.compile(
    rf"(?:(?P<imperial>imperial |imp\.? |UK |i(?=gp))|US )(?={_GALLON})", re.IGNORECASE
)
_IMPERIAL_AFTER = re.compile(r" \((?:imperial|imp\.?|UK)(?: gallons)?\)", re.IGNORECASE)
_PER_HUNDRED_SQUARE_FEET = re.compile(r"lbf? ?(?:/|per) ?100 ?(?:ft(?:\^?2|²)|sq\.? ?ft)", re.IGNORECASE)
# "Mils" is also slang for millimetres and millilitres, so it is a length only among inches or feet.
_MILS = re.compile(r"(?:mils|thou)\b(?! ?/| per | an? (?:sec|min|hour))", re.IGNORECASE)
_INCHES_OR_FEET = re.compile(r"\d ?(?:inch|ft\b|feet|foot|in(?:/s| long| wide| dia| ID))")
_MOBILITY = re.compile(r"(?P<centi>c?)m(?:\^?2|²) ?/ ?(?:\(V[ .·*]?s\)|V[ .·*/]?s\b)")
_BASES = ("[mass]", "[length]", "[time]", "[temperature]", "[substance]")
_NAMED: dict[Dimensions, str] = {
    (0, 0, 0, 0, 0): "1",
    (1, -1, -2, 0, 0): "Pa",
    (1, -1, -1, 0, 0): "Pa*s",
    (1, 0, -2, 0, 0): "N/m",
    (1, 1, -2, 0, 0): "N",
    (1, 2, -3, 0, 0): "W",
    (1, 0, -3, 0, 0): "W/m^2",
    (1, -1, -3, 0, 0): "W/m^3",
    (1, 0, -3, -1, 0): "W/m^2/K",
    (1, 1, -3, -1, 0): "W/m/K",
    (0, 2, -2, -1, 0): "J/kg/K",
}
ELECTRICAL: dict[str, tuple[Dimensions, int]] = {
    "T": ((1, 0, -2, 0, 0), -1),
    "V": ((1, 2, -3, 0, 0), -1),
    "S/m": ((-1, -3, 3, 0, 0), 2),
    "F/m": ((-1, -3, 4, 0, 0), 2),
    "H/m": ((1, 1, -2, 0, 0), -2),
    "m^2/V/s": ((-1, 0, 2, 0, 0), 1),
}
"""Each with its power of the ampere."""
_PREFIXES = {"": 1.0, "m": 1e-3, "milli": 1e-3, "k": 1e3, "K": 1e3, "kilo": 1e3, "M": 1e6, "mega": 1e6}
# A T or V with a value of its own is a name: "p 1 T 300".
_ELECTRICAL = re.compile(
    r"(?P<prefix>milli|kilo|mega|[mkKM]?)(?P<name>(?i:tesla|volt)s?\b|[SFH]/m\b"
    r"|(?:[TV]|(?<=[kK])v)(?![\w'-]| ?[=:]| (?:of |is |at )?[-(\d]))"
)
# "in" is a unit only where it cannot be the preposition of "40 in x" or "Re 100 in a pipe".
_INCHES = re.compile(
    r"in(?=[,.;:)\]/^²³*·]|[23](?![\w.])| ?$| ?\n| / ?[a-z]| ?(?:x|×|by) ?\.?\d(?![\d.]* in [yz]\b)"
    r"| (?:wide|long|high|tall|deep|thick|square|across|apart|dia|diam|diameter|radius|bore|chord|[io]\.?d"
    r"|wall(?=[,.;)]| thick)"
    r"|(?:inner|inside|internal|outer|outside|external|nominal) diameter"
    r"|in|per|at|to|with|from|above|below|downstream|upstream|and(?! out)|is)\b)",
    re.IGNORECASE,
)
# "30 cm of water" is a depth.
_COLUMN = re.compile(
    r"(?P<height>in|inch(?:es)?|ft|mm|cm|m)\.? ?"
    r"(?:(?:of )?(?P<mercury>Hg)|(?:of )?(?:H[2₂]O|w\.?[cg]|water gauge))\b",
    re.IGNORECASE,
)
_PASCALS_PER_METRE = {"water": 9806.65, "mercury": 133322.387415}
_WITH_DATUM = re.compile(r"(?P<name>psi|m?bar|[kM]?Pa)(?=[ga]\b)", re.IGNORECASE)
# A lone "a" or "g" after a space is as often an article or gravity.
_DATUM = re.compile(
    r"[ _-]?[(\[](?:g|a|gauge|gage|abs\.?|absolute)[)\]]|[_-]?[ga]\b"
    r"|(?:,? |[_-])(?:gauge|gage|abs|absolute)\b"
    r"| [ga](?= ?$|[,;.)])| (?:above|over) (?:atmospheric|ambient|atmosphere)(?: pressure)?\b",
    re.IGNORECASE,
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−–", "0123456789-+--")
_ATOM = re.compile(
    r"(?:(?P<shape>square|cubic|sq|cu)\.? )?"
    r"(?:(?:[°º˚] ?|deg(?:rees?)?\.? )(?P<scale>celsius|centigrade|fahrenheit|kelvin|rankine|[cfkr])(?![a-z])"
    r"|(?P<name>[a-zµμ]{1,12}(?![a-zµμ_])|[%°℃℉]))"
    r"(?P<power>(?:\^|\*\*)[({]?[-−]?\d[)}]?|[⁻]?[¹²³⁴]|[-−]?[1-4](?![\d.,]?\d)| squared| cubed)?",
    re.IGNORECASE,
)
_JOINT = re.compile(r"(?P<over> ?/ ?\(?| per )|[*·⋅.-]| [*·⋅] |(?P<space> )|(?<=[\d²³])", re.IGNORECASE)
_RECIPROCAL = re.compile(r"1?/|per ", re.IGNORECASE)


class Unit(NamedTuple):
    factor: float
    offset: float
    dimensions: Dimensions
    si: str
    """`m/s`, `Pa`, `kg/m^3`; `rad` for an angle, `rad/s` for a rate of turning and `1` for a percentage."""
    datum: Datum | None = None


def plain_digits(text: str) -> str:
    return text.translate(_SUPERSCRIPTS)


def unit_at(text: str, position: int) -> tuple[Unit, int] | None:
    """The unit that starts at `position`, and where it ends. A pressure's "gauge" or "abs" is part of it."""
    found = _trade_unit_at(text, position) or _plain_unit_at(text, position)
    is_in_gallons = found and re.match(_GALLON, text[position : found[1]], re.IGNORECASE)
    if found and is_in_gallons and (imperial := _IMPERIAL_AFTER.match(text, found[1])):
        return _in_imperial_gallons(found[0]), imperial.end()
    if not found or found[0].si != "Pa" or not (marker := _DATUM.match(text, found[1])):
        return found
    is_absolute = re.search(r"\b(?:a|abs|absolute)\b", marker[0].replace("_", " "), re.IGNORECASE)
    return found[0]._replace(datum="absolute" if is_absolute else "gauge"), marker.end()


def inch() -> Unit:
    return _unit((("inch", 1),))


def _in_imperial_gallons(unit: Unit) -> Unit:
    ratio = _unit((("imperial_gallon", 1),)).factor / _unit((("gallon", 1),)).factor
    return unit._replace(factor=unit.factor * ratio)


def _trade_unit_at(text: str, position: int) -> tuple[Unit, int] | None:
    if (whose := _WHOSE_GALLON.match(text, position)) and (found := _plain_unit_at(text, whose.end())):
        return _in_imperial_gallons(found[0]) if whose["imperial"] else found[0], found[1]
    if stress := _PER_HUNDRED_SQUARE_FEET.match(text, position):
        unit = _unit((("lbf", 1), ("ft", -2)))
        return unit._replace(factor=unit.factor / 100), stress.end()
    if (mils := _MILS.match(text, position)) and _INCHES_OR_FEET.search(text):
        return _unit((("thou", 1),)), mils.end()
    return None


def _plain_unit_at(text: str, position: int) -> tuple[Unit, int] | None:
    if fused := _WITH_DATUM.match(text, position):
        return _unit(((_names()[1][fused["name"].lower()], 1),)), fused.end()
    if column := _COLUMN.match(text, position):
        name = column["height"].lower()
        height = _unit((("inch" if name.startswith("in") else name, 1),)).factor
        weight = _PASCALS_PER_METRE["mercury" if column["mercury"] else "water"]
        return _unit((("Pa", 1),))._replace(factor=height * weight), column.end()
    if electrical := _ELECTRICAL.match(text, position):
        name = electrical["name"] if "/" in electrical["name"] else electrical["name"][0].upper()
        return Unit(_PREFIXES[electrical["prefix"]], 0.0, ELECTRICAL[name][0], name), electrical.end()
    if mobility := _MOBILITY.match(text, position):
        factor = 1e-4 if mobility["centi"] else 1.0
        return Unit(factor, 0.0, ELECTRICAL["m^2/V/s"][0], "m^2/V/s"), mobility.end()
    if rate := _RATE.match(text, position):
        return _unit(_RATES[rate[0].lower()]), rate.end()
    reciprocal = _RECIPROCAL.match(text, position)
    sign = -1 if reciprocal else 1
    if not (first := _atom_at(text, reciprocal.end() if reciprocal else position)):
        return None
    parts, end = [(name, sign * power) for name, power in first[0]], first[1]
    while len(parts) < len(_BASES) and (joint := _JOINT.match(text, end)):
        if not (atom := _atom_at(text, joint.end())):
            break
        name, power = atom[0][0]
        viscosity = name == "s" and (parts[-1][0].endswith("Pa") or parts[-1] in (("m", -1), ("N", 1)))
        bracketed = text.count("(", position, end) > text.count(")", position, end)
        per_degree = sign < 0 and name in ("K", "degC", "degF")
        if joint["space"] and not (power < 0 or viscosity or per_degree or bracketed):
            break
        hyphenated = joint[0] == "-" and sign < 0
        if joint[0] in (".", "-") and not (name in ("s", "K") or per_degree or bracketed or hyphenated):
            break
        sign = -1 if joint["over"] else sign
        parts += [(name, power if power < 0 else sign * power) for name, power in atom[0]]
        end = atom[1]
    if text.count("(", position, end) > text.count(")", position, end) and text[end : end + 1] == ")":
        end += 1
    return _unit(tuple(parts)), end


def dimensions_of(unit: str) -> Dimensions | None:
    """The dimensions of a unit's whole text, such as `kg/m^3`; None if it is no unit."""
    if unit == "1":
        return (0, 0, 0, 0, 0)
    found = unit_at(unit, 0)
    return found[0].dimensions if found and found[1] == len(unit) else None


def si_name(dimensions: Dimensions) -> str:
    if dimensions in _NAMED:
        return _NAMED[dimensions]
    powers = list(zip(("kg", "m", "s", "K", "mol"), dimensions, strict=True))
    above = "*".join(name if power == 1 else f"{name}^{power}" for name, power in powers if power > 0)
    below = "".join(f"/{name}" if power == -1 else f"/{name}^{-power}" for name, power in powers if power < 0)
    return (above or "1") + below


def _atom_at(text: str, position: int) -> tuple[list[tuple[str, int]], int] | None:
    if not (atom := _ATOM.match(text, position)):
        return None
    word = (atom["scale"] or atom["name"]).replace("µ", "u").replace("μ", "u")
    if word.lower() == "in" and (_INCHES.match(text, atom.start("name")) or atom["shape"]):
        word = "inch"
    word = "rankine" if atom["scale"] in ("R", "r") else word
    exact, folded = _names()
    names = (word,) if word in exact else _FUSED.get(word.lower()) or (folded.get(word.lower(), ""),)
    if not names[0]:
        return None
    written = plain_digits(atom["power"] or atom["shape"] or "1").lower()
    digits = re.search(r"-?\d", written)
    power = int(digits[0]) if digits else 2 if "sq" in written else 3
    return [(name, power) for name in names], atom.end()


@cache
def _names() -> tuple[frozenset[str], dict[str, str]]:
    folded = {symbol.lower(): symbol for symbol in _SYMBOLS.split()}
    # Megawatts and milliwatts differ only in case.
    del folded["mw"]
    folded["mj"] = "MJ"
    folded |= {word: name for name, words in _SPELLINGS.items() for word in words.split()}
    return frozenset(_SYMBOLS.split()), folded


@cache
def _registry() -> "UnitRegistry[Any]":
    from pint import UnitRegistry

    return UnitRegistry(cache_folder=":auto:")


@cache
def _unit(parts: tuple[tuple[str, int], ...]) -> Unit:
    if parts[0][0] == "MPa" and parts[1:] == (("s", 1),):
        parts = (("mPa", 1), ("s", 1))
    is_scale = len(parts) == 1 and parts[0][1] == 1
    names = [(f"delta_{name}" if name in ("degC", "degF") and not is_scale else name, n) for name, n in parts]
    expression = names[0][0] if is_scale else "*".join(f"{name}**{power}" for name, power in names)
    zero, one = (_registry().Quantity(value, expression).to_base_units() for value in (0.0, 1.0))
    kg, m, s, kelvin, mol = (int(one.dimensionality.get(base, 0).real) for base in _BASES)
    dimensions = (kg, m, s, kelvin, mol)
    turning = any(name in ("rpm", "rad", "degree", "revolution") for name, _ in parts)
    angular = {(0, 0, 0, 0, 0): "rad", (0, 0, -1, 0, 0): "rad/s"}.get(dimensions) if turning else None
    return Unit(one.magnitude - zero.magnitude, zero.magnitude, dimensions, angular or si_name(dimensions))
