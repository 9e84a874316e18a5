"""A dictionary as OpenFOAM sees it: includes read, macros replaced, equal keys merged.

Expressions (`#eval`, `#calc`) and conditions (`#if`) are not evaluated. A value that depends on one keeps
its `#` or `$`, so it reads as having no number and nobody mistakes it for a known value.
"""

import copy
import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from foam_agent.errors import RefusedError
from foam_agent.openfoam.dictionary import Dictionary, matching_key, split_path
from foam_agent.openfoam.syntax import Node

MAX_INCLUDE_DEPTH = 20
MAX_EXPANDED_CHARACTERS = 200_000_000
MAX_EXPANDED_ENTRIES = 100_000

Tree: TypeAlias = dict[str, "str | Tree"]
FindInclude = Callable[[str, str, Path], Path | None]
"""From the directive, its file name and the including file to the file meant, if it exists."""

_MACRO = re.compile(r"\$\{([\w.:/!]+)\}|\$([\w.:/!]+)")
_INCLUDES = ("#include", "#sinclude", "#includeIfPresent", "#includeEtc", "#sincludeEtc")


def expand(dictionary: Dictionary, path: Path, find_include: FindInclude) -> Tree:
    tree: Tree = {}
    try:
        _Expansion(path, find_include).fill([tree], dictionary, dictionary.root, [path])
    except RecursionError:
        raise RefusedError(f"{path}: macros and includes nest its dictionaries too deep") from None
    return tree


def lookup(tree: Tree, path: str) -> "str | Tree | None":
    found: str | Tree = tree
    for name in split_path(path):
        if isinstance(found, str) or (key := matching_key(found, name)) is None:
            return None
        found = found[key]
    return found


def section(tree: Tree, path: str) -> Tree:
    """The sub-dictionary at the path; empty if there is none."""
    found = lookup(tree, path)
    return found if isinstance(found, dict) else {}


def sections(tree: Tree) -> dict[str, Tree]:
    return {key: inner for key, inner in tree.items() if isinstance(inner, dict)}


def as_text(value: "str | Tree") -> str:
    """A value or sub-dictionary in the form that `Dictionary.set` takes."""
    if isinstance(value, str):
        return value
    entries = (
        f"{key} {as_text(inner)}{';' if isinstance(inner, str) else ''}" for key, inner in value.items()
    )
    return f"{{ {' '.join(entries)} }}"


class _Expansion:
    def __init__(self, path: Path, find_include: FindInclude) -> None:
        self.path, self.find_include = path, find_include
        self.characters = self.entries = 0

    def fill(self, scopes: list[Tree], source: Dictionary, parent: Node, files: list[Path]) -> None:
        here = scopes[-1]
        for node in parent.children:
            if node.form == "dictionary":
                if not isinstance(inner := here.get(node.key), dict):
                    inner = here[node.key] = {}
                self.fill([*scopes, inner], source, node, files)
            elif node.form == "directive":
                self._directive(scopes, node.key, source.value_of(node), files)
            elif node.form == "macro":
                if isinstance(copied := self._variable(scopes, node.key.strip("${}")), dict):
                    here.update(copy.deepcopy(copied))
            else:
                here[node.key] = self._substitute(scopes, source.value_of(node))

    def _directive(self, scopes: list[Tree], name: str, argument: str, files: list[Path]) -> None:
        if name == "#remove":
            for unwanted in argument.removeprefix("(").removesuffix(")").split():
                for key in [key for key in scopes[-1] if matching_key([unwanted], key)]:
                    del scopes[-1][key]
        elif name in _INCLUDES and (path := self.find_include(name, argument.strip('"'), files[-1])):
            if len(files) > MAX_INCLUDE_DEPTH:
                raise RefusedError(f"{files[0]}: includes are nested more than {MAX_INCLUDE_DEPTH} deep")
            included = Dictionary.read(path).remove("FoamFile")
            self._count(included.text, extra=10)
            self.fill(scopes, included, included.root, [*files, path])

    def _substitute(self, scopes: list[Tree], value: str) -> "str | Tree":
        if whole := _MACRO.fullmatch(value):
            found = self._variable(scopes, whole[1] or whole[2])
            return value if found is None else copy.deepcopy(found)

        def replacement(match: re.Match[str]) -> str:
            found = self._variable(scopes, match[1] or match[2])
            return found if isinstance(found, str) else match[0]

        return _MACRO.sub(replacement, value)

    def _variable(self, scopes: list[Tree], name: str) -> "str | Tree | None":
        if name.startswith((":", "/", "!")):
            scopes, name = scopes[:1], name[1:]
        # `../a` and `..a` both name the parent's entry, which the outward search below finds too.
        while name.startswith(".."):
            scopes, name = scopes[:-1] or scopes, name[3:] if name.startswith("../") else name[1:]
        name = name.removeprefix(".")
        for scope in reversed(scopes):
            found = lookup(scope, name)
            found = lookup(scope, name.replace(".", "/")) if found is None else found
            if found is not None:
                self._count(as_text(found))
                return found
        return None

    def _count(self, text: str, extra: int = 1) -> None:
        self.characters += len(text)
        self.entries += text.count(";") + text.count("{") + extra
        if self.characters > MAX_EXPANDED_CHARACTERS or self.entries > MAX_EXPANDED_ENTRIES:
            raise RefusedError(
                f"{self.path}: its macros and includes expand past the limit of "
                f"{MAX_EXPANDED_ENTRIES:,} entries or {MAX_EXPANDED_CHARACTERS:,} characters"
            )
