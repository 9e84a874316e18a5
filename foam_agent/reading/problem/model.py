"""Have a language model read a request into a Problem, in one call, and check its work."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from foam_agent.errors import RefusedError
from foam_agent.geometry.part_texts import listing
from foam_agent.geometry.survey import survey
from foam_agent.problem import requirements
from foam_agent.problem.file import paths_of, problem_from, problem_text, stated_values, with_paths_from
from foam_agent.problem.model import FORMAT_VERSION, Override, Problem
from foam_agent.problem.parts import nearest
from foam_agent.problem.requirements import NamedEntry, Output, Resources, TimeControl
from foam_agent.problem.sources import Sources
from foam_agent.problem.units import Quantity, find_quantities
from foam_agent.reading.claims import spans_of, with_unclaimed_numbers
from foam_agent.reading.model.client import ModelClient
from foam_agent.reading.problem.claims import claims_of
from foam_agent.reading.problem.drafts import Value, understood, with_sources
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.parts import Part, stated_unit
from foam_agent.reading.problem.reading import ProblemReading

_MOST_FAULTS = 10
_CONTEXT = 30


class Description(Problem):
    """A flow problem. A value is text with a unit, or a number in SI units."""

    version: SkipJsonSchema[int] = FORMAT_VERSION
    overrides: SkipJsonSchema[tuple[Override, ...]] = Field(default=(), max_length=0)
    sources: SkipJsonSchema[Sources] = Field(default={})


class Note(requirements.Part):
    key: str
    """The keys that lead to a value or a part, joined with dots: regions.water.shape.to"""
    quote: str = ""
    """The request's words for it, verbatim. Empty for an assumption."""
    reason: str = ""
    """How it was worked out from the quote (not needed to halve a diameter), or why it was assumed."""


class OtherOutput(requirements.Quoted):
    """A picture, or a number that no answer can give."""

    what: Literal["picture", "y_plus", "profile", "pressure_gradient", "wall_heat_flux"]
    field: str | None = None
    """U, p or T."""
    points: list[list[float]] = Field(default_factory=list)
    """The two ends of a profile, in metres."""


class ProblemReply(requirements.Part):
    for_tutorial: str = ""
    """Why a tutorial is to be edited instead, as the end of "The request ..."."""
    problem: Description | None = None
    notes: list[Note] = Field(default_factory=list)
    statements: list[Resources | TimeControl | NamedEntry] = Field(default_factory=list)
    outputs: list[OtherOutput] = Field(default_factory=list)
    irrelevant: list[str] = Field(default_factory=list)
    """Quotes with a number that cannot change the result, such as a date or a value that was withdrawn."""
    unread: list[str] = Field(default_factory=list)
    """Quotes that could change the result, and that nothing above holds."""
    questions: list[str] = Field(default_factory=list)
    asks_for_a_number: bool = False


def read_by_model(
    request: str, client: ModelClient, folder: Path, part: Part | None = None
) -> ProblemReading:
    """A fault that the model does not mend when told of it becomes a question."""

    def faults(reply: ProblemReply) -> list[str]:
        if reply.for_tutorial or not reply.problem:
            return [] if reply.for_tutorial or reply.questions else ["Give a problem, or `for_tutorial`."]
        problem = _problem(reply.problem)
        return _faults_in_files(problem, part) or [
            *_faults_in_notes(request, reply, problem),
            *_faults_in_shapes(problem, folder, client),
        ]

    unit = stated_unit(Facts(request)) if part else None
    reply = client.ask(
        "problem",
        ProblemReply,
        objection=lambda reply: " ".join(faults(reply)[:_MOST_FAULTS]),
        request=request,
        mesh=part and part.path,
        inspection=part and listing(part.inspect(unit.value if unit else "m")),
    )
    reading = ProblemReading(
        unread=tuple(reply.unread),
        questions=(*reply.questions, *faults(reply)),
        asks_answer=reply.asks_for_a_number or bool(reply.problem and reply.problem.answers),
        has_own_shape=bool(part) or not reply.for_tutorial,
        for_tutorial=reply.for_tutorial.removeprefix("The request ").rstrip("."),
    )
    if reply.for_tutorial or not reply.problem or _faults_in_files(problem := _problem(reply.problem), part):
        return reading
    notes = _notes(request, reply, problem)
    problem = with_sources(problem, notes)
    whole = {"problem": problem, "draft": problem_text(problem), "understood": understood(notes)}
    return reading.model_copy(update=whole | {"statements": tuple(_statements(reply))})


def _statements(reply: ProblemReply) -> list[requirements.Requirement]:
    return [*reply.statements, *(Output.model_validate(one.model_dump()) for one in reply.outputs)]


def _problem(described: Description) -> Problem:
    return problem_from(described.model_dump(mode="json", exclude={"sources"}))


def _faults_in_files(problem: Problem, part: Part | None) -> list[str]:
    """A model may name only the file that came with the request."""
    named, given = set(paths_of(problem).values()), {part.path} if part else set()
    strays = [f"{str(path)[:80]} is not a file that came with the request." for path in named - given]
    return strays or [f"The problem does not use {path}." for path in given - named]


def _key(note: Note) -> str:
    """An item of a list of numbers has no key of its own."""
    dotted = re.sub(r"\[(\d+)\]", r".\1", note.key.removeprefix("problem."))
    return re.sub(r"(?<!minus)(?<!plus)(?:\.\d+)+$", "", dotted)


def _held(values: dict[str, str], key: str) -> list[str]:
    return [value for place, value in values.items() if f"{place}.".startswith(f"{key}.")]


def _notes(request: str, reply: ProblemReply, problem: Problem) -> dict[str, Value]:
    values = stated_values(problem)
    # What the model chose without a word is its assumption all the same.
    notes = {
        key: Value(value, "assumed", reason="the model's choice")
        for key, value in values.items()
        if re.match(r"(?:regions|zones|boundaries|physics)\.", key)
        and re.search("[1-9]", value)
        and not key.endswith(("name", ".at", "axis", "path"))
        and not any(f"{key}.".startswith(f"{_key(note)}.") for note in reply.notes)
    }
    for key in dict.fromkeys(map(_key, reply.notes)):
        own = [note for note in reply.notes if _key(note) == key]
        quote = " … ".join(note.quote for note in own if spans_of(request, note.quote))
        reason = "; ".join(note.reason for note in own if note.reason)
        is_assumed = not quote or any(not note.quote for note in own)
        kind = "assumed" if is_assumed else "derived" if reason else "stated"
        notes[key] = Value(", ".join(_held(values, key)), kind, quote, reason)  # type: ignore[arg-type]
    return notes


def _faults_in_notes(request: str, reply: ProblemReply, problem: Problem) -> Iterator[str]:
    values, statements = stated_values(problem), _statements(reply)
    passed_over = [*reply.irrelevant, *reply.unread, *(one.quote for one in statements)]
    for quote in [*(note.quote for note in reply.notes if note.quote), *passed_over]:
        if not spans_of(request, quote):
            yield f'"{quote[:80]}" is not in the request.'
    for note in reply.notes:
        if not _held(values, _key(note)):
            yield f"The problem has nothing at {note.key[:80]}. {nearest(note.key, values)}"
    for statement in statements:
        if statement.kind != "output" and len(with_unclaimed_numbers(statement.quote, [statement])) > 1:
            yield f'The statement does not hold the numbers of "{statement.quote[:80]}", in SI units.'
    for number in find_quantities(request):
        if (number.spelled and not number.unit) or any(_covers(request, one, number) for one in passed_over):
            continue
        words = request[max(number.start - _CONTEXT, 0) : number.end].strip()
        notes = [note for note in reply.notes if _covers(request, note.quote, number)]
        held = [one for note in notes for text in _held(values, _key(note)) for one in _numbers_in(text)]
        if not notes:
            yield f'No note quotes the last number of "{words}".'
        elif not _is_among(number, held) and (
            _has_lost_its_unit(number, held) or not any(one.reason for one in notes)
        ):
            yield f'{notes[0].key} lacks the last number of "{words}". Keep its unit, or give a reason.'
    yield from _diameters_as_radii(request, problem)


def _covers(request: str, quote: str, number: Quantity) -> bool:
    return any(start < number.end and number.start < end for start, end in spans_of(request, quote))


def _numbers_in(text: str) -> list[float]:
    numbers = [abs(float(one)) for one in re.findall(r"\d+\.?\d*(?:e[-+]?\d+)?", text)]
    return [math.radians(one) for one in numbers] + numbers if text.endswith("deg") else numbers


def _has(held: list[float], value: float) -> bool:
    return any(math.isclose(one, abs(value), rel_tol=1e-3) for one in held)


def _is_among(number: Quantity, held: list[float]) -> bool:
    """A length may be halved or doubled, or lie between two corners."""
    if number.unit == "m":
        held = held[:200]
        held = [*held, *(abs(a - b) for a in held for b in held), *(a + b for a in held for b in held)]
        held += [one / 2 for one in held]
    is_count = len(number.values) > 1 and not number.unit and _has(held, math.prod(number.values))
    return is_count or all(not value or _has(held, value) for value in number.values)


def _has_lost_its_unit(number: Quantity, held: list[float]) -> bool:
    return number.values != number.written and _has(held, number.written[0])


def _diameters_as_radii(request: str, problem: Problem) -> Iterator[str]:
    radii = [region.shape.to[1] for region in problem.regions.values() if region.shape.type == "box"]
    claims = [
        one
        for one in claims_of(request)
        if one.name == "diameter" or (one.name, one.owner) == ("size", "pipe")
    ]
    bores = [one.number for one in claims if one.number]
    for bore in bores if problem.dimensions == "axisymmetric" else ():
        is_a_radius = any(_has([other.value / 2], bore.value) for other in bores)
        if _has(radii, bore.value) and not is_a_radius:
            yield f'y is the radius, but it runs to the diameter "{request[bore.start : bore.end]}".'


def _faults_in_shapes(problem: Problem, folder: Path, client: ModelClient) -> list[str]:
    (scratch := folder / "geometry").mkdir(exist_ok=True)
    try:
        survey(with_paths_from(problem, folder), scratch, client.settings)
    except RefusedError as error:
        return [str(error)]
    return []
