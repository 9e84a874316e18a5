"""The end time, time step and write interval that the user left open, fitted to the changed flow."""

import math
from dataclasses import dataclass

import numpy as np

from foam_agent.build.tutorial.baseline import Baseline, measure
from foam_agent.build.tutorial.editor import Editor
from foam_agent.build.tutorial.time_controls import divides, is_adaptive, set_write_period
from foam_agent.openfoam.case import CONTROL_DICT, SET_FIELDS_DICT, SOLUTION
from foam_agent.openfoam.changes import assumed
from foam_agent.openfoam.closures import TURBULENCE_FILES
from foam_agent.openfoam.inputs import is_steady
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.scales import case_scales
from foam_agent.openfoam.values import significant
from foam_agent.problem.requirements import TimeControl

_ROUND_NUMBERS = (1, 2, 2.5, 4, 5, 10)
_SAFE_COURANT = 0.5
_LARGEST_DIFFUSION_NUMBER = 10
# A wall-driven flow in a closed box forgets its start at a rate of about 50 nu / L^2.
_SETTLING_DIFFUSION_TIMES = 0.15
_MOST_TURNOVERS = 100
_FEWEST_STEPS = 20
_MANY_STEPS = 2000
_MOST_WRITES = 100
_NOTICEABLE = 1.05


@dataclass(frozen=True)
class Comparison:
    old: Baseline
    new: Baseline
    mesh: PolyMesh

    @property
    def same_recipe(self) -> bool:
        return self.old.mesh_steps == self.new.mesh_steps

    @property
    def lengths(self) -> tuple[float, float]:
        """The domain's greatest size, before and after."""
        facts = self.mesh.facts
        old, new, built = (
            size and max(size[axis] for axis in facts.solved_axes or (0,))
            for size in (self.old.size, self.new.size if self.same_recipe else None, facts.box.size)
        )
        now = built or 1.0
        return (old * now / (new or now) if old else now), now

    @property
    def refinement(self) -> float | None:
        """How many times smaller the cells are; None if the two meshes cannot be compared."""
        old, new = self.old, self.new
        if not self.same_recipe or old.blocks == new.blocks:
            return 1.0 if self.same_recipe else None
        if not (old.size and new.size and old.cells and new.cells and all((*old.cells, *new.size))):
            return None
        axes = self.mesh.facts.solved_axes or (0,)
        return max(new.cells[axis] / old.cells[axis] * old.size[axis] / new.size[axis] for axis in axes)

    @property
    def smallest_cell(self) -> float:
        """Twice the volume over the area of the faces that flow can cross, which is less than its width."""
        mesh = self.mesh
        areas = np.abs(mesh.face_areas)[:, list(mesh.facts.solved_axes or (0,))]
        return float(np.min(2 * mesh.cell_volumes / mesh.sum_over_cells(np.linalg.norm(areas, axis=1))))

    @property
    def slowing(self) -> float:
        """How many times longer the flow's own time scale is."""
        if bool(self.old.driving_speed(1)) != bool(self.new.driving_speed(1)):
            return 1.0
        old, new = self.old.time_scale(self.lengths[0]), self.new.time_scale(self.lengths[1])
        return new / old if old and new else 1.0


def follow_time(editor: Editor, old: Baseline) -> None:
    mesh = next(filter(None, map(editor.mesh, ["", *editor.case.regions])), None)
    if mesh and not is_steady(editor.case):
        _follow_end(editor, Comparison(old, measure(editor), mesh))
        _follow_step(editor, Comparison(old, measure(editor), mesh))
    _follow_writes(editor, old, measure(editor))


def _follow_end(editor: Editor, change: Comparison) -> None:
    old, new = change.old, change.new
    if not old.duration or editor.is_fixed(CONTROL_DICT, "endTime"):
        return
    duration, why = old.duration, ""
    if _noticeable(change.slowing):
        duration, why = duration * change.slowing, "the end time scales with the flow's own time scale"
    thinner = _noticeable(new.diffusivity / old.diffusivity) if old.diffusivity else False
    moved = why or thinner or _noticeable(change.lengths[1] / change.lengths[0])
    if moved and (settling := _settling_time(editor)) > duration:
        duration, why = settling, "the end time is long enough for the flow to settle"
    if why:
        start = editor.number(CONTROL_DICT, "startTime") or 0
        editor.set(CONTROL_DICT, "endTime", start + significant(duration, 2), assumed(why))


def _settling_time(editor: Editor) -> float:
    """For a laminar flow of one fluid that is driven by a wall or fed by an inlet; else 0."""
    scales = case_scales(editor.case)
    laminar = all(editor.get(file, "simulationType") in (None, "laminar") for file in TURBULENCE_FILES)
    if not (scales and laminar and scales.viscosity and scales.time_scale) or scales.sound_speed:
        return 0
    if scales.drive not in ("moving_wall", "inlet") or editor.case.has(SET_FIELDS_DICT):
        return 0
    # A stream flushes its start out within a few passes.
    passes = _MOST_TURNOVERS if scales.drive == "moving_wall" else 3
    return min(_SETTLING_DIFFUSION_TIMES * scales.length**2 / scales.viscosity, passes * scales.time_scale)


def _follow_step(editor: Editor, change: Comparison) -> None:
    old, new = change.old, change.new
    if not (old.step and old.duration and new.duration) or editor.is_fixed(CONTROL_DICT, "deltaT"):
        return
    step, why = _stable_step(editor, change, old.step), "the time step keeps the Courant number in bounds"
    has_fewer_steps = new.duration / step < old.duration / old.step
    if new.duration < min(old.duration, _FEWEST_STEPS * step) and has_fewer_steps:
        step, why = new.duration / _FEWEST_STEPS, "the time step resolves the shorter run"
    many = new.duration / old.step > max(_MANY_STEPS, 5 * old.duration / old.step)
    if step > old.step and (not many or is_adaptive(editor)):
        step = old.step
    step = _round_down(step) if step != old.step else step
    stated_period = new.write_period if _has(editor, "write_interval") else None
    span = stated_period if stated_period and divides(stated_period, new.duration) else new.duration
    changed = step != old.step or new.duration != old.duration or stated_period
    if changed and not is_adaptive(editor) and not divides(step, span):
        step, why = span / math.ceil(span / step), f"{why} and ends on a written time"
    editor.set(CONTROL_DICT, "deltaT", step, assumed(why))


def _stable_step(editor: Editor, change: Comparison, step: float) -> float:
    """The step that has the template's Courant number, or a safe one where the template had room to spare."""
    old, new, refinement = change.old, change.new, change.refinement
    was, now = old.driving_speed(change.lengths[0]), new.driving_speed(change.lengths[1])
    unit = change.smallest_cell / now if now else math.inf
    limits = [stated.value for stated in editor.stated(TimeControl) if stated.setting == "max_courant"]
    if refinement is None or (now and not was):
        allowed = min(step * max(1, change.slowing), unit)
    else:
        strain = refinement * (now / was if was and now else 1)
        allowed = step / strain if _noticeable(strain) else step
        if now and allowed < step:
            allowed = min(step, max(allowed, _SAFE_COURANT * unit))
    if "PISO" in editor.tree(SOLUTION) and new.diffusivity:
        # With one pass of the momentum equation a step, PISO fails where viscosity spreads over many cells.
        viscous = _LARGEST_DIFFUSION_NUMBER * change.smallest_cell**2 * 4 / new.diffusivity
        as_before = step * old.diffusivity / new.diffusivity / refinement**2 if refinement else 0
        allowed = min(allowed, max(viscous, as_before))
    return min(allowed, limits[0] * unit) if limits and not is_adaptive(editor) else allowed


def _follow_writes(editor: Editor, old: Baseline, new: Baseline) -> None:
    if not (new.duration and new.step and new.write_period and old.duration and old.write_period):
        return
    adaptive = is_adaptive(editor)
    if editor.is_fixed(CONTROL_DICT, "writeInterval"):
        counts_steps = editor.get(CONTROL_DICT, "writeControl") == "timeStep"
        # An interval that was stated in seconds is still written as a count of the old steps.
        stated = (each.value for each in editor.stated(TimeControl) if each.setting == "write_interval")
        if (adaptive and counts_steps) or not divides(next(stated, new.write_period), new.duration):
            _write_at_end(editor)
        return
    if (new.duration, new.step) == (old.duration, old.step) and not editor.is_fixed(
        CONTROL_DICT, "adjustTimeStep"
    ):
        return
    period = old.write_period
    as_before = max(1, round(old.duration / period))
    if not editor.is_fixed(CONTROL_DICT, "endTime") or new.duration / period > max(_MOST_WRITES, as_before):
        period = new.duration / as_before
    writes = max(1, round(new.duration / period))
    counts = range(1, 2 * writes + 1)
    if not adaptive and divides(new.step, new.duration):
        even = [count for count in counts if round(new.duration / new.step) % count == 0]
    elif new.duration == old.duration:
        even = [writes]
    else:
        even = [count for count in counts if _is_round(new.duration / count)]
    writes = min(even, key=lambda count: abs(math.log(count / writes)), default=writes)
    set_write_period(editor, new.duration / writes, assumed("the write interval ends on the final time"))


def _write_at_end(editor: Editor) -> None:
    if editor.case.installation.fork == "com":
        entries = 'type writeObjects; libs ("libutilityFunctionObjects.so"); objects (".*");'
        text = f"{{ {entries} writeOption autoWrite; writeControl onEnd; }}"
        reason = assumed("the final time is written too, which the stated interval would miss")
        editor.set(CONTROL_DICT, "functions/finalTime", text, reason)


def _has(editor: Editor, setting: str) -> bool:
    return any(stated.setting == setting for stated in editor.stated(TimeControl))


def _noticeable(ratio: float) -> bool:
    return not 1 / _NOTICEABLE < ratio < _NOTICEABLE


def _is_round(value: float) -> bool:
    return math.isclose(value, significant(value, 3), rel_tol=1e-9)


def _round_down(value: float) -> float:
    power = 10.0 ** math.floor(math.log10(value))
    return significant(max(n for n in _ROUND_NUMBERS if n * power <= value * (1 + 1e-9)) * power, 3)
