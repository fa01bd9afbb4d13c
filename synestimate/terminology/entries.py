"""What a reader returns, and how it is made from a file's entries."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from synestimate._base.limits import MAX_ROWS, check_limit
from synestimate._base.notices import counted, some
from synestimate.terminology.identifiers import Prefixes, contract, prefix_of
from synestimate.terminology.log import Log
from synestimate.terminology.strings import map_distinct


@dataclass(eq=False)
class Terminology:
    """The content of one file.

    Attributes:
        origin: what to call the file in a message.
        terms: concept, term and source; where known, preferred, scope, language and term_type;
            `cited`, the identifiers that a synonym is attributed to, joined by tabs;
            `licensed`, true of a term that may not be passed on; and `iri`, the entry's own.
        prefix: what may be the prefix of its bare identifiers.
        alternatives: the live concept that each old identifier stands for.
        xrefs: (concept, identifier elsewhere) for each cross-reference that may be a match.
        by_headword: whether its concepts are words, as in a thesaurus.
        parents: (concept, parent) for each is-a link.
        prefixes: those that the file declares.
        matches: (concept, predicate, identifier elsewhere) for each link that says how the two
            relate, such as skos:exactMatch, skos:broadMatch or owl:equivalentClass.
        type_labels: the label of each term type that has one.
    """

    origin: str
    terms: pd.DataFrame
    prefix: str = ""
    alternatives: dict[str, str] = field(default_factory=dict)
    xrefs: list[tuple[str, str]] = field(default_factory=list)
    by_headword: bool = False
    parents: list[tuple[str, str]] = field(default_factory=list)
    prefixes: Prefixes = field(default_factory=Prefixes)
    matches: list[tuple[str, str, str]] = field(default_factory=list)
    type_labels: dict[str, str] = field(default_factory=dict)


class Term(NamedTuple):
    term: str
    preferred: bool = False
    scope: str | None = None
    language: str | None = None
    term_type: str | None = None
    cited: str | None = None


@dataclass(slots=True)
class Entry:
    """One entry of a file. Its `id` is as the file writes it, so an IRI is not shortened.

    Each of `matches` is a predicate and an identifier. It outranks an xref to that identifier.
    """

    id: str
    terms: list[Term] = field(default_factory=list)
    obsolete: bool = False
    old_ids: list[str] = field(default_factory=list)
    replaced_by: list[str] = field(default_factory=list)
    xrefs: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    matches: list[tuple[str, str]] = field(default_factory=list)


def from_entries(
    entries: Iterable[Entry], origin: str, source: str, log: Log, prefixes: Prefixes | None = None
) -> Terminology:
    """Drop and count what is obsolete or has no terms, and tabulate the rest."""
    entries, prefixes = list(entries), prefixes or Prefixes()
    iris = {}
    for entry in entries:
        iri, entry.id = prefixes.expand(entry.id), contract(entry.id)
        if iri:
            iris[entry.id] = iri
    obsolete = {entry.id for entry in entries if entry.obsolete}
    live = [entry for entry in entries if entry.id not in obsolete]
    rows = [(entry.id, *term) for entry in live for term in entry.terms if term.term.strip()]
    check_limit(len(rows), MAX_ROWS, f"terms in {origin}")
    log.dropped[source] += sum(len(entry.terms) for entry in entries) - len(rows)
    named = {row[0] for row in rows}
    if obsolete:
        amount = counted(len(obsolete), "obsolete entry", "obsolete entries")
        log.note("obsolete_dropped", f"{origin}: dropped {amount}.")
    if nameless := sorted({entry.id for entry in live} - named):
        amount = counted(len(nameless), "entry", "entries")
        log.note(
            "termless_dropped", f"{origin}: dropped {amount} without any term: {some(nameless, 3)}."
        )
    if log.lost_entries is not None:
        log.lost_entries[source, "obsolete_dropped"] += len(obsolete)
        log.lost_entries[source, "termless_dropped"] += len(nameless)

    terms = pd.DataFrame(rows, columns=["concept", *Term._fields])
    terms = terms.astype(dict.fromkeys(terms.columns, "str") | {"preferred": "bool"})
    terms.insert(2, "source", source)
    if iris:
        terms["iri"] = map_distinct(terms["concept"], iris.get)
    return Terminology(
        origin,
        terms.drop(columns=[name for name in Term._fields[2:] if terms[name].isna().all()]),
        prefix=source,
        alternatives=_alternatives(entries, named, origin, log),
        xrefs=[(entry.id, xref) for entry in live if entry.id in named for xref in entry.xrefs],
        parents=[(entry.id, parent) for entry in live for parent in entry.parents],
        prefixes=prefixes,
        matches=[(entry.id, *m) for entry in live if entry.id in named for m in entry.matches],
    )


def own_identifiers(terms: pd.DataFrame) -> pd.DataFrame:
    """Each source's entries in a table of terms: concept, source, source_id and, if known, iri."""
    known = terms[[name for name in ("concept", "source", "source_id", "iri") if name in terms]]
    entries = known.drop_duplicates(ignore_index=True)
    own = entries.get("source_id", entries["concept"]).fillna(entries["concept"])
    iri = entries.get("iri", pd.Series(index=entries.index, dtype="str"))
    iri = iri.fillna(own.where(own.str.contains("://", regex=False)))
    return entries[["concept", "source"]].assign(source_id=own, iri=iri)


def note_imports(terminology: Terminology, log: Log) -> None:
    """Say so if an ontology holds classes of other ontologies, which it has merely copied."""
    prefixes = Counter(map(prefix_of, terminology.terms["concept"].unique().tolist()))
    if len(prefixes) > 1:
        shares = some([f"{prefix or 'none'} {n:,}" for prefix, n in prefixes.most_common()])
        log.note(
            "several_prefixes",
            f"{terminology.origin} has concepts under several prefixes ({shares}); "
            "--prefixes leaves out those that it only imports.",
        )


def _alternatives(entries: list[Entry], live: set[str], origin: str, log: Log) -> dict[str, str]:
    claims = defaultdict(set)
    for entry in entries:
        for old in entry.old_ids:
            claims[old].add(entry.id)
    for entry in entries:
        if entry.obsolete and entry.replaced_by and not claims[entry.id] & live:
            claims[entry.id].update(entry.replaced_by)
    targets = {old: (new & live or new) - {old} for old, new in claims.items()}
    doubtful = {old for old, new in targets.items() if new and (len(new) > 1 or old in live)}
    if doubtful:
        log.note(
            "old_identifiers_doubtful",
            f"{origin}: did not resolve {counted(len(doubtful), 'alternative identifier')}, being "
            f"still in use or claimed by several concepts: {some(sorted(doubtful), 3)}.",
        )
    return {old: min(new) for old, new in targets.items() if new and old not in doubtful}
