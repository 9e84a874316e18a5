"""The coarser meshes of a run. Each is kept under `levels/`, with what is needed to solve it again."""

import json
import shutil
from pathlib import Path

from foam_agent.answers.sequence import Level
from foam_agent.errors import FoamAgentError
from foam_agent.files import write_atomically
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.values import Reviewed, level_folder

_ACCOUNT = "level.json"


def save_level(folder: RunFolder, number: int, reviewed: Reviewed) -> None:
    text = json.dumps(reviewed.model_dump(mode="json"))
    write_atomically(folder.root / level_folder(number) / _ACCOUNT, text.encode())


def load_level(folder: RunFolder, number: int) -> Reviewed | None:
    path = folder.root / level_folder(number) / _ACCOUNT
    return Reviewed.model_validate(json.loads(path.read_bytes())) if path.is_file() else None


def solved_level(folder: RunFolder, level: Level) -> Reviewed:
    if (reviewed := load_level(folder, level.number)) is None:
        raise FoamAgentError(f"The run has lost {level.folder}, which its bands rest on.")
    return reviewed


def shelve_case(folder: RunFolder, number: int) -> None:
    """Moves the solved case and its answers' histories out of the next level's way."""
    for part in (folder.quantities, folder.progress_file, folder.case):
        _move(part, folder.root / level_folder(number) / part.name)


def restore_case(folder: RunFolder, number: int) -> None:
    for part in (folder.quantities, folder.progress_file, folder.case):
        _move(folder.root / level_folder(number) / part.name, part)


def bring_back(folder: RunFolder, number: int, in_place_of: int) -> None:
    """Can be repeated, by a run that was killed halfway through it."""
    if (folder.root / level_folder(number) / folder.case.name).exists():
        if folder.case.exists():
            shelve_case(folder, in_place_of)
        restore_case(folder, number)


def _move(source: Path, destination: Path) -> None:
    if source.exists():
        shutil.rmtree(destination, ignore_errors=True)
        destination.parent.mkdir(parents=True, exist_ok=True)
        source.rename(destination)
