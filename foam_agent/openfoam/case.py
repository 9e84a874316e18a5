"""A case folder, read through the installation whose includes and programs it uses."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from foam_agent.errors import RefusedError
from foam_agent.openfoam import values
from foam_agent.openfoam.dictionary import Dictionary, read_text
from foam_agent.openfoam.expansion import Tree, as_text, expand, lookup
from foam_agent.openfoam.installation import Installation

CONTROL_DICT = "system/controlDict"
SCHEMES, SOLUTION = "system/fvSchemes", "system/fvSolution"

SET_FIELDS_DICT = "system/setFieldsDict"
_MODULE_RUNNERS = {"solver": "foamRun", "regionSolvers": "foamMultiRun"}
_GENERATED = {"polyMesh", "polyMesh.orig", "faMesh", "extendedFeatureEdgeMesh"}
_TIME_NAME = re.compile(r"-?\d+(\.\d*)?(e[-+]?\d+)?")


def existing(path: Path) -> Path | None:
    """The file or its gzipped twin, which OpenFOAM reads in its place."""
    return next((found for found in (path, path.with_name(f"{path.name}.gz")) if found.is_file()), None)


def time_folders(folder: Path) -> dict[float, Path]:
    """The written times of a case or of one of its processor folders, earliest first."""
    found = {
        float(path.name): path
        for path in folder.iterdir()
        if _TIME_NAME.fullmatch(path.name) and path.is_dir()
    }
    return dict(sorted(found.items()))


@dataclass(frozen=True)
class Case:
    """Files are named as OpenFOAM users name them: `system/fvSchemes`, `0/U`.

    Where the case has a `0.orig`, that is what `0/` names: it is the source from which `Allrun` restores
    `0` before utilities overwrite it. For what the solver really read, see `openfoam.fields`.
    """

    root: Path
    installation: Installation

    def path(self, file: str) -> Path:
        parts = PurePosixPath(file).parts
        if not parts or parts[0] == "/" or ".." in parts:
            raise RefusedError(f"'{file}' is not a file inside the case")
        if parts[0] == "0" and (self.root / "0.orig").is_dir():
            parts = ("0.orig", *parts[1:])
        path = self.root.joinpath(*parts)
        return existing(path) or path

    def has(self, file: str) -> bool:
        return self.path(file).is_file()

    def files(self, *folders: str) -> list[str]:
        """The input files, without meshes, under the given folders or else `system`, `constant` and `0`."""
        names = []
        for folder in folders or ("system", "constant", "0"):
            top = self.path(folder)
            inside = (path.relative_to(top) for path in sorted(top.rglob("*")) if path.is_file())
            names += [
                f"{folder}/{path}".removesuffix(".gz") for path in inside if not _GENERATED & set(path.parts)
            ]
        return names

    def text(self, file: str) -> str:
        return read_text(self.path(file))

    def dictionary(self, file: str) -> Dictionary:
        """The file as written."""
        return Dictionary.parse(self.text(file), file)

    def tree(self, file: str) -> Tree:
        """The file as OpenFOAM sees it; empty if it is missing."""
        return expand(self.dictionary(file), self.path(file), self.find_include) if self.has(file) else {}

    def get(self, file: str, entry: str) -> str | None:
        """An entry as OpenFOAM sees it. For entries inside lists, use `dictionary`."""
        found = lookup(self.tree(file), entry)
        return None if found is None else as_text(found)

    def number(self, file: str, entry: str) -> float | None:
        return values.number(self.get(file, entry))

    @property
    def solver(self) -> str | None:
        """The program. Since its version 13, the Foundation's cases name only the modules that it loads."""
        implied = (program for key, program in _MODULE_RUNNERS.items() if self.get(CONTROL_DICT, key))
        return self.get(CONTROL_DICT, "application") or next(implied, None)

    @property
    def regions(self) -> list[str]:
        """The mesh regions of a multi-region case; empty for any other."""
        return list(self.region_kinds)

    @property
    def mesh_regions(self) -> list[str]:
        """The regions to look at: a single-region case has the one that is named by the empty string."""
        return self.regions or [""]

    @property
    def region_kinds(self) -> dict[str, str]:
        """Whether each region is a `fluid`, a `solid` or another kind."""
        groups = re.findall(r"(\w+)\s*\(([^()]*)\)", self.get("constant/regionProperties", "regions") or "")
        if groups or not isinstance(modules := self._region_solvers(), dict):
            return {name: kind for kind, names in groups for name in names.split()}
        kinds = {name: re.search("solid|film", str(module).lower()) for name, module in modules.items()}
        return {name: kind[0] if kind else "fluid" for name, kind in kinds.items()}

    def _region_solvers(self) -> "str | Tree | None":
        """By pattern first, so that a single-region case with a syntax error still has no regions."""
        is_named = self.has(CONTROL_DICT) and "regionSolvers" in self.text(CONTROL_DICT)
        return self.tree(CONTROL_DICT).get("regionSolvers") if is_named else None

    def find_include(self, directive: str, name: str, including: Path) -> Path | None:
        if directive.endswith("Etc"):
            return existing(self.installation.etc / name)
        folders = {
            "<case>": self.root,
            "<system>": self.root / "system",
            "<constant>": self.root / "constant",
        }
        variables = self.installation.variables | {"FOAM_CASE": str(self.root)}
        for tag, folder in (folders | {"<etc>": self.installation.etc}).items():
            name = name.replace(tag, str(folder))
        name = re.sub(r"\$\{?(\w+)\}?", lambda match: variables.get(match[1], match[0]), name)
        return existing(including.parent / name)


def require_case(folder: Path) -> Path:
    """The absolute path of a folder that a user gave as a case."""
    if not (folder / "system").is_dir():
        raise RefusedError(f"{folder} is not an OpenFOAM case: it has no system folder")
    return folder.resolve()
