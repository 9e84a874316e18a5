"""What a site says about its cluster."""

from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.@+-]*$", max_length=64)]
"""An account or partition. It may come from a request, and must mean nothing to a shell or to sbatch."""

Constraint = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_.:@+&|*,()\[\]-]+$", max_length=256)]


class Cluster(BaseModel):
    """The Slurm cluster that Foam-Agent solves on."""

    account: Name | None = Field(default=None, description="Left empty, Slurm uses your default account.")
    partition: Name | None = Field(default=None, description="Left empty, Slurm uses its default partition.")
    qos: Name | None = Field(default=None, description="The quality of service, if the site asks for one.")
    constraint: Constraint | None = Field(default=None, description="Features of the nodes, as in `ib&avx2`.")
    reservation: Name | None = Field(default=None, description="The reservation that jobs run in.")
    max_cores: int = Field(default=128, ge=1, description="No job gets more ranks than this.")
    max_wall_time: float | None = Field(default=None, gt=0, description="No job asks for more seconds.")
    memory_per_core: int | None = Field(default=None, ge=1, description="In MB. Left empty, Slurm's default.")
    cells_per_core: int = Field(default=50_000, ge=1, description="Sets the ranks where none are stated.")
    continuations: int = Field(
        default=3, ge=0, description="How many more jobs may follow one that reached its wall time."
    )
    modules: list[str] = Field(default_factory=list, description="Environment modules that a job loads.")
    setup: list[str] = Field(default_factory=list, description="Shell lines that a job runs after that.")
    launcher: str = Field(default="mpirun -np", description="The ranks follow it, as in `srun -n`.")
    python: str | None = Field(
        default=None, description="A Python with submitit, on the nodes. Left empty, Foam-Agent's own."
    )
