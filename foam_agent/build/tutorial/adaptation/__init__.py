"""The parts of `models.adapt_models`: a change of solver, turbulence model or viscosity model."""
