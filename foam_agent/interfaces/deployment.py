"""Putting the work pool, blocks, limits and deployments on the Prefect server, and starting a worker."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.actions import DeploymentUpdate, WorkPoolCreate
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings
from prefect.workers.process import ProcessWorker

import foam_agent
from foam_agent.blocks.configuration import BLOCKS, OpenFoamInstallation
from foam_agent.blocks.slurm import SlurmCluster
from foam_agent.errors import FoamAgentError
from foam_agent.tasks.limits import CORES, MODEL_CALLS

POOL = "foam-agent"

_DEPLOYMENTS = Path(foam_agent.__file__).with_name("prefect.yaml")
_CALLS_PER_MINUTE = 60


def deploy(folder: Path, blocks: str, cores: int | None, calls_per_minute: int | None) -> None:
    """Safe to repeat: saved blocks stay, and so do limits for which no new value is given."""
    (folder / "inbox").mkdir(parents=True, exist_ok=True)
    with get_client(sync_client=True) as client:
        _create_pool(client, folder)
        _create_blocks(client, blocks)
        if cores or not _has_limit(client, CORES):
            client.upsert_global_concurrency_limit_by_name(CORES, cores or len(os.sched_getaffinity(0)))
        if calls_per_minute or not _has_limit(client, MODEL_CALLS):
            rate = (calls_per_minute or _CALLS_PER_MINUTE) / 60
            client.upsert_global_concurrency_limit_by_name(MODEL_CALLS, 1, slot_decay_per_second=rate)
        _apply_deployments(folder)
        _locate_suite(client)
        _ask_for_request(client)


def become_worker(runs_at_once: int) -> NoReturn:
    command = _prefect("worker", "start", "--pool", POOL, "--limit", str(runs_at_once))
    sys.stdout.flush()
    # Prefect stops a worker by sending it SIGINT, which a shell's background jobs start out ignoring.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execve(sys.executable, command, _environment() | {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "INFO"})


def _create_pool(client: SyncPrefectClient, folder: Path) -> None:
    template = ProcessWorker.get_default_base_job_template()
    variables = template["variables"]["properties"]
    # Without a folder, a worker runs each flow in a temporary one and deletes it, results and all.
    variables["working_dir"]["default"] = str(folder)
    # -P keeps whatever lies in that folder from being imported.
    variables["command"]["default"] = shlex.join([sys.executable, "-P", "-m", "prefect.engine"])
    client.create_work_pool(
        WorkPoolCreate(name=POOL, type="process", base_job_template=template), overwrite=True
    )


def _create_blocks(client: SyncPrefectClient, name: str) -> None:
    for block_class in BLOCKS:
        block_class.register_type_and_schema()
    for block in (OpenFoamInstallation(), SlurmCluster()):
        try:
            client.read_block_document_by_name(name, block.get_block_type_slug())
        except ObjectNotFound:
            block.save(name)


def _has_limit(client: SyncPrefectClient, name: str) -> bool:
    try:
        client.read_global_concurrency_limit_by_name(name)
    except ObjectNotFound:
        return False
    return True


def _apply_deployments(folder: Path) -> None:
    command = _prefect("--no-prompt", "deploy", "--all", "--prefect-file", str(_DEPLOYMENTS))
    applied = subprocess.run(
        command, cwd=folder, env=_environment(), capture_output=True, text=True, check=False
    )
    if applied.returncode:
        said = " ".join((applied.stdout + applied.stderr).split())
        raise FoamAgentError(f"Prefect could not apply {_DEPLOYMENTS}: {said[-400:]}")


def _locate_suite(client: SyncPrefectClient) -> None:
    """The suite lies beside prefect.yaml in a checkout. A wheel has none, so there it is paused."""
    nightly = client.read_deployment_by_name("bench/nightly")
    suite = _DEPLOYMENTS.resolve().parent / nightly.parameters["dataset"]
    update = DeploymentUpdate(
        parameters=nightly.parameters | {"dataset": str(suite)}, paused=not suite.exists()
    )
    client.update_deployment(nightly.id, update)


def _ask_for_request(client: SyncPrefectClient) -> None:
    """The UI's Quick run shows a form only for required parameters. A problem leaves this one empty."""
    simulate = client.read_deployment_by_name("simulate/simulate")
    schema = (simulate.parameter_openapi_schema or {}) | {"required": ["request"]}
    update = DeploymentUpdate(
        parameters={"request": ""} | simulate.parameters, parameter_openapi_schema=schema
    )
    client.update_deployment(simulate.id, update)


def _prefect(*arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", "prefect", *arguments]


def _environment() -> dict[str, str]:
    """These children run the flows, so they need the model's key as well as the server's login."""
    return os.environ | get_current_settings().to_environment_variables(exclude_unset=True)
