"""The channel of `support.channel`, as the Foundation's releases would have it."""

from foam_agent.openfoam.changes import Edit, apply_changes
from support.channel import field, fixed_at, write


def edit(case, file, **entries):
    apply_changes(
        case, [Edit(file=file, entry=key, value=value, reason="Test") for key, value in entries.items()]
    )


def for_release_10(case):
    viscosity = case.get("constant/transportProperties", "nu")
    turbulence = case.text("constant/turbulenceProperties").partition("}")[2]
    turbulence = turbulence.replace("RASModel", "turbulence on; model")
    for name in ("transportProperties", "turbulenceProperties"):
        case.path(f"constant/{name}").unlink()
    write(case, "constant/physicalProperties", f"viscosityModel constant;\nnu {viscosity};")
    write(case, "constant/momentumTransport", turbulence)
    return case


def for_release_13(case):
    edit(for_release_10(case), "system/controlDict", application=None, solver="incompressibleFluid")
    edit(case, "0/U", dimensions="[velocity]")
    return case


def column_of_water(case):
    """In release 13: the channel's first quarter is full, and its roof is open."""
    for file in ("constant/physicalProperties", "0/p"):
        case.path(file).unlink()
    edit(case, "system/controlDict", solver="incompressibleVoF", endTime="0.1", deltaT="0.005")
    edit(case, "system/controlDict", writeInterval="20", maxCo="1", maxAlphaCo="1")
    write(case, "constant/phaseProperties", "phases (water air);\nsigma 0.07;")
    write(case, "constant/physicalProperties.water", "viscosityModel constant;\nnu 1e-6 [m^2/s];\nrho 998;")
    write(case, "constant/physicalProperties.air", "viscosityModel constant;\nnu 1.5e-5;\nrho 1.2;")
    gravity = "dimensions [acceleration];\nvalue (0 -9.81 0);"
    write(case, "constant/g", gravity, "uniformDimensionedVectorField")
    zone = "column { type box; box (0 0 -1) (0.5 0.1 1); values { alpha.water 1; } }"
    write(case, "system/setFieldsDict", f"defaultValues {{ alpha.water 0; }}\nzones {{ {zone} }}")
    schemes = {
        "ddtSchemes/default": "Euler",
        "divSchemes/div(phi,alpha)": "Gauss interfaceCompression vanLeer 1",
    }
    edit(case, "system/fvSchemes", **schemes)
    edit(case, "system/fvSolution", SIMPLE=None, relaxationFactors=None)
    solution = {"PIMPLE": "{ nCorrectors 3; momentumPredictor no; }", "solvers/alpha.water/nSubCycles": "2"}
    edit(case, "system/fvSolution", **solution)
    wall, flux, free = "type noSlip;", "type fixedFluxPressure; value uniform 0;", "type zeroGradient;"
    opening = "type pressureInletOutletVelocity; value uniform (0 0 0);"
    field(case, "U", "0 1 -1 0", "(0 0 0)", wall, wall, wall, opening)
    field(case, "p_rgh", "1 -1 -2 0", 0, flux, flux, flux, fixed_at(0))
    field(case, "alpha.water", "0 0 0 0", 0, free, free, free)
    return case
