import pytest

from foam_agent import replay, resume, simulate
from foam_agent.blocks.configuration import LanguageModel, resolve_settings
from foam_agent.openfoam.case import Case
from support.scripted_model import Failure, ScriptedModel

pytestmark = pytest.mark.usefixtures("prefect_server")

KEY = "sk-not-for-any-record"
REQUEST = "A lid-driven cavity, run until 0.1 s"
END_TIME = {"kind": "time_control", "quote": "run until 0.1 s", "setting": "end", "value": 0.1}
SPOIL = {"file": "system/fvSolution", "instruction": "Choose the pressure solver."}


def edit(file, entry, value):
    return {"edits": [{"file": file, "entry": entry, "value": value, "reason": "scripted"}]}


@pytest.fixture
def replies(knowledge, monkeypatch):
    monkeypatch.setenv("FOAM_AGENT_API_KEY", KEY)
    tutorial = knowledge.tutorial("incompressible/icoFoam/cavity/cavity")
    classification = {
        "case_domain": tutorial.domain,
        "case_category": tutorial.category,
        "case_solver": "icoFoam",
    }
    return {
        "Classification": {"case_name": "cavity", **classification},
        "Reading": {"requirements": [END_TIME]},
    }


@pytest.fixture
def spoilt(replies):
    """The writer brings in a fault that no handler knows."""
    return replies | {
        "Reading": {"requirements": [END_TIME], "files": [SPOIL]},
        "Writing": edit(SPOIL["file"], "PISO/pRefValue", "(1 2 3)"),
        "Diagnosis": {"diagnosis": "The reference pressure is a vector."},
        "RepairPlan": {"files": [SPOIL]},
    }


def run(model, out, **options):
    return simulate(REQUEST, out, model=model.name, api_base=model.url, pictures=False, **options)


def test_files_that_need_no_change_cost_no_call_and_the_key_is_kept_out(replies, tmp_path):
    with ScriptedModel(replies) as model:
        result = run(model, tmp_path)
    assert result.exit_code == 0, result.message
    assert [call.schema for call in model.calls] == ["Classification", "Reading"]
    assert result.record.usage.calls == 2
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


def test_a_free_shape_is_read_again_with_a_plain_tutorial(replies, tmp_path):
    request = "Steady flow over a NACA 0012 airfoil"
    classification = {"case_name": "naca0012", "case_solver": "adjointOptimisationFoam"}
    scripted = {
        "Classification": replies["Classification"] | classification,
        "Reading": {"requirements": [{"kind": "free_shape", "quote": request}]},
        "GmshScript": Failure(400),
    }
    with ScriptedModel(scripted) as model:
        result = simulate(request, tmp_path, model=model.name, api_base=model.url, dry_run=True)
    assert len(model.prompts("Reading")) == 2
    assert result.record.plan.tutorial.solver == "simpleFoam"


def test_a_rate_limit_is_retried_without_repeating_a_finished_call(replies, tmp_path):
    with ScriptedModel(replies | {"Reading": [Failure(429), replies["Reading"]]}) as model:
        result = run(model, tmp_path, dry_run=True)
    assert result.exit_code == 0, result.message
    assert [call.schema for call in model.calls] == ["Classification", "Reading", "Reading"]


def test_a_repair_that_shortens_the_run_is_rejected_and_the_next_one_replays(spoilt, tmp_path, installation):
    rewrites = [edit("system/controlDict", "endTime", "0.01"), edit(SPOIL["file"], "PISO/pRefValue", "0")]
    with ScriptedModel(spoilt | {"Rewrite": rewrites}) as model:
        result = run(model, tmp_path / "run")
    assert result.exit_code == 0, result.message
    rejected, accepted = result.record.iterations
    assert rejected.rejection and not accepted.rejection
    assert rejected.rejection in model.prompts("Diagnosis")[1]

    again = replay(result.folder, tmp_path / "again")
    assert (again.exit_code, again.record.usage.calls) == (0, 0)
    assert Case(again.case, installation).text(SPOIL["file"]) == Case(result.case, installation).text(
        SPOIL["file"]
    )


def test_a_loop_that_makes_no_progress_stops_early(spoilt, tmp_path):
    with ScriptedModel(spoilt | {"Rewrite": edit("system/controlDict", "writePrecision", "8")}) as model:
        result = run(model, tmp_path)
    assert result.exit_code == 1
    assert [bool(iteration.rejection) for iteration in result.record.iterations] == [False, True, True]


def test_a_run_that_lost_its_model_resumes_where_it_stopped(replies, tmp_path):
    with ScriptedModel(replies | {"Reading": [Failure(401), replies["Reading"]]}) as model:
        assert run(model, tmp_path).exit_code != 0
        assert resume(tmp_path).exit_code == 0
    assert len(model.prompts("Classification")) == 1


def test_flags_win_over_variables_and_those_over_blocks(monkeypatch):
    monkeypatch.setenv("FOAM_AGENT_BLOCKS", "team")
    saved = LanguageModel(model="openai/saved", api_key=KEY, max_cost=1, max_tokens=1000)
    saved.save("team")
    monkeypatch.setenv("FOAM_AGENT_MAX_COST", "2")
    settings = resolve_settings()
    assert (settings.model, settings.max_tokens, settings.max_cost) == ("openai/saved", 1000, 2)
    assert settings.api_key.get_secret_value() == KEY
    assert resolve_settings(max_cost=3).max_cost == 3
    assert resolve_settings(api_base="http://127.0.0.1:1").api_key is None
