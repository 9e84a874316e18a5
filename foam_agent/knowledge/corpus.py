"""Stages 1 and 2: find the installed tutorials, and read their dictionaries."""

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from foam_agent.errors import FoamAgentError
from foam_agent.openfoam.case import CONTROL_DICT, Case, existing
from foam_agent.openfoam.dictionary import read_text
from foam_agent.openfoam.expansion import Tree, as_text, sections
from foam_agent.openfoam.installation import Installation

VELOCITY = r"U|U\.\w+|Urel|hU"

# Past this size a file is a list of numbers, which says nothing about the kind of case.
_LARGEST_READ = 300_000
_LARGEST_SKIMMED = 30_000
_NOT_CASES = re.compile(r"system|constant|processor\d+|\d+(\.\d+|\.orig)?|\..*")


def tutorial_paths(installation: Installation) -> list[str]:
    """Every folder with a `controlDict`, cases inside cases too."""
    found = []
    for folder, inside, _ in os.walk(installation.tutorials):
        inside[:] = [name for name in inside if not _NOT_CASES.fullmatch(name)]
        if Path(folder) != installation.tutorials and existing(Path(folder, CONTROL_DICT)):
            found.append(Path(folder).relative_to(installation.tutorials).as_posix())
    return sorted(found)


def flatten(tree: Tree, prefix: str = "") -> dict[str, str]:
    """Each value under its whole path."""
    flat: dict[str, str] = {}
    for key, value in tree.items():
        flat |= flatten(value, f"{prefix}{key}/") if isinstance(value, dict) else {prefix + key: value}
    return flat


class Source:
    """One tutorial, or a copy of it. A file that is missing, huge or no dictionary reads as empty."""

    def __init__(self, path: str, installation: Installation, copy: Path | None = None) -> None:
        self.path = path
        self.case = Case(copy or installation.tutorials / path, installation)
        self._entries: dict[str, dict[str, str]] = {}

    @cached_property
    def _homes(self) -> dict[str, Case]:
        """Each file's case: this one, or the folder beside it from which its script copies the rest."""
        root = self.case.root
        others = [root.parent / name for name in re.findall(r"\.\./(\w+)/", self.script)]
        cases = [Case(folder, self.case.installation) for folder in others if folder.is_dir()]
        return {file: case for case in (*cases, self.case) for file in case.files()}

    @property
    def files(self) -> list[str]:
        return list(self._homes)

    def named(self, pattern: str) -> list[str]:
        """The files whose own name fits, in any region."""
        return [file for file in self._homes if re.fullmatch(rf".*/(?:{pattern})(?:\.orig)?", file)]

    def tree(self, file: str) -> Tree:
        case = self._homes.get(file)
        with suppress(FoamAgentError, OSError):
            if case and case.path(file).stat().st_size < _LARGEST_READ:
                return case.tree(file)
        return {}

    def text(self, file: str) -> str:
        """Empty for a table or a surface too, which has no header."""
        with suppress(FoamAgentError, OSError):
            if (path := self._homes[file].path(file)).stat().st_size < _LARGEST_SKIMMED:
                return text if "FoamFile" in (text := read_text(path)) else ""
        return ""

    def entries(self, pattern: str) -> dict[str, str]:
        """The entries of the files so named, merged."""
        if pattern not in self._entries:
            flat = [flatten(self.tree(file)) for file in self.named(pattern)]
            self._entries[pattern] = {
                key: value for one in flat for key, value in one.items() if not key.startswith("FoamFile/")
            }
        return self._entries[pattern]

    def values(self, pattern: str, key: str) -> list[str]:
        """The values of a key, at any depth, in the files so named."""
        found = self.entries(pattern).items()
        return [value for path, value in found if re.fullmatch(rf"(?:.*/)?(?:{key})", path)]

    @cached_property
    def conditions(self) -> dict[str, dict[str, dict[str, str]]]:
        """By field and then by patch, the entries of the boundary condition."""
        found: dict[str, dict[str, dict[str, str]]] = {}
        for file in self.named(rf"{VELOCITY}|T|p|p_rgh|D"):
            if file.startswith("0/") and isinstance(patches := self.tree(file).get("boundaryField"), dict):
                field = file.rpartition("/")[2].partition(".")[0]
                flat = {name: flatten(inner) for name, inner in sections(patches).items()}
                found.setdefault("U" if "U" in field else field, {}).update(flat)
        return found

    @cached_property
    def control(self) -> dict[str, str]:
        return {key: as_text(value) for key, value in self.tree(CONTROL_DICT).items()}

    @cached_property
    def script(self) -> str:
        """Its `Allrun` and the parts that this calls."""
        root = self.case.root
        paths = [found for name in ("Allrun.pre", "Allmesh", "Allrun") if (found := existing(root / name))]
        return "\n".join(map(read_text, paths))

    @cached_property
    def readme(self) -> str:
        paths = [path for path in sorted(self._own_folder().glob("README*")) if path.is_file()]
        return read_text(paths[0]) if paths else ""

    def _own_folder(self) -> Path:
        """A family of set-ups keeps its notes above them."""
        return self.case.installation.tutorials / self.path.partition("/setups.orig")[0]
