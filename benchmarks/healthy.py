"""False alarms: solve healthy tutorials as their users would, then judge each as `foam-agent check` does.

Usage: python benchmarks/healthy.py FOLDER [NAME ...]. Cases already solved in FOLDER are reused.
"""

import shutil
import sys
import time
from pathlib import Path

from foam_agent.checks.controls import Controls
from foam_agent.checks.inspection import inspect_case
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.changes import Edit, apply_changes
from foam_agent.openfoam.installation import Installation
from foam_agent.openfoam.provision import provide_installation
from foam_agent.openfoam.values import to_text
from foam_agent.settings import Settings

WHOLE = [
    "incompressible/icoFoam/cavity/cavity",
    "incompressible/icoFoam/elbow",
    "basic/potentialFoam/pitzDaily",
    "compressible/rhoCentralFoam/shockTube",
    "compressible/sonicFoam/laminar/shockTube",
    "combustion/chemFoam/h2",
    "financial/financialFoam/europeanCall",
    "incompressible/simpleFoam/pitzDaily",
]
# These transient ones take longer, and stop after twenty of their first time steps.
SHORTENED = [
    "compressible/rhoCentralFoam/wedge15Ma5",
    "basic/scalarTransportFoam/movingSource",
    "compressible/rhoCentralFoam/obliqueShock",
    "compressible/sonicLiquidFoam/decompressionTank",
    "compressible/rhoPimpleFoam/RAS/cavity",
    "combustion/reactingFoam/laminar/counterFlowFlame2D",
    "electromagnetics/electrostaticFoam/chargedWire",
    "multiphase/interFoam/laminar/capillaryRise",
    "incompressible/nonNewtonianIcoFoam/offsetCylinder",
    "incompressible/shallowWaterFoam/squareBump",
    "incompressible/pisoFoam/RAS/cavity",
    "incompressible/pimpleFoam/RAS/TJunction",
    "incompressible/pimpleFoam/laminar/movingCone",
    "multiphase/interFoam/laminar/damBreak/damBreak",
    "multiphase/interFoam/RAS/damBreak/damBreak",
    "multiphase/interMixingFoam/laminar/damBreak",
    "multiphase/twoLiquidMixingFoam/lockExchange",
    "multiphase/potentialFreeSurfaceFoam/oscillatingBox",
    "heatTransfer/buoyantBoussinesqPimpleFoam/hotRoom",
    "heatTransfer/buoyantPimpleFoam/hotRoom",
    "lagrangian/reactingParcelFoam/parcelInBox",
    "compressible/rhoCentralFoam/forwardStep",
]
TIME_LIMIT = 600


def shorten(case: Case) -> None:
    step = Controls.of(case).step or 0
    settings: dict[str, str | float] = {
        "endTime": 20 * step,
        "writeControl": "adjustableRunTime",
        "writeInterval": 10 * step,
    }
    edits = [
        Edit(file=CONTROL_DICT, entry=key, value=to_text(value), reason="") for key, value in settings.items()
    ]
    apply_changes(case, edits)


def solved(installation: Installation, tutorial: str, folder: Path) -> Case:
    root = folder.resolve() / tutorial.replace("/", "-")
    if not root.exists():
        draft = root.with_name(f"{root.name}.unsolved")
        shutil.rmtree(draft, ignore_errors=True)
        case = Case(shutil.copytree(installation.tutorials / tutorial, draft), installation)
        if tutorial in SHORTENED:
            shorten(case)
        for command in [["./Allrun"]] if case.has("Allrun") else [["blockMesh"], [case.solver or ""]]:
            printed = installation.run(*command, cwd=draft, timeout=TIME_LIMIT).stdout
            if not case.has("Allrun"):
                (draft / f"log.{command[0]}").write_text(printed)
        draft.rename(root)
    return Case(root, installation)


def main(folder: str, *names: str) -> int:
    installation = provide_installation(Settings().home)
    chosen = [
        tutorial for tutorial in WHOLE + SHORTENED if not names or any(name in tutorial for name in names)
    ]
    alarms = 0
    for tutorial in chosen:
        case = solved(installation, tutorial, Path(folder))
        started = time.monotonic()
        verdict = inspect_case(case)
        alarms += verdict.exit_code != 0
        print(
            f"{verdict.exit_code} {verdict.state:<10} {time.monotonic() - started:5.1f} s  {tutorial}",
            flush=True,
        )
        for finding in verdict.findings:
            print(f"    {finding.severity} {finding.code}: {finding.message}", flush=True)
    print(f"{alarms} of {len(chosen)} have an error or a doubt")
    return int(alarms > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
