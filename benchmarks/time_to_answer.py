"""The time from the command to an answer with its band, beside four yardsticks. Needs an idle machine.

    python benchmarks/time_to_answer.py cold|stock|empty|cores PROBLEM.yaml...

cold    The whole run, against its finest case solved from a cold start: by its bare Allrun, and again
        stopped by our own rule. Each is given up at twice the whole run, so that ratio is an upper bound.
stock   The solver's time on all levels, against the same cases with the fvSolution of a simpleFoam tutorial,
        from a cold start to residuals of 1e-5. Each is given up at LONGEST_STOCK times our own time.
empty   The whole run, against a Prefect script that runs one empty flow on the same server.
cores   The whole run and its solver on one core, against the same on two.

The figures go to benchmarks/results/time_to_answer.json.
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
from foam_agent.openfoam.changes import Edit, apply_changes
from foam_agent.openfoam.provision import managed_installation
from foam_agent.openfoam.script import PREPARATION
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.server import NO_TELEMETRY, LocalServer
from foam_agent.settings import Settings

RESULTS = Path(__file__).parent / "results" / "time_to_answer.json"
STOCK = "incompressible/simpleFoam/pitzDaily"
LONGEST_STOCK = 5
SOLUTION = "system/fvSolution"
SPENT = re.compile(r"ExecutionTime = ([\d.]+)")
EMPTY_FLOW = "from prefect import flow\n\n@flow\ndef nothing(): ...\n\nnothing()\n"


def seconds(command, **options):
    started = time.monotonic()
    subprocess.run([*map(str, command)], check=True, capture_output=True, **options)
    return time.monotonic() - started


def solved(problem, out, *flags):
    command = Path(sys.executable).with_name("foam-agent")
    took = seconds([command, "run", "--problem", problem, "--out", out, "--no-pictures", *flags])
    return RunFolder(root=out), took


def level_cases(run):
    return [*sorted(run.root.glob("levels/*/case")), run.case]


def solver_seconds(case):
    log = next(case.glob("log.*[sS]impleFoam")).read_text()
    return float(SPENT.findall(log)[-1])


def cold_copy(case, scratch):
    copy = Case(shutil.copytree(case, scratch), managed_installation(Settings().home))
    shutil.rmtree(copy.root / "0")
    assert execute(copy, PREPARATION, time_limit=600).exit_code == 0
    return copy


def solve_for(case, longest, each_look=lambda: None):
    """Gives the solver's time, and whether it ended by itself. Its pace is no reason to stop it early."""

    def watch(_log, text):
        each_look()
        return "Given up" if any(float(spent) > longest for spent in SPENT.findall(text)) else None

    execution = execute(case, ("solve",), time_limit=1e9, watch=watch)
    return solver_seconds(case.root), execution.exit_code == 0


def cold(problem, scratch):
    run, whole = solved(problem, scratch / "run")
    record = run.load()
    setup = set_up(
        record.problem, Geometry.model_validate_json(run.survey_file.read_bytes()), record.observed
    )
    bare, has_ended = solve_for(cold_copy(run.case, scratch / "bare"), 2.1 * whole)
    watched = cold_copy(run.case, scratch / "watched")
    stopped, _ = solve_for(watched, 2.1 * whole, Stopper(setup, watched))
    return {"ours": whole, "yardstick": bare, "ended": has_ended, "with_our_stop": stopped}


def stock(problem, scratch):
    run, _ = solved(problem, scratch / "run")
    ours, theirs, endings = 0, 0, []
    for number, level in enumerate(level_cases(run)):
        case = cold_copy(level, scratch / str(number))
        tutorial = Case(case.installation.tutorials / STOCK, case.installation)
        carried = '"(U|k|epsilon|omega|f|v2)"'
        entries = {
            "solvers": f"{{p {tutorial.get(SOLUTION, 'solvers/p')}"
            f' "(U|k|epsilon|omega|nuTilda)" {tutorial.get(SOLUTION, f"solvers/{carried}")}}}',
            "relaxationFactors": tutorial.get(SOLUTION, "relaxationFactors"),
            "SIMPLE/nNonOrthogonalCorrectors": "0",
            "SIMPLE/residualControl": '{".*" 1e-5;}',
        }
        edits = [
            Edit(file=SOLUTION, entry=key, value=value, reason="Stock") for key, value in entries.items()
        ]
        apply_changes(case, edits)
        own = solver_seconds(level)
        took, has_ended = solve_for(case, LONGEST_STOCK * own)
        ours, theirs, endings = ours + own, theirs + took, [*endings, has_ended]
    return {"ours": ours, "yardstick": theirs, "ended": all(endings)}


def empty(problem, scratch):
    server = LocalServer(Settings().home)
    login = {"PREFECT_API_URL": server.start().api_url, "PREFECT_API_AUTH_STRING": server.login()}
    (script := scratch / "empty_flow.py").write_text(EMPTY_FLOW)
    environment = os.environ | NO_TELEMETRY | login
    rounds = [
        (solved(problem, scratch / str(turn))[1], seconds([sys.executable, script], env=environment))
        for turn in range(3)
    ]
    ours, yardstick = map(statistics.median, zip(*rounds, strict=True))
    return {"ours": ours, "yardstick": yardstick}


def cores(problem, scratch):
    (one, alone), (two, together) = (solved(problem, scratch / n, "--cores", n) for n in "12")
    solver = [sum(map(solver_seconds, level_cases(run))) for run in (one, two)]
    return {"ours": together, "yardstick": alone, "solver_on_one": solver[0], "solver_on_two": solver[1]}


def main(name, *problems):
    measure, rows = {each.__name__: each for each in (cold, stock, empty, cores)}[name], {}
    LocalServer(Settings().home).start()
    for problem in map(Path, problems):
        with tempfile.TemporaryDirectory() as scratch:
            figures = measure(problem, Path(scratch).resolve())
        rows[problem.stem] = {key: round(x, 2) if isinstance(x, float) else x for key, x in figures.items()}
        print(problem.stem, rows[problem.stem], flush=True)
    ratio = round(statistics.geometric_mean(row["ours"] / row["yardstick"] for row in rows.values()), 2)
    print(f"Ours over the yardstick: {ratio}")
    results = json.loads(RESULTS.read_text()) if RESULTS.is_file() else {}
    RESULTS.write_text(json.dumps(results | {name: {"ratio": ratio, "problems": rows}}, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
