"""A terminology as the normalisers see it: concepts, their terms, and their other identifiers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias, Unpack

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_TERMS, check_limit
from synestimate._base.notices import Notice, counted, some
from synestimate._base.options import spelt_out
from synestimate._base.paths import Location
from synestimate.terminology.entries import own_identifiers
from synestimate.terminology.hierarchy import Hierarchy
from synestimate.terminology.identifiers import standardise
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions, reading_options
from synestimate.terminology.reading import as_terminology, collect_terms, is_tabular, open_inputs
from synestimate.terminology.strings import fold_term
from synestimate.text.counts import Analyser, Counts, count_tokens
from synestimate.text.language.names import name_key, plain


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon:
    """Terms and their concepts.

    Attributes:
        concepts: the identifiers.
        terms: the text of each term.
        concept_of: each term's index in `concepts`.
        preferred: whether each term is its concept's name; the others are synonyms.
        alternatives: the concept that each other identifier stands for.
        notes, warnings: what reading did to the input, and what needs attention.
        scopes: for each concept, its synonyms that are broad, narrow or related, with that scope.
        own_identifiers: a concept's IRI or identifier in its source, where that is another.
        sources: the names of those that were read.
        parents: (concept, parent) for each is-a link, as the files spell them.
    """

    concepts: Sequence[str]
    terms: Sequence[str]
    concept_of: np.ndarray
    preferred: np.ndarray
    alternatives: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[Notice] = ()
    warnings: Sequence[Notice] = ()
    scopes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    own_identifiers: Mapping[str, str] = field(default_factory=dict)
    sources: Sequence[str] = ()
    parents: Sequence[tuple[str, str]] = ()
    _whole: "tuple[Lexicon, np.ndarray] | None" = None
    _counts: dict[Analyser, Counts] = field(default_factory=dict)

    def __repr__(self) -> str:
        synonyms = counted(int((~self.preferred).sum()), "synonym")
        return f"{counted(len(self.concepts), 'concept')} with {synonyms}"

    def keep(self, kept: np.ndarray | bool) -> "Lexicon":
        """The same concepts and names, with only the synonyms that this mask of terms marks."""
        rows = np.flatnonzero(self.preferred | kept)
        return replace(
            self,
            terms=[self.terms[row] for row in rows.tolist()],
            concept_of=self.concept_of[rows],
            preferred=self.preferred[rows],
            _whole=(self, rows),
            _counts={},
        )

    def counts(self, analyse: Analyser) -> Counts:
        """The terms' tokens. They are found once, however many parts of a lexicon are used."""
        if self._whole:
            whole, rows = self._whole
            vocabulary, matrix = whole.counts(analyse)
            return Counts(vocabulary, matrix[rows])
        if analyse not in self._counts:
            self._counts[analyse] = count_tokens(self.terms, analyse)
        return self._counts[analyse]

    def terms_by_concept(self) -> csr_array:
        """Concepts × terms, with a 1 where the concept has the term."""
        terms = np.arange(len(self.terms))
        shape = (len(self.concepts), len(terms))
        return csr_array((np.ones(len(terms)), (self.concept_of, terms)), shape=shape)

    def has_term(self, text: str) -> bool:
        """Whether this is the same name as one of the terms."""
        return bool(len(self.same_names(text)))

    def same_names(self, text: str) -> np.ndarray:
        """The places of the terms that are the same name as this."""
        vocabulary, terms = self._by_name
        if (column := vocabulary.get(name_key(text))) is None:
            return terms.indices[:0]
        return terms.indices[terms.indptr[column] : terms.indptr[column + 1]]

    def closest_names(self, text: str) -> list[int]:
        """Of `same_names`: those that are this very text, or else so but for case, or else all."""
        places = self.same_names(text).tolist()
        for spelling in (str.strip, fold_term, plain) if len(places) > 1 else ():
            wanted = spelling(text)
            if alike := [place for place in places if spelling(self.terms[place]) == wanted]:
                return alike
        return places

    def scope_of(self, concept: str, term: str) -> str:
        """Exact, unless the concept lists this name with another scope."""
        listed = self.scopes.get(concept, {}).items()
        return next((scope for own, scope in listed if name_key(own) == name_key(term)), "exact")

    def resolve(self, identifier: str) -> str | None:
        """The concept of an identifier, live or alternative, if there is exactly one.

        A prefix may be missing on either side: D003920 is MESH:D003920.
        """
        prefix, local = _parts(identifier)
        for table in self._identifiers:
            entries = table.get(local, [])
            found = {concept for own, concept in entries if own == prefix} or {
                concept for own, concept in entries if not own or not prefix
            }
            if found:
                return found.pop() if len(found) == 1 else None
        return None

    @cached_property
    def place_of(self) -> dict[str, int]:
        """Each identifier's index in `concepts`."""
        return {concept: place for place, concept in enumerate(self.concepts)}

    @cached_property
    def names(self) -> dict[str, str]:
        """The first preferred term of each concept."""
        rows = np.flatnonzero(self.preferred)[::-1].tolist()
        return {self.concepts[self.concept_of[row]]: self.terms[row] for row in rows}

    @cached_property
    def hierarchy(self) -> Hierarchy:
        """The is-a links among the concepts, and any classes that were not kept."""
        linked = dict.fromkeys(each for link in self.parents for each in link)
        own = {
            each: each if each in self.place_of else self.resolve(each) or each for each in linked
        }
        children = defaultdict(list)
        for child, parent in self.parents:
            children[own[parent]].append(own[child])
        names = {each: each for each in own.values()} | self.names
        return Hierarchy(some(self.sources) or "The terminology", names, dict(children))

    @cached_property
    def _by_name(self) -> tuple[Mapping[str, int], csc_array]:
        vocabulary, matrix = self.counts(_whole_name)
        return vocabulary, matrix.tocsc()

    @cached_property
    def _identifiers(self) -> tuple[dict[str, list[tuple[str, str]]], ...]:
        """For live identifiers and then the others: (prefix, concept) by local part."""
        live, old = defaultdict(list), defaultdict(list)
        for concept in self.concepts:
            prefix, local = _parts(concept)
            live[local].append((prefix, concept))
        # Aligning several files may have respelt the concept that an alternative points to.
        spelling = {standardise(concept): concept for concept in self.concepts}
        for identifier, target in self.alternatives.items():
            if standardise(target) in spelling:
                prefix, local = _parts(identifier)
                old[local].append((prefix, spelling[standardise(target)]))
        return live, old


LexiconSource: TypeAlias = Lexicon | Location | pd.DataFrame | Sequence[Location | pd.DataFrame]


def _whole_name(text: str) -> list[str]:
    return [name_key(text)]


def _parts(identifier: str) -> tuple[str, str]:
    prefix, _, local = standardise(identifier.strip()).rpartition(":")
    return prefix, local


@spelt_out
def read_lexicon(data: LexiconSource, **options: Unpack[ReadingOptions]) -> Lexicon:
    """Read terminology files or tables, with the keywords of `read_terminology`."""
    if isinstance(data, Lexicon) and not options:
        return data
    if not is_tabular(data):
        raise InputError(f"Expected one or more paths or tables, but got {type(data).__name__}.")
    if isinstance(data, pd.DataFrame) and "source" not in map(str.lower, map(str, data.columns)):
        data = data.assign(source="table")
    chosen, log = reading_options(options), Log()
    files = [as_terminology(each, chosen, log) for each in open_inputs(data, chosen, log)]
    alternatives = {old: new for file in files for old, new in file.alternatives.items()}
    parents = [link for file in files for link in file.parents]
    terms = collect_terms(files, chosen, log, keep_joining=True).reset_index(drop=True)
    check_limit(len(terms), MAX_TERMS, "terms for a normaliser")
    named = _with_names(terms, log)
    terms = _distinct(named, log)
    concept_of, concepts = pd.factorize(terms["concept"])
    return Lexicon(
        concepts.tolist(),
        terms["term"].tolist(),
        concept_of,
        terms["preferred"].to_numpy(bool),
        alternatives,
        log.notes,
        log.warnings,
        _scopes(named),
        _own_identifiers(named),
        sorted(named["source"].unique()),
        parents,
    )


def _scopes(terms: pd.DataFrame) -> dict[str, dict[str, str]]:
    """A term that some source gives as a name or as an exact synonym is exact."""
    if "scope" not in terms:
        return {}
    exact = terms["preferred"] | (terms["scope"] == "exact")
    also_exact = exact.groupby([terms["concept"], terms["term"].str.casefold()]).transform("any")
    inexact = terms[terms["scope"].isin(("broad", "narrow", "related")) & ~also_exact]
    scopes: dict[str, dict[str, str]] = {}
    for concept, term, scope in inexact[["concept", "term", "scope"]].to_numpy().tolist():
        scopes.setdefault(concept, {}).setdefault(term, scope)
    return scopes


def _own_identifiers(terms: pd.DataFrame) -> dict[str, str]:
    """Of aligned entries: the one after which the concept is named, and else the first."""
    if not {"source_id", "iri"} & set(terms):
        return {}
    entries = own_identifiers(terms)
    entries = entries.assign(
        renamed=entries["source_id"].map(standardise) != entries["concept"].map(standardise),
        bare=entries["iri"].isna(),
        own=entries["iri"].fillna(entries["source_id"]),
    )
    chosen = entries.sort_values(["renamed", "bare"], kind="stable").drop_duplicates("concept")
    return {c: own for c, own in chosen[["concept", "own"]].to_numpy().tolist() if own != c}


def _with_names(terms: pd.DataFrame, log: Log) -> pd.DataFrame:
    terms = terms.assign(term=terms["term"].str.strip(), preferred=terms.get("preferred", False))
    named = terms.groupby("concept")["preferred"].transform("any")
    first = ~named & ~terms["concept"].duplicated()
    if first.any():
        amount = counted(int(first.sum()), "concept")
        log.note(
            "first_term_as_name",
            f"Took the first term for the name of {amount} with none preferred.",
        )
    return terms.assign(preferred=terms["preferred"] | first)


def _distinct(terms: pd.DataFrame, log: Log) -> pd.DataFrame:
    """A synonym that repeats the name would survive any removal of synonyms, so the name wins."""
    names_first = terms.sort_values("preferred", ascending=False, kind="stable")
    keys = names_first.assign(term=names_first["term"].str.casefold())
    repeats = keys.duplicated(["concept", "term"]).sort_index()
    return log.drop(
        terms, repeats, "repeats_dropped", "with a term that the concept already has, case aside"
    )
