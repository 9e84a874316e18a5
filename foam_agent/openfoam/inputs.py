"""A case's mesh, starting fields and gravity, as the ledger's readers need them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from foam_agent.openfoam import values
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import CONTROL_DICT, SOLUTION, Case, existing
from foam_agent.openfoam.expansion import Tree
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.syntax import DictionaryError

LAYER_GRAVITY = "constant/gravitationalProperties"

_LARGEST_DICTIONARY = 200_000


def in_region(folder: str, region: str, name: str) -> str:
    return "/".join(part for part in (folder, region, name) if part)


def built_mesh(case: Case, region: str = "") -> PolyMesh | None:
    """The mesh, parsed once for as long as its files stay the same."""
    if (mesh := PolyMesh.of(case, region)) is None:
        return None
    states = [path.stat() for path in sorted(mesh.folder.iterdir()) if path.is_file()]
    return _remembered(
        mesh.folder, tuple((state.st_ino, state.st_ctime_ns, state.st_size) for state in states)
    )


def built_meshes(case: Case) -> dict[str, PolyMesh]:
    """Of each region that has one."""
    return {region: mesh for region in case.mesh_regions if (mesh := built_mesh(case, region))}


@lru_cache(maxsize=8)
def _remembered(folder: Path, _stamp: object) -> PolyMesh:
    return PolyMesh(folder)


def own_name(case: Case, name: str) -> str:
    """The field's name here: `boundaryT` among molecules, `U.air` in a fluid that carries particles."""
    if case.has(f"0/{name}"):
        return name
    carrier = case.get("constant/transportProperties", "continuousPhase")
    return next((own for own in (f"boundary{name}", f"{name}.{carrier}") if case.has(f"0/{own}")), name)


def common_name(own: str) -> str:
    """The quantity that a field holds, whichever phase it is of."""
    return own.partition(".")[0].removeprefix("boundary")


def source_field(case: Case, name: str, region: str = "") -> Field | None:
    """A field as it is edited. Where a script derives the regions' fields, it is the prepared one."""
    path = case.path(in_region("0", region, own_name(case, name)))
    return Field.read(case, path) if path.is_file() else prepared_field(case, name, region)


def prepared_field(case: Case, name: str, region: str = "") -> Field | None:
    """A field as the solver reads it, after the utilities that initialise it."""
    path = existing(case.root / "0" / region / own_name(case, name)) if "/" not in name else None
    return Field.read(case, path) if path else None


def starting_fields(case: Case, region: str = "") -> list[str]:
    folders = (case.path("0") / region, case.root / "0" / region)
    files = (path for folder in folders if folder.is_dir() for path in folder.iterdir() if path.is_file())
    return sorted({path.name.removesuffix(".gz") for path in files})


def plain_dictionaries(case: Case, files: Iterable[str]) -> Iterator[tuple[str, Tree]]:
    """Those of the files that are dictionaries, and not lists of points or tables."""
    for file in files:
        if case.path(file).stat().st_size < _LARGEST_DICTIONARY and "FoamFile" in case.text(file):
            with suppress(DictionaryError):
                yield file, case.tree(file)


def layer_gravity(case: Case) -> list[float]:
    """A depth-averaged solver keeps gravity in a file of its own."""
    return values.numbers(case.get(LAYER_GRAVITY, "g"))


def gravity(case: Case, region: str = "") -> Floats:
    files = (in_region("constant", region, "g"), "constant/g")
    found = (values.numbers(case.get(file, "value")) for file in files)
    return np.array(next((vector for vector in found if len(vector) == 3), [0.0] * 3))


def is_steady(case: Case) -> bool:
    """Whether time counts iterations. Some steady solvers name no time scheme, or one they never use."""
    if "simple" in (case.get(CONTROL_DICT, "application") or "").lower().replace("pimple", ""):
        return True
    files = (in_region("system", region, "fvSchemes") for region in case.mesh_regions)
    schemes = [
        case.get(file, "d2dt2Schemes/default") or case.get(file, "ddtSchemes/default") for file in files
    ]
    return all(scheme in ("steadyState", "localEuler") for scheme in schemes)


def writes_when_converged(case: Case) -> bool:
    """A solver with criteria writes when it meets them, and an optimiser after each of its cycles."""
    return case.has("system/optimisationDict") or "residualControl" in str(case.tree(SOLUTION))
