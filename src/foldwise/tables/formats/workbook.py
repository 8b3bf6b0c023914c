"""A sheet of an Excel or OpenDocument workbook."""

import io
from collections.abc import Iterable
from typing import Any

from foldwise.errors import InputError
from foldwise.tables.cells import Cells, by_column
from foldwise.tables.formats.source import Content
from foldwise.tables.options import Options
from foldwise.tables.rows.ending import first_table
from foldwise.tables.rows.layout import HEAD_ROWS, find_layout
from foldwise.text import listed, quote, suggestion


def read_workbook(content: Content, options: Options, notes: list[str]) -> Cells:
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        if options.sheet is None:
            shown = [s.name for s in book.sheets_metadata if s.visible == calamine.SheetVisibleEnum.Visible]
            names = shown or book.sheet_names
        else:
            names = [_sheet_name(book.sheet_names, options.sheet)]
        sheet = _main_sheet(book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        rows = [[_written(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
    except calamine.CalamineError as error:
        raise InputError(
            f"It is not a workbook that can be opened ({error}). Save it again as xlsx."
        ) from error
    others = [quote(name) for name in book.sheet_names if name != sheet.name]
    notes.append(
        f"sheet {quote(sheet.name)}" + (f" (--sheet chooses {listed(others, last='or')})" if others else "")
    )
    rows, lines = rows[options.lines_above :], range(options.lines_above + 1, len(rows) + 2)
    layout = find_layout(rows[:HEAD_ROWS], options.header, notes, lines)
    columns = by_column(rows[layout.start :], len(layout.names))
    columns = first_table(columns, layout, lambda row: lines[layout.start + row], {}, notes)
    return Cells(layout.names, columns, decimal=".")


def _main_sheet(sheets: Iterable[Any]) -> Any:
    """The first sheet that is more than a cover or a note, or else the largest."""
    small = []
    for sheet in sheets:
        if sheet.width >= 2 and sheet.height >= 10:
            return sheet
        small.append(sheet)
    return max(small, key=lambda sheet: sheet.width * sheet.height)


def _sheet_name(names: list[str], wanted: str | int) -> str:
    by_position = {str(number): name for number, name in enumerate(names, 1)}
    known = by_position | {name.strip().casefold(): name for name in names}
    if (name := known.get(str(wanted).strip().casefold())) is None:
        raise InputError(f"There is no sheet {quote(wanted)}. {suggestion(wanted, names)}")
    return name


def _written(value: object) -> str:
    """A cell as text that reads back as the same value."""
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0")
    return f"{text}0" if text[-4:-3] == "." else text  # 1.234 could pass for thousands, and 1.2340 cannot
