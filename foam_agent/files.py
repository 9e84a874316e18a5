"""Writing files so that a reader, or a crash, never meets half of one."""

import csv
import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    draft.write_bytes(content)
    if path.exists():
        draft.chmod(path.stat().st_mode)
    draft.replace(path)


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
