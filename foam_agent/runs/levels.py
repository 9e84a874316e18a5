"""The coarser meshes of a run. Each is kept under `levels/`, with what is needed to solve it again."""

import json
import shutil
from pathlib import Path

from foam_agent.files import write_atomically
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.values import Reviewed

_ACCOUNT = "level.json"


def level_folder(number: int) -> Path:
    """From the run's folder."""
    return Path("levels", str(number))


def save_level(folder: RunFolder, number: int, reviewed: Reviewed) -> None:
    text = json.dumps(reviewed.model_dump(mode="json"))
    write_atomically(folder.root / level_folder(number) / _ACCOUNT, text.encode())


def load_level(folder: RunFolder, number: int) -> Reviewed | None:
    path = folder.root / level_folder(number) / _ACCOUNT
    return Reviewed.model_validate(json.loads(path.read_bytes())) if path.is_file() else None


def shelve_case(folder: RunFolder, number: int) -> None:
    """Moves the solved case and its answers' histories out of the next level's way."""
    for part in (folder.case, folder.quantities):
        _move(part, folder.root / level_folder(number) / part.name)


def restore_case(folder: RunFolder, number: int) -> None:
    for part in (folder.case, folder.quantities):
        _move(folder.root / level_folder(number) / part.name, part)


def _move(source: Path, destination: Path) -> None:
    if source.exists():
        shutil.rmtree(destination, ignore_errors=True)
        destination.parent.mkdir(parents=True, exist_ok=True)
        source.rename(destination)
