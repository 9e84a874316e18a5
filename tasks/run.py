"""The handle that every agent is given: a run's folder, its settings, and the parts that those select."""

import functools
import gc
from collections.abc import Callable, Sequence
from pathlib import Path

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.runtime import task_run
from pydantic import BaseModel

from foam_agent.errors import PassingError, RefusedError
from foam_agent.execution.sandbox import confined, require_sandbox
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change, apply_changes
from foam_agent.openfoam.graphics import provide_graphics
from foam_agent.openfoam.hazards import foreign_code
from foam_agent.openfoam.installation import Installation
from foam_agent.openfoam.provision import (
    USING_OURS,
    case_obstacle,
    path_obstacle,
    provide_installation,
    recorded_installation,
    tutorial_obstacle,
)
from foam_agent.pictures.visualizer import Visualizer
from foam_agent.protocols import Context, Mesher
from foam_agent.reading.details import written_names
from foam_agent.reading.model.client import ModelClient
from foam_agent.reading.model.mesher import ModelMesher
from foam_agent.reading.model.reasoner import ModelReasoner
from foam_agent.reading.model.visualizer import ModelVisualizer
from foam_agent.reading.rules.geometry import RulesMesher
from foam_agent.reading.rules.pictures import RulesVisualizer
from foam_agent.reading.rules.reasoner import RulesReasoner
from foam_agent.reading.safety import unsafe_reason
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.history import rebuild_case
from foam_agent.runs.installation import InstallationUsed
from foam_agent.runs.registry import Registry
from foam_agent.runs.values import Recipe, Specification
from foam_agent.settings import Settings, settings_from
from foam_agent.tasks.limits import wait_for_model_call
from foam_agent.tasks.progress import announce_setup


def _fault_may_pass(_task: object, _task_run: object, state: State[object]) -> bool:
    return isinstance(state.data, PassingError)


# Results are not cached: a fix-and-rerun loop makes identical calls on a folder that has changed.
agent_step = task(
    retries=3,
    retry_delay_seconds=[2, 10, 30],
    retry_condition_fn=_fault_may_pass,
    cache_policy=NO_CACHE,
    persist_result=False,
)


class Run(BaseModel, frozen=True):
    folder: RunFolder
    settings: Settings
    confirm: bool = False
    """Whether a solve has to wait for a yes."""

    @property
    def installation(self) -> Installation:
        """Chosen at the first use, and then kept, whatever is sourced when the run goes on."""
        return self.installation_reading()

    def installation_reading(self, *folders: Path) -> Installation:
        """Where it is confined, its programs can read these folders as well as the run's."""
        used, settings = InstallationUsed.of(self.folder) or self._first_choice(), self.settings
        found = _recorded(used.version, used.root, settings.home, settings.openfoam, settings.tutorials)
        if not self.untrusted_code:
            return found
        graphics = provide_graphics(settings.home, announce_setup)
        require_sandbox(graphics, f"the case's own code ({used.foreign_code})")
        return confined(found, graphics, readable=[self.folder.root, *folders])

    @property
    def untrusted_code(self) -> str:
        """What in a case from elsewhere has to run in the sandbox; empty if nothing has to."""
        used = InstallationUsed.of(self.folder)
        # Read afresh: the settings in a run's folder may be somebody else's.
        return (
            used.foreign_code if used and used.foreign_code and not settings_from().allow_unconfined else ""
        )

    def look_for_code(self, case: Path) -> None:
        """Call it before anything of a case that is not our own work runs."""
        used = InstallationUsed.of(self.folder) or self._first_choice()
        if not used.foreign_code and (code := foreign_code(Case(case, self.installation))):
            used.model_copy(update={"foreign_code": code}).save(self.folder)

    def choose_installation(self, provide: Callable[..., Installation]) -> InstallationUsed:
        """For the Architect, before it writes a case. `provide` is a function of `openfoam.provision`."""
        settings, notes = self.settings, []

        def progress(message: str) -> None:
            announce_setup(message)
            if message.endswith(USING_OURS):
                notes.append(message)

        chosen = provide(settings.home, settings.openfoam, settings.tutorials, progress)
        used = InstallationUsed(version=chosen.version, root=chosen.root, notes=tuple(notes))
        used.save(self.folder)
        return used

    def _first_choice(self) -> InstallationUsed:
        record = self.folder.load()
        origin = record.follows.origin if record.follows else record.source_case
        if origin and (earlier := InstallationUsed.of(RunFolder(root=origin))):
            if not Registry.of(self.settings).has_run(origin):
                # Somebody else's run must not name the script that activates an installation.
                earlier = earlier.model_copy(update={"root": None})
            earlier.save(self.folder)
            return earlier

        def obstacle(found: Installation) -> str:
            if origin:
                return case_obstacle(origin, found)
            return tutorial_obstacle(found) or path_obstacle(self.folder.root, found)

        return self.choose_installation(functools.partial(provide_installation, obstacle=obstacle))

    @property
    def knowledge(self) -> KnowledgeBase:
        """Opened, and built if need be, at the first use. Ask for it only to search it."""
        return _knowledge(
            self.installation.model_dump_json(), self.settings.home, self.settings.embedding_model
        )

    @property
    def case(self) -> Case:
        return Case(self.folder.case, self.installation)

    @property
    def client(self) -> ModelClient | None:
        if not self.settings.model:
            return None
        return ModelClient(self.settings, self.folder.exchanges, before_call=wait_for_model_call)

    @property
    def model(self) -> ModelReasoner | None:
        if not (client := self.client):
            return None
        return ModelReasoner(
            client,
            predecessors=not self.settings.ablated("no_predecessors"),
            whole_files=self.settings.ablated("whole_files"),
        )

    @property
    def reasoner(self) -> ModelReasoner | RulesReasoner:
        return self.model or RulesReasoner()

    @property
    def mesher(self) -> Mesher:
        return ModelMesher(client) if (client := self.client) else RulesMesher()

    @property
    def visualizer(self) -> Visualizer:
        return ModelVisualizer(client) if (client := self.client) else RulesVisualizer()

    def context(self, specification: Specification) -> Context:
        request = "\n\nThen, overruling what it contradicts: ".join(specification.requests)
        stated = specification.requirements
        return Context(
            request, self.case, specification.tutorial, stated, None, written_names(request, stated)
        )

    def apply_untrusted(self, changes: Sequence[Change]) -> list[Change]:
        """For the changes of a model or of a problem file. None is applied if one is unsafe."""
        if unsafe := unsafe_reason(self.case, changes, allow_code=self.settings.allow_code):
            raise RefusedError(unsafe)
        return apply_changes(self.case, changes)

    def undo_failed_try(self, recipe: Recipe) -> None:
        """A task that Prefect retries starts from the case that it was given, not its own half-done one."""
        if task_run.run_count > 1:
            rebuild_case(self.folder, self.case, recipe.edits)


def installation_for(settings: Settings) -> Installation:
    return provide_installation(settings.home, settings.openfoam, settings.tutorials, announce_setup)


def unload_knowledge() -> None:
    """Gives back the embedding model's memory. The next search opens the knowledge base again."""
    _knowledge.cache_clear()
    gc.collect()


@functools.cache
def _recorded(
    version: str, root: Path | None, home: Path, openfoam: Path | None, tutorials: Path | None
) -> Installation:
    return recorded_installation(version, root, home, openfoam, tutorials, announce_setup)


@functools.cache
def _knowledge(installation: str, home: Path, embedding_model: str) -> KnowledgeBase:
    """The installation comes as JSON, since the model cannot be hashed."""
    return KnowledgeBase.open(
        Installation.model_validate_json(installation), home, embedding_model, announce_setup
    )
