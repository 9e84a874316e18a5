import pytest

from foam_agent.knowledge.matching.descriptions import unshown_terms
from foam_agent.problem.requirements import CaseKind
from foam_agent.protocols import Context
from foam_agent.reading.claims import with_unclaimed_numbers
from foam_agent.reading.rules.reasoner import RulesReasoner

CAVITY = "incompressible/icoFoam/cavity/cavity"
ELBOW = "incompressible/icoFoam/elbow"
STEP = "incompressible/simpleFoam/backwardFacingStep2D"
CONTRACTION = "incompressible/pimpleFoam/laminar/planarContraction"
BEND = "compressible/rhoSimpleFoam/squareBend"
BOARDS = "heatTransfer/buoyantSimpleFoam/circuitBoardCooling"
DAM = "multiphase/interFoam/laminar/damBreak/damBreak"
BED = "multiphase/twoPhaseEulerFoam/RAS/fluidisedBed"
WAVES = "multiphase/interFoam/laminar/waves/stokesII"
FLAME = "combustion/reactingFoam/laminar/counterFlowFlame2D"
PLATE = "stressAnalysis/solidDisplacementFoam/plateHole"


@pytest.fixture(scope="module")
def left_open(knowledge):
    def left_open(path, request):
        tutorial = knowledge.tutorial(path)
        case = knowledge.case(tutorial)
        reading = RulesReasoner().read(Context(request, case, tutorial))
        found = with_unclaimed_numbers(request, reading.requirements)
        kinds = [each for each in found if each.kind == "case_kind"]
        unshown = [word for kind in kinds for word in unshown_terms(kind, found, case, tutorial)]
        return [each.quote for each in found if each.kind == "statement"] + unshown

    return left_open


@pytest.mark.parametrize(
    ("path", "true", "false"),
    [
        (BED, "Fluidised bed, two-fluid model, KTGF", "Fluidised bed, particle-in-cell"),
        (BED, "Fluidised bed, Gidaspow", "Fluidised bed, Syamlal"),
        (BED, "Fluidised bed on a distributor plate", "Fluidised bed, distributor plate at 500 K"),
        ("lagrangian/MPPICFoam/Goldschmidt", "MP-PIC bed", "CFD-DEM bed"),
        (WAVES, "Second-order Stokes waves", "Stokes waves, second order in space"),
        (STEP, "The step of Driver & Seegmiller (1985)", "The step of Armaly (1983)"),
        (CAVITY, "Lid-driven cavity (Ghia, 1982)", "Lid-driven cavity, Ghia, 2000"),
        (ELBOW, "Elbow with two inlets", "Elbow, inlets at 2 m/s and three outlets"),
        (CONTRACTION, "A 4:1 planar contraction", "An 8:1 planar contraction"),
        (BEND, "A 180° bend of square section", "A 90° bend of square section"),
        (BOARDS, "Circuit boards with thermal baffles", "Circuit boards without baffles"),
        (FLAME, "Flame with single-step chemistry", "Flame with detailed chemistry"),
        (FLAME, "Flame on a burner", "Flame, burner at 500 K"),
        (PLATE, "Square plate with a round hole", "Plate with a square hole"),
        (DAM, "Dam break with a block", "Dam break with a level set"),
        (CAVITY, "Lid-driven cavity in a box", "Lid-driven cavity with a block"),
        (DAM, "The water falls and crashes into the obstacle", "The obstacle in the water falls"),
        (DAM, "A column of water tumbles", "The obstacle tumbles"),
    ],
)
def test_a_description_is_borne_out_and_its_near_miss_is_not(left_open, path, true, false):
    assert left_open(path, true) == []
    assert left_open(path, false)


def test_a_true_phrase_fails_if_denied(knowledge):
    tutorial, kind = knowledge.tutorial(BOARDS), CaseKind(quote="no baffles", terms=["no", "baffles"])
    assert unshown_terms(kind, [kind], knowledge.case(tutorial), tutorial)


@pytest.mark.parametrize(
    ("request_", "name"),
    [
        ("The Woodward-Colella step, inlet at 2.8 m/s", "forwardStep"),
        ("Fifth-order Stokes waves in a flume", "stokesV"),
        ("Coal dust explosion in the Siwek vessel", "simplifiedSiwek"),
    ],
)
def test_the_tutorial_that_bears_out_the_words_is_chosen(knowledge, request_, name):
    classification = RulesReasoner().classify(request_, knowledge.statistics, knowledge.search(request_, k=8))
    first = knowledge.search(request_, classification)[0].tutorial
    assert RulesReasoner().choose(request_, classification, first, knowledge).name == name


@pytest.mark.parametrize(
    ("path", "has_heater"),
    [
        ("heatTransfer/buoyantPimpleFoam/hotRoom", True),
        ("heatTransfer/buoyantSimpleFoam/hotRadiationRoom", True),
        ("heatTransfer/buoyantSimpleFoam/comfortHotRoom", False),
    ],
)
def test_a_heater_is_found_by_what_a_tutorial_has_and_not_by_its_name(knowledge, path, has_heater):
    tutorial, kind = knowledge.tutorial(path), CaseKind(quote="with a heater", terms=["with a heater"])
    assert (unshown_terms(kind, [kind], knowledge.case(tutorial), tutorial) == []) == has_heater
