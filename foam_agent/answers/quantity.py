"""One answer, with all that is needed to read it rightly."""

import math
from pathlib import Path

from pydantic import BaseModel

from foam_agent.checks.findings import Finding


class Quantity(BaseModel, frozen=True):
    label: str
    """For people, such as "Drag coefficient on cylinder"."""
    value: float | None = None
    """None for a profile, whose values are in `csv`."""
    uncertainty: float | None = None
    """Numerical, in `unit`: the converged answer should lie within `value` plus or minus this."""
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
    unsettled: float | None = None
    """The part of the uncertainty that more iterations, or a longer average, would remove."""
    bias: float = 0.0
    """The part of the uncertainty that no finer mesh would remove, such as that of a surface's curvature."""
    scale: float | None = None
    """What the accuracy is a share of, where that is not the value itself: for a lift, the whole force."""
    extrapolated: float | None = None
    order: float | None = None
    """The value on an endlessly fine mesh and the observed order, where the levels allow both."""
    band_basis: str = ""
    """How the uncertainty was found, or why there is none."""
    cross_check: str = ""
    """What a standard correlation gives, where one fits. It has no part in the value."""
    reference: dict[str, float] = {}
    """What the value is relative to, in SI units: area, length, speed, density, temperature_difference."""
    note: str = ""
    """The reference values in words, and whatever else qualifies the value."""
    csv: Path | None = None
    """The history or the profile, relative to the run's folder. Its first column is the abscissa."""

    @property
    def shown(self) -> str:
        if self.value is None:
            return f"in {self.csv}"
        return f"{with_band(self.value, self.uncertainty)} {self.unit}".strip()

    @property
    def rounded(self) -> tuple[float | None, float | None]:
        """The value and its uncertainty, with the digits that `shown` has."""
        if self.value is None or not self.uncertainty:
            return self.value, self.uncertainty
        band, last = _rounded_up(self.uncertainty)
        return round(self.value, -last) + 0, round(band, -last)

    @property
    def size(self) -> float:
        return self.scale or abs(self.value or 0.0)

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
        return "; ".join(filter(None, [*parts, self.band_basis, self.note, self.cross_check]))


def answer_doubt(code: str, name: str, message: str) -> Finding:
    return Finding(code=code, symptom="incomplete", severity="doubt", message=message, subject=name)


def with_band(value: float, band: float | None) -> str:
    """The band is rounded up to two digits, and the value gets no more places than the band."""
    if not band:
        return f"{value:.5g}"
    band, last = _rounded_up(band)
    power = math.floor(math.log10(max(abs(value), band)))
    if -4 < power < 6:
        return f"{round(value, -last) + 0:.{max(-last, 0)}f} ± {band:.{max(-last, 0)}f}"
    return f"({value / 10.0**power:.{power - last}f} ± {band / 10.0**power:.{power - last}f})e{power}"


def _rounded_up(band: float) -> tuple[float, int]:
    """To two digits, with the power of ten of the second."""
    last = math.floor(math.log10(band)) - 1
    return math.ceil(band / 10.0**last - 1e-9) * 10.0**last, last
