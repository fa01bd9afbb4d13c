"""`harvest`: a summary of what `link` finds in a corpus, and the terminology does not list."""

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from synestimate._base.arguments import check_kind
from synestimate._base.notices import Notice, counted
from synestimate._base.progress import Report, reporter
from synestimate.text.corpora.documents import Corpus
from synestimate.text.harvest.judging import judged
from synestimate.text.harvest.mentions import mentions_in
from synestimate.text.harvest.needs import expected_missing
from synestimate.text.harvest.proposals import Harvest, proposals_of, ranked
from synestimate.text.lexicon import Lexicon
from synestimate.text.linking.building import LinkerSource, build_linker, train_tagger
from synestimate.text.linking.linker import Linker
from synestimate.text.linking.running import check_run, stream_links
from synestimate.text.linking.texts import Texts, as_passages
from synestimate.text.ner.registry import Documents, documents_of
from synestimate.text.ner.tagger import Tagger
from synestimate.text.normalisers.base import LEAST_PROBABILITY, Normaliser

if TYPE_CHECKING:
    from synestimate.results.fit import Fit


def harvest_tagger(
    lexicon: Lexicon,
    corpus: Documents = (),
    *,
    seed: int = 0,
    progress: bool | Report | None = None,
) -> Tagger | None:
    """The tagger that `build_linker` would learn from a corpus. Without one, none is needed."""
    check_kind(lexicon, Lexicon, "a lexicon from read_lexicon")
    documents = list(documents_of(corpus))
    return train_tagger(lexicon, Corpus(documents), seed, reporter(progress)) if documents else None


def harvest(
    texts: Texts,
    tagger: LinkerSource | Tagger | None,
    normaliser: Normaliser | None = None,
    *,
    fit: "Fit | None" = None,
    lexicon: Lexicon | None = None,
    types: Collection[str] = (),
    min_score: float = LEAST_PROBABILITY,
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool | Report | None = None,
) -> Harvest:
    """Propose the mentions that `link` finds, and that the terminology does not list.

    Args:
        texts: as for `link`.
        tagger: what finds the mentions: a terminology, or a linker from `build_linker`. It may
            also be a tagger, of which only `types` count, if there is a `normaliser`.
        normaliser: as for `link`.
        fit: concepts that it expects to lack terms come earlier.
        lexicon: the terminology beside a tagger, if it is not the normaliser's.
        min_score: the least probability of a mention that counts.
        workers, cluster, progress: as for `link`.
    """
    check_run(min_score, workers)
    passages, report = as_passages(texts), reporter(progress)
    if tagger is None or isinstance(tagger, Tagger):
        check_kind(normaliser, Normaliser, "a normaliser from build_normaliser or load_normaliser")
        check_kind(lexicon, Lexicon | None, "a lexicon from read_lexicon")
        terminology: LinkerSource = lexicon or cast(Normaliser, normaliser).lexicon
    else:
        terminology, tagger = tagger, None
    linker = build_linker(
        terminology, tagger=tagger, normaliser=normaliser, types=types, progress=report
    )
    missing = expected_missing(fit, linker.lexicon) if fit else None
    judge = None
    if not (linker.models and linker.models.tagger):
        # The normaliser is then asked only about what is not listed, and once for each text.
        judge, linker = _judge(linker), replace(linker, models=None)
    linked = stream_links(
        linker,
        passages,
        min_score=0,
        nested=False,
        workers=workers,
        cluster=cluster,
        progress=report,
    )
    mentions, documents, left_out = mentions_in(linked, linker.lexicon)
    if judge and not mentions["listed"].all():
        report("Weighing the unlisted mentions")
        mentions = judged(mentions, linker, judge)
    likely = mentions["score"] >= min_score
    left_out[f"with a score below {min_score:g}"] = int((~likely).sum())
    mentions = mentions[likely].reset_index(drop=True)
    notes = [
        Notice("mentions_left_out", f"Left out {counted(n, 'mention')} {why}.")
        for why, n in left_out.items()
        if n
    ]
    proposals = proposals_of(mentions[~mentions["listed"]], linker.lexicon)
    proposals = ranked(proposals, missing, linker.lexicon, notes)
    mentions = mentions.drop(columns=["before", "after", "example"])
    return Harvest(proposals, mentions, documents, notes, linker.lexicon)


def _judge(linker: Linker) -> Normaliser:
    # This import says so if the `text` extra is missing.
    from synestimate.text import build_normaliser

    return (
        linker.models.normaliser if linker.models else build_normaliser("reranker", linker.lexicon)
    )
