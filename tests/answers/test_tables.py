import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foam_agent.answers.tables import read_history
from foam_agent.checks.subject import CannotTellError
from foam_agent.openfoam.case import Case


@pytest.fixture(scope="module")
def history(installation, tmp_path_factory):
    def read(files, **options):
        case = Case(tmp_path_factory.mktemp("case"), installation)
        for start, text in files.items():
            folder = case.root / "postProcessing" / "f" / start
            folder.mkdir(parents=True)
            (folder / "f.dat").write_text(text)
        return read_history(case, "f", **options)

    return read


def test_a_restart_replaces_what_it_computes_again(history):
    table = history({"0": "# Time a\n1 10\n2 20\n3 30\n4 4", "2": "# Time a\n3 31\n4 41\n"})
    assert (table.header, table.values[:, 0].tolist()) == (("a",), [10, 20, 31, 41])


def test_brackets_belong_to_a_column_s_name(history):
    assert history({"0": "# Time Cd Cd(f) Cl\n1 2 3 4\n"}).header == ("Cd", "Cd(f)", "Cl")


def test_a_patch_has_its_own_rows(history):
    assert history({"0": "1 hot 5\n1 cold -5\n2 hot 6\n"}, patch="cold").values.tolist() == [[-5]]


@pytest.mark.parametrize("files", [{}, {"0": "# Time a\n"}, {"0": "1 N/A\n"}, {"0": "1 2\n2 3 4\n"}])
def test_what_is_no_table_is_not_read(history, files):
    with pytest.raises(CannotTellError, match="'f' wrote no"):
        history(files)


@given(st.lists(st.tuples(*[st.floats(allow_nan=False)] * 3), min_size=1, max_size=5))
def test_vectors_come_back_as_written(history, vectors):
    text = "".join(f"{time}\t({x!r} {y!r} {z!r})\n" for time, (x, y, z) in enumerate(vectors))
    assert np.array_equal(history({"0": text}).values, vectors)
