"""OpenFOAM's files and programs: dictionaries, cases, meshes, fields and the installation."""
