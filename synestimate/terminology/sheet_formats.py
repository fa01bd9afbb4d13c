"""What a spreadsheet shows in the cells whose stored value does not tell, by row and column.

The library that reads the values gives neither number formats nor errors.
"""

import io
import posixpath
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, partial, reduce
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, iterparse, parse
from zipfile import ZipFile, is_zipfile

# ECMA-376, 18.8.30. The others are dates, text, and amounts, which have thousands separators.
_BUILT_IN = {"0": "General", "1": "0", "2": "0.00", "9": "0%", "10": "0.00%", "49": "@"}
_BUILT_IN |= {"11": "0.00E+00", "12": "# ?/?", "13": "# ??/??", "48": "##0.0E+0"}
_DECORATION = re.compile(r"_.|\*.|\[[A-Za-z]+\]|\\ ")
_LITERAL = r'(?:"[^"]*"|\\.|[-+/:() ])'
_DIGITS = re.compile(rf"({_LITERAL}*)#*(0+(?:{_LITERAL}+0+)*)(?:\.(0+))?({_LITERAL}*)")
_VALUE_MISSING = re.compile(rb"""t=["']e["']|<(?:\w+:)?f[ >/]""")
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"


class Look(NamedTuple):
    """A cell's number format, or the text that it shows, or the error that it holds."""

    format: str | None = None
    text: str | None = None
    error: str | None = None

    def shown(self, number: float) -> str | None:
        """The number as it is shown, unless that hides part of it or cannot be worked out."""
        if self.format is not None:
            return _formatted(number, self.format)
        text = self.text or ""
        digits = re.fullmatch(r"\D*?(-?\d+(?:-\d+)*(?:\.\d+)?)", text)
        exact = digits and float(re.sub(r"(?<=\d)-", "", digits[1])) == number
        return text if exact else None


Looks = dict[tuple[int, int], Look]


def looks_of(content: bytes, sheet: str, size: tuple[int, int]) -> Looks:
    if not is_zipfile(io.BytesIO(content)):
        return dict(_of_xls(content, sheet))
    with ZipFile(io.BytesIO(content)) as book:
        if "content.xml" in book.namelist():
            return dict(_of_ods(book.open("content.xml"), sheet, size))
        return dict(_of_xlsx(book, sheet))


@cache
def _digits(format: str) -> tuple[str, ...] | None:
    match = _DIGITS.fullmatch(_DECORATION.sub("", format).partition(";")[0].strip())
    return match and tuple(re.sub(r'"|\\(.)', r"\1", part) for part in match.groups(""))


def _formatted(number: float, format: str) -> str | None:
    if (parts := _digits(format)) is None or number < 0:
        return None
    before, whole, decimals, after = parts
    text = f"{Decimal(f'{number:.15g}'):.{len(decimals)}f}"
    if Decimal(text) != Decimal(f"{number:.15g}"):
        return None
    digits, point, fraction = text.partition(".")
    digits = digits.zfill(places := whole.count("0"))
    placed = whole.replace("0", "{}").format(*digits[-places:]) if "{" not in whole else digits
    return f"{before}{digits[:-places]}{placed}{point}{fraction}{after}"


def _is_plain(format: str) -> bool:
    return format.lower() in ("general", "@")


def _of_xlsx(book: ZipFile, sheet: str) -> Iterator[tuple[tuple[int, int], Look]]:
    names = {name.lower(): name for name in book.namelist()}

    def part(name: str) -> Element:
        return parse(book.open(names[name])).getroot() if name in names else Element("")

    styles = part("xl/styles.xml")
    codes = _BUILT_IN | {
        each.get("numFmtId", ""): each.get("formatCode", "")
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    formats = [
        codes.get(each.get("numFmtId", "0"), "#,##0")
        for each in styles.iterfind("{*}cellXfs/{*}xf")
    ]
    looks = {str(k): Look(format) for k, format in enumerate(formats) if not _is_plain(format)}
    listed = part("xl/workbook.xml").iterfind("{*}sheets/{*}sheet")
    link = next(
        v for s in listed if s.get("name") == sheet for k, v in s.items() if k.endswith("}id")
    )
    links = {each.get("Id"): each.get("Target", "") for each in part("xl/_rels/workbook.xml.rels")}
    path = names[posixpath.join("/xl", links[link].removeprefix("xl/")).lstrip("/").lower()]
    if not looks and not _occurs(_VALUE_MISSING, book.open(path)):
        return
    row = -1
    for _, element in iterparse(book.open(path)):
        if element.tag.rpartition("}")[2] != "row":
            continue
        row, column = int(element.get("r", row + 2)) - 1, -1
        for cell in element:
            letters = cell.get("r", "").rstrip("0123456789").encode()
            column = (reduce(lambda n, code: 26 * n + code - 64, letters, 0) or column + 2) - 1
            if (kind := cell.get("t", "n")) == "e":
                yield (row, column), Look(error=cell.findtext("{*}v") or "an error")
            elif kind == "n" and not cell.findtext("{*}v"):
                if cell.find("{*}f") is not None:
                    yield (row, column), Look(error="a formula with no saved result")
            elif kind == "n" and (look := looks.get(cell.get("s", "0"))):
                yield (row, column), look
        element.clear()


def _occurs(pattern: re.Pattern[bytes], stream: IO[bytes]) -> bool:
    tail = b""
    for block in iter(partial(stream.read, 2**20), b""):
        if pattern.search(tail + block):
            return True
        tail = block[-64:]
    return False


def _of_ods(
    stream: IO[bytes], sheet: str, size: tuple[int, int]
) -> Iterator[tuple[tuple[int, int], Look]]:
    row, inside = 0, False
    for event, element in iterparse(stream, ("start", "end")):
        if element.tag == f"{_TABLE}table":
            inside = event == "start" and element.get(f"{_TABLE}name") == sheet
        elif event == "end" and element.tag == f"{_TABLE}table-row":
            if inside:
                rows = int(element.get(f"{_TABLE}number-rows-repeated", 1))
                for column, look in _of_ods_row(element, size[1]):
                    yield from (((r, column), look) for r in range(row, min(row + rows, size[0])))
                row += rows
            element.clear()


def _of_ods_row(row: Element, width: int) -> Iterator[tuple[int, Look]]:
    end = 0
    for cell in row:
        start, end = end, end + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        text = "".join(piece for line in cell.iterfind("{*}p") for piece in line.itertext()).strip()
        if cell.get(f"{_CALC}value-type") == "error":
            look = Look(error=text or "an error")
        elif text and cell.get(f"{_OFFICE}value", text) != text:
            look = Look(text=text)
        else:
            continue
        yield from ((column, look) for column in range(start, min(end, width)))


def _of_xls(content: bytes, sheet: str) -> Iterator[tuple[tuple[int, int], Look]]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, on_demand=True, logfile=io.StringIO()
    )
    formats = [book.format_map[style.format_key].format_str or "#,##0" for style in book.xf_list]
    for row, cells in enumerate(book.sheet_by_name(sheet).get_rows()):
        for column, cell in enumerate(cells):
            if cell.ctype == xlrd.XL_CELL_ERROR:
                yield (row, column), Look(error=xlrd.error_text_from_code[cell.value])
            elif cell.ctype == xlrd.XL_CELL_NUMBER and not _is_plain(formats[cell.xf_index]):
                yield (row, column), Look(formats[cell.xf_index])
