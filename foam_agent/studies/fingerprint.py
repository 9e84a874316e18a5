"""Tells whether the case or mesh that a study began with is still the same."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from foam_agent.runs.folder import RunFolder


def fingerprint(source: Path) -> str:
    """Of a mesh, or of the inputs of a case or a run. Results and logs do not count."""
    digest = hashlib.sha256()
    for path in sorted(_inputs(source)):
        with path.open("rb") as file:
            digest.update(
                os.fsencode(path.relative_to(source)) + hashlib.file_digest(file, "sha256").digest()
            )
    return digest.hexdigest()[:16]


def _inputs(source: Path) -> Iterator[Path]:
    run = RunFolder(root=source)
    case = run.case if run.record_file.is_file() else source
    fields = "0.orig" if (case / "0.orig").is_dir() else "0"
    is_case = (case / "system").is_dir()
    for part in [case / name for name in ("system", "constant", "Allrun", fields)] if is_case else [source]:
        yield from filter(Path.is_file, part.rglob("*") if part.is_dir() else [part])
