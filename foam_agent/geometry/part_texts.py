"""An inspected part in words: a list for a person, and a problem file to start from."""

import json
import os
from pathlib import Path

from foam_agent.geometry.faces import Vector
from foam_agent.geometry.inspection import FaceFacts, Inspection

_MOST_FACES = 60


def listing(part: Inspection) -> str:
    taken = "the space inside it, with its openings capped" if part.use == "inside" else "the solid itself"
    lines = [f"{part.path.name}: {taken}."]
    lines += [f"The file states no unit, and was read in {part.unit}."] if part.unit else []
    for solid in part.solids:
        noun = "Solid" if solid.volume > 0 else "Hollow"
        lines.append(
            f"{noun} of {abs(solid.volume):.4g} m3, from {_place(solid.low)} to {_place(solid.high)}"
        )
    walls = part.faces[len(part.ports) :]
    for title, faces in (("Likely ports", part.ports), ("Other faces", walls)):
        lines += ["", f"{title}:" if faces else f"{title}: none"]
        lines += map(face_line, faces[:_MOST_FACES])
        lines += [f"      and {len(faces) - _MOST_FACES} more"] if faces[_MOST_FACES:] else []
    return "\n".join(lines)


def face_line(face: FaceFacts) -> str:
    return f"{face.number:>4}  {_about(face)}   at: {_selector(face)}"


def starting_problem(part: Inspection, folder: Path) -> str:
    """It is refused until each port has a type, because only the user knows which way the fluid goes."""
    path = json.dumps(os.path.relpath(part.path.resolve(), folder.resolve()), ensure_ascii=False)
    shape = f"type: file, path: {path}, use: {part.use}"
    shape += f", unit: {json.dumps(part.unit)}" if part.unit else ""
    lines = [
        "# Replace each CHOOSE, then solve with: foam-agent run --problem FILE",
        "dimensions: 3d",
        "regions:",
        "  fluid:",
    ]
    lines.append("    fluid: {name: CHOOSE, temperature: 20 degC}  # such as water or air")
    if not part.ports:
        lines += ["    shape: {type: open}", "    minus:", f"      - {{name: body, {shape}}}", "boundaries:"]
        lines += ["  far: {at: outside, type: free_stream, speed: CHOOSE, direction: x}", "answers:"]
        return "\n".join([*lines, "  drag: {type: force, boundary: body}", ""])
    lines += [f"    shape: {{{shape}}}", "boundaries:"]
    lines.append(
        "  # A type is outlet, wall, or inlet with a speed or flow_rate, as in: type: inlet, speed: 1 m/s"
    )
    lines += [
        f"  port_{port.number}: {{at: {_selector(port)}, type: CHOOSE}}  # {_about(port)}"
        for port in part.ports
    ]
    lines += [
        "answers:",
        "  # loss: {type: pressure_drop, from: port_1, to: port_2}",
        "  # flow: {type: flow_rate, through: port_2}",
    ]
    return "\n".join([*lines, ""])


def _about(face: FaceFacts) -> str:
    size = f"{round(face.diameter * 1000, 2):.4g} mm across" if face.diameter else f"{face.area:.4g} m2"
    facing = f", facing {_direction(face.normal)}" if face.normal else ""
    return f"{face.form}, {size}, centre {_place(face.centre)}{facing}"


def _direction(normal: Vector) -> str:
    axes = [
        f"{'+' if part > 0 else '-'}{axis}"
        for axis, part in zip("xyz", normal, strict=True)
        if abs(part) > 0.9999
    ]
    return axes[0] if axes else f"[{', '.join(f'{part:.3g}' for part in normal)}]"


def _place(point: Vector) -> str:
    return f"[{', '.join(f'{part:.4g}' for part in point)}] m"


def _selector(face: FaceFacts) -> str:
    if isinstance(face.selector, dict):
        return f"{{near: [{', '.join(f'{part:g} m' for part in face.selector['near'])}]}}"
    return face.selector if face.selector.isidentifier() else json.dumps(face.selector, ensure_ascii=False)
