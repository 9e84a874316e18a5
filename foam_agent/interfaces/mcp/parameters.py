"""The parameters that several tools take."""

from typing import Annotated

from pydantic import Field

CaseId = Annotated[
    str, Field(description="The id that `start_case`, `run_problem` or `run_request` returned.")
]
CaseName = Annotated[
    str | None, Field(description="A short new name to serve as the id.", pattern=r"^\w[\w.-]{0,79}$")
]
Request = Annotated[
    str, Field(description="The user's own words, whole and unchanged. The result is judged against them.")
]
MeshPath = Annotated[
    str | None,
    Field(
        description="The user's mesh in the workspace: Gmsh or Fluent .msh, a polyMesh folder, or a closed "
        ".stl or .obj surface to mesh around or through. run_request also takes CAD. It is only read."
    ),
]
TimeLimit = Annotated[
    float | None, Field(description="Wall-clock seconds that the solver may take. Default: 4 hours.", gt=0)
]
