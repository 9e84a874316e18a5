"""How fine a compiled case's mesh is to be, and the recipe that a mesher gives for it."""

import math
from typing import Literal

import numpy as np
from pydantic import BaseModel

from foam_agent.geometry.faces import TWIN, Vector
from foam_agent.openfoam.changes import Change
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.script import Step
from foam_agent.problem.model import Dimensions

WEDGE_ANGLE = 1.0
"""In degrees. A point at radius r lies at y = r and z = +-r tan(angle / 2), so the middle plane is exact."""
FRONT, BACK = "_front", "_back"
"""The two planes of a 2D mesh (empty) or of an axisymmetric one (wedge). No user's name starts like these."""


class Resolution(BaseModel, frozen=True):
    factor: float = 1
    """Cells along each direction, against the coarsest level: 1, 1.5, 2, 3, 4, 6 and so on."""
    length: float
    """The flow's own length: a hydraulic diameter, a gap or a body's width."""
    reynolds: float
    wall_cell: float
    """The height of the cells on `walls`, at factor 1."""
    keeps_wall_cell: bool = False
    """With wall functions, those cells keep their height while the rest is refined."""
    even_cell: float | None = None
    """The size that all cells are to have at factor 1, where a free surface may go anywhere."""
    walls: tuple[str, ...]
    """The patches on which a boundary layer grows."""
    developed_inlets: tuple[str, ...] = ()
    """Those with a given static pressure. They take their profile from the cells behind, which are long."""
    stream: Vector | None = None
    """The direction in which the bodies' wakes lie."""
    sheds: bool = False
    """Whether the wake carries vortices, which need even cells for some way downstream."""
    layers: int | None = None
    patch_types: dict[str, Literal["wall", "patch", "symmetry", "cyclic"]]

    @property
    def far_distance(self) -> float:
        """From the bodies to the edge of an open domain, in their sizes. Slow flow feels it further off."""
        return min(max(100, 400 / self.reynolds), 2000)

    @property
    def kept_wall_cell(self) -> float:
        """The height that the cells on walls keep on every level. Zero if they are refined too."""
        return self.wall_cell if self.keeps_wall_cell else 0

    @property
    def depth(self) -> float:
        """Of a 2D mesh's one layer."""
        return 10.0 ** math.floor(math.log10(self.length))

    def type_entries(self, dimensions: Dimensions) -> dict[str, str]:
        """What follows `type` for each patch of the mesh."""
        types: dict[str, str] = dict(self.patch_types)
        for name in (name for name, kind in self.patch_types.items() if kind == "cyclic"):
            twin = name + TWIN if name + TWIN in types else name.removesuffix(TWIN)
            types[name] = f"cyclic; neighbourPatch {twin}"
        return types | dict.fromkeys((FRONT, BACK), "empty" if dimensions == "2d" else "wedge")


class MeshRecipe(BaseModel, frozen=True):
    """Applied to a case, its steps build the mesh, with a cell zone for each zone and for each region."""

    pathway: Literal["blockMesh", "gmsh", "external"]
    reason: str
    changes: tuple[Change, ...]
    steps: tuple[Step, ...]
    cells: int
    """Exact, or else a close estimate."""
    is_first_order: bool = False
    """The answers' errors are expected to shrink no faster than the cells."""


def mesh_share(dimensions: Dimensions, mesh: PolyMesh) -> float:
    """How much of the problem a mesh holds: of a metre's depth, of the full circle, or all of it."""
    if dimensions == "2d":
        return float(np.ptp(mesh.points[:, 2]))
    return math.tan(math.radians(WEDGE_ANGLE / 2)) / math.pi if dimensions == "axisymmetric" else 1.0
