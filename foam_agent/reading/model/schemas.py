"""A reply's type, in two forms: a bare schema for the provider to enforce, and an outline for the model.

Many servers turn a schema into a grammar that the model never sees, and some ignore it. So the meaning goes
into the prompt, where an outline takes a third of the tokens of JSON Schema. A type that some main provider
would not enforce is sent as its outline alone. Either way, the client validates the reply.
"""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

# Anthropic's limit, on fields that are unions or may be null. Its other, on optional fields, cannot be
# reached, because OpenAI wants every field required.
MAX_UNIONS = 16
# OpenAI's limits.
MAX_DEPTH, MAX_FIELDS, MAX_CHOICES = 10, 5_000, 1_000
# OpenAI's for one long list of choices. Held for the whole text, it covers that of 120,000 on all names too.
MAX_CHARACTERS = 15_000


def strict_schema(reply: type[BaseModel]) -> Schema | None:
    """Closed objects with every field required, or None if a main provider would turn that down."""
    schema = reply.model_json_schema()
    if not all(map(_can_be_strict, _nodes(schema))) or _depth(schema, schema.get("$defs", {})) > MAX_DEPTH:
        return None
    strict = _bare(schema, all_required=True)
    nodes = list(_nodes(strict))
    within_limits = (
        _unions(strict, strict.get("$defs", {})) <= MAX_UNIONS
        and sum(len(node.get("properties", ())) for node in nodes) <= MAX_FIELDS
        and sum(len(node.get("enum", ())) for node in nodes) <= MAX_CHOICES
        and len(json.dumps(strict)) <= MAX_CHARACTERS
    )
    return strict if within_limits else None


def grammar_schema(reply: type[BaseModel]) -> Schema:
    """For a server that compiles any schema to a grammar, and so has none of those limits."""
    return _bare(reply.model_json_schema(), all_required=False)


def outline(reply: type[BaseModel]) -> str:
    """The reply's type and those inside it, in TypeScript's notation."""
    schema = reply.model_json_schema()
    definitions = {reply.__name__: schema} | schema.get("$defs", {})
    explained: set[str] = set()
    # Only a strict schema needs null, to stand for a field that is left out.
    with_null = strict_schema(reply) is not None
    return "\n".join(_definition(name, inner, explained, with_null) for name, inner in definitions.items())


def _bare(schema: Schema, *, all_required: bool) -> Schema:
    def inner(part: Schema) -> Schema:
        return _bare(part, all_required=all_required)

    bare: Schema = {key: schema[key] for key in ("$ref", "type", "enum") if key in schema}
    if "const" in schema:
        bare["enum"] = [schema["const"]]
    if options := _options(schema):
        bare["anyOf"] = [inner(option) for option in options]
    if item := _item(schema):
        bare["items"] = inner(item)
    if "properties" in schema:
        fields = {name: inner(field) for name, field in schema["properties"].items()}
        required = [name for name in fields if all_required or _is_required(name, schema)]
        bare |= {"properties": fields, "required": required, "additionalProperties": False}
    elif schema.get("type") == "object":
        bare["additionalProperties"] = inner(_value(schema)) or True
    if "$defs" in schema:
        bare["$defs"] = {name: inner(definition) for name, definition in schema["$defs"].items()}
    return bare


def _can_be_strict(node: Schema) -> bool:
    """Not so a dictionary with keys of the model's choosing, or a value of any type."""
    if node.get("type") == "object":
        return "properties" in node
    if node.get("type") == "array":
        return bool(_item(node))
    return bool(node.keys() & {"type", "$ref", "anyOf", "oneOf", "enum"})


def _children(schema: Schema) -> list[Schema]:
    return [*filter(None, [_item(schema)]), *_options(schema), *schema.get("properties", {}).values()]


def _nodes(schema: Schema) -> Iterator[Schema]:
    yield schema
    for child in (*_children(schema), *schema.get("$defs", {}).values()):
        yield from _nodes(child)


def _depth(schema: Schema, definitions: Schema, level: int = 0) -> int:
    """It stops past the limit, so a recursive type, which Anthropic turns down, counts as too deep."""
    schema = _resolved(schema, definitions)
    level += schema.get("type") in ("object", "array")
    children = _children(schema) if level <= MAX_DEPTH else []
    return max((_depth(child, definitions, level) for child in children), default=level)


def _unions(schema: Schema, definitions: Schema) -> int:
    """A definition counts each time it is used, because litellm inlines them for Anthropic."""
    schema = _resolved(schema, definitions)
    is_union = "anyOf" in schema or isinstance(schema.get("type"), list)
    return is_union + sum(_unions(child, definitions) for child in _children(schema))


def _resolved(schema: Schema, definitions: Schema) -> Schema:
    resolved: Schema = definitions[_type(schema)] if "$ref" in schema else schema
    return resolved


def _is_required(field: str, schema: Schema) -> bool:
    """A constant tells the members of a union apart, so it is needed although it has a default."""
    return field in schema.get("required", ()) or "const" in schema["properties"][field]


def _value(dictionary: Schema) -> Schema:
    value = dictionary.get("additionalProperties")
    return (
        value if isinstance(value, dict) else next(iter(dictionary.get("patternProperties", {}).values()), {})
    )


def _options(schema: Schema) -> list[Schema]:
    return [*schema.get("anyOf", ()), *schema.get("oneOf", ())]


def _item(array: Schema) -> Schema:
    item: Schema = array.get("items") or array.get("prefixItems", [{}])[0]
    return item


def _definition(name: str, schema: Schema, explained: set[str], with_null: bool) -> str:
    if "properties" not in schema:
        return f"{name} = {_type(schema)}"
    lines = [f"{name} {{{_comment(schema, explained)}"]
    for field, inner in schema["properties"].items():
        required = _is_required(field, schema)
        kind = _type(inner) if required or with_null else _type(inner).removesuffix("|null")
        default = f" = {json.dumps(inner['default'])}" if inner.get("default") and not required else ""
        lines.append(f" {field}{'' if required else '?'}: {kind}{default}{_comment(inner, explained)}")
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
    if isinstance(kinds := schema.get("type", "any"), list):
        return "|".join(_type(schema | {"type": kind}) for kind in kinds)
    if kinds == "array":
        item = _type(_item(schema))
        return f"({item})[]" if "|" in item else f"{item}[]"
    return f"{{[name]: {_type(_value(schema))}}}" if kinds == "object" else str(kinds)
