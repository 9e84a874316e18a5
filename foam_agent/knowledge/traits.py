"""What a tutorial's files show it to have. A request's words are confirmed by these, so none is a guess."""

import math
import re

from foam_agent.knowledge.corpus import VELOCITY, Source
from foam_agent.knowledge.shape import Blocks
from foam_agent.openfoam.materials import GAS_CONSTANT
from foam_agent.openfoam.values import number, numbers

CONSTRAINTS = ("empty", "wedge", "symmetry", "symmetryPlane", "cyclic", "cyclicAMI", "processor", "overset")

_TURBULENCE = r"turbulenceProperties(\.\w+)?|momentumTransport(\.\w+)?"
_MATERIAL = r"(transport|physical|thermophysical|phase)Properties(\.\w+)?"
_OPTIONS = "fvOptions|fvModels"
_OPEN = re.compile(r"inlet|outlet|freestream|totalPressure|wave|atmosphere|flowRate", re.IGNORECASE)
_MOLAR_MASS_OF_AIR = (28.8, 29.0)

# A trait, the files that show it by being there or by a key, and what that key's value must hold.
_SHOWN_BY = (
    ("rotating", "SRFProperties", ".*", ""),
    ("rotating", "MRFProperties", "omega|rpm", "[1-9]"),
    ("rotating", "dynamicMeshDict", "solidBodyMotionFunction", "otat"),
    ("rotating", _OPTIONS, "type", "rotorDisk"),
    ("oscillating", "dynamicMeshDict", "solidBodyMotionFunction", "scillating"),
    ("moving mesh", "dynamicMeshDict", "(motionS|s)olver|solidBodyMotionFunction", ""),
    ("adaptive refinement", "dynamicMeshDict", "refineInterval", ""),
    ("porous", "porosityProperties", "type", ""),
    ("porous", _OPTIONS, "type", "[pP]orosity"),
    ("radiation", "radiationProperties", "radiationModel", "^(?!none)"),
    ("combustion", "combustionProperties", "combustionModel|laminarFlameSpeedCorrelation", "^(?!no)"),
    ("premixed", "combustionProperties", "laminarFlameSpeedCorrelation", ""),
    ("particle", r"\w*[cC]loud\w*Properties", "solution/active|type", "^(?!false|no|off)"),
    ("film", "surfaceFilmProperties", "surfaceFilmModel", "^(?!none)"),
    ("non-Newtonian", _MATERIAL, "transportModel|viscosityModel", "Power|power|Carreau|Casson|Bulkley"),
    ("non-Newtonian", _TURBULENCE, "(laminarM|m)odel", "Newtonian|Maxwell|Giesekus|PTT"),
    ("phase change", f"{_MATERIAL}|phaseChangeProperties", r"phaseChange\w*Model|massTransferModel", r"\w"),
    ("solid mechanics", "mechanicalProperties|physicalProperties", "planeStress", ""),
    ("adjoint", "optimisationDict", "optimisationManager", ""),
    ("adjoint", "controlDict", "application", "^adjoint"),
    ("film", "controlDict", "application", "[fF]ilm|[sS]urfactant"),
    ("rarefied", "dsmcProperties", "nEquivalentParticles", ""),
    ("molecular dynamics", "moleculeProperties", ".*", ""),
    ("wave", "waveProperties", ".*", ""),
    ("inviscid", _MATERIAL, "mixture/transport/mu", r"^0\.?0*$"),
    ("Boussinesq", _MATERIAL, "TRef|equationOfState", r"^[\d\[T]|Boussinesq"),
    ("scalar transport", "controlDict", "application", "scalarTransport"),
    ("cavitation", "controlDict", "application", "cavitating|PhaseChange"),
    ("spray", "controlDict", "application", "[sS]pray"),
    ("fire", "controlDict", "application", "^fireFoam"),
    ("magnetohydrodynamic", "fvSolution", "solvers/.?pB.*", ""),
    ("electrostatic", _MATERIAL, "epsilon0", ""),
    ("potential flow", "controlDict", "application", "[pP]otentialFoam"),
    ("shallow water", "controlDict", "application", "shallowWater"),
    ("conduction", "controlDict", "application", "[lL]aplacian|^solidFoam"),
    ("SIMPLE", "fvSolution", "SIMPLE/.*", ""),
    ("PISO", "fvSolution", "PISO/.*", ""),
    ("PIMPLE", "fvSolution", "PIMPLE/.*", ""),
)


def turbulence_of(source: Source) -> tuple[str, str]:
    """The family (laminar, RAS, LES) and the model; both empty where nothing flows."""
    for family in ("LES", "RAS"):
        if family in source.values(_TURBULENCE, "simulationType"):
            return family, next(iter(source.values(_TURBULENCE, f"{family}/({family}Model|model)")), family)
    return ("laminar", "laminar") if source.named(_TURBULENCE) or source.named(VELOCITY) else ("", "")


def is_steady(source: Source) -> bool:
    schemes = source.values("fvSchemes", "ddtSchemes/default")
    iterated = bool(schemes) and all(re.search("steadyState|localEuler|none", one) for one in schemes)
    return iterated or bool(re.search("[sS]impleFoam", source.control.get("application", "")))


def phases_of(source: Source) -> list[str]:
    listed = next(iter(source.values(_MATERIAL, "phases")), "")
    return re.findall(r"[A-Za-z]\w*", re.sub(r"\{.*?\}", "", listed))


def traits_of(source: Source, blocks: Blocks) -> list[str]:
    shown = [
        trait
        for trait, files, key, value in _SHOWN_BY
        if any(re.search(value, found) for found in source.values(files, key))
    ]
    # Where another tool cuts the blocks up, they are only its background.
    is_background = re.search("snappy|subsetMesh|mirrorMesh|extrude|ToFoam|mergeMeshes", source.script)
    found = [
        _dimensions(source, blocks),
        "steady" if is_steady(source) else "transient",
        turbulence_of(source)[0],
        *_matter(source, shown),
        *_heat(source, shown),
        *_boundaries(source, blocks),
        *shown,
        *([] if is_background else blocks.traits()),
    ]
    return [trait for trait in dict.fromkeys(found) if trait]


def _types(source: Source) -> set[str]:
    return {one.get("type", "") for patches in source.conditions.values() for one in patches.values()}


def _dimensions(source: Source, blocks: Blocks) -> str:
    meshed = re.findall(r"type\s+(\w+)", " ".join(blocks.patches.values()))
    # The fields of many cases include every constraint type, under its own name, used or not.
    named = [
        condition.get("type")
        for patches in source.conditions.values()
        for name, condition in patches.items()
        if name != condition.get("type")
    ]
    if "wedge" in meshed + named:
        return "axisymmetric"
    if blocks.is_line:
        return "1D"
    flat = bool(blocks.counts) and all(1 in count for count in blocks.counts)
    return "2D" if flat or "empty" in meshed + named or "extrudeMesh" in source.script else "3D"


def _matter(source: Source, shown: list[str]) -> list[str]:
    if not source.named(VELOCITY) or {"solid mechanics", "conduction"} & set(shown):
        return []
    phases = phases_of(source)
    state = source.values(_MATERIAL, "equationOfState")
    varies = set(state) - {"Boussinesq"} if state else source.named(r"thermo\w+Properties")
    found = ["compressible" if varies else "incompressible"]
    found += ["Newtonian"] * ("non-Newtonian" not in shown) + ["viscous"] * (
        not {"inviscid", "potential flow"} & set(shown)
    )
    if len(phases) < 2:
        masses = [number(mass) or 0 for mass in source.values(_MATERIAL, "molWeight")]
        is_air = len(masses) == 1 and _MOLAR_MASS_OF_AIR[0] <= masses[0] <= _MOLAR_MASS_OF_AIR[1]
        return found + ["single-phase"] * ("particle" not in shown) + ["air"] * is_air + _speed(source)
    count = {2: "two-phase", 3: "three-phase", 4: "four-phase"}.get(len(phases), "multiphase")
    sharp = not source.named(r"U\.\w+") and source.values(_MATERIAL, "sigmas?(/.*)?")
    return [*found, count, *(["free surface"] if sharp else []), *(p for p in phases if p.isalpha())]


def _speed(source: Source) -> list[str]:
    """Supersonic, where a fixed velocity passes the speed of sound of a perfect gas."""
    mass, heat = (number(next(iter(source.values(_MATERIAL, key)), None)) for key in ("molWeight", "Cp"))
    temperature = number(source.entries("T").get("internalField"))
    if not (mass and heat and temperature) or heat <= (constant := GAS_CONSTANT / mass):
        return []
    sound = math.sqrt(heat / (heat - constant) * constant * temperature)
    given = [numbers(condition.get("value")) for condition in source.conditions.get("U", {}).values()]
    return ["supersonic"] if any(len(value) == 3 and math.hypot(*value) > sound for value in given) else []


def _heat(source: Source, shown: list[str]) -> list[str]:
    # Some cases keep a temperature that their solver never reads.
    solved = source.values(_MATERIAL, "thermoType/type") or {"conduction", "Boussinesq"} & set(shown)
    if not solved or not source.named(r"T|T\.\w+"):
        return ["isothermal"] * bool(source.named(VELOCITY))
    found = ["heat"]
    if re.search(r"solid\s*\(\s*\w", " ".join(source.values("regionProperties", "regions"))):
        found.append("conjugate heat transfer")
    if any(any(numbers(g)) for g in source.values("g", "value")) and not phases_of(source):
        found.append("buoyant")
    held = {
        name: value
        for name, condition in source.conditions.get("T", {}).items()
        if condition.get("type") == "fixedValue" and (value := number(condition.get("value"))) is not None
    }
    if len(set(held.values())) > 1 and "buoyant" in found:
        hottest = max(held, key=lambda name: held[name])
        if re.search("floor|bottom|lower", hottest):
            found.append("heated from below")
        elif len(held) == 2 and not any(map(_OPEN.search, held)):
            found.append("differentially heated")
    return found


def _boundaries(source: Source, blocks: Blocks) -> list[str]:
    velocity = {n: one for n, one in source.conditions.get("U", {}).items() if n != one.get("type")}
    # With a `changeDictionaryDict`, the fields hold only placeholders.
    if not velocity or source.named("changeDictionaryDict"):
        return []
    kinds = {one.get("type", "") for one in velocity.values()}
    fixed_pressure = any(
        one.get("type") in ("fixedValue", "totalPressure", "prghPressure", "prghTotalPressure")
        for field in ("p", "p_rgh")
        for one in source.conditions.get(field, {}).values()
    )
    is_open = fixed_pressure or any(map(_OPEN.search, [*velocity, *kinds])) or "zeroGradient" in kinds
    driven = [
        name
        for name, one in velocity.items()
        if one.get("type") in ("fixedValue", "uniformFixedValue")
        and any(numbers(one.get("uniformValue") or one.get("value")))
    ]
    periodic = any("cyclic" in text for text in (*kinds, *blocks.patches.values()))
    shown = {
        "closed": not is_open and not periodic,
        "inlet": is_open and (driven or any(re.search("inlet|freestream", n.lower()) for n in velocity)),
        "outlet": fixed_pressure or any("outlet" in name.lower() for name in velocity),
        "walled": "noSlip" in kinds,
        "periodic": "cyclic" in kinds and "createBaffles" not in source.script,
        "overset": "overset" in _types(source) and "overset" in str(source.control).lower(),
        "moving wall": (driven and not is_open)
        or {"rotatingWallVelocity", "translatingWallVelocity"} & kinds,
        "rotating": "rotatingWallVelocity" in kinds,
        "obstacle": any(re.search("obstacle", text, re.IGNORECASE) for text in (*velocity, source.path)),
        "gravity": any(any(numbers(g)) for g in source.values("g", "value")),
    }
    return [trait for trait, evidence in shown.items() if evidence]
