import pytest

from foam_agent.execution.preparation import ensure_mesh
from foam_agent.knowledge.template import materialise
from foam_agent.openfoam.case import Case
from foam_agent.problem.ledger import Ledger
from foam_agent.reading.changes.of_case import read_change, unread
from foam_agent.studies.precedence import merge
from support.running import CAVITY


@pytest.fixture(scope="module")
def cavity(installation, tmp_path_factory):
    case = Case(tmp_path_factory.mktemp("earlier") / "case", installation)
    materialise(CAVITY, case)
    ensure_mesh(case, 60)
    return case


def read(words, case, older=()):
    return read_change(words, case, None, older)


@pytest.mark.parametrize(
    ("earlier", "later", "gone"),
    [
        ("Re = 100", "now at 2 m/s", {"flow_number"}),
        ("Re = 100, lid at 1 m/s", "nu = 0.5", {"flow_number"}),
        ("lid at 1 m/s, nu = 0.01", "same but Re 400", {"material_property"}),
        ("water, lid at 1 m/s", "Re 400", {"boundary_value"}),
        ("nu = 0.01", "use water", {"material_property"}),
        ("the top wall moves at 1 m/s", "lid speed = 3 m/s", {"boundary_value"}),
        ("20 x 20 cells, run until 1 s", "900 cells", {"cells"}),
        ("laminar", "use k-omega SST", {"model"}),
        ("time step 0.1 s", "run until 0.05 s", {"time_control"}),
        ("Re = 100, lid at 1 m/s", "run until 5 s", set()),
    ],
)
def test_the_newer_statement_wins_in_any_form(cavity, earlier, later, gone):
    older, change = read(earlier, cavity).requirements, read(later, cavity)
    newer, merged = change.requirements, merge(cavity, older, Ledger(), change)
    assert not unread([*older, *newer])
    assert {each.requirement.kind for each in merged.superseded} == gone
    assert merged.requirements == [*(each for each in older if each.kind not in gone), *newer]


@pytest.mark.parametrize(
    ("words", "value"),
    [
        ("twice as fast", [2, 0, 0]),
        ("Now make it 20% slower.", [0.8, 0, 0]),
        ("half the viscosity", [0.005]),
        ("increase Re by a factor of 3", 30),
        ("run twice as long", 1),
    ],
)
def test_a_relative_change_refers_to_the_case(cavity, words, value):
    (found,) = read(words, cavity).requirements
    assert found.value == pytest.approx(value)


@pytest.mark.parametrize(
    ("words", "factor"),
    [("double the mesh resolution", 2), ("4 times as many cells", 2), ("coarser mesh", 0.5)],
)
def test_a_relative_mesh_is_a_factor_on_each_direction(cavity, words, factor):
    assert read(words, cavity).refinement == pytest.approx(factor)


@pytest.mark.parametrize("words", ["not twice as fast", "twice as long", "double the inlet velocity"])
def test_an_unclear_relative_change_is_left_unread(cavity, words):
    found = read(words, cavity).requirements
    assert unread(found) == list(found) != []
