"""False alarms: solve healthy tutorials as their users would, then judge each as `foam-agent check` does.

Usage: python benchmarks/healthy.py FOLDER [END_OF_PATH ...]. Cases already solved in FOLDER are reused.
"""

import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from foam_agent.checks.controls import Controls
from foam_agent.checks.inspection import inspect_case
from foam_agent.checks.preflight import preflight
from foam_agent.files import write_atomically
from foam_agent.knowledge.template import materialise
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.installation import Installation
from foam_agent.openfoam.provision import provide_installation
from foam_agent.settings import Settings

RESULTS = Path(__file__).parent / "results" / "healthy.json"
TUTORIALS = [
    "incompressible/icoFoam/cavity/cavity",
    "incompressible/icoFoam/elbow",
    "basic/potentialFoam/pitzDaily",
    "compressible/rhoCentralFoam/shockTube",
    "compressible/sonicFoam/laminar/shockTube",
    "combustion/chemFoam/h2",
    "financial/financialFoam/europeanCall",
    "basic/simpleFoam/implicitAMI",
    "incompressible/simpleFoam/mixerVessel2D",
    "stressAnalysis/solidEquilibriumDisplacementFoam/beamEndLoad",
    "compressible/rhoPimpleFoam/RAS/cavity",
    "incompressible/shallowWaterFoam/squareBump",
    "compressible/sonicLiquidFoam/decompressionTank",
    "lagrangian/reactingParcelFoam/parcelInBox",
    "basic/laplacianFoam/flange",
    "basic/scalarTransportFoam/pitzDaily",
    "finiteArea/surfactantFoam/planeTransport",
    "basic/overLaplacianDyMFoam/heatTransferFluxConservation1D",
    "basic/chtMultiRegionFoam/2DImplicitCyclic",
    "incompressible/simpleFoam/pitzDaily",
    "multiphase/interFoam/laminar/damBreak/damBreak",
    "compressible/rhoCentralFoam/obliqueShock",
    "heatTransfer/buoyantBoussinesqPimpleFoam/BenardCells",
    "preProcessing/createZeroDirectory/cavity",
    "basic/laplacianFoam/twoBlocks-processorAgglom",
    "finiteArea/sphereSurfactantFoam/sphereTransport",
    "compressible/rhoCentralFoam/wedge15Ma5",
    "incompressible/pimpleFoam/RAS/TJunctionSwitching",
    "basic/overLaplacianDyMFoam/heatTransfer",
    "combustion/chemFoam/gri",
    "basic/scalarTransportFoam/movingSource",
    "electromagnetics/electrostaticFoam/chargedWire",
]
TIMED = [
    "incompressible/icoFoam/cavity/cavity",
    "compressible/rhoCentralFoam/obliqueShock",
    "multiphase/interFoam/laminar/damBreak/damBreak",
    "incompressible/simpleFoam/pitzDaily",
]
TIME_LIMIT = 600


def solved(installation: Installation, tutorial: str, folder: Path) -> Case:
    root = folder.resolve() / tutorial.replace("/", "-")
    if not root.exists():
        draft = root.with_name(f"{root.name}.unsolved")
        shutil.rmtree(draft, ignore_errors=True)
        case = Case(shutil.copytree(installation.tutorials / tutorial, draft), installation)
        for command in [["./Allrun"]] if case.has("Allrun") else [["blockMesh"], [case.solver or ""]]:
            printed = installation.run(*command, cwd=draft, timeout=TIME_LIMIT).stdout
            if not case.has("Allrun"):
                (draft / f"log.{command[0]}").write_text(printed)
        draft.rename(root)
    return Case(root, installation)


def judged(case: Case) -> dict[str, object]:
    verdict = inspect_case(case)
    return {
        "solver": case.solver,
        "steady": Controls.of(case).steady,
        "exit_code": verdict.exit_code,
        "state": verdict.state,
        "findings": [f"{each.severity} {each.code}: {each.message}" for each in verdict.findings],
    }


def preflight_time(installation: Installation, tutorial: str) -> dict[str, object]:
    """From a case with no mesh. The CPU time is that of this process and of the programs that it ran."""
    with tempfile.TemporaryDirectory() as folder:
        case = Case(Path(folder, "case"), installation)
        materialise(tutorial, case)
        cpu, wall = sum(os.times()[:4]), time.monotonic()
        mesh = preflight(case, TIME_LIMIT).mesh
        return {
            "cells": mesh and mesh.cells,
            "cpu_seconds": round(sum(os.times()[:4]) - cpu, 2),
            "wall_seconds": round(time.monotonic() - wall, 2),
            "load": round(os.getloadavg()[0], 1),
        }


def main(folder: str, *names: str) -> int:
    installation = provide_installation(Settings().home)
    results = json.loads(RESULTS.read_text()) if RESULTS.is_file() else {"check": {}, "preflight": {}}
    for tutorial in (each for each in TUTORIALS if not names or each.endswith(names)):
        results["check"][tutorial] = judged(solved(installation, tutorial, Path(folder)))
        if tutorial in TIMED:
            results["preflight"][tutorial] = preflight_time(installation, tutorial)
        print(tutorial, *results["check"][tutorial].values(), flush=True)
        write_atomically(RESULTS, f"{json.dumps(results, indent=1)}\n".encode())
    alarms = sum(result["exit_code"] != 0 for result in results["check"].values())
    print(f"{alarms} of {len(results['check'])} have an error or a doubt")
    return int(alarms > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
