import shlex
from pathlib import Path

import pytest
from rich.text import Text

from foam_agent.answers.quantity import Quantity
from foam_agent.answers.sequence import NextLevel
from foam_agent.checks.findings import Finding
from foam_agent.interfaces.cli.summary import print_summary
from foam_agent.problem.ledger import Assumption, Ledger, LedgerEntry
from foam_agent.problem.requirements import Statement
from foam_agent.runs.record import RunRecord
from foam_agent.runs.result import SimulationResult

FOLDER = Path("/some where") / ("long" * 15)


@pytest.fixture
def shown(capsys, monkeypatch):
    """In a terminal of 80 by 24."""
    for name, value in {"FORCE_COLOR": "1", "COLUMNS": "80", "LINES": "24", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)

    def show(count, **options):
        def findings(severity):
            message = "[bold]Its band is wide, for a reason that takes more than a line of the screen to tell"
            return [Finding(code="c", symptom="other", severity=severity, message=message)] * count

        outlet = Quantity(label="Outlet", value=313.15, uncertainty=0.2, unit="K", note="mean by flow " * 8)
        assumed = [("regions.oil.fluid.temperature", "293.15 K (none is stated)", "assumed")]
        assumed += [
            (f"boundaries.in{number}.profile", "uniform (none is stated)", "assumed")
            for number in range(count)
        ]
        record = RunRecord(
            request="a cooler",
            state="in_doubt",
            message="Solved, but the result is in doubt.",
            finished_stages=["review"],
            quantities={str(number): outlet for number in range(count)},
            findings=findings("warning") + findings("doubt"),
            declined=NextLevel(factor=2, cells=1000, seconds=5),
            ledger=Ledger(
                entries=[LedgerEntry(requirement=Statement(quote="2 m long"), status="confirmed")],
                assumptions=[
                    Assumption(subject=key, value=value, source=source) for key, value, source in assumed
                ],
            ),
        )
        print_summary(SimulationResult.of(FOLDER, record), **options)
        return Text.from_ansi(capsys.readouterr().out).plain

    return show


@pytest.mark.parametrize("count", [1, 3, 40])
def test_the_answer_the_doubt_and_the_next_step_fit_one_screen(shown, count):
    text = shown(count)
    assert sum(len(line) // 81 + 1 for line in text.splitlines()) < 24
    assert "Outlet: 40.00 ± 0.20 °C" in text and "doubt       [bold]Its band" in text
    assert ["foam-agent", "resume", str(FOLDER)] in [shlex.split(line) for line in text.splitlines()]
    assert "2 m long" not in text and ("--verbose" in text) == (count > 1)


def test_verbose_leaves_nothing_out(shown):
    text = shown(40, verbose=True)
    assert text.count("Its band") == 80
    assert all(part in text for part in ("2 m long", "Temperature of oil: 20 °C", "Profile at in39: uniform"))
