"""A workbook, changed cell by cell in its XML.

Saving through openpyxl would drop its charts and the results of its formulas.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Collection, Iterator
from itertools import count, takewhile
from pathlib import Path
from typing import Any
from xml.dom import minidom

from openpyxl.utils import get_column_letter
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.xml.constants import REL_NS, SHEET_MAIN_NS, WORKSHEET_TYPE

from docgraph.datasets.tables.grid import place_among
from docgraph.datasets.tables.workbook import find_sheets
from docgraph.datasets.tables.xlsx_sheets import open_sheets
from docgraph.errors import DataError
from docgraph.labelling.tables.table_file import Cells, TableFile, grid_text

_LONGEST_SHEET_NAME, _LONGEST_TEXT = 31, 32_767
# Excel would read it as the code of a character.
_LIKE_A_CODE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


def _named(parent: Any, name: str) -> list[Any]:
    return [node for node in parent.childNodes if node.localName == name]


def _new(parent: Any, name: str, before: Any = None, /, **attributes: object) -> Any:
    tag = f"{parent.prefix}:{name}" if parent.prefix else name
    element = parent.ownerDocument.createElementNS(parent.namespaceURI, tag)
    for key, value in attributes.items():
        element.setAttribute(key, str(value))
    return parent.insertBefore(element, before)


def _drop(element: Any, attribute: str) -> None:
    if element.hasAttribute(attribute):
        element.removeAttribute(attribute)


class _Sheet:
    def __init__(self, name: str, root: Any, top: int, header: list[str]) -> None:
        self.name, self.top, self.header = name, top, header
        # It is optional, and readers that trust it would miss what is added.
        for dimension in _named(root, "dimension"):
            root.removeChild(dimension)
        [self._data] = _named(root, "sheetData")
        self._rows: dict[int, Any] = {}
        number = 0
        for row in _named(self._data, "row"):
            number = int(row.getAttribute("r") or number + 1)
            row.setAttribute("r", str(number))
            self._rows[number] = row
        filled = (n for n, row in self._rows.items() if any(c.firstChild for c in _named(row, "c")))
        self.last = max(filled, default=top)

    def put(self, number: int, column: int, text: str) -> None:
        cell = self._cell(number, column)
        where = f"Cell {cell.getAttribute('r')} of the sheet {self.name!r}"
        if _named(cell, "f"):
            raise DataError(f"{where} holds a formula. Change it in your spreadsheet program.")
        if len(text) > _LONGEST_TEXT:
            raise DataError(f"{where} cannot hold more than {_LONGEST_TEXT:,} characters.")
        while cell.firstChild:
            cell.removeChild(cell.firstChild)
        _drop(cell, "t")
        if text:
            cell.setAttribute("t", "inlineStr")
            node = cell.ownerDocument.createTextNode(_LIKE_A_CODE.sub("_x005F_", text))
            _new(_new(cell, "is"), "t").appendChild(node)

    def _cell(self, number: int, column: int) -> Any:
        if number not in self._rows:
            below = min((each for each in self._rows if each > number), default=0)
            self._rows[number] = _new(self._data, "row", self._rows.get(below), r=number)
        row, at, cells = self._rows[number], 0, {}
        _drop(row, "spans")
        for cell in _named(row, "c"):
            at = (
                coordinate_to_tuple(cell.getAttribute("r"))[1] if cell.hasAttribute("r") else at + 1
            )
            cell.setAttribute("r", f"{get_column_letter(at)}{number}")
            cells[at] = cell
        after = cells.get(min((each for each in cells if each > column), default=0))
        return cells.get(column) or _new(row, "c", after, r=f"{get_column_letter(column)}{number}")


class XlsxFile(TableFile):
    """Rows are never moved, as formulas may point at them: a removed one is emptied."""

    def __init__(self, data: bytes, path: Path, groups: Collection[str]) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._parts: dict[str, Any] = {}
        self._sheets: dict[str, _Sheet] = {}
        self._book = next(to for _, kind, to in self._links("") if kind.endswith("/officeDocument"))
        self._headers: dict[str, tuple[int, list[str]]] = {}
        with open_sheets(path) as sheets:
            for sheet, top in find_sheets(path, sheets, groups):
                cells = takewhile(lambda cell, top=top: cell.row <= top, sheet.cells())  # type: ignore[misc]
                names = {cell.column: str(cell.value) for cell in cells if cell.row == top}
                self._headers[sheet.name] = top, [names.get(n + 1, "") for n in range(max(names))]

    def _part(self, name: str) -> Any:
        if name not in self._parts:
            self._parts[name] = minidom.parseString(self._archive.read(name))
        return self._parts[name].documentElement

    def _links_of(self, part: str) -> Any:
        folder, name = posixpath.split(part)
        return self._part(posixpath.join(folder, "_rels", f"{name}.rels"))

    def _links(self, part: str) -> Iterator[tuple[str, str, str]]:
        """Each one's id, type and the part that it leads to."""
        for link in _named(self._links_of(part), "Relationship"):
            to = posixpath.join("/", posixpath.dirname(part), link.getAttribute("Target"))
            yield link.getAttribute("Id"), link.getAttribute("Type"), posixpath.normpath(to)[1:]

    @property
    def _listing(self) -> Any:
        return _named(self._part(self._book), "sheets")[0]

    def _sheet(self, name: str) -> _Sheet:
        name = name or next(iter(self._headers))
        if name not in self._sheets:
            entry = next(
                e for e in _named(self._listing, "sheet") if e.getAttribute("name") == name
            )
            wanted = entry.getAttributeNS(REL_NS, "id")
            part = next(to for link, _, to in self._links(self._book) if link == wanted)
            self._sheets[name] = _Sheet(name, self._part(part), *self._headers[name])
        return self._sheets[name]

    def add_sheet(self, name: str) -> None:
        """With a header of `file` alone."""
        entries = _named(self._listing, "sheet")
        taken = {entry.getAttribute("name").casefold() for entry in entries}
        if name.casefold() in taken or len(name) > _LONGEST_SHEET_NAME:
            raise DataError(
                f"The workbook cannot get a sheet {name!r}. Choose a name of at most "
                f"{_LONGEST_SHEET_NAME} characters that none of its sheets has."
            )
        number = 1 + max(int(entry.getAttribute("sheetId")) for entry in entries)
        used = {*self._archive.namelist(), *self._parts, *(e[0] for e in self._links(self._book))}
        link, part = next(
            pair
            for pair in ((f"rId{n}", f"xl/worksheets/sheet{n}.xml") for n in count(number))
            if used.isdisjoint(pair)
        )
        entry = _new(self._listing, "sheet", name=name, sheetId=number, **{"xmlns:r": REL_NS})
        entry.setAttributeNS(REL_NS, "r:id", link)
        kind = f"{REL_NS}/worksheet"
        _new(self._links_of(self._book), "Relationship", Id=link, Type=kind, Target=f"/{part}")
        types = self._part("[Content_Types].xml")
        _new(types, "Override", PartName=f"/{part}", ContentType=WORKSHEET_TYPE)
        empty = f'<worksheet xmlns="{SHEET_MAIN_NS}"><sheetData/></worksheet>'
        self._parts[part], self._headers[name] = minidom.parseString(empty), (1, [])
        self.add_column(name, "file")

    def add_column(self, sheet: str, name: str) -> None:
        own = self._sheet(sheet)
        own.header.append(name)
        own.put(own.top, len(own.header), name)

    def set(self, sheet: str, number: int, cells: Cells) -> None:
        own = self._sheet(sheet)
        for name, cell in cells.items():
            own.put(number, place_among(name, own.header) + 1, grid_text(cell))

    def add(self, sheet: str, after: int | None, cells: Cells) -> None:
        self._sheet(sheet).last += 1
        self.set(sheet, self._sheet(sheet).last, cells)

    def remove(self, sheet: str, number: int) -> None:
        self.set(sheet, number, dict.fromkeys(filter(str.strip, self._sheet(sheet).header), ()))

    def content(self) -> bytes:
        for settings in _named(self._part(self._book), "calcPr"):
            settings.setAttribute("fullCalcOnLoad", "1")  # Formulas may rest on what changed.
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            for name in dict.fromkeys([*self._archive.namelist(), *self._parts]):
                part = self._parts.get(name)
                archive.writestr(name, part.toxml("UTF-8") if part else self._archive.read(name))
        return out.getvalue()
