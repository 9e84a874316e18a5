"""From plain requests to published or exact answers.

    python benchmarks/validation.py [--model NAME] [--out DIR] [CASE...]

Writes `results/validation.json`, keeping the rows of the cases that were not run.
"""

import argparse
import json
import math
import resource
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from foam_agent import simulate
from foam_agent.flows.connection import UnsuccessfulError

RESULT = Path(__file__).parent / "results" / "validation.json"
GAMMA = 1.4

# Ghia, Ghia and Shin (1982), table I: height and u over the lid's speed on the vertical centreline, Re = 100.
GHIA = np.array([
    (0.0547, -0.03717), (0.0625, -0.04192), (0.0703, -0.04775), (0.1016, -0.06434), (0.1719, -0.10150),
    (0.2813, -0.15662), (0.4531, -0.21090), (0.5000, -0.20581), (0.6172, -0.13641), (0.7344, 0.00332),
    (0.8516, 0.23151), (0.9531, 0.68717), (0.9609, 0.73722), (0.9688, 0.78871), (0.9766, 0.84123),
])  # fmt: skip


class Comparison(NamedTuple):
    found: float | None
    reference: float | None
    error: float


class Problem(NamedTuple):
    request: str
    against: str
    tolerance: float
    compare: Callable


def scalar(name, reference, scale=1.0):
    def compare(result):
        found = result.record.quantities[name].value / scale
        return Comparison(found, reference, abs(found / reference - 1))

    return compare


def centreline_error(result):
    table = np.loadtxt(result.folder / result.record.quantities["profile_U"].csv, delimiter=",", skiprows=1)
    errors = np.interp(GHIA[:, 0], table[:, 2], table[:, 4]) - GHIA[:, 1]
    return Comparison(None, None, float(np.sqrt(np.mean(errors**2))))


def plateau_pressure(high, low, high_temperature, low_temperature):
    """The shock-tube equation, for one gas at rest on both sides."""
    sound_ratio = math.sqrt(low_temperature / high_temperature)

    def mismatch(ratio):
        speed = (
            (GAMMA - 1)
            * sound_ratio
            * (ratio - 1)
            / math.sqrt(2 * GAMMA * (2 * GAMMA + (GAMMA + 1) * (ratio - 1)))
        )
        return ratio * low - high * (1 - speed) ** (2 * GAMMA / (GAMMA - 1))

    return low * brentq(mismatch, 1, high / low)


def oblique_shock_ratio(mach, degrees):
    """The weak solution of the theta-beta-Mach relation."""

    def mismatch(beta):
        rise = (mach * math.sin(beta)) ** 2 - 1
        turn = 2 / math.tan(beta) * rise / (mach**2 * (GAMMA + math.cos(2 * beta)) + 2)
        return turn - math.tan(math.radians(degrees))

    normal = mach * math.sin(brentq(mismatch, math.asin(1 / mach), math.radians(60)))
    return 1 + 2 * GAMMA / (GAMMA + 1) * (normal**2 - 1)


PROBLEMS = {
    "cavity": Problem(
        "Lid-driven cavity, 1 m by 1 m, with the lid moving at 1 m/s and Re = 100, on 24 x 24 cells. "
        "Run until 15 s. Report the velocity along the vertical centreline.",
        "Ghia, Ghia and Shin's centreline (RMS)",
        0.01,
        centreline_error,
    ),
    "channel": Problem(
        "Steady laminar flow in a 2D channel, 1 m long and 0.1 m high, on 100 x 20 cells. The inlet has a "
        "parabolic profile with a mean velocity of 0.1 m/s. The density is 1000 kg/m^3 and the dynamic "
        "viscosity is 1 Pa s. Report the pressure gradient.",
        "Poiseuille's pressure gradient (Pa/m)",
        0.02,
        scalar("pressure_gradient", -12 * 1.0 * 0.1 / 0.1**2),
    ),
    "shock_tube": Problem(
        "Shock tube with air at 500 kPa and 300 K in the left half, and 100 kPa and 300 K in the right half, "
        "on 200 cells. Run until 0.006 s. Report the pressure at (1, 0, 0).",
        "The exact plateau pressure (Pa)",
        0.02,
        scalar("probe_p", plateau_pressure(5e5, 1e5, 300, 300)),
    ),
    "wedge": Problem(
        "Inviscid flow of air at Mach 3 over a 12 degree wedge, on 60 x 30 cells. The inlet pressure is "
        "100 kPa and the inlet temperature is 300 K. Report the mean pressure on the wedge.",
        "The oblique-shock pressure ratio",
        0.03,
        scalar("average_p", oblique_shock_ratio(3, 12), scale=1e5),
    ),
    "cylinder": Problem(
        "Steady laminar flow past a cylinder of diameter 0.1 m centred at (0.2, 0.2) in a 2.2 m by 0.41 m "
        "channel. The inlet has a parabolic profile with a mean velocity of 0.2 m/s, and Re = 20. "
        "Report the drag coefficient of the cylinder.",
        "Schäfer and Turek's drag coefficient",
        0.02,
        scalar("drag_coefficient", 5.58),
    ),
    "heated_cavity": Problem(
        "Steady laminar natural convection in a 2D square cavity, 0.1 m by 0.1 m, on 40 x 40 cells. The left "
        "wall is at 305 K, the right wall is at 295 K, and the top and bottom walls are adiabatic. "
        "Ra = 1e5 and Pr = 0.71. Report the Nusselt number of the hot wall.",
        "de Vahl Davis's Nusselt number",
        0.03,
        scalar("nusselt", 4.52),
    ),
}


def cpu_seconds():
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def validate(problem, folder, model):
    started = cpu_seconds()
    try:
        result = simulate(problem.request, folder, model=model, pictures=False)
    except UnsuccessfulError as error:
        result = error.result
    record = result.record
    comparison = problem.compare(result) if record.quantities else None
    return {
        "request": problem.request,
        "against": problem.against,
        "reasoner": record.settings.get("model") or "rules",
        "openfoam": record.openfoam_version,
        "tutorial": record.plan and record.plan.tutorial.path,
        "cells": record.mesh and record.mesh.cells,
        "repairs": len(record.repairs),
        "exit_code": result.exit_code,
        "message": result.message,
        **(comparison._asdict() if comparison else {}),
        "tolerance": problem.tolerance,
        "met": bool(comparison and comparison.error <= problem.tolerance),
        "cpu_seconds": round(cpu_seconds() - started, 1),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(PROBLEMS)}; by default all")
    parser.add_argument("--model", help="a litellm model, in place of the rules")
    parser.add_argument("--out", type=Path, help="where to keep the runs")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(PROBLEMS):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    rows = json.loads(RESULT.read_text()) if RESULT.exists() else {}
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.cases or PROBLEMS:
            rows[name] = validate(PROBLEMS[name], (arguments.out or Path(scratch)) / name, arguments.model)
            print(name, json.dumps({key: value for key, value in rows[name].items() if key != "request"}))
            ordered = {each: rows[each] for each in PROBLEMS if each in rows}
            RESULT.write_text(json.dumps(ordered, indent=2, ensure_ascii=False) + "\n")
    return 0 if all(row["met"] for row in rows.values()) else 1


if __name__ == "__main__":
    raise SystemExit(main())
