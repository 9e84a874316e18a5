"""How one answer is measured: function objects to run, and a way to read its history."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from foam_agent.answers.tables import Table, read_history
from foam_agent.build.compiler.drive import head, reference_pressure
from foam_agent.build.compiler.setup import Setup
from foam_agent.errors import FoamAgentError
from foam_agent.meshing.resolution import BACK, FRONT, mesh_share
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.case import Case, time_folders
from foam_agent.openfoam.mesh import PolyMesh
from foam_agent.openfoam.snapshot import Snapshot
from foam_agent.openfoam.writing import Entries, Value
from foam_agent.problem.values import in_space

History = tuple[Floats, Floats]
"""Times, and the value at each in its final unit."""

CROSSED = ("inlet", "outlet", "opening", "free_stream")
NEAR_ZERO = 0.05
"""An answer under this share of its kind's usual size is judged against that share."""
_KINEMATIC = {"Pa": "m^2/s^2", "N": "m^4/s^2", "N m": "m^5/s^2", "W": "m^5/s^3"}


@dataclass(frozen=True)
class SolvedFields:
    """What a physics' solver means by p and phi."""

    is_kinematic: bool = False
    """Whether p is divided by the density, and leaves out the fluid's weight. Else it is in Pa, and whole."""
    has_mass_flux: bool = True
    is_absolute: bool = False


_SOLVED_FIELDS: dict[str, SolvedFields] = {
    "incompressible": SolvedFields(is_kinematic=True, has_mass_flux=False),
    "thermal": SolvedFields(),
    "compressible": SolvedFields(is_absolute=True),
    "free_surface": SolvedFields(has_mass_flux=False),
}


@dataclass(frozen=True)
class Meter:
    functions: dict[str, Entries]
    history: Callable[[], History]
    label: str = ""
    unit: str = ""
    size: Callable[[], float] = lambda: 0.0
    """What the accuracy is a share of, where the value itself is smaller."""
    offset: float | None = 0.0
    """The level from which the value counts, such as the outlet's pressure. With None, only `size` counts."""
    from_period: Callable[[float], float] | None = None
    """For an answer that is not the history's mean, but follows from its period."""
    is_at_end: bool = False
    """Whether the last value is wanted, even of a history that swings."""
    reference: dict[str, float] = field(default_factory=dict)
    note: str = ""
    found: Callable[[], str] = lambda: ""
    """What only the finished solve can add to the note, such as where a maximum lies."""

    def last(self) -> float:
        return float(self.history()[1][-1])

    def within(self, on: "MeshedProblem") -> "Meter":
        """Its function objects act on that region. One that only makes a field is needed in each region."""
        functions = {
            name + on.region * (entries["writeControl"] == "none"): entries | on.place
            for name, entries in self.functions.items()
        }
        return replace(self, functions=functions)


def combined(meters: Sequence[Meter], value: Callable[[Floats], Floats]) -> Meter:
    """`value` gets a row for each meter, as far as all of them have been written."""

    def history() -> History:
        each = [one.history() for one in meters]
        count = min(len(times) for times, _ in each)
        return each[0][0][:count], value(np.array([values[:count] for _, values in each]))

    return Meter({name: entries for one in meters for name, entries in one.functions.items()}, history)


@dataclass(frozen=True)
class MeshedProblem:
    setup: Setup
    case: Case
    mesh: PolyMesh
    region: str = ""
    """In a case with several, the one that `setup` and `mesh` describe."""

    @cached_property
    def parts(self) -> list["MeshedProblem"]:
        """With heat, each region by itself."""
        parts = []
        for region, setup in self.setup.parts.items():
            if (mesh := PolyMesh.of(self.case, region) if region else self.mesh) is None:
                raise FoamAgentError(f"The region '{region}' has no mesh to measure on")
            parts.append(MeshedProblem(setup, self.case, mesh, region))
        return parts

    def last_fields(self) -> Snapshot:
        return Snapshot(self.case, self.region, [list(time_folders(self.case.root).values())[-1]])

    @property
    def place(self) -> Entries:
        """What a function object needs in order to act on this region."""
        return {"region": self.region} if self.region else {}

    @property
    def solved(self) -> SolvedFields:
        return _SOLVED_FIELDS[self.setup.regime.physics]

    @cached_property
    def share(self) -> float:
        return mesh_share(self.setup.problem.dimensions, self.mesh)

    @property
    def density(self) -> float:
        return self.setup.regime.fluid.density or 1.0

    @property
    def pressure_level(self) -> float:
        """On the scale of the solver's own pressure."""
        flow = self.setup.regime.gas
        return flow.back_pressure if flow else reference_pressure(self.setup.problem)[1]

    def weight_at(self, point: Floats) -> float:
        """The pressure of the fluid's weight, where the solver leaves that out."""
        setup = self.setup
        return head(setup.problem, setup.geometry, setup.regime.fluid, point) * self.solved.is_kinematic

    @property
    def pressure_scale(self) -> float:
        regime = self.setup.regime
        return self.density * regime.drive.speed**2 * (0.5 + 1 / regime.reynolds)

    def unit(self, unit: str, *, is_total: bool = False) -> str:
        """With no density, pressures and forces are per unit of it. A total in 2D is per metre of depth."""
        unit = _KINEMATIC.get(unit, unit) if self.setup.regime.fluid.density is None else unit
        return f"{unit}/m" if is_total and self.setup.problem.dimensions == "2d" else unit

    def note(self, *parts: str, is_total: bool = False) -> str:
        problem = self.setup.problem
        is_halved = any(boundary.type == "symmetry" for boundary in problem.boundaries.values())
        extents = [
            "for a metre of depth" * (problem.dimensions == "2d"),
            "for the part on this side of the symmetry plane" * is_halved,
        ]
        return "; ".join(filter(None, [*parts, *(extents if is_total else ())]))

    def mean_over(self, patches: list[str], field_name: str) -> tuple[Entries, str]:
        """The function object, and how it weighs the faces in words."""
        boundaries = self.setup.boundaries
        kinds = {boundaries[patch].type for patch in patches}
        if not kinds <= set(CROSSED):
            return over_patches(patches, "areaAverage", field_name), "by area"
        # Where as much enters as leaves, a mean by the net flow would divide by zero.
        is_fed = any(one.type == "inlet" for one in boundaries.values())
        if kinds <= {"inlet", "outlet"} or (is_fed and kinds == {"opening"}):
            return over_patches(
                patches, "weightedAverage", field_name, weightField="phi"
            ), "weighted by the flow"
        entries = over_patches(patches, "absWeightedAverage", field_name, weightField="phi")
        return entries, "weighted by the flow, in and out alike"

    def table(self, function: str, file: str = "*") -> Table:
        return read_history(self.case, function, self.region, file=file)

    def history(self, function: str, value: Callable[[Floats], Floats]) -> Callable[[], History]:
        """`value` turns the rows that the function object has written by then into the answer's values."""

        def read() -> History:
            table = self.table(function)
            return table.times, value(table.values)

        return read

    def inside(self, point: tuple[float, ...]) -> tuple[float, ...]:
        """A point on a wall or on the axis is moved a hair into the mesh, where a probe can find it."""
        place, mesh = np.array(in_space(point)), self.mesh
        hair = 1e-6 * self.setup.regime.drive.length
        if self.setup.problem.dimensions == "2d":
            place[2] = mesh.points[:, 2].mean()
        elif self.setup.problem.dimensions == "axisymmetric":
            place[1] = max(place[1], 100 * hair)
        for patch in (each for each in mesh.facts.patches if each.faces and each.name not in (FRONT, BACK)):
            centres, areas = mesh.face_centres[patch.span], mesh.face_areas[patch.span]
            face = int(KDTree(centres).query(place)[1])
            normal = areas[face] / np.linalg.norm(areas[face])
            beyond = (place - centres[face]) @ normal
            surface = self.setup.geometry.surface(patch.name)
            if surface.faces and beyond > -hair and surface.distance(np.array(in_space(point))) < 1e4 * hair:
                place -= (beyond + hair) * normal
        return tuple(place.tolist())


def function(kind: str, entries: Mapping[str, Value], library: str = "fieldFunctionObjects") -> Entries:
    """One that reports at every step."""
    return {"type": kind, "libs": f"({library})", "log": "false", "writeControl": "timeStep", **entries}


def over_patches(patches: list[str], operation: str, field_name: str, **more: Value) -> Entries:
    place = {"regionType": "patch", "name": patches[0], "names": f"({' '.join(patches)})"}
    return function(
        "surfaceFieldValue",
        {**place, "operation": operation, "fields": f"({field_name})", "writeFields": "false", **more},
    )


def extremes(field_name: str) -> Entries:
    """The least and the greatest value, of the cells and the boundary."""
    return function("fieldMinMax", {"fields": f"({field_name})", "location": "false"})


def over_cells(operation: str, field_name: str) -> Entries:
    entries = {
        "regionType": "all",
        "operation": operation,
        "fields": f"({field_name})",
        "writeFields": "false",
    }
    return function("volFieldValue", entries)
