import gzip

import numpy as np
import pytest

from foam_agent.errors import RefusedError
from foam_agent.geometry.mesh_files import MAX_BYTES
from foam_agent.geometry.surface_files import Triangulation
from foam_agent.meshing.solids import find_body
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.problem.requirements import (
    Body,
    Boundary,
    BoundaryRole,
    BoundaryValue,
    Cells,
    MaterialProperty,
    MeshFile,
)
from support.meshes import (
    CAVITY,
    STEP,
    ascii_stl,
    binary_stl,
    gmsh_channel,
    mesh,
    mesh_and_solve,
    revolved,
    sphere,
)

FLOW = (
    BoundaryValue(quote="speed", boundary=Boundary(role="inlet"), field="U", value=[0.1]),
    MaterialProperty(quote="nu", name="nu", value=[1e-3]),
)


def named(name, role):
    return BoundaryRole(quote=name, boundary=Boundary(name=name, role=role))


def types(case):
    return {patch.name: patch.type for patch in PolyMesh.of(case).facts.patches}


def written(path, content):
    path.write_bytes(content)
    return path


@pytest.fixture(scope="module")
def channel(tmp_path_factory):
    return gmsh_channel(tmp_path_factory.mktemp("channel"))


def test_a_users_channel_gives_the_poiseuille_peak(template, channel):
    case = template(STEP)
    velocity = mesh_and_solve(case, named("east", "inlet"), named("west", "outlet"), *FLOW, file=channel)
    assert velocity[:, 0].min() == pytest.approx(-0.15, rel=0.02)
    assert types(case) == {"west": "patch", "east": "patch", "banks": "wall", "lids": "empty"}


@pytest.mark.parametrize(
    "form", [{"version": 2.2}, {"version": 2.2, "binary": True}, {"binary": True, "order": 2}]
)
def test_each_gmsh_format_is_read_with_awkward_and_missing_names(template, tmp_path, form):
    case = template(CAVITY)
    file = gmsh_channel(tmp_path, ("Flow in", "2 out", "no-slip", "no-slip", "", ""), **form)
    mesh(case, MeshFile(quote="in mm", unit=1e-3), file=file)
    assert types(case) == {
        "Flow_in": "patch",
        "patch_2_out": "patch",
        "no-slip": "wall",
        "defaultFaces": "empty",
    }
    assert PolyMesh.of(case).facts.box.size == pytest.approx((1e-3, 1e-4, 1e-5))


def test_an_inlet_that_nothing_tells_is_asked_for_with_the_boundaries(template, channel):
    with pytest.raises(
        RefusedError, match=r"(?s)which .* is the inlet.*west: 0.001 m2, .* facing \(-1 0 0\)"
    ):
        mesh(template(CAVITY), *FLOW, file=channel)


def test_a_blind_end_is_not_taken_for_the_outlet_nor_a_branch_for_a_wall(template, parts):
    with pytest.raises(RefusedError, match=r"(?s)is the outlet.*branch_a.*branch_b"):
        mesh(template(CAVITY), named("supplyLine", "inlet"), *FLOW, file=parts / "named.msh")
    ends = named("supplyLine", "inlet"), named("branch_a", "outlet"), named("cap", "wall")
    with pytest.raises(RefusedError, match=r"(?s)look like ports.*branch_b"):
        mesh(template(CAVITY, "second"), *ends, *FLOW, file=parts / "named.msh")


def test_an_unnamed_surface_with_several_ports_is_refused_with_their_list(template, parts):
    through = MeshFile(quote="through this manifold", unit=1e-3, flow="through")
    with pytest.raises(RefusedError, match=r"(?s)where the fluid enters.*at: x_min"):
        mesh(template(CAVITY), through, *FLOW, file=parts / "manifold.stl")


def test_flow_through_a_straight_duct_is_meshed_inside_it(template, parts):
    case, budget = template(CAVITY), Cells(quote="budget", count=1500, bound="at_most")
    mesh(
        case, MeshFile(quote="through this duct", unit=1e-3, flow="through"), budget, file=parts / "block.stl"
    )
    assert types(case) == {"inlet": "patch", "outlet": "patch", "walls": "wall"}
    assert PolyMesh.of(case).cell_volumes.sum() == pytest.approx(3e-6, rel=0.06)


@pytest.mark.parametrize("is_named", [True, False])
def test_a_fin_that_is_thinner_than_the_cells_allowed_is_a_doubt(template, tmp_path, is_named):
    rod = revolved([(0, 0), (0, 0.1), (0.2, 0.1)]), revolved([(0.201, 0.1), (0.4, 0.1), (0.4, 0)])
    fin = revolved([(0.2, 0.1), (0.2, 0.2), (0.201, 0.2), (0.201, 0.1)])
    solids = {"rod": np.vstack(rod), "fin": fin} if is_named else {"rod": np.vstack([*rod, fin])}
    file, budget = (
        written(tmp_path / "rod.stl", ascii_stl(**solids)),
        Cells(quote="budget", count=3000, bound="at_most"),
    )
    doubts = [
        each.message for each in mesh(template(STEP), budget, file=file).findings if each.severity == "doubt"
    ]
    assert any(("area of fin" if is_named else "The mesh") in doubt for doubt in doubts)


def test_a_missing_name_is_refused_with_the_meshs_own(template, channel):
    with pytest.raises(RefusedError, match=r"no boundary 'north'.*west.*east"):
        mesh(template(CAVITY), named("north", "inlet"), file=channel)


def test_a_fluent_mesh_and_then_its_poly_mesh_are_taken(template, installation):
    first, second = template(CAVITY), template(CAVITY, "second")
    mesh(first, file=next(installation.tutorials.rglob("elbow.msh*")))
    assert mesh(second, file=first.root).pathway == "external"
    assert PolyMesh.of(second).facts == PolyMesh.of(first).facts
    assert second.get("0/p", "boundaryField/pressure-outlet-7/type") == "fixedValue"


def test_unusable_meshes_are_refused_with_the_cause(template, channel, tmp_path):
    case, content = template(CAVITY), channel.read_bytes()
    with (tmp_path / "huge.msh").open("wb") as sparse:
        sparse.truncate(MAX_BYTES + 1)
    files = {
        "is empty": written(tmp_path / "empty.msh", b"\n"),
        "cut short": written(tmp_path / "short.msh", content[: len(content) // 2]),
        "not a Gmsh or Fluent": written(tmp_path / "script.msh", b"Point(1) = {0, 0, 0};"),
        "larger than": tmp_path / "huge.msh",
        "no volume cells": gmsh_channel(tmp_path, volume=False),
        "not watertight: 3 edges": written(
            tmp_path / "open.stl", binary_stl(np.delete(sphere(1), 700, axis=0))
        ),
        "cut short or damaged": written(tmp_path / "short.stl", binary_stl(sphere(1))[:-30]),
        "no sound triangles": written(tmp_path / "dot.stl", binary_stl(np.tile([1, 2, 3], (4, 3, 1)))),
        "say its unit": written(tmp_path / "large.stl", binary_stl(sphere(100))),
    }
    for cause, file in files.items():
        with pytest.raises(RefusedError, match=cause):
            mesh(case, file=file)


def test_a_surface_reads_the_same_however_it_was_saved(tmp_path):
    text = ascii_stl(ball=sphere(1))
    plain = Triangulation.read(written(tmp_path / "a.stl", text))
    variants = {
        "b.STL": b"\xef\xbb\xbf" + text.upper().replace(b"\n", b"\r\n"),
        "c.stl.gz": gzip.compress(text),
        "d.object.stl": binary_stl(sphere(1)),
        "e.obj": plain.as_obj().encode(),
    }
    for name, content in variants.items():
        surface = Triangulation.read(written(tmp_path / name, content))
        assert not len(surface.open_edges())
        assert np.linalg.norm(surface.areas, axis=1).sum() == pytest.approx(np.pi, rel=0.01)


def test_flow_around_an_stl_sphere_meshes_and_solves(template, tmp_path):
    case, body = template(STEP), Body(quote="sphere", shape="sphere", size=[0.1])
    in_millimetres = written(tmp_path / "ball.stl", binary_stl(sphere(100)))
    budget = Cells(quote="budget", count=6000, bound="at_most")
    velocity = mesh_and_solve(case, body, budget, *FLOW, file=in_millimetres)
    assert len(velocity) <= 6000
    assert find_body(body, PolyMesh.of(case))
    assert velocity[:, 0].min() < 0.03 < 0.1 < velocity[:, 0].max() < 0.13


def test_solids_named_inlet_and_outlet_mean_flow_through(template, tmp_path):
    case = template(CAVITY)
    parts = {"inlet": [(0, 0), (0, 0.1)], "tube": [(0, 0.1), (0.3, 0.1)], "outlet": [(0.3, 0.1), (0.3, 0)]}
    file = written(tmp_path / "duct.stl", ascii_stl(**{name: revolved(own) for name, own in parts.items()}))
    mesh(case, Cells(quote="budget", count=2500, bound="at_most"), file=file)
    assert types(case) == {"inlet": "patch", "tube": "wall", "outlet": "patch"}
    assert PolyMesh.of(case).cell_volumes.sum() == pytest.approx(np.pi * 0.01 * 0.3, rel=0.06)


@pytest.mark.parametrize("elementary", ["0", "1", None])
def test_groups_that_share_an_elementary_tag_stay_apart(template, tmp_path, elementary):
    """As meshio and other exporters write format 2.2. The inlet is in a group of all faces too."""
    corners = [(x, y, z) for z in (0, 1) for x, y in ((0, 0), (2, 0), (2, 1), (0, 1))]
    faces = {"1 4 8 5": 1, "2 3 7 6": 2, "1 2 6 5": 3, "4 3 7 8": 3, "1 2 3 4": 3, "5 6 7 8": 3}
    elements = [*((3, 4, face) for face in faces), *((3, tag, face) for face, tag in faces.items())]
    elements += [(5, tag, "1 2 3 4 5 6 7 8") for tag in (5, 6)]
    tags = "1 {}" if elementary is None else f"2 {{}} {elementary}"
    lines = [
        '$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n4\n2 1 "inlet"\n2 2 "outlet"\n2 3 "walls"',
        '2 4 "all"\n$EndPhysicalNames\n$Nodes\n8',
        *(f"{number} {x} {y} {z}" for number, (x, y, z) in enumerate(corners, 1)),
        f"$EndNodes\n$Elements\n{len(elements)}",
        *(f"{n} {kind} {tags.format(tag)} {nodes}" for n, (kind, tag, nodes) in enumerate(elements, 1)),
        "$EndElements\n",
    ]
    case = template(CAVITY)
    mesh(case, file=written(tmp_path / "box.msh", "\n".join(lines).encode()))
    facts = PolyMesh.of(case).facts
    assert {patch.name: patch.faces for patch in facts.patches} == {"inlet": 1, "outlet": 1, "walls": 4}
    assert (facts.cells, facts.patch("inlet").normal[0]) == (1, pytest.approx(-1))
