"""Faults of the steps that run a case: in our Allrun, and in one that a user wrote."""

import math
import re
from collections.abc import Iterator

from foam_agent.checks.findings import Finding
from foam_agent.checks.steps import missing_application
from foam_agent.execution.parallel import DECOMPOSITION
from foam_agent.openfoam import values
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.dialect import foreign_dialect
from foam_agent.openfoam.script import BUILT_IN, Script

_HELPERS = re.compile(r"\b(runApplication|runParallel|getApplication|restore0Dir)\b")
_CALLED = re.compile(
    r"^\s*(?:run(?:Application|Parallel)\s+(?=[a-zA-Z])(\w+)|(\w+Foam|foam(?:Multi)?Run)\b(?!=))", re.M
)
_LAUNCH = re.compile(r"^\s*(?:mpirun|mpiexec|srun)\b.*?(\w+Foam\b|getApplication).*$", re.MULTILINE)


def step_faults(case: Case) -> Iterator[Finding]:
    """What would stop our Allrun, perhaps only after the solve."""
    script = Script.of(case) or Script()
    steps = script.all_steps
    needed = [step.application for step in steps if not step.is_verbatim and step.application not in BUILT_IN]
    for application in needed:
        if not case.installation.which(application):
            yield missing_application(case, application)
    if steps and not script.solve and not case.solver and case.files("0"):
        message = f"{CONTROL_DICT} names no application, and nothing else says which solver to run."
        yield Finding(code="no_solver", symptom="solver_or_script", message=message, file=CONTROL_DICT)
    if "decomposePar" in needed and (entry := divisions_entry(case)):
        divisions, ranks = case.get(DECOMPOSITION, entry), case.number(DECOMPOSITION, "numberOfSubdomains")
        if ranks and values.numbers(divisions) and math.prod(values.numbers(divisions)) != ranks:
            message = f"{DECOMPOSITION} asks for {ranks:g} subdomains, but n is {divisions}."
            yield Finding(
                code="decomposition_mismatch", symptom="solver_or_script", message=message, file=DECOMPOSITION
            )


def divisions_entry(case: Case) -> str | None:
    """Where a geometric decomposition keeps its number of divisions along each axis."""
    method = case.get(DECOMPOSITION, "method")
    entries = (f"{method}Coeffs/n", "coeffs/n") if method in ("simple", "hierarchical") else ()
    return next((entry for entry in entries if case.get(DECOMPOSITION, entry)), None)


def own_script_faults(case: Case) -> Iterator[Finding]:
    """Only what is plain from single lines: a user's script is never parsed."""
    if not case.has("Allrun") or Script.of(case):
        return
    text = case.text("Allrun")
    commands = re.sub(r"(?m)(^|\s)#.*$", "", text.replace("\r", "")).replace("\\\n", " ")
    if "\r\n" in text:
        yield _script_fault(
            "script_line_ends", "Allrun has Windows line ends (CRLF), so the shell cannot run it."
        )
    sources = re.search(r"^\s*(\.|source)\s", commands, re.MULTILINE)
    if (
        (helper := _HELPERS.search(commands))
        and not sources
        and not re.search(rf"{helper[1]}\s*\(\)", commands)
    ):
        yield _script_fault("script_functions", f"Allrun calls {helper[1]} but does not source RunFunctions.")
    for called in _CALLED.findall(commands) if "wmake" not in commands and not foreign_dialect(case) else ():
        name = "".join(called)
        is_own = re.search(rf"{name}\s*\(\)", commands) or case.has(name)
        if not is_own and not case.installation.which(name):
            yield missing_application(case, name)
    for launch in _LAUNCH.finditer(commands):
        if "-parallel" not in launch[0]:
            yield _script_fault(
                "missing_parallel_flag", f"Allrun runs `{launch[0].strip()}` without -parallel."
            )
    if (
        (case.root / "0.orig").is_dir()
        and not (case.root / "0").is_dir()
        and not re.search(r"0\.orig|restore0|\./", commands)
    ):
        yield _script_fault(
            "fields_not_restored", "The case has 0.orig and no 0, and Allrun does not restore it."
        )


def _script_fault(code: str, message: str) -> Finding:
    return Finding(code=code, symptom="solver_or_script", message=message, file="Allrun")
