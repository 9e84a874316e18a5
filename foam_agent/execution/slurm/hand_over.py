"""Submit one job through submitit: `python hand_over.py < job.json`.

This is a program of its own because submitit gives sbatch its process's whole environment, which Slurm then
stores and hands to the job. Started with the job's environment, it has no keys to give away.
"""

import json
import subprocess
import sys

from submitit import SlurmExecutor


class _Executor(SlurmExecutor):
    def _num_tasks(self) -> int:
        """One Python starts the launcher, however many ranks that has.

        submitit has no public way to leave the number of nodes to Slurm, which is why its version is pinned.
        """
        return 1


def main() -> None:
    job = json.load(sys.stdin)
    executor = _Executor(job["folder"], python=job["python"])
    executor.update_parameters(**job["parameters"])
    # A function of the standard library is pickled by name, so the nodes need no Foam-Agent.
    executor.submit(subprocess.check_call, job["command"], cwd=job["case"])


if __name__ == "__main__":
    main()
