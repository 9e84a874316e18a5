"""Something that a check saw, in the one form that the Reviewer, the summary and the record share."""

from collections.abc import Iterable
from typing import Literal, get_args

from pydantic import BaseModel

Severity = Literal["error", "doubt", "warning"]
"""An error goes to the Reviewer. A doubt lets the run finish, with exit code 3. A warning is only shown."""

Symptom = Literal[
    "syntax", "missing_file", "missing_entry", "patch_name", "boundary_type", "dimensions",
    "solver_or_script", "mesh", "divergence", "time_out", "requirement", "physics", "incomplete",
    "installation", "other",
]  # fmt: skip


class Finding(BaseModel, frozen=True):
    code: str
    """The exact fault, in snake case, such as `missing_patch_field`. Repair handlers are keyed on it."""
    symptom: Symptom
    severity: Severity = "error"
    message: str
    """One sentence that an engineer can act on."""
    file: str | None = None
    """The case file at fault, as `Case` names it."""
    entry: str | None = None
    subject: str | None = None
    """The word at fault: a patch, keyword, type or application."""
    choices: tuple[str, ...] = ()
    """What would be valid in the subject's place."""
    log: str | None = None
    excerpt: str = ""
    """A bounded part of that log."""


def doubt(
    code: str,
    message: str,
    file: str | None = None,
    subject: str | None = None,
    *,
    symptom: Symptom = "physics",
    entry: str | None = None,
    cure: str | None = None,
) -> Finding:
    """`cure` is the one right value, where the evidence leaves no other."""
    place = {"file": file, "entry": entry, "subject": subject, "choices": (cure,) if cure else ()}
    return Finding(code=code, symptom=symptom, severity="doubt", message=message).model_copy(update=place)


def errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: get_args(Severity).index(finding.severity))


UNCONFINED = Finding(
    code="script_not_confined",
    symptom="installation",
    severity="warning",
    message="bubblewrap does not work on this machine, so a model's script ran with no keys and with limits "
    "on time and memory, but could reach the network and the user's files.",
)
