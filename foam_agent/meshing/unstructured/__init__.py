"""Meshes for any shape: wall layers, round a core of quadrilaterals in 2D or of polyhedra in 3D."""
