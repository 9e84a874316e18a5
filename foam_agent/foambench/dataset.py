"""A FoamBench data set: a JSON object from task name to prompt and reference files."""

import json
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from pydantic import BaseModel

from foam_agent.errors import RefusedError

MAX_DATASET_BYTES = 200_000_000

_PROMPT = "usr_requirement"


class BenchTask(BaseModel, frozen=True):
    name: str
    prompt: str
    reference: dict[str, str]
    """From each file's path to its text. Only the scoring may see these."""

    @property
    def family(self) -> str:
        return self.name.partition("/")[0]


def read_dataset(path: Path, only: Sequence[str] = ()) -> list[BenchTask]:
    """`only` holds patterns for names or families."""
    try:
        if path.stat().st_size > MAX_DATASET_BYTES:
            raise RefusedError(f"{path} is larger than the limit of {MAX_DATASET_BYTES // 10**6} MB")
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise RefusedError(f"Cannot read the data set {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise RefusedError(f"{path} is not JSON: {error}") from error
    if not isinstance(content, dict) or not content:
        raise RefusedError(
            f"{path} is not a FoamBench data set: it must be an object from task names to tasks"
        )
    tasks = [_task(path, name, entries) for name, entries in content.items()]
    if chosen := [task for task in tasks if is_chosen(only, task.name, task.family)]:
        return chosen
    families = ", ".join(dict.fromkeys(task.family for task in tasks))
    raise RefusedError(f"No task fits {', '.join(only)}. The families are {families}.")


def is_chosen(only: Sequence[str], *names: str) -> bool:
    """Whether one of the names fits one of the patterns, in any letter case. With no pattern, any does."""
    return not only or any(fnmatchcase(name.lower(), pattern.lower()) for pattern in only for name in names)


def _task(path: Path, name: str, entries: object) -> BenchTask:
    if not isinstance(entries, dict) or _PROMPT not in entries:
        raise RefusedError(f"{path}: the task '{name}' has no {_PROMPT}")
    for key in (name, *entries):
        parts = PurePosixPath(key).parts
        if not parts or parts[0].startswith("/") or ".." in parts or "\0" in key:
            raise RefusedError(f"{path}: '{key}' cannot be a path inside the task '{name}'")
    if wrong := [key for key, text in entries.items() if not isinstance(text, str)]:
        raise RefusedError(f"{path}: '{wrong[0]}' of the task '{name}' is not text")
    files = {file: text.replace("\r\n", "\n") for file, text in entries.items() if file != _PROMPT}
    return BenchTask(name=name, prompt=entries[_PROMPT], reference=files)
