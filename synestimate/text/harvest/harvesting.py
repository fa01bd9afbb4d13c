"""The harvest's pass over a corpus: tag it, and find the concept of each mention."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from synestimate._base.arguments import check_kind, names_of
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_HARVESTED_MENTIONS, MAX_MENTION_CHARACTERS, check_limit
from synestimate._base.notices import Notice, counted, some
from synestimate._base.progress import Report, reporter
from synestimate.text.corpora.classes import as_spelt, place_among
from synestimate.text.corpora.documents import Document, Mention
from synestimate.text.corpora.passages import Entity, Passage, passages_of
from synestimate.text.harvest.needs import expected_missing
from synestimate.text.harvest.proposals import Harvest, ListedTerms, proposals_of, ranked
from synestimate.text.language.names import name_key
from synestimate.text.lexicon import Lexicon
from synestimate.text.ner.registry import Documents, documents_of, train
from synestimate.text.ner.resources import Dictionary, Resources
from synestimate.text.ner.tagger import Tagger, check_tagger
from synestimate.text.ner.tokens import sentence_starts
from synestimate.text.normalisers.asking import look_up
from synestimate.text.normalisers.base import Normaliser
from synestimate.text.queries import queries_of

if TYPE_CHECKING:
    from synestimate.results.fit import Fit

_PASSAGES_AT_ONCE = 200
_CLASS = "term"
_EXAMPLE_MARGIN = 200


class _Linked(NamedTuple):
    """A mention and its concept. `looked_up` is spelt out, and `matched` is the concept's term."""

    document: str
    start: int
    end: int
    term: str
    looked_up: str
    concept: str
    matched: str
    score: float
    example: str


_COLUMNS = dict.fromkeys(_Linked._fields, "str") | {
    "start": "int64",
    "end": "int64",
    "score": "float64",
}


def harvest_tagger(
    lexicon: Lexicon,
    corpus: Documents = (),
    *,
    seed: int = 0,
    progress: bool | Report | None = None,
) -> Tagger:
    """A tagger with the terminology as its dictionary, and all the corpus's classes as one.

    Without a corpus it is the rule tagger, which finds only variants and abbreviations of terms.
    """
    check_kind(lexicon, Lexicon, "a lexicon from read_lexicon")
    documents = [
        document._replace(mentions=tuple(m._replace(type=_CLASS) for m in document.mentions))
        for document in documents_of(corpus)
    ]
    dictionary = Dictionary("terminology", _CLASS, lexicon.terms)
    resources = Resources([dictionary], [document.text for document in documents])
    method = "crf" if documents else "rules"
    return train(documents, resources, method=method, seed=seed, progress=progress)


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

    Only mentions of `types` count, if any are given, and only those that reach `min_score`. With a
    `fit`, concepts that it expects to lack terms come earlier.
    """
    check_min_score(min_score)
    check_kind(texts, Iterable, "texts, documents, or passages from read_passages")
    check_tagger(tagger)
    check_kind(normaliser, Normaliser, "a normaliser from build_normaliser or load_normaliser")
    check_kind(lexicon, Lexicon | None, "a lexicon from read_lexicon")
    lexicon = lexicon or normaliser.lexicon
    wanted = wanted_classes(tagger, types)
    missing = expected_missing(fit, lexicon) if fit else None
    listed, left_out, report = ListedTerms(lexicon), Counter[str](), reporter(progress)
    tagged = (
        (passage, [each for each in entities if each.type in wanted])
        for passage, entities in tagger.stream(_passages(texts))
    )
    rows: list[_Linked] = []
    documents = 0
    while batch := list(islice(tagged, _PASSAGES_AT_ONCE)):
        for each in _link_entities(batch, normaliser, left_out):
            if each.score < min_score:
                left_out[f"that score below {min_score:g}"] += 1
            else:
                # Only a proposal needs an example.
                rows.append(each._replace(example="") if name_key(each.term) in listed else each)
        check_limit(len(rows), MAX_HARVESTED_MENTIONS, "mentions", "Harvest the corpus in parts.")
        documents += sum(passage.offset == 0 for passage, _ in batch)
        report(f"{counted(documents, 'document')}, {counted(len(rows), 'mention')}")
    mentions = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
    mentions["key"] = pd.array([name_key(each.term) for each in rows], "str")
    mentions["listed"] = pd.array([key in listed for key in mentions["key"]], "bool")
    notes = [
        Notice("mentions_left_out", f"Left out {counted(n, 'mention')} {why}.")
        for why, n in left_out.items()
        if n
    ]
    proposals = ranked(proposals_of(mentions[~mentions["listed"]], lexicon), missing, notes)
    return Harvest(proposals, mentions.drop(columns="example"), documents, notes, listed)


def check_min_score(min_score: float) -> None:
    if not (isinstance(min_score, Real) and min_score >= 0):
        raise InputError(f"The least score must be 0 or more; got {min_score!r}.")


def wanted_classes(tagger: Tagger, types: Collection[str]) -> set[str]:
    names = names_of(types, "classes")
    if unknown := [name for name in names if place_among(name, tagger.classes) < 0]:
        raise InputError(
            f"The tagger has no class {some(unknown)}; it has {some(tagger.classes, 12)}."
        )
    return {as_spelt(name, tagger.classes) for name in names} or {*tagger.classes}


def _passages(texts: Iterable[str | Document | Passage]) -> Iterator[Passage]:
    for number, each in enumerate([texts] if isinstance(texts, str) else texts, 1):
        if isinstance(each, Passage):
            yield each
        elif isinstance(each, str | Document):
            id, text = (str(number), each) if isinstance(each, str) else each[:2]
            yield from passages_of(id, [text])
        else:
            raise InputError(f"Text {number} must be a string or a document; got {each!r:.40}.")


def _link_entities(
    tagged: Sequence[tuple[Passage, list[Entity]]], normaliser: Normaliser, left_out: Counter[str]
) -> Iterator[_Linked]:
    """Mentions that can be no term of one concept are counted in `left_out`, by the reason."""
    found, queries = [], []
    for passage, entities in tagged:
        names = [each for each in entities if _is_name(each.text)]
        left_out["that are no well-formed name"] += len(entities) - len(names)
        spans = [(each.start - passage.offset, each.end - passage.offset) for each in names]
        terms = [" ".join(each.text.split()) for each in names]
        mentions = tuple(Mention(term, (span,)) for term, span in zip(terms, spans, strict=True))
        queries += queries_of(Document(passage.id, passage.text, mentions))
        edges = [0, *sentence_starts(passage.text), len(passage.text)]
        examples = (_sentence(passage.text, edges, *span) for span in spans)
        found += [(passage.id, *each) for each in zip(names, terms, examples, strict=True)]
    for (id, entity, term, example), parts in zip(
        found, look_up(normaliser, queries, 1), strict=True
    ):
        if len(parts) > 1:
            left_out["that name several concepts"] += 1
        elif not parts[0].matches:
            left_out["for which no concept was found"] += 1
        else:
            concept, score, matched = parts[0].matches[0]
            score = entity.score * max(float(score), 0)
            yield _Linked(id, *entity[:2], term, parts[0].text, concept, matched, score, example)


def _is_name(text: str) -> bool:
    balanced = text.count("(") == text.count(")") and text.count("[") == text.count("]")
    opens = text[0].isalnum() or text[0] in "(["
    return (
        balanced and opens and len(text) <= MAX_MENTION_CHARACTERS and any(map(str.isalpha, text))
    )


def _sentence(text: str, edges: list[int], start: int, end: int) -> str:
    first, last = edges[bisect_right(edges, start) - 1], edges[bisect_right(edges, end - 1)]
    return " ".join(
        text[max(first, start - _EXAMPLE_MARGIN) : min(last, end + _EXAMPLE_MARGIN)].split()
    )
