"""A request as people type or save it."""

import unicodedata
from pathlib import Path

from foam_agent.errors import RefusedError

MAX_REQUEST_CHARACTERS = 20_000

# What text copied from a web page or a word processor brings along unseen.
_UNSEEN = str.maketrans("\u00a0", " ", "\ufeff\u200b\u00ad")


def clean_request(text: str) -> str:
    if len(text) > MAX_REQUEST_CHARACTERS:
        raise RefusedError(f"The request is longer than the limit of {MAX_REQUEST_CHARACTERS:,} characters")
    if "\0" in text or any("\ud800" <= character <= "\udfff" for character in text):
        raise RefusedError("The request is not UTF-8 text. Save it as UTF-8.")
    lines = unicodedata.normalize("NFC", text).translate(_UNSEEN).splitlines()
    if not (request := "\n".join(lines).strip()):
        raise RefusedError(
            'The request is empty. Describe a flow, such as "laminar flow in a channel at Re = 50".'
        )
    return request


def read_request(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
            return clean_request(file.read(MAX_REQUEST_CHARACTERS + 1))
    except OSError as error:
        raise RefusedError(f"Cannot read the request in {path}: {error.strerror}") from error
