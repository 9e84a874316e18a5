"""The tools with which an assistant hands over a Problem. Their docstrings are shown to it."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from foam_agent.build.compiler.coverage import refuse_uncovered
from foam_agent.interfaces.mcp.parameters import CaseName, TimeLimit
from foam_agent.interfaces.mcp.service import Service
from foam_agent.problem.file import parse_problem, paths_of
from foam_agent.problem.model import Problem
from foam_agent.reading.model.schemas import outline

_EXAMPLE = """\
title: Air in a heated tube
dimensions: axisymmetric
regions:
  air: {fluid: {name: air}, shape: {type: box, from: [0, 0], to: [0.6 m, 8 mm]}}
boundaries:
  inlet: {at: x_min, type: inlet, speed: 1 m/s, temperature: 15 degC}
  outlet: {at: x_max, type: outlet}
  jacket: {at: y_max, type: wall, temperature: 60 degC}
answers:
  pressure_drop: {type: pressure_drop, from: inlet, to: outlet}
  average_T: {type: mean, field: temperature, boundary: outlet}
"""


@dataclass(frozen=True)
class Problems:
    service: Service

    def problem_schema(self) -> str:
        """The keys of a problem for `run_problem`, with an example. A key marked ? may be left out."""
        return f"{outline(Problem)}\n\nFor example:\n{_EXAMPLE}"

    def run_problem(
        self,
        problem: Annotated[str, Field(description="As YAML or JSON. Its files lie in the workspace.")],
        name: CaseName = None,
        time_limit: TimeLimit = None,
    ) -> str:
        """Solve a flow or heat problem with no tutorial, on finer meshes until each answer has its band.

        Give shapes, materials, boundaries and answers as `problem_schema` has them; code chooses the solver,
        the models and the mesh. A mistake comes back with its line. Returns an id at once: `status` then
        gives the answers. To change the problem, call this again. Tell the user each value that you chose.
        """
        workspace = self.service.workspace
        given = parse_problem(problem, "The problem", workspace.root)
        for path in paths_of(given).values():
            workspace.confined(path)
        refuse_uncovered(given)
        case = workspace.new_case(name, given.title or "problem")
        return self.service.start(case, problem=given, time_limit=time_limit)
