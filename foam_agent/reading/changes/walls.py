"""Changes of what holds on a wall: its motion, roughness and heating."""

import math

from foam_agent.problem.boundaries import Inlet, Wall
from foam_agent.problem.model import Problem
from foam_agent.reading.changes.change import Change
from foam_agent.reading.changes.flow import entries_of
from foam_agent.reading.changes.shapes import plain_box
from foam_agent.reading.problem.claims import Claim
from foam_agent.reading.problem.drafts import made_of
from foam_agent.reading.problem.facts import Facts
from foam_agent.reading.problem.heat_signs import with_sign

_SIDES = {"left": "x_min", "right": "x_max", "bottom": "y_min", "top": "y_max"}
_KEYS = {
    "speed": "velocity",
    "rotation": "rotation",
    "roughness": "roughness",
    "temperature": "temperature",
    "heat_flux": "heat_flux",
    "heat": "heat",
    "heat_transfer_coefficient": "convection",
}
_INNER_KEYS = {"rotation": "rotation.speed", "convection": "convection.coefficient"}


def box_walls(problem: Problem) -> dict[str, str]:
    """Of a flat box, the sides that are walls, by the words for them."""
    if not plain_box(problem) or problem.dimensions == "3d":
        return {}
    others = [at for one in problem.boundaries.values() if not isinstance(one, Wall) for at in one.selectors]
    if not all(at in _SIDES.values() for at in others):
        return {}
    sides = {"wall": "y_max"} if problem.dimensions == "axisymmetric" else _SIDES
    return {word: at for word, at in sides.items() if at not in others}


def read_walls(facts: Facts, change: Change) -> None:
    for name, key in _KEYS.items():
        for claim in facts.values(name, None, None):
            if not _is_of_a_wall(claim, change):
                continue
            holding = {path: wall for path, wall in change.boundaries(Wall).items() if getattr(wall, key)}
            if len(named := _named(claim, holding)) == 1:
                ((path, wall),) = named.items()
                value = facts.value_of(claim)
                if key in ("heat", "heat_flux"):
                    value = with_sign(facts, claim, value)
                if key == "velocity" and wall.velocity:
                    factor = value.value / math.hypot(*wall.velocity)
                    value = made_of([part * factor for part in wall.velocity], value)
                change.put(f"{path}.{_INNER_KEYS.get(key, key)}", value)
            elif key == "roughness" and not holding and not claim.sides:
                _roughen(facts, claim, change)


def _is_of_a_wall(claim: Claim, change: Change) -> bool:
    if claim.owner in ("fluid", "inlet", "outlet", "stream", "reference") or (
        (claim.owner, claim.name) == ("machine", "heat")
    ):
        return False
    is_placed = bool(claim.sides) or claim.owner in ("wall", "lid")
    if claim.name == "speed":
        return is_placed or not entries_of(change)
    return is_placed or claim.name != "temperature"


def _named(claim: Claim, walls: dict[str, Wall]) -> dict[str, Wall]:
    for side in claim.sides:
        heats = {path: wall.temperature for path, wall in walls.items() if wall.temperature}
        if side in ("hot", "cold") and len(heats) > 1:
            extreme = (max if side == "hot" else min)(heats.values())
            walls = {path: walls[path] for path, heat in heats.items() if heat == extreme}
        elif side != "hot":
            walls = {
                path: wall
                for path, wall in walls.items()
                if path == f"boundaries.{side}" or wall.selectors == (_SIDES.get(side),)
            }
    return walls


def _roughen(facts: Facts, claim: Claim, change: Change) -> None:
    """All the walls of a straight passage, whether or not the problem has named them."""
    problem, walls = change.earlier.problem, change.boundaries(Wall)
    sides = list(box_walls(problem).values())
    if not (sides and change.boundaries(Inlet)) or any(one.minus for one in problem.regions.values()):
        return
    value = facts.value_of(claim)
    for path in walls:
        change.put(f"{path}.roughness", value)
    if unnamed := [at for at in sides if not any(at in wall.selectors for wall in walls.values())]:
        change.put("boundaries.rough", made_of({"type": "wall", "at": unnamed, "roughness": value}, value))
