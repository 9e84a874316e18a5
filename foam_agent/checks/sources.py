"""What adds mass or heat inside a region, where no boundary shows it."""

import re

from foam_agent.openfoam import values
from foam_agent.openfoam.arrays import ArrayFile, Labels
from foam_agent.openfoam.case import Case, existing
from foam_agent.openfoam.expansion import Tree, lookup
from foam_agent.openfoam.inputs import in_region
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.snapshot import MissingValuesError, Snapshot

_NO_HEAT_OR_MASS = re.compile(
    r"limit.*|(velocity|acoustic)Damping.*|vector.*|.*PorositySource|.*[mM]eanVelocityForce|.*DiskSource|rotorDisk"
    r"|buoyancy(Force|TurbSource)|atm(?!PlantCanopyT).*"
)
_OTHER_MATTER = re.compile(r"[cC]loud|[fF]ilm|pyrolysis|[pP]haseChange|phaseProperties")
_ENERGY = ("h", "e", "T")


def options(case: Case, region: str) -> list[Tree]:
    """The active fvOptions that could add heat or mass, each with its coefficients beside its type."""
    files = (("constant", "fvOptions"), ("system", "fvOptions"), ("constant", "fvModels"))
    found = []
    for folder, name in files:
        tree = case.tree(in_region(folder, region, name))
        listed = tree.get("options", tree)
        for option in listed.values() if isinstance(listed, dict) else ():
            if isinstance(option, dict) and "type" in option:
                inner = option.get(f"{option['type']}Coeffs")
                found.append(option | inner if isinstance(inner, dict) else option)
    active = (option for option in found if values.is_on(str(option.get("active", "on"))))
    return [option for option in active if not _NO_HEAT_OR_MASS.fullmatch(str(option["type"]))]


def adds_mass(case: Case, region: str) -> bool:
    """Whether particles, a film, a change of phase or a source could."""
    changes_phase = case.get(
        in_region("constant", region, "transportProperties"), "phaseChangeTwoPhaseMixture"
    )
    return (
        bool(changes_phase)
        or any(_OTHER_MATTER.search(file) for file in case.files("constant"))
        or any(
            re.search("coded|mass", str(option["type"]), re.IGNORECASE)
            or _rates(option).keys() & {"rho", "p", "p_rgh"}
            for option in options(case, region)
        )
    )


def heat_sources(now: Snapshot) -> list[float]:
    """Each source's rate, in the units of the energy equation. Raises where one cannot be worked out."""
    case, radiation = now.case, in_region("constant", now.region, "radiationProperties")
    radiates = values.is_on(case.get(radiation, "radiation") or "on")
    if radiates and case.get(radiation, "radiationModel") not in (None, "none", "opaqueSolid"):
        raise MissingValuesError("radiation carries heat")
    if adds_mass(case, now.region):
        raise MissingValuesError("added matter carries heat")
    found = []
    for option in options(case, now.region):
        if option["type"] not in ("scalarSemiImplicitSource", "semiImplicitSource"):
            raise MissingValuesError(f"{option['type']} may release heat")
        for rate in (rate for name, rate in _rates(option).items() if name in _ENERGY):
            found.append(
                _constant(rate) * (1 if option.get("volumeMode") == "absolute" else _volume(now, option))
            )
    return found


def _rates(option: Tree) -> Tree:
    rates = option.get("injectionRateSuSp") or option.get("sources")
    return rates if isinstance(rates, dict) else {}


def _constant(rate: str | Tree) -> float:
    """Written as `(Su Sp)`, or as entries that may be functions of time."""
    if isinstance(rate, dict):
        parts = (str(lookup(rate, key) or "none").replace("none", "0") for key in ("explicit", "implicit"))
        rate = " ".join(parts)
    numbers = [] if re.search("table|sine|poly|type", rate) else values.numbers(rate)
    if len(numbers) != 2 or numbers[1]:
        raise MissingValuesError("a source varies with time or temperature")
    return numbers[0]


def _volume(now: Snapshot, option: Tree) -> float:
    if option.get("selectionMode") == "all":
        return float(now.volumes.sum())
    total = 0.0
    for mesh in now.meshes.values():
        if (cells := zone_cells(mesh, str(option.get("cellZone")))) is None:
            raise MissingValuesError("a source's cells are not those of a zone")
        total += float(mesh.cell_volumes[cells].sum())
    return total


def zone_cells(mesh: PolyMesh, name: str) -> Labels | None:
    """None if the mesh has no such zone."""
    if not (path := existing(mesh.folder / "cellZones")):
        return None
    zones = ArrayFile.read(path)
    start = re.search(
        rb"[\s(]%s\s*\{[^}]*?cellLabels\s+(List<label>)?" % re.escape(name).encode(), zones.content
    )
    return zones.labels(start.end())[0] if start else None
