"""What is asked for in words alone, or ruled out: models, schemes, switches and where to run."""

import re
from itertools import takewhile
from pathlib import Path

from foam_agent.problem.requirements import (
    MaterialProperty,
    Model,
    NamedEntry,
    Requirement,
    Resources,
    TimeControl,
)
from foam_agent.reading.rules.claims import Claim
from foam_agent.reading.rules.clauses import Clause, require
from foam_agent.reading.rules.numerics import NUMERICS, SCHEMES
from foam_agent.reading.rules.request import Request
from foam_agent.reading.rules.template import Template
from foam_agent.reading.rules.tokens import Token, first, having, quote_of, use
from foam_agent.reading.rules.vocabulary import cue

_PAIRS = (("turbulent", "laminar"), ("steady", "transient"), ("compressible", "incompressible"))
_OPPOSITES = {one: other for pair in _PAIRS for one, other in (pair, pair[::-1])} | {"1": "0"}
_ABSENT = {"g": [0.0, 0.0, 0.0], "sigma": [0.0], "mu": [0.0]}
_NAME = re.compile(r"[ \t:=]*(?:is |named |called )?['\"`]?([\w][\w.-]*\w|\w)")


def models(clause: Clause, template: Template) -> list[Requirement]:
    named = [each for each in clause.having("model") if not (each.used or (each.subjects and clause.value))]
    use(named)
    if having(named, "model.viscosity") and (not clause.value or clause.having("colon")):
        clause.take("property.nu")
    if having(named, "model.adaptive") and not clause.value:
        clause.take("time.step")
    found: list[Requirement] = []
    for token, (aspect, name) in ((each, each.meaning.model) for each in named if each.meaning.model):
        if aspect in NUMERICS:
            found += NUMERICS[aspect](name, clause, template)
        else:
            found.append(_choice(aspect, name, quote_of([token]), clause, template))
    return found


def _choice(aspect: str, name: str, quote: str, clause: Clause, template: Template) -> Requirement:
    case = template.case
    match aspect:
        case "adaptive":
            return TimeControl(quote=quote, setting="adaptive", value=float(name))
        case "entry":
            file, entry, value = name.split()
            return NamedEntry(quote=quote, file=file, entry=entry, value=value)
        case "ddt":
            scheme = case.get(SCHEMES, "ddtSchemes/default")
            require(scheme not in (None, "steadyState", "localEuler", "none") and not clause.value)
            use(token for token in clause.tokens if token.is_a("scheme"))
            return NamedEntry(quote=quote, file=SCHEMES, entry="ddtSchemes/default", value=name)
        case "solver":
            program = case.installation.which(case.solver or name)
            programs = sorted(path.name for path in Path(program).parent.iterdir()) if program else []
            name = next((each for each in programs if each.lower() == name.lower()), name)
    return Model.model_validate({"quote": quote, "aspect": aspect, "name": name})


def without_general_models(found: list[Requirement]) -> list[Requirement]:
    """ "Turbulent" adds nothing to "k-epsilon"."""
    names = {each.name for each in found if isinstance(each, Model) and each.aspect == "turbulence"}
    general = ("turbulent",) if names - {"turbulent", "laminar"} else ()
    return [each for each in found if not (isinstance(each, Model) and each.name in general)]


def denials(clause: Clause, request: Request) -> list[Requirement]:
    """Negations and contrasts. The few that have a sure meaning are read."""
    _pass_over_rejected_models(clause, request)
    for token in clause.having("model"):
        # In "switch from k-epsilon to k-omega" the first is what is left behind.
        is_former = first(clause.before(token)).has("from") and having(clause.after(token), "to")
        token.used |= bool(is_former and _has_rival(token, clause))
    words = [word for word in clause.having("negation", "contrast") if not word.used]
    for item in takewhile(lambda each: words and _may_be_denied_too(each), clause.later):
        item.is_unread = True
    found = [each for word in words for each in _denial(word, clause, request.template)]
    require(all(token.used for token in clause.having("blocker")))
    return found


def _pass_over_rejected_models(clause: Clause, request: Request) -> None:
    """ "I don't want k-epsilon" asks for nothing more, where the request chooses another model."""
    word = first(clause.having("negation"))
    rejected = list(takewhile(lambda each: each.has("model.turbulence"), _matter(clause.after(word))))
    plain = (each for each in request.clauses if not each.having("negation", "contrast"))
    chosen = {token.meaning.model for each in plain for token in each.having("model.turbulence")}
    is_specific = any(model and model[1] not in ("turbulent", "RAS", "LES") for model in chosen)
    if rejected and is_specific and all(each.meaning.model not in chosen for each in rejected):
        is_general = any(each.says("turbulent", "ras", "rans", "les") for each in rejected)
        use([] if is_general else [word, *rejected])


def _may_be_denied_too(item: Clause) -> bool:
    """ "Without gravity and turbulence" may well deny both."""
    is_bare = item.joint == "and" and not item.anchor and len(_matter(item.tokens)) == 1
    return is_bare and not (item.having("negation") or item.saying("use", "using", "run"))


def _matter(tokens: list[Token]) -> list[Token]:
    return [token for token in tokens if token.has("turbulence") or not token.has("glue", "joint", "instead")]


def _denial(word: Token, clause: Clause, template: Template) -> list[Requirement]:
    # In "not laminar: use k-epsilon" the denial ends at the colon.
    after = _matter(list(takewhile(lambda token: not token.has("colon", "open"), clause.after(word))))
    after = after if first(after).has("model", "turbulence") else _matter(clause.after(word))
    before = _matter(clause.before(word))
    denied = first(after or before)
    is_alone = len(after) <= 1 or after[1].has("at", "with")
    is_choice = word.has("contrast") or (is_alone and word.says("not") and not denied.number)
    is_passed_over = is_choice and after and _has_rival(denied, clause)
    use((word, denied))
    if is_passed_over:
        denied.meaning = cue("filler")
        return []
    require(word.has("negation") and is_alone and (after or not having(before[1:2], "negation")))
    quote = quote_of((word, denied))
    aspect, name = denied.meaning.model or ("turbulence", "turbulent" if denied.has("turbulence") else "")
    if name in _OPPOSITES:
        return [_choice(aspect, _OPPOSITES[name], quote, clause, template)]
    require(absent := [each.name for each in denied.subjects if each.name in _ABSENT])
    return [MaterialProperty(quote=quote, name=absent[0], value=_ABSENT[absent[0]])]


def _has_rival(token: Token, clause: Clause) -> bool:
    """Whether the sentence names something else of the same sort."""

    def sort(each: Token) -> object:
        if each.number:
            return "#", each.number.unit
        return each.meaning.model[0] if each.meaning.model else each.labels & {"phase", "condition"}

    others = (each for each in clause.whole if each is not token and (not each.used or each.has("model")))
    return bool(sort(token)) and any(sort(each) == sort(token) for each in others)


def resources(claim: Claim, request: Request) -> list[Requirement]:
    use(having(claim.clause.whole, "parallel"))
    key = claim.subject.key
    stated = {
        "quote": claim.clause.quote,
        "cluster": key in ("nodes", "tasks_per_node"),
        key: claim.values[0],
    }
    return [Resources.model_validate(stated)]


def cluster(clause: Clause) -> list[Requirement]:
    """A cluster, and the account or partition whose name stands beside that word."""
    stated: dict[str, str | bool] = {"cluster": True} if clause.take("cluster") else {}
    for token in clause.having("account", "partition"):
        match, earlier = _NAME.match(token.request, token.end), first(clause.before(token))
        spelt = [each for each in clause.after(token) if match and each.start < match.end()]
        if match and spelt and not spelt[-1].has("at", "and", "with", "to"):
            name = match[1]
        elif earlier.has("unknown") and token.request[earlier.start - 1] not in "-.":
            name, spelt = earlier.text, [earlier]
        else:
            continue
        stated |= {"cluster": True, "account" if token.has("account") else "partition": name}
        use([token, *spelt])
    return [Resources.model_validate({"quote": clause.quote} | stated)] if stated else []
