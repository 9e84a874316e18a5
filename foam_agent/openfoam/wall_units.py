"""y+ on a solved case's walls, from the fields that it wrote last."""

from collections.abc import Sequence

import numpy as np

from foam_agent.openfoam.case import Case, existing, time_folders
from foam_agent.openfoam.conditions import condition_type, imposed
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.mesh import Patch, PolyMesh
from foam_agent.openfoam.scales import scales

_C_MU = 0.09


def mean_y_plus(case: Case, region: str, mesh: PolyMesh, walls: Sequence[Patch]) -> float | None:
    """Weighted by area. From k where the wall function uses it, and elsewhere from the shear stress."""
    times = time_folders(case.root)
    viscosity = scales(case, mesh.facts, region).viscosity
    if len(times) < 2 or not viscosity:
        return None
    paths = (existing(times[max(times)] / region / name) for name in ("U", "nut", "k"))
    velocity, eddy, energy = (Field.read(case, path) if path else None for path in paths)
    if not velocity or not eddy or velocity.internal is None:
        return None
    total = 0.0
    for wall in walls:
        faces = slice(wall.first_face, wall.first_face + wall.faces)
        cells, sizes = mesh.owner[faces], np.linalg.norm(mesh.face_areas[faces], axis=1)
        offsets = mesh.face_centres[faces] - mesh.cell_centres[cells]
        heights = np.abs((offsets * mesh.face_areas[faces]).sum(axis=1)) / sizes
        if energy and energy.internal is not None and condition_type(eddy, wall).startswith("nutk"):
            friction = _C_MU**0.25 * np.sqrt(
                np.abs(np.broadcast_to(energy.internal[:, 0], mesh.cell_count)[cells])
            )
        else:
            own, extra = imposed(velocity, wall), eddy.array(eddy.condition(wall).get("value"))
            slip = np.broadcast_to(velocity.internal, (mesh.cell_count, 3))[cells] - (
                0 if own is None else own
            )
            effective = viscosity + (0 if extra is None else extra[:, 0])
            friction = np.sqrt(effective * np.linalg.norm(slip, axis=1) / heights)
        total += float((friction * heights * sizes).sum()) / viscosity
    return total / sum(wall.area for wall in walls)
