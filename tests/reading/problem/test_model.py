import copy

import pytest

from foam_agent.reading.model.client import ModelClient
from foam_agent.reading.problem.choice import choose_builder
from foam_agent.reading.problem.words import read_words
from support.scripted_model import ScriptedModel

REQUEST = "Job 4471: push water down a 30 mm hose, 4 m of it, at 72 km/h. What does that cost in pressure?"
REPLY = {
    "problem": {
        "dimensions": "axisymmetric",
        "regions": {
            "water": {
                "fluid": {"name": "water"},
                "shape": {"type": "box", "from": [0, 0], "to": ["4 m", "15 mm"]},
            }
        },
        "boundaries": {
            "inlet": {"at": "x_min", "type": "inlet", "speed": "72 km/h", "profile": "developed"},
            "outlet": {"at": "x_max", "type": "outlet"},
        },
        "answers": {"pressure_drop": {"type": "pressure_drop", "from": "inlet", "to": "outlet"}},
    },
    "notes": [
        {"key": "regions.water.shape.to", "quote": "30 mm hose, 4 m of it"},
        {"key": "boundaries.inlet.speed", "quote": "at 72 km/h"},
        {"key": "boundaries.inlet.profile", "reason": "a long hose"},
    ],
    "irrelevant": ["Job 4471"],
}


def changed(value, *keys):
    holder = reply = copy.deepcopy(REPLY)
    for key in keys[:-1]:
        holder = holder[key]
    holder[keys[-1]] = value
    return reply


def read(replies, folder, request=REQUEST):
    with ScriptedModel(ProblemReply=replies) as model:
        client = ModelClient(model.settings(), folder / "model")
        return (
            read_words(request, client, client.settings, folder),
            model.prompts("ProblemReply"),
            client.usage,
        )


def test_one_call_gives_the_problem_with_its_sources(tmp_path):
    reading, prompts, usage = read(REPLY, tmp_path)
    sources = reading.problem.sources
    assert (choose_builder(reading).builder, len(prompts)) == ("compiler", 1)
    assert reading.problem.boundaries["inlet"].speed == 20
    assert (sources["boundaries.inlet.speed"].quote, sources["boundaries.inlet.profile"].kind) == (
        "at 72 km/h",
        "assumed",
    )
    assert usage.tokens < 6000


FAULTS = {
    "Keep its unit": changed(72, "problem", "boundaries", "inlet", "speed"),
    "y is the radius": changed(["4 m", "30 mm"], "problem", "regions", "water", "shape", "to"),
    "No note quotes": changed([], "irrelevant"),
    "is not in the request": changed("at 72 mph", "notes", 1, "quote"),
    "has nothing at": changed("boundaries.intake.speed", "notes", 1, "key"),
    "boundaries.outlet": changed("x_min", "problem", "boundaries", "outlet", "at"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_goes_back_to_the_model(tmp_path, fault):
    reading, prompts, _ = read([FAULTS[fault], REPLY], tmp_path)
    assert fault in prompts[1].partition("cannot be used")[2]
    assert reading.is_complete


def test_a_fault_that_is_not_mended_stops_the_run_and_is_not_overruled(tmp_path):
    reading, _, _ = read(FAULTS["Keep its unit"], tmp_path)
    assert (choose_builder(reading).builder, reading.problem.boundaries["inlet"].speed) == ("none", 72)


def test_a_model_may_name_no_file_of_its_own(tmp_path):
    shape = {"type": "airfoil", "path": str(tmp_path / "private.dat"), "chord": 1}
    reading, _, _ = read(changed([shape], "problem", "regions", "water", "minus"), tmp_path)
    assert reading.problem is None
    assert "not a file that came with the request" in reading.questions[0]


@pytest.mark.parametrize(
    ("reply", "builder"),
    [(changed(["Is 30 mm the bore?"], "questions"), "none"), ({"for_tutorial": "has a flame"}, "tutorial")],
)
def test_a_model_may_ask_or_hand_over(tmp_path, reply, builder):
    assert choose_builder(read(reply, tmp_path)[0]).builder == builder


@pytest.mark.parametrize("request_", ["Lid-driven cavity at Re = 50", "A pipe of 2 cm with icoFoam"])
def test_a_plain_request_for_a_tutorial_costs_no_call(tmp_path, request_):
    reading, prompts, _ = read(REPLY, tmp_path, request_)
    assert (choose_builder(reading).builder, prompts) == ("tutorial", [])
