"""Lend a heading such as "Inlet:" to the lines under it."""

from dataclasses import replace

from foam_agent.reading.rules.tokens import Token, use


def with_headings(sentences: list[list[Token]], text: str) -> list[list[Token]]:
    found: list[list[Token]] = []
    heading: list[Token] = []
    lent: list[Token] = []
    depth: int | None = None
    previous_end = 0
    for sentence in sentences:
        start = sentence[0].start
        breaks = text.count("\n", previous_end, start)
        previous_end = sentence[-1].end
        if _is_heading(sentence, text):
            heading, depth = sentence, None
            lent = [token for token in sentence if not token.is_glue or token.subjects]
        elif breaks and depth is not None and (breaks > 1 or _indent(text, start) < depth):
            lent = []
        elif depth is None:
            depth = _indent(text, start)
        if not breaks and (label := _label_for(sentence, found[-1] if found else [], text)):
            found.append([replace(token, is_borrowed=True, used=False) for token in label] + sentence)
        elif sentence is heading or not lent or _has_its_own(sentence, lent):
            found.append(sentence)
        else:
            use(token for token in lent if token.is_place or token.subjects)
            found.append([replace(token, is_borrowed=True, used=False) for token in lent] + sentence)
    return found


def _label_for(sentence: list[Token], previous: list[Token], text: str) -> list[Token]:
    """In "outlet: p = 0; U zeroGradient" the condition after the semicolon is the outlet's too."""
    colon = next((index for index, token in enumerate(previous) if token.has("colon")), 0)
    label = [token for token in previous[:colon] if not token.is_glue]
    if not label or ";" not in text[previous[-1].end : sentence[0].start]:
        return []
    said = [token for token in sentence if not token.is_glue]
    is_bare = all(token.subjects or token.meaning.condition.startswith("zeroGradient") for token in said)
    is_one_place = not any(token.is_place for token in previous[colon:])
    is_condition = is_bare and any(token.meaning.condition for token in said)
    return label if is_condition and is_one_place and all(each.meaning.boundary for each in label) else []


def _line(text: str, position: int) -> str:
    return text[text.rfind("\n", 0, position) + 1 :].partition("\n")[0]


def _indent(text: str, position: int) -> int:
    line = _line(text, position)
    return len(line) - len(line.lstrip(" \t-*•"))


def _is_heading(sentence: list[Token], text: str) -> bool:
    line = _line(text, sentence[0].start).strip()
    is_marked = line.rstrip("*_").endswith(":") or line.startswith("#") or (line[:2] == line[-2:] == "**")
    return is_marked and all(_can_head(token) for token in sentence)


def _can_head(token: Token) -> bool:
    names = token.is_place or token.meaning.phase or token.subjects or token.has("part")
    return not token.quantity and bool(token.is_glue or names)


def _has_its_own(sentence: list[Token], lent: list[Token]) -> bool:
    """Whether the line names a boundary or a phase where the heading does too."""
    return any(
        any(map(is_sort, sentence)) and any(map(is_sort, lent))
        for is_sort in (lambda token: bool(token.meaning.boundary), lambda token: bool(token.meaning.phase))
    )
