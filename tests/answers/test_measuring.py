"""Real solves on tiny meshes, against exact answers and balances."""

import csv
import math
import shutil

import numpy as np
import pytest

from foam_agent.answers.forces import _axial
from foam_agent.answers.measuring import collect_quantities, set_up_quantities
from foam_agent.answers.references import chord_direction
from foam_agent.audit.audit import audit
from foam_agent.build.tutorial import apply_requirements
from foam_agent.build.tutorial.models import adapt_models
from foam_agent.checks.build_faults import build_faults, cached_gradients
from foam_agent.execution.local import execute
from foam_agent.execution.preparation import prepare
from foam_agent.geometry.shadows import shadow_area
from foam_agent.knowledge.template import materialise
from foam_agent.meshing.agent import mesh_case
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Edit, apply_changes
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.problem.requirements import (
    Boundary,
    BoundaryValue,
    Cells,
    Domain,
    Extent,
    MaterialProperty,
    Model,
    Output,
    TimeControl,
)
from foam_agent.protocols import Context
from foam_agent.reading.rules.geometry import RulesMesher
from foam_agent.repair.handlers import known_repair
from foam_agent.report.answer_charts import stored_series
from foam_agent.runs.folder import RunFolder
from foam_agent.settings import Settings
from support.running import CAVITY, control, edit

STEP = "incompressible/simpleFoam/pitzDaily"
DAM = "multiphase/interFoam/laminar/damBreak/damBreak"
INLET, OUTLET = Boundary(role="inlet"), Boundary(role="outlet")


def output(what, **stated):
    return Output(quote=what, what=what, **stated)


def cells(**counts):
    return [Cells(quote="", axis=axis, count=count) for axis, count in counts.items()]


def material(**values):
    return [MaterialProperty(quote="", name=name, value=[value]) for name, value in values.items()]


def until(end):
    return TimeControl(quote="", setting="end", value=end)


def laminar_duct(*shape):
    """A mean speed of 0.1 m/s over 1 m, with a dynamic viscosity of 1 Pa s."""
    return [
        *shape,
        Extent(quote="", axis="x", size=1),
        Model(quote="", aspect="turbulence", name="laminar"),
        BoundaryValue(quote="", boundary=INLET, field="U", value=[0.1], profile="parabolic_mean"),
        *cells(x=50, y=16),
        *material(rho=1000, mu=1),
    ]


class Trial:
    def __init__(self, case, requirements):
        self.case, self.requirements = case, requirements

    def entries(self):
        ledger = audit(self.case, self.requirements, None, ())
        return [entry for entry in ledger.entries if entry.requirement.kind == "output"]

    def statuses(self):
        return [entry.status for entry in self.entries()]

    def solve(self):
        assert execute(self.case, ("solve", "post"), time_limit=120).exit_code == 0
        self.answers = collect_quantities(self.case, self.requirements, self.case.root.parent)
        self.quantities = self.answers.quantities
        self.values = {name: quantity.value for name, quantity in self.quantities.items()}
        return self

    def copy(self, folder):
        root = shutil.copytree(self.case.root, folder / "case")
        return Trial(Case(root, self.case.installation), self.requirements)


@pytest.fixture(scope="module")
def set_up(installation, knowledge, tmp_path_factory):
    def make(tutorial, *requirements):
        case = Case(tmp_path_factory.mktemp("run") / "case", installation)
        materialise(tutorial, case)
        adapt_models(case, requirements, knowledge)
        mesh_case(Context("", case, None, requirements), RulesMesher(), mesh_file=None, settings=Settings())
        apply_requirements(case, requirements)
        apply_changes(case, cached_gradients(case))
        set_up_quantities(case, requirements)
        assert prepare(case, 120).exit_code == 0
        return Trial(case, requirements)

    return make


@pytest.fixture(scope="module")
def channel(set_up):
    return set_up(
        STEP,
        *laminar_duct(Domain(quote="", shape="channel"), Extent(quote="", axis="y", size=0.1)),
        *map(output, ("pressure_drop", "pressure_gradient", "flow_rate", "forces", "y_plus")),
        output("flow_rate", boundary=INLET),
        output("force_coefficients"),
        output("force_coefficients", reference_length=0.5, reference_speed=0.2),
        output("force_coefficients", reference_area=1),
        output("average", field="U", boundary=OUTLET),
        output("probe", points=[[0.5, 0.05]]),
        output("pressure_drop", points=[[0.25, 0.05, 0], [0.75, 0.05, 0]]),
        output("profile", field="U", centreline="vertical"),
    ).solve()


@pytest.mark.parametrize(
    ("name", "value", "unit"),
    [
        ("pressure_drop", 120, "Pa"),
        ("pressure_drop_2", 60, "Pa"),
        ("pressure_gradient", -120, "Pa/m"),
        ("flow_rate", 0.01, "m^3/s/m"),
        ("flow_rate_2", 0.01, "m^3/s/m"),
        ("mass_flow_rate", 10, "kg/s/m"),
        ("drag", 12, "N/m"),
        ("drag_coefficient", 12 / (500 * 0.1**2 * 1), ""),
        ("drag_coefficient_2", 12 / (500 * 0.2**2 * 0.5), ""),
        ("drag_coefficient_3", 12 / (500 * 0.1**2 * 1), ""),
        ("y_plus", math.sqrt(6 / 1000) * 0.1 / 32 / 1e-3, ""),
        ("average_Ux", 0.1, "m/s"),
        ("probe_Ux", 0.15, "m/s"),
        ("probe_p", 60, "Pa"),
    ],
)
def test_a_channel_gives_poiseuilles_numbers_in_real_units(channel, name, value, unit):
    assert (channel.values[name], channel.quantities[name].unit) == (pytest.approx(value, rel=0.025), unit)


def test_a_symmetric_flow_has_no_lift(channel):
    assert [channel.values[name] for name in ("lift", "lift_coefficient")] == pytest.approx([0, 0], abs=0.01)


def test_a_converged_run_confirms_every_output_with_no_doubt(channel):
    assert (set(channel.statuses()), channel.answers.findings) == ({"confirmed"}, [])
    assert channel.quantities["drag_coefficient"].reference["speed"] == pytest.approx(0.1)
    assert "mean over" in channel.quantities["drag"].basis


def test_profiles_and_the_table_of_answers_are_csv_files(channel):
    folder = channel.case.root.parent
    line = np.loadtxt(folder / channel.quantities["profile_U"].csv, delimiter=",", skiprows=1)
    assert line[:, 4] == pytest.approx(60 * line[:, 2] * (0.1 - line[:, 2]), abs=0.003)
    rows = csv.DictReader((folder / "quantities.csv").read_text().splitlines())
    assert [row["name"] for row in rows] == list(channel.quantities)


@pytest.mark.parametrize(
    ("entry", "value"), [("forces/rhoInf", 1), ("forces/patches", "(nowhere)"), ("forces/enabled", "false")]
)
def test_a_function_object_that_was_set_wrongly_is_unmet(channel, tmp_path, entry, value):
    trial = channel.copy(tmp_path)
    control(trial.case, **{f"functions/{entry}": value})
    assert [each.wanted for each in trial.entries() if each.status == "unmet"] == ["forces"]


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda lines: [], "no whole table"),
        (lambda lines: lines[:-3], "ends at"),
        (lambda lines: [*lines[:-1], lines[-1].split()[0] + " nan" * 9 + "\n"], "not finite"),
    ],
)
def test_an_answer_that_did_not_come_back_is_not_confirmed(channel, tmp_path, spoil, reason):
    trial = channel.copy(tmp_path)
    path = trial.case.root / "postProcessing/forces/0/force.dat"
    path.write_text("".join(spoil(path.read_text().splitlines(keepends=True))))
    [entry] = (each for each in trial.entries() if each.status != "confirmed")
    assert (entry.wanted, reason in entry.found) == ("forces", True)
    assert "drag" not in collect_quantities(trial.case, trial.requirements, tmp_path).quantities


def test_the_chart_of_a_profile_leaves_out_its_coordinates(channel):
    _, series = stored_series(RunFolder(root=channel.case.root.parent), channel.quantities["profile_U"])
    assert list(series) == ["Ux [m/s]", "Uy [m/s]", "Uz [m/s]"]


def test_a_reference_area_for_an_unknown_depth_is_unconfirmed(channel):
    [entry] = Trial(channel.case, [output("force_coefficients", reference_area=0.3)]).entries()
    assert (entry.status, "state the depth" in entry.found) == ("unconfirmed", True)


def test_a_wedge_stands_for_the_whole_pipe(set_up):
    pipe = laminar_duct(Domain(quote="", shape="pipe", size=0.1))
    found = set_up(STEP, *pipe, *map(output, ("flow_rate", "forces", "pressure_drop"))).solve()
    area = math.pi * 0.05**2
    wanted = {"flow_rate": 0.1 * area, "mass_flow_rate": 100 * area, "drag": 320 * area, "pressure_drop": 320}
    assert found.values == pytest.approx(wanted, rel=0.025)
    assert (found.quantities["drag"].unit, build_faults(found.case)) == ("N", [])
    assert _axial(np.array([0, 1, 0]), PolyMesh.of(found.case).facts) == pytest.approx([1, 0, 0])


def test_a_flow_that_the_faulty_build_would_get_wrong_is_in_doubt(channel, set_up, knowledge):
    assert cached_gradients(channel.case) == build_faults(channel.case) == []
    case = set_up(STEP, *laminar_duct(Domain(quote="", shape="pipe", size=0.1))).case
    apply_changes(case, [Edit(file="system/fvSolution", entry="cache", value=None, reason="")])
    [doubt] = build_faults(case)
    apply_changes(case, known_repair(Context("", case, None), [doubt], [], lambda: knowledge).changes)
    assert (doubt.severity, build_faults(case)) == ("doubt", [])
    case.path("constant/dynamicMeshDict").write_text("dynamicFvMesh dynamicMotionSolverFvMesh;\n")
    assert [finding.code for finding in build_faults(case)] == ["faulty_build"]


def test_what_a_case_cannot_give_is_unconfirmed_with_the_reason(set_up):
    trial = set_up(
        CAVITY,
        *map(output, ("y_plus", "pressure_drop", "nusselt")),
        output("forces", boundary=Boundary(name="wing")),
        output("probe", points=[[5, 5]]),
        output("profile", centreline="lengthwise"),
        output("probe", field="T", points=[[0.05, 0.05]]),
    )
    reasons = ("no turbulence", "no inlet", "no wall", "no patch", "outside", "several", "no field T")
    found = [
        (each.status, reason in each.found) for each, reason in zip(trial.entries(), reasons, strict=True)
    ]
    assert found == [("unconfirmed", True)] * 7
    assert "functions" not in trial.case.tree("system/controlDict")


def test_a_force_that_still_drifts_is_a_doubt_that_a_longer_run_clears(set_up, knowledge):
    trial = set_up(CAVITY, output("forces"))
    assert trial.statuses() == ["confirmed"]
    control(trial.case, endTime=0.02, deltaT=0.0005, writeInterval=40)
    [doubt, *_] = trial.solve().answers.findings
    assert (doubt.code, doubt.severity) == ("quantity_drifting", "doubt")
    assert trial.quantities["force_x"].unit == "m^4/s^2/m"
    assert "kinematic" in trial.quantities["force_x"].note
    context = Context("", trial.case, knowledge.tutorial(CAVITY), trial.requirements)
    apply_changes(trial.case, known_repair(context, [doubt], [], lambda: knowledge).changes)
    assert trial.solve().answers.findings == []
    timed = collect_quantities(trial.case, [*trial.requirements, until(0.08)], trial.case.root.parent)
    assert timed.quantities["force_x"].window == pytest.approx((0.08, 0.08))


def test_conduction_between_two_walls_has_a_nusselt_number_of_one(set_up):
    trial = set_up(
        "heatTransfer/buoyantSimpleFoam/buoyantCavity",
        Model(quote="", aspect="turbulence", name="laminar"),
        Model(quote="", aspect="dimensions", name="2D"),
        *cells(x=6, y=3),
        MaterialProperty(quote="", name="g", value=[0, 0, 0]),
        output("nusselt", boundary=Boundary(role="wall")),
        output("nusselt", boundary=Boundary(name="cold")),
        output("wall_heat_flux"),
    )
    edit(trial.case, "system/fvSolution", **{"relaxationFactors/equations/h": 1})
    control(trial.case, endTime=50)
    trial.solve()
    flux = 1.831e-5 * 1004.4 / 0.705 * 19.6 / 0.076
    wanted = {"nusselt": 1, "nusselt_2": 1, "wall_heat_flux_hot": flux, "wall_heat_flux_cold": -flux}
    assert {name: trial.values[name] for name in wanted} == pytest.approx(wanted, rel=0.01)
    assert trial.values["heat_flow_hot"] == pytest.approx(flux * 2.18, rel=0.01)


def test_heat_balances_in_a_turbulent_boussinesq_case(set_up):
    held = {"bottom": 310, "top": 300}
    trial = set_up(
        "heatTransfer/buoyantBoussinesqSimpleFoam/hotRoom",
        *cells(x=4, y=4, z=4),
        *(
            BoundaryValue(quote="", boundary=Boundary(side=side), field="T", value=[held[side]])
            for side in held
        ),
        *material(rho=1.2, Cp=1000),
        output("wall_heat_flux"),
    )
    edit(trial.case, "system/fvSolution", **{"relaxationFactors/equations/T": 0.95})
    trial.solve()
    given, taken = trial.quantities["heat_flow_floor"], trial.quantities["heat_flow_ceiling"]
    assert (given.unit, given.value) == ("W", pytest.approx(-taken.value, rel=0.05))
    conducted = 1.2 * 1000 * 1e-5 / 0.7 * 5 / (5 / 8) * 100
    assert given.value > 2 * conducted


def test_a_gas_has_a_mass_flow_and_its_pressure_stays_in_pascal(set_up):
    found = set_up(
        "compressible/rhoCentralFoam/obliqueShock",
        *cells(x=12, y=6),
        until(1),
        output("flow_rate", boundary=Boundary(name="inlet")),
        output("average", field="p", boundary=Boundary(name="inlet")),
    ).solve()
    wanted = {"flow_rate": 2.9, "mass_flow_rate": 1.4 * 2.9, "average_p": 1}
    assert (found.values, found.quantities["average_p"].unit) == (pytest.approx(wanted, rel=0.01), "Pa")


def test_a_probe_finds_the_pressure_of_a_solver_that_starts_from_p_rgh(set_up):
    trial = set_up(DAM, output("probe", field="p", points=[[0.02, 0.05]]))
    control(trial.case, endTime=0.01, writeInterval=0.01)
    found = trial.solve().quantities["probe_p"]
    assert (found.unit, 0 < found.value < 1000 * 9.81 * 0.292) == ("Pa", True)


@pytest.mark.parametrize("degrees", [0, 18, -30])
def test_a_wing_keeps_its_chord_at_any_incidence_and_a_bluff_body_has_none(degrees):
    turns, angle, (drag, lift, _) = np.linspace(0, 2 * np.pi, 200), np.radians(degrees), np.eye(3)
    along, across = np.cos(angle) * drag + np.sin(angle) * lift, np.cos(angle) * lift - np.sin(angle) * drag
    wing, bluff = (np.outer(np.cos(turns), along) + np.outer(np.sin(turns), t * across) for t in (0.12, 0.5))
    assert chord_direction(wing, drag, lift) == pytest.approx(along)
    assert chord_direction(bluff, drag, lift) is None


def test_a_frontal_area_counts_what_hides_behind_once():
    square = np.array([[[0.0, 0, 0], [1, 0, 0], [1, 1, 0]], [[0, 0, 0], [1, 1, 0], [0, 1, 0]]])
    assert shadow_area(np.vstack([square, square + 0.5]), np.eye(3)[2]) == pytest.approx(1.75, rel=2e-3)
