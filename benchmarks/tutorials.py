"""Take every installed tutorial through `materialise` and preflight. docs/tutorials.md gives the method.

python benchmarks/tutorials.py                  those that have no result yet
python benchmarks/tutorials.py --again failed   and those with that outcome, too
python benchmarks/tutorials.py --summary        only print the figures
"""

import argparse
import json
import multiprocessing
import re
import resource
import tempfile
from collections import Counter
from pathlib import Path

from foam_agent.checks.findings import errors
from foam_agent.checks.preflight import preflight
from foam_agent.errors import FoamAgentError
from foam_agent.execution.preparation import ensure_mesh
from foam_agent.files import write_atomically
from foam_agent.knowledge.corpus import tutorial_paths
from foam_agent.knowledge.template import materialise, unfit_reason
from foam_agent.openfoam.borrowing import neighbours_named
from foam_agent.openfoam.case import Case
from foam_agent.openfoam.installation import Installation
from foam_agent.openfoam.planning import has_mesh
from foam_agent.openfoam.provision import provide_installation
from foam_agent.openfoam.script import Script
from foam_agent.openfoam.values import numbers
from foam_agent.settings import Settings

RESULTS = Path(__file__).parent / "results" / "tutorials.json"
MESH_CPU_SECONDS = 30
WALL_SECONDS = 600
LARGEST_BLOCK_MESH = 1_000_000
LARGEST_REFINED_SURFACE = 200_000

MESHED = ("passed", "not_offered", "passed_over", "failed")
OUTCOMES = (*MESHED, "no_mesh", "slow", "large")


def block_cells(case: Case) -> int:
    """Of the blocks whose counts are plain numbers."""
    text = case.text("system/blockMeshDict") if case.has("system/blockMeshDict") else ""
    blocks = re.findall(r"hex\s*\([^)]*\)\s*\w*\s*\(\s*(\d+)\s+(\d+)\s+(\d+)\s*\)", text)
    return sum(int(x) * int(y) * int(z) for x, y, z in blocks)


def is_plainly_large(case: Case) -> bool:
    """From the background cells and, under snappyHexMesh, one face of that block at the finest level."""
    cells = block_cells(case)
    meshers = {step.application for step in (Script.of(case) or Script()).mesh}
    if "snappyHexMesh" in meshers and case.has("system/snappyHexMeshDict"):
        levels = re.findall(r"\blevel\s+([^;]*);", case.text("system/snappyHexMeshDict"))
        finest = max((level for written in levels for level in numbers(written)), default=0)
        return cells ** (2 / 3) * 4 ** min(finest, 12) > LARGEST_REFINED_SURFACE
    return cells > LARGEST_BLOCK_MESH or any(name.startswith("foamy") for name in meshers)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def outcome_of(path: str, case: Case) -> tuple[str, str]:
    unfit = unfit_reason(path, case.installation)
    materialise(path, case)
    if is_plainly_large(case):
        return "large", unfit
    unlimited = resource.getrlimit(resource.RLIMIT_CPU)
    resource.setrlimit(resource.RLIMIT_CPU, (MESH_CPU_SECONDS, unlimited[1]))
    before = children_cpu_seconds()
    meshing = ensure_mesh(case, WALL_SECONDS)
    resource.setrlimit(resource.RLIMIT_CPU, unlimited)
    if children_cpu_seconds() - before >= MESH_CPU_SECONDS - 0.5:
        return "slow", unfit
    if unfit and (meshing.exit_code or not has_mesh(case)):
        return "no_mesh", unfit
    # A tutorial that is offered as a template and then fails to mesh counts as a failure.
    findings = preflight(case, WALL_SECONDS).findings
    if unfit:
        return ("passed_over" if errors(findings) else "not_offered"), unfit
    if found := errors(findings):
        return "failed", f"{found[0].code}: {found[0].message}"
    return "passed", next((finding.message for finding in findings if finding.code == "no_trial"), "")


def measure(path: str, installation: Installation) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        try:
            outcome, cause = outcome_of(path, Case(Path(folder) / "case", installation))
        except FoamAgentError as error:
            outcome, cause = "failed", str(error)
        except Exception as error:  # noqa: BLE001  # a crash is this tutorial's outcome, and the pass goes on
            outcome, cause = "failed", f"crash: {error!r}"
    cause = re.sub(r"(?<![\w>.])/[\w.-]+/[\w./-]+", lambda match: Path(match[0]).name, cause)
    return [outcome, cause[:200]] if cause else [outcome]


def save(results: dict[str, list[str]], installation: Installation, total: int) -> None:
    """One tutorial a line, so that a change shows in a diff."""
    lines = ",\n".join(f"{json.dumps(path)}: {json.dumps(results[path])}" for path in sorted(results))
    text = f'{{"openfoam": "{installation.version}", "installed": {total}, "tutorials": {{\n{lines}\n}}}}\n'
    write_atomically(RESULTS, text.encode())


def print_summary(results: dict[str, list[str]], total: int) -> None:
    counts = Counter(result[0] for result in results.values())
    print(f"{len(results)} of {total} tutorials:", ", ".join(f"{counts[name]} {name}" for name in OUTCOMES))
    meshed, offered = sum(counts[name] for name in MESHED), counts["passed"] + counts["failed"]
    passing = counts["passed"] + counts["not_offered"]
    print(f"{passing} pass preflight, of {meshed} that mesh in time")
    print(f"{counts['passed']} pass, of {offered} that are offered as templates")
    causes = Counter(
        (result[0], re.split(r":| \(", result[1])[0]) for result in results.values() if result[1:]
    )
    for (outcome, cause), count in sorted(causes.items()):
        print(f"{count:4} {outcome:12} {cause}")


def cheapest_first(paths: list[str], installation: Installation) -> list[str]:
    def cost(path: str) -> tuple[bool, int]:
        source = Case(installation.tutorials / path, installation)
        folders = (source.root, *source.root.iterdir(), *neighbours_named(source))
        return any((folder / "system/snappyHexMeshDict").is_file() for folder in folders), block_cells(
            source
        ) or 20_000

    return sorted(paths, key=cost)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--again", nargs="+", choices=OUTCOMES, default=[])
    parser.add_argument("--only", default="", help="a regular expression that the path must contain")
    parser.add_argument("--summary", action="store_true")
    options = parser.parse_args()
    installation = provide_installation(Settings().home)
    paths = tutorial_paths(installation)
    results = json.loads(RESULTS.read_text())["tutorials"] if RESULTS.is_file() else {}
    for path in [] if options.summary else cheapest_first(paths, installation):
        if re.search(options.only, path) and (path not in results or results[path][0] in options.again):
            # A process for each, since a limit on CPU time counts all that a process has used so far.
            with multiprocessing.get_context("fork").Pool(1) as pool:
                results[path] = pool.apply(measure, (path, installation))
            print(path, *results[path], flush=True)
            save(results, installation, len(paths))
    print_summary(results, len(paths))


if __name__ == "__main__":
    main()
