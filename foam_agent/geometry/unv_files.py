"""An I-DEAS universal file, as Salome writes it, put into Gmsh's format 2.2.

Gmsh's own reader of these files ignores their units, and loses or mistakes their groups.
"""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from foam_agent.geometry.mesh_files import as_word, refuse

_DELIMITER = re.compile(r"^ *-1 *$", re.MULTILINE)
_UNITS, _NODES, _ELEMENTS, _GROUPS = "164", "2411", "2412", ("2435", "2452", "2467", "2477")
_OF_ELEMENTS = "8"
_LAST_BEAM = 32
# By descriptor: the dimension, Gmsh's type of first order, and which of the nodes are corners.
_SHAPES = {
    **dict.fromkeys((11, 21), (1, 1, (0, 1))),
    **dict.fromkeys((22, 24), (1, 1, (0, -1))),
    **dict.fromkeys((41, 91), (2, 2, (0, 1, 2))),
    **dict.fromkeys((42, 92), (2, 2, (0, 2, 4))),
    **dict.fromkeys((44, 94), (2, 3, (0, 1, 2, 3))),
    **dict.fromkeys((45, 95), (2, 3, (0, 2, 4, 6))),
    111: (3, 4, (0, 1, 2, 3)),
    118: (3, 4, (0, 2, 4, 9)),
    112: (3, 6, (0, 1, 2, 3, 4, 5)),
    113: (3, 6, (0, 2, 4, 9, 11, 13)),
    115: (3, 5, (0, 1, 2, 3, 4, 5, 6, 7)),
    116: (3, 5, (0, 2, 4, 6, 12, 14, 16, 18)),
}

Element = tuple[int, int, str]
"""Its dimension, its type in Gmsh, and its corners."""


def universal_as_gmsh(path: Path, content: bytes) -> bytes:
    *pieces, rest = _DELIMITER.split(content.decode(errors="replace"))
    if rest.strip() or len(pieces) % 2:
        refuse(path, "it is cut short")
    sets: dict[str, list[str]] = {}
    try:
        for kind, *lines in (filter(str.strip, piece.splitlines()) for piece in pieces[1::2]):
            sets.setdefault(kind.strip(), []).extend(lines)
        per_metre = _numbers(sets[_UNITS][1])[0] if _UNITS in sets else 1
        heads, places = sets.get(_NODES, [])[::2], sets.get(_NODES, [])[1::2]
        nodes = [
            " ".join([head.split()[0], *(repr(each / per_metre) for each in _numbers(place))])
            for head, place in zip(heads, places, strict=True)
        ]
        elements = dict(_elements(path, iter(" ".join(sets.get(_ELEMENTS, [])).split())))
        groups = dict(_groups(iter([line for kind in _GROUPS for line in sets.get(kind, [])])))
        return _gmsh_text(nodes, elements, groups).encode()
    except (ValueError, LookupError, RuntimeError, ZeroDivisionError):
        refuse(path, "it is damaged")


def _numbers(line: str) -> list[float]:
    return [float(word) for word in line.upper().replace("D", "E").split()]


def _elements(path: Path, words: Iterator[str]) -> Iterator[tuple[str, Element]]:
    for label in words:
        descriptor, _, _, _, count = map(int, islice(words, 5))
        if descriptor not in _SHAPES:
            refuse(path, f"it has elements of type {descriptor}, which are not cells, faces or edges")
        nodes = list(islice(words, count + 3 * (descriptor <= _LAST_BEAM)))[-count:]
        dimension, kind, corners = _SHAPES[descriptor]
        yield label, (dimension, kind, " ".join(nodes[at] for at in corners))


def _groups(lines: Iterator[str]) -> Iterator[tuple[str, list[str]]]:
    """The labels of each group's elements. Its nodes are of no use."""
    for head in lines:
        name, words = as_word(next(lines)), list[str]()
        while len(words) < 4 * int(head.split()[-1]):
            words += next(lines).split()
        yield (
            name,
            [label for kind, label in zip(words[::4], words[1::4], strict=True) if kind == _OF_ELEMENTS],
        )


def _gmsh_text(nodes: list[str], elements: dict[str, Element], groups: dict[str, list[str]]) -> str:
    """An element is written once for each of its groups. Cells are needed even if they are in none."""
    grouped = {label for labels in groups.values() for label in labels}
    top = max((dimension for dimension, _, _ in elements.values()), default=0)
    rest = [label for label, element in elements.items() if element[0] == top and label not in grouped]
    tags: dict[tuple[int, str], int] = {}
    rows: list[str] = []
    for name, labels in (*groups.items(), ("fluid", rest)):
        for dimension, kind, corners in map(elements.__getitem__, labels):
            tag = tags.setdefault((dimension, name), len(tags) + 1)
            rows.append(f"{len(rows) + 1} {kind} 2 {tag} {tag} {corners}")
    names = [f'{dimension} {tag} "{name}"' for (dimension, name), tag in tags.items()]
    sections = {"PhysicalNames": names, "Nodes": nodes, "Elements": rows}
    return "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n" + "".join(
        "\n".join([f"${title}", str(len(lines)), *lines, f"$End{title}\n"])
        for title, lines in sections.items()
    )
