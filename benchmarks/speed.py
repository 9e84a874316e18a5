"""What Foam-Agent adds to the work that it wraps, each measured beside its yardstick. Needs an idle machine.

    python benchmarks/speed.py [help] [dry_run] [whole_run] [batch] [memory]

The figures go to benchmarks/results/speed.json. docs/speed.md gives the method.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from foam_agent.openfoam.case import Case
from foam_agent.openfoam.provision import provide_installation
from foam_agent.runs.server import NO_TELEMETRY, LocalServer
from foam_agent.settings import Settings

RESULTS = Path(__file__).parent / "results" / "speed.json"
COMMAND = str(Path(sys.executable).with_name("foam-agent"))
SMALL = "simulate a laminar incompressible lid-driven cavity at Re=100"
BATCH_SIZE = 20
EMPTY_FLOW = """
from prefect import flow, task

@task
def nothing(): ...

@flow
def inner(): ...

@flow
def outer():
    for _ in range(10):
        nothing()
    inner()

outer()
"""


def seconds(command, **options):
    started = time.monotonic()
    subprocess.run([*map(str, command)], check=True, capture_output=True, **options)
    return time.monotonic() - started


def in_turns(ours, yardstick, repeats):
    """The median of each, after a round that warms the disk cache."""
    rounds = [(ours(turn), yardstick(turn)) for turn in range(repeats + 1)][1:]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def bare_allrun(case):
    environment = provide_installation(Settings().home).environment_in(case)
    return seconds(["./Allrun", "-overwrite"], cwd=case, env=environment)


def cavity(steps, reynolds=400):
    return (
        f"Laminar lid-driven cavity at Re = {reynolds} on 80 x 80 cells. Time step 0.001 s. "
        f"Run for {steps / 1000:g} s, writing every {steps / 10_000:g} s."
    )


def steps_lasting(wanted, scratch):
    """So that the solve takes about that long on this machine. Later steps need fewer iterations."""
    steps = 200
    for turn in range(2):
        out = scratch / f"gauge-{turn}"
        seconds([COMMAND, "run", cavity(steps), "--dry-run", "--out", out])
        goal = wanted if turn else min(wanted, 10)
        steps = 10 * round(steps * goal / bare_allrun(out / "case") / 10)
    return steps


def help_text(_scratch):
    importing = [sys.executable, "-c", "from prefect import flow"]
    return in_turns(lambda _: seconds([COMMAND, "--help"]), lambda _: seconds(importing), 5)


def dry_run(scratch):
    server = LocalServer(Settings().home)
    login = {"PREFECT_API_URL": server.start().api_url, "PREFECT_API_AUTH_STRING": server.login()}
    (script := scratch / "empty_flow.py").write_text(EMPTY_FLOW)
    return in_turns(
        lambda turn: seconds([COMMAND, "run", SMALL, "--dry-run", "--out", scratch / str(turn)]),
        lambda _: seconds([sys.executable, script], env=os.environ | NO_TELEMETRY | login),
        3,
    )


def whole_run(scratch):
    ours = seconds([COMMAND, "run", cavity(steps_lasting(60, scratch)), "--out", scratch / "run"])
    assert any((scratch / "run" / "pictures").iterdir())
    return ours, bare_allrun(shutil.copytree(scratch / "run" / "case", scratch / "bare"))


def batch(scratch):
    """The tasks share one reference, which is solved beforehand. Scoring is part of the batch's time."""
    steps, jobs = steps_lasting(10, scratch), os.cpu_count()
    case = Case(scratch / "gauge-1" / "case", provide_installation(Settings().home))
    reference = {file: case.text(file) for file in case.files()} | {
        "Allrun": f"blockMesh; {case.solver} >log.{case.solver}"
    }
    tasks = {
        f"cavity/{number}": {"usr_requirement": cavity(steps, 400 + number), **reference}
        for number in range(BATCH_SIZE)
    }
    (dataset := scratch / "tasks.json").write_text(json.dumps(tasks))
    seconds([COMMAND, "bench", dataset, "--only", "cavity/0", "--out", scratch / "first"])
    ours = seconds([COMMAND, "bench", dataset, "--jobs", jobs, "--out", scratch / "batch"])
    cases = [record.parent / "case" for record in (scratch / "batch" / "runs").rglob("run.json")]
    scores = json.loads((scratch / "batch" / "scores.json").read_text())
    assert len(cases) == scores["said_done"] == BATCH_SIZE
    started = time.monotonic()
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(bare_allrun, cases))
    return ours, time.monotonic() - started


def peak_megabytes(scratch):
    """The resident sizes of the command and its Python children, added up, pictures included."""
    run = psutil.Popen(
        [COMMAND, "run", SMALL, "--out", scratch / "run"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    peak = 0
    while run.poll() is None:
        with suppress(psutil.Error):
            # Between fork and exec, a child shows its parent's memory as its own.
            own = [
                each
                for each in run.children(recursive=True)
                if each.name().startswith("python") and each.cmdline() != run.cmdline()
            ]
            peak = max(peak, sum(each.memory_info().rss for each in (run, *own)))
        time.sleep(0.02)
    assert run.returncode == 0
    return peak / 1e6, None


MEASURES = {
    "help": (help_text, 0.25),
    "dry_run": (dry_run, 2),
    "whole_run": (whole_run, 1.2),
    "batch": (batch, 1.5),
    "memory": (peak_megabytes, 700),
}


def main(*names):
    LocalServer(Settings().home).start()
    results = json.loads(RESULTS.read_text()) if RESULTS.is_file() else {}
    for name in names or MEASURES:
        measure, target = MEASURES[name]
        with tempfile.TemporaryDirectory() as scratch:
            ours, yardstick = measure(Path(scratch))
        compared = (
            {"yardstick": round(yardstick, 2), "ratio": round(ours / yardstick, 2)} if yardstick else {}
        )
        results[name] = {"ours": round(ours, 2), **compared, "target": target}
        print(name, results[name], flush=True)
        RESULTS.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
