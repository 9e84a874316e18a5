"""Plan cases from another OpenFOAM's tutorials, and check that they are written in its dialect.

python benchmarks/dialect.py TUTORIALS VERSION    such as OpenFOAM-10/tutorials 10

That OpenFOAM need not be installed: the local one's meshers stand in, and nothing is solved or repaired.
A case passes if its requirements are confirmed, and those tutorials use each of its file names and each word
that was written into it, patch names aside. The first run builds a knowledge base of them.
"""

import os
import re
import sys
import tempfile
from pathlib import Path

from prefect.logging import disable_run_logger

from foam_agent import SimulationResult, simulate
from foam_agent.openfoam.borrowing import dictionaries
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Edit, NewFile
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.provision import provide_installation
from foam_agent.openfoam.syntax import without_comments
from foam_agent.settings import Settings

REQUESTS = (
    "Laminar lid-driven cavity at Re = 100, on 30 x 30 cells",
    "Steady turbulent flow over a backward-facing step, inlet at 15 m/s, kinematic viscosity 2e-5 m2/s",
    "Steady flow over a backward-facing step with the k-omega SST model",
    "Steady flow over a backward-facing step with the Spalart-Allmaras model",
    "Lid-driven cavity with pimpleFoam and the realizable k-epsilon model, lid at 10 m/s",
    "Dam break with water of density 998 kg/m3 and surface tension 0.05 N/m, end time 0.5 s",
    "Steady laminar 2D flow in a channel 1 m long and 0.1 m high, inlet 0.01 m/s, nu = 1e-4 m2/s",
    "Shock tube with rhoCentralFoam, end time 0.005 s",
)
_WORD = re.compile(r"(?<![\w.])[A-Za-z]\w+")
_CHOICES = re.compile(r'"(\w*)\(([\w|]+)\)(\w*)"')


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(without_comments(text)))


def dialect_of(tutorials: Path) -> set[str]:
    """Every file name and word of the tutorials' dictionaries."""
    known: set[str] = set()
    for control in tutorials.rglob("system/controlDict*"):
        for path, text in dictionaries(control.parents[1]):
            known |= {path.name.removesuffix(".orig"), *words_in(text)}
            for start, choices, end in _CHOICES.findall(text):
                known |= {start + choice + end for choice in choices.split("|")}
    return known


def written(result: SimulationResult, case: Case) -> set[str]:
    words = {file.rpartition("/")[2] for file in case.files()}
    for change in result.record.edits:
        if isinstance(change, Edit):
            words |= words_in(f"{change.entry} {change.value or ''}")
        elif isinstance(change, NewFile) and change.file != "Allrun":
            words |= words_in(change.text or "")
    mesh = PolyMesh.of(case)
    return words - {patch.name for patch in (mesh.facts.patches if mesh else ())}


def main(tutorials: Path, version: str) -> bool:
    local = provide_installation(Settings().home)
    os.environ |= local.variables | {"WM_PROJECT_VERSION": version, "FOAM_AGENT_TUTORIALS": str(tutorials)}
    known, passed = dialect_of(tutorials), 0
    scratch = Path(tempfile.mkdtemp(prefix="dialect-"))
    os.environ["FOAM_AGENT_REGISTRY"] = str(scratch / "registry")
    for number, request in enumerate(REQUESTS, start=1):
        # The local solver rejects the other dialect in preflight, which Prefect would log with a traceback.
        with disable_run_logger():
            result = simulate(request, scratch / str(number), dry_run=True, max_iterations=0)
        case, record = Case(result.case, local), result.record
        print(request)
        if record.plan is None or not record.ledger.entries:
            print(f"  not planned: {result.message}")
            continue
        foreign = sorted(written(result, case) - known)
        unconfirmed = [entry.requirement.quote for entry in record.ledger.open_entries]
        print(f"  {case.solver} from {record.plan.tutorial.path}: {', '.join(case.files('constant'))}")
        print(f"  {len(record.edits)} edits; foreign words: {foreign}; unconfirmed: {unconfirmed}")
        passed += not foreign and not unconfirmed
    print(f"{passed} of {len(REQUESTS)} are confirmed and in the dialect. The cases are in {scratch}")
    return passed == len(REQUESTS)


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1]).resolve(), sys.argv[2]))
