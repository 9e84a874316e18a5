import pytest

from foam_agent.checks.findings import Finding
from foam_agent.errors import RefusedError
from foam_agent.knowledge.tutorial import Statistics, Tutorial
from foam_agent.openfoam.changes import Edit, apply_changes
from foam_agent.openfoam.script import Script, Step
from foam_agent.protocols import Context, EarlierRepair, FileTask, Repair
from foam_agent.reading.model.client import ModelClient
from foam_agent.reading.model.reasoner import ModelReasoner
from support.scripted_model import ScriptedModel

CAVITY = "incompressible/icoFoam/cavity/cavity"
STATISTICS = Statistics(domains=("incompressible",), categories=("icoFoam",), solvers=("icoFoam", "pisoFoam"))
CLASSIFIED = {"case_name": "../a box", "case_domain": "incompressible", "case_category": "icoFoam"}
TASK = FileTask(file="0/U", instruction="Make the lid faster")
FASTER = {
    "file": "0/U",
    "entry": "boundaryField/movingWall/value",
    "value": "uniform (2 0 0)",
    "reason": "lid",
}


@pytest.fixture
def context(copy_tutorial):
    tutorial = Tutorial(
        path=CAVITY, name="cavity", domain="incompressible", category="icoFoam", solver="icoFoam",
        turbulence="", steady=False, description="", files=(), patches=(),
    )  # fmt: skip
    return Context("A cavity, run until 2 s.", copy_tutorial(CAVITY), tutorial)


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture
def reasoner(model, tmp_path):
    return lambda **ablations: ModelReasoner(ModelClient(model.settings(), tmp_path / "calls"), **ablations)


def test_classification_is_restricted_to_harvested_values(model, reasoner):
    model.replies["Classification"] = [CLASSIFIED | {"case_solver": name} for name in ("foamRun", "icoFoam")]
    found = reasoner().classify("a cavity", STATISTICS, [])
    assert (found.case_name, found.case_solver, len(model.calls)) == ("abox", "icoFoam", 2)


def test_what_is_no_simulation_is_refused(model, reasoner):
    model.replies["Classification"] = CLASSIFIED | {"case_solver": "icoFoam", "refusal": "That is a poem."}
    with pytest.raises(RefusedError, match="poem"):
        reasoner().classify("write a poem", STATISTICS, [])


def test_an_invented_quote_is_sent_back(model, reasoner, context):
    end = {"kind": "time_control", "setting": "end", "value": 2}
    model.replies["Reading"] = [{"requirements": [end | {"quote": q}]} for q in ("stop at 2", "until 2 s")]
    assert reasoner().read(context).requirements[0].quote == "until 2 s"
    assert "movingWall" in model.calls[0].prompt and "www.openfoam.com" not in model.calls[0].prompt


def test_the_writer_sees_predecessors_and_its_edits_apply(model, reasoner, context):
    model.replies["Writing"] = {"edits": [FASTER]}
    apply_changes(context.case, reasoner().write(context, TASK, ["constant/transportProperties"]))
    assert context.case.get("0/U", FASTER["entry"]) == FASTER["value"]
    reasoner(predecessors=False).write(context, TASK, ["constant/transportProperties"])
    assert ["nu 0.01;" in prompt for prompt in model.prompts("Writing")] == [True, False]
    assert "uniform (1 0 0)" in model.calls[1].prompt.partition("<reference>")[2]


def test_a_new_file_gets_a_reference_and_a_header(model, reasoner, context):
    new = {"file": "0/k", "text": "internalField uniform 1;", "reason": "needed"}
    model.replies["Writing"] = {"files": [new]}
    apply_changes(context.case, reasoner().write(context, FileTask(file="0/k", instruction="Add k"), []))
    assert context.case.get("0/k", "FoamFile/class") == "volScalarField"
    assert "[0 2 -2 0 0 0 0]" in model.calls[0].prompt


def test_whole_files_are_all_written_afresh_and_then_allrun(model, reasoner, context):
    model.replies |= {"Reading": {"requirements": []}, "WholeFiles": {"files": []}}
    tasks = reasoner(whole_files=True).read(context).files
    assert {task.file for task in tasks if task.instruction} == {*context.case.files(), "Allrun"}
    reasoner(whole_files=True).write(context, TASK, [])
    assert "movingWall" in model.calls[1].prompt.partition("<reference>")[2]
    assert not any(
        promise in call.prompt for call in model.calls for promise in ("in it already", "by itself")
    )


def test_without_predecessors_the_mesh_is_not_shown_either(model, reasoner, context):
    context.case.installation.run("blockMesh", cwd=context.case.root)
    model.replies["Writing"] = {"edits": []}
    for predecessors in (True, False):
        reasoner(predecessors=predecessors).write(context, TASK, [])
    assert ["movingWall: wall" in prompt for prompt in model.prompts("Writing")] == [True, False]


def test_a_step_that_is_no_openfoam_application_is_sent_back(model, reasoner, context):
    good = Script(solve=(Step(application="icoFoam"),))
    model.replies["Script"] = [Script(solve=(Step(application="sh"),)), good]
    assert (
        reasoner().script(context, FileTask(file="Allrun", instruction="Solve"), Script(), ["help"]) == good
    )
    assert "may not run 'sh'" in model.calls[1].prompt


def test_the_reviewer_makes_three_calls_with_history_and_no_field_data(model, reasoner, context):
    case = context.case
    case.installation.run("blockMesh", cwd=case.root)
    field = f"nonuniform List<scalar> 400 ({' 0.123456' * 400})"
    apply_changes(case, [Edit(file="0/p", entry="internalField", value=field, reason="")])
    finding = Finding(code="x", symptom="other", message="It broke.", excerpt="line\n" * 50_000 + "the end")
    earlier = EarlierRepair(
        findings=(finding,),
        repair=Repair(diagnosis="a guess", changes=(Edit(**FASTER),)),
        rejection="no good",
    )
    model.replies |= {
        "Diagnosis": {"diagnosis": "slow lid"},
        "RepairPlan": {"files": [TASK.model_dump()]},
        "Rewrite": {"edits": [FASTER], "script": {"solve": [{"application": "icoFoam"}]}},
    }
    repair = reasoner().repair(context, [finding], [earlier])
    assert [change.file for change in repair.changes] == ["0/U", "Allrun"]
    assert [call.schema for call in model.calls] == ["Diagnosis", "RepairPlan", "Rewrite"]
    assert "the end" in model.calls[0].prompt and "movingWall: wall" in model.calls[0].prompt
    for call in model.calls:
        assert "no good" in call.prompt and "0.123456" not in call.prompt and len(call.prompt) < 12_000


def test_a_reviewer_out_of_ideas_stops_after_one_call(model, reasoner, context):
    model.replies["Diagnosis"] = {"diagnosis": "the disk is full", "repairable": False}
    assert reasoner().repair(context, [], []) is None
    assert len(model.calls) == 1
