"""Changes to a case, as data. Nothing alters a case in any other way, so its record can rebuild it."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from foam_agent.errors import RefusedError
from foam_agent.files import write_atomically
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.dictionary import Dictionary, EntryError, encode

ASSUMED = "Assumed: "
"""Starts the reason of a change whose value we chose. The ledger lists those as assumptions."""
GUESSED = f"{ASSUMED}(a guess) "
"""An assumption that decides the flow. In a user's own case it leaves the result in doubt."""
RELAXED = "Relaxed: "
"""Starts the reason of a change that overrules a stated numerical setting, to keep the run stable."""


class Edit(BaseModel, frozen=True):
    """Set one entry, or remove it if `value` is null."""

    kind: Literal["edit"] = "edit"
    file: str
    entry: str
    value: str | None
    reason: str


class NewFile(BaseModel, frozen=True):
    """Write a whole file, or remove it if `text` is null."""

    kind: Literal["file"] = "file"
    file: str
    text: str | None
    reason: str


class CopiedFile(BaseModel, frozen=True):
    """Bring in a file too large for the record, such as a user's mesh. No reasoner may return one."""

    kind: Literal["copy"] = "copy"
    file: str
    source: Path
    """Relative to the folder that holds the case."""
    reason: str


Change = Annotated[Edit | NewFile | CopiedFile, Field(discriminator="kind")]


def apply_changes(case: Case, changes: Iterable[Change]) -> list[Change]:
    """Apply all the changes or, if one is malformed, none. Returns those that made a difference."""
    texts: dict[str, str | None] = {}
    effective: list[Change] = []
    for change in changes:
        if not case.path(change.file).resolve().is_relative_to(case.root.resolve()):
            raise RefusedError(f"'{change.file}' leads out of the case")
        if isinstance(change, CopiedFile):
            effective.append(change)
            continue
        if change.file not in texts:
            texts[change.file] = case.text(change.file) if case.has(change.file) else None
        text = edited(texts[change.file], change) if isinstance(change, Edit) else change.text
        if text != texts[change.file]:
            texts[change.file] = text
            effective.append(change)
    for file in {change.file for change in effective} & texts.keys():
        _write(case.path(file), texts[file])
    for copied in (change for change in effective if isinstance(change, CopiedFile)):
        case.path(copied.file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(case.root.parent / copied.source, case.path(copied.file))
    return effective


def edited(text: str | None, edit: Edit) -> str:
    if text is None:
        raise EntryError(f"{edit.file} does not exist, so '{edit.entry}' cannot be edited")
    dictionary = Dictionary.parse(text, edit.file)
    return (
        dictionary.remove(edit.entry) if edit.value is None else dictionary.set(edit.entry, edit.value)
    ).text


def _write(path: Path, text: str | None) -> None:
    if text is None or path.suffix == ".gz":
        path.unlink(missing_ok=True)
    if text is not None:
        plain = path.with_name(path.name.removesuffix(".gz"))
        write_atomically(plain, encode(text))
        if text.startswith("#!"):
            plain.chmod(0o755)


def header(file: str, foam_class: str = "dictionary") -> str:
    """The `FoamFile` entry that a new file starts with."""
    entries = {"version": "2.0", "format": "ascii", "class": foam_class, "object": file.rpartition("/")[2]}
    return "FoamFile\n{\n" + "".join(f"    {key:<11} {value};\n" for key, value in entries.items()) + "}\n"
