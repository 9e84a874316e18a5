"""A bounded part of a file or of a folder's list."""

import gzip
import io
import zlib
from pathlib import Path

from foam_agent.errors import RefusedError
from foam_agent.interfaces.mcp.workspace import inside
from foam_agent.openfoam.case import existing

MAX_BYTES = 16_000
_MAX_NAMES = 200


def read(root: Path, names: list[str], offset: int) -> str:
    """The first of the names that exists under `root`."""
    for name in names:
        if (path := inside(root, name)).is_dir():
            return _listing(path)
        if file := existing(path):
            return _part(inside(root, file), offset)
    raise RefusedError(f"There is no {names[-1]}. Read its folder to see what there is.")


def _listing(folder: Path) -> str:
    names = sorted(f"{path.name}/" if path.is_dir() else path.name for path in folder.iterdir())
    more = [f"[and {len(names) - _MAX_NAMES} more]"] if len(names) > _MAX_NAMES else []
    return "\n".join(names[:_MAX_NAMES] + more) or "[an empty folder]"


def _part(path: Path, offset: int) -> str:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            size = file.seek(0, io.SEEK_END)
            start = file.seek(min(offset, size) if offset >= 0 else max(size + offset, 0))
            content = file.read(MAX_BYTES)
    except (EOFError, zlib.error) as error:
        raise RefusedError(f"{path.name} is damaged") from error
    text, binary, _ = content.partition(b"\0")
    shown, end = text.decode(errors="replace"), start + len(content)
    if binary:
        return f"{shown[:1500]}\n[binary data follows; the file has {size} bytes]"
    if start == 0 and end == size:
        return shown or "[an empty file]"
    return f"{shown}\n[bytes {start} to {end} of {size}. Give `offset` for another part.]"
