"""What a request leaves open: which pictures to draw, and each one's plane, units and colours."""

import math
import re
from typing import Any

import numpy as np

from foam_agent.openfoam.mesh import Box
from foam_agent.openfoam.values import KINEMATIC_PRESSURE
from foam_agent.pictures.description import Picture
from foam_agent.pictures.redraw.drawing import Drawing
from foam_agent.pictures.survey import NotDrawableError, Survey
from foam_agent.problem.unit_names import si_name

MAX_FRAMES = 20
_FEWEST_FRAMES = 4
_MOST_USUAL_FIELDS = 3
_POWERS = range(7, -5, -1)
_EXTREMES = {("T", "maximum"): "hottest", ("T", "minimum"): "coldest"}
_NAMES = {
    "U": "Velocity", "p": "Pressure", "p_rgh": "Pressure less its hydrostatic part", "T": "Temperature",
    "rho": "Density", "k": "Turbulent kinetic energy", "epsilon": "Turbulent dissipation rate",
    "omega": "Specific dissipation rate", "nut": "Eddy viscosity", "vorticity": "Vorticity",
    "Ma": "Mach number",
}  # fmt: skip
_COLOURS = {"T": "inferno", "p": "coolwarm", "p_rgh": "coolwarm", "rho": "cividis"}
_OVERLAYS = {"streamlines": " and streamlines", "vectors": " and vectors", "surface": " on the walls"}


def usual_pictures(survey: Survey, *, still_changing: bool) -> list[Picture]:
    """What an engineer would look at first in this kind of flow."""
    pressure = "p_rgh" if "p_rgh" in survey.fields and not survey.phase else "p"
    # A solid's solver keeps a pressure that nothing uses.
    usual = ("U", pressure, "T") if "U" in survey.fields else ("T",)
    fields = [name for name in usual if name in survey.fields]
    fields = fields or survey.fields[:_MOST_USUAL_FIELDS]
    asked = [name for name in survey.focus.extremes if name in survey.fields]
    fields = list(dict.fromkeys(asked + fields))
    if len(survey.axes) < 2:
        pictures = [Picture(kind="line", field=name) for name in fields]
    else:
        flat = "xyz"[survey.normal]
        lines = Picture.model_validate({"kind": "streamlines", "normal": flat})
        pictures = [lines if name == "U" and not survey.phase else Picture(field=name) for name in fields]
        pictures = [Picture(kind="free_surface")] * bool(survey.phase) + pictures
        on_walls = [name for name in ("T", pressure) if name in survey.fields]
        if len(survey.axes) == 3 and on_walls:
            pictures.append(Picture(kind="surface", field=on_walls[0]))
        pictures.append(Picture(kind="mesh"))
    if pictures and still_changing and not survey.is_steady and len(survey.times) > _FEWEST_FRAMES:
        first = Picture(field="U") if pictures[0].kind == "streamlines" else pictures[0]
        pictures.append(first.model_copy(update={"animated": True}))
    return pictures


def drawing_for(picture: Picture, survey: Survey, number: int) -> Drawing:
    """Raises `NotDrawableError` if the results cannot give it."""
    kind = "line" if len(survey.axes) < 2 and picture.kind == "contour" else picture.kind
    values = {"title": "Mesh"} if kind == "mesh" else _values(picture, survey)
    place = _line(picture, survey) if kind == "line" else _place(picture, survey, values.get("array", ""))
    length = survey.units.for_values("m", [min(survey.view.size[axis] for axis in survey.axes or (0,))])
    notes = [place.pop("note", ""), values.pop("note", "")]
    title = values.pop("title") + _OVERLAYS.get(kind, "")
    stem = re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")
    return Drawing(
        file=f"{number}-{stem}.{'gif' if picture.animated else 'png'}",
        kind=kind,
        title=title,
        times=_times(picture, survey),
        clock=_clock(kind, survey),
        note="  ·  ".join(filter(None, notes)),
        up=survey.up,
        length_unit=length.name,
        metres=length.factor,
        **values,
        **place,
    )


def departure(picture: Picture, drawing: Drawing) -> str:
    """How the drawing differs from what was asked, if it does."""
    if picture.time is None or picture.animated or math.isclose(picture.time, drawing.times[0], rel_tol=1e-4):
        return ""
    return f"no results were written at {picture.time:g}, so it shows the nearest: {drawing.times[0]:g}"


def _clock(kind: str, survey: Survey) -> str:
    if not survey.is_steady:
        return "t = {:g} s"
    return (
        f"{sum(mesh.cells for mesh in survey.meshes.values()):,} cells"
        if kind == "mesh"
        else "iteration {:g}"
    )


def _times(picture: Picture, survey: Survey) -> list[float]:
    if not picture.animated:
        wanted = survey.times[-1] if picture.time is None else picture.time
        return [min(survey.times, key=lambda time: abs(time - wanted))]
    # The starting fields may hold macros that only OpenFOAM can read.
    if len(solved := survey.times[1:]) < 2:
        raise NotDrawableError("an animation needs results at two or more times: ask for a write interval")
    return solved[:: -math.ceil(len(solved) / MAX_FRAMES)][::-1]


def _values(picture: Picture, survey: Survey) -> dict[str, Any]:
    if picture.kind == "free_surface":
        if (phase := survey.phase) is None:
            raise NotDrawableError("the flow has no free surface")
        phase = picture.field if picture.field in survey.fields and "alpha" in picture.field else phase
        return {"title": "Free surface", "array": phase, "symbol": _title(phase), "colours": "Blues"}
    name = _field_name(picture.field, survey)
    stored = survey.field("U" if name == "vorticity" else name)
    component = "xyz".index(picture.component) if picture.component else None
    # With no gravity, the solver's p_rgh is simply the pressure.
    called = "p" if name == "p_rgh" and not survey.has_gravity else name
    title, is_vector = _title(called), "Scalar" not in stored.foam_class
    if component is not None and "Vector" not in stored.foam_class:
        raise NotDrawableError(f"{name} is not a vector, so it has no {picture.component} component")
    if component is None and name == "vorticity" and len(survey.axes) == 2:
        component = survey.normal
    if component is None and is_vector and len(survey.axes) == 1:
        component = survey.axes[0]
    if is_vector:
        title += " magnitude" if component is None else f", {'xyz'[component]} component"
    dimensions = tuple(int(power) for power in (stored.dimensions or ())[:5])
    unit = "1/s" if name == "vorticity" else si_name(dimensions) if any(dimensions) else ""  # type: ignore[arg-type]
    found: dict[str, Any] = {"title": title, "array": name, "component": component}
    if name in ("p", "p_rgh") and dimensions == KINEMATIC_PRESSURE:
        if density := survey.density:
            unit, found["factor"], found["note"] = "Pa", density, f"density {density:.5g} kg/m³"
        else:
            found["note"] = "divided by density"
    if unit == "K":
        scale = survey.units.for_values(unit, [1])
        unit, found["factor"], found["offset"] = scale.name, 1 / scale.factor, scale.of(0)
    elif unit in ("Pa", "m/s"):
        # The renderer knows the values, and takes the first of these that suits them.
        ladder = (survey.units.for_values(unit, [10.0**power]) for power in _POWERS)
        found["scales"] = [
            [10.0**power, each.name, each.factor] for power, each in zip(_POWERS, ladder, strict=True)
        ]
    unit = unit.replace("^2", "²").replace("^3", "³").replace("*", "·")
    symbol = called if not is_vector else f"|{name}|" if component is None else f"{name}, {'xyz'[component]}"
    return found | {
        "symbol": symbol,
        "unit": unit,
        "colours": "Blues" if name.startswith("alpha.") else _COLOURS.get(name, "viridis"),
        "centred": picture.kind in ("contour", "surface")
        and (component is not None or name in ("p", "p_rgh")),
    }


def _field_name(name: str | None, survey: Survey) -> str:
    if name == "alpha":
        return survey.phase or name
    return name or ("U" if "U" in survey.fields or not survey.fields else survey.phase or survey.fields[0])


def _title(name: str) -> str:
    return f"Volume fraction of {name[6:]}" if name.startswith("alpha.") else _NAMES.get(name, name)


def _place(picture: Picture, survey: Survey, field: str) -> dict[str, Any]:
    is_solid = len(survey.axes) == 3
    if picture.kind == "surface" and not is_solid:
        raise NotDrawableError("the walls of a 2D case have no surface to colour")
    is_spatial = picture.kind in ("streamlines", "free_surface", "mesh") and picture.normal is None
    if is_solid and (is_spatial or picture.kind == "surface"):
        close_up = survey.body if picture.kind in ("surface", "mesh") else None
        return {"window": _window(close_up or survey.view), "patches": survey.walls}
    normal = "xyz".index(picture.normal) if picture.normal else survey.normal
    if not is_solid and normal in survey.axes:
        raise NotDrawableError(f"a plane across {picture.normal} cuts this 2D case in a line")
    position = survey.middle[normal] if picture.position is None else picture.position
    position = 0.0 if abs(position) < 1e-6 * survey.box.size[normal] else position
    is_close = picture.kind == "mesh" or (picture.kind == "streamlines" and survey.focus.bubble)
    view = survey.close_view if is_close else survey.view
    place = {"normal": normal, "position": position, "window": _window(view)}
    is_placed = is_solid or picture.position is not None
    note = f"plane {'xyz'[normal]} = {survey.units.value(position, 'm')}" if is_placed else ""
    extreme = survey.focus.extremes.get(field, "maximum" if is_solid and field == "T" else "")
    if extreme and picture.position is None and not (picture.animated or picture.component):
        place |= {"extreme": extreme, "extreme_name": _EXTREMES.get((field, extreme), extreme)}
        note = f"through the {place['extreme_name']} point" * is_solid
    elif picture.kind != "mesh":
        near = 0.01 * survey.box.size[normal] if is_solid else math.inf
        place["marks"] = {
            name: at for name, at in survey.focus.marks.items() if abs(at[normal] - position) <= near
        }
    is_part = not np.allclose(view.size, survey.box.size)
    return place | {"note": "  ·  ".join(filter(None, (note, "close-up" * is_part)))}


def _line(picture: Picture, survey: Survey) -> dict[str, Any]:
    if picture.ends:
        if len(picture.ends) != 2 or any(len(end) not in (2, 3) for end in picture.ends):
            raise NotDrawableError("a line needs two ends, of two or three coordinates each")
        ends = [[*end, survey.middle[2]][:3] for end in picture.ends]
        return {"ends": ends, "note": " to ".join(f"({', '.join(f'{x:.4g}' for x in end)})" for end in ends)}
    longest = max(survey.axes or (0,), key=survey.box.size.__getitem__)
    along = "xyz".index(picture.along) if picture.along else longest
    start, end = list(survey.middle), list(survey.middle)
    start[along], end[along] = survey.box.low[along], survey.box.high[along]
    across = [f"{'xyz'[axis]} = {start[axis]:.4g} m" for axis in survey.axes if axis != along]
    return {"ends": [start, end], "note": ", ".join(across)}


def _window(box: Box) -> list[float]:
    return [float(bound) for bound in np.ravel([box.low, box.high], order="F")]
