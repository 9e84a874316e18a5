"""Read a request into a Problem with no language model."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from foam_agent.errors import RefusedError
from foam_agent.problem.file import problem_from
from foam_agent.problem.requirements import Requirement
from foam_agent.reading.problem import controls, flow
from foam_agent.reading.problem.answers import Answers
from foam_agent.reading.problem.buoyancy import gravity_of, heat_enclosure
from foam_agent.reading.problem.claims import Claim
from foam_agent.reading.problem.drafts import (
    MISSING,
    Data,
    Value,
    assumed,
    draft_text,
    noted_values,
    plain,
    understood,
    with_sources,
)
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.layout import Layout
from foam_agent.reading.problem.materials import Fluid, fluid_of, require_properties
from foam_agent.reading.problem.parts import Part, part_layout
from foam_agent.reading.problem.reading import ProblemReading
from foam_agent.reading.problem.shapes import layout_of
from foam_agent.reading.problem.sloshing import sloshing_tank
from foam_agent.reading.problem.solids import solid_layout, with_pipe_wall
from foam_agent.reading.problem.vocabulary import vocabulary
from foam_agent.reading.problem.walls import Walls, speed_of
from foam_agent.reading.rules.pictures import read_pictures

_FIELDS = ("U", "p", "T", "k", "omega", "epsilon", "nut", "rho", "Ma")
_OF_A_SHAPE = re.compile(r"regions\.\w+\.(?:shape|minus)")
_QUESTION = re.compile(
    r"(?:^|[.?!:] |\n)(?!\s|(?:can|could|w[oi]u?l[dl]|please|may|is|are|do|ok|any)\b)[^.?\n]*\?", re.I
)
_IDLE_SIDES = {"inner", "other", "upstream", "downstream"}
_LIGHTEST_LIQUID = 500
_LONGEST_TITLE = 100
_LONGEST_REQUEST = 4000
"""In characters. Matching takes time with the square of a sentence's length."""


@dataclass(frozen=True)
class _Described:
    kind: str
    data: Data
    outputs: Sequence[Requirement] = ()


def read_by_rules(request: str, part: Part | None = None) -> ProblemReading:
    if len(request) > _LONGEST_REQUEST:
        return ProblemReading(for_tutorial="is too long for the rules to read as a problem")
    pictures = read_pictures(request, _FIELDS)
    facts = Facts(_without(request, [picture.quote for picture in pictures]))
    reading = _reading(request, facts, part, pictures)
    if reading.is_complete or not facts.has_asides:
        return reading
    # A value that is said of something else counts only where the problem has a place for it.
    second = _reading(request, Facts(facts.request, with_asides=False), part, pictures)
    return second if second.is_complete else reading


def _reading(
    request: str, facts: Facts, part: Part | None, pictures: Sequence[Requirement]
) -> ProblemReading:
    asks_answer = _asks_outright(facts)
    has_other_way = not part or part.is_surface
    if (marks := facts.find("tutorial")) and has_other_way:
        reason = f'{marks[0].name} ("{facts.quote(marks[0])}")'
        # Should the tutorial builder stop, the user has the rest of the problem to go on from.
        described = _described(facts, None) if asks_answer and not part else None
        draft = _draft(facts, described.data) if described else ""
        return ProblemReading(
            draft=draft, asks_answer=asks_answer, has_own_shape=bool(part), for_tutorial=reason
        )
    if not (described := _described(facts, part)):
        return ProblemReading(
            asks_answer=asks_answer, for_tutorial="names no shape that the rules can describe"
        )
    if has_other_way and (named := _patch_or_reference(facts)):
        reason = f'names a patch or a reference value of its own ("{facts.quote(named)}")'
        return ProblemReading(asks_answer=asks_answer, has_own_shape=bool(part), for_tutorial=reason)
    data = {"title": _title(request, facts), **described.data}
    data |= {"accuracy": controls.accuracy_of(facts), "mesh": controls.mesh_of(facts)}
    statements = (*controls.statements_of(facts), *described.outputs, *pictures)
    is_asked = asks_answer or (described.kind != "cavity" and _QUESTION.search(request))
    if is_asked and not (data["answers"] or described.outputs or facts.questions or _unread(facts)):
        asks_answer = True
        facts.ask("What is to be found? Name a result, such as the pressure drop or the outlet temperature.")
    notes, problem, unread = dict(noted_values(data)), None, _unread(facts)
    try:
        is_whole = not any(note is MISSING for note in notes.values())
        problem = with_sources(problem_from(plain(data)), notes) if is_whole else None
    except RefusedError as error:
        if not facts.questions:
            facts.ask(str(error))
    is_sized = bool(part) or any(note.quote for key, note in notes.items() if _OF_A_SHAPE.match(key))
    asks_answer = asks_answer or bool(data["answers"])
    is_known = described.kind == "cavity" or (
        not is_sized and (described.kind in vocabulary().groups["known_cases"] or bool(facts.find("unknown")))
    )
    leans = is_known and bool(unread or facts.questions or not data["answers"])
    return ProblemReading(
        problem=problem,
        draft=_draft(facts, data),
        understood=understood(notes),
        statements=statements,
        unread=unread,
        questions=tuple(facts.questions),
        asks_answer=asks_answer,
        has_own_shape=is_sized and not is_known,
        for_tutorial=f"leans on a known case (the {described.kind})" if leans else "",
    )


def _draft(facts: Facts, data: Data) -> str:
    return draft_text(data, [*(f'Not read: "{quote}"' for quote in _unread(facts)), *facts.questions])


def _described(facts: Facts, part: Part | None) -> _Described | None:
    if part:
        return _flow(facts, part_layout(facts, part), fluid_of(facts))
    if layout := solid_layout(facts):
        return _conduction(facts, layout)
    fluid = fluid_of(facts)
    if facts.find("trait", "sloshing") and facts.find("thing", "tank", "cavity") and facts.asks_for("period"):
        return _Described("tank", sloshing_tank(facts, fluid))
    layout = layout_of(facts, fluid.kinematic_viscosity)
    return _flow(facts, layout, fluid) if layout else None


def _patch_or_reference(facts: Facts) -> Claim | None:
    """As in "the right side is the inlet" or "a reference speed of 3 m/s", which a problem has no key for."""
    things = facts.find("thing")
    placed = [
        side
        for side, role in pairwise(things)
        if role.name in ("inlet", "outlet") and facts.request[side.end : role.start].split() == ["is", "the"]
    ]
    left = (one for one in facts.left if one in placed or one.kind == "called" or one.owner == "reference")
    return next(left, None)


def _asks_outright(facts: Facts) -> bool:
    """With a verb or a question mark. "A beam with an end load" asks for no load."""
    for wanted in facts.find("wanted"):
        verbs = [
            one for one in facts.find("ask") if one.sentence == wanted.sentence and one.start <= wanted.start
        ]
        is_question = re.match(r"[^.\n]*\?", facts.request[wanted.end :])
        if (verbs or is_question) and wanted.name not in ("y_plus", "reynolds", "profile", "picture"):
            return True
    return False


def _without(request: str, quotes: list[str]) -> str:
    for quote in quotes:
        request = request.replace(quote, " " * len(quote))
    return request


def _title(request: str, facts: Facts) -> str | Value:
    """It carries the note of the unlisted words that were passed over, so that the run lists them."""
    first = re.split(r"(?<=[^\d\s][.?!])\s|\n", request.strip())[0].strip("# .")
    title = first if len(first) <= _LONGEST_TITLE else f"{first[:_LONGEST_TITLE].rpartition(' ')[0]} …"
    passed = ", ".join(dict.fromkeys(f'"{facts.quote(one)}"' for one in facts.find("background")))
    return assumed(title, f"taken as background, with no effect on the flow: {passed}") if passed else title


def _conduction(facts: Facts, layout: Layout) -> _Described:
    walls = Walls(facts, layout)
    walls.account_for_heat()
    if not any(math.isfinite(walls.warmth(name)) for name in walls.heated):
        facts.ask("Which face has a temperature, or loses heat by convection?")
    if facts.find("value", "heat_transfer_coefficient"):
        facts.said("fluid")
        facts.said("thing", "fluid")
    facts.trait("steady")
    answers = Answers(facts, layout, walls)
    walls.account_for_mentions()
    data = {
        "regions": layout.regions,
        "boundaries": walls.boundaries(answers.boundaries),
        "physics": controls.radiation_of(facts),
        "answers": answers.data,
    }
    return _Described(layout.kind, {"dimensions": layout.dimensions, **data}, answers.outputs)


def _flow(facts: Facts, layout: Layout, fluid: Fluid) -> _Described:
    name = re.sub(r"^[^a-z]+|\W+", "", fluid.name.lower()) or "fluid"
    with_pipe_wall(facts, layout, name)
    walls = Walls(facts, layout)
    if layout.kind == "cavity":
        heat_enclosure(facts, layout, fluid, walls)
    is_heated = bool(walls.heated)
    walls.account_for_heat()
    drive = _drive(facts, layout, fluid, walls)
    require_properties(facts, fluid, is_heated=is_heated)
    _compressibility(facts, fluid, drive)
    if (fluid.property_of("density") or 0) > _LIGHTEST_LIQUID:
        facts.take("rating")
    answers = Answers(facts, layout, walls)
    walls.account_for_mentions()
    data = {
        "dimensions": layout.dimensions,
        "regions": {
            name: {"fluid": fluid.data, "shape": layout.shape, "minus": layout.minus},
            **layout.regions,
        },
        "zones": layout.zones,
        "boundaries": drive | layout.boundaries | walls.boundaries(answers.boundaries),
        "physics": controls.physics_of(facts) | {"gravity": gravity_of(facts, layout, is_heated=is_heated)},
        "answers": answers.data,
    }
    return _Described(layout.kind, data, answers.outputs)


def _drive(facts: Facts, layout: Layout, fluid: Fluid, walls: Walls) -> Data:
    is_heated = bool(walls.heated)
    if layout.flow == "around":
        stream = flow.free_stream(facts, layout, fluid, is_heated=is_heated)
        angle = math.radians(float(plain(stream["far"].get("angle", "0 deg")).split()[0]))
        layout.across = [-math.sin(angle), math.cos(angle)] if layout.dimensions.value != "3d" else [0, 0, 1]
        return stream
    is_fed = facts.values("speed", sides=None) or facts.find(
        "value", "flow_rate", "mass_flow_rate", "pressure", "pressure_drop", "pressure_gradient"
    )
    if layout.flow == "through" and (is_fed or not speed_of(walls)):
        return flow.ports(facts, layout, fluid, is_heated=is_heated)
    if layout.kind != "cylinders" and (not is_heated or speed_of(walls)):
        speed = flow.with_reynolds(facts, layout, fluid, speed_of(walls))
        if not speed_of(walls):
            walls.slide("top", speed or facts.ask("How fast does the lid move?"))
            facts.trait("moving")
    elif not (walls.moving or is_heated):
        facts.ask("Which cylinder turns, and how fast?")
    if layout.flow == "closed":
        return {}
    layout.flow = "closed"
    facts.trait("developed")
    return {"ends": {"at": ["x_min", "x_max"], "type": "periodic"}}


def _compressibility(facts: Facts, fluid: Fluid, drive: Data) -> None:
    """The compiler derives it. The request's word is read if it is what the compiler will find."""
    is_fast = any(key in boundary for boundary in drive.values() for key in ("mach", "total_pressure"))
    facts.trait("compressible" if is_fast and (fluid.is_gas or fluid.name == "air") else "incompressible")


def _unread(facts: Facts) -> tuple[str, ...]:
    """Each stretch of words that nothing took, once."""
    valued = {claim.name for claim in facts.find("value")} | set(vocabulary().groups["idle_quantities"])
    facts.trait(*vocabulary().groups["idle_traits"])
    # "A small pipe" says nothing, but "the outlet is smaller" does.
    facts.accept(
        *(one for one in facts.find("trait", "large", "small") if not facts.quote(one).endswith("er"))
    )
    facts.accept(*(one for one in facts.find("thing", "") if set(one.sides) <= _IDLE_SIDES and not one.lead))
    facts.said("measure", "mean")
    # A question that names nothing known must not pass for a request with no question.
    told = {claim.sentence for claim in facts.claims if claim.kind != "ask"}
    facts.accept(*(one for one in facts.find("ask") if one.sentence in told or facts.find("wanted")))
    spans: list[tuple[int, int]] = []
    for claim in sorted(facts.left, key=lambda one: one.start):
        if claim.kind == "named" and claim.name in valued:
            continue
        gap = facts.request[spans[-1][1] : claim.start] if spans else "."
        if len(gap.split()) < 2 and "." not in gap:
            spans[-1] = (spans[-1][0], max(spans[-1][1], claim.end))
        else:
            spans.append((claim.start, claim.end))
    return tuple(dict.fromkeys(" ".join(facts.request[start:end].split()) for start, end in spans))
