"""A change of turbulence model."""

from foam_agent.build.tutorial.adaptation.adapted_case import AdaptedCase, commonest, names_of
from foam_agent.build.tutorial.adaptation.fields import provide_fields
from foam_agent.build.tutorial.adaptation.numerics import complete_schemes, complete_turbulence
from foam_agent.openfoam.changes import NewFile, Reason, assumed, header
from foam_agent.openfoam.closures import CLOSURES, TURBULENCE_FILES, Closure, spelling
from foam_agent.openfoam.physics import fluid_regions, solver_has, turbulence, turbulence_files

_FAMILIES = {"ras": "RAS", "rans": "RAS", "les": "LES", "des": "LES"}


def adapt_turbulence(adapted: AdaptedCase) -> None:
    case, asked = adapted.case, adapted.asked("turbulence")
    if not asked or not solver_has(case, "turbulence"):
        return
    if set(asked) == {"laminar"}:
        for region in fluid_regions(case):
            for file in turbulence_files(case, region):
                adapted.editor.set(file, "simulationType", "laminar", Reason("laminar flow", "requested"))
        return
    files, used = turbulence_files(case), turbulence(case)
    # Regions and phases each have fields of their own, which a template's scripts derive.
    if case.regions or not case.has("0/U") or len(files) > 1 or any("." in file for file in files):
        return
    if (new := _wanted(adapted, asked, used.family, used.name)) is None or new.name == used.name:
        return
    named = spelling(new.name) in asked
    reason = (
        Reason(new.name, "requested")
        if named
        else assumed(f"{new.name}, as in the nearest {new.family} tutorials")
    )
    of_solver = adapted.examples(lambda each: each.solver == case.solver)
    examples = adapted.examples(lambda each: each.turbulence == new.name)
    examples += adapted.examples(lambda each: _solves_for(each.turbulence, new))
    examples += adapted.examples(lambda each: spelling(each.turbulence) in CLOSURES)
    examples += adapted.examples(
        lambda each: {"0/alphat", "constant/thermophysicalProperties"} <= names_of(each)
    )
    old = used.closure.fields if used.closure else ()
    provide_fields(adapted, new, old, examples)
    _select(adapted, new, reason)
    needed = Reason(f"{new.name} needs it")
    if used.family == "laminar":
        complete_schemes(adapted, of_solver, needed)
    complete_turbulence(adapted, new, old, examples, needed)


def turbulence_file(adapted: AdaptedCase, reason: Reason) -> str:
    """The file that selects the model, made under this fork's name if the case has none."""
    if files := turbulence_files(adapted.case):
        return files[0]
    file = max(
        TURBULENCE_FILES, key=lambda name: sum(name in each.files for each in adapted.knowledge.tutorials)
    )
    adapted.editor.apply(NewFile(file=file, text=header(file), reason=reason))
    adapted.editor.set(file, "simulationType", "laminar", reason)
    return file


def _solves_for(model: str, new: Closure) -> bool:
    other = CLOSURES.get(spelling(model))
    return other is not None and bool(set(other.fields) & set(new.fields) - {"k"})


def _wanted(adapted: AdaptedCase, asked: list[str], family: str, model: str) -> Closure | None:
    """The model named or, for a whole family that the case is not yet of, the examples' usual one."""
    if named := [name for name in asked if name not in ("turbulent", *_FAMILIES)]:
        return CLOSURES.get(named[0]) if len(set(named)) == 1 else None
    wanted = next((_FAMILIES[name] for name in asked if name in _FAMILIES), None)
    suffix = "DES" if "des" in asked else ""
    if family != "laminar" and wanted in (None, family) and model.endswith(suffix):
        return None
    fitting = {c.name for c in CLOSURES.values() if c.family == (wanted or "RAS") and c.name.endswith(suffix)}
    if not suffix:
        fitting = {name for name in fitting if not name.endswith("DES")}
    examples = adapted.examples(lambda each: each.turbulence in fitting)
    return CLOSURES.get(spelling(commonest(example.tutorial.turbulence for example in examples) or ""))


def _select(adapted: AdaptedCase, new: Closure, reason: Reason) -> None:
    editor, family = adapted.editor, new.family
    file = turbulence_file(adapted, reason)
    modern = editor.get(file, f"{family}/model") or file.endswith("momentumTransport")
    editor.set(file, "simulationType", family, reason)
    editor.set(file, f"{family}/{'model' if modern else f'{family}Model'}", new.name, reason)
    editor.set(file, f"{family}/turbulence", "on", Reason(f"{new.name} needs it"))
    # The filter's width is the cube root of a cell's volume, unless the model brings its own.
    if new.name.endswith("IDDES"):
        editor.set(file, "LES/delta", "IDDESDelta", reason)
    elif family == "LES" or new.name.endswith("SAS"):
        adapted.add(file, f"{family}/delta", "cubeRootVol", assumed("the usual filter width"))
    if new.name.startswith("dynamic"):
        adapted.add(file, f"LES/{new.name}Coeffs/filter", "simple", assumed("the usual test filter"))
