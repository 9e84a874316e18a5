"""A picture of an inspected part from two sides, with its ports coloured and its faces numbered."""

import base64
from pathlib import Path

from foam_agent.geometry.child import run_child
from foam_agent.geometry.faces import Face
from foam_agent.geometry.inspection import Inspection, point_on
from foam_agent.settings import Settings

_MOST_LABELS = 30


def part_picture(part: Inspection, faces: list[Face], folder: Path, settings: Settings) -> bytes:
    """As PNG. A part with many faces has numbers only on its ports."""
    job = [
        {
            "points": face.points,
            "facets": face.facets,
            "is_port": bool(facts.diameter),
            "label": str(facts.number) if facts.diameter or len(faces) <= _MOST_LABELS else "",
            "mark": point_on(face).tolist(),
        }
        for facts, face in zip(part.faces, faces, strict=True)
    ]
    return base64.b64decode(run_child("foam_agent.geometry.kernel.drawing", {"faces": job}, folder, settings))
