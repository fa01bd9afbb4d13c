"""Tag, normalise, and rank what no source lists."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from numbers import Real
from typing import TYPE_CHECKING

import pandas as pd

from synestimate._base.arguments import check_kind, names_of
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_SIGHTINGS, check_limit
from synestimate._base.notices import Notice, counted, some
from synestimate._base.progress import Report, reporter
from synestimate.text.corpora.classes import place_among
from synestimate.text.corpora.passages import passages_of
from synestimate.text.harvest.listing import Listing, term_key
from synestimate.text.harvest.result import Harvest
from synestimate.text.harvest.sightings import Sighting, sight
from synestimate.text.lexicon import Lexicon
from synestimate.text.ner import Document, Passage, Tagger
from synestimate.text.ner.tagger import check_tagger
from synestimate.text.normalisers.base import Normaliser

if TYPE_CHECKING:
    from synestimate.inference.result import Fit
_PASSAGES_AT_ONCE = 200
_KINDS = dict.fromkeys(Sighting._fields, "str") | {
    "start": "int64",
    "end": "int64",
    "score": "float64",
}


def harvest(
    texts: Iterable[str | Document | Passage],
    tagger: Tagger,
    normaliser: Normaliser,
    *,
    fit: "Fit | None" = None,
    lexicon: Lexicon | None = None,
    types: Collection[str] = (),
    min_score: float = 0.0,
    progress: bool | Report | None = None,
) -> Harvest:
    """Propose the mentions that `lexicon`, by default the normaliser's, does not list.

    Only mentions of `types` count, if any are given. With a `fit`, concepts that it expects to lack
    terms come earlier.
    """
    check_min_score(min_score)
    check_kind(texts, Iterable, "texts, documents, or passages from read_passages")
    check_tagger(tagger)
    check_kind(normaliser, Normaliser, "a normaliser from build_normaliser or load_normaliser")
    check_kind(lexicon, Lexicon | None, "a lexicon from read_lexicon")
    lexicon, notes = lexicon or normaliser.lexicon, []
    wanted = wanted_classes(tagger, types)
    missing = expected_missing(fit, lexicon) if fit else None
    listing, left_out, report = Listing(lexicon), Counter[str](), reporter(progress)
    tagged = (
        (passage, [each for each in entities if each.type in wanted])
        for passage, entities in tagger.stream(_passages(texts))
    )
    rows: list[Sighting] = []
    documents = 0
    while batch := list(islice(tagged, _PASSAGES_AT_ONCE)):
        for each in sight(batch, normaliser, left_out):
            if each.score < min_score:
                left_out[f"that score below {min_score:g}"] += 1
            else:
                # Only a proposal needs an example.
                rows.append(each._replace(example="") if term_key(each.term) in listing else each)
        check_limit(len(rows), MAX_SIGHTINGS, "mentions", "Harvest the corpus in parts.")
        documents += sum(passage.offset == 0 for passage, _ in batch)
        report(f"{counted(documents, 'document')}, {counted(len(rows), 'mention')}")
    mentions = pd.DataFrame(rows, columns=list(_KINDS)).astype(_KINDS)
    mentions["key"] = pd.array([term_key(each.term) for each in rows], "str")
    mentions["listed"] = pd.array([key in listing for key in mentions["key"]], "bool")
    notes += [
        Notice("mentions_left_out", f"Left out {counted(n, 'mention')} {why}.")
        for why, n in left_out.items()
        if n
    ]
    proposals = _ranked(_proposals(mentions[~mentions["listed"]], lexicon), missing, notes)
    return Harvest(proposals, mentions.drop(columns="example"), documents, notes, listing)


def check_min_score(min_score: float) -> None:
    if not (isinstance(min_score, Real) and min_score >= 0):
        raise InputError(f"The least score must be 0 or more; got {min_score!r}.")


def wanted_classes(tagger: Tagger, types: Collection[str]) -> set[str]:
    names = names_of(types, "classes")
    if unknown := [name for name in names if place_among(name, tagger.classes) < 0]:
        raise InputError(
            f"The tagger has no class {some(unknown)}; it has {some(tagger.classes, 12)}."
        )
    return {tagger.classes[place_among(name, tagger.classes)] for name in names} or {
        *tagger.classes
    }


def _passages(texts: Iterable[str | Document | Passage]) -> Iterator[Passage]:
    for number, each in enumerate([texts] if isinstance(texts, str) else texts, 1):
        if isinstance(each, Passage):
            yield each
        elif isinstance(each, str | Document):
            id, text = (str(number), each) if isinstance(each, str) else each[:2]
            yield from passages_of(id, [text])
        else:
            raise InputError(f"Text {number} must be a string or a document; got {each!r:.40}.")


def expected_missing(fit: "Fit", lexicon: Lexicon) -> pd.Series:
    """How many terms the fit expects each concept to lack, under the lexicon's identifiers."""
    from synestimate.inference.result import Fit

    check_kind(fit, Fit, "one fit")
    table = fit.missing(None)
    concepts = [
        c if c in lexicon.place_of else lexicon.resolve(c) for c in map(str, table["concept"])
    ]
    if not any(concepts):
        raise InputError(
            f"The fit is of another terminology: it has {some(table['concept'].tolist(), 2)}, "
            f"and this one has {some(lexicon.concepts, 2)}."
        )
    return table["missing"].set_axis(pd.Index(concepts)).groupby(level=0).sum()


def _proposals(mentions: pd.DataFrame, lexicon: Lexicon) -> pd.DataFrame:
    """A row for each term and concept, with its commonest spelling and its best mention."""
    pairs = ["key", "concept"]
    spelling_uses = mentions.groupby([*pairs, "term"])["score"].transform("size")
    groups = mentions.groupby(pairs)
    table = mentions.assign(
        best=groups["score"].transform("max"),
        frequency=groups["score"].transform("size"),
        documents=groups["document"].transform("nunique"),
        spelling_uses=spelling_uses,
    )
    table = table.sort_values(["spelling_uses", "score"], ascending=False, kind="stable")
    table = table.drop_duplicates(pairs).assign(score=lambda rows: rows["best"])
    return table.assign(name=table["concept"].map(lexicon.names).astype("str"))


def _ranked(table: pd.DataFrame, missing: pd.Series | None, notes: list[Notice]) -> pd.DataFrame:
    """m / (1 + m) is the chance of lacking a term, were their number geometric with mean m.

    It levels off, so that a concept's great need cannot lift a poor match above a good one.
    """
    if missing is None:
        table = table.assign(missing=float("nan"), priority=table["score"])
    else:
        table = table.assign(missing=table["concept"].map(missing).astype("float64"))
        if unknown := int(table["missing"].isna().sum()):
            amount = counted(unknown, "proposal")
            notes.append(
                Notice(
                    "concepts_not_in_fit",
                    f"The fit lacks the concepts of {amount}, which rank as its median concept.",
                )
            )
        lack = table["missing"].fillna(missing.median())
        table = table.assign(priority=table["score"] * lack / (1 + lack))
    order = ["priority", "frequency", "term"]
    table = table.sort_values(order, ascending=[False, False, True], kind="stable")
    columns = ["term", "concept", "name", "priority", "score", "missing", "frequency", "documents"]
    columns += ["looked_up", "matched", "document", "start", "end", "example"]
    return table[columns].set_axis(pd.RangeIndex(1, len(table) + 1, name="rank"))
