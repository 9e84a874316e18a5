"""The five stages, from an installation to its four indices."""

from collections.abc import Callable, Mapping, Sequence

from foam_agent.errors import InstallationError
from foam_agent.knowledge.commands import Command, read_commands
from foam_agent.knowledge.corpus import Source, tutorial_paths
from foam_agent.knowledge.description import Described, describe
from foam_agent.knowledge.embedding import Encoder, provide_export
from foam_agent.knowledge.headers import Headers
from foam_agent.knowledge.keywords import Keywords
from foam_agent.knowledge.lexicon import Lexicon
from foam_agent.knowledge.store import Catalogue, IndexName, Store, serialised_index
from foam_agent.knowledge.tutorial import Statistics, Tutorial
from foam_agent.knowledge.vocabulary import split, terms
from foam_agent.openfoam.installation import Installation


def build(installation: Installation, embedding_model: str, progress: Callable[[str], None]) -> Store:
    if not (paths := tutorial_paths(installation)):
        raise InstallationError(
            f"{installation.tutorials} holds no OpenFOAM case. Set FOAM_AGENT_TUTORIALS to the tutorials."
        )
    progress(f"Building the knowledge base of OpenFOAM {installation.version} (about two minutes, once)")
    progress(f"Loading the embedding model {embedding_model}")
    export = provide_export(embedding_model)
    encoder = Encoder(export, for_many=True)
    progress("Reading each program's help")
    commands = read_commands(installation)
    progress(f"Reading {len(paths)} tutorials")
    headers = Headers(installation)
    described, keywords = zip(
        *(_read(Source(path, installation), commands, headers) for path in paths), strict=True
    )
    tutorials = tuple(one.tutorial for one in described)
    texts: dict[IndexName, list[str]] = {
        # No search returns an unfit tutorial, so its texts are not worth embedding.
        "structure": ["" if one.tutorial.unfit else one.structure for one in described],
        "details": ["" if one.tutorial.unfit else one.details for one in described],
        "scripts": ["" if one.tutorial.unfit else one.steps for one in described],
        "commands": [f"{' '.join(split(name))}. {one.summary}" for name, one in commands.items()],
    }
    progress(f"Indexing {len(tutorials)} tutorials and {len(commands)} programs")
    families = [(one.solver, one.title.partition(" ")[0]) for one in tutorials]
    lexicons: dict[IndexName, Lexicon] = {
        "structure": Lexicon.of_weighted([one.structure for one in keywords], families),
        "details": Lexicon.of_weighted([one.details for one in keywords], families),
        "scripts": Lexicon.of([terms(one.steps) for one in described]),
        "commands": Lexicon.of([terms(f"{name} {name} {one.summary}") for name, one in commands.items()]),
    }
    catalogue = Catalogue(
        tutorials=tutorials,
        scripts=tuple(one.script.encode(errors="replace").decode() for one in described),
        commands=tuple(commands.values()),
        statistics=_statistics(tutorials, list(commands.values())),
        lexicons=lexicons,
        words=tuple(sorted({word for one in keywords for word in one.prose})),
        export=export,
    )
    return Store(catalogue, {name: serialised_index(encoder.documents(each)) for name, each in texts.items()})


def _read(source: Source, commands: Mapping[str, Command], headers: Headers) -> tuple[Described, Keywords]:
    described = describe(source, commands)
    solver = commands.get(described.tutorial.solver)
    return described, Keywords.of(described.tutorial, source, solver.summary if solver else "", headers)


def _statistics(tutorials: Sequence[Tutorial], commands: Sequence[Command]) -> Statistics:
    installed = tuple(command.name for command in commands)
    return Statistics(
        domains=tuple(sorted({tutorial.domain for tutorial in tutorials})),
        categories=tuple(sorted({tutorial.category for tutorial in tutorials})),
        solvers=tuple(sorted({tutorial.solver for tutorial in tutorials}.intersection(installed))),
        applications=installed,
    )
