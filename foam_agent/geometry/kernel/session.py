"""The child's side of `geometry.child.run_child`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gmsh

Json = dict[str, Any]
Entity = tuple[int, int]
"""Gmsh's dimension and tag."""


class RefusalError(Exception):
    """Its arguments are the cause, and then the keys that lead to it in the problem."""


def serve(work: Callable[[Json], object]) -> None:
    gmsh.initialize(readConfigFiles=False)
    gmsh.option.setNumber("General.Terminal", 0)
    reply: Json
    try:
        reply = {"result": work(json.loads(Path("job.json").read_text()))}
    except RefusalError as refusal:
        reply = {"refused": refusal.args}
    Path("reply.json").write_text(json.dumps(reply))
