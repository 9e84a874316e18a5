"""What a handler is given, and what it gives back."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from rapidfuzz.distance import OSA

from foam_agent.checks.findings import Finding
from foam_agent.checks.stored import Start
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.changes import Change, Edit, Reason
from foam_agent.problem.requirements import NamedEntry, TimeControl
from foam_agent.protocols import Context, EarlierRepair, Repair

if TYPE_CHECKING:
    from foam_agent.knowledge.base import KnowledgeBase


_TIME_SETTINGS = {
    "deltaT": ("step",),
    "maxCo": ("max_courant",),
    "maxAlphaCo": ("max_courant",),
    "endTime": ("end",),
    "writeInterval": ("write_interval", "write_every_steps"),
}


@dataclass(frozen=True)
class Situation:
    context: Context
    history: Sequence[EarlierRepair]
    open_knowledge: Callable[[], "KnowledgeBase"]

    @cached_property
    def knowledge(self) -> "KnowledgeBase":
        """Most repairs need no tutorial, and opening it may mean building it."""
        return self.open_knowledge()

    @property
    def case(self) -> Case:
        return self.context.case

    @cached_property
    def starts(self) -> list[Start]:
        return Start.all_of(self.case)

    def start_of(self, file: str | None) -> Start:
        """The region that a file belongs to."""
        return next(
            (start for start in self.starts if start.region in (file or "").split("/")), self.starts[0]
        )

    @contextmanager
    def scratch_copy(self) -> Iterator[Case]:
        """For code that edits a case as it goes: a handler only offers changes."""
        with tempfile.TemporaryDirectory(prefix="foam-agent-repair-") as folder:
            unneeded = shutil.ignore_patterns("log.*", "processor[0-9]*", "postProcessing")
            root = shutil.copytree(self.case.root, Path(folder, "case"), ignore=unneeded)
            yield Case(root, self.case.installation)

    def applied(self) -> list[Change]:
        return [
            change for earlier in self.history if not earlier.rejection for change in earlier.repair.changes
        ]

    def stated(self, file: str, entry: str) -> bool:
        """Whether the request fixed this entry."""
        settings = _TIME_SETTINGS.get(entry, ()) if file == CONTROL_DICT else ()
        return any(
            (isinstance(each, TimeControl) and each.setting in settings)
            or (isinstance(each, NamedEntry) and (each.file, each.entry) == (file, entry))
            for each in self.context.requirements
        )

    def numerical(self, file: str, entry: str, value: str, reason: Reason | str) -> Edit:
        """An edit to a numerical setting, marked if it overrules the request."""
        if self.stated(file, entry):
            reason = Reason(reason if isinstance(reason, str) else reason.text, "relaxed")
        return Edit(file=file, entry=entry, value=value, reason=reason)

    def with_relaxations_marked(self, repair: Repair) -> Repair:
        """Unmarked, a stated setting that a reasoner relaxed would count as unmet, and be put back."""
        changes = tuple(
            self.numerical(change.file, change.entry, change.value, change.reason)
            if isinstance(change, Edit) and change.value
            else change
            for change in repair.changes
        )
        return repair.model_copy(update={"changes": changes})


Fixes = Iterator[Sequence[Change]]
Handler = Callable[[Situation, Finding], Fixes]
"""Yields the ways to mend one fault, mildest first. The first that has not been tried is taken."""


def is_variant(word: str, name: str) -> bool:
    """Whether `word` may be somebody's own version of `name`, such as myName or name2, and no slip."""
    letters = re.sub(r"[\W_]", "", word)
    return len(letters) > len(name) + 1 or re.findall(r"\d", word) != re.findall(r"\d", name)


def nearest(word: str, choices: Sequence[str]) -> str | None:
    """The one choice that `word` is a slip for. A tie or a far match would be a guess."""
    distances = sorted((OSA.distance(word.lower(), choice.lower()), choice) for choice in set(choices))
    if not distances or distances[0][0] > max(len(word) // 4, 1):
        return None
    return None if len(distances) > 1 and distances[1][0] == distances[0][0] else distances[0][1]
