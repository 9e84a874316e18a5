"""The further meshes of a case that started from a tutorial: copies of its own, with every cell scaled."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from foam_agent.answers.measuring import set_up_quantities
from foam_agent.build.tutorial import apply_requirements
from foam_agent.checks.controls import Controls
from foam_agent.checks.review import last_snapshot
from foam_agent.checks.wall_treatment import fault_when_scaled
from foam_agent.errors import FoamAgentError
from foam_agent.execution.preparation import cell_count
from foam_agent.meshing.meshing_case import MeshingCase
from foam_agent.openfoam.blocks import Blocks
from foam_agent.openfoam.case import CONTROL_DICT, Case, time_folders
from foam_agent.openfoam.changes import Edit, Reason
from foam_agent.openfoam.values import to_text
from foam_agent.problem.requirements import Cells, Refinement, Requirement, TimeControl
from foam_agent.runs.values import Specification
from foam_agent.studies.levels import longest_step, tighter_tolerances, time_controls
from foam_agent.studies.scaling import refined_axes, scale_cells, use_blocks

_FEWEST_ALONG, _FEWEST_CELLS, _FEWEST_ITERATIONS = 3.5, 100, 200
_RESIDUAL = 1e-5
"""A level that starts from another's solution meets loose criteria before it has found its own."""


@dataclass(frozen=True)
class OwnMesh:
    """The solved case whose copies are made."""

    case: Case

    @property
    def dimensions(self) -> int:
        return len(refined_axes(self.case))

    def has_cells_for(self, factor: float) -> bool:
        if blocks := Blocks.of(self.case):
            return min(map(blocks.cells_along, refined_axes(self.case))) * factor >= _FEWEST_ALONG
        return cell_count(self.case) * factor**self.dimensions >= _FEWEST_CELLS

    def iteration_limit(self) -> list[Edit]:
        """The copies' limit counts from the iterations that were needed, as tight criteria may not be met."""
        controls = Controls.of(self.case)
        needed = max(*time_folders(self.case.root), controls.start + _FEWEST_ITERATIONS, 0)
        if not (controls.steady and controls.end and needed < controls.end):
            return []
        reason = "The iterations that the first mesh needed"
        return [Edit(file=CONTROL_DICT, entry="endTime", value=to_text(needed), reason=reason)]

    def wall_fault_at(self, factor: float) -> str:
        """What that copy's first cell would do to a wall treatment that is valid here."""
        for region in self.case.mesh_regions:
            with suppress(FoamAgentError):
                now = last_snapshot(self.case, region)
                if now and (fault := fault_when_scaled(now, factor)):
                    return fault
        return ""


def fixes_mesh(specification: Specification) -> bool:
    """Then the answer is that mesh's. A stated time step fixes it too, since the step follows the cells."""
    return specification.source_case is not None or any(map(_holds_one_mesh, specification.requirements))


def _holds_one_mesh(stated: Requirement) -> bool:
    return (
        (isinstance(stated, Cells) and stated.bound != "at_most")
        or (isinstance(stated, Refinement) and stated.cell_size is not None)
        or (isinstance(stated, TimeControl) and stated.setting in ("step", "write_every_steps"))
    )


def for_a_copy(specification: Specification) -> Specification:
    kept = [each for each in specification.requirements if not _holds_one_mesh(each)]
    return specification.replace(requirements=kept)


def most_cells(requirements: Sequence[Requirement], budget: int) -> int:
    limits = (each for each in requirements if isinstance(each, Cells) and each.bound == "at_most")
    return min([budget, *(each.count for each in limits if each.axis is None)])


def make_copy(meshed: MeshingCase, factor: float) -> float:
    """Returns the factor that whole numbers of cells have allowed."""
    case, reason = meshed.case, f"Another level of the mesh, with cells {1 / factor:.3g} times the size"
    meshed.build()
    use_blocks(meshed)
    before, controls, stated = cell_count(case), Controls.of(case), list(meshed.requirements)
    scale_cells(meshed, factor, Reason(reason))
    if meshed.build() is None:
        raise FoamAgentError(f"The mesh could not be built. {meshed.fault}")
    reached = math.pow(cell_count(case) / before, 1 / len(refined_axes(case)))
    if meshed.findings:
        raise FoamAgentError(meshed.findings[0].message)
    settings = {each.setting for each in stated if isinstance(each, TimeControl)}
    following = [each for each in time_controls(controls, reached) if each.setting not in settings]
    meshed.changes += apply_requirements(case, [*stated, *following])
    meshed.apply(tighter_tolerances(case, _RESIDUAL) if controls.steady else ())
    meshed.apply(longest_step(case, reached))
    meshed.changes += set_up_quantities(case, stated)
    return reached
