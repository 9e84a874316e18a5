import os
import re
import shutil
import subprocess
import sys
import tracemalloc
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from foam_agent.answers.quantity import Quantity
from foam_agent.checks.findings import Finding
from foam_agent.checks.watch import SolverWatch
from foam_agent.files import write_atomically
from foam_agent.foambench.listing import note_batch, note_suite
from foam_agent.foambench.problems import ProblemSheet, Totals
from foam_agent.foambench.scores import TaskScore
from foam_agent.foambench.sheet import Conditions, ScoreSheet
from foam_agent.interfaces.dashboard.views import LogPart
from foam_agent.report.page import write_report
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.follow_up import FollowUp
from foam_agent.runs.live import LiveFile
from foam_agent.runs.record import RunRecord
from foam_agent.runs.registry import Registry
from foam_agent.studies.folder import Study, StudyFolder
from foam_agent.studies.result import PointResult, StudyResult
from support.command import FOAM_AGENT, foam_agent
from support.running import CAVITY
from support.scripted_model import ScriptedModel

MARKUP = "<script>document.title = 'run'</script><b id='bold'>é</b>"
PATIENCE = 60_000
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("dashboard")
    registry = Registry(root / "registry")

    def add(name, request, **facts):
        record = RunRecord(request=request, **facts)
        folder = RunFolder.create(root / name, record)
        folder.case.mkdir()
        write_report(folder, record)
        registry.note_run(folder, record)
        return folder, f"/runs/{next(run.key for run in registry.runs() if run.root == folder.root)}"

    variables = os.environ | {"FOAM_AGENT_REGISTRY": str(registry.folder)}
    with subprocess.Popen(
        [FOAM_AGENT, "dashboard", "--port", "0"], env=variables, stdout=subprocess.PIPE
    ) as server:
        try:
            link = re.search(
                r"(http://127\.0\.0\.1:\d+)/\?token=(\w{32,})$", server.stdout.readline().decode()
            )
            url, login = link[1], {"Authorization": f"Bearer {link[2]}"}
            with httpx.Client(base_url=url, headers=login, trust_env=False, timeout=60) as client:
                yield SimpleNamespace(
                    url=url,
                    link=link[0],
                    token=link[2],
                    client=client,
                    add=add,
                    registry=registry,
                    variables=variables,
                )
        finally:
            server.terminate()


@pytest.fixture
def page(browser, site):
    page = browser.new_page(base_url=site.url)
    page.set_default_timeout(PATIENCE)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(site.link)
    yield page
    page.close()
    assert all(url.startswith((site.url, "data:")) for url in requested)


def test_only_the_printed_link_lets_a_browser_in(site, browser):
    _, address = site.add("own", "a confidential valve", state="done")
    page = browser.new_page(base_url=site.url)
    assert page.goto(address).status == 401
    expect(page.get_by_text("Open the link")).to_be_visible()
    page.goto(f"{site.link}&search=confidential")
    assert page.url == f"{site.url}/?search=confidential" and page.evaluate("document.cookie") == ""
    page.get_by_role("link", name="a confidential valve").click()
    assert page.reload().ok and site.token not in page.content()
    page.close()


def test_nothing_is_served_without_the_token(site):
    _, address = site.add("guarded", "a private run", state="done")
    paths = ("/", "/benchmarks", "/live.js", address, f"{address}/files/run.json", f"{address}/logs/run.json")
    with httpx.Client(base_url=site.url, trust_env=False, timeout=60) as stranger:
        for query in ("", "?token=", f"?token={site.token[:-1]}", "?token=%C3%A9%FF"):
            assert {stranger.get(path + query).status_code for path in paths} == {401}
        assert {stranger.get(f"{path}?token={site.token}").status_code for path in paths} == {200}
        moved = stranger.get(f"{site.url}//other.invalid?token={site.token}", headers={"Accept": "text/html"})
    assert moved.headers["Location"] == "/other.invalid"


def test_a_token_of_ones_own_is_used_and_not_printed(site):
    token = "one-that-outlasts-a-restart"
    variables = site.variables | {"FOAM_AGENT_DASHBOARD_TOKEN": token}
    command = [FOAM_AGENT, "dashboard", "--port", "0"]
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://[\d.:]+/", printed := server.stdout.readline())[0]
            tried = [
                httpx.get(url, params={"token": each}, trust_env=False, timeout=60)
                for each in (token, site.token)
            ]
        finally:
            server.terminate()
    assert [response.status_code for response in tried] == [200, 401] and token not in printed


def test_search_and_filter_narrow_the_list(site, page):
    site.add("a", "Flow in a Nozzle", state="done", link="http://127.0.0.1/flow-runs/flow-run/1")
    site.add("b", "nozzle with a shock", state="failed")
    site.add("c", "a stirred tank", state="done")
    page.goto("/")
    page.get_by_label("Search").fill("NOZZLE")
    expect(page.locator("tr.run")).to_have_count(2)
    page.get_by_role("link", name="Done 1").click()
    expect(page.locator("tr.run")).to_have_count(1)
    page.get_by_role("link", name="Flow in a Nozzle").click()
    expect(page.get_by_role("link", name="Flow run")).to_have_attribute(
        "href", "http://127.0.0.1/v2/runs/flow-run/1"
    )


def test_a_running_case_updates_by_itself(site, page, copy_tutorial):
    folder, address = site.add("running", "a long run", stage="solve")
    watch = SolverWatch(copy_tutorial(CAVITY))
    live = LiveFile(folder, watch)
    live.update("Job 7 is PENDING (Resources)")
    page.goto(address)
    expect(page.get_by_text("Job 7 is PENDING (Resources)")).to_be_visible()
    for time in (0.1, 0.25):
        watch("log.icoFoam", f"Time = {time}\nGAMG:  Solving for p, Initial residual = {time / 50}, Final\n")
        live.update(f"Job 7 is RUNNING at {time}")
    expect(page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "50")
    expect(page.get_by_role("img", name="Initial residuals")).to_be_visible()
    expect(page.get_by_text("Time left")).to_be_visible()


def test_the_list_has_answers_origins_and_states_to_search_for(site, page):
    drop = Quantity(label="Pressure drop", value=12345, uncertainty=120, unit="Pa")
    first, address = site.add("first", "a long hose", state="done", units=["bar"], quantities={"dp": drop})
    follows = FollowUp(origin=first.root, earlier=("a long hose",))
    site.add("second", "20% faster", state="in_doubt", follows=follows)
    page.goto("/?search=hose")
    expect(page.locator("tr.run").last).to_contain_text("0.1235 ± 0.0012 bar")
    page.get_by_label("Search").fill("hose in doubt")
    expect(page.locator("tr.run")).to_have_count(1)
    page.get_by_role("link", name="20% faster").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("a long hose")
    page.get_by_role("link", name="a long hose").click()
    assert page.url == site.url + address


def test_a_study_is_one_entry_with_its_own_state(site, page):
    base, _ = site.add("study/base", "a weir\nmesh = 1", state="done", dry_run=True)
    study, points = StudyFolder(root=base.root.parent), []
    study.save(Study(kind="refine", request="a weir"))
    for number in (1, 2, 3):
        level = Quantity(label="Depth", value=number / 100, unit="m")
        run, address = site.add(
            f"study/runs/{number}", f"mesh = {number}", state="done", quantities={"h": level}
        )
        points.append(PointResult.of({"mesh": str(number)}, run.root.relative_to(study.root), run.load()))
    page.goto("/?search=weir")
    expect(page.locator("tr.study .tag")).to_have_text("running")
    study.write(
        StudyResult(kind="refine", folder=study.root, state="in_doubt", message="Diverges.", points=points)
    )
    expect(page.locator("tr.study .tag")).to_have_text("in doubt")
    assert (page.locator("tr.run").count(), page.locator("tr.point").count()) == (0, 3)
    page.get_by_role("link", name="Mesh study: a weir", exact=True).click()
    expect(page.locator("td[data-label='Depth (mm)']")).to_have_text(["10", "20", "30"])
    assert (
        "0.03"
        in site.client.get(page.get_by_role("link", name="results.csv").first.get_attribute("href")).text
    )
    page.get_by_role("link", name="Details").last.click()
    assert page.url == site.url + address


def test_a_page_follows_a_resumed_run_and_keeps_the_readers_place(site, page):
    folder, address = site.add("resumed", "a run that stopped\n" * 60, state="interrupted", stage="solve")
    page.goto(address)
    (link := page.get_by_role("link", name="run.json")).focus()
    assert page.evaluate("scrollY") > 0
    with folder.updating() as record:
        record.state = "running"
    site.registry.note_run(folder, record)
    expect(page.locator(".verdict .tag")).to_have_text("running")
    expect(link).to_be_focused()
    expect(link).to_be_in_viewport()
    page.get_by_role("heading", level=1).select_text()
    with folder.updating() as record:
        record.stage = "visualizer"
    expect(page.get_by_role("status")).to_contain_text("paused while text is selected")
    page.evaluate("getSelection().removeAllRanges()")
    expect(page.get_by_text("Drawing")).to_be_visible()
    shutil.rmtree(folder.root)
    expect(page.get_by_role("status")).to_contain_text("moved or removed")
    assert page.reload().status == 404
    page.get_by_role("link", name="Back to all runs").click()
    assert page.url == f"{site.url}/"


def test_each_file_that_a_fault_names_is_a_link(site, page):
    fault = Finding(
        code="syntax", symptom="syntax", message="A brace in system/fvSchemes.", file="0/U", log="log.solver"
    )
    folder, address = site.add("faulty", "a run", state="failed", findings=[fault])
    for name in ("system/fvSchemes", "0.orig/U", "log.solver"):
        write_atomically(folder.case / name, b"its own text")
    page.goto(address)
    for name in ("system/fvSchemes", "0/U", "log.solver"):
        assert (
            "its own text"
            in site.client.get(page.get_by_role("link", name=name, exact=True).get_attribute("href")).text
        )


def test_a_slurm_job_of_a_model_is_followed_to_its_end_and_into_prefect(
    site, browser, slurm, prefect_server, tmp_path
):
    request = "A lid-driven cavity on the cluster, run until 0.1 s."
    cavity = {
        "case_name": "cavity",
        "case_domain": "incompressible",
        "case_category": "None",
        "case_solver": "icoFoam",
    }
    end = {"kind": "time_control", "quote": "run until 0.1 s", "setting": "end", "value": 0.1}
    variables = os.environ | {
        "FOAM_AGENT_REGISTRY": str(site.registry.folder),
        "FOAM_AGENT_API_KEY": "scripted",
    }
    page = browser.new_page(base_url=site.url)
    page.set_default_timeout(5 * PATIENCE)
    page.goto(f"{site.link}&search=cluster")
    slurm.close_partition()
    with ScriptedModel(Classification=cavity, Reading={"requirements": [end]}) as model:
        flags = [
            "--slurm",
            "--no-pictures",
            "--model",
            model.name,
            "--api-base",
            model.url,
            "--out",
            tmp_path,
        ]
        with subprocess.Popen([FOAM_AGENT, "run", request, *flags], env=variables) as run:
            try:
                page.get_by_role("link", name=request).click()
                page.get_by_text(re.compile("Job .* pending", re.IGNORECASE)).wait_for()
                slurm.open_partition()
                page.locator(".verdict.done").wait_for()
            finally:
                run.terminate()
    expect(page.locator("dl > div", has_text="Model calls")).to_contain_text("2")
    link = page.get_by_role("link", name="Flow run").get_attribute("href")
    page.goto(link)
    page.locator("input[type=password]").fill(prefect_server.login())
    page.keyboard.press("Enter")
    expect(page.get_by_text("Completed").first).to_be_visible()
    assert link.rpartition("/")[2] in page.url
    page.close()


def test_requests_and_logs_are_shown_as_text(site, page):
    fault = Finding(code="diverged", symptom="divergence", message="It diverged.", excerpt=MARKUP)
    folder, address = site.add("marked", MARKUP, state="failed", findings=[fault], link="javascript:void(0)")
    (folder.case / "log.solver").write_bytes(MARKUP.encode() + b"\xff")
    for path in (
        "/",
        f"{address}/logs/case/log.solver",
        f"{address}/files/case/log.solver",
        address,
        f"{address}/files/report.html",
    ):
        page.goto(path)
        assert MARKUP in page.inner_text("body")
        assert page.locator("#bold, [href^=javascript]").count() == 0
    assert "smaller time step" in page.inner_text("body")


def test_scores_are_shown_by_family_and_over_time(site, page, tmp_path):
    conditions = Conditions(
        dataset="basic.json",
        dataset_hash="1",
        openfoam_version="v2412",
        reasoner="rules",
        ablations=(),
        max_iterations=1,
    )
    for solved in (0, 1):
        scores = [TaskScore(name="a", family="wedges", success=solved), TaskScore(name="b", family="jets")]
        note_batch(site.registry, tmp_path / str(solved), ScoreSheet.of(conditions, scores))
    page.goto("/benchmarks")
    expect(page.locator("details[open] tr", has_text="wedges")).to_contain_text("1.00")
    expect(page.get_by_role("img", name="Success over time")).to_be_visible()


def test_the_validation_suite_is_shown_for_each_night(site, page, tmp_path):
    totals = Totals(right=7, missed=1, wrong=0, exact=6, held=5, median_band=0.01, median_error=0.004)
    note_suite(
        site.registry, tmp_path, ProblemSheet(suite="ducts", suite_hash="1", totals=totals, problems=())
    )
    page.goto("/benchmarks")
    expect(page.locator("tr", has_text="ducts")).to_contain_text("5 of 6")


def test_no_file_outside_a_run_is_served_and_nothing_is_changed(site):
    folder, address = site.add("linked", "a run", state="done")
    (private := folder.root.parent / "private.txt").write_text("not the run's")
    (folder.case / "log.link").symlink_to(private)
    for name in ("case/log.link", "..%2Fprivate.txt", private, "case", "%00"):
        assert [site.client.get(f"{address}/{view}/{name}").status_code for view in ("files", "logs")] == [
            404,
            404,
        ]
    assert site.client.get(f"{address}/files/run.json").json()["request"] == "a run"
    assert site.client.delete(f"{address}/files/run.json").status_code == 405
    assert site.client.get("/", headers={"Host": "other.invalid"}).status_code == 400


def test_killed_removed_and_damaged_runs_do_not_spoil_the_list(site):
    killed, address = site.add("killed", "odd one killed")
    noting = (
        "import sys; from foam_agent.runs.registry import *; folder = RunFolder(root=sys.argv[1]);"
        "Registry.of(Settings()).note_run(folder, folder.load())"
    )
    subprocess.run([sys.executable, "-c", noting, killed.root], env=site.variables, check=True)
    shutil.rmtree(site.add("removed", "odd one removed")[0].root)
    damaged, damaged_address = site.add("damaged", "odd one damaged")
    damaged.record_file.write_text("{")
    assert "odd one removed" not in site.client.get("/", params={"page": "x"}).raise_for_status().text
    assert "odd one killed" in site.client.get("/", params={"state": "interrupted"}).text
    assert "foam-agent resume" in site.client.get(address).text
    assert "is damaged" in site.client.get(damaged_address).text


def test_a_busy_port_is_refused_in_one_line(site):
    refused = foam_agent("dashboard", "--port", site.url.rpartition(":")[2])
    assert refused.returncode == 2 and "--port" in refused.stderr


def test_a_long_log_is_paged_in_whole_lines_and_bounded_memory(tmp_path):
    with (log := tmp_path / "log").open("wb") as stream:
        stream.seek(500 * 2**20)
        stream.writelines(b"Time = %d\n" % step for step in range(20_000))
    tracemalloc.start()
    last = LogPart.of(log)
    earlier = LogPart.of(log, last.start)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    steps = [int(line.removeprefix("Time = ")) for line in (earlier.text + last.text).splitlines()]
    assert steps == list(range(steps[0], 20_000))
    assert peak < 2**20
