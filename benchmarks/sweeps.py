"""Our search against the paper's algorithm: plain vectorised sweeps over every pair."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np
from scipy import sparse

import synestimate as se
from benchmarks.harness import Figures, main, timed
from synestimate._base.arrays import Floats
from synestimate._base.workers import one_thread
from synestimate.model import dirichlet
from synestimate.model.base import Model
from synestimate.model.layout import Cells
from synestimate.model.likelihood import expect
from synestimate.model.mixture import Mixture
from synestimate.model.table import Table
from synestimate.variational.ascent import Problem, Solution, ascend
from synestimate.variational.lineage import anneal, grow

TIMED_SWEEPS = 5
MOST_SWEEPS = 10_000
# Plain sweeps stop when one gains less than this, a loose rule that flatters them.
TOLERANCE = 0.01


def uncompressed(table: Table) -> Table:
    """A pattern for every pair, and a multiset for every concept."""
    assert table.multisets is not None
    concepts = table.multisets[np.repeat(np.arange(len(table.counts)), table.counts)][
        :, :-1
    ].tocoo()
    concept, pattern = (np.repeat(index, concepts.data.astype(int)) for index in concepts.coords)
    members = sparse.csr_array((np.ones(len(concept)), (concept, np.arange(len(concept)))))
    multisets = sparse.hstack([members, np.ones((table.seen, 1))], format="csr")
    design = table.design[np.append(pattern, -1)]
    return Table(design, np.ones(len(concept), int), multisets, np.ones(table.seen, int))


def sweep(table: Table, model: Model, concentration: Floats) -> tuple[float, Floats]:
    weights, prior = dirichlet.expected_log(model, concentration), np.ones(model.cell_count)
    expected = expect(table, model.natural(weights), (1, 1))
    elbo = expected.log_z - dirichlet.divergence(model, concentration, prior).sum()
    return elbo, prior + model.ties_transposed @ expected.gradient.ravel()


def first_to_reach(problem: Problem, good: Callable[[Solution], bool], seeds: int = 6) -> float:
    """The CPU seconds until the search holds a solution that is good enough."""
    with one_thread(), timed() as elapsed:
        for seed in range(seeds):
            lineage = grow(problem, np.random.SeedSequence(seed))
            if good(lineage.winner) or good(anneal(lineage).winner):
                break
        else:
            return float("nan")
    return elapsed.cpu


def run(data: Path) -> Figures:
    """English at 10 × 4, on one core."""
    table = Table.of(se.annotate(data / "terminologies" / "english.csv.gz"))
    problem = Problem(table, se.Prior(), Mixture(10, 4, table.sources), (10,), (4,))
    model, whole = problem.model, uncompressed(table)
    listing = np.random.default_rng(0).beta(2, 6, (10, 4, model.sources, 1))
    listings = np.concatenate([listing, 1 - listing], axis=-1)
    start = 100 * model.join(Cells(np.ones(10), 1, listings, [1, 9]))

    with one_thread():
        concentration = sweep(whole, model, start)[1]
        with timed() as measured:
            for _ in range(TIMED_SWEEPS):
                whole_elbo, concentration = sweep(whole, model, concentration)
        # Compressed sweeps take the same path, so they can count the sweeps that are needed.
        concentration, history = start, [-np.inf]
        for sweeps in count(1):
            elbo, concentration = sweep(table, model, concentration)
            if elbo - history[-1] < TOLERANCE or sweeps == MOST_SWEEPS:
                break
            history.append(elbo)
        assert np.isclose(history[TIMED_SWEEPS + 1], whole_elbo, rtol=1e-10)
        with timed() as same_start:
            climbed = ascend(table, model, problem.prior, start, tolerance=TOLERANCE)
    paper = sweeps * measured.cpu / TIMED_SWEEPS
    ours = first_to_reach(problem, lambda solution: solution.elbo >= elbo)
    return {
        "paper's algorithm: CPU seconds a sweep": measured.cpu / TIMED_SWEEPS,
        "paper's algorithm: sweeps": sweeps,
        "paper's algorithm: ELBO": elbo,
        "paper's algorithm: CPU seconds, extrapolated": paper,
        "our ascent from the same start: ELBO": climbed.elbo,
        "our ascent from the same start: CPU seconds": same_start.cpu,
        "our search to the paper's ELBO: CPU seconds": ours,
        "paper's time over our search's": paper / ours,
    }


if __name__ == "__main__":
    main(run)
