"""Changes of size, where the words can mean only one thing. A path reaches any other part of a shape."""

from foam_agent.problem.boundaries import FreeStream, Inlet
from foam_agent.problem.model import Problem
from foam_agent.problem.shapes import Airfoil, Box, Circle, Shape, Sphere
from foam_agent.reading.changes.change import Change
from foam_agent.reading.problem.drafts import Value, made_of
from foam_agent.reading.problem.facts import Facts

_PASSAGES = {"2d": ("channel", "duct"), "axisymmetric": ("pipe", "duct"), "3d": ("pipe", "duct", "channel")}


def plain_box(problem: Problem) -> tuple[str, Box] | None:
    """The path and the shape of a domain that is one upright box."""
    name, region = next(iter(problem.regions.items()))
    box = region.shape
    if len(problem.regions) > 1 or region.plus or not isinstance(box, Box) or box.turn or box.move:
        return None
    return f"regions.{name}.shape", box


def the_body(problem: Problem) -> tuple[str, Shape] | None:
    bodies = [
        (f"regions.{name}.minus.{index}", shape)
        for name, region in problem.regions.items()
        for index, shape in enumerate(region.minus)
    ]
    return bodies[0] if len(bodies) == 1 else None


def things_of(change: Change) -> set[str]:
    """What a follow-up may mention without asking for something new."""
    problem = change.earlier.problem
    things = {"wall", "fluid", "domain", *problem.shape_names, *problem.boundaries, *_body_words(problem)}
    if change.boundaries(Inlet):
        things |= {"inlet", "outlet", "leaving", *_PASSAGES[problem.dimensions]}
    elif change.boundaries(FreeStream):
        things |= {"inlet", "stream"}
    else:
        things |= {"cavity", "lid"}
    return things


def _body_words(problem: Problem) -> tuple[str, ...]:
    if not (found := the_body(problem)):
        return ()
    round_body = "cylinder" if problem.dimensions == "2d" else "sphere"
    return "obstacle", round_body if isinstance(found[1], Circle) else found[1].type


def read_sizes(facts: Facts, change: Change) -> None:
    problem = change.earlier.problem
    box, body = plain_box(problem), the_body(problem)
    is_passage = box is not None and bool(change.boundaries(Inlet))
    # An answer's own area would stay that of the earlier body.
    if body and not any(getattr(answer, "area", None) for answer in problem.answers.values()):
        path, shape = body
        is_only_round = not is_passage or problem.dimensions == "2d"
        owners = (*_body_words(problem), *([""] if is_only_round else []))
        if isinstance(shape, Circle | Sphere) and (diameter := facts.diameter(owners)):
            change.put(f"{path}.diameter", diameter)
        if isinstance(shape, Airfoil) and (chord := facts.take("chord")):
            change.put(f"{path}.chord", chord)
        if isinstance(shape, Airfoil) and shape.naca and (naca := facts.said("naca")):
            change.put(f"{path}.naca", naca)
    if box and is_passage and _runs_along_x(problem) and not problem.zones:
        _read_passage(facts, change, *box, has_body=any(one.minus for one in problem.regions.values()))


def _runs_along_x(problem: Problem) -> bool:
    """With whole sides for boundaries, so that each stays what it is when the box grows."""
    inlets = [one.selectors for one in problem.boundaries.values() if isinstance(one, Inlet)]
    are_names = all(isinstance(at, str) for one in problem.boundaries.values() for at in one.selectors)
    return inlets == [("x_min",)] and are_names


def _read_passage(facts: Facts, change: Change, path: str, box: Box, *, has_body: bool) -> None:
    problem = change.earlier.problem
    owners = (*_PASSAGES[problem.dimensions], "domain", *([] if has_body else [""]))
    sizes: dict[int, Value | None] = {0: facts.take("length", owners)}
    if problem.dimensions == "2d" and not has_body:
        sizes[1] = facts.take("height", owners) or facts.take("gap")
    elif problem.dimensions == "axisymmetric" and box.from_[1] == 0:
        diameter = facts.diameter(owners, ("", "inner"), or_size=False)
        sizes[1] = diameter and made_of(diameter.value / 2, diameter)
    for axis, size in sizes.items():
        if size and not size.value > 0:
            facts.ask(f'"{size.quote}" is not above zero. Which size is meant?')
        elif size:
            corner = "to" if box.to[axis] > box.from_[axis] else "from"
            start = min(box.to[axis], box.from_[axis])
            change.put(f"{path}.{corner}.{axis}", made_of(start + size.value, size))
