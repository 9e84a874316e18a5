import math
import re

import pytest

from foam_agent.errors import RefusedError
from foam_agent.geometry.inspection import inspect_part
from foam_agent.geometry.survey import survey
from foam_agent.problem.file import read_problem
from foam_agent.settings import Settings
from support.command import foam_agent
from support.parts import shaped


def surveyed(path, tmp_path, keys="", boundaries="{}"):
    return survey(shaped(f"shape: {{type: file, path: {path}, {keys}}}", boundaries), tmp_path, Settings())


@pytest.mark.parametrize("name", ["block.step", "block.iges", "block.stl", "block.msh"])
def test_each_format_gives_the_same_block(parts, tmp_path, name):
    geometry = surveyed(parts / name, tmp_path, "unit: mm", "{exit: {at: x_max, type: outlet}}")

    assert geometry.volume() == pytest.approx(3e-6)
    assert geometry.surface("exit").area == pytest.approx(1e-4)


def test_a_step_file_brings_its_own_unit_and_names(parts, tmp_path):
    text = (parts / "block.step").read_text().replace(".MILLI.", ".CENTI.")
    (tmp_path / "named.STP").write_text(text.replace("ADVANCED_FACE(''", "ADVANCED_FACE('Supply'", 1))

    geometry = surveyed(tmp_path / "named.STP", tmp_path, boundaries="{feed: {at: Supply, type: opening}}")

    assert geometry.volume() == pytest.approx(3e-3)
    assert geometry.surface("feed").centre == pytest.approx([0, 0.05, 0.05])


@pytest.mark.parametrize("name", ["hollow.step", "hollow.stl"])
def test_a_hollow_part_gives_its_inside_and_its_blind_end_is_no_port(parts, tmp_path, name):
    part, _ = inspect_part(parts / name, tmp_path, Settings(), unit="mm")

    assert part.use == "inside"
    assert [port.diameter for port in part.ports] == pytest.approx([0.02, 0.01], rel=0.02)
    assert part.solids[0].volume == pytest.approx(math.pi * (100 * 60 + 25 * 15.3) * 1e-9, rel=0.02)


def test_a_leak_is_refused_with_its_place(parts, tmp_path):
    torn = re.sub(r"facet normal.*?endfacet", "", (parts / "fluid.stl").read_text(), count=1, flags=re.S)
    (tmp_path / "torn.stl").write_text(torn)

    with pytest.raises(RefusedError, match=r"leaks at \["):
        surveyed(tmp_path / "torn.stl", tmp_path)
    with pytest.raises(RefusedError, match=r"hole at \[15, 0, "):
        surveyed(parts / "drilled.step", tmp_path, "use: inside")


def test_a_damaged_cad_file_is_refused(parts, tmp_path):
    (tmp_path / "cut.step").write_bytes((parts / "block.step").read_bytes()[:3000])

    with pytest.raises(RefusedError, match=r"cannot be read as STEP|no closed solid"):
        surveyed(tmp_path / "cut.step", tmp_path)


@pytest.mark.parametrize("name", ["block.step", "block.iges"])
@pytest.mark.parametrize(
    ("limit", "cause"),
    [("MAX_CAD_FACES", "has 6 faces, past the limit of 5"), ("MAX_CAD_BYTES", "is larger than")],
)
def test_a_part_past_a_limit_is_refused_unopened(parts, tmp_path, monkeypatch, name, limit, cause):
    monkeypatch.setattr(f"foam_agent.geometry.file_shapes.{limit}", 5)
    with pytest.raises(RefusedError, match=cause):
        inspect_part(parts / name, tmp_path / "kernel", Settings())
    assert not (tmp_path / "kernel").exists()


def test_inspect_writes_a_problem_that_runs_once_its_ports_are_chosen(parts, tmp_path):
    run = foam_agent("inspect", parts / "hollow.step", "--problem", "tee.yaml", cwd=tmp_path)
    draft = tmp_path / "tee.yaml"

    assert "20 mm across" in run.stdout
    assert (tmp_path / "hollow-faces.png").stat().st_size > 10_000
    with pytest.raises(RefusedError):
        read_problem(draft)
    draft.write_text(draft.read_text().replace("name: CHOOSE", "name: water").replace("CHOOSE", "outlet"))
    assert survey(read_problem(draft), tmp_path, Settings()).surface("port_2").normal == pytest.approx(
        [0, 1, 0]
    )
    assert foam_agent("inspect", parts / "hollow.step", "--problem", draft, cwd=tmp_path).returncode == 2
