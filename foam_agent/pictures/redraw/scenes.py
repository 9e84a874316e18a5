"""What PyVista renders: a plane seen square on, or a view in 3D."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pyvista
from numpy.typing import NDArray

from .blank import is_blank
from .drawing import Drawing, NothingToShowError
from .source import SHOWN, Mesh

Pixels = NDArray[np.uint8]

_SOLID = "#d5dae1"
_INK = "#26313f"
_WATER = "#3d8fd1"
_SEEDS = 120


@dataclass(frozen=True)
class Colouring:
    colours: Any
    low: float
    high: float

    def options(self) -> dict[str, Any]:
        scale = {"cmap": self.colours, "clim": (self.low, self.high), "n_colors": self.colours.N}
        return {"scalars": SHOWN, "preference": "point", "show_scalar_bar": False, **scale}


def plane(cells: Mesh, drawing: Drawing) -> Mesh:
    normal = np.eye(3)[drawing.normal]
    low, high = np.reshape(cells.bounds, (3, 2))[drawing.normal]
    if not low <= drawing.position <= high + 1e-6 * (high - low):
        raise NothingToShowError(f"the plane lies outside the mesh, which spans {low:g} to {high:g} m")
    return cells.slice(normal=normal, origin=normal * depth(cells, drawing))


def depth(cells: Mesh, drawing: Drawing) -> float:
    """Just inside the mesh and just off its faces, since a cut along faces comes out ragged."""
    low, high = np.reshape(cells.bounds, (3, 2))[drawing.normal]
    step = 1e-4 * (high - low)
    return float(min(drawing.position + step, high - step))


def flat_view(cut: Mesh, drawing: Drawing, colouring: Colouring | None, size: tuple[int, int]) -> Pixels:
    """The drawing's extent fills the picture exactly, so that axes can be put around it."""
    left, right, bottom, top = drawing.extent
    flat = cut.copy()
    across, up = (cut.points[:, axis].astype(float) for axis in drawing.axes)
    flat.points = np.c_[
        (across - left) / (right - left) * size[0], (up - bottom) / (top - bottom) * size[1], 0 * up
    ]
    plotter = flat_plotter()
    plotter.clear_actors()
    plotter.window_size = list(size)
    plotter.set_background(_SOLID)
    # Smoothing costs five times the rest in software, and only a mesh's lines need it.
    if colouring:
        plotter.disable_anti_aliasing()
        plotter.add_mesh(flat, lighting=False, **colouring.options())
    else:
        plotter.enable_anti_aliasing("msaa", multi_samples=4)
        plotter.add_mesh(flat, lighting=False, color="white", show_edges=True, edge_color=_INK, line_width=1)
    middle = (size[0] / 2, size[1] / 2)
    plotter.enable_parallel_projection()
    plotter.camera_position = [(*middle, 1000), (*middle, 0), (0, 1, 0)]
    plotter.camera.parallel_scale = size[1] / 2
    plotter.camera.clipping_range = (900, 1100)
    plotter.render()
    pixels = _shot(plotter)
    # A uniform field fills the view with one colour, which is a true picture.
    if (np.abs(pixels[::2, ::2].astype(int) - pyvista.Color(_SOLID).int_rgb).max(axis=2) > 6).mean() < 0.002:
        raise NothingToShowError("the picture came out blank")
    return pixels


def subject_in_3d(cells: Mesh, walls: Mesh | None, drawing: Drawing) -> Mesh:
    if drawing.kind == "free_surface":
        return cells.contour([0.5], scalars=SHOWN, preference="point")
    if drawing.kind == "streamlines":
        return _streamlines(cells, drawing)
    return walls if walls is not None else cells.extract_surface(algorithm="dataset_surface")


def spatial_view(
    subject: Mesh, walls: Mesh | None, drawing: Drawing, colouring: Colouring | None, size: tuple[int, int]
) -> Pixels:
    plotter = pyvista.Plotter(off_screen=True, window_size=list(size))
    plotter.set_background("white")
    box = pyvista.Box(drawing.window)
    if drawing.kind == "mesh":
        plotter.add_mesh(subject, color="white", show_edges=True, edge_color=_INK, ambient=0.3)
    elif colouring:
        plotter.add_mesh(subject, ambient=0.35, diffuse=0.7, line_width=2, **colouring.options())
    elif subject.n_cells:
        plotter.add_mesh(subject, color=_WATER, smooth_shading=True, specular=0.4, ambient=0.2)
    if drawing.kind in ("streamlines", "free_surface") and walls is not None:
        plotter.add_mesh(walls, color=_SOLID, opacity=0.25)
    direction = np.insert([-0.8, -1.3] if drawing.up == 2 else [-0.8, 1.3], drawing.up, 0.8)
    plotter.camera_position = [box.center + direction * box.length, box.center, np.eye(3)[drawing.up]]
    plotter.reset_camera(bounds=drawing.window)
    plotter.add_axes(color=_INK, viewport=(0, 0, 0.14, 0.18))
    pixels = _shot(plotter)
    plotter.close()
    if is_blank(pixels, margin=0.18):
        raise NothingToShowError("the picture came out blank")
    return pixels


def velocities(cells: Mesh, drawing: Drawing, counts: tuple[int, int]) -> tuple[Any, Any, Any, Any]:
    """The in-plane velocity on an even grid, masked outside the fluid."""
    if "U" not in cells.point_data:
        raise NothingToShowError("the results hold no U there")
    left, right, bottom, top = drawing.extent
    xs = left + (np.arange(counts[0]) + 0.5) * (right - left) / counts[0]
    ys = bottom + (np.arange(counts[1]) + 0.5) * (top - bottom) / counts[1]
    points = np.full((counts[0] * counts[1], 3), depth(cells, drawing))
    points[:, drawing.axes[0]], points[:, drawing.axes[1]] = (each.ravel() for each in np.meshgrid(xs, ys))
    found = pyvista.PolyData(points).sample(cells)
    outside = found["vtkValidPointMask"] == 0
    across, up = (
        np.ma.array(found["U"][:, axis], mask=outside).reshape(counts[::-1]) for axis in drawing.axes
    )
    return xs, ys, across, up


def _streamlines(cells: Mesh, drawing: Drawing) -> Mesh:
    if "U" not in cells.point_data:
        raise NothingToShowError("the results hold no U")
    low, high = np.reshape(drawing.window, (3, 2)).T
    centres = cells.cell_centers().points
    in_view = centres[((centres >= low) & (centres <= high)).all(axis=1)]
    seeds = np.random.default_rng(0).permutation(in_view)[:_SEEDS]
    return cells.streamlines_from_source(
        pyvista.PolyData(seeds), "U", max_length=float(np.linalg.norm(high - low)), compute_vorticity=False
    )


def _shot(plotter: Any) -> Pixels:
    return np.asarray(plotter.screenshot(return_img=True))[..., :3]


@cache
def flat_plotter() -> Any:
    """One for all, since a new window costs more than the picture in it."""
    plotter = pyvista.Plotter(off_screen=True, window_size=[64, 64])
    plotter.disable_anti_aliasing()
    return plotter
