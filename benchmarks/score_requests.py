"""Score the rules on a file of requests with known right values.

    python benchmarks/score_requests.py benchmarks/requests/tuned.toml [NAME ...]

Each request goes through retrieval, reading, meshing, the appliers and the ledger in this one process. No
solver is run. A request is right, missed (the product says that it could not do it) or WRONG (the ledger
confirms a case in which foamDictionary or the mesh shows another value).
"""

import math
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from foam_agent.audit.audit import audit
from foam_agent.audit.consistency import refuse_impossible
from foam_agent.audit.suitability import suitability
from foam_agent.build.tutorial import Baseline, apply_requirements
from foam_agent.build.tutorial.models import adapt_models
from foam_agent.errors import FoamAgentError
from foam_agent.execution.preparation import prepare
from foam_agent.knowledge.base import KnowledgeBase
from foam_agent.knowledge.template import materialise
from foam_agent.meshing.agent import mesh_case
from foam_agent.openfoam import values
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.provision import provide_installation
from foam_agent.protocols import Context
from foam_agent.reading.base_case import choose_base_case
from foam_agent.reading.claims import with_unclaimed_numbers
from foam_agent.reading.rules.geometry import RulesMesher
from foam_agent.reading.rules.reasoner import RulesReasoner
from foam_agent.settings import Settings

TIME_LIMIT = 120


def build(request, case, knowledge, settings):
    """Make the case, and return what keeps it from being done."""
    reasoner = RulesReasoner()
    classification = reasoner.classify(request, knowledge.statistics, knowledge.search(request, k=8))
    retrieved = knowledge.search(request, classification)[0].tutorial
    tutorial = choose_base_case(request, retrieved, knowledge, has_mesh=False)
    tutorial = reasoner.choose(request, classification, tutorial, knowledge)
    materialise(tutorial.path, case)
    wanted = with_unclaimed_numbers(request, reasoner.read(Context(request, case, tutorial)).requirements)
    refuse_impossible(case, wanted)
    changes = adapt_models(case, wanted, knowledge)
    before = Baseline.of(case)
    meshing = mesh_case(
        Context(request, case, tutorial, wanted), RulesMesher(), mesh_file=None, settings=settings
    )
    refuse_impossible(case, wanted)
    changes += [*meshing.changes, *apply_requirements(case, wanted, before=before)]
    prepare(case, TIME_LIMIT)
    findings = [*meshing.findings, *suitability(case, wanted, solved=False)]
    entries = audit(case, wanted, tutorial, changes).entries
    faults = [f"{each.requirement.quote!r}: {each.found}" for each in entries if each.status != "confirmed"]
    faults += [finding.message for finding in findings if finding.severity != "warning"]
    return [f"{tutorial.path}: {fault}" for fault in faults]


def close(found, wanted):
    pairs = zip(found, wanted, strict=False)
    return len(found) == len(wanted) and all(
        math.isclose(a, b, rel_tol=2e-3, abs_tol=1e-12) for a, b in pairs
    )


def mismatches(case, expected):
    def read(*arguments):
        return case.installation.run("foamDictionary", *arguments, cwd=case.root).stdout.strip()

    for place, wanted in expected.get("entries", {}).items():
        file, entry = place.split(":")
        found = read(file, "-entry", entry, "-value")
        if found != wanted and (isinstance(wanted, str) or not close(values.numbers(found), listed(wanted))):
            yield f"{place} is {found[:60]!r}, not {wanted}"
    for file, numbers in expected.get("mentions", {}).items():
        remaining = iter(values.numbers(read(file, "-expand").replace("$", "").replace("#", "")))
        if not all(any(close([found], [number]) for found in remaining) for number in numbers):
            yield f"{file} lacks {numbers}"
    mesh = PolyMesh.of(case)
    if "cells" in expected and mesh.cell_count != expected["cells"]:
        yield f"{mesh.cell_count} cells, not {expected['cells']}"
    size = list(mesh.points.max(axis=0) - mesh.points.min(axis=0)) if "size" in expected else []
    if not close(size[: len(expected.get("size", []))], expected.get("size", [])):
        yield f"the domain measures {size}, not {expected['size']}"


def listed(value):
    return value if isinstance(value, list) else [value]


def judge(expected, case, knowledge, settings):
    try:
        faults = build(expected["request"], case, knowledge, settings)
    except FoamAgentError as error:
        faults = [str(error)]
    if faults:
        return ("right", []) if expected.get("refuse") else ("missed", faults)
    faults = ["reported as done"] if expected.get("refuse") else list(mismatches(case, expected))
    return "WRONG" if faults else "right", faults


def main(file, *names):
    settings = Settings()
    installation = provide_installation(settings.home)
    knowledge = KnowledgeBase.open(installation, settings.home, settings.embedding_model)
    tally = Counter()
    for name, expected in tomllib.loads(Path(file).read_text(encoding="utf-8")).items():
        if name in names or not names:
            with tempfile.TemporaryDirectory() as folder:
                outcome, faults = judge(
                    expected, Case(Path(folder) / "case", installation), knowledge, settings
                )
            tally[outcome] += 1
            print(f"{outcome:7}{name}", *faults, sep="\n         ", flush=True)
    print(f"{tally['right']} right, {tally['missed']} missed, {tally['WRONG']} wrong")
    return 1 if tally["WRONG"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
