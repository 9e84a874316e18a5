"""What an assistant's word amounts to. It is trusted no further than a model's reply."""

import re
from collections.abc import Iterator, Sequence

from foam_agent.errors import RefusedError
from foam_agent.openfoam.blocks import BLOCK_MESH_DICT
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Change
from foam_agent.openfoam.hazards import hazards
from foam_agent.openfoam.script import Script
from foam_agent.problem.requirements import Requirement, Statement
from foam_agent.protocols import Context, Repair
from foam_agent.reading.briefing import Amendment
from foam_agent.reading.claims import spans_of, with_unclaimed_numbers
from foam_agent.reading.model.replies import WholeFile
from foam_agent.reading.rules.reasoner import RulesReasoner
from foam_agent.reading.safety import unsafe_reason

_PROSE = ("quote", "claim")
_NEUTRAL = re.compile(
    r"flows?|fluid|case|simulat\w+|model|solve|comput\w+|calculate|report|show|give|tell|find|want|need|please"
    r"|that|this|what|which|where|with|from|into|through|inside|there|their|then|also|have|using|should|would",
    re.IGNORECASE,
)


def refuse_invented_quotes(request: str, requirements: Sequence[Requirement]) -> None:
    quotes = (each.quote for each in requirements if not each.assumed)
    if invented := [quote for quote in quotes if not spans_of(request, quote)]:
        raise RefusedError(
            f"These quotes are not one unbroken passage of the request: {invented}. Copy the user's words, "
            'or start the quote with "Assumed: " if the value is your own choice.'
        )


def all_requirements(context: Context, given: Sequence[Requirement]) -> list[Requirement]:
    """Those given, and a `Statement` for each number or demand of the request that they pass over."""
    _refuse_hazards(context.case, given)
    stated = [each for each in given if not each.assumed]
    unread = [Statement(quote=quote) for quote in _passed_over(context, stated)]
    return with_unclaimed_numbers(context.request, [*given, *unread])


def repair_of(case: Case, amendment: Amendment) -> Repair:
    changes = amendment.changes()
    if amendment.steps:
        script = Script.model_validate(dict(Script.of(case) or Script()) | dict(amendment.steps.items()))
        changes.append(script.as_change(amendment.purpose))
    return Repair(diagnosis=amendment.purpose, changes=tuple(changes))


def own_blocks(case: Case, text: str, *, allow_code: bool) -> list[Change]:
    change = WholeFile(file=BLOCK_MESH_DICT, text=text, reason="The assistant's own blocks").change()
    if reason := unsafe_reason(case, [change], allow_code=allow_code):
        raise RefusedError(reason)
    return [change]


def _passed_over(context: Context, stated: Sequence[Requirement]) -> list[str]:
    """The rules are a second reader. Without one, leaving a demand out would be a way to meet it."""
    try:
        read = RulesReasoner().read(context).requirements
    except RefusedError:
        return []
    # The request with a NUL, which no request holds, in place of each letter that is quoted.
    left = context.request
    for start, end in (span for each in stated for span in spans_of(context.request, each.quote)):
        left = left[:start] + "\0" * (end - start) + left[end:]
    passages = []
    for each in read:
        for start, end in spans_of(context.request, each.quote)[:1]:
            if "\0" not in left[start:end]:
                passages.append(each.quote)
            elif each.kind in ("statement", "free_shape"):
                # What the rules cannot read may be a whole sentence, of which one quote covers little.
                passages += filter(_says_something, left[start:end].split("\0"))
    return list(dict.fromkeys(passage.strip(" ,.;:\n") for passage in passages))


def _says_something(passage: str) -> bool:
    return any(not _NEUTRAL.fullmatch(word) for word in re.findall(r"[^\W\d]{4,}", passage))


def _refuse_hazards(case: Case, requirements: Sequence[Requirement]) -> None:
    """The appliers write these words into dictionaries."""
    for requirement in requirements:
        text = "\n".join(_words(requirement.model_dump()))
        if found := next(iter(hazards(case, {"system/requirement": text})), None):
            raise RefusedError(f'"{requirement.quote}" would bring in {found.what} ({found.text[:60]})')


def _words(part: dict[str, object]) -> Iterator[str]:
    for key, value in part.items():
        if isinstance(value, dict):
            yield from _words(value)
        elif isinstance(value, str) and key not in _PROSE:
            yield value
