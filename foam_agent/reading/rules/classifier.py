"""The four-field classification with no model: what the request names, and else its nearest tutorial's."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz, process

from foam_agent.errors import InstallationError, RefusedError
from foam_agent.knowledge.kinds import evidence
from foam_agent.knowledge.matching.descriptions import likely_terms
from foam_agent.knowledge.query import named, wanted_part
from foam_agent.knowledge.tutorial import Classification, Match, Statistics, Tutorial
from foam_agent.knowledge.vocabulary import Speller, glossary, spans, split, telling, terms
from foam_agent.problem.units import find_quantities

_ENOUGH_OTHER_NAMES = 3
_MEASURES = ("m", "m/s", "K", "Pa", "rad/s", "m^2/s", "T", "V")
# Not a file such as `case.foam`, nor a part of a path.
_SOLVER_LIKE = re.compile(r"(?<![\w/\\])[a-z]\w*foam\b(?![/\\]|\.\w)", re.IGNORECASE)
_SETTING = re.compile(
    r"\b(?:time[- ]?step\w*|end ?time|delta ?T|dt|Courant|CFL"
    r"|cells|grid|iterations|correctors|scheme|upwind|nu|Re ?=)\b",
    re.IGNORECASE,
)


def classify(request: str, statistics: Statistics, candidates: Sequence[Match]) -> Classification:
    """Raises `RefusedError` for what is no simulation, or names a solver that is not installed."""
    if not request.strip():
        raise RefusedError("The request is empty. Describe the flow to simulate.")
    if not candidates:
        raise InstallationError("No installed tutorial can serve as a template. Try `foam-agent doctor`.")
    wanted = wanted_part(request)
    _refuse_missing_solver(wanted, statistics)
    nearest = candidates[0].tutorial
    if not _SOLVER_LIKE.search(wanted) and not any(_describes(wanted, one.tutorial) for one in candidates):
        raise RefusedError(
            "This does not read as a simulation. Say what flows and where, such as "
            "'steady flow of air through a duct at 5 m/s'."
        )
    return Classification(
        case_name=nearest.name,
        case_domain=nearest.domain,
        case_category=nearest.category,
        case_solver=next(iter(named(wanted, statistics.solvers)), nearest.solver),
    )


def _refuse_missing_solver(request: str, statistics: Statistics) -> None:
    programs = sorted({*statistics.solvers, *statistics.applications})
    known = {name.lower() for name in programs} | glossary().not_solvers
    for name in _SOLVER_LIKE.findall(request):
        # `rho CentralFoam` is the end of an installed name, typed with a gap.
        if name.lower() in known or any(p.lower().endswith(name.lower()) for p in named(request, programs)):
            continue
        solvers = [program for program in programs if re.search("(?<!To)Foam$", program)]
        nearest = process.extract(name, solvers, scorer=fuzz.ratio, processor=str.lower, limit=3)
        advice = f" The nearest names are {', '.join(found[0] for found in nearest)}." if nearest else ""
        raise RefusedError(f"The solver '{name[:60]}' is not installed.{advice}")


def _describes(request: str, tutorial: Tutorial) -> bool:
    """Whether the request speaks of physics, of this tutorial by name, or of enough that it has."""
    speller = Speller([tutorial.name])
    said = {term for term, _ in spans([word for typed in split(request) for word in speller.mend(typed)])}
    name = set(telling(terms(tutorial.name))) - {"2d", "3d"}
    shared = set(telling(said)) & evidence(tutorial)
    has_measure = any(each.unit in _MEASURES for each in find_quantities(request))
    return bool(
        said & glossary().physics
        or (name and name <= said and (len(name) > 1 or name == set(telling(said))))
        or (len(split(tutorial.name)) > 1 and named(request, [tutorial.name]))
        or len(set(telling(likely_terms(request, tutorial)))) >= _ENOUGH_OTHER_NAMES
        or len(shared) >= (1 if said & glossary().intent or _SETTING.search(request) or has_measure else 2)
    )
