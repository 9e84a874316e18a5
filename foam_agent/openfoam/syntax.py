"""A light parser for OpenFOAM dictionaries.

It finds where each entry lies and interprets nothing, so that an edit can be spliced into the original
text. Directives and code blocks are opaque. Lists are split into items only when someone looks inside.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NoReturn

from foam_agent.errors import FoamAgentError

MAX_NESTING = 100
MAX_WORDS = 500_000
"""In one file. A list counts as one word, however long it is."""

Form = Literal["value", "dictionary", "directive", "macro"]

# No group repeats possessively: Python before 3.11.5, such as Debian 12's, gets that wrong.
_BLANK = re.compile(r"(?:[\s\ufeff]++|//[^\n]*+|/\*.*?\*/)*", re.DOTALL)
_STRING = r'"(?:[^"\\]++|\\.)*"'
_OPAQUE = re.compile(rf"{_STRING}|\#\{{.*?\#\}}", re.DOTALL)
_WORD = re.compile(r'(?:[^\s;{}\[\]"/]++|/(?![/*]))+')
_PLAIN_WORD = re.compile(r'(?:[^\s;{}\[\]()"/]++|/(?![/*]))+')
# One match passes a whole run of numbers or vectors, which keeps large fields quick. The run is bounded,
# since the matcher takes memory for each repeat.
_FILLER = re.compile(r'(?:[^(){}\[\]"/#]++|\([^(){}\[\]"/#]*+\)|/(?![/*])|\#(?!\{)){0,10000}')
_COMMENT = re.compile(rf"({_STRING}|\#\{{.*?\#\}})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LINE_REST = re.compile(r"(?:[^\r\n/]++|/(?![/*]))*")
_SEMICOLONS = re.compile(r"[;\s]*")
CLOSERS = {"(": ")", "{": "}", "[": "]"}
_LINE_DIRECTIVES = {"#if", "#ifeq", "#elif", "#else", "#endif"}
_MODE_DIRECTIVES = {"#default", "#merge", "#overwrite", "#warn", "#error"}


class DictionaryError(FoamAgentError):
    """A dictionary that OpenFOAM could not read either."""

    def __init__(self, file: str, line: int, column: int, problem: str) -> None:
        super().__init__(file, line, column, problem)
        self.file, self.line, self.column, self.problem = file, line, column, problem

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.problem}"


@dataclass(frozen=True, slots=True)
class Node:
    """An entry or a list item: all of it is text[start:end], its value text[value_start:value_end]."""

    key: str
    form: Form
    start: int
    end: int
    value_start: int
    value_end: int
    children: tuple["Node", ...] = ()


def without_comments(text: str) -> str:
    return _COMMENT.sub(lambda match: match[1] or " ", text)


class Scanner:
    def __init__(self, text: str, file: str) -> None:
        self.text, self.file = text, file
        self._words = 0

    def entries(self, start: int, end: int, depth: int = 0) -> tuple[Node, ...]:
        nodes = []
        position = self._skip(start, end)
        while position < end:
            if self.text[position] == ";":
                position = self._end_of(_SEMICOLONS, position, end)
            else:
                nodes.append(self._entry(position, end, depth))
                position = nodes[-1].end
            position = self._skip(position, end)
        return tuple(nodes)

    def tokens(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The spans of words, strings and whole bracketed groups."""
        position = self._skip(start, end)
        while position < end:
            stop = position + 1 if self.text[position] == ";" else self._token(position, end)
            yield position, stop
            position = self._skip(stop, end)

    def _entry(self, start: int, end: int, depth: int) -> Node:
        key_end = self._token(start, end)
        self._count_word(start)
        key = self.text[start:key_end]
        following = self._skip(key_end, end)
        next_character = self.text[following] if following < end else ""
        if key[0] in "({":
            return Node("", "value", start, key_end, start, key_end)
        if key[0] == "#":
            return self._directive(start, key_end, end)
        if next_character == "{":
            close = self._group(following, end)
            children = self.entries(following + 1, close - 1, depth + 1)
            return Node(key, "dictionary", start, close, following, close, children)
        if key[0] == "$":
            return Node(
                key, "macro", start, following + 1 if next_character == ";" else key_end, start, key_end
            )
        if key.isdigit() and next_character == "(" and depth == 0:
            close = self._group(following, end)
            return Node("", "value", start, close, start, close)
        value_end, entry_end = following, None
        for token_start, token_end in self.tokens(following, end):
            if self.text[token_start] == ";":
                entry_end = token_end
                break
            self._count_word(token_start)
            value_end = token_end
        if entry_end is None:
            self._fail(max(key_end, min(value_end, end)), f"expected ';' to end the entry '{key[:40]}'")
        return Node(key, "value", start, entry_end, following, value_end)

    def _count_word(self, position: int) -> None:
        self._words += 1
        if self._words > MAX_WORDS:
            self._fail(position, f"the file has more than {MAX_WORDS:,} words outside lists")

    def _directive(self, start: int, key_end: int, end: int) -> Node:
        key = self.text[start:key_end]
        value_start = stop = key_end
        if key in _LINE_DIRECTIVES:
            stop = self._end_of(_LINE_REST, key_end, end)
            # A condition's braces may span lines.
            if "{" in self.text[key_end:stop]:
                stop = self._group(self.text.index("{", key_end), end)
        elif key not in _MODE_DIRECTIVES and not key.startswith("#{"):
            value_start = self._skip(key_end, end)
            if value_start >= end:
                self._fail(key_end, f"expected an argument after {key}")
            stop = self._token(value_start, end)
            arguments = self._skip(stop, end)
            if key.startswith("#include") and self.text.startswith("(", arguments, end):
                stop = self._group(arguments, end)
        return Node(key, "directive", start, stop, value_start, stop)

    def _token(self, start: int, end: int) -> int:
        text = self.text
        if text[start] in CLOSERS:
            return self._group(start, end)
        if text[start] in ")]};":
            self._fail(start, f"unexpected '{text[start]}'")
        if text.startswith(('"', "#{"), start):
            return self._opaque(start, end)
        if text.startswith("${", start):
            return self._group(start + 1, end)
        return self._word(start, end)

    def _word(self, start: int, end: int) -> int:
        """A word keeps the brackets that it balances, as in div(phi,U); a count before a list does not."""
        plain_end = self._end_of(_PLAIN_WORD, start, end)
        if self.text[start].isdigit() or not self.text.startswith("(", plain_end, end):
            return plain_end
        depth, balanced = 0, plain_end
        for position in range(plain_end, self._end_of(_WORD, start, end)):
            depth += {"(": 1, ")": -1}.get(self.text[position], 0)
            if depth < 0:
                break
            if depth == 0:
                balanced = position + 1
        return balanced

    def _group(self, start: int, end: int) -> int:
        text = self.text
        open_at = [start]
        position = start + 1
        while open_at:
            position = self._end_of(_FILLER, position, end)
            if position >= end:
                self._fail(open_at[-1], f"'{text[open_at[-1]]}' is never closed")
            character = text[position]
            if character in CLOSERS:
                if len(open_at) >= MAX_NESTING:
                    self._fail(position, f"brackets are nested more than {MAX_NESTING} deep")
                open_at.append(position)
                position += 1
            elif text.startswith(("//", "/*"), position):
                position = self._skip(position, end)
            elif text.startswith(('"', "#{"), position):
                position = self._opaque(position, end)
            elif character not in ")]}":
                continue
            elif character == (expected := CLOSERS[text[open_at.pop()]]):
                position += 1
            else:
                self._fail(position, f"expected '{expected}' but found '{character}'")
        return position

    def _opaque(self, start: int, end: int) -> int:
        if not (match := _OPAQUE.match(self.text, start, end)):
            self._fail(start, "the string or code block is never closed")
        return match.end()

    def _skip(self, start: int, end: int) -> int:
        position = self._end_of(_BLANK, start, end)
        if self.text.startswith("/*", position, end):
            self._fail(position, "the comment is never closed")
        return position

    def _end_of(self, pattern: re.Pattern[str], start: int, end: int) -> int:
        match = pattern.match(self.text, start, end)
        return match.end() if match else start

    def _fail(self, position: int, problem: str) -> NoReturn:
        line = self.text.count("\n", 0, position) + 1
        raise DictionaryError(self.file, line, position - self.text.rfind("\n", 0, position), problem)
