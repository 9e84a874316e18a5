"""The table that ends a sweep or a mesh-convergence study."""

from collections.abc import Iterator

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from foam_agent.studies.convergence import Convergence
from foam_agent.studies.folder import StudyFolder
from foam_agent.studies.points import words_of
from foam_agent.studies.result import StudyResult

_ONLY_IN_THE_FILE = ("folder", "message")


def print_study(result: StudyResult) -> None:
    console, rows = Console(), result.table()
    columns = [column for column in rows[0] if column not in _ONLY_IN_THE_FILE]
    table = Table(*(Column(Text(column), overflow="fold") for column in columns), box=SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(Text(_shown(row[column])) for column in columns))
    console.print(table)
    lines = [f"{result.state.replace('_', ' ').capitalize()}. {result.message}"]
    lines += _figures(result.convergence) if result.convergence else ()
    lines += [f"  {words_of(each.values)}: {each.message}" for each in result.points if each.state != "done"]
    lines += [f"Plot: {plot}" for plot in result.plots]
    lines += [f"Table: {StudyFolder(root=result.folder).table_file}", f"Folder: {result.folder}"]
    console.print(Text("\n".join(lines)), soft_wrap=True)


def _shown(cell: object) -> str:
    return "" if cell is None else f"{cell:.6g}" if isinstance(cell, float) else str(cell)


def _figures(found: Convergence) -> Iterator[str]:
    yield from (f"  {doubt}" for doubt in found.doubts[1:])
    yield f"  Refinement ratios    {found.ratios[0]:.3f} and {found.ratios[1]:.3f}"
    if found.band:
        yield f"  Observed order       {found.order:.2f}"
        yield f"  Richardson estimate  {found.extrapolated:.6g} {found.unit}"
        share = "" if found.gci is None else f"{found.gci:.3%}: "
        yield f"  GCI of the fine mesh {share}{found.band[0]:.6g} to {found.band[1]:.6g} {found.unit}"
