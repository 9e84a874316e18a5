"""What a job is submitted with: its options, its environment and its set-up lines."""

import json
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from foam_agent.errors import InstallationError, PassingError, RefusedError
from foam_agent.execution.parallel import keeping_fatal_errors
from foam_agent.execution.restart import starts_from
from foam_agent.execution.slurm.job import JobFolder, Ticket
from foam_agent.files import write_atomically
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.script import CONTINUE
from foam_agent.settings.cluster import Cluster

_MAY_PASS = re.compile(r"Unable to contact|timed out|temporarily|Zero Bytes|MaxSubmit", re.IGNORECASE)
_BEGAN = "FOAM_JOB_BEGAN"
# With these the job could not be found by its name and its logs, or would lose OpenFOAM's environment.
_UNUSABLE = {
    "ARRAY_INX", "ERROR", "EXPORT", "GET_USER_ENV", "INPUT", "JOB_NAME", "OPEN_MODE", "OUTPUT", "REQUEUE",
    "SIGNAL", "TIMELIMIT", "WAIT",
}  # fmt: skip
# A profile may reset the search paths. Reloading sets the variables of the user's modules, which were not
# passed on, and reorders the paths. Either way, those that OpenFOAM came with must stay in front.
_FINDING_MODULES = """\
foam_path=$PATH foam_libraries=$LD_LIBRARY_PATH foam_modules=$MODULEPATH
command -v module >/dev/null || . /etc/profile
export MODULEPATH=$foam_modules${foam_modules:+${MODULEPATH:+:}}$MODULEPATH
[ -z "$LOADEDMODULES" ] || module reload
export PATH=$foam_path:$PATH
export LD_LIBRARY_PATH=$foam_libraries${foam_libraries:+${LD_LIBRARY_PATH:+:}}$LD_LIBRARY_PATH"""


def submit(case: Case, job: JobFolder, ticket: Ticket, cluster: Cluster, solving_time: float) -> None:
    if odd := re.search(r"[%\\]", str(job.root)):
        raise RefusedError(f"Slurm cannot work under a path with {odd[0]!r} in it. Choose another folder.")
    environment = _mpi_variables(case, cluster) | case.installation.environment_in(case.root)
    environment |= _sbatch_variables(ticket, cluster) | {"FOAM_LAUNCHER": cluster.launcher}
    write_atomically(job.controls, case.path(CONTROL_DICT).read_bytes())
    shutil.copyfile(Path(__file__).with_name("job.sh"), job.root / "job.sh")
    for number, entries in enumerate(starts_from(case, ticket.latest_time if ticket.restart else None), 1):
        write_atomically(job.root / f"controls-{number}", f"{entries}\n".encode())
    job.issue(ticket)
    script = shlex.join(["sh", str(job.root / "job.sh"), CONTINUE if ticket.restart else "solve"])
    command = ["sh", "-c", f"{script} $(({_BEGAN} + {math.ceil(solving_time)}))"]
    places = {"folder": str(job.root), "case": str(case.root), "python": cluster.python}
    text = json.dumps(places | {"parameters": _parameters(ticket, cluster), "command": command})
    _hand_over(text, keeping_fatal_errors(environment))


def _hand_over(job: str, environment: dict[str, str]) -> None:
    # In a session of its own, the submission is completed even if the run is killed halfway through it.
    submitting = subprocess.run(
        [sys.executable, "-P", Path(__file__).with_name("hand_over.py")],
        input=job,
        env=environment,
        capture_output=True,
        errors="replace",
        start_new_session=True,
        check=False,
    )
    if submitting.returncode == 0:
        return
    if not (said := re.findall(r"^sbatch: (?:error: )?(.*)", submitting.stderr, re.MULTILINE)):
        last = submitting.stderr.strip().rpartition("\n")[2]
        raise InstallationError(f"submitit could not submit the job: {last[:500]}")
    reason = " ".join(dict.fromkeys(said))[:500]
    raise (PassingError if _MAY_PASS.search(reason) else RefusedError)(f"Slurm rejected the job: {reason}")


def _mpi_variables(case: Case, cluster: Cluster) -> dict[str, str]:
    """conda's MPICH has neither Slurm's PMI library nor PMIx, but speaks the protocol of the pmi2 plugin."""
    is_mpich = (case.installation.root / "bin" / "mpichversion").is_file()
    return {"SLURM_MPI_TYPE": "pmi2"} if is_mpich and re.match(r"(\S*/)?srun\b", cluster.launcher) else {}


def _sbatch_variables(ticket: Ticket, cluster: Cluster) -> dict[str, str]:
    """The user's defaults. sbatch puts them above a script's options, so those that we set are left out."""
    if os.environ.get("SBATCH_CLUSTERS", "") not in ("", os.environ.get("SLURM_CLUSTERS")):
        raise RefusedError(
            "SBATCH_CLUSTERS would send the job where squeue does not look. Set SLURM_CLUSTERS in its place."
        )
    stated = {
        "ACCOUNT": ticket.allocation.account,
        "PARTITION": ticket.allocation.partition,
        "QOS": cluster.qos,
        "CONSTRAINT": cluster.constraint,
        "RESERVATION": cluster.reservation,
        **dict.fromkeys(("MEM_PER_CPU", "MEM_PER_NODE", "MEM_PER_GPU"), cluster.memory_per_core),
    }
    left_out = _UNUSABLE | {name for name, value in stated.items() if value}
    return {
        name: value
        for name, value in os.environ.items()
        if name.startswith("SBATCH_") and name.removeprefix("SBATCH_") not in left_out
    }


def _set_up(cluster: Cluster) -> list[str]:
    lines = [*(f"module load {shlex.quote(name)} || exit" for name in cluster.modules), *cluster.setup]
    uses_modules = any(re.search(r"\b(module|ml)\s", line) for line in lines)
    return [f"export {_BEGAN}=$(date +%s)", *([_FINDING_MODULES] if uses_modules else []), *lines]


def _parameters(ticket: Ticket, cluster: Cluster) -> dict[str, object]:
    allocation = ticket.allocation
    return {
        "job_name": ticket.name,
        "account": allocation.account,
        "partition": allocation.partition,
        "qos": cluster.qos,
        "constraint": cluster.constraint,
        "time": math.ceil(allocation.wall_time / 60),
        "nodes": allocation.nodes,
        "ntasks_per_node": allocation.tasks_per_node,
        "mem_per_cpu": cluster.memory_per_core,
        "wckey": None,
        "use_srun": False,
        "setup": _set_up(cluster),
        "additional_parameters": {
            "ntasks": allocation.ranks,
            # Run again from its start, the job would clear what it had solved.
            "no-requeue": True,
            # submitit's own warning signal would end the solver 90 s early, with nothing written.
            "signal": "B:CONT@1",
            **({"reservation": cluster.reservation} if cluster.reservation else {}),
        },
    }
