"""Whether runs survive `kill -9` and a crowd.

python benchmarks/recovery.py kill FOLDER      kill a run at each stage, and resume it
python benchmarks/recovery.py crowd FOLDER     20 requests through the inbox of a worker in FOLDER
"""

import filecmp
import json
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import psutil

FOAM_AGENT = Path(sys.executable).with_name("foam-agent")
REQUEST = "A lid-driven cavity. The time step is 0.001 s. The end time is 2 s. Write every 0.1 s."
RUNS = 20

STAGES = {
    "architect": lambda record, out: record["stage"] == "architect",
    "mesher": lambda record, out: record["stage"] == "mesher",
    "input writer": lambda record, out: record["stage"] == "input_writer",
    "preflight": lambda record, out: (
        "input_writer" in record["finished_stages"] and (out / "case/0").is_dir()
    ),
    "solve": lambda record, out: len(list(out.glob("case/0.[0-9]*"))) > 1,
    "slurm job": lambda record, out: any(out.glob("jobs/*/*/started")),
}


def record_in(out):
    return json.loads((out / "run.json").read_text()) if (out / "run.json").exists() else None


def start(out, *options):
    command = [FOAM_AGENT, "run", REQUEST, "--out", out, "--no-pictures", *options]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def working_in(folder):
    return [
        each for each in psutil.process_iter(["cwd"]) if Path(each.info["cwd"] or "/").is_relative_to(folder)
    ]


def largest_difference(one, other):
    """Between the numbers of two field files. A restart reads fields that were written with six digits."""
    texts = (path.read_text().partition("internalField")[2].partition(";")[0] for path in (one, other))
    first, second = ([float(word) for word in text.translate({40: 32, 41: 32}).split()[2:]] for text in texts)
    return max(abs(a - b) for a, b in zip(first, second, strict=True))


def kill_at_each_stage(folder):
    undisturbed = folder / "undisturbed" / "case"
    assert start(undisturbed.parent).wait() == 0
    inputs = [str(path.relative_to(undisturbed)) for path in undisturbed.glob("[s0]*[mg]/*")] + ["Allrun"]
    print("| Killed in | Exit code of resume | Same inputs | Largest difference in U | Left running | Jobs |")
    for stage, reached in STAGES.items():
        if stage == "slurm job" and not shutil.which("sbatch"):
            continue
        out = folder / stage.replace(" ", "-")
        run = start(out, *(["--slurm"] if stage == "slurm job" else []))
        while not ((record := record_in(out)) and reached(record, out)):
            assert run.poll() is None, f"the run ended before it was seen in {stage}"
            time.sleep(0.002)
        run.kill()
        run.wait()
        assert record_in(out)["state"] == "running"
        code = subprocess.run([FOAM_AGENT, "resume", out], capture_output=True).returncode
        same = filecmp.cmpfiles(undisturbed, out / "case", inputs, shallow=False)[0] == inputs
        difference = largest_difference(undisturbed / "2/U", out / "case/2/U")
        jobs = len(list(out.glob("jobs/*/*/ticket.json")))
        print(
            f"| {stage} | {code} | {same} | {difference:.0e} | {len(working_in(out))} | {jobs} |", flush=True
        )


def crowd(folder):
    from prefect.deployments import run_deployment

    for number in range(RUNS):
        request = f"A lid-driven cavity. The lid moves at {1 + number / 100:g} m/s. The end time is 0.1 s."
        (folder / "inbox" / f"crowd {number}.txt").write_text(request)
    time.sleep(11)
    began = time.monotonic()
    run_deployment("inbox/inbox", timeout=0)
    states, most = Counter(), 0
    while states.total() - states["running"] < RUNS and time.monotonic() - began < 3600:
        time.sleep(1)
        states = Counter(
            record["state"] for out in folder.glob("runs/*-crowd-*") if (record := record_in(out))
        )
        most = max(most, states["running"])
    print(f"{dict(states)} of {RUNS}, at most {most} at once, in {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    {"kill": kill_at_each_stage, "crowd": crowd}[sys.argv[1]](Path(sys.argv[2]).resolve())
