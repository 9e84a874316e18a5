import pytest

from foam_agent.audit.audit import audit
from foam_agent.audit.consistency import refuse_impossible
from foam_agent.errors import RefusedError
from foam_agent.problem.units import find_quantities
from support.applying import (
    BUBBLES,
    CAVITY,
    CONVECTION,
    DAM,
    FLAME,
    HEATED_BOX,
    SHOCK_TUBE,
    STEP,
    applied,
    held,
    material,
    on,
)
from support.rules import read_against

BEADS = "lagrangian/MPPICFoam/injectionChannel"
BEND = "compressible/rhoSimpleFoam/squareBend"
CAR = "incompressible/simpleFoam/simpleCar"
CHARGE = "multiphase/compressibleInterFoam/laminar/depthCharge2D"
ELBOW = "incompressible/icoFoam/elbow"
FIRE = "combustion/fireFoam/LES/smallPoolFire2D"
FLANGE = "basic/laplacianFoam/flange"
JUNCTION = "incompressible/pimpleFoam/RAS/TJunction"
LOCK = "multiphase/twoLiquidMixingFoam/lockExchange"
RADIATION = "heatTransfer/buoyantSimpleFoam/hotRadiationRoom"
ROOM = "heatTransfer/buoyantBoussinesqSimpleFoam/hotRoom"
SLOSHING = "multiphase/interFoam/laminar/sloshingTank2D"
SPRAY = "lagrangian/sprayFoam/aachenBomb"
TANK = "compressible/sonicLiquidFoam/decompressionTank"
WAVES = "multiphase/interFoam/laminar/waves/stokesI"


def in_short(stated):
    match stated.kind:
        case "named_entry":
            return f"{stated.entry.rpartition('/')[2]} {float(stated.value):g}"
        case "boundary_value":
            place = stated.boundary.name or stated.boundary.side or stated.boundary.role
            return f"{stated.field} {stated.value[0]:g} on {place}"
        case "initial_value":
            return f"{stated.field} {stated.value[0]:g}{' in part' if stated.region else ''}"
        case "material_property":
            return f"{stated.name} {stated.value[0]:g}{f' of {stated.phase}' if stated.phase else ''}"
        case "time_control":
            return f"{stated.setting} {stated.value:g}"
        case "extent":
            return f"{stated.size:g} m in {stated.axis}"
        case "cells":
            return f"{stated.count} in {stated.axis}"
    return "unread" if stated.kind == "statement" else None


@pytest.fixture(scope="module")
def read(knowledge):
    def read(path, request):
        tutorial = knowledge.tutorial(path)
        case = knowledge.case(tutorial)
        found = read_against(case, tutorial, request)
        refuse_impossible(case, found)
        return found

    return read


@pytest.mark.parametrize(
    ("path", "request_", "expected"),
    [
        (ROOM, "kin. visc 2e-5, Pr 0.8, turbulent Pr 0.9", "nu 2e-05, Pr 0.8, Prt 0.9"),
        (HEATED_BOX, "Th = 310 K, Tc = 290 K", "T 310 on hot, T 290 on cold"),
        (SHOCK_TUBE, "pL = 3 bar, pR = 1 bar", "p 300000 in part, p 100000 in part"),
        (BEND, "outlet at 0.3 barg", "p 30000 on outlet"),
        (STEP, "outlet at 0 Pa gauge", "p 0 on outlet"),
        (CAVITY, "nu 0.02 (default 0.01), lid 1 -> 3 m/s", "nu 0.02, U 3 on moving_wall"),
        (CAVITY, "nu: 0.01 → 0.02, mesh 20 x 20 -> 40 x 30", "nu 0.02, 40 in x, 30 in y"),
        (CAVITY, "a unit square", "1 m in x, 1 m in y"),
        (CAVITY, "a grid of 50 per side", "50 in x, 50 in y"),
        (CAVITY, "mesh: 30 (x) x 10 (y)", "30 in x, 10 in y"),
        (CONVECTION, "a layer 2 m deep", "2 m in y"),
        (CONVECTION, "domain: 8 m (x) x 2 m (y)", "8 m in x, 2 m in y"),
        (CONVECTION, "an 8 m × 2 m (x, y) domain", "8 m in x, 2 m in y"),
        (CONVECTION, "domain 2 x 8 m (H x L)", "8 m in x, 2 m in y"),
        (CAVITY, "2x1x0.5, scale 0.1", "0.2 m in x, 0.1 m in y, 0.05 m in z"),
        (CAVITY, "2 x 1 m, 60 x 30 (x, y)", "2 m in x, 1 m in y, 60 in x, 30 in y"),
        (CAVITY, "40 cells in the x-direction, 30 in the y-direction", "40 in x, 30 in y"),
        (CAVITY, "40 cells in x (width), 30 in y (height)", "40 in x, 30 in y"),
        (CAVITY, "40 cells horizontally and 30 vertically, one deep", "40 in x, 30 in y, 1 in z"),
        (CAVITY, "width 2 m (40 cells), height 1 m (20 cells)", "2 m in x, 1 m in y, 40 in x, 20 in y"),
        (CAVITY, "2 m wide, 1 m high with 400 cells", "2 m in x, 1 m in y, 400 in None"),
        (
            CAVITY,
            "40 cells along the 2 m in x and 20 cells along the 1 m in y",
            "2 m in x, 1 m in y, 40 in x, 20 in y",
        ),
        (CAVITY, "deltaT [ms]: 2\nlid speed (cm/s) = 50", "step 0.002, U 0.5 on moving_wall"),
        (CAVITY, "Step 1: set nu to 0.02. Step 2: run to 3 s.", "nu 0.02, end 3"),
        (CAVITY, "Advance by 0.002 until 3", "step 0.002, end 3"),
        (CAVITY, "Run to 3 with a step of 0.002", "step 0.002, end 3"),
        (CAVITY, "Time: 0 -> 3 s, writing once per 50 steps", "start 0, end 3, write_every_steps 50"),
        (STEP, "starting from k = 0.2 and nut = 0, with wall functions on the walls", "k 0.2, nut 0"),
        (CAVITY, "x ∈ [0, 2], y ∈ [0, 1], t ∈ [0, 3]", "2 m in x, 1 m in y, start 0, end 3"),
        (CAVITY, "write every hundred steps", "write_every_steps 100"),
        (STEP, "k and epsilon start at 0.2 and 3", "k 0.2, epsilon 3"),
        (DAM, "densities (water/air): 998/1.2 kg/m3", "rho 998 of water, rho 1.2 of air"),
        (CONVECTION, "bottom/top: 310 K / 300 K", "T 310 on bottom, T 300 on top"),
        (STEP, "k (inlet, initial): 0.3", "k 0.3 on inlet, k 0.3"),
        (STEP, "k 0.3 at the inlet and in the field", "k 0.3 on inlet, k 0.3"),
        (STEP, "k 0.3 (inlet and internal). Keep the same values at the outlet", "k 0.3 on inlet, k 0.3"),
        (FIRE, "fuel leaves the burner at 3 cm/s", "U 0.03 on inlet"),
        (
            CHARGE,
            "the bubble starts with a radius of 15 cm at 20 bar",
            "p 2e+06 in part, alpha.water 0 in part",
        ),
        (TANK, "water initially at 60 bar escapes through its nozzle", "p 6e+06"),
    ],
)
def test_shorthand_and_notation(read, path, request_, expected):
    assert set(map(in_short, read(path, request_))) - {None} == set(expected.split(", "))


@pytest.mark.parametrize(
    ("path", "request_", "expected"),
    [
        (
            RADIATION,
            "the heat source is at 450 K, emissivity 0.7 on all walls",
            "T 450 on box, emissivity 0.7",
        ),
        (CONVECTION, "heated from below at 310 K", "T 310 on bottom"),
        (JUNCTION, "second outlet at 3 m2/s2", "p 3 on outlet2"),
        (ELBOW, "two inlets, with the branch inlet at 2 m/s", "U 2 on smaller inlet"),
        (CAR, "a car with an air intake, at 30 m/s", "U 30 on inlet"),
        (CAVITY, "wall speed 2 m/s", "U 2 on movingWall"),
        (CHARGE, "charge pressure 20 bar", "p 2e+06 in part"),
        (LOCK, "the heavy liquid is 1020 kg/m3", "rho 1020 of sludge"),
        (FIRE, "ambient air at 310 K", "T 310"),
        (SHOCK_TUBE, "temperature 300 K on both sides", "T 300 in part"),
        (SLOSHING, "roll amplitude 10°", "rollAmax 0.174533"),
        (WAVES, "wave frequency 0.4 Hz", "wavePeriod 2.5"),
        (WAVES, "run for a period of 30 s", "end 30"),
        (SHOCK_TUBE, "driver pressure 8 bar", "p 800000 in part"),
        (BUBBLES, "air at 400 K", "T.air 400, T.air 400 on inlet"),
        (SPRAY, "spray for 1 ms", "duration 0.001"),
        (BEADS, "beads (density 2450 kg/m3) in air of density 1.1 kg/m3", "rho0 2450, rho 1.1"),
        (SPRAY, "inject 10 mg, duration 1 ms", "massTotal 1e-05, duration 0.001"),
        (SPRAY, "the injection starts at 1 ms and lasts 2 ms", "SOI 0.001, duration 0.002"),
        (SHOCK_TUBE, "Shock tube. The tube is 4 m long", "4 m in x"),
        (CAVITY, "leave the rest alone, lid 2 m/s", "U 2 on moving_wall"),
        (STEP, "outlet pressure 0, velocity 12 m/s", "p 0 on outlet, U 12 on inlet"),
        (STEP, "inlet 10 m/s, outlet 0 Pa, k 0.5", "U 10 on inlet, p 0 on outlet, k 0.5, k 0.5 on inlet"),
        (WAVES, "waves in a tank: H = 0.12 m", "waveHeight 0.12"),
        (WAVES, "waves, 0.8 m high tank", "0.8 m in z"),
    ],
)
def test_parts_are_named_by_what_they_do(read, path, request_, expected):
    assert set(map(in_short, read(path, request_))) - {None} == set(expected.split(", "))


@pytest.mark.parametrize(
    ("path", "request_", "expected"),
    [
        (CAVITY, "0 ≤ t ≤ 3, output: 0.5 s", "start 0, end 3, write_interval 0.5"),
        (CAVITY, "run 2 s in 400 steps", "end 2, step 0.005"),
        (CAVITY, "end 2, write every 100", "end 2, write_every_steps 100"),
        (CAVITY, "end 2 s, save only the final time", "end 2, write_interval 2"),
        (CAVITY, "a write interval of 0.1 s simulated time", "write_interval 0.1"),
        (CAVITY, "write 20 snapshots. Run for 2 s", "end 2, write_interval 0.1"),
        (CAVITY, "keep only the last 3 times", "purgeWrite 3"),
        (CAVITY, "largest time step 1 ms", "step 0.001"),
        (DAM, "time step capped at 1 ms", "maxDeltaT 0.001"),
        (SPRAY, "inject 5 mg over 1 ms", "massTotal 5e-06, duration 0.001"),
    ],
)
def test_times(read, path, request_, expected):
    assert set(map(in_short, read(path, request_))) - {None} == set(expected.split(", "))


@pytest.mark.parametrize(
    ("path", "request_", "expected"),
    [
        (CAVITY, "lid 0.4 m/s, not the 2 m/s we had before", "U 0.4 on moving_wall"),
        (CAVITY, "lid 2 m/s, sorry, 3 m/s", "U 3 on moving_wall"),
        (CAVITY, "lid 3 ft/s (about 0.91 m/s)", "U 0.9144 on moving_wall"),
        (CAVITY, "write every 20 steps, not every 20 seconds", "write_every_steps 20"),
        (CAVITY, "The end time should not be 0.5 s but 3 s", "end 3"),
        (CONVECTION, "the floor used to be 310 K, now make it 320 K", "T 320 on floor"),
        (STEP, "The fan is rated for 30 m/s. Inlet 12 m/s", "U 12 on inlet"),
        (STEP, "The handout says 10 m/s, but use 2 m/s at the inlet", "U 2 on inlet"),
        (STEP, "The handout says 10 m/s. Outlet 2 m/s", "U 10 on inlet, U 2 on outlet"),
        (CONVECTION, "The burner is at 500 K but the ceiling at 290 K", "unread, T 290 on ceiling"),
        (SHOCK_TUBE, "driver at 2 bar gauge (the atmosphere is 0.9 bar)", "p 290000 in part"),
        (CONVECTION, "floor 80 °F, the ceiling 9 °F below that", "T 299.817 on floor, T 294.817 on ceiling"),
        (CONVECTION, "floor 310 K, the ceiling 5 K colder than the default", "T 310 on floor, unread"),
        (BUBBLES, "bubbles of radius 2 mm", "d0 0.004"),
    ],
)
def test_a_number_beside_another_replaces_it_or_counts_from_it(read, path, request_, expected):
    assert set(map(in_short, read(path, request_))) - {None} == set(expected.split(", "))


@pytest.mark.parametrize(
    ("path", "request_", "expected"),
    [
        (CAVITY, "lid 5 m/s, keep the default time step", "U 5 on moving_wall, step 0.005"),
        (CAVITY, "Re 400, and don't change the viscosity", "nu 0.01"),
        (CAVITY, "nu 0.02. The lid speed stays as it is", "nu 0.02"),
        (STEP, "inlet 20 m/s, keep k and epsilon unchanged", "U 20 on inlet, unread"),
        (CONVECTION, "305 K on the floor, not the ceiling", "T 305 on floor"),
        (CONVECTION, "all walls at 305 K, not the ceiling", "T 305 on wall, unread"),
    ],
)
def test_a_kept_value_is_held_where_the_builder_would_adjust_it(read, path, request_, expected):
    assert set(map(in_short, read(path, request_))) - {None} == set(expected.split(", "))


@pytest.mark.parametrize(
    "request_",
    ["the same fluid as in my thesis", "the time step from my notes", "the mesh we discussed", "as before"],
)
def test_a_value_that_is_only_pointed_to_is_left_unread(read, request_):
    assert set(map(in_short, read(CAVITY, request_))) - {None} == {"unread"}


def test_a_model_may_be_ruled_out_only_beside_one_that_is_chosen(read):
    assert [each.name for each in read(STEP, "I don't want SST or k-epsilon. Use LRR.")] == ["LRR"]
    assert "unread" in map(in_short, read(STEP, "Don't use k-epsilon. Keep it turbulent."))


@pytest.mark.parametrize(
    ("path", "request_"),
    [
        (BEND, "mass flow 3 oz/s"),
        (BEND, "total temperature 900 K at the inlet"),
        (CAVITY, "finish within 5 minutes"),
        (CAVITY, "change the end time"),
        (JUNCTION, "one of the outlets at 5 m2/s2"),
        (JUNCTION, "outlet pressure 5 m2/s2"),
        (CONVECTION, "wall temperature 310 K"),
        (CAVITY, "plot U, x from 0 to 0.05 m"),
        (STEP, "k at the inlet, initially 0.3"),
        (CONVECTION, "Same for the ceiling."),
        (STEP, "The inlet takes the same value."),
        (CAVITY, "extend the run by 2 s"),
        (CAVITY, "a cavity with a step of 0.02"),
        (CAVITY, "40 cells along the 2 m and 20 cells along the 1 m"),
        (DAM, "a floating box of density 700 kg/m3"),
        (DAM, "the obstacle has density 2000"),
        (STEP, "nu 1e-5 near the wall"),
        (STEP, "we measured 7 m/s behind the step"),
        (CAVITY, "previous run: 20 x 20 cells"),
        (CAVITY, "write after 1 s"),
        (CAVITY, "write from 1 s on"),
        (CAVITY, "10 cm wide, same height"),
        (RADIATION, "emissivity 0.7 on the floor"),
        (RADIATION, "radiation solved every 5 iterations"),
        (RADIATION, "flash point 400 K"),
        (SPRAY, "the injection ends at 1 ms"),
        (SPRAY, "injector at 350 K"),
        (WAVES, "simulate 5 wave periods"),
        (WAVES, "write with a frequency of 10 Hz"),
        (STEP, "converge velocity to 0.01"),
        (STEP, "Convergence:\n- p: 1e-4"),
        (FLAME, "4 cm wide burners"),
        (WAVES, "3 s waves"),
        (DAM, "Dam break\n- height 0.3 m"),
        (SPRAY, "fuel pressure 500 bar"),
        (ROOM, "a room of 6 x 4 x 3 m"),
        (STEP, "Channel flow, 20 mm x 500 mm"),
        ("compressible/rhoCentralFoam/obliqueShock", "pressure after the shock 2.14"),
        (ROOM, "a 0.5 m high hot wall at 320 K"),
        (ROOM, "heater on for 100 s at 500 K"),
        (ROOM, "outside temperature 32 °C"),
        (HEATED_BOX, "cold wall cooled by 10 K"),
        (BUBBLES, "superficial gas velocity 5 cm/s"),
        (BUBBLES, "water falling at 0.1 m/s"),
        (DAM, "gravity 9.81 m/s2 along the tank"),
        ("basic/potentialFoam/cylinder", "the cylinder moves at 2 m/s"),
        ("stressAnalysis/solidDisplacementFoam/plateHole", "10 MPa tension in y"),
        (WAVES, "a wave (Stokes theory) of height 20 cm down a flume"),
        (WAVES, "waves along a flume, height 0.1 m"),
        (CHARGE.replace("InterFoam", "InterIsoFoam"), "a bubble centred at (0.5, 0.3, 0)"),
    ],
)
def test_a_number_of_something_else_is_left_unread(read, path, request_):
    assert set(map(in_short, read(path, request_))) - {None} == {"unread"}


@pytest.mark.parametrize(
    ("path", "request_", "sure"),
    [
        (WAVES, "wave flume, waves 0.1 m high and 3 m long", "waveHeight 0.1"),
        (STEP, "pressure 0.3 and velocity 0.7 under-relaxation", "U 0.7"),
        (DAM, "a 1 m long tank with 30 cm of water", "1 m in x"),
        (DAM, "The water column is 0.2 m wide. Its height is 0.4 m.", "alpha.water 1 in part"),
        (CAVITY, "the lid moves at 1 m/s for the first 2 s", "U 1 on moving_wall"),
        (SHOCK_TUBE, "left 2 bar, right 2 bar, temperature 300 K", "p 200000 in part"),
        (STEP, "a 0.1 m square block on the floor, inlet 1 m/s", "U 1 on inlet"),
        (STEP, "inlet 2 m/s, 3 cm high", "U 2 on inlet"),
        (STEP, "inlet speed 5 m/s peak", "U 5 on inlet"),
        (BUBBLES, "air at 0.4 m/s, density 2600", "U.air 0.4 on inlet"),
    ],
)
def test_a_second_number_does_not_follow_the_first_blindly(read, path, request_, sure):
    assert set(map(in_short, read(path, request_))) - {None} == {sure, "unread"}


@pytest.mark.parametrize(
    ("path", "request_"),
    [
        (FLAME, "O2 mass fraction 1.2 at the air inlet"),
        (FLAME, "air inlet: O2 mass fraction 0.5, N2 mass fraction 0.7"),
        (RADIATION, "emissivity 1.5"),
        (BUBBLES, "bubble diameter -2 mm"),
    ],
)
def test_impossible_shares_and_entries_are_refused(read, path, request_):
    with pytest.raises(RefusedError):
        read(path, request_)


@pytest.mark.parametrize(
    ("text", "value"),
    [("1 min 30 s", 90), ("760 torr", 101325), ("3.6 t/h", 1), ("10 psia", 68947.6), ("2 cm2/(V s)", 2e-4)],
)
def test_more_units(text, value):
    assert [each.value for each in find_quantities(text)] == [pytest.approx(value, rel=1e-5)]


@pytest.mark.parametrize(
    "box", ["x 0 to 0.2, y 0 to 0.3, z 0 to 0.1", "(0 0 0)-(0.2 0.3 0.1)", "min (0 0 0), max (0.2 0.3 0.1)"]
)
def test_the_forms_of_a_box(read, box):
    found = read(DAM, f"Water fills {box}. The obstacle is a block, {box}; its cells are removed.")
    assert [each.region.high for each in found if each.kind == "initial_value"] == [[0.2, 0.3, 0.1]]
    assert [each.size for each in found if each.kind == "body"] == [[0.2, 0.3, 0.1]]
    assert "unread" not in map(in_short, found)


@pytest.mark.parametrize(
    ("path", "request_", "expected"),
    [
        (CONVECTION, "no heat through the side walls", {("sideWalls", "T", "zeroGradient")}),
        (CAVITY, "the top wall moves at 2 m/s; the other walls are no-slip", {("fixedWalls", "U", "noSlip")}),
    ],
)
def test_conditions_find_their_boundary(read, path, request_, expected):
    found = read(path, request_)
    conditions = [each for each in found if each.kind == "boundary_condition"]
    assert {(each.boundary.name, each.field, each.condition) for each in conditions} == expected
    assert "unread" not in map(in_short, found)


def test_two_words_do_not_spell_a_third_by_accident(read):
    (moving,) = read(CAVITY, "the lid moves in the y direction at 2 m/s")
    assert moving.direction == [0, 1, 0]
    assert [each.name for each in read(BEND, "in compressible flow")] == ["compressible"]


def test_the_rectangle_that_a_case_is_solved_on_is_no_body(read):
    found = read(FLAME, "a flame on a 2D rectangle 30 mm wide by 20 mm high")
    assert set(map(in_short, found)) - {None} == {"0.03 m in x", "0.02 m in y"}
    assert "body" in {each.kind for each in read(STEP, "the drag on a rectangle 3 cm wide and 2 cm high")}


def test_a_level_spans_a_widened_domain(read):
    (level,) = (
        each for each in read(BUBBLES, "domain 0.4 m wide, filled to 0.6 m") if each.kind == "initial_value"
    )
    assert level.region.high[0] >= 0.4
    assert level.region.high[1] == 0.6


def test_the_mesh_tells_which_inlet_is_the_smaller(template):
    case = template(ELBOW)
    applied(case, on({"name": "smaller inlet"}, "U", 2))
    assert held(case, "U", "velocity-inlet-6") == [0, 2, 0]


def test_conduction_takes_its_properties_as_a_diffusivity(template):
    case, stated = template(FLANGE), [material("kappa", 40), material("rho", 8000), material("Cp", 500)]
    changes = applied(case, *stated)
    assert case.number("constant/transportProperties", "DT") == pytest.approx(1e-5)
    assert {each.status for each in audit(case, stated, None, changes).entries} == {"confirmed"}
