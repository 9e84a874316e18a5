"""Each way in which a call to a model fails, as one clear line that holds no key."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from urllib.parse import unquote

from httpx import HTTPStatusError

from foam_agent.errors import FoamAgentError, PassingError, RefusedError
from foam_agent.reading.model.routes import basic_login
from foam_agent.settings import Settings
from foam_agent.settings.addresses import split_login, without_secrets

MAX_WAIT_SECONDS = 600

_NO_SUCH_MODEL = re.compile(
    r"model_not_found|(invalid|unknown|unsupported|not a valid) model|no such model|access (to )?model"
    r"|model \S+ (is not |not |does not )(found|exist)|model not exist|model identifier is invalid",
    re.IGNORECASE,
)
_NO_KEY = re.compile(r"missing.{0,30}(key|credentials)|api.?key.{0,40}(must be set|not valid)", re.IGNORECASE)


class BusyError(PassingError):
    """The server has said how long to stay away."""

    def __init__(self, message: str, seconds: float = 0) -> None:
        super().__init__(message)
        self.seconds = seconds


def status_of(error: Exception) -> int:
    """The server's own status where there is one: litellm reports some under another."""
    answered = (cause.response.status_code for cause in _causes(error) if isinstance(cause, HTTPStatusError))
    return next(answered, int(getattr(error, "status_code", 500)))


def is_unknown_model(error: Exception) -> bool:
    return status_of(error) in (404, 405) or bool(_NO_SUCH_MODEL.search(str(error)))


def explained(error: Exception, settings: Settings) -> FoamAgentError:
    model, status, base = settings.model, status_of(error), settings.api_base
    where = f"the model endpoint at {without_secrets(base)}" if base else f"the provider of {model}"
    plain = re.sub(r"litellm\.\w+: |\w+(Exception|Error)( -|:) ", "", str(error).partition("Traceback (")[0])
    said = f"It said: {quotable(plain, settings)}"
    if {type(cause).__name__ for cause in _causes(error)} & {"ConnectError", "ConnectTimeout"}:
        return FoamAgentError(f"Cannot connect to {where}. Check that it is up, and --api-base.")
    if status == 401 or (status != 403 and _NO_KEY.search(str(error))):
        advice = "Set FOAM_AGENT_API_KEY" + (", or give the login in FOAM_AGENT_API_BASE" if base else "")
        return RefusedError(f"The key is missing or was refused by {where}. {advice}. {said}")
    if status == 403:
        return RefusedError(f"Access to the model '{model}' is denied by {where}. {said}")
    if is_unknown_model(error):
        return RefusedError(
            f"The model '{model}' is unknown to {where}. Check --model and --api-base. {said}"
        )
    if status == 408:
        return PassingError(f"No reply from {where} within {settings.model_timeout:g} s.")
    if (status not in (409, 429) and status < 500) or "insufficient_quota" in str(error):
        return FoamAgentError(f"Error {status} from {where}. {said}")
    if (seconds := _retry_after(error)) <= 0:
        return PassingError(f"Error {status} from {where}. {said}")
    if seconds > MAX_WAIT_SECONDS:
        return FoamAgentError(
            f"Error {status} from {where}, which asks for a wait of {seconds / 60:.0f} minutes. "
            f"Resume the run then. {said}"
        )
    return BusyError(
        f"Error {status} from {where}, which asks for a wait of {seconds:.0f} s. {said}", seconds
    )


def quotable(text: str, settings: Settings) -> str:
    """A server's words as one short line, without any key or login that they repeat."""
    secrets = [value for name, value in os.environ.items() if re.search("KEY|TOKEN|SECRET", name)]
    secrets = [secret for secret in secrets if len(secret) >= 8]
    if settings.api_key:
        secrets.append(settings.api_key.get_secret_value().strip())
    if login := split_login(settings.api_base or "")[1]:
        password = login.partition(":")[2] or login
        secrets += [password, unquote(password), basic_login(login)]
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = text.replace(secret, "***")
    return "".join(filter(str.isprintable, " ".join(text.split())))[:400]


def _retry_after(error: Exception) -> float:
    """`Retry-After` is a number of seconds or a date. OpenAI and Azure also send milliseconds."""
    for cause in _causes(error):
        headers = getattr(getattr(cause, "response", None), "headers", None) or {}
        for name, seconds in (("retry-after-ms", 1e-3), ("retry-after", 1.0)):
            if re.fullmatch(r"\d{1,12}(\.\d+)?", text := headers.get(name, "")):
                return float(text) * seconds
        with suppress(ValueError, OverflowError):
            return float(parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    return 0


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
