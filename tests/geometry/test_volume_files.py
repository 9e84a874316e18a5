import gzip
from itertools import product

import pytest

from foam_agent.errors import RefusedError
from foam_agent.geometry.volume_meshes import read_mesh
from foam_agent.settings import Settings

BOX = """SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, length, 1, 1};
Physical Surface("way in") = {1};
Physical Surface("outlet") = {2};
Physical Surface("walls") = {3:6};
Physical Volume("fluid") = {1};
Mesh.MeshSizeMin = 1;
"""
FLUENT = """(0 "A 5\\" cube :)")
(2 3)
(10 (0 1 8 0 3))
(12 (0 1 1 0 0))
(13 (0 1 6 0 0))
(10 (1 1 8 1 3)(
0 0 0 2 0 0 2 1 0 0 1 0
0 0 1 2 0 1 2 1 1 0 1 1
))
(12 (2 1 1 1 4))
(13 (3 1 1 a 4)(
1 4 8 5 1 0
))
(13 (4 2 2 5 4)(
2 6 7 3 1 0
))
(13 (5 3 6 3 4)(
1 5 6 2 1 0
4 3 7 8 1 0
1 2 3 4 1 0
5 8 7 6 1 0
))
(45 (2 fluid fluid)())
(45 (3 velocity-inlet inlet)())
(45 (4 pressure-outlet outlet)())
(39 (5 wall walls 1)((motion . 0) (material . "steel (mild")))
"""
SETTINGS = """(cad/references ((source "D:\\\\jobs\\\\a (copy).step") (merge? #f)))
(71 ((5 region-1) (labels (10 12))))
(4 (60 0 0 1 2 4 4 4 8 4 4))
"""


def unv(per_metre=1.0):
    """Two hexahedra as Salome writes them: with units, edges, and groups of nodes, edges and cells."""

    def row(*numbers):
        return "".join(f"{number:10d}" for number in numbers) + "\n"

    node = {place: number for number, place in enumerate(product(range(3), range(2), range(2)), 1)}
    ring = ((0, 0), (1, 0), (1, 1), (0, 1))
    ends = [[node[x, y, z] for y, z in ring] for x in range(3)]
    elements = [(11, [1, 2]), (44, ends[0]), (44, ends[2])]
    elements += [
        (44, [ends[x][k - 1], ends[x][k], ends[x + 1][k], ends[x + 1][k - 1]])
        for x in (0, 1)
        for k in range(4)
    ]
    elements += [(115, ends[x] + ends[x + 1]) for x in (0, 1)]
    groups = {"corner": (7, [2]), "rim": (8, [1]), "way in": (8, [2]), "outlet": (8, [3])}
    groups |= {"skin": (8, range(2, 12)), "walls": (8, range(4, 12)), "water": (8, [12, 13])}
    units = "".join(f"{each:25.16E}" for each in (per_metre, 1, 1)) + f"\n{273.15:25.16E}\n"
    sets = {
        164: "         1  SI: Meter (newton)         2\n" + units,
        2411: "".join(
            row(n, 1, 1, 11) + "".join(f"{each:25.16E}" for each in at) + "\n" for at, n in node.items()
        ),
        2412: "".join(
            row(n, kind, 2, 1, 7, len(own)) + row(0, 1, 1) * (kind == 11) + row(*own)
            for n, (kind, own) in enumerate(elements, 1)
        ),
        2467: "".join(
            row(n, 0, 0, 0, 0, 0, 0, len(own))
            + f"{name}\n"
            + "".join(
                row(*(each for tag in own[at : at + 2] for each in (kind, tag, 0, 0)))
                for at in range(0, len(own), 2)
            )
            for n, (name, (kind, own)) in enumerate(groups.items(), 1)
        ),
    }
    return "".join(f"    -1\n{kind:6d}\n{text}    -1\n" for kind, text in sets.items())


@pytest.fixture
def read(tmp_path):
    def read(name, text):
        content = text.encode()
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        mesh = read_mesh(tmp_path / name, tmp_path / "scratch", Settings())
        return {patch.name: round(patch.area, 9) for patch in mesh.facts.patches if patch.faces}

    return read


def test_a_universal_file_keeps_its_groups_of_faces_and_its_unit(read):
    assert read("a.unv", unv()) == {"way_in": 1, "outlet": 1, "walls": 8}
    assert read("b.UNV.gz", "\ufeff" + unv(1000).replace("\n", "\r\n"))["walls"] == 8e-6


def test_a_fluent_mesh_is_read_whatever_else_its_file_holds(read):
    assert read("a.msh", FLUENT + SETTINGS) == {"inlet": 1, "outlet": 1, "walls": 8}


def test_a_gmsh_script_is_meshed_with_the_files_that_it_includes(read, tmp_path):
    (tmp_path / "sizes.geo").write_text("length = 2;")
    script = f'Include "sizes.geo";\n// Merge "old.step";\n{BOX}Mesh 3;\nSave "own.msh";\nExit;'
    assert read("a.geo", script) == {"way_in": 1, "outlet": 1, "walls": 8}
    assert not (tmp_path / "own.msh").exists()


def test_a_flat_script_gets_one_layer(read):
    script = 'SetFactory("OpenCASCADE");\nRectangle(1) = {0, 0, 0, 2, 1};\nPhysical Curve("rim") = {1:4};'
    assert read("a.geo", script) == {"rim": 0.06, "front_and_back": 4}


def test_a_scripts_commands_cannot_write_outside_the_sandbox(read, tmp_path):
    read("a.geo", f'length = 2;\n{BOX}SystemCall "touch {tmp_path}/escaped; true";')
    assert not (tmp_path / "escaped").exists()


def test_a_script_is_not_run_without_a_sandbox(read, no_bubblewrap):
    with pytest.raises(RefusedError, match=r"your \.geo file"):
        read("a.geo", f"length = 2;\n{BOX}")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.geo", BOX, "length"),
        ("a.geo", 'Include "../sizes.geo";', "must lie in its folder"),
        ("a.unv", unv()[:900], "cut short"),
        ("a.msh", FLUENT[:170], "cut short"),
        ("a.msh", FLUENT.replace("(10 (1 ", "(3010 (1 "), "only in ASCII"),
    ],
    ids=["undefined", "outside", "short unv", "short fluent", "binary"],
)
def test_an_unusable_file_is_refused_with_the_cause(read, name, text, cause):
    with pytest.raises(RefusedError, match=cause):
        read(name, text)
