"""What abbreviations and subscripts stand for."""

import re

_ABBREVIATIONS = {
    "coeff": "coefficient", "coef": "coefficient", "temp": "temperature", "visc": "viscosity",
    "kin": "kinematic", "dyn": "dynamic", "vel": "velocity", "press": "pressure", "pres": "pressure",
    "ref": "reference", "init": "initial", "grad": "gradient", "pts": "points", "dir": "direction",
    "dirs": "directions", "freq": "frequency", "diam": "diameter", "dia": "diameter", "const": "constant",
    "turb": "turbulent", "dens": "density", "vol": "volume", "num": "number", "exp": "expansion",
    "therm": "thermal", "surf": "surface", "sat": "saturation", "amb": "ambient", "mol": "molar",
    "wt": "weight", "frac": "fraction", "inj": "injection", "res": "resolution", "ampl": "amplitude",
    "pr": "prandtl", "co": "courant", "equiv": "equivalence", "incl": "including", "std": "standard",
    "fwd": "forward", "bwd": "backward", "geom": "geometry", "adiab": "adiabatic", "incomp": "incompressible",
    "sym": "symmetry", "symm": "symmetry", "atmos": "atmospheric", "grav": "gravity",
}  # fmt: skip
_WORD = re.compile(r"[A-Za-z]+")
_SUBSCRIPTED = re.compile(r"(?:(?P<any>[^\W_]+)_|(?P<field>[UVTPup])(?=\w\w)|(?P<short>[TpU]))(?P<owner>\w+)")
_SUBSCRIPTS = {
    "in": "inlet", "out": "outlet", "w": "wall", "l": "left", "r": "right", "inf": "free stream",
    "h": "hot", "c": "cold", "init": "initial", "ini": "initial", "start": "initial",
}  # fmt: skip
_SHORT = ("Th", "Tc", "Tw", "TH", "TC", "TL", "TR", "pL", "pR", "Ux", "Uy", "Uz")
# Subscripts that add nothing to the symbol.
_IDLE = ("uref", "red")

STOP_OF_ABBREVIATION = re.compile(
    rf"(?<!cells )\b(?i:max|approx|i\.e)(\.)(?=,? \w)"
    rf"|\b(?i:{'|'.join(_ABBREVIATIONS)})(\.)(?= ?[=:]| [a-z]|\s\d(?![.)] ))"
)


def in_full(phrase: str) -> str:
    return _WORD.sub(lambda word: _ABBREVIATIONS.get(word[0].lower(), word[0]), phrase)


def subscript_of(word: str) -> tuple[str, int, str] | None:
    """The symbol, where its subscript starts, and the word that this stands for."""
    parts = _SUBSCRIPTED.fullmatch(word)
    if not parts or (parts["short"] and word not in _SHORT):
        return None
    symbol, owner = parts["any"] or parts["field"] or parts["short"], parts["owner"].lower()
    if f"{symbol.lower()}{owner}" in _IDLE:
        return symbol, parts.start("owner"), "value"
    if symbol == "t" and owner in ("start", "begin", "init", "initial"):
        return symbol, parts.start("owner"), "start time"
    # Any other letter is an index, and not the field or the keyword that it spells.
    if len(owner) == 1 and owner not in (*_SUBSCRIPTS, *"xyz"):
        return None
    return symbol, parts.start("owner"), _SUBSCRIPTS.get(owner, parts["owner"])
