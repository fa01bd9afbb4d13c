"""Holding packed tables to the limits, before the libraries that read them allocate anything."""

import re
import zipfile
from functools import partial, reduce
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from synestimate._base.files import File
from synestimate._base.limits import MAX_COLUMNS, MAX_ROWS, check_limit
from synestimate._base.unpacked import check_size

_BLOCK_BYTES = 2**20
# A cell with content beyond column ZZ. The spreadsheet library makes room for all before it.
_FAR_CELL = re.compile(rb' r="([A-Z]{3})\d+"[^<>/]*>(?!</)')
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
                with book.open(part) as stream:
                    for block in iter(partial(stream.read, _BLOCK_BYTES), b""):
                        letters = max(_FAR_CELL.findall(block), default=b"")
                        check_width(reduce(lambda n, code: 26 * n + code - 64, letters, 0), file)
    source.seek(0)


def check_parquet(source: IO[bytes], file: File) -> None:
    """Parquet stores a repeated text once, so its own figures say little of what is unpacked."""
    from pyarrow import parquet

    about = parquet.read_metadata(source)
    check_limit(about.num_rows, MAX_ROWS, f"rows in {file}")
    check_width(about.num_columns, file)
    stored = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
    check_size(stored, file.most_bytes, file)
    texts = [field.name for field in about.schema.to_arrow_schema() if field.type in _TEXT]
    size = 8 * about.num_rows * (about.num_columns - len(texts))
    for batch in parquet.ParquetFile(source, read_dictionary=texts).iter_batches(columns=texts):
        for column in batch.columns:
            size += pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
        check_size(size, file.most_bytes, file)
