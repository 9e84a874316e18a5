import pytest
from hypothesis import given
from hypothesis import strategies as st

from foam_agent.errors import RefusedError
from foam_agent.openfoam.case import Case
from foam_agent.protocols import Context
from foam_agent.reading.claims import with_unclaimed_numbers
from foam_agent.reading.rules.reasoner import MAX_REQUEST_CHARACTERS, RulesReasoner

CAVITY = "incompressible/icoFoam/cavity/cavity"
STEP = "incompressible/simpleFoam/pitzDaily"
DAM = "multiphase/interFoam/laminar/damBreak/damBreak"
TUBE = "compressible/rhoCentralFoam/shockTube"
SHOCK = "compressible/rhoCentralFoam/obliqueShock"
HEATED = "heatTransfer/buoyantSimpleFoam/buoyantCavity"
REGIONS = "heatTransfer/chtMultiRegionFoam/multiRegionHeater"
PLATE = "stressAnalysis/solidDisplacementFoam/plateHole"


@pytest.fixture(scope="module")
def read(installation):
    def read(path, request):
        context = Context(request, Case(installation.tutorials / path, installation), None)
        return RulesReasoner().read(context).requirements

    return read


def brief(requirement):
    """A requirement's own values on one line, without its quote and unit."""

    def text(value):
        if isinstance(value, dict | list):
            return " ".join(map(text, value.values() if isinstance(value, dict) else value))
        return f"{value:g}" if isinstance(value, float) else str(value)

    return text(requirement.model_dump(exclude={"quote", "unit"}, exclude_defaults=True))


@pytest.mark.parametrize(
    ("path", "request_", "expected"),
    [
        (CAVITY, "The lid slides to the left at 50 cm/s", ["moving_wall U 0.5 -1 0 0"]),
        (CAVITY, "1. 2-D\n2. lid 2 m/s", ["dimensions 2D", "moving_wall U 2"]),
        (CAVITY, "U = 2", ["movingWall U 2"]),
        (CAVITY, "Raise the lid speed from 1 to 3 m/s", ["moving_wall U 3"]),
        (CAVITY, "20 cm wide 10 cm high, 60 x 30 cells", ["x 0.2", "y 0.1", "60 x", "30 y"]),
        (CAVITY, "The domain is 2 x 1, scaled by 0.1", ["x 0.2", "y 0.1"]),
        (CAVITY, "Do not use more than 900 cells", ["900 at_most"]),
        (
            CAVITY,
            "Run from t=0s to t=2s, saving every 10 steps",
            ["start 0", "end 2", "write_every_steps 10"],
        ),
        (CAVITY, "water at 20 °C, Re = 100", ["Re 100", "water 293.15"]),
        (CAVITY, "nCorrectors 3", ["system/fvSolution PISO/nCorrectors 3"]),
        (CAVITY, "Probe p at (0.05, 0.05, 0) on 4 cores", ["probe p 0.05 0.05 0", "4"]),
        (
            CAVITY,
            "Lid:\n  - speed: 2\nTime:\n  end: 1\n  step: 1 ms",
            ["moving_wall U 2", "end 1", "step 0.001"],
        ),
        (STEP, "k-omega SST instead of k-epsilon", ["turbulence kOmegaSST"]),
        (STEP, "Replace k-epsilon with k-omega SST", ["turbulence kOmegaSST"]),
        (STEP, "not turbulent", ["turbulence laminar"]),
        (STEP, "A parabolic inlet with a peak speed of 3 m/s", ["inlet U 3 parabolic_peak"]),
        (STEP, "6 L/min at the inlet, 300 iterations", ["inlet U 0.0001 volume_flow_rate", "end 300"]),
        (STEP, "k = 0.1 at the inlet and as the initial value", ["inlet k 0.1", "k 0.1"]),
        (STEP, "Report the pressure drop and plot the velocity", ["pressure_drop", "picture U"]),
        ("basic/laplacianFoam/flange", "DT = 0.005, dt = 0.1", ["DT 0.005", "step 0.1"]),
        (DAM, "no gravity", ["g 0 0 0"]),
        (DAM, "water and air have densities of 990 and 2, respectively", ["rho 990 water", "rho 2 air"]),
        (DAM, "oil (900 kg/m3, 50 cSt) instead of water", ["rho 900 liquid", "nu 5e-05 liquid"]),
        (DAM, "A water column 0.2 m wide and 0.4 m high", ["alpha.water 1 0 0 -1 0.2 0.4 1"]),
        (TUBE, "2 bar on the left, 0.5 bar on the right", ["p 200000 left", "p 50000 right"]),
        (SHOCK, "3 m/s and 2 K at the inlet", ["inlet U 3", "inlet T 2"]),
        (SHOCK, "The top has U = (2, -1, 0) and T = 1.5", ["top U 2 -1 0", "top T 1.5"]),
        (HEATED, "The hot and cold walls are at 40 and 20 °C", ["hot T 313.15", "cold T 293.15"]),
        (DAM, "The viscosity of water and air is 1e-4", ["nu 0.0001 water", "nu 0.0001 air"]),
        (DAM, "Air density 2, both viscosities 0.1", ["rho 2 air", "nu 0.1 water", "nu 0.1 air"]),
        (DAM, "rho_water=990", ["rho 990 water"]),
        (DAM, "Water fills (10, 0, 0) to (20, 30, 5) cm", ["alpha.water 1 0.1 0 0 0.2 0.3 0.05"]),
        (DAM, "An adaptive time step, starting at 1 ms", ["adaptive 1", "step 0.001"]),
        (DAM, "deltaT 1 ms, adjustable", ["adaptive 1", "step 0.001"]),
        (DAM, "time step 1 ms, starting at 2 s", ["step 0.001", "start 2"]),
        (SHOCK, "The temperature of the inlet and the top is 2 K", ["inlet T 2", "top T 2"]),
        (CAVITY, "Top wall velocity 2 m/s, no-slip elsewhere", ["wall top U 2", "wall U noSlip"]),
        (CAVITY, "max. 900 cells", ["900 at_most"]),
        (CAVITY, "30 cells along the 2 m length", ["30 x", "x 2"]),
        (CAVITY, "Run between 0 and 2 s", ["start 0", "end 2"]),
        (CAVITY, "20 x 20 cells, time step 0.001 s, end time 2 s", ["20 x", "20 y", "step 0.001", "end 2"]),
        (STEP, "15 m/s instead of 10 m/s at the inlet", ["inlet U 15"]),
        ("compressible/sonicFoam/RAS/prism", "Free stream 700 m/s", ["far_field U 700", "inlet U 700"]),
        (CAVITY, "dt = 0.1 s until 2 s", ["step 0.1", "end 2"]),
        (CAVITY, "Run from 0 until 2 s", ["start 0", "end 2"]),
        (STEP, "Flow between two plates 2 cm apart", ["channel", "y 0.02"]),
        (REGIONS, "The heater has a conductivity of 200 W/m/K", ["kappa 200 heater"]),
        ("compressible/sonicLiquidFoam/decompressionTank", "Starting from 50 bar", ["p 5e+06"]),
        (PLATE, "steel with E = 200 GPa and nu = 0.3", ["E 2e+11", "poisson 0.3"]),
        (CAVITY, "The lid moves to the left at 2 m/s, not to the right", ["moving_wall U 2 -1 0 0"]),
        (CAVITY, "Save every 20th step", ["write_every_steps 20"]),
        (CAVITY, "The run lasts 10 s at 5 ms per step", ["end 10", "step 0.005"]),
        (CAVITY, "Lastly, I'm hoping to rerun it with nu = 0.1. Cheers!", ["nu 0.1"]),
        (
            CAVITY,
            "Use wall functions. The lid moves at 1 m/s and the other walls are no-slip",
            ["wall wallFunction", "moving_wall U 1", "fixedWalls U noSlip"],
        ),
        (STEP, "It shall not be laminar: use k-epsilon", ["turbulence kEpsilon"]),
        (STEP, "walls noSlip + wall functions", ["wall U noSlip", "wall wallFunction"]),
        (STEP, "As usual, except that the inlet is slowed to 3 m/s", ["inlet U 3"]),
        (DAM, "Don't adapt the time step: hold it at 2 ms", ["adaptive 0", "step 0.002"]),
        (DAM, "The time step is not fixed: it starts at 1 ms", ["adaptive 1", "step 0.001"]),
        (
            DAM,
            "The time step is adaptive (Co ≤ 0.4), initially 1 ms",
            ["adaptive 1", "max_courant 0.4", "step 0.001"],
        ),
        (SHOCK, "There is no viscosity", ["mu 0"]),
        (SHOCK, "The box is 4 m long", ["x 4"]),
        (SHOCK, "60 by 30 cells covering 4 by 1 m", ["60 x", "30 y", "x 4", "y 1"]),
        ("basic/scalarTransportFoam/pitzDaily", "The scalar T is 2 at the inlet", ["inlet T 2"]),
        (PLATE, "steel, nu = 0.28", ["poisson 0.28"]),
        (PLATE, "copper, nu = 0.34", ["poisson 0.34", "copper"]),
        (CAVITY, "2 x 1, scaled by 0.1", ["x 0.2", "y 0.1"]),
        (PLATE, "a traction of 2 kPa", ["0/D boundaryField/right/traction uniform (2000 0 0)"]),
    ],
)
def test_a_request_gives_just_its_requirements(read, path, request_, expected):
    assert [brief(requirement) for requirement in read(path, request_)] == expected


@pytest.mark.parametrize(
    ("path", "request_"),
    [
        (CAVITY, "reduce the viscosity by 0.001"),
        (CAVITY, "the lid at 1 or 2 m/s"),
        (CAVITY, "viscosity 5 m/s"),
        (CAVITY, "at least 400 cells"),
        (CAVITY, "refine the mesh"),
        (CAVITY, "increase the time step"),
        (CAVITY, "not to the right"),
        (DAM, "keep it at 2 ms"),
        (CAVITY, "the lid must not move at 2 m/s"),
        (STEP, "don't use k-epsilon"),
        (STEP, "particles of density 2000 kg/m3"),
        (STEP, "the inner wall at 350 K"),
        (DAM, "viscosity 1e-5"),
        (DAM, "make the water twice as viscous"),
        (SHOCK, "temperature 2 K"),
        (PLATE, "the hole is 0.2 m wide"),
    ],
)
def test_a_clause_with_no_sure_reading_is_reported_and_not_guessed(read, path, request_):
    assert {(each.kind, each.claim) for each in read(path, request_)} == {("statement", "")}


def test_a_bare_number_does_not_become_kelvin_beside_one_in_celsius(read):
    found = read(HEATED, "hot wall temperature 50, cold wall temperature 10 °C")
    assert {each.kind: brief(each) for each in found} == {"boundary_value": "cold T 283.15", "statement": ""}


def test_a_unit_that_a_list_shares_leaves_no_number_unclaimed(read):
    request = "The hot and cold walls are at 40 and 20 °C"
    found = read(HEATED, request)
    assert with_unclaimed_numbers(request, found) == list(found)


@pytest.mark.parametrize(
    ("path", "request_"),
    [
        (CAVITY, "nu = 0.002 rather than 0.01"),
        (CAVITY, "Raise the lid speed from 1 to 3 m/s"),
        ("incompressible/pimpleFoam/RAS/TJunction", "Outlet 2 at 5 m2/s2"),
    ],
)
def test_a_former_value_or_a_patch_label_is_no_unclaimed_number(read, path, request_):
    found = with_unclaimed_numbers(request_, read(path, request_))
    assert [each.kind in ("material_property", "boundary_value") for each in found] == [True]


@pytest.mark.parametrize(
    "request_",
    [
        "The outlet is at p = 0, and k = 1, epsilon = 2 at the inlet",
        "Inlet 2 m/s, outlet 0 Pa, both with k = 1",
    ],
)
def test_a_value_is_not_carried_to_a_boundary_that_may_not_be_meant(read, request_):
    found = read(STEP, request_)
    assert "statement" in [each.kind for each in found]
    assert "outlet k 1" not in map(brief, found)


def test_a_channel_between_plates_has_its_sizes_read_once(read):
    request = "A channel 2 m long and 0.2 m high between two plates"
    found = with_unclaimed_numbers(request, read(STEP, request))
    assert list(map(brief, found)) == ["channel", "x 2", "y 0.2", "channel"]


def test_an_obstacle_may_be_given_by_two_corners(read):
    (body,) = read(DAM, "Obstacle: from (1, 1, 0) to (3, 2, 4)")
    assert (body.shape, body.size, body.centre) == ("box", [2, 1, 4], [2, 1.5, 2])


def test_words_that_no_rule_reads_are_left_to_be_checked_against_the_tutorial(read):
    *_, kind = read(CAVITY, "The lid at 1 m/s and a rotating propeller")
    assert kind.terms == ["rotating", "propeller"]


def test_the_way_that_text_is_saved_or_typed_changes_nothing(read):
    clean = "Cavity\n- lid speed: 0.5 m/s\n- end time: 2 s\n- mesh: 30 x 20\n"
    expected = [brief(each).lower() for each in read(CAVITY, clean)]
    for variant in ("\ufeff" + clean.replace("\n", "\r\n\r\n"), clean.upper(), clean.replace("0.5", "0,5")):
        assert [brief(each).lower() for each in read(CAVITY, variant)] == expected


def test_a_number_with_two_readings_is_refused_with_both(read):
    with pytest.raises(RefusedError, match=r"1500 or 1\.500"):
        read(CAVITY, "run for 1,500 s")


def test_an_overlong_request_is_refused(read):
    with pytest.raises(RefusedError, match="at most 10,000"):
        read(CAVITY, "x" * (MAX_REQUEST_CHARACTERS + 1))


WORDS = (
    "inlet|left|walls|water|air|the|and|,|.|(|)|:|\n|at|with|from|to|not|instead of|respectively|"
    "2|0|-1|3 m/s|1 bar|0.5 m|4 x 4|(0 0 1)|0 to 2|cells|wide|every|steps|no-slip|zero gradient|plot|probe|"
    "velocity|density|column|x|initial|scaled|cores|account|there|rest|radius|bubble|gravity|laminar"
)


@given(st.lists(st.sampled_from(WORDS.split("|")), max_size=14).map(" ".join))
def test_any_jumble_of_words_is_read_into_verbatim_quotes(read, text):
    assert all(requirement.quote in text for requirement in read(DAM, text))
