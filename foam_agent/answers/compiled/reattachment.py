"""Where a separated flow comes back to a wall, from the sign of the shear stress along it."""

from pathlib import Path

import numpy as np

from foam_agent.answers.compiled.friction import SHEAR
from foam_agent.answers.compiled.loads import walls_of
from foam_agent.answers.compiled.meter import History, MeshedProblem, Meter, function
from foam_agent.answers.tables import output_folders
from foam_agent.checks.subject import CannotTellError
from foam_agent.openfoam.arrays import Floats
from foam_agent.openfoam.writing import Entries
from foam_agent.problem.answers import Reattachment
from foam_agent.problem.file import ProblemRefusedError

_EVERY = 10
_LONG = 0.3
"""Of the longest bubble. Shorter ones are the eddies in corners."""
_STRIPS = 400


def reattachment(name: str, answer: Reattachment, on: MeshedProblem) -> Meter:
    walls = walls_of(name, answer.boundary, on)
    surface, stream = on.setup.geometry.surface(*walls), on.setup.regime.drive.stream
    if stream is None or not surface.faces:
        raise ProblemRefusedError("a reattachment needs a stream along a wall of the shape.", "answers", name)
    way = np.array(stream) - (surface.normal @ stream) * surface.normal * surface.is_flat
    way /= np.linalg.norm(way) or 1
    sides = surface.area_vectors - np.outer(surface.area_vectors @ way, way)
    if np.linalg.norm(sides.sum(axis=0)) < 0.9 * np.linalg.norm(sides, axis=1).sum() or not way.any():
        cause = f"'{answer.boundary}' must be one wall that runs along the stream. Give it its own boundary."
        raise ProblemRefusedError(cause, "answers", name, "boundary")
    start = float((surface.corners @ way).min())
    samples: dict[Path, Floats] = {}

    def history() -> History:
        files = {
            time: path
            for time, folder in output_folders(on.case, name).items()
            for path in folder.glob("*.raw")
        }
        faces = sum(patch.faces for patch in on.mesh.facts.patches if patch.name in walls)
        for path in set(files.values()) - samples.keys():
            # The solver may be writing the newest.
            if len(lines := [line for line in path.read_text().split("\n")[:-1] if line[:1] != "#"]) == faces:
                samples[path] = np.loadtxt(lines, ndmin=2)
        if not (times := [time for time, path in files.items() if path in samples]):
            raise CannotTellError("no shear stress was written")
        places = samples[files[times[0]]][:, :3] @ way - start
        # OpenFOAM gives the wall's pull on the fluid, which is against a flow that runs forward.
        forward = -np.array([samples[files[time]][:, 3:6] @ way for time in times])
        if not on.setup.regime.steady:
            forward = np.array([forward[index // 2 : index + 1].mean(axis=0) for index in range(len(times))])
        lengths = np.array([bubble_end(places, shear) for shear in forward])
        if np.isnan(lengths[-1]):
            raise CannotTellError(
                f"the flow has not reattached by the end of {answer.boundary}: make it longer"
            )
        return np.array(times), np.nan_to_num(lengths, nan=float(places.max()))

    patches = f"({' '.join(walls)})"
    sampled: Entries = {"fields": "(wallShearStress)", "surfaceFormat": "raw", "writeInterval": _EVERY}
    return Meter(
        label=f"Reattachment on {answer.boundary}",
        unit="m",
        functions={
            **SHEAR,
            name: function(
                "surfaces",
                {
                    **sampled,
                    "surfaces": {"wall": {"type": "patch", "patches": patches, "interpolate": "false"}},
                },
                "sampling",
            ),
        },
        history=history,
        size=lambda: 0.01 * on.setup.regime.drive.length,
        note="from its upstream end; zero if the flow does not separate",
    )


def bubble_end(places: Floats, forward: Floats) -> float:
    """Faces side by side across the stream are averaged. NaN if the bubble never closes."""
    rounded = places.round(9 - int(np.log10(np.ptp(places) or 1)))
    if len(np.unique(rounded)) > _STRIPS * 10:
        rounded = np.digitize(places, np.quantile(places, np.linspace(0, 1, _STRIPS))).astype(float)
    strips = np.unique(rounded, return_inverse=True)[1]
    x, shear = (np.bincount(strips, each) / np.bincount(strips) for each in (places, forward))
    turns = np.diff(np.concatenate([[0], shear < 0, [0]]).astype(int))
    firsts, afters = np.flatnonzero(turns > 0), np.flatnonzero(turns < 0)
    if not len(firsts):
        return 0.0
    lengths = x[afters - 1] - x[firsts]
    after = afters[np.argmax(lengths >= _LONG * lengths.max())]
    if after == len(x):
        return float("nan")
    return float(np.interp(0, shear[after - 1 : after + 1], x[after - 1 : after + 1]))
