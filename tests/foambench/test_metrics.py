import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from foam_agent.errors import RefusedError
from foam_agent.foambench import metrics
from foam_agent.foambench.dataset import read_dataset
from foam_agent.foambench.references import solved_reference
from foam_agent.openfoam.case import Case

SUITE = Path(__file__).parents[2] / "benchmarks" / "suite.json"


@pytest.fixture(scope="module")
def solve(installation, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (task,) = read_dataset(SUITE, ["box/1"])

    def solved(old="", new=""):
        files = {file: text.replace(old, new) for file, text in task.reference.items()}
        return solved_reference(files, installation, home, 60)

    solved.files = task.reference
    return solved


def test_a_reference_scores_one_against_itself(solve, installation):
    case = Case(solve().case, installation)
    assert metrics.solver_ended(case)
    assert metrics.structure_score(case, solve.files) == metrics.file_score(case, solve.files) == 1
    assert metrics.field_errors(case.root, case.root) == {"U": 0, "p": 0}


def test_a_reference_is_solved_once(solve):
    log = solve().case / "log.icoFoam"
    written = log.stat().st_mtime_ns
    assert (solve().case / "log.icoFoam").stat().st_mtime_ns == written


def test_a_reference_that_cannot_run_says_so(solve):
    assert "did not reach End" in solve("noSlip", "noSuchCondition").problem


def test_a_reversed_lid_disagrees_and_a_finer_mesh_agrees(solve):
    reference = solve().case
    assert metrics.field_errors(solve("(0.5 0 0)", "(-0.5 0 0)").case, reference)["U"] > 3
    assert 0 < metrics.field_errors(solve("(24 24 1)", "(30 30 1)").case, reference)["U"] < 0.1


texts = st.lists(st.sampled_from(["a", "B", "1e-5", "nu;", "\n"]), min_size=1).map(
    lambda words: " ".join(["x", *words])
)


@given(texts, texts)
def test_rouge_agrees_with_the_usual_package(first, second):
    expected = RougeScorer(["rougeL"]).score(first, second)["rougeL"].fmeasure
    assert metrics.rouge_l(first, second) == pytest.approx(expected)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_data_set_saved_on_windows_reads_the_same(encoding, tmp_path):
    (copy := tmp_path / "set.json").write_text(SUITE.read_text(), encoding=encoding, newline="\r\n")
    assert read_dataset(copy, ["BOX"]) == read_dataset(SUITE, ["box/*"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ([], "not a FoamBench data set"),
        ({"a": {}}, "has no usr_requirement"),
        ({"a": {"usr_requirement": "x", "../out": ""}}, "cannot be a path"),
        ({"a": {"usr_requirement": 1}}, "is not text"),
    ],
)
def test_a_bad_data_set_is_refused(content, cause, tmp_path):
    (path := tmp_path / "set.json").write_text(json.dumps(content))
    with pytest.raises(RefusedError, match=cause):
        read_dataset(path)
