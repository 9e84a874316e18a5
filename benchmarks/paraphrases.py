"""Score the rules on other wordings of FoamBench prompts.

    python benchmarks/paraphrases.py DATASET.json PARAPHRASES.json [NAME ...]

The second file lists wordings under the names of the dataset's cases. One is right if the ledger confirms all
of it and the case's input files equal, in value, those from the original prompt. It is missed if anything is
reported as not done, and WRONG if all is confirmed but a value differs. No solver is run.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from score_requests import build

from foam_agent.checks.named_entries import live_entries, same_text
from foam_agent.errors import FoamAgentError
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.inputs import plain_dictionaries
from foam_agent.openfoam.provision import provide_installation
from foam_agent.settings import Settings


def made(request, knowledge, installation, settings):
    """What keeps the case from being done, and every entry that OpenFOAM would read in it."""
    with tempfile.TemporaryDirectory() as folder:
        case = Case(Path(folder) / "case", installation)
        try:
            faults = build(request, case, knowledge, settings)
        except FoamAgentError as error:
            return [str(error)], {}
        trees = plain_dictionaries(case, case.files())
        return faults, {f"{file}:{path}": value for file, tree in trees for path, value in live_entries(tree)}


def differences(found, wanted):
    for place in sorted(found.keys() | wanted.keys()):
        own, original = found.get(place, "absent"), wanted.get(place, "absent")
        if not same_text(own, original):
            yield f"{place} is {own[:100]!r}, not {original[:100]!r}"


def main(dataset, paraphrases, *names):
    settings = Settings()
    installation = provide_installation(settings.home)
    knowledge = KnowledgeBase.open(installation, settings.home, settings.embedding_model)
    cases, wordings = (json.loads(Path(file).read_text(encoding="utf-8")) for file in (dataset, paraphrases))
    tally = Counter()
    for name in names or wordings:
        faults, wanted = made(cases[name]["usr_requirement"], knowledge, installation, settings)
        if faults:
            sys.exit(f"The original prompt of {name} is not done: {faults[0]}")
        for number, request in enumerate(wordings[name], 1):
            faults, found = made(request, knowledge, installation, settings)
            differing = [] if faults else list(differences(found, wanted))
            outcome = "missed" if faults else "WRONG" if differing else "right"
            tally[outcome] += 1
            print(f"{outcome:7}{name} #{number}", *faults, *differing, sep="\n         ", flush=True)
    print(f"{tally['right']} right, {tally['missed']} missed, {tally['WRONG']} wrong")
    return 1 if tally["WRONG"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
