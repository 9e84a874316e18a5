"""Writing files so that a reader, or a crash, never meets half of one, and sizing them up unread."""

import csv
import gzip
import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

_BEST_COMPRESSION = 1032


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        draft.write_bytes(content)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def is_larger(path: Path, limit: int) -> bool:
    """Whether the file, once unpacked, has more bytes than that. Nothing is held in memory."""
    size = path.stat().st_size
    if path.suffix.lower() != ".gz" or size * _BEST_COMPRESSION <= limit:
        return size > limit
    with gzip.open(path) as file:
        while file.tell() <= limit and file.read(1 << 20):
            pass
        return file.tell() > limit


def write_csv(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    table = io.StringIO()
    writer = csv.writer(table)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines: list[Sequence[object]] = [columns, *([row.get(column) for column in columns] for row in rows)]
    for cells in lines:
        writer.writerow(
            f"'{cell}" if str(cell)[:1] in tuple("=+-@\t\r") and isinstance(cell, str) else cell
            for cell in cells
        )
    write_atomically(path, table.getvalue().encode(errors="replace"))
