"""OpenFOAM's error messages and warnings, as findings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from foam_agent.checks.findings import Finding, Symptom
from foam_agent.checks.logs import Log
from foam_agent.checks.reading import case_file
from foam_agent.openfoam.case import CONTROL_DICT, Case


class Known(NamedTuple):
    """The groups `subject` and `place` of the pattern give the word at fault and its dictionary."""

    code: str
    symptom: Symptom
    pattern: str


_KNOWN = (
    Known("missing_patch_field", "patch_name", r"Cannot find patchField entry for (?P<subject>\S+)"),
    Known(
        "missing_entry",
        "missing_entry",
        r"(?:[Ee]ntry|[Kk]eyword) '?(?P<subject>\S+?)'? (?:not found|is undefined|: missing.*?) "
        r"in dictionary \"?(?P<place>[^\s\"]+)",
    ),
    Known("missing_entry", "missing_entry", r"Essential entry '(?P<subject>\w+)' missing"),
    Known("missing_reference", "missing_entry", r"Unable to set reference cell for field (?P<subject>\S+)"),
    Known("missing_reference", "missing_entry", r"Illegal master cellID"),
    Known("missing_mesh", "mesh", r"[Cc]annot find file \"points\"|cannot find file \S*polyMesh/"),
    Known("missing_file", "missing_file", r"[Cc]annot (?:find|open) (?:include )?file \"(?P<path>[^\"]+)\""),
    Known("unknown_name", "boundary_type", r"Unknown patchField type (?P<subject>\S+)"),
    Known("unknown_thermo", "syntax", r"^Unknown \w*[tT]hermo\w* type$"),
    Known("unknown_name", "syntax", r"Unknown (?:[\w-]+ )*?type (?P<subject>\S+)"),
    Known("unknown_name", "syntax", r"Unknown (?:[\w-]+ )*?(?:scheme|model|\w+Model) (?P<subject>\S+)"),
    Known("unknown_name", "syntax", r"(?P<switch>true/false).* found (?P<subject>\w+)"),
    Known("unknown_name", "syntax", r"(?P<subject>\S+) is not in enumeration"),
    Known("patch_not_constraint", "boundary_type", r"not constraint type '\w+'\s+for patch (?P<subject>\S+)"),
    Known("field_not_constraint", "boundary_type", r"inconsistent patch and patchField types"),
    Known("patch_not_wall", "boundary_type", r"Patch type for patch (?P<subject>\S+) must be wall"),
    Known("wrong_dimensions", "dimensions", r"do not match the \w+ dimensions (?P<subject>\[.*?\])?"),
    Known("incompatible_dimensions", "dimensions", r"(?i:incompatible|different) dimensions"),
    Known("inside_out_block", "mesh", r"inside-out|has inward-pointing faces"),
    Known("closed_outlet", "boundary_type", r"Continuity error cannot be removed"),
    Known("decomposition_mismatch", "solver_or_script", r"Wrong number of domain divisions"),
    Known("already_decomposed", "solver_or_script", r"Case is already decomposed"),
    Known("rank_mismatch", "solver_or_script", r"number of processor directories|processors but job"),
    Known("diverged", "divergence", r"Negative initial temperature|Maximum number of iterations exceeded"),
    Known("bad_header", "syntax", r"while reading header|class name \w+ expected (?P<subject>\w+)"),
    Known("field_size", "mesh", r"[Ss]ize \d+ is not equal to the (?:given value|expected length)"),
    Known("interval_under_a_step", "syntax", r"writeInterval < 1"),
    Known("syntax_error", "syntax", r"keyword 'uniform'"),
    Known("syntax_error", "syntax", r"excess tokens|rong token type|ill defined|xpected a? ?'|Unexpected"),
)  # fmt: skip
_SWITCHES = ("true", "false", "on", "off", "yes", "no")
_PLACE = re.compile(r"^file: (.+?)(?: (?:at|from) line \d+.*)?$", re.MULTILINE)
_CHOICES = re.compile(r"(?:Valid [^:\n]*:|in enumeration:)\s*\d*\s*\(([^()]*)\)")
_TRAILER = re.compile(r"^\s*(?:From |file: |Valid |FOAM (?:exiting|aborting|parallel))", re.MULTILINE)
_FAILED_FUNCTION = re.compile(r"--> (?:while )?(?:loading|executing|writing|\w+\(\)) function object '(\S+)'")
_NO_SUCH_PATCH = re.compile(r"Cannot find any patch (?:or group )?names matching (\S+)")


def error_finding(case: Case, log: Log, name: str) -> Finding:
    """The fault that a log's FOAM FATAL message or crash describes."""
    evidence = {"log": name, "excerpt": log.excerpt}
    if "sigHandler" in log.error[0]:
        return _crash(log, name).model_copy(update=evidence)
    return _described(case, "\n".join(log.error[1:]), log.application or name).model_copy(update=evidence)


def warning_findings(case: Case, log: Log, name: str) -> Iterator[Finding]:
    """Function objects fail with only a warning, and leave zeros or no output behind."""
    for warning in log.warnings:
        text = "\n".join(warning[1:])
        evidence = {"log": name, "excerpt": text[:2000]}
        if failed := _FAILED_FUNCTION.search(text):
            cause = _described(case, text, f"The function object '{failed[1]}'")
            placed = {} if cause.file else {"file": CONTROL_DICT, "entry": f"functions/{failed[1]}"}
            renamed = {"code": "function_failed"} if cause.code == "fatal_error" else {}
            yield cause.model_copy(update=evidence | placed | renamed)
        elif missing := _NO_SUCH_PATCH.search(text):
            message = f"{log.application or name} found no patch named {missing[1]}."
            yield Finding(
                code="no_such_patch",
                symptom="patch_name",
                severity="warning",
                message=message,
                subject=missing[1],
            ).model_copy(update=evidence)


def split_place(case: Case, place: str) -> tuple[str | None, str | None]:
    """A file and an entry, from OpenFOAM's scoped name for them. Some versions join the keys with dots."""
    name = case_file(case, place.strip('"'))
    ends = [match.start() for match in re.finditer(r"[/.]|$", name) if match.start()]
    for end in reversed(ends):
        if (
            ".." not in name[:end]
            and not name.startswith("/")
            and len(name[:end]) < 200
            and case.has(name[:end])
        ):
            entry = name[end + 1 :]
            return name[:end], (entry.replace(".", "/") if name[end : end + 1] == "." else entry) or None
    return None, None


def _described(case: Case, text: str, who: str) -> Finding:
    said = " ".join(_TRAILER.split(text)[0].split())[:400].replace(f"{case.root.resolve()}/", "")
    matches = ((known, re.search(known.pattern, said)) for known in _KNOWN)
    known, match = next((pair for pair in matches if pair[1]), (Known("fatal_error", "other", ""), None))
    groups = match.groupdict() if match else {}
    located = _PLACE.search(text)
    file, entry = split_place(case, groups.get("place") or (located[1] if located else ""))
    if path := groups.get("path"):
        file, entry = case_file(case, path), None
    choices = _CHOICES.search(text)
    where = f" ({file}{f', {entry}' if entry else ''})" if file and file not in said else ""
    return Finding(
        code=known.code,
        symptom=known.symptom,
        message=f"{who} stopped: {said.rstrip('.')}{where}.",
        file=file,
        entry=entry,
        subject=groups.get("subject"),
        choices=tuple(choices[1].split()) if choices else _SWITCHES * ("switch" in groups),
    )


def _crash(log: Log, name: str) -> Finding:
    who = log.application or name
    if "sigFpe" not in log.error[0]:
        return Finding(code="crashed", symptom="other", message=f"{who} crashed with a segmentation fault.")
    if log.steps > 1 or log.residuals:
        courant = f", with the Courant number at {log.courant.last:.3g}" if log.courant.count else ""
        message = f"{who} diverged: a floating point exception at time {log.time or 0:g}{courant}."
        return Finding(code="diverged", symptom="divergence", message=message)
    message = f"{who} hit a floating point exception before it solved anything: look for a value of zero."
    return Finding(code="floating_point", symptom="physics", message=message)
