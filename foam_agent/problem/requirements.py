"""The closed set of things that a request can ask for.

Reasoners extract these; shared code applies and checks them. Every value is in SI units and is what the user
said, not what OpenFOAM needs: a pressure stays in Pa even where the solver wants it divided by density.
The docstrings and field descriptions are also what a language model is shown.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from foam_agent.problem.fluids import ATMOSPHERE
from foam_agent.problem.unit_names import Datum

Role = Literal["inlet", "outlet", "wall", "moving_wall", "obstacle", "far_field", "symmetry"]
Side = Literal["left", "right", "bottom", "top", "back", "front", "sides", "front_and_back"]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Boundary(Part):
    """The patches that fit everything given here. Give only what the request says."""

    name: str | None = None
    role: Role | None = None
    side: Side | None = None
    """Left and right lie along x; bottom and top along gravity, or else y."""


class Region(Part):
    """A part of the domain: a box (low, high), a sphere (centre, radius), or the part on one side."""

    low: list[float] | None = None
    high: list[float] | None = None
    centre: list[float] | None = None
    radius: float | None = None
    side: Side | None = None


class Quoted(Part):
    quote: str
    """The words of the request that state this, verbatim, with every number that it uses."""
    assumed: bool = False
    """Your own choice where the request is silent. `quote` then says what you chose."""

    @property
    def shown(self) -> str:
        """For people, who must not take a reader's choice for their own words."""
        return f"Assumed: {self.quote}" if self.assumed else self.quote


class BoundaryValue(Quoted):
    """A field's value on a boundary."""

    kind: Literal["boundary_value"] = "boundary_value"
    boundary: Boundary
    field: str
    """OpenFOAM's name: U, p, T, k, epsilon, alpha.water."""
    value: list[float]
    """One number, or three for a vector. One number for U is a speed; a negative one points down its axis."""
    unit: str = ""
    """The SI unit, such as Pa or m^2/s^2; empty if the request gave a bare number."""
    datum: Datum | None = None
    """Of a pressure in Pa, where the request says (psig, bar abs). Do not add or subtract an atmosphere."""
    measure: Literal[
        "value", "volume_flow_rate", "mass_flow_rate", "angular_speed", "heat_flux", "turbulence_intensity"
    ] = "value"
    direction: list[float] | None = None
    """A vector, if the request gives a speed and a direction. For a rotation, its right-handed axis."""
    profile: Literal["uniform", "parabolic_mean", "parabolic_peak"] | None = None
    """Only where the request says. With none it is uniform."""

    @property
    def is_uniform(self) -> bool:
        return self.profile in (None, "uniform")


class BoundaryCondition(Quoted):
    """The kind of condition on a boundary."""

    kind: Literal["boundary_condition"] = "boundary_condition"
    boundary: Boundary
    field: str | None = None
    """Null for a type of patch: wall, empty, symmetry."""
    condition: str
    """OpenFOAM's type (noSlip, slip, zeroGradient, kqRWallFunction), or wallFunction for the usual ones."""


class InitialValue(Quoted):
    """A field's value at the start, everywhere or in a region."""

    kind: Literal["initial_value"] = "initial_value"
    field: str
    value: list[float]
    unit: str = ""
    datum: Datum | None = None
    region: Region | None = None


FieldValue = BoundaryValue | InitialValue


def on_datum(stated: FieldValue, *, absolute: bool) -> list[float]:
    """The value as an absolute or a gauge pressure. One with no datum is taken as it stands."""
    if stated.datum is None or stated.unit not in ("Pa", "") or (stated.datum == "absolute") == absolute:
        return stated.value
    return [part + (ATMOSPHERE if absolute else -ATMOSPHERE) for part in stated.value]


class MaterialProperty(Quoted):
    """A physical constant of the material or its surroundings."""

    kind: Literal["material_property"] = "material_property"
    name: str
    """nu (kinematic), mu (dynamic), rho, sigma, Cp, Pr, molWeight, R, gamma, beta, kappa, E, poisson, g,
    or another keyword of the case's `constant` files."""
    value: list[float]
    unit: str = ""
    phase: str | None = None
    """In a case with several: a phase's name, `liquid` or `gas`."""


class Fluid(Quoted):
    """A fluid named in place of its properties."""

    kind: Literal["fluid"] = "fluid"
    name: str
    """With its state of matter where the request gives one: `liquid water`, `steam`, `ethanol vapour`."""
    temperature: float | None = None
    pressure: float | None = None
    datum: Datum | None = None
    """Of the pressure, which is absolute by default."""
    phase: str | None = None

    @property
    def absolute_pressure(self) -> float | None:
        is_gauge = self.datum == "gauge" and self.pressure is not None
        return (self.pressure or 0) + ATMOSPHERE if is_gauge else self.pressure


class FlowNumber(Quoted):
    """A dimensionless number that the case must have."""

    kind: Literal["flow_number"] = "flow_number"
    name: Literal["Re", "Ma", "Ra"]
    value: float
    length: float | None = None
    """The reference length, if the request names one."""


class Model(Quoted):
    """A solver, a model or a kind of physics."""

    kind: Literal["model"] = "model"
    aspect: Literal[
        "solver", "algorithm", "turbulence", "viscosity", "time", "compressibility", "dimensions", "species"
    ]
    name: str
    """solver: its name. algorithm: SIMPLE, PISO, PIMPLE. turbulence: laminar, turbulent, RAS, LES or a
    model's OpenFOAM name. viscosity: a model's OpenFOAM name. time: steady, transient. compressibility:
    compressible, incompressible. dimensions: 1D, 2D, 3D, axisymmetric. species: one that must be present."""


class CaseKind(Quoted):
    """Words that only say what kind of flow or geometry this is. Checked against the tutorial chosen."""

    kind: Literal["case_kind"] = "case_kind"
    terms: list[str]


class Extent(Quoted):
    """The size of the whole domain along one axis."""

    kind: Literal["extent"] = "extent"
    axis: Literal["x", "y", "z"]
    size: float
    start: float | None = None


class Cells(Quoted):
    """The number of cells, along one axis or in all."""

    kind: Literal["cells"] = "cells"
    count: int
    axis: Literal["x", "y", "z"] | None = None
    bound: Literal["exactly", "about", "at_most"] = "exactly"


class Domain(Quoted):
    """The domain's shape, where it need not be the tutorial's. x runs downstream; `extent` gives the size."""

    kind: Literal["domain"] = "domain"
    shape: Literal["channel", "closed_box", "pipe", "backward_step", "forward_step", "ramp", "polygon"]
    size: float | None = None
    """A pipe's diameter, a step's height, or a ramp's angle in degrees."""
    position: float | None = None
    """From the inlet to a step or to the foot of a ramp."""
    points: list[list[float]] = Field(default_factory=list)
    """A polygon's corners."""


class Body(Quoted):
    """A solid in the flow. The first three shapes are 2D."""

    kind: Literal["body"] = "body"
    shape: Literal["circle", "rectangle", "polygon", "sphere", "cylinder", "box"]
    size: list[float] = Field(default_factory=list)
    """A diameter; a cylinder's diameter and length along z; the sides of a rectangle or box."""
    centre: list[float] | None = None
    angle: float = 0
    """Degrees anticlockwise about z."""
    points: list[list[float]] = Field(default_factory=list)
    """A polygon's corners."""
    name: str | None = None


class FreeShape(Quoted):
    """A geometry that neither the tutorial nor `domain` and `body` can give. It gets a Gmsh script."""

    kind: Literal["free_shape"] = "free_shape"


class Refinement(Quoted):
    """Finer cells near a boundary or in a region. With neither: the cell size everywhere."""

    kind: Literal["refinement"] = "refinement"
    boundary: Boundary | None = None
    region: Region | None = None
    cell_size: float | None = None


class BoundaryRole(Quoted):
    """Ties two or three of a boundary's name, role and side together."""

    kind: Literal["boundary_role"] = "boundary_role"
    boundary: Boundary


class MeshFile(Quoted):
    """What the request says of the user's own mesh or surface file."""

    kind: Literal["mesh_file"] = "mesh_file"
    unit: float | None = None
    """The file's unit of length, in metres."""
    flow: Literal["around", "through"] | None = None


class TimeControl(Quoted):
    """A setting of the time loop. For a steady case, `end` counts iterations."""

    kind: Literal["time_control"] = "time_control"
    setting: Literal["start", "end", "step", "write_interval", "write_every_steps", "max_courant", "adaptive"]
    value: float
    """For `adaptive`: 1 or 0."""
    unit: Literal["s", "steps"] | None = None
    """Whether the request gave a time or a number of steps or iterations. None for a bare number."""


class Output(Quoted):
    """A number or picture wanted from the results."""

    kind: Literal["output"] = "output"
    what: Literal[
        "forces", "force_coefficients", "pressure_drop", "pressure_gradient", "flow_rate", "y_plus",
        "wall_heat_flux", "nusselt", "average", "probe", "profile", "picture",
    ]  # fmt: skip
    """`average` is a field's mean on a boundary. A probe is read at the end time, and has its history."""
    field: str | None = None
    boundary: Boundary | None = None
    points: list[list[float]] = Field(default_factory=list)
    """A probe's places, or the two ends of a profile or of a pressure drop."""
    centreline: Literal["vertical", "horizontal", "lengthwise"] | None = None
    """For a profile, in place of points."""
    reference_area: float | None = None
    reference_length: float | None = None
    reference_speed: float | None = None
    """These three only where the request states them, for coefficients or a Nusselt number."""
    times: list[float] = Field(default_factory=list)
    """When a picture is to be taken."""
    planes: list[float] = Field(default_factory=list)
    """Where a picture's slices lie along their normal."""
    renderer: Literal["paraview"] | None = None
    """Only if the request names it for a picture."""


class Resources(Quoted):
    """Where to run."""

    kind: Literal["resources"] = "resources"
    cores: int | None = None
    cluster: bool = False
    account: str | None = None
    partition: str | None = None
    nodes: int | None = None
    tasks_per_node: int | None = None
    wall_time: float | None = None


class NamedEntry(Quoted):
    """A dictionary entry that must have a value. For what no other kind covers."""

    kind: Literal["named_entry"] = "named_entry"
    file: str
    entry: str
    """Keys joined by /."""
    value: str


class Statement(Quoted):
    """Something that code cannot check. The last resort: the run then ends as not fully confirmed."""

    kind: Literal["statement"] = "statement"
    claim: str = ""
    """How the case will meet it; empty if it will not."""


Requirement = Annotated[
    BoundaryValue
    | BoundaryCondition
    | InitialValue
    | MaterialProperty
    | Fluid
    | FlowNumber
    | Model
    | CaseKind
    | Extent
    | Cells
    | Domain
    | Body
    | FreeShape
    | Refinement
    | BoundaryRole
    | MeshFile
    | TimeControl
    | Output
    | Resources
    | NamedEntry
    | Statement,
    Field(discriminator="kind"),
]
