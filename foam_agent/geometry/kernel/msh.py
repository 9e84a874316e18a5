"""Rewrite a Gmsh mesh or the mesh of a .geo script as gmshToFoam reads it best.

That is ASCII 2.2, first order, with plain names. Arguments: the source, the file to write, and the
thickness of the one layer that a flat mesh is given (0 for a hundredth of its size).
A fault is one line on stderr.
"""

import re
import sys
from functools import partial
from pathlib import Path

import gmsh
import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]
Group = tuple[int, str, int, Rows]
"""The dimension, name, element type and node rows of some elements."""

# Gmsh's element types, by dimension and number of corners.
FIRST_ORDER = {(1, 2): 1, (2, 3): 2, (2, 4): 3, (3, 4): 4, (3, 8): 5, (3, 6): 6, (3, 5): 7}


def as_word(name: str) -> str:
    word = re.sub(r"[^\w-]+", "_", name.strip(), flags=re.ASCII)
    return word if re.match(r"[A-Za-z]", word) else f"patch_{word}"


def groups_of(dimension: int, rows_of: Rows, *, unnamed: str | None, by_group: bool) -> list[Group]:
    """An element in several physical groups goes to the smallest, which is the most telling."""
    members: dict[int, list[tuple[int, Rows]]] = {}
    for _, entity in gmsh.model.getEntities(dimension):
        tags = [entity] if by_group else list(gmsh.model.getPhysicalGroupsForEntity(dimension, entity))
        for kind, elements, nodes in zip(*gmsh.model.mesh.getElements(dimension, entity), strict=True):
            corners = gmsh.model.mesh.getElementProperties(kind)[5]
            rows = rows_of[nodes.astype(np.int64)].reshape(len(elements), -1)[:, :corners]
            for tag in tags or [0]:
                members.setdefault(abs(int(tag)), []).append((FIRST_ORDER[dimension, corners], rows))
    ranked = sorted(members, key=lambda tag: (not tag, sum(len(rows) for _, rows in members[tag])))
    groups = []
    for kind in sorted({kind for parts in members.values() for kind, _ in parts}):
        parts = [(tag, rows) for tag in ranked for own, rows in members[tag] if own == kind]
        rows = np.vstack([rows for _, rows in parts])
        owners = np.concatenate([np.full(len(rows), tag) for tag, rows in parts])
        first = np.sort(np.unique(np.sort(rows, axis=1), axis=0, return_index=True)[1])
        groups += [
            (tag, kind, rows[first[owners[first] == tag]]) for tag in np.unique(owners[first]).tolist()
        ]
    names = {
        tag: as_word(gmsh.model.getPhysicalName(dimension, tag) or str(tag)) if tag else unnamed
        for tag in members
    }
    order = list(members)
    groups.sort(key=lambda group: order.index(group[0]))
    return [(dimension, name, kind, rows) for tag, kind, rows in groups if (name := names[tag])]


def is_format_2(source: str) -> bool:
    with Path(source).open("rb") as file:
        return re.match(rb"\s*\$MeshFormat\s+2", file.read(40)) is not None


def swept(points: NDArray[np.float64], cells: list[Group], edges: list[Group]) -> list[Group]:
    """One layer of cells on a flat mesh, whose points have been doubled."""
    shift = len(points) // 2
    groups = [
        (2, name, FIRST_ORDER[2, 4], np.hstack([rows, rows[:, ::-1] + shift])) for _, name, _, rows in edges
    ]
    for _, name, kind, rows in cells:
        x, y = points[rows, 0], points[rows, 1]
        clockwise = (x * np.roll(y, -1, axis=1) - y * np.roll(x, -1, axis=1)).sum(axis=1) < 0
        rows = np.where(clockwise[:, None], rows[:, ::-1], rows)
        groups.append((2, "front_and_back", kind, np.vstack([rows, rows + shift])))
        groups.append((3, name, FIRST_ORDER[3, 2 * rows.shape[1]], np.hstack([rows, rows + shift])))
    return groups


def write(path: Path, points: NDArray[np.float64], groups: list[Group]) -> None:
    used = np.unique(np.concatenate([rows.ravel() for *_, rows in groups]))
    names = list(dict.fromkeys(group[:2] for group in sorted(groups, key=lambda group: group[0])))
    with path.open("w") as file:
        file.write(f"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n{len(names)}\n")
        file.writelines(f'{dimension} {tag} "{name}"\n' for tag, (dimension, name) in enumerate(names, 1))
        file.write(f"$EndPhysicalNames\n$Nodes\n{len(used)}\n")
        np.savetxt(file, np.column_stack([used + 1, points[used]]), "%d %.15g %.15g %.15g")
        file.write(f"$EndNodes\n$Elements\n{sum(len(rows) for *_, rows in groups)}\n")
        first = 1
        for dimension, name, kind, rows in sorted(groups, key=lambda group: group[0]):
            tag = names.index((dimension, name)) + 1
            heads = np.tile([kind, 2, tag, tag], (len(rows), 1))
            np.savetxt(file, np.column_stack([np.arange(len(rows)) + first, heads, rows + 1]), "%d")
            first += len(rows)
        file.write("$EndElements\n")


def main(source: str, target: str, thickness: str) -> None:
    gmsh.initialize(readConfigFiles=False)
    gmsh.option.setNumber("General.Terminal", 0)
    # In format 2 each element names its group, but Gmsh keeps groups only for whole entities, and many
    # exporters put all elements in one entity. With the tags switched, each group is an entity.
    by_group = is_format_2(source)
    gmsh.option.setNumber("Mesh.SwitchElementTags", by_group)
    gmsh.open(source)
    if source.endswith(".geo") and not len(gmsh.model.mesh.getElementTypes(gmsh.model.getDimension())):
        gmsh.model.mesh.generate(3)
    tags, coordinates, _ = gmsh.model.mesh.getNodes()
    points = coordinates.reshape(-1, 3) * gmsh.option.getNumber("Mesh.ScalingFactor")
    rows_of = np.zeros(int(tags.max(initial=0)) + 1, dtype=np.int64)
    rows_of[tags.astype(np.int64)] = np.arange(len(tags))
    named = partial(groups_of, rows_of=rows_of, by_group=by_group)
    if cells := named(3, unnamed="fluid"):
        groups = named(2, unnamed=None) + cells
    else:
        cells = named(2, unnamed="fluid")
        if not cells or np.ptp(points[:, 2]) > 1e-6 * np.ptp(points):
            sys.exit(
                "it has no volume cells. Mesh in 3D, or in 2D in the x-y plane. In Gmsh, put the volume "
                "in a physical group, or it is left out"
            )
        depth = float(thickness) or 10 ** np.floor(np.log10(np.ptp(points[:, :2], axis=0).max() / 100))
        points = np.vstack([points, points + np.array([0, 0, depth])])
        groups = swept(points, cells, named(1, unnamed=None))
    if not any(dimension == 2 and name != "front_and_back" for dimension, name, *_ in groups):
        sys.exit("it has no named boundaries. Put the inlet, the outlet and the walls in named groups")
    write(Path(target), points, groups)
    print(sum(len(rows) for dimension, _, _, rows in groups if dimension == 3))


if __name__ == "__main__":
    main(*sys.argv[1:])
