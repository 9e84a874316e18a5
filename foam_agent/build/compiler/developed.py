"""The fully developed flow in an inlet, solved on one layer of cells drawn out from its faces."""

import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from foam_agent.build.compiler import flow_files, numerics
from foam_agent.build.compiler.conditions import (
    ZERO_GRADIENT,
    Conditions,
    MeshPatch,
    conditions_on,
    fixed,
    mean_inflow,
)
from foam_agent.build.compiler.files import body_force, dictionaries, field_files
from foam_agent.build.compiler.regime import Regime
from foam_agent.build.compiler.soundness import is_cross_section
from foam_agent.errors import FoamAgentError
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import Case, time_folders
from foam_agent.openfoam.changes import Change, NewFile, apply_changes, header
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.installation import Installation
from foam_agent.openfoam.mesh import Patch, PolyMesh
from foam_agent.openfoam.values import to_text
from foam_agent.openfoam.writing import Entries, entries_text, uniform
from foam_agent.problem.boundaries import Inlet

_ENDS = "_ends"
_LENGTH = 20
"""Of the layer, in the flow's own lengths."""
_ROUNDS, _ITERATIONS = 60, 150
_UNCHANGED, _CLOSE = 2e-5, 1e-3
"""Shares of the mean speed: for the profile over the last iterations, and for the mean itself."""
_SOLVED: Entries = {"tolerance": 1e-12, "relTol": 0.01}
_CARRIED: Entries = {"solver": "PBiCGStab", "preconditioner": "DILU", **_SOLVED}
_REASON = "A developed flow"

Edge = tuple[int, int]


def with_profile(place: MeshPatch, case: Case) -> MeshPatch:
    """An inlet with a developed profile gets its values. Any other patch stays as it is."""
    inlet = place.setup.problem.boundaries.get(place.patch.name)
    if isinstance(inlet, Inlet) and (inlet.profile == "developed" or _draws_developed_flow(inlet, place)):
        return replace(place, developed=developed_flow(place, mean_inflow(inlet, place), case.installation))
    return place


def _draws_developed_flow(inlet: Inlet, place: MeshPatch) -> bool:
    """Under a static pressure the velocity develops by itself, and the turbulence has to match it."""
    is_flat = is_cross_section(place.setup.geometry.surface(place.patch.name))
    return bool(inlet.pressure and place.setup.regime.turbulence and is_flat)


def developed_flow(inlet: MeshPatch, speed: float, installation: Installation) -> dict[str, Floats]:
    """Each field's value on each of the inlet's faces, for that mean speed."""
    regime = inlet.setup.regime.model_copy(update={"steady": True})
    way = -np.array(inlet.patch.normal)
    mesh_files, sides = _layer(inlet.mesh, inlet.patch, -way * _LENGTH * regime.drive.length)
    areas = np.linalg.norm(inlet.mesh.face_areas[inlet.patch.span], axis=1)
    if not any(side.name in inlet.setup.walls for side in sides):
        return {"U": np.tile(speed * way, (len(areas), 1))}
    with tempfile.TemporaryDirectory(prefix="foam-agent-inlet-") as folder:
        case = Case(Path(folder).resolve(), installation)
        ends: Conditions = defaultdict(lambda: ZERO_GRADIENT, p=fixed(uniform(0)))
        patches = {side.name: _beside(inlet, side) for side in sides} | {_ENDS: ends}
        # Nothing flows across a developed duct, so the pressure is all but frozen, and U needs no relaxation.
        solution: Entries = {
            **numerics.solution(regime, 0, 0),
            # Multigrid refuses a mesh of a dozen cells.
            "solvers": {"p": {"solver": "PCG", "preconditioner": "DIC", **_SOLVED}, '".*"': _CARRIED},
            "SIMPLE": {"nNonOrthogonalCorrectors": 0},
            "relaxationFactors": {"fields": {"p": 1e-6}, "equations": {'"(k|omega|epsilon|nuTilda)"': 0.9}},
        }
        apply_changes(
            case,
            [
                *mesh_files,
                *flow_files.material_files(regime),
                *field_files(regime, {"U": uniform((speed * way).tolist()), "p": uniform(0)}, patches),
                *dictionaries(fvSchemes=numerics.schemes(regime, 0), fvSolution=solution),
            ],
        )
        fields = _solved(case, regime, way, areas, speed)
    along = fields["U"] @ way
    return fields | {"U": np.outer(along * speed / np.average(along, weights=areas), way)}


def _beside(inlet: MeshPatch, side: Patch) -> Conditions:
    """Upstream of the inlet its walls go on, and any other neighbour is a free edge."""
    if side.type in ("patch", "cyclic") or (side.type == "wall" and side.name not in inlet.setup.walls):
        return defaultdict(lambda: ZERO_GRADIENT, U={"type": "slip"})
    return conditions_on(replace(inlet, patch=side))


def _solved(case: Case, regime: Regime, way: Floats, areas: Floats, speed: float) -> dict[str, Floats]:
    """The pressure gradient that gives the mean speed is found by the secant method."""
    rate = 8 * speed / regime.drive.length
    stress = regime.friction_speed**2 if regime.turbulence else regime.fluid.viscosity_at(rate) * rate
    gradient, tried = 4 * stress / regime.drive.length, [(0.0, 0.0)]
    iterations = _ITERATIONS if regime.turbulence or regime.fluid.rheology else 10
    for count in range(1, _ROUNDS + 1):
        before, fields = _driven(case, regime, gradient * way, count * iterations, iterations)
        mean = float(np.average(fields["U"] @ way, weights=areas))
        if np.abs(fields["U"] - before).max() > max(_UNCHANGED * speed, abs(mean - speed) / 50):
            continue
        if abs(mean - speed) < _CLOSE * speed:
            return fields
        last_gradient, last_mean = tried[-1]
        tried.append((gradient, mean))
        # A turbulent flow's resistance goes as the square of its speed.
        reach = 1.8 if regime.turbulence and len(tried) == 2 else 1
        gradient += reach * (speed - mean) * (gradient - last_gradient) / (mean - last_mean)
    raise FoamAgentError(
        "The developed flow of an inlet did not converge. Give it a uniform profile instead."
    )


def _driven(
    case: Case, regime: Regime, force: Floats, end: int, iterations: int
) -> tuple[Floats, dict[str, Floats]]:
    """The velocity some iterations before the end, and each field at the end."""
    controls = numerics.controls(regime, "simpleFoam", 1)
    controls |= {"startFrom": "latestTime", "endTime": end, "writeInterval": iterations // 5}
    apply_changes(case, dictionaries(controlDict=controls, fvOptions=body_force(force)))
    run = case.installation.run("simpleFoam", cwd=case.root, timeout=600)
    if run.returncode:
        raise FoamAgentError(
            "The developed flow of an inlet could not be solved. Give it a uniform profile instead."
        )
    *_, before, last = time_folders(case.root).values()

    def cells(path: Path) -> Floats:
        rows = Field.read(case, path).internal
        assert rows is not None
        return rows

    velocity = cells(last / "U")
    turbulence = {
        name: np.resize(cells(last / name), (len(velocity), 1)) for name in regime.turbulence_fields
    }
    return cells(before / "U"), {"U": velocity, **turbulence}


def _layer(mesh: PolyMesh, inlet: Patch, upstream: Floats) -> tuple[list[Change], list[Patch]]:
    """A cell behind each face of the inlet, in the same order, and the patches that lie beside the inlet."""
    offsets, labels = mesh.faces

    def corners(face: int) -> list[int]:
        return list(labels[offsets[face] : offsets[face + 1]].tolist())

    faces = [corners(face) for face in range(inlet.first_face, inlet.first_face + inlet.faces)]
    near = {
        label: index for index, label in enumerate(dict.fromkeys(each for face in faces for each in face))
    }
    cells = {edge: cell for cell, face in enumerate(faces) for edge in _edges(face)}

    def side(edge: Edge) -> list[int]:
        start, end = near[edge[0]], near[edge[1]]
        return [start, end, end + len(near), start + len(near)]

    inner = sorted(
        (cell, cells[edge[::-1]], edge) for edge, cell in cells.items() if cells.get(edge[::-1], -1) > cell
    )
    listed = [(side(edge), cell) for cell, _, edge in inner]
    touching = np.add.reduceat(np.isin(labels, list(near)).astype(int), offsets[:-1]) > 1
    boundary: Entries = {}
    sides = []
    for patch in (each for each in mesh.facts.patches if each.name != inlet.name):
        beside = patch.first_face + np.flatnonzero(touching[patch.span])
        # A neighbour runs along a shared edge the other way.
        edges = [
            edge[::-1] for face in beside.tolist() for edge in _edges(corners(face)) if edge[::-1] in cells
        ]
        if edges:
            kind = {"cyclic": "patch", "mappedWall": "wall"}.get(patch.type, patch.type)
            boundary[patch.name] = {"type": kind, "nFaces": len(edges), "startFace": len(listed)}
            listed += [(side(edge), cells[edge]) for edge in edges]
            sides.append(patch)
    boundary[_ENDS] = {"type": "patch", "nFaces": 2 * len(faces), "startFace": len(listed)}
    for cell, face in enumerate(faces):
        listed += [
            ([near[each] for each in face[::-1]], cell),
            ([near[each] + len(near) for each in face], cell),
        ]
    points = mesh.points[list(near)]
    lists = {
        "points": (
            "vectorField",
            [to_text(point) for point in np.vstack([points, points + upstream]).tolist()],
        ),
        "faces": ("faceList", [f"{len(face)}{to_text(face)}" for face, _ in listed]),
        "owner": ("labelList", [str(cell) for _, cell in listed]),
        "neighbour": ("labelList", [str(other) for _, other, _ in inner]),
        "boundary": ("polyBoundaryMesh", [entries_text({name: entry}) for name, entry in boundary.items()]),
    }
    files: list[Change] = [
        NewFile(
            file=f"constant/polyMesh/{name}",
            text=f"{header(name, kind)}\n{len(items)}\n(\n" + "\n".join(items) + "\n)\n",
            reason=_REASON,
        )
        for name, (kind, items) in lists.items()
    ]
    return files, sides


def _edges(face: list[int]) -> list[Edge]:
    return list(zip(face, [*face[1:], face[0]], strict=True))
