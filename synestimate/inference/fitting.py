"""`fit`: from a table to a result."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from joblib import cpu_count

from synestimate.annotations import Annotations, annotate
from synestimate.errors import InputError
from synestimate.inference import options
from synestimate.inference.cautions import variational_cautions
from synestimate.inference.pooling import members, pool_table, pooled, weigh
from synestimate.inference.problem import MAX_PARAMETERS, Problem
from synestimate.inference.result import Fit
from synestimate.inference.search import distinct, search, selection_table
from synestimate.inference.workers import run_all
from synestimate.model.priors import Prior
from synestimate.model.table import Table
from synestimate.model.totals import main_total
from synestimate.progress import Report, reporter

MAX_DRAWS = 100_000
# Below this many distinct multisets or patterns, starting processes takes longer than it saves.
_ROWS_WORTH_WORKERS = 2000
_DRAWS_AT_LEAST = 1000


def fit(
    data: Any,
    *,
    concept_classes: int | str = "auto",
    term_classes: int | str = "auto",
    size_prior: str = "shared",
    model: str = "mixture",
    prior: Prior | Mapping[str, Any] | None = None,
    method: str = "auto",
    level: float = 0.95,
    seed: int = 0,
    progress: bool | Report | None = None,
    effort: float = 1.0,
    draws: int = 4000,
    workers: int | None = None,
    **reading: Any,
) -> Fit:
    """Estimate how many concepts, pairs and synonyms there are, listed or not.

    Args:
        data: a table, one or more files, or 0/1 arrays; see `annotate`.
        concept_classes: H, or "auto" to choose it by the ELBO.
        term_classes: L, likewise. A table without concepts has only these.
        size_prior: "shared" for one γ, as in the paper, or "per_class".
        model: "mixture".
        prior: a `Prior`, or a dict of its fields. The default is uniform.
        method: "variational", or "nuts" to go on to `Fit.nuts`. "auto" is variational.
        level: the probability that an interval holds.
        seed: the same seed gives the same result, whatever the number of workers.
        progress: True, False, a function that takes each line, or None to show long work only.
        effort: scales the length of the search and its limits on work.
        draws: how many draws of the totals the intervals rest on.
        workers: processes to use; by default all cores, for a table large enough to gain.
        **reading: `concepts`, `counts`, `clean`, `encoding` and the rest of `annotate`'s keywords.
    """
    options.one_of("size_prior", size_prior, "shared", "per_class")
    options.one_of("model", model, "mixture")
    options.one_of("method", method, "auto", "variational", "nuts")
    sizes = (
        options.classes("concept_classes", concept_classes),
        options.classes("term_classes", term_classes),
    )
    level, effort = (
        options.between("level", level, 0, 1),
        options.between("effort", effort, 0, 1000),
    )
    seed, draws = options.whole("seed", seed, 0), options.whole("draws", draws, 100, MAX_DRAWS)
    workers = None if workers is None else options.whole("workers", workers)
    prior, report = options.as_prior(prior), reporter(progress)

    annotations = annotate(data, **reading)
    problem = _problem(annotations, prior, size_prior, sizes, effort)
    processes = workers or (
        min(cpu_count(), 8) if len(problem.table.counts) > _ROWS_WORTH_WORKERS else 1
    )
    result = _fit_variational(annotations, problem, level, seed, draws, processes, report)
    return result.nuts(progress=report, workers=workers) if method == "nuts" else result


def _problem(
    data: Annotations,
    prior: Prior,
    size_prior: Any,
    sizes: tuple[int | None, int | None],
    effort: float,
) -> Problem:
    if data.concepts is None:
        if sizes[0] not in (None, 1):
            raise InputError(
                "This table has no concepts, so set term_classes, not concept_classes."
            )
        # One class already fits two lists exactly, so they can say nothing of a second.
        size_prior, sizes = None, (1, sizes[1] or (1 if len(data.sources) == 2 else None))
    concept_classes, term_classes = (size or 1 for size in sizes)
    parameters = concept_classes * term_classes * (len(data.sources) + 1)
    if parameters > MAX_PARAMETERS:
        raise InputError(
            f"{concept_classes:,} × {term_classes:,} classes over {len(data.sources):,} sources is "
            f"about {parameters:,} parameters; the limit is {MAX_PARAMETERS:,}."
        )
    return Problem(Table.of(data), prior, size_prior, *sizes, effort)


def _fit_variational(
    data: Annotations,
    problem: Problem,
    level: float,
    seed: int,
    draws: int,
    workers: int,
    report: Report,
) -> Fit:
    searching, widening, pooling = np.random.SeedSequence(seed).spawn(3)
    found = search(problem, searching, workers, report)
    # Large models are dear to draw from, and share the weight among many solutions.
    cheap = found.candidates[0].structure.free_parameters < 200
    each = draws if cheap else max(draws // len(found.candidates), _DRAWS_AT_LEAST)
    seeds = widening.spawn(len(found.candidates))
    tasks = [(problem, one, each, key) for one, key in zip(found.candidates, seeds, strict=True)]
    pairs = []
    for pair in run_all(members, tasks, workers):
        pairs.append(pair)
        report(f"Interval for solution {len(pairs)} of {len(tasks)}")
    pairs.sort(key=lambda pair: -pair[0].elbo)

    pool, weights = [member for pair in pairs for member in pair], weigh(pairs, found.temperature)
    best, polished = pool[0].solution, [pair[0].solution for pair in pairs]
    totals = pooled(problem.table, pairs, weights, draws, np.random.default_rng(pooling))
    solutions = pool_table(pool, weights, main_total(problem.table), level)
    rivals = [rival for rival in polished + found.rivals if rival.size == best.size]
    return Fit(
        data=data,
        prior=problem.prior,
        method="variational",
        level=level,
        seed=seed,
        totals={name: values[None] for name, values in totals.items()},
        pooled=totals,
        mean_field=pool[0].mean_field,
        pool=tuple(member.solution for member in pool),
        rivals=tuple(distinct(problem, rivals)[1:]),
        solutions=solutions,
        selection=selection_table(found, polished, best),
        warnings=[*data.warnings, *variational_cautions(problem, found, pool, solutions, totals)],
    )
