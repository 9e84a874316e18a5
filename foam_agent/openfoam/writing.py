"""Whole dictionaries and fields, written from nested entries."""

from collections.abc import Mapping, Sequence

from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.changes import NewFile, header
from foam_agent.openfoam.values import to_text

Value = str | float | Sequence[float] | Mapping[str, "Value"]
Entries = dict[str, Value]
AT_REST = "uniform (0 0 0)"


def new_file(file: str, entries: Mapping[str, Value], reason: str, foam_class: str = "dictionary") -> NewFile:
    return NewFile(file=file, text=f"{header(file, foam_class)}\n{entries_text(entries)}", reason=reason)


def entries_text(entries: Mapping[str, Value], indent: str = "") -> str:
    lines = []
    for key, value in entries.items():
        if isinstance(value, Mapping):
            inner = entries_text(value, indent + "    ")
            lines.append(f"{indent}{key}\n{indent}{{\n{inner}{indent}}}\n{'' if indent else chr(10)}")
        else:
            lines.append(f"{indent}{key:<15} {to_text(value)};\n")
    return "".join(lines)


def uniform(value: str | float | Sequence[float]) -> str:
    return f"uniform {to_text(value)}"


def nonuniform(rows: Floats) -> str:
    """A value for each face or cell, from a row of one, three or six components for each."""
    kind = {3: "vector", 6: "symmTensor"}.get(rows.shape[1], "scalar")
    items = (rows[:, 0] if kind == "scalar" else rows).tolist()
    return f"nonuniform List<{kind}> {len(rows)}\n(\n" + "\n".join(map(to_text, items)) + "\n)"
