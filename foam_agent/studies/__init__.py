"""From one run to many: follow-ups, sweeps and mesh convergence."""
