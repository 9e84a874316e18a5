"""What checkMesh says. It exits with 0 whatever it finds, so its text is all there is."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from foam_agent.checks.findings import Finding, Severity
from foam_agent.checks.logs import LogReader
from foam_agent.checks.messages import error_finding
from foam_agent.openfoam.case import CONTROL_DICT, SCHEMES, SOLUTION, Case
from foam_agent.openfoam.changes import header

MAX_SKEWNESS = 20
"""checkMesh complains from 4, which sound snapped meshes pass often. This is snappyHexMesh's own limit."""
MAX_NON_ORTHOGONALITY = 88

_NUMBER = r"([-+]?\d+\.?\d*(?:e[-+]?\d+)?)"
_INVALID = re.compile(
    r"negative (?:cell volume|face area)|[Oo]pen cells|Boundary openness|non-orthogonality errors|in error",
    re.I,
)
_DOUBTFUL = re.compile(r"incorrectly oriented|not divisible")
# With dictionaries of its own, the check does not depend on the case's, which may be broken or unwritten.
_DICTIONARIES = {
    CONTROL_DICT: "startFrom startTime; startTime 0; endTime 1; deltaT 1; writeControl timeStep;"
    " writeInterval 1; stopAt endTime;",
    SOLUTION: "",
    SCHEMES: " ".join(
        f"{kind}Schemes {{}}" for kind in ("ddt", "grad", "div", "laplacian", "interpolation", "snGrad")
    ),
}


class MeshQuality(BaseModel, frozen=True):
    """Over all regions: the sum of the cells, and the worst of each measure."""

    cells: int
    max_non_orthogonality: float
    max_skewness: float
    max_aspect_ratio: float
    failed_checks: tuple[str, ...] = ()


def check_mesh(case: Case, time_limit: float = 3600) -> tuple[MeshQuality, list[Finding]]:
    """Runs checkMesh beside the case, which it leaves as it is."""
    reports = {region: _report(case, region, time_limit) for region in case.mesh_regions}
    findings = [finding for region, text in reports.items() for finding in _findings(case, region, text)]
    return _quality("\n".join(reports.values())), findings


def _report(case: Case, region: str, time_limit: float) -> str:
    with tempfile.TemporaryDirectory(prefix="foam-agent-mesh-") as folder:
        mesh = Path(folder, "constant", "polyMesh")
        mesh.mkdir(parents=True)
        # checkMesh writes its sets of bad faces into the mesh's folder, so only the files are linked.
        for path in (case.root / "constant" / region / "polyMesh").glob("*"):
            if path.is_file():
                (mesh / path.name).symlink_to(path.resolve())
        Path(folder, "system").mkdir()
        for file, text in _DICTIONARIES.items():
            Path(folder, file).write_text(f"{header(file)}{text}\n")
        return case.installation.run("checkMesh", cwd=Path(folder), timeout=time_limit).stdout


def _quality(report: str) -> MeshQuality:
    def measures(label: str) -> list[float]:
        return [float(number) for number in re.findall(label + _NUMBER, report)]

    return MeshQuality(
        cells=int(sum(measures(r"\n    cells: +"))),
        max_non_orthogonality=max(measures("non-orthogonality Max: "), default=0),
        max_skewness=max(measures("Max skewness = "), default=0),
        max_aspect_ratio=max(measures("Max aspect ratio(?: =|:) "), default=0),
        failed_checks=tuple(line.strip() for line in re.findall(r"^ *\*\*\*(.+)", report, re.MULTILINE)),
    )


def _findings(case: Case, region: str, report: str) -> Iterator[Finding]:
    reader = LogReader()
    reader.feed(report)
    if (log := reader.finish()).error:
        yield error_finding(case, log, "checkMesh").model_copy(update={"log": None, "symptom": "mesh"})
        return
    quality = _quality(report)
    which = f"The mesh of {region}" if region else "The mesh"
    complaints = {check: _severity(check, quality) for check in quality.failed_checks}
    if (angle := quality.max_non_orthogonality) > 70:
        complaints[f"non-orthogonality reaches {angle:.0f} degrees"] = (
            "doubt" if angle > MAX_NON_ORTHOGONALITY else "warning"
        )
    for complaint, severity in complaints.items():
        yield Finding(
            code="bad_mesh",
            symptom="mesh",
            severity=severity,
            message=f"{which} is faulted by checkMesh: {complaint.rstrip('.')}."
            + " Check the geometry's coordinates, and mesh it again." * (severity != "warning"),
            subject=f"{region} {complaint[:24]}".strip(),
            excerpt=report[report.find("Checking geometry") :][:2500],
        )


def _severity(check: str, quality: MeshQuality) -> Severity:
    if _INVALID.search(check) or ("skewness" in check and quality.max_skewness > MAX_SKEWNESS):
        return "error"
    return "doubt" if _DOUBTFUL.search(check) else "warning"
