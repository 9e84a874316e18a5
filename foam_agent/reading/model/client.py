"""Ask a model for typed replies, within a budget, and never twice for the same thing."""

import hashlib
import json
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import BaseModel, ValidationError

from foam_agent.errors import FoamAgentError, RefusedError
from foam_agent.files import write_atomically
from foam_agent.reading.model.budget import tokens_left
from foam_agent.reading.model.endpoint import Endpoint, estimated_tokens
from foam_agent.reading.model.failures import MAX_WAIT_SECONDS, BusyError, quotable
from foam_agent.reading.model.schemas import outline
from foam_agent.reading.usage import Exchange, Message, Usage, saved_exchanges
from foam_agent.settings import Settings

ATTEMPTS = 3
_ECHOED_CHARACTERS = 12_000
_NOT_BEFORE = "not-before"

Reply = TypeVar("Reply", bound=BaseModel)


class InvalidReplyError(FoamAgentError):
    """The model did not answer in the form asked for."""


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
        template: str,
        schema: type[Reply],
        /,
        *,
        objection: Callable[[Reply], str] | None = None,
        **variables: object,
    ) -> Reply:
        """Fill in `prompts/<template>.jinja`, and return the model's valid reply.

        `objection` says what is wrong with a valid reply, if anything. The model gets one chance to mend
        that; its next valid reply is returned as it is, for the pipeline's own checks to judge.
        """
        opening = [
            self._message("system", "system", name=schema.__name__, outline=outline(schema)),
            self._message("user", template, **variables),
        ]
        digest = hashlib.sha256("".join(message.content for message in opening).encode()).hexdigest()
        stem = f"{template}-{digest[:16]}"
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
            f"The model gave no valid {schema.__name__} in {ATTEMPTS} attempts "
            f"({quotable(problem, self.settings)}). "
            "Try a stronger model."
        )

    def _message(self, role: str, template: str, /, **variables: object) -> Message:
        text = self._prompts.get_template(f"{template}.jinja").render(variables)
        # Case files may hold bytes that are not UTF-8, which JSON cannot carry.
        return Message(role=role, content=text.strip().encode(errors="replace").decode())

    def _exchange(self, path: Path, messages: Sequence[Message], schema: type[BaseModel]) -> Exchange:
        if path.is_file():
            return Exchange.model_validate_json(path.read_bytes())
        earlier = saved_exchanges(self.exchanges)
        left = tokens_left(earlier, estimated_tokens(messages), self.settings)
        self._wait_as_asked()
        if self._before_call:
            self._before_call()
        try:
            reasons = any(each.reasoned for each in earlier)
            exchange = self._endpoint.complete(messages, schema, tokens_left=left, reasons=reasons)
        except BusyError as busy:
            write_atomically(self.exchanges / _NOT_BEFORE, str(time.time() + busy.seconds).encode())
            raise
        write_atomically(path, exchange.model_dump_json(indent=1).encode())
        if exchange.refusal:
            raise RefusedError(f"The model declined to answer: {exchange.refusal}")
        return exchange

    def _wait_as_asked(self) -> None:
        """The time is kept on disk, because a retried task or a resumed run has a new client."""
        if (note := self.exchanges / _NOT_BEFORE).is_file():
            time.sleep(min(max(float(note.read_text()) - time.time(), 0), MAX_WAIT_SECONDS))
            note.unlink(missing_ok=True)


def _parsed(exchange: Exchange, schema: type[Reply]) -> Reply:
    if exchange.refusal:
        raise InvalidReplyError("it declined to answer")
    if exchange.cut_off and exchange.reasoned:
        raise InvalidReplyError(
            "its reasoning used up the size limit, so it must reason less and then answer"
        )
    if exchange.cut_off:
        raise InvalidReplyError("it was cut off at the size limit, so it must be much shorter")
    # Without structured output, the object may come after reasoning, in a code fence or before a remark.
    text = exchange.reply.rpartition("</think>")[2]
    start = re.search(r'\{\s*["}]', text)
    if not start:
        raise InvalidReplyError(f"it is not a JSON object, but says: {text.strip()[:300] or 'nothing'}")
    try:
        found, _ = json.JSONDecoder(strict=False, object_pairs_hook=_object).raw_decode(text, start.start())
    except (ValueError, RecursionError) as error:
        raise InvalidReplyError(f"it is not a JSON object: {error}") from error
    if found and not found.keys() & schema.model_fields.keys():
        raise InvalidReplyError(f"it has none of the fields {', '.join(schema.model_fields)}")
    try:
        # Where no server enforces the type, a misnamed field would otherwise be lost in silence.
        return schema.model_validate_json(json.dumps(found), extra="forbid")
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg'][:200]}" for fault in error.errors()[:8])
        raise InvalidReplyError("; ".join(faults)) from error


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise InvalidReplyError(f"it has two values for the key '{key[:70]}' in one object")
    return found
