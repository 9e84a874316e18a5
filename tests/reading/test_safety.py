from pathlib import Path

import pytest

from foam_agent.openfoam.changes import CopiedFile, Edit, NewFile, apply_changes
from foam_agent.openfoam.script import Script, Step
from foam_agent.reading.safety import unsafe_reason


@pytest.fixture
def case(copy_tutorial):
    return copy_tutorial("incompressible/icoFoam/cavity/cavity")


def new(text, file="system/extra"):
    return NewFile(file=file, text=text, reason="")


def edit(entry, value, file="system/extra"):
    return Edit(file=file, entry=entry, value=value, reason="")


def running(*words):
    return Script(post=(Step(application=words[0], arguments=words[1:]),)).as_change("")


def reason(case, *changes, allow_code=False):
    return unsafe_reason(case, changes, allow_code=allow_code)


@pytest.mark.parametrize(
    "text",
    [
        "a #codeStream { code #{ os << 1; #}; };",
        'a #calc "1 + 1";',
        "a { type codedFixedValue; }",
        "a { type scalarCodedSource; }",
        "t systemCall; a { type $t; }",
        'a sys; b temCall; f { type "${a}${b}"; }',
        "a { type #word { system Call }; }",
        'a { type "system\\\nCall"; }',
        'a b//c; d #calc "1";',
        'libs ("libmine.so");',
        "libs (z);",
        '#include "../../other"',
        '#include "$HOME/other"',
        '#includeEtc "../../other"',
        '#include "../log.blockMesh"',
        'file "<case>/../other";',
        'file "/other/table";',
    ],
)
def test_code_and_outside_files_need_the_users_leave(case, text):
    assert "ALLOW_CODE" in reason(case, new(text))
    assert reason(case, new(text), allow_code=True) == ""


@pytest.mark.parametrize(
    "text",
    [
        "a 2; b #eval{ $a /2 }; c ${{ 2*$a }}; d { e $../a; } // not coded",
        'f { type forces; libs (forces "libsampling.so"); }',
        '#includeEtc "caseDicts/setConstraintTypes"\n#include "../constant/transportProperties"',
        'file "<constant>/table"; ".*" 0.9; "(U|k).*" { $U; }',
    ],
)
def test_ordinary_dictionaries_pass(case, text):
    assert reason(case, new(text)) == ""


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (new("a 1;", "../outside"), "not a file under"),
        (new("a 1;", "system/../../outside"), "not a file inside the case"),
        (new("a 1;", "Allrun.pre"), "not a file under"),
        (new("a 1;", "./Allrun"), "not a file under"),
        (new("a 1;", "system/blockMeshDict.m4"), "is a script"),
        (new("#!/bin/sh\n"), "would be a program"),
        (new("#!/bin/sh\nicoFoam\n", "Allrun"), "never as shell text"),
        (new(Script().render() + "true\n", "Allrun"), "never as shell text"),
        (CopiedFile(file="constant/x", source=Path("x"), reason=""), "may not copy"),
        (running("sh", "-c", "true"), "may not run 'sh'"),
        (running("mpirun", "icoFoam"), "may not run 'mpirun'"),
        (running("foamJob", "icoFoam"), "may not run 'foamJob'"),
        (running("./icoFoam"), "may not run './icoFoam'"),
        (running("foamDictionary", "system/controlDict"), "may not run 'foamDictionary'"),
        (running("blockMesh", "-case", ".."), "argument '..'"),
        (running("blockMesh", "-dict", "/other"), "argument '/other'"),
        (running("icoFoam", "-lib", "mine"), "argument '-lib'"),
        (running("postProcess", "-func", "a\nb"), "never as shell text"),
    ],
)
def test_scripts_and_ways_out_are_never_allowed(case, change, cause):
    assert cause in reason(case, change, allow_code=True)


def test_a_link_does_not_lead_out(case, tmp_path):
    (case.root / "constant/link").symlink_to(tmp_path)
    assert "out of the case" in reason(case, new("a 1;", "constant/link/file"))


def test_the_application_must_be_a_solver(case):
    assert reason(case, edit("application", "sh", "system/controlDict"))
    assert not reason(case, edit("application", "pisoFoam", "system/controlDict"))


def test_steps_already_held_may_stay_beside_new_applications(case):
    held = Script(mesh=(Step(application="./Allrun.pre"),))
    apply_changes(case, [held.as_change("")])
    post = (Step(application="postProcess", arguments=("-func", "mag(U)")),)
    assert reason(case, held.model_copy(update={"post": post}).as_change("")) == ""


def test_code_already_held_may_stay_and_take_other_numbers_but_not_other_text(case):
    apply_changes(case, [new('a 1; b $a; c #calc "2*$b"; d { code #{ int i; #}; }')])
    assert reason(case, edit("a", "3")) == ""
    assert reason(case, edit("a", '"f()"'))
    assert reason(case, edit("d/code", "#{ int j; #}"))
