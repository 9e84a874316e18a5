"""The base case: the tutorial whose physics and numerics serve a request that has its own geometry."""

import re

from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.knowledge.query import named, wanted_part
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.meshing.specification import definite_bodies, stated_domain
from foam_agent.reading.rules.geometry import SPECIAL_PHYSICS, read_geometry

# These belong to a tutorial's own geometry, and cannot be carried over to another.
_BOUND_TO_GEOMETRY = {
    "rotating", "oscillating", "moving mesh", "overset", "periodic", "porous", "film", "particle", "adjoint",
    "conjugate heat transfer", "wave", "1D",
}  # fmt: skip
_TRANSIENT = re.compile(
    r"\b(transient|unsteady|shedding|LES|large.eddy|PIMPLE|PISO|delta ?T|time.?step|Courant"
    r"|(end|final) ?time)\b"
    r"|\b(for|until|till|to|after) (t ?= ?)?[\d.,]+ ?(s|ms|sec|seconds?)\b",
    re.IGNORECASE,
)
_ENCLOSURE = re.compile(r"\b(cavity|enclosure|tank|lid|closed)\b", re.IGNORECASE)
_CANDIDATES = 30


def choose_base_case(
    request: str, retrieved: Tutorial, knowledge: KnowledgeBase, *, has_mesh: bool
) -> Tutorial:
    """The retrieved tutorial, unless it was found for its shape and the request has a shape of its own."""
    stated = read_geometry(request)
    domain = stated_domain(stated)
    enclosed = "closed" in retrieved.traits and bool(_ENCLOSURE.search(request)) and _is_portable(retrieved)
    by_name = not retrieved.name.islower() and retrieved.name.lower() in re.sub(r"\W", "", request.lower())
    if enclosed or not (has_mesh or domain or definite_bodies(stated)) or (by_name and not has_mesh):
        return retrieved
    wanted = wanted_part(request)
    solvers = named(wanted, knowledge.statistics.solvers)
    plain = [one for one in knowledge.tutorials if _is_plain(one) and (not solvers or one.solver in solvers)]
    if SPECIAL_PHYSICS.search(wanted) or (solvers and not plain):
        found = [retrieved, *(match.tutorial for match in knowledge.search(request, k=_CANDIDATES))]
        portable = (one for one in found if _is_portable(one) and (not solvers or one.solver in solvers))
        return next(portable, retrieved)
    steady = not _TRANSIENT.search(wanted) or bool(re.search(r"\bsteady", wanted, re.IGNORECASE))
    return min(plain, key=lambda one: _distance(one, steady), default=retrieved)


def base_case_for_free_shape(request: str, chosen: Tutorial, knowledge: KnowledgeBase) -> Tutorial:
    """Only a model's reading shows a free shape, and by then a tutorial has been chosen."""
    return chosen if _is_plain(chosen) else choose_base_case(request, chosen, knowledge, has_mesh=True)


def _is_portable(tutorial: Tutorial) -> bool:
    several_regions = any(file.endswith("regionProperties") for file in tutorial.files)
    return not (tutorial.unfit or several_regions or _BOUND_TO_GEOMETRY & set(tutorial.traits))


def _is_plain(tutorial: Tutorial) -> bool:
    needed = {"incompressible", "isothermal", "single-phase", "Newtonian", "viscous", "walled"}
    return _is_portable(tutorial) and needed <= set(tutorial.traits)


def _distance(tutorial: Tutorial, steady: bool) -> tuple[bool | int | str, ...]:
    """A general algorithm and a two-equation model adapt to the most; few files mean few peculiarities."""
    traits = set(tutorial.traits)
    return (
        tutorial.steady != steady,
        not {"inlet", "outlet"} <= traits,
        "PISO" in traits,
        not any(file.endswith("/epsilon") for file in tutorial.files),
        "2D" not in traits,
        sum(not file.startswith("0") for file in tutorial.files),
        tutorial.path,
    )


def solvers_named(request: str) -> list[str]:
    """Those spelt as OpenFOAM spells them, whether or not the installation has them."""
    return re.findall(r"\b(?!paraFoam|openFoam|pyFoam)[a-z][A-Za-z]+Foam\b", request)
