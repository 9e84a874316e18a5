"""Mesh the domain that geometry.json describes, and write mesh.msh. Needs only Python and gmsh."""

import json
from pathlib import Path
from typing import Any

import gmsh

Spec = dict[str, Any]
Entity = tuple[int, int]

SIDES = ("left", "right", "bottom", "top", "back", "front")
occ = gmsh.model.occ
fields = gmsh.model.mesh.field


def polygon(corners: list[list[float]], z: float) -> int:
    points = [occ.addPoint(x, y, z) for x, y in corners]
    lines = [occ.addLine(start, end) for start, end in zip(points, [*points[1:], points[0]], strict=True)]
    return int(occ.addPlaneSurface([occ.addCurveLoop(lines)]))


def extruded(surface: int, depth: float) -> Entity:
    return 3, next(tag for dimension, tag in occ.extrude([(2, surface)], 0, 0, depth) if dimension == 3)


def add_domain(spec: Spec) -> Entity:
    low, high = spec["box"]["low"], spec["box"]["high"]
    if spec["shape"] == "pipe":
        return 3, occ.addCylinder(low[0], 0, 0, high[0] - low[0], 0, 0, high[1])
    if spec["dimensions"] == 2:
        return 2, polygon(spec["outline"], low[2])
    return extruded(polygon(spec["outline"], low[2]), high[2] - low[2])


def add_solid(spec: Spec, solid: Spec) -> Entity:
    x, y, z = solid["centre"]
    if solid["form"] == "sphere":
        return 3, occ.addSphere(x, y, z, solid["radius"])
    start, depth = spec["box"]["low"][2], spec["box"]["high"][2] - spec["box"]["low"][2]
    if solid["length"]:
        start, depth = z - solid["length"] / 2, solid["length"]
    if solid["form"] == "disc":
        surface = occ.addDisk(x, y, start, solid["radius"], solid["radius"])
    else:
        surface = polygon(solid["corners"], start)
    return (2, surface) if spec["dimensions"] == 2 else extruded(surface, depth)


def patch_of(spec: Spec, bounds: list[float], solid_bounds: list[list[float]]) -> str:
    """A piece of the boundary lies on a side of the box, else on a body, else on the rest of the outline."""
    slack = 1e-5 * max(high - low for low, high in zip(spec["box"]["low"], spec["box"]["high"], strict=True))
    for index, side in enumerate(SIDES):
        axis = index // 2
        plane = spec["box"]["high" if index % 2 else "low"][axis]
        if side in spec["sides"] and max(abs(bounds[axis] - plane), abs(bounds[axis + 3] - plane)) < slack:
            return str(spec["sides"][side])
    for solid, own in zip(spec["solids"], solid_bounds, strict=True):
        if all(
            own[axis] - slack < bounds[axis] and bounds[axis + 3] < own[axis + 3] + slack for axis in range(3)
        ):
            return str(solid["name"])
    return str(spec["inner_walls"])


def growing_from(tags: list[int], size: float, spec: Spec) -> int:
    distance, threshold = fields.add("Distance"), fields.add("Threshold")
    fields.setNumbers(distance, "CurvesList" if spec["dimensions"] == 2 else "SurfacesList", tags)
    fields.setNumber(distance, "Sampling", 300 if spec["dimensions"] == 2 else 60)
    reach = max(spec["size"] - size, size) / spec["growth"]
    settings = {
        "InField": distance,
        "SizeMin": size,
        "SizeMax": spec["size"],
        "DistMin": size,
        "DistMax": size + reach,
    }
    for name, value in settings.items():
        fields.setNumber(threshold, name, value)
    return int(threshold)


def filling(zone: Spec, spec: Spec) -> int:
    box = fields.add("Box")
    settings = {"VIn": zone["size"], "VOut": spec["size"], "Thickness": spec["size"] / spec["growth"]}
    for axis, letter in enumerate("XYZ"):
        settings |= {f"{letter}Min": zone["low"][axis], f"{letter}Max": zone["high"][axis]}
    for name, value in settings.items():
        fields.setNumber(box, name, value)
    return int(box)


def main() -> None:
    spec = json.loads(Path("geometry.json").read_text())
    dimensions = spec["dimensions"]
    gmsh.initialize(readConfigFiles=False)
    gmsh.option.setNumber("General.Verbosity", 2)
    fluid = [add_domain(spec)]
    solids = [add_solid(spec, solid) for solid in spec["solids"]]
    solid_bounds = [occ.getBoundingBox(*solid) for solid in solids]
    if solids:
        fluid = occ.cut(fluid, solids)[0]
    occ.synchronize()

    patches: dict[str, list[int]] = {}
    for _, tag in gmsh.model.getBoundary(fluid, oriented=False):
        bounds = gmsh.model.getBoundingBox(dimensions - 1, tag)
        patches.setdefault(patch_of(spec, bounds, solid_bounds), []).append(tag)
    for name, tags in patches.items():
        gmsh.model.addPhysicalGroup(dimensions - 1, tags, name=name)
    gmsh.model.addPhysicalGroup(dimensions, [tag for _, tag in fluid], name="fluid")

    sizes = [
        growing_from(patches[name], size, spec) for name, size in spec["near"].items() if name in patches
    ]
    if sizes := sizes + [filling(zone, spec) for zone in spec["zones"]]:
        smallest = fields.add("Min")
        fields.setNumbers(smallest, "FieldsList", sizes)
        fields.setAsBackgroundMesh(smallest)
    options = {
        "MeshSizeMax": spec["size"],
        "MeshSizeExtendFromBoundary": 0,
        "MeshSizeFromPoints": 0,
        "Smoothing": 5,
        "RecombineAll": dimensions == 2 and not spec["careful"],
        "OptimizeNetgen": spec["careful"],
    }
    for name, value in options.items():
        gmsh.option.setNumber(f"Mesh.{name}", value)
    gmsh.model.mesh.generate(dimensions)
    gmsh.write("mesh.msh")


if __name__ == "__main__":
    main()
