"""A change of viscosity model: as the material's own, or as a laminar stress model around it."""

from foam_agent.build.tutorial.adaptation.adapted_case import AdaptedCase
from foam_agent.build.tutorial.adaptation.turbulence import turbulence_file
from foam_agent.build.tutorial.editor import requested
from foam_agent.build.tutorial.materials import Material, materials_for
from foam_agent.knowledge.matching.descriptions import speaks_of_rheology
from foam_agent.openfoam.changes import Reason, assumed
from foam_agent.openfoam.closures import spelling
from foam_agent.openfoam.physics import solver_has, turbulence, turbulence_files, viscosity_models
from foam_agent.problem.requirements import FlowNumber, Fluid, MaterialProperty

GENERALISED = "generalizedNewtonian"
_ASKED_FOR = Reason("a Newtonian fluid", "requested")

# Each law's coefficients. A pair is a multiple of the template's viscosity, so that a coefficient which the
# request leaves open gives a mildly shear-thinning version of the template's own fluid.
_NU = "nu"
_LAWS: dict[str, dict[str, float | tuple[float, str]]] = {
    "CrossPowerLaw": {"nu0": (1, _NU), "nuInf": (0.1, _NU), "m": 1, "n": 0.5},
    "BirdCarreau": {"nu0": (1, _NU), "nuInf": (0.1, _NU), "k": 1, "n": 0.5},
    "powerLaw": {"k": (1, _NU), "n": 0.5, "nuMin": (1e-3, _NU), "nuMax": (1e3, _NU)},
    "HerschelBulkley": {"nu0": (1e3, _NU), "tau0": (1, _NU), "k": (1, _NU), "n": 1},
    "Casson": {"m": (1, _NU), "tau0": (1, _NU), "nuMin": (1, _NU), "nuMax": (1e3, _NU)},
}


def adapt_viscosity(adapted: AdaptedCase) -> None:
    case, asked = adapted.case, adapted.asked("viscosity")
    is_implied = not asked and _speaks_of_a_plain_fluid(adapted)
    if not (asked or is_implied) or case.regions or not solver_has(case, "viscosity models"):
        return
    used = viscosity_models(case)
    materials = materials_for(adapted.editor, None)
    if len(materials) != 1:
        return
    if is_implied:
        if any(law in used for law in _LAWS):
            _make_newtonian(
                adapted, materials[0], assumed("a Newtonian fluid, as the request names no other")
            )
        return
    if set(asked) == {"newtonian"}:
        _make_newtonian(adapted, materials[0])
        return
    law = next((name for name in _LAWS if spelling(name) in asked), None)
    wrapped = spelling(GENERALISED) in asked or materials[0].thermo_file is not None
    can_wrap = solver_has(case, "turbulence") and turbulence(case).family == "laminar"
    if law is None or (law in used and (GENERALISED in map(_american, used) or not (wrapped and can_wrap))):
        return
    if wrapped and can_wrap:
        _wrap(adapted, materials[0], law)
    elif place := materials[0].find("transportModel", "viscosityModel"):
        _drop_stress_model(adapted)
        _set_coefficients(
            adapted, materials[0], place.file, f"{_scope(place.entry)}{law}Coeffs", law, skip=""
        )
        adapted.editor.set(*place, law, Reason(law, "requested"))


def _speaks_of_a_plain_fluid(adapted: AdaptedCase) -> bool:
    """A Reynolds number or a named fluid, and no word of rheology: the template was found for its shape."""
    editor = adapted.editor
    if not (editor.stated(Fluid) or any(each.name == "Re" for each in editor.stated(FlowNumber))):
        return False
    coefficients = {name for law in _LAWS.values() for name in law}
    names = {each.name for each in editor.stated(MaterialProperty)}
    return not speaks_of_rheology(editor.requirements) and names.isdisjoint(coefficients)


def _american(name: str) -> str:
    return name.replace("ised", "ized")


def _scope(entry: str) -> str:
    return "".join(entry.rpartition("/")[:2])


def _viscosity(adapted: AdaptedCase, material: Material) -> float:
    stated = (
        each.value[0]
        for each in adapted.editor.stated(MaterialProperty)
        if each.name in ("nu", "nu0") and each.value
    )
    own = next(stated, None) or material.number("nu", "nu0")
    return own or (adapted.survey and adapted.survey.scales.viscosity) or 1e-6


def _make_newtonian(adapted: AdaptedCase, material: Material, why: Reason = _ASKED_FOR) -> None:
    _drop_stress_model(adapted)
    place = material.find("transportModel", "viscosityModel")
    if place and adapted.editor.get(*place) not in ("Newtonian", "constant"):
        reason = assumed("the template's viscosity at rest")
        adapted.add(place.file, f"{_scope(place.entry)}nu", f"{_viscosity(adapted, material):g}", reason)
        name = "Newtonian" if place.entry.endswith("transportModel") else "constant"
        adapted.editor.set(*place, name, why)


def _drop_stress_model(adapted: AdaptedCase) -> None:
    for file in turbulence_files(adapted.case):
        if any(
            adapted.editor.get(file, f"laminar/{key}") not in (None, "Stokes")
            for key in ("model", "laminarModel")
        ):
            adapted.editor.set(file, "laminar", None, Reason("The requested viscosity model takes its place"))


def _wrap(adapted: AdaptedCase, material: Material, law: str) -> None:
    """The stress model takes the viscosity at rest from the material, which must then be Newtonian."""
    reason = Reason(law, "requested")
    _make_newtonian(adapted, material)
    file = turbulence_file(adapted, reason)
    foundation = adapted.case.installation.fork == "foundation"
    model = GENERALISED.replace("ized", "ised") if foundation else GENERALISED
    adapted.editor.set(file, "laminar", f"{{ model {model}; viscosityModel {law}; }}", reason)
    _set_coefficients(adapted, material, file, f"laminar/{law}Coeffs", law, skip="nu0")
    if (
        law == "CrossPowerLaw"
        and not foundation
        and (m := adapted.editor.number(file, f"laminar/{law}Coeffs/m"))
    ):
        critical = _viscosity(adapted, material) / m
        adapted.editor.set(
            file, f"laminar/{law}Coeffs/tauStar", critical, Reason("This fork wants nu0/m as well as m")
        )
    at_rest = next((each for each in adapted.editor.stated(MaterialProperty) if each.name == "nu0"), None)
    if at_rest and at_rest.value and (place := material.find("nu")):
        adapted.editor.set(*place, at_rest.value[0], requested(at_rest))


def _set_coefficients(
    adapted: AdaptedCase, material: Material, file: str, scope: str, law: str, skip: str
) -> None:
    stated = {each.name: each for each in adapted.editor.stated(MaterialProperty) if each.value}
    viscosity = _viscosity(adapted, material)
    for name, default in _LAWS[law].items():
        if name == skip:
            continue
        if name in stated:
            adapted.editor.set(file, f"{scope}/{name}", stated[name].value[0], requested(stated[name]))
        else:
            value = default[0] * viscosity if isinstance(default, tuple) else default
            adapted.editor.set(
                file, f"{scope}/{name}", value, assumed(f"{law} needs {name}; state your fluid's own")
            )
