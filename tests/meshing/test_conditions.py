from foam_agent.meshing.conditions import TutorialFields
from support.channel import turbulent
from support.faults import edit


def test_a_wall_function_is_an_example_only_for_a_wall(tmp_path, installation):
    case = turbulent(tmp_path, installation)
    edit("0/k", "boundaryField/inlet/type", "kqRWallFunction")(case)
    fields = TutorialFields.of(case)
    assert fields.example("k", "inlet") is None
    assert fields.example("k", "wall")["type"] == "kqRWallFunction"
