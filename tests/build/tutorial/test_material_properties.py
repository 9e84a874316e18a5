import numpy as np
from pytest import approx

from foam_agent.openfoam.scales import case_scales
from support.applying import (
    BUBBLES,
    CAVITY,
    CONVECTION,
    CYLINDER,
    DAM,
    HEATED_BOX,
    INLET,
    LID,
    OBLIQUE_SHOCK,
    PLATE,
    applied,
    edit,
    flow_number,
    fluid,
    held,
    material,
    named,
    on,
    one_step,
    start,
)

TRANSPORT, THERMO = "constant/transportProperties", "constant/thermophysicalProperties"
COARSE = {"blocks/0/cells": "(6 10 3)"}


def test_properties_go_to_their_phase(template):
    case = template(DAM)
    applied(
        case,
        material("mu", 0.04, phase="oil"),
        material("rho", 800),
        material("nu", 2e-5, phase="gas"),
        material("sigma", 0.032),
        material("g", 1.62),
    )
    entries = ("water/nu", "water/rho", "air/nu", "air/rho", "sigma")
    assert [case.number(TRANSPORT, entry) for entry in entries] == approx([5e-5, 800, 2e-5, 1, 0.032])
    assert case.get("constant/g", "value") == "(0 -1.62 0)"


def test_euler_phases_have_a_file_each(template):
    case = template(BUBBLES)
    applied(case, material("mu", 1e-3, phase="liquid"), material("sigma", 0.05))
    assert case.number(f"{THERMO}.water", "mixture/transport/mu") == 1e-3
    assert case.number("constant/phaseProperties", "sigma") == 0.05
    assert np.isfinite(one_step(case)("p").internal).all()


def test_the_other_forks_file_names_are_found(template):
    case = template(CAVITY)
    case.path(TRANSPORT).rename(case.path("constant/physicalProperties"))
    applied(case, material("nu", 0.02), named(TRANSPORT, "viscosityModel", "constant"))
    assert case.number("constant/physicalProperties", "nu") == 0.02
    assert case.get("constant/physicalProperties", "viscosityModel") == "constant"


def test_a_solid_takes_its_elastic_constants(template):
    case = template(PLATE)
    applied(case, material("E", 6.9e10), material("poisson", 0.33), material("rho", 2700))
    found = [case.number("constant/mechanicalProperties", f"{key}/value") for key in ("E", "nu", "rho")]
    assert found == [6.9e10, 0.33, 2700]


def test_a_coefficient_goes_to_the_model_in_use(template):
    changes = applied(template(CYLINDER), material("nuInf", 5))
    assert [change.entry for change in changes] == ["CrossPowerLawCoeffs/nuInf"]


def test_a_dynamic_viscosity_needs_a_density(template):
    assert applied(template(CAVITY), material("mu", 1e-3)) == []


def test_gas_constants_become_molar_mass_and_heat_capacity(template):
    case = template(OBLIQUE_SHOCK)
    assert applied(case, material("R", 0.7143), material("gamma", 1.4), material("mu", 0)) == []
    applied(case, material("R", 2077), material("gamma", 5 / 3))
    assert case.number(THERMO, "mixture/specie/molWeight") == approx(4.003, rel=1e-3)
    assert case.number(THERMO, "mixture/thermodynamics/Cp") == approx(5192.5)


def test_a_fluid_that_the_case_has_needs_no_change(template):
    assert applied(template(DAM), fluid("Water"), fluid("air")) == []


def test_a_stated_property_wins_over_the_fluids(template):
    case = template(DAM)
    applied(case, fluid("water", temperature=353.15), material("rho", 990))
    found = [case.number(TRANSPORT, entry) for entry in ("water/nu", "water/rho", "sigma")]
    assert found == approx([3.64e-7, 990, 0.0627], rel=0.01)


def test_a_liquid_in_place_of_a_gas_keeps_its_buoyancy(template):
    case = template(HEATED_BOX)
    applied(case, fluid("water"), blocks=COARSE)
    assert case.get(THERMO, "thermoType/equationOfState") == "Boussinesq"
    assert one_step(case)("U").internal.any()


def test_a_fluid_that_is_not_known_changes_nothing(template):
    assert applied(template(CAVITY), fluid("honey")) == []


def test_reynolds_number_changes_the_viscosity_first_and_else_the_speed(template):
    case = template(CAVITY)
    applied(case, flow_number("Re", 400), on(LID, "U", 2))
    assert case.number(TRANSPORT, "nu") == approx(5e-4)
    other = template(CAVITY, "other")
    applied(other, flow_number("Re", 400), material("nu", 1e-4))
    assert held(other, "U", "movingWall") == approx([0.4, 0, 0])


def test_mach_number_changes_the_speed_and_else_the_temperature(template):
    case = template(OBLIQUE_SHOCK)
    applied(case, flow_number("Ma", 4))
    assert held(case, "U", "inlet") == start(case, "U") == approx([4, 0, 0], rel=1e-3)
    other = template(OBLIQUE_SHOCK, "other")
    applied(other, flow_number("Ma", 4), on(INLET | {"side": "left"}, "U", 8))
    assert held(other, "T", "inlet") == approx([4], rel=1e-3)


def test_rayleigh_number_changes_the_heating_where_the_fluid_is_fixed(template):
    case = template(CONVECTION)
    applied(case, flow_number("Ra", 1e5), material("nu", 1e-3))
    assert case_scales(case).rayleigh_over(1) == approx(1e5)
    assert held(case, "T", "ceiling") == [300]


def test_a_named_entry_cannot_bring_in_code_or_leave_the_dictionaries(template):
    case = template(CAVITY)
    edit(case, "system/fvSolution", "PISO/nCorrectors", "2")
    refused = [
        named("Allrun", "a", "b"),
        named(TRANSPORT, "nu", '#calc "1"'),
        named(TRANSPORT, "nu", "1; b 2"),
    ]
    changes = applied(case, *refused, named("system/fvSolution", "PISO/nCorrectors", "3"))
    assert [(change.entry, change.value) for change in changes] == [("PISO/nCorrectors", "3")]
