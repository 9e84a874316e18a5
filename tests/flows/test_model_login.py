"""A password in the model's URL reaches that server, and is stored nowhere."""

import pytest
from prefect.client.orchestration import get_client

from foam_agent import resume, simulate
from foam_agent.blocks.configuration import LanguageModel, resolve_settings
from support.scripted_model import Failure, ScriptedModel

pytestmark = pytest.mark.usefixtures("prefect_server")

PASSWORD = "not-for-any-record"


@pytest.mark.usefixtures("knowledge")
def test_a_run_keeps_no_password_and_resumes_with_the_variables(tmp_path, monkeypatch, capfd):
    with ScriptedModel() as model:
        monkeypatch.setattr(model, "answer", lambda *_: Failure(403, f"{PASSWORD} has expired"))
        url = model.url.replace("//", f"//me:{PASSWORD}@")
        result = simulate("A lid-driven cavity", tmp_path, model="local", api_base=url, dry_run=True)
        monkeypatch.setenv("FOAM_AGENT_API_BASE", url)
        resume(tmp_path)
    assert result.exit_code == 2
    logins = [headers["Authorization"] for _, headers, _ in model.requests]
    assert len(logins) == 2 and logins[0] == logins[1] and logins[0].startswith("Basic ")
    with get_client(sync_client=True) as client:
        runs = client.read_flow_runs()
        stored = f"{[run.model_dump() for run in runs]}{client.read_logs()}{capfd.readouterr()}"
    assert model.url in [run.parameters.get("api_base") for run in runs] and PASSWORD not in stored
    assert not [
        path for path in tmp_path.rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()
    ]


def test_a_saved_login_goes_only_to_its_own_address(monkeypatch):
    monkeypatch.setenv("FOAM_AGENT_BLOCKS", "with-login")
    url = f"http://me:{PASSWORD}@127.0.0.1:1/v1"
    LanguageModel(model="saved", api_base=url, api_key="its-key").save("with-login")
    assert PASSWORD not in repr(LanguageModel.load("with-login"))
    resumed = resolve_settings(**resolve_settings().recorded())
    assert (resumed.api_base, resumed.api_key.get_secret_value()) == (url, "its-key")
    other = resolve_settings(api_base="http://127.0.0.1:2/v1")
    assert (other.api_base, other.api_key) == ("http://127.0.0.1:2/v1", None)
