"""Whether the time controls fit each other and the flow, before any step is taken."""

import math
from collections.abc import Iterator

import numpy as np

from foam_agent.checks.controls import EARLY_STOPS, Controls
from foam_agent.checks.findings import Finding, doubt
from foam_agent.checks.stored import Start
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.dialect import transport_file
from foam_agent.openfoam.inputs import writes_when_converged

_MOST_STEPS = 2**31 - 1
"""OpenFOAM counts steps in 32 bits. A larger write interval wraps round, and the solver divides by zero."""


def estimate_courant(case: Case, starts: list[Start]) -> float | None:
    """The largest Courant number of the first step, were each fixed boundary velocity to fill its cells."""
    controls = Controls.of(case)
    if controls.steady or not controls.step:
        return None
    rate = max((_crossing_rate(start) for start in starts), default=0.0)
    return rate * controls.step if rate else None


def _crossing_rate(start: Start) -> float:
    mesh, inside = start.mesh, start.fields["U"].internal if "U" in start.fields else None
    if not mesh or inside is None or inside.shape not in ((1, 3), (mesh.cell_count, 3)):
        return 0.0
    velocity = np.broadcast_to(inside, (mesh.cell_count, 3)).copy()
    for patch in start.patches:
        fixed = start.fixed_value("U", patch)
        if fixed is not None and fixed.shape in ((1, 3), (patch.faces, 3)) and fixed.any():
            velocity[mesh.owner[patch.span]] = fixed
    swept = np.zeros(mesh.cell_count)
    for cells in (mesh.owner, mesh.neighbour):
        fluxes = np.abs(np.einsum("ij,ij->i", velocity[cells], mesh.face_areas[: len(cells)]))
        swept += np.bincount(cells, fluxes, mesh.cell_count)
    sound = mesh.cell_volumes > 0
    return float((swept[sound] / mesh.cell_volumes[sound]).max(initial=0) / 2)


def courant_faults(case: Case, starts: list[Start]) -> Iterator[Finding]:
    """An estimate never blocks a run: the step may be the user's own choice."""
    controls, courant = Controls.of(case), estimate_courant(case, starts)
    if courant is None or controls.adaptive or not controls.step or not controls.duration:
        return
    if courant > 2:
        message = f"The time step of {controls.step:g} s gives a Courant number of about {courant:.3g}."
        yield Finding(
            code="high_courant", symptom="divergence", severity="warning", message=message, file=CONTROL_DICT
        )
    elif _stands_still(starts[0], cells := courant * controls.duration / controls.step, controls):
        message = (
            f"In this run the flow crosses {cells:.1g} of a cell (Courant number {courant:.1g}): "
            f"the domain is {_length(starts[0]):.3g} m long. If its lengths are in mm, "
            "scale the mesh by 0.001; otherwise check the velocity and the end time."
        )
        yield doubt("flow_stands_still", message, CONTROL_DICT)


def _stands_still(start: Start, cells: float, controls: Controls) -> bool:
    """A plain viscous flow that neither convection nor diffusion takes across a cell, in many steps."""
    if cells < 0.02:
        return True
    viscosity = start.case.number(transport_file(start.case, start.region), "nu")
    duration, step = controls.duration or 0, controls.step or 0
    if cells > 0.5 or duration < 50 * step or not viscosity or not start.mesh or "p_rgh" in start.fields:
        return False
    smallest = start.mesh.cell_volumes.min() / np.linalg.norm(start.mesh.face_areas, axis=1).max()
    return bool(viscosity * duration < (smallest / 2) ** 2)


def _length(start: Start) -> float:
    return max(start.mesh.facts.box.size) if start.mesh else 0


def too_many_steps(case: Case) -> Iterator[Finding]:
    controls = Controls.of(case)
    counts_steps = controls.write_control == "timeStep" and not (controls.steady or controls.adaptive)
    steps = controls.duration / controls.step if controls.duration and controls.step else 0
    if counts_steps and min(steps, controls.write_interval or 0) > _MOST_STEPS:
        message = f"A time step of {controls.step:g} s needs {steps:.2g} steps, more than OpenFOAM can count."
        yield Finding(
            code="too_many_steps", symptom="other", message=message, file=CONTROL_DICT, entry="deltaT"
        )


def control_faults(case: Case) -> Iterator[Finding]:
    controls = Controls.of(case)
    if not controls.marches or controls.duration is None:
        return
    between = controls.time_between_writes
    if controls.duration <= 0:
        message = (
            f"endTime is {controls.end:g} and startTime {controls.start:g}, so the solver would take no "
            "step: set endTime to the time that you want to reach."
        )
        yield Finding(code="no_steps", symptom="incomplete", message=message, file=CONTROL_DICT)
    elif controls.step is not None and controls.step <= 0:
        message = f"deltaT is {controls.step:g}, so time would not advance: give a positive step."
        yield Finding(code="no_steps", symptom="incomplete", message=message, file=CONTROL_DICT)
    elif (stop := case.get(CONTROL_DICT, "stopAt")) in EARLY_STOPS:
        message = f"stopAt is {stop}, so the solver would stop before its end time."
        yield Finding(code="ended_early", symptom="incomplete", message=message, file=CONTROL_DICT)
    elif between and not _writes_at_end(case, controls.duration / between):
        none = between > controls.duration
        converges = controls.steady and writes_when_converged(case)
        yield Finding(
            code="final_time_unwritten",
            symptom="incomplete",
            severity="error" if none and not converges else "warning",
            message=f"Results are written every {between:g}, so the end at {controls.end:g} would not be.",
            file=CONTROL_DICT,
        )


def _writes_at_end(case: Case, writes: float) -> bool:
    functions = case.get(CONTROL_DICT, "functions") or ""
    on_end = "writeObjects" in functions and "onEnd" in functions
    return on_end or (writes > 0.5 and math.isclose(writes, round(writes), abs_tol=1e-3))
