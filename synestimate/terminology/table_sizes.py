"""Holding packed tables to the limits, before the libraries that read them allocate anything."""

import re
import zipfile
from contextlib import suppress
from functools import partial, reduce
from pathlib import Path
from typing import IO
from xml.parsers import expat

import pyarrow as pa
import pyarrow.compute as pc

from synestimate._base.files import File
from synestimate._base.limits import MAX_COLUMNS, MAX_ROWS, check_limit
from synestimate._base.unpacked import check_size

_BLOCK_BYTES, _BATCH_ROWS = 2**20, 2**14
# A cell with content beyond column ZZ. The spreadsheet library makes room for all before it.
_FAR_CELL = re.compile(rb' r="([A-Z]{3})(\d+)"[^<>/]*>(?!</)')
_SPREADSHEET_WIDTH = 2**14
_TEXT = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def check_width(filled: int, origin: object, with_empty: int = 0) -> None:
    """A spreadsheet may export all its columns, so that many empty ones are allowed."""
    width = with_empty if with_empty > _SPREADSHEET_WIDTH else filled
    remedy = "Rows are pairs or items, and columns are sources."
    check_limit(width, MAX_COLUMNS, f"columns in {origin}", remedy)


def check_workbook(source: IO[bytes], file: File) -> None:
    """Reading each part also holds it to its declared size, and to its checksum."""
    if file.suffix != ".xls" and zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as book:
            check_size(sum(part.file_size for part in book.infolist()), file.most_bytes, file)
            for part in book.infolist():
                check = _check_ods if part.filename == "content.xml" else _check_xlsx
                with book.open(part) as stream:
                    check(stream, f"{file} ({Path(part.filename).stem}")
    source.seek(0)


def _check_xlsx(stream: IO[bytes], place: str) -> None:
    for block in iter(partial(stream.read, _BLOCK_BYTES), b""):
        letters, row = max(_FAR_CELL.findall(block), default=(b"", b""))
        width = reduce(lambda number, code: 26 * number + code - 64, letters, 0)
        check_width(width, f"{place}, cell {(letters + row).decode()})")


def _check_ods(stream: IO[bytes], place: str) -> None:
    """One element may stand for any number of rows, or of cells."""
    rows = columns = 0

    def enter(tag: str, attributes: dict[str, str]) -> None:
        nonlocal rows, columns
        if tag == "table:table":
            rows = 0
        elif tag == "table:table-row":
            rows, columns = rows + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            columns += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                check_width(columns, f"{place}, row {rows})")
                check_limit(rows, MAX_ROWS, f"rows in {place})")

    parser = expat.ParserCreate()
    parser.StartElementHandler = enter
    # What is malformed is for the reader to report.
    with suppress(expat.ExpatError):
        parser.ParseFile(stream)


def check_parquet(source: IO[bytes], file: File) -> None:
    """Parquet stores a repeated text once, so its own figures say little of what is unpacked."""
    from pyarrow import parquet

    about = parquet.read_metadata(source)
    check_limit(about.num_rows, MAX_ROWS, f"rows in {file}")
    check_width(about.num_columns, file)
    groups = [about.row_group(number) for number in range(about.num_row_groups)]
    check_size(sum(group.total_byte_size for group in groups), file.most_bytes, file)
    # Text that is read as a dictionary can be measured without being repeated.
    coded = [
        place
        for place in range(about.num_columns)
        if not any("DELTA" in "".join(group.column(place).encodings) for group in groups)
    ]
    size, stored = 0, parquet.ParquetFile(source, read_dictionary=coded)
    for batch in stored.iter_batches(_BATCH_ROWS):
        size += sum(map(_unpacked_bytes, batch.columns))
        check_size(size, file.most_bytes, file)


def _unpacked_bytes(column: pa.Array) -> int:
    if pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
        return _unpacked_bytes(column.flatten())
    if pa.types.is_dictionary(column.type) and column.type.value_type in _TEXT:
        return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
    return column.nbytes
