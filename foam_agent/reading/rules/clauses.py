"""Cut a sentence into clauses that each hold at most one value, and keep lists whole."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from foam_agent.reading.rules.lists import facet_of, is_joint, paired
from foam_agent.reading.rules.tokens import Token, use

VALUED_CONDITIONS = ("fixedValue", "inletOutlet", "calculated", "totalPressure p")


@dataclass(eq=False)
class Clause:
    tokens: list[Token] = field(default_factory=list)
    joint: str = ""
    """What ties it to the clause before: comma, and, with, or nothing."""
    parent: "Clause | None" = None
    """For a remark in brackets, the clause that it follows."""
    doubt: bool = False
    """It cannot be read safely."""

    @property
    def value(self) -> Token | None:
        return next((token for token in self.tokens if token.quantity and not token.used), None)

    @property
    def anchor(self) -> Token | None:
        """What the clause states: its number, or else its boundary condition."""
        stated = [token for token in self.tokens if token.quantity]
        return next(iter(stated or [token for token in self.tokens if token.meaning.condition]), None)

    def cued(self, *cues: str) -> list[Token]:
        return [token for token in self.tokens if token.has(*cues)]

    def take(self, *cues: str) -> bool:
        """Account for these cues, and say whether there were any."""
        found = self.cued(*cues)
        use(found)
        return bool(found)

    @property
    def speaks_of_several(self) -> bool:
        """As "both have a viscosity of 1" does, so that the nearest owner is not the only one."""
        return any(
            token.text.lower() in ("both", "each", "all", "they", "their", "share") for token in self.tokens
        )

    def before(self, token: Token) -> list[Token]:
        """Nearest first."""
        return self.tokens[: self.tokens.index(token)][::-1]

    def after(self, token: Token) -> list[Token]:
        return self.tokens[self.tokens.index(token) + 1 :]


def clauses_of(sentence: list[Token]) -> list[Clause]:
    main, asides = _without_asides(sentence)
    found = []
    for clause in _cut(main):
        found.append(clause)
        for token in clause.tokens:
            found += [replace(remark, parent=clause) for remark in _cut(asides.get(token, []))]
    return found


def _cut(tokens: list[Token]) -> list[Clause]:
    pieces = _with_lists_joined(_with_owners_joined(_split(paired(tokens))))
    return [part for clause in _with_openings_joined(pieces) for part in _one_value_each(clause)]


def _is_anchor(token: Token) -> bool:
    return bool(token.quantity) or token.meaning.condition not in ("", *VALUED_CONDITIONS)


def _without_asides(sentence: list[Token]) -> tuple[list[Token], dict[Token, list[Token]]]:
    """Take out brackets that add a value to a clause that already has one."""
    main: list[Token] = []
    asides: dict[Token, list[Token]] = {}
    index, is_stated = 0, False
    while index < len(sentence):
        token = sentence[index]
        if token.has("open"):
            close = next((i for i in range(index, len(sentence)) if sentence[i].has("close")), len(sentence))
            inside = list(filter(_is_anchor, sentence[index:close]))
            goes_on = any(not is_joint(each) for each in sentence[close + 1 : close + 2])
            is_of_phase = goes_on and any(each.meaning.phase for each in main[-1:])
            if inside and (is_stated or is_of_phase or _spell_out(inside, main)):
                asides.setdefault(main[-1], []).extend(sentence[index : close + 1])
                index = close + 1
                continue
        is_stated = not is_joint(token) and (is_stated or _is_anchor(token))
        main.append(token)
        index += 1
    return main, asides


def _spell_out(conditions: list[Token], earlier: list[Token]) -> bool:
    """Whether brackets name the particular wall functions, after a list of walls."""
    is_particular = all("WallFunction" in token.meaning.condition for token in conditions)
    return is_particular and any(token.meaning.condition == "wallFunction" for token in earlier)


def _split(tokens: list[Token]) -> list[Clause]:
    found = [Clause()]
    for token in tokens:
        if not is_joint(token):
            found[-1].tokens.append(token)
        elif any(not is_joint(each) for each in found[-1].tokens):
            found.append(Clause([token], next(name for name in ("comma", "and", "with") if token.has(name))))
        else:
            found[-1].tokens.append(token)
    return [clause for clause in found if clause.tokens]


def _content(clause: Clause) -> list[Token]:
    return [token for token in clause.tokens if not token.is_glue and not is_joint(token)]


def _bare_facet(clause: Clause) -> str:
    """The facet of a clause that is nothing but an item of a list."""
    facets = {facet_of(token) for token in _content(clause)}
    return facets.pop() if len(facets) == 1 and not clause.anchor and clause.joint != "with" else ""


def _with_owners_joined(clauses: list[Clause]) -> list[Clause]:
    """Keep "the density of water and air is 1" whole, or the value would be that of the last alone."""
    joined = clauses[:1]
    for clause in clauses[1:]:
        before, after = (list(map(facet_of, _content(each))) for each in (joined[-1], clause))
        shares = before[-1:] == after[:1] and after[:1] in (["phase"], ["place"])
        is_waiting = "subject" in before and "subject" not in after and not joined[-1].anchor
        is_bracketed = len(joined[-1].cued("open")) > len(joined[-1].cued("close"))
        is_listed = clause.joint == "and" or (clause.joint == "comma" and is_bracketed)
        if is_listed and shares and is_waiting and (clause.value or is_bracketed):
            joined[-1].tokens += clause.tokens
        else:
            joined.append(clause)
    return joined


def _with_lists_joined(clauses: list[Clause]) -> list[Clause]:
    joined: list[Clause] = []
    index = 0
    while index < len(clauses):
        facet, stop = _bare_facet(clauses[index]), index + 1
        while facet and stop < len(clauses) and _bare_facet(clauses[stop]) == facet:
            stop += 1
        items = [token for clause in clauses[index:stop] for token in clause.tokens]
        following = clauses[stop] if stop < len(clauses) else Clause()
        ends_list = bool(facet and joined) and [facet] == list(map(facet_of, _content(joined[-1])[-1:]))
        opens_list = bool(facet) and [facet] == list(map(facet_of, _content(following)[:1]))
        if ends_list and opens_list:
            ends_list = following.joint != "and"
            opens_list = not ends_list and clauses[index].joint == "comma"
            clauses[index].doubt = not ends_list and not opens_list
        if ends_list:
            joined[-1].tokens += items
        elif opens_list:
            following.tokens, following.joint = items + following.tokens, clauses[index].joint
        else:
            joined += clauses[index:stop]
        index = stop
    return joined


def _with_openings_joined(clauses: list[Clause]) -> list[Clause]:
    """Join "the lid moves" to "with a speed of 1 m/s", and "the inlet" to a value after a comma."""
    joined: list[Clause] = []
    for clause in clauses:
        previous = joined[-1] if joined else None
        is_open = (
            previous
            and not any(map(_is_anchor, previous.tokens))
            and not previous.cued("negation", "contrast")
        )
        is_bare_value = clause.anchor and _content(clause) == [clause.anchor]
        if previous and (
            (is_open and (clause.joint == "with" or (is_bare_value and _bare_facet(previous))))
            or _gives_its_axis(clause, previous)
        ):
            previous.tokens += clause.tokens
        else:
            joined.append(clause)
    return joined


def _gives_its_axis(clause: Clause, previous: Clause) -> bool:
    """As the end of "2 m thick, in z" does."""
    is_bare = clause.joint == "comma" and _bare_facet(clause) == "axis" and len(_content(clause)) == 1
    return is_bare and bool(previous.value) and not any(token.meaning.axis for token in previous.tokens)


def _one_value_each(clause: Clause) -> list[Clause]:
    tokens = clause.tokens
    cuts = [0]
    for first, second in pairwise(index for index, token in enumerate(tokens) if _is_anchor(token)):
        if second == first + 1 and tokens[first].meaning.condition and tokens[second].meaning.condition:
            continue
        cuts.append(
            first + 1 + _trailing(tokens[cuts[-1] : first], tokens[first], tokens[first + 1 : second])
        )
    parts = [Clause(tokens[low:high], doubt=clause.doubt) for low, high in pairwise([*cuts, len(tokens)])]
    parts[0].joint = clause.joint
    return parts


def _trailing(leading: list[Token], anchor: Token, between: list[Token]) -> int:
    """How many of the words between two values belong to the first: "2 m wide", "1 bar at the outlet"."""
    taken = 0
    present = {facet_of(token) for token in leading}
    for index, token in enumerate(between):
        facet = facet_of(token)
        is_next = index == taken
        is_scaling = any(each.kind == "scale" for each in token.subjects) and token is not between[-1]
        if token.is_assigned or is_scaling or (token is between[-1] and _cannot_name(token, anchor)):
            break
        if facet and facet not in present:
            is_introduced = index > taken and between[taken].has("at")
            is_named = (
                facet == "subject" or anchor.meaning.condition or (taken and facet_of(between[index - 1]))
            )
            if not (is_introduced and facet != "subject") and not (is_next and is_named):
                break
            taken = index + 1
        elif is_next and (token.has("vessel", "all_axes") or (not index and token.meaning.after)):
            taken = index + 1
        elif not token.is_glue:
            break
    return taken


def _cannot_name(word: Token, value: Token) -> bool:
    """In "32x32 dt 0.002" and "1 m/s nu 0.01" the word fits only the number after it."""
    if not value.quantity or not word.subjects or word.meaning.after:
        return False
    if value.quantity.shape == "product":
        return all(subject.kind not in ("cells", "extent") for subject in word.subjects)
    unit = value.quantity.unit
    return bool(unit) and all(each.units is not None and unit not in each.units for each in word.subjects)
