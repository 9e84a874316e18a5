"""The forms in which a model answers. Their docstrings are shown to it."""

import re
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from foam_agent.knowledge.tutorial import Statistics
from foam_agent.openfoam.changes import Change, Edit, NewFile, Reason, header
from foam_agent.openfoam.script import Script
from foam_agent.protocols import FileTask


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, coerce_numbers_to_str=True)


class EntryEdit(Reply):
    file: str
    entry: str
    """Keys joined by /, as in boundaryField/inlet/value or divSchemes/div(phi,U). List items go by name or
    position: boundary/inlet/type, vertices/3, blocks/0/cells, regions/0/box. Missing keys are added."""
    value: str | None
    """OpenFOAM text without the final semicolon; `{ ... }` replaces a whole sub-dictionary; null removes."""
    reason: str


class WholeFile(Reply):
    file: str
    text: str | None
    """Null removes the file. A field needs its FoamFile header, which names its class."""
    reason: str

    def change(self) -> NewFile:
        """Models are shown files without their headers, so they often write one without."""
        text = self.text
        if text and "FoamFile" not in text and not text.startswith("#!"):
            text = f"{header(self.file, _foam_class(self.file, text))}\n{text}"
        return NewFile(file=self.file, text=text, reason=_reason(self.reason))


def _foam_class(file: str, text: str) -> str:
    if not (field := re.search(r"\binternalField\s+uniform\s*(\([^()]*\))?", text)):
        return "dictionary"
    rank = {3: "Vector", 6: "SymmTensor", 9: "Tensor"}.get(len((field[1] or "").strip("()").split()))
    return f"{'point' if '/point' in file else 'vol'}{rank or 'Scalar'}Field"


def _reason(given: str) -> Reason:
    """A model may mark a value as its own choice. Only code can tell that one was requested or relaxed."""
    reason = Reason.read(given)
    return reason if reason.is_assumed else Reason(reason.text)


class WholeFiles(Reply):
    files: tuple[WholeFile, ...] = ()

    def changes(self) -> list[Change]:
        return [file.change() for file in self.files]


class Writing(WholeFiles):
    edits: tuple[EntryEdit, ...] = ()

    def changes(self) -> list[Change]:
        edits = (Edit(**dict(edit) | {"reason": _reason(edit.reason)}) for edit in self.edits)
        return [*super().changes(), *edits]


class Diagnosis(Reply):
    diagnosis: str
    """The root cause and its evidence, in a few sentences."""
    repairable: bool = True
    """False if no change to the case can help without altering what the user asked for."""


class RepairPlan(Reply):
    files: tuple[FileTask, ...]


class Rewrite(Writing):
    script: Script | None = None
    """All the steps of Allrun, only if they must change."""

    def changes(self) -> list[Change]:
        script = [self.script.as_change("The Reviewer changed the steps")] if self.script else []
        return [*super().changes(), *script]


class Refusable(Reply):
    refusal: str | None = None
    """Null, or one sentence for the user on why this cannot be simulated."""


def classification_reply(statistics: Statistics) -> type[Refusable]:
    """The four fields, restricted to the values that occur in the installed tutorials."""
    one_of: Any = Literal
    return create_model(
        "Classification",
        __base__=Refusable,
        case_name=(str, Field(description="A short identifier in camelCase.")),
        case_domain=(one_of[statistics.domains], ...),
        case_category=(one_of[statistics.categories], ...),
        case_solver=(one_of[statistics.solvers], ...),
    )
