"""Cut a sentence into clauses that each state at most one value, and keep lists whole."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise, takewhile

from foam_agent.reading.rules.lists import facet_of, paired
from foam_agent.reading.rules.tokens import Token, first, having, quote_of, saying, use

_WITH_A_VALUE = ("fixedValue", "inletOutlet", "calculated", "totalPressure p")


class UnreadError(Exception):
    """The clause has no reading, or more than one. It is reported, and nothing is taken from it."""


def require(is_sure: object) -> None:
    if not is_sure:
        raise UnreadError


@dataclass(eq=False)
class Clause:
    tokens: list[Token] = field(default_factory=list)
    joint: str = ""
    """What ties it to the clause before: comma, and, with, or nothing."""
    parent: "Clause | None" = None
    """For a remark in brackets, the clause that it follows."""
    sentence: list["Clause"] = field(default_factory=list, repr=False)
    is_unread: bool = False

    @property
    def quote(self) -> str:
        return quote_of(self.tokens)

    @property
    def value(self) -> Token:
        return first(token for token in self.having("#") if not token.used)

    @property
    def anchor(self) -> Token:
        """What the clause states: its number, or else its boundary condition."""
        return first(self.having("#") or self.having("condition"))

    @property
    def content(self) -> list[Token]:
        return [token for token in self.tokens if not token.has("glue", "joint")]

    @property
    def earlier(self) -> list["Clause"]:
        """Nearest first."""
        return self.sentence[: self.sentence.index(self)][::-1]

    @property
    def later(self) -> list["Clause"]:
        return self.sentence[self.sentence.index(self) + 1 :]

    @property
    def previous(self) -> "Clause":
        return next(iter(self.earlier), Clause())

    @property
    def whole(self) -> list[Token]:
        """The tokens of the sentence."""
        return [token for clause in self.sentence for token in clause.tokens]

    def having(self, *labels: str) -> list[Token]:
        return having(self.tokens, *labels)

    def saying(self, *words: str) -> list[Token]:
        return saying(self.tokens, *words)

    def take(self, *labels: str) -> list[Token]:
        """The tokens with these labels, now accounted for."""
        use(found := self.having(*labels))
        return found

    def before(self, token: Token) -> list[Token]:
        """Nearest first."""
        return self.tokens[: self.tokens.index(token)][::-1] if token in self.tokens else []

    def after(self, token: Token) -> list[Token]:
        return self.tokens[self.tokens.index(token) + 1 :] if token in self.tokens else []

    def between(self, one: Token, other: Token) -> list[Token]:
        ends = [index for index, token in enumerate(self.tokens) if token in (one, other)]
        return self.tokens[ends[0] + 1 : ends[1]] if len(ends) == 2 else []

    @contextmanager
    def or_unread(self) -> Iterator[None]:
        try:
            yield
        except UnreadError:
            self.is_unread = True


def quote_of_all(clauses: Iterable[Clause]) -> str:
    return quote_of(token for clause in clauses for token in clause.tokens)


def clauses_of(sentence: list[Token]) -> list[Clause]:
    main, remarks = _without_remarks(sentence)
    found = []
    for clause in _cut(main):
        found.append(clause)
        for remark in (each for token in clause.tokens for each in _cut(remarks.get(token, []))):
            remark.parent = clause
            found.append(remark)
    for clause in found:
        clause.sentence = found
    return found


def _is_anchor(token: Token) -> bool:
    return token.has("#") or token.meaning.condition not in ("", *_WITH_A_VALUE)


def _bracket(tokens: list[Token]) -> list[Token]:
    """From the first token to where it closes, if it opens a bracket."""
    inside = list(takewhile(lambda token: not token.has("close"), tokens))
    return tokens[: len(inside) + 1] if tokens[0].has("open") else tokens[:1]


def _without_remarks(sentence: list[Token]) -> tuple[list[Token], dict[Token, list[Token]]]:
    """Take out brackets that add a value to a clause that has one, or to a fluid that it goes on about."""
    main: list[Token] = []
    remarks: dict[Token, list[Token]] = {}
    rest = sentence
    while rest:
        bracket = _bracket(rest)
        clause = list(takewhile(lambda token: not token.has("joint"), main[::-1]))
        goes_on = first(clause).has("phase") and first(rest[len(bracket) :]).labels - {"joint", "comma"}
        # The wall functions may be spelled out after a list of walls.
        spells_out = all("WallFunction" in each.meaning.condition for each in filter(_is_anchor, bracket))
        follows = any(map(_is_anchor, main if spells_out else clause)) or goes_on
        if len(bracket) > 1 and any(map(_is_anchor, bracket)) and follows:
            remarks.setdefault(main[-1], []).extend(bracket)
            rest = rest[len(bracket) :]
        else:
            main.append(rest[0])
            rest = rest[1:]
    return main, remarks


def _cut(tokens: list[Token]) -> list[Clause]:
    joined: list[Clause] = []
    for clause in _with_lists_joined(_split(paired(tokens))):
        if joined and _continues(clause, joined[-1]):
            joined[-1].tokens += clause.tokens
        else:
            joined.append(clause)
    return [part for clause in joined for part in _one_value_each(clause)]


def _split(tokens: list[Token]) -> list[Clause]:
    """At each joint, but not within a bracket that only labels its value: "(x, y)"."""
    found = [Clause()]
    while tokens:
        bracket = _bracket(tokens)
        is_label = not any(map(_is_anchor, bracket)) and having(bracket, "place", "axis", "extent")
        own = bracket if is_label else tokens[:1]
        if own[0].has("joint") and any(not each.has("joint") for each in found[-1].tokens):
            found.append(Clause(joint=next(name for name in ("comma", "and", "with") if own[0].has(name))))
        found[-1].tokens += own
        tokens = tokens[len(own) :]
    return [clause for clause in found if clause.tokens]


def _item_facet(clause: Clause) -> str:
    """The facet of a clause that is nothing but an item of a list."""
    facets = {facet_of(token) for token in clause.content}
    return facets.pop() if len(facets) == 1 and not clause.anchor and clause.joint != "with" else ""


def _with_lists_joined(clauses: list[Clause]) -> list[Clause]:
    """Bare items end the list of the clause before, or open that of the next."""
    joined: list[Clause] = []
    runs = [(facet, [*run]) for facet, run in groupby(clauses, lambda each: _item_facet(each) or id(each))]
    for (facet, items), (_, rest) in pairwise([*runs, ("", [])]):
        tokens = [token for clause in items for token in clause.tokens]
        ends = bool(joined) and facet == facet_of(first(joined[-1].content[::-1]))
        opens = bool(rest) and facet == facet_of(first(rest[0].content))
        if ends and opens:
            ends = rest[0].joint != "and"
            opens = not ends and items[0].joint == "comma"
            items[0].is_unread = not ends and not opens
        if ends:
            joined[-1].tokens += tokens
        elif opens:
            rest[0].tokens, rest[0].joint = tokens + rest[0].tokens, items[0].joint
        else:
            joined.append(replace(items[0], tokens=tokens))
    return joined


def _continues(clause: Clause, previous: Clause) -> bool:
    said, adds = ([*map(facet_of, each.content)] for each in (previous, clause))
    if any(map(_is_anchor, previous.tokens)) or previous.having("negation", "contrast", "output"):
        # "2 m thick, in z".
        return clause.joint == "comma" and adds == ["axis"] and "#" in said and "axis" not in said
    # "The density of water and air is 1" is not the air's alone.
    is_shared = said[-1:] == adds[:1] and adds[:1] in (["phase"], ["place"]) and clause.joint == "and"
    if is_shared and "name" in said and "name" not in adds and clause.value:
        return True
    # "The lid moves with a speed of 1 m/s", and "at the inlet, 2 m/s".
    return clause.joint == "with" or (clause.content == [clause.anchor] and bool(_item_facet(previous)))


def _one_value_each(clause: Clause) -> list[Clause]:
    tokens, cuts = clause.tokens, [0]
    for one, other in pairwise(index for index, token in enumerate(tokens) if _is_anchor(token)):
        if other > one + 1 or tokens[one].has("#") or tokens[other].has("#"):
            cuts.append(one + 1 + _trailing(tokens[cuts[-1] : one], tokens[one], tokens[one + 1 : other]))
    return [
        Clause(tokens[low:high], "" if low else clause.joint, is_unread=clause.is_unread)
        for low, high in pairwise([*cuts, len(tokens)])
    ]


def _trailing(leading: list[Token], anchor: Token, between: list[Token]) -> int:
    """How many of the words between two values belong to the first: "2 m wide", "1 bar at the outlet"."""
    taken = 0
    said = {facet_of(token) for token in leading}
    for index, token in enumerate(between):
        facet, is_next, previous = facet_of(token), index == taken, between[index - 1]
        if _names_the_next(token, anchor, is_last=token is between[-1]):
            break
        # In "2 kg/s at an inlet temperature of 310 K" the inlet goes with the temperature.
        if token.says("a", "an") and _names_the_next(first(between[::-1], ("glue",)), anchor, is_last=True):
            break
        if facet and facet not in said:
            is_introduced = not is_next and between[taken].has("at", "open") and facet != "name"
            is_adjoining = facet == "name" or anchor.has("condition") or (taken and facet_of(previous))
            if not (is_introduced or (is_next and is_adjoining)):
                break
            taken = index + 1
        elif is_next and (token.has("vessel", "all_axes") or (not index and _is_of(token, anchor))):
            taken = index + 1
        elif not token.has("glue"):
            break
    return taken


def _is_of(word: Token, value: Token) -> bool:
    return word.has("after") or (word.has("owns") and value.has("#m"))


def _names_the_next(word: Token, value: Token, *, is_last: bool) -> bool:
    """As the word does in "32x32 dt 0.002", "1 m/s nu 0.01" and "40 cells U = 2"."""
    if word.request[word.end :][:3].lstrip().startswith("=") or (word.has("scale") and not is_last):
        return True
    if not (is_last and value.number and word.subjects) or word.has("after"):
        return False
    if value.has("#product"):
        return not word.has("cells", "extent")
    return not any(each.takes(value.number.unit) for each in word.subjects)
