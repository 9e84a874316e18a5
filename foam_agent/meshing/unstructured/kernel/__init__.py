"""The steps that Gmsh takes, each in a child process."""
