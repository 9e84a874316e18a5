"""The Slurm cluster as a Prefect block."""

from prefect.blocks.core import Block

from foam_agent.settings.cluster import Cluster


class SlurmCluster(Block, Cluster):
    """The Slurm cluster that Foam-Agent solves on."""

    _block_type_name = "Foam-Agent Slurm Cluster"
    _block_type_slug = "foam-agent-slurm-cluster"
