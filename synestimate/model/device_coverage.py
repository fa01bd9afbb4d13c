"""`CoverageTable` as JAX arrays, and the two-stage log Z as a function to differentiate."""

from dataclasses import dataclass
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from synestimate.model import two_stage
from synestimate.model.coverage_table import CoverageTable
from synestimate.model.device_table import COLUMN_WIDTH, ROW_WIDTH, Chunks, need_float64
from synestimate.model.structure import Cells, Structure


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

    def mix(self, scores: jax.Array) -> tuple[jax.Array, jax.Array]:
        owner, multisets = self.multiset_of, len(self.counts)
        logits = self.rows.times(scores, len(owner))
        top = jax.ops.segment_max(logits.max(axis=1), owner, multisets, indices_are_sorted=True)
        odds = jnp.exp(logits - top[owner, None])
        total = jax.ops.segment_sum(odds.sum(axis=1), owner, multisets, indices_are_sorted=True)
        members = odds * (self.counts / total)[owner, None]
        return self.counts @ (top + jnp.log(total)), self.columns.times(members, len(scores))


def flat_weights(log_cells: Cells[jax.Array]) -> jax.Array:
    """`Structure.natural` of the two-stage model, for JAX."""
    return jnp.concatenate([part.ravel() for part in log_cells])[None]


device_expect = jax.jit(two_stage.expect, static_argnums=(1, 3))


@partial(jax.custom_jvp, nondiff_argnums=(1, 3))
def log_z(
    table: DeviceCoverage, structure: Structure, natural: jax.Array, total: tuple[float, float]
) -> jax.Array:
    return device_expect(table, structure, natural, total).log_z


@log_z.defjvp
def _log_z_jvp(
    structure: Structure, total: tuple[float, float], primals: tuple, tangents: tuple
) -> tuple[jax.Array, jax.Array]:
    expected = device_expect(primals[0], structure, primals[1], total)
    return expected.log_z, jnp.vdot(expected.gradient, tangents[1])
