"""A user's own volume mesh, with its patches regrouped and typed as the problem's boundaries."""

from pathlib import Path

import numpy as np

from foam_agent.geometry.faces import Geometry
from foam_agent.geometry.file_shapes import placed
from foam_agent.geometry.volume_meshes import given_mesh
from foam_agent.meshing.unstructured.poly_mesh import Draft
from foam_agent.problem.shapes import File


def given_draft(shape: File, geometry: Geometry, folder: Path) -> Draft:
    mesh, draft = given_mesh(folder), Draft()
    offsets, labels = mesh.faces
    counts = np.diff(offsets)
    rows = np.full((len(counts), counts.max()), -1)
    rows[np.arange(counts.max()) < counts[:, None]] = labels
    beyond = np.pad(mesh.neighbour, (0, len(rows) - len(mesh.neighbour)))
    for patch, face in zip(
        (patch for patch in mesh.facts.patches if patch.faces), geometry.faces, strict=True
    ):
        beyond[patch.span] = draft.code(face.patch)
    draft.add_points(placed(mesh.points * shape.unit, shape))
    draft.add_cells(np.zeros(mesh.cell_count, dtype=np.int64))
    draft.add_faces(rows, mesh.owner, beyond)
    return draft
