"""`link`: from a terminology and texts to a table of mentions with their concepts."""

import warnings
from collections.abc import Collection

import pandas as pd

from synestimate._base.paths import Location
from synestimate._base.progress import Report, reporter
from synestimate.text.corpora.documents import Corpus
from synestimate.text.corpora.files import Locations
from synestimate.text.corpora.passages import Link
from synestimate.text.corpora.tables import tables_of
from synestimate.text.linking.building import LinkerSource, build_linker
from synestimate.text.linking.choosing import LIKELY
from synestimate.text.linking.linker import Linker
from synestimate.text.linking.running import check_run, stream_links
from synestimate.text.linking.texts import Texts, as_passages
from synestimate.text.ner.tagger import Tagger
from synestimate.text.normalisers.base import Normaliser


def link(
    terminology: LinkerSource,
    texts: Texts,
    *,
    branch: str | Collection[str] = (),
    min_score: float = LIKELY,
    nested: bool = True,
    negated: bool = True,
    training: Corpus | Locations | None = None,
    tagger: Tagger | None = None,
    normaliser: Normaliser | str | None = None,
    types: str | Collection[str] = (),
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    folder: Location | None = None,
    progress: bool | Report | None = None,
) -> pd.DataFrame:
    """The mentions of a terminology's concepts: a row for each, with `document` and a `Link`.

    `terminology`, `branch`, `training`, `tagger`, `normaliser`, `types` and `seed` are those of
    `build_linker`. To link more than once, build the linker first and give that.

    Args:
        texts: one or more strings, paths, documents or passages; or a mapping or Series of
            strings, whose keys name them. One that cannot be read is skipped, with a warning.
        min_score: the least probability that is reported.
        nested, negated: whether to report mentions inside longer ones, and those that are denied.
        workers: the number of processes. By default one for each core, if there is much text.
        cluster: the address of a Dask scheduler, to work there instead.
        folder: keeps what is done, so that an interrupted call can be repeated and resume.
        progress: True, False, or a function for each line. By default only long work reports.
    """
    check_run(min_score, workers)
    passages, report = as_passages(texts), reporter(progress)
    linker = build_linker(
        terminology,
        branch=branch,
        training=training,
        tagger=tagger,
        normaliser=normaliser,
        types=types,
        seed=seed,
        progress=report,
    )
    for warning in () if isinstance(terminology, Linker) else linker.warnings:
        warnings.warn(warning, stacklevel=2)
    linked = stream_links(
        linker,
        passages,
        min_score=min_score,
        nested=nested,
        negated=negated,
        workers=workers,
        cluster=cluster,
        folder=folder,
        progress=report,
    )
    return pd.concat(tables_of(linked, Link), ignore_index=True)
