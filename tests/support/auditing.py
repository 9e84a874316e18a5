"""Prepared tutorials, and their ledgers after edits that no applier made."""

from foam_agent.audit.audit import audit
from foam_agent.execution.preparation import prepare
from foam_agent.openfoam.changes import Edit, apply_changes

CAVITY = "incompressible/icoFoam/cavity/cavity"
STEP = "incompressible/simpleFoam/pitzDaily"
DAM = "multiphase/interFoam/laminar/damBreak/damBreak"
CONTROL = "system/controlDict"
TRANSPORT = "constant/transportProperties"


def edit(file, entry, value, reason="A test's edit"):
    return Edit(file=file, entry=entry, value=value, reason=reason)


def prepared(case, *edits):
    apply_changes(case, edits)
    assert prepare(case, 120).exit_code == 0
    return case


def statuses(case, *requirements, changes=()):
    return [entry.status for entry in audit(case, requirements, None, changes).entries]
