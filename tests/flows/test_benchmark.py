import csv
import json
from pathlib import Path

import pytest

from foam_agent.errors import RefusedError
from foam_agent.flows.benchmark import bench
from foam_agent.foambench.batch import Batch
from foam_agent.foambench.scores import TaskScore
from foam_agent.runs.folder import RunFolder
from support.scripted_model import ScriptedModel

pytestmark = pytest.mark.usefixtures("prefect_server")

SUITE = Path(__file__).parents[2] / "benchmarks" / "suite.json"


def dataset(folder, tasks):
    (path := folder / "set.json").write_text(json.dumps(tasks))
    return path


def test_a_batch_scores_each_task_and_goes_on_where_it_stopped(tmp_path):
    tasks = json.loads(SUITE.read_text())
    tasks["=empty/1"] = tasks["box/1"] | {"usr_requirement": ""}
    path, out = dataset(tmp_path, tasks), tmp_path / "out"
    bench(path, out, only=["box/1"])
    first = (out / "runs/box/1/run.json").stat().st_mtime_ns
    bench(path, out, only=["box/2"])
    with (cut_short := RunFolder(root=out / "runs/box/2")).updating() as record:
        record.state = "interrupted"
    never_started = TaskScore(name="channel/1", family="channel", message="The server stopped working")
    Batch(root=out).keep(never_started)

    sheet = bench(path, out, jobs=2)
    assert {score.name: score.success for score in sheet.tasks} == {
        "box/1": 1,
        "box/2": 1,
        "channel/1": 1,
        "=empty/1": 0,
    }
    assert (sheet.overall.success, sheet.wrongly_done) == (0.75, [])
    assert (out / "runs/box/1/run.json").stat().st_mtime_ns == first
    assert cut_short.load().state == "done"
    assert json.loads((out / "scores.json").read_text())["families"]["box"]["m_exec"] == 1
    assert [row["name"] for row in csv.DictReader((out / "tasks.csv").read_text().splitlines())][
        -1
    ] == "'=empty/1"
    with pytest.raises(RefusedError, match="another ablations"):
        bench(path, out, ablations=["no_reviewer"])


def test_the_unedited_tutorial_is_the_floor_and_is_not_called_done(tmp_path):
    (score,) = bench(SUITE, tmp_path, only=["box/2"], ablations=["tutorial_only"]).tasks
    assert (score.m_exec, score.success, score.exit_code) == (1, 0, 3)


def test_the_agents_see_the_prompt_alone(tmp_path, knowledge, monkeypatch):
    monkeypatch.setenv("FOAM_AGENT_API_KEY", "any")
    task = json.loads(SUITE.read_text())["box/1"]
    marked = {
        file: text if file == "Allrun" else f"{text}\n// onlyInTheReference\n" for file, text in task.items()
    }
    path = dataset(tmp_path, {"box/1": marked | {"usr_requirement": "lid-driven cavity"}})
    tutorial = knowledge.tutorial("incompressible/icoFoam/cavity/cavity")
    kind = {"case_name": "a", "case_domain": tutorial.domain, "case_category": tutorial.category}
    with ScriptedModel(
        Classification=kind | {"case_solver": "icoFoam"}, Reading={"requirements": []}
    ) as model:
        sheet = bench(path, tmp_path / "out", model=model.name, api_base=model.url)
    assert sheet.effort.calls == len(model.calls) == 2
    assert not any("onlyInTheReference" in call.prompt for call in model.calls)
    files = [file for file in (tmp_path / "out/runs").rglob("*") if file.is_file()]
    assert not any(b"onlyInTheReference" in file.read_bytes() for file in files)
    assert sheet.wrongly_done == ["box/1"]
