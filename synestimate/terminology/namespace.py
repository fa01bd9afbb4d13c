"""One key for an identifier, whichever file writes it, and whether as a CURIE or an IRI."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from synestimate.terminology.entries import Terminology
from synestimate.terminology.identifiers import (
    OBO,
    Prefixes,
    contract,
    prefix_of,
    standard_prefix,
    standardise,
)
from synestimate.terminology.links import Links


class Namespace:
    """Identifiers that have IRIs are compared by those, and others by their prefixes.

    A prefix that a file does not declare means what the other files say that it does. A key is a
    standard CURIE, or the IRI itself where no file needs a prefix for it or two dispute one.
    """

    def __init__(self, files: Sequence[Terminology], mappings: Iterable[Links]) -> None:
        claims: dict[str, set[str]] = defaultdict(set)  # Prefix → the bases declared for it.
        for links in mappings:
            for prefix, base in links.prefixes.declared.items():
                claims[standard_prefix(prefix)].add(base)
        wanted = set(claims)  # The prefixes that some file writes.
        undeclared = set()  # Those of entries without an IRI.
        settled = set()  # Those of entries with a well-known IRI.
        others = []  # The IRIs of all other entries.
        for file in files:
            wanted.update(prefix_of(xref) for _, xref in file.xrefs)
            for own, iri in iris_of(file).items():
                wanted.add(written := prefix_of(own))
                if iri is None:
                    undeclared.add(written)
                    continue
                prefix, _, local = own.partition(":")
                if iri == f"{OBO}{prefix}_{local}":
                    if "_" in prefix:  # Only the file can say where such a prefix ends.
                        claims[written].add(f"{OBO}{prefix}_")
                    else:
                        settled.add(written)
                    continue
                # An ontology declares many prefixes; only those of its entries say what a name is.
                if (short := file.prefixes.contract(iri)) != (usual := contract(iri)):
                    prefix = short.partition(":")[0]
                    claims[standard_prefix(prefix)].add(file.prefixes.declared[prefix])
                if usual == iri:
                    others.append(iri)
                else:
                    settled.add(prefix_of(usual))
        self._bases = sorted({base for own in claims.values() for base in own if base})
        self._pool = Prefixes({f"p{place}": base for place, base in enumerate(self._bases)})
        homes = {found[0] for iri in others if (found := self._split(iri))}

        self._names: dict[str, str] = {}
        self._meanings: dict[str, str] = {"OBO": OBO}
        for prefix, declared in sorted(claims.items()):
            if prefix in settled:
                continue
            meant = (declared & homes) or declared
            # A table gives no IRIs, so its prefix meets that of every mapping set.
            if len(meant) == 1 or (prefix in undeclared and not declared & homes):
                self._meanings[prefix] = min(meant)
                for base in meant if prefix in wanted else ():
                    self._names.setdefault(base, prefix)

    def _split(self, iri: str) -> tuple[str, str] | None:
        found = self._pool.split(iri)
        return (self._bases[int(found[0][1:])], found[1]) if found else None

    def of_iri(self, iri: str) -> str:
        usual, found = contract(iri), self._split(iri)
        if not found or found[0] not in self._names:
            return standardise(usual)
        base, local = found
        # A base that is also built in has that name, so that every spelling of it meets.
        if usual != iri and len(usual.partition(":")[2]) <= len(local):
            return standardise(usual)
        return f"{self._names[base]}:{local}"

    def reader(self, prefixes: Prefixes) -> Callable[[str], str]:
        """The key of each identifier in a file with these prefixes."""
        declared = Prefixes(prefixes.declared)

        @cache
        def key(identifier: str) -> str:
            if iri := declared.expand(identifier):
                return self.of_iri(iri)
            short = standardise(identifier)
            prefix, colon, local = short.partition(":")
            base = self._meanings.get(prefix) if colon else None
            return self.of_iri(base + local) if base else short

        return key


def iris_of(file: Terminology) -> dict[str, str | None]:
    """Each concept of a file, and its IRI if the file gives one."""
    terms = file.terms
    # Where a table names the entries that it joined, an IRI is not that of the concept.
    if "iri" not in terms or "source_id" in terms:
        return {own: own if "://" in own else None for own in terms["concept"].unique().tolist()}
    entries = terms[["concept", "iri"]].drop_duplicates("concept").fillna("")
    pairs = zip(entries["concept"].tolist(), entries["iri"].tolist(), strict=True)
    return {own: iri or None for own, iri in pairs}
