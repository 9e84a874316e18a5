"""Programs that use Gmsh. Each runs in a child process, and imports nothing that is slow to load."""
