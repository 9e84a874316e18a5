"""What the rules make of a wording that they must read in full."""

from foam_agent.reading.problem.rules import read_by_rules


def problem_of(request):
    reading = read_by_rules(request)
    assert reading.is_complete, (reading.unread, reading.questions)
    return reading.problem


def held(request):
    return problem_of(request).model_dump(exclude={"title", "sources"})
