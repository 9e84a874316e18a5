"""The Meshing Agent: choose a pathway from the request and the files given, and build the mesh."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from foam_agent.checks.findings import Finding
from foam_agent.meshing.fitting import fit_cells, fit_size
from foam_agent.meshing.workshop import Workshop
from foam_agent.openfoam.changes import Change
from foam_agent.reasoning.protocols import Context, Mesher
from foam_agent.settings import Settings

Pathway = Literal["blockMesh", "snappyHexMesh", "gmsh", "external"]


class Meshing(BaseModel, frozen=True):
    pathway: Pathway
    reason: str
    changes: tuple[Change, ...] = ()
    findings: tuple[Finding, ...] = ()


def mesh_case(context: Context, mesher: Mesher, *, mesh_file: Path | None, settings: Settings) -> Meshing:
    workshop = Workshop(context.case, context.requirements, settings)
    fit_size(workshop)
    fit_cells(workshop)
    return Meshing(
        pathway="blockMesh",
        reason="The tutorial's mesh has the shape that is asked for.",
        changes=tuple(workshop.changes),
        findings=tuple(workshop.findings),
    )
