"""Where a bracket was lost or doubled, told from how the file is indented."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from foam_agent.openfoam.syntax import CLOSERS

_NOT_CODE = re.compile(r'"(?:[^"\\\n]|\\.)*"|#\{.*?#\}|//[^\n]*|/\*.*?\*/', re.DOTALL)
_LINE = re.compile(r"^([ \t]*)(\S.*?)\s*?$", re.MULTILINE)
_NUMBERS = r"[-+]?[\d.][-+\d.e]*+(?:\s+[-+]?[\d.][-+\d.e]*+){2,8}"
_UNCLOSED_NUMBERS = re.compile(rf"([(\[])\s*{_NUMBERS}(?!\s*[-+\d.$)\]])")
_UNOPENED_NUMBERS = re.compile(rf"(?:^|[a-zA-Z)])\s*({_NUMBERS})\s*([)\]])")
_TERM = re.compile(r"[a-zA-Z]\w*\([^\s;]+")
_OPENERS = {closer: opener for opener, closer in CLOSERS.items()}


class _Line(NamedTuple):
    start: int
    end: int
    indent: str
    code: str

    @property
    def depth(self) -> int:
        return len(self.indent.expandtabs(4))


class _Open(NamedTuple):
    closer: str
    line: _Line


def rebalanced(text: str) -> Iterator[str]:
    """The text with one bracket added or removed, for each place where its layout calls for that."""
    code = _NOT_CODE.sub(lambda found: re.sub(r"\S", " " if found[0][0] == "/" else "_", found[0]), text)
    lines = [_Line(*found.span(2), found[1], found[2]) for found in _LINE.finditer(code)]
    opened: list[_Open] = []
    for index, line in enumerate(lines):
        if opened and _has_left(opened[-1], lines[index - 1], line):
            yield _closed(text, opened, lines[index - 1], line)
        if line.code[0] in _OPENERS and (not opened or line.depth > opened[-1].line.depth):
            yield _without_stray_closer(text, lines[:index], line)
        yield from _within_line(text, line)
        _follow(opened, line)
    # A file that stops in mid-entry, with no closing comment, was cut short: what it lost cannot be told.
    if opened and (lines[-1].code[-1] in ")}" or text[lines[-1].end :].strip()):
        inside = lines[lines.index(opened[-1].line) + 1 :]
        if all(line.depth > opened[-1].line.depth for line in inside):
            yield _closed(text, opened, lines[-1], None)


def _follow(opened: list[_Open], line: _Line) -> None:
    for mark in line.code:
        if mark in CLOSERS:
            opened.append(_Open(CLOSERS[mark], line))
        elif opened and mark == opened[-1].closer:
            opened.pop()


def _has_left(group: _Open, before: _Line, line: _Line) -> bool:
    """Whether the line stands outside a group that is still open."""
    if line.code[0] == group.closer and line.depth == group.line.depth:
        return False
    is_empty = before == group.line and line.start - before.end > len(line.indent) + 2
    return (before.depth > group.line.depth or is_empty) and line.depth <= group.line.depth


def _closed(text: str, opened: list[_Open], last: _Line, following: _Line | None) -> str:
    group = opened[-1]
    if following and following.code[0] == ";":
        return text[: following.start] + group.closer + text[following.start :]
    ends_entry = group.closer == ")" and (len(opened) == 1 or opened[-2].closer == "}")
    return f"{text[: last.end]}\n{group.line.indent}{group.closer}{';' * ends_entry}{text[last.end :]}"


def _without_stray_closer(text: str, above: list[_Line], line: _Line) -> str:
    """Under a bare key the group was never opened. Anywhere else it is closed once too often."""
    head = next((other for other in reversed(above) if other.depth <= line.depth), None)
    if head and head.depth == line.depth and len(head.code.split()) == 1 and head.code[-1] not in ";(){}":
        return f"{text[: head.end]}\n{head.indent}{_OPENERS[line.code[0]]}{text[head.end :]}"
    return text[: line.start] + text[line.start + 1 :]


def _within_line(text: str, line: _Line) -> Iterator[str]:
    """A row of numbers, or a term such as div(phi,U), shows by itself where its brackets belong."""
    additions = [(row.end(), CLOSERS[row[1]]) for row in _UNCLOSED_NUMBERS.finditer(line.code)]
    additions += [(row.start(1), _OPENERS[row[2]]) for row in _UNOPENED_NUMBERS.finditer(line.code)]
    additions += [
        (term.end(), ")") for term in _TERM.finditer(line.code) if term[0].count("(") > term[0].count(")")
    ]
    for place, bracket in additions:
        yield text[: line.start + place] + bracket + text[line.start + place :]
    if line.code.endswith("}}"):
        yield text[: line.end - 1] + text[line.end :]
