"""A table of points, as a spreadsheet saves it: a column for each name and a row for each point."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from foam_agent.errors import RefusedError
from foam_agent.studies.points import (
    Point,
    name_and_unit,
    refuse_repeated_names,
    refuse_too_many,
    tidy,
    with_unit,
)

MAX_BYTES = 1 << 20

_DELIMITERS = "\t;|,"
_LABELS = re.compile(r"|#|no\.?|id|point|name|label|case|run|notes?|comments?|remarks?", re.IGNORECASE)
_NUMERIC = re.compile(r"([-+−]?[.,]?\d(?:[\d.,]|[ '’](?=\d{3}))*)((?:[eE][-+]?\d+)?(?: ?[^\d\s:/.,-].*)?)")
_EITHER_WAY = re.compile(r"[-+−]?[1-9]\d{0,2}([.,])\d{3}")


@dataclass(frozen=True)
class _Row:
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def has_numbers(self) -> bool:
        return any(map(_NUMERIC.fullmatch, self.cells))

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_points(path: Path) -> list[Point]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise RefusedError(f"it is larger than the limit of {MAX_BYTES >> 20} MB")
        return parse_points(content.decode("utf-8-sig"))
    except OSError as error:
        raise RefusedError(f"Cannot read the points in {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise RefusedError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from error
    except RefusedError as error:
        raise RefusedError(f"{path}: {error}") from error


def parse_points(text: str) -> list[Point]:
    delimiter, header, rows = _table(text)
    header, rows = _with_row_of_units(header, rows)
    refuse_too_many(len(rows))
    columns = {
        index: name_and_unit(cell) for index, cell in enumerate(header.cells) if not _LABELS.fullmatch(cell)
    }
    if not columns:
        raise RefusedError(f"line {header.line} names nothing to vary")
    refuse_repeated_names(name for name, _ in columns.values())
    decimal = _decimal_mark([row.cell(index) for row in rows for index in columns], delimiter)
    points = [_point(row, header, columns, decimal) for row in rows]
    return list({tuple(point.values()): point for point in points}.values())


def _table(text: str) -> tuple[str, _Row, list[_Row]]:
    """The first delimiter that parts both a header and the last row. With none, there is one column."""
    for delimiter in (*_DELIMITERS, "\0"):
        rows = _rows(text, delimiter)
        is_single = delimiter == "\0"
        if not rows or (not is_single and len(rows[-1].cells) < 2):
            continue
        if (at := _header_position(rows)) is not None and (is_single or len(rows[at].cells) > 1):
            return delimiter, rows[at], [row for row in rows[at + 1 :] if row.cells != rows[at].cells]
    raise RefusedError(
        "it needs a row of names, such as Re or inlet velocity [m/s], and rows of values below it"
    )


def _with_row_of_units(header: _Row, rows: list[_Row]) -> tuple[_Row, list[_Row]]:
    if not rows:
        raise RefusedError(f"it has no values below the names on line {header.line}")
    units = [rows[0].cell(index).strip("[]()") for index in range(len(header.cells))]
    names = [f"{name} [{unit}]" if unit else name for name, unit in zip(header.cells, units, strict=True)]
    are_units = all(name_and_unit(f"x [{unit}]")[0] == "x" for unit in units)
    if rows[1:] and are_units and not rows[0].has_numbers:
        return _Row(header.line, names), rows[1:]
    return header, rows


def _rows(text: str, delimiter: str) -> list[_Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [_Row(reader.line_num, [" ".join(cell.split()) for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise RefusedError(f"line {reader.line_num} is not CSV: {error}") from error
    return [row for row in rows if row.filled and not re.match(r"sep=|# ", row.cells[0])]


def _header_position(rows: list[_Row]) -> int | None:
    """The row of words that the values follow. Titles above it are narrower, or not followed by numbers."""
    width = max(rows[-1].filled, min(2, max(row.filled for row in rows)))
    wordy = [index for index, row in enumerate(rows[:-1]) if row.filled >= width and not row.has_numbers]
    over_numbers = [index for index in wordy if rows[index + 1].has_numbers]
    if over_numbers:
        return over_numbers[0]
    return max(wordy, key=lambda index: rows[index].filled, default=None)


def _decimal_mark(cells: list[str], delimiter: str) -> str:
    """As far as the table's other numbers tell. Where commas part the cells, it is the point."""
    numbers = [found[1] for cell in cells if (found := _NUMERIC.fullmatch(cell))]
    marks = {
        found[1]
        for number in numbers
        if (found := re.search(r"([.,])\d+$", number)) and number.count(found[1]) == 1
        if not _EITHER_WAY.fullmatch(number)
    }
    if len(marks) == 1:
        return marks.pop()
    return "." if delimiter == "," and not marks else ""


def _point(row: _Row, header: _Row, columns: dict[int, tuple[str, str]], decimal: str) -> Point:
    if stray := next((cell for cell in row.cells[len(header.cells) :] if cell), None):
        raise RefusedError(
            f'line {row.line} has "{stray[:40]}" past the last column. '
            "If its numbers have decimal commas, part the cells with semicolons."
        )
    point = {}
    for index, (name, unit) in columns.items():
        if not (cell := tidy(row.cell(index))):
            raise RefusedError(f'line {row.line} has no value for "{name}"')
        if found := _NUMERIC.fullmatch(cell):
            cell = _plain(found[1], decimal, row.line) + found[2]
        point[name] = with_unit(cell, unit)
    return point


def _plain(number: str, decimal: str, line: int) -> str:
    """With a decimal point, and nothing between its thousands."""
    marks = re.findall(r"[.,]", number)
    is_decimal = bool(marks) and marks.count(marks[-1]) == 1
    if unsure := _EITHER_WAY.fullmatch(number):
        if not decimal:
            raise RefusedError(
                f'the "{unsure[1]}" in {number}, on line {line}, could part thousands or decimals. '
                "Save it with no thousands separator, or with another number of decimals."
            )
        is_decimal = unsure[1] == decimal
    whole, _, fraction = number.rpartition(marks[-1]) if is_decimal else (number, "", "")
    if not re.fullmatch(r"[-+−]?(?:\d*|\d{1,3}(?:[., '’]\d{3})+)", whole):
        raise RefusedError(f"{number}, on line {line}, is not a number")
    return re.sub(r"[., '’]", "", whole).replace("−", "-") + (f".{fraction}" if fraction else "")
