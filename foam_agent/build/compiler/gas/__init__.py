"""A compressible perfect gas between adiabatic walls."""
