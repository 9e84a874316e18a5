"""The names of a STEP file's faces. Gmsh reads only their colours, so a copy gets a colour for each name."""

import re
from itertools import product
from pathlib import Path

import gmsh

from foam_agent.geometry.kernel.session import Entity

_FACE = re.compile(r"#(\d+)\s*=\s*ADVANCED_FACE\s*\(\s*'((?:[^']|'')+)'")
_CONTEXT = re.compile(r"#(\d+)\s*=\s*\(\s*GEOMETRIC_REPRESENTATION_CONTEXT\s*\(\s*3")
_STYLES = "MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION"
_COLOURS = list(product(range(40, 256, 15), repeat=3))

Names = dict[tuple[int, ...], str]
"""By their colours."""


def coloured_copy(source: Path, target: Path) -> Names:
    text = source.read_text(encoding="utf-8", errors="replace").removeprefix("\ufeff")
    faces = [(face, _decoded(name)) for face, name in _FACE.findall(text) if name.strip() not in ("", "NONE")]
    colours = dict(zip(dict.fromkeys(name for _, name in faces), _COLOURS, strict=False))
    if not colours or not (context := _CONTEXT.search(text)):
        target.write_text(text, encoding="utf-8")
        return {}
    first, added = max(map(int, re.findall(r"#(\d+)\s*=", text))) + 1, list[str]()

    def add(entity: str) -> str:
        added.append(f"#{first + len(added)} = {entity};\n")
        return f"#{first + len(added) - 1}"

    styles = {}
    for name, colour in colours.items():
        style = add(f"COLOUR_RGB('',{','.join(f'{part / 255:.6f}' for part in colour)})")
        for wrapper in (
            "FILL_AREA_STYLE_COLOUR('',{})", "FILL_AREA_STYLE('',({}))", "SURFACE_STYLE_FILL_AREA({})",
            "SURFACE_SIDE_STYLE('',({}))", "SURFACE_STYLE_USAGE(.BOTH.,{})",
            "PRESENTATION_STYLE_ASSIGNMENT(({}))",
        ):  # fmt: skip
            style = add(wrapper.format(style))
        styles[name] = style
    items = [add(f"STYLED_ITEM('',({styles[name]}),#{face})") for face, name in faces if name in styles]
    add(f"{_STYLES}('',({','.join(items)}),#{context[1]})")
    # The file's own colours could be taken for names.
    body, end, rest = re.sub(r"COLOUR_RGB\s*\([^;]*;", "COLOUR_RGB('',0.,0.,0.);", text).rpartition("ENDSEC")
    body = re.sub(rf"=\s*{_STYLES}\b", "= REPRESENTATION", body)
    target.write_text(body + "".join(added) + end + rest, encoding="utf-8")
    return {colour: name for name, colour in colours.items()}


def name_of(face: Entity, names: Names) -> str:
    return names.get(tuple(gmsh.model.getColor(*face)[:3]), "")


def _decoded(name: str) -> str:
    plain = re.sub(r"[\r\n]", "", name).replace("''", "'").strip()
    return re.sub(
        r"\\X2\\((?:[0-9A-F]{4})+)\\X0\\",
        lambda found: bytes.fromhex(found[1]).decode("utf-16-be", "replace"),
        plain,
    )
