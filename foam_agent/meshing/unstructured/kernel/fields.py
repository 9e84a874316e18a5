"""`sizes.Sizes` as Gmsh's background field."""

from itertools import count

import gmsh

from foam_agent.geometry.kernel.session import Json


def set_sizes(sizes: Json) -> None:
    field, largest = gmsh.model.mesh.field, sizes["largest"]
    cones = []
    # Left to itself, the built-in kernel would reuse the tags of OpenCASCADE's points.
    tags = count(max((tag for _, tag in gmsh.model.getEntities(0)), default=gmsh.model.geo.getMaxTag(0)) + 1)
    for size, points in sizes["sources"]:
        distance, cone = field.add("Distance"), field.add("Threshold")
        field.setNumbers(
            distance, "PointsList", [gmsh.model.geo.addPoint(*point, tag=next(tags)) for point in points]
        )
        reach = max(largest - size, size) / sizes["growth"]
        ramp = {"SizeMin": size, "SizeMax": size + reach * sizes["growth"], "DistMin": 0, "DistMax": reach}
        for key, value in {"InField": distance, **ramp}.items():
            field.setNumber(cone, key, value)
        cones.append(cone)
    gmsh.model.geo.synchronize()
    least = field.add("Min")
    field.setNumbers(least, "FieldsList", cones)
    field.setAsBackgroundMesh(least)
    for option, value in {"Max": largest, "FromPoints": 0, "ExtendFromBoundary": 0}.items():
        gmsh.option.setNumber(f"Mesh.MeshSize{option}", value)
