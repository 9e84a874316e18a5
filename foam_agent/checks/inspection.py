"""Judging a user's own case, and its results if it has run. Whatever must run, runs on a confined copy."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from foam_agent.checks.findings import Finding, doubt, errors, worst_first
from foam_agent.checks.foreign import foreign_findings, once_run
from foam_agent.checks.preflight import preflight, unreadable_inputs
from foam_agent.checks.punctuation import dictionary_files
from foam_agent.checks.reading import distinct, gather
from foam_agent.checks.review import review, with_causes
from foam_agent.checks.scripts import own_script_faults
from foam_agent.checks.setup_faults import setup_faults
from foam_agent.checks.stored import Start
from foam_agent.checks.verdict import Verdict, judge
from foam_agent.errors import RefusedError
from foam_agent.execution.sandbox import can_confine, confined, require_sandbox
from foam_agent.openfoam.adoption import adopt
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.conversion import written_for
from foam_agent.openfoam.dialect import foreign_dialect
from foam_agent.openfoam.graphics import find_graphics, provide_graphics
from foam_agent.openfoam.hazards import foreign_code
from foam_agent.openfoam.installation import Installation
from foam_agent.settings import settings_from

_TIME_LIMIT = 3600
_COPYING_SECONDS = 1.0
"""Copying a case renews every file's time, one right after another. An edit comes later than that."""
_SOLVED_WITH = ("controlDict", "blockMeshDict", "snappyHexMeshDict", "setFieldsDict", "dynamicMeshDict")
_OF_A_RUN = ("no_steps", "ended_early", "final_time_unwritten", "high_courant", "no_trial")


def inspect_case(case: Case) -> Verdict:
    if not case.has(CONTROL_DICT):
        raise RefusedError(f"{case.root} is not an OpenFOAM case: it has no {CONTROL_DICT}.")
    if broken := unreadable_inputs(case):
        return Verdict(findings=tuple(broken), state="failed", summary=broken[0].message)
    verdict = judge(case, None)
    findings = [*gather(case, partial(own_script_faults, case)), *verdict.findings]
    ahead = _preflight_on_copy(case)
    if verdict.state == "not_run":
        findings += ahead
    else:
        findings += [once_run(finding) for finding in ahead if finding.code not in _OF_A_RUN]
        as_run = gather(case, *(partial(setup_faults, start) for start in Start.all_of(case)))
        findings += [finding for finding in as_run if finding.symptom != "syntax"]
        findings += review(case, solved=verdict.final_time is not None and not errors(verdict.findings))
        findings += _edits_since_run(case) if verdict.final_time is not None else []
        verdict = with_causes(verdict, findings)
        findings = list(verdict.findings)
    ranked = worst_first(distinct(findings))
    return verdict.model_copy(update={"findings": tuple(ranked), "summary": _summary(verdict, ranked)})


def _preflight_on_copy(case: Case) -> list[Finding]:
    dialect = foreign_dialect(case)
    with tempfile.TemporaryDirectory(prefix="foam-agent-check-") as folder:
        try:
            copy = Case(Path(folder, "case").resolve(), _installation_for(case, Path(folder)))
            if dialect:
                return foreign_findings(case.root, copy, dialect, _TIME_LIMIT)
            adopt(case.root, copy)
        except RefusedError as error:
            message = f"Its mesh and first step were not tried: {error}"
            message = f"{written_for(case, dialect)} {message}" if dialect else message
            return [Finding(code="not_tried", symptom="other", severity="doubt", message=message)]
        found = [*preflight(copy, _TIME_LIMIT).findings, *review(copy, solved=False)]
        return [finding.model_copy(update={"log": None}) for finding in found]


def _installation_for(case: Case, scratch: Path) -> Installation:
    """A case may come from anybody. One with no code of its own needs neither the sandbox nor consent."""
    home = settings_from().home
    graphics = find_graphics(home)
    if not (graphics and can_confine(graphics)) and (code := foreign_code(case)):
        require_sandbox(graphics := provide_graphics(home), code)
    if graphics is None:
        return case.installation
    return confined(case.installation, graphics, readable=[case.root], writable=[scratch])


def _edits_since_run(case: Case) -> Iterator[Finding]:
    """`runApplication` skips a step whose log exists, so running Allrun again leaves the old results."""
    inputs = {case.path(file): file for file in dictionary_files(case)}
    others = (path for path in case.root.rglob("*") if path.is_file() and path not in inputs)
    restored = case.root / "0"
    last_output = max(path.stat().st_mtime for path in others if restored not in path.parents)
    solved_with = (
        path for path, file in inputs.items() if not file.endswith("Dict") or file.endswith(_SOLVED_WITH)
    )
    edited = [inputs[path] for path in solved_with if path.stat().st_mtime > last_output + _COPYING_SECONDS]
    if edited:
        message = f"The results may be stale: {', '.join(edited[:3])} changed after they were written."
        yield doubt("stale_results", message, edited[0], symptom="incomplete")


def _summary(verdict: Verdict, findings: list[Finding]) -> str:
    faults = errors(findings)
    if verdict.state == "not_run":
        if faults:
            return f"The case has not been run. {faults[0].message}"
        if any(each.code == "other_fork" for each in findings):
            return "The case has not been run, and is written for another OpenFOAM than the one here."
        if any(each.code == "not_tried" for each in findings):
            return "The case has not been run, and whether it starts was not tried."
        return "The case has not been run. Nothing stops it from starting."
    if verdict.state in ("converged", "settled") and verdict.exit_code == 3:
        return f"{verdict.summary} But the result is in doubt."
    if faults and verdict.state not in ("failed", "diverging"):
        return f"{verdict.summary} But: {faults[0].message}"
    return verdict.summary
