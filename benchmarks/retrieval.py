"""How often search finds the right tutorial, by method. Run: python benchmarks/retrieval.py [--misses]"""

import re
import sys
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


def share(count, total):
    return f"{count}/{total} ({count / total:.0%})"


def main():
    settings = Settings()
    installation = provide_installation(settings.home, settings.openfoam, settings.tutorials)
    knowledge = KnowledgeBase.open(installation, settings.home, settings.embedding_model, print)
    rows = tomllib.loads(Path(__file__).with_name("retrieval_requests.toml").read_text("utf-8"))["requests"]
    tuning = [row for place, row in enumerate(rows, 1) if place % 3]
    sets = {"tuning": tuning, "held out": rows[2::3], "all": rows}
    print("| Search | " + " | ".join(f"First, {name} | Top 3, {name}" for name in sets) + " |")
    print("|---" * (1 + 2 * len(sets)) + "|")
    for name, options in SEARCHES.items():
        ranks = {request: rank(knowledge, request, pattern, options) for request, pattern in rows}
        cells = []
        for chosen in sets.values():
            found = [ranks[request] for request, _ in chosen]
            cells += [share(found.count(1), len(found)), share(len(found) - found.count(None), len(found))]
        print(f"| {name} | {' | '.join(cells)} |")
    if "--misses" in sys.argv:
        for request, pattern in tuning:
            if rank(knowledge, request, pattern, {}) != 1:
                print(request, [(match.tutorial.path, match.score) for match in knowledge.search(request)])


if __name__ == "__main__":
    main()
