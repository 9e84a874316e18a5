"""The part of a Fluent mesh or case file that OpenFOAM's converters can read."""

import re
from pathlib import Path

from foam_agent.geometry.mesh_files import refuse

_HEADER = rb"\(\s*[0-9a-fA-F]+(?:\s+[0-9a-fA-F]+){3,4}\s*\)"
_SECTION = re.compile(
    rb"(?:^|(?<=\)))[ \t]*\((?:(?P<binary>[23]01[023])\s*" + _HEADER + rb"|2\s+(?P<dimensions>[23])\s*\)"
    rb"|(?P<table>1[0238]|5[89])\s*" + _HEADER + rb"|(?P<zone>(?:39|45)\s*\(\d+\s+[\w-]+\s+[^()\n]+\)))",
    re.MULTILINE,
)
_TABLE_REST = re.compile(rb"\s*(?:\([^()]*\)\s*)?\)")


def fluent_mesh(path: Path, content: bytes) -> tuple[bytes, str]:
    """Its nodes, cells, faces and zone names, with the converter for them.

    Fluent also stores settings, CAD references and labels, on which the converters stop.
    """
    sections: list[bytes] = []
    dimensions, position = b"3", 0
    while found := _SECTION.search(content, position):
        position = found.end()
        if found["binary"]:
            refuse(
                path, "OpenFOAM reads Fluent meshes only in ASCII, so write it with binary files switched off"
            )
        elif found["dimensions"]:
            dimensions = found["dimensions"]
        elif found["zone"]:
            sections.append(b"(%s())" % found["zone"])
        elif rest := _TABLE_REST.match(content, position):
            position = rest.end()
            sections.append(content[found.start() : position].strip())
        else:
            refuse(path, "it is cut short")
    if not content.rstrip().endswith(b")"):
        refuse(path, "it is cut short")
    if not any(section.startswith(b"(13") for section in sections):
        refuse(path, "it has no faces")
    converter = "fluentMeshToFoam" if dimensions == b"2" else "fluent3DMeshToFoam"
    return b"\n".join([b"(2 %s)" % dimensions, *sections, b""]), converter
