"""A labelled drawing of a problem as it was understood: its sizes, its boundaries and the way of the flow."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from foam_agent.answers.display_units import Units
from foam_agent.build.compiler.thermal.heating import is_heated
from foam_agent.geometry.faces import AXIS, Floats, Geometry, Surface, Vector
from foam_agent.pictures.focus import answer_points
from foam_agent.problem.model import Problem
from foam_agent.problem.values import in_space, unit_vector
from foam_agent.report.charts import INK, SOFT, Chart, chart_of, label, new_axes
from foam_agent.report.conditions import kind_of, zone_faces

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLOURS = {
    "inlet": "#0072b2", "free_stream": "#0072b2", "outlet": "#009e73", "opening": "#009e73",
    "symmetry": "#8e6bb8", "periodic": "#8e6bb8", "wall": "#39434f", "interface": "#8a94a1",
}  # fmt: skip
_HEATED, _FLUID, _SOLID, _ZONE = "#d55e00", "#e4f0fa", "#d5dae1", "#e69f00"
_WIDTH, _MOST_HEIGHT, _MOST_SLENDER = 4.0, 2.6, 6
"""In inches, of the shape itself."""
_ROOM = (1.15, 0.62)
_MOST_LABELS, _MOST_CORNERS = 16, 40
_EYE = np.array([-0.45, 0.42, 0.79])


def sketch(problem: Problem, geometry: Geometry, stream: Vector | None, units: Units) -> Chart:
    view, geometry = _View(geometry), geometry.model_copy(update={"zones": zone_faces(problem, geometry)})
    with new_axes((_WIDTH + 2 * _ROOM[0], view.size[1] + 2 * _ROOM[1] + 0.3)) as axes:
        sheet = _Sheet(axes, view)
        (_draw_solid if geometry.dimensions == "3d" else _draw_flat)(sheet, problem, geometry)
        (_edge_lengths if geometry.dimensions == "3d" else _ordinates)(sheet, geometry, units)
        for patch in geometry.patches[:_MOST_LABELS]:
            _label_patch(sheet, problem, geometry, patch)
        if geometry.far_field and stream:
            _free_stream(sheet, geometry.far_field, np.array(stream))
        for name, point in list(answer_points(problem))[:_MOST_LABELS]:
            axes.plot(*view(np.array(point)), "x", color=INK, markersize=5)
            sheet.callout(name, view(np.array(point)), np.array([0.0, 1.0]), INK)
        kinds = {"2d": "In the x-y plane", "axisymmetric": "Half section about the x axis", "3d": "In 3D"}
        return chart_of(kinds[geometry.dimensions] + ", not to scale" * view.is_stretched, axes)


class _View:
    """From metres to inches on the sheet, with the origin at the lower left of the shape."""

    def __init__(self, geometry: Geometry) -> None:
        self.low, self.high = geometry.whole.low, geometry.whole.high
        self.basis, self.eye = np.eye(3)[:2], np.eye(3)[2]
        if geometry.dimensions == "3d":
            sizes = self.high - self.low
            # The longest side runs across the sheet. Over ground z is up.
            order = [0, 2, 1] if geometry.ground else [2, 1, 0] if sizes[2] > 2 * sizes[0] else [0, 1, 2]
            up = np.eye(3)[order[1]]
            self.eye = (
                _EYE[0] * np.eye(3)[order[0]] + _EYE[1] * up + _EYE[2] * np.cross(np.eye(3)[order[0]], up)
            )
            across = np.cross(up, self.eye) / np.linalg.norm(np.cross(up, self.eye))
            self.basis = np.array([across, np.cross(self.eye, across)])
        box = np.array(np.meshgrid(*zip(self.low, self.high, strict=True))).reshape(3, -1).T @ self.basis.T
        self._origin, extent = (
            box.min(axis=0),
            np.maximum(np.ptp(box, axis=0), 1e-9 * np.ptp(box, axis=0).max()),
        )
        self.size = (
            extent * min(_WIDTH / extent[0], _MOST_HEIGHT / extent[1]) * (0.6 if geometry.far_field else 1)
        )
        self.is_stretched = bool(self.size.min() * _MOST_SLENDER < self.size.max() and not geometry.far_field)
        if self.is_stretched:
            self.size = np.maximum(self.size, 1.0)
        self._scale = self.size / extent

    def __call__(self, points: Floats) -> Floats:
        return np.asarray((points @ self.basis.T - self._origin) * self._scale)

    def way(self, direction: Floats) -> Floats:
        seen = self.basis @ direction
        return np.asarray(seen / length if (length := np.linalg.norm(seen)) > 0.05 else [0.0, 1.0])


class _Sheet:
    def __init__(self, axes: "Axes", view: _View) -> None:
        self.axes, self.view = axes, view
        self._taken: list[tuple[Floats, float]] = []
        spare = (_WIDTH - view.size[0]) / 2 + _ROOM[0] - 0.1
        axes.set(
            xlim=(-spare, view.size[0] + spare), ylim=(-_ROOM[1] - 0.2, view.size[1] + _ROOM[1]), aspect=1
        )
        axes.set_axis_off()

    def text(self, words: str, at: Floats, colour: str = SOFT, **style: Any) -> None:
        self._taken.append((at, _half_width(words)))
        self.axes.text(at[0], at[1], label(words), color=colour, ha="center", va="center", **style)

    def is_free(self, words: str, at: Floats) -> bool:
        gaps = ((np.abs(at - other), half + _half_width(words)) for other, half in self._taken)
        return all(gap[0] > width or gap[1] > 0.15 for gap, width in gaps)

    def callout(self, words: str, at: Floats, way: Floats, colour: str) -> None:
        """With a leader, at the first free place along `way` or beside it."""
        half, beside = _half_width(words), np.array([-way[1], way[0]])
        places = [
            at + way * (reach + half * abs(way[0])) + beside * shift
            for reach in (0.24, 0.44)
            for shift in (0, 0.2, -0.2, 0.5, -0.5, 0.9, -0.9)
        ]
        place = next((each for each in places if self.is_free(words, each)), places[0])
        self.axes.plot(*np.array([at, place]).T, color=colour, linewidth=0.6)
        self.text(words, place, colour, weight="bold", bbox={"color": "white", "pad": 0.8})

    def arrow(self, start: Floats, end: Floats, colour: str) -> None:
        style = {"arrowstyle": "-|>", "color": colour, "linewidth": 1.6, "shrinkA": 0, "shrinkB": 0}
        self.axes.annotate(
            "", (end[0], end[1]), (start[0], start[1]), arrowprops=style, annotation_clip=False
        )


def _half_width(words: str) -> float:
    return 0.045 * len(words) + 0.03


def _colour(problem: Problem, geometry: Geometry, patch: str) -> str:
    is_hot = patch in problem.boundaries and is_heated(problem.boundaries[patch])
    return _HEATED if is_hot else _COLOURS[kind_of(problem, geometry, patch)]


def _zone_colour(problem: Problem, name: str) -> str:
    return _COLOURS["inlet"] if problem.zones[name].type == "fill" else _ZONE


def _draw_flat(sheet: _Sheet, problem: Problem, geometry: Geometry) -> None:
    from matplotlib.collections import LineCollection

    axes, view = sheet.axes, sheet.view
    regions = geometry.regions or {next(iter(problem.regions)): geometry.faces}
    for name, faces in regions.items():
        is_solid = geometry.far_field or problem.regions[name].solid
        _fill(sheet, Surface(faces, "2d"), facecolor=_SOLID if is_solid else _FLUID)
        axes.add_collection(
            LineCollection(list(view(Surface(faces, "2d").corners)), color=SOFT, linewidth=0.5)
        )
    for name, faces in (geometry.zones | geometry.regions).items():
        if faces and name in geometry.zones:
            _fill(sheet, Surface(faces, "2d"), facecolor=_zone_colour(problem, name), alpha=0.3)
        if faces and sheet.is_free(name, middle := view(Surface(faces, "2d").centre)):
            sheet.text(name, middle, INK, style="italic")
    for patch in geometry.patches:
        if (surface := geometry.surface(patch)).faces:
            lines = list(view(surface.corners))
            axes.add_collection(
                LineCollection(lines, color=_colour(problem, geometry, patch), linewidth=2, capstyle="round")
            )
    if geometry.dimensions == "axisymmetric" or geometry.ground:
        level, style = view(np.zeros(3))[1], "-" if geometry.ground else "-."
        axes.plot([-0.4, view.size[0] + 0.4], [level, level], style, color=SOFT, linewidth=0.8)


def _fill(sheet: _Sheet, outline: Surface, **style: Any) -> None:
    """A fan of triangles from one point. Those that wind the other way cancel, which leaves the holes."""
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    hub = sheet.view(np.array([outline.centre[0], 0 if outline.low[1] == 0 else outline.centre[1], 0]))
    fan = np.array([[hub, *segment] for segment in sheet.view(outline.corners)])
    sheet.axes.add_patch(PathPatch(Path.make_compound_path_from_polys(fan), linewidth=0, **style))


def _draw_solid(sheet: _Sheet, problem: Problem, geometry: Geometry) -> None:
    """Far faces first. Near ones are faint, to show what lies within."""
    from matplotlib.collections import LineCollection, PolyCollection
    from matplotlib.colors import to_rgb

    view, colours = sheet.view, []
    for face in geometry.faces:
        areas = Surface([face], "3d").area_vectors
        facing = areas @ view.eye / (np.linalg.norm(areas, axis=1) + 1e-300)
        is_plain = (colour := _colour(problem, geometry, face.patch)) == _COLOURS["wall"]
        tint = 0.25 * np.abs(facing[:, None]) + 0.45
        shade = (1 - tint) * np.array(to_rgb(colour)) + tint * (1.15 if is_plain else 0.7)
        colours.append(np.c_[shade.clip(0, 1), np.where(facing > 0, 0.15 if is_plain else 0.6, 1.0)])
    corners = geometry.whole.corners
    order = np.argsort(corners.mean(axis=1) @ view.eye)
    faces = np.concatenate(colours)[order]
    facets = PolyCollection(list(view(corners[order])), facecolors=faces, antialiased=False, rasterized=True)
    sheet.axes.add_collection(facets)
    outlined = [(face, _colour(problem, geometry, face.patch)) for face in geometry.faces[:500]]
    for name, inner in geometry.zones.items():
        outlined += [(face, _zone_colour(problem, name)) for face in inner[:500]]
        if inner:
            sheet.text(name, view(Surface(inner, "3d").centre), _zone_colour(problem, name), style="italic")
    for face, colour in outlined:
        edges = list(view(Surface([face], "3d").border))
        sheet.axes.add_collection(LineCollection(edges, color=colour, linewidth=0.7))
    origin = np.array([sheet.axes.get_xlim()[0] + 0.35, -_ROOM[1] + 0.1])
    for name, way in zip("xyz", view.basis.T, strict=True):
        sheet.axes.plot(*np.array([origin, origin + 0.22 * way]).T, color=SOFT, linewidth=0.8)
        sheet.text(name, origin + 0.22 * way + 0.09 * way / np.linalg.norm(way), size=8)


def _ordinates(sheet: _Sheet, geometry: Geometry, units: Units) -> None:
    """The x and y of the corners, as a machinist's drawing gives them."""
    view, faces = sheet.view, [*geometry.faces, *(face for each in geometry.zones.values() for face in each)]
    unit = units.for_values("m", [(view.high - view.low)[:2].min()])
    surfaces = [Surface([face], "2d") for face in faces[:_MOST_CORNERS]]
    points = np.array([view.low, view.high, *(end for each in surfaces for end in (each.low, each.high))])
    for axis, side in ((0, -_ROOM[1] + 0.05), (1, sheet.axes.get_xlim()[0] + 0.25)):
        if axis and view.size[0] < _WIDTH - 1:
            side = -1.3
        for point in points:
            at = view(point)
            at[1 - axis], words = side, f"{round(unit.of(point[axis]), 6) + 0:.4g}"
            if sheet.is_free(words, at):
                sheet.axes.plot(*np.array([at, view(point)]).T, ":", color="#b6bfca", linewidth=0.7, zorder=0)
                sheet.text(words, at, size=9, bbox={"color": "white", "pad": 1})
    name = "inches" if unit.name == "in" else unit.name
    sheet.text(f"x and y in {name}", np.array([view.size[0] / 2, -_ROOM[1] - 0.14]), size=9)


def _edge_lengths(sheet: _Sheet, _geometry: Geometry, units: Units) -> None:
    view, middle = sheet.view, sheet.view.size / 2
    for axis in range(3):
        edges = list(_box_edges(view, axis))
        is_upright = abs(view.way(np.eye(3)[axis])[1]) > 0.99
        ends = max(edges, key=lambda each: each.mean(axis=0)[0] if is_upright else -each.mean(axis=0)[1])
        along = view.way(np.eye(3)[axis])
        out = np.array([-along[1], along[0]])
        out *= np.sign(out @ (ends.mean(axis=0) - middle)) or 1
        words, line = units.value(view.high[axis] - view.low[axis], "m"), ends + 0.14 * out
        sheet.axes.plot(*line.T, color=SOFT, linewidth=0.6, marker=".", markersize=3)
        sheet.text(words, line.mean(axis=0) + out * (0.12 + _half_width(words) * abs(out[0])), size=9)


def _box_edges(view: _View, axis: int) -> Iterator[Floats]:
    for first in (view.low, view.high):
        for second in (view.low, view.high):
            ends = np.array([view.low, view.high])
            ends[:, (axis + 1) % 3], ends[:, (axis + 2) % 3] = first[(axis + 1) % 3], second[(axis + 2) % 3]
            yield view(ends)


def _label_patch(sheet: _Sheet, problem: Problem, geometry: Geometry, patch: str) -> None:
    surface = geometry.surface(patch)
    kind, view, colour = kind_of(problem, geometry, patch), sheet.view, _colour(problem, geometry, patch)
    if not surface.faces or kind == "interface" or patch == AXIS:
        return
    # A label above the shape is clear of the sizes, which stand below it.
    pieces = [Surface([face], "3d" if surface.dimensions == "3d" else "2d") for face in surface.faces]
    largest = max(each.area for each in pieces)
    piece = max((each for each in pieces if each.area > 0.3 * largest), key=lambda each: view(each.centre)[1])
    if direction := getattr(problem.boundaries.get(patch), "direction", None):
        piece = min(pieces, key=lambda each: each.normal @ in_space(direction))
    middles = piece.corners.mean(axis=1)
    facet = view(middles)[:, 1].argmax()
    normal = piece.normal if piece.is_flat else piece.area_vectors[facet]
    at, out = (
        view(piece.centre if piece.is_flat else middles[facet]),
        view.way(normal / np.linalg.norm(normal)),
    )
    if kind in ("inlet", "outlet"):
        out = -view.way(np.array(unit_vector(direction))) if direction else out
        sheet.arrow(*((at + 0.3 * out, at) if kind == "inlet" else (at, at + 0.3 * out)), colour=colour)
        sheet.callout(patch, at + 0.1 * out, out, colour)
    else:
        # Out of the fluid is into a body, where there is no room.
        is_body = (normal @ (surface.centre - middles[facet]) > 0) and not surface.is_flat
        sheet.callout(patch, at, np.array([0.0, 1.0]) if is_body or not piece.is_flat else out, colour)


def _free_stream(sheet: _Sheet, name: str, stream: Floats) -> None:
    way, colour = sheet.view.way(stream), _COLOURS["free_stream"]
    tip = sheet.view.size / 2 - way * (np.abs(way) @ sheet.view.size / 2 + 0.25)
    for shift in (-0.2, 0, 0.2):
        end = tip + shift * np.array([-way[1], way[0]])
        sheet.arrow(end - 0.5 * way, end, colour)
    sheet.text(name, tip - 0.25 * way + np.array([0, 0.4]), colour, weight="bold")
