"""SNOMED CT's descriptions, in Release Format 2."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.notices import some
from synestimate.terminology.delimited import first_lines, read_cells
from synestimate.terminology.entries import Terminology
from synestimate.terminology.header import column_key
from synestimate.terminology.log import Log
from synestimate.terminology.tables import Table, read_table

RF2_START = r"id\teffectiveTime\tactive\tmoduleId\t.*"
_FULL_NAME, _DEFINITION = "900000000000003001", "900000000000550004"
_NAME = re.compile(r"(x?sct2_)Description_([A-Za-z]*)(?:-[\w-]+?)?(_[^_]+_\d{8}\..*)")


def read_snomed(file: File, log: Log) -> Terminology:
    """A concept that is retired keeps its active descriptions, so its own file is read too."""
    name = _NAME.fullmatch(file.path.name)
    if name and name[2].endswith("Delta"):
        raise InputError(f"{file} holds only one release's changes. Use the Snapshot file.")
    descriptions, retired = _table(file, log), None
    beside = file.path.with_name(f"{name[1]}Concept_{name[2]}{name[3]}") if name else None
    if beside and beside.is_file():
        concepts = _table(File(beside, file.encoding), log)
        retired = concepts.text("id")[~_superseded(concepts) & ~_active(concepts)]
    return read_descriptions(descriptions, log, retired)


def read_descriptions(table: Table, log: Log, retired: pd.Series | None = None) -> Terminology:
    if not ((key := table.find("conceptid", "concept_id")) and table.find("term")):
        raise InputError(
            f"{table.origin} does not hold SNOMED CT's descriptions, as it has no conceptId and "
            "term. They are in the file whose name starts with sct2_Description."
        )
    source, origin = table.default_source or "SNOMEDCT", table.origin
    concepts, kinds = table.required(column_key(key)), table.text("typeid", "type_id")
    if (rounded := ~concepts.str.isdigit()).any():
        raise table.fault(key, int(rounded.argmax()), "it must be all digits.")
    terms = pd.DataFrame(
        {
            "concept": "SCTID:" + concepts,
            "term": table.text("term"),
            "source": source,
            "preferred": kinds == _FULL_NAME,
            "language": table.text("languagecode", "language_code").replace("", None),
            # As UMLS calls them, so that one filter or cleaning rule serves both.
            "term_type": (kinds == _FULL_NAME).map({True: "FN", False: "SY"}).astype("str"),
            "licensed": True,
        }
    )
    unwanted = [
        (_superseded(table), "obsolete_dropped", f"of {origin} that later rows replace"),
        (~_active(table), "obsolete_dropped", f"that {origin} marks inactive"),
        (kinds == _DEFINITION, "termless_dropped", f"of {origin} that are definitions"),
        (terms["term"] == "", "termless_dropped", f"of {origin} without a term"),
    ]
    if retired is None:
        log.note(
            "concepts_unchecked",
            f"{origin}: kept the active descriptions of any inactive concepts. Put the release's "
            "sct2_Concept file beside it, both under their own names, to drop those.",
        )
    else:
        unwanted.append((concepts.isin(retired), "obsolete_dropped", "of inactive concepts"))
    kept = np.ones(len(terms), bool)
    for rows, code, reason in unwanted:
        terms = log.drop(terms, rows.to_numpy()[kept], code, reason)
        kept &= ~rows.to_numpy()
    return Terminology(origin, terms, prefix="SCTID")


def _table(file: File, log: Log) -> Table:
    """RF2 has no quoting, so a term may start with a quote."""
    names = first_lines(file)[0].split("\t")
    if list(map(column_key, names[:2])) != ["id", "effectivetime"]:
        return read_table(file, log)
    cells, ragged = read_cells(file, "\t", len(names), skip=1)
    if faulty := [number for number, row in ragged.items() if "".join(row).strip()]:
        raise InputError(f"{file}, row {some(faulty)}: not the {len(names)} fields of the header.")
    table = Table(cells.set_axis(names, axis=1), str(file), file.stem)
    return replace(table, cells=table.cells[~table.text("id").isin(["", names[0]])])


def _active(table: Table) -> pd.Series:
    flags = table.required("active")
    if (wrong := ~flags.isin(["0", "1"])).any():
        raise table.fault("active", int(wrong.argmax()), "it must be 0 or 1.")
    return flags == "1"


def _superseded(table: Table) -> pd.Series:
    """A Full release has a row for each change to a component, of which the latest holds."""
    ids = table.text("id").reset_index(drop=True)
    if not table.find("id") or ids.is_unique:
        return pd.Series(False, table.cells.index)
    times = table.text("effectivetime", "effective_time").reset_index(drop=True)
    order = times.sort_values(kind="stable").index
    return ids[order].duplicated(keep="last").sort_index().set_axis(table.cells.index)
