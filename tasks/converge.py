"""After each level of the mesh: the bands so far, and whether to stop, to refine or to start again."""

from collections.abc import Sequence

from foam_agent.answers.compiled.stopping import final_state
from foam_agent.answers.display_units import Units
from foam_agent.answers.measuring import write_table
from foam_agent.answers.sequence import (
    Level,
    NextLevel,
    band_doubts,
    next_level,
    open_answers,
    with_bands,
    without_estimate,
)
from foam_agent.answers.uncertainty import LEAST_LEVELS
from foam_agent.build.compiler.observing import observe, why_start_again
from foam_agent.checks.findings import Finding
from foam_agent.problem.model import DEFAULT_ACCURACY
from foam_agent.report.account import answers_line
from foam_agent.runs.levels import solved_level
from foam_agent.runs.values import (
    Assessment,
    Recipe,
    Refinement,
    Reviewed,
    Sequenced,
    Specification,
    level_folder,
)
from foam_agent.studies.copies import fixes_mesh
from foam_agent.tasks.compiler import setup_of, with_regime
from foam_agent.tasks.progress import announce
from foam_agent.tasks.run import Run, agent_step

_MOST_FRESH_STARTS = 3
_OWN_CODES = ("band_too_wide", "answer_diverges", "order_lowered", "band_y_plus")


@agent_step
def converge(run: Run, reviewed: Reviewed, sequence: Sequenced) -> Refinement:
    specification = reviewed.specification
    assert specification.problem
    if specification.asks_answer and specification.briefing and specification.briefing.amendments:
        return without_bands(run, reviewed, sequence, "other meshes would not have the edits to this case")
    if sequence.fresh_starts < _MOST_FRESH_STARTS and (again := _started_again(run, reviewed, sequence)):
        return again
    level = reviewed.level(sequence.number)
    levels, problem = (*sequence.levels, level), specification.problem
    is_fixed = bool(problem.mesh.cells or problem.mesh.size)
    # A coarse mesh may miss an oscillation or a bubble that a finer one shows.
    is_missing = len(levels) < LEAST_LEVELS and any(name not in level.quantities for name in problem.answers)
    if specification.asks_answer:
        announce_level(run, levels)
    if not (specification.asks_answer and (is_missing or open_answers(levels, problem.accuracy))):
        return concluded(run, reviewed, sequence, "")
    if is_fixed and len(levels) == LEAST_LEVELS:
        return concluded(
            run, reviewed, sequence, "The problem fixes the mesh. Leave that out, or ask for more cells."
        )
    setup = setup_of(run, specification)
    if setup.geometry.is_meshed:
        return without_bands(run, reviewed, sequence, "your own mesh cannot be refined")
    most_cells, dimensions = (
        problem.mesh.max_cells or run.settings.max_cells,
        3 if problem.dimensions == "3d" else 2,
    )
    finer = next_level(levels, dimensions, most_cells, steady=setup.regime.steady, is_fixed=is_fixed)
    if not (is_fixed or sequence.may_exceed) and (limit := limit_met(run, levels, finer, most_cells)):
        return concluded(run, reviewed, sequence.replace(declined=finer), f"{limit} {finer.resumption}")
    following = _following(sequence, finer.factor, is_last_needed=len(levels) >= LEAST_LEVELS - 1)
    return Refinement(
        specification, following, sequence.replace(levels=levels, declined=None, may_exceed=False).moved_on()
    )


def answered_by(run: Run, last: Reviewed | None, sequence: Sequenced, why_no_finer: str) -> Refinement:
    """Ends on the finest level, or on a tutorial's own if its user fixed that. A failed `last` is None."""
    solved = {level.number: solved_level(run.folder, level) for level in sequence.levels}
    levels = [*sequence.levels, *([last.level(sequence.number)] if last else [])]
    solved |= {sequence.number: last} if last else {}
    own = next((level for level in levels if solved[level.number].recipe.factor is None), None)
    is_fixed = own is not None and fixes_mesh(solved[own.number].specification)
    answering = own if own and is_fixed else max(levels, key=lambda level: level.factor)
    others = sequence.replace(levels=[level for level in levels if level is not answering])
    step = concluded(run, solved[answering.number], others, why_no_finer)
    return step if answering.number == sequence.number else step.restoring(answering.number)


def concluded(run: Run, reviewed: Reviewed, sequence: Sequenced, why_no_finer: str) -> Refinement:
    """`reviewed` gives the answers, and the other levels their bands."""
    specification, recipe, assessment = reviewed.specification, reviewed.recipe, reviewed.assessment
    own, quantities = reviewed.level(sequence.number), assessment.quantities
    findings = [finding for finding in assessment.findings if finding.code not in _OWN_CODES]
    if specification.asks_answer:
        levels = (*sequence.levels, own)
        quantities = with_bands(levels, own)
        findings += band_doubts(levels, accuracy_of(run, specification), why_no_finer, own)
    write_table(quantities, run.folder.root)
    findings += _lowered_order(recipe) if specification.problem else []
    final: Assessment = assessment.replace(quantities=quantities, findings=findings)
    return Refinement(specification, recipe, sequence.replace(may_exceed=False), final)


def without_bands(run: Run, reviewed: Reviewed, sequence: Sequenced, why: str) -> Refinement:
    """Where one mesh is all there can be. That is a doubt only for a user who has asked for an accuracy."""
    specification, assessment = reviewed.specification, reviewed.assessment
    quantities = without_estimate(assessment.quantities, why)
    write_table(quantities, run.folder.root)
    is_asked = run.settings.accuracy or accuracy_of(run, specification) != DEFAULT_ACCURACY
    finding = Finding(
        code="no_mesh_estimate",
        symptom="incomplete",
        severity="doubt" if is_asked or specification.accuracy else "warning",
        message=f"The answers have no mesh estimate, since {why}.",
    )
    findings = [each for each in assessment.findings if each.code != finding.code]
    findings += _lowered_order(reviewed.recipe) if specification.problem else []
    final: Assessment = assessment.replace(quantities=quantities, findings=[*findings, finding])
    return Refinement(specification, reviewed.recipe, sequence, final)


def accuracy_of(run: Run, specification: Specification) -> float:
    if specification.problem:
        return specification.problem.accuracy
    return run.settings.accuracy or specification.accuracy or DEFAULT_ACCURACY


def _started_again(run: Run, reviewed: Reviewed, sequence: Sequenced) -> Refinement | None:
    """The level that was just solved then serves only as the start of the next."""
    specification, recipe = reviewed.specification, reviewed.recipe
    setup, again = (
        setup_of(run, specification),
        sequence.replace(fresh_starts=sequence.fresh_starts + 1).moved_on(),
    )
    if _lowered_order(recipe):
        announce(
            "Converge", "A repair lowered the order of a scheme, so this level is solved again without it."
        )
        return Refinement(specification, _following(sequence, recipe.factor, recipe.is_last_needed), again)
    observed = specification.observed if sequence.levels else observe(setup, run.case, specification.observed)
    if setup.regime.steady and final_state(setup, run.case) == "oscillating":
        observed = observed.model_copy(
            update={"is_damped" if setup.regime.can_be_damped else "oscillates": True}
        )
    if not (why := why_start_again(setup, observed)):
        return None
    announce("Converge", f"{why}. Starting again.")
    factor = sequence.levels[0].factor if sequence.levels else recipe.factor
    specification = with_regime(run, specification.replace(observed=observed))
    following = _following(sequence, factor, False)
    if setup_of(run, specification).regime.physics != setup.regime.physics:
        # The fields of other equations mean other things.
        following = following.replace(start_from=None)
    return Refinement(specification, following, again.replace(levels=()))


def _following(sequence: Sequenced, factor: float | None, is_last_needed: bool) -> Recipe:
    start = level_folder(sequence.number) / "case"
    return Recipe(factor=factor, start_from=start, is_last_needed=is_last_needed)


def _lowered_order(recipe: Recipe) -> list[Finding]:
    for edit in recipe.edits:
        is_lower = any(word in (getattr(edit, "value", None) or "").split() for word in ("upwind", "Euler"))
        if edit.file.endswith("fvSchemes") and is_lower and edit.basis != "requested":
            message = (
                "The solve was stable only with a first-order scheme, which smears the flow. Check the mesh."
            )
            return [Finding(code="order_lowered", symptom="physics", severity="doubt", message=message)]
    return []


def limit_met(run: Run, levels: Sequence[Level], finer: NextLevel, most_cells: int) -> str:
    if finer.cells > most_cells:
        return f"A finer mesh would pass the budget of {most_cells:,} cells."
    if sum(level.seconds for level in levels) + finer.seconds > run.settings.time_limit:
        return f"A finer mesh would pass the time limit of {run.settings.time_limit:g} s."
    return ""


def announce_level(run: Run, levels: Sequence[Level]) -> None:
    shown = answers_line(with_bands(levels, levels[-1]).values(), Units(run.folder.load().units))
    announce(f"Level {len(levels)}", f"{levels[-1].cells:,} cells. {shown}")
