"""A case's `Allrun`, as a list of steps in four stages.

The script that `render` writes needs only OpenFOAM. `Script.of` reads back that form and no other.
"""

import re
import shlex
from typing import Literal, get_args

from pydantic import BaseModel

from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import NewFile

Stage = Literal["mesh", "initialise", "solve", "post"]
STAGES: tuple[Stage, ...] = get_args(Stage)
PREPARATION: tuple[Stage, ...] = ("mesh", "initialise")

_PREAMBLE = """\
#!/bin/sh
# Runs the whole case, or only the stages named: ./Allrun [mesh] [initialise] [solve] [post]
cd "${0%/*}" || exit 1

step() {
    log="log.$1"
    shift
    echo "Running $1 > $log"
    "$@" </dev/null >"$log" 2>&1
    code=$?
    echo "Exit code $code from $log"
    [ "$code" -eq 0 ] || exit "$code"
}

parallel() {
    ranks=$(foamDictionary -entry numberOfSubdomains -value system/decomposeParDict) || return
    ${FOAM_LAUNCHER:-mpirun -np} "$ranks" "$@" -parallel
}

restore0Dir() {
    rm -rf 0 && cp -R 0.orig 0
}
"""
_ENDING = """
[ "$#" -gt 0 ] || set -- mesh initialise solve post
for stage do
    "stage_$stage" || exit
done
"""
_STAGE_BODY = re.compile(r"^stage_(\w+)\(\) \{\n(.*?)^\}", re.DOTALL | re.MULTILINE)


class Step(BaseModel, frozen=True):
    """An installed application and its arguments. Each is quoted, so none is ever read as shell text."""

    application: str
    arguments: tuple[str, ...] = ()
    parallel: bool = False


class Script(BaseModel, frozen=True):
    mesh: tuple[Step, ...] = ()
    initialise: tuple[Step, ...] = ()
    solve: tuple[Step, ...] = ()
    post: tuple[Step, ...] = ()

    @classmethod
    def of(cls, case: Case) -> "Script | None":
        """The case's script, or None if it has none or somebody else's."""
        bodies = dict(_STAGE_BODY.findall(case.text("Allrun"))) if case.has("Allrun") else {}
        if tuple(bodies) != STAGES:
            return None
        lines = {stage: [shlex.split(line) for line in body.splitlines()] for stage, body in bodies.items()}
        return cls(
            **{stage: tuple(_step(words[2:]) for words in lines[stage] if words[2:]) for stage in STAGES}
        )

    def steps(self, stage: Stage) -> tuple[Step, ...]:
        found: tuple[Step, ...] = getattr(self, stage)
        return found

    def logged_steps(self) -> list[tuple[Stage, Step, str]]:
        """Each step with its log's name: `log.blockMesh`, and `log.blockMesh.2` for a second call."""
        listed: list[tuple[Stage, Step, str]] = []
        for stage in STAGES:
            for step in self.steps(stage):
                earlier = sum(other.application == step.application for _, other, _ in listed)
                name = step.application.rpartition("/")[2]
                listed.append((stage, step, f"log.{name}.{earlier + 1}" if earlier else f"log.{name}"))
        return listed

    def render(self) -> str:
        text = _PREAMBLE
        for stage in STAGES:
            lines = [_line(step, log) for own_stage, step, log in self.logged_steps() if own_stage == stage]
            text += f"\nstage_{stage}() {{\n" + "".join(f"    {line}\n" for line in lines or [":"]) + "}\n"
        return text + _ENDING

    def as_change(self, reason: str) -> NewFile:
        return NewFile(file="Allrun", text=self.render(), reason=reason)


def _line(step: Step, log: str) -> str:
    launcher = ["parallel"] if step.parallel else []
    return shlex.join(["step", log.removeprefix("log."), *launcher, step.application, *step.arguments])


def _step(words: list[str]) -> Step:
    parallel = words[0] == "parallel"
    application, *arguments = words[parallel:]
    return Step(application=application, arguments=tuple(arguments), parallel=parallel)
