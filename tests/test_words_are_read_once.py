"""Outside the reader and the tutorial search, a request's words are shown or handed on, never examined."""

import ast
from pathlib import Path

import pytest

import foam_agent

PACKAGE = Path(foam_agent.__file__).parent
READERS = ("reading", "knowledge")
WORDS = {"request", "quote", "terms"}
EXAMINING = {
    "search", "match", "fullmatch", "findall", "finditer", "sub", "startswith", "endswith", "removeprefix",
    "removesuffix", "lower", "casefold", "partition", "find", "index", "count", "find_quantities",
}  # fmt: skip
# These check a request's encoding, name a folder after it, or mean an HTTP request.
EXEMPT = ("runs/request.py", "runs/folder.py", "interfaces/dashboard/")


def is_words(node):
    return getattr(node, "attr", getattr(node, "id", "")) in WORDS


def examining_lines(source):
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=looked_at):
                pass
            case ast.Call(func=ast.Attribute(value=ast.Name(id="knowledge"))):
                continue
            case ast.Call(func=ast.Attribute(attr=name, value=owner), args=given) if name in EXAMINING:
                looked_at = [owner, *given]
            case ast.Call(func=ast.Name(id=name), args=looked_at) if name in EXAMINING:
                pass
            case _:
                continue
        if any(is_words(part) for each in looked_at for part in ast.walk(each)):
            yield node.lineno


@pytest.mark.parametrize(
    "source", ['"gauge" in each.quote', "WAY.search(context.request)", 'quote.startswith("Assumed")']
)
def test_a_look_at_the_words_is_found(source):
    assert list(examining_lines(source)) == [1]


def test_no_module_below_the_reader_examines_the_words():
    folders = [each for each in PACKAGE.iterdir() if each.is_dir() and each.name not in READERS]
    files = [*PACKAGE.glob("*.py"), *(file for folder in folders for file in folder.rglob("*.py"))]
    found = [
        f"{name}:{line}"
        for file in files
        if not (name := file.relative_to(PACKAGE).as_posix()).startswith(EXEMPT)
        for line in examining_lines(file.read_text(encoding="utf-8"))
    ]
    assert any(file.parent.name == "tasks" for file in files)
    assert not found
