"""The faces of a user's file that a request speaks of: ports, named walls, and the places of answers.

No port is guessed: the words or the file's own names must tell each.
"""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from foam_agent.geometry.inspection import FaceFacts, Inspection, is_straight_duct
from foam_agent.geometry.part_texts import face_line
from foam_agent.meshing.patch_roles import role_by_name
from foam_agent.reading.problem.claims import Claim
from foam_agent.reading.problem.drafts import MISSING, Value, assumed
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.layout import Layout
from foam_agent.reading.problem.vocabulary import vocabulary, words_of

_ROLES = {"inlet": ("inlet",), "outlet": ("outlet", "leaving")}
_PLAIN_NAME = re.compile(r"inlet|outlets?|walls?|body|fluid|surface", re.IGNORECASE)
_STOP = re.compile(r"[.?!;]\s|\n")
_NAMING = re.compile(r"(?:called|named) ['\"]?$")
_THE_WHOLE = re.compile(r"\b(?:through|around|over|past|across) (?:this|my|our|the|an?) $", re.IGNORECASE)
_TO_A_PLACE = re.compile(
    r"(?:[\s,]|\b(?:through|at|of|on|from|to|between|in|out|leaving|and|the|each|patch|face|end|port|opening"
    r"|branch|outlet|inlet|wall)(?:e?s)?\b)*",
    re.IGNORECASE,
)
_CLOSED = re.compile(
    r" (?:is|are) (?:an? )?(?:closed|shut|capped|plugged|blanked|blind|walls?)(?: off| ends?)?\b"
)
_PLACING = ("face", "called", "port_numbers")
_FIT_FOR_NAMES = {
    "thing", "side", "trait", "filler", "unknown", "doubtful", "equipment", "machine", "person", "relation"
}  # fmt: skip
_SAME_SIZE = 0.03
_MOST_LISTED = 9


def with_names_marked(request: str, inspection: Inspection) -> str:
    """Each of the file's own names is put as in "wall called fin", which is read whatever the name is."""
    faces = {name: face for face in inspection.faces for name in face.names}
    names = {words_of(re.sub("[_-]", " ", name)): name for name in faces if not _is_a_plain_word(name)}
    if not names:
        return request
    spelt = (
        re.sub(r"(?:_|\\-)+", "[ _-]", re.escape(name)) for name in sorted(names.values(), key=len)[::-1]
    )

    def marked(found: re.Match[str]) -> str:
        name, before = names.get(words_of(re.sub("[_-]", " ", found[1])), found[1]), request[: found.start()]
        role = role_by_name(name)
        sentence = Facts(re.split(_STOP, before)[-1] + re.split(_STOP, request[found.end() :])[0])
        is_of_ports = sentence.find("thing", "inlet", "outlet", "leaving") or sentence.find("wanted")
        is_port = name in faces and faces[name].diameter and is_of_ports
        noun = f"{role} " if role in _ROLES else "" if is_port else "wall "
        if _NAMING.search(before):
            return name
        return found[0] if noun == "wall " and _THE_WHOLE.search(before) else f"{noun}called {name}"

    pattern = rf"(?<![\w./-])['\"`‘“]?({'|'.join(spelt)})['\"`’”]?(?![\w/-]|[.,]\w)"
    return re.sub(pattern, marked, request, flags=re.IGNORECASE)


def _is_a_plain_word(name: str) -> bool:
    """It means the same without the file, or cannot be told from a number, a unit or a fluid."""
    kinds = {kind for kind, _ in vocabulary().senses.get(words_of(name), ())}
    return len(name) < 3 or bool(_PLAIN_NAME.fullmatch(name) or kinds - _FIT_FOR_NAMES)


def places_asked(facts: Facts) -> dict[Claim, list[Claim]]:
    """For each answer, the faces that are named right after it, as in "the flow through ports 2 and 3"."""
    places: dict[Claim, list[Claim]] = {}
    for wanted in facts.find("wanted"):
        end = wanted.end
        for claim in sorted(filter(_tells_a_face, facts.left), key=lambda one: one.start):
            if claim.start >= end and _TO_A_PLACE.fullmatch(facts.request[end : claim.start]):
                places.setdefault(wanted, []).append(claim)
                end = claim.end
    return places


def _tells_a_face(claim: Claim) -> bool:
    is_of_a_port = claim.owner in ("inlet", "outlet", "leaving")
    return claim.kind in _PLACING or (is_of_a_port and claim.name in ("size", "diameter", "large", "small"))


def read_body_names(facts: Facts, layout: Layout, inspection: Inspection) -> None:
    names = {name for face in inspection.faces for name in face.names}
    for wanted, claims in places_asked(facts).items():
        if all(claim.kind == "called" and claim.name in names for claim in claims):
            layout.places[wanted] = [claim.name for claim in claims]
            facts.accept(
                *claims, *(one for one in facts.find("thing", "wall") if one.sentence == wanted.sentence)
            )


def read_ports(facts: Facts, layout: Layout, inspection: Inspection) -> None:
    facts.trait("port")
    asked = places_asked(facts)
    inlets, outlets, reason = _inlets_and_outlets(
        facts, inspection, [one for each in asked.values() for one in each]
    )
    if not inlets or not outlets:
        _ask_for_ports(facts, inspection)
        facts.accept(*(claim for claims in asked.values() for claim in claims))
        layout.inlet, layout.outlets = MISSING, {"outlet": MISSING}
        return
    boundaries = dict.fromkeys((port.number for port in inlets), "inlet") | _outlet_names(outlets)
    selector = _selectors(inlets)
    layout.inlet = (
        assumed(selector, f"{_about(inlets[0])}; {reason}")
        if reason
        else Value(selector, "derived", reason=_about(inlets[0]))
    )
    layout.outlets = {
        boundaries[port.number]: Value(port.selector, "derived", reason=_about(port)) for port in outlets
    }
    layout.inlet_area = sum(port.area for port in inlets)
    layout.hydraulic_diameter = inlets[0].diameter or math.nan
    layout.size = Value(layout.hydraulic_diameter)
    boundaries |= _read_walls(
        facts, layout, [face for face in inspection.faces if face.number not in boundaries]
    )
    for wanted, claims in asked.items():
        found = [
            [boundaries.get(face.number, "") for face in _fitting(claim, inspection)] for claim in claims
        ]
        if all(names and all(names) for names in found):
            layout.places[wanted] = list(dict.fromkeys(name for names in found for name in names))
            facts.accept(*claims)
    _ask_if_one_outlet_differs(facts, layout)


def _inlets_and_outlets(
    facts: Facts, inspection: Inspection, places: list[Claim]
) -> tuple[list[FaceFacts], list[FaceFacts], str]:
    """Empty where they are open to doubt. With what was assumed, if anything."""
    closed = _closed(facts, inspection)
    told = [claim for claim in facts.left if _tells_a_face(claim) and claim not in places]
    inlets = _picked(facts, inspection, "inlet", told) or _named(inspection, "inlet")
    inlets = inlets or _picked(facts, inspection, "inlet", places)
    outlets = _picked(facts, inspection, "outlet", told)
    count = _count_of_outlets(facts)
    are_told = bool(outlets or count)
    outlets += [face for face in _named(inspection, "outlet") if face not in (*inlets, *outlets, *closed)]
    if not (inlets or outlets or count > 1) and is_straight_duct(inspection):
        return inspection.ports[:1], inspection.ports[1:], "the part is the same from either end"
    # An opening of a hollow part is surely a port. A flat end of a solid may as well be blind.
    are_sure = inspection.use == "inside" or len(inspection.ports) - len(closed) == 2
    others = [port for port in inspection.ports if port not in (*inlets, *outlets, *closed)]
    if not outlets and count:
        outlets = _alike(others, count, is_all_but_one=not inlets)
    elif not outlets and inlets and are_sure:
        outlets = others
    others = [port for port in others if port not in outlets]
    if not inlets and outlets and len(others) == 1:
        inlets, others = others, []
    is_one_inlet = len(inlets) == 1 or (inlets and set.intersection(*(set(port.names) for port in inlets)))
    is_open_to_doubt = (others and inspection.use == "inside") or (count and count != len(outlets))
    # A round face with a name of its own is likely a port. Only the request can make it a wall.
    is_open_to_doubt = is_open_to_doubt or (not are_told and any(map(_is_an_unexplained_port, others)))
    if not is_one_inlet or is_open_to_doubt or any(port in outlets for port in inlets):
        return [], [], ""
    blind = ", ".join(f"port {port.number}" for port in others if _is_round(port))
    return inlets, sorted(outlets, key=lambda port: port.number), blind and f"nothing flows through {blind}"


def _closed(facts: Facts, inspection: Inspection) -> list[FaceFacts]:
    """As in "port 4 is blind"."""
    faces = []
    for claim in [one for one in facts.left if one.kind in _PLACING]:
        if (said := _CLOSED.match(facts.request, claim.end)) and (own := _fitting(claim, inspection)):
            facts.accept(*(one for one in facts.claims if claim.start <= one.start < said.end()))
            faces += own
    return faces


def _is_round(port: FaceFacts) -> bool:
    return port.area < 1.1 * math.pi / 4 * (port.diameter or 0) ** 2


def _is_an_unexplained_port(port: FaceFacts) -> bool:
    return _is_round(port) and port.selector in port.names and not role_by_name(str(port.selector))


def _ask_for_ports(facts: Facts, inspection: Inspection) -> None:
    example = '"The inlet is port 1. The outlets are ports 2 and 3."'
    facts.ask(f"Which port is the inlet, and which are outlets? Write {example}")
    for port in inspection.ports[:_MOST_LISTED]:
        facts.ask(f"  port {face_line(port).strip()}")
    facts.ask(f"`foam-agent inspect {inspection.path.name}` lists every face, and draws them.")


def _ask_if_one_outlet_differs(facts: Facts, layout: Layout) -> None:
    """All outlets get the same pressure, so one that is said of a particular outlet cannot be taken."""
    singled_out = {
        claim.sentence for claim in facts.claims if _tells_a_face(claim) and claim.owner == "outlet"
    }
    for claim in facts.values("pressure", ("outlet",)) if len(layout.outlets) > 1 else ():
        if claim.sentence in singled_out:
            facts.ask(
                f'Is "{facts.quote(claim)}" meant for every outlet? If so, say it in a sentence of its own.'
            )


def _outlet_names(outlets: list[FaceFacts]) -> dict[int, str]:
    """The file's own, if it has one for each."""
    if all(port.selector in port.names and str(port.selector).isidentifier() for port in outlets):
        return {port.number: str(port.selector) for port in outlets}
    return {port.number: f"outlet_{at}" if outlets[1:] else "outlet" for at, port in enumerate(outlets, 1)}


def _read_walls(facts: Facts, layout: Layout, walls: list[FaceFacts]) -> dict[int, str]:
    """A wall that the request names is a boundary of its own, and has the values that follow its name."""
    boundaries: dict[int, str] = {}
    mentions = sorted(facts.find("called"), key=lambda one: one.start)
    for claim in mentions:
        if own := [face for face in walls if claim.name in face.names]:
            boundaries |= dict.fromkeys((face.number for face in own), claim.name)
            layout.walls[claim.name] = _selectors(own)
            for value in _said_of(claim, facts, mentions):
                layout.places[value] = [*layout.places.get(value, []), claim.name]
                facts.accept(claim)
    rest = [face for face in walls if face.number not in boundaries]
    called_so = [face for face in rest if {"wall", "walls"} & {name.lower() for name in face.names}]
    if rest:
        layout.walls["wall"] = _selectors(called_so or rest)
    return boundaries


def _said_of(name: Claim, facts: Facts, mentions: list[Claim]) -> Iterator[Claim]:
    """Of walls that are listed together, each has what follows the last."""
    later = [one for one in facts.claims if one.sentence == name.sentence and one.end > name.end]
    has_begun = False
    for claim in sorted(later, key=lambda one: one.end):
        if has_begun and (claim.kind == "thing" or claim in mentions):
            return
        if claim.kind in ("value", "trait") and claim.owner == "wall":
            has_begun = True
            yield claim


def _selectors(faces: Sequence[FaceFacts]) -> Any:
    return [face.selector for face in faces] if faces[1:] else faces[0].selector


def _about(port: FaceFacts) -> str:
    size = f"{1000 * port.diameter:.3g} mm across" if port.diameter else f"{port.area:.3g} m2"
    return f"port {port.number}, {size}, at ({', '.join(f'{one:.4g}' for one in port.centre)}) m"


def _named(inspection: Inspection, role: str) -> list[FaceFacts]:
    return [face for face in inspection.faces if role in [*map(role_by_name, face.names)]]


def _picked(facts: Facts, inspection: Inspection, role: str, claims: list[Claim]) -> list[FaceFacts]:
    """The faces that the claims place, as far as they have the size that the claims give."""
    fitting = {
        claim: _fitting(claim, inspection) for claim in claims if _role_of(claim, facts) in _ROLES[role]
    }
    facts.accept(*(claim for claim, faces in fitting.items() if faces))
    placed = [faces for claim, faces in fitting.items() if claim.kind in _PLACING]
    chosen = [face for face in inspection.faces if any(face in faces for faces in placed or fitting.values())]
    return [
        face for face in chosen if all(face in faces for faces in fitting.values() if faces not in placed)
    ]


def _role_of(claim: Claim, facts: Facts) -> str:
    """In "a and b are outlets" the role stands by the last of the list."""
    listed = (
        one
        for one in facts.find("called")
        if facts.request[claim.end : one.start] in (", ", " and ", ", and ")
    )
    return claim.owner or next((_role_of(one, facts) for one in listed), "")


def _fitting(claim: Claim, inspection: Inspection) -> list[FaceFacts]:
    return [face for face in inspection.faces if _fits(claim, face, inspection)]


def _fits(claim: Claim, face: FaceFacts, inspection: Inspection) -> bool:
    if claim.kind == "called":
        return claim.name in (face.selector, *face.names)
    if claim.kind == "port_numbers":
        return str(face.number) in re.findall(r"\d+", claim.name)
    if not face.diameter:
        return False
    if claim.kind == "face":
        axis = "xyz".index(re.findall("[xyz]", claim.name.replace("max", ""))[0])
        sign = 1 if "max" in claim.name or "+" in claim.name else -1
        return bool(face.normal and sign * face.normal[axis] > 0.99)
    sizes = [port.diameter for port in inspection.ports if port.diameter]
    wanted = claim.number.value if claim.number else max(sizes) if claim.name == "large" else min(sizes)
    return math.isclose(face.diameter, wanted, rel_tol=_SAME_SIZE)


def _count_of_outlets(facts: Facts) -> int:
    """As in "three 10 mm outlets"."""
    for claim in facts.left:
        if claim.kind == "value" and not claim.name and claim.number and not claim.number.unit:
            things = [one for one in facts.find("thing") if one.sentence == claim.sentence]
            after = [one for one in things if one.start > claim.start][:1] or things[-1:]
            if after and after[0].name in _ROLES["outlet"] and claim.number.value.is_integer():
                facts.accept(claim)
                return int(claim.number.value)
    return 0


def _alike(ports: list[FaceFacts], count: int, *, is_all_but_one: bool) -> list[FaceFacts]:
    """That many ports: all there are, or the only group of one size."""
    if len(ports) == count and not is_all_but_one:
        return ports
    groups = {
        tuple(other.number for other in ports if math.isclose(other.area, port.area, rel_tol=2 * _SAME_SIZE))
        for port in ports
    }
    fitting = [group for group in groups if len(group) == count]
    return [port for port in ports if port.number in fitting[0]] if len(fitting) == 1 and count > 1 else []
