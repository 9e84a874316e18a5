"""What the installed tutorials have where a case has nothing."""

from collections import Counter
from collections.abc import Iterator

from foam_agent.checks.reading import UNREADABLE
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.physics import turbulence
from foam_agent.repair.situation import Situation

_MAX_READ = 40


def similar_tutorials(situation: Situation, file: str, model: str = "") -> list[tuple[Tutorial, Case]]:
    """The tutorials that have the file, closest first: the case's own, then by solver and turbulence model.

    With `model`, only those whose file names that model.
    """
    solver, closure, own = situation.case.solver, turbulence(situation.case).name, situation.context.tutorial
    domains = {tutorial.domain for tutorial in situation.knowledge.tutorials if tutorial.solver == solver}
    ranked = sorted(
        situation.knowledge.tutorials,
        key=lambda one: (
            one != own,
            one.solver != solver,
            one.turbulence != closure,
            one.domain not in domains,
        ),
    )
    cases = ((tutorial, situation.knowledge.case(tutorial)) for tutorial in ranked)
    return [
        (tutorial, case)
        for tutorial, case in cases
        if case.has(file) and (not model or model in case.text(file))
    ]


def usual_values(situation: Situation, file: str, entry: str, model: str = "") -> Iterator[tuple[str, str]]:
    """Values of an entry with a tutorial that has each, commonest first among the closest tutorials."""
    solver = situation.case.solver
    votes: Counter[str] = Counter()
    sources: dict[str, str] = {}
    for tutorial, case in similar_tutorials(situation, file, model):
        if votes.total() >= _MAX_READ or (votes and tutorial.solver != solver):
            break
        try:
            value = case.get(file, entry)
        except UNREADABLE:
            continue
        if value and "$" not in value and "#" not in value:
            votes[value] += _MAX_READ if tutorial == situation.context.tutorial else 1
            sources.setdefault(value, tutorial.path)
    return ((value, sources[value]) for value, _ in votes.most_common(2))
