"""From the calls of a script to steps that can be repeated, and the set-up that is done only once."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from foam_agent.openfoam.case import Case, existing
from foam_agent.openfoam.recording import PIPE, UNKNOWN, Call
from foam_agent.openfoam.script import RESTORE_FIELDS, Step

PARTS = "parts"
"""The folder for neighbouring cases that only supply a mesh."""
BORROWED = "constant/borrowed"

_NO_EFFECT = re.compile(
    r"clean\w+|foamClean\w+|paraFoam|paraview|sleep|date|clear|wait|tail|pwd|ls|module|chmod|echo|printf|cat"
    r"|(decompose|reconstruct|redistribute)Par(Mesh)?|surfaceRedistributePar|foamListTimes"
)
_EDITORS = {"sed", "foamDictionary", "m4", "gunzip", "cat", "echo", "printf"}
_PARALLEL_OPTIONS = {"-decomposeParDict", "-fileHandler"}
_SOLVER_INPUT = re.compile(
    r"(system|constant)/(\w+/)?(controlDict|fv[A-Z]\w+|\w+Properties|dynamicMeshDict)\S*"
)
_WILDCARD = re.compile(r"[*?\[]")


class NotPlainError(Exception):
    """The call cannot be told as a step."""

    def __init__(self, call: Call) -> None:
        self.call = call


@dataclass
class Translation:
    """Paths in it are relative to the new case."""

    source: Case
    parts: tuple[Path, ...] = ()
    steps: list[Step] = field(default_factory=list)
    set_up: list[Call] = field(default_factory=list)
    """File commands that only complete the inputs. They run once, so that they undo no later edit."""

    def add(self, call: Call) -> None:
        if call.name == "xargs" and call.words[1:3] == ("-I", "{}"):
            call = replace(call, words=tuple(word.replace("./{}/", "") for word in call.words[3:]))
        if call.name == UNKNOWN or call.output == PIPE:
            raise NotPlainError(call)
        if call.name == "test" or (_NO_EFFECT.fullmatch(call.name) and not call.output):
            return
        if call.name == RESTORE_FIELDS:
            self._restore(call)
        elif call.name in ("cp", "mv", "ln"):
            self._transfer(call)
        elif call.name in ("rm", "mkdir", "touch"):
            self._make_or_remove(call)
        elif (
            call.words[:2] == ("find", ".")
            and call.words[-1] == "-delete"
            and call.folder == self.source.root
        ):
            self._step(*call.words)
        elif call.name in _EDITORS:
            self._edit(call)
        elif call.output or call.name.startswith(("/", "..", "clone", "xargs", "find", "compile", "wmake")):
            raise NotPlainError(call)
        else:
            self._application(call)

    @property
    def has_begun(self) -> bool:
        """Whether a program has run, so that there may be files which the source does not have."""
        return any(step.application != RESTORE_FIELDS for step in self.steps)

    def place(self, call: Call, word: str) -> str | None:
        """Where a path lies in the new case, if it does."""
        path = Path(os.path.normpath(call.folder / re.sub(r"^processor\*/", "", word)))
        homes = [(self.source.root, Path()), *((part, Path(PARTS, part.name)) for part in self.parts)]
        return next(
            (str(new / path.relative_to(old)) for old, new in homes if path.is_relative_to(old)), None
        )

    def _inside(self, call: Call, word: str) -> str:
        if (place := self.place(call, word)) is None:
            raise NotPlainError(call)
        return place

    def _step(self, application: str, *arguments: str, folder: str = "") -> None:
        step = Step(application=application, arguments=arguments, folder=folder)
        if application not in ("rm", RESTORE_FIELDS) or self.steps[-1:] != [step]:
            self.steps.append(step)

    def _once(self, *words: str, output: str = "") -> None:
        self.set_up.append(Call(tuple(map(_as_source, words)), Path(), _as_source(output)))

    def _restore(self, call: Call) -> None:
        if call.folder == self.source.root:
            if self.steps[-1:] == [Step(application="rm", arguments=("-rf", "0"))]:
                self.steps.pop()
            self._step(RESTORE_FIELDS)

    def _is_input(self, place: str) -> bool:
        """Whether the file is there before any program has run, and is not what programs rewrite."""
        if not self.has_begun or _SOLVER_INPUT.fullmatch(place):
            return True
        return place.startswith("0/") and self.source.has(place) and not self.source.regions

    def _transfer(self, call: Call) -> None:
        if len(operands := _operands(call)) < 2:
            raise NotPlainError(call)
        target = self._inside(call, operands[-1])
        for word in operands[:-1]:
            origin = self.place(call, word)
            if origin is None and call.name != "mv":
                self._borrow(call, word, target)
            elif origin is None or _WILDCARD.search(origin):
                if not (origin or "").startswith("processor"):
                    raise NotPlainError(call)
            elif (origin, target) == ("0.orig", "0"):
                self._restore(call)
            elif not origin.startswith("log"):
                self._copy_or_move("mv" if call.name == "mv" else "cp", origin, target, call)

    def _borrow(self, call: Call, word: str, target: str) -> None:
        path = Path(os.path.normpath(call.folder / word))
        found = path if path.is_dir() else existing(path)
        if found is None:
            raise NotPlainError(call)
        self._once("cp", str(found), target + ("/" if word.endswith("/.") else ""))

    def _copy_or_move(self, command: str, origin: str, target: str, call: Call) -> None:
        if call.name == "ln" and not (self.source.root / origin).exists():
            origin = os.path.normpath(Path(target).parent / origin)
        given = (self.source.root / origin).exists() or self.source.has(origin) or not self.has_begun
        if given and (self._is_input(target) or self._is_input(f"{target}/{Path(origin).name}")):
            self._once(command, origin, target)
            return
        if Path(origin).name == "polyMesh":
            # What an earlier run left there would be in the way.
            target = target if Path(target).name == "polyMesh" else f"{target}/polyMesh"
            self._step("rm", "-rf", target)
        self._step(command, "-Rf" if command == "cp" else "-f", origin, target)

    def _make_or_remove(self, call: Call) -> None:
        places = [self._inside(call, word) for word in _operands(call)]
        places = [place for place in places if not re.match(r"log|processor|.*\.(foam|OpenFOAM)$", place)]
        if call.name == "rm":
            self._remove(places)
        elif places and call.name == "mkdir" and not any(re.match(r"\d", place) for place in places):
            self._once("mkdir", "-p", *places)
        elif places:
            self._step(call.name, *["-p"] * (call.name == "mkdir"), *places)

    def _remove(self, places: list[str]) -> None:
        if not self.has_begun:
            # At the start a script clears away an earlier run, as ours does.
            places = [place for place in places if place.startswith("0/") and self.source.has(place)]
            places = places if self.steps else []
        if plain := [place for place in places if not _WILDCARD.search(place)]:
            self._step("rm", "-rf", *plain)
        for pattern in (place for place in places if place not in plain):
            self._step("find", ".", "-path", f"./{pattern}", "-prune", "-exec", "rm", "-rf", "{}", "+")

    def _edit(self, call: Call) -> None:
        if call.folder != self.source.root or call.name in ("echo", "printf"):
            raise NotPlainError(call)
        if call.name == "foamDictionary" and not {"-set", "-add", "-remove", "-merge"} & set(call.words):
            if call.output:
                raise NotPlainError(call)
            return
        files = [
            word for word in call.words[1:] if re.match(r"(\./)?(system|constant|[-\d.]+|0.orig)/", word)
        ]
        if any(word.startswith(("../", str(self.source.root.parent))) for word in call.words):
            raise NotPlainError(call)
        written = call.output or (files[-1] if files else "")
        if call.name in ("m4", "gunzip") or self._is_input(written):
            if call.output and len(call.words) == 1:
                # It reads standard input, which is not recorded.
                raise NotPlainError(call)
            self._once(*call.words, output=call.output)
        elif call.output or not files:
            raise NotPlainError(call)
        else:
            self._step(*call.words)

    def _application(self, call: Call) -> None:
        folder = self._inside(call, ".").removeprefix(".")
        words = [
            word
            for before, word in zip(call.words, call.words[1:], strict=False)
            if word != "-parallel" and not {before, word} & _PARALLEL_OPTIONS
        ]
        self._step(call.name, *(self._argument(call, word, folder) for word in words), folder=folder)

    def _argument(self, call: Call, word: str, folder: str) -> str:
        if not word.startswith(("/", "..")):
            return word
        if (place := self.place(call, word)) is None:
            path = Path(os.path.normpath(call.folder / word))
            # A converter may be given the stem that several files share.
            found = [file] if (file := existing(path)) else sorted(path.parent.glob(f"{path.name}.*"))
            if not found:
                raise NotPlainError(call)
            for file in found:
                self._once("cp", str(file), f"{BORROWED}/{file.name}")
            place = f"{BORROWED}/{path.name}"
        return os.path.relpath(place, folder or ".")


def _operands(call: Call) -> list[str]:
    return [word for word in call.words[1:] if not re.match(r"-\D", word)]


def _as_source(word: str) -> str:
    return re.sub(r"^0(?=/|$)", "0.orig", word)
