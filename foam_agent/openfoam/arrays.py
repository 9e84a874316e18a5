"""The long lists of numbers in mesh and field files, ASCII or binary."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from foam_agent.errors import FoamAgentError
from foam_agent.openfoam.dictionary import read_bytes

Floats = NDArray[np.float64]
Labels = NDArray[np.int64]

_LIST_START = re.compile(rb"(?>(?://[^\n]*+|/\*.*?\*/|\s)*)(\d+)\s*([({])?", re.DOTALL)
_NESTED_LIST_END = re.compile(rb"\)\s*\)")
_NO_BRACKETS = bytes.maketrans(b"()", b"  ")


class DamagedFileError(FoamAgentError):
    """A mesh or field file that is cut short or is not what its name says."""


@dataclass(frozen=True)
class ArrayFile:
    path: Path
    content: bytes
    header: bytes

    @classmethod
    def read(cls, path: Path) -> "ArrayFile":
        content = read_bytes(path)
        header = re.search(rb"FoamFile\s*\{[^}]*\}", content)
        if not header:
            raise DamagedFileError(f"{path} has no FoamFile header")
        return cls(path, content[header.end() :], header[0])

    @property
    def binary(self) -> bool:
        return re.search(rb"format\s+binary", self.header) is not None

    def floats(self, position: int, width: int) -> tuple[Floats, int]:
        """The counted list at `position`, as rows of `width`, and the position after it."""
        flat, end = self._list(position, width, "<f4" if b"scalar=32" in self.header else "<f8")
        return flat.astype(np.float64).reshape(-1, width), end

    def labels(self, position: int) -> tuple[Labels, int]:
        flat, end = self._list(position, 1, "<i8" if b"label=64" in self.header else "<i4")
        return flat.astype(np.int64), end

    def faces(self) -> tuple[Labels, Labels]:
        """Where each face starts in the list of point labels, with one more for the end; and that list."""
        if b"faceCompactList" in self.header:
            offsets, after = self.labels(0)
            return offsets, self.labels(after)[0]
        start = self._start(0)
        end = _NESTED_LIST_END.search(self.content, start.end())
        # Marking each bracket as -1 finds the sizes in `4(0 1 2 3)` without a loop over faces.
        body = self.content[start.end() : end.start() if end else None].replace(b"(", b" -1 ")
        flat = self._parse(body).astype(np.int64)
        marks = np.flatnonzero(flat == -1)
        if len(marks) != int(start[1]):
            raise DamagedFileError(f"{self.path} is cut short")
        return np.append(0, np.cumsum(flat[marks - 1])), np.delete(flat, np.append(marks, marks - 1))

    def _start(self, position: int) -> re.Match[bytes]:
        if start := _LIST_START.match(self.content, position):
            return start
        raise DamagedFileError(f"{self.path} lacks a list of numbers where one is due")

    def _list(self, position: int, width: int, binary_type: str) -> tuple[Floats, int]:
        start = self._start(position)
        count, first = int(start[1]), start.end()
        if count == 0:
            return np.empty(0), first + (start[2] is not None)
        if start[2] == b"{":
            end = self.content.find(b"}", first)
            flat = np.tile(self._parse(self.content[first:end]), count)
        elif self.binary:
            end = first + count * width * np.dtype(binary_type).itemsize
            flat = np.frombuffer(self.content[first:end] if end < len(self.content) else b"", binary_type)
        else:
            nested_end = _NESTED_LIST_END.search(self.content, first) if width > 1 else None
            end = nested_end.end() - 1 if nested_end else self.content.find(b")", first)
            flat = self._parse(self.content[first:end])
        if flat.size != count * width:
            raise DamagedFileError(f"{self.path} is cut short")
        return flat, end + 1

    def _parse(self, body: bytes) -> Floats:
        try:
            return np.fromstring(body.translate(_NO_BRACKETS), sep=" ")
        except ValueError as error:
            raise DamagedFileError(f"{self.path} has text among its numbers") from error
