"""A case's `Allrun`, as a list of steps in four stages.

The script that `render` writes needs only OpenFOAM. `Script.of` reads back that form and no other.
"""

import filecmp
import re
import shlex
from collections.abc import Iterator
from typing import Literal, get_args

from pydantic import BaseModel

from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import NewFile, Reason
from foam_agent.openfoam.installation import ALLOW_SPACES

Stage = Literal["mesh", "initialise", "solve", "post"]
STAGES: tuple[Stage, ...] = get_args(Stage)
PREPARATION: tuple[Stage, ...] = ("mesh", "initialise")

CONTINUE = "continue"
"""Stands in place of `solve` to go on from the last written time."""
CONTINUED = "\nstartFrom latestTime; // only while Allrun continues a solve\n"
OVERWRITE = {"FOAM_OVERWRITE": "1"}
"""Lets the script replace results, as `-overwrite` does, and also whatever is in `0`."""
FIELD_SUMS = ".fields-as-written"
"""The checksums of the files in `0`, by which the script knows an edit from its own work."""
RESTORE_FIELDS = "restore0Dir"
RESTORE_MESH = "restoreMesh"
BUILT_IN = frozenset({RESTORE_FIELDS, RESTORE_MESH})
"""Steps that the script itself defines, so that no program has their name."""

_PREAMBLE = """\
#!/bin/sh
# Runs the whole case, or only the stages named: ./Allrun [mesh] [initialise] [solve] [post]
# Where the case has results, "./Allrun -overwrite" deletes them and runs it again, and
# "./Allrun continue post" keeps them and goes on from the last written time.
cd "$(dirname "$0")" || exit 1
"""
_ENDING = f"""
step() {{
    log="log.$1"
    shift
    echo "Running $* > $log"
    "$@" </dev/null >>"$log" 2>&1
    code=$?
    echo "Exit code $code from $log"
    [ "$code" -eq 0 ] || exit "$code"
}}

parallel() {{
    ranks=$(foamDictionary -entry numberOfSubdomains -value system/decomposeParDict) || return
    ${{FOAM_LAUNCHER:-mpirun -np}} "$ranks" "$@" -parallel
}}

inside() (
    cd "$1" && shift && "$@"
)

{RESTORE_FIELDS}() {{
    rm -rf "./${{1:-0}}" && cp -R 0.orig "./${{1:-0}}"
}}

{RESTORE_MESH}() {{
    rm -rf constant/polyMesh && cp -R constant/polyMesh.orig constant/polyMesh
}}

control() {{
    foamDictionary -entry "$1" -value system/controlDict 2>/dev/null
}}

results() {{
    [ ! -e postProcessing ] || echo postProcessing
    start=
    for folder in [-0-9]* processor*/[-0-9]*; do
        time=${{folder##*/}}
        case $time in 0 | *[!-+.0-9e]*) continue ;; esac
        [ -d "$folder" ] || continue
        [ -n "$start" ] || {{ [ "$(control startFrom)" = startTime ] && start=$(control startTime); }}
        start=${{start:-0}}
        [ "$time" = "$start" ] || echo "$folder"
    done
}}

clear_results() {{
    results | while read -r folder; do rm -rf "./$folder"; done
}}

protect_results() {{
    [ -z "$overwrite" ] && [ -n "$(results)" ] || return 0
    echo "This case holds results, which running it again would delete. Nothing was changed." >&2
    echo "  ./Allrun -overwrite $*    deletes them and runs" >&2
    echo "  ./Allrun continue post    keeps them and goes on from the last written time" >&2
    exit 2
}}

field_sums() {{
    [ ! -d 0 ] || find 0 -type f -exec cksum {{}} + | sort
}}

edited_fields() {{
    [ -z "$FOAM_OVERWRITE" ] && [ -d 0.orig ] || return 0
    field_sums | while read -r sum size file; do
        grep -qsxF "$sum $size $file" {FIELD_SUMS} || cmp -s "$file" "0.orig/${{file#0/}}" || echo "$file"
    done
}}

protect_fields() {{
    [ -n "$edited" ] || return 0
    echo "These were changed in 0/, which is made afresh from 0.orig/. Nothing was changed." >&2
    echo "$edited" | sed 's/^/  /' >&2
    echo "To keep the changes, copy those files into 0.orig/. To drop them, delete 0/." >&2
    exit 2
}}

note_fields() {{
    [ -n "$edited" ] || field_sums >{FIELD_SUMS}
}}

clear_logs() {{
    # A solve by the case's own script leaves logs under names that only it knows.
    [ "$1" != solve ] || ! grep -q '^    step Allrun.original ' "${{0##*/}}" || rm -f log.*
    for log in $(sed -n "/^stage_$1()/,/^step()/s/^    step \\\\([^ ]*\\\\) .*/log.\\\\1/p" "${{0##*/}}"); do
        rm -f "$log"
    done
}}

continued='{CONTINUED}'
start_as_written() {{
    grep -qs 'while Allrun continues' system/controlDict || return 0
    text=$(cat system/controlDict && echo .) && text=${{text%.}} || return
    printf %s "${{text%%"$continued"*}}${{text#*"$continued"}}" >system/controlDict
}}

# OpenFOAM refuses a path with a space in it unless it is told otherwise.
case $PWD in *" "*)
    export FOAM_CONTROLDICT="$(cat "$WM_PROJECT_DIR/etc/controlDict")
    {ALLOW_SPACES}"
esac
start_as_written
overwrite=$FOAM_OVERWRITE edited=$(edited_fields)
[ "$1" != -overwrite ] || {{ overwrite=1; shift; }}
case " $* " in "  " | *" mesh "* | *" initialise "*) protect_fields ;; esac
case " $* " in "  " | *" mesh "* | *" initialise "* | *" solve "*) protect_results "$@" ;; esac
trap 'start_as_written; note_fields' EXIT
trap 'exit 143' INT TERM
[ "$#" -gt 0 ] || set -- mesh initialise solve post
for stage do
    case $stage in
    mesh) rm -rf log.* processor[0-9]* processors[0-9]*; clear_results; [ ! -d 0.orig ] || rm -rf 0 ;;
    initialise) clear_logs initialise; rm -rf processor[0-9]* processors[0-9]*; clear_results ;;
    solve) clear_logs solve; clear_results ;;
    post) clear_logs post ;;
    {CONTINUE})
        clear_logs post
        printf %s "$continued" >>system/controlDict
        stage=solve
        ;;
    *) echo "There is no stage '$stage'." >&2; exit 2 ;;
    esac
    "stage_$stage" || exit
    start_as_written
done
"""
_STAGE_BODY = re.compile(r"^stage_(\w+)\(\) \{\n(.*?)^\}", re.DOTALL | re.MULTILINE)


class Step(BaseModel, frozen=True):
    """An installed application and its arguments. Each is quoted, so none is ever read as shell text."""

    application: str
    arguments: tuple[str, ...] = ()
    parallel: bool = False
    folder: str = ""
    """Where it runs, if not in the case itself: a part that is meshed on its own."""

    @property
    def is_verbatim(self) -> bool:
        """Whether this is somebody's own script, of which only the logs tell what it did."""
        return self.application.startswith("./")


class Script(BaseModel, frozen=True):
    mesh: tuple[Step, ...] = ()
    initialise: tuple[Step, ...] = ()
    solve: tuple[Step, ...] = ()
    post: tuple[Step, ...] = ()

    @classmethod
    def of(cls, case: Case) -> "Script | None":
        """The case's script, or None if it has none or somebody else's."""
        return cls.parse(case.text("Allrun")) if case.has("Allrun") else None

    @classmethod
    def parse(cls, text: str) -> "Script | None":
        bodies = dict(_STAGE_BODY.findall(text))
        if tuple(bodies) != STAGES:
            return None
        try:
            return cls(**{stage: tuple(_steps(body)) for stage, body in bodies.items()})
        except ValueError:
            return None

    def steps(self, stage: Stage) -> tuple[Step, ...]:
        found: tuple[Step, ...] = getattr(self, stage)
        return found

    @property
    def all_steps(self) -> list[Step]:
        return [step for stage in STAGES for step in self.steps(stage)]

    def initialising_with(self, step: Step) -> "Script":
        """With one more step on the fields. It comes last, but before they are decomposed."""
        names = [each.application for each in self.initialise]
        place = names.index("decomposePar") if "decomposePar" in names else len(names)
        steps = (*self.initialise[:place], step, *self.initialise[place:])
        return self.model_copy(update={"initialise": steps})

    def with_solver(self, old: str, new: str) -> "Script":
        """The script for a case whose `application` has changed, `-postProcess` calls included."""

        def renamed(step: Step) -> Step:
            return step.model_copy(update={"application": new}) if step.application == old else step

        return self.model_copy(
            update={"solve": tuple(map(renamed, self.solve)), "post": tuple(map(renamed, self.post))}
        )

    def logged_steps(self) -> list[tuple[Stage, Step, str]]:
        """Each step with its log's name: `log.blockMesh`, and `log.blockMesh.2` for a second call."""
        listed: list[tuple[Stage, Step, str]] = []
        for stage in STAGES:
            for step in self.steps(stage):
                earlier = sum(other.application == step.application for _, other, _ in listed)
                name = re.sub(r"[^\w.+-]", "_", step.application.rpartition("/")[2], flags=re.ASCII)
                listed.append((stage, step, f"log.{name}.{earlier + 1}" if earlier else f"log.{name}"))
        return listed

    def render(self) -> str:
        text = _PREAMBLE
        for stage in STAGES:
            lines = [_line(step, log) for own_stage, step, log in self.logged_steps() if own_stage == stage]
            text += f"\nstage_{stage}() {{\n" + "".join(f"    {line}\n" for line in lines or [":"]) + "}\n"
        return text + _ENDING

    def as_change(self, reason: Reason | str) -> NewFile:
        return NewFile(file="Allrun", text=self.render(), reason=reason)


def edited_fields(case: Case) -> list[str]:
    """The names, within `0`, of the fields that were changed there after the script had made them."""
    sums = case.root / FIELD_SUMS
    noted = sums.read_text(errors="replace").splitlines() if sums.is_file() else []
    names = {f"0/{path.relative_to(case.root / '0.orig')}" for path in case.root.glob("0.orig/**/*")}
    files = [
        file for line in noted if (file := line.split(" ", 2)[-1]) in names and (case.root / file).is_file()
    ]
    now = case.installation.run("cksum", *files, cwd=case.root).stdout.splitlines() if files else []
    return [
        file.removeprefix("0/")
        for file, line in zip(files, now, strict=False)
        if line not in noted and not filecmp.cmp(case.root / file, case.path(file), shallow=False)
    ]


def _line(step: Step, log: str) -> str:
    launcher = ["parallel"] if step.parallel else []
    launcher = ["inside", step.folder, *launcher] if step.folder else launcher
    return shlex.join(["step", log.removeprefix("log."), *launcher, step.application, *step.arguments])


def _steps(body: str) -> Iterator[Step]:
    """Raises ValueError at a line of shell text, such as one that a user has added."""
    for line in body.splitlines():
        match shlex.split(line):
            case [] | [":"]:
                continue
            case ["step", _, "inside", folder, *words]:
                yield _step(words, folder)
            case ["step", _, *words]:
                yield _step(words, "")
            case _:
                raise ValueError(f"{line!r} is no step")


def _step(words: list[str], folder: str) -> Step:
    parallel = words[:1] == ["parallel"]
    application, *arguments = words[parallel:]
    return Step(application=application, arguments=tuple(arguments), parallel=parallel, folder=folder)
