"""`sizes.Sizes` as Gmsh's background field."""

import gmsh

from foam_agent.geometry.kernel.session import Json


def set_sizes(sizes: Json) -> None:
    field, largest = gmsh.model.mesh.field, sizes["largest"]
    cones = []
    for size, points in sizes["sources"]:
        distance, cone = field.add("Distance"), field.add("Threshold")
        field.setNumbers(distance, "PointsList", [gmsh.model.geo.addPoint(*point) for point in points])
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
