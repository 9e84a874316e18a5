"""The installed programs, and what each says about itself."""

import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from foam_agent.openfoam.installation import Installation, links_to_openfoam

_MOST_AT_ONCE = 8


class Command(BaseModel, frozen=True):
    name: str
    usage: str
    """What `-help` prints."""

    @property
    def summary(self) -> str:
        """The sentences after the options. The Foundation's programs have none."""
        paragraphs = re.split(r"\n\s*\n", self.usage)
        return " ".join(paragraphs[1].split()) if len(paragraphs) > 1 else ""


def installed_programs(installation: Installation) -> list[str]:
    """Those beside `blockMesh`, and the user's own, that link to OpenFOAM.

    A package manager keeps them among all other programs, which must never be started on a guess.
    """
    known = installation.which("blockMesh")
    folders = [installation.variables.get(f"FOAM_{whose}APPBIN") for whose in ("", "SITE_", "USER_")]
    places = {Path(folder) for folder in (*folders, known and known.parent) if folder}
    paths = (path for place in places if place.is_dir() for path in place.iterdir())
    found = {path.name for path in paths if os.access(path, os.R_OK | os.X_OK) and links_to_openfoam(path)}
    return sorted(name for name in found if installation.which(name))


def read_commands(installation: Installation) -> dict[str, Command]:
    names = installed_programs(installation)
    workers = min(os.cpu_count() or 1, _MOST_AT_ONCE)
    with tempfile.TemporaryDirectory() as empty, ThreadPoolExecutor(workers) as pool:
        usages = pool.map(partial(_usage, installation, Path(empty)), names)
        return {name: Command(name=name, usage=usage) for name, usage in zip(names, usages, strict=True)}


def _usage(installation: Installation, folder: Path, name: str) -> str:
    try:
        printed = installation.run(name, "-help", cwd=folder).stdout
    except subprocess.TimeoutExpired:
        return ""
    _, found, usage = printed.partition("Usage:")
    return (found + usage).partition("\nUsing:")[0].strip()
