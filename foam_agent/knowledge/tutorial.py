"""What is known about each installed tutorial, and the classification that selects among them."""

from pydantic import BaseModel


class Classification(BaseModel, frozen=True):
    case_name: str
    case_domain: str
    case_category: str
    case_solver: str


class Statistics(BaseModel, frozen=True):
    """The values that occur in the installed tutorials. A classification may use no others."""

    domains: tuple[str, ...]
    categories: tuple[str, ...]
    solvers: tuple[str, ...]
    applications: tuple[str, ...] = ()
    """Every installed program, with or without a tutorial. Not a value to classify by."""


class Tutorial(BaseModel, frozen=True):
    path: str
    """Relative to the installation's tutorials folder."""
    name: str
    domain: str
    category: str
    solver: str
    turbulence: str
    """`laminar`, or the name of the RAS or LES model; empty where the solver has no such notion."""
    steady: bool
    description: str
    """What its files say, in words."""
    files: tuple[str, ...]
    patches: tuple[str, ...]
    unfit: str = ""
    """Why it cannot serve as a template here, if it cannot."""
    title: str = ""
    """The words of its folders below the solver's: the kind of case, as its authors named it."""
    traits: tuple[str, ...] = ()
    """What its files show it to have, in the glossary's terms: `2D`, `moving wall`, `free surface`."""
    cells: int = 0
    """In its block mesh, before any refinement; 0 if that cannot be read."""


class Match(BaseModel, frozen=True):
    tutorial: Tutorial
    score: float
