"""The files and cases outside a case that its dictionaries name."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from foam_agent.errors import RefusedError
from foam_agent.openfoam.case import CONTROL_DICT, Case, existing
from foam_agent.openfoam.dictionary import read_text
from foam_agent.openfoam.syntax import without_comments

LARGEST_DICTIONARY = 300_000

_OUTWARD = re.compile(r'"([^"\n]*(?:\.\./|FOAM_TUTORIALS)[^"\n]*|/[^"\n]+)"')
_DATA = {"polyMesh", "polyMesh.orig", "triSurface", "geometry", "boundaryData"}


def dictionaries(root: Path) -> Iterator[tuple[Path, str]]:
    """Each input file that is small enough to be somebody's writing, with its text."""
    for folder in ("system", "constant", "0.orig", "0"):
        for path in sorted((root / folder).rglob("*")):
            is_data = _DATA & set(path.relative_to(root).parts[:-1])
            if not is_data and path.is_file() and path.stat().st_size < LARGEST_DICTIONARY:
                yield path, read_text(path)


def outside_references(source: Case) -> Iterator[tuple[Path, str, Path]]:
    """The dictionary, the path as it is written there, and the place that is meant."""
    for path, text in dictionaries(source.root):
        if not _OUTWARD.search(text):
            continue
        text = without_comments(text)
        for match in _OUTWARD.finditer(text):
            is_include = re.search(r"#s?include\w*\s*$", text[max(match.start() - 40, 0) : match.start()])
            meant = _expanded(match[1], path.parent if is_include else source.root, source)
            shared = meant.is_relative_to(source.installation.etc)
            if not (shared or meant.is_relative_to(source.root)) and (
                is_include or not match[1].startswith("/")
            ):
                yield path, match[1], meant


def refuse_private_files(source: Case, borrowed: Iterable[Path]) -> None:
    """Refuse a link or a borrowed path that leads out of the case to a hidden file, or to a process's.

    That is where keys are kept, and no case has a use for one.
    """
    shared = [
        each.resolve() for each in (source.root, source.installation.root, source.installation.tutorials)
    ]
    waiting, seen = [source.root, *borrowed], set()
    while waiting:
        place = Path(os.path.realpath(waiting.pop()))
        beyond = place.relative_to(os.path.commonpath([place, shared[0]])).parts
        is_hidden = place.is_relative_to("/proc") or any(part.startswith(".") for part in beyond)
        if is_hidden and not any(map(place.is_relative_to, shared)):
            raise RefusedError(
                f"{source.root} uses {place}, which may be private. If it needs that, copy it into the case."
            )
        if place not in seen:
            seen.add(place)
            waiting += [path for path in place.rglob("*") if path.is_symlink()]


def neighbours_named(source: Case, words: Iterable[str] = ()) -> tuple[Path, ...]:
    """The cases beside this one that it builds on, directly or through one another."""
    named = [Path(os.path.normpath(source.root / word)) for word in words if word.startswith("../")]
    waiting = [meant for _, _, meant in outside_references(source)] + named
    found: list[Path] = []
    while waiting:
        meant = waiting.pop()
        if existing(meant) or not meant.is_relative_to(source.root.parent) or meant == source.root.parent:
            continue
        folder = source.root.parent / meant.relative_to(source.root.parent).parts[0]
        neighbour = Case(folder, source.installation)
        supplied = meant != folder and meant.exists()
        if folder not in (source.root, *found) and not supplied and neighbour.has(CONTROL_DICT):
            found.append(folder)
            waiting += [meant for _, _, meant in outside_references(neighbour)]
    return tuple(sorted(found))


def _expanded(written: str, start: Path, source: Case) -> Path:
    written = re.sub(r"<case>|\$\{?FOAM_CASE\}?", lambda _: str(source.root), written)
    written = re.sub(r"<(system|constant)>", lambda match: str(source.root / match[1]), written)
    written = re.sub(r"\$\{?FOAM_TUTORIALS\}?", lambda _: str(source.installation.tutorials), written)
    return Path(os.path.normpath(start / written))
