"""Small real cases, ways to break them, and the review loop with handlers alone."""

import re

from foam_agent.audit.guard import rejection
from foam_agent.checks.findings import errors
from foam_agent.checks.preflight import preflight
from foam_agent.checks.verdict import judge
from foam_agent.checks.watch import SolverWatch
from foam_agent.execution.local import execute
from foam_agent.openfoam.changes import Edit, apply_changes
from foam_agent.protocols import Context, EarlierRepair
from foam_agent.repair.handlers import known_repair

CAVITY = "incompressible/icoFoam/cavity/cavity"
STEP = "incompressible/simpleFoam/pitzDaily"
DAM = "multiphase/interFoam/laminar/damBreak/damBreak"
SHOCK = "compressible/rhoCentralFoam/obliqueShock"
CONTROL, MESH, SOLUTION = "system/controlDict", "system/blockMeshDict", "system/fvSolution"
LID = "boundaryField/movingWall"
LIMIT = 300


def edit(file, entry, value=None):
    return lambda case: apply_changes(case, [Edit(file=file, entry=entry, value=value, reason="Test")])


def replace(file, old, new):
    def apply(case):
        text, count = re.subn(old, new, case.text(file))
        assert count, f"{file} has no {old}"
        case.path(file).write_text(text)

    return apply


def forces(kind="forces", patch="movingWall"):
    entries = f"type {kind}; libs (forces); patches ({patch}); rho rhoInf; rhoInf 1; CofR (0 0 0);"
    return edit(CONTROL, "functions/load", f"{{ {entries} }}")


def broken(case, *faults):
    """The case with a quarter of its cells each way, and with the faults."""
    for block in case.dictionary(MESH).keys("blocks"):
        cells = case.dictionary(MESH).get(f"blocks/{block}/cells").strip("()").split()
        edit(MESH, f"blocks/{block}/cells", f"({' '.join(str(-(-int(n) // 4)) for n in cells)})")(case)
    for fault in faults:
        fault(case)
    return case


def run(case, *, watch=False):
    stages = ("mesh", "initialise", "solve", "post")
    return judge(case, execute(case, stages, time_limit=LIMIT, watch=SolverWatch(case) if watch else None))


def codes(findings):
    return [finding.code for finding in findings if finding.severity != "warning"]


def review(context, knowledge, *, solve=False):
    """Check and repair until no error is left. Returns the repairs, and the last findings."""
    case, history = context.case, []
    while len(history) < 5:
        findings = preflight(case, LIMIT).findings
        if solve and not errors(findings):
            execution = execute(case, ("solve", "post"), time_limit=LIMIT, watch=SolverWatch(case))
            findings = judge(case, execution).findings
        if not codes(findings) or not (repair := known_repair(context, findings, history, lambda: knowledge)):
            break
        assert rejection(case, repair.changes, context.requirements, own_case=context.tutorial is None) == ""
        apply_changes(case, repair.changes)
        history.append(EarlierRepair(findings=findings, repair=repair))
    return history, findings


def own(case, *requirements):
    return Context(request="", case=case, tutorial=None, requirements=requirements)
