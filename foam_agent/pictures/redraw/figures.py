"""The frame around what PyVista renders: a title, the time, axes and a colour bar."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from PIL import Image

from . import scenes
from .drawing import Drawing, NothingToShowError
from .scenes import Colouring
from .source import SHOWN, Mesh, Source

_DPI = 130
_WIDTH, _PLOT_WIDTH, _PLOT_HEIGHT = 1040, 880, 620
_LEFT, _TOP, _BOTTOM, _BAR = 115, 100, 75, 95
_MOST_SLENDER = 10
_BANDS = 24
_FRAME_MILLISECONDS, _LAST_FRAME_MILLISECONDS = 160, 1200
_INK, _SOFT = "#17212e", "#5b6777"


def draw(drawing: Drawing, source: Source, path: Path) -> None:
    drawing = through_extreme(_in_fitting_unit(drawing, source), source)
    frames = list((_lines if drawing.kind == "line" else _views)(drawing, source))
    if frames[1:]:
        # Pillow's own choice of palette takes longer than drawing the frame.
        first, *later = (frame.quantize(method=Image.Quantize.FASTOCTREE) for frame in frames)
        pauses = [_FRAME_MILLISECONDS] * len(later) + [_LAST_FRAME_MILLISECONDS]
        first.save(path, save_all=True, append_images=later, duration=pauses, loop=0, optimize=False)
    else:
        frames[0].save(path)


def _in_fitting_unit(drawing: Drawing, source: Source) -> Drawing:
    if not drawing.scales:
        return drawing
    size = np.nanpercentile(np.abs(source.cells(drawing, drawing.times[-1]).point_data[SHOWN]), 99)
    _, name, worth = next((each for each in drawing.scales if (size or 1) >= each[0]), drawing.scales[-1])
    return replace(drawing, unit=name, factor=drawing.factor / worth)


def through_extreme(drawing: Drawing, source: Source) -> Drawing:
    if not drawing.extreme or drawing.normal is None:
        return drawing
    cells = source.cells(drawing, drawing.times[-1])
    values = cells.cell_data[SHOWN] * (1 if drawing.extreme == "maximum" else -1)
    # Where many cells are alike, as along a wall at one temperature, the most central shows most.
    alike = cells.cell_centers().points[values >= values.max() - 1e-4 * np.ptp(values)]
    point = alike[np.linalg.norm(alike - alike.mean(axis=0), axis=1).argmin()]
    marks = {drawing.extreme_name: point.tolist()} if np.ptp(values) else {}
    return replace(drawing, position=float(point[drawing.normal]), marks=marks)


class _Page:
    def __init__(self, drawing: Drawing, size: tuple[int, int], *, has_bar: bool) -> None:
        """A wide plot has its colour bar below it, and any other beside it."""
        self.drawing, self.size = drawing, size
        self._bar_is_below = size[0] > _PLOT_WIDTH - 160
        self._bottom = _BOTTOM + _BAR * (has_bar and self._bar_is_below)
        self._height = _TOP + size[1] + self._bottom
        self._left = _LEFT if self._bar_is_below else (_WIDTH - size[0] - 60 * has_bar) // 2
        self.figure = Figure(figsize=(_WIDTH / _DPI, self._height / _DPI), dpi=_DPI)
        self._canvas: Any = FigureCanvasAgg(self.figure)
        self.axes = self._add_axes(self._left, self._bottom, *size)
        self._text(drawing.title, 38, size=13, weight="bold", color=_INK)
        self._subtitle = self._text("", 68, size=9.5, color=_SOFT)
        self._backdrop: Any = None

    def add_bar(self, colouring: Colouring, clipped: tuple[bool, bool]) -> None:
        below, (width, height) = self._bar_is_below, self.size
        place = (
            (self._left + width / 5, 68, width * 0.6, 18)
            if below
            else (self._left + width + 26, self._bottom, 20, height)
        )
        bar = self.figure.colorbar(
            ScalarMappable(Normalize(colouring.low, colouring.high), colouring.colours),
            cax=self._add_axes(*place),
            orientation="horizontal" if below else "vertical",
            extend=("neither", "min", "max", "both")[clipped[0] + 2 * clipped[1]],
            format="{x:.6g}",
        )
        bar.set_label(self.drawing.label, color=_INK, parse_math=False)
        bar.ax.locator_params(nbins=6)

    def image(self, time: float, *notes: str) -> Image.Image:
        parts = (self.drawing.clock.format(time), self.drawing.note, *notes)
        self._subtitle.set_text("  ·  ".join(filter(None, parts)))
        changing = [*self.plotted(), *(self.axes.spines.values() if self.axes.axison else ()), self._subtitle]
        for artist in changing:
            artist.set_animated(True)
        # Ticks and labels are most of the work, and the same in every frame.
        if self._backdrop is None:
            self._canvas.draw()
            self._backdrop = self._canvas.copy_from_bbox(self.figure.bbox)
        self._canvas.restore_region(self._backdrop)
        for artist in changing:
            self.figure.draw_artist(artist)
        return Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")

    def plotted(self) -> list[Any]:
        return [
            *self.axes.images,
            *self.axes.collections,
            *self.axes.patches,
            *self.axes.lines,
            *self.axes.texts,
        ]

    def measure(self, axis: Any, name: str, low: float, high: float, pixels: int) -> None:
        """Ticks at round numbers of the drawing's unit of length."""
        metres = self.drawing.metres
        ticks = MaxNLocator(min(max(pixels // 55, 2), 8), steps=[1, 2, 5, 10]).tick_values(
            low / metres, high / metres
        )
        slack = 1e-4 * (high - low)
        axis.set_ticks([tick * metres for tick in ticks if low - slack <= tick * metres <= high + slack])
        axis.set_major_formatter(FuncFormatter(lambda at, _: f"{at / metres:.6g}"))
        axis.set_label_text(f"{name} ({self.drawing.length_unit})")

    def _add_axes(self, left: float, bottom: float, width: float, height: float) -> Any:
        axes = self.figure.add_axes(
            (left / _WIDTH, bottom / self._height, width / _WIDTH, height / self._height)
        )
        axes.tick_params(labelsize=9, colors=_SOFT)
        axes.spines[:].set(color=_SOFT, linewidth=0.7)
        return axes

    def _text(self, text: str, below_top: int, **style: Any) -> Any:
        return self.figure.text(
            0.5, 1 - below_top / self._height, text, ha="center", parse_math=False, **style
        )


def _views(drawing: Drawing, source: Source) -> Iterator[Image.Image]:
    is_flat = drawing.normal is not None
    subjects = [_subject(drawing, source, time) for time in drawing.times]
    if not any(subject.n_cells for subject in subjects):
        raise NothingToShowError(f"there is no {drawing.kind.replace('_', ' ')} to show there")
    size, stretch = _plot_size(drawing) if is_flat else ((_PLOT_WIDTH, 580), "")
    is_coloured = drawing.kind != "mesh" and (is_flat or drawing.kind != "free_surface")
    page, colouring = _Page(drawing, size, has_bar=is_coloured), None
    if is_coloured:
        colouring, clipped = _colouring(
            drawing, np.concatenate([each.point_data[SHOWN] for each in subjects])
        )
        page.add_bar(colouring, clipped)
    for time, subject in zip(drawing.times, subjects, strict=True):
        for earlier in page.plotted():
            earlier.remove()
        if is_flat:
            pixels = scenes.flat_view(subject, drawing, colouring, size)
            page.axes.imshow(pixels, extent=drawing.extent, aspect="auto", interpolation="nearest")
            _overlay(page, source, time)
        else:
            walls = source.walls(drawing, time) if drawing.kind in ("streamlines", "free_surface") else None
            page.axes.imshow(scenes.spatial_view(subject, walls, drawing, colouring, size))
            page.axes.set_axis_off()
        yield page.image(
            time,
            _span(subject, drawing.unit) if is_coloured and drawing.kind != "free_surface" else "",
            stretch,
        )


def _subject(drawing: Drawing, source: Source, time: float) -> Mesh:
    cells = source.cells(drawing, time)
    if drawing.normal is not None:
        return scenes.plane(cells, drawing)
    return scenes.subject_in_3d(cells, source.walls(drawing, time), drawing)


def _plot_size(drawing: Drawing) -> tuple[tuple[int, int], str]:
    """To scale, unless that would leave a sliver. The note then says so."""
    left, right, bottom, top = drawing.extent
    true = (right - left) / (top - bottom)
    shown = true if 2 / _MOST_SLENDER <= true <= _MOST_SLENDER else 5 if true > 1 else 1 / 3
    width = min(_PLOT_WIDTH, _PLOT_HEIGHT * shown)
    return (round(width), round(width / shown)), "" if shown == true else "not to scale"


def _colouring(drawing: Drawing, values: Any) -> tuple[Colouring, tuple[bool, bool]]:
    """The colours, and whether values lie under and over their range."""
    if drawing.kind == "free_surface":
        return Colouring(colormaps[drawing.colours].resampled(_BANDS), 0, 1), (False, False)
    least, low, high, most = (float(each) for each in np.nanpercentile(values, (0, 2, 98, 100)))
    # A few extreme values, as at a sharp corner, would leave all the rest in one colour.
    if not 0 < high - low < 0.5 * (most - least):
        low, high = least, most
    colours = drawing.colours
    if drawing.centred and min(-low, high) > 0.25 * max(-low, high):
        low, high, colours = -max(-low, high), max(-low, high), "RdBu_r"
    if high - low <= 1e-6 * abs(high):
        low, high = low - (0.01 * abs(low) or 1), high + (0.01 * abs(high) or 1)
    return Colouring(colormaps[colours].resampled(_BANDS + 1), low, high), (least < low, most > high)


def _span(subject: Mesh, unit: str) -> str:
    """Points take in the boundaries' values, and cells the peaks that interpolation wears down."""
    held = [data[SHOWN] for data in (subject.point_data, subject.cell_data) if SHOWN in data]
    low, high = np.concatenate(held).min(), np.concatenate(held).max()
    # In single precision 273.15 K is -6e-06 °C.
    low = 0 if abs(low) < 1e-5 * (high - low) else low
    digits = 4 if high - low > 0.01 * abs(high) else 7
    most = f"{high:.{digits}g} {unit}".strip()
    return f"from {low:.{digits}g} to {most}" if high > low else f"{most} everywhere"


def _overlay(page: _Page, source: Source, time: float) -> None:
    drawing, axes, (width, height) = page.drawing, page.axes, page.size
    if drawing.kind == "streamlines":
        grid = scenes.velocities(source.cells(drawing, time), drawing, (width // 4, height // 4))
        density = (width / 450, max(height / 450, 0.7))
        axes.streamplot(*grid, color="white", linewidth=0.6, arrowsize=0.65, density=density)
    elif drawing.kind == "vectors":
        xs, ys, across, up = scenes.velocities(
            source.cells(drawing, time), drawing, (width // 26, height // 22)
        )
        per_inch = (np.hypot(across, up).filled(0).max() or 1) * _DPI / 36
        axes.quiver(
            xs,
            ys,
            across,
            up,
            color="white",
            angles="xy",
            pivot="middle",
            units="inches",
            width=0.013,
            scale=per_inch,
        )
    (across_axis, up_axis), (left, right, bottom, top) = drawing.axes, drawing.extent
    for name, point in drawing.marks.items():
        x, y = point[across_axis], point[up_axis]
        if left <= x <= right and bottom - 1e-3 * (top - bottom) <= y <= top:
            _mark(axes, name, (x, y), is_right=x > (left + right) / 2, is_high=y > (bottom + top) / 2)
    page.measure(axes.xaxis, "xyz"[across_axis], left, right, width // 2)
    page.measure(axes.yaxis, "xyz"[up_axis], bottom, top, height)
    axes.set(xlim=(left, right), ylim=(bottom, top))


def _mark(axes: Any, name: str, at: tuple[float, float], *, is_right: bool, is_high: bool) -> None:
    axes.plot(*at, "o", color="white", markeredgecolor=_INK, markersize=6, clip_on=False, zorder=5)
    axes.annotate(
        name,
        at,
        (-7 if is_right else 7, -13 if is_high else 7),
        textcoords="offset points",
        ha="right" if is_right else "left",
        size=8.5,
        annotation_clip=False,
        parse_math=False,
        bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 1.5},
    )


def _lines(drawing: Drawing, source: Source) -> Iterator[Image.Image]:
    curves = [_curve(drawing, source, time) for time in drawing.times]
    page = _Page(drawing, (_PLOT_WIDTH, 440), has_bar=False)
    # Every frame of an animation has the limits of all of them.
    lines = [page.axes.plot(x, y, color="#0072b2", linewidth=1.8)[0] for _, x, y in curves]
    page.axes.set(xlabel=curves[0][0], xmargin=0)
    page.axes.set_ylabel(drawing.label, parse_math=False)
    page.axes.ticklabel_format(useOffset=False, scilimits=(-4, 5))
    page.axes.grid(color="#e1e6ec")
    for time, shown in zip(drawing.times, lines, strict=True):
        for line in lines:
            line.set_visible(line is shown)
        yield page.image(time)


def _curve(drawing: Drawing, source: Source, time: float) -> tuple[str, Any, Any]:
    cells = source.cells(drawing, time)
    cells.cell_data.clear()
    line = cells.sample_over_line(*drawing.ends, resolution=1500)
    if not (inside := line["vtkValidPointMask"] == 1).any():
        raise NothingToShowError("the line lies outside the mesh")
    values = np.where(inside, line[SHOWN], np.nan)
    if len(moving := np.flatnonzero(np.subtract(drawing.ends[0], drawing.ends[1]))) == 1:
        return (
            f"{'xyz'[moving[0]]} ({drawing.length_unit})",
            line.points[:, moving[0]] / drawing.metres,
            values,
        )
    return f"Distance ({drawing.length_unit})", line["Distance"] / drawing.metres, values
