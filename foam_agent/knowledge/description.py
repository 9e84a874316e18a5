"""Stages 3 and 4: describe a tutorial along the four dimensions, and tag it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from foam_agent.knowledge.commands import Command
from foam_agent.knowledge.corpus import Source
from foam_agent.knowledge.shape import Blocks
from foam_agent.knowledge.template import unfit_reason
from foam_agent.knowledge.traits import CONSTRAINTS, is_steady, traits_of, turbulence_of
from foam_agent.knowledge.tutorial import Tutorial
from foam_agent.knowledge.vocabulary import split

NO_CATEGORY = "None"

_CATEGORIES = ("laminar", "RAS", "LES")
_SCAFFOLDING = re.compile(r"setups\.orig|common|[A-Za-z]+Foam|laminar|RAS|LES")
_README_WORDS = 40


@dataclass(frozen=True)
class Described:
    """A tutorial, with the texts under which it is indexed."""

    tutorial: Tutorial
    structure: str
    details: str
    steps: str
    script: str


def describe(source: Source, commands: Mapping[str, Command]) -> Described:
    blocks = Blocks.of(source)
    domain, *folders = source.path.split("/")
    names = [folder for folder in folders if folder not in commands and not _SCAFFOLDING.fullmatch(folder)]
    name = names[-1] if names else source.path.rpartition("/")[2]
    # A family's folder repeats in its members' names.
    title = " ".join(dict.fromkeys(word for folder in names or [name] for word in split(folder)))
    script = re.sub(r"(?m)(^|\s)#.*", "", source.script)
    tools = list(dict.fromkeys(word for word in re.findall(r"\w+", script) if word in commands))
    solver = source.control.get("application", "")
    traits = traits_of(source, blocks) + _running(source, script, tools)
    summary = commands[solver].summary if solver in commands else ""
    patches = _patches(source)
    readme = " ".join(re.findall(r"[A-Za-z][a-z]+", source.readme)[:_README_WORDS])
    structure = f"{title}. {' '.join(split(domain))}: {', '.join(traits)}."
    details = (
        f"{title}. {summary} Boundaries: {', '.join(' '.join(split(p)) for p in patches[:10])}. {readme}"
    )
    tutorial = Tutorial(
        path=source.path,
        name=name,
        domain=domain,
        category=next((folder for folder in folders if folder in _CATEGORIES), NO_CATEGORY),
        solver=solver,
        turbulence=turbulence_of(source)[1],
        steady=is_steady(source),
        description=f"{structure} {solver}: {details.removeprefix(f'{title}. ')}".strip(),
        files=tuple(source.case.files()),
        patches=tuple(patches),
        unfit=unfit_reason(source.path, source.case.installation),
        title=title,
        traits=tuple(traits),
        cells=blocks.cells,
    )
    steps = f"{solver} {title}: {' '.join(tools)}"
    return Described(tutorial, structure, details, steps, source.script)


def _running(source: Source, script: str, tools: list[str]) -> list[str]:
    """How it is meshed and run."""
    solves = source.control.get("application", "").endswith(("Foam", "Run")) and any(
        file.startswith("0/") for file in source.files
    )
    meshers = [tool for tool in tools if re.search("snappyHexMesh|foamy|ToFoam", tool)]
    return meshers + ["parallel"] * ("runParallel" in script) + ["meshing only"] * (not solves)


def _patches(source: Source) -> list[str]:
    """Those that stand for something in the flow, as the fields name them."""
    named = [
        name
        for patches in source.conditions.values()
        for key, condition in patches.items()
        if condition.get("type") not in CONSTRAINTS
        for name in re.findall(r"[A-Za-z][\w-]*", key)
    ]
    return list(dict.fromkeys(named))
