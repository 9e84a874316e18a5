"""Time and memory at a usual size and at ten times that: log length, cells, tutorials and runs in a batch.

    python benchmarks/scaling.py [log] [cells] [tutorials] [batch]

Each size runs in a process of its own, whose processor time and peak memory are counted without those of
OpenFOAM's programs. The figures go to benchmarks/results/scaling.json.
"""

import json
import multiprocessing
import resource
import shutil
import sys
import tempfile
import time
from pathlib import Path

from foam_agent import simulate
from foam_agent.checks.logs import read_log
from foam_agent.flows.benchmark import bench
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.openfoam.provision import provide_installation
from foam_agent.settings import Settings

RESULTS = Path(__file__).parent / "results" / "scaling.json"
SUITE = Path(__file__).with_name("suite.json")
STEP = """Time = {0}

Courant Number mean: 0.2 max: 0.8
smoothSolver:  Solving for Ux, Initial residual = 1e-3, Final residual = 1e-6, No Iterations 9
smoothSolver:  Solving for Uy, Initial residual = 2e-3, Final residual = 2e-6, No Iterations 9
DICPCG:  Solving for p, Initial residual = 3e-3, Final residual = 1e-6, No Iterations 30
time step continuity errors : sum local = 1e-8, global = 1e-19, cumulative = 1e-18
ExecutionTime = {0} s  ClockTime = {0} s

"""


def log(steps, scratch):
    with (path := scratch / "log.solver").open("w") as file:
        file.writelines(STEP.format(step) for step in range(1, steps + 1))
    yield
    assert read_log(path).steps == steps


def cells(count, scratch):
    yield
    side = round(count**0.5)
    request = (
        f"Laminar lid-driven cavity at Re = 100 on {side} x {side} cells. Time step 1e-5 s, run for 2e-5 s."
    )
    assert simulate(request, scratch / "run", pictures=False).record.verdict


def tutorials(count, scratch):
    """Copies of a few tutorials are indexed, and then searched."""
    settings = Settings()
    installed = provide_installation(settings.home).tutorials
    cases = sorted(path.parents[1] for path in installed.glob("compressible/*/*/system/controlDict"))
    for number in range(count):
        case = cases[number % len(cases)]
        shutil.copytree(
            case, scratch / "tutorials" / case.parent.relative_to(installed) / f"{case.name}{number}"
        )
    installation = provide_installation(settings.home, tutorials=scratch / "tutorials")
    yield
    assert KnowledgeBase.open(installation, scratch, settings.embedding_model).search("supersonic flow")


def batch(runs, scratch):
    task = next(iter(json.loads(SUITE.read_text()).values()))
    (dataset := scratch / "tasks.json").write_text(json.dumps({f"box/{n}": task for n in range(runs)}))
    yield
    assert bench(dataset, scratch / "batch", jobs=2).overall.success == 1


MEASURES = {"log": (log, 20_000), "cells": (cells, 25_000), "tutorials": (tutorials, 50), "batch": (batch, 4)}


def measure(name, size):
    """A measure sets itself up, yields, and then does the work that counts."""
    with tempfile.TemporaryDirectory() as scratch:
        steps = MEASURES[name][0](size, Path(scratch))
        next(steps)
        started = time.process_time()
        next(steps, None)
        seconds = time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    return {"size": size, "cpu_seconds": round(seconds, 1), "megabytes": round(peak)}


def main(*names):
    results = json.loads(RESULTS.read_text()) if RESULTS.is_file() else {}
    for name in names or MEASURES:
        results[name] = []
        for size in (MEASURES[name][1], 10 * MEASURES[name][1]):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                results[name].append(pool.apply(measure, (name, size)))
        print(name, results[name], flush=True)
        RESULTS.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
