"""Fields and meshes as they lie on disk, whole or decomposed."""

import gzip
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from foam_agent.checks.controls import Controls
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import Case, existing, time_folders
from foam_agent.openfoam.conditions import condition_type, constant, imposed
from foam_agent.openfoam.dialect import transport_file
from foam_agent.openfoam.expansion import Tree
from foam_agent.openfoam.fields import Field
from foam_agent.openfoam.inputs import built_mesh, in_region
from foam_agent.openfoam.mesh import Patch, PolyMesh

_CELL_FIELD = re.compile(rb"class\s+vol\w+Field")
_SPARE_COPY = re.compile(r".*(\.(orig|org|bak|old|m4|template|in|swp)|~)|\..*")
CONSTRAINTS = (
    "empty",
    "wedge",
    "symmetry",
    "symmetryPlane",
    "cyclic",
    "cyclicAMI",
    "cyclicACMI",
    "processor",
)
"""Patch types that dictate the condition of every field."""


def processor_folders(case: Case) -> list[Path]:
    return sorted(path for path in case.root.glob("processor[0-9s]*") if path.is_dir())


def stored_times(case: Case) -> dict[float, list[Path]]:
    """For each time, its one folder or, if it was not reconstructed, its folder on each processor."""
    pieces = [time_folders(folder) for folder in processor_folders(case)]
    times = {
        time: [piece[time] for piece in pieces]
        for time in (pieces[0] if pieces else ())
        if all(time in piece for piece in pieces)
    }
    whole = {time: [folder] for time, folder in time_folders(case.root).items()}
    # A utility run in parallel sets the first fields on the processors alone.
    first = {time: times[time] for time in list(times)[:1] if time <= min(whole, default=time)}
    return dict(sorted((times | whole | first).items()))


def times_with_fields(case: Case) -> dict[float, list[Path]]:
    """A function object may write a time folder of its own, which holds none of the solved fields."""
    region = case.mesh_regions[0]
    inputs = set(field_names(case.path("0") / region))

    def holds_results(folder: Path) -> bool:
        names = {path.name.removesuffix(".gz") for path in (folder / region).glob("*")}
        return bool(names & inputs if inputs else names)

    return {time: folders for time, folders in stored_times(case).items() if holds_results(folders[0])}


def field_names(folder: Path) -> list[str]:
    """The cell fields in a time folder."""
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    names = [path.name.removesuffix(".gz") for path in paths if path.is_file() and _holds_cells(path)]
    return [name for name in names if not is_spare_copy(name)]


def is_spare_copy(name: str) -> bool:
    return _SPARE_COPY.fullmatch(name) is not None


def _holds_cells(path: Path) -> bool:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
        return _CELL_FIELD.search(stream.read(4096)) is not None


def cell_values(case: Case, folders: list[Path], name: str) -> Floats | None:
    """A field's cell values, joined over processors. `name` may start with a region."""
    paths = [existing(folder / name) for folder in folders]
    pieces = [Field.read(case, path).internal for path in paths if path]
    found = [piece for piece in pieces if piece is not None and piece.size]
    return np.concatenate(found) if found else None


@dataclass(frozen=True)
class Start:
    """One region as the solver first meets it."""

    case: Case
    region: str
    mesh: PolyMesh | None
    folder: Path

    @classmethod
    def all_of(cls, case: Case) -> list["Start"]:
        folder = time_folders(case.root).get(Controls.of(case).start, case.path("0"))
        return [cls(case, region, built_mesh(case, region), folder / region) for region in case.mesh_regions]

    @cached_property
    def fields(self) -> dict[str, Field]:
        paths = (existing(self.folder / name) for name in field_names(self.folder))
        return {path.name.removesuffix(".gz"): Field.read(self.case, path) for path in paths if path}

    @property
    def patches(self) -> tuple[Patch, ...]:
        return self.mesh.facts.patches if self.mesh else ()

    @property
    def is_incompressible(self) -> bool:
        """Then the volume that enters must leave, and only differences of pressure matter."""
        has_thermo = any("thermo" in file for file in self.case.files("constant"))
        return self.case.has(transport_file(self.case, self.region)) and not has_thermo

    @property
    def pressure(self) -> str:
        """The name of the pressure that is solved for."""
        return "p_rgh" if "p_rgh" in self.fields else "p"

    @property
    def is_in_pascals(self) -> bool:
        """Otherwise the pressure is divided by the density."""
        return self.pressure in self.fields and bool((self.fields[self.pressure].dimensions or (0,))[0])

    def file(self, name: str) -> str:
        return in_region("0", self.region, name)

    def constant(self, name: str) -> str:
        return in_region("constant", self.region, name)

    def condition(self, name: str, patch: Patch) -> str:
        """The type of a field's condition on a patch; empty if it has none."""
        return condition_type(self.fields.get(name), patch)

    def conditions(self, name: str) -> Tree:
        found = self.fields[name].tree.get("boundaryField")
        return found if isinstance(found, dict) else {}

    def orphans(self, name: str) -> list[str]:
        """The keys of a field's conditions that name no patch, group or type of the mesh."""
        labels = {label for patch in self.patches for label in (patch.name, patch.type, *patch.groups)}
        keys = (key for key, condition in self.conditions(name).items() if isinstance(condition, dict))
        return [
            key for key in keys if key not in labels and key[0] != '"' and not key.startswith(CONSTRAINTS)
        ]

    def fixed_value(self, name: str, patch: Patch) -> Floats | None:
        is_fixed = self.condition(name, patch) in ("fixedValue", "uniformFixedValue")
        return imposed(self.fields[name], patch) if is_fixed else None

    def setting(self, name: str, patch: Patch, entry: str) -> float | None:
        """A number in a field's condition, unless it varies in time."""
        found = constant(self.fields[name], patch, entry) if name in self.fields else None
        return float(found.mean()) if found is not None and found.shape[1] == 1 and found.size else None

    def given_values(self, name: str) -> list[Floats]:
        """A field's values in the cells, and on each patch that fixes them."""
        inside = self.fields[name].internal if name in self.fields else None
        given = [inside, *(self.fixed_value(name, patch) for patch in self.patches)]
        return [cells for cells in given if cells is not None and cells.size]

    def fixed_outflows(self) -> Iterator[tuple[Patch, float]]:
        """The mean outward velocity on each patch where velocity is fixed and has a normal part."""
        for patch in (patch for patch in self.patches if patch.area):
            velocity = self.fixed_value("U", patch)
            if self.condition("U", patch) == "surfaceNormalFixedValue":
                if outward := self.setting("U", patch, "refValue"):
                    yield patch, outward
            elif self.mesh and velocity is not None and velocity.shape in ((1, 3), (patch.faces, 3)):
                outward = float((self.mesh.face_areas[patch.span] * velocity).sum()) / patch.area
                if abs(outward) > 1e-3 * np.abs(velocity).max():
                    yield patch, outward

    def inflows(self) -> list[Patch]:
        fixed = [patch for patch, outward in self.fixed_outflows() if outward < 0]
        return fixed + [patch for patch in self.patches if "lowRateInlet" in self.condition("U", patch)]
