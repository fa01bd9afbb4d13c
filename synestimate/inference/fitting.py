"""`fit`: from a table to a result."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from joblib import cpu_count

from synestimate._base import arguments
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_DRAWS, MAX_PARAMETERS
from synestimate._base.progress import Report, reporter
from synestimate.annotations import Annotations, annotate
from synestimate.inference import options
from synestimate.inference.merging import for_two_stage
from synestimate.inference.problem import Problem
from synestimate.inference.result import Fit
from synestimate.inference.variational import fit_variational
from synestimate.model.logit import DEFAULT_CLASSES, LogitPrior
from synestimate.model.priors import Prior
from synestimate.model.structure import Structure
from synestimate.model.table import Table

# Below this many distinct multisets or patterns, starting processes takes longer than it saves.
_ROWS_WORTH_WORKERS = 2000
_VARIATIONAL_DRAWS = 4000
_CHAINS = 4


def fit(
    data: Any,
    *,
    concept_classes: int | str = "auto",
    term_classes: int | str = "auto",
    size_prior: str = "shared",
    model: str = "mixture",
    prior: Prior | LogitPrior | Mapping[str, Any] | None = None,
    method: str = "auto",
    level: float = 0.95,
    seed: int = 0,
    progress: bool | Report | None = None,
    effort: float = 1.0,
    draws: int | None = None,
    workers: int | None = None,
    **reading: Any,
) -> Fit:
    """Estimate how many concepts, pairs and synonyms there are, listed or not.

    Args:
        data: a table, one or more files, or 0/1 arrays; see `annotate`.
        concept_classes: H, or "auto" to choose it by the ELBO.
        term_classes: L, likewise. A table without concepts has only these, and under the logit
            prior "auto" is six.
        size_prior: "shared" for one γ, as in the paper, or "per_class".
        model: "mixture", the paper's, or "two_stage", in which a source first covers a concept.
        prior: a `Prior` or a `LogitPrior`, or a dict of its fields. A table without concepts has
            the logit prior, unless this is a `Prior`, or sets `listing`, or the method is
            variational.
        method: "variational", or "nuts", which under a `Prior` goes on from the variational fit
            to `Fit.nuts`. "auto" is variational for a table with concepts, and otherwise NUTS.
        level: the probability that an interval holds.
        seed: the same seed gives the same result, whatever the number of workers.
        progress: True, False, a function that takes each line, or None to show long work only.
        effort: scales the length of the search and its limits on work.
        draws: how many draws of the totals the intervals rest on; by default 4,000, or under the
            logit prior as many as the chains need to mix.
        workers: processes to use; by default all cores, for a table large enough to gain.
        **reading: `concepts`, `counts`, `clean`, `encoding` and the rest of `annotate`'s keywords.
            With `strata`, the result is `fit_strata`'s.
    """
    if (strata := reading.pop("strata", None)) is not None:
        from synestimate.strata import fit_strata

        reading |= {"concept_classes": concept_classes, "term_classes": term_classes}
        reading |= {"size_prior": size_prior, "model": model, "prior": prior, "method": method}
        reading |= {"level": level, "seed": seed, "progress": progress, "effort": effort}
        reading |= {"draws": draws, "workers": workers}
        return fit_strata(data, strata, **reading)  # type: ignore[return-value]
    arguments.one_of("size_prior", size_prior, "shared", "per_class")
    arguments.one_of("model", model, "mixture", "two_stage")
    arguments.one_of("method", method, "auto", "variational", "nuts")
    sizes = (
        options.classes("concept_classes", concept_classes),
        options.classes("term_classes", term_classes),
    )
    level, effort = (
        arguments.between("level", level, 0, 1),
        arguments.between("effort", effort, 0, 1000),
    )
    seed = arguments.whole("seed", seed, 0)
    draws = None if draws is None else arguments.whole("draws", draws, 100, MAX_DRAWS)
    workers = None if workers is None else arguments.whole("workers", workers)
    report = reporter(progress)

    annotations = whole = annotate(data, **reading)
    has_concepts = annotations.concepts is not None
    prior = options.model_prior(prior, has_concepts, method)
    if not has_concepts and sizes[0] not in (None, 1):
        raise InputError("This table has no concepts, so set term_classes, not concept_classes.")
    if not has_concepts and size_prior != "shared":
        raise InputError("This table has no concepts, so size_prior does not apply to it.")
    if model == "two_stage":
        annotations = for_two_stage(whole)
    if isinstance(prior, LogitPrior):
        structure = Structure(1, sizes[1] or DEFAULT_CLASSES, len(annotations.sources), None)
        _check_size(1, structure.term_classes, structure.sources)
        blank = Fit(annotations, structure, prior, "nuts", level, seed, totals={}, warnings=[])
        return _fit_logit(blank, effort, draws, workers, report)
    problem = _problem(annotations, prior, size_prior, sizes, effort, model == "two_stage")
    rows = problem.table.coverage.set_of if problem.two_stage else problem.table.counts
    processes = workers or (min(cpu_count(), 8) if len(rows) > _ROWS_WORTH_WORKERS else 1)
    draws = draws or _VARIATIONAL_DRAWS
    result = fit_variational(annotations, problem, level, seed, draws, processes, report)
    result = replace(result, unmerged=None if annotations is whole else whole)
    sampled = method == "nuts" or (method == "auto" and not has_concepts)
    return result.nuts(progress=report, workers=workers) if sampled else result


def _fit_logit(
    blank: Fit, effort: float, draws: int | None, workers: int | None, report: Report
) -> Fit:
    # JAX takes seconds to load, and a variational fit does without it.
    from synestimate.inference.chains import BLOCK
    from synestimate.inference.logit_fit import sample_logit
    from synestimate.inference.nuts import Settings

    each = None if draws is None else max(-(-draws // _CHAINS), BLOCK)
    settings = Settings.checked(blank, _CHAINS, each, progress=report, workers=workers)
    return sample_logit(blank, settings, effort)


def _problem(
    data: Annotations,
    prior: Prior,
    size_prior: Any,
    sizes: tuple[int | None, int | None],
    effort: float,
    two_stage: bool,
) -> Problem:
    if data.concepts is None:
        # One class already fits two lists exactly, so they can say nothing of a second.
        size_prior, sizes = None, (1, sizes[1] or (1 if len(data.sources) == 2 else None))
    _check_size(sizes[0] or 1, sizes[1] or 1, len(data.sources))
    return Problem(Table.of(data), prior, size_prior, *sizes, effort, two_stage=two_stage)


def _check_size(concept_classes: int, term_classes: int, sources: int) -> None:
    parameters = concept_classes * term_classes * (sources + 1)
    if parameters > MAX_PARAMETERS:
        raise InputError(
            f"{concept_classes:,} × {term_classes:,} classes over {sources:,} sources is "
            f"about {parameters:,} parameters; the limit is {MAX_PARAMETERS:,}."
        )
