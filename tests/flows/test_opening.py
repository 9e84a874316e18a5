import pytest

from foam_agent.errors import RefusedError
from foam_agent.flows.opening import open_run
from foam_agent.problem.file import parse_problem
from foam_agent.runs.record import RunRecord
from foam_agent.settings import Settings

TWO_BODIES = """\
dimensions: 3d
regions:
  air:
    fluid: {name: air}
    shape: {type: box, from: [0, 0, 0], to: [1, 1, 1]}
    minus: [{type: file, path: front.stl}, {type: file, path: rear.stl}]
boundaries:
  inlet: {at: x_min, type: inlet, speed: 1}
  outlet: {at: x_max, type: outlet}
"""


def test_links_to_two_files_of_one_name_do_not_become_one_file(tmp_path):
    for name in ("front", "rear"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "body.stl").write_text(f"solid {name}")
        (tmp_path / f"{name}.stl").symlink_to(tmp_path / name / "body.stl")
    record = RunRecord(request="Two bodies", problem=parse_problem(TWO_BODIES, "The problem", tmp_path))
    with pytest.raises(RefusedError, match="same name"):
        open_run(tmp_path / "run", record, Settings(), None)
