"""The equations of each turbulence model. Tutorials cannot show this: many keep unused fields."""

import re
from typing import NamedTuple

C_MU = 0.09


def spelling(name: str) -> str:
    """`k-omega SST` and `kOmegaSST` are one name."""
    return re.sub(r"[^a-z0-9]", "", name.lower()).replace("ised", "ized")


class Closure(NamedTuple):
    name: str
    family: str
    fields: tuple[str, ...]
    """Those that it solves for."""


_MODELS = {
    ("RAS", "k epsilon"): "kEpsilon RNGkEpsilon realizableKE LaunderSharmaKE LamBremhorstKE LienCubicKE "
    "LienLeschziner ShihQuadraticKE buoyantKEpsilon",
    ("RAS", "k omega"): "kOmegaSST kOmega kOmegaSSTSAS kOmega2006",
    ("RAS", "k omega ReThetat gammaInt"): "kOmegaSSTLM",
    ("RAS", "k epsilon phit f"): "kEpsilonPhitF",
    ("RAS", "nuTilda"): "SpalartAllmaras",
    ("RAS", "R epsilon"): "LRR SSG",
    ("LES", ""): "Smagorinsky WALE sigma",
    ("LES", "k"): "kEqn dynamicKEqn",
    ("LES", "R"): "DeardorffDiffStress",
    ("LES", "nuTilda"): "SpalartAllmarasDDES SpalartAllmarasDES SpalartAllmarasIDDES",
    ("LES", "k omega"): "kOmegaSSTDDES kOmegaSSTDES kOmegaSSTIDDES",
}
CLOSURES = {
    spelling(name): Closure(name, family, tuple(fields.split()))
    for (family, fields), names in _MODELS.items()
    for name in names.split()
}
DIMENSIONS = {
    "k": "[0 2 -2 0 0 0 0]",
    "epsilon": "[0 2 -3 0 0 0 0]",
    "omega": "[0 0 -1 0 0 0 0]",
    "nuTilda": "[0 2 -1 0 0 0 0]",
    "nut": "[0 2 -1 0 0 0 0]",
    "alphat": "[1 -1 -1 0 0 0 0]",
    "R": "[0 2 -2 0 0 0 0]",
    "ReThetat": "[0 0 0 0 0 0 0]",
    "gammaInt": "[0 0 0 0 0 0 0]",
    "phit": "[0 0 0 0 0 0 0]",
    "f": "[0 0 -1 0 0 0 0]",
}

WALL_FUNCTIONS = {
    "k": "kqRWallFunction",
    "R": "kqRWallFunction",
    "epsilon": "epsilonWallFunction",
    "omega": "omegaWallFunction",
    "nut": "nutkWallFunction",
}
TRANSPORTED = ("k", "epsilon", "omega", "nuTilda")
"""The fields that the usual models solve for."""
COMPUTED = ("nut", "mut", "alphat")
"""The fields that a model works out from those that it solves for."""
TURBULENCE_FILES = ("constant/turbulenceProperties", "constant/momentumTransport")


def is_about_turbulence(key: str) -> bool:
    return bool(set(re.findall(r"\w+", key)) & {*DIMENSIONS, "B", "v2", "nonlinearStress"})
