"""A template being adapted, beside the tutorials that serve as its examples."""

import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from foam_agent.build.tutorial.editor import Editor
from foam_agent.errors import FoamAgentError
from foam_agent.execution.preparation import ensure_mesh
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.openfoam.case import SCHEMES, Case
from foam_agent.openfoam.changes import Reason
from foam_agent.openfoam.closures import spelling
from foam_agent.openfoam.expansion import Tree, as_text, lookup, section
from foam_agent.openfoam.inputs import built_mesh, is_steady
from foam_agent.openfoam.mesh import MeshFacts
from foam_agent.openfoam.patches import roles
from foam_agent.openfoam.scales import Scales, scales
from foam_agent.problem.requirements import Model, Role

MAX_EXAMPLES = 12
SURVEY_SECONDS = 60


def commonest(votes: Iterable[str | None]) -> str | None:
    """Of equals, the first: examples come nearest first."""
    return next((vote for vote, _ in Counter(filter(None, votes)).most_common(1)), None)


@dataclass
class Example:
    tutorial: Tutorial
    case: Case
    _trees: dict[str, Tree] = field(default_factory=dict)

    def tree(self, file: str, entry: str = "") -> Tree:
        if file not in self._trees:
            try:
                self._trees[file] = self.case.tree(file)
            except FoamAgentError:
                # Some tutorials' files are templates that a script completes.
                self._trees[file] = {}
        return section(self._trees[file], entry)

    def get(self, file: str, entry: str) -> str | None:
        """None for an entry that cannot stand outside its own file, too."""
        found = lookup(self.tree(file), entry)
        return None if found is None or re.search(r"[$#]", text := as_text(found)) else text


@dataclass(frozen=True)
class Survey:
    """What a trial mesh of the template shows."""

    mesh: MeshFacts
    roles: dict[str, Role | None]
    scales: Scales
    smallest_cell: float


@dataclass
class AdaptedCase:
    editor: Editor
    knowledge: KnowledgeBase
    _examples: dict[str, Example] = field(default_factory=dict)

    @property
    def case(self) -> Case:
        return self.editor.case

    def asked(self, aspect: str) -> list[str]:
        return [spelling(each.name) for each in self.editor.stated(Model) if each.aspect == aspect]

    def examples(self, fits: Callable[[Tutorial], bool]) -> list[Example]:
        """The single-region tutorials that fit, those most like the case first."""
        solver, steady, files = self.case.solver, is_steady(self.case), set(self.case.files())
        tutorials = sorted(
            (each for each in self.knowledge.tutorials if fits(each) and {"0/U", SCHEMES} <= names_of(each)),
            key=lambda each: (each.solver != solver, each.steady != steady, len(files ^ names_of(each))),
        )
        return [
            self._examples.setdefault(each.path, Example(each, self.knowledge.case(each)))
            for each in tutorials[:MAX_EXAMPLES]
        ]

    def add(self, file: str, entry: str, value: str | None, reason: Reason) -> None:
        """Supply an entry that is missing. What the template has stays."""
        if value is not None and self.editor.get(file, entry) is None:
            self.editor.set(file, entry, value, reason)

    @cached_property
    def survey(self) -> Survey | None:
        """Patch types and scales need a mesh. A copy is meshed, since the real one may yet be resized."""
        with tempfile.TemporaryDirectory(prefix="foam-agent-") as scratch:
            trial = Case(shutil.copytree(self.case.root, Path(scratch) / "case"), self.case.installation)
            if ensure_mesh(trial, SURVEY_SECONDS).exit_code != 0 or (mesh := built_mesh(trial)) is None:
                return None
            areas = np.linalg.norm(mesh.face_areas, axis=1)
            for patch in (patch for patch in mesh.facts.patches if patch.type in ("empty", "wedge")):
                areas[patch.span] = 0
            sizes = 2 * mesh.cell_volumes / mesh.sum_over_cells(areas)
            return Survey(mesh.facts, roles(trial, mesh.facts), scales(trial, mesh.facts), float(sizes.min()))


def names_of(tutorial: Tutorial) -> set[str]:
    return {re.sub(r"^0\.orig/", "0/", file).removesuffix(".gz") for file in tutorial.files}


def entries_of(examples: Iterable[Example], file: str, entry: str) -> Iterator[str]:
    return filter(None, (example.get(file, entry) for example in examples))
