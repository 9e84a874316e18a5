"""Input past a stated limit is refused before it is held in memory."""

import gzip
import os
import tracemalloc
from contextlib import contextmanager

import pytest

from foam_agent.errors import FoamAgentError
from foam_agent.execution.preparation import ensure_mesh
from foam_agent.geometry.mesh_files import MAX_BYTES
from foam_agent.geometry.surface_files import MAX_TRIANGLES, Triangulation
from foam_agent.meshing.external import mesh_format
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import Edit, apply_changes
from foam_agent.openfoam.dictionary import MAX_DICTIONARY_BYTES, Dictionary
from foam_agent.openfoam.syntax import MAX_WORDS
from foam_agent.reading.rules.tokens import MAX_SENTENCE_WORDS, sentences
from foam_agent.runs.request import read_request


@contextmanager
def refused_in_little_memory(cause):
    tracemalloc.start()
    try:
        with pytest.raises(FoamAgentError, match=cause):
            yield
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def sparse(path, size, head=b""):
    path.write_bytes(head)
    os.truncate(path, size)
    return path


@pytest.mark.parametrize(
    ("read", "size"),
    [(read_request, 10**10), (Dictionary.read, MAX_DICTIONARY_BYTES), (mesh_format, MAX_BYTES)],
)
def test_a_huge_file(read, size, tmp_path):
    with refused_in_little_memory("than the limit"):
        read(sparse(tmp_path / "huge", size + 1))


def test_a_small_file_that_unpacks_to_a_huge_one(tmp_path):
    (packed := tmp_path / "U.gz").write_bytes(gzip.compress(bytes(MAX_DICTIONARY_BYTES // 1000)) * 1001)
    with refused_in_little_memory("than the limit"):
        Dictionary.read(packed)


def test_a_huge_file_in_a_mesh_folder(tmp_path):
    for name in ("points", "faces", "owner", "neighbour", "boundary"):
        sparse(tmp_path / name, MAX_BYTES + 1 if name == "faces" else 1)
    with refused_in_little_memory("faces .* than the limit"):
        mesh_format(tmp_path)


def test_a_surface_of_too_many_triangles(tmp_path):
    count = MAX_TRIANGLES + 1
    surface = sparse(tmp_path / "body.stl", 84 + 50 * count, bytes(80) + count.to_bytes(4, "little"))
    with refused_in_little_memory("triangles"):
        Triangulation.read(surface)


def test_a_dictionary_of_too_many_words():
    with pytest.raises(FoamAgentError, match="words outside lists"):
        Dictionary.parse("a" + " 1" * MAX_WORDS + ";")


def chain(link, length):
    return "a0 { x 1; }" + "".join(f"a{step + 1} {link.replace('@', f'$a{step}')}" for step in range(length))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a " + "(" * 10**6, "nested more than"),
        (chain("{ x @; y @; }", 40), "expand past"),
        (chain("{ x " * 90 + "@;" + "}" * 90, 30), "too deep"),
    ],
    ids=["brackets", "doubling macros", "nesting macros"],
)
def test_a_dictionary_that_nests_or_grows_without_end(text, cause, tmp_path, installation):
    (tmp_path / "dict").write_text(text)
    with refused_in_little_memory(cause):
        Case(tmp_path, installation).tree("dict")


def test_blocks_of_too_many_cells_never_reach_the_mesher(template):
    case = template("incompressible/icoFoam/cavity/cavity")
    many = Edit(file="system/blockMeshDict", entry="blocks/0/cells", value="(400 400 400)", reason="")
    apply_changes(case, [many])
    with pytest.raises(FoamAgentError, match="64,000,000 cells"):
        ensure_mesh(case, time_limit=1)
    assert not case.has("log.blockMesh")


def test_a_sentence_without_end():
    with pytest.raises(FoamAgentError, match="one sentence"):
        sentences(*["not " * (MAX_SENTENCE_WORDS + 1)] * 2, {})
