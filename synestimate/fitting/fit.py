"""`fit`: from a table to a result."""

from dataclasses import replace
from typing import Any

from joblib import cpu_count

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_PARAMETERS
from synestimate._base.progress import Report, reporter
from synestimate.annotations.compressed import Annotations
from synestimate.fitting.options import FittingOptions, fitting_options
from synestimate.fitting.priors import model_prior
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


def fit_table(whole: Annotations, given: FittingOptions) -> Fit:
    options, annotations = fitting_options(given), whole
    size_prior, model, method = options["size_prior"], options["model"], options["method"]
    level, seed, effort = options["level"], options["seed"], options["effort"]
    draws, workers, report = options["draws"], options["workers"], reporter(options["progress"])
    asked = options["concept_classes"], options["term_classes"]
    sizes: Any = tuple(None if each == "auto" else each for each in asked)
    has_concepts = annotations.concepts is not None
    prior = model_prior(options["prior"], has_concepts, method)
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
