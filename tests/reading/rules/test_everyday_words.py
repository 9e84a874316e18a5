import pytest

from foam_agent.knowledge.tutorial import Classification
from foam_agent.reading.rules.reasoner import RulesReasoner
from support.rules import left_open, read_against

CAVITY = "incompressible/icoFoam/cavity/cavity"
STEP = "incompressible/simpleFoam/pitzDaily"
DAM = "multiphase/interFoam/laminar/damBreak/damBreak"
MAGNETIC = "electromagnetics/mhdFoam/hartmann"
MIXER = "incompressible/simpleFoam/mixerVessel2D"
COUETTE = "incompressible/simpleFoam/rotatingCylinders"
HEATED_CAVITY = "heatTransfer/buoyantSimpleFoam/buoyantCavity"
TUBE = "compressible/rhoCentralFoam/shockTube"


@pytest.fixture(scope="module")
def read(knowledge):
    def read(path, request):
        """The values that were read, by what they are of, and all that stays open."""
        tutorial = knowledge.tutorial(path)
        case = knowledge.case(tutorial)
        found = read_against(case, tutorial, request)
        left = left_open(found, case, tutorial)
        names = ("entry", "setting", "field", "name")
        stated = {
            next(filter(None, (getattr(each, name, None) for name in names))): each.value
            for each in found
            if hasattr(each, "value")
        }
        return stated, left

    return read


@pytest.mark.parametrize(
    ("path", "request_", "expected"),
    [
        (CAVITY, "I need it for my aerodynamics course, pls. Bump the lid up to 2 m/s", {"U": [2]}),
        (
            CAVITY,
            "Run a quarter of a second and save 20 times per second",
            {"end": 0.25, "write_interval": 0.05},
        ),
        (
            CAVITY,
            "Snapshots 0.5 s apart, three pressure correctors",
            {"write_interval": 0.5, "PISO/nCorrectors": "3"},
        ),
        (CAVITY, "Crank-Nicolson time stepping", {"ddtSchemes/default": "CrankNicolson 0.9"}),
        (STEP, "first-order upwind for momentum", {"divSchemes/div(phi,U)": "bounded Gauss upwind"}),
        (CAVITY, "Dear Dr. Okafor,\nlid 2 m/s, please.\n\nBest regards,\nJo Bloggs\nPhD student", {"U": [2]}),
        (CAVITY, "From: Ann Lee\nSubject: Re: cavity\n\nnu 0.02. Ping me when it's done.", {"nu": [0.02]}),
        (CAVITY, "First, nu 0.02. Second, run to 2 s.", {"nu": [0.02], "end": 2}),
        (TUBE, "A Sod-type Riemann problem, to 3 ms", {"end": 0.003}),
        (DAM, "On the Moon, g = 1.62 m/s2", {"g": [1.62]}),
        (
            MAGNETIC,
            "A transverse magnetic field of 15 T, conductivity 3 S/m",
            {"B": [0, 15, 0], "sigma": "3"},
        ),
        ("electromagnetics/electrostaticFoam/chargedWire", "Put the wire at 30 kV", {"phi": [30000]}),
        ("financial/financialFoam/europeanCall", "volatility 30 %", {"sigma": "0.3"}),
        (COUETTE, "inner cylinder at 60 rad/s", {"U": [60]}),
        (STEP, "Bump the inlet speed of the pitzDaily case up by 20%", {"U": [12, 0, 0]}),
        (STEP, "cut the inlet velocity to a quarter", {"U": [2.5, 0, 0]}),
        (STEP, "residual target for pressure 1e-4", {"SIMPLE/residualControl/p": "0.0001"}),
        (CAVITY, "make the viscosity ten times smaller", {"nu": [0.001]}),
        (CAVITY, "Two changes: (1) nu = 0.1 (2) end time 2", {"nu": [0.1], "end": 2}),
        (CAVITY, "The time step is too big. Make it 1 ms.", {"step": 0.001}),
        (CAVITY, "Last week I had nu = 0.005; this time make it 0.02", {"nu": [0.02]}),
        (CAVITY, "nu = 0.1, for a safety audit", {"nu": [0.1]}),
        (DAM, "no adjustable time step and use 1 ms", {"adaptive": 0, "step": 0.001}),
        (DAM, "No change to gravity. Largest time step 2 ms", {"maxDeltaT": "0.002"}),
    ],
)
def test_everyday_words_are_read_in_full(read, path, request_, expected):
    assert read(path, request_) == (expected, [])


@pytest.mark.parametrize(
    ("path", "request_"),
    [
        (CAVITY, "with a goldfish in it"),
        (CAVITY, "on the Moon"),
        (CAVITY, "let me know if the flow separates"),
        (CAVITY, "Thanks,\nRadiation"),
        (CAVITY, "conducting walls"),
        (CAVITY, "make the lid 2 m/s faster"),
        (CAVITY, "stop the lid after 0.2 s"),
        (CAVITY, "resolution 64"),
        (CAVITY, "for a heavy fluid"),
        (CAVITY, "leave the lid out"),
        (CAVITY, "save once in every while"),
        (CAVITY, "last week I used 3 m/s"),
        (CAVITY, "Look at the write interval. 0.01 s please."),
        ("incompressible/pisoFoam/laminar/porousBlockage", "The block in porousBlockage is 2 m wide"),
        (CAVITY, "upwind for k"),
        (CAVITY, "do not use Crank-Nicolson"),
        (COUETTE, "flow past a rotating cylinder"),
        (MIXER, "with a rotating obstacle"),
        (TUBE, "helium as the driver gas"),
    ],
)
def test_what_could_change_the_physics_stays_open(read, path, request_):
    stated, left = read(path, request_)
    assert left
    assert not stated


def test_a_sibling_that_can_take_the_whole_request_is_chosen(knowledge):
    first = knowledge.tutorial("incompressible/pimpleFoam/RAS/pitzDaily")
    kind = Classification(
        case_name=first.name, case_domain=first.domain, case_category=first.category, case_solver=first.solver
    )
    assert (
        RulesReasoner()
        .choose("pitzDaily with a relaxation factor of 0.7 for U, 300 iterations", kind, first, knowledge)
        .steady
    )
    assert RulesReasoner().choose("pitzDaily, inlet 5 m/s", kind, first, knowledge) == first


@pytest.mark.parametrize(
    ("request_", "retrieved", "meant"),
    [
        ("simpleFoam pitzDaily, inlet 5 m/s", "incompressible/adjointShapeOptimizationFoam/pitzDaily", STEP),
        ("buoyantCavity at 280 K", HEATED_CAVITY, HEATED_CAVITY),
    ],
)
def test_a_tutorial_that_is_named_is_not_traded_for_another(knowledge, request_, retrieved, meant):
    first = knowledge.tutorial(retrieved)
    kind = Classification(
        case_name=first.name, case_domain=first.domain, case_category=first.category, case_solver=first.solver
    )
    assert RulesReasoner().choose(request_, kind, first, knowledge).path == meant
