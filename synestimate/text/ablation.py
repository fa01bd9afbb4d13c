"""What a terminology's synonyms are worth: normalising a corpus as they are taken away."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from synestimate._base.arguments import whole
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_EXPERIMENTS, check_limit
from synestimate._base.notices import Notice, for_json
from synestimate._base.progress import Report, reporter
from synestimate.redundancy.fitting import fit_redundancy
from synestimate.redundancy.likelihoods import SMALLEST_KEPT
from synestimate.redundancy.result import RedundancyFit
from synestimate.text.corpora.documents import Problem, describe_problems
from synestimate.text.examples import CorpusSource, Example, first_of_each, read_splits
from synestimate.text.lexicon import Lexicon, LexiconSource, read_lexicon
from synestimate.text.normalisers.registry import (
    Kind,
    build_normaliser,
    check_training,
    name_of,
    normaliser_class,
    unused_training,
)
from synestimate.text.scoring import Answer, answers, score, score_groups

_NEED_NO_TRAINING = ("boolean", "variants", "cosine")
# The lowest level keeps half a step.
_MOST_LEVELS = round(0.5 / SMALLEST_KEPT)
_REDUNDANCY = ("with_spare", "spare_synonyms", "spare_share")
_LEGEND = """\
needing: unique mentions recalled with all synonyms and missed with none.
gamma: the share of those that rest on one synonym, with its 95% interval; the rest are with_spare.
spare_synonyms: their redundant synonyms; spare_share: the same, of their concepts' synonyms."""


@dataclass(frozen=True, eq=False, repr=False)
class Ablation:
    """What `ablate` returns.

    Attributes:
        scores: by normaliser, synonyms (with, without) and group (all, unique mentions).
        curve: a row for each normaliser and experiment, those with none and all included: kept,
            recall, unique_recall, and how many mentions `needing` synonyms are still_recalled.
        fits: the redundancy model of each normaliser for which some mention needs synonyms.
        problems: every line of the corpora with bad offsets or identifiers.
        notes, warnings: what was done to the input, and what needs attention.
    """

    scores: pd.DataFrame
    curve: pd.DataFrame
    fits: dict[str, RedundancyFit]
    problems: list[Problem]
    notes: list[Notice]
    warnings: list[Notice]

    @property
    def redundancy(self) -> pd.DataFrame:
        """A row for each normaliser; its entry in `fits` has an interval for every column."""
        rows = {}
        for name, fit in self.fits.items():
            summary = fit.summary()
            gamma = summary.loc["gamma", ["estimate", "lower", "upper"]]
            rows[name] = [fit.data.mentions, *gamma, *summary["estimate"].reindex(_REDUNDANCY)]
        columns = ["needing", "gamma", "lower", "upper", *_REDUNDANCY]
        return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("normaliser")

    def to_dict(self) -> dict[str, Any]:
        """Plain data, for JSON."""
        return {
            "scores": _records(self.scores.reset_index()),
            "curve": _records(self.curve),
            "redundancy": {name: fit.to_dict() for name, fit in self.fits.items()},
            "problems": [problem._asdict() for problem in self.problems],
            **for_json(self.warnings, self.notes),
        }

    def __repr__(self) -> str:
        blocks = []
        for group, rows in self.scores.groupby("group", sort=False):
            table = rows.droplevel("group")[["precision", "recall", "f1", "accuracy"]]
            title = f"{str(group).capitalize()} mentions ({rows['mentions'].iloc[0]:,})"
            blocks.append(f"{title}\n{_as_text(table)}")
        if self.fits:
            table = self.redundancy.round({"spare_synonyms": 0}).astype({"spare_synonyms": int})
            blocks.append(f"Redundancy\n{_as_text(table)}\n\n{_LEGEND}")
        if self.warnings:
            blocks.append("\n".join(f"Warning: {warning}" for warning in self.warnings))
        return "\n\n".join(blocks)


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows as plain data, with None for what is missing."""
    return json.loads(table.to_json(orient="records"))


def _as_text(table: pd.DataFrame) -> str:
    return table.reset_index().to_string(index=False, float_format="{:.3f}".format)


def ablate(
    terminology: LexiconSource,
    corpus: CorpusSource,
    *,
    training: CorpusSource | None = None,
    development: CorpusSource | None = None,
    normalisers: Sequence[Kind] = (),
    levels: int = 10,
    repeats: int = 5,
    seed: int = 0,
    progress: bool | Report | None = None,
) -> Ablation:
    """Table 1 and Figure S1 of Blair et al. (2014), for one terminology and corpus.

    Args:
        terminology: a `Lexicon`, or what `read_lexicon` reads.
        corpus: the mentions to score: a `Corpus`, or what `read_corpus` reads.
        training, development: the same, for normalisers that learn. They learn again in every
            experiment, from the synonyms that it keeps.
        normalisers: by default the paper's four, or the three that need no training.
        levels: how many shares of the synonyms to keep; with 0, there is only the table.
        repeats: experiments at each level. Each draws its synonyms afresh.
    """
    levels, repeats = whole("levels", levels, 0, _MOST_LEVELS), whole("repeats", repeats)
    check_limit(levels * repeats, MAX_EXPERIMENTS, "experiments")
    named = [normalisers] if isinstance(normalisers, str | type) else normalisers
    default = (*_NEED_NO_TRAINING, "learned") if training else _NEED_NO_TRAINING
    kinds = list(dict.fromkeys(map(normaliser_class, named or default)))
    if len(set(map(name_of, kinds))) < len(kinds):
        raise InputError("Two normalisers have the same name.")
    if not corpus:
        raise InputError("Give a corpus to score.")
    lexicon = read_lexicon(terminology)
    if lexicon.preferred.all():
        raise InputError("The terminology has no synonyms to remove: every term is a name.")
    splits = read_splits(lexicon, corpus, training, development)
    for kind in kinds:
        check_training(kind, splits.training, seed)

    def answer(kind: Kind, part: Lexicon) -> list[Answer]:
        normaliser = build_normaliser(kind, part, splits.training, splits.development, seed=seed)
        return answers(normaliser, splits.test)

    kept = np.repeat((np.arange(levels) + 0.5) / max(levels, 1), repeats)
    report = reporter(progress)
    scores, curves, fits = {}, {}, {}
    warnings = [*lexicon.warnings, *describe_problems(splits.problems), *splits.warnings]
    for kind in kinds:
        name = name_of(kind)
        report(f"{name}: with and without synonyms")
        full, bare = answer(kind, lexicon), answer(kind, lexicon.keep(False))
        scores[name, "with"] = score_groups(splits.test, full)
        scores[name, "without"] = score_groups(splits.test, bare)
        given = _experiments(partial(answer, kind), lexicon, kept, seed, name, report)
        needing = _needing_synonyms(splits.test, full, bare)
        outcomes = np.array([_recalled(splits.test, each)[needing] for each in given])
        curves[name] = _curve(splits.test, [0, *kept, 1], [bare, *given, full], needing)
        if levels and len(needing):
            fits[name] = _fit(kept, outcomes, [splits.test[i] for i in needing], lexicon, seed)
            warnings.extend(warning.about(name) for warning in fits[name].warnings)
        elif levels:
            warnings.append(
                Notice(
                    "redundancy_not_fitted",
                    f"{name}: no mention needs a synonym, so redundancy was not fitted.",
                )
            )
    return Ablation(
        pd.concat(scores, names=["normaliser", "synonyms"]),
        pd.concat(curves, names=["normaliser", None]).reset_index(0).reset_index(drop=True),
        fits,
        splits.problems,
        [
            *lexicon.notes,
            *splits.notes,
            *(unused_training(kinds) if training or development else []),
        ],
        warnings,
    )


def draw_synonyms(lexicon: Lexicon, share: float, random: np.random.Generator) -> Lexicon:
    """The names, and that share of the synonyms, drawn without replacement."""
    synonyms, kept = np.flatnonzero(~lexicon.preferred), np.zeros(len(lexicon.terms), bool)
    kept[random.choice(synonyms, round(share * len(synonyms)), replace=False)] = True
    return lexicon.keep(kept)


def _experiments(
    answer: Callable[[Lexicon], list[Answer]],
    lexicon: Lexicon,
    kept: np.ndarray,
    seed: int,
    name: str,
    report: Report,
) -> list[list[Answer]]:
    """Every normaliser meets the same draws, so that their curves can be compared."""
    random, given = np.random.default_rng(seed), []
    for number, share in enumerate(kept):
        if number == 0 or share != kept[number - 1]:
            report(f"{name}: keeping {share:.0%} of the synonyms")
        given.append(answer(draw_synonyms(lexicon, share, random)))
    return given


def _recalled(examples: Sequence[Example], given: Sequence[Answer]) -> np.ndarray:
    return np.array([e.concepts <= answer for e, answer in zip(examples, given, strict=True)])


def _needing_synonyms(
    examples: Sequence[Example], full: Sequence[Answer], bare: Sequence[Answer]
) -> np.ndarray:
    """Unique mentions only, as in the paper: repeats of one mention are not fresh evidence."""
    unique = np.array(first_of_each(examples))
    return unique[(_recalled(examples, full) & ~_recalled(examples, bare))[unique]]


def _curve(
    examples: Sequence[Example], kept: list[float], given: list[list[Answer]], needing: np.ndarray
) -> pd.DataFrame:
    unique = first_of_each(examples)
    unique_examples = [examples[place] for place in unique]
    return pd.DataFrame(
        {
            "kept": float(share),
            "recall": score(examples, each)["recall"],
            "unique_recall": score(unique_examples, [each[place] for place in unique])["recall"],
            "needing": len(needing),
            "still_recalled": int(_recalled(examples, each)[needing].sum()),
        }
        for share, each in zip(kept, given, strict=True)
    )


def _fit(
    kept: np.ndarray, outcomes: np.ndarray, needing: list[Example], lexicon: Lexicon, seed: int
) -> RedundancyFit:
    concepts = [lexicon.place_of.get(each, -1) for e in needing for each in e.concepts]
    synonyms = int((np.isin(lexicon.concept_of, concepts) & ~lexicon.preferred).sum())
    return fit_redundancy(kept, outcomes=outcomes.astype(int), synonyms=synonyms or None, seed=seed)
