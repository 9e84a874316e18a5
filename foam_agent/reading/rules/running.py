"""How the case is run: time controls, models and resources."""

import re
from itertools import takewhile
from pathlib import Path

from foam_agent.openfoam import values
from foam_agent.openfoam.case import CONTROL_DICT
from foam_agent.problem.requirements import Model, NamedEntry, Requirement, Resources, Statement, TimeControl
from foam_agent.problem.units import find_quantities
from foam_agent.reading.details import is_counted
from foam_agent.reading.rules.clauses import Clause
from foam_agent.reading.rules.draft import Draft, Fact
from foam_agent.reading.rules.flow import stated_values
from foam_agent.reading.rules.glossary import Meaning
from foam_agent.reading.rules.places import AmbiguousError
from foam_agent.reading.rules.tokens import Token, use

_ADAPTIVE = ("adaptive", "adaptively", "adapt", "adapts", "adjustable")
_VERBS = ("stop", "stopping", "start", "starting", "begin")
_STEPPING = ("advance", "march")
_DURING = ("until", "till", "to", "up to", "for", "over")
_ONE_INSTANT = re.compile(r"(?:end|final|stop|finish)[ _]?time", re.IGNORECASE)
_FEWEST_STEPS_A_WRITE = 10
_NAME = re.compile(r"[ \t:=]*(?:is |named |called )?['\"`]?([\w][\w.-]*\w|\w)")


def time_controls(fact: Fact, clauses: list[Clause], draft: Draft) -> list[Requirement]:
    clause, key = fact.clause, fact.subject.key
    if key == "step" and any(not token.has("to", "filler") for token in clause.cued("at_most")):
        return _largest_step(fact, draft)
    if fact.quantity.shape == "range" and key in ("time", "end", "start") and not clause.cued("change"):
        if fact.quantity.value and fact.name and _ONE_INSTANT.match(fact.name.text):
            # "End time from 1 to 4 s" starts nothing at 1 s.
            raise AmbiguousError
        settings = dict(zip(("start", "end"), fact.quantity.values, strict=True))
    else:
        setting = "step" if _refers_to_step(fact, clauses) else _setting(fact, draft)
        is_step = setting == "start" and _is_first_step(fact, clauses)
        settings = {"step" if is_step else setting: stated_values(fact)[0]}
    if "end" in settings and fact.quantity.unit and _is_time_to_wait(fact):
        raise AmbiguousError
    if key in ("max_courant", "steps"):
        clause.take("at_most")
    use(
        token
        for token in clause.tokens
        if all(each.kind == "time" for each in token.subjects) and token.subjects
    )
    use(token for token in clause.cued("initial") if key != "time" or "step" in settings)
    quote = draft.quote(clause)
    found: list[Requirement] = [
        TimeControl.model_validate({"quote": quote, "setting": setting, "value": value})
        for setting, value in settings.items()
    ]
    if (
        key == "max_courant"
        and clause.speaks_of_several
        and draft.template.case.get(CONTROL_DICT, "maxAlphaCo")
    ):
        limit = values.to_text(settings[key])
        found.append(NamedEntry(quote=quote, file=CONTROL_DICT, entry="maxAlphaCo", value=limit))
    return found


def with_counted_writes(found: list[Requirement], draft: Draft) -> list[Requirement]:
    """A bare interval that is longer than the run counts steps, where the template's does."""
    case = draft.template.case
    if draft.template.is_steady or case.get(CONTROL_DICT, "writeControl") != "timeStep":
        return found
    ends = [each for each in found if isinstance(each, TimeControl) and each.setting == "end"]
    end = 0 if any(map(is_counted, ends)) else ends[0].value if ends else case.number(CONTROL_DICT, "endTime")

    def counts_steps(each: Requirement) -> bool:
        if not isinstance(each, TimeControl) or each.setting != "write_interval" or each.value % 1:
            return False
        is_bare = [number.unit for number in find_quantities(each.quote)] == [""]
        return is_bare and each.value > (end or 0) and each.value >= _FEWEST_STEPS_A_WRITE

    return [
        each.model_copy(update={"setting": "write_every_steps"}) if counts_steps(each) else each
        for each in found
    ]


def _is_time_to_wait(fact: Fact) -> bool:
    """ "Finish within 5 minutes" and "I have 5 minutes" speak of the clock on the wall."""
    lead = [token.text.lower() for token in fact.clause.before(fact.value)[:2]]
    return lead[:1] in (["within"], ["take"], ["takes"]) or (lead[:1] == ["have"] and fact.name is None)


def _largest_step(fact: Fact, draft: Draft) -> list[Requirement]:
    """A run with a fixed step reads no limit, so there the step itself has to keep it."""
    fact.clause.take("at_most")
    template, quote, limit = draft.template, draft.quote(fact.clause), stated_values(fact)[0]
    if template.adapts_step or re.search(r"(?i)adapt|adjust", draft.request):
        return [NamedEntry(quote=quote, file=CONTROL_DICT, entry="maxDeltaT", value=values.to_text(limit))]
    if limit > (template.case.number(CONTROL_DICT, "deltaT") or 0):
        raise AmbiguousError
    return [TimeControl(quote=quote, setting="step", value=limit)]


def with_counted_steps(found: list[Requirement], draft: Draft) -> list[Requirement]:
    """Beside an end time, a number of steps gives their size."""
    controls = [each for each in found if isinstance(each, TimeControl)]
    ends = sorted((each for each in controls if each.setting == "end"), key=is_counted)
    if [is_counted(each) for each in ends] != [False, True] or draft.template.is_steady:
        return found
    end, count = ends
    if (
        draft.template.adapts_step
        or not count.value
        or any(c.value for c in controls if c.setting == "start")
    ):
        return [Statement(quote=each.quote) if each is count else each for each in found]
    step = TimeControl(quote=count.quote, setting="step", value=end.value / count.value)
    return [
        *(each for each in found if each is not count),
        step,
        end.model_copy(update={"quote": count.quote}),
    ]


def _setting(fact: Fact, draft: Draft) -> str:
    clause, key = fact.clause, fact.subject.key
    leading = clause.before(fact.value)
    is_every = key == "write_interval" and fact.value.meaning.constant
    if (
        is_every
        or any(token.has("every") for token in leading[:2])
        or (key == "steps" and _has_interval(clause))
    ):
        if key not in ("steps", "time", "write_interval") or clause.cued("show", "report"):
            raise AmbiguousError
        if not clause.cued("writes") and any(each.is_unknown or each.has("part", "case") for each in leading):
            # "Radiation solved every 5 iterations" writes nothing.
            raise AmbiguousError
        return "write_every_steps" if key == "steps" else "write_interval"
    if key == "steps":
        says_steady = any(each.kind == "model" and each.name == "steady" for each in draft.found)
        counts_steps = (
            fact.name and "step" in fact.name.text.lower() and fact.name in clause.after(fact.value)
        )
        if not (draft.template.is_steady or says_steady or (counts_steps and not clause.cued("writes"))):
            raise AmbiguousError
        return "end"
    if key in ("start", "end") and any(token.meaning.boundary for token in leading):
        # "Stop the lid after 2 s" does not end the run.
        _refuse_if_object(fact)
    return _unnamed_setting(fact) if key == "time" else key


def _unnamed_setting(fact: Fact) -> str:
    """What a plain time is, by the words that lead up to it."""
    clause, leading = fact.clause, fact.clause.before(fact.value)
    if _is_spacing(fact):
        return "write_interval"
    if [token.text.lower() for token in leading[:1]] == ["by"]:
        # "Advance by 0.01" gives the step. Whatever else goes by so much, it is not the end time.
        if not fact.name or fact.name.text.lower() not in _STEPPING:
            raise AmbiguousError
        return "step"
    is_about_more = any(token.is_place or token.meaning.output for token in clause.tokens)
    if clause.cued("show") or (
        is_about_more and not any(token.text.lower() in _DURING for token in leading[:1])
    ):
        raise AmbiguousError
    lead = next(
        (token for token in leading if token.has("from", "until", "at") and not token.has("of")), None
    )
    is_of_writing = any(token.has("writes") for token in leading) and not (lead and lead.has("until", "from"))
    if is_of_writing and fact.quantity.value:
        raise AmbiguousError
    if lead and not lead.has("until", "from") and fact.quantity.value:
        raise AmbiguousError
    return "start" if (lead and lead.has("from")) or not fact.quantity.value else "end"


def _refuse_if_object(fact: Fact) -> None:
    between = takewhile(lambda token: token is not fact.name, fact.clause.before(fact.value))
    is_its_verb = (
        fact.name in fact.clause.tokens and fact.name and fact.name.text.lower().rstrip("s") in _VERBS
    )
    if is_its_verb or any(token.meaning.boundary for token in between):
        raise AmbiguousError


def _is_spacing(fact: Fact) -> bool:
    """ "Snapshots 0.5 s apart", "output: 0.5 s", and "write all 2 s" as some languages put it."""
    clause = fact.clause
    said = [token for token in clause.tokens if not token.has("comma", "and", "with", "colon")]
    if len(said) == 2 and said[0].text.lower() in ("write", "output") and fact.quantity.value:
        return True
    if len(said) == 3 and said[1].text.lower() == "between" and said[2].has("writes"):
        return True
    is_each = [token.text.lower() for token in clause.before(fact.value)[:1]] == ["all"]
    return bool(clause.cued("writes")) and (is_each or clause.take("apart"))


def _is_first_step(fact: Fact, clauses: list[Clause]) -> bool:
    """In "an adaptive time step, starting at 1 ms" it is the step that starts there, and not the run."""
    if not fact.quantity.value or (fact.name and re.fullmatch(r"t|.*time", fact.name.text, re.IGNORECASE)):
        return False
    earlier = [each for each in clauses[: clauses.index(fact.clause)][-1:] if not each.anchor]
    return any(_is_about_steps(token) for clause in (*earlier, fact.clause) for token in clause.tokens)


def _refers_to_step(fact: Fact, clauses: list[Clause]) -> bool:
    """After words on the stepping, "keep it at 1 ms" and "initially 1 ms" give the step."""
    if fact.subject.key != "time" or fact.name or not fact.quantity.value:
        return False
    counted = [token for each in clauses[: clauses.index(fact.clause)][-1:] for token in each.tokens[-2:]]
    if fact.clause.tokens[0].has("of") and any(each.key == "steps" for t in counted for each in t.subjects):
        # "1000 steps of 1 ms".
        return True
    lead = list(takewhile(lambda token: not token.meaning.adaptive, fact.clause.before(fact.value)))
    if not all(token.is_glue or token.has("initial", "comma", "and") for token in lead):
        return False
    words = {token.text.lower() for token in lead}
    is_held = {"it", "at"} <= words and not words.isdisjoint(("keep", "hold", "fixed"))
    earlier = [each for each in clauses[: clauses.index(fact.clause)] if not each.parent][-1:]
    follows = any(token.meaning.adaptive for each in (*earlier, fact.clause) for token in each.tokens)
    return follows and (is_held or any(token.has("initial") for token in lead[:1]))


def _is_about_steps(token: Token) -> bool:
    return bool(token.meaning.adaptive) or any(each.key == "step" for each in token.subjects)


def mark_adaptive(sentence: list[Token]) -> None:
    """A bare "adaptive" is said of the time step, where the sentence has one and no noun follows."""
    is_of_steps = any(_is_about_steps(token) or token.text.lower() == "step" for token in sentence)
    if not is_of_steps or any(token.text.lower() in ("mesh", "grid") for token in sentence):
        return
    for token, following in zip(sentence, [*sentence[1:], None], strict=True):
        stands_alone = not following or following.has("comma", "and", "with", "open", "close", "at_most")
        stands_alone |= bool(following and (_is_about_steps(following) or following.text == "it"))
        if stands_alone and token.text.lower() in _ADAPTIVE:
            token.meaning = Meaning(adaptive="1")


def _has_interval(clause: Clause) -> bool:
    return any(subject.key == "write_interval" for token in clause.tokens for subject in token.subjects)


def adaptive_stepping(clause: Clause, draft: Draft) -> list[Requirement]:
    named = [token for token in clause.tokens if token.meaning.adaptive and not token.used]
    use(named)
    use(token for token in clause.tokens if named and _is_about_steps(token) and not clause.value)
    return [
        TimeControl(
            quote=draft.quote_tokens([token]), setting="adaptive", value=float(token.meaning.adaptive)
        )
        for token in named
    ]


def models(clause: Clause, draft: Draft) -> list[Requirement]:
    found: list[Requirement] = []
    for token in clause.tokens:
        if not token.meaning.model or token.used or (token.subjects and clause.value):
            continue
        aspect, name = token.meaning.model
        name = _solver(name, draft) if aspect == "solver" else name
        found.append(
            Model.model_validate({"quote": draft.quote_tokens([token]), "aspect": aspect, "name": name})
        )
        token.used = True
        is_listing = [each.has("open", "colon") for each in clause.after(token)[:2]] == [False, True]
        if aspect == "viscosity" and (not clause.value or is_listing):
            use(each for each in clause.tokens if any(subject.key == "nu" for subject in each.subjects))
    return found


def _solver(typed: str, draft: Draft) -> str:
    """The solver's name in its own letter case."""
    case = draft.template.case
    program = case.installation.which(case.solver or typed)
    names = [path.name for path in Path(program).parent.iterdir()] if program else []
    return next((name for name in sorted(names) if name.lower() == typed.lower()), typed)


def without_general_models(found: list[Requirement]) -> list[Requirement]:
    """ "Turbulent" adds nothing to "k-epsilon"."""
    names = {each.name for each in found if isinstance(each, Model) and each.aspect == "turbulence"}
    general = ("turbulent",) if names - {"turbulent", "laminar"} else ()
    return [each for each in found if not (isinstance(each, Model) and each.name in general)]


def resources(fact: Fact, clauses: list[Clause], draft: Draft) -> list[Requirement]:
    for clause in clauses:
        clause.take("parallel")
    stated = {"quote": draft.quote(fact.clause), fact.subject.key: stated_values(fact)[0]}
    return [Resources.model_validate(stated | {"cluster": fact.subject.key in ("nodes", "tasks_per_node")})]


def cluster(clause: Clause, draft: Draft) -> list[Requirement]:
    """A cluster, and the account or partition whose name follows that word."""
    stated: dict[str, str | bool] = {"cluster": True} if clause.take("cluster") else {}
    for token in clause.cued("account", "partition"):
        match = _NAME.match(draft.request, token.end)
        spelt = [each for each in clause.after(token) if match and each.start < match.end()]
        earlier = clause.before(token)[:1]
        if match and spelt and not spelt[-1].has("at", "and", "with", "to"):
            name = match[1]
        elif earlier and earlier[0].is_unknown and draft.request[earlier[0].start - 1] not in "-.":
            name, spelt = earlier[0].text, earlier
        else:
            continue
        stated |= {"cluster": True, "account" if token.has("account") else "partition": name}
        use([token, *spelt])
    return [Resources.model_validate({"quote": draft.quote(clause)} | stated)] if stated else []
