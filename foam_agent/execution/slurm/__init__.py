"""Solving as a Slurm job, through submitit."""
