"""The material and the fields of a flow at constant density."""

from collections.abc import Mapping

from foam_agent.build.compiler.conditions import Conditions
from foam_agent.build.compiler.regime import Regime
from foam_agent.build.compiler.turbulence import inflow_turbulence, turbulence_properties
from foam_agent.openfoam.changes import NewFile
from foam_agent.openfoam.closures import DIMENSIONS
from foam_agent.openfoam.writing import Entries, new_file, uniform
from foam_agent.problem.materials import Bingham, PowerLaw

_DIMENSIONS = DIMENSIONS | {"U": "[0 1 -1 0 0 0 0]", "p": "[0 2 -2 0 0 0 0]"}
_RANGE, _PLUG = 1000, 100
"""A rheology's largest viscosity, over that at the flow's own shear rate. A stiffer plug hardly converges."""


def transport_properties(regime: Regime) -> Entries:
    fluid, law = regime.fluid, regime.fluid.rheology
    usual = fluid.viscosity_at(8 / regime.time_scale)
    density = fluid.density or 1.0
    if isinstance(law, PowerLaw):
        limits = {"nuMin": usual / _RANGE, "nuMax": usual * _RANGE}
        return {
            "transportModel": "powerLaw",
            "powerLawCoeffs": {"k": law.consistency / density, "n": law.index, **limits},
        }
    if isinstance(law, Bingham):
        plastic = {"tau0": law.yield_stress / density, "k": law.plastic_viscosity / density, "n": 1}
        return {
            "transportModel": "HerschelBulkley",
            "HerschelBulkleyCoeffs": {**plastic, "nu0": usual * _PLUG},
        }
    return {"transportModel": "Newtonian", "nu": usual}


def material_files(regime: Regime) -> list[NewFile]:
    # The solver does not read the density. Whatever turns its kinematic pressure into pascals does.
    density: Entries = {"rho": regime.fluid.density} if regime.fluid.density else {}
    return [
        new_file("constant/transportProperties", {**transport_properties(regime), **density}, "The fluid"),
        new_file("constant/turbulenceProperties", turbulence_properties(regime), "The turbulence"),
    ]


def field_files(
    regime: Regime, patches: Mapping[str, Conditions], velocity: tuple[float, ...], pressure: float
) -> list[NewFile]:
    start = {"U": uniform(velocity), "p": uniform(pressure)}
    start |= {name: uniform(value) for name, value in inflow_turbulence(regime, regime.drive.speed).items()}
    return [
        new_file(
            f"0/{name}",
            {
                "dimensions": _DIMENSIONS[name],
                "internalField": start[name],
                "boundaryField": {patch: conditions[name] for patch, conditions in patches.items()},
            },
            f"The starting values and the boundaries of {name}",
            "volVectorField" if name == "U" else "volScalarField",
        )
        for name in ("U", "p", *regime.turbulence_fields)
    ]
