"""Choosing, leaving out and merging sources."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa

from synestimate._base.arguments import as_names
from synestimate._base.errors import InputError
from synestimate._base.notices import some
from synestimate._base.options import Names
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions
from synestimate.terminology.strings import encode, fold_term, to_arrow, to_mask, to_series


@dataclass(frozen=True)
class SourceChoice:
    """Which sources to use. Names match in any letter case; a merged source has its new name."""

    sources: Names | None = None
    exclude: Names = ()
    merge: Mapping[str, Names] = field(default_factory=dict)

    @classmethod
    def of(cls, options: ReadingOptions) -> "SourceChoice":
        return cls(options["sources"], options["exclude"], options["merge"])

    def rename(self, found: Sequence[str], log: Log) -> list[str | None]:
        """What each source that was found becomes; None if it is left out."""
        spellings: dict[str, str] = {}
        for name in sorted(found):
            if (first := spellings.setdefault(_key(name), name)) != name:
                log.note(
                    "source_spellings_joined",
                    f"Took the sources {first!r} and {name!r} to be the same.",
                )
        groups = self._groups(spellings, log)
        known = spellings | {_key(group): group for group in groups.values()}
        _check_known([*as_names(self.sources or ()), *as_names(self.exclude)], known)
        renamed = [
            None if self.rules_out(key) else groups.get(key, spellings[key])
            for key in map(_key, found)
        ]
        if left_out := sorted(old for old, new in zip(found, renamed, strict=True) if new is None):
            log.note("sources_left_out", f"Left out, as asked: {some(left_out, 10)}.")
        return renamed

    def rules_out(self, name: str) -> bool:
        """Whether a source is left out, whatever other sources there are."""
        key = _key(name)
        groups = [group for group, members in self.merge.items() if key in _folded(members)]
        aliases = {key, *_folded(groups)}
        chosen = self.sources is None or aliases & _folded(self.sources)
        return not chosen or bool(aliases & _folded(self.exclude))

    def _groups(self, spellings: Mapping[str, str], log: Log) -> dict[str, str]:
        groups: dict[str, str] = {}
        for group, members in self.merge.items():
            _check_known(members, spellings)
            keys = _folded(members)
            for key in keys:
                if groups.setdefault(key, group) != group:
                    raise InputError(
                        f"{spellings[key]} cannot be merged into both {groups[key]} and {group}."
                    )
            log.note(
                "sources_merged",
                f"Merged {some(sorted(spellings[k] for k in keys), 10)} into {group}.",
            )
        return groups


def _key(name: str) -> str:
    return fold_term(name).rstrip(".")


def _folded(names: Names) -> set[str]:
    return set(map(_key, as_names(names)))


def _check_known(names: Names, known: Mapping[str, str]) -> None:
    for name in as_names(names):
        if _key(name) not in known:
            listed = some(sorted(known.values()), 30)
            raise InputError(f"There is no source named {name!r}. The sources are {listed}.")


def choose_sources(terms: pd.DataFrame, choice: SourceChoice, log: Log) -> pd.DataFrame:
    """Apply a choice to a table of terms, and to the rows already counted as dropped."""
    codes, distinct = encode(to_arrow(terms["source"]))
    present = distinct.to_pylist()
    lost = log.lost_entries or Counter()
    found = [*present, *sorted(set(log.dropped).difference(present))]
    renamed = choice.rename(found, log)
    if renamed == found:
        return terms
    before, log.dropped = log.dropped, Counter()
    for old, new in zip(found, renamed, strict=True):
        if new is not None:
            log.dropped[new] += before[old]
    new_name, before_lost = dict(zip(found, renamed, strict=True)), lost.copy()
    lost.clear()
    for (old, code), number in before_lost.items():
        if new := new_name.get(old, old):
            lost[new, code] += number
    names = pa.array(renamed, pa.large_string()).take(codes)
    return terms.assign(source=to_series(names, terms.index))[to_mask(names.is_valid())]
