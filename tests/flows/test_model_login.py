"""A password in the model's URL reaches that server, and is stored nowhere."""

import pytest
from prefect.client.orchestration import get_client
from prefect.exceptions import PrefectHTTPStatusError

from foam_agent import resume, simulate
from foam_agent.blocks.configuration import LanguageModel, resolve_settings
from foam_agent.flows.benchmark import bench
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


@pytest.mark.parametrize("flow", [simulate, bench], ids=["simulate", "bench"])
def test_the_server_refuses_to_store_a_login_among_a_deployments_parameters(flow):
    with get_client(sync_client=True) as client:
        deployment = flow.to_deployment("with-login").apply()
        given = {"dataset": "tasks.json"} if flow is bench else {}

        def start(url):
            return client.create_flow_run_from_deployment(deployment, parameters=given | {"api_base": url})

        for url in (f"https://me:{PASSWORD}@127.0.0.1/v1", f"https://127.0.0.1/v1?key={PASSWORD}"):
            with pytest.raises(PrefectHTTPStatusError, match="api_base"):
                start(url)
        for url in (None, "https://127.0.0.1/v1/@cf?api-version=2024-06-01"):
            client.delete_flow_run(start(url).id)
        assert PASSWORD not in str([run.model_dump() for run in client.read_flow_runs()])
        client.delete_deployment(deployment)
