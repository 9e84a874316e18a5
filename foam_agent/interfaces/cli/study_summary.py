"""The table that ends a sweep or a mesh-convergence study."""

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from foam_agent.interfaces.cli.summary import Row, nearby, print_rows, state_word, step_rows
from foam_agent.report.study import convergence_figures, point_line, study_steps, study_table, study_units
from foam_agent.runs.folder import RunFolder
from foam_agent.studies.folder import StudyFolder
from foam_agent.studies.result import StudyResult


def print_study(result: StudyResult) -> None:
    console, units, root = Console(), study_units(result), nearby(result.folder)
    headings, points = study_table(result.points, units)
    table = Table(
        *(Column(Text(heading), overflow="fold") for heading in [*headings, "State"]), box=SIMPLE_HEAD
    )
    for point, cells in points:
        table.add_row(*map(Text, [*cells, point.state.replace("_", " ")]))
    console.print(table)
    message = "" if result.convergence and result.state == "done" else result.message
    console.print(Text.assemble(state_word(result.state), " ", message), soft_wrap=not console.is_terminal)
    figures = [f"{name}: {value}" for name, value in convergence_figures(result, units)]
    rows = [Row("" if number else "answer", figure) for number, figure in enumerate(figures)]
    rows += [Row("doubt", doubt) for doubt in (result.convergence.doubts[1:] if result.convergence else ())]
    rows += [Row(each.state, point_line(each, units)) for each in result.points if each.state != "done"]
    rows += step_rows(study_steps(result.model_copy(update={"folder": root})))
    rows.append(Row("table", str(StudyFolder(root=root).table_file), is_unbroken=True))
    print_rows(console, [*rows, Row("report", str(RunFolder(root=root).report), is_unbroken=True)])
