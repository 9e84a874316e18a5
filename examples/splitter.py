"""Draw splitter.step: a block with a 10 mm bore through it, and a 6 mm branch from its top."""

from pathlib import Path

import gmsh

if __name__ == "__main__":
    gmsh.initialize()
    cad = gmsh.model.occ
    block = cad.addBox(0, -10, -10, 40, 30, 20)
    bore = cad.addCylinder(0, 0, 0, 40, 0, 0, 5)
    branch = cad.addCylinder(20, 0, 0, 0, 20, 0, 3)
    cad.cut([(3, block)], [(3, bore), (3, branch)])
    cad.synchronize()
    gmsh.write(str(Path(__file__).with_suffix(".step")))
    gmsh.finalize()
