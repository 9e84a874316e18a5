"""Every setting, with its default. Each is also the variable FOAM_AGENT_<NAME>."""

from pathlib import Path
from typing import Any, Literal

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, field_serializer, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from foam_agent.errors import RefusedError
from foam_agent.problem.values import Accuracy
from foam_agent.settings.addresses import without_secrets
from foam_agent.settings.cluster import Name
from foam_agent.settings.durations import seconds_of

Ablation = Literal[
    "no_reviewer", "flat_index", "no_predecessors", "zero_shot", "whole_files", "tutorial_only"
]
"""A part of the method to leave out, so that a benchmark can measure what it is worth."""
OF_THE_MODEL: tuple[Ablation, ...] = ("no_predecessors", "zero_shot", "whole_files")

JOB_SETTINGS = {"account", "partition", "nodes", "tasks_per_node", "wall_time"}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FOAM_AGENT_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("foam-agent"))
    blocks: str = "default"
    openfoam: Path | None = None
    tutorials: Path | None = None
    embedding_model: str = "sentence-transformers/all-MiniLM-L6-v2"

    model: str | None = None
    api_base: str | None = Field(default=None, repr=False)
    api_key: SecretStr | None = Field(default=None, exclude=True)
    model_timeout: float = Field(default=600, gt=0)
    max_tokens: int = Field(default=500_000, gt=0)
    max_cost: float = Field(default=5, gt=0)
    model_price: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """US dollars for a million tokens, in place of litellm's price."""
    allow_code: bool = False
    allow_unconfined: bool = Field(default=False, exclude=True)

    accuracy: Accuracy | None = None
    """None leaves it to the problem or the request, where it is 5% by default."""
    max_cells: int = Field(default=2_000_000, ge=100)
    max_iterations: int = Field(default=10, ge=0)
    time_limit: float = Field(default=4 * 3600, gt=0)
    cores: int | None = Field(default=None, ge=1)
    pictures: bool = True
    renderer: Literal["pyvista", "paraview"] = "pyvista"
    max_picture_repairs: int = Field(default=3, ge=0)
    registry: Path | None = Field(default=None, exclude=True)
    dashboard_token: SecretStr | None = Field(default=None, min_length=16, exclude=True)
    ablations: tuple[Ablation, ...] = ()

    slurm: bool | None = None
    """None leaves it to the request."""
    account: Name | None = None
    partition: Name | None = None
    nodes: int | None = Field(default=None, ge=1)
    tasks_per_node: int | None = Field(default=None, ge=1)
    wall_time: str | None = None

    @field_validator("home")
    @classmethod
    def _is_absolute(cls, home: Path) -> Path:
        """Programs that run in a case's folder are given paths under it."""
        return home.expanduser().absolute()

    @field_validator("wall_time")
    @classmethod
    def _is_a_duration(cls, text: str | None) -> str | None:
        if text is not None:
            seconds_of(text)
        return text

    @field_serializer("api_base", when_used="json-unless-none")
    def _without_secrets(self, url: str) -> str:
        """Records and Prefect's parameters are JSON."""
        return without_secrets(url)

    def recorded(self) -> dict[str, Any]:
        """As a run or a study keeps them, to go on with on any machine."""
        return self.model_dump(mode="json", exclude={"home"})

    def ablated(self, *parts: Ablation) -> bool:
        return any(part in self.ablations for part in parts)

    @property
    def edits_by_code(self) -> bool:
        """Whether the appliers put requirements into the case, as they do outside these ablations."""
        return not self.ablated("tutorial_only", "whole_files", "zero_shot")


def settings_from(**flags: Any) -> Settings:
    """The settings, with the flags that were given taking the place of variables."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        raise RefusedError(f"The setting {problem['loc'][0]} is not valid: {problem['msg']}") from None
