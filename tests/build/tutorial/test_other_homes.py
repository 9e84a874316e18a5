"""Values that a solver reads from somewhere other than their usual file."""

import pytest
from pytest import approx

from foam_agent.audit.consistency import refuse_impossible
from foam_agent.errors import RefusedError
from foam_agent.openfoam import values
from foam_agent.openfoam.materials import BAROTROPIC_LAW, listed_phases
from foam_agent.openfoam.molecules import MOLECULAR_START
from foam_agent.problem.requirements import Boundary
from support.applying import DAM, FLAME, applied, edit, flow_number, held, initial, material, named, on, start
from support.auditing import TRANSPORT, statuses

RAREFIED = "discreteMethods/dsmcFoam/wedge15Ma5"


@pytest.mark.parametrize(
    ("path", "key"),
    [
        ("compressible/sonicLiquidFoam/decompressionTank", "rho0"),
        ("multiphase/cavitatingFoam/RAS/throttle", "rholSat"),
    ],
)
def test_a_barotropic_liquid_has_its_density_in_its_law(template, path, key):
    case, wanted = template(path), material("rho", 850, phase="liquid")
    edit(case, TRANSPORT, "rho" if key == "rho0" else "water/rho", "850")
    assert statuses(case, wanted) == ["unmet"]
    applied(case, wanted)
    assert case.number(BAROTROPIC_LAW, key) == 850
    assert statuses(case, wanted) == ["confirmed"]


def test_a_dynamic_viscosity_is_no_magnetic_permeability(template):
    case, wanted = template("electromagnetics/mhdFoam/hartmann"), material("mu", 3)
    applied(case, wanted)
    assert (case.number(TRANSPORT, "mu"), case.number(TRANSPORT, "nu")) == (1, 3)
    assert statuses(case, wanted) == ["confirmed"]


def test_molecules_start_from_a_dictionary(template):
    case = template(RAREFIED)
    wanted = initial("T", 450), on(Boundary(role="obstacle"), "T", 700)
    assert statuses(case, wanted[0]) == ["unmet"]
    applied(case, *wanted)
    assert case.number(MOLECULAR_START, "temperature") == 450
    assert held(case, "boundaryT", "obstacle") == [700]
    assert statuses(case, *wanted) == ["confirmed"] * 2


def test_molecules_start_at_the_mach_number_of_their_stream(template):
    case = template(RAREFIED)
    applied(case, flow_number("Ma", 7))
    assert held(case, "boundaryU", "flow") == approx([2434, 0, 0], rel=1e-3)
    assert values.numbers(case.get(MOLECULAR_START, "velocity")) == held(case, "boundaryU", "flow")


def test_the_unburnt_gas_starts_at_the_initial_temperature(template):
    case = template("combustion/XiFoam/RAS/moriyoshiHomogeneous")
    applied(case, initial("T", 350))
    assert start(case, "Tu") == [350]


def test_the_inert_species_makes_up_the_rest(template):
    case = template(FLAME)
    applied(case, on(Boundary(name="air"), "O2", 0.3))
    assert held(case, "N2", "air") == [0.7]


def test_phases_are_listed_without_their_nested_entries():
    assert listed_phases("( water { nu 1; sizeCoeffs { d 2; } } air { nu 3; } )") == ["water", "air"]


def test_a_contact_angle_past_a_half_turn_is_refused(template):
    with pytest.raises(RefusedError, match="contact angle"):
        refuse_impossible(template(DAM), [named("0/alpha.water", "boundaryField/walls/theta0", "230")])
