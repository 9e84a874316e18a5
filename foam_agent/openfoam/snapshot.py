"""One region's fields at one written time, in its cells and on its boundary, whole or decomposed."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from foam_agent.errors import FoamAgentError
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import Case, existing
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.inputs import built_mesh
from foam_agent.openfoam.mesh import Patch, PolyMesh

_NO_CROSSING = ("empty", "wedge", "symmetry", "cyclic", "processor")


class MissingValuesError(FoamAgentError):
    """The results lack a field or a mesh that is needed, or the two do not fit."""


@dataclass(frozen=True)
class Snapshot:
    """Boundary arrays have a row for each face through which something could enter or leave."""

    case: Case
    region: str
    folders: Sequence[Path]
    """The time's one folder, or its folder on each processor."""
    _read: dict[tuple[Path, str], Field] = field(default_factory=dict)

    @cached_property
    def meshes(self) -> dict[Path, PolyMesh]:
        found = {
            folder: built_mesh(Case(folder.parent, self.case.installation), self.region)
            for folder in self.folders
        }
        if not all(found.values()):
            raise MissingValuesError("the results have no mesh")
        return {folder: mesh for folder, mesh in found.items() if mesh}

    @cached_property
    def patches(self) -> list[tuple[Path, Patch]]:
        listed = ((folder, patch) for folder, mesh in self.meshes.items() for patch in mesh.facts.patches)
        return [each for each in listed if each[1].faces and not each[1].type.startswith(_NO_CROSSING)]

    @property
    def has_moved(self) -> bool:
        return (self.folders[0] / self.region / "polyMesh").exists()

    def has(self, name: str) -> bool:
        return existing(self.folders[0] / self.region / name) is not None

    def field(self, name: str, folder: Path | None = None) -> Field:
        folder = folder or self.folders[0]
        if (folder, name) not in self._read:
            if not (path := existing(folder / self.region / name)):
                raise MissingValuesError(f"the results have no {name}")
            self._read[folder, name] = Field.read(self.case, path)
        return self._read[folder, name]

    def cells(self, name: str) -> Floats:
        return np.concatenate([self._cells(name, folder) for folder in self.folders])

    def beside(self, name: str) -> Floats:
        """The value in the cell behind each boundary face."""
        return self._over_faces(lambda folder, patch: self._beside(name, folder, patch))

    def faces(self, name: str) -> Floats:
        def on(folder: Path, patch: Patch) -> Floats:
            written = self.field(name, folder)
            condition = written.condition(patch)
            if (value := written.array(condition.get("value"))) is not None:
                return _rows(value, patch.faces)
            return self._beside(name, folder, patch) * (condition.get("type") != "noSlip")

        return self._over_faces(on)

    def entry(self, name: str, key: str) -> Floats:
        """A scalar entry of the field's conditions; NaN on the patches whose condition has none."""

        def on(folder: Path, patch: Patch) -> Floats:
            written = self.field(name, folder)
            value = written.array(written.condition(patch).get(key))
            return _rows(np.array([[np.nan]]) if value is None else value, patch.faces)

        return self._over_faces(on)[:, 0]

    def named(self, names: Container[str]) -> NDArray[np.bool_]:
        """Which boundary faces are on these patches."""
        chosen = [patch.name in names for _, patch in self.patches]
        return np.repeat(np.array(chosen, dtype=bool), [patch.faces for _, patch in self.patches])

    @cached_property
    def areas(self) -> Floats:
        """Outward area vectors."""
        return self._over_faces(lambda folder, patch: self.meshes[folder].face_areas[patch.span])

    @cached_property
    def sizes(self) -> Floats:
        return np.asarray(np.linalg.norm(self.areas, axis=1))

    @cached_property
    def centres(self) -> Floats:
        return self._over_faces(lambda folder, patch: self.meshes[folder].face_centres[patch.span])

    @cached_property
    def heights(self) -> Floats:
        """From each face to its cell's centroid, along the normal: the distance in OpenFOAM's gradients."""
        centroids = {folder: _centroids(mesh) for folder, mesh in self.meshes.items()}
        inner = self._over_faces(lambda at, patch: centroids[at][self.meshes[at].owner[patch.span]])
        return np.asarray(np.abs(((self.centres - inner) * self.areas).sum(axis=1)) / self.sizes)

    @cached_property
    def volumes(self) -> Floats:
        return np.concatenate([mesh.cell_volumes for mesh in self.meshes.values()])

    def _cells(self, name: str, folder: Path) -> Floats:
        return _rows(self.field(name, folder).internal, self.meshes[folder].cell_count)

    def _beside(self, name: str, folder: Path, patch: Patch) -> Floats:
        return self._cells(name, folder)[self.meshes[folder].owner[patch.span]]

    def _over_faces(self, measure: Callable[[Path, Patch], Floats]) -> Floats:
        if not self.patches:
            raise MissingValuesError("the mesh has no boundary")
        return np.concatenate([measure(folder, patch) for folder, patch in self.patches])


def _rows(value: Floats | None, count: int) -> Floats:
    if value is None or len(value) not in (1, count):
        raise MissingValuesError("the results do not fit the mesh")
    return np.broadcast_to(value, (count, value.shape[1]))


def _centroids(mesh: PolyMesh) -> Floats:
    """From the pyramids between each face and a rough centre, which is well off in a tetrahedron."""
    rough, count = mesh.cell_centres, mesh.cell_count
    volumes, moments = np.zeros(count), np.zeros((count, 3))
    for cells in (mesh.owner, mesh.neighbour):
        offsets = mesh.face_centres[: len(cells)] - rough[cells]
        pyramids = np.abs(np.einsum("ij,ij->i", offsets, mesh.face_areas[: len(cells)]))
        volumes += np.bincount(cells, pyramids, count)
        moments += np.column_stack([np.bincount(cells, pyramids * along, count) for along in offsets.T])
    return rough + 0.75 * moments / volumes[:, None]
