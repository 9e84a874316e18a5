"""The server as a client meets it: the SDK's own, over stdio."""

import base64
import json
import os
from contextlib import contextmanager

import psutil
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from foam_agent.openfoam.case import Case
from foam_agent.problem.file import parse_problem
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.history import rebuild_case
from foam_agent.runs.registry import Registry
from foam_agent.settings import Settings
from support.command import FOAM_AGENT
from support.waiting import eventually

CAVITY = "incompressible/icoFoam/cavity/cavity"
REQUEST = "A cavity whose lid moves at 50 cm/s. Report the force on the lid."
LID = {"boundary": {"role": "moving_wall"}}
REQUIREMENTS = [
    {"kind": "case_kind", "quote": "A cavity", "terms": ["cavity"]},
    {"kind": "boundary_value", "quote": "whose lid moves at 50 cm/s", "field": "U", "value": [0.5], **LID},
    {"kind": "output", "quote": "the force on the lid", "what": "forces", **LID},
    {"kind": "cells", "quote": "Assumed: 10 cells across", "count": 10, "axis": "x"},
]


class Assistant:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def result(self, tool, **arguments):
        return self.portal.call(self.client.call_tool, tool, arguments)

    def text(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    def error(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text

    def ask(self, tool, **arguments):
        return json.loads(self.text(tool, **arguments))

    def finish(self, tool, **arguments):
        account = self.ask(tool, **arguments)
        while account["state"] == "working":
            account = self.ask("status", case=account["case"])
        return account


@contextmanager
def session(workspace):
    """A line on stdout that is no message reaches the handler as an exception."""
    heard = []

    async def hear(message):
        heard.append(message)

    command = ["mcp", "--workspace", str(workspace)]
    server = StdioServerParameters(command=str(FOAM_AGENT), args=command, env=dict(os.environ))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, message_handler=hear)) as client,
    ):
        yield Assistant(portal, client)
    assert not [message for message in heard if isinstance(message, Exception)]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    outside = tmp_path_factory.mktemp("mcp")
    (outside / "private.msh").write_text("not for the assistant")
    root = outside / "workspace"
    (root / "runs" / "mine").mkdir(parents=True)
    (root / "runs" / "mine" / "notes.txt").write_text("x" * 50_000 + "the end")
    (root / "link.msh").symlink_to(outside / "private.msh")
    (root / "polyMesh").mkdir()
    (root / "polyMesh" / "points").symlink_to(outside / "private.msh")
    return root


@pytest.fixture(scope="module")
def assistant(workspace, knowledge, prefect_server):
    with session(workspace) as connected:
        yield connected


def solvers_in(folder):
    processes = psutil.process_iter(["name", "cwd"])
    return [each for each in processes if each.info == {"name": "icoFoam", "cwd": str(folder)}]


def test_the_tools_are_few_described_and_small(assistant):
    tools = assistant.portal.call(assistant.client.list_tools).tools

    assert len(tools) < 18
    assert all(tool.description for tool in tools)
    assert sum(len(json.dumps(tool.input_schema)) for tool in tools) < 25_000


def test_a_tutorial_is_found_and_read(assistant):
    found = assistant.ask("search_tutorials", query="lid-driven cavity with icoFoam")

    assert CAVITY in [each["tutorial"] for each in found["tutorials"]]
    assert "movingWall" in assistant.text("read_file", tutorial=CAVITY, path="0/U")


def test_a_part_is_inspected_only_inside_the_workspace(assistant, workspace, parts):
    (workspace / "tee.step").write_bytes((parts / "hollow.step").read_bytes())

    listed, draft, picture = assistant.result("inspect", file="tee.step").content

    assert "20 mm across" in listed.text
    assert 'path: "tee.step"' in draft.text
    assert picture.mime_type == "image/png"
    assert "leads out" in assistant.error("inspect", file="link.msh")


def test_a_long_file_is_read_in_parts(assistant):
    assert len(assistant.text("read_file", path="runs/mine/notes.txt")) < 17_000
    assert assistant.text("read_file", path="runs/mine/notes.txt", offset=-7).startswith("the end")


def test_no_name_leads_out_of_the_workspace(assistant, workspace):
    for path in ("../private.msh", str(workspace.parent / "private.msh"), "link.msh"):
        assert "leads out" in assistant.error("read_file", path=path)
        assert "leads out" in assistant.error("run_request", request=REQUEST, mesh_file=path)
    assert "leads out" in assistant.error("run_request", request=REQUEST, mesh_file="polyMesh")
    assert "leads out" in assistant.error("read_file", tutorial=CAVITY, path="../../../../../etc/bashrc")
    assert "not a case's id" in assistant.error("verdict", case="../..")


def test_bad_calls_are_errors_that_name_the_cause(assistant):
    assert "nothing is overwritten" in assistant.error("run_request", request=REQUEST, name="mine")
    assert "search_tutorials" in assistant.error("start_case", request=REQUEST, tutorial="none")
    assert "There is no case" in assistant.error("start_run", case="none")
    assert "no parameter file" in assistant.error("read_file", file="link.msh")
    unfinished = [{"kind": "fluid", "quote": "water"}]
    assert "0.fluid.name" in assistant.error("state_requirements", case="none", requirements=unfinished)


def test_a_case_is_built_run_changed_and_cancelled(assistant, workspace, installation, tmp_path):
    started = assistant.finish("start_case", request=REQUEST, tutorial=CAVITY, name="lid")
    assert any("50 cm/s" in passage for passage in started["unaccounted"])
    invented = [REQUIREMENTS[1] | {"quote": "a lid at 0.5 m/s"}]
    assert "passage of the request" in assistant.error(
        "state_requirements", case="lid", requirements=invented
    )
    assert "unaccounted" not in assistant.finish("state_requirements", case="lid", requirements=REQUIREMENTS)

    assert assistant.finish("start_run", case="lid")["state"] == "done"
    folder = RunFolder(root=workspace / "runs" / "lid")
    assert folder.load().mesh.cells == 200
    assert any(
        each.root == folder.root and each.reasoner == "assistant" for each in Registry.of(Settings()).runs()
    )
    verdict = assistant.ask("verdict", case="lid")
    assert {each["status"] for each in verdict["requirements"]} == {"confirmed"}
    assert verdict["assumptions"][0].startswith("10 cells across")
    answers = assistant.ask("quantities", case="lid")["quantities"].values()
    assert (
        [each["value"] for each in answers]
        == [each.value for each in folder.load().quantities.values()]
        != []
    )
    images = [part for part in assistant.result("pictures", case="lid").content if part.type == "image"]
    assert base64.b64decode(images[0].data).startswith(b"\x89PNG")

    slower = {
        "file": "0/U",
        "entry": "boundaryField/movingWall/value",
        "value": "uniform (0.1 0 0)",
        "reason": "",
    }
    answer = assistant.result("edit", case="lid", purpose="Slow the lid", edits=[slower])
    account = assistant.finish("status", case="lid")
    assert answer.is_error or "working" in answer.content[0].text
    assert "would undo" in account["repairs"][0]["rejected"]
    assert account["state"] == "done"

    longer = [
        {"file": "system/controlDict", "entry": entry, "value": "1e7", "reason": "Run on"}
        for entry in ("endTime", "writeInterval")
    ]
    assert assistant.finish("edit", case="lid", purpose="Run on", edits=longer)["state"] == "set_up"
    assert RunFolder(root=folder.earlier / "1").load().state == "done"
    assert "quantities" not in assistant.ask("quantities", case="lid")

    with session(workspace) as leaving:
        leaving.ask("start_run", case="lid")
    try:
        eventually(lambda: solvers_in(folder.case))
        assert assistant.ask("status")["cases"][0] == {"case": "lid", "state": "working", "request": REQUEST}
        assert "still at work" in assistant.error("start_run", case="lid")
    finally:
        cancelled = assistant.ask("cancel", case="lid")
    assert cancelled["state"] == "interrupted"
    assert not solvers_in(folder.case)

    again = RunFolder(root=tmp_path)
    again.template.symlink_to(folder.template)
    rebuild_case(again, rebuilt := Case(again.case, installation), folder.load().edits)
    solved = Case(folder.case, installation)
    assert {file: rebuilt.text(file) for file in rebuilt.files()} == {
        file: solved.text(file) for file in solved.files()
    }


def test_a_whole_request_is_run_and_taken_over_with_own_blocks(assistant, workspace):
    request = "Lid-driven cavity with icoFoam. Run until 0.02 s."
    assert assistant.finish("run_request", request=request, name="whole")["state"] == "done"

    blocks = """
        vertices ((0 0 0) (1 0 0) (1.2 1 0) (0 1 0) (0 0 0.1) (1 0 0.1) (1.2 1 0.1) (0 1 0.1));
        blocks (hex (0 1 2 3 4 5 6 7) (6 5 1) simpleGrading (1 1 1));
        boundary (
            walls { type wall; faces ((0 4 7 3) (1 2 6 5) (0 1 5 4) (3 7 6 2)); }
            sides { type empty; faces ((0 3 2 1) (4 5 6 7)); }
        );"""
    account = assistant.finish("mesh", case="whole", block_mesh_dict=blocks)

    assert (account["state"], account["mesh"]["cells"]) == ("set_up", 30)
    assert "walls" in assistant.text("read_file", case="whole", path="0/U")
    assert assistant.ask("verdict", case="whole")["earlier_attempts"][0]["path"] == "earlier/1"


def test_a_problem_is_handed_over_and_answered(assistant, tmp_path):
    example = assistant.text("problem_schema").partition("For example:\n")[2]
    assert parse_problem(example).answers
    problem = """
        dimensions: 2d
        regions:
          oil: {fluid: {density: 900, viscosity: 0.1}, shape: {type: box, from: [0, 0], to: [0.03, 0.01]}}
        boundaries:
          inlet: {at: x_min, type: inlet, speed: 2 cm/s, profile: developed}
          outlet: {at: x_max, type: outlet}
        answers: {loss: {type: pressure_drop, from: inlet, to: outlet}}
    """
    assert "line 6" in assistant.error("run_problem", problem=problem.replace("speed", "sped"))
    (outside := tmp_path / "foil.dat").write_text("1 0\n0 0.1\n0 0\n")
    foil = f"minus: [{{type: airfoil, chord: 1, path: {outside}}}], shape:"
    assert "leads out of" in assistant.error("run_problem", problem=problem.replace("shape:", foil))
    account = assistant.finish("run_problem", problem=problem)
    loss = assistant.ask("quantities", case=account["case"])["quantities"]["loss"]
    assert (account["state"], loss["value"]) == (
        "done",
        pytest.approx(12 * 0.1 * 0.02 * 0.03 / 0.01**2, rel=0.02),
    )


def test_an_edit_that_ends_in_an_error_is_not_left_pending(assistant):
    case = assistant.finish("start_case", request="A star in a cavity", tutorial=CAVITY)["case"]
    assistant.finish(
        "state_requirements", case=case, requirements=[{"kind": "free_shape", "quote": "A star"}]
    )
    edit = {"file": "system/controlDict", "entry": "writePrecision", "value": "9", "reason": "digits"}
    assert "needs a mesh" in assistant.error("edit", case=case, purpose="More digits", edits=[edit])
    assert "pending_edits" not in assistant.ask("status", case=case)
