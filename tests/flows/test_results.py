import base64

import pytest

from foam_agent import replay, simulate
from foam_agent.runs.registry import Registry
from foam_agent.settings import Settings
from support.scripted_model import Failure, ScriptedModel

pytestmark = pytest.mark.usefixtures("prefect_server")

REQUEST = "A lid-driven cavity, run until 0.1 s. Show the swirl."
END_TIME = {"kind": "time_control", "quote": "run until 0.1 s", "setting": "end", "value": 0.1}
SWIRL = {"kind": "output", "quote": "Show the swirl", "what": "picture"}
CAVITY = {
    "case_name": "cavity",
    "case_domain": "incompressible",
    "case_category": "None",
    "case_solver": "icoFoam",
}


def run(out, requirements, **replies):
    with ScriptedModel(Classification=CAVITY, Reading={"requirements": requirements}, **replies) as model:
        result = simulate(REQUEST, out, model=model.name, api_base=model.url, pictures=True)
    return result, [call.schema for call in model.calls]


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("FOAM_AGENT_API_KEY", "scripted-key")


def test_the_usual_pictures_cost_no_call_and_reach_the_report(tmp_path):
    result, calls = run(tmp_path, [END_TIME])
    assert (result.exit_code, calls[-2:]) == (0, ["Classification", "Reading"])
    report = (tmp_path / "report.html").read_text()
    assert [each.picture.kind for each in result.record.pictures] == ["streamlines", "contour", "mesh"]
    assert all(
        base64.b64encode((tmp_path / each.file).read_bytes()).decode() in report
        for each in result.record.pictures
    )
    assert "Initial residuals" in report and "Largest Courant number" in report
    assert '<span class="added">+endTime' in report
    assert [each.state for each in Registry.of(Settings()).runs() if each.root == result.folder] == ["done"]


def test_a_replay_draws_what_the_model_described(tmp_path, monkeypatch):
    monkeypatch.setenv("FOAM_AGENT_PICTURES", "true")
    first, _ = run(tmp_path / "a", [END_TIME, SWIRL], Pictures={"pictures": [{"field": "vorticity"}]})
    again = replay(first.folder, tmp_path / "b")
    assert (first.exit_code, again.exit_code) == (0, 0)
    assert [each.caption for each in again.record.pictures] == ["Vorticity, z component, t = 0.1 s"]


def test_a_picture_that_fails_leaves_the_run_solved_but_unconfirmed(tmp_path):
    result, _ = run(tmp_path, [END_TIME, SWIRL], Pictures=Failure(401))
    assert result.exit_code == 3 and (result.case / "0.1" / "U").is_file()
    assert "Not drawn" in (tmp_path / "report.html").read_text()


def test_a_refused_run_has_a_report_too(tmp_path):
    assert simulate("What is the capital of France?", tmp_path).state == "refused"
    assert "What to try" in (tmp_path / "report.html").read_text()
