"""Graded block meshes for the shapes that allow them. Each module knows one family of shapes."""
