import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foam_agent.build.compiler.physics import set_up
from foam_agent.build.compiler.regime import Observed
from foam_agent.errors import RefusedError
from foam_agent.geometry.survey import survey
from foam_agent.problem.file import stated_values
from foam_agent.reading.changes.change import Earlier
from foam_agent.reading.changes.words import read_change
from foam_agent.reading.model.client import ModelClient
from foam_agent.reading.problem.rules import read_by_rules
from foam_agent.reading.rules.accuracy import read_accuracy
from foam_agent.settings import Settings
from support.scripted_model import ScriptedModel

SPEED, FLUID = "boundaries.inlet.speed", "regions.water.fluid"


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    def regime_of(problem):
        return set_up(
            problem, survey(problem, tmp_path_factory.mktemp("shape"), Settings()), Observed()
        ).regime

    def earlier(described):
        problem = read_by_rules(described).problem if isinstance(described, str) else described
        return Earlier(problem, regime_of(problem), 1000, None, regime_of)

    return earlier


@pytest.fixture(scope="module")
def pipe(solved):
    return solved("Water through a 20 mm diameter pipe, 1 m long, at 0.02 m/s. Report the pressure drop.")


def differences(earlier, words):
    old, new = stated_values(earlier.problem), stated_values(read_change(words, earlier).problem)
    return {key: new.get(key) for key in old | new if old.get(key) != new.get(key)}


@pytest.mark.parametrize(
    ("words", "changed"),
    [
        ("20% faster", {SPEED: "0.024"}),
        ("now at 2 m/s", {SPEED: "2.0"}),
        ("increase Re by a factor of 3", {SPEED: "0.06"}),
        ("with air instead", {f"{FLUID}.name": "air"}),
        ("the same, but with water at 60 degC", {f"{FLUID}.temperature": "333.15"}),
        ("flow rate = 3.6 L/h", {SPEED: None, "boundaries.inlet.flow_rate": "1e-06"}),
        ("make the pipe 2 m long", {"regions.water.shape.to": "[2.0, 0.01]"}),
        ("diameter = 10 mm", {"regions.water.shape.to": "[1.0, 0.005]"}),
        ("refine the mesh", {"mesh.cells": "4000"}),
        ("turbulence model = kEpsilon", {"physics.turbulence": "kEpsilon"}),
        (
            "regions.water.shape.to.x = 500 mm; speed = 1",
            {"regions.water.shape.to": "[0.5, 0.01]", SPEED: "1.0"},
        ),
        ("regions.water.shape.to = (500, 5) mm", {"regions.water.shape.to": "[0.5, 0.005]"}),
        ("boundaries.inlet.pressure = 10 Pa", {SPEED: None, "boundaries.inlet.pressure": "10.0"}),
        ("Report the pressure drop", {}),
    ],
)
def test_only_what_is_said_changes(pipe, words, changed):
    assert differences(pipe, words) == changed


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("at 0.5 m/s faster", "faster"),
        ("increase the speed by 1 m/s", "by 1"),
        ("we swapped the gizmo", "gizmo"),
        ("at 1 m/s, with a sphere in it", "sphere"),
        ("with oil instead", "viscosity of"),
        ("lid speed = 1", "lid"),
        ("the outlet at 3 m/s", "outlet"),
        ("twice as long", "twice as long"),
        ("boundaries.inlt.speed = 3", "nearest valid choice is 'inlet'"),
        ("boundaries.inlet.speed = 3 kg", "a speed is needed"),
        ("regions.water.shape.to.0 = 500", "needs its unit"),
        ("regions.water.shape.to.2 = 5 mm", "positions 0 to 1"),
    ],
)
def test_what_cannot_be_read_is_refused(pipe, words, cause):
    with pytest.raises(RefusedError, match=cause):
        differences(pipe, words)


def test_assumptions_are_carried_along_and_a_new_value_has_its_quote(pipe):
    sources = read_change("twice the viscosity", pipe).problem.sources
    assert sources["boundaries.inlet.profile"] == pipe.problem.sources["boundaries.inlet.profile"]
    assert sources[f"{FLUID}.viscosity"].quote == "twice the viscosity"
    assert float(sources[f"{FLUID}.viscosity"].value) == pytest.approx(2e-3, rel=0.01)


def test_another_fluid_keeps_the_speed_that_a_reynolds_number_gave(solved):
    sphere = solved("Flow past a 1 cm sphere in water at Re 50. Report the drag coefficient.")
    assert solved(read_change("twice the viscosity", sphere).problem).regime.reynolds == pytest.approx(25)
    assert solved(read_change("Re = 80 with air", sphere).problem).regime.reynolds == pytest.approx(80)


def test_a_reynolds_number_keeps_its_length_along_a_chain(solved):
    channel = solved("A 2D channel 1 m long and 0.1 m high, at 1 m/s and Re = 100. Report the pressure drop.")
    for words, viscosity in (("Re = 50", 2e-3), ("at 4 m/s", 2e-3), ("Re = 100", 4e-3)):
        channel = solved(read_change(words, channel).problem)
        assert channel.regime.fluid.kinematic_viscosity == pytest.approx(viscosity)


def test_a_model_reads_what_the_rules_leave_and_is_told_of_a_lost_unit(pipe, tmp_path):
    words, key = "shorten it to a mere 400 mm", "regions.water.shape.to.0"
    replies = [{"values": [{"key": key, "value": value, "quote": "400 mm"}]} for value in ("400", '"400 mm"')]
    with ScriptedModel(ChangeReply=replies) as model:
        client = ModelClient(model.settings(), tmp_path)
        read_change("20% faster", pipe, client)
        assert model.calls == []
        assert read_change(words, pipe, client).problem.regions["water"].shape.to == (0.4, 0.01)


def test_a_model_cannot_add_an_override(pipe, tmp_path):
    value = '[{"file": "system/controlDict", "entry": "libs", "value": "(x)"}]'
    with (
        ScriptedModel(ChangeReply={"values": [{"key": "overrides", "value": value}]}) as model,
        pytest.raises(RefusedError, match="overrides cannot be changed"),
    ):
        read_change("make it wobble", pipe, ModelClient(model.settings(), tmp_path))


KEYS = [
    "regions",
    "water",
    "shape",
    "to",
    "0",
    "fluid",
    "boundaries",
    "inlet",
    "at",
    "speed",
    "physics",
    "time",
    "",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(KEYS), min_size=1, max_size=5),
    st.sampled_from(["2", "2 mm", "(1, 2)", "()", "x", "-"]),
)
def test_any_path_changes_the_problem_or_is_refused(pipe, keys, value):
    for start in ("regions.water", "boundaries.inlet", "physics"):
        try:
            changed = read_change(f"{start}.{'.'.join(keys)} = {value}", pipe).problem
        except RefusedError:
            continue
        assert changed != pipe.problem


@pytest.mark.parametrize(
    ("words", "accuracy"),
    [
        ("the drag to within 1%.", 0.01),
        ("the drag, accurate to 0,5 %.", 0.005),
        ("within 10% of the wall", None),
    ],
)
def test_an_accuracy_is_taken_out_of_a_tutorials_request(words, accuracy):
    assert read_accuracy(words) == (accuracy, "the drag." if accuracy else words)


def test_heat_that_may_be_taken_out_is_asked_about(solved):
    heated = solved(
        "Water at 60 °C and 0.02 m/s in a 20 mm pipe, 1 m long, heated with 50 W. Outlet temperature?"
    )
    assert differences(heated, "the wall takes 30 W from the water") == {"boundaries.wall.heat": "-30.0"}
    with pytest.raises(RefusedError, match="in or out"):
        read_change("the wall loses 30 W", heated)
