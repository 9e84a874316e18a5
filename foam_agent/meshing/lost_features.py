"""A snappyHexMesh mesh held against its surface. A feature thinner than the cells vanishes without a word."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from foam_agent.geometry.surface_files import Triangulation
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.values import significant, to_text

_KEPT = 0.85
"""The least share of a named part's area that must be in the mesh. Rounded edges cost some of it."""
_FAR = 0.02
"""The largest share of the surface that may lie more than a cell from every face of the mesh."""
_SAMPLES = 5000


def lost_features(surface: Triangulation, mesh: PolyMesh) -> list[str]:
    """A sentence for each. What lies outside the domain does not count."""
    areas = np.linalg.norm(surface.areas, axis=1)
    random = np.random.default_rng(0)
    chosen = random.choice(len(areas), _SAMPLES, p=areas / areas.sum())
    points = np.einsum(
        "ij,ijk->ik", random.dirichlet([1] * 3, _SAMPLES), surface.points[surface.triangles[chosen]]
    )
    slack = 0.01 * max(surface.box.size)
    box = mesh.facts.box
    counts = ((points > np.array(box.low) - slack) & (points < np.array(box.high) + slack)).all(axis=1)

    def of_parts() -> Iterator[str]:
        for name, own in surface.parts.items():
            sampled = counts[np.isin(chosen, own)]
            wanted = areas[own].sum() * (sampled.mean() if len(sampled) else 1)
            found = patch.area if (patch := mesh.facts.patch(name)) else 0.0
            if found < _KEPT * wanted:
                yield f"The mesh has {found / wanted:.0%} of the area of {name}."

    if lost := list(of_parts()):
        return lost
    faces = np.concatenate([np.r_[patch.span] for patch in mesh.facts.patches if patch.name in surface.parts])
    gaps, nearest = KDTree(mesh.face_centres[faces]).query(points)
    is_far = counts & (gaps > np.sqrt(np.linalg.norm(mesh.face_areas[faces[nearest]], axis=1)))
    if is_far.mean() <= _FAR:
        return []
    place = to_text([significant(each, 3) for each in points[(gaps * is_far).argmax()]])
    return [f"The mesh lacks {is_far.mean():.0%} of the surface, as at {place} m."]
