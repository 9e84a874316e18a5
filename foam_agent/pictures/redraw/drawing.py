"""One picture, with every choice made."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Drawing:
    file: str
    kind: str
    """contour, streamlines, vectors, free_surface, mesh, surface or line."""
    title: str
    times: list[float]
    """Several make an animation."""
    clock: str = "t = {:g} s"
    note: str = ""
    array: str = ""
    """The field that gives the colours, or `vorticity`."""
    component: int | None = None
    factor: float = 1.0
    offset: float = 0.0
    """What is shown is the stored value times `factor`, plus this."""
    scales: list[tuple[float, str, float]] = field(default_factory=list)
    """To choose `unit` from: from which size on, largest first, the unit's name, and its worth in SI."""
    symbol: str = ""
    unit: str = ""
    colours: str = "viridis"
    centred: bool = False
    """Whether zero is the middle of the colours, if the values reach well to both sides of it."""
    normal: int | None = None
    """The axis at right angles to the plane. None for a view in 3D."""
    position: float = 0.0
    window: list[float] = field(default_factory=list)
    """What is in view: the lowest and highest x, then y, then z."""
    up: int = 2
    patches: list[str] = field(default_factory=list)
    """The walls that a view in 3D shows."""
    ends: list[list[float]] = field(default_factory=list)
    length_unit: str = "m"
    metres: float = 1.0
    """The unit of the axes, and its worth. Positions here are in metres."""
    marks: dict[str, list[float]] = field(default_factory=dict)
    extreme: str = ""
    """`maximum` or `minimum`: the plane then goes through that cell, and marks it with `extreme_name`."""
    extreme_name: str = ""

    @property
    def label(self) -> str:
        return f"{self.symbol} ({self.unit})" if self.unit else self.symbol

    @property
    def axes(self) -> tuple[int, int]:
        """Those of the plane: across the picture, then up it."""
        first, second = (axis for axis in range(3) if axis != self.normal)
        return (second, first) if first == self.up else (first, second)

    @property
    def extent(self) -> tuple[float, float, float, float]:
        across, up = self.axes
        return (
            self.window[2 * across],
            self.window[2 * across + 1],
            self.window[2 * up],
            self.window[2 * up + 1],
        )


class NothingToShowError(Exception):
    """The case holds nothing that this picture could show."""
