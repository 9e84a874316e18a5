"""The schemes and linear solvers that another solver or model needs. The template's own come first."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from foam_agent.build.tutorial.adaptation.adapted_case import (
    AdaptedCase,
    Example,
    commonest,
    entries_of,
)
from foam_agent.openfoam.case import SCHEMES, SOLUTION
from foam_agent.openfoam.changes import Reason
from foam_agent.openfoam.closures import Closure, is_about_turbulence
from foam_agent.openfoam.dialect import thermo_file
from foam_agent.openfoam.expansion import as_text
from foam_agent.openfoam.inputs import is_steady

_WITH_DEFAULTS = ("gradSchemes", "laplacianSchemes", "interpolationSchemes", "snGradSchemes")
# A scheme that names a gradient or a list of fields means nothing in another file.
_PORTABLE = re.compile(r"(bounded )?Gauss (upwind|linear|vanLeer|limitedLinear [\d.]+)")


def complete_schemes(adapted: AdaptedCase, examples: Sequence[Example], reason: Reason) -> None:
    """Add the terms that the tutorials of a solver discretise, other than a turbulence model's own."""
    editor = adapted.editor
    for section in _WITH_DEFAULTS:
        entry = f"{section}/default"
        usual = commonest(scheme for scheme in entries_of(examples, SCHEMES, entry) if scheme != "none")
        if usual and editor.get(SCHEMES, entry) in (None, "none"):
            editor.set(SCHEMES, entry, usual, reason)
    # Which energy is solved for decides the names of several terms.
    energy = (thermo_file(adapted.case), "thermoType/energy")
    alike = [example for example in examples if example.get(*energy) == editor.get(*energy)] or examples
    terms = Counter(key for example in alike for key in example.tree(SCHEMES, "divSchemes") if "div" in key)
    for term in (term for term, count in terms.items() if 3 * count >= len(alike)):
        if not is_about_turbulence(term):
            entry = f"divSchemes/{term}"
            schemes = list(entries_of(alike, SCHEMES, entry))
            portable = commonest(scheme for scheme in schemes if _PORTABLE.fullmatch(scheme))
            adapted.add(SCHEMES, entry, portable or commonest(schemes), reason)


def complete_solvers(
    adapted: AdaptedCase, names: Iterable[str], examples: Sequence[Example], reason: Reason
) -> None:
    """Add a linear solver for each of the named equations that the examples solve."""
    for name in names:
        entry = f"solvers/{name}"
        adapted.add(SOLUTION, entry, commonest(entries_of(examples, SOLUTION, entry)), reason)
        _add_final_solver(adapted, name, reason)


def complete_turbulence(
    adapted: AdaptedCase, new: Closure, old: Sequence[str], examples: Sequence[Example], reason: Reason
) -> None:
    """Each new equation is treated like the old model's or, in a laminar template, like the examples'."""
    steady = is_steady(adapted.case)
    alike = [example for example in examples if example.tutorial.steady == steady] or examples
    terms = [
        key
        for example in examples
        if example.tutorial.solver == adapted.case.solver
        for key in example.tree(SCHEMES, "divSchemes")
    ]
    fluxes = (re.match(r'"?div\\?\((\w+),', term) for term in terms if is_about_turbulence(term))
    flux = commonest(match[1] for match in fluxes if match) or "phi"

    def like_others(file: str, pattern: str, name: str) -> list[str]:
        own = (adapted.editor.get(file, pattern.format(other)) for other in old)
        usual = (found for other in (name, "k") for found in entries_of(alike, file, pattern.format(other)))
        return [*filter(None, own), *usual]

    for name in new.fields:
        convection = f"divSchemes/div({flux},{{}})"
        scheme = next(filter(_PORTABLE.fullmatch, like_others(SCHEMES, convection, name)), "Gauss upwind")
        # Central differences make these fields negative.
        scheme = re.sub(r"linear$", "limitedLinear 1", scheme.removeprefix("bounded "))
        if name != "f":
            adapted.add(SCHEMES, convection.format(name), f"bounded {scheme}" if steady else scheme, reason)
        solvers = like_others(SOLUTION, "solvers/{}", name)
        # The equation for f has no convection, and a solver for asymmetric matrices refuses it.
        solvers = list(entries_of(examples, SOLUTION, "solvers/f")) if name == "f" else solvers
        adapted.add(SOLUTION, f"solvers/{name}", next(iter(solvers), None), reason)
        _add_final_solver(adapted, name, reason)
        if steady:
            factors = like_others(SOLUTION, "relaxationFactors/equations/{}", name)
            adapted.add(SOLUTION, f"relaxationFactors/equations/{name}", next(iter(factors), "0.7"), reason)
    for term in _stress_terms(adapted, new):
        adapted.add(SCHEMES, f"divSchemes/{term}", "Gauss linear", reason)
    if re.search("SST|Spalart|Lam|Lien|Phit|LRR", new.name):
        # The other methods come with coefficients and solvers of their own.
        plain = [example for example in examples if len(example.tree(SCHEMES, "wallDist")) == 1]
        adapted.add(
            SCHEMES, "wallDist/method", commonest(entries_of(plain, SCHEMES, "wallDist/method")), reason
        )


def _stress_terms(adapted: AdaptedCase, closure: Closure) -> list[str]:
    """A model that is not linear in the strain adds terms to the momentum equation."""
    if re.search("Cubic|Quadratic", closure.name):
        return ["div(nonlinearStress)"]
    if "R" not in closure.fields:
        return []
    if any("rho*nuEff" in term for term in adapted.editor.tree(SCHEMES, "divSchemes")):
        return ["div((rho*R))", "div(((rho*nu)*dev2(T(grad(U)))))"]
    return ["div(R)", "div((nu*dev2(T(grad(U)))))"]


def _add_final_solver(adapted: AdaptedCase, name: str, reason: Reason) -> None:
    if (settings := adapted.editor.tree(SOLUTION, f"solvers/{name}")) and not is_steady(adapted.case):
        adapted.add(SOLUTION, f"solvers/{name}Final", as_text(settings | {"relTol": "0"}), reason)
