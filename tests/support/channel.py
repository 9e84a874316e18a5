"""A small, sound 2D channel, as a user would write it, for tests to put one fault into."""

from foam_agent.openfoam.case import Case
from foam_agent.openfoam.changes import header
from support.faults import SOLUTION, replace

DEPTH = 0.02
STALLED = replace(SOLUTION, "tolerance 1e-12", "tolerance 5e-3")
"""Linear solvers that stop so early that the residuals level off."""
FREE = "type zeroGradient;"


def fixed_at(value):
    return f"type fixedValue; value uniform {value};"


def write(case, file, text, foam_class="dictionary"):
    path = case.root / file
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{header(path.name, foam_class)}\n{text}\n")


def field(case, name, dimensions, inside, inlet, outlet, floor, roof=None):
    patches = {"inlet": inlet, "outlet": outlet, "floor": floor, "roof": roof or floor, "ends": "type empty;"}
    conditions = "\n".join(f"{patch} {{ {entries} }}" for patch, entries in patches.items())
    text = f"dimensions [{dimensions} 0 0 0];\ninternalField uniform {inside};\n"
    text += f"boundaryField\n{{\n{conditions}\n}}"
    write(case, f"0/{name}", text, "volVectorField" if name == "U" else "volScalarField")


def channel(root, installation, speed=0.1, nu=4e-4, across=10, grading=1):
    """2 m long, 0.2 m high and laminar."""
    case = Case(root, installation)
    corners = " ".join(f"({x} {y} {z})" for z in (0, DEPTH) for x, y in ((0, 0), (2, 0), (2, 0.2), (0, 0.2)))
    sides = {
        "inlet": ("patch", "(0 3 7 4)"),
        "outlet": ("patch", "(1 5 6 2)"),
        "floor": ("wall", "(0 4 5 1)"),
        "roof": ("wall", "(3 2 6 7)"),
        "ends": ("empty", "(0 1 2 3) (4 7 6 5)"),
    }
    boundary = "\n".join(
        f"{name} {{ type {kind}; faces ({faces}); }}" for name, (kind, faces) in sides.items()
    )
    spacing = f"((1 1 {grading}) (1 1 {1 / grading}))"
    block = f"hex (0 1 2 3 4 5 6 7) (16 {across} 1) simpleGrading (1 {spacing} 1)"
    write(
        case,
        "system/blockMeshDict",
        f"scale 1;\nvertices ({corners});\nblocks ({block});\nboundary ({boundary});",
    )
    write(
        case,
        "system/controlDict",
        "application simpleFoam;\nstartFrom startTime;\nstartTime 0;\nstopAt endTime;\nendTime "
        "1500;\ndeltaT 1;\nwriteControl timeStep;\nwriteInterval 1500;\nwritePrecision 9;",
    )
    write(
        case,
        "system/fvSchemes",
        "ddtSchemes { default steadyState; }\ngradSchemes { default Gauss linear; }\n"
        'divSchemes { default Gauss linear; "div\\(phi,.*" bounded Gauss upwind; }\n'
        "laplacianSchemes { default Gauss linear orthogonal; }\ninterpolationSchemes { default linear; }\n"
        "snGradSchemes { default orthogonal; }\nwallDist { method meshWave; }",
    )
    write(
        case,
        "system/fvSolution",
        'solvers { ".*" { solver PBiCGStab; preconditioner DILU; tolerance 1e-12; relTol 0.05; }\n'
        '"p.*" { solver PCG; preconditioner DIC; tolerance 1e-12; relTol 0.01; } }\n'
        'SIMPLE { residualControl { ".*" 1e-4; } }\n'
        'relaxationFactors { fields { "p.*" 0.3; } equations { ".*" 0.7; } }',
    )
    write(case, "constant/transportProperties", f"transportModel Newtonian;\nnu {nu};")
    write(case, "constant/turbulenceProperties", "simulationType laminar;")
    field(case, "U", "0 1 -1 0", f"({speed} 0 0)", fixed_at(f"({speed} 0 0)"), FREE, "type noSlip;")
    field(case, "p", "0 2 -2 0", 0, FREE, fixed_at(0), FREE)
    return case


def turbulent(root, installation, model="kEpsilon", **mesh):
    case = channel(root, installation, speed=10, nu=1.5e-5, **mesh)
    write(case, "constant/turbulenceProperties", f"simulationType RAS;\nRAS {{ RASModel {model}; }}")
    for name, dimensions, value, wall in (
        ("k", "0 2 -2 0", 0.4, "kqRWallFunction"),
        ("epsilon", "0 2 -3 0", 3, "epsilonWallFunction"),
        ("omega", "0 0 -1 0", 80, "omegaWallFunction"),
    ):
        field(case, name, dimensions, value, fixed_at(value), FREE, f"type {wall}; value uniform {value};")
    computed = "type calculated; value uniform 0;"
    field(case, "nut", "0 2 -1 0", 0, computed, computed, "type nutkWallFunction; value uniform 0;")
    return case


def heated(root, installation, flux=50):
    """Air, with a heat flux through the floor."""
    case = channel(root, installation)
    case.path("constant/transportProperties").unlink()
    control = case.path("system/controlDict")
    control.write_text(control.read_text().replace("simpleFoam", "buoyantSimpleFoam"))
    write(case, "constant/g", "dimensions [0 1 -2 0 0 0 0];\nvalue (0 0 0);", "uniformDimensionedVectorField")
    write(
        case,
        "constant/thermophysicalProperties",
        "thermoType { type heRhoThermo; mixture pureMixture; transport const; thermo hConst;\n"
        "equationOfState perfectGas; specie specie; energy sensibleEnthalpy; }\n"
        "mixture { specie { molWeight 29; } thermodynamics { Cp 1000; Hf 0; }\n"
        "transport { mu 4e-4; Pr 0.7; } }",
    )
    computed, floating = (f"type {kind}; value uniform 1e5;" for kind in ("calculated", "fixedFluxPressure"))
    field(case, "p", "1 -1 -2 0", 1e5, computed, computed, computed)
    field(case, "p_rgh", "1 -1 -2 0", 1e5, floating, fixed_at(1e5), floating)
    heater = f"type externalWallHeatFluxTemperature; mode flux; q {flux};"
    heater += " kappaMethod fluidThermo; value uniform 300;"
    field(case, "T", "0 0 0 1", 300, fixed_at(300), FREE, heater, FREE)
    return case


def solve(case, *faults):
    for fault in faults:
        fault(case)
    for program in ("blockMesh", case.solver):
        done = case.installation.run(program, cwd=case.root)
        assert done.returncode == 0, done.stdout[-2000:]
        case.path(f"log.{program}").write_text(done.stdout)
    return case
