"""The URL of a model's server, which may hold a login."""

import re
from typing import Annotated

from pydantic import Field

# Up to the last @, because people paste passwords that hold @, / or # unescaped. One after a / is the path's.
_LOGIN = re.compile(r"^(\s*[A-Za-z]+://)?(.*[^/])@", re.DOTALL)

_NO_SECRET = r"^([^@?#]|/@)*(\?api-version=[\w.-]*)?$"

ModelUrl = Annotated[str, Field(json_schema_extra={"pattern": _NO_SECRET})]
"""A flow's parameter. Prefect stores those of a deployment's run, so its server refuses one with a login."""


def split_login(url: str) -> tuple[str, str]:
    """The URL without its `user:password`, and that login as it was written, which may be empty."""
    found = _LOGIN.match(url)
    return (f"{found[1] or ''}{url[found.end() :]}".strip(), found[2]) if found else (url.strip(), "")


def without_secrets(url: str) -> str:
    """As it may be stored or shown. A query can hold a key too, so only Azure's `api-version` stays."""
    address, _, query = split_login(url)[0].partition("#")[0].partition("?")
    kept = [item for item in query.split("&") if item.startswith("api-version=")]
    return "?".join([address, *kept[:1]])
