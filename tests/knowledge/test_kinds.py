import pytest
from hypothesis import given
from hypothesis import strategies as st

from foam_agent.knowledge.kinds import unsupported_terms
from foam_agent.knowledge.vocabulary import split, terms

CAVITY = "incompressible/icoFoam/cavity/cavity"
STEP = "incompressible/simpleFoam/pitzDaily"
CYLINDER = "incompressible/nonNewtonianIcoFoam/offsetCylinder"
HEATED = "heatTransfer/buoyantSimpleFoam/buoyantCavity"
LAYER = "heatTransfer/buoyantBoussinesqPimpleFoam/BenardCells"


@pytest.mark.parametrize(
    ("path", "words"),
    [
        (CAVITY, ["classic lid-driven cavity flow", "square", "two-dimensional"]),
        (CAVITY, ["Lid", "driven", "cavity", "without obstacle"]),
        (STEP, ["pitzdaily", "backward", "facing", "step"]),
        (CYLINDER, ["offsetcylinder", "flow past a circular cylinder"]),
        (HEATED, ["natural convection", "tall differentially heated cavity", "buoyantCavity"]),
        (LAYER, ["Bernard Cell", "Rayleigh-Bénard convection"]),
        ("compressible/rhoCentralFoam/forwardStep", ["supersonic", "forward-facing step"]),
    ],
)
def test_true_descriptions_are_borne_out(knowledge, path, words):
    assert unsupported_terms(words, knowledge.tutorial(path)) == []


@pytest.mark.parametrize(
    ("path", "wrong"),
    [
        (CAVITY, "rotating propeller"),
        (CAVITY, "heated cavity"),
        (CAVITY, "cavitation"),
        (CAVITY, "compressible"),
        (CAVITY, "double lid-driven"),
        (CAVITY, "방"),
        (STEP, "forward-facing step"),
        (CYLINDER, "square cylinder"),
        (CYLINDER, "rotating cylinder"),
        (HEATED, "lid-driven cavity"),
        (HEATED, "radiation"),
        ("multiphase/interFoam/laminar/damBreakWithObstacle", "no obstacle"),
    ],
)
def test_what_the_tutorial_lacks_is_not_confirmed(knowledge, path, wrong):
    assert unsupported_terms(["flow", wrong], knowledge.tutorial(path)) == [wrong]


def test_names_split_into_words():
    assert split("NACA0012_wing2D Bénard") == ["naca", "0012", "wing", "2d", "benard"]


@given(st.text(max_size=60))
def test_terms_ignore_the_space_around_a_text(text):
    assert terms(f" {text}\r\n") == terms(text)
