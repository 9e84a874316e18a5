"""A change to a related solver: one that was named, or one that the algorithm, time or models call for."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_high

from foam_agent.build.tutorial.adaptation.adapted_case import (
    AdaptedCase,
    Example,
    commonest,
    entries_of,
    names_of,
)
from foam_agent.build.tutorial.adaptation.numerics import complete_schemes, complete_solvers
from foam_agent.build.tutorial.adaptation.turbulence import turbulence_file
from foam_agent.openfoam import values
from foam_agent.openfoam.case import CONTROL_DICT, SCHEMES, SOLUTION
from foam_agent.openfoam.changes import Reason, assumed
from foam_agent.openfoam.closures import CLOSURES, is_about_turbulence, spelling
from foam_agent.openfoam.dialect import thermo_file
from foam_agent.openfoam.expansion import as_text
from foam_agent.openfoam.inputs import gravity, is_steady, starting_fields
from foam_agent.openfoam.physics import ALGORITHMS, solver_has, turbulence
from foam_agent.openfoam.script import Script

FLOW_THROUGHS = 5
COURANT = 0.5

_ALGORITHM_IN_NAME = re.compile(r"^(nonNewtonian)?ico(?=Foam)|piso|[sp]imple", re.IGNORECASE)
_CARRIED_OVER = (
    "pRefCell",
    "pRefPoint",
    "pRefValue",
    "nNonOrthogonalCorrectors",
    "nCorrectors",
    "momentumPredictor",
    "transonic",
)
_UNSTORED_EQUATIONS = ("rho", "rhoU", "rhoE", "h", "e", "pcorr", "Yi")


def adapt_solver(adapted: AdaptedCase) -> None:
    case, old = adapted.case, adapted.case.solver
    if not old or case.regions:
        return
    if (new := _wanted(adapted, old)) and new != old:
        examples = adapted.examples(lambda each: each.solver == new)
        steady = _is_steady_solver(adapted, new)
        examples = [example for example in examples if example.tutorial.steady == steady]
        if _is_related(adapted, examples) and (steady or not is_steady(case) or _time_scale(adapted)):
            _change(adapted, old, new, examples)
    asked, own = adapted.asked("algorithm"), _algorithm(adapted, case.solver or "")
    if "simplec" in asked and own == "SIMPLE":
        adapted.editor.set(SOLUTION, "SIMPLE/consistent", "yes", Reason("SIMPLEC", "requested"))
    if asked == ["piso"] and own == "PIMPLE" and adapted.editor.get(SOLUTION, "PIMPLE/nOuterCorrectors"):
        adapted.editor.set(
            SOLUTION, "PIMPLE/nOuterCorrectors", 1, Reason("PISO, which is PIMPLE with one loop", "requested")
        )


def _wanted(adapted: AdaptedCase, old: str) -> str | None:
    """Solvers whose names differ only by their algorithm share their physics."""
    counts = Counter(each.solver for each in adapted.knowledge.tutorials)
    if named := adapted.asked("solver"):
        return next((solver for solver in counts if spelling(solver) == named[0]), None)
    if _serves(adapted, old, own=True):
        return None
    stem = _ALGORITHM_IN_NAME.sub("", old)
    kin = [name for name in counts if name != old and _ALGORITHM_IN_NAME.sub("", name) == stem]
    return max(
        (name for name in kin if _serves(adapted, name, own=False)),
        key=lambda name: (
            _algorithm(adapted, name) == _algorithm(adapted, old),
            not _is_steady_solver(adapted, name),
            counts[name],
        ),
        default=None,
    )


def _serves(adapted: AdaptedCase, solver: str, *, own: bool) -> bool:
    models = set(adapted.asked("turbulence"))
    steady = is_steady(adapted.case) if own else _is_steady_solver(adapted, solver)
    resolved = any(
        name in ("les", "des") or (name in CLOSURES and CLOSURES[name].family == "LES") for name in models
    )
    times = adapted.asked("time") or (["transient"] if resolved else [])
    if times and (times[0] == "steady") != steady:
        return False
    for name in adapted.asked("algorithm")[:1]:
        algorithm = _algorithm(adapted, solver)
        alike = (
            {"PIMPLE": ["piso"], "SIMPLE": ["simplec"]}.get(algorithm, []) if own or name == "simplec" else []
        )
        if name not in (algorithm.lower(), *alike):
            return False
    viscosities = set(adapted.asked("viscosity")) - {"newtonian"}
    needs_turbulence = bool(models - {"laminar"}) or "generalizednewtonian" in viscosities
    if own:
        abilities = [
            *(["turbulence"] if needs_turbulence else []),
            *(["viscosity models"] if viscosities else []),
        ]
        return all(solver_has(adapted.case, ability) for ability in abilities)
    needs_turbulence |= bool(viscosities) or (not models and turbulence(adapted.case).family != "laminar")
    tutorials = (each for each in adapted.knowledge.tutorials if each.solver == solver)
    return not needs_turbulence or any(spelling(each.turbulence) in CLOSURES for each in tutorials)


def _is_steady_solver(adapted: AdaptedCase, solver: str) -> bool:
    kinds = [each.steady for each in adapted.knowledge.tutorials if each.solver == solver]
    return 2 * sum(kinds) > len(kinds)


def _algorithm(adapted: AdaptedCase, solver: str) -> str:
    if named := [name for name in ALGORITHMS if name in solver.upper()]:
        return named[0]
    examples = adapted.examples(lambda each: each.solver == solver)[:3]
    return (
        commonest(name for example in examples for name in ALGORITHMS if example.tree(SOLUTION, name)) or ""
    )


def _is_related(adapted: AdaptedCase, examples: Sequence[Example]) -> bool:
    """Whether the case has the fields and properties of all of a solver's tutorials, in their units."""

    def kinds(files: set[str]) -> set[str]:
        inputs = (file for file in files if re.fullmatch(r"(0|constant)/[^/]+", file))
        return {
            file.partition(".")[0]
            for file in inputs
            if not is_about_turbulence(file) and not re.search("turbulence|momentumT", file)
        }

    if not examples:
        return False
    needed = set.intersection(*(kinds(names_of(example.tutorial)) for example in examples))
    units = (
        values.dimensions(example.get(file, "dimensions"))
        == values.dimensions(adapted.editor.get(file, "dimensions"))
        for example in examples[:1]
        for file in needed & {"0/p", "0/p_rgh"}
    )
    return needed <= kinds(set(adapted.case.files())) and all(units)


def _change(adapted: AdaptedCase, old: str, new: str, examples: Sequence[Example]) -> None:
    case, editor = adapted.case, adapted.editor
    was_steady, steady = is_steady(case), examples[0].tutorial.steady
    reason = (
        Reason(new, "requested")
        if adapted.asked("solver")
        else assumed(f"{new}, since {old} cannot do what is asked")
    )
    needed = Reason(f"{new} needs it")
    editor.set(CONTROL_DICT, "application", new, reason)
    if script := Script.of(case):
        editor.apply(script.with_solver(old, new).as_change(needed))
    if solver_has(case, "turbulence"):
        turbulence_file(adapted, needed)
    if solver_has(case, "viscosity models") and editor.get("constant/transportProperties", "nu"):
        adapted.add("constant/transportProperties", "transportModel", "Newtonian", needed)
    if steady != was_steady:
        _change_time_scheme(adapted, examples, needed)
        if steady:
            _iterate(adapted, examples)
        else:
            _march(adapted)
    _change_algorithm(adapted, _algorithm(adapted, old), _algorithm(adapted, new), examples, needed)
    complete_schemes(adapted, examples, needed)
    closure = turbulence(case).closure
    stored = [name for name in starting_fields(case) if not is_about_turbulence(name)]
    unstored = _UNSTORED_EQUATIONS if case.has(thermo_file(case)) else ()
    complete_solvers(adapted, [*stored, *unstored, *(closure.fields if closure else ())], examples, needed)


def _change_algorithm(
    adapted: AdaptedCase, old: str, new: str, examples: Sequence[Example], reason: Reason
) -> None:
    """Relaxation goes with the algorithm's settings, so both come from one example."""
    editor = adapted.editor
    if not new or new == old:
        return
    example = next(
        (
            each
            for each in examples
            if each.tree(SOLUTION, new) and (new != "SIMPLE" or each.get(SOLUTION, "relaxationFactors"))
        ),
        examples[0],
    )
    usual = Counter(key for each in examples for key in each.tree(SOLUTION, new))
    settings = {
        key: value
        for key, value in example.tree(SOLUTION, new).items()
        if (key == "consistent" or 2 * usual[key] >= len(examples))
        and isinstance(value, str)
        and not key.startswith(("pRef", "rhoM", "pM", "transonic"))
    }
    if "nOuterCorrectors" in settings:
        # The nearest example may iterate many times over for a reason of its own, such as a stiff fluid.
        loops = (each.get(SOLUTION, f"{new}/nOuterCorrectors") for each in examples)
        settings["nOuterCorrectors"] = f"{median_high(values.number(count) or 1 for count in loops):g}"
    own = editor.tree(SOLUTION, old) if old else {}
    settings |= {
        key: str(own[key])
        for key in _CARRIED_OVER
        if key in own and (new != "SIMPLE" or key not in ("nCorrectors", "momentumPredictor"))
    }
    editor.set(SOLUTION, new, as_text(dict(settings)), reason)
    if old:
        editor.set(SOLUTION, old, None, reason)
    if new == "SIMPLE":
        editor.set(SOLUTION, "relaxationFactors", example.get(SOLUTION, "relaxationFactors"), reason)
        for name in (
            name for name in starting_fields(adapted.case) if name not in ("nut", "alphat", "p", "p_rgh")
        ):
            adapted.add(SOLUTION, f"relaxationFactors/equations/{name}", "0.7", reason)
        editor.set(
            SOLUTION, "SIMPLE/residualControl", '{ "(p|p_rgh|U|T|h|e)" 1e-5; }', assumed("a tight tolerance")
        )
    elif old == "SIMPLE" or new == "PISO":
        editor.set(SOLUTION, "relaxationFactors", None, Reason("Relaxation would falsify the time"))


def _change_time_scheme(adapted: AdaptedCase, examples: Sequence[Example], reason: Reason) -> None:
    steady = examples[0].tutorial.steady
    schemes = (
        each
        for each in entries_of(examples, SCHEMES, "ddtSchemes/default")
        if (each == "steadyState") == steady
    )
    adapted.editor.set(SCHEMES, "ddtSchemes/default", commonest(schemes), reason)
    for term, scheme in adapted.editor.tree(SCHEMES, "divSchemes").items():
        if isinstance(scheme, str) and re.match(r'"?div\\?\(phi,', term):
            scheme = scheme.removeprefix("bounded ")
            adapted.editor.set(
                SCHEMES, f"divSchemes/{term}", f"bounded {scheme}" if steady else scheme, reason
            )


def _iterate(adapted: AdaptedCase, examples: Sequence[Example]) -> None:
    ends = [values.number(end) or 0 for end in entries_of(examples, CONTROL_DICT, "endTime")]
    end = max(median_high(ends or [0]), 2000)
    settings: dict[str, str | float] = {
        "startTime": 0,
        "endTime": end,
        "deltaT": 1,
        "writeControl": "timeStep",
        "writeInterval": end,
    }
    for entry, value in (settings | {"adjustTimeStep": None}).items():
        adapted.editor.set(
            CONTROL_DICT, entry, value, assumed(f"up to {end:g} iterations, until the residuals are small")
        )


def _time_scale(adapted: AdaptedCase) -> float | None:
    """A fluid at rest under gravity can move no faster than it would fall."""
    if adapted.survey is None:
        return None
    scales, pull = adapted.survey.scales, math.hypot(*gravity(adapted.case))
    return scales.time_scale or (math.sqrt(scales.domain_length / pull) if pull else None)


def _march(adapted: AdaptedCase) -> None:
    survey, crossing = adapted.survey, _time_scale(adapted)
    if survey is None or crossing is None:
        return
    step = values.significant(COURANT * crossing * survey.smallest_cell / survey.scales.domain_length, 1)
    interval = step * values.significant(max(FLOW_THROUGHS * crossing / step / 10, 1), 1)
    settings: dict[str, str | float] = {
        "endTime": 10 * interval,
        "deltaT": step,
        "writeControl": "runTime",
        "writeInterval": interval,
    }
    if solver_has(adapted.case, "adaptive step"):
        settings |= {"writeControl": "adjustableRunTime", "adjustTimeStep": "yes", "maxCo": 0.9}
    for entry, value in settings.items():
        reason = assumed(f"about {FLOW_THROUGHS} passes through the domain, at a Courant number below 1")
        adapted.editor.set(CONTROL_DICT, entry, value, reason)
