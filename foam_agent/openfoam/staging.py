"""Which of a case's steps make the mesh, and which the initial fields."""

import re
from itertools import groupby

from foam_agent.openfoam.case import Case
from foam_agent.openfoam.script import RESTORE_FIELDS, RESTORE_MESH, Step

_MAKES_MESH = re.compile(r"\w*[bB]lockMesh|(?!chemkin)\w+ToFoam|foamy\w+Mesh|(cartesian(2D)?|tet|p)Mesh")
_CHANGES_MESH = re.compile(
    r"(?!check|foam|move|reconstruct)\w*Mesh(es|Regions)?|\w*Baffles|(create|auto)Patch|\w*Set|setsToZones"
    r"|\w+Points|collapseEdges|refineWallLayer|combinePatchFaces|removeFaces|selectCells|\w+Zones?|surface\w+"
)
_REWRITES_FIELDS = re.compile(r"splitMesh(Regions)?|\w*Baffles|stitchMesh|PDRMesh")
_FIELD_PATH = re.compile(r"(\./)?0(/.*)?")
_FILE_COMMANDS = {"cp", "mv", "rm", "mkdir", "ln", "find", "sed", "touch", "foamDictionary"}

# In the order in which they run, for a case that has no script.
_MESHERS = (
    "blockMesh",
    "surfaceFeatureExtract",
    "surfaceFeatures",
    "snappyHexMesh",
    "extrudeMesh",
    "topoSet",
)
_OVERWRITING = ("createPatch", "createBaffles")
_INITIALISERS = ("setFields", "setAlphaField")


def makes_mesh(step: Step) -> bool:
    makes = _MAKES_MESH.fullmatch(step.application) or "-createBlockMesh" in step.arguments
    return bool(makes) and not step.folder


def concerns_mesh(step: Step) -> bool:
    if step.application in _FILE_COMMANDS:
        return any("polyMesh" in word for word in step.arguments)
    return bool(
        step.is_verbatim
        or step.folder
        or step.application == RESTORE_MESH
        or makes_mesh(step)
        or _CHANGES_MESH.fullmatch(step.application)
    )


def split_preparation(steps: list[Step], source: Case) -> tuple[tuple[Step, ...], tuple[Step, ...]]:
    """The mesh stage and the initialise stage.

    Scripts often restore the fields first. That moves behind the mesh unless a mesher rewrites them, so that
    a change to a field costs no new mesh.
    """
    end = max((index + 1 for index, step in enumerate(steps) if concerns_mesh(step)), default=0)
    while steps[end:] and steps[end].application == "checkMesh":
        end += 1
    meshing, rest = steps[:end], steps[end:]
    first = next((index for index, step in enumerate(meshing) if _concerns_fields(step)), end)
    late = [step for step in meshing[first:] if _concerns_fields(step)]
    if not _can_wait(meshing[first:], source):
        return tuple(meshing), tuple(rest)
    initialise = tuple(step for step, _ in groupby([*late, *rest]))
    return tuple(step for step in meshing if not _concerns_fields(step)), initialise


def inferred_steps(source: Case, *, has_mesh: bool) -> list[Step]:
    """What the dictionaries of a case with no script call for."""

    def called_for(*names: str) -> list[str]:
        return [name for name in names if source.has(f"system/{name}Dict")]

    meshers = [] if has_mesh else called_for(*_MESHERS, *_OVERWRITING)
    if not has_mesh and "blockMesh" not in meshers and source.has("constant/polyMesh/blockMeshDict"):
        meshers.insert(0, "blockMesh")
    steps = [
        Step(application=name, arguments=("-overwrite",) * (name in ("snappyHexMesh", *_OVERWRITING)))
        for name in meshers
    ]
    if source.regions and not (source.root / "constant" / source.regions[0] / "polyMesh").is_dir():
        steps.append(Step(application="splitMeshRegions", arguments=("-cellZones", "-overwrite")))
        steps += [
            Step(application="changeDictionary", arguments=("-region", region))
            for region in source.regions
            if source.has(f"system/{region}/changeDictionaryDict")
        ]
    return steps + [Step(application=name) for name in called_for(*_INITIALISERS)]


def _concerns_fields(step: Step) -> bool:
    if step.application in _FILE_COMMANDS:
        return any(_FIELD_PATH.fullmatch(word) for word in step.arguments)
    return step.application == RESTORE_FIELDS or bool(re.fullmatch(r"set\w*Fields?", step.application))


def _can_wait(steps: list[Step], source: Case) -> bool:
    """Whether the steps on fields give the same fields if they come after the others."""
    values_set = False
    for step in steps:
        if _concerns_fields(step):
            values_set |= step.application.startswith("set")
        elif _reads_fields(step, source) or (values_set and step.application != "renumberMesh"):
            return False
    maps_cells = any(step.application in ("renumberMesh", "subsetMesh") for step in steps)
    return not (maps_cells and any("nonuniform" in source.text(file) for file in source.files("0")))


def _reads_fields(step: Step, source: Case) -> bool:
    if step.application == "subsetMesh":
        return not any(word.startswith("-patch") for word in step.arguments)
    if step.application == "createPatch":
        return any(
            "patchFields" in source.text(file) for file in source.files("system") if "createPatch" in file
        )
    known = concerns_mesh(step) or step.application in {*_FILE_COMMANDS, "checkMesh", "chemkinToFoam"}
    return not known or step.is_verbatim or _REWRITES_FIELDS.fullmatch(step.application) is not None
