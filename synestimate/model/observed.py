"""Observed listings, compressed once so that the distributions read them as the engines do."""

import weakref
from dataclasses import dataclass, field
from typing import Any

import jax
import numpy as np
from scipy import sparse

from synestimate._base.arrays import Integers
from synestimate.model.base import Model
from synestimate.model.table import Table


@dataclass(frozen=True, eq=False)
class Compressed:
    """`rows` gives each concept's multiset, or each item's pattern."""

    table: Table
    rows: Integers
    _devices: dict[type, Any] = field(default_factory=dict)

    def on_device(self, model: Model) -> Any:
        if type(model) not in self._devices:
            with jax.ensure_compile_time_eval():
                self._devices[type(model)] = model.on_device(self.table)
        return self._devices[type(model)]


# NumPyro runs a model many times over the same array.
_known: dict[int, Compressed | None] = {}


def compressed(value: Any, event_dim: int) -> Compressed | None:
    """None for what must be read whole: one value, a traced one, or a full or invalid one."""
    if isinstance(value, jax.core.Tracer) or np.ndim(value) != event_dim + 1:
        return None
    if isinstance(value, np.ndarray) and value.flags.writeable:
        return _compress(value)
    if id(value) not in _known:
        weakref.finalize(value, _known.pop, id(value), None)
        _known[id(value)] = _compress(np.asarray(value))
    return _known[id(value)]


def _compress(value: np.ndarray) -> Compressed | None:
    is_term = value.any(axis=-1)
    sizes, terms = is_term.reshape(len(value), -1).sum(axis=1), value[is_term]
    full = value.ndim == 3 and (sizes == value.shape[1]).any()
    if full or not (sizes.size and sizes.all() and np.isin(terms, (0, 1)).all()):
        return None
    first, pattern_of = _distinct(np.packbits(terms.astype(bool), axis=1))
    design = np.pad(np.insert(terms[first].astype(float), 0, 1, axis=1), ((0, 1), (0, 0)))
    design[-1, 0], pattern_counts = 1, np.bincount(pattern_of)
    if value.ndim == 2:
        return Compressed(Table(design, pattern_counts, None, pattern_counts), pattern_of)
    # Padding is -1, so that concepts with one multiset have one sorted row.
    sorted_terms = np.full(is_term.shape, -1, np.int32)
    sorted_terms[is_term] = pattern_of
    sorted_terms.sort(axis=1)
    first, multiset_of = _distinct(sorted_terms)
    columns = np.pad(sorted_terms[first], ((0, 0), (0, 1)), constant_values=len(pattern_counts))
    rows = np.nonzero(columns >= 0)[0]
    multisets = sparse.csr_array((np.ones(len(rows)), (rows, columns[columns >= 0])))
    return Compressed(
        Table(design, pattern_counts, multisets, np.bincount(multiset_of)), multiset_of
    )


def _distinct(rows: np.ndarray) -> tuple[Integers, Integers]:
    """Where each distinct row first is, and which of them each row is."""
    as_bytes = np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}")[:, 0]
    return np.unique(as_bytes, return_index=True, return_inverse=True)[1:]
