"""How to solve: turbulence, time, the mesh, the accuracy wanted, and where to run."""

import math

from foam_agent.problem.requirements import Requirement, Resources, TimeControl
from foam_agent.reading.problem.denials import TURBULENCE_MODELS
from foam_agent.reading.problem.drafts import Data, Value, made_of
from foam_agent.reading.problem.facts import Facts

_TIME_CONTROLS = {
    "time_step": "step",
    "write_interval": "write_interval",
    "courant": "max_courant",
    "iterations": "end",
}


def physics_of(facts: Facts) -> Data:
    model, regime = facts.one_of("laminar", *TURBULENCE_MODELS), facts.one_of("laminar", "turbulent")
    if model:
        facts.trait(*(f"not {other}" for other in TURBULENCE_MODELS if other != model.value))
    time = facts.one_of("steady", "unsteady")
    if shedding := facts.trait("shedding"):
        time = time or made_of("unsteady", shedding)
    span = facts.take("end", shape="range")
    end = facts.take("end") or (span and made_of(span.value[1], span))
    if end and time and time.value == "steady":
        facts.ask(f'"{time.quote}" and "{end.quote}" do not agree. Is the flow steady, or followed in time?')
    return {"turbulence": model or regime, "time": {"end": end} if end else time} | radiation_of(facts)


def radiation_of(facts: Facts) -> Data:
    denied = facts.trait("no_radiation")
    return {"radiation": denied and made_of(False, denied)}


def mesh_of(facts: Facts) -> Data:
    grid = facts.take("cells", shape="product")
    counts = {"cells": facts.take("cells") or (grid and made_of(math.prod(grid.value), grid))}
    counts["max_cells"] = facts.take("cells", measure="peak")
    whole = {
        key: count and made_of(round(count.value), count)
        for key, count in counts.items()
        if count and count.value > 0
    }
    return whole | {
        "size": facts.take("cell_size"),
        "y_plus": facts.take("y_plus") or facts.take("y_plus", measure="peak"),
    }


def accuracy_of(facts: Facts) -> Value | None:
    return facts.take("accuracy") or facts.take("accuracy", measure="peak")


def statements_of(facts: Facts) -> list[Requirement]:
    found: list[Requirement] = [
        TimeControl.model_validate({"quote": value.quote, "setting": setting, "value": value.value})
        for name, setting in _TIME_CONTROLS.items()
        if (value := facts.take(name) or facts.take(name, measure="peak" if name == "courant" else ""))
        and value.value > 0
    ]
    where = {key: facts.take(key) for key in ("cores", "nodes", "wall_time")}
    where |= {key: facts.said(key) for key in ("account", "partition")}
    if cluster := facts.trait("cluster"):
        where["cluster"] = made_of(True, cluster)
    for key, value in where.items():
        if value and (key not in ("cores", "nodes") or float(value.value).is_integer()):
            found.append(Resources.model_validate({"quote": value.quote, key: value.value}))
        elif value:
            facts.ask(f"How many {key} is it to run on?")
    return found
