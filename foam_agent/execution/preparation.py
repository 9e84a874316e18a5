"""Bring a case to the point where its solver can start, without meshing twice."""

import hashlib
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from foam_agent.execution.local import execute
from foam_agent.execution.outcome import Execution
from foam_agent.files import write_atomically
from foam_agent.openfoam.blocks import BLOCK_MESH_DICT, refuse_too_many
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.inputs import built_meshes
from foam_agent.openfoam.script import PREPARATION, RESTORE_FIELDS, Script
from foam_agent.openfoam.syntax import DictionaryError

STAMP = ".mesh-inputs"

_BUILT = {"polyMesh", "faMesh"}
# What only a solver reads. Anything else in the case may matter to a mesher.
_SOLVER_INPUT = re.compile(
    r"controlDict|functions|fv(Schemes|Solution|Options|Models|Constraints)|fa(Schemes|Solution|Options)|g|hRef"
    r"|(decomposePar|set(Expr|Alpha)?Fields?|dynamicMesh)Dict|momentumTransport|(?!region)\w+Properties(\.\w+)?"
)
_INCLUDE = re.compile(rb'^\s*#s?include(?:IfPresent)?\s+"([^"]+)"', re.MULTILINE)
_BLOCK_CELLS = re.compile(r"hex ?\([^()]*\) ?(?:\w+ ?)?\( ?(\d{1,30}) (\d{1,30}) (\d{1,30}) ?\)")
_LARGEST_DICTIONARY = 1 << 20


def ensure_mesh(case: Case, time_limit: float) -> Execution:
    """Run the mesh stage, unless it has succeeded and neither the mesh nor its inputs have changed since."""
    stamp = case.root / STAMP
    if stamp.is_file() and stamp.read_text() == _fingerprint(case):
        return Execution(stages=("mesh",), steps=(), ending="finished", exit_code=0, seconds=0)
    stamp.unlink(missing_ok=True)
    _refuse_huge_blocks(case)
    execution = execute(case, ("mesh",), time_limit=time_limit)
    if execution.exit_code == 0:
        _stamp(case)
    return execution


def prepare(case: Case, time_limit: float) -> Execution:
    """The mesh, then fresh initial fields."""
    meshing = ensure_mesh(case, time_limit)
    if meshing.exit_code != 0:
        return meshing
    fields = execute(case, ("initialise",), time_limit=time_limit - meshing.seconds)
    # Initialising may retype patches or add files beside the mesh, which calls for no new one.
    _stamp(case)
    return fields.model_copy(
        update={
            "stages": PREPARATION,
            "steps": meshing.steps + fields.steps,
            "seconds": meshing.seconds + fields.seconds,
            "output": meshing.output + fields.output,
        }
    )


def cell_count(case: Case) -> int:
    """Over all regions. It is 0 before meshing."""
    return sum(mesh.cell_count for mesh in built_meshes(case).values())


def _stamp(case: Case) -> None:
    """By replacing the file, so that a link which a step has left in its place is not followed."""
    write_atomically(case.root / STAMP, _fingerprint(case).encode())


def _refuse_huge_blocks(case: Case) -> None:
    """Whoever wrote the counts, blockMesh would take all the machine's memory before it failed."""
    # Of a dictionary that cannot be read, blockMesh gives the better account.
    with suppress(DictionaryError):
        blocks = _BLOCK_CELLS.findall(case.get(BLOCK_MESH_DICT, "blocks") or "")
        refuse_too_many(sum(math.prod(map(int, counts)) for counts in blocks))


def _fingerprint(case: Case) -> str:
    steps = (Script.of(case) or Script()).mesh
    digest = hashlib.sha256(f"{case.installation.fingerprint}{steps}".encode())
    # A mesh stage that splits or extends the fields has them for inputs, and a script may read anything.
    everything = any(step.application == RESTORE_FIELDS or step.is_verbatim for step in steps)
    named = [case.root / word for step in steps for word in (step.application, *step.arguments)]
    inputs = {*_inputs(case, everything=everything), *(path for path in named if _is_input(case, path))}
    for path in sorted(inputs):
        digest.update(f"{path.relative_to(case.root)}\0".encode(errors="surrogateescape"))
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    for path in sorted((case.root / "constant").rglob("*")):
        if _BUILT & set(path.parts) and path.is_file() and path.parent.name != "sets":
            digest.update(f"{path.name}{path.stat().st_size}{path.stat().st_mtime_ns}".encode())
    if everything:
        digest.update(bytes((case.root / "0").is_dir()))
    return digest.hexdigest()


def _is_input(case: Case, path: Path) -> bool:
    return len(path.name) < 256 and path.is_relative_to(case.root) and path.is_file()


def _inputs(case: Case, *, everything: bool) -> Iterator[Path]:
    for folder in ("system", "constant", "parts", *(["0.orig"] if everything else [])):
        for path in (case.root / folder).rglob("*"):
            if not path.is_file() or _BUILT & set(path.relative_to(case.root).parts[:-1]):
                continue
            if everything or not _SOLVER_INPUT.fullmatch(path.name):
                yield path
                yield from _included(case, path)
    yield from (case.root / "constant").glob("polyMesh/blockMeshDict")


def _included(case: Case, path: Path) -> Iterator[Path]:
    names = _INCLUDE.findall(path.read_bytes()) if path.stat().st_size < _LARGEST_DICTIONARY else []
    found = (case.find_include("#include", name.decode(errors="replace"), path) for name in names)
    return (file for file in found if file and _is_input(case, file))
