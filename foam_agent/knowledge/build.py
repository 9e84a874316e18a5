"""The five stages, from an installation to its four indices."""

from collections.abc import Callable, Sequence

from foam_agent.errors import InstallationError
from foam_agent.knowledge.commands import Command, read_commands
from foam_agent.knowledge.corpus import Source, tutorial_paths
from foam_agent.knowledge.description import describe
from foam_agent.knowledge.embedding import TorchEncoder
from foam_agent.knowledge.kinds import evidence
from foam_agent.knowledge.lexicon import Lexicon
from foam_agent.knowledge.store import Catalogue, IndexName, Store, serialised_index
from foam_agent.knowledge.tutorial import Statistics, Tutorial
from foam_agent.knowledge.vocabulary import split, telling, terms
from foam_agent.openfoam.installation import Installation


def build(installation: Installation, embedding_model: str, progress: Callable[[str], None]) -> Store:
    if not (paths := tutorial_paths(installation)):
        raise InstallationError(
            f"{installation.tutorials} holds no OpenFOAM case. Set FOAM_AGENT_TUTORIALS to the tutorials."
        )
    progress(f"Building the knowledge base of OpenFOAM {installation.version} (about two minutes, once)")
    progress(f"Loading the embedding model {embedding_model}")
    encoder = TorchEncoder(embedding_model, download=True)
    export = encoder.export()
    progress("Reading each program's help")
    commands = read_commands(installation)
    progress(f"Reading {len(paths)} tutorials")
    described = [describe(Source(path, installation), commands) for path in paths]
    tutorials = tuple(one.tutorial for one in described)
    texts: dict[IndexName, list[str]] = {
        "structure": [one.structure for one in described],
        "details": [one.details for one in described],
        "scripts": [one.steps for one in described],
        "commands": [f"{' '.join(split(name))}. {one.summary}" for name, one in commands.items()],
    }
    progress(f"Indexing {len(tutorials)} tutorials and {len(commands)} programs")
    lexicons: dict[IndexName, Lexicon] = {
        "structure": Lexicon.of([telling([*terms(one.title), *sorted(evidence(one))]) for one in tutorials]),
        "details": Lexicon.of([telling(terms(text)) for text in texts["details"]]),
        "scripts": Lexicon.of([terms(text) for text in texts["scripts"]]),
        "commands": Lexicon.of([terms(f"{name} {name} {one.summary}") for name, one in commands.items()]),
    }
    catalogue = Catalogue(
        tutorials=tutorials,
        scripts=tuple(one.script.encode(errors="replace").decode() for one in described),
        commands=tuple(commands.values()),
        statistics=_statistics(tutorials, list(commands.values())),
        lexicons=lexicons,
        export=export,
    )
    return Store(catalogue, {name: serialised_index(encoder.documents(each)) for name, each in texts.items()})


def _statistics(tutorials: Sequence[Tutorial], commands: Sequence[Command]) -> Statistics:
    installed = tuple(command.name for command in commands)
    return Statistics(
        domains=tuple(sorted({tutorial.domain for tutorial in tutorials})),
        categories=tuple(sorted({tutorial.category for tutorial in tutorials})),
        solvers=tuple(sorted({tutorial.solver for tutorial in tutorials}.intersection(installed))),
        applications=installed,
    )
