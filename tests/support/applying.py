"""Short ways to state requirements, apply them to a template and read the outcome."""

from foam_agent.build.tutorial import Baseline, apply_requirements
from foam_agent.execution.local import execute
from foam_agent.execution.preparation import ensure_mesh
from foam_agent.openfoam import values
from foam_agent.openfoam.case import CONTROL_DICT, time_folders
from foam_agent.openfoam.changes import Edit, apply_changes
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.problem import requirements

CAVITY = "incompressible/icoFoam/cavity/cavity"
STEP = "incompressible/simpleFoam/pitzDaily"
DAM = "multiphase/interFoam/laminar/damBreak/damBreak"
SHOCK_TUBE = "compressible/rhoCentralFoam/shockTube"
OBLIQUE_SHOCK = "compressible/rhoCentralFoam/obliqueShock"
CONVECTION = "heatTransfer/buoyantBoussinesqPimpleFoam/BenardCells"
HEATED_BOX = "heatTransfer/buoyantSimpleFoam/buoyantCavity"
FLAME = "combustion/reactingFoam/laminar/counterFlowFlame2D"
PLATE = "stressAnalysis/solidDisplacementFoam/plateHole"
BUBBLES = "multiphase/twoPhaseEulerFoam/laminar/bubbleColumn"
CYLINDER = "incompressible/nonNewtonianIcoFoam/offsetCylinder"

INLET, OUTLET, LID = ({"role": role} for role in ("inlet", "outlet", "moving_wall"))


def on(boundary, field, *value, **more):
    return requirements.BoundaryValue(
        quote=f"{field} {value}", boundary=boundary, field=field, value=value, **more
    )


def condition(boundary, field, kind):
    return requirements.BoundaryCondition(quote=kind, boundary=boundary, field=field, condition=kind)


def initial(field, *value, **more):
    return requirements.InitialValue(quote=f"{field} {value}", field=field, value=value, **more)


def material(name, *value, **more):
    return requirements.MaterialProperty(quote=f"{name} {value}", name=name, value=value, **more)


def fluid(name, **more):
    return requirements.Fluid(quote=name, name=name, **more)


def flow_number(name, value, **more):
    return requirements.FlowNumber(quote=f"{name} {value}", name=name, value=value, **more)


def time(setting, value):
    return requirements.TimeControl(quote=f"{setting} {value}", setting=setting, value=value)


def named(file, entry, value):
    return requirements.NamedEntry(quote=f"{entry} {value}", file=file, entry=entry, value=value)


def edit(case, file, entry, value):
    apply_changes(case, [Edit(file=file, entry=entry, value=value, reason="set-up")])


def applied(case, *stated, blocks=None):
    """Mesh the case, with these entries of blockMeshDict changed, and apply. Twice must equal once."""
    before = Baseline.of(case)
    for entry, value in (blocks or {}).items():
        edit(case, "system/blockMeshDict", entry, value)
    assert not ensure_mesh(case, 120).exit_code
    changes = apply_requirements(case, stated, before=before)
    assert apply_requirements(case, stated, before=before) == []
    return changes


def held(case, field, patch, key="value"):
    found = Field.read(case, case.path(f"0/{field}")).condition(PolyMesh.of(case).facts.patch(patch))[key]
    return found if key == "type" else values.numbers(found)


def start(case, field):
    return values.numbers(case.get(f"0/{field}", "internalField"))


def control(case, key):
    return case.number(CONTROL_DICT, key)


def solve(case):
    execution = execute(case, ("initialise", "solve"), time_limit=120)
    assert execution.exit_code == 0, (case.root / execution.steps[-1].log).read_text()[-1500:]


def one_step(case):
    """Have the solver read the case and write one step, whose field reader is returned."""
    edit(case, CONTROL_DICT, "stopAt", "writeNow")
    solve(case)
    return latest(case)


def latest(case):
    *_, folder = time_folders(case.root).values()
    return lambda name: Field.read(case, folder / name)
