"""`foam-agent deploy` with its real worker, driven by a schedule and from the Prefect UI in Chromium."""

import contextlib
import filecmp
import os
import shutil
import signal
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import TimeoutError as PageTimeoutError
from playwright.sync_api import sync_playwright
from prefect.client.orchestration import get_client
from prefect.client.schemas.actions import DeploymentScheduleUpdate, DeploymentUpdate
from prefect.client.schemas.filters import DeploymentFilter, DeploymentFilterName
from prefect.client.schemas.schedules import IntervalSchedule

from foam_agent.flows.inbox import inbox
from foam_agent.openfoam.case import Case
from foam_agent.runs.folder import RunFolder
from foam_agent.tasks.limits import CORES, MODEL_CALLS
from support.command import FOAM_AGENT
from support.problems import SLOT, SLOT_LOSS
from support.waiting import eventually

REQUEST = "lid-driven cavity, end time 0.1 s"


@pytest.fixture(scope="module")
def client(prefect_server):
    with get_client(sync_client=True) as client:
        yield client


@pytest.fixture(scope="module")
def site(client, knowledge, slurm_daemons, tmp_path_factory):
    """The worker's folder."""
    folder, log = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("worker") / "log"
    variables = {
        "SLURM_CONF": str(slurm_daemons.configuration),
        "FOAM_AGENT_PICTURES": "false",
        "PREFECT_WORKER_QUERY_SECONDS": "1",
    }
    # As a shell starts a job in the background.
    command = ["env", "--ignore-signal=INT", FOAM_AGENT, "deploy", "--folder", folder, "--cores", "3"]
    with log.open("w") as output:
        worker = subprocess.Popen(
            command, env=os.environ | variables, stdout=output, stderr=output, start_new_session=True
        )
    try:
        eventually(lambda: "Deployed to" in log.read_text() or worker.poll() is not None)
        assert worker.poll() is None, log.read_text()
        # Whatever the clock says, only the tests start these.
        for name in ("bench/nightly", "index/index"):
            client.pause_deployment(client.read_deployment_by_name(name).id)
        yield folder
        worker.terminate()
        eventually(lambda: worker.poll() is not None)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(worker.pid, signal.SIGKILL)
        worker.wait()
    for limit in (CORES, MODEL_CALLS):
        client.delete_global_concurrency_limit_by_name(limit)


@pytest.fixture(scope="module")
def browser(site, prefect_server):
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        context = chromium.new_context(base_url=f"{prefect_server.status().url}/v2/")
        context.set_default_timeout(600_000)
        with context.new_page() as page:
            page.goto("login")
            page.locator("input[type=password]").fill(prefect_server.login())
            page.keyboard.press("Enter")
            page.wait_for_url("**/v2/dashboard*")
        yield context


def runs_of(client, name):
    return client.read_flow_runs(deployment_filter=DeploymentFilter(name=DeploymentFilterName(any_=[name])))


def final_state(client, run):
    return eventually(lambda: (state := client.read_flow_run(run.id).state).is_final() and state).name


def is_submitted(page, form, fields):
    for field, text in fields.items():
        form.get_by_role("textbox", name=field).fill(text)
    try:
        with page.expect_response("**/create_flow_run", timeout=60_000) as reply:
            form.get_by_role("button", name="Run", exact=True).click()
    except PageTimeoutError:
        return False
    # The server answers 503 while SQLite is locked, and the UI does not ask again.
    return reply.value.ok


def start_from_form(browser, client, name, **fields):
    earlier = {run.id for run in runs_of(client, name)}
    with browser.new_page() as page:
        page.goto(f"deployments/deployment/{client.read_deployment_by_name(f'{name}/{name}').id}")
        page.get_by_role("button", name="Run", exact=True).click()
        page.get_by_role("menuitem", name="Quick run").click()
        form = page.get_by_role("dialog")
        # A form that is still being drawn on a busy machine can lose what was typed, or the click.
        eventually(lambda: is_submitted(page, form, fields))
        return eventually(lambda: [run for run in runs_of(client, name) if run.id not in earlier])[0]


def choose_in_menu(browser, client, run, action):
    before = client.read_flow_run(run.id).state.id
    with browser.new_page() as page:
        page.goto(f"runs/flow-run/{run.id}")
        page.get_by_role("button", name="Open menu").first.click()
        page.get_by_role("menuitem", name=action).click()
        page.get_by_role("alertdialog").get_by_role("button").last.click()
        eventually(lambda: client.read_flow_run(run.id).state.id != before)


def drop(site, name, content):
    """As a file that has lain in the inbox for a while."""
    (draft := site / name).write_bytes(content)
    os.utime(draft, (0, 0))
    draft.rename(site / "inbox" / name)


def test_one_command_deploys_everything(site, client):
    names = {deployment.name for deployment in client.read_deployments()}
    assert names == {"simulate", "resume", "replay", "bench", "nightly", "inbox", "index"}
    assert Path(
        client.read_deployment_by_name("bench/nightly").parameters["dataset"], "answers.toml"
    ).is_file()
    assert client.read_global_concurrency_limit_by_name(CORES).limit == 3
    assert client.read_block_document_by_name("default", "foam-agent-slurm-cluster").data["account"] is None


def test_a_schedule_runs_each_file_of_the_inbox_once(site, client):
    drop(site, "My 'case'.TXT", f"\ufeff{REQUEST}\r\n".encode())
    drop(site, "empty.txt", b"")
    drop(site, "sketch.png", b"mine")
    soon = IntervalSchedule(interval=timedelta(days=1), anchor_date=datetime.now(UTC) + timedelta(seconds=15))
    client.update_deployment(
        client.read_deployment_by_name("inbox/inbox").id,
        DeploymentUpdate(schedules=[DeploymentScheduleUpdate(schedule=soon, slug="soon", active=True)]),
    )
    (started,) = eventually(lambda: list(site.glob("inbox/started/*")))
    assert [run for run in runs_of(client, "inbox") if run.auto_scheduled and run.start_time]

    # As if the inbox had been killed after it started the run, and before it moved the file.
    started.rename(site / "inbox/taken" / started.name)
    inbox(site / "inbox", site / "runs")
    (run,) = [run for run in runs_of(client, "simulate") if run.name == started.stem]
    assert final_state(client, run) == "Completed"
    assert RunFolder(root=site / "runs" / started.stem).load().request == REQUEST
    assert "empty" in next(site.glob("inbox/refused/*.why")).read_text()
    assert (site / "inbox/sketch.png").read_bytes() == b"mine"


def test_a_problem_in_the_inbox_is_solved_and_a_faulty_one_is_told_its_line(site, client):
    drop(site, "slot.yaml", SLOT.encode())
    drop(site, "slip.yml", SLOT.replace("speed", "sped").encode())
    drop(
        site,
        "prying.yaml",
        SLOT.replace("box, from: [0, 0], to: [40, 4]", f"airfoil, chord: 9, path: {__file__}").encode(),
    )
    (out,) = inbox(site / "inbox", site / "runs")
    (run,) = [run for run in runs_of(client, "simulate") if run.name == out.name]
    assert final_state(client, run) == "Completed"
    assert RunFolder(root=out).load().quantities["loss"].value == pytest.approx(SLOT_LOSS, rel=0.01)
    assert "line 9" in next(site.glob("inbox/refused/*slip*.why")).read_text()
    assert "only files in the inbox" in next(site.glob("inbox/refused/*prying*.why")).read_text()


def test_cancel_in_the_ui_ends_the_job_and_retry_goes_on_in_the_same_folder(site, client, browser, slurm):
    slurm.close_partition()
    run = start_from_form(browser, client, "simulate", request=f"On the cluster: {REQUEST}")
    (job,) = eventually(lambda: slurm.jobs("PENDING"))
    (root,) = site.glob("runs/*on-the-cluster*")

    choose_in_menu(browser, client, run, "Cancel")
    assert final_state(client, run) == "Cancelled"
    eventually(lambda: slurm.jobs()[job] == "CANCELLED")
    eventually(lambda: RunFolder(root=root).load().state == "interrupted")
    planning = RunFolder(root=root).load().timings["architect"]

    slurm.open_partition()
    choose_in_menu(browser, client, run, "Retry")
    assert final_state(client, run) == "Completed"
    record = RunFolder(root=root).load()
    assert list(site.glob("runs/*on-the-cluster*")) == [root]
    assert (record.state, record.timings["architect"]) == ("done", planning)


def test_a_killed_terminal_run_is_resumed_and_replayed_from_the_ui(
    site, client, browser, slurm, installation, tmp_path
):
    slurm.close_partition()
    with subprocess.Popen(
        [FOAM_AGENT, "run", REQUEST, "--slurm", "--no-pictures", "--out", tmp_path]
    ) as terminal:
        try:
            (job,) = eventually(lambda: slurm.jobs("PENDING"))
        finally:
            terminal.kill()
    resumed = start_from_form(browser, client, "resume", run=str(tmp_path))
    eventually(lambda: RunFolder(root=tmp_path).load().link.endswith(str(resumed.id)))
    slurm.open_partition()
    assert final_state(client, resumed) == "Completed"
    assert [each.id for each in RunFolder(root=tmp_path).load().execution.jobs] == [job]

    replayed = start_from_form(browser, client, "replay", run=str(tmp_path))
    assert final_state(client, replayed) == "Completed"
    (again,) = site.glob(f"runs/*-{replayed.id.hex[-4:]}/case")
    files = [*Case(tmp_path / "case", installation).files(), "Allrun", "0.1/U"]
    assert filecmp.cmpfiles(tmp_path / "case", again, files, shallow=False)[0] == files
