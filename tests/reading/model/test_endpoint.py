"""What reaches the server, and what the user is told of its answers."""

import time
from base64 import b64encode
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from foam_agent.errors import FoamAgentError, PassingError, RefusedError
from foam_agent.reading.model import client as client_module
from foam_agent.reading.model.client import InvalidReplyError, ModelClient
from foam_agent.reading.model.replies import Diagnosis
from support.scripted_model import Choice, CutOff, Failure, ScriptedModel

GOOD = {"diagnosis": "the outlet is closed"}
KEYS = (
    "OPENAI_API_KEY OPENAI_ADMIN_KEY ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN AZURE_API_KEY "
    "AZURE_OPENAI_API_KEY AZURE_AD_TOKEN AZURE_OPENAI_AD_TOKEN AZURE_AI_API_KEY GEMINI_API_KEY "
    "GOOGLE_API_KEY GROQ_API_KEY OPENROUTER_API_KEY OLLAMA_API_KEY AWS_ACCESS_KEY_ID "
    "AWS_SECRET_ACCESS_KEY AWS_BEARER_TOKEN_BEDROCK"
)


def ask(settings, folder):
    return ModelClient(settings, folder).ask("classify", Diagnosis, request="a flow", tutorials=[]).diagnosis


def limits(model):
    return [body.get("max_tokens") or body.get("max_completion_tokens") for _, _, body in model.requests]


@pytest.mark.parametrize(
    "prefix",
    [
        "",
        "openai/",
        "anthropic/",
        "azure/",
        "azure_ai/",
        "gemini/",
        "groq/",
        "ollama/",
        "bedrock/",
        "vertex_ai/",
    ],
)
def test_no_providers_key_goes_to_an_address_that_the_user_gave(tmp_path, monkeypatch, prefix):
    for name in KEYS.split():
        monkeypatch.setenv(name, f"made-up-{name}")
    with ScriptedModel(serves="another") as model, pytest.raises(RefusedError):
        ask(model.settings(model=f"{prefix}local", api_key=None), tmp_path)
    assert model.requests
    assert not [
        (path, str(headers))
        for path, headers, body in model.requests
        if "made-up" in f"{path}{headers}{body}"
    ]


@pytest.mark.parametrize("provider", ["hosted_vllm", "lm_studio", "llamafile", "ollama"])
def test_openais_key_is_not_lent_to_another_provider(tmp_path, monkeypatch, provider):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    with ScriptedModel(Diagnosis=GOOD) as model:
        monkeypatch.setenv(f"{provider.upper()}_API_BASE", model.url.removesuffix("/v1"))
        assert ask(model.settings(model=f"{provider}/local", api_key=None, api_base=None), tmp_path)
    assert "made-up" not in "".join(str(headers) for _, headers, _ in model.requests)


@pytest.mark.parametrize("name", ["local", "ollama/local"])
@pytest.mark.parametrize("written", ["p@ss/w#rd", "p%40ss%2Fw%23rd"])
def test_a_login_in_the_url_reaches_its_server_and_nothing_else(tmp_path, name, written):
    basic = b64encode(b"me:p@ss/w#rd").decode()
    with ScriptedModel(Diagnosis=[Failure(403, f"not p@ss/w#rd or {basic}"), GOOD]) as model:
        settings = model.settings(model=name, api_base=model.url.replace("//", f"//me:{written}@"))
        with pytest.raises(RefusedError, match=r"not \*\*\* or \*\*\*") as caught:
            ask(settings, tmp_path)
        assert ask(settings, tmp_path)
    assert model.calls[1].authorization == f"Basic {basic}"
    assert settings.recorded()["api_base"] == model.url
    assert written not in f"{settings!r}{caught.value}{[path.read_text() for path in tmp_path.iterdir()]}"


def test_a_key_in_the_urls_query_is_refused_and_not_recorded(tmp_path):
    with ScriptedModel() as model, pytest.raises(RefusedError, match="FOAM_AGENT_API_KEY"):
        ask(settings := model.settings(api_base=f"{model.url}?key=made-up"), tmp_path)
    assert settings.recorded()["api_base"] == model.url and not model.requests


@pytest.mark.parametrize(
    ("given", "served"),
    [
        ("openai/gpt-oss-20b", "openai/gpt-oss-20b"),
        ("deepseek/deepseek-r1", "deepseek/deepseek-r1"),
        ("anthropic/claude-x", "anthropic/claude-x"),
        ("openai/plain", "plain"),
        ("hosted_vllm/lab/model", "lab/model"),
    ],
)
def test_a_server_gets_the_name_that_it_knows(tmp_path, given, served):
    with ScriptedModel(Diagnosis=GOOD, serves=served) as model:
        assert ask(model.settings(model=given), tmp_path)
    assert len(model.requests) == (1 if given == served else 2)


@pytest.mark.parametrize(
    ("options", "limit"),
    [
        ({"model": "amazon.nova-lite-v1:0"}, range(1, 10_001)),
        ({"model": "gpt-5"}, [64_000]),
        ({"max_tokens": 2_000}, range(1_000, 2_000)),
    ],
)
def test_the_reply_limit_suits_the_model_and_the_budget(tmp_path, options, limit):
    with ScriptedModel(Diagnosis=GOOD) as model:
        ask(model.settings(**options), tmp_path)
    assert limits(model)[0] in limit


def test_a_refused_limit_is_dropped_and_the_schema_kept(tmp_path):
    failure = Failure(400, "The maximum tokens you requested exceeds the model limit of 4096")
    with ScriptedModel(Diagnosis=[failure, GOOD]) as model:
        assert ask(model.settings(), tmp_path)
    assert limits(model) == [16_000, None] and "response_format" in model.calls[1].body


@pytest.mark.parametrize(
    "spent", [CutOff(""), CutOff("<think>So"), Choice({"reasoning_content": "So"}, "length")]
)
def test_a_model_that_reasons_up_to_the_limit_gets_more_room(tmp_path, spent):
    with ScriptedModel(Diagnosis=[spent, GOOD]) as model:
        assert ask(model.settings(), tmp_path)
    assert limits(model) == [16_000, 64_000] and "reason less" in model.calls[1].prompt


def test_long_reasoning_does_not_count_as_a_long_reply(tmp_path):
    with ScriptedModel(Diagnosis=f'<think>{"so " * 50_000}</think>{{"diagnosis": "closed"}}') as model:
        assert ask(model.settings(), tmp_path) == "closed"


@pytest.mark.parametrize("name", ["local", "ollama/local"])
@pytest.mark.parametrize("form", ["seconds", "milliseconds", "date"])
def test_the_next_call_waits_as_long_as_the_server_asked(tmp_path, monkeypatch, form, name):
    headers = {
        "seconds": {"Retry-After": "400"},
        "milliseconds": {"retry-after-ms": "400000"},
        "date": {"Retry-After": formatdate(time.time() + 400, usegmt=True)},
    }
    waits = []
    monkeypatch.setattr(client_module, "time", SimpleNamespace(time=time.time, sleep=waits.append))
    with ScriptedModel(Diagnosis=[Failure(429, headers=headers[form]), GOOD]) as model:
        with pytest.raises(PassingError, match="asks for a wait"):
            ask(model.settings(model=name), tmp_path)
        assert ask(model.settings(model=name), tmp_path)
    assert waits == [pytest.approx(400, abs=120)]


@pytest.mark.parametrize(
    ("wait", "kind"), [("7200", FoamAgentError), ("soon", PassingError), ("-1", PassingError)]
)
def test_a_wait_of_hours_ends_the_run_and_a_senseless_one_is_ignored(tmp_path, wait, kind):
    with (
        ScriptedModel(Diagnosis=Failure(429, headers={"Retry-After": wait})) as model,
        pytest.raises(kind) as caught,
    ):
        ask(model.settings(), tmp_path)
    assert caught.type is kind


@pytest.mark.parametrize(
    "reply",
    [
        Failure(401, "not in your region"),
        Failure(403, "not in your region"),
        Failure(404, "not in your region"),
        Choice({"refusal": "not in your region"}),
        Choice({"content": "not in your region"}, "content_filter"),
    ],
)
def test_the_servers_reason_is_shown_and_a_resumed_run_asks_again(tmp_path, reply):
    with ScriptedModel(Diagnosis=[reply, GOOD]) as model:
        with pytest.raises(RefusedError, match="not in your region"):
            ask(model.settings(model="local"), tmp_path)
        assert ask(model.settings(model="local"), tmp_path)


def test_a_refusal_in_prose_is_shown(tmp_path):
    with (
        ScriptedModel(Diagnosis="I cannot help.") as model,
        pytest.raises(InvalidReplyError, match="cannot help"),
    ):
        ask(model.settings(), tmp_path)
