"""The metadata of an SSSOM mapping set: YAML above its table, or in a file beside it."""

from dataclasses import dataclass, field
from itertools import takewhile
from textwrap import dedent
from typing import Any

import yaml

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import MAX_LINE_BYTES
from synestimate.terminology.header import split_line
from synestimate.terminology.identifiers import Prefixes
from synestimate.terminology.tables import PARQUET, SPREADSHEETS


@dataclass(frozen=True)
class Metadata:
    """The slots that bear on which rows join: the curie_map, the set's confidence and its types."""

    prefixes: Prefixes = field(default_factory=Prefixes)
    confidence: float = 1.0
    types: dict[str, str] = field(default_factory=dict)


def read_metadata(file: File) -> Metadata:
    origin, slots = file, _slots(_embedded(file), file)
    if not slots and (beside := _beside(file)):
        with beside.text() as text:
            origin, slots = beside, _slots(text.read(), beside)
    curie_map = slots.get("curie_map") or {}
    if not isinstance(curie_map, dict) or not all(isinstance(b, str) for b in curie_map.values()):
        raise InputError(f"{origin}: curie_map must give an IRI for each prefix, as `HP: http…`.")
    stated = slots.get("mapping_set_confidence") or 1
    try:
        confidence = float(stated)
    except (TypeError, ValueError):
        confidence = -1
    if not 0 <= confidence <= 1:
        raise InputError(f"{origin}: mapping_set_confidence must be a number from 0 to 1.")
    types = {k: v for k in ("subject_type", "object_type") if isinstance(v := slots.get(k), str)}
    return Metadata(Prefixes(curie_map), confidence, types)


def _embedded(file: File) -> str:
    if file.suffix in (*PARQUET, *SPREADSHEETS):
        return ""
    with file.text() as lines:
        block = list(takewhile(lambda line: line.startswith(("#", '"#')) or line.isspace(), lines))
    # A spreadsheet pads each line with empty cells, and quotes one that holds a quote.
    marks = ",;" if file.suffix == ".csv" else "\t"
    cells = (split_line(line, marks[0])[0] if line[0] == '"' else line for line in block)
    return dedent("\n".join(cell[1:].rstrip().rstrip(marks) for cell in cells))


def _beside(file: File) -> File | None:
    stem = (file.path.with_suffix("") if file.gzipped else file.path).stem
    names = [f"{stem}{middle}.{end}" for middle in ("", ".sssom") for end in ("yml", "yaml")]
    found = (path for path in map(file.path.with_name, names) if path.is_file())
    path = next((path for path in found if path.stat().st_size), None)
    return File(path, most_bytes=MAX_LINE_BYTES) if path else None


def _slots(text: str, origin: File) -> dict[str, Any]:
    try:
        # This loader builds only text, lists and dicts, and so keeps a prefix such as NO or ON.
        slots = yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(
            f"{origin}{f', line {mark.line + 1}' if mark else ''}: the metadata of a mapping set "
            f"must be YAML: {getattr(error, 'problem', None) or error}."
        ) from None
    except RecursionError:
        raise InputError(f"{origin}: its metadata is nested too deeply.") from None
    return slots if isinstance(slots, dict) else {}
