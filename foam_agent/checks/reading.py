"""Turning a file that cannot be read into a finding, so that one broken file does not end all checking."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from gzip import BadGzipFile

from foam_agent.checks.findings import Finding
from foam_agent.openfoam.arrays import DamagedFileError
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.syntax import DictionaryError

UNREADABLE = (DictionaryError, DamagedFileError, BadGzipFile, EOFError, zlib.error)


def case_file(case: Case, path: str) -> str:
    """The name that `Case` has for a path that a log or an error gives, perhaps in a copy of the case."""
    path = path.removeprefix(f"{case.root.resolve()}/").removeprefix(f"{case.root}/")
    parts = path.removesuffix(".gz").split("/")
    first = next((i for i, part in enumerate(parts) if part in ("system", "constant", "0", "0.orig")), 0)
    return "/".join(parts[first:]).replace("0.orig/", "0/", 1)


def unreadable(case: Case, error: Exception) -> Finding:
    if isinstance(error, DictionaryError):
        file = case_file(case, error.file)
        message = f"{file}, line {error.line}: {error.problem}."
        return Finding(code="syntax_error", symptom="syntax", message=message, file=file)
    message = str(error).replace(f"{case.root}/", "")
    return Finding(code="damaged_file", symptom="syntax", message=f"A file is damaged: {message}.")


def gather(case: Case, *checks: Callable[[], Iterable[Finding]]) -> list[Finding]:
    """What the checks find, each fault once."""
    return distinct(finding for check in checks for finding in _guarded(case, check))


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    first: dict[tuple[str | None, ...], Finding] = {}
    for finding in findings:
        first.setdefault((finding.code, finding.file, finding.entry, finding.subject), finding)
    return list(first.values())


def _guarded(case: Case, check: Callable[[], Iterable[Finding]]) -> Iterator[Finding]:
    try:
        yield from check()
    except UNREADABLE as error:
        yield unreadable(case, error)
