"""Prefect flows. They wire tasks together and decide nothing else."""
