"""The tools that run a case and tell its results. Their docstrings are shown to the assistant."""

from dataclasses import dataclass
from typing import Annotated

from mcp.server.mcpserver import Image
from pydantic import Field

from foam_agent.errors import RefusedError
from foam_agent.interfaces.mcp import accounts
from foam_agent.interfaces.mcp.jobs import Order
from foam_agent.interfaces.mcp.parameters import CaseId, CaseName, MeshPath, Request, TimeLimit
from foam_agent.interfaces.mcp.pictures import last_views, small_png
from foam_agent.interfaces.mcp.service import WAIT_SECONDS, Service, as_json
from foam_agent.pictures.description import Picture
from foam_agent.runs.request import clean_request

_MOST_IMAGES = 6
_MOST_CASES = 30


@dataclass(frozen=True)
class Running:
    service: Service

    def run_request(
        self,
        request: Request,
        mesh_file: MeshPath = None,
        name: CaseName = None,
        time_limit: TimeLimit = None,
    ) -> str:
        """Do a whole request: read it, mesh, solve, repair and check. Returns an id at once.

        Foam-Agent reads the request itself: by rules, unless the user has given it a model. That suits a
        plain request with its numbers stated. If it stops on words that it cannot read, finish the case's
        problem.yaml and give that to `run_problem`. A case made from a tutorial can be taken over with
        `state_requirements`, and any with `edit`. `mesh_file` may be STEP or IGES. Follow it with `status`.
        """
        request, workspace = clean_request(request), self.service.workspace
        mesh = workspace.mesh(mesh_file, or_cad=True) if mesh_file else None
        case = workspace.new_case(name, request)
        return self.service.start(case, request=request, mesh=mesh, time_limit=time_limit)

    def preflight(self, case: CaseId) -> str:
        """Check the files, the mesh and one real solver step, and apply the known repairs to any fault.

        It solves nothing. `start_run` does this too, so call it to see the repairs before a costly solve.
        """
        self.service.advance(case, "preflight")
        return self.service.outcome(case)

    def start_run(self, case: CaseId, time_limit: TimeLimit = None) -> str:
        """Solve the case, after any step that is still due. Returns at once: follow it with `status`.

        Known faults and divergence are repaired on the way, and reported. After `cancel` or a time limit,
        it goes on from the last written time. The run lives on if this server stops.
        """
        self.service.advance(case, "solve", time_limit)
        return self.service.outcome(case, wait=0)

    def status(
        self,
        case: Annotated[str | None, Field(description="With none, the workspace's cases are listed.")] = None,
        wait: Annotated[
            float, Field(description="Seconds to wait for the work to end.", ge=0, le=50)
        ] = WAIT_SECONDS,
    ) -> str:
        """The progress of a case that is `working`, or else the outcome of its last step."""
        if case:
            return as_json(self.service.standing(case, wait))
        workspace = self.service.workspace
        cases = [self._listed(each) for each in workspace.cases()[:_MOST_CASES]]
        return as_json({"workspace": str(workspace.root), "cases": cases or "none yet"})

    def cancel(self, case: CaseId) -> str:
        """Stop the work on a case, with its solver or Slurm job. What was written is kept."""
        self.service.job(case).cancel()
        if self.service.is_live(case):
            raise RefusedError("This run was started by a command or on another machine. Stop it there.")
        return as_json(self.service.standing(case, wait=0))

    def verdict(self, case: CaseId) -> str:
        """Whether the result can be trusted, and why not: the judgement of code, from logs, fields and mesh.

        Gives each finding with its file, entry and log excerpt, each requirement beside what the case
        holds, the assumptions, the repairs and earlier attempts. Only `done` means solved with all
        confirmed.
        """
        return as_json(accounts.verdict(*self.service.at_rest(case)))

    def quantities(self, case: CaseId) -> str:
        """The numbers that `output` requirements asked for, each with its unit, averaging window and drift.

        A history or profile is in the `csv` file, for `read_file`.
        """
        return as_json(accounts.quantities(self.service.at_rest(case)[1]))

    def pictures(
        self,
        case: CaseId,
        views: Annotated[
            tuple[Picture, ...], Field(description="Other views to draw now.", max_length=_MOST_IMAGES)
        ] = (),
        skip: Annotated[int, Field(description="How many pictures to pass over.", ge=0)] = 0,
    ) -> list[str | Image]:
        """Up to six captioned images: the last `views` and the run's own pictures, or new `views` alone.

        [{"kind": "mesh"}] also works before a solve. The kind `script` is not offered here.
        """
        folder, record = self.service.at_rest(case)
        if any(view.kind == "script" for view in views):
            raise RefusedError("Scripts are not run here. Describe the view with another kind.")
        if views:
            with (job := self.service.job(case)).idle():
                order = Order(run=folder.root, views=views, known_iterations=len(record.iterations))
                job.start(order, self.service.workspace.root)
            job.wait(WAIT_SECONDS)
            if job.is_live:
                return ["Still drawing. Wait with `status`, then call `pictures` with no views."]
            if job.fault:
                raise RefusedError(job.fault)
        drawn = [*last_views(folder), *([] if views else record.pictures)][skip:]
        parts: list[str | Image] = [f"{accounts.state_of(record, is_live=False)}: {record.message}"]
        for each in drawn[:_MOST_IMAGES]:
            file = folder.file_inside(each.file) if each.file else None
            parts.append(as_json({"caption": each.caption, "file": file and str(file), "fault": each.fault}))
            parts += [Image(data=small_png(file), format="png")] if file else []
        if drawn[_MOST_IMAGES:]:
            parts.append(f"There are more: give skip={skip + _MOST_IMAGES}.")
        if not drawn:
            parts.append("There are no pictures. A sound solve draws some, and so do `views`.")
        return parts

    def _listed(self, case: str) -> accounts.Account:
        try:
            record = self.service.workspace.folder(case).load()
        except RefusedError as error:
            return {"case": case, "fault": str(error)}
        state = accounts.state_of(record, is_live=self.service.is_live(case))
        return {"case": case, "state": state, "request": record.request[:200]}
