"""FoamBench's metrics for one case against its reference. They follow the benchmark, not our own verdict."""

import math
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from rapidfuzz.distance import Indel

from foam_agent.errors import FoamAgentError
from foam_agent.openfoam.case import CONTROL_DICT, Case, time_folders
from foam_agent.openfoam.syntax import without_comments

AGREES_BELOW = 0.1
HALF_AGREES_BELOW = 0.3

_FOLDERS = ("0", "constant", "system")
_FIELDS = ("U", "p", "rho", "T")


def solver_ended(case: Case) -> bool:
    """M_exec: whether the solver's log ends in `End`."""
    try:
        logs = [case.root / f"log.{case.solver}", *case.root.glob("log.*Foam")]
    except FoamAgentError:
        return False
    if (log := next((path for path in logs if path.is_file()), None)) is None:
        return False
    with log.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 200))
        return re.search(rb"^End\s*(Finalising parallel run\s*)?\Z", file.read(), re.MULTILINE) is not None


def structure_score(case: Case, reference: Mapping[str, str]) -> float:
    """M_struct: the share of the reference's files that the case has."""
    return _mean_by_folder(reference, case.has)


def file_score(case: Case, reference: Mapping[str, str]) -> float:
    """M_file: how alike the files read."""
    return _mean_by_folder(
        reference, lambda file: rouge_l(reference[file], case.text(file)) if case.has(file) else 0
    )


def rouge_l(first: str, second: str) -> float:
    """The F-measure of the longest common subsequence of words, which is the normalised indel similarity."""
    words = [re.findall(r"[a-z0-9]+", without_comments(text).lower()) for text in (first, second)]
    return Indel.normalized_similarity(*words)


def agreement(error: float | None) -> float:
    """M_NMSE."""
    if error is None or error >= HALF_AGREES_BELOW:
        return 0
    return 1 if error < AGREES_BELOW else 0.5


def field_errors(case: Path, reference: Path) -> dict[str, float]:
    """The NMSE of each field that both have, at the reference's last time and the case's nearest."""
    time = max(time_folders(reference))
    wanted, found = _cells(reference, time), _cells(case, time)
    if wanted is None or found is None:
        return {}
    names = [name for name in _FIELDS if name in wanted.cell_data and name in found.cell_data]
    if names and found.n_cells != wanted.n_cells:
        found = _mapped(found, wanted)
    return {name: _nmse(wanted.cell_data[name], found.cell_data[name]) for name in names}


def _mean_by_folder(reference: Mapping[str, str], score: Callable[[str], float]) -> float:
    groups = [
        [file for file in reference if file.startswith(f"{top}/") and "polyMesh" not in file]
        for top in _FOLDERS
    ]
    return fmean([fmean(map(score, files)) for files in groups if files] or [0])


def _cells(case: Path, time: float) -> Any:
    import pyvista

    if not (case / "constant" / "polyMesh").is_dir() or not time_folders(case):
        return None
    reader = pyvista.OpenFOAMReader(case / CONTROL_DICT)
    if not reader.time_values:
        return None
    reader.set_active_time_value(min(reader.time_values, key=lambda written: abs(written - time)))
    blocks = reader.read()
    return blocks["internalMesh"] if "internalMesh" in list(blocks.keys()) else None


def _mapped(found: Any, wanted: Any) -> Any:
    (low, high), (wanted_low, wanted_high) = (np.reshape(mesh.bounds, (3, 2)).T for mesh in (found, wanted))
    found.points = wanted_low + (found.points - low) * (wanted_high - wanted_low) / (high - low)
    target = wanted.copy()
    target.clear_data()
    return target.interpolate(found, sharpness=0.1, n_points=50).point_data_to_cell_data()


def _nmse(wanted: Any, found: Any) -> float:
    wanted, found = np.asarray(wanted, dtype=float), np.asarray(found, dtype=float)
    error, scale = float(np.sum((wanted - found) ** 2)), float(np.sum(wanted**2))
    if error == 0:
        return 0
    return error / scale if scale and math.isfinite(error) else math.inf
