"""Every release must open the folder that release 0.1.0 wrote. Never write that fixture again.

Its case is a slot between two plates, written for this purpose. Logs, mesh and fields are left out.
"""

import filecmp
import json
import shutil
from pathlib import Path

import pytest

from foam_agent import replay
from foam_agent.errors import RefusedError
from foam_agent.reading.usage import Usage
from foam_agent.report.page import write_report
from foam_agent.runs.folder import RunFolder

FIXTURE = Path(__file__).parents[1] / "fixtures" / "run-format-1"


@pytest.fixture
def folder(tmp_path):
    return RunFolder(root=shutil.copytree(FIXTURE, tmp_path / "old"))


def leaves(value, path=()):
    if not isinstance(value, dict | list):
        return {path: value}
    inner = value.items() if isinstance(value, dict) else enumerate(value)
    return {place: leaf for key, item in inner for place, leaf in leaves(item, (*path, key)).items()}


def test_every_stored_value_is_read(folder):
    stored = leaves(json.loads(folder.record_file.read_bytes()))
    record = folder.load()
    assert stored.items() <= leaves(record.model_dump(mode="json")).items()
    assert (record.exit_code, Usage.of(folder.exchanges)) == (3, record.usage)


def test_what_it_held_in_prose_becomes_fields_and_is_still_shown(folder):
    stored = json.loads(folder.record_file.read_bytes())
    cells = {"kind": "cells", "quote": "Assumed: 10 cells across", "count": 10, "axis": "x"}
    end = {"kind": "time_control", "quote": "for 200 steps", "setting": "end", "value": 200}
    stored["requirements"] += [cells, end]
    stored["ledger"]["entries"] += [{"requirement": cells, "status": "confirmed"}]
    reasons = ["Assumed: (a guess) an outlet", "Relaxed: it diverged", "The user's mesh, pipe.msh"]
    stored["edits"] += [
        *({"kind": "file", "file": "0/p", "text": "", "reason": reason} for reason in reasons[:2]),
        {"kind": "copy", "file": "mesh.msh", "source": "inputs/pipe.msh", "reason": reasons[2]},
    ]
    folder.record_file.write_text(json.dumps(stored))
    record = folder.load()
    cells, end = record.requirements[-2:]
    assert (cells.assumed, cells.quote, end.assumed, end.unit) == (True, "10 cells across", False, "steps")
    assert record.ledger.entries[-1].requirement == cells
    assert [change.basis for change in record.edits[-3:]] == ["guessed", "relaxed", "requested"]
    assert {"requested", "assumed"} <= {change.basis for change in record.edits[:-3]}
    folder.save(record)
    assert folder.load() == record
    assert [
        each["reason"] for each in json.loads(folder.record_file.read_bytes())["edits"][-3:-1]
    ] == reasons[:2]


def test_its_report_renders(folder):
    write_report(folder, folder.load())
    page = folder.report.read_text()
    for part in ("Pressure drop from inlet to outlet", "Keep the flow gentle", "noSlip", "data:image/png"):
        assert part in page


def test_it_replays_to_the_same_case_and_answer(folder, tmp_path, prefect_server, monkeypatch):
    monkeypatch.setenv("FOAM_AGENT_PICTURES", "false")
    again = replay(folder.root, tmp_path / "again")
    files = [str(path.relative_to(folder.case)) for path in folder.case.rglob("*") if path.is_file()]
    assert filecmp.cmpfiles(folder.case, again.case, files, shallow=False)[0] == files
    answer = folder.load().quantities["pressure_drop"].value
    assert again.record.quantities["pressure_drop"].value == pytest.approx(answer, rel=1e-4)
    assert again.exit_code == 3


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('"format_version": 1', '"format_version": 99', "newer"), ('"state"', "", "damaged")],
)
def test_a_record_that_cannot_be_read_says_why(folder, old, new, cause):
    folder.record_file.write_text(folder.record_file.read_text().replace(old, new))
    with pytest.raises(RefusedError, match=cause):
        folder.load()
