"""How often search finds the right tutorial, by method.

Run: python benchmarks/retrieval.py [--misses] [FILE.toml ...]
"""

import argparse
import re
import tomllib
from pathlib import Path

from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.openfoam.provision import provide_installation
from foam_agent.settings import Settings

SEARCHES = {
    "Dense": {"method": "dense"},
    "Lexical": {"method": "lexical"},
    "One flat index": {"flat": True},
    "Combined": {},
}


def rank(knowledge, request, pattern, options):
    """The place of the first right tutorial, from 1; None if it is not in the top three."""
    paths = [match.tutorial.path for match in knowledge.search(request, **options)]
    right = (place for place, path in enumerate(paths, 1) if re.search(f"(?:{pattern})$", path))
    return next(right, None)


def shares(ranks):
    counts = (ranks.count(1), len(ranks) - ranks.count(None))
    return " / ".join(f"{count} ({count / len(ranks):.0%})" for count in counts)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    shipped = sorted(Path(__file__).parent.glob("retrieval_*.toml"))
    parser.add_argument("files", nargs="*", type=Path, default=shipped, help="files of labelled requests")
    parser.add_argument("--misses", action="store_true", help="list what the combined search gets wrong")
    arguments = parser.parse_args()
    settings = Settings()
    installation = provide_installation(settings.home, settings.openfoam, settings.tutorials)
    knowledge = KnowledgeBase.open(installation, settings.home, settings.embedding_model, print)
    print(f"| First / top three | Requests | {' | '.join(SEARCHES)} |\n{'|---' * (2 + len(SEARCHES))}|")
    misses = []
    for file in arguments.files:
        rows = tomllib.loads(file.read_text("utf-8-sig"))["requests"]
        ranks = [{name: rank(knowledge, *row, options) for name, options in SEARCHES.items()} for row in rows]
        cells = (shares([one[name] for one in ranks]) for name in SEARCHES)
        print(f"| `{file.name}` | {len(rows)} | {' | '.join(cells)} |")
        misses += [row for row, one in zip(rows, ranks, strict=True) if one["Combined"] != 1]
    for request, pattern in misses if arguments.misses else ():
        found = ", ".join(match.tutorial.path for match in knowledge.search(request))
        print(f"\n{request}\n  wanted {pattern}\n  found {found}")


if __name__ == "__main__":
    main()
