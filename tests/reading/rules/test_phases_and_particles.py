import pytest

from foam_agent.protocols import Context
from foam_agent.reading.claims import with_unclaimed_numbers
from foam_agent.reading.rules.reasoner import RulesReasoner
from support.applying import BUBBLES, DAM, FLAME

BED = "multiphase/twoPhaseEulerFoam/RAS/fluidisedBed"
BEADS = "lagrangian/DPMFoam/Goldschmidt"
CHARGE = "multiphase/compressibleInterFoam/laminar/depthCharge2D"
INJECTORS = "lagrangian/MPPICFoam/injectionChannel"
JET = "combustion/reactingFoam/RAS/SandiaD_LTS"
PREMIXED = "combustion/XiFoam/RAS/moriyoshiHomogeneous"
RAREFIED = "discreteMethods/dsmcFoam/freeSpaceStream"
SPRAY = "lagrangian/sprayFoam/aachenBomb"
THROTTLE = "multiphase/cavitatingFoam/RAS/throttle"
WAVES = "multiphase/interFoam/laminar/waves/stokesI"


def in_short(stated):
    match stated.kind:
        case "named_entry":
            return f"{stated.entry.rpartition('/')[2]} {stated.value}"
        case "boundary_value":
            return f"{stated.field} {stated.value[0]:g} on {stated.boundary.name or stated.boundary.role}"
        case "initial_value":
            top = f" up to {stated.region.high}" if stated.region and stated.region.high else ""
            return f"{stated.field} {stated.value[0]:g}{top}"
        case "material_property":
            return f"{stated.name} {stated.value[0]:g} of {stated.phase}"
        case "extent":
            return f"{stated.size:g} m in {stated.axis}"
        case "cells":
            return f"{stated.count} in {stated.axis}"
        case "statement" | "time_control":
            return stated.kind
    return None


@pytest.fixture(scope="module")
def read(knowledge):
    def read(path, request):
        tutorial = knowledge.tutorial(path)
        reading = RulesReasoner().read(Context(request, knowledge.case(tutorial), tutorial))
        return set(filter(None, map(in_short, with_unclaimed_numbers(request, reading.requirements))))

    return read


@pytest.mark.parametrize(
    ("path", "request_", "expected"),
    [
        (BUBBLES, "filled with water up to 0.6 m", {"alpha.air 0 up to [0.15, 0.6, 0.1]"}),
        (BUBBLES, "a water column 0.8 m high", {"alpha.air 0 up to [0.15, 0.8, 0.1]"}),
        (BUBBLES, "Air in a water column 20 cm wide and 1 m tall", {"0.2 m in x", "1 m in y"}),
        (BED, "bed height 40 cm", {"alpha.air 0.45 up to [0.15, 0.4, 0.1]"}),
        (CHARGE, "a bubble centred at (0.5, 0.3, 0)", {"alpha.water 0"}),
    ],
)
def test_levels_move_what_the_template_fills(read, path, request_, expected):
    assert read(path, request_) == expected


@pytest.mark.parametrize(
    ("path", "request_", "expected"),
    [
        (BED, "400 µm beads, density 2650 kg/m3", {"d 0.0004", "rho 2650"}),
        (BEADS, "particles of 2400 kg/m3, air density 1.1 kg/m3", {"rho0 2400", "rho 1.1 of None"}),
        (SPRAY, "fuel temperature 340 K, gas at 900 K", {"T0 340", "T 900"}),
        (SPRAY, "inject 8 mg, spray half angle 8°", {"massTotal 8e-06", "thetaOuter 8"}),
        (
            BUBBLES,
            "bubbles 4 mm in diameter, water temperature 330 K",
            {"d0 0.004", "T.water 330", "T.water 330 on inlet"},
        ),
        (
            WAVES,
            "H = 7 cm, T = 2.5 s, 250 x 40 cells",
            {"waveHeight 0.07", "wavePeriod 2.5", "250 in x", "40 in z"},
        ),
        (DAM, "Use ethanol.\ndensity 789 kg/m3", {"rho 789 of liquid"}),
        (THROTTLE, "saturation pressure 5 kPa, 8 MPa back pressure", {"pSat 5000", "p 8e+06 on outlet"}),
        (PREMIXED, "Su = 0.5 m/s", {"Su 0.5", "laminarFlameSpeedCorrelation constant"}),
        (RAREFIED, "number density 2e20 per m³", {"N2 1.554e+20", "O2 4.46e+19"}),
    ],
)
def test_a_value_goes_to_the_thing_that_it_is_said_of(read, path, request_, expected):
    assert read(path, request_) == expected


def test_each_injector_keeps_its_direction(read):
    first, second = sorted(read(INJECTORS, "injection velocity 10 m/s"))
    assert first.startswith("U0 (9.39") and " -3.42" in first and " 3.42" in second


@pytest.mark.parametrize(
    ("path", "request_", "expected"),
    [
        (JET, "main jet at 60 m/s, coflow 1.2 m/s", {"U 60 on inletCH4", "U 1.2 on inletAir"}),
        (JET, "pilot temperature 1850 K", {"T 1850 on inletPilot"}),
        (FLAME, "the methane at 400 K", {"T 400 on fuel"}),
        (FLAME, "oxygen mass fraction 0.3 in the oxidiser", {"O2 0.3 on air"}),
    ],
)
def test_inlets_are_known_by_what_they_carry(read, path, request_, expected):
    assert read(path, request_) == expected


@pytest.mark.parametrize(
    ("path", "request_"),
    [
        (BEADS, "density 1800 kg/m3"),
        (SPRAY, "fuel density 700 kg/m3"),
        (FLAME, "30% oxygen at the air inlet"),
        (FLAME, "O2 volume fraction 0.3 at the air inlet"),
        (FLAME, "a methane-air flame at 400 K"),
        (DAM, "pouring duration 2 s"),
        (DAM, "air 0.2 m high"),
    ],
)
def test_what_could_be_of_something_else_stays_unread(read, path, request_):
    assert read(path, request_) == {"statement"}
