import shutil

import pytest

from foam_agent.errors import RefusedError
from foam_agent.execution.local import execute
from foam_agent.openfoam.adoption import adopt
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.script import STAGES
from support.running import CAVITY, applications, contents, control, times

PLAIN = [["blockMesh"], ["restore0Dir"], ["icoFoam"], []]


@pytest.fixture
def own(copy_tutorial):
    case = copy_tutorial(CAVITY, "own")
    control(case, endTime=0.01, writeInterval=2)
    return case


def adopted(own, script=None, name="copy"):
    if script:
        (own.root / "Allrun").write_bytes(script.encode())
    before, case = contents(own.root), Case(own.root.parent / name, own.installation)
    adopt(own.root, case)
    assert contents(own.root) == before
    return case


def run(case):
    return execute(case, STAGES, time_limit=120)


@pytest.mark.parametrize(
    "script",
    [
        None,
        "\ufeff#!/bin/sh\r\nrunApplication blockMesh\r\nrunApplication $(getApplication)\r\n",
        "set -e\n./Allclean\nblockMesh > log.mesh 2>&1\nicoFoam 2>&1 | tee log.run\ntouch a.foam\nparaFoam",
        "for app in blockMesh icoFoam; do $app; done",
        "blockMesh && decomposePar && mpirun --oversubscribe -np 4 icoFoam -parallel > log &",
    ],
)
def test_a_list_of_applications_becomes_steps_however_it_is_written(own, script):
    (own.root / "Allclean").write_text("rm -rf 0.*")
    assert applications(adopted(own, script)) == PLAIN


def test_results_stay_behind_and_a_mesh_without_a_dictionary_is_kept(own):
    control(own, functions="{ extremes { type fieldMinMax; libs (fieldFunctionObjects); fields (U); } }")
    for application in ("blockMesh", "icoFoam"):
        (own.root / f"log.{application}").write_text(own.installation.run(application, cwd=own.root).stdout)
    (own.root / "processor0").mkdir()
    (own.root / "system/blockMeshDict").unlink()
    case = adopted(own)
    assert sorted(path.name for path in case.root.iterdir()) == ["0.orig", "Allrun", "constant", "system"]
    assert case.get(CONTROL_DICT, "functions/extremes/type") == "fieldMinMax"
    assert (run(case).exit_code, times(case)) == (0, [0, 0.01])


def test_a_given_mesh_is_scaled_once_however_often_the_case_runs(own):
    own.installation.run("blockMesh", cwd=own.root)
    case = adopted(own, "transformPoints -scale 2\nicoFoam\n")
    assert run(case).exit_code == run(case).exit_code == 0
    assert "(0.2 0.2 0.02)" in case.text("constant/polyMesh/points")


def test_fields_come_from_0_orig_when_0_is_missing(own):
    (own.root / "0").rename(own.root / "0.orig")
    assert run(adopted(own, "blockMesh\nicoFoam\n")).exit_code == 0


def test_a_start_time_other_than_zero_survives_the_clearing(own):
    (own.root / "0").rename(own.root / "2")
    control(own, startTime=2, endTime=2.01)
    case = adopted(own)
    assert (run(case).exit_code, times(case)) == (0, [2, 2.01])


def test_a_script_that_reads_results_runs_verbatim_and_fails_with_its_solver(own):
    script = "runApplication blockMesh\r\nrunApplication icoFoam\r\ngrep -c Courant log.icoFoam > count\r\n"
    case = adopted(own, script)
    assert applications(case) == [[], ["restore0Dir"], ["./Allrun.original"], []]
    assert (run(case).exit_code, case.text("count")) == (0, "2\n")
    case.path("0/p").unlink()
    assert run(case).exit_code == 1


def test_an_include_from_beside_the_case_is_brought_in(own):
    shutil.move(own.root / "constant/transportProperties", own.root.parent / "fluid")
    (own.root / "constant/transportProperties").write_text('#include "../../fluid"\n')
    case = adopted(own)
    (own.root.parent / "fluid").unlink()
    assert case.number("constant/transportProperties", "nu") == 0.01


def test_a_script_that_writes_beside_the_case_is_refused_and_not_run(own):
    (own.root.parent / "notes").write_text("mine")
    with pytest.raises(RefusedError, match="outside the case"):
        adopted(own, "rm ../notes\nblockMesh\nicoFoam\n")
    assert (own.root.parent / "notes").read_text() == "mine"


@pytest.mark.parametrize("fault", ["application icoFoam\nstartTime 0;", "application icoFoam;\nfunctions {"])
def test_a_case_with_a_broken_control_dictionary_is_taken_in_for_repair(own, fault):
    own.path(CONTROL_DICT).write_text(fault)
    assert applications(adopted(own)) == PLAIN


def test_our_own_case_keeps_its_script(own):
    first = adopted(own)
    assert contents(adopted(first, name="second").root) == contents(first.root)


def test_the_copy_cannot_go_inside_the_original(own):
    with pytest.raises(RefusedError, match="must stay as it is"):
        adopted(own, name="own/copy")


def test_a_folder_that_is_no_case_is_refused(own, tmp_path):
    with pytest.raises(RefusedError, match="not an OpenFOAM case"):
        adopt(own.root / "system", Case(tmp_path / "copy", own.installation))


@pytest.mark.parametrize("way", ["script", "include", "link", "link in a borrowed folder"])
def test_a_hidden_file_from_outside_is_not_brought_in(own, tmp_path, way):
    (hidden := tmp_path / ".settings" / "token").parent.mkdir()
    hidden.write_text("token mine;")
    (tmp_path / "common").mkdir()
    (tmp_path / "common" / ".notes").touch()
    script = f"cp -r {hidden if way == 'script' else '../common'} constant\nblockMesh\nicoFoam"
    if way == "include":
        own.path("system/fvSchemes").write_text(f'#include "{hidden}"\n{own.text("system/fvSchemes")}')
    elif way != "script":
        ((own.root if way == "link" else tmp_path / "common") / "data").symlink_to(hidden)
    with pytest.raises(RefusedError, match="token, which may be private"):
        adopted(own, script)


def test_a_borrowed_folder_comes_without_its_hidden_files(own, tmp_path):
    (common := tmp_path / "common").mkdir()
    for name in (".notes", "table"):
        (common / name).touch()
    case = adopted(own, "cp -r ../common constant\nblockMesh\nicoFoam")
    assert case.files("constant/common") == ["constant/common/table"]
