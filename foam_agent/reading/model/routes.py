"""Where a call goes, under which model name, and with which key."""

import logging
import os
import re
from base64 import b64encode
from functools import cache
from typing import Any
from urllib.parse import unquote

from foam_agent.errors import RefusedError
from foam_agent.settings import Settings
from foam_agent.settings.addresses import split_login, without_secrets

Route = dict[str, Any]
"""Arguments of `litellm.completion`."""

OLLAMA = "ollama_chat/"
# Ollama's default window is a few thousand tokens, and it drops the rest of a prompt without a word.
OLLAMA_CONTEXT_TOKENS = 32_768

# Given no key at all, litellm takes one from the environment, and often another provider's.
_NO_KEY = "no-key"
# The others either speak OpenAI's protocol, or would send a cloud account's credentials whatever the key.
_OWN_PROTOCOLS = ("anthropic", "azure", "azure_ai", "gemini")


@cache
def litellm() -> Any:
    # Otherwise the import fetches a price list and reads any `.env` that it finds.
    os.environ["LITELLM_MODE"] = "PRODUCTION"
    for table in ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS"):
        os.environ.setdefault(f"LITELLM_LOCAL_{table}", "True")
    import litellm as library

    library.suppress_debug_info = True
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
    return library


def routes_of(settings: Settings) -> list[Route]:
    """Each is for a server that does not know the model of the one before.

    With an address, `openai/NAME` may be the server's own name for a model, or a provider and a name.
    """
    if not (model := (settings.model or "").strip()):
        raise RefusedError("No model is configured. Give --model, or set FOAM_AGENT_MODEL.")
    key = settings.api_key.get_secret_value().strip() if settings.api_key else None
    if key and not (key.isascii() and key.isprintable()):
        raise RefusedError("The key holds a line break or a character that no key has. Copy it again.")
    server = _server(settings.api_base, key) if settings.api_base else None
    provider, _, name = model.partition("/")
    if provider in ("ollama", "ollama_chat"):
        if server:
            server["api_base"] = server["api_base"].removesuffix("/v1")
        access = server or {"api_key": key or os.environ.get("OLLAMA_API_KEY") or _NO_KEY}
        return [{"model": OLLAMA + name, "num_ctx": OLLAMA_CONTEXT_TOKENS, **access}]
    if not server:
        return [{"model": model, "api_key": _key_of_provider(model, key)}]
    names = [] if provider in ("azure", "azure_ai") and name else [f"openai/{model}"]
    if name and provider in litellm().provider_list:
        names.append(model if provider in _OWN_PROTOCOLS else f"openai/{name}")
    return [{"model": each, **server} for each in names]


def _server(url: str, key: str | None) -> Route:
    """An address that the user gave gets Foam-Agent's own key or the URL's login, and no provider's key."""
    address, login = split_login(url)
    if not re.fullmatch(r"https?://[^\s/]\S*", address):
        raise RefusedError("The model's address (--api-base) must start with http:// or https://.")
    if address != without_secrets(address):
        raise RefusedError(
            "The model's address (--api-base) takes no ? or #. Put a key in FOAM_AGENT_API_KEY."
        )
    base = address.rstrip("/").removesuffix("/chat/completions")
    if base == "https://api.openai.com/v1":
        key = key or os.environ.get("OPENAI_API_KEY")
    server: Route = {"api_base": base, "api_key": key or _NO_KEY}
    if login:
        # As a header, so that no library's message or log can quote it as part of a URL.
        server["extra_headers"] = {"Authorization": f"Basic {basic_login(login)}"}
    return server


def basic_login(login: str) -> str:
    user, _, password = login.partition(":")
    return b64encode(unquote(f"{user}:{password}").encode(errors="replace")).decode()


def _key_of_provider(model: str, key: str | None) -> str | None:
    """None leaves it to litellm to read the provider's own variable."""
    library = litellm()
    try:
        _, provider, own_key, _ = library.get_llm_provider(model)
    except library.BadRequestError:
        raise RefusedError(
            f"The model '{model}' is unknown. Name it as provider/model, or give its address with --api-base."
        ) from None
    needs = library.validate_environment(model)
    missing = [name for name in needs["missing_keys"] if name.endswith("API_KEY")]
    if missing and not key and not needs["keys_in_environment"]:
        raise RefusedError(f"The model '{model}' needs a key. Set {missing[0]} or FOAM_AGENT_API_KEY.")
    may_borrow = provider in library.openai_compatible_providers or provider == "custom_openai"
    return key or (
        (own_key or os.environ.get(f"{provider.upper()}_API_KEY") or _NO_KEY) if may_borrow else None
    )
