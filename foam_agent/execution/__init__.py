"""Running a case's Allrun, locally or on Slurm."""
