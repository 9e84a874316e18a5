"""Case files as a model is shown them: the same tokens, without banners, comments or bulk data."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from foam_agent.openfoam.case import Case
from foam_agent.openfoam.syntax import without_comments

ELISION = "<omitted>"
FILE_CHARACTERS = 6_000

_MAX_FILE_BYTES = 20_000_000
_DATA_FOLDERS = {"polyMesh", "faMesh", "triSurface", "geometry", "boundaryData"}
_HEADER = re.compile(r"\bFoamFile\s*\{[^{}]*\}")
_FIELD_DATA = re.compile(r"(\bnonuniform\s+List<\w+>\s*\d*\s*)\(.*?\)\s*;", re.DOTALL)
_LONG_LIST = re.compile(r"(?<![\w.])(?:[-+.\d][-+.\de]*+[\s()]++){400,}")


def is_dictionary(case: Case, file: str) -> bool:
    """Whether the file is an input that a person would edit, and not a mesh, a surface or a result."""
    parts = PurePosixPath(file).parts
    if not parts or parts[0] not in ("system", "constant", "0", "0.orig") or ".." in parts:
        return False
    bulky = _DATA_FOLDERS & set(parts) and parts[-1] not in ("boundary", "blockMeshDict")
    return not bulky and case.has(file) and case.path(file).stat().st_size <= _MAX_FILE_BYTES


def excerpt(case: Case, file: str, limit: int = FILE_CHARACTERS) -> str:
    text = _FIELD_DATA.sub(rf"\1{ELISION};", case.text(file))
    if "\0" in text:
        return ELISION
    text = _LONG_LIST.sub(lambda run: f"{run[0][:200]} {ELISION} {run[0][-60:]}", without_comments(text))
    text = re.sub(r"\s+", " ", _HEADER.sub("", text, count=1)).strip()
    return shortened(text, limit)


def excerpts(case: Case, files: Iterable[str], budget: int) -> dict[str, str]:
    """As many of the files as fit into `budget` characters. The rest are only named."""
    shown = {}
    for file in dict.fromkeys(files):
        if is_dictionary(case, file):
            text = excerpt(case, file)
            shown[file] = text if len(text) <= budget else ELISION
            budget -= len(shown[file])
    return shown


def by_importance(files: Iterable[str]) -> list[str]:
    """What a request most often speaks of comes first, and long data sets last."""

    def rank(file: str) -> int:
        if file.endswith(("/controlDict", "/blockMeshDict", "/setFieldsDict", "Properties")):
            return 0
        return 1 if file.startswith("0/") else 2 if "/fv" in file else 3

    return sorted(files, key=rank)


def shortened(text: str, limit: int) -> str:
    """Both ends are kept: a mesh's patches and a log's error come last."""
    return text if len(text) <= limit else f"{text[: limit // 2]} {ELISION} {text[-(limit // 2) :]}"
