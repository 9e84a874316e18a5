"""The answers that a follow-up adds, read as those of a new request are."""

from itertools import count

from foam_agent.problem.boundaries import FreeStream, Inlet, Outlet, Wall
from foam_agent.problem.file import problem_from
from foam_agent.reading.changes.change import Change
from foam_agent.reading.changes.shapes import the_body
from foam_agent.reading.changes.walls import box_walls
from foam_agent.reading.problem.answers import Answers
from foam_agent.reading.problem.drafts import Data, Value, made_of, plain
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.layout import Layout
from foam_agent.reading.problem.walls import HEATING, Walls

_PLACES = ("boundary", "through", "from", "to")


def read_answers(facts: Facts, change: Change) -> list[str]:
    """Returns the name of each answer that the words ask for, also where the problem had it before."""
    if not facts.find("wanted") and not facts.find("drawn"):
        return []
    problem, layout = change.earlier.problem, _layout(change)
    walls, names = Walls(Facts(""), layout), {}
    for side, at in walls.selectors.items():
        for path, wall in change.boundaries(Wall).items():
            if wall.selectors == (at,):
                names[side] = path.removeprefix("boundaries.")
            if at in wall.selectors:
                given = wall.given("velocity", "rotation", *HEATING[:3])
                walls.conditions[side] = {key: Value(getattr(wall, key)) for key in given}
    if inlets := change.boundaries(Inlet):
        names["inlet"] = next(iter(inlets)).removeprefix("boundaries.")
    answers = Answers(facts, layout, walls)
    change.statements += answers.outputs
    for side in answers.boundaries - {layout.body, *names, *layout.outlets}:
        at = walls.selectors[side]
        same = [name for name, one in problem.boundaries.items() if set(one.selectors) == set(_listed(at))]
        names[side] = same[0] if same else _unused(side, list(problem.boundaries))
        if not same:
            change.put(f"boundaries.{names[side]}", Value({"type": "wall", "at": at}))
    return [_added(change, name, answer, names) for name, answer in answers.data.items()]


def _listed(at: object) -> list[object]:
    return at if isinstance(at, list) else [at]


def _layout(change: Change) -> Layout:
    problem, inlets = change.earlier.problem, change.boundaries(Inlet)
    outlets = {path.removeprefix("boundaries."): one.at for path, one in change.boundaries(Outlet).items()}
    body = the_body(problem)
    kind = {"2d": "channel", "axisymmetric": "pipe", "3d": "duct"}[problem.dimensions] if inlets else "cavity"
    layout = Layout(kind, Value(problem.dimensions), {}, "closed", walls=box_walls(problem), outlets=outlets)
    layout.body = (body and body[1].name) or ""
    if len(inlets) == 1:
        layout.flow = "through"
    elif inlets or not any(region.fluid for region in problem.regions.values()):
        layout.flow = "none"
    elif change.boundaries(FreeStream) and (stream := change.earlier.regime.drive.stream):
        layout.flow, layout.kind = "around", body[1].type if body else "obstacle"
        layout.across = [0, 0, 1] if problem.dimensions == "3d" else [-stream[1], stream[0]]
    return layout


def _added(change: Change, name: str, answer: Data, names: dict[str, str]) -> str:
    problem, data = change.problem, plain(answer)
    data |= {key: names.get(data[key], data[key]) for key in _PLACES if isinstance(data.get(key), str)}
    wanted = problem_from(problem.model_dump(mode="json") | {"answers": {name: data}}).answers[name]
    if same := [key for key, one in problem.answers.items() if one == wanted]:
        return same[0]
    name = _unused(name, list(problem.answers))
    change.put(f"answers.{name}", made_of(data, answer["type"]))
    return name


def _unused(name: str, taken: list[str]) -> str:
    names = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(each for each in names if each not in taken)
