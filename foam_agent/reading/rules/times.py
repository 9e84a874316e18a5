"""The controls of the time loop."""

from foam_agent.openfoam import values
from foam_agent.openfoam.case import CONTROL_DICT
from foam_agent.problem.requirements import NamedEntry, Requirement, TimeControl
from foam_agent.reading.rules.claims import Claim
from foam_agent.reading.rules.clauses import require
from foam_agent.reading.rules.request import Request
from foam_agent.reading.rules.tokens import first, having, saying, use

_FEWEST_STEPS_A_WRITE = 10


def time_controls(claim: Claim, request: Request) -> list[Requirement]:
    clause, setting = claim.clause, _setting(claim)
    use(token for token in clause.having("time") if all(each.kind == "time" for each in token.subjects))
    clause.take("initial" if setting != "end" else "")
    if setting == "span":
        return [_control(claim, *each) for each in zip(("start", "end"), claim.number.values, strict=True)]
    value = claim.values[0]
    if setting == "kept":
        return [_entry(claim, "purgeWrite", value)]
    if setting in _WORKED_OUT:
        return _WORKED_OUT[setting](claim, value, request)
    if setting == "step" and any(not each.has("to", "filler") for each in clause.take("at_most")):
        return _largest_step(claim, value, request)
    if setting == "write_interval" and _counts_steps(claim, request):
        setting = "write_every_steps"
    return [_control(claim, setting, value)]


def _control(claim: Claim, setting: str, value: float, unit: str | None = None) -> TimeControl:
    unit = unit or ("steps" if setting == "write_every_steps" else claim.number.unit or None)
    stated = {"quote": claim.clause.quote, "setting": setting, "value": value, "unit": unit}
    return TimeControl.model_validate(stated)


def _entry(claim: Claim, name: str, value: float) -> NamedEntry:
    return NamedEntry(quote=claim.clause.quote, file=CONTROL_DICT, entry=name, value=values.to_text(value))


def _setting(claim: Claim) -> str:
    """Which of the controls it is. A plain time is told by the words that lead up to it."""
    clause, key, leading = claim.clause, claim.subject.key, claim.clause.before(claim.value)
    if claim.value.has("#range") and key in ("time", "end", "start") and not clause.having("change"):
        # "End time from 1 to 4 s" starts nothing at 1 s.
        require(not (claim.number.value and key == "end" and claim.name.is_a("instant")))
        return "span"
    if having(leading[:2], "every") or (key == "steps" and clause.having("time.write_interval")):
        require(key in ("steps", "time", "write_interval") and not clause.having("show", "report"))
        # "Radiation solved every 5 iterations" writes nothing.
        require(clause.having("writes") or not having(leading, "unknown", "part", "case"))
        return "write_every_steps" if key == "steps" else "write_interval"
    if key in ("time", "start") and claim.number.value and _is_of_the_step(claim):
        return "step"
    if key != "time":
        require(not claim.lead.has("by"))
        return key
    if clause.having("writes") and (
        claim.lead.says("all") or clause.take("apart") + clause.saying("between")
    ):
        return "write_interval"
    # A time beside a place or an output is theirs, unless it says how long the run is.
    is_during = claim.lead.has("until") and not claim.lead.says("after")
    require(not clause.having("show") and (is_during or not clause.having("place", "output")))
    lead = first(each for each in leading if each.has("from", "until", "at") and not each.has("of"))
    # "Write after 1 s" says when to write.
    require(
        not (having(leading, "writes") and claim.number.value)
        or (lead.has("until") and not lead.says("after"))
    )
    if lead.has("from") or not claim.number.value:
        return "start"
    require(lead.has("until") or not lead)
    return "end"


def _is_of_the_step(claim: Claim) -> bool:
    """As in "advance by 0.01", "1000 steps of 1 ms" and "an adaptive step, starting at 1 ms"."""
    clause, name = claim.clause, claim.name
    if claim.lead.has("by"):
        require(name.says("advance", "march"))
        return True
    previous = next((each.tokens for each in clause.earlier if not each.parent), [])
    if clause.tokens[0].has("of") and having(previous[-2:], "time.steps"):
        return True
    if claim.subject.key == "start":
        near = clause.tokens + ([] if having(previous, "#") else previous)
        return bool(having(near, "model.adaptive", "time.step")) and not name.word.endswith("time")
    lead = clause.before(claim.value)
    is_held = first(lead).has("initial") or bool(saying(lead, "it") and claim.lead.says("at"))
    is_of_stepping = not name and bool(having(previous + clause.tokens, "model.adaptive"))
    # "Use 2 ms" does not say for what.
    require(name or is_of_stepping or not claim.lead.says("use") or clause.after(claim.value))
    return is_of_stepping and (is_held or claim.lead.says("use"))


def _end(request: Request) -> Claim | None:
    """The claim that says at what time the run ends, if it starts at 0."""
    settings = {}
    for claim in request.claims_on("time"):
        with claim.clause.or_unread():
            settings[_setting(claim)] = claim
    starts = [settings[name].number.value for name in ("start", "span") if name in settings]
    return None if any(starts) else settings.get("end") or settings.get("span")


def _steps(claim: Claim, count: float, request: Request) -> list[Requirement]:
    """A number of steps gives the end, or beside an end time their size."""
    clause = claim.clause
    clause.take("at_most")
    if not request.is_steady:
        is_of_steps = claim.name in clause.after(claim.value) and "step" in claim.name.word
        require(is_of_steps and not clause.having("writes"))
        if end := _end(request):
            require(count and not request.template.adapts_step)
            time = end.number.values[-1]
            return [_control(claim, "step", time / count, "s"), _control(claim, "end", time, "s")]
    return [_control(claim, "end", count, "steps")]


def _writes(claim: Claim, count: float, request: Request) -> list[Requirement]:
    """So many snapshots in the stated run."""
    require(count > 0 and not having(claim.clause.before(claim.value), "every", "kind", "unknown"))
    end = _end(request) or next(iter(request.claims_on("time.steps") if request.is_steady else ()), None)
    time = end.number.values[-1] if end else 0
    require(time and not (request.is_steady and time % count))
    return [_control(claim, "write_interval", time / count), _control(claim, "end", time)]


def _write_rate(claim: Claim, rate: float, request: Request) -> list[Requirement]:
    require(rate > 0 and (claim.clause.having("writes") or "times" not in claim.name.word))
    return [_control(claim, "write_interval", 1 / rate, "s")]


def _courant(claim: Claim, limit: float, request: Request) -> list[Requirement]:
    claim.clause.take("at_most")
    is_of_both = claim.clause.having("several") and request.template.case.get(CONTROL_DICT, "maxAlphaCo")
    return [
        _control(claim, "max_courant", limit),
        *([_entry(claim, "maxAlphaCo", limit)] if is_of_both else []),
    ]


def _largest_step(claim: Claim, limit: float, request: Request) -> list[Requirement]:
    """A run with a fixed step reads no limit, so there the step itself has to keep it."""
    adapts = [each.value for each in request.options if each.kind == "time_control"]
    if adapts[-1] if adapts else request.template.adapts_step:
        return [_entry(claim, "maxDeltaT", limit)]
    require(limit <= (request.template.case.number(CONTROL_DICT, "deltaT") or 0))
    return [_control(claim, "step", limit)]


def _counts_steps(claim: Claim, request: Request) -> bool:
    """A bare interval that is longer than the run counts steps, where the template's does."""
    case = request.template.case
    if request.template.is_steady or case.get(CONTROL_DICT, "writeControl") != "timeStep":
        return False
    unstated = 0 if request.claims_on("time.steps") else case.number(CONTROL_DICT, "endTime") or 0
    duration = end.number.values[-1] if (end := _end(request)) else unstated
    return claim.value.has("#count") and duration < claim.number.value >= _FEWEST_STEPS_A_WRITE


_WORKED_OUT = {"steps": _steps, "writes": _writes, "write_rate": _write_rate, "max_courant": _courant}
