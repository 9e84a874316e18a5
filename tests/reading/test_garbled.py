from contextlib import suppress

import pytest

from foam_agent.errors import RefusedError
from foam_agent.openfoam.case import Case
from foam_agent.protocols import Context
from foam_agent.reading.claims import with_unclaimed_numbers
from foam_agent.reading.problem.rules import read_by_rules
from foam_agent.reading.rules.reasoner import RulesReasoner
from support.garbling import SEEDS, garbled_request

TUTORIALS = (
    "incompressible/icoFoam/cavity/cavity",
    "incompressible/simpleFoam/pitzDaily",
    "multiphase/interFoam/laminar/damBreak/damBreak",
    "heatTransfer/buoyantSimpleFoam/buoyantCavity",
    "compressible/rhoCentralFoam/shockTube",
)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_garbled_request_is_read_as_a_problem_or_questioned(seed):
    with suppress(RefusedError):
        reading = read_by_rules(garbled_request(seed))
        assert reading.problem or reading.questions or reading.for_tutorial


@pytest.mark.parametrize("seed", SEEDS)
def test_a_garbled_request_is_read_against_a_tutorial_into_its_own_words(seed, installation):
    request = garbled_request(seed)
    case = Case(installation.tutorials / TUTORIALS[seed % len(TUTORIALS)], installation)
    with suppress(RefusedError):
        read = with_unclaimed_numbers(
            request, RulesReasoner().read(Context(request, case, None)).requirements
        )
        assert [each.quote for each in read if each.quote not in request and not each.assumed] == []
