"""Dictionary entries that are named outright, and which entries of a file its selected models read."""

import re
from collections.abc import Iterator

from foam_agent.checks.subject import Check, Subject, same
from foam_agent.openfoam import values
from foam_agent.openfoam.expansion import Tree
from foam_agent.problem.ledger import LedgerEntry
from foam_agent.problem.requirements import NamedEntry

NUMERICAL_FILES = ("fvSchemes", "fvSolution")
STEP_ENTRIES = ("deltaT", "adjustTimeStep", "maxCo", "maxAlphaCo", "maxDeltaT")

_TOKEN = re.compile(r"[(){};]|[^\s(){};]+")
_DIMENSIONS = re.compile(r"^(?:[\w.]+\s*)?\[[^\]]*\](?=\s*\S)")


def live_entries(tree: Tree, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each value under its path, but for the coefficients of models that are not selected or not active."""
    if "active" in tree and not values.is_on(str(tree["active"])):
        return
    for key, value in tree.items():
        if isinstance(value, str):
            yield prefix + key, value
        elif key != "FoamFile" and not _is_unselected(key, tree):
            yield from live_entries(value, f"{prefix}{key}/")


def is_numerical(requirement: NamedEntry) -> bool:
    return requirement.file.endswith(NUMERICAL_FILES) or requirement.entry in STEP_ENTRIES


def check_named_entry(requirement: NamedEntry, subject: Subject) -> LedgerEntry:
    check = Check(requirement, requirement.value)
    case, file, entry = subject.case, requirement.file, requirement.entry
    where = f"{file}: {entry}"
    if not case.has(file):
        return check.compared(False, where, "no such file")
    found = case.get(file, entry) or case.dictionary(file).get(entry)
    if found is None or not same_text(found, requirement.value):
        reason = subject.relaxation(file, entry) if is_numerical(requirement) else ""
        return check.entry(
            "relaxed" if reason else "unmet", where, f"{found or 'no such entry'} {reason}".strip()
        )
    tree: str | Tree = case.tree(file)
    for key in entry.split("/"):
        if isinstance(tree, dict) and _is_unselected(key, tree):
            return check.unconfirmed(f"{found}, but {key.removesuffix('Coeffs')} is not selected", where)
        tree = tree.get(key, "") if isinstance(tree, dict) else ""
    return check.compared(True, where, found)


def same_text(first: str, second: str) -> bool:
    """Whether OpenFOAM reads two values alike: `1e-5` and `0.00001`, `on` and `true`."""
    ones, others = (_TOKEN.findall(_DIMENSIONS.sub("", text.strip().rstrip(";"))) for text in (first, second))
    return len(ones) == len(others) and all(map(_same_token, ones, others))


def _same_token(one: str, other: str) -> bool:
    kinds = {values.value_type(one), values.value_type(other)}
    if kinds <= {"label", "scalar"}:
        return same(float(one), float(other), 1e-9)
    if "switch" in kinds and kinds <= {"switch", "label"}:
        return values.is_on(one) == values.is_on(other)
    return one.strip('"') == other.strip('"')


def _is_unselected(key: str, siblings: Tree) -> bool:
    chosen = {word for value in siblings.values() if isinstance(value, str) for word in _TOKEN.findall(value)}
    return key.endswith("Coeffs") and bool(chosen) and key.removesuffix("Coeffs") not in chosen
