"""What a whole sequence of meshes costs in CPU seconds, against its finest case solved from a cold start.

    python benchmarks/warm_start.py PROBLEM.yaml...

Each problem is run as a user runs it. Its finest case is then copied and solved by its bare Allrun, twice:
as it stands, to residuals of 1e-7, and stopped by the rule that ended each level, which is the harder test.
A cold solve is given up at LONGEST times the whole run, so that its ratio is then an upper bound.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from foam_agent.answers.compiled.stopping import Stopper
from foam_agent.build.compiler.physics import set_up
from foam_agent.execution.local import execute
from foam_agent.geometry.faces import Geometry
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.provision import managed_installation
from foam_agent.openfoam.script import PREPARATION
from foam_agent.runs.folder import RunFolder
from foam_agent.settings import Settings

RESULTS = Path(__file__).parent / "results" / "warm_start.json"
LONGEST = 2


def cpu_seconds():
    """Of this process and those that it has waited for, which other work on the machine hardly changes."""
    return sum(os.times()[:4])


def cold_seconds(run, scratch, time_limit, *, watched):
    record = run.load()
    case = Case(shutil.copytree(run.case, scratch), managed_installation(Settings().home))
    geometry = Geometry.model_validate_json(run.survey_file.read_bytes())
    started = cpu_seconds()
    execute(case, PREPARATION, time_limit=time_limit)
    stopper = Stopper(set_up(record.problem, geometry, record.observed), case)
    watch = (lambda log, text: stopper()) if watched else None
    ending = execute(case, ("solve",), time_limit=time_limit, watch=watch).ending
    if ending == "finished":
        return cpu_seconds() - started
    # A solver that was killed is not counted by the system, but has told its own time.
    return float(re.findall(r"ExecutionTime = ([\d.]+)", (case.root / f"log.{case.solver}").read_text())[-1])


def measure(problem, scratch):
    run = RunFolder(root=scratch / "run")
    command = [Path(sys.executable).with_name("foam-agent"), "run", "--problem", problem, "--no-pictures"]
    started, began = cpu_seconds(), time.monotonic()
    subprocess.run([*command, "--out", run.root], capture_output=True, check=True)
    whole, limit = cpu_seconds() - started, LONGEST * (time.monotonic() - began)
    return {
        "cells": run.load().mesh.cells,
        "whole_run": round(whole, 1),
        "bare_allrun": round(cold_seconds(run, scratch / "bare", limit, watched=False), 1),
        "cold_with_same_stop": round(cold_seconds(run, scratch / "watched", limit, watched=True), 1),
    }


def main():
    figures = {}
    for problem in map(Path, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as scratch:
            figures[problem.stem] = measure(problem, Path(scratch).resolve())
        print(problem.stem, figures[problem.stem], flush=True)
    ratios = {
        key: round(statistics.geometric_mean(row["whole_run"] / row[key] for row in figures.values()), 2)
        for key in ("bare_allrun", "cold_with_same_stop")
    }
    print(ratios)
    RESULTS.write_text(json.dumps({"ratios": ratios, "problems": figures}, indent=1) + "\n")


if __name__ == "__main__":
    main()
