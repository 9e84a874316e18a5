"""The knowledge base, opened at the first call that needs it. The first set-up takes minutes."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor

from foam_agent.errors import FoamAgentError, RefusedError
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.openfoam.provision import provide_installation
from foam_agent.settings import settings_from

_PATIENCE_SECONDS = 30


class Tutorials:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._opening: Future[KnowledgeBase] | None = None
        self._news = ""

    @property
    def knowledge(self) -> KnowledgeBase:
        with self._lock:
            if self._opening is None or (self._opening.done() and self._opening.exception()):
                self._opening = ThreadPoolExecutor(1).submit(self._open)
            opening = self._opening
        try:
            return opening.result(_PATIENCE_SECONDS)
        except TimeoutError:
            raise FoamAgentError(
                f"The first set-up is under way, and takes some minutes. Call again. {self._news}"
            ) from None

    def named(self, path: str) -> Tutorial:
        try:
            return self.knowledge.tutorial(path.strip("/"))
        except RefusedError as error:
            raise RefusedError(f"{error}. Use a `tutorial` that `search_tutorials` returns.") from None

    def _open(self) -> KnowledgeBase:
        settings = settings_from()
        installation = provide_installation(settings.home, settings.openfoam, settings.tutorials, self._hear)
        return KnowledgeBase.open(installation, settings.home, settings.embedding_model, self._hear)

    def _hear(self, news: str) -> None:
        self._news = news
