import pytest

from foam_agent.runs.record import RunRecord

SET_UP = ["architect", "mesher", "input_writer"]


@pytest.mark.parametrize(
    ("standing", "is_rebuilt"),
    [
        ({"state": "done", "dry_run": True, "finished_stages": [*SET_UP, "review"]}, False),
        ({"state": "failed", "finished_stages": [*SET_UP, "review"]}, False),
        ({"state": "interrupted", "waits_for": "confirmation"}, False),
        ({"state": "interrupted", "stage": "solve"}, False),
        ({"state": "interrupted"}, True),
        ({"state": "running"}, True),
        ({"state": "failed"}, True),
    ],
)
def test_going_on_rebuilds_only_a_case_that_may_be_half_changed(standing, is_rebuilt):
    record = RunRecord(request="A duct", **{"finished_stages": SET_UP} | standing)
    assert record.needs_rebuilding == is_rebuilt
