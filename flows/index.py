"""The flow that keeps the knowledge base in step with the installation."""

from foam_agent.blocks.configuration import resolve_settings
from foam_agent.flows.connection import entry_flow
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.tasks.progress import announce_setup
from foam_agent.tasks.run import installation_for


@entry_flow
def index(rebuild: bool = False) -> int:
    """Build the knowledge base if it is missing or out of date. Returns the number of tutorials.

    Args:
        rebuild: Build it even if it seems current.
    """
    settings = resolve_settings()
    installation = installation_for(settings)
    built = KnowledgeBase.open(installation, settings.home, settings.embedding_model, announce_setup, rebuild)
    return len(built.tutorials)
