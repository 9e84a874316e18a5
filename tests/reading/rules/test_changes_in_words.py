import pytest

from foam_agent.problem.requirements import Boundary, BoundaryValue
from foam_agent.reading.claims import with_unclaimed_numbers
from support.rules import left_open, read_against

CAVITY = "incompressible/icoFoam/cavity/cavity"
STEP = "incompressible/simpleFoam/pitzDaily"
DAM = "multiphase/interFoam/laminar/damBreak/damBreak"
HEATED_CAVITY = "heatTransfer/buoyantSimpleFoam/buoyantCavity"
TUBE = "compressible/rhoCentralFoam/shockTube"


@pytest.fixture(scope="module")
def read(knowledge):
    def read(path, request):
        """The last value that was read of each thing, and all that stays open."""
        tutorial = knowledge.tutorial(path)
        case = knowledge.case(tutorial)
        found = read_against(case, tutorial, request)
        left = left_open(found, case, tutorial)
        stated = {}
        for own in (each.model_dump() for each in found):
            name = next(
                own[key] for key in ("entry", "setting", "field", "name", "axis", "kind") if own.get(key)
            )
            stated.update((name, own[key]) for key in ("value", "size", "cell_size") if key in own)
        return stated, left

    return read


@pytest.mark.parametrize(
    ("path", "request_", "expected"),
    [
        (CAVITY, "cavity with 2 mm square cells", {"refinement": 0.002}),
        (CAVITY, "Mesh a 20 cm cavity", {"x": 0.2, "y": 0.2}),
        (CAVITY, "Keep the width but make it twice as tall", {"y": 0.2}),
        (CAVITY, "Can you make the lid go 3 times faster?", {"U": [3, 0, 0]}),
        (CAVITY, "Set the viscosity to a tenth of its default value", {"nu": [0.001]}),
        (DAM, "Double the surface tension, with gravity 10% lower", {"sigma": [0.14], "g": [0, -8.829, 0]}),
        (CAVITY, "Lid at 900 mm/s, sorry, 500", {"U": [0.5]}),
        (CAVITY, "The viscosity went up from 0.01 to 0.03", {"nu": [0.03]}),
        (CAVITY, "Go on for a whole minute; write every half second", {"end": 60, "write_interval": 0.5}),
        (DAM, "The liquid weighs 900 kg/m3", {"rho": [900]}),
        (HEATED_CAVITY, "The hot wall 10 K warmer than the cold wall", {"T": [298.15]}),
        (
            STEP,
            "Swap in PCG for GAMG on the pressure",
            {"solvers/p/solver": "PCG", "solvers/p/preconditioner": "DIC"},
        ),
        (STEP, "Least-squares gradients", {"gradSchemes/default": "leastSquares"}),
        (TUBE, "SuperBee for velocity", {"interpolationSchemes/reconstruct(U)": "SuperBeeV"}),
        (CAVITY, "Exercise 4: icoFoam cavity, nu 0.02. We are preparing a brochure.", {"nu": [0.02]}),
    ],
)
def test_a_change_in_words_is_read(read, path, request_, expected):
    assert read(path, request_) == (expected, [])


@pytest.mark.parametrize(
    "words",
    [
        "cells 4 mm wide",
        "square cells, 4 mm on a side",
        "5 mm squares",
        "a 2 mm grid",
        "a 2 cm square region",
        "my figure is 8 cm wide",
        "square cells but twice as tall",
        "the vortex moves at 0.2 m/s",
        "my lecture lasts 50 minutes",
        "for a 30 s video",
        "it took 3 s",
        "it should be twice as fast",
        "the lid speed goes from 1 to 2 m/s",
        "GAMG for pressure and velocity",
        "don't use GAMG for pressure",
        "least squares gradient for U only",
        "I really prefer it slow",
    ],
)
def test_what_may_be_something_elses_is_reported_and_not_taken(read, words):
    stated, left = read(CAVITY, f"icoFoam cavity, {words}")
    assert left and not stated


def test_a_factor_is_reported_where_another_reader_did_the_multiplying():
    request = "raise the inlet speed by 20%"
    product = BoundaryValue(quote=request, boundary=Boundary(role="inlet"), field="U", value=[200])
    assert [each.kind for each in with_unclaimed_numbers(request, [product])] == [
        "boundary_value",
        "statement",
    ]
