"""The table in a fit's file: arrays of numbers, and the rest as plain data for JSON."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from synestimate.annotations.compressed import Annotations, Concepts
from synestimate.results.migration import restored
from synestimate.terminology.strings import to_arrow, to_series

Arrays = dict[str, np.ndarray]


def stored_table(data: Annotations) -> tuple[Arrays, dict[str, Any]]:
    arrays: Arrays = {"patterns": data.patterns, "pattern_counts": data.pattern_counts}
    record: dict[str, Any] = {
        "data": {
            "sources": data.sources,
            "reading": frame_record(data.reading),
            "notes": data.notes,
            "warnings": data.warnings,
            "licensed": sorted(data.licensed),
        }
    }
    if (concepts := data.concepts) is None:
        return arrays, record
    record["concepts"] = {
        "ids": concepts.ids.tolist(),
        "labels": concepts.labels.tolist(),
        "id_type": concepts.id_type,
    }
    arrays |= {
        "multiset_terms": concepts.multisets.data,
        "multiset_patterns": concepts.multisets.indices,
        "multiset_starts": concepts.multisets.indptr,
        "multiset_counts": concepts.counts,
        "multiset_of": concepts.multiset_of,
    }
    if data.rows is not None and "term" in data.rows:
        arrays |= _stored_terms(data.rows, concepts)
    return arrays, record


def restored_table(arrays: Arrays, record: Mapping[str, Any]) -> Annotations:
    concepts, about, codes = None, record["data"], record.get("codes", {})
    if named := record.get("concepts"):
        parts = (arrays[f"multiset_{part}"] for part in ("terms", "patterns", "starts"))
        counts, multiset_of = arrays["multiset_counts"], arrays["multiset_of"]
        multisets = sparse.csr_array(tuple(parts), shape=(len(counts), len(arrays["patterns"])))
        multisets.check_format()
        ids, labels = (np.array(named[key], dtype=object) for key in ("ids", "labels"))
        concepts = Concepts(
            multisets, counts, ids, labels, multiset_of, named.get("id_type", "str")
        )
    return Annotations(
        sources=tuple(about["sources"]),
        patterns=arrays["patterns"],
        pattern_counts=arrays["pattern_counts"],
        concepts=concepts,
        reading=frame_from(about["reading"]),
        notes=restored(about["notes"], codes),
        warnings=restored(about["warnings"], codes),
        rows=_restored_terms(arrays, concepts) if concepts and "term_text" in arrays else None,
        licensed=frozenset(about["licensed"]),
    )


def _stored_terms(rows: pd.DataFrame, concepts: Concepts) -> Arrays:
    _, offsets, text = (terms := to_arrow(rows["term"])).buffers()
    ends = np.frombuffer(offsets, np.int64)[terms.offset :][: len(terms) + 1]
    return {
        "term_concept": pd.Index(concepts.ids).get_indexer(rows["concept"]).astype(np.int32),
        "term_pattern": rows["pattern"].to_numpy(),
        "term_count": rows["count"].to_numpy(),
        "term_length": np.diff(ends).astype(np.int32),
        "term_text": np.frombuffer(text, np.uint8)[ends[0] : ends[-1]],
    }


def _restored_terms(arrays: Arrays, concepts: Concepts) -> pd.DataFrame:
    ends = np.append(0, arrays["term_length"].cumsum(dtype=np.int64))
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(arrays["term_text"])]
    terms = pa.Array.from_buffers(pa.large_string(), len(ends) - 1, buffers)
    terms.validate(full=True)
    return pd.DataFrame(
        {
            "concept": pd.array(concepts.ids, "str").take(arrays["term_concept"]),
            "term": to_series(terms),
            "pattern": arrays["term_pattern"],
            "count": arrays["term_count"],
        }
    )


def frame_record(frame: pd.DataFrame | None) -> dict | None:
    return None if frame is None else frame.to_dict("tight")


def frame_from(record: dict | None) -> Any:
    return None if record is None else pd.DataFrame.from_dict(record, "tight")
