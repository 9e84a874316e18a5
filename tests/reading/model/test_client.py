import json
import subprocess
import sys
import threading

import pytest

from foam_agent.errors import FoamAgentError, PassingError, RefusedError
from foam_agent.reading.model.budget import BudgetError
from foam_agent.reading.model.client import InvalidReplyError, ModelClient
from foam_agent.reading.model.replies import Diagnosis
from foam_agent.reading.usage import Usage
from foam_agent.settings import Settings
from support.scripted_model import CutOff, Failure, Garbled, ScriptedModel

GOOD = {"diagnosis": "the outlet is closed"}


def ask(client, request="a flow", **options):
    return client.ask("classify", Diagnosis, request=request, tutorials=[], **options).diagnosis


def test_a_finished_call_is_saved_without_the_key_and_never_repeated(tmp_path, capfd):
    waits = []
    with ScriptedModel(Diagnosis=GOOD) as model:
        for _ in range(2):
            client = ModelClient(model.settings(), tmp_path, before_call=lambda: waits.append(1))
            assert ask(client) == GOOD["diagnosis"]
    assert len(model.calls) == len(waits) == client.usage.calls == 1
    assert client.usage.prompt_tokens == len(json.dumps(model.calls[0].body)) // 4
    assert client.usage.cost is None
    assert model.calls[0].authorization == "Bearer scripted-key"
    assert "scripted-key" not in next(tmp_path.iterdir()).read_text()
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(
    ("bad", "complaint"),
    [
        ("Sure!", "not a JSON object"),
        ("", "not a JSON object"),
        ({"repairable": True}, "diagnosis: Field required"),
        ({"answer": GOOD}, "none of the fields"),
        (GOOD | {"repairible": False}, "repairible: Extra inputs"),
        ('{"diagnosis": "one", "diagnosis": "another"}', "two values"),
        (CutOff(json.dumps(GOOD)), "cut off"),
        ('{"diagnosis": "half an emoji \ud83d', "not a JSON object"),
        ('{"diagnosis": ' + "[" * 50_000, "not a JSON object"),
        ({"diagnosis": "x" * 200_000}, "cut off"),
    ],
)
def test_an_invalid_reply_gets_a_stricter_prompt(tmp_path, bad, complaint):
    with ScriptedModel(Diagnosis=[bad, GOOD]) as model:
        assert ask(ModelClient(model.settings(), tmp_path)) == GOOD["diagnosis"]
    assert complaint in model.calls[1].prompt


def test_attempts_are_bounded_and_a_resumed_run_gets_new_ones(tmp_path):
    with ScriptedModel(Diagnosis=["no", "no", "no", GOOD]) as model:
        client = ModelClient(model.settings(), tmp_path)
        with pytest.raises(InvalidReplyError, match="3 attempts"):
            ask(client)
        assert ask(client) == GOOD["diagnosis"]
    assert Usage.of(tmp_path).calls == len(model.calls) == 4


def test_an_objection_is_raised_once(tmp_path):
    with ScriptedModel(Diagnosis=GOOD) as model:
        assert ask(ModelClient(model.settings(), tmp_path), objection=lambda _: "too vague")
    assert ["too vague" in call.prompt for call in model.calls] == [False, True]


def test_a_keyless_server_without_structured_output_works(tmp_path):
    chatty = f'<think>{{"a"}}</think>Here:\n```json\n{json.dumps(GOOD)}\n```\nAnything {{else}}?'
    with ScriptedModel(Diagnosis=chatty, structured=False) as model:
        settings = model.settings(model="some-lab/some-model", api_key=None)
        assert ask(ModelClient(settings, tmp_path)) == GOOD["diagnosis"]
    assert model.calls[0].body["model"] == "some-lab/some-model"


def test_ollama_gets_the_schema_and_a_window_that_holds_the_prompt(tmp_path, monkeypatch):
    with ScriptedModel(Diagnosis=GOOD) as model:
        monkeypatch.setenv("OLLAMA_API_BASE", model.url.removesuffix("/v1"))
        assert ask(ModelClient(model.settings(model="ollama/small"), tmp_path)) == GOOD["diagnosis"]
    assert model.calls[0].body["options"]["num_ctx"] > 16_000
    assert "diagnosis" in model.calls[0].body["format"]["properties"]


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        (429, PassingError),
        (503, PassingError),
        (401, RefusedError),
        (404, RefusedError),
        (400, FoamAgentError),
    ],
)
def test_a_failure_is_one_line_without_the_key(tmp_path, capfd, status, kind):
    failure = Failure(status, "no\nscripted-key")
    with ScriptedModel(Diagnosis=failure) as model, pytest.raises(FoamAgentError) as caught:
        ask(ModelClient(model.settings(), tmp_path))
    assert caught.type is kind
    assert "\n" not in str(caught.value) and "scripted-key" not in str(caught.value)
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(
    "response",
    [
        Garbled(b'{"choices": [{"mess', missing=100),
        Garbled(b'{"choices": [{"mess'),
        Garbled(b"<html>Please wait</html>"),
        Garbled(b'{"choices": []}'),
        Garbled(b'{"choices": [{"message": {"content": 7}}]}'),
        Garbled(b"null"),
    ],
)
def test_a_broken_response_is_one_line_and_is_asked_for_again(tmp_path, response):
    with ScriptedModel(Diagnosis=[response, GOOD]) as model:
        client = ModelClient(model.settings(), tmp_path)
        with pytest.raises(PassingError) as caught:
            ask(client)
        assert ask(client) == GOOD["diagnosis"]
    assert "\n" not in str(caught.value)


def test_a_time_out_is_passing(tmp_path):
    release = threading.Event()
    with ScriptedModel(Diagnosis=lambda _: release.wait(30) and GOOD) as model:
        with pytest.raises(PassingError, match="No reply"):
            ask(ModelClient(model.settings(model_timeout=0.2), tmp_path))
        release.set()


def test_a_dead_endpoint_is_not_retried(tmp_path):
    with ScriptedModel() as model:
        settings = model.settings()
    with pytest.raises(FoamAgentError, match="Cannot connect") as caught:
        ask(ModelClient(settings, tmp_path))
    assert caught.type is FoamAgentError


@pytest.mark.parametrize(("name", "message"), [("gpt-4o", "OPENAI_API_KEY"), ("nonesuch", "is unknown")])
def test_a_missing_key_or_unknown_model_is_refused_before_any_call(tmp_path, monkeypatch, name, message):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with ScriptedModel() as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        with pytest.raises(RefusedError, match=message):
            ask(ModelClient(Settings(model=name, api_base=None, api_key=None), tmp_path))
    assert not model.calls


@pytest.mark.parametrize("limit", [{"max_tokens": 500}, {"max_cost": 1e-6, "model": "gpt-4o"}])
def test_the_budget_stops_the_run(tmp_path, limit):
    with ScriptedModel(Diagnosis=GOOD) as model:
        client = ModelClient(model.settings(**limit), tmp_path)
        ask(client)
        with pytest.raises(BudgetError, match="budget"):
            ask(client, "another flow")
    assert len(model.calls) == 1


def test_a_model_with_no_known_price_is_not_free(tmp_path):
    with ScriptedModel(Diagnosis=GOOD) as model:
        ask(ModelClient(model.settings(max_cost=0.001), tmp_path))
        with pytest.raises(BudgetError, match="FOAM_AGENT_MODEL_PRICE"):
            ask(ModelClient(model.settings(max_cost=0.001), tmp_path), "another flow")
        assert ask(ModelClient(model.settings(max_cost=0.001, model_price=0), tmp_path), "another flow")


def test_an_unpriced_call_does_not_hide_the_priced_ones(tmp_path):
    with ScriptedModel(Diagnosis=GOOD) as model:
        ask(ModelClient(model.settings(), tmp_path))
        ask(ModelClient(model.settings(model="gpt-4o"), tmp_path), "a priced flow")
        with pytest.raises(BudgetError, match="is spent"):
            ask(ModelClient(model.settings(model_price=0, max_cost=1e-6), tmp_path), "another flow")


def test_a_stated_price_gives_the_cost(tmp_path):
    with ScriptedModel(Diagnosis=GOOD) as model:
        ask(client := ModelClient(model.settings(model_price=2), tmp_path))
    assert client.usage.cost == pytest.approx(client.usage.tokens * 2e-6)


def test_litellm_is_not_imported_until_a_call():
    code = "import sys, foam_agent.reading.model.reasoner; print('litellm' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
