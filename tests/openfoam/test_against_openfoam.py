"""OpenFOAM's own programs are the oracle."""

import random
import re

import numpy as np
import pytest

from foam_agent.errors import RefusedError
from foam_agent.openfoam import values
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Edit, NewFile, apply_changes
from foam_agent.openfoam.dictionary import EntryError
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.mesh import PolyMesh

CAVITY = "incompressible/icoFoam/cavity/cavity"


def oracle(case, file, entry):
    read = case.installation.run(
        "foamDictionary", "-precision", "17", "-entry", entry, "-value", file, cwd=case.root
    )
    assert read.returncode == 0, read.stdout
    return read.stdout.strip()


def test_values_agree_with_foam_dictionary(installation):
    chance, compared = random.Random(1), 0
    for path in chance.sample(sorted(installation.tutorials.rglob("system/fvSolution")), 25):
        case = Case(path.parent.parent, installation)
        solvers = case.tree("system/fvSolution").get("solvers", {})
        for name in [name for name in solvers if name.isalnum() and "tolerance" in solvers[name]][-2:]:
            entry = f"solvers/{name}/tolerance"
            assert case.number("system/fvSolution", entry) == float(
                oracle(case, "system/fvSolution", entry)
            ), path
            compared += 1
    assert compared > 20


def test_openfoam_reads_our_edits(copy_tutorial):
    case = copy_tutorial(CAVITY)
    edits = [
        ("0/U", "boundaryField/movingWall/value", "uniform (2.5 0 0)"),
        ("system/fvSolution", "new/inner/x", "7"),
    ]
    apply_changes(
        case, [Edit(file=file, entry=entry, value=value, reason="") for file, entry, value in edits]
    )
    for file, entry, value in edits:
        assert values.numbers(oracle(case, file, entry)) == values.numbers(value)


def test_changes_apply_together_or_not_at_all(copy_tutorial):
    case = copy_tutorial(CAVITY)
    good = Edit(file="system/controlDict", entry="endTime", value="9", reason="")
    with pytest.raises(EntryError):
        apply_changes(case, [good, Edit(file="system/absent", entry="a", value="1", reason="")])
    with pytest.raises(RefusedError):
        apply_changes(case, [good, NewFile(file="../outside", text="", reason="")])
    assert case.number("system/controlDict", "endTime") == 0.5


def test_a_file_that_includes_itself_is_refused(copy_tutorial):
    case = copy_tutorial(CAVITY)
    case.path("system/loop").write_text('#include "loop"\n')
    with pytest.raises(RefusedError, match="nested"):
        case.tree("system/loop")


@pytest.mark.parametrize(("form", "compression"), [("ascii", "off"), ("ascii", "on"), ("binary", "off")])
def test_mesh_and_fields_read_the_same_in_every_format(copy_tutorial, form, compression, monkeypatch):
    monkeypatch.setattr("foam_agent.openfoam.mesh._FACES_AT_ONCE", 700)
    case = copy_tutorial(CAVITY)
    settings = {"writeFormat": form, "writeCompression": compression, "endTime": "0.1"}
    apply_changes(
        case, [Edit(file="system/controlDict", entry=key, value=settings[key], reason="") for key in settings]
    )
    for application in ("blockMesh", "icoFoam"):
        case.installation.run(application, cwd=case.root)
    case.installation.run("postProcess", "-func", "writeCellCentres", "-latestTime", cwd=case.root)
    report = case.installation.run("checkMesh", "-constant", cwd=case.root).stdout

    mesh = PolyMesh.of(case)
    assert mesh.facts.cells == int(re.search(r"cells:\s*(\d+)", report)[1])
    assert mesh.cell_volumes.sum() == pytest.approx(float(re.search(r"Total volume = (\S+)\.", report)[1]))
    assert mesh.facts.solved_axes == (0, 1)
    assert mesh.facts.patch("movingWall").normal == pytest.approx((0, 1, 0))
    assert np.allclose(Field.read(case, case.path("0.1/C")).internal, mesh.cell_centres)
    velocity = Field.read(case, case.path("0.1/U"))
    assert velocity.array(velocity.condition(mesh.facts.patch("movingWall"))["value"]).tolist() == [[1, 0, 0]]
