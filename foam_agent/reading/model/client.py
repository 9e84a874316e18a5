"""Ask a model for typed replies, within a budget, and never twice for the same thing."""

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import BaseModel, ValidationError

from foam_agent.errors import FoamAgentError
from foam_agent.files import write_atomically
from foam_agent.reading.model.endpoint import Endpoint, estimated_tokens
from foam_agent.reading.model.schemas import outline
from foam_agent.reading.usage import Exchange, Message, Usage
from foam_agent.settings import Settings

ATTEMPTS = 3
_ECHOED_CHARACTERS = 12_000

Reply = TypeVar("Reply", bound=BaseModel)


class InvalidReplyError(FoamAgentError):
    """The model did not answer in the form asked for."""


class BudgetError(FoamAgentError):
    """The run has spent the tokens or the money that it was allowed."""


class ModelClient:
    """`before_call` runs before each real call."""

    def __init__(
        self, settings: Settings, exchanges: Path, *, before_call: Callable[[], None] | None = None
    ) -> None:
        self.settings, self.exchanges = settings, exchanges
        self._before_call = before_call
        self._endpoint = Endpoint(settings)
        self._prompts = Environment(
            loader=PackageLoader("foam_agent.reading", "prompts"),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )

    @property
    def usage(self) -> Usage:
        return Usage.of(self.exchanges)

    def ask(
        self,
        template_name: str,
        schema: type[Reply],
        *,
        objection: Callable[[Reply], str] | None = None,
        **variables: object,
    ) -> Reply:
        """Fill in `prompts/<template_name>.jinja`, and return the model's valid reply.

        `objection` says what is wrong with a valid reply, if anything. The model gets one chance to mend
        that; its next valid reply is returned as it is, for the pipeline's own checks to judge.
        """
        name = template_name.removesuffix(".jinja")
        opening = [
            self._message("system", "system", name=schema.__name__, outline=outline(schema)),
            self._message("user", name, **variables),
        ]
        digest = hashlib.sha256("".join(message.content for message in opening).encode()).hexdigest()
        stem = f"{name}-{digest[:16]}"
        # A resumed run that had used up its attempts gets new ones, perhaps with a better model.
        rounds = len(list(self.exchanges.glob(f"{stem}-*.json"))) // ATTEMPTS + 1
        messages, problem = opening, ""
        for attempt in range(1, rounds * ATTEMPTS + 1):
            exchange = self._exchange(self.exchanges / f"{stem}-{attempt}.json", messages, schema)
            try:
                reply = _parsed(exchange, schema)
            except InvalidReplyError as error:
                problem = str(error)
            else:
                problem = objection(reply) if objection and attempt % ATTEMPTS else ""
                if not problem:
                    return reply
                objection = None
            echo = Message(
                role="assistant", content=exchange.reply[:_ECHOED_CHARACTERS].strip() or "(nothing)"
            )
            messages = [*opening, echo, self._message("user", "retry", name=schema.__name__, problem=problem)]
        raise InvalidReplyError(
            f"The model gave no valid {schema.__name__} in {ATTEMPTS} attempts ({problem[:200]}). "
            "Try a stronger model."
        )

    def _message(self, role: str, template: str, /, **variables: object) -> Message:
        text = self._prompts.get_template(f"{template}.jinja").render(variables)
        # Case files may hold bytes that are not UTF-8, which JSON cannot carry.
        return Message(role=role, content=text.strip().encode(errors="replace").decode())

    def _exchange(self, path: Path, messages: Sequence[Message], schema: type[BaseModel]) -> Exchange:
        if path.is_file():
            return Exchange.model_validate_json(path.read_bytes())
        self._require_budget(estimated_tokens(messages))
        if self._before_call:
            self._before_call()
        exchange = self._endpoint.complete(messages, schema)
        write_atomically(path, exchange.model_dump_json(indent=1).encode())
        return exchange

    def _require_budget(self, prompt_tokens: int) -> None:
        usage, settings = self.usage, self.settings
        if usage.tokens + prompt_tokens > settings.max_tokens:
            raise BudgetError(
                f"The next call would pass the budget of {settings.max_tokens:,} tokens "
                f"({usage.tokens:,} are used). Raise FOAM_AGENT_MAX_TOKENS and resume the run."
            )
        if (usage.cost or 0) >= settings.max_cost:
            raise BudgetError(
                f"The budget of ${settings.max_cost:g} is spent. "
                "Raise FOAM_AGENT_MAX_COST and resume the run."
            )


def _parsed(exchange: Exchange, schema: type[Reply]) -> Reply:
    if exchange.cut_off:
        raise InvalidReplyError("it was cut off at the size limit, so it must be much shorter")
    # Without structured output, the object may come after reasoning, in a code fence or before a remark.
    text = exchange.reply.rpartition("</think>")[2]
    start = re.search(r'\{\s*["}]', text)
    try:
        found, _ = json.JSONDecoder(strict=False).raw_decode(text, start.start() if start else 0)
    except (ValueError, RecursionError) as error:
        raise InvalidReplyError(f"it is not a JSON object: {error}") from error
    if isinstance(found, dict) and found and not found.keys() & schema.model_fields.keys():
        raise InvalidReplyError(f"it has none of the fields {', '.join(schema.model_fields)}")
    try:
        return schema.model_validate_json(json.dumps(found))
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg'][:200]}" for fault in error.errors()[:8])
        raise InvalidReplyError("; ".join(faults)) from error
