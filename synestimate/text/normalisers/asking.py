"""Asking a normaliser about mentions, composite ones included."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import NamedTuple

import pandas as pd

from synestimate._base.arguments import whole
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_MENTIONS, MAX_TOP, check_limit
from synestimate.text.language.composites import split_composite
from synestimate.text.lexicon import Lexicon
from synestimate.text.normalisers.base import Match, Normaliser
from synestimate.text.queries import Query, check_length


class Part(NamedTuple):
    """One name in a mention, which is the whole mention unless that is composite."""

    text: str
    matches: list[Match]


def look_up(
    normaliser: Normaliser, queries: Sequence[Query], top: int, *, weighed: bool = True
) -> list[list[Part]]:
    """The parts of each query, with their ranked concepts. Equal queries are asked once.

    None is declined here. Unless `weighed`, the scores may be bare similarities, which cost less.
    """
    check_normaliser(normaliser)
    texts = dict.fromkeys(query.text for query in queries)
    names = {text: split_composite(text, normaliser.has_term) for text in texts}
    parts = {query: _parts(query, names[query.text]) for query in queries}
    asked = list(dict.fromkeys(part for each in parts.values() for part in each))
    returned = (normaliser.weigh if weighed else normaliser.rank)(asked, top)
    ranked = list(returned) if isinstance(returned, Iterable) else []
    if len(ranked) != len(asked):
        raise InputError(
            f"{type(normaliser).__name__}.rank must return one list for each query, "
            f"but returned {len(ranked):,} for {len(asked):,}."
        )
    try:
        answers = {
            query: Part(query.text, [_live(Match(*m), normaliser.lexicon) for m in matches[:top]])
            for query, matches in zip(asked, ranked, strict=True)
        }
    except TypeError:
        raise InputError(
            f"{type(normaliser).__name__}.rank must give each query a list, which may be empty, "
            "of Match(concept, score, term)."
        ) from None
    return [[answers[part] for part in parts[query]] for query in queries]


def check_normaliser(normaliser: Normaliser) -> None:
    if not isinstance(normaliser, Normaliser):
        raise InputError(f"Expected a normaliser from build_normaliser, not {normaliser!r}.")


def check_min_score(min_score: float | None) -> None:
    if not (min_score is None or (isinstance(min_score, Real) and 0 <= float(min_score) <= 1)):
        raise InputError(f"The least score is a probability, from 0 to 1; got {min_score!r}.")


def accepted(part: Part, normaliser: Normaliser, min_score: float | None) -> list[Match]:
    """The part's concepts, or none if the best is too unlikely. With 0 there is always a guess.

    By default a term as the lexicon spells it keeps its concepts, however many share it.
    """
    if not part.matches or min_score == 0:
        return part.matches
    _, score, term = part.matches[0]
    if min_score is None and part.text == term:
        return part.matches
    least = normaliser.least_score if min_score is None else min_score
    return part.matches if score >= least else []


def _live(match: Match, lexicon: Lexicon) -> Match:
    """A plug-in may spell an identifier its own way, or give an alternative one."""
    if match.concept in lexicon.place_of:
        return match
    identifier = str(match.concept)
    return match._replace(concept=lexicon.resolve(identifier) or identifier)


def _parts(query: Query, names: list[str]) -> list[Query]:
    return [query] if len(names) == 1 else [query._replace(text=n, written="") for n in names]


def normalize(
    normaliser: Normaliser,
    mentions: Iterable[str | Query],
    *,
    top: int = 1,
    min_score: float | None = None,
) -> pd.DataFrame:
    """The best `top` concepts for each mention, or for each part of a composite one.

    The index is the mention's position in `mentions`. The columns are mention, looked_up, rank,
    concept, name, score and term. Without a match there is one row, with the last five missing.

    The score is the probability that the concept is right. A mention has no match if its best is
    under `min_score`, by default 0.28; 0 asks for the best guess.
    """
    check_min_score(min_score)
    top = whole("top", top, 1, MAX_TOP)
    queries = [_as_query(each, place) for place, each in enumerate(_as_list(mentions))]
    linked = look_up(normaliser, queries, top)
    names = normaliser.lexicon.names
    rows: list[tuple] = []
    for place, (query, parts) in enumerate(zip(queries, linked, strict=True)):
        for part in parts:
            matches = accepted(part, normaliser, min_score)
            found: list[tuple] = [
                (rank, concept, names.get(concept), score, term)
                for rank, (concept, score, term) in enumerate(matches, 1)
            ]
            start = (place, query.written or query.text, part.text)
            rows.extend((*start, *each) for each in found or [(None,) * 5])
    kinds = {"place": "int64", "mention": "str", "looked_up": "str", "rank": "Int64"}
    kinds |= {"concept": "str", "name": "str", "score": "float64", "term": "str"}
    return pd.DataFrame(rows, columns=list(kinds)).astype(kinds).set_index("place")


def _as_list(mentions: Iterable[str | Query]) -> list[str | Query]:
    # A table would be read as the names of its columns.
    if isinstance(mentions, pd.DataFrame) or not isinstance(mentions, Iterable):
        raise InputError(
            f"mentions must be a list or one column of text, not a {type(mentions).__name__}."
        )
    listed = [mentions] if isinstance(mentions, str | Query) else list(mentions)
    check_limit(len(listed), MAX_MENTIONS, "mentions")
    return listed


def _as_query(mention: str | Query, place: int) -> Query:
    if not isinstance(mention, str | Query):
        raise InputError(f"Mention {place + 1} must be text; got {mention!r}.")
    query = Query(mention) if isinstance(mention, str) else mention
    check_length(query.written or query.text, f"Mention {place + 1}")
    return query
