"""The cells of xlsx, xls and ods files as a person sees them, so that 417 shown as 00417 keeps its zeros."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import closing
from datetime import datetime, time
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Sheets = Iterator[tuple[str, bool, Iterator[list[str]]]]
"""Each sheet's title, whether it is visible, and its rows."""

_TABLE, _TEXT, _STYLE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "text", "style"))


def xlsx_sheets(parts: Mapping[str, bytes]) -> Sheets:
    from zipfile import ZipFile

    from openpyxl import load_workbook

    with ZipFile(repacked := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, _number_formats_only(part) if name == "xl/styles.xml" else part)
    with (
        warnings.catch_warnings(action="ignore"),
        closing(load_workbook(repacked, read_only=True, data_only=True, keep_links=False)) as workbook,
    ):
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # exporters often declare them wrongly
            rows = (
                ["" if c.value is None else _shown(c.value, c.number_format) for c in row] for row in sheet.iter_rows()
            )
            yield sheet.title, sheet.sheet_state == "visible", rows


def _number_formats_only(styles: bytes) -> bytes:
    """Strip the styles down to number formats: openpyxl refuses fills and fonts that some exporters write."""
    from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

    document, kept = fromstring(styles), Element("styleSheet")
    kept.extend(document.findall("{*}numFmts"))
    formats = SubElement(kept, "cellXfs")
    for style in document.iterfind("{*}cellXfs/{*}xf"):
        SubElement(formats, "xf", numFmtId=style.get("numFmtId", "0"))
    return bytes(tostring(kept))


def xls_sheets(content: bytes) -> Sheets:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, ragged_rows=True, on_demand=True, logfile=io.StringIO()
    )

    def shown(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return _shown(xlrd.xldate_as_datetime(cell.value, book.datemode))
        if cell.ctype != xlrd.XL_CELL_NUMBER:
            return _shown(cell.value)
        return _shown(cell.value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str)

    for sheet in map(book.sheet_by_index, range(book.nsheets)):
        yield sheet.name, not sheet.visibility, ([shown(cell) for cell in row] for row in sheet.get_rows())


def ods_sheets(content: bytes, most_columns: int, most_rows: int) -> Sheets:
    """Read an ods file's sheets. Repeated cells and rows are expanded only to just past the limits."""
    from xml.etree.ElementTree import fromstring

    document = fromstring(content)
    hidden = {
        style.get(f"{_STYLE}name")
        for style in document.iter(f"{_STYLE}style")
        if any(properties.get(f"{_TABLE}display") == "false" for properties in style)
    }
    for table in document.iter(f"{_TABLE}table"):
        visible = table.get(f"{_TABLE}style-name", "") not in hidden
        yield table.get(f"{_TABLE}name", ""), visible, _ods_rows(table, most_columns, most_rows)


def _ods_rows(table: "Element", most_columns: int, most_rows: int) -> Iterator[list[str]]:
    for row in table.iter(f"{_TABLE}table-row"):
        cells: list[str] = []
        column = 0
        for cell in row:
            for space in cell.iter(f"{_TEXT}s"):
                space.text = " "
            repeats = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            text = " ".join("".join(line.itertext()) for line in cell.findall(f"{_TEXT}p")).strip()
            if text and len(cells) <= most_columns:
                cells += [""] * (min(column, most_columns) - len(cells)) + [text] * min(repeats, most_columns + 1)
            column += repeats
        for _ in range(min(int(row.get(f"{_TABLE}number-rows-repeated", 1)), most_rows + 1)):
            yield cells[:]


def _shown(value: object, number_format: str = "") -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool) and float(value).is_integer():
        padded = re.fullmatch(r'(?:"(\w+)"|\\(\w))?(0+)', number_format)  # such as 00000 or "S"0000
        return f"{padded[1] or padded[2] or ''}{int(value):0{len(padded[3])}}" if padded else str(int(value))
    return str(value).strip()
