"""One call to a model through litellm, with each way of failing turned into one clear line."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel

from foam_agent.errors import FoamAgentError, PassingError, RefusedError
from foam_agent.reading.model.schemas import strict_schema
from foam_agent.reading.usage import Exchange, Message
from foam_agent.settings import Settings

MAX_REPLY_TOKENS = 16_000
MAX_REPLY_CHARACTERS = 100_000
# Ollama's default window is a few thousand tokens, and it drops the rest of a prompt without a word.
OLLAMA_CONTEXT_TOKENS = 32_768

_ABOUT_FORMAT = re.compile(r"response_format|json_schema|structured output|grammar", re.IGNORECASE)
_NO_SUCH_MODEL = re.compile(
    r"model_not_found|(invalid|unknown) model|model \S+ (not found|does not exist)", re.I
)
_NO_KEY = re.compile(r"missing.{0,30}(key|credentials)|api.?key.{0,40}(must be set|not valid)", re.IGNORECASE)


def estimated_tokens(messages: Sequence[Message]) -> int:
    return sum(len(message.content) for message in messages) // 4


@cache
def _litellm() -> Any:
    # Otherwise the import fetches a price list and reads any `.env` that it finds.
    os.environ["LITELLM_MODE"] = "PRODUCTION"
    for table in ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS"):
        os.environ.setdefault(f"LITELLM_LOCAL_{table}", "True")
    import litellm

    litellm.suppress_debug_info = True
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
    return litellm


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._unsupported: set[str] = set()

    def complete(self, messages: Sequence[Message], reply: type[BaseModel]) -> Exchange:
        route = self._route()
        from openai import OpenAIError  # The base of every exception of litellm.

        schema = {"name": reply.__name__, "strict": True, "schema": strict_schema(reply)}
        wishes = {
            "response_format": {"type": "json_schema", "json_schema": schema}
            if schema["schema"]
            else {"type": "json_object"},
            "max_tokens": MAX_REPLY_TOKENS,
        }
        while True:
            options = {name: value for name, value in wishes.items() if name not in self._unsupported}
            try:
                response = _litellm().completion(
                    messages=[message.model_dump() for message in messages],
                    timeout=self.settings.model_timeout,
                    max_retries=0,
                    **route,
                    **options,
                )
            except OpenAIError as error:
                if not (option := _option_at_fault(error, list(options))):
                    # The cause may quote the key, and Prefect logs a whole traceback.
                    raise self._explained(error) from None
                self._unsupported.add(option)
            else:
                return _exchange(route["model"], messages, response)

    def _route(self) -> dict[str, Any]:
        model, base = (self.settings.model or "").strip(), self.settings.api_base
        if not model:
            raise RefusedError("No model is configured. Give --model, or set FOAM_AGENT_MODEL.")
        if base and not re.match(r"https?://[^\s/]", base):
            raise RefusedError("The model's address (--api-base) must start with http:// or https://.")
        key = self.settings.api_key.get_secret_value().strip() if self.settings.api_key else None
        provider, _, name = model.partition("/")
        if provider in ("ollama", "ollama_chat"):
            base = base and base.rstrip("/").removesuffix("/v1")
            route = {"model": f"ollama_chat/{name}", "api_base": base, "api_key": key}
            return route | {"num_ctx": OLLAMA_CONTEXT_TOKENS}
        if not base:
            _require_provider_and_key(model, key)
            return {"model": model, "api_key": key}
        if not name or provider not in _litellm().provider_list:
            model = f"openai/{model}"
        if model.startswith("openai/"):
            # A local server wants no key, but the client library will not go without one.
            key = key or os.environ.get("OPENAI_API_KEY") or "no-key"
        return {
            "model": model,
            "api_base": base.rstrip("/").removesuffix("/chat/completions"),
            "api_key": key,
        }

    def _explained(self, error: Exception) -> FoamAgentError:
        model, status = self.settings.model, getattr(error, "status_code", 500)
        host = urlsplit(self.settings.api_base or "").netloc.rpartition("@")[2]
        where = f"the model endpoint at {host}" if host else f"the provider of {model}"
        if {type(cause).__name__ for cause in _causes(error)} & {"ConnectError", "ConnectTimeout"}:
            return FoamAgentError(f"Cannot connect to {where}. Check that it is up, and --api-base.")
        if status in (401, 403) or _NO_KEY.search(str(error)):
            return RefusedError(f"The key is missing or was refused by {where}. Set FOAM_AGENT_API_KEY.")
        if status == 404 or _NO_SUCH_MODEL.search(str(error)):
            return RefusedError(f"The model '{model}' is unknown to {where}. Check --model and --api-base.")
        if status == 408:
            return PassingError(f"No reply from {where} within {self.settings.model_timeout:g} s.")
        passing = (status in (409, 429) or status >= 500) and "insufficient_quota" not in str(error)
        fault = PassingError if passing else FoamAgentError
        return fault(f"Error {status} from {where}: {self._without_keys(str(error))}")

    def _without_keys(self, text: str) -> str:
        keys = [value for name, value in os.environ.items() if re.search("KEY|TOKEN|SECRET", name)]
        keys = [key for key in keys if len(key) >= 8]
        if self.settings.api_key:
            keys.append(self.settings.api_key.get_secret_value().strip())
        for key in filter(None, keys):
            text = text.replace(key, "***")
        return " ".join(re.sub(r"litellm\.\w+: |\w+(Exception|Error)( -|:) ", "", text).split())[:300]


def _require_provider_and_key(model: str, key: str | None) -> None:
    litellm = _litellm()
    try:
        litellm.get_llm_provider(model)
    except litellm.BadRequestError:
        raise RefusedError(
            f"The model '{model}' is unknown. Name it as provider/model, or give its address with --api-base."
        ) from None
    needs = litellm.validate_environment(model)
    missing = [name for name in needs["missing_keys"] if name.endswith("API_KEY")]
    if missing and not key and not needs["keys_in_environment"]:
        raise RefusedError(f"The model '{model}' needs a key. Set {missing[0]} or FOAM_AGENT_API_KEY.")


def _option_at_fault(error: Exception, sent: Sequence[str]) -> str | None:
    """The option to do without. Servers word their refusal of a schema in too many ways to list."""
    text = str(error)
    malformed = getattr(error, "status_code", 500) in (400, 422) and not _NO_SUCH_MODEL.search(text)
    if malformed and "max_tokens" in sent and re.search(r"max_\w*tokens|context", text):
        return "max_tokens"
    if "response_format" in sent and (malformed or _ABOUT_FORMAT.search(text)):
        return "response_format"
    return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _exchange(model: str, messages: Sequence[Message], response: Any) -> Exchange:
    if not response.choices:
        raise PassingError(f"The model '{model}' sent a response that holds no reply.")
    choice, usage = response.choices[0], getattr(response, "usage", None)
    # JSON can carry half of a surrogate pair, which UTF-8 cannot.
    text = (choice.message.content or "").encode(errors="replace").decode()
    return Exchange(
        model=model,
        messages=tuple(messages),
        reply=text[:MAX_REPLY_CHARACTERS],
        cut_off=choice.finish_reason == "length" or len(text) > MAX_REPLY_CHARACTERS,
        # A server that counts nothing must still meet the budget.
        prompt_tokens=getattr(usage, "prompt_tokens", 0) or estimated_tokens(messages),
        completion_tokens=getattr(usage, "completion_tokens", 0) or len(text) // 4,
        cost=response._hidden_params.get("response_cost"),
    )
