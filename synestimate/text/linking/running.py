"""Linking any amount of text in constant memory, on many cores, and resuming where it stopped."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from numbers import Real

from joblib import cpu_count

from synestimate._base.arguments import check_kind, whole
from synestimate._base.cluster import run_on_cluster
from synestimate._base.errors import WorkerError
from synestimate._base.notices import counted
from synestimate._base.paths import Location
from synestimate._base.progress import Report, reporter
from synestimate._base.workers import run_all
from synestimate.text.corpora.passages import Link, Passage
from synestimate.text.linking.checkpoints import Checkpoints
from synestimate.text.linking.choosing import LIKELY
from synestimate.text.linking.linker import Linker
from synestimate.text.linking.storage import Parcel
from synestimate.text.linking.texts import Texts, as_passages
from synestimate.text.normalisers.asking import check_min_score

Links = list[list[Link]]

_BATCH_CHARACTERS = 2_000_000
# So that a stream of empty passages fills a batch too.
_CHARACTERS_PER_PASSAGE = 50
# Batches go out in groups, as a pool would otherwise run ahead of a slow reader without end.
_BATCHES_PER_WORKER, _BATCHES_PER_CLUSTER = 4, 32
# Starting workers costs more than linking this many batches without a model.
_FEW_BATCHES = 6


def stream_links(
    linker: Linker,
    texts: Texts,
    *,
    min_score: float = LIKELY,
    nested: bool = True,
    negated: bool = True,
    workers: int | None = None,
    cluster: str | None = None,
    folder: Location | None = None,
    progress: bool | Report | None = None,
) -> Iterator[tuple[Passage, list[Link]]]:
    """Each document, or part of a long one, with its links, in order. Options are `link`'s."""
    check_kind(linker, Linker, "a linker from build_linker or load_linker")
    check_run(min_score, workers)
    run = _Run(linker, float(min_score), workers, cluster, folder, reporter(progress))
    return _kept(run.linked(_batches(as_passages(texts))), nested, negated, run.report)


def check_run(min_score: float, workers: int | None) -> None:
    check_kind(min_score, Real, "a probability as the least score")
    check_min_score(min_score)
    if workers is not None:
        whole("workers", workers)


def _batches(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    batch, size = [], 0
    for passage in passages:
        batch.append(passage)
        size += len(passage.text) + _CHARACTERS_PER_PASSAGE
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@dataclass
class _Run:
    linker: Linker
    min_score: float
    workers: int | None
    cluster: str | None
    folder: Location | None
    report: Report
    _has_pool: bool = False

    @cached_property
    def parcel(self) -> Parcel:
        return Parcel(self.linker)

    def linked(self, batches: Iterator[list[Passage]]) -> Iterator[tuple[list[Passage], Links]]:
        store = None
        if self.folder is not None:
            store = Checkpoints(self.folder, self.parcel.fingerprint, self.min_score)
        cores = self.workers or cpu_count()
        size = _BATCHES_PER_CLUSTER if self.cluster else _BATCHES_PER_WORKER * cores
        while group := list(islice(batches, size if self.cluster or cores > 1 else 1)):
            kept = ((number, store and store.read(batch)) for number, batch in enumerate(group))
            done = {number: links for number, links in kept if links}
            if done:
                self.report(
                    f"Resuming: {counted(sum(map(len, done.values())), 'text')} done before"
                )
            results = self._results(
                {n: each for n, each in enumerate(group) if n not in done}, cores
            )
            try:
                for number, batch in enumerate(group):
                    while number not in done:
                        place, done[place] = next(results)
                        if store:
                            store.write(group[place], done[place])
                    yield batch, done.pop(number)
                # This lets the pool or the client close in good order.
                next(results, None)
            except WorkerError as error:
                where = f" What is done is kept in {self.folder}; run again to resume."
                raise WorkerError(f"{error}{where * bool(store)}") from None

    def _results(self, left: dict[int, list[Passage]], cores: int) -> Iterator[tuple[int, Links]]:
        few = 1 if self.workers or self.linker.models or self._has_pool else _FEW_BATCHES
        if not left or (len(left) <= few and not self.cluster):
            return (
                (n, self.linker.link_passages(each, self.min_score)) for n, each in left.items()
            )
        self._has_pool = True
        tasks = [(self.parcel, number, batch, self.min_score) for number, batch in left.items()]
        if self.cluster:
            return run_on_cluster(_job, tasks, self.cluster, self.report)
        return run_all(_job, tasks, cores, in_order=False)


def _job(parcel: Parcel, number: int, batch: list[Passage], min_score: float) -> tuple[int, Links]:
    return number, parcel.opened().link_passages(batch, min_score)


def _kept(
    linked: Iterable[tuple[list[Passage], Links]], nested: bool, negated: bool, report: Report
) -> Iterator[tuple[Passage, list[Link]]]:
    documents = mentions = 0
    for batch, found in linked:
        for passage, links in zip(batch, found, strict=True):
            kept = [e for e in links if (nested or not e.nested) and (negated or not e.negated)]
            documents, mentions = documents + (passage.offset == 0), mentions + len(kept)
            yield passage, kept
        report(f"{counted(mentions, 'mention')} in {counted(documents, 'document')} so far")
