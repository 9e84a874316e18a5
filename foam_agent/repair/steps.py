"""Mending the mesh's description and the steps of Allrun."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from foam_agent.checks.findings import Finding
from foam_agent.checks.scripts import divisions_entry
from foam_agent.execution.parallel import DECOMPOSITION
from foam_agent.openfoam import values
from foam_agent.openfoam.blocks import BLOCK_MESH_DICT
from foam_agent.openfoam.case import CONTROL_DICT
from foam_agent.openfoam.changes import Edit, NewFile, Reason, guessed
from foam_agent.openfoam.inputs import in_region, is_steady
from foam_agent.openfoam.script import STAGES, Script, Step
from foam_agent.openfoam.staging import concerns_mesh, inferred_steps, makes_mesh, split_preparation
from foam_agent.repair.situation import Fixes, Situation, is_variant, nearest


def retype_patch(situation: Situation, finding: Finding) -> Fixes:
    """Where the mesh is described if that can be edited, and otherwise after it has been built."""
    case, name, kind = situation.case, finding.subject or "", finding.choices[0]
    region, script = situation.start_of(finding.file).region, Script.of(case) or Script()
    reason, file = f"The patch '{name}' must be of type {kind}", in_region("system", region, "blockMeshDict")
    if case.has(file) and any(step.application == "blockMesh" for step in script.mesh):
        if case.dictionary(file).find(f"boundary/{name}"):
            yield [Edit(file=file, entry=f"boundary/{name}/type", value=kind, reason=reason)]
        text = re.sub(rf"\bpatch(\s+{re.escape(name)}\s*\()", rf"{kind}\1", case.text(file))
        yield [NewFile(file=file, text=text, reason=reason)]
    arguments = (finding.file or "", "-entry", f"entry0/{name}/type", "-set", kind)
    steps = (*script.mesh, Step(application="foamDictionary", arguments=arguments))
    yield [script.model_copy(update={"mesh": steps}).as_change(reason)]


def turn_block_outside_out(situation: Situation, finding: Finding) -> Fixes:
    """Swapping a block's two ends reverses its handedness and keeps its cells along each direction."""
    if not situation.case.has(BLOCK_MESH_DICT):
        return
    dictionary = situation.case.dictionary(BLOCK_MESH_DICT)
    blocks = dictionary.keys("blocks")
    for block in blocks:
        corners = (dictionary.get(f"blocks/{block}/vertices") or "").strip("()").split()
        if len(corners) == 8 and (len(blocks) == 1 or f"({' '.join(corners)})" in finding.message):
            value = f"({' '.join(corners[4:] + corners[:4])})"
            reason = f"Block {block} is inside out"
            yield [Edit(file=BLOCK_MESH_DICT, entry=f"blocks/{block}/vertices", value=value, reason=reason)]


def agree_on_subdomains(situation: Situation, _: Finding) -> Fixes:
    """The number of subdomains is the number of cores, so it is the divisions that give way."""
    ranks, entry = situation.case.number(DECOMPOSITION, "numberOfSubdomains"), divisions_entry(situation.case)
    if not ranks or not entry:
        return
    old = [max(count, 1) for count in values.numbers(situation.case.get(DECOMPOSITION, entry))[:3]] or [1]
    axes = [axis for axis, count in enumerate(old) if count > 1] or [0]
    divisions, left, factor = [1, 1, 1], int(ranks), 2
    while left > 1:
        if left % factor:
            factor += 1
        else:
            divisions[min(axes, key=lambda axis: divisions[axis] / old[axis])] *= factor
            left //= factor
    reason = f"The divisions must make {ranks:g} subdomains"
    yield [Edit(file=DECOMPOSITION, entry=entry, value=values.to_text(divisions), reason=reason)]


def decompose_afresh(situation: Situation, _: Finding) -> Fixes:
    def forced(step: Step) -> Step:
        again = step.application == "decomposePar" and not {"-force", "-fields"} & set(step.arguments)
        return step.model_copy(update={"arguments": (*step.arguments, "-force")}) if again else step

    if script := Script.of(situation.case):
        yield [_with_steps(script, forced).as_change("An earlier decomposition is in the way")]


def installed_application(situation: Situation, finding: Finding) -> Fixes:
    case, wrong = situation.case, finding.subject or ""
    if not (script := Script.of(case)):
        return
    solving = wrong == case.solver or any(step.application == wrong for step in script.solve)
    named = [case.solver] if solving and case.solver and case.installation.which(case.solver) else []
    slip = nearest(wrong, situation.knowledge.statistics.applications)
    template = [situation.context.tutorial.solver] if solving and situation.context.tutorial else []
    for right in filter(None, [slip, *named, *template, *(_solver_by_files(situation) if solving else [])]):
        is_guess = is_variant(wrong, right) if right == slip else right not in named
        reason = (guessed if is_guess else Reason)(f"{wrong} is not installed, so {right} runs")
        application = (
            [Edit(file=CONTROL_DICT, entry="application", value=right, reason=reason)] if solving else []
        )
        yield [_with_steps(script, partial(_renamed, wrong, right)).as_change(reason), *application]


def _renamed(wrong: str, right: str, step: Step) -> Step:
    """Only the Foundation's modular solver takes `-solver`."""
    arguments = () if "-solver" in step.arguments else step.arguments
    renamed = step.model_copy(update={"application": right, "arguments": arguments})
    return renamed if step.application == wrong else step


def _with_steps(script: Script, change: Callable[[Step], Step]) -> Script:
    return Script(**{stage: tuple(map(change, script.steps(stage))) for stage in STAGES})


def _solvers_of_like_cases(situation: Situation) -> Counter[str]:
    """The solvers of the tutorials with just these fields and properties."""

    def telling(files: Iterable[str]) -> set[str]:
        names = (file.replace("0.orig/", "0/").removesuffix(".orig") for file in files)
        return {name for name in names if name.startswith("0/") or name.endswith("Properties")}

    own, steady = telling(situation.case.files()), is_steady(situation.case)
    tutorials = situation.knowledge.tutorials
    return Counter(one.solver for one in tutorials if one.steady == steady and telling(one.files) == own)


def _solver_by_files(situation: Situation) -> list[str]:
    """One, if nearly all like cases have the same."""
    ranked = _solvers_of_like_cases(situation).most_common(2)
    return [ranked[0][0]] if ranked and (len(ranked) == 1 or ranked[0][1] >= 3 * ranked[1][1]) else []


def name_solver(situation: Situation, _: Finding) -> Fixes:
    script = Script.of(situation.case) or Script()
    for solver in _solver_by_files(situation):
        reason = guessed(f"the solver is {solver}, as in the tutorials with these fields and properties")
        yield [
            script.model_copy(update={"solve": (Step(application=solver),)}).as_change(reason),
            Edit(file=CONTROL_DICT, entry="application", value=solver, reason=reason),
        ]


def start_own_solver(situation: Situation, finding: Finding) -> Fixes:
    """Allrun and controlDict disagree, and the case's files side with controlDict."""
    script, solver = Script.of(situation.case), situation.case.solver or ""
    solvers = _solvers_of_like_cases(situation)
    if script and finding.subject and solver in solvers and finding.subject not in solvers:
        yield [script.with_solver(finding.subject, solver).as_change(f"The case is set up for {solver}")]


def mesh_first(situation: Situation, _: Finding) -> Fixes:
    """A script that runs its mesher too late, or not at all."""
    case, script = situation.case, Script.of(situation.case) or Script()
    steps = [*script.mesh, *script.initialise]
    names = {step.application for step in steps}
    called_for = (step for step in inferred_steps(case, has_mesh=False) if step.application not in names)
    if meshers := list(filter(makes_mesh, steps)) or list(filter(concerns_mesh, called_for)):
        mesh, initialise = split_preparation(
            [*meshers, *(step for step in steps if step not in meshers)], case
        )
        ordered = script.model_copy(update={"mesh": mesh, "initialise": initialise})
        yield [ordered.as_change(f"{meshers[0].application} must run first")]


def restore_patch(situation: Situation, finding: Finding) -> Fixes:
    """The faces that no patch lists are those of the one patch that the fields know and the mesh lacks."""
    start, file = situation.start_of(finding.file), finding.file or ""
    orphans = {tuple(start.orphans(name)) for name in start.fields} - {()}
    unnamed = start.mesh.facts.patch(finding.subject or "") if start.mesh else None
    if not start.mesh or not unnamed or len(orphans) != 1 or len(names := orphans.pop()) != 1:
        return
    # So many faces hold the front and back of a 2D mesh too.
    if unnamed.faces >= 2 * start.mesh.cell_count or "U" not in start.fields or not situation.case.has(file):
        return
    velocity = start.conditions("U").get(names[0])
    entries = velocity if isinstance(velocity, dict) else {}
    through = values.numbers(str(entries.get("value"))) if entries.get("type") == "fixedValue" else []
    is_wall = entries.get("type") == "noSlip" or (
        len(through) == 3 and abs(np.dot(through, unnamed.normal)) < 1e-12
    )
    value = f"{{ name {names[0]}; type {'wall' if is_wall else 'patch'}; }}"
    reason = f"The faces that no patch lists are those of '{names[0]}', which the fields have"
    yield [Edit(file=file, entry="defaultPatch", value=value, reason=reason)]


def run_set_fields(situation: Situation, finding: Finding) -> Fixes:
    script, region = Script.of(situation.case), situation.start_of(finding.file).region
    if not script or not (finding.file or "").endswith("setFieldsDict"):
        return
    if not any(step.application == "setFields" for step in script.initialise):
        step = Step(application="setFields", arguments=("-region", region) if region else ())
        yield [script.initialising_with(step).as_change("setFields was never run")]
