"""Copy a case, and give the copy our Allrun."""

import shutil
from pathlib import Path

from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import apply_changes
from foam_agent.openfoam.script import RESTORE_FIELDS, Script, Step


def adopt(source: Path, case: Case) -> list[str]:
    shutil.copytree(source, case.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("All*", "log.*"))
    if not (case.root / "0.orig").is_dir():
        (case.root / "0").rename(case.root / "0.orig")

    def steps(*names: str) -> tuple[Step, ...]:
        return tuple(Step(application=name) for name in names if case.has(f"system/{name}Dict"))

    script = Script(
        mesh=steps("blockMesh", "topoSet"),
        initialise=(Step(application=RESTORE_FIELDS), *steps("setFields")),
        solve=(Step(application=case.solver or ""),),
    )
    apply_changes(case, [script.as_change("Run the case in stages")])
    return []
