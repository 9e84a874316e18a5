"""A turbulence model's fields: values from the case's own scales, conditions by role from the examples."""

import math
import re
from collections.abc import Iterator, Sequence

from foam_agent.build.tutorial.adaptation.adapted_case import AdaptedCase, Example, commonest
from foam_agent.openfoam import values
from foam_agent.openfoam.changes import NewFile, Reason, assumed, header
from foam_agent.openfoam.closures import C_MU, COMPUTED, DIMENSIONS, Closure
from foam_agent.openfoam.expansion import Tree, as_text, lookup, sections
from foam_agent.openfoam.mesh import CONSTRAINTS

INTENSITY = 0.05
EDDY_SHARE = 0.07
"""The size of the eddies, as a share of the flow's own length."""
SLOWEST_SPEED = 0.01
"""What stands in for the speed of a fluid that nothing drives yet: the fields must be positive."""

_OPTIONAL = {"type", "value", "inletValue", "Prt", "Cmu", "kappa", "E"}
_PLAIN = {"wall": "zeroGradient", "inlet": "fixedValue", "open": "inletOutlet", "closed": "zeroGradient"}


def provide_fields(
    adapted: AdaptedCase, new: Closure, old: Sequence[str], examples: Sequence[Example]
) -> None:
    """Fields that the old model used stay. Unused leftovers may hold anything, and are replaced."""
    case = adapted.case
    thermal = any(
        re.match(r"constant/(thermo)?physicalProperties", file) and case.get(file, "thermoType")
        for file in case.files("constant")
    )
    wanted = [*new.fields, "nut", *(["alphat"] if thermal else [])]
    missing = [name for name in wanted if not case.has(f"0/{name}") or name not in (*old, *COMPUTED)]
    if missing:
        levels, basis = _levels(adapted, old)
    for name in missing:
        why = f"{new.name} needs {name}" + ("" if name in COMPUTED else f", estimated from {basis}")
        _write_field(adapted, name, levels[name], examples, assumed(why))
    if "nut" not in missing and not {"k", "R"} & set(new.fields):
        for patch, condition in sections(adapted.editor.tree("0/nut", "boundaryField")).items():
            if condition.get("type") == "nutkWallFunction":
                entry = f"boundaryField/{patch}/type"
                reason = Reason(f"{new.name} has no k for the wall function")
                adapted.editor.set("0/nut", entry, "nutUSpaldingWallFunction", reason)


def _levels(adapted: AdaptedCase, old: Sequence[str]) -> tuple[dict[str, str], str]:
    held = {name: adapted.editor.number(f"0/{name}", "internalField") or 0 for name in old}
    scales = adapted.survey.scales if adapted.survey else None
    speeds = (
        math.hypot(*values.numbers(text))
        for text in re.findall(r"uniform \([^()]*\)", as_text(adapted.editor.tree("0/U")))
    )
    speed = (scales and scales.speed) or max(speeds, default=0) or SLOWEST_SPEED
    eddy = EDDY_SHARE * (scales.length if scales else 1)
    k = held.get("k") or 1.5 * (INTENSITY * speed) ** 2
    epsilon = held.get("epsilon") or C_MU * k * held.get("omega", 0) or C_MU**0.75 * k**1.5 / eddy
    basis = (
        "the template's own turbulence"
        if held.get("k")
        else f"{INTENSITY:.0%} intensity at {speed:.3g} m/s and eddies of {eddy:.3g} m"
    )
    eddy_viscosity = C_MU * k**2 / epsilon
    if not held.get("k") and scales and scales.viscosity:
        # The usual free-stream level of the one-equation models.
        eddy_viscosity = min(eddy_viscosity, 3 * scales.viscosity)
    percent = max(100 * math.sqrt(2 * k / 3) / speed, 1.3)
    numbers = {
        "k": k, "epsilon": epsilon, "omega": epsilon / (C_MU * k), "nuTilda": eddy_viscosity,
        "nut": 0, "alphat": 0,
        # The usual correlation for the onset of transition.
        "ReThetat": max(331.5 * (percent - 0.5658) ** -0.671, 20), "gammaInt": 1, "phit": 2 / 3, "f": 0,
    }  # fmt: skip
    levels = {name: f"{number:.4g}" for name, number in numbers.items()}
    return levels | {"R": "({0:.4g} 0 0 {0:.4g} 0 {0:.4g})".format(2 * k / 3)}, basis


def _write_field(
    adapted: AdaptedCase, name: str, level: str, examples: Sequence[Example], reason: Reason
) -> None:
    wall = _wall_condition(name, examples)
    entries = []
    for patch, place in _places(adapted):
        kind = place if place not in _PLAIN else "calculated" if name in COMPUTED else _PLAIN[place]
        kind = "zeroGradient" if name == "f" and place in ("inlet", "open") else kind
        kind, value = wall if place == "wall" else (kind, "$internalField")
        lines = [f"type            {kind};"]
        lines += ["inletValue      $internalField;"] if kind == "inletOutlet" else []
        bare = kind in ("zeroGradient", "empty", "wedge") or kind.startswith("symmetry")
        lines += [] if bare else [f"value           {value};"]
        entries.append(f"    {patch}\n    {{\n" + "".join(f"        {line}\n" for line in lines) + "    }\n")
    text = header(name, "volSymmTensorField" if name == "R" else "volScalarField")
    text += f"\ndimensions      {DIMENSIONS[name]};\n\ninternalField   uniform {level};\n\n"
    text += "boundaryField\n{\n" + "\n".join(entries) + "}\n"
    adapted.editor.apply(NewFile(file=f"0/{name}", text=text, reason=reason))


def _places(adapted: AdaptedCase) -> Iterator[tuple[str, str]]:
    """Each patch as a wall, inlet, open or closed one, or with its type where that leaves no choice."""
    conditions = adapted.editor.tree("0/U", "boundaryField")
    if adapted.survey is None:
        yield from ((key, _place_of(entry)) for key, entry in sections(conditions).items())
        return
    for patch in adapted.survey.mesh.patches:
        found = (lookup(conditions, key) for key in (patch.name, *patch.groups))
        place = _place_of(next((entry for entry in found if isinstance(entry, dict)), {}))
        if patch.type.startswith(CONSTRAINTS):
            place = patch.type
        elif adapted.survey.roles.get(patch.name) == "inlet":
            place = "inlet"
        elif patch.type == "wall":
            place = "closed" if place == "closed" else "wall"
        elif place == "wall":
            # OpenFOAM refuses a wall function on a patch of another type.
            place = "closed"
        yield patch.name, place


def _place_of(velocity: Tree) -> str:
    kind = str(velocity.get("type", ""))
    if kind.startswith(CONSTRAINTS):
        return kind
    still = not any(values.numbers(str(velocity.get("value", ""))))
    if kind == "noSlip" or "Wall" in kind or (kind == "fixedValue" and still):
        return "wall"
    if "slip" in kind.lower():
        return "closed"
    return "inlet" if re.search("[fF]ixedValue|InletVelocity", kind) and "pressure" not in kind else "open"


def _wall_condition(name: str, examples: Sequence[Example]) -> tuple[str, str]:
    """The type and value that the nearest examples with this field give it on their walls."""
    file = f"0/{name}"
    units = values.dimensions(DIMENSIONS[name])
    having = [example for example in examples if values.dimensions(example.get(file, "dimensions")) == units]
    same_model = [
        example for example in having if example.tutorial.turbulence == examples[0].tutorial.turbulence
    ]
    votes = []
    for example in same_model or having:
        velocities = sections(example.tree("0/U", "boundaryField"))
        walls = (key for key, entry in velocities.items() if _place_of(entry) == "wall")
        conditions = (example.tree(file, f"boundaryField/{wall}") for wall in walls)
        votes.append(
            commonest(str(each["type"]) for each in conditions if "type" in each and each.keys() <= _OPTIONAL)
        )
    # A template's mesh is rarely fine enough at the wall to do without a wall function.
    functions = [vote for vote in votes if vote and "WallFunction" in vote and name != "nuTilda"]
    kind = commonest(functions or votes) or ("calculated" if name in COMPUTED else _PLAIN["wall"])
    if name == "R":
        return "kqRWallFunction", "$internalField"
    kind = "fixedValue" if name == "nuTilda" else kind
    is_zero = kind == "fixedValue" and name not in ("epsilon", "omega")
    return kind, "uniform 0" if is_zero else "$internalField"
