import json
from pathlib import Path

import pytest

from foam_agent import simulate
from foam_agent.errors import RefusedError
from foam_agent.flows.benchmark import bench
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.openfoam.case import Case
from foam_agent.runs.folder import RunFolder
from support.scripted_model import ScriptedModel

pytestmark = pytest.mark.usefixtures("prefect_server")

SUITE = Path(__file__).parents[2] / "benchmarks" / "suite.json"
FILES = json.loads(SUITE.read_text())["box/1"]
REQUEST = FILES.pop("usr_requirement")
del FILES["Allrun"]


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("FOAM_AGENT_API_KEY", "any")


def whole_case(files, mesher="blockMesh"):
    return {
        "files": [{"file": file, "text": text, "reason": "needed"} for file, text in files.items()],
        "script": {"mesh": [{"application": mesher}], "solve": [{"application": "icoFoam"}]},
    }


def zero_shot(model, out):
    options = {"model": model.name, "api_base": model.url, "pictures": False}
    return simulate(REQUEST, out, ablations=["zero_shot"], **options)


def test_zero_shot_sees_and_takes_nothing_of_a_tutorial(tmp_path, installation, monkeypatch):
    monkeypatch.setattr(KnowledgeBase, "open", lambda *_: pytest.fail("The knowledge base was opened"))
    with ScriptedModel(WholeCase=whole_case(FILES)) as model:
        options = {"model": model.name, "api_base": model.url, "ablations": ["zero_shot"]}
        (score,) = bench(SUITE, tmp_path, only=["box/1"], **options).tasks
    assert (score.success, score.exit_code, score.tutorial) == (1, 3, "")

    (call,) = model.calls
    ours = call.prompt.replace(REQUEST, "")
    names = {path.name for path in installation.tutorials.glob("*/*/**/system/*Dict")}
    names |= {path.name for path in installation.tutorials.glob("*/*Foam")}
    assert len(names) > 50 and not [name for name in names if name in ours]

    folder = RunFolder(root=tmp_path / "runs/box/1")
    case = Case(folder.case, installation)
    assert {file: case.text(file) for file in case.files()} == FILES
    assert not [path for path in folder.template.rglob("*") if path.is_file()]


def test_zero_shot_gets_no_repair(tmp_path):
    lacking = {file: text for file, text in FILES.items() if file != "0/p"}
    with ScriptedModel(WholeCase=whole_case(lacking)) as model:
        result = zero_shot(model, tmp_path)
    assert (result.exit_code, result.record.iterations, len(model.calls)) == (1, [], 1)


def test_a_zero_shot_command_never_reaches_a_shell(tmp_path):
    with ScriptedModel(WholeCase=whole_case(FILES, f"blockMesh; touch {tmp_path}/made")) as model:
        result = zero_shot(model, tmp_path / "run")
    assert result.exit_code == 1 and "may not run" in result.message
    assert not (tmp_path / "made").exists() and not (result.case / "Allrun").exists()


def test_with_whole_files_code_puts_no_value_into_the_case(tmp_path, installation):
    kind = {"case_name": "a", "case_domain": "incompressible", "case_category": "None"}
    end = {"kind": "time_control", "quote": "until 0.1 s", "setting": "end", "value": 0.1}
    with ScriptedModel(
        Classification=kind | {"case_solver": "icoFoam"},
        Reading={"requirements": [end]},
        WholeFiles={"files": []},
        Script={
            "mesh": [{"application": "blockMesh"}],
            "initialise": [{"application": "restore0Dir"}],
            "solve": [{"application": "icoFoam"}],
        },
        Diagnosis={"diagnosis": "No idea.", "repairable": False},
    ) as model:
        options = {"model": model.name, "api_base": model.url, "dry_run": True, "ablations": ["whole_files"]}
        result = simulate("A lid-driven cavity, until 0.1 s", tmp_path, **options)
    case = Case(result.case, installation)
    assert result.exit_code != 0 and case.number("system/controlDict", "endTime") != 0.1
    assert (len(model.prompts("WholeFiles")), len(model.prompts("Script"))) == (len(case.files()), 1)


def test_an_ablation_of_the_model_is_refused_without_one(tmp_path):
    with pytest.raises(RefusedError, match="zero_shot needs a model"):
        bench(SUITE, tmp_path, ablations=["zero_shot"])
