"""A reply's type, in two forms: a bare schema for the provider to enforce, and an outline for the model.

Many servers turn a schema into a grammar that the model never sees, and some ignore it. So the meaning goes
into the prompt, where an outline takes a third of the tokens of JSON Schema.
"""

import json
from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]


def strict_schema(reply: type[BaseModel]) -> Schema:
    """The subset that strict providers take: closed objects, every field required, `anyOf` for unions."""
    return _strict(reply.model_json_schema())


def outline(reply: type[BaseModel]) -> str:
    """The reply's type and those inside it, in TypeScript's notation."""
    schema = reply.model_json_schema()
    definitions = {reply.__name__: schema} | schema.get("$defs", {})
    explained: set[str] = set()
    return "\n".join(_definition(name, inner, explained) for name, inner in definitions.items())


def _strict(schema: Schema) -> Schema:
    strict: Schema = {key: schema[key] for key in ("$ref", "type", "enum") if key in schema}
    if "const" in schema:
        strict["enum"] = [schema["const"]]
    if options := _options(schema):
        strict["anyOf"] = [_strict(option) for option in options]
    if schema.get("type") == "array":
        strict["items"] = _strict(_item(schema))
    if schema.get("type") == "object":
        fields = {name: _strict(inner) for name, inner in schema["properties"].items()}
        strict |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    if "$defs" in schema:
        strict["$defs"] = {name: _strict(inner) for name, inner in schema["$defs"].items()}
    return strict


def _options(schema: Schema) -> list[Schema]:
    return [*schema.get("anyOf", ()), *schema.get("oneOf", ())]


def _item(array: Schema) -> Schema:
    item: Schema = array.get("items") or array["prefixItems"][0]
    return item


def _definition(name: str, schema: Schema, explained: set[str]) -> str:
    if "properties" not in schema:
        return f"{name} = {_type(schema)}"
    lines = [f"{name} {{{_comment(schema, explained)}"]
    for field, inner in schema["properties"].items():
        required = field in schema.get("required", ()) or "const" in inner
        default = f" = {json.dumps(inner['default'])}" if inner.get("default") and not required else ""
        lines.append(
            f" {field}{'' if required else '?'}: {_type(inner)}{default}{_comment(inner, explained)}"
        )
    return "\n".join([*lines, "}"])


def _comment(schema: Schema, explained: set[str]) -> str:
    """An inherited field is explained once only."""
    text = " ".join(schema.get("description", "").split())
    if not text or text in explained:
        return ""
    explained.add(text)
    return f" // {text}"


def _type(schema: Schema) -> str:
    if "$ref" in schema:
        return str(schema["$ref"]).rpartition("/")[2]
    if options := _options(schema):
        return "|".join(_type(option) for option in options)
    if "const" in schema or "enum" in schema:
        return "|".join(json.dumps(value) for value in schema.get("enum") or [schema["const"]])
    if schema["type"] == "array":
        item = _type(_item(schema))
        return f"({item})[]" if "|" in item else f"{item}[]"
    return str(schema["type"])
