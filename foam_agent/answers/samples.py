"""Fields at points and along lines."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from foam_agent.answers.gauge import EVERY_STEP, WITH_FIELDS, Curve, Gauge, Signal, function
from foam_agent.answers.scope import field_conversion, field_size, solved_field
from foam_agent.answers.tables import output_folders, read_history
from foam_agent.checks.subject import CannotTellError, Subject, shown
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.mesh import MeshFacts
from foam_agent.openfoam.patches import directions
from foam_agent.openfoam.values import to_text
from foam_agent.problem.requirements import Output, Side

_USUAL_FIELDS = ("U", "p", "T")
_LINE_POINTS = 201
_NOT_FOUND = 1e30
"""A probe outside the mesh reads as a huge negative number."""
_INSIDE = 1e-6
"""The share of the domain's size by which a point on its edge is moved in, so that a cell holds it."""


def components(field: str, values: Floats) -> dict[str, Floats]:
    width = values.shape[1]
    endings = [""] if width == 1 else list("xyz") if width == 3 else map(str, range(width))
    return {field + ending: column for ending, column in zip(endings, values.T, strict=True)}


def probe(output: Output, subject: Subject, name: str) -> Gauge:
    if not output.points:
        raise CannotTellError("a probe needs a point")
    region, points = _placed(output.points, subject)
    fields = (
        [output.field]
        if output.field
        else [each for each in _USUAL_FIELDS if solved_field(subject, each, region)]
    )
    conversions = {field: field_conversion(subject, field, region) for field in fields}
    entries = {
        "fields": f"({' '.join(fields)})",
        "probeLocations": f"({' '.join(to_text(point.tolist()) for point in points)})",
        "interpolationScheme": "cellPoint",
    }

    def read_field(field: str) -> list[Signal]:
        table, to = read_history(subject.case, name, region, file=field), conversions[field]
        if table.values.shape[1] % len(points) or (table.values[-1] < -_NOT_FOUND).any():
            raise CannotTellError("a probe lies outside the fluid")
        return [
            Signal(
                f"probe_{part}" + (f"_{index + 1}" if len(points) > 1 else ""),
                f"{part} at {shown(output.points[index])}",
                to.unit,
                table.times,
                to.factor * history,
                to.factor * field_size(subject, field, region),
                note=to.note,
            )
            for index, block in enumerate(np.hsplit(table.values, len(points)))
            for part, history in components(field, block).items()
            if field != "U" or "xyz".index(part[-1]) in subject.meshes[region].facts.solved_axes
        ]

    return Gauge(
        f"{', '.join(fields)} at {', '.join(map(shown, points))}",
        {name: function("probes", "sampling", region, entries | EVERY_STEP)},
        lambda: [signal for field in fields for signal in read_field(field)],
    )


def pressure_between_points(output: Output, subject: Subject, name: str) -> Gauge:
    if len(output.points) != 2 or output.what != "pressure_drop":
        raise CannotTellError("between points, a pressure drop is measured, and from two of them")
    probes = probe(output.model_copy(update={"field": "p"}), subject, name)
    label = f"Pressure drop from {shown(output.points[0])} to {shown(output.points[1])}"

    def read() -> list[Signal]:
        first, last = (signal for signal in probes.read() if isinstance(signal, Signal))
        drop = first.values - last.values
        return [replace(first, name="pressure_drop", label=label, values=drop, size=first.size / 100)]

    return replace(probes, read=read)


def profile(output: Output, subject: Subject, name: str) -> Gauge:
    region, (start, end) = _line(output, subject)
    field = output.field or "U"
    to = field_conversion(subject, field, region)
    kind = "uniform" if subject.case.installation.fork == "com" else "lineUniform"
    ends = f"start {to_text(start.tolist())}; end {to_text(end.tolist())};"
    entries = {
        "fields": f"({field})",
        "interpolationScheme": "cellPoint",
        "setFormat": "csv",
        "sets": f"( line {{ type {kind}; axis xyz; {ends} nPoints {_LINE_POINTS}; }} )",
    }
    label = f"{field} from {_rounded(start, start, end)} to {_rounded(end, start, end)}"

    def read() -> list[Curve]:
        folders = output_folders(subject.case, name, region)
        *earlier, last = (_line_table(folder) for folder in [*folders.values()][-2:])
        points, values = last[:, :3], to.factor * last[:, 3:]
        columns = {"distance [m]": np.linalg.norm(points - start, axis=1)}
        columns |= {f"{axis} [m]": column for axis, column in components("", points).items()}
        columns |= {f"{part} [{to.unit or 1}]": each for part, each in components(field, values).items()}
        drift = None
        if earlier and earlier[0].shape == last.shape and (span := np.ptp(last[:, 3:], axis=0).max()):
            drift = float(np.abs(last - earlier[0])[:, 3:].max() / span)
        return [Curve(f"profile_{field}", label, to.unit, max(folders), columns, drift, to.note)]

    return Gauge(label, {name: function("sets", "sampling", region, entries | WITH_FIELDS)}, read)


def _rounded(point: Floats, start: Floats, end: Floats) -> str:
    step = 10 ** np.floor(np.log10(np.linalg.norm(end - start)) - 3)
    return shown((point / step).round() * step)


def _line_table(folder: Path) -> Floats:
    lines = [line for path in sorted(folder.glob("*.csv"))[:1] for line in path.read_text().splitlines()[1:]]
    if len(lines) < 2:
        raise CannotTellError("the line does not pass through the fluid")
    return np.loadtxt(lines, delimiter=",")


def _line(output: Output, subject: Subject) -> tuple[str, list[Floats]]:
    if len(output.points) == 2 and output.points[0] != output.points[1]:
        return _placed(output.points, subject)
    if not output.centreline:
        raise CannotTellError("a profile needs a centreline or two different ends")
    region = next((each for each in subject.meshes if solved_field(subject, output.field or "U", each)), None)
    if region is None:
        raise CannotTellError(f"this case has no field {output.field or 'U'}")
    facts = subject.meshes[region].facts
    axis = _centreline_axis(output, subject, region)
    middle = facts.box.centre
    if facts.sectors != 1 and axis == int(np.argmax(facts.box.size)):
        middle = np.clip(np.zeros(3), facts.box.low, facts.box.high)
    ends = [np.where(np.arange(3) == axis, corner, middle) for corner in (facts.box.low, facts.box.high)]
    return region, [_moved_inside(point, facts) for point in ends]


def _centreline_axis(output: Output, subject: Subject, region: str) -> int:
    facts = subject.meshes[region].facts
    if output.centreline != "lengthwise":
        side: Side = "top" if output.centreline == "vertical" else "right"
        [(axis, _)] = directions(side, subject.case, facts, region)
        return axis
    longest, *others = sorted(facts.solved_axes, key=lambda axis: -facts.box.size[axis])
    if others and facts.box.size[others[0]] > 0.99 * facts.box.size[longest]:
        raise CannotTellError("this domain has several centrelines: say vertical or horizontal")
    return longest


def _placed(stated: list[list[float]], subject: Subject) -> tuple[str, list[Floats]]:
    """The first region whose box holds all the points. Along an axis that is not solved, any place does."""
    if any(len(point) not in (1, 2, 3) for point in stated):
        raise CannotTellError("a point has up to three coordinates")
    for region, mesh in subject.meshes.items():
        box, solved = mesh.facts.box, list(mesh.facts.solved_axes)
        points = np.tile(box.centre, (len(stated), 1))
        for row, point in zip(points, stated, strict=True):
            axes = solved if len(point) == 3 or len(point) > len(solved) else solved[: len(point)]
            row[axes] = [point[axis] for axis in axes] if len(point) == 3 else point[: len(axes)]
        if (np.abs(np.clip(points, box.low, box.high) - points) <= _INSIDE * np.array(box.size)).all():
            return region, [_moved_inside(point, mesh.facts) for point in points]
    raise CannotTellError(f"a point lies outside the mesh, which spans {shown(box.low)} to {shown(box.high)}")


def _moved_inside(point: Floats, facts: MeshFacts) -> Floats:
    margin = _INSIDE * np.array(facts.box.size)
    return np.clip(point, facts.box.low + margin, facts.box.high - margin)
