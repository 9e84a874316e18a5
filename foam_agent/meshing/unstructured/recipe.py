"""The recipe for a mesh of any shape. The mesh is made here, and the case gets a copy to restore it from."""

from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from foam_agent.errors import FoamAgentError
from foam_agent.geometry.child import run_child
from foam_agent.geometry.faces import Floats, Geometry
from foam_agent.geometry.pieces import volume_mesh
from foam_agent.meshing.resolution import MeshRecipe, Resolution
from foam_agent.meshing.unstructured.given import given_draft
from foam_agent.meshing.unstructured.poly_mesh import Draft, write
from foam_agent.meshing.unstructured.polyhedra import DualSkin
from foam_agent.meshing.unstructured.regions import Builder
from foam_agent.meshing.unstructured.sizes import Sizes, core_factor, is_first_order, sizes_for
from foam_agent.meshing.unstructured.skin import Skin, periodic_shifts, skin_of
from foam_agent.openfoam.arrays import Labels
from foam_agent.openfoam.changes import CopiedFile
from foam_agent.openfoam.script import RESTORE_MESH, Step
from foam_agent.problem.model import Problem
from foam_agent.settings import Settings

_THINNINGS = (1.0, 0.5, 0.15)
"""Where the layers of two walls run into each other, no core fits, and they are made thinner."""


def unstructured_recipe(
    problem: Problem, geometry: Geometry, resolution: Resolution, folder: Path, settings: Settings
) -> MeshRecipe:
    zones: dict[str, list[int]] = {}
    if given := volume_mesh(problem):
        draft, reason = given_draft(given, geometry, folder), f"Your mesh, {given.path.name}."
    else:
        draft, zones = _meshed(problem, geometry, resolution, folder, settings)
        core = "polyhedra" if geometry.dimensions == "3d" else "quadrilaterals"
        reason = f"The shape does not allow blocks, so it has {core}, with layers on its walls."
    target = folder / f"polyMesh-{resolution.factor:g}"
    types = resolution.type_entries(geometry.dimensions)
    write(draft, types, periodic_shifts(geometry, resolution), zones, target)
    copies = {path.name: path.relative_to(folder.parents[1]) for path in sorted(target.iterdir())}
    return MeshRecipe(
        pathway="external" if given else "gmsh",
        reason=reason,
        changes=tuple(
            CopiedFile(file=f"constant/polyMesh.orig/{name}", source=source, reason=reason)
            for name, source in copies.items()
        ),
        steps=(Step(application=RESTORE_MESH),),
        cells=sum(map(len, draft.parts)),
        is_first_order=not given and is_first_order(problem, geometry, resolution),
    )


def _meshed(
    problem: Problem, geometry: Geometry, resolution: Resolution, folder: Path, settings: Settings
) -> tuple[Draft, dict[str, list[int]]]:
    sizes = sizes_for(problem, geometry, resolution)
    skin = skin_of(problem, geometry, resolution, sizes, folder, settings)
    for thinning in _THINNINGS:
        try:
            draft = _draft(problem, geometry, resolution, skin, sizes, thinning, folder, settings)
            return draft, _zones(geometry, skin)
        except (ValueError, FoamAgentError) as error:
            cause = str(error)
    raise FoamAgentError(
        f"The domain could not be meshed. Look for faces that touch or nearly touch: {cause}"
    )


def _draft(
    problem: Problem,
    geometry: Geometry,
    resolution: Resolution,
    skin: Skin,
    sizes: Sizes,
    thinning: float,
    folder: Path,
    settings: Settings,
) -> Draft:
    scale = 1 / resolution.length

    def fill(factor: float, points: Floats, facets: Labels) -> tuple[Floats, Labels]:
        links = sparse.coo_array((np.ones(facets.size), (facets.ravel(), np.roll(facets, 1, axis=1).ravel())))
        job = {
            "shells": connected_components(links, directed=False)[1].tolist(),
            "points": (points * scale).tolist(),
            "facets": facets.tolist(),
            "sizes": sizes.job(scale, factor),
        }
        reply = run_child("foam_agent.meshing.unstructured.kernel.core", job, folder, settings)
        if not reply["cells"]:
            raise ValueError("Gmsh found no cells to fill it with")
        added = np.reshape(reply["points"], (-1, 3)) / scale
        return np.vstack([points, added]), np.reshape(reply["cells"], (-1, 4))

    draft, dual = Draft(), DualSkin(skin) if geometry.dimensions == "3d" else None
    draft.add_points(dual.points if dual else skin.points)
    shifts = list(periodic_shifts(geometry, resolution).values())
    for name, region in problem.regions.items():
        factor = core_factor(geometry, resolution) if region.fluid else resolution.factor
        builder = Builder(draft, skin, dual, sizes, resolution, shifts, partial(fill, factor))
        builder.add_region(name, is_fluid=region.fluid is not None, thinning=thinning)
    if not dual:
        draft.lift(resolution.depth if geometry.dimensions == "2d" else None, 1e-10 * resolution.length)
    draft.stitch()
    if dual:
        draft.smooth()
    return draft


def _zones(geometry: Geometry, skin: Skin) -> dict[str, list[int]]:
    return {
        name: [index for index, part in enumerate(skin.parts) if name in (part.region, *part.zones)]
        for name in geometry.regions | geometry.zones
    }
