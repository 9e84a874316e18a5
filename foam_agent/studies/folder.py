"""A study's folder: its planned case, a run for each point, and the results over all of them."""

import hashlib
import json
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from foam_agent.answers.display_units import Units
from foam_agent.errors import RefusedError
from foam_agent.files import write_atomically, write_csv
from foam_agent.problem.model import Problem
from foam_agent.runs.folder import RunFolder
from foam_agent.studies.points import Point
from foam_agent.studies.result import FORMAT_VERSION, PointResult, StudyResult


class Study(BaseModel, frozen=True):
    """`study.json`: all that is needed to go on."""

    format_version: int = FORMAT_VERSION
    kind: Literal["sweep", "refine"]
    request: str
    origin: Path | None = None
    mesh: Path | None = None
    problem: Problem | None = None
    fingerprint: str = ""
    """Of the origin or the mesh, as it was when the study began."""
    points: tuple[Point, ...] = ()
    quantity: str = ""
    ratio: float | None = None
    jobs: int | None = None
    settings: dict[str, Any] = {}


class StudyFolder(BaseModel, frozen=True):
    root: Path

    @classmethod
    def open(cls, root: Path, study: Study) -> "StudyFolder":
        """A new study, or the one that was started there from the same case. Its points may differ."""
        folder = cls(root=root.resolve())
        for kept in (study.origin, study.mesh):
            if kept and folder.root.is_relative_to(kept):
                raise RefusedError(f"{root} lies inside {kept}, which must not change. Give another --out.")
        if folder.exists:
            folder._refuse_other(study)
        elif root.exists() and (not root.is_dir() or any(root.iterdir())):
            raise RefusedError(f"{root} is not an empty folder, and holds no study to go on with")
        else:
            folder.save(study)
        return folder

    def _refuse_other(self, study: Study) -> None:
        earlier = self.load()
        for name in ("kind", "origin", "mesh", "request", "problem"):
            if getattr(earlier, name) != getattr(study, name):
                raise RefusedError(f"The study in {self.root} has another {name}. Give --out a new folder.")
        # A finished point is not solved again, so its band is that of the first accuracy.
        if earlier.settings.get("accuracy") != study.settings.get("accuracy"):
            raise RefusedError(f"The study in {self.root} has another accuracy. Give --out a new folder.")
        if earlier.fingerprint != study.fingerprint:
            source = study.origin or study.mesh or "A file of the problem"
            raise RefusedError(
                f"{source} has changed since the study in {self.root} began. Give --out "
                "a new folder, or use `foam-agent resume` to go on with it as it was."
            )

    def discard_if_unused(self) -> None:
        """After a refusal, so that the mended command can start afresh. A model's plan was paid for."""
        if self.runs.exists() or self.table_file.exists() or self.base.exchanges.exists():
            return
        shutil.rmtree(self.base.root, ignore_errors=True)
        self._marker.unlink()
        (self.root / ".lock").unlink(missing_ok=True)

    @property
    def exists(self) -> bool:
        return self._marker.is_file()

    @property
    def base(self) -> RunFolder:
        """The case that is planned once, and that every point changes."""
        return RunFolder(root=self.root / "base")

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    @property
    def plots(self) -> Path:
        return self.root / "plots"

    @property
    def table_file(self) -> Path:
        return self.root / "results.csv"

    @property
    def _results_file(self) -> Path:
        return self.root / "results.json"

    @property
    def _marker(self) -> Path:
        return self.root / "study.json"

    def run_for(self, words: str) -> RunFolder:
        """Named for its words, so that a point is found again among more or fewer others."""
        slug = "-".join(re.findall(r"[A-Za-z0-9]+(?:\.\d+)?", words))[:60]
        digest = hashlib.sha256(words.encode(errors="replace")).hexdigest()[:6]
        return RunFolder(root=self.runs / f"{slug}-{digest}")

    def units(self, points: Sequence[PointResult]) -> Units:
        """Those of the request, and those in which the first point's values were given."""
        with suppress(RefusedError, IndexError):
            return Units(RunFolder(root=self.root / points[0].folder).load().units)
        return Units()

    def load(self) -> Study:
        try:
            study = Study.model_validate(json.loads(self._marker.read_bytes()))
        except ValueError as error:
            raise RefusedError(f"{self._marker} is damaged, or is not a study's record") from error
        if study.format_version > FORMAT_VERSION:
            raise RefusedError(f"{self._marker} was written by a newer Foam-Agent. Upgrade to open it.")
        return study

    def save(self, study: Study) -> None:
        write_atomically(self._marker, json.dumps(study.model_dump(mode="json"), indent=1).encode())

    def current_result(self) -> StudyResult | None:
        """None if the study has not ended since it was last started."""
        with suppress(OSError, ValueError):
            if self._results_file.stat().st_mtime >= self._marker.stat().st_mtime:
                return self._last_result()
        return None

    def _last_result(self) -> StudyResult:
        """The folder may have been moved since."""
        stored = StudyResult.model_validate(json.loads(self._results_file.read_bytes()))
        return stored.model_copy(update={"folder": self.root})

    def write(self, result: StudyResult) -> None:
        """A plot of earlier points that was not drawn again would pass for one of these."""
        with suppress(OSError, ValueError):
            earlier = self._last_result()
            for name in {plot.name for plot in earlier.plots} - {plot.name for plot in result.plots}:
                (self.plots / name).unlink(missing_ok=True)
        write_atomically(self._results_file, json.dumps(result.model_dump(mode="json"), indent=1).encode())
        write_csv(self.table_file, result.table())
