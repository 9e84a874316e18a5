"""A requested quantity: set up rightly before the solve, and really there after it."""

import math
import re

from foam_agent.answers.measuring import gauge_for, quantity_of, readings
from foam_agent.checks.functions import function_objects
from foam_agent.checks.subject import CannotTellError, Check, Subject
from foam_agent.openfoam.case import CONTROL_DICT, time_folders
from foam_agent.openfoam.expansion import as_text
from foam_agent.problem.ledger import LedgerEntry
from foam_agent.problem.requirements import Output

_WORD = re.compile(r"[^\s(){};]+")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")


def check_output(requirement: Output, subject: Subject) -> LedgerEntry:
    """Patches, density and reference values are worked out again, from the finished case."""
    wanted = " of ".join(filter(None, (requirement.what.replace("_", " "), requirement.field)))
    check = Check(requirement, wanted)
    if requirement.what == "picture":
        return check.unconfirmed("it has not been drawn")
    case = subject.case
    try:
        gauge = gauge_for(requirement, subject)
    except CannotTellError as error:
        return check.unconfirmed(str(error))
    present = function_objects(case)
    for name, entries in gauge.functions.items():
        for key, needed in entries.items():
            found = as_text(present.get(name, {}).get(key, "nothing"))
            if not _agree(found, as_text(needed)):
                where = f"{CONTROL_DICT}: functions/{name}/{key}"
                return check.compared(False, where, f"{found}, where {as_text(needed)} is needed")
    where = f"{CONTROL_DICT}: functions/{next(iter(gauge.functions))}"
    if max(time_folders(case.root), default=0.0) <= (case.number(CONTROL_DICT, "startTime") or 0.0):
        return check.compared(True, where, f"set up {gauge.about}")
    try:
        answers = [quantity_of(reading, case) for reading in readings(gauge, case)]
    except CannotTellError as error:
        return check.unconfirmed(str(error), where)
    return check.compared(
        True,
        where,
        "; ".join(each.label + ("" if each.value is None else f": {each.shown}") for each in answers),
    )


def _agree(found: str, wanted: str) -> bool:
    ours, theirs = _WORD.findall(wanted), _WORD.findall(found)
    return len(ours) == len(theirs) and all(map(_same_word, ours, theirs))


def _same_word(first: str, second: str) -> bool:
    if _NUMBER.fullmatch(first) and _NUMBER.fullmatch(second):
        return math.isclose(float(first), float(second), rel_tol=1e-4, abs_tol=1e-9)
    return first == second
