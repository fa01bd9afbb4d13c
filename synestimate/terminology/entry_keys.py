"""The key under which each entry is compared, once old and bare identifiers are resolved."""

import re
from collections.abc import Callable, Sequence, Set

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.notices import counted
from synestimate.terminology.entries import Terminology
from synestimate.terminology.identifiers import prefix_of, standard_prefix
from synestimate.terminology.links import Links
from synestimate.terminology.log import Log
from synestimate.terminology.namespace import Namespace, iris_of
from synestimate.terminology.strings import among, fold, map_distinct, to_arrow, to_series

# Of the entries that share a plain number, at least this share must also share a term.
_AGREEING_SHARE = 0.1
# Of this many that share another code without a prefix, such as T001, at least one must.
_TELLING_ENTRIES = 10


class EntryKeys:
    """`own` has the key of each identifier of each file, and `old` those that were replaced."""

    def __init__(
        self, files: Sequence[Terminology], mappings: Sequence[Links], log: Log, *, spread: bool
    ) -> None:
        """With `spread`, a bare identifier that one file gives a prefix has it in all of them."""
        self._namespace = names = Namespace(files, mappings)
        stated = [(names.reader(links.prefixes), links) for links in mappings]
        mapped = {
            key(end) for key, each in stated for link in each.matches + each.xrefs for end in link
        }
        denied = {frozenset(map(key, link)) for key, each in stated for link in each.denied}
        self._successors: dict[str, set[str]] = {}
        self.own: list[dict[str, str]] = []
        for file in files:
            key = names.reader(file.prefixes)
            own = {n: names.of_iri(iri) if iri else key(n) for n, iri in iris_of(file).items()}
            self.own.append(own)
            for retired, live in file.alternatives.items():
                old, new = key(retired), own.get(live) or key(live)
                # MEDIC files other vocabularies' subtypes under one heading; mappings know better.
                outranked = prefix_of(old) != prefix_of(new) and {old, new} <= mapped
                if not outranked and {old, new} not in denied:
                    self._successors.setdefault(old, set()).add(new)
        self._add_prefixes(files, mapped, spread, log)
        self.old: list[set[str]] = []
        for file, own in zip(files, self.own, strict=True):
            live_keys = {name: self._live(key) for name, key in own.items()}
            self.old.append({name for name in own if live_keys[name] != own[name]})
            own.update(live_keys)
            if self.old[-1]:
                amount = counted(len(self.old[-1]), "alternative identifier")
                said = f"{file.origin}: resolved {amount} to live concepts."
                log.note("old_identifiers_resolved", said)

    def reader(self, links: Links) -> Callable[[str], str]:
        """From any spelling of an identifier in these links, old or live, to its live key."""
        key = self._namespace.reader(links.prefixes)
        return lambda identifier: self._live(key(identifier))

    def _live(self, key: str) -> str:
        path = [key]
        while len(self._successors.get(path[-1], ())) == 1:
            (following,) = self._successors[path[-1]]
            if following in path:  # Two releases that each retire the other's identifier.
                return min(path[path.index(following) :])
            path.append(following)
        return path[-1]

    def _add_prefixes(
        self, files: Sequence[Terminology], mapped: Set[str], spread: bool, log: Log
    ) -> None:
        bare = [[name for name, key in own.items() if ":" not in key] for own in self.own]
        if not any(bare):
            return
        in_use = {prefix_of(key) for keys in (mapped, *map(dict.values, self.own)) for key in keys}
        in_use.update(prefix_of(link[-1]) for f in files for link in (*f.xrefs, *f.matches))
        readings: dict[str, set[str]] = {}
        for file, own, names in zip(files, self.own, bare, strict=True):
            key = self._namespace.reader(file.prefixes)
            # A prefix may itself hold an underscore, as in apollo_sv_2024.tsv.
            starts = [file.prefix[: end.end()] for end in re.finditer(r"[^\W_]+", file.prefix)]
            known = [start for start in starts if prefix_of(key(f"{start}:0")) in in_use - {""}]
            if names and known:
                prefix = standard_prefix(known[-1])
                said = f"{file.origin}: read {names[0]} as {prefix}:{names[0]}, and so on."
                log.note("prefix_added", said)
                for name in names:
                    own[name] = key(f"{prefix}:{name}")
                    readings.setdefault(name, set()).add(own[name])
        for own, names in zip(self.own, bare, strict=True):
            for name in names if spread else ():
                if ":" not in own[name] and len(readings.get(name, ())) == 1:
                    own[name] = min(readings[name])


def check_shared(files: Sequence[Terminology], keys: EntryKeys, shared: Set[str], log: Log) -> None:
    """Refuse identifiers that are equal by chance, as where each file numbers its own rows."""
    parts = [
        pd.DataFrame(
            {
                "file": place,
                "own": file.terms["concept"].array,
                "key": map_distinct(file.terms["concept"], own.get).array,
                "term": to_series(fold(to_arrow(file.terms["term"]))),
            }
        ).drop_duplicates(["key", "term"])
        for place, (file, own) in enumerate(zip(files, keys.own, strict=True))
    ]
    rows = pd.concat(parts, ignore_index=True)
    rows["agrees"] = rows.duplicated(["key", "term"], keep=False)
    # A term that a file gives to several entries points to none of them.
    holders = rows.drop_duplicates(["file", "term"], keep=False)["term"]
    rows["elsewhere"] = among(rows["term"], holders[holders.duplicated()])
    rows = rows[among(rows["key"], shared) & rows["key"].str.contains(r"\d")]
    plain = r"\d+(?:\.\d+)*"
    rows = rows.assign(number=rows["own"].str.fullmatch(plain) & rows["key"].str.fullmatch(plain))
    entries = rows.groupby(["file", "key"])[["agrees", "elsewhere", "number"]].any()
    for place, own in entries.groupby("file"):
        agree, crossed = own["agrees"], own["elsewhere"] & ~own["agrees"]
        numbers = agree[own["number"]]
        by_chance = len(numbers) and numbers.mean() < _AGREEING_SHARE
        bare = ~agree.index.get_level_values("key").str.contains(":")
        strangers = bare.sum() >= _TELLING_ENTRIES and not agree.any()
        if by_chance or strangers or crossed.sum() > max(1, len(own) / 2):
            doubted = numbers if by_chance else agree
            key = doubted.index[~doubted][0][1]
            terms = rows[rows["key"] == key].groupby("file")["term"].min()
            other = terms.index.drop(place)[0]
            raise InputError(
                f"{files[place].origin} has {counted(len(doubted), 'identifier')} in common with "
                f"other files, but {(~doubted).sum():,} of those entries share no term: {key} is "
                f"{terms[place]!r} there, and {terms[other]!r} in {files[other].origin}. If each "
                "file numbers its own concepts, give --align labels, or add prefixes and give "
                "--mappings. If they do mean the same, give --align ids."
            )
    if entries["number"].any():
        log.note(
            "plain_number_identifiers",
            "The files were aligned on plain numbers, as the entries that these join share terms.",
        )
