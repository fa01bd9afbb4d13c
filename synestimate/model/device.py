"""Tables as JAX arrays, and log Z as a function that JAX can differentiate."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from scipy import sparse

from synestimate.model.coverage_table import CoverageTable
from synestimate.model.table import Table

ROW_WIDTH = 4
COLUMN_WIDTH = 16


class Chunks(NamedTuple):
    """A sparse matrix whose rows are cut into chunks of one width.

    XLA turns a product with it into gathers, which beat both a dense product and a scatter of
    single entries.

    Attributes:
        columns: (width, chunks).
        values: (width, chunks), zero where a row has ended.
        row: (chunks,) ascending.
    """

    columns: jax.Array
    values: jax.Array
    row: jax.Array

    @classmethod
    def of(cls, matrix: sparse.csr_array, width: int) -> "Chunks":
        lengths = np.diff(matrix.indptr)
        pieces = -(-lengths // width)
        chunks = _rounded(int(pieces.sum()))
        slots = np.arange(matrix.nnz) + np.repeat(
            width * (pieces.cumsum() - pieces) - matrix.indptr[:-1], lengths
        )
        columns, values = np.zeros(chunks * width, np.int32), np.zeros(chunks * width)
        columns[slots], values[slots] = matrix.indices, matrix.data
        row = np.repeat(np.arange(len(lengths), dtype=np.int32), pieces)
        row = np.pad(row, (0, chunks - len(row)), mode="edge")
        arrays = (columns.reshape(-1, width).T, values.reshape(-1, width).T, row)
        return cls(*jax.device_put([np.ascontiguousarray(array) for array in arrays]))

    def times(self, dense: jax.Array, rows: int) -> jax.Array:
        chunks = sum(
            self.values[slot, :, None]
            * dense.at[self.columns[slot]].get(
                mode="promise_in_bounds", wrap_negative_indices=False
            )
            for slot in range(len(self.values))
        )
        return jax.ops.segment_sum(
            chunks, self.row, rows, indices_are_sorted=True, mode="promise_in_bounds"
        )


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class DeviceTable:
    """`Table`, padded with empty patterns and multisets so that like tables share compiled code."""

    design: jax.Array
    pattern_counts: jax.Array
    seen: jax.Array
    counts: jax.Array | None = None
    rows: Chunks | None = None
    columns: Chunks | None = None
    held: jax.Array | None = None

    @classmethod
    def of(cls, table: Table) -> "DeviceTable":
        need_float64()
        extra = _rounded(len(table.design)) - len(table.design)
        design = np.pad(table.design, ((extra, 0), (0, 0)), mode="edge")
        pattern_counts = np.pad(table.pattern_counts.astype(float), (extra, 0))
        patterns: tuple[jax.Array, jax.Array, jax.Array] = jax.device_put(
            (design, pattern_counts, np.float64(table.seen))
        )
        if table.multisets is None:
            return cls(*patterns)
        counts = table.counts.astype(float)
        counts = np.pad(counts, (0, _rounded(len(counts)) - len(counts)))
        # The last column, all ones, is cheaper as a broadcast.
        empty = sparse.csr_array((len(table.counts), extra))
        terms = sparse.hstack([empty, table.multisets[:, :-1]], format="csr")
        rows, columns = Chunks.of(terms, ROW_WIDTH), Chunks.of(terms.T.tocsr(), COLUMN_WIDTH)
        return cls(*patterns, jax.device_put(counts), rows, columns)

    def with_classes_held(self, seen: np.ndarray) -> "DeviceTable":
        """The table with its concepts shared out among the classes, as `Expectation.seen`."""
        held = np.pad(seen, ((0, 0), (len(self.design) - seen.shape[1], 0)))
        return DeviceTable(self.design, self.pattern_counts, self.seen, held=jax.device_put(held))

    def mix(self, scores: jax.Array) -> tuple[jax.Array, jax.Array]:
        if self.held is not None:
            return jnp.vdot(scores, self.held), self.held
        assert self.counts is not None
        assert self.columns is not None
        odds, total, log_total = self._class_odds(scores)
        members = odds * (self.counts / total)[:, None]
        pooled = self.columns.times(members, scores.shape[1] - 1)
        gradient = jnp.concatenate([pooled, members.sum(axis=0, keepdims=True)])
        return self.counts @ log_total, gradient.T

    def log_rows(self, scores: jax.Array) -> jax.Array:
        """As `Table.log_rows`, and then the padding."""
        return self._class_odds(scores)[2]

    def _class_odds(self, scores: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
        assert self.counts is not None
        assert self.rows is not None
        logits = self.rows.times(scores.T, len(self.counts)) + scores[:, -1]
        top = jax.lax.stop_gradient(logits.max(axis=1, keepdims=True))
        odds = jnp.exp(logits - top)
        total = odds.sum(axis=1)
        return odds, total, top[:, 0] + jnp.log(total)


def need_float64() -> None:
    if not jax.config.read("jax_enable_x64"):
        raise RuntimeError(
            "The model needs float64: call `numpyro.enable_x64()` first, or work inside "
            "`with jax.enable_x64(True):`."
        )


def _rounded(size: int) -> int:
    """The next size up that has at most 3 significant bits, or 4 where the waste would tell."""
    step = 1 << max(size.bit_length() - (4 if size > 4096 else 3 if size > 1024 else 2), 0)
    return -(-size // step) * step


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class DeviceCoverage:
    sets: jax.Array
    design: jax.Array
    seen: jax.Array
    counts: jax.Array
    multiset_of: jax.Array
    rows: Chunks
    columns: Chunks

    @classmethod
    def of(cls, table: CoverageTable) -> "DeviceCoverage":
        need_float64()
        multiset_of = np.arange(len(table.counts), dtype=np.int32).repeat(table.lengths)
        arrays = table.sets, table.design, np.float64(table.seen), table.counts * 1.0, multiset_of
        sets, design, seen, counts, owners = jax.device_put(arrays)
        rows, columns = table.rows, table.rows.T.tocsr()
        chunks = Chunks.of(rows, ROW_WIDTH), Chunks.of(columns, COLUMN_WIDTH)
        return cls(sets, design, seen, counts, owners, *chunks)

    @property
    def coverage(self) -> "DeviceCoverage":
        """So that it stands in for a `Table`."""
        return self

    def mix(self, scores: jax.Array) -> tuple[jax.Array, jax.Array]:
        odds, total, log_total = self._class_odds(scores)
        members = odds * (self.counts / total)[self.multiset_of, None]
        return self.counts @ log_total, self.columns.times(members, len(scores))

    def log_rows(self, scores: jax.Array) -> jax.Array:
        return self._class_odds(scores)[2]

    def _class_odds(self, scores: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
        owner, multisets = self.multiset_of, len(self.counts)
        logits = self.rows.times(scores, len(owner))
        highest = jax.lax.stop_gradient(logits).max(axis=1)
        top = jax.ops.segment_max(highest, owner, multisets, indices_are_sorted=True)
        odds = jnp.exp(logits - top[owner, None])
        total = jax.ops.segment_sum(odds.sum(axis=1), owner, multisets, indices_are_sorted=True)
        return odds, total, top + jnp.log(total)


# Compiled as one, since NumPyro also runs models eagerly, where each step would compile alone.
@partial(jax.jit, static_argnums=(0, 3))
def device_expect(model: Any, table: Any, natural: jax.Array, total: tuple[float, float]) -> Any:
    return model.expect(table, natural, total)


@partial(jax.custom_jvp, nondiff_argnums=(0, 3))
def log_z(model: Any, table: Any, natural: jax.Array, total: tuple[float, float]) -> jax.Array:
    """Its derivative is the expected counts, which cost less than automatic differentiation."""
    return device_expect(model, table, natural, total).log_z


@log_z.defjvp
def _log_z_jvp(
    model: Any, total: tuple[float, float], primals: tuple, tangents: tuple
) -> tuple[jax.Array, jax.Array]:
    expected = device_expect(model, primals[0], primals[1], total)
    return expected.log_z, jnp.vdot(expected.gradient, tangents[1])
