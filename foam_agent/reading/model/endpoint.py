"""One call to a model through litellm, doing without whatever the server turns down."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from foam_agent.errors import PassingError
from foam_agent.reading.model.failures import explained, is_unknown_model, quotable, status_of
from foam_agent.reading.model.routes import OLLAMA, Route, litellm, routes_of
from foam_agent.reading.model.schemas import grammar_schema, strict_schema
from foam_agent.reading.usage import Exchange, Message
from foam_agent.settings import Settings

REPLY_TOKENS = 16_000
# Providers count a model's reasoning against the same limit as its reply.
REASONING_TOKENS = 64_000
MAX_REPLY_CHARACTERS = 100_000

# Names of servers that compile any schema to a grammar.
_GRAMMAR_SERVERS = ("ollama/", OLLAMA, "hosted_vllm/", "llamafile/", "lm_studio/")
_ABOUT_FORMAT = re.compile(r"response_format|json_schema|structured output|grammar", re.IGNORECASE)
_ABOUT_LENGTH = re.compile(r"max\w*.?(tokens|gen_len)|context", re.IGNORECASE)


def estimated_tokens(messages: Sequence[Message]) -> int:
    return sum(len(message.content) for message in messages) // 4


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._route: Route | None = None
        self._refused: dict[str, set[str]] = {}

    def complete(
        self, messages: Sequence[Message], reply: type[BaseModel], *, tokens_left: int, reasons: bool = False
    ) -> Exchange:
        """`reasons` says that the model has been seen to reason, whatever litellm knows of it."""
        routes = [self._route] if self._route else routes_of(self.settings)
        from openai import OpenAIError  # The base of every exception of litellm.

        failures: list[Exception] = []
        for route in routes:
            options = {"max_tokens": min(_reply_tokens(route["model"], reasons), tokens_left)}
            try:
                response = self._response(
                    route, messages, reply.__name__, options | self._format(route, reply)
                )
            except OpenAIError as error:
                failures.append(error)
                if not is_unknown_model(error):
                    break
            else:
                self._route = route
                return self._exchange(route["model"], messages, response)
        telling = failures[0] if is_unknown_model(failures[-1]) else failures[-1]
        # The cause may quote the key, and Prefect logs a whole traceback.
        raise explained(telling, self.settings) from None

    def _response(self, route: Route, messages: Sequence[Message], name: str, wanted: dict[str, Any]) -> Any:
        from openai import OpenAIError

        refused = set(self._refused.get(name, ()))
        while True:
            options = {option: value for option, value in wanted.items() if option not in refused}
            try:
                response = litellm().completion(
                    messages=[message.model_dump() for message in messages],
                    timeout=self.settings.model_timeout,
                    max_retries=0,
                    **route,
                    **options,
                )
            except OpenAIError as error:
                if not (option := _option_at_fault(error, list(options))):
                    raise
                refused.add(option)
            else:
                self._refused[name] = refused
                return response

    def _format(self, route: Route, reply: type[BaseModel]) -> dict[str, Any]:
        strict = strict_schema(reply)
        if strict or (self.settings.model or "").startswith(_GRAMMAR_SERVERS):
            schema = {
                "name": reply.__name__,
                "strict": bool(strict),
                "schema": strict or grammar_schema(reply),
            }
            return {"response_format": {"type": "json_schema", "json_schema": schema}}
        # These have no JSON mode. litellm would stand in a tool with no fields, which invites an empty reply.
        if re.search("claude|anthropic|bedrock", route["model"]) or "bedrock" in _provider(route["model"]):
            return {}
        return {"response_format": {"type": "json_object"}}

    def _exchange(self, model: str, messages: Sequence[Message], response: Any) -> Exchange:
        if not response.choices:
            raise PassingError(f"The model '{self.settings.model}' sent a response that holds no reply.")
        choice, usage = response.choices[0], getattr(response, "usage", None)
        # JSON can carry half of a surrogate pair, which UTF-8 cannot.
        text = (choice.message.content or "").encode(errors="replace").decode()
        reasoning = getattr(choice.message, "reasoning_content", None) or ""
        # A server that counts nothing must still meet the budget.
        sent = getattr(usage, "prompt_tokens", 0) or estimated_tokens(messages)
        received = getattr(usage, "completion_tokens", 0) or (len(text) + len(reasoning)) // 4
        counted = getattr(getattr(usage, "completion_tokens_details", None), "reasoning_tokens", 0)
        is_at_limit = choice.finish_reason == "length"
        answer = text.rpartition("</think>")[2]
        return Exchange(
            model=model,
            messages=tuple(messages),
            reply=answer[:MAX_REPLY_CHARACTERS],
            cut_off=is_at_limit or len(answer) > MAX_REPLY_CHARACTERS,
            reasoned=bool(reasoning or counted or "think>" in text or (is_at_limit and not text.strip())),
            refusal=quotable(_refusal(choice), self.settings),
            prompt_tokens=sent,
            completion_tokens=received,
            cost=self._cost(model, sent, received, response._hidden_params.get("response_cost")),
        )

    def _cost(self, model: str, sent: int, received: int, listed: float | None) -> float | None:
        if (price := self.settings.model_price) is not None:
            return price * (sent + received) / 1e6
        # litellm gives 0 for a model that its list names without a price.
        return 0.0 if model.startswith(OLLAMA) else listed or None


def _provider(model: str) -> str:
    return model.partition("/")[0] if "/" in model else str(_listing(model).get("litellm_provider"))


def _listing(model: str) -> dict[str, Any]:
    """From litellm's own table: its `get_model_info` asks some servers."""
    parts = model.split("/")
    names = (model, f"{parts[0]}/{parts[-1]}", "/".join(parts[1:]), parts[-1])
    return next((litellm().model_cost[name] for name in names if name in litellm().model_cost), {})


def _reply_tokens(model: str, reasons: bool) -> int:
    listing = _listing(model)
    wanted = REASONING_TOKENS if reasons or listing.get("supports_reasoning") else REPLY_TOKENS
    return min(wanted, int(listing.get("max_output_tokens") or wanted))


def _refusal(choice: Any) -> str:
    message = choice.message
    if choice.finish_reason == "content_filter":
        return str(
            getattr(message, "refusal", None) or message.content or "its content filter stopped the reply"
        )
    return str(getattr(message, "refusal", None) or "")


def _option_at_fault(error: Exception, sent: Sequence[str]) -> str | None:
    """The option to do without. Servers word their refusals in too many ways to list, so each gets a turn."""
    text = str(error)
    if "response_format" in sent and _ABOUT_FORMAT.search(text) and status_of(error) != 429:
        return "response_format"
    if status_of(error) not in (400, 422) or is_unknown_model(error):
        return None
    suspects = ["max_tokens"] if _ABOUT_LENGTH.search(text) else []
    return next((option for option in (*suspects, "response_format", "max_tokens") if option in sent), None)
