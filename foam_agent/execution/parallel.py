"""Make a case solve on a number of cores. Mesh and initial fields stay serial, and so the same."""

import re

from foam_agent.errors import RefusedError
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change, Edit, NewFile, apply_changes, header
from foam_agent.openfoam.dialect import FIRST_MODULAR
from foam_agent.openfoam.script import Script, Step

DECOMPOSITION = "system/decomposeParDict"

_ONLY_IN_PARALLEL = {"decomposePar", "reconstructPar", "reconstructParMesh"}
# Entries that hold for one number of subdomains or one method. Constraints, which keep baffles whole, stay.
_TIED_TO_THE_COUNT = ("coeffs", "regions", "distributed", "roots")


def run_on_cores(case: Case, cores: int) -> list[Change]:
    """Decompose, solve under MPI and reconstruct; with one core, do none of these. Applies its changes."""
    if cores < 1:
        raise RefusedError(f"A case cannot run on {cores} cores: give 1 or more.")
    script = Script.of(case)
    if script is None or any(step.is_verbatim for step in script.solve):
        if cores == 1:
            return []
        raise RefusedError(
            f"The case runs by a script of its own, which cannot be spread over {cores} cores."
        )
    reason = f"Solve on {cores} cores" if cores > 1 else "Solve on one core"
    serial = _serial(script)
    if cores == 1:
        return apply_changes(case, [serial.as_change(reason)] if serial != script else [])
    return apply_changes(
        case, [*_decomposition(case, cores, reason), _parallel(case, serial).as_change(reason)]
    )


def keeping_fatal_errors(environment: dict[str, str]) -> dict[str, str]:
    """The environment in which the log gets the whole FOAM FATAL message of a rank.

    On MPI_Abort, MPICH's mpirun ends at once, and drops the output that it has not yet passed on. With this
    variable the rank ends by a signal, and mpirun first reads its output to the end. Under srun, the other
    ranks would then wait for ever. The caller sets `ulimit -c 0`, since the core dump is not wanted.
    """
    is_mpirun = re.match(r"(\S*/)?mpi(run|exec)\b", environment.get("FOAM_LAUNCHER", "mpirun"))
    return environment | ({"MPIR_CVAR_COREDUMP_ON_ABORT": "1"} if is_mpirun else {})


def _serial(script: Script) -> Script:
    def serial(steps: tuple[Step, ...]) -> tuple[Step, ...]:
        kept = (step for step in steps if step.application not in _ONLY_IN_PARALLEL)
        return tuple(step.model_copy(update={"parallel": False}) for step in kept)

    return Script(
        mesh=script.mesh,
        initialise=serial(script.initialise),
        solve=serial(script.solve),
        post=serial(script.post),
    )


def _parallel(case: Case, serial: Script) -> Script:
    regions = _region_options(case)
    decompose = [Step(application="decomposePar", arguments=options) for options in regions]
    reconstruct = [Step(application="reconstructPar", arguments=options) for options in regions]
    # The Foundation's later reconstructPar does the mesh too, and leaves only a notice under this name.
    is_merged = case.installation.fork == "foundation" and case.installation.release >= FIRST_MODULAR
    if _changes_topology(case) and not is_merged:
        reconstruct.insert(0, Step(application="reconstructParMesh"))
    return Script(
        mesh=serial.mesh,
        initialise=(*serial.initialise, *decompose),
        solve=tuple(step.model_copy(update={"parallel": True}) for step in serial.solve),
        post=(*reconstruct, *serial.post),
    )


def _region_options(case: Case) -> list[tuple[str, ...]]:
    """Films and solid baffles are regions too, though no `regionProperties` lists them."""
    if case.regions:
        return [("-allRegions",)]
    return [(), *(("-region", region) for region in _side_regions(case))]


def _side_regions(case: Case) -> list[str]:
    schemes = sorted((case.root / "system").glob("*/fvSchemes"))
    return [path.parent.name for path in schemes if case.path(f"0/{path.parent.name}").is_dir()]


def _changes_topology(case: Case) -> bool:
    kinds = (case.get("constant/dynamicMeshDict", key) or "" for key in ("dynamicFvMesh", "topoChanger/type"))
    return any(word in kind.lower() for kind in kinds for word in ("refine", "topo"))


def _decomposition(case: Case, cores: int, reason: str) -> list[Change]:
    changes: list[Change] = []
    if not case.has(DECOMPOSITION):
        changes.append(NewFile(file=DECOMPOSITION, text=header(DECOMPOSITION), reason=reason))
    entries = {"numberOfSubdomains": str(cores), "method": "scotch"} | dict.fromkeys(_TIED_TO_THE_COUNT)
    regional = (f"system/{region}/decomposeParDict" for region in case.regions or _side_regions(case))
    for file in (DECOMPOSITION, *filter(case.has, regional)):
        changes += [Edit(file=file, entry=key, value=value, reason=reason) for key, value in entries.items()]
    return changes
