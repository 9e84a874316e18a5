"""The case's cells and walls at a time, with the values that a drawing shows."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyvista

from .drawing import Drawing, NothingToShowError

SHOWN = "shown"
Mesh = Any


class Source:
    def __init__(self, marker: Path) -> None:
        self._reader = pyvista.OpenFOAMReader(marker)
        self._time: float | None = None
        self._parts: list[tuple[str, Mesh]] = []

    def cells(self, drawing: Drawing, time: float) -> Mesh:
        """Of every region that has the field."""
        parts = [part for name, part in self._read(time) if name == "internalMesh"]
        return _with_values(parts, drawing)

    def walls(self, drawing: Drawing, time: float) -> Mesh | None:
        parts = [part for name, part in self._read(time) if name in drawing.patches and part.n_cells]
        return _with_values(parts, drawing) if parts else None

    def _read(self, time: float) -> list[tuple[str, Mesh]]:
        if time != self._time:
            written = self._reader.time_values
            nearest = min(written, key=lambda each: abs(each - time))
            if not np.isclose(nearest, time, rtol=1e-6, atol=0):
                raise NothingToShowError(f"the case has no results at {time:g}")
            self._reader.set_active_time_value(nearest)
            blocks = self._reader.read()
            # Beside its regions, a case keeps the one mesh from which they were split.
            if "defaultRegion" in blocks.keys() and blocks.n_blocks > 1:  # noqa: SIM118
                del blocks["defaultRegion"]
            self._time, self._parts = time, list(_leaves(blocks))
        return self._parts


def _leaves(blocks: Any) -> Iterator[tuple[str, Mesh]]:
    for name, block in zip(blocks.keys(), blocks, strict=True):
        if isinstance(block, pyvista.MultiBlock):
            yield from _leaves(block)
        elif block is not None:
            yield name, block


def _with_values(parts: list[Mesh], drawing: Drawing) -> Mesh:
    needed = "U" if drawing.array == "vorticity" else drawing.array
    having = [_reduced(part, drawing) for part in parts if not needed or needed in part.point_data]
    if not having:
        raise NothingToShowError(f"the results hold no {needed or 'mesh'} there")
    return having[0] if len(having) == 1 else pyvista.merge(having, merge_points=False)


def _reduced(part: Mesh, drawing: Drawing) -> Mesh:
    """A copy that holds only what is drawn, which makes cutting it several times quicker."""
    if drawing.array == "vorticity" and "vorticity" not in part.point_data:
        part = part.compute_derivative("U", gradient=False, vorticity=True, preference="point")
    mesh = part.copy(deep=False)
    mesh.clear_data()
    if drawing.kind in ("streamlines", "vectors") and "U" in part.point_data:
        mesh.point_data["U"] = part.point_data["U"]
    for held, kept in ((part.point_data, mesh.point_data), (part.cell_data, mesh.cell_data)):
        if drawing.array in held:
            values = np.asarray(held[drawing.array], dtype=float)
            if values.ndim > 1:
                whole = drawing.component is None
                values = np.linalg.norm(values, axis=1) if whole else values[:, drawing.component]
            kept[SHOWN] = values * drawing.factor + drawing.offset
    return mesh
