"""One answer, with all that is needed to read it rightly."""

from pathlib import Path

from pydantic import BaseModel


class Quantity(BaseModel, frozen=True):
    label: str
    """For people, such as "Drag coefficient on cylinder"."""
    value: float | None = None
    """None for a profile, whose values are in `csv`."""
    unit: str = ""
    """Empty for a pure number."""
    window: tuple[float, float] | None = None
    """The first and last time or iteration of the average. Both are the same for an instant."""
    window_unit: str = "s"
    drift: float | None = None
    """The change across the window (for an instant, the run's last tenth), as a share of the value."""
    change: float | None = None
    """The same in `unit`. Of a value near zero, `drift` is a share of a larger scale."""
    fluctuation: float | None = None
    """The standard deviation within the window, in `unit`."""
    reference: dict[str, float] = {}
    """What the value is relative to, in SI units: area, length, speed, density, temperature_difference."""
    note: str = ""
    """The reference values in words, and whatever else qualifies the value."""
    csv: Path | None = None
    """The history or the profile, relative to the run's folder. Its first column is the abscissa."""

    @property
    def shown(self) -> str:
        return f"in {self.csv}" if self.value is None else f"{self.value:.5g} {self.unit}".strip()

    @property
    def basis(self) -> str:
        """The window, the drift and the note, as one line."""
        parts = []
        if self.window:
            first, last = self.window
            span = f"at {last:g}" if first == last else f"mean over {first:g} to {last:g}"
            parts.append(f"{span} {self.window_unit}")
        if self.drift is not None:
            parts.append("drift under 0.01%" if abs(self.drift) < 1e-4 else f"drift {self.drift:+.2%}")
        return "; ".join(filter(None, [*parts, self.note]))
