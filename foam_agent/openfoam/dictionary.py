"""Read one dictionary file, and change an entry while every other byte stays.

`foamDictionary -set` would drop the file's comments and round its numbers.

An entry's path is its keys joined by `/`. A path goes on into a list, by an item's name or its position:
`boundary/inlet/type`, `regions/0/box`, `vertices/3`, `blocks/0/cells` (also `vertices` and `grading`).
As in OpenFOAM, the last of two equal keys wins, and a quoted key is a regular expression that is tried
only when no key matches exactly. Macros and includes stay as written: `expansion` resolves them.
"""

import gzip
import re
import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from foam_agent.errors import FoamAgentError, RefusedError
from foam_agent.files import is_larger
from foam_agent.openfoam.syntax import DictionaryError, Node, Scanner, without_comments
from foam_agent.openfoam.values import ValueType, value_type

MAX_DICTIONARY_BYTES = 10**9
_SHORT_TEXT = 200_000

_PATH_KEY = re.compile(r'(?:"[^"]*"|\([^\s"]*\)(?=/|$)|[^/])+')
_DIMENSIONS_PREFIX = re.compile(r"(?:[\w.]+\s*)?\[[^\]]*\]\s*(?=\S)")
_INDENT = "    "


class EntryError(FoamAgentError):
    """The path leads nowhere that an entry could be put, or the new value is not one value."""


class Triple(NamedTuple):
    key: str
    value: str
    type: ValueType


def read_bytes(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def read_text(path: Path) -> str:
    """A file's text, gzipped or not, such that `encode` gives its bytes back."""
    if is_larger(path, MAX_DICTIONARY_BYTES):
        raise RefusedError(f"{path} is larger than the limit of {MAX_DICTIONARY_BYTES // 10**9} GB")
    return read_bytes(path).decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def split_path(path: str) -> list[str]:
    return _PATH_KEY.findall(path)


def matching_key(keys: Collection[str], name: str) -> str | None:
    """The key under which OpenFOAM would find `name`."""
    if name in keys:
        return name
    return next((key for key in reversed(list(keys)) if key.startswith('"') and _matches(key, name)), None)


def _matches(quoted_pattern: str, name: str) -> bool:
    try:
        return re.fullmatch(quoted_pattern[1:-1], name) is not None
    except (re.error, OverflowError, RecursionError):
        return False


def _entries(text: str, file: str) -> tuple[Node, ...]:
    return Scanner(text, file).entries(0, len(text))


# Checks ask the same files many times, and a controlDict that grows with the regions once for each region.
_remembered_entries = lru_cache(maxsize=256)(_entries)


@dataclass(frozen=True)
class Dictionary:
    text: str
    file: str
    root: Node

    @classmethod
    def parse(cls, text: str, file: str = "<text>") -> "Dictionary":
        # After its byte order mark, every other byte of such a file is zero.
        if text[2:8].count("\0") == 3:
            raise DictionaryError(file, 1, 1, "OpenFOAM cannot read a file saved as UTF-16: save it as UTF-8")
        children = (_remembered_entries if len(text) < _SHORT_TEXT else _entries)(text, file)
        return cls(text, file, Node("", "dictionary", 0, len(text), 0, len(text), children))

    @classmethod
    def read(cls, path: Path) -> "Dictionary":
        return cls.parse(read_text(path), str(path))

    def get(self, path: str) -> str | None:
        """The value as written, without comments and on one line. A sub-dictionary keeps its braces."""
        node = self.find(path)
        return None if node is None else self.value_of(node)

    def keys(self, path: str = "") -> list[str]:
        """The keys of a sub-dictionary, or a list's items: by name where they have one, else by position."""
        node = self.find(path)
        children = self.children(node) if node else ()
        names = (child.key or str(index) for index, child in enumerate(children) if child.form != "directive")
        return list(dict.fromkeys(name for name in names if not name.startswith("$")))

    def triples(self) -> Iterator[Triple]:
        """Every entry that is not itself a dictionary, under its whole path."""
        return self._triples(self.root, "")

    def find(self, path: str) -> Node | None:
        node: Node | None = self.root
        for key in split_path(path):
            node = node and self._child(node, key, patterns=True)
        return node

    def value_of(self, node: Node) -> str:
        return " ".join(without_comments(self.text[node.value_start : node.value_end]).split())

    def children(self, node: Node) -> tuple[Node, ...]:
        if node.form != "value" or node.children:
            return node.children
        scanner = Scanner(self.text, self.file)
        if (group := self._list_span(node)) is None:
            return ()
        spans = [span for span in scanner.tokens(group[0] + 1, group[1] - 1) if self.text[span[0]] != ";"]
        return self._blocks(spans) if node.key == "blocks" else self._items(spans)

    def set(self, path: str, value: str) -> "Dictionary":
        """Give an entry a new value, adding it and its parents if need be. `{ ... }` is a sub-dictionary.

        A dimensioned value keeps its name and dimensions unless the new one brings its own. A name that only
        a regular expression covers gets its own copy of that entry, so that its siblings do not change.
        """
        value = value.strip().removesuffix(";").rstrip()
        probe = Dictionary.parse(f"key {value}\n;", f"the new value of {path}")
        if len(probe.root.children) != 1 or not (keys := split_path(path)):
            raise EntryError(f"{self.file}: '{value[:60]}' is not a single value for '{path}'")
        value = value if "\n" in value else probe.value_of(probe.root.children[0])
        parent = self.root
        for depth, key in enumerate(keys):
            if (node := self._child(parent, key, patterns=False)) is None:
                return self._add(parent, keys[depth:], value, path)
            parent = node
        return self._replace(parent, value)

    def remove(self, path: str) -> "Dictionary":
        """Drop an entry and its duplicates. One that is not there is no error."""
        *parents, key = split_path(path) or [""]
        parent = self.find("/".join(parents))
        if parent is None or (node := self._child(parent, key, patterns=False)) is None:
            return self
        start, end = node.start, node.end
        line_start = self.text.rfind("\n", 0, start) + 1
        rest = re.compile(r";?[ \t]*\r?\n").match(self.text, end)
        if rest and not self.text[line_start:start].strip():
            start, end = line_start, rest.end()
        edited = self._splice(start, end, "")
        return edited.remove(path) if parent.form == "dictionary" else edited

    def rename(self, path: str, key: str) -> "Dictionary":
        if (node := self.find(path)) is None:
            raise EntryError(f"{self.file} has no entry '{path}'")
        return self._splice(node.start, node.start + len(node.key), key)

    def _triples(self, parent: Node, prefix: str) -> Iterator[Triple]:
        for node in parent.children:
            if node.form == "dictionary":
                yield from self._triples(node, f"{prefix}{node.key}/")
            else:
                value = self.value_of(node)
                yield Triple(
                    prefix + node.key, value, value_type(value) if node.form == "value" else node.form
                )

    def _child(self, parent: Node, key: str, *, patterns: bool) -> Node | None:
        children = self.children(parent)
        if parent.form == "value" and key.isdigit():
            return children[int(key)] if int(key) < len(children) else None
        by_key = {child.key: child for child in children}
        return by_key.get(matching_key(by_key, key) or key) if patterns else by_key.get(key)

    def _list_span(self, node: Node) -> tuple[int, int] | None:
        spans = Scanner(self.text, self.file).tokens(node.value_start, node.value_end)
        return next((span for span in spans if self.text[span[0]] == "("), None)

    def _items(self, spans: list[tuple[int, int]]) -> tuple[Node, ...]:
        items: list[Node] = []
        for start, end in spans:
            if self.text[start] != "{":
                items.append(Node("", "value", start, end, start, end))
            elif items and items[-1].form == "value" and self.text[items[-1].start] == "#":
                expression = items.pop().start
                items.append(Node("", "value", expression, end, expression, end))
            else:
                named = items and items[-1].form == "value" and self.text[items[-1].start] != "("
                name = items.pop() if named else None
                key = self.text[name.start : name.end] if name else ""
                entries = Scanner(self.text, self.file).entries(start + 1, end - 1)
                items.append(Node(key, "dictionary", name.start if name else start, end, start, end, entries))
        return tuple(items)

    def _blocks(self, spans: list[tuple[int, int]]) -> tuple[Node, ...]:
        """`hex (vertices) [zone] (cells) simpleGrading (grading)`, where a macro may stand for any list."""
        words = [self.text[start:end] for start, end in spans]
        starts = [index for index, word in enumerate(words) if word == "hex"]
        blocks = []
        for first, stop in zip(starts, [*starts[1:], len(spans)], strict=False):
            graded = next((i for i in range(first, stop - 1) if words[i].endswith("Grading")), None)
            lists = [i for i in range(first + 1, graded or stop) if words[i][0] in "($"][:2]
            parts = dict(zip(("vertices", "cells"), lists, strict=False)) | (
                {"grading": graded + 1} if graded else {}
            )
            nodes = tuple(Node(name, "value", *spans[index], *spans[index]) for name, index in parts.items())
            start, end = spans[first][0], spans[max(parts.values(), default=first)][1]
            blocks.append(Node("", "value", start, end, start, end, nodes))
        return tuple(blocks)

    def _replace(self, node: Node, value: str) -> "Dictionary":
        start, end = node.value_start, node.value_end
        if (prefix := _DIMENSIONS_PREFIX.match(self.text, start, end)) and "[" not in value:
            start = prefix.end()
        indent = self._indent_at(node.start)
        if node.key and node.end > node.value_end and not value.startswith("{"):
            gap = " " if start == node.start + len(node.key) else ""
            return self._splice(start, end, gap + self._lay_out(value, indent).lstrip())
        if node.key and node.value_start > node.start:
            return self._splice(
                node.start, node.end, self._lay_out(_entry_text(node.key, value), indent).lstrip()
            )
        return self._splice(start, end, self._lay_out(value, indent).lstrip())

    def _add(self, parent: Node, keys: list[str], value: str, path: str) -> "Dictionary":
        key, *inner = keys
        covering = self._child(parent, key, patterns=True)
        if inner and covering and covering.form == "dictionary":
            return self._append(parent, _entry_text(key, self.value_of(covering))).set(path, value)
        for name in reversed(inner):
            value = f"{{ {name} {value}\n{'' if value.startswith('{') else ';'} }}"
        if parent.form == "dictionary":
            return self._append(parent, _entry_text(key, value))
        if self._list_span(parent) and key == str(len(self.children(parent))):
            return self._append(parent, value)
        if self._list_span(parent) and value.startswith("{") and not key.isdigit():
            return self._append(parent, _entry_text(key, value))
        raise EntryError(f"{self.file}: '{path}' cannot be set, since '{parent.key}' has no entry '{key}'")

    def _append(self, parent: Node, entry: str) -> "Dictionary":
        siblings = self.children(parent)
        outer = "" if parent is self.root else self._indent_at(parent.start)
        indent = "" if parent is self.root else outer + _INDENT
        newline = self._newline()
        if siblings:
            # Stay behind the last entry's semicolon and comment.
            trailer = re.compile(r";?[ \t]*(?://[^\r\n]*)?(?=\r?\n)|;?").match(self.text, siblings[-1].end)
            position = trailer.end() if trailer else siblings[-1].end
            gap = newline * (2 if parent is self.root or "\n" in entry else 1)
            return self._splice(position, position, gap + self._lay_out(entry, indent))
        position = parent.end if parent is self.root else parent.value_end - 1
        return self._splice(position, position, newline + self._lay_out(entry, indent) + newline + outer)

    def _lay_out(self, text: str, indent: str) -> str:
        return textwrap.indent(text.replace("\r\n", "\n"), indent).replace("\n", self._newline())

    def _newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _splice(self, start: int, end: int, text: str) -> "Dictionary":
        return Dictionary.parse(self.text[:start] + text + self.text[end:], self.file)


def _entry_text(key: str, value: str) -> str:
    """An entry laid out as OpenFOAM's own files are."""
    if not value.startswith("{"):
        return f"{key:<15} {value};"
    body = Dictionary.parse(f"body {value}")
    lines = []
    for node in body.root.children[0].children:
        written = body.text[node.value_start : node.value_end]
        opaque = node.form in ("directive", "macro") or not node.key
        lines.append(body.text[node.start : node.end] if opaque else _entry_text(node.key, written))
    return "\n".join([key, "{", *(textwrap.indent(line, _INDENT) for line in lines), "}"])
