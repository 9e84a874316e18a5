"""Handing a job to submitit."""

import math
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from submitit import SlurmExecutor

from foam_agent.errors import PassingError, RefusedError
from foam_agent.execution.slurm.checkpoints import legs_from
from foam_agent.execution.slurm.job import JobFolder, Ticket
from foam_agent.files import write_atomically
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.script import CONTINUE
from foam_agent.settings.cluster import Cluster

_MAY_PASS = re.compile(r"Unable to contact|timed out|temporarily|Zero Bytes|MaxSubmit", re.IGNORECASE)
_BEGAN = "FOAM_JOB_BEGAN"


class _Executor(SlurmExecutor):
    """Submits with no keys in the environment, which Slurm stores and hands to the job."""

    environment: dict[str, str]

    def _make_submission_command(self, submission_file_path: Path) -> list[str]:
        variables = (f"{name}={value}" for name, value in self.environment.items())
        # submitit would print a rejection on our stderr, so sbatch's words come back as its output.
        return ["env", "-i", *variables, "sh", "-c", 'sbatch "$0" 2>&1; true', str(submission_file_path)]

    @staticmethod
    def _get_job_id_from_submission_command(string: bytes | str) -> str:
        said = string if isinstance(string, str) else string.decode(errors="replace")
        if accepted := re.search(r"^Submitted batch job (\d+)", said, re.MULTILINE):
            return accepted[1]
        reason = " ".join(re.sub(r"sbatch: (error: )?", "", said).split())[:500]
        raise (PassingError if _MAY_PASS.search(said) else RefusedError)(f"Slurm rejected the job: {reason}")

    def _num_tasks(self) -> int:
        """One Python starts the launcher, however many ranks that has."""
        return 1


def submit(case: Case, job: JobFolder, ticket: Ticket, cluster: Cluster, solving_time: float) -> None:
    if odd := re.search(r"[%\\]", str(job.root)):
        raise RefusedError(f"Slurm cannot work under a path with {odd[0]!r} in it. Choose another folder.")
    executor = _Executor(job.root, python=cluster.python)
    executor.environment = case.installation.environment_in(case.root) | {"FOAM_LAUNCHER": cluster.launcher}
    executor.update_parameters(**_parameters(ticket, cluster))
    write_atomically(job.controls, case.path(CONTROL_DICT).read_bytes())
    shutil.copyfile(Path(__file__).with_name("job.sh"), job.root / "job.sh")
    for number, leg in enumerate(legs_from(case, ticket.latest_time if ticket.restart else None), start=1):
        write_atomically(job.root / f"leg-{number}", leg.encode())
    job.issue(ticket)
    script = shlex.join(["sh", str(job.root / "job.sh"), CONTINUE if ticket.restart else "solve"])
    command = f"{script} $(({_BEGAN} + {math.ceil(solving_time)}))"
    # A function of the standard library is pickled by name, so the nodes need no Foam-Agent.
    executor.submit(subprocess.check_call, ["sh", "-c", command], cwd=str(case.root))


def finish_submission(job: JobFolder, job_id: str) -> None:
    """submitit names the pickle after the job once sbatch has answered, unless it is killed just then."""
    for pickle in job.root.glob(f"{'[0-9a-f]' * 32}.pkl"):
        pickle.rename(job.root / f"{job_id}_submitted.pkl")


def _parameters(ticket: Ticket, cluster: Cluster) -> dict[str, object]:
    allocation = ticket.allocation
    modules = [f"module load {shlex.quote(name)} || exit" for name in cluster.modules]
    finding_module = ["command -v module >/dev/null || . /etc/profile"] if modules else []
    return {
        "job_name": ticket.name,
        "account": allocation.account,
        "partition": allocation.partition,
        "qos": cluster.qos,
        "time": math.ceil(allocation.wall_time / 60),
        "nodes": allocation.nodes,
        "ntasks_per_node": allocation.tasks_per_node,
        "mem_per_cpu": cluster.memory_per_core,
        "wckey": None,
        "use_srun": False,
        "setup": [f"export {_BEGAN}=$(date +%s)", *finding_module, *modules, *cluster.setup],
        "additional_parameters": {
            "ntasks": allocation.ranks,
            # Run again from its start, the job would clear what it had solved.
            "no-requeue": True,
            # submitit's own warning signal would end the solver 90 s early, with nothing written.
            "signal": "B:CONT@1",
        },
    }
