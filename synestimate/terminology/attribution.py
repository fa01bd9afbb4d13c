"""Splitting an aggregating ontology into the sources that its synonyms cite."""

import re
from collections import Counter
from dataclasses import replace

import pandas as pd

from synestimate._base.errors import InputError
from synestimate.terminology.entries import Terminology
from synestimate.terminology.identifiers import prefix_of
from synestimate.terminology.log import Log
from synestimate.terminology.strings import map_distinct

# Publications, people, web pages and rules are evidence for a synonym, but not lists of terms.
_NOT_A_TERMINOLOGY = re.compile(
    r"PMID|PMC(ID)?|PUBMED|DOI|IS[BS]N.*|URL|HTTPS?|WWW.*|ORCID|GOC|PERSON"
    r"|WIKIPEDIA|WIKTIONARY|MONDORULE"
)


def note_citations(terminology: Terminology, log: Log) -> None:
    """Point to the option, for an ontology that would otherwise be the only source."""
    if (cited := _cited(terminology)) is not None:
        log.note(
            "not_split",
            f"{terminology.origin} is one source. {(cited != '').sum():,} of its {len(cited):,} "
            "terms cite another terminology; --split-sources uses those, and drops the rest.",
        )


def split_sources(terminology: Terminology, log: Log, *, required: bool) -> Terminology:
    """One row for each terminology that a synonym cites, if there are at least two of them."""
    terms, cited = terminology.terms, _cited(terminology)
    if cited is None:
        if required:
            raise InputError(
                f"The synonyms of {terminology.origin} do not cite two or more terminologies, "
                "so it cannot be split into sources."
            )
        return terminology
    unattributed = cited == ""
    log.warn(
        "cited_sources",
        f"The sources are those that {terminology.origin} cites for each synonym. An aggregator's "
        "attributions are incomplete: it does not record every source that lists a term, so "
        f"overlap is understated and the estimate inflated. {unattributed.sum():,} of its "
        f"{len(terms):,} terms cite no other terminology and count as unseen. "
        "The sources' own files give a sounder estimate.",
    )
    terms = log.drop(
        terms,
        unattributed,
        "uncited_dropped",
        f"of {terminology.origin} that cite no other terminology",
    )
    terms = terms.assign(source=cited[~unattributed].str.split("\t")).explode("source")
    return replace(terminology, terms=terms.astype({"source": "str"}))


def _cited(terminology: Terminology) -> pd.Series | None:
    """The terminologies that each term cites, joined by tabs; None if there are not two in all."""
    terms = terminology.terms
    if "cited" not in terms or terms.empty:
        return None
    own = Counter(map(prefix_of, terms["concept"].unique().tolist())).most_common(1)[0][0]
    cited = map_distinct(terms["cited"], lambda xrefs: _terminologies(xrefs, own))
    sources = set("\t".join(cited.unique().tolist()).split("\t")) - {""}
    return cited if len(sources) > 1 else None


def _terminologies(xrefs: str, own: str) -> str:
    prefixes = {prefix_of(xref) for xref in xrefs.split("\t") if "://" not in xref} - {"", own}
    return "\t".join(sorted(p for p in prefixes if not _NOT_A_TERMINOLOGY.fullmatch(p)))
