"""Draw labelled faces. Rendering can crash a process that has no graphics libraries, so it is done here."""

import base64
from pathlib import Path

import numpy as np
import pyvista

from foam_agent.geometry.kernel.session import Json, serve


def draw(job: Json) -> str:
    plotter = pyvista.Plotter(off_screen=True, shape=(1, 2), window_size=[1200, 600], border=False)
    for column, view in enumerate(((1, 0.8, 0.9), (-1, -0.8, -0.5))):
        plotter.subplot(0, column)
        for is_port, colour, ink in ((False, "lightsteelblue", "white"), (True, "darkorange", "gold")):
            if not (faces := [face for face in job["faces"] if face["is_port"] == is_port]):
                continue
            surfaces = [pyvista.PolyData.from_regular_faces(face["points"], face["facets"]) for face in faces]
            surface = pyvista.merge(surfaces, merge_points=False)
            plotter.add_mesh(surface, color=colour, opacity=1 if is_port else 0.55)
            plotter.add_mesh(
                surface.extract_feature_edges(feature_edges=False, manifold_edges=False), color="black"
            )
            if labelled := [face for face in faces if face["label"]]:
                marks, labels = (
                    np.array([face["mark"] for face in labelled]),
                    [face["label"] for face in labelled],
                )
                plotter.add_point_labels(marks, labels, font_size=16, shape_color=ink, always_visible=True)
        plotter.add_axes()
        plotter.view_vector(view)
    plotter.screenshot("part.png")
    return base64.b64encode(Path("part.png").read_bytes()).decode()


if __name__ == "__main__":
    serve(draw)
