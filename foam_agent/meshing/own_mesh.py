"""What the reader of a request has to know of the user's own mesh or surface."""

from pathlib import Path

import numpy as np

from foam_agent.geometry.faces import Floats
from foam_agent.geometry.incidence import upward
from foam_agent.geometry.surface_files import Triangulation
from foam_agent.geometry.volume_meshes import read_mesh
from foam_agent.meshing.external import mesh_format
from foam_agent.meshing.patch_roles import planes, role_by_name
from foam_agent.openfoam.mesh import Box, PolyMesh, corners_of
from foam_agent.protocols import OwnMesh
from foam_agent.settings import Settings


def own_mesh(path: Path, folder: Path, settings: Settings) -> OwnMesh | None:
    """None for a CAD file, which no tutorial takes."""
    if (form := mesh_format(path)) in ("step", "iges"):
        return None
    if form == "surface":
        surface, forward = Triangulation.read(path), np.eye(3)[0]
        names = tuple(surface.parts) if len(surface.parts) > 1 else ()
        return OwnMesh(names, forward.tolist(), upward(surface.box.size, forward).tolist())
    mesh = read_mesh(path, folder, settings)
    patches = [patch for patch in mesh.facts.patches if patch.faces]
    inward = -sum(
        (np.array(each.normal) * each.area for each in patches if role_by_name(each.name) == "inlet"),
        np.zeros(3),
    )
    axis = int(np.abs(inward).argmax())
    forward = np.eye(3)[axis] * (np.sign(inward[axis]) or 1)
    return OwnMesh(tuple(patch.name for patch in patches), forward.tolist(), _up(mesh, forward).tolist())


def _up(mesh: PolyMesh, forward: Floats) -> Floats:
    patches, domain = [patch for patch in mesh.facts.patches if patch.box], mesh.facts.box
    if planes(mesh, patches):
        return np.asarray(1 - np.abs(forward) - np.eye(3)[np.argmin(domain.size + 1e30 * np.abs(forward))])
    along = int(np.abs(forward).argmax())
    inner = [
        box
        for box in (patch.box for patch in patches if patch.box)
        if domain.low[along] < box.low[along] and box.high[along] < domain.high[along]
    ]
    return upward(Box.around(corners_of(inner)).size if inner else (1, 1, 1), forward)
