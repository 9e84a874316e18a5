"""The flow that keeps the knowledge base in step with the installation."""

from functools import partial

from foam_agent.blocks.configuration import resolve_settings
from foam_agent.flows.connection import entry_flow
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.openfoam.provision import provide_installation
from foam_agent.tasks.progress import announce


@entry_flow
def index(rebuild: bool = False) -> int:
    """Build the knowledge base if it is missing or out of date. Returns the number of tutorials.

    Args:
        rebuild: Build it even if it seems current.
    """
    settings, progress = resolve_settings(), partial(announce, "Set-up")
    installation = provide_installation(settings.home, settings.openfoam, settings.tutorials, progress)
    return len(
        KnowledgeBase.open(installation, settings.home, settings.embedding_model, progress, rebuild).tutorials
    )
