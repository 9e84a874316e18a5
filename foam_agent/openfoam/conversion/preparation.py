"""The steps before the solver, with the units and `setFieldsDict` of the Foundation's later releases."""

import re
from collections.abc import Iterator

from foam_agent.openfoam.case import SET_FIELDS_DICT, Case
from foam_agent.openfoam.changes import Change, NewFile, apply_changes, header
from foam_agent.openfoam.conversion.solver import REASON
from foam_agent.openfoam.expansion import Tree, as_text, section, sections
from foam_agent.openfoam.script import BUILT_IN, Script
from foam_agent.openfoam.syntax import without_comments
from foam_agent.problem.unit_names import dimensions_of

_ALIKE_STEPS = {
    *BUILT_IN, "blockMesh", "checkMesh", "renumberMesh", "setFields", "potentialFoam", "gmshToFoam",
    "fluentMeshToFoam", "fluent3DMeshToFoam", "ideasUnvToFoam", "cp", "mv", "rm", "mkdir",
}  # fmt: skip
_ZONE_KEYS = {"box": {"box"}, "sphere": {"centre", "radius"}, "cylinder": {"point1", "point2", "radius"}}
_READ_WHEN_RUN = re.compile(
    r"0/.*|constant/(g|hRef|\w+Properties.*)|system/(control|blockMesh|setFields)Dict"
)
_UNIT = re.compile(r"(\bdimensions\s*)?\[(\s*|[^\[\]\n\"]*[A-Za-z][^\[\]\n\"]*)\]")
_CODE = re.compile(r'#\{.*?#\}|"[^"\n]*"', re.DOTALL)
_SI_UNIT = re.compile(r"(?:(?:kg|m|s|K|N|Pa|1)(?:\^-?\d)?(?:[ /*]+|$))+")
_QUANTITIES = {
    "": "1", "dimless": "1", "length": "m", "velocity": "m/s", "acceleration": "m/s^2", "density": "kg/m^3",
    "pressure": "Pa", "kinematicPressure": "m^2/s^2", "kinematicViscosity": "m^2/s", "temperature": "K",
    "energy/mass": "m^2/s^2", "energy/mass/time": "m^2/s^3",
}  # fmt: skip


def is_alike(application: str) -> bool:
    """Whether a step before the solver reads the same input in both forks."""
    return application in _ALIKE_STEPS


def preparation_obstacles(case: Case) -> Iterator[str]:
    script = Script.of(case) or Script()
    if steps := [
        step.application for step in (*script.mesh, *script.initialise) if not is_alike(step.application)
    ]:
        names = ", ".join(dict.fromkeys(steps))
        yield f"it has yet to go through {names}, whose input differs between the forks"
    for file, text in _texts(case):
        units = (match[2].strip() for match in _UNIT.finditer(_CODE.sub("", without_comments(text))))
        if unit := next((unit for unit in units if _exponents(unit) is None), None):
            yield f"{file} has a value in [{unit}], where openfoam.com takes only SI numbers"
    for name, zone in _zones(case).items():
        if zone.keys() - {"type", "values"} != _ZONE_KEYS.get(str(zone.get("type"))):
            yield f"the zone '{name}' of {SET_FIELDS_DICT} is no plain box, sphere or cylinder"


def convert_preparation(case: Case) -> None:
    apply_changes(
        case, [NewFile(file=file, text=_UNIT.sub(_in_si, text), reason=REASON) for file, text in _texts(case)]
    )
    apply_changes(case, _set_fields(case))


def _texts(case: Case) -> Iterator[tuple[str, str]]:
    texts = ((file, case.text(file)) for file in case.files() if _READ_WHEN_RUN.fullmatch(file))
    return ((file, text) for file, text in texts if not re.search(r"format\s+binary", text[:2000]))


def _exponents(unit: str) -> str | None:
    """None unless the unit leaves a number as it is."""
    unit = _QUANTITIES.get(unit, unit)
    found = (0,) * 5 if unit == "1" else dimensions_of(unit) if _SI_UNIT.fullmatch(unit) else None
    return None if found is None else f"[{' '.join(f'{power:g}' for power in (*found, 0, 0))}]"


def _in_si(match: re.Match[str]) -> str:
    exponents = _exponents(match[2].strip())
    if exponents is None or re.match(r"\w", match.string[match.start() - 1]):
        return match[0]
    return f"{match[1]}{exponents}" if match[1] else ""


def _zones(case: Case) -> dict[str, Tree]:
    return sections(section(case.tree(SET_FIELDS_DICT), "zones"))


def _set_fields(case: Case) -> Iterator[Change]:
    tree = case.tree(SET_FIELDS_DICT)
    if not {"zones", "defaultValues"} & tree.keys():
        return
    defaults = _field_values(section(tree, "defaultValues"))
    text = f"{header(SET_FIELDS_DICT)}\ndefaultFieldValues {defaults};\n\nregions\n(\n"
    for zone in _zones(case).values():
        shape = {key: value for key, value in zone.items() if key not in ("type", "values")}
        shape["fieldValues"] = _field_values(section(zone, "values"))
        text += f"    {zone['type']}ToCell {as_text(shape)}\n"
    yield NewFile(file=SET_FIELDS_DICT, text=f"{text});\n", reason=REASON)


def _field_values(given: Tree) -> str:
    words = (
        f"vol{'Vector' if '(' in value else 'Scalar'}FieldValue {name} {value}"
        for name, value in given.items()
    )
    return f"({' '.join(words)})"
