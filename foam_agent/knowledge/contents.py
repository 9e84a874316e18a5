"""What a tutorial's files mention. Search weighs these words; unlike traits, they confirm nothing."""

import re
from dataclasses import dataclass

from foam_agent.knowledge.corpus import Source
from foam_agent.openfoam.syntax import without_comments

# Numerics are chosen for any kind of case alike.
_NUMERICS = re.compile(r".*/(f[av]Schemes|f[av]Solution|decomposeParDict)[^/]*")
_HEADER = re.compile(r"FoamFile\s*\{[^}]*\}")
_NAME = re.compile(r"\b[A-Za-z]\w+")
_KEY = re.compile(r"(?m)^[ \t]*\w+[ \t]+(?=[^\s{])")
_SELECTION = re.compile(r"(?m)^[ \t]*(?:\w*(?:[tT]ype|[mM]odel|[sS]olver|Function))[ \t]+(\w+);")
_GEOMETRY = re.compile(r"([\w-]+)\.(?:stl|obj)\b")


@dataclass(frozen=True)
class Contents:
    selected: list[str]
    """The models, boundary conditions, sources and function objects that it selects."""
    names: list[str]
    """Its fields, species, phases, zones and geometry, and whatever else its files name."""
    keys: list[str]

    @classmethod
    def of(cls, source: Source) -> "Contents":
        files = [file for file in source.files if not _NUMERICS.fullmatch(file)]
        code = "\n".join(_HEADER.sub("", without_comments(source.text(file))) for file in files)
        paths = " ".join(file.partition("/")[2] for file in files)
        return cls(
            selected=sorted(set(_SELECTION.findall(code))),
            names=sorted(
                {*_NAME.findall(f"{paths} {_KEY.sub(' ', code)}"), *_GEOMETRY.findall(source.script)}
            ),
            keys=sorted({key.strip() for key in _KEY.findall(code)}),
        )
