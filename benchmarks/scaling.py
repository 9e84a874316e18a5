"""Time and memory at a usual size and at ten times that.

    python benchmarks/scaling.py [log] [cells] [faces] [regions] [sweep] [tutorials] [batch]

Each size runs in a process of its own. Its processor time and peak memory are counted with those of the CAD
kernel's processes, and without OpenFOAM's programs. The figures go to benchmarks/results/scaling.json.
"""

import json
import multiprocessing
import os
import resource
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from foam_agent import Problem, simulate, sweep
from foam_agent.checks.logs import read_log
from foam_agent.execution.sandbox import python_command, run_script
from foam_agent.flows.benchmark import bench
from foam_agent.geometry.inspection import inspect_part
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.openfoam.graphics import provide_graphics
from foam_agent.openfoam.provision import provide_installation
from foam_agent.settings import Settings
from foam_agent.studies.folder import StudyFolder
from foam_agent.studies.points import grid, words_of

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
# A block of coolant between square pins and round ones. Each pair has seven faces.
PINS = """
import sys, gmsh
gmsh.initialize()
occ, pairs = gmsh.model.occ, int(sys.argv[1])
across = round((pairs / 2) ** 0.5)
places = [(2 + 8 * (pair // across), 2 + 4 * (pair % across)) for pair in range(pairs)]
pins = [occ.addBox(x, y, 0, 2, 2, 4) for x, y in places]
pins += [occ.addCylinder(x + 5, y + 1, 0, 0, 0, 4, 1) for x, y in places]
block = occ.addBox(0, 0, 0, places[-1][0] + 8, 4 * across + 2, 5)
occ.cut([(3, block)], [(3, pin) for pin in pins])
occ.synchronize()
gmsh.write("part.step")
"""
TWO_ITERATIONS = [
    {"file": "system/controlDict", "entry": key, "value": "2"} for key in ("endTime", "writeInterval")
]


def duct(size, **more):
    return Problem(
        dimensions=f"{len(size)}d",
        regions={
            "oil": {
                "fluid": {"density": 900, "viscosity": 0.1},
                "shape": {"type": "box", "from": [0] * len(size), "to": size},
            }
        },
        boundaries={
            "inlet": {"at": "x_min", "type": "inlet", "speed": 0.1},
            "outlet": {"at": "x_max", "type": "outlet"},
        },
        **more,
    )


def log(steps, scratch):
    with (path := scratch / "log.solver").open("w") as file:
        file.writelines(STEP.format(step) for step in range(1, steps + 1))
    yield
    assert read_log(path).steps == steps


def cells(count, scratch):
    yield
    problem = duct([0.04, 0.01, 0.01], mesh={"cells": count}, overrides=TWO_ITERATIONS)
    record = simulate(problem=problem, out=scratch / "run", pictures=False).record
    assert record.verdict and 0.9 < record.mesh.cells / count < 1.1, record.message


def faces(count, scratch):
    """A STEP file is read both as a solid and as a hollow part, and its ports are looked for."""
    settings = Settings()
    (scratch / "pins.py").write_text(PINS)
    command = python_command("pins.py", str(round(count / 7)))
    assert not run_script(command, scratch, provide_graphics(settings.home), time_limit=600).fault
    yield
    assert len(inspect_part(scratch / "part.step", scratch, settings)[1]) >= count


def regions(count, scratch):
    """A wall of that many layers, with 1,000 cells in each."""
    yield
    layers = {
        f"layer{n}": {
            "solid": {"conductivity": 1 + n},
            "shape": {"type": "box", "from": [n / 100, 0], "to": [(n + 1) / 100, 0.01]},
        }
        for n in range(count)
    }
    walls = {
        "hot": {"at": "x_min", "type": "wall", "temperature": 350},
        "cold": {"at": "x_max", "type": "wall", "temperature": 300},
    }
    problem = Problem(
        dimensions="2d",
        regions=layers,
        boundaries=walls,
        mesh={"cells": 1000 * count},
        overrides=TWO_ITERATIONS,
    )
    record = simulate(problem=problem, out=scratch / "run", pictures=False).record
    assert record.verdict, record.message


def points(count, scratch):
    """One point is solved, and its folder stands in for all. `batch` measures the cost of many runs."""
    answers = {"loss": {"type": "pressure_drop", "from": "inlet", "to": "outlet"}}
    options = {"problem": duct([0.02, 0.01], answers=answers, accuracy=0.2), "out": scratch / "sweep"}
    (solved,) = sweep(vary=["boundaries.inlet.speed=0.1"], **options).points
    vary = ["boundaries.inlet.speed=" + ",".join(f"{0.2 + n / 1000:.3f}" for n in range(count))]
    folder = StudyFolder(root=options["out"])
    for point in grid(vary):
        shutil.copytree(
            folder.root / solved.folder, folder.run_for(words_of(point)).root, copy_function=os.link
        )
    yield
    assert [point.state for point in sweep(vary=vary, **options).points] == [solved.state] * count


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


MEASURES = {
    "log": (log, 20_000),
    "cells": (cells, 200_000),
    "faces": (faces, 200),
    "regions": (regions, 2),
    "sweep": (points, 20),
    "tutorials": (tutorials, 50),
    "batch": (batch, 4),
}


def own_cost(name, size):
    """A measure sets itself up, yields, and then does the work that counts."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FOAM_AGENT_REGISTRY"] = f"{scratch}/registry"
        steps = MEASURES[name][0](size, Path(scratch))
        next(steps)
        started = time.process_time()
        next(steps, None)
        return time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def measure(name, size):
    """The kernel's processes are sampled from outside, since their sandbox does not pass on their times."""
    kernel_seconds, kernel_peak = {}, 0
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        work = pool.apply_async(own_cost, (name, size))
        while not work.ready():
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    if child.name().startswith("python") and " -m foam_agent." in " ".join(child.cmdline()):
                        kernel_seconds[child.pid] = sum(child.cpu_times()[:2])
                        kernel_peak = max(kernel_peak, child.memory_info().rss / 1e6)
            work.wait(0.2)
        seconds, peak = work.get()
    seconds += sum(kernel_seconds.values())
    return {"size": size, "cpu_seconds": round(seconds, 1), "megabytes": round(max(peak, kernel_peak))}


def main(*names):
    results = json.loads(RESULTS.read_text()) if RESULTS.is_file() else {}
    for name in names or MEASURES:
        results[name] = [measure(name, times * MEASURES[name][1]) for times in (1, 10)]
        print(name, results[name], flush=True)
        RESULTS.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
