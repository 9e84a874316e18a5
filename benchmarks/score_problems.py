"""Hold the reader against requests whose meaning is known, at the level of the Problem. Nothing is solved.

    python benchmarks/score_problems.py FILE... [--only NAME] [--model NAME [--api-base URL]]

A file is TOML, with one table for each request:

    [oil-line]
    request = "Oil (SG 0.9, 50 cP) at 1 m/s in a 2 in pipe, 10 ft long. Pressure drop?"
    diameter = 0.0508
    length = 3.048
    speed = 1
    viscosity = 0.05
    answers = ["pressure_drop"]

Give only the keys that the request settles. Numbers are in SI units and must agree within 1%.

    outcome        "compile" (the default); "tutorial" if it leans on a known case; "stop" if it is
                   incomplete, ambiguous, contradictory or beyond both builders
    dimensions     "2d", "axisymmetric" or "3d"
    length         of the domain, along the flow (x)
    diameter       of a round passage, at its widest; `inner_diameter` of an annulus or inner cylinder
    height         of a 2D domain, overall; `section` for the two sides of a 3D duct, in any order
    body_size      a body's diameter, an airfoil's chord, or a block's size along y; `naca` as text
    the flow       speed (the inlet's mean or the stream's, however it is given), reynolds, mach, angle
                   (in degrees), flow_rate, mass_flow_rate, pressure_difference (inlet less outlet),
                   profile ("uniform" or "developed")
    the fluid      density, viscosity, kinematic_viscosity, temperature (as it arrives), consistency,
                   index, yield_stress
    the walls      wall_temperatures (a list, in any order), heat_flux, heat, roughness, wall_speed,
                   rotation (rad/s, anticlockwise)
    the rest       permeability, porosity, particle_diameter, turbulence, accuracy, end_time
    answers        names under `quantities` that must be among the problem's
    values         any other value, by its keys in problem.yaml: values."boundaries.top.slip" = true

`is_beyond_the_rules = true` tells the test suite that a request is known to end as reported.

Each request ends as:

    right          the outcome is the one expected and, if it is compiled, every value agrees
    reported       it was to be compiled, but the reader stopped, was in doubt, or chose a tutorial
    WRONG          it is compiled with another value, or is compiled though it was to stop

A request that is to stop is right if it is not compiled. Exits 1 if any is WRONG.
"""

import argparse
import json
import math
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from foam_agent.problem.file import stated_values
from foam_agent.problem.fluids import fluid_properties
from foam_agent.reading.model.client import ModelClient
from foam_agent.reading.problem.choice import choose_builder
from foam_agent.reading.problem.words import read_words
from foam_agent.settings import Settings

TOLERANCE = 0.01
IN_ANY_ORDER = ("section", "wall_temperatures")


def geometry_of(problem, region):
    shape, found = region.shape, {"dimensions": problem.dimensions}
    corners = [shape.from_, shape.to] if shape.type == "box" else getattr(shape, "points", ())
    if corners:
        spans = [max(axis) - min(axis) for axis in zip(*corners, strict=True)]
        entry = [corner[1] for corner in corners if corner[0] == min(one[0] for one in corners)]
        low, high = (
            sorted(corner[1] for corner in corners) if shape.type == "box" else (min(entry), max(entry))
        )
        found |= {"length": spans[0], "height": spans[1], "section": spans[1:]}
        if problem.dimensions == "axisymmetric":
            found |= {"diameter": 2 * max(corner[1] for corner in corners), "inner_diameter": 2 * low}
            found |= {"area": math.pi * (high**2 - low**2), "scale": 2 * (high - low)}
        else:
            area = (high - low) * math.prod(spans[2:])
            found |= {"area": area, "scale": 2 * area / sum(spans[1:]) if spans[2:] else high - low}
    if shape.type == "circle":
        found |= {"diameter": shape.diameter, "inner_diameter": region.minus[0].diameter}
    if shape.type == "cylinder":
        found |= {"diameter": shape.diameter, "length": math.dist(shape.from_, shape.to)}
        found |= {"area": math.pi * shape.diameter**2 / 4, "scale": shape.diameter}
    if "cone" in problem.boundaries and corners:
        found["body_size"] = 2 * corners[2][1]
    for body in region.minus[:1]:
        size = getattr(body, "diameter", None) or getattr(body, "chord", None)
        if body.name == "cone":
            size = 2 * max(point[1] for point in body.points)
        if body.type == "box":
            size = 2 * body.to[1] if problem.dimensions == "axisymmetric" else body.to[1] - body.from_[1]
        found |= {"body_size": size, "naca": getattr(body, "naca", None)}
        found |= {} if body.name == "orifice" else {"scale": size}
    return found


def fluid_of(fluid):
    table = fluid.name and fluid_properties(
        fluid.name, fluid.temperature, fluid.pressure and fluid.pressure.absolute
    )
    density = fluid.density or (table.density if table else None)
    viscosity = fluid.viscosity or getattr(fluid.rheology, "plastic_viscosity", None)
    kinematic = fluid.kinematic_viscosity
    if not (viscosity or kinematic) and table:
        viscosity = table.dynamic_viscosity
    if density and (viscosity or kinematic):
        viscosity, kinematic = viscosity or kinematic * density, kinematic or viscosity / density
    found = {"density": density, "viscosity": viscosity, "kinematic_viscosity": kinematic}
    return found | {"temperature": fluid.temperature} | (dict(fluid.rheology) if fluid.rheology else {})


def drive_of(problem, known):
    boundaries = list(problem.boundaries.values())
    inlet = next((one for one in boundaries if one.type in ("inlet", "free_stream")), None)
    if not inlet:
        speed = next(
            (math.hypot(*one.velocity) for one in boundaries if getattr(one, "velocity", None)), None
        )
        viscosity = known["kinematic_viscosity"]
        return {"reynolds": speed * known["length"] / viscosity} if speed and viscosity else {}
    given = {key: value for key, value in inlet if value is not None}
    area, scale = known.get("area") or math.nan, known.get("scale") or math.nan
    density, viscosity = known["density"] or math.nan, known["kinematic_viscosity"] or math.nan
    per_speed = {
        "speed": 1,
        "flow_rate": area,
        "mass_flow_rate": area * density,
        "reynolds": scale / viscosity,
    }
    speed = next((given[key] / factor for key, factor in per_speed.items() if key in given), math.nan)
    found = {key: speed * factor for key, factor in per_speed.items()} | given
    found["angle"] = math.degrees(given.get("angle", 0))
    outlet = next((one.pressure for one in boundaries if one.type == "outlet" and one.pressure), None)
    if pressure := given.get("total_pressure") or given.get("pressure"):
        found["pressure_difference"] = pressure.gauge - (outlet.gauge if outlet else 0)
    return found | ({"temperature": given["total_temperature"]} if "total_temperature" in given else {})


def measures_of(problem):
    region = next(
        (one for one in problem.regions.values() if one.fluid), next(iter(problem.regions.values()))
    )
    found = geometry_of(problem, region)
    if region.fluid:
        found |= fluid_of(region.fluid)
        found |= drive_of(problem, found)
    walls = [one for one in problem.boundaries.values() if one.type == "wall"]
    found["wall_temperatures"] = sorted({one.temperature for one in walls if one.temperature})
    for part in (*walls, *problem.zones.values()):
        keys = ("heat_flux", "heat", "roughness", "permeability", "porosity", "particle_diameter")
        found |= {key: getattr(part, key) for key in keys if getattr(part, key, None) is not None}
        found |= {"wall_speed": part.velocity[0]} if getattr(part, "velocity", None) else {}
        found |= {"rotation": part.rotation.speed} if getattr(part, "rotation", None) else {}
    end = getattr(problem.physics.time, "end", None)
    return found | {"turbulence": problem.physics.turbulence, "accuracy": problem.accuracy, "end_time": end}


def agree(found, wanted):
    if isinstance(wanted, list):
        return isinstance(found, list) and len(found) == len(wanted) and all(map(agree, found, wanted))
    if isinstance(wanted, str | bool) or found is None:
        return found == wanted
    return math.isclose(found, wanted, rel_tol=TOLERANCE)


def differences(reading, expected):
    problem = reading.problem
    found, values = measures_of(problem), stated_values(problem)
    outputs = [one.what for one in reading.statements if one.kind == "output"]
    for key, wanted in expected.items():
        if key == "answers":
            yield from (f"no answer {name}" for name in wanted if name not in [*problem.answers, *outputs])
        elif key == "values":
            for place, value in wanted.items():
                held = values.get(place)
                if not agree(held if isinstance(value, str) or held is None else json.loads(held), value):
                    yield f"{place} is {held}, for {value}"
        elif key in IN_ANY_ORDER:
            if not agree(sorted(found.get(key, [])), sorted(set(wanted) if "wall" in key else wanted)):
                yield f"{key} is {found.get(key)}, for {wanted}"
        elif key not in ("request", "outcome", "is_beyond_the_rules") and not agree(found.get(key), wanted):
            yield f"{key} is {found.get(key)}, for {wanted}"


def score(expected, settings=None):
    """The outcome, and why."""
    with tempfile.TemporaryDirectory() as folder:
        client = ModelClient(settings, Path(folder, "model")) if settings else None
        reading = read_words(expected["request"], client, settings or Settings(), Path(folder))
    choice, outcome = choose_builder(reading), expected.get("outcome", "compile")
    said = "; ".join([choice.reason, *(f'"{quote}"' for quote in reading.unread), *reading.questions])
    if choice.builder != "compiler":
        is_right = outcome == "stop" or (outcome == "tutorial" and choice.builder == "tutorial")
        return "right" if is_right else "reported", said
    if doubts := [one.quote for one in choice.statements if one.kind == "statement"]:
        return "right" if outcome == "stop" else "reported", f"in doubt over {doubts}"
    faults = [f"compiled, for {outcome}"] if outcome != "compile" else list(differences(reading, expected))
    return "WRONG" if faults else "right", "; ".join(faults)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--only")
    parser.add_argument("--model")
    parser.add_argument("--api-base")
    args = parser.parse_args()
    settings = Settings(model=args.model, api_base=args.api_base) if args.model else None
    tally = Counter()
    for file in args.files:
        for name, expected in tomllib.loads(file.read_text(encoding="utf-8-sig")).items():
            if args.only in (None, name):
                outcome, why = score(expected, settings)
                tally[outcome] += 1
                if outcome != "right" or args.only:
                    print(f"{outcome:9}{name}: {why}\n         {' '.join(expected['request'].split())}")
    print(f"{tally['right']} right, {tally['reported']} reported, {tally['WRONG']} wrong")
    return bool(tally["WRONG"])


if __name__ == "__main__":
    sys.exit(main())
