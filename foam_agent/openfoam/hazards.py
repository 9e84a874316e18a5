"""The places in a case's dictionaries that run code or reach outside the case.

The search is on the text and errs towards finding: the name of a coded type counts wherever it stands, and
so does every means of putting a word together from parts. No macro then needs to be followed to its use.
"""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from foam_agent.openfoam.case import CONTROL_DICT, Case, time_folders
from foam_agent.openfoam.dictionary import matching_key, read_text
from foam_agent.openfoam.installation import Installation, links_to_openfoam
from foam_agent.openfoam.recording import script_text
from foam_agent.openfoam.script import BUILT_IN, Script, Step
from foam_agent.openfoam.syntax import DictionaryError, without_comments

INPUT_FOLDERS = ("system", "constant", "0", "0.orig")
MAX_SCANNED_BYTES = 2_000_000

_CODE = re.compile(
    r"""\#\{.*?(?:\#\}|\Z)
    | \#\s*calc\w*\s*(?:"(?:[^"\\]|\\.)*"|[^;]*)
    | \#\s*(?:codeStream|codeBlock|codeDict|word|stream)\b
    | \b(?:code|code[A-Z]\w*|localCode|(?:execute|write|end)Calls)"?\s*(?:"(?:[^"\\]|\\.)*"|\([^;]*|\$[^;]*)
    | \b(?:coded\w*|[a-z]\w*Coded\w*|systemCall)\b""",
    re.DOTALL | re.VERBOSE,
)
# For large and binary files, whose bytes would match any shorter sign by chance.
_CODE_WORD = re.compile(r"#\s*(?:code|calc|s?include|word|stream)|[Cc]oded|systemCall|[Ll]ibs\s*[(\"]")
_ASSEMBLY = re.compile(r"\w*[\w}#]\$[\w{][^\s;]*|\$\{[^{}]*\}\w+|\$\{(?!\{)[^{}]*\$[^\s;]*")
_INCLUDE = re.compile(r'#\s*(s?include\w*)\s*("[^"]*"|[^\s;]+)')
_PATH = re.compile(r'"([^"]*)"|(?<![^\s(])((?:/\w+/|~|<\w+>|\.\./|\$\{?[A-Z_]+\}?/|\w[\w./]*/\.\.)[^\s;)]*)')
_ENTRY = re.compile(r'(?<![^\s;{}])(?=("[^"\s]*"|[\w.]+)[\s]*+((?<=\s)[^;{}]{1,2000}|[("$][^;]{1,2000});)')
_MACRO_NAME = re.compile(r"\$[{(\[]*(?:\w+\))?([\w.:/!]+)")
_NUMERIC = re.compile(r"(?:uniform)?[-+*/.\deE\s()\[\]]*")
# These are OpenFOAM's own, but rewrite dictionaries unseen, load libraries or start a browser.
_BARRED_APPLICATIONS = {"foamDictionary", "foamHasLibrary", "foamHelp"}
_BARRED_OPTIONS = {"lib", "libs", "roots", "hostRoots", "doc", "doc-source", "srcDoc"}
_OUTSIDE = re.compile(r"""(?:^|[\s"'(=,{])(?:/|~|<etc)|\.\.(?![\w.])|[$`\x00-\x1f]""")
_CASE_FOLDERS = {
    "<case>": ".",
    "$FOAM_CASE": ".",
    "${FOAM_CASE}": ".",
    "<system>": "system",
    "<constant>": "constant",
}
_SHEBANG = re.compile(r"#! ?/(usr/)?bin/(env )?(ba)?sh( -e)?")
# The lines that nearly every Allrun has, beside its calls of applications.
_BOILERPLATE = re.compile(
    r"""|set[ ]-e | cd[ ]"?\$\{0%/\*\}"?([ ]\|\|[ ]exit([ ]1)?)?
    | (\.|source)[ ]"?\$(WM_PROJECT_DIR|\{WM_PROJECT_DIR(:\?)?\})"?/bin/tools/(Run|Clean)Functions"?
    | restore0Dir([ ]-processor)? | cp[ ]-[rR]f?[ ]0\.orig[ ]0 | rm[ ]-rf?[ ]0 | touch[ ]\w+\.foam
    | application="?(\$\(getApplication\)|`getApplication`)"?
    | run(Application|Parallel)[ ]"?(\$\(getApplication\)|`getApplication`|\$application)"?""",
    re.VERBOSE,
)
_CALL = re.compile(
    r"""(?:run(?:Application|Parallel)(?:[ ]-[ao]|[ ]-s[ ]\w+)*[ ] | mpirun[ ]-np?[ ]\d+[ ])?
    (\w+(?:[ ][\w./:,+-]+|[ ]"[\w .()+-]*"|[ ]'[\w .()+-]*')*)
    (?:[ ]?>[ ]?log[\w.]*(?:[ ]2>&1)?)?""",
    re.VERBOSE,
)
_FOREIGN_PROGRAM = "a program that is no installed OpenFOAM solver"


class Hazard(NamedTuple):
    file: str
    what: str
    text: str


def hazards(case: Case, texts: Mapping[str, str]) -> Counter[Hazard]:
    """The hazards in a whole case, given the text of each of its files."""
    # A backslash joins two lines of a string.
    plain = {file: without_comments(re.sub(r"\\\r?\n", "", text)) for file, text in texts.items()}
    found: Counter[Hazard] = Counter()
    for file, text in plain.items():
        # OpenFOAM reads `a//b` as one word, so what looks like a comment there may be live.
        disputed = "\n".join(re.findall(r"(?<=[^\s;{}*/\"])/[/*].*", texts[file]))
        for what, words in _hazards_of_file(case, file, f"{text}\n{disputed}"):
            found[Hazard(file, what, " ".join(words.split()))] += 1
    code = " ".join(hazard.text for hazard in found if hazard.what == "code")
    return found + Counter(_pasted_into(code, plain))


def code_in(text: str) -> list[str]:
    return _CODE.findall(text)


def is_own_application(installation: Installation, name: str) -> bool:
    """Scripts and other programs share OpenFOAM's folder, but only its applications link to its library."""
    path = installation.which(name) if re.fullmatch(r"\w+", name) else None
    return path is not None and links_to_openfoam(path)


def step_fault(case: Case, step: Step) -> str:
    if step.application in _BARRED_APPLICATIONS or not is_own_application(
        case.installation, step.application
    ):
        return f"Allrun may not run {step.application[:60]!r}: only installed OpenFOAM solvers and utilities"
    if step.folder and not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)*", step.folder):
        return f"the folder {step.folder[:60]!r} of {step.application} leads out of the case"
    for argument in step.arguments:
        barred = argument.startswith("-") and argument.lstrip("-") in _BARRED_OPTIONS
        if barred or _OUTSIDE.search(argument) or code_in(argument) or re.search(r"#|\blibs\b", argument):
            return f"the argument {argument[:60]!r} of {step.application} leads out of the case or to code"
    return ""


def foreign_code(case: Case) -> str:
    """Something that running the case would run beside OpenFOAM's own programs; empty if there is nothing."""
    if (steps := _steps(case)) is None:
        return "its Allrun"
    for step in steps:
        is_built_in = step.application in BUILT_IN and not _OUTSIDE.search(" ".join(step.arguments))
        is_harmless = not step.folder and (is_built_in or _is_missing_solver(case, step.application))
        if not is_harmless and step_fault(case, step):
            return f"the step {step.application[:60]} of its Allrun"
    texts = {}
    for path in _inputs(case):
        file, text = str(path.relative_to(case.root)).removesuffix(".gz"), read_text(path)
        is_data = len(text) > MAX_SCANNED_BYTES or "\0" in text
        if file.endswith(".m4") or (is_data and _CODE_WORD.search(text)):
            return f"code in {file}"
        if not is_data:
            texts[file] = text
    found = (
        f"{hazard.what} in {hazard.file}"
        for hazard in hazards(case, texts)
        if hazard.what != _FOREIGN_PROGRAM or not _is_missing_solver(case, hazard.text)
    )
    return next(found, "")


def _steps(case: Case) -> list[Step] | None:
    """What its Allrun calls. None if that is more than a list of calls."""
    # A copy of the case gets our script written afresh from its steps.
    if script := Script.of(case) if case.has("Allrun") else Script():
        return script.all_steps
    lines = re.sub(r"[ \t]+", " ", script_text(case.path("Allrun"))).split("\n")
    if lines[0].startswith("#!") and not _SHEBANG.fullmatch(lines[0].rstrip(" ")):
        return None
    commands = (re.sub(r"(^| )#.*", "", line).strip(" ") for line in lines)
    calls = [_CALL.fullmatch(command) for command in commands if not _BOILERPLATE.fullmatch(command)]
    words = [shlex.split(call[1]) for call in calls if call]
    return [Step(application=name, arguments=tuple(rest)) for name, *rest in words] if all(calls) else None


def _is_missing_solver(case: Case, name: str) -> bool:
    """A misspelt one is a fault to repair, and runs nothing."""
    return bool(re.fullmatch(r"\w+foam", name, re.IGNORECASE)) and not case.installation.which(name)


def _inputs(case: Case) -> Iterator[Path]:
    """Every file that OpenFOAM may read as a dictionary when it starts the case."""
    starts = list(time_folders(case.root).values())
    with suppress(DictionaryError):
        start = case.number(CONTROL_DICT, "startTime") or 0
        starts = [folder for time, folder in time_folders(case.root).items() if time == start]
    for folder in (*(case.root / name for name in (*INPUT_FOLDERS, "parts")), *starts):
        for parent, _, names in os.walk(folder, followlinks=True):
            paths = (Path(parent, name) for name in sorted(names))
            yield from (path for path in paths if path.is_file())


def _is_own_library(installation: Installation, name: str) -> bool:
    stem = re.fullmatch(r"(?:lib)?(\w+)(?:\.so|\.dylib)?", name)
    folders = [installation.variables.get("FOAM_LIBBIN"), *installation.root.glob("platforms/*/lib")]
    return stem is not None and any(
        links_to_openfoam(path)
        for folder in filter(None, folders)
        for path in Path(folder).glob(f"lib{stem[1]}.*")
    )


def _hazards_of_file(case: Case, file: str, text: str) -> Iterator[tuple[str, str]]:
    yield from (("code", code) for code in code_in(text))
    yield from (("a word put together from macros", words) for words in _ASSEMBLY.findall(text))
    for directive, name in _INCLUDE.findall(text):
        if not _includes_from_inside(file, directive, name.strip('"')):
            yield "an include from outside the case", name
    for quoted, bare in _PATH.findall(_INCLUDE.sub("", text)):
        if _leaves_case(quoted or bare):
            yield "a path outside the case", quoted or bare
    for key, value in _ENTRY.findall(text):
        if re.fullmatch(r'"?(libs|\w+Libs)"?', key) or re.search(r"\.(so|dylib)\b", value):
            names = re.findall(r'[^\s"()]+', value)
            yield from (("a foreign library", n) for n in names if not _is_own_library(case.installation, n))
        # A tutorial's own script runs whatever this entry names.
        elif (
            file.endswith("controlDict")
            and matching_key([key, key.strip('"')], "application")
            and not is_own_application(case.installation, value.strip().strip('"'))
        ):
            yield _FOREIGN_PROGRAM, value


def _from_case_root(path: str, folder: str) -> str:
    for tag, meaning in _CASE_FOLDERS.items():
        if path.startswith(tag):
            return os.path.normpath(meaning + path.removeprefix(tag))
    return path if path.startswith(("~", "<", "$")) else os.path.normpath(PurePosixPath(folder, path))


def _leaves_case(text: str) -> bool:
    return bool(re.match(r"/|~|<etc|\.\.(/|$)|\$\{?(\w+\}?/|[A-Z_]{3,}\}?$)", _from_case_root(text, ".")))


def _includes_from_inside(file: str, directive: str, name: str) -> bool:
    if directive.endswith(("Etc", "Func", "Model", "Constraint")):
        return not re.search(r"^[/~<]|\.\.|\$", name)
    target = _from_case_root(name, str(PurePosixPath(file).parent))
    return "$" not in target and target.partition("/")[0] in INPUT_FOLDERS


def _pasted_into(code: str, texts: Mapping[str, str]) -> Iterator[Hazard]:
    """OpenFOAM pastes macros into code before compiling it, so what they stand for is code too."""
    waiting, seen = _macro_names(code), set()
    entries = [(file, *entry) for file, text in texts.items() if waiting for entry in _ENTRY.findall(text)]
    while waiting:
        seen.add(name := waiting.pop())
        for file, key, value in entries:
            if matching_key([key, key.strip('"')], name) and not _NUMERIC.fullmatch(value):
                waiting |= _macro_names(value) - seen
                yield Hazard(file, "text that is pasted into code", f"{key} {' '.join(value.split())}")


def _macro_names(text: str) -> set[str]:
    return {name for macro in _MACRO_NAME.findall(text) for name in (macro, *re.findall(r"\w+", macro))}
