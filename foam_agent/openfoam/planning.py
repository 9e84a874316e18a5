"""How an existing case is to be run: by its script, its parent's or its dictionaries. Nothing is written."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from foam_agent.openfoam.borrowing import neighbours_named
from foam_agent.openfoam.case import CONTROL_DICT, Case, existing
from foam_agent.openfoam.recording import APPLICATION, UNKNOWN, Call, record_calls
from foam_agent.openfoam.script import RESTORE_FIELDS, Script, Step
from foam_agent.openfoam.staging import inferred_steps
from foam_agent.openfoam.syntax import without_comments
from foam_agent.openfoam.translation import NotPlainError, Translation

ORIGINAL = "Allrun.original"
NO_SOLVER = "it runs no solver"
OTHER_RESULTS = "it starts from another case's results"

_SOLVER = re.compile(r"(?!para|potential|\w+ToFoam$)\w+Foam|foam(Multi)?Run")
_ONLY_SHOWS = re.compile(r"check(Fa)?Mesh|patchSummary|foamTo\w+|foam\w+ToFluent|surfaceCheck|\./plot\w*")


@dataclass
class Plan:
    translation: Translation
    """Its steps are those before the solver."""
    solve: list[Step]
    post: list[Step] = field(default_factory=list)
    restores_fields: bool = False
    """Whether the case's own script takes its fields from `0.orig`."""
    obstacle: str = ""
    """Why these steps are not what the case's author meant, if they are not."""
    notes: list[str] = field(default_factory=list)


def has_mesh(case: Case) -> bool:
    return any(case.has(f"constant/{region}/polyMesh/points") for region in (".", *case.regions))


def plan_own_case(source: Case) -> Plan:
    """Everything that the script does is kept: as steps if all of it can be, else as the script itself."""
    if (ours := Script.of(source)) is not None:
        translation = Translation(source, steps=[*ours.mesh, *ours.initialise])
        return Plan(translation, list(ours.solve), list(ours.post), restores_fields=True)
    if (script := existing(source.root / "Allrun")) is None:
        return _inferred(source, "It has no Allrun, so its steps follow from its dictionaries.")
    calls = _named(record_calls(script, source.installation), source)
    solving = _solver_positions(calls, source)
    first, last = (solving[0], solving[-1] + 1) if solving else (len(calls), len(calls))
    try:
        before = _translate(calls[:first], Translation(source))
        _refuse_late_tests(calls, before)
        solve, post = (_later_steps(part, source) for part in (calls[first:last], calls[last:]))
    except NotPlainError as error:
        return _verbatim(source, calls, error.call)
    plan = Plan(before, solve or _default_solve(source), post, _restores_fields(calls, before))
    if any("-parallel" in call.words or call.name == "decomposePar" for call in calls):
        plan.notes.append("Its parallel steps run on one core, unless more cores are asked for.")
    return plan


def plan_tutorial(source: Case) -> Plan:
    """What leads up to the first run of the solver, and that run. What follows only shows or compares."""
    parts = neighbours_named(source)
    calls = _tutorial_calls(source, parts)
    parts = neighbours_named(source, [word for call in calls for word in call.words])
    if parts and not any(call.folder in parts for call in calls):
        calls = _tutorial_calls(source, parts)
    calls = [call for call in calls if call.folder in (source.root, *parts)]
    if not any(call.folder == source.root for call in calls):
        return _inferred(source, "", OTHER_RESULTS if parts else "")
    solving = _solver_positions(calls, source)
    before = [
        call for call in calls[: solving[0] if solving else None] if not _ONLY_SHOWS.fullmatch(call.name)
    ]
    if any(_uses_results(call, source) for call in before):
        return _inferred(source, "", OTHER_RESULTS)
    notes = []
    if solving[1:]:
        notes.append(
            "The tutorial runs its solver more than once; this case runs it once, as its files stand."
        )
        before = [call for call in before if call.name != "foamDictionary"]
    try:
        translation = _translate(before, Translation(source, parts))
        solve = _later_steps([calls[index] for index in solving[:1]], source)
    except NotPlainError as error:
        return _verbatim(source, calls, error.call)
    obstacle = "" if solve else NO_SOLVER
    restores = _restores_fields(before, translation)
    return Plan(translation, solve or _default_solve(source), [], restores, obstacle, notes)


def _tutorial_calls(source: Case, parts: tuple[Path, ...]) -> list[Call]:
    """The parent's script is the one that counts where the case has none, or builds on its neighbours."""
    own = existing(source.root / "Allrun") or existing(source.root / "Allrun-parallel")
    parent = existing(source.root.parent / "Allrun")
    if parent and (parts or not own):
        calls = record_calls(parent, source.installation)
        here = {call.name for call in calls if call.folder == source.root}
        if here and "foamRunTutorials" not in here:
            return _named(calls, source)
    return _named(record_calls(own, source.installation), source) if own else []


def _named(calls: list[Call], source: Case) -> list[Call]:
    def named(call: Call) -> Call:
        solver = _solver(Case(call.folder, source.installation)) or UNKNOWN
        return replace(call, words=tuple(word.replace(APPLICATION, solver) for word in call.words))

    return [named(call) if APPLICATION in " ".join(call.words) else call for call in calls]


def _solver_positions(calls: list[Call], source: Case) -> list[int]:
    runs = {
        index: call.name
        for index, call in enumerate(calls)
        if call.folder == source.root and not {"-postProcess", "-dry-run", "-dry-run-write"} & set(call.words)
    }
    solver = _solver(source)
    named = [index for index, name in runs.items() if name == solver]
    return named or [index for index, name in runs.items() if _SOLVER.fullmatch(name)]


def _uses_results(call: Call, source: Case) -> bool:
    if call.folder != source.root:
        return _SOLVER.fullmatch(call.name) is not None
    return call.name.startswith("mapFields")


def _translate(calls: list[Call], empty: Translation, verbatim: tuple[str, ...] = ()) -> Translation:
    """A second script that is more than a list of applications becomes one step."""
    translation = Translation(empty.source, empty.parts)
    for call in calls:
        if call.within not in verbatim:
            try:
                translation.add(call)
            except NotPlainError:
                if not _can_stand_alone(call.within, calls, empty.source):
                    raise
                return _translate(calls, empty, (*verbatim, call.within))
        elif (step := Step(application=call.within)) not in translation.steps:
            translation.steps.append(step)
    return translation


def _can_stand_alone(script: str, calls: list[Call], source: Case) -> bool:
    own = [call for call in calls if call.within == script]
    at_top = re.fullmatch(r"\./[^/]+", script) is not None
    return at_top and source.has(script) and not any(_leaves(call, source) for call in own)


def _leaves(call: Call, source: Case) -> bool:
    """Whether the call reaches beside the case. It may read the installation, wherever the case is."""
    inside = Translation(source)
    paths = [word for word in (".", *call.words) if word.startswith((".", str(source.root.parent)))]
    shared = str(source.installation.tutorials / "resources")
    return any(inside.place(call, word) is None and not word.startswith(shared) for word in paths)


def _later_steps(calls: list[Call], source: Case) -> list[Step]:
    """From the solver on, a change to an input cannot be made ahead of time."""
    translation = Translation(source, steps=[Step(application="solver")])
    for call in calls:
        if call.name in ("mkdir", "gunzip") and not call.output:
            translation.steps.append(Step(application=call.name, arguments=_repeatable(call)))
            continue
        translation.add(call)
        if translation.set_up or call.name == RESTORE_FIELDS:
            raise NotPlainError(call)
    return translation.steps[1:]


def _repeatable(call: Call) -> tuple[str, ...]:
    if any(word.startswith(("/", "..")) for word in call.words):
        raise NotPlainError(call)
    return ("-p" if call.name == "mkdir" else "-f", *call.words[1:])


def _refuse_late_tests(calls: list[Call], before: Translation) -> None:
    """The recording had no results, so a test for a file, once a program has run, may have gone wrong."""
    programs = {step.application for step in before.steps} - {RESTORE_FIELDS} | {_solver(before.source)}
    begun = False
    for call in calls:
        begun |= call.name in programs
        is_within_a_step = any(step.application == call.within for step in before.steps)
        if begun and call.name == "test" and not is_within_a_step:
            raise NotPlainError(call)


def _restores_fields(calls: list[Call], translation: Translation) -> bool:
    steps = (step.application for step in translation.steps)
    return RESTORE_FIELDS in (*steps, *(call.name for call in calls))


def _default_solve(source: Case) -> list[Step]:
    return [Step(application=solver)] if (solver := _solver(source)) else []


def _solver(case: Case) -> str | None:
    """By pattern first, so that a `controlDict` with a syntax error can still be taken in for repair."""
    text = without_comments(case.text(CONTROL_DICT)) if case.has(CONTROL_DICT) else ""
    named = re.findall(r"^\s*application\s+(\w+)", text, re.MULTILINE)
    return named[-1] if named else case.solver


def _inferred(source: Case, note: str, obstacle: str = "") -> Plan:
    meshed = has_mesh(source)
    notes = [note, "Its mesh is kept as it is." * meshed] if note else []
    translation = Translation(source, steps=inferred_steps(source, has_mesh=meshed))
    return Plan(translation, _default_solve(source), obstacle=obstacle, notes=list(filter(None, notes)))


def _verbatim(source: Case, calls: list[Call], cause: Call) -> Plan:
    command = " ".join(word for word in cause.words[:3] if word != UNKNOWN and "/" not in word[:1])
    if existing(source.root / "Allrun") is None or any(_leaves(call, source) for call in calls):
        return _inferred(source, "", f"its script works on files outside the case (at `{command}`)")
    reason = f"its script is more than a list of applications (at `{command}`)"
    solve = [Step(application=f"./{ORIGINAL}")]
    restores = _restores_fields(calls, Translation(source))
    return Plan(Translation(source), solve, [], restores, reason, [f"It runs as one step, since {reason}."])
