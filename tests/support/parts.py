"""Problems that are nothing but a shape, and CAD files of small parts."""

from textwrap import dedent

from foam_agent.execution.sandbox import python_command, run_script
from foam_agent.openfoam.graphics import provide_graphics
from foam_agent.problem.file import parse_problem
from foam_agent.settings import Settings

FLUID = "fluid: {density: 1, viscosity: 1}"
ENDS = "{inlet: {at: x_min, type: inlet, speed: 1}, outlet: {at: x_max, type: outlet}}"
FAR = "{far: {at: outside, type: free_stream, speed: 1}}"

_PARTS = """
    import gmsh
    gmsh.initialize()
    occ = gmsh.model.occ

    def save(*names, dimension=2):
        occ.synchronize()
        gmsh.option.setNumber("Mesh.MeshSizeMax", 5)
        gmsh.option.setNumber("Mesh.MeshSizeFromCurvature", 20)
        gmsh.model.mesh.generate(dimension)
        for name in names:
            gmsh.write(name)
        gmsh.clear()

    def tee(wall):
        header = [(3, occ.addCylinder(0, 0, 0, 60 + wall, 0, 0, 10 + wall))]
        return occ.fuse(header, [(3, occ.addCylinder(30, 0, 0, 0, 25, 0, 5 + wall))])[0]

    occ.cut(tee(2), tee(0))
    save("hollow.step", "hollow.stl")
    occ.cut(occ.cut(tee(2), tee(0))[0], [(3, occ.addCylinder(15, 0, 0, 0, 0, 20, 1))])
    save("drilled.step")
    tee(0)
    save("fluid.stl")
    occ.addSphere(0, 0, 0, 10)
    save("ball.stl")
    occ.addBox(0, 0, 0, 30, 10, 10)
    save("block.step", "block.iges", "block.stl")
    occ.addBox(0, 0, 0, 30, 10, 10)
    occ.synchronize()
    for name, faces in {"west": [1], "east": [2], "sides": [3, 4], "lids": [5, 6]}.items():
        gmsh.model.addPhysicalGroup(2, faces, name=name)
    gmsh.model.addPhysicalGroup(3, [1], name="fluid")
    save("block.msh", dimension=3)
    occ.addBox(0, 0, 0, 30, 2, 60)
    save("thin_in_y.stl")
    occ.addBox(0, 0, 0, 30, 60, 2)
    save("thin_in_z.stl")

    def manifold():
        occ.fuse(tee(0), [(3, occ.addCylinder(48, 0, 0, 0, 25, 0, 4))])
        occ.synchronize()

    manifold()
    save("manifold.stl")
    manifold()
    ends = {(0, 0): "supplyLine", (30, 25): "branch_a", (48, 25): "branch_b", (60, 0): "cap"}
    groups = {}
    for _, face in gmsh.model.getEntities(2):
        place = tuple(round(each) for each in occ.getCenterOfMass(2, face)[:2])
        groups.setdefault(ends.get(place, "walls"), []).append(face)
    for name, faces in groups.items():
        gmsh.model.addPhysicalGroup(2, faces, name=name)
    gmsh.model.addPhysicalGroup(3, [1], name="fluid")
    gmsh.option.setNumber("Mesh.StlOneSolidPerSurface", 2)
    save("named.stl", "named.msh", dimension=3)
"""


def shaped(shape, boundaries="{}", dimensions="3d", more="", folder=None):
    lines = [
        f"dimensions: {dimensions}",
        f"boundaries: {boundaries}",
        "regions:",
        f"  flow: {{{FLUID}, {shape}}}",
    ]
    return parse_problem("\n".join([*lines, more]), folder=folder)


def write_parts(folder):
    """In millimetres. The tee has a header of 20 by 60 with a blind end, and a branch of 10."""
    (folder / "make.py").write_text(dedent(_PARTS))
    run = run_script(python_command("make.py"), folder, provide_graphics(Settings().home), time_limit=600)
    assert not run.fault, run.fault
    return folder
