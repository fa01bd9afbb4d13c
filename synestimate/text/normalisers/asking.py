"""Asking a normaliser about mentions, composite ones included."""

from collections.abc import Iterable, Sequence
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


def look_up(normaliser: Normaliser, queries: Sequence[Query], top: int) -> list[list[Part]]:
    """The parts of each query, with their ranked concepts. Equal queries are asked once."""
    if not isinstance(normaliser, Normaliser):
        raise InputError(f"Expected a normaliser from build_normaliser, not {normaliser!r}.")
    parts = {query: _parts(query, normaliser) for query in dict.fromkeys(queries)}
    asked = list(dict.fromkeys(part for each in parts.values() for part in each))
    returned = normaliser.rank(asked, top)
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


def _live(match: Match, lexicon: Lexicon) -> Match:
    """A plug-in may spell an identifier its own way, or give an alternative one."""
    if match.concept in lexicon.place_of:
        return match
    identifier = str(match.concept)
    return match._replace(concept=lexicon.resolve(identifier) or identifier)


def _parts(query: Query, normaliser: Normaliser) -> list[Query]:
    names = split_composite(query.text, normaliser.has_term)
    return [query] if len(names) == 1 else [query._replace(text=n, written="") for n in names]


def normalize(
    normaliser: Normaliser, mentions: Iterable[str | Query], *, top: int = 1
) -> pd.DataFrame:
    """The best `top` concepts for each mention, or for each part of a composite one.

    The index is the mention's position in `mentions`. The columns are mention, looked_up, rank,
    concept, name, score and term. Without a match there is one row, with the last five missing.
    """
    top = whole("top", top, 1, MAX_TOP)
    queries = [_as_query(each, place) for place, each in enumerate(_as_list(mentions))]
    linked = look_up(normaliser, queries, top)
    names = normaliser.lexicon.names
    rows: list[tuple] = []
    for place, (query, parts) in enumerate(zip(queries, linked, strict=True)):
        for text, matches in parts:
            found: list[tuple] = [
                (rank, concept, names.get(concept), score, term)
                for rank, (concept, score, term) in enumerate(matches, 1)
            ]
            start = (place, query.written or query.text, text)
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
