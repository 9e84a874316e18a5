"""What a case's files select and name, as the facts from which descriptions follow."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from foam_agent.knowledge.corpus import Source
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.knowledge.vocabulary import split
from foam_agent.openfoam import values
from foam_agent.openfoam.case import CONTROL_DICT, Case
from foam_agent.openfoam.expansion import Tree, sections
from foam_agent.openfoam.inputs import plain_dictionaries

_SELECTOR = re.compile(
    r"type|fuel|\w*(?:[mM]odel|Function|Type)|motionSolver|equationOfState|transport|method|fluxScheme"
)
_LISTED_TYPE = re.compile(r"\btype\s+(\w+)")
_SWITCHED_OFF = re.compile(r"no|off$|false$")
_PASSIVE = re.compile(
    r"zeroGradient|fixedValue|inletOutlet|calculated|slip|empty|wedge|symmetry\w*|cyclic\w*|processor"
)
_SOURCES_OF_HEAT = (
    r"fvOptions|fvModels|setFieldsDict|changeDictionaryDict|(region|combustion|radiation)Properties"
)
_PATTERN = re.compile(r"[.*|?\[]")


@dataclass(frozen=True)
class Features:
    names: frozenset[str]
    """Its phases, its selected models and what each is a model of. Their words describe the case."""
    facts: frozenset[str]
    """Each as a kind and a name, such as `selected P1`. They describe it only through the tables."""

    @classmethod
    def of(cls, case: Case, tutorial: Tutorial) -> "Features":
        fields = [file for file in case.files("0") if "/include/" not in file]
        names = {file.rpartition("/")[2].partition(".")[2] for file in fields}
        selected: list[tuple[str, str]] = []
        for file, tree in plain_dictionaries(case, case.files("constant")):
            selected += _selections(tree)
            names.update(
                re.findall(r"/([A-Z]{2,})Properties$", file) if "rotating" in tutorial.traits else ()
            )
        names.update(name for pair in selected for name in pair)
        for _, tree in plain_dictionaries(case, filter(_selects_in_system, case.files("system"))):
            selected += _selections(tree)
        solver = case.get(CONTROL_DICT, "application") or tutorial.solver
        facts = {
            *(f"selected {name}" for _, name in selected),
            *catalogued_facts(tutorial, solver),
            *(f"file {file.rpartition('/')[2]}" for file in (*fields, *case.files("system"))),
            f"scheme {case.get('system/fvSchemes', 'ddtSchemes/default')}",
            f"reactions {_reactions(case)}",
            *_conditions(case, fields),
            *_openings(case, tutorial),
        }
        return cls(frozenset(names), frozenset(facts))


def catalogued_facts(tutorial: Tutorial, solver: str) -> set[str]:
    return {
        f"solver {solver}",
        *(f"program {word}" for word in split(solver)),
        *(f"named {word}" for word in split(tutorial.title)),
    }


def _selects_in_system(file: str) -> bool:
    return file.endswith(("/controlDict", "/fvOptions", "/fvSchemes"))


def _selections(tree: Tree) -> Iterator[tuple[str, str]]:
    """Each model, after what it is a model of if its keyword says so."""
    if "active" in tree and not values.is_on(str(tree["active"])):
        return
    for key, value in tree.items():
        if key in ("RAS", "LES") and tree.get("simulationType", key) != key:
            continue
        if not isinstance(value, str):
            yield from _selections(value) if key != "FoamFile" and not key.endswith("Coeffs") else ()
        elif _SELECTOR.fullmatch(key):
            if not _SWITCHED_OFF.match(value):
                yield key.removesuffix("Model") if key.endswith("Model") else "", value
        else:
            # Models between pairs of phases stand in a list.
            yield from ((key, name) for name in _LISTED_TYPE.findall(value) if not _SWITCHED_OFF.match(name))


def _conditions(case: Case, fields: list[str]) -> Iterator[str]:
    for file in fields:
        if re.fullmatch(r"0/(?:U|T|p|p_rgh)(?:\.\w+)?", file):
            yield from (
                f"condition {name}" for name in re.findall(r"\btype\s+(?:\w+::)?(\w+)", case.text(file))
            )


def is_heated(case: Case, tutorial: Tutorial) -> bool:
    """Whether anything brings heat in or takes it out. That the energy equation is solved is not enough."""
    source = Source(tutorial.path, case.installation, case.root)
    conditions = source.conditions.get("T", {}).values()
    held = [each.get("value") for each in conditions if each.get("type") == "fixedValue"]
    levels = {values.number(text) for text in (*held, source.entries("T").get("internalField"))}
    has_other = any(not _PASSIVE.fullmatch(each.get("type", "")) for each in conditions)
    return len(levels) > 1 or has_other or bool(source.named(_SOURCES_OF_HEAT))


def _reactions(case: Case) -> int:
    named = case.get("constant/thermophysicalProperties", "foamChemistryFile") or ""
    file = "constant/" + named.strip('"').rpartition("/")[2]
    return len(re.findall(r'\breaction\s+"', case.text(file))) if named and case.has(file) else 0


def _openings(case: Case, tutorial: Tutorial) -> Iterator[str]:
    """How many inlets and outlets it has. A pattern in a patch's name may stand for any number."""
    patches = case.tree("0/U").get("boundaryField") if case.has("0/U") else None
    if not isinstance(patches, dict) or "closed" in tutorial.traits:
        return
    entries = sections(patches)
    inlets = [name for name, entry in entries.items() if "inlet" in name.lower() or _blows(name, entry)]
    outlets = [name for name in entries if "outlet" in name.lower() and name not in inlets]
    for kind, found in (("inlets", inlets), ("outlets", outlets)):
        if not any(map(_PATTERN.search, found)):
            yield f"{kind} {len(found)}"


def _blows(name: str, entry: Tree) -> bool:
    is_moving = entry.get("type") == "fixedValue" and any(values.numbers(str(entry.get("value", ""))))
    return is_moving and not re.search("wall|outlet", name, re.IGNORECASE)
