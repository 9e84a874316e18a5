"""What the readers of a user's meshes and CAD files share."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from foam_agent.errors import RefusedError
from foam_agent.files import is_larger

MAX_BYTES = 2 * 2**30


def as_word(name: str) -> str:
    """A name that OpenFOAM takes for a patch."""
    word = re.sub(r"[^\w-]+", "_", name.strip(), flags=re.ASCII)
    return word if re.match(r"[A-Za-z]", word) else f"patch_{word}"


def refuse(path: Path, cause: str) -> NoReturn:
    raise RefusedError(f"The mesh {path.name} cannot be used: {cause.rstrip('.')}.")


def read_bytes(path: Path, most: int = -1) -> bytes:
    with _reading(path), gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        return file.read(most)


def refuse_if_large(path: Path) -> None:
    with _reading(path):
        if is_larger(path, MAX_BYTES):
            refuse(path, f"it is larger than the limit of {MAX_BYTES // 2**30} GB")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        refuse(path, f"it cannot be read ({error})")
