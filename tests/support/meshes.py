"""Meshes and surfaces such as users bring, and the Meshing Agent as the pipeline calls it."""

import struct
from itertools import pairwise

import numpy as np

from foam_agent.build.tutorial import Baseline, apply_requirements
from foam_agent.execution.local import execute
from foam_agent.execution.sandbox import python_command, run_script
from foam_agent.meshing.agent import mesh_case
from foam_agent.openfoam.case import time_folders
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.graphics import provide_graphics
from foam_agent.protocols import Context
from foam_agent.reading.details import written_names
from foam_agent.reading.rules.geometry import RulesMesher
from foam_agent.settings import Settings

STEP = "incompressible/simpleFoam/pitzDaily"
CAVITY = "incompressible/icoFoam/cavity/cavity"

_CHANNEL = """
import gmsh
gmsh.initialize()
geo = gmsh.model.geo
line = geo.extrude([(0, geo.addPoint(0, 0, 0))], 0, 0.1, 0, [21])[1]
plane = geo.extrude([line], 1, 0, 0, [30], recombine=True)[1]
geo.extrude([plane], 0, 0, 0.01, [1], recombine=True)
geo.synchronize()
sides = {{}}
for _, tag in gmsh.model.getEntities(2):
    box = gmsh.model.getBoundingBox(2, tag)
    axis = min(range(3), key=lambda axis: box[axis + 3] - box[axis])
    sides.setdefault({names!r}[2 * axis + (box[axis] > 1e-6)], []).append(tag)
for name, tags in sides.items():
    if name:
        gmsh.model.addPhysicalGroup(2, tags, name=name)
if {volume}:
    gmsh.model.addPhysicalGroup(3, [1], name="water")
gmsh.model.mesh.generate(3)
gmsh.model.mesh.setOrder({order})
gmsh.option.setNumber("Mesh.MshFileVersion", {version})
gmsh.option.setNumber("Mesh.Binary", {binary})
gmsh.write("channel.msh")
"""
NAMES = ("west", "east", "banks", "banks", "lids", "lids")


def gmsh_channel(folder, names=NAMES, version=4.1, binary=False, volume=True, order=1):
    """1 m by 0.1 m, with one layer of 30 by 21 cells."""
    script = _CHANNEL.format(names=names, version=version, binary=binary, volume=volume, order=order)
    run = run_script(python_command("-c", script), folder, provide_graphics(Settings().home), time_limit=120)
    assert not run.fault
    return folder / "channel.msh"


def revolved(profile, sectors=24):
    """The triangles of a profile of (x, radius) pairs, turned about x."""
    turns = np.linspace(0, 2 * np.pi, sectors + 1)
    rings = [
        np.column_stack([np.full_like(turns, x), r * np.cos(turns), r * np.sin(turns)]) for x, r in profile
    ]
    triangles = [
        triangle
        for one, two in pairwise(rings)
        for i in range(sectors)
        for triangle in ((one[i], one[i + 1], two[i]), (one[i + 1], two[i + 1], two[i]))
    ]
    return np.array(triangles).round(12)


def sphere(diameter):
    return revolved([(-np.cos(turn), np.sin(turn)) for turn in np.linspace(0, np.pi, 21)], 40) * diameter / 2


def ascii_stl(**solids):
    lines = []
    for name, triangles in solids.items():
        lines.append(f"solid {name}")
        for triangle in triangles.tolist():
            corners = [f"vertex {x} {y} {z}" for x, y, z in triangle]
            lines += ["facet normal 0 0 0", "outer loop", *corners, "endloop", "endfacet"]
        lines.append(f"endsolid {name}")
    return "\n".join(lines).encode()


def binary_stl(triangles):
    records = (struct.pack("<12fH", 0, 0, 0, *triangle.ravel(), 0) for triangle in triangles)
    return b"solid, as some exporters begin".ljust(80) + struct.pack("<I", len(triangles)) + b"".join(records)


def mesh(case, *requirements, file=None, mesher=None):
    request = " ".join(each.quote for each in requirements)
    context = Context(request, case, None, requirements, None, written_names(request, requirements))
    return mesh_case(context, mesher or RulesMesher(), mesh_file=file, settings=Settings())


def mesh_and_solve(case, *requirements, file=None):
    """The velocity at the last time that was written."""
    before = Baseline.of(case)
    mesh(case, *requirements, file=file)
    apply_requirements(case, requirements, before=before)
    execution = execute(case, ("initialise", "solve"), time_limit=600)
    assert execution.exit_code == 0, (case.root / execution.steps[-1].log).read_text()[-1500:]
    last_time, folder = list(time_folders(case.root).items())[-1]
    assert last_time > 0
    return Field.read(case, folder / "U").internal
