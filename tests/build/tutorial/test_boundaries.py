import math

import numpy as np
import pytest
from pytest import approx

from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.mesh import PolyMesh
from support.applying import (
    BUBBLES,
    CAVITY,
    CONVECTION,
    CYLINDER,
    FLAME,
    HEATED_BOX,
    INLET,
    LID,
    OBLIQUE_SHOCK,
    OUTLET,
    PLATE,
    STEP,
    applied,
    condition,
    edit,
    held,
    initial,
    material,
    on,
    one_step,
    start,
)
from support.auditing import statuses

COARSE = {"blocks/0/cells": "(6 10 3)"}


def test_what_is_right_already_is_not_rewritten(template):
    stated = [
        on(INLET, "U", 10),
        on(OUTLET, "p", 0, unit="Pa"),
        on({"role": "wall"}, "U", 0),
        material("nu", 0.00001),
        condition({"role": "wall"}, "U", "noSlip"),
        condition({"role": "wall"}, None, "wallFunction"),
        condition({"side": "front_and_back"}, None, "empty"),
        initial("k", 0.375),
    ]
    assert applied(template(STEP), *stated) == []


def test_turbulence_follows_a_faster_inlet(template):
    case = template(STEP)
    changes = applied(case, on(INLET, "U", 20))
    assert held(case, "U", "inlet") == [20, 0, 0]
    assert held(case, "k", "inlet") == start(case, "k") == [1.5]
    assert held(case, "epsilon", "inlet") == approx([14.855 * 8])
    assert all(change.reason.is_assumed for change in changes if change.file != "0/U")


def test_stated_turbulence_stays_when_the_inlet_changes(template):
    changes = applied(template(STEP), on(INLET, "U", 20), on(INLET, "k", 0.375), initial("k", 0.375))
    assert [change.file for change in changes] == ["0/U"]


def test_intensity_gives_k_and_keeps_the_size_of_eddies(template):
    case = template(STEP)
    applied(case, on(INLET, "k", 0.1, measure="turbulence_intensity"))
    assert held(case, "k", "inlet") == approx([1.5])
    assert held(case, "epsilon", "inlet") == approx([14.855 * 8])


def test_pascals_need_a_density(template):
    case = template(STEP)
    assert applied(case, on(OUTLET, "p", 1000, unit="Pa")) == []
    applied(case, on(OUTLET, "p", 1000, unit="Pa"), material("rho", 500))
    assert held(case, "p", "outlet") == [2]


def test_a_pressure_at_the_inlet_frees_its_velocity(template):
    case = template(CYLINDER)
    applied(case, on(INLET, "p", 3))
    assert (held(case, "p", "left"), held(case, "U", "left", "type")) == ([3], "pressureInletVelocity")
    assert one_step(case)("U").internal[:, 0].mean() > 0


@pytest.mark.parametrize(("measure", "rate"), [("volume_flow_rate", 0.3), ("mass_flow_rate", 240)])
def test_the_solver_sees_the_stated_flow_rate(template, measure, rate):
    case = template(CYLINDER)
    applied(case, on(INLET, "U", rate, measure=measure), material("rho", 800))
    flux = one_step(case)("phi")
    inlet = PolyMesh.of(case).facts.patch("left")
    assert np.broadcast_to(flux.array(flux.condition(inlet)["value"]), (inlet.faces, 1)).sum() == approx(
        -0.3, rel=1e-4
    )


@pytest.mark.parametrize(("profile", "mean"), [("parabolic_mean", 3), ("parabolic_peak", 2)])
def test_a_parabolic_inlet_is_exact_in_the_mean(template, profile, mean):
    case = template(CYLINDER)
    applied(case, on(INLET, "U", 3, profile=profile))
    mesh, field = PolyMesh.of(case), Field.read(case, case.path("0/U"))
    inlet = mesh.facts.patch("left")
    faces = slice(inlet.first_face, inlet.first_face + inlet.faces)
    speeds = field.array(field.condition(inlet)["value"])[:, 0]
    assert np.average(speeds, weights=-mesh.face_areas[faces, 0]) == approx(mean)
    height = (mesh.face_centres[faces, 1] - inlet.box.low[1]) / inlet.box.size[1]
    assert speeds == approx(6 * mean * height * (1 - height), rel=0.01)
    assert np.isfinite(one_step(case)("U").internal).all()


def test_a_cylinder_turns_about_its_own_axis(template):
    case = template(CYLINDER)
    applied(case, on({"role": "obstacle"}, "U", 2 * math.pi, measure="angular_speed"))
    field = one_step(case)("U")
    on_wall = field.array(field.condition(PolyMesh.of(case).facts.patch("cylinder"))["value"])
    assert np.linalg.norm(on_wall, axis=1) == approx(2 * math.pi, rel=0.02)


def test_a_speed_on_a_still_wall_runs_along_it(template):
    case = template(CAVITY)
    applied(case, on(LID, "U", 0.5, direction=[-2, 0, 0]))
    assert held(case, "U", "movingWall") == [-0.5, 0, 0]
    other = template(CONVECTION, "other")
    applied(other, on({"side": "top"}, "U", 0.1))
    assert (held(other, "U", "ceiling"), held(other, "U", "floor", "type")) == ([0.1, 0, 0], "noSlip")


def test_one_patch_of_a_pattern_changes_alone(template):
    case = template(FLAME)
    applied(
        case, on({"name": "fuel"}, "T", 400), on({"name": "fuel"}, "U", 0.3), on({"name": "air"}, "U", 0.2)
    )
    assert [held(case, "T", patch) for patch in ("fuel", "air", "outlet")] == [[400], [293], [293]]
    assert [held(case, "U", patch)[0] for patch in ("fuel", "air")] == [0.3, -0.2]


def test_a_start_that_mirrored_the_inlet_follows_it(template):
    case = template(OBLIQUE_SHOCK)
    applied(case, on({"name": "inlet"}, "U", 3.5), on({"side": "top"}, "T", 2), on({"name": "inlet"}, "p", 2))
    assert [start(case, name) for name in ("U", "T", "p")] == [[3.5, 0, 0], [1], [2]]
    assert held(case, "U", "top") == [2.61933, -0.50632, 0]


def test_a_macro_does_not_carry_an_initial_value_to_a_boundary(template):
    case = template(CONVECTION)
    edit(case, "0/T", "boundaryField/ceiling/value", "$internalField")
    applied(case, initial("T", 305))
    assert (start(case, "T"), held(case, "T", "ceiling")) == ([305], [300])


def test_the_speed_goes_to_the_phase_that_comes_in(template):
    case = template(BUBBLES)
    applied(case, on(INLET, "U", 0.2), on(OUTLET, "p", 2e5, unit="Pa"))
    assert [held(case, f"U.{phase}", "inlet") for phase in ("air", "water")] == [[0, 0.2, 0], [0, 0, 0]]
    assert start(case, "p") == start(case, "p_rgh") == [2e5]


def test_a_heat_flux_warms_its_wall(template):
    case = template(HEATED_BOX)
    applied(case, on({"name": "hot"}, "T", 50, measure="heat_flux"), blocks=COARSE)
    assert held(case, "T", "hot", "q") == [50]
    field = one_step(case)("T")
    assert field.array(field.condition(PolyMesh.of(case).facts.patch("hot"))["value"]).min() > 293


def test_a_heat_flux_without_thermodynamics_needs_a_conductivity(template):
    case, flux = template(CONVECTION), on({"side": "bottom"}, "T", 50, measure="heat_flux")
    assert applied(case, flux) == []
    applied(case, flux, material("kappa", 0.5))
    assert held(case, "T", "floor", "gradient") == [100]


def test_a_stress_pulls_on_a_solid(template):
    case = template(PLATE)
    applied(case, on({"side": "right"}, "traction", 5e4, unit="Pa"))
    assert held(case, "D", "right", "traction") == [5e4, 0, 0]


def test_a_wall_can_become_a_plane_of_symmetry(template):
    case = template(CONVECTION)
    applied(case, condition({"side": "top"}, None, "symmetryPlane"))
    applied(case)
    assert PolyMesh.of(case).facts.patch("ceiling").type == "symmetryPlane"
    assert np.isfinite(one_step(case)("T").internal).all()


def test_a_supersonic_far_field_follows_the_inlet(template):
    case = template("compressible/sonicFoam/RAS/prism")
    applied(case, on(INLET, "U", 700), on(INLET, "T", 280))
    assert held(case, "U", "topWall", "UInf") == [700, 0, 0]
    assert held(case, "U", "topWall", "TInf") == [280]
    one_step(case)


def test_a_flow_rate_under_a_free_surface_is_that_of_the_liquid(template):
    case = template("multiphase/interFoam/RAS/weirOverflow")
    stated = on(INLET, "U", 60, measure="volume_flow_rate")
    applied(case, stated)
    assert held(case, "U", "inlet", "type") == "variableHeightFlowRateInletVelocity"
    assert held(case, "U", "inlet", "flowRate") == [60]
    assert statuses(case, stated) == ["confirmed"]


def test_a_slip_wall_in_shallow_water_is_one_for_the_discharge(template):
    case = template("incompressible/shallowWaterFoam/squareBump")
    stated = condition({"name": "sides"}, "U", "slip")
    assert applied(case, stated) == []
    assert statuses(case, stated) == ["confirmed"]


def test_what_is_said_of_one_wall_holds_against_what_is_said_of_all(template):
    stated = [condition({"role": "wall"}, "T", "zeroGradient"), on({"name": "hot"}, "T", 330)]
    case = template(HEATED_BOX)
    applied(case, *stated, blocks=COARSE)
    assert held(case, "T", "hot") == [330]
    assert case.get("0/T", "boundaryField/cold/type") == "zeroGradient"
    assert statuses(case, *stated) == ["confirmed", "confirmed"]
