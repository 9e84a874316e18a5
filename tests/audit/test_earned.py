"""A word or a size is confirmed by the finished case, and not by the tutorial that it was made from."""

import pytest

from foam_agent.audit.audit import audit
from foam_agent.build.tutorial import apply_requirements
from foam_agent.openfoam.changes import NewFile, apply_changes, header
from foam_agent.problem import requirements as r
from support.auditing import CAVITY, STEP, prepared, statuses
from support.meshes import mesh

COMB = """
vertices ((0 0 0) (1 0 0) (1 1 0) (0 1 0) (0 0 1) (1 0 1) (1 1 1) (0 1 1));
blocks (hex (0 1 2 3 4 5 6 7) (3 3 3) simpleGrading (1 1 1));
boundary (
    inlet {type patch; faces ((0 4 7 3));}
    outlet1 {type patch; faces ((1 2 6 5));}
    outlet2 {type patch; faces ((0 1 5 4));}
    outlet3 {type patch; faces ((3 7 6 2));}
    walls {type wall; faces ((0 3 2 1) (4 5 6 7));}
);
"""


def confirmed(case, tutorial, changes, *descriptions):
    kinds = [r.CaseKind(quote=words, terms=[words]) for words in descriptions]
    entries = audit(case, kinds, tutorial, changes).entries
    return [entry.requirement.quote for entry in entries if entry.status == "confirmed"]


def test_a_shape_follows_the_mesh_as_it_was_resized(template, knowledge):
    case, words = template(CAVITY), ("lid-driven cavity", "square", "tall")
    assert confirmed(case, knowledge.tutorial(CAVITY), [], *words) == ["lid-driven cavity", "square"]
    changes = mesh(
        case, r.Extent(quote="q", axis="x", size=0.1), r.Extent(quote="q", axis="y", size=0.3)
    ).changes
    assert confirmed(case, knowledge.tutorial(CAVITY), changes, *words) == ["lid-driven cavity", "tall"]


def test_an_angle_is_that_of_the_mesh_as_it_was_resized(template, knowledge):
    tutorial = knowledge.tutorial("compressible/rhoCentralFoam/wedge15Ma5")
    case = template(tutorial.path)
    assert confirmed(case, tutorial, [], "15° wedge", "20° wedge") == ["15° wedge"]
    changes = mesh(case, r.Extent(quote="q", axis="y", size=0.3)).changes
    assert confirmed(case, tutorial, changes, "15° wedge") == []


@pytest.mark.parametrize(
    ("path", "found"),
    [
        ("compressible/rhoPimpleFoam/RAS/cavity", []),
        ("heatTransfer/buoyantSimpleFoam/buoyantCavity", ["heated"]),
    ],
)
def test_a_case_is_heated_only_if_something_heats_it(template, knowledge, path, found):
    assert confirmed(template(path), knowledge.tutorial(path), [], "heated") == found


def test_a_flow_that_was_slowed_is_no_longer_supersonic(template, knowledge):
    tutorial = knowledge.tutorial("compressible/rhoCentralFoam/forwardStep")
    case = prepared(template(tutorial.path))
    assert confirmed(case, tutorial, [], "supersonic") == ["supersonic"]
    apply_requirements(
        case, [r.BoundaryValue(quote="q", boundary=r.Boundary(role="inlet"), field="U", value=[0.5])]
    )
    assert confirmed(case, tutorial, [], "supersonic", "forward-facing step") == ["forward-facing step"]


def test_a_users_mesh_bears_out_the_nouns_that_fit_its_ports(template, knowledge, tmp_path):
    own = template(CAVITY, "own")
    blocks = NewFile(file="system/blockMeshDict", text=header("blockMeshDict") + COMB, reason="")
    apply_changes(own, [blocks])
    own.installation.run("blockMesh", cwd=own.root)
    case, file = template(STEP), tmp_path / "polyMesh"
    (own.root / "constant" / "polyMesh").rename(file)
    changes = mesh(case, file=file).changes
    words = ("manifold", "three outlets", "two outlets", "backward-facing step", "porous")
    assert confirmed(case, knowledge.tutorial(STEP), changes, *words) == ["manifold", "three outlets"]


@pytest.mark.parametrize(("size", "status"), [(0.1, "confirmed"), (0.03, "unconfirmed")])
def test_a_size_must_be_one_of_the_meshes_own(template, size, status):
    reynolds = r.FlowNumber(quote="q", name="Re", value=100 * size, length=size)
    box = r.Domain(quote="q", shape="closed_box", size=size)
    assert statuses(prepared(template(CAVITY)), reynolds, box) == [status, status]
