"""Settings as Prefect blocks. Those named `default` fill in what flags and variables leave open."""

from pathlib import Path
from typing import Any

from prefect.blocks.core import Block
from pydantic import Field, SecretStr, ValidationError

from foam_agent.blocks.slurm import SlurmCluster
from foam_agent.errors import RefusedError
from foam_agent.settings import OF_THE_MODEL, Settings, settings_from
from foam_agent.settings.addresses import without_secrets
from foam_agent.settings.cluster import Cluster


class LanguageModel(Block):
    """The language model that Foam-Agent reasons with."""

    _block_type_name = "Foam-Agent Language Model"
    _block_type_slug = "foam-agent-language-model"

    model: str = Field(description="A litellm model name, such as openai/NAME or ollama/NAME.")
    api_base: SecretStr | None = Field(
        default=None, description="The URL of a self-hosted or compatible endpoint. It may hold a login."
    )
    api_key: SecretStr | None = Field(
        default=None, description="With no URL, leave empty to use the provider's own variable."
    )
    max_tokens: int | None = Field(default=None, description="A run stops once it has used this many tokens.")
    max_cost: float | None = Field(
        default=None, description="A run stops once it has cost this many US dollars."
    )
    model_price: float | None = Field(
        default=None, description="US dollars for a million tokens, if the model has no listed price."
    )


class OpenFoamInstallation(Block):
    """The OpenFOAM that Foam-Agent runs."""

    _block_type_name = "Foam-Agent OpenFOAM Installation"
    _block_type_slug = "foam-agent-openfoam-installation"

    openfoam: Path | None = Field(default=None, description="Its folder, its etc/bashrc or its conda prefix.")
    tutorials: Path | None = Field(
        default=None, description="Its tutorials, if they are not in the usual place."
    )


class TutorialKnowledge(Block):
    """How Foam-Agent indexes the installed tutorials."""

    _block_type_name = "Foam-Agent Knowledge Base"
    _block_type_slug = "foam-agent-knowledge-base"

    embedding_model: str = Field(description="A sentence-transformers model with an ONNX export.")


_SETTINGS: tuple[type[Block], ...] = (LanguageModel, OpenFoamInstallation, TutorialKnowledge)
_OF_ONE_MODEL = ("api_key", "api_base", "model_price")
BLOCKS: tuple[type[Block], ...] = (*_SETTINGS, SlurmCluster)


def resolve_settings(**flags: Any) -> Settings:
    """Flags first, then FOAM_AGENT_* variables, then saved blocks."""
    given = settings_from(**flags)
    saved: dict[str, Any] = {}
    for block_class in _SETTINGS:
        saved |= _saved_values(block_class, given.blocks)
    if "api_base" in saved:
        saved["api_base"] = saved["api_base"].get_secret_value()
    # A record holds a URL without its login, which the variable or the block for that same URL supplies.
    for url in filter(None, (settings_from().api_base, saved.get("api_base"))):
        if given.api_base == without_secrets(url):
            given = given.model_copy(update={"api_base": url})
    # A saved key, URL and price belong to the saved model, and must not be sent anywhere else.
    if any(getattr(given, name) not in (None, saved.get(name)) for name in ("model", "api_base")):
        saved = {name: value for name, value in saved.items() if name not in _OF_ONE_MODEL}
    settings = settings_from(**(saved | {name: getattr(given, name) for name in given.model_fields_set}))
    if not settings.model and (needy := [name for name in settings.ablations if name in OF_THE_MODEL]):
        raise RefusedError(f"The ablation {needy[0]} needs a model. Give one with --model.")
    return settings


def resolve_cluster(settings: Settings) -> Cluster:
    return Cluster(**_saved_values(SlurmCluster, settings.blocks))


def _saved_values(block_class: type[Block], name: str) -> dict[str, Any]:
    try:
        block = block_class.load(name)
    except ValidationError as error:
        raise RefusedError(
            f"The saved block '{block_class.get_block_type_slug()}/{name}' is not valid"
        ) from error
    except ValueError:  # Prefect's word for a block that does not exist
        return {}
    return {
        field: value for field in block_class.model_fields if (value := getattr(block, field)) is not None
    }
