"""The Architect, Input Writer and Reviewer, with a language model's judgement."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from foam_agent.checks.findings import Finding
from foam_agent.errors import FoamAgentError, RefusedError
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.knowledge.tutorial import Classification, Match, Statistics, Tutorial
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.changes import Change, Edit, NewFile
from foam_agent.openfoam.dictionary import Dictionary
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.script import Script
from foam_agent.protocols import Context, EarlierRepair, FileTask, Reading, Repair
from foam_agent.reading.model import replies
from foam_agent.reading.model.client import ModelClient
from foam_agent.reading.model.excerpts import (
    ELISION,
    by_importance,
    excerpt,
    excerpts,
    is_dictionary,
    shortened,
)
from foam_agent.reading.safety import unsafe_reason

# In characters, of which about three make a token.
CASE_BUDGET = 24_000
CONTEXT_BUDGET = 10_000
TARGET_BUDGET = 20_000
LOG_BUDGET = 2_000
MAX_FINDINGS = 8


class ModelReasoner:
    """The keywords are the method's ablations.

    Without `predecessors`, each file is written with no sight of the others or of the mesh that they give.
    With `whole_files`, the model writes every file of the manifest in full, and then Allrun.
    """

    def __init__(self, client: ModelClient, *, predecessors: bool = True, whole_files: bool = False) -> None:
        self.client, self.predecessors, self.whole_files = client, predecessors, whole_files

    def classify(self, request: str, statistics: Statistics, candidates: Sequence[Match]) -> Classification:
        reply = self.client.ask(
            "classify",
            replies.classification_reply(statistics),
            request=request,
            tutorials=[match.tutorial for match in candidates],
        )
        if reply.refusal:
            raise RefusedError(" ".join(reply.refusal.split()))
        fields = reply.model_dump(exclude={"refusal"})
        return Classification(**fields | {"case_name": re.sub(r"\W", "", fields["case_name"])[:60] or "case"})

    def choose(
        self, request: str, classification: Classification, best: Tutorial, knowledge: KnowledgeBase
    ) -> Tutorial:
        """A model can read a request against any tutorial."""
        return best

    def read(self, context: Context) -> Reading:
        case = context.case
        reading = self.client.ask(
            "read",
            Reading,
            objection=lambda reading: _misreading(context, reading),
            request=context.request,
            installation=case.installation,
            tutorial=context.tutorial,
            files=excerpts(case, by_importance(case.files()), CASE_BUDGET),
            script=Script.of(case),
            whole=self.whole_files,
        )
        if not self.whole_files:
            return reading
        retyped = (file for file in case.files() if _can_be_retyped(case, file))
        tasks = {file: FileTask(file=file, instruction="Write it for this request.") for file in retyped}
        tasks["Allrun"] = FileTask(file="Allrun", instruction="Run the case as it has been written.")
        tasks |= {task.file: task for task in reading.files if task.instruction}
        return Reading(requirements=reading.requirements, files=tuple(tasks.values()))

    def write(self, context: Context, task: FileTask, predecessors: Sequence[str]) -> list[Change]:
        case = context.case
        # Whole files are written afresh, with the tutorial's version as their reference.
        visible = not self.whole_files and is_dictionary(case, task.file)
        current = excerpt(case, task.file, TARGET_BUDGET) if visible else None
        reference = _reference(context, task.file)
        schema = replies.WholeFiles if self.whole_files else replies.Writing
        reply = self.client.ask(
            "write",
            schema,
            objection=lambda reply: self._fault(case, reply.changes()),
            **_situation(context) | ({} if self.predecessors else {"mesh": None}),
            task=task,
            current=current,
            reference=reference if reference != current else None,
            files=excerpts(case, by_importance(predecessors), CASE_BUDGET) if self.predecessors else {},
            whole=self.whole_files,
        )
        return reply.changes()

    def script(self, context: Context, task: FileTask, current: Script, references: Sequence[str]) -> Script:
        return self.client.ask(
            "script",
            Script,
            objection=lambda script: self._fault(context.case, [script.as_change(task.instruction)]),
            **_situation(context),
            task=task,
            script=current,
            references=[shortened(text, LOG_BUDGET) for text in references],
        )

    def repair(
        self, context: Context, findings: Sequence[Finding], history: Sequence[EarlierRepair]
    ) -> Repair | None:
        case = context.case
        shared: dict[str, Any] = _situation(context) | {"history": history, "script": Script.of(case)}
        suspects = [finding.file for finding in findings if finding.file]
        suspects += [CONTROL_DICT, "system/fvSchemes", "system/fvSolution", *by_importance(case.files())]
        diagnosis = self.client.ask(
            "diagnose",
            replies.Diagnosis,
            **shared,
            findings=[_bounded(case, finding) for finding in findings[:MAX_FINDINGS]],
            files=excerpts(case, suspects, CASE_BUDGET),
        )
        if not diagnosis.repairable:
            return None
        shared["diagnosis"] = diagnosis.diagnosis
        plan = self.client.ask("plan", replies.RepairPlan, **shared).files
        if not plan:
            return None
        planned = [task.file for task in plan if is_dictionary(case, task.file)]
        rewrite = self.client.ask(
            "rewrite",
            replies.Rewrite,
            objection=lambda reply: self._fault(case, reply.changes()),
            **shared,
            plan=plan,
            files={file: excerpt(case, file, TARGET_BUDGET // len(planned)) for file in planned}
            | excerpts(case, [file for file in suspects if file not in planned], CONTEXT_BUDGET // 2),
            whole=self.whole_files,
        )
        changes = rewrite.changes()
        return Repair(diagnosis=diagnosis.diagnosis, plan=plan, changes=tuple(changes)) if changes else None

    def _fault(self, case: Case, changes: Sequence[Change]) -> str:
        """Why the changes would be turned down. Saying so now costs one call, and later three."""
        if reason := unsafe_reason(case, changes, allow_code=self.client.settings.allow_code):
            return reason
        for change in changes:
            text = change.value if isinstance(change, Edit) else getattr(change, "text", None)
            if ELISION in (text or ""):
                return f"{change.file} would hold '{ELISION}'; edit only the entries that must change"
            if isinstance(change, NewFile) and text and change.file != "Allrun":
                try:
                    Dictionary.parse(text, change.file)
                except FoamAgentError as error:
                    return str(error)
        return ""


def _situation(context: Context) -> dict[str, object]:
    case, mesh = context.case, PolyMesh.of(context.case)
    try:
        facts = mesh.facts if mesh else None
    except FoamAgentError:
        # A damaged mesh is among the findings already.
        facts = None
    return {
        "request": context.request,
        "installation": case.installation,
        "names": case.files()[:150],
        "mesh": facts,
    }


def _bounded(case: Case, finding: Finding) -> Finding:
    """Where the run's folder lies is nothing to the model, and would make equal prompts differ."""
    texts = {"message": finding.message, "excerpt": finding.excerpt}
    bounded = {key: shortened(text.replace(f"{case.root}/", ""), LOG_BUDGET) for key, text in texts.items()}
    return finding.model_copy(update=bounded | {"choices": finding.choices[:40]})


def _misreading(context: Context, reading: Reading) -> str:
    def letters(text: str) -> str:
        return re.sub(r"\W", "", text).casefold()

    request = letters(context.request)
    quotes = (each.quote for each in reading.requirements if not each.assumed)
    if invented := [quote for quote in quotes if letters(quote) not in request]:
        return f"these quotes are not one unbroken passage of the request: {invented}"
    for task in reading.files:
        if task.file != "Allrun" and not re.fullmatch(r"(system|constant|0)(/\w[^/]*)+", task.file):
            return f"'{task.file}' is neither Allrun nor a file under system, constant or 0"
    return ""


def _can_be_retyped(case: Case, file: str) -> bool:
    if not is_dictionary(case, file) or Path(file).suffix == ".m4" or "FoamFile" not in case.text(file):
        return False
    return ELISION not in excerpt(case, file)


def _reference(context: Context, file: str) -> str | None:
    """The tutorial's own version of the file or, if it has none, that of the nearest tutorial that has."""
    if context.tutorial is None:
        return None
    installation = context.case.installation
    own = installation.tutorials / context.tutorial.path
    if is_dictionary(source := Case(own, installation), file):
        return excerpt(source, file)
    roots = sorted(path.parents[1] for path in installation.tutorials.rglob(f"{CONTROL_DICT}*"))
    roots.sort(key=lambda root: -len(Path(os.path.commonpath([root, own])).parts))
    examples = (Case(root, installation) for root in roots)
    return next((excerpt(example, file) for example in examples if is_dictionary(example, file)), None)
