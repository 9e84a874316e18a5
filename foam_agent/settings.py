"""Every setting, with its default. Each is also the variable FOAM_AGENT_<NAME>."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FOAM_AGENT_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("foam-agent"))
    openfoam: Path | None = None
    tutorials: Path | None = None
    embedding_model: str = "sentence-transformers/all-MiniLM-L6-v2"

    model: str | None = None
    api_base: str | None = None
    api_key: SecretStr | None = Field(default=None, exclude=True)
    model_timeout: float = Field(default=600, gt=0)
    max_tokens: int = Field(default=500_000, gt=0)
    max_cost: float = Field(default=5, gt=0)
    allow_code: bool = False

    max_iterations: int = Field(default=10, ge=0)
    time_limit: float = Field(default=4 * 3600, gt=0)
    cores: int | None = Field(default=None, ge=1)
    pictures: bool = True
