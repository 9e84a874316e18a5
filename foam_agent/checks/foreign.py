"""A case for the Foundation's OpenFOAM, where none is installed that reads it."""

from pathlib import Path

from foam_agent.checks.causes import evident_faults
from foam_agent.checks.findings import Finding, doubt, errors
from foam_agent.checks.preflight import preflight
from foam_agent.checks.punctuation import dictionary_files, punctuation_faults
from foam_agent.checks.reading import gather
from foam_agent.checks.review import review
from foam_agent.openfoam.adoption import adopt, copy_case
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.changes import Edit, apply_changes
from foam_agent.openfoam.conversion import what_is_needed, written_for
from foam_agent.openfoam.conversion.obstacles import obstacles
from foam_agent.openfoam.conversion.preparation import convert_preparation, preparation_obstacles
from foam_agent.openfoam.conversion.solver import counterpart, own_solver
from foam_agent.openfoam.dialect import Dialect
from foam_agent.openfoam.script import RESTORE_FIELDS, Script

_NEED_PREPARATION = ("missing_phase", "fields_not_set")


def foreign_findings(source: Path, copy: Case, dialect: Dialect, time_limit: float) -> list[Finding]:
    """Whose case it is and what can be done with it, then the faults that show without its own solver."""
    copy_case(source, copy)
    if broken := gather(copy, lambda: punctuation_faults(copy, dictionary_files(copy))):
        return [_notice(copy, dialect, "Its mesh and fields were not checked."), *broken]
    found, solver = obstacles(copy), counterpart(copy)
    advice = what_is_needed(copy, found) if found else f"`foam-agent fix` converts a copy for {solver}."
    scope, findings = _without_solver(copy, time_limit)
    likely = evident_faults(copy)
    if found or errors(findings):
        findings += [_in_doubt(finding, "If the solver reads this field") for finding in likely]
    else:
        converted = Case(copy.root.with_name("converted"), copy.installation)
        certain = {finding.code for finding in likely}
        adopt(source, converted)
        findings += [
            finding if finding.code in certain else _in_doubt(finding, f"On a copy converted for {solver}")
            for finding in errors(preflight(converted, time_limit).findings)
        ]
    notice = _notice(copy, dialect, f"{advice} {scope} checked, but its own solver was not tried.")
    return [notice, *(finding.model_copy(update={"log": None}) for finding in findings)]


def once_run(finding: Finding) -> Finding:
    """A case that has run is judged by its own logs and results, which read alike in both forks."""
    return (
        finding.model_copy(update={"severity": "warning"})
        if finding.code in ("other_fork", "other_fork_trial")
        else finding
    )


def _without_solver(copy: Case, time_limit: float) -> tuple[str, list[Finding]]:
    """What could be checked, and what was found."""
    script = Script.of(copy) or Script()
    solver = copy.solver or own_solver(copy) or None
    stopped: list[Finding] = []
    can_prepare = not any(preparation_obstacles(copy)) and not any(step.is_verbatim for step in script.solve)
    convert_preparation(copy)
    # With no solve in its script, a case is asked to name its solver in `controlDict`.
    apply_changes(copy, [Edit(file=CONTROL_DICT, entry="application", value=solver, reason="Check")])
    if can_prepare:
        apply_changes(copy, [Script(mesh=script.mesh, initialise=script.initialise).as_change("Check")])
        result = preflight(copy, time_limit)
        findings = [finding for finding in result.findings if finding.code != "no_trial"]
        if result.execution and result.execution.exit_code == 0:
            return "Its files and mesh were", findings + review(copy, solved=False)
        stopped = [_in_doubt(finding, f"With {copy.installation.name}") for finding in findings]
    restoring = tuple(
        step for step in (*script.mesh, *script.initialise) if step.application == RESTORE_FIELDS
    )
    apply_changes(copy, [Script(initialise=restoring).as_change("Check")])
    unprepared = [*preflight(copy, time_limit).findings, *review(copy, solved=False)]
    return "Only its files were", stopped + [
        finding for finding in unprepared if finding.code not in ("no_trial", *_NEED_PREPARATION)
    ]


def _notice(case: Case, dialect: Dialect, advice: str) -> Finding:
    return doubt("other_fork", f"{written_for(case, dialect)} {advice}", CONTROL_DICT, symptom="installation")


def _in_doubt(finding: Finding, circumstance: str) -> Finding:
    """What another fork's program refuses may be right for the case's own."""
    message = f"{circumstance}: {finding.message}"
    return finding.model_copy(update={"code": "other_fork_trial", "severity": "doubt", "message": message})
