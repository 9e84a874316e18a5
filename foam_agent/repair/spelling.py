"""Mending what is mistyped: punctuation, headers, keywords and names."""

import re
import string

from foam_agent.checks.findings import Finding
from foam_agent.checks.punctuation import mended
from foam_agent.openfoam import values
from foam_agent.openfoam.changes import Edit, NewFile, Reason, guessed, header
from foam_agent.openfoam.dictionary import read_text, split_path
from foam_agent.repair.situation import Fixes, Situation, is_variant, nearest


def punctuate(situation: Situation, finding: Finding) -> Fixes:
    if finding.file and situation.case.has(finding.file):
        text = mended(situation.case.text(finding.file))
        yield [NewFile(file=finding.file, text=text, reason=f"Mend the punctuation of {finding.file}")]


def complete_value(situation: Situation, finding: Finding) -> Fixes:
    """A field's value without `uniform`, or a plain zero where a vector is due."""
    file, entry = finding.file or "", finding.entry or ""
    if not file.startswith("0/") or not entry or not (written := situation.case.dictionary(file).get(entry)):
        return
    word, bare = _split_value(written)
    if values.value_type(bare) in ("label", "scalar", "vector") and (not word or nearest(word, ["uniform"])):
        is_zero = "VectorSpace" in finding.message and values.number(bare) == 0
        value = f"uniform {'(0 0 0)' if is_zero else bare}"
        yield [Edit(file=file, entry=entry, value=value, reason=f"{entry} in {file} is written '{value}'")]


def _split_value(written: str) -> tuple[str, str]:
    bare = written.lstrip(string.ascii_letters)
    return written.removesuffix(bare), bare.strip()


def mend_header(situation: Situation, finding: Finding) -> Fixes:
    case, file = situation.case, finding.file or ""
    if not file or not case.has(file):
        return
    reason, dictionary = f"{file} needs a header that says what it holds", case.dictionary(file)
    if finding.subject:
        yield [Edit(file=file, entry="FoamFile/class", value=finding.subject, reason=reason)]
    elif not dictionary.find("FoamFile"):
        is_vector = len(values.numbers(dictionary.get("internalField"))) == 3
        kind = (
            "dictionary" if not file.startswith("0/") else "volVectorField" if is_vector else "volScalarField"
        )
        yield [NewFile(file=file, text=f"{header(file, kind)}\n{dictionary.text}", reason=reason)]


def respell_keyword(situation: Situation, finding: Finding) -> Fixes:
    if finding.file and finding.entry and finding.choices:
        yield from renamed(situation, finding.file, finding.entry, finding.choices[0])


def renamed(situation: Situation, file: str, entry: str, key: str) -> Fixes:
    if (dictionary := situation.case.dictionary(file)).find(entry):
        reason = f"'{split_path(entry)[-1]}' in {file} is read only as '{key}'"
        yield [NewFile(file=file, text=dictionary.rename(entry, key).text, reason=reason)]


def nearest_valid_name(situation: Situation, finding: Finding) -> Fixes:
    if right := nearest(finding.subject or "", finding.choices):
        because = guessed if is_variant(finding.subject or "", right) else Reason
        yield _replaced(situation, finding, right, because(f"'{finding.subject}' is spelt '{right}'"))


def the_one_choice(situation: Situation, finding: Finding) -> Fixes:
    yield _replaced(situation, finding, finding.choices[0], f"{finding.file} needs {finding.choices[0]}")


def _replaced(situation: Situation, finding: Finding, right: str, reason: Reason | str) -> list[Edit]:
    case, word = situation.case, re.compile(rf"(?<![\w.]){re.escape(finding.subject or '')}(?![\w.])")
    return [
        Edit(file=file, entry=key, value=word.sub(right, value), reason=reason)
        for file in ([finding.file] if finding.file else case.files("system", "constant"))
        if case.has(file) and word.search(case.text(file))
        for key, value, kind in case.dictionary(file).triples()
        if kind not in ("directive", "macro") and word.search(value)
    ]


def load_library(situation: Situation, finding: Finding) -> Fixes:
    """A function object's type is unknown until its library is loaded. OpenFOAM's own samples name that."""
    file, entry = finding.file or "", finding.entry or ""
    if not entry.startswith("functions/") or not situation.case.dictionary(file).find(entry):
        return
    its_type = re.compile(rf"^type\s+{re.escape(finding.subject or '')};", re.MULTILINE)
    for path in sorted(situation.case.installation.etc.glob("caseDicts/postProcessing/*/*")):
        text = read_text(path) if path.is_file() else ""
        if its_type.search(text) and (libraries := re.search(r"^libs\s+(\(.*\));", text, re.MULTILINE)):
            reason = f"{finding.subject} is in the library {libraries[1]}"
            yield [Edit(file=file, entry=f"{entry}/libs", value=libraries[1], reason=reason)]
            return
