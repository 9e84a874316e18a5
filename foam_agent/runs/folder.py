"""A run's folder. This one object knows every path in it."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout
from pydantic import BaseModel

from foam_agent.errors import RefusedError
from foam_agent.files import write_atomically
from foam_agent.runs.migration import migrated
from foam_agent.runs.record import FORMAT_VERSION, RunRecord


class RunFolder(BaseModel, frozen=True):
    root: Path

    @classmethod
    def create(cls, out: Path | None, record: RunRecord, outside: Path | None = None) -> "RunFolder":
        folder = cls(root=(out.expanduser() if out else fresh_folder(record.request)).resolve())
        if outside and folder.root.is_relative_to(outside):
            raise RefusedError(
                f"{folder.root} lies inside {outside}, which must not change. Give another --out."
            )
        if folder.root.exists() and (not folder.root.is_dir() or any(folder.root.iterdir())):
            raise RefusedError(
                f"{folder.root} is not an empty folder. Give --out a new one: nothing is overwritten."
            )
        try:
            folder.root.mkdir(parents=True, exist_ok=True)
            # Only one of two runs that were given the same empty folder gets past this.
            folder.attempts.mkdir()
        except OSError as error:
            raise RefusedError(f"Cannot write the run to {folder.root}: {error.strerror}") from error
        folder.save(record)
        return folder

    @property
    def case(self) -> Path:
        return self.root / "case"

    @property
    def template(self) -> Path:
        """The case before any edit."""
        return self.root / "template"

    @property
    def inputs(self) -> Path:
        return self.root / "inputs"

    @property
    def problem_file(self) -> Path:
        return self.root / "problem.yaml"

    @property
    def geometry(self) -> Path:
        """A problem's shapes as the CAD kernel built them, and the meshes made from those."""
        return self.inputs / "geometry"

    @property
    def survey_file(self) -> Path:
        return self.geometry / "faces.json"

    @property
    def exchanges(self) -> Path:
        return self.root / "exchanges"

    @property
    def attempts(self) -> Path:
        return self.root / "attempts"

    @property
    def jobs(self) -> Path:
        return self.root / "jobs"

    @property
    def record_file(self) -> Path:
        return self.root / "run.json"

    @property
    def progress_file(self) -> Path:
        return self.root / "progress.json"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def pictures(self) -> Path:
        return self.root / "pictures"

    @property
    def quantities(self) -> Path:
        return self.root / "quantities"

    @property
    def views(self) -> Path:
        """Pictures that were asked for after the run."""
        return self.root / "views"

    @property
    def earlier(self) -> Path:
        """The run as it stood each time that it was changed after a solve."""
        return self.root / "earlier"

    def file_inside(self, name: Path | str) -> Path | None:
        """The file, unless it is missing or the name or a link leads out of the run."""
        try:
            path = (self.root / name).resolve(strict=True)
        except (OSError, ValueError, RuntimeError):
            return None
        return path if path.is_relative_to(self.root.resolve()) and path.is_file() else None

    def load(self) -> RunRecord:
        try:
            stored = json.loads(self.record_file.read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise RefusedError(
                    f"{self.record_file} was written by a newer Foam-Agent. Upgrade to open it."
                )
            return RunRecord.model_validate(migrated(stored))
        except (FileNotFoundError, NotADirectoryError) as error:
            raise RefusedError(f"{self.root} is not a run's folder: it has no run.json") from error
        except (ValueError, KeyError, TypeError) as error:
            raise RefusedError(f"{self.record_file} is damaged, or is not a run's record") from error

    def save(self, record: RunRecord) -> None:
        # Escaping to ASCII lets the bytes of a file that is not UTF-8 pass through unchanged.
        write_atomically(self.record_file, json.dumps(record.model_dump(mode="json"), indent=1).encode())

    @contextmanager
    def updating(self) -> Iterator[RunRecord]:
        """The record, saved again only if the block ends normally."""
        record = self.load()
        yield record
        self.save(record)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Held while a run is live. The system frees it when the process dies, however that happens."""
        lock = FileLock(self.root / ".lock")
        try:
            lock.acquire(timeout=0)
        except Timeout as error:
            raise RefusedError(f"The run in {self.root} is still going") from error
        try:
            yield
        finally:
            lock.release()

    def keep_input(self, source: Path) -> Path:
        """Copy a user's file or folder in, so that the run can be repeated without it. Returns its place."""
        kept = self.inputs / source.resolve().name
        self.inputs.mkdir(exist_ok=True)
        shutil.copytree(source, kept) if source.is_dir() else shutil.copyfile(source, kept)
        return kept.relative_to(self.root)

    def keep_attempt(self, number: int, diff: str) -> None:
        """Save the logs of a failed attempt, and what its repair changed, before the next one clears them."""
        attempt = self.attempts / str(number)
        write_atomically(attempt / "repair.diff", diff.encode(errors="surrogateescape"))
        for log in self.case.glob("log.*"):
            shutil.copyfile(log, attempt / log.name)


def fresh_folder(request: str, when: datetime | None = None, key: str = "") -> Path:
    words = re.findall(r"[a-z0-9]+", request.lower())[:6]
    stamp = f"{when or datetime.now():%Y%m%d-%H%M%S}"
    return Path("runs") / "-".join([stamp, "-".join(words)[:40], (key or uuid4().hex)[-4:]])
