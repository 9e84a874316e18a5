"""Changes to a case, as data. Nothing alters a case in any other way, so its record can rebuild it."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field, PlainSerializer, computed_field

from foam_agent.errors import RefusedError
from foam_agent.files import write_atomically
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.dictionary import Dictionary, EntryError, encode

Basis = Literal["needed", "requested", "guessed", "assumed", "relaxed"]

_LABELS: dict[Basis, str] = {
    "requested": "Requested: ",
    "guessed": "Assumed: (a guess) ",
    "assumed": "Assumed: ",
    "relaxed": "Relaxed: ",
    "needed": "",
}


@dataclass(frozen=True)
class Reason:
    """Why a change is made. Code looks at `basis`; `text` is for people."""

    text: str
    basis: Basis = "needed"

    @classmethod
    def read(cls, shown: str) -> "Reason":
        """From the form in which a record holds it."""
        basis = next(basis for basis, label in _LABELS.items() if shown.startswith(label))
        return cls(shown.removeprefix(_LABELS[basis]), basis)

    def __str__(self) -> str:
        return _LABELS[self.basis] + self.text

    @property
    def is_assumed(self) -> bool:
        return self.basis in ("assumed", "guessed")


def assumed(text: str) -> Reason:
    """For a value that we chose. The ledger lists it as an assumption."""
    return Reason(text, "assumed")


def guessed(text: str) -> Reason:
    """For an assumption that decides the flow. In a user's own case it leaves the result in doubt."""
    return Reason(text, "guessed")


class _Change(BaseModel, frozen=True):
    reason: Annotated[
        Reason,
        BeforeValidator(lambda given: Reason.read(given) if isinstance(given, str) else given),
        PlainSerializer(str),
    ]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def basis(self) -> Basis:
        return self.reason.basis


class Edit(_Change, frozen=True):
    """Set one entry, or remove it if `value` is null."""

    kind: Literal["edit"] = "edit"
    file: str
    entry: str
    value: str | None


class NewFile(_Change, frozen=True):
    """Write a whole file, or remove it if `text` is null."""

    kind: Literal["file"] = "file"
    file: str
    text: str | None


class CopiedFile(_Change, frozen=True):
    """Bring in a file too large for the record, such as a user's mesh. No reasoner may return one."""

    kind: Literal["copy"] = "copy"
    file: str
    source: Path
    """Relative to the folder that holds the case."""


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
