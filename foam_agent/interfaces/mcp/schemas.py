"""A tool's schema without what costs an assistant tokens and tells it nothing. Validation is not loosened."""

from typing import Any

Schema = dict[str, Any]

_SILENT = ("discriminator", "title", "maxLength")


def compact(schema: Schema) -> Schema:
    return _compact(schema, set())


def _compact(schema: Schema, explained: set[str]) -> Schema:
    schema = {key: value for key, value in schema.items() if key not in _SILENT}
    if schema.get("additionalProperties") is False:
        del schema["additionalProperties"]
    if "default" in schema and (schema["default"] in (None, "", [], {}) or "const" in schema):
        del schema["default"]
        # What may be left out need not also be offered as null.
        if len(options := schema.get("anyOf", ())) == 2 and {"type": "null"} in options:
            schema = options[0] | {key: value for key, value in schema.items() if key != "anyOf"}
    # An inherited field is explained once only.
    if (text := " ".join(schema.pop("description", "").split())) and text not in explained:
        explained.add(schema.setdefault("description", text))
    if "const" in schema.get("properties", {}).get("kind", {}):
        schema["required"] = ["kind", *schema.get("required", ())]
    return _with_compact_parts(schema, explained)


def _with_compact_parts(schema: Schema, explained: set[str]) -> Schema:
    for key in ("$defs", "properties"):
        if key in schema:
            schema[key] = {name: _compact(part, explained) for name, part in schema[key].items()}
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = _compact(schema[key], explained)
    # More clients know `anyOf`, and the kinds exclude each other anyway.
    if options := schema.pop("oneOf", None) or schema.pop("anyOf", None):
        schema["anyOf"] = [_compact(option, explained) for option in options]
    return schema
