"""Every reply type in the source, as it goes over the wire, against the providers' published limits."""

import ast
import json
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

import pytest
from pydantic import BaseModel, create_model

import foam_agent
from foam_agent.knowledge.tutorial import Statistics
from foam_agent.problem.model import Problem
from foam_agent.protocols import Reading
from foam_agent.reading.model import replies
from foam_agent.reading.model.client import InvalidReplyError, ModelClient
from foam_agent.reading.model.schemas import outline, strict_schema
from support.scripted_model import ScriptedModel

PACKAGE = Path(foam_agent.__file__).parent
# What OpenAI and Anthropic both take.
KEYWORDS = {
    "$defs",
    "$ref",
    "type",
    "enum",
    "anyOf",
    "items",
    "properties",
    "required",
    "additionalProperties",
}
STATISTICS = Statistics.model_construct(
    domains=("a", "b"), categories=("c", "d"), solvers=tuple(f"solver{number}Foam" for number in range(200))
)


def types_named(node, tree, names):
    """The types that an argument may be: a name, a local variable, a choice, or made from statistics."""
    if isinstance(node, ast.IfExp):
        return types_named(node.body, tree, names) + types_named(node.orelse, tree, names)
    if isinstance(node, ast.Call):
        return [made(STATISTICS) for made in types_named(node.func, tree, names)]
    if isinstance(node, ast.Attribute):
        return [getattr(owner, node.attr) for owner in types_named(node.value, tree, names)]
    if node.id in names:
        return [names[node.id]]
    assignments = (each for each in ast.walk(tree) if isinstance(each, ast.Assign))
    value = next(each.value for each in assignments if ast.unparse(each.targets[0]) == node.id)
    return types_named(value, tree, names)


def reply_types():
    found = {}
    for path in PACKAGE.rglob("*.py"):
        if "client.ask(" not in (source := path.read_text()):
            continue
        names = vars(import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)))
        for call in ast.walk(tree := ast.parse(source)):
            if isinstance(call, ast.Call) and ast.unparse(call.func).endswith("client.ask"):
                found |= {each.__name__: each for each in types_named(call.args[1], tree, names)}
    return list(found.values())


def inlined(node, definitions, level=0):
    assert level <= 10 and node.keys() <= KEYWORDS
    if "$ref" in node:
        yield from inlined(definitions[node["$ref"].removeprefix("#/$defs/")], definitions, level)
        return
    yield node
    for option in node.get("anyOf", ()):
        yield from inlined(option, definitions, level)
    for inner in filter(None, [node.get("items"), *node.get("properties", {}).values()]):
        yield from inlined(inner, definitions, level + 1)


def format_sent(reply, folder, **settings):
    with ScriptedModel({reply.__name__: "no"}) as model, pytest.raises(InvalidReplyError):
        ModelClient(model.settings(**settings), folder).ask("retry", reply, name="it", problem="none")
    assert outline(reply) in model.calls[0].prompt
    return model.calls[0].body.get("response_format") or model.calls[0].body.get("format")


def test_the_search_finds_the_reply_types():
    assert {"Classification", "WholeFiles", "Writing", "Pictures", "GmshScript"} <= {
        each.__name__ for each in reply_types()
    }


@pytest.mark.parametrize("reply", [*reply_types(), Problem], ids=lambda reply: reply.__name__)
def test_what_is_sent_is_within_the_limits_of_openai_and_anthropic(tmp_path, reply):
    if (sent := format_sent(reply, tmp_path)) == {"type": "json_object"}:
        assert len(outline(reply)) > 2_000, "a small type should be enforced by the provider"
        return
    schema = sent["json_schema"]["schema"]
    nodes = list(inlined(schema, schema.get("$defs", {})))
    assert schema["type"] == "object" and len(json.dumps(schema)) <= 15_000
    assert sum("anyOf" in node or isinstance(node["type"], list) for node in nodes) <= 16
    assert sum(len(node.get("enum", ())) for node in nodes) <= 1_000
    for node in (node for node in nodes if node.get("type") == "object"):
        assert node["additionalProperties"] is False and node["required"] == list(node["properties"])


class Tree(BaseModel):
    branches: list["Tree"]


class Maybe(BaseModel):
    value: int | None


@pytest.mark.parametrize(
    ("fields", "is_sent"),
    [
        ([int | None] * 16, True),
        ([int | None] * 17, False),
        ([Maybe] * 17, False),
        ([dict[str, int]], False),
        ([Any], False),
        ([list[Any]], False),
        ([Tree], False),
        ([Literal[tuple(range(1_001))]], False),
    ],
)
def test_a_type_past_a_limit_goes_as_its_outline_alone(fields, is_sent):
    reply = create_model("Sample", **{f"field{index}": (kind, ...) for index, kind in enumerate(fields)})
    assert (strict_schema(reply) is not None) is is_sent
    assert "field0: " in outline(reply)


def test_ollama_enforces_a_type_of_any_size(tmp_path):
    schema = format_sent(Problem, tmp_path, model="ollama/small")
    assert schema["required"] == ["dimensions", "regions"]
    assert schema["properties"]["regions"]["additionalProperties"] == {"$ref": "#/$defs/Region"}


def test_claude_gets_no_json_mode_but_a_schema_that_fits(tmp_path):
    assert format_sent(Reading, tmp_path, model="claude-x") is None
    assert format_sent(replies.Rewrite, tmp_path, model="claude-x")["type"] == "json_schema"
