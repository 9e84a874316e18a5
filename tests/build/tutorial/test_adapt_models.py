import pytest

from foam_agent.build.tutorial.models import adapt_models
from foam_agent.execution.local import execute
from foam_agent.openfoam.case import CONTROL_DICT
from foam_agent.openfoam.changes import Edit, apply_changes
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.inputs import is_steady
from foam_agent.openfoam.physics import turbulence, viscosity_models
from foam_agent.problem.requirements import CaseKind, FlowNumber, MaterialProperty, Model

CAVITY = "incompressible/icoFoam/cavity/cavity"
RAS_CAVITY = "incompressible/pisoFoam/RAS/cavity"
STEP = "incompressible/simpleFoam/pitzDaily"
SHOCK = "compressible/rhoCentralFoam/obliqueShock"
FLAME = "combustion/reactingFoam/laminar/counterFlowFlame2D"
DAM = "multiphase/interFoam/laminar/damBreak/damBreak"
CYLINDER = "incompressible/nonNewtonianIcoFoam/offsetCylinder"
ROOM = "heatTransfer/buoyantBoussinesqSimpleFoam/hotRoom"


def asking(words):
    pairs = (word.split("=") for word in words.split())
    return [Model(quote=name, aspect=aspect, name=name) for aspect, name in pairs]


def take_a_step(case):
    apply_changes(case, [Edit(file=CONTROL_DICT, entry="stopAt", value="writeNow", reason="")])
    execution = execute(case, ("mesh", "initialise", "solve"), time_limit=120)
    log = (case.root / execution.steps[-1].log).read_text()
    assert execution.exit_code == 0, log.partition("FATAL")[2][:500] or log[-500:]
    assert execution.steps[-1].application == case.solver
    return log


@pytest.mark.parametrize(
    ("tutorial", "words", "solver", "shown"),
    [
        (STEP, "turbulence=kOmegaSST", "simpleFoam", "Solving for omega"),
        (STEP, "turbulence=SpalartAllmaras", "simpleFoam", "Solving for nuTilda"),
        (STEP, "turbulence=LRR", "simpleFoam", "Solving for Rxx"),
        (STEP, "turbulence=laminar", "simpleFoam", "Stokes"),
        (STEP, "time=transient", "pimpleFoam", "Solving for epsilon"),
        (STEP, "turbulence=WALE", "pimpleFoam", "WALE"),
        (CAVITY, "turbulence=SpalartAllmaras", "pisoFoam", "Solving for nuTilda"),
        (CAVITY, "turbulence=dynamicKEqn", "pisoFoam", "Solving for k"),
        (CAVITY, "turbulence=kOmegaSSTLM", "pisoFoam", "Solving for gammaInt"),
        (CAVITY, "turbulence=kEpsilon time=steady", "simpleFoam", "Solving for epsilon"),
        (CAVITY, "algorithm=PIMPLE", "pimpleFoam", "PIMPLE"),
        (CAVITY, "viscosity=BirdCarreau", "pisoFoam", "BirdCarreau"),
        (RAS_CAVITY, "turbulence=SpalartAllmarasIDDES", "pisoFoam", "Solving for nuTilda"),
        (RAS_CAVITY, "solver=icoFoam", "icoFoam", "Solving for p"),
        (SHOCK, "turbulence=kEpsilon", "rhoCentralFoam", "Solving for epsilon"),
        (SHOCK, "solver=rhoPimpleFoam", "rhoPimpleFoam", "Solving for p"),
        (FLAME, "turbulence=SpalartAllmaras", "reactingFoam", "Solving for nuTilda"),
        (DAM, "turbulence=kOmegaSST", "interFoam", "Solving for omega"),
        (DAM, "solver=interIsoFoam", "interIsoFoam", "isoAdvection"),
        (CYLINDER, "solver=pimpleFoam turbulence=SpalartAllmaras", "pimpleFoam", "Solving for nuTilda"),
        (
            CYLINDER,
            "viscosity=generalisedNewtonian viscosity=CrossPowerLaw",
            "pisoFoam",
            "generalizedNewtonian",
        ),
        (ROOM, "time=transient", "buoyantBoussinesqPimpleFoam", "Solving for T"),
    ],
)
def test_the_adapted_case_solves_the_new_equations(template, knowledge, tutorial, words, solver, shown):
    case = template(tutorial)
    assert adapt_models(case, asking(words), knowledge)
    assert case.solver == solver
    assert adapt_models(case, asking(words), knowledge) == []
    assert shown in take_a_step(case)


@pytest.mark.parametrize(
    "words",
    [
        "solver=simpleFoam turbulence=RAS turbulence=k-epsilon",
        "time=steady algorithm=SIMPLE viscosity=Newtonian",
        "turbulence=turbulent",
        "turbulence=noSuchModel",
        "solver=interFoam",
        "solver=rhoSimpleFoam",
    ],
)
def test_what_fits_or_cannot_be_done_changes_nothing(template, knowledge, words):
    assert adapt_models(template(STEP), asking(words), knowledge) == []


def test_omega_follows_from_the_templates_own_turbulence(template, knowledge):
    case = template(STEP)
    k, epsilon = (case.number(f"0/{name}", "internalField") for name in ("k", "epsilon"))
    changes = adapt_models(case, asking("turbulence=kOmega"), knowledge)
    assert turbulence(case).name == "kOmega" and is_steady(case)
    assert case.number("0/omega", "internalField") == pytest.approx(epsilon / (0.09 * k), rel=1e-3)
    assert case.get("0/omega", "boundaryField/upperWall/type") == "omegaWallFunction"
    assert all(change.reason.is_assumed for change in changes if change.file == "0/omega")


def test_both_forms_of_the_cross_law_give_the_same_flow(template, knowledge):
    time_constant = MaterialProperty(quote="m = 0.2", name="m", value=[0.2])
    flows = []
    for name, words in (("own", ""), ("wrapped", "viscosity=generalizedNewtonian viscosity=Newtonian")):
        case = template(CAVITY, name)
        adapt_models(case, [*asking(f"{words} viscosity=CrossPowerLaw"), time_constant], knowledge)
        assert execute(case, ("mesh", "initialise", "solve"), time_limit=120).exit_code == 0
        flows.append(Field.read(case, case.root / "0.5/U").internal)
    assert abs(flows[0] - flows[1]).max() < 1e-3


def test_stated_coefficients_enter_the_viscosity_law(template, knowledge):
    case = template(CAVITY)
    index = MaterialProperty(quote="n = 0.7", name="n", value=[0.7])
    adapt_models(case, [*asking("viscosity=powerLaw"), index], knowledge)
    assert "powerLaw" in viscosity_models(case)
    assert case.number("constant/transportProperties", "powerLawCoeffs/n") == 0.7


@pytest.mark.parametrize(("words", "law"), [("cylinder", "Newtonian"), ("shear-thinning", "CrossPowerLaw")])
def test_a_reynolds_number_means_a_newtonian_fluid_unless_the_words_say_otherwise(
    template, knowledge, words, law
):
    case = template(CYLINDER)
    stated = [FlowNumber(quote="Re 40", name="Re", value=40), CaseKind(quote=words, terms=[words])]
    adapt_models(case, stated, knowledge)
    assert case.get("constant/transportProperties", "transportModel") == law
