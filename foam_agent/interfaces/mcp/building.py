"""The tools that build a case. Their docstrings and descriptions are all that an assistant has to go on."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from foam_agent.errors import FoamAgentError, RefusedError
from foam_agent.interfaces.mcp import reading
from foam_agent.interfaces.mcp.parameters import CaseId, CaseName, MeshPath, Request
from foam_agent.interfaces.mcp.service import Service, as_json
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.openfoam.script import Stage, Step
from foam_agent.problem.requirements import Requirement
from foam_agent.reading.assistant import refuse_invented_quotes
from foam_agent.reading.base_case import choose_base_case
from foam_agent.reading.briefing import Amendment, Briefing
from foam_agent.reading.details import with_mark_as_field
from foam_agent.reading.model.replies import EntryEdit, WholeFile
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.record import RunRecord
from foam_agent.runs.request import clean_request
from foam_agent.runs.revision import propose, remesh, restate, withdraw

KeepEdits = Annotated[bool, Field(description="Whether your earlier `edit`s are made again on the new case.")]

_MOST_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Building:
    service: Service

    def search_tutorials(
        self,
        query: Annotated[
            str, Field(description="The physics in plain words, or a solver's name.", max_length=5000)
        ],
        count: Annotated[int, Field(ge=1, le=15)] = 5,
    ) -> str:
        """Find installed OpenFOAM tutorials to start a case from, best first.

        Choose by physics (solver, steady or transient, phases, heat), not by shape: `mesh` can replace the
        geometry, and requirements can switch the turbulence model or to a related solver. If the user's
        geometry is none of the tutorials', take `for_a_new_geometry`, whose set-up carries over best.
        """
        knowledge = self.service.tutorials.knowledge
        found = [match.tutorial for match in knowledge.search(clean_request(query), k=count)]
        base = choose_base_case(query, found[0], knowledge, has_mesh=True)
        return as_json(
            {
                "openfoam": knowledge.installation.version,
                "tutorials": [_described(each) for each in found],
                "for_a_new_geometry": base.path if base in found else _described(base),
            }
        )

    def read_file(
        self,
        path: Annotated[str, Field(description="Such as system/fvSchemes, 0/U or log.blockMesh.")] = ".",
        case: Annotated[str | None, Field(description="Read from this case.")] = None,
        tutorial: Annotated[str | None, Field(description="Read from this tutorial.")] = None,
        offset: Annotated[int, Field(description="In bytes. Negative is from the end: -3000 for a log.")] = 0,
    ) -> str:
        """Read up to 16,000 bytes of a file, or list a folder: of a case, a tutorial or else the workspace.

        A case also has quantities/NAME.csv, attempts/N/ (the logs before each edit or repair) and
        earlier/N/ (each earlier solve, whole). `0/U` is the field as written, before setFields or the like.
        """
        if case and tutorial:
            raise RefusedError("Give a case or a tutorial, not both")
        names = [f"0.orig{path[1:]}", path] if path.partition("/")[0] == "0" else [path]
        if tutorial:
            root = self.service.tutorials.knowledge.installation.tutorials
            own = self.service.tutorials.named(tutorial).path
            return reading.read(root, [f"{own}/{name}" for name in names], offset)
        if case:
            root = self.service.workspace.existing(case).root
            return reading.read(root, [*(f"case/{name}" for name in names), path], offset)
        return reading.read(self.service.workspace.root, [path], offset)

    def start_case(
        self,
        request: Request,
        tutorial: Annotated[str, Field(description="A `tutorial` from `search_tutorials`.")],
        name: CaseName = None,
    ) -> str:
        """Start a case as a copy of a tutorial, in a new folder under runs/.

        Returns its id, files and steps, and under `unaccounted` the passages of the request that
        `state_requirements` has yet to cover.
        """
        request, chosen = clean_request(request), self.service.tutorials.named(tutorial)
        if chosen.unfit:
            raise RefusedError(f"{chosen.path} cannot serve as a template: {chosen.unfit}")
        case, briefing = self.service.workspace.new_case(name, request), Briefing(tutorial=chosen.path)
        record = RunRecord(request=request, briefing=briefing)
        record.wait_for_assistant()
        with self.service.job(case).idle():
            RunFolder.create(self.service.workspace.folder(case).root, record)
        self.service.advance(case, "plan")
        return self.service.outcome(case)

    def state_requirements(
        self,
        case: CaseId,
        requirements: Annotated[list[Requirement], Field(max_length=300)],
        keep_edits: KeepEdits = True,
        request: Annotated[
            str | None,
            Field(description="Only if the user has changed it: the whole request as it now stands."),
        ] = None,
    ) -> str:
        """Say what the case must be, as typed data. Code puts each item into the files and later checks it.

        Give the whole list each time: it replaces the last, and the case is built afresh from its tutorial.
        - One item for each thing that the request states, also where the tutorial already has it. `quote`
          is an unbroken passage of the request that holds the numbers used. What no item covers comes back
          as `unaccounted`, and keeps the run from being `done`.
        - For a value that you choose because the request leaves it open (a speed, a size, cells, an end
          time), give an item with `assumed` true, whose quote says what you chose.
        - Values are SI, as the user means them. Convert mm, bar, °C and rpm, but do not divide a pressure
          by density or turn a Reynolds number into a viscosity: code does that.
        - Code also sets what follows: inflow turbulence, a stable time step, the fields and schemes of
          another model, conditions on new patches, and function objects for each `output`.
        - Geometry: `extent` and `cells` resize the tutorial's mesh; `domain` and `body` make a new one (say
          `model` dimensions 2D or 3D). For any other shape give `mesh` a blockMeshDict or a file:
          `free_shape` only accounts for the words, and code cannot confirm it.
        - `named_entry` sets any dictionary entry. `case_kind` takes words that only name the kind of flow.
          A `statement` is never confirmed: use it for a demand that nothing else expresses, and drop none.
        Example: {"kind": "boundary_value", "quote": "enters at 20 cm/s", "boundary": {"role": "inlet"},
        "field": "U", "value": [0.2], "unit": "m/s"}
        """
        with self.service.step(case, "plan") as folder:
            request = clean_request(request or folder.load().request)
            requirements = [with_mark_as_field(each) for each in requirements]
            refuse_invented_quotes(request, requirements)
            restate(folder, request, requirements, keep_edits=keep_edits)
        return self.service.outcome(case)

    def mesh(
        self,
        case: CaseId,
        block_mesh_dict: Annotated[
            str | None,
            Field(
                description="Your own blockMeshDict, in full; the FoamFile header is optional. Patch names "
                "give roles (inlet, outlet, walls, obstacle, farfield, symmetry), or state `boundary_role`s. "
                "A 2D mesh is one cell thick in z, between `empty` patches. It is not resized to fit.",
                max_length=_MOST_CHARACTERS,
            ),
        ] = None,
        mesh_file: MeshPath = None,
        keep_edits: KeepEdits = True,
    ) -> str:
        """Build the mesh, write the requirements into the case, and try it for one step.

        With neither a dictionary nor a file, the requirements decide: the tutorial's mesh, resized, or a
        new one for a `domain` or `body`. On a new mesh, every field gets conditions by each patch's role,
        and the tutorial's function objects, fvOptions and zones are removed. Returns the mesh's quality and
        patches, the findings, and each requirement's status. The choice of mesh lasts until you call this
        again.
        """
        if block_mesh_dict and mesh_file:
            raise RefusedError("Give block_mesh_dict or mesh_file, not both")
        source = self.service.workspace.mesh(mesh_file) if mesh_file else None
        with self.service.step(case, "set_up") as folder:
            remesh(folder, block_mesh_dict, source, keep_edits=keep_edits)
        return self.service.outcome(case)

    def edit(
        self,
        case: CaseId,
        purpose: Annotated[str, Field(description="What this is for, in a sentence.", max_length=2000)],
        edits: Annotated[tuple[EntryEdit, ...], Field(max_length=300)] = (),
        files: Annotated[tuple[WholeFile, ...], Field(max_length=100)] = (),
        steps: Annotated[
            dict[Stage, tuple[Step, ...]] | None,
            Field(
                description="Each stage of Allrun that you give is replaced whole. Only OpenFOAM's programs."
            ),
        ] = None,
    ) -> str:
        """Change entries, whole files or steps, for what no requirement expresses or to repair a failure.

        All are applied or none, after the mesh and the requirements; the case is then tried for one step.
        After a run, the earlier attempt is kept. Files lie under system/, constant/ or 0/. Incompressible
        solvers take pressure divided by density. Start a `reason` with "Assumed: " if you chose a physical
        value.
        Rejected: a change that undoes a confirmed requirement or shortens the run (use `state_requirements`
        for both), and scripts, #codeStream, #calc, coded conditions or paths outside the case. #eval is
        fine.
        """
        if not (edits or files or steps):
            raise RefusedError("Give edits, files or steps")
        amendment = Amendment(purpose=purpose, edits=edits, files=files, steps=steps or {})
        if len(amendment.model_dump_json()) > _MOST_CHARACTERS:
            raise RefusedError(f"An edit may hold {_MOST_CHARACTERS:,} characters at most")
        proposed = None
        try:
            with self.service.step(case, "set_up") as folder:
                propose(proposed := folder, amendment)
            return self.service.outcome(case)
        except (FoamAgentError, OSError):
            # An assistant takes an error to mean that nothing was done, so the edit must not come back later.
            if proposed:
                withdraw(proposed, amendment)
            raise


def _described(tutorial: Tutorial) -> dict[str, object]:
    told = tutorial.model_dump(include={"solver", "turbulence", "description", "patches"})
    return {"tutorial": tutorial.path} | told | {"cells": tutorial.cells or None}
