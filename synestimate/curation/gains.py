"""What suggestions are worth on a corpus: it is linked without them and with them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import tee
from typing import Any

import pandas as pd

from synestimate._base.notices import Notice, counted, for_json
from synestimate._base.progress import Report, reporter
from synestimate.curation.accepting import read_accepted, with_terms
from synestimate.terminology.log import Log
from synestimate.text.corpora.passages import Link
from synestimate.text.harvest.proposals import own_identifiers
from synestimate.text.lexicon import Lexicon
from synestimate.text.linking.building import LinkerSource, build_linker
from synestimate.text.linking.choosing import LIKELY
from synestimate.text.linking.index import build_index
from synestimate.text.linking.running import check_run, stream_links
from synestimate.text.linking.texts import Texts, as_passages

_SHOWN = 10
_TOTALS = ("documents", "before", "gained", "changed", "lost", "after", "indirect")


@dataclass(frozen=True, eq=False, repr=False)
class Gain:
    """What `gain` returns.

    Attributes:
        totals: the documents; the mentions linked before and after; those gained, changed to
            another concept, and lost; and of the gained, the `indirect` ones of no one suggestion.
        suggestions: a row for each, those that gain most first.
        notes, warnings: what was done to the input, and what needs attention.
    """

    totals: dict[str, int]
    suggestions: pd.DataFrame
    notes: list[Notice]
    warnings: list[Notice]

    def to_dict(self) -> dict[str, Any]:
        """Plain data, for JSON. It has only the suggestions that make a difference."""
        rows = self.suggestions[self.suggestions["documents"] > 0].to_dict("records")
        return {"totals": self.totals, "suggestions": rows, **for_json(self.warnings, self.notes)}

    def __repr__(self) -> str:
        totals, table = self.totals, self.suggestions
        rise = f" ({totals['after'] / totals['before'] - 1:+.1%})" if totals["before"] else ""
        best = table[table["documents"] > 0]
        lines = [
            f"Mentions linked in {counted(totals['documents'], 'document')}: "
            f"{totals['before']:,} now, and {totals['after']:,}{rise} with "
            f"{counted(len(table), 'suggestion')}.",
            f"Gained {totals['gained']:,}, changed the concept of {totals['changed']:,}, and lost "
            f"or merged {totals['lost']:,}.",
        ]
        if indirect := totals["indirect"]:
            lines.append(f"Gained by word exchanges that the suggestions taught: {indirect:,}.")
        if len(best):
            lines.append(
                f"Gained by {(best['gained'] > 0).sum():,} of the suggestions: "
                f"{best['gained'].sum():,}, of which their scores expect "
                f"{best['expected'].sum():,.0f} to hold.\n"
            )
            shown = ["concept", "label", "term", "score", "gained", "changed", "example"]
            lines.append(best[shown].head(_SHOWN).round(2).to_string(index=False, max_colwidth=32))
        return "\n".join(lines)


def gain(
    terminology: LinkerSource,
    suggestions: Any,
    texts: Texts,
    *,
    branch: str | Collection[str] = (),
    min_score: float = LIKELY,
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool | Report | None = None,
) -> Gain:
    """How many more mentions `text.link` finds once suggestions are accepted, and by which.

    A mention inside a longer one is not counted. The other arguments are those of `text.link`.

    Args:
        suggestions: the result of `gaps` or of `harvest`; or one or more tables or files with
            concept and term, and perhaps score and scope. Of a reviewed sheet, the accepted rows.
    """
    check_run(min_score, workers)
    passages, report = as_passages(texts), reporter(progress)
    before = build_linker(terminology, branch=branch, progress=report)
    log = Log(list(before.notes), list(before.warnings))
    if before.models:
        log.note("models_unused", "The gain is that of the terms alone, without trained models.")
        before = replace(before, models=None)
    accepted = read_accepted(suggestions, before.lexicon, log)
    report("Indexing the terminology with the suggestions")
    extended = with_terms(before.lexicon, accepted)
    after = replace(before, lexicon=extended, index=build_index(extended))

    stream = partial(
        stream_links, min_score=min_score, nested=False, workers=workers, cluster=cluster
    )
    once, again = tee(passages)
    row_of = {pair: n for n, pair in enumerate(zip(accepted.concept, accepted.term, strict=True))}
    totals, counts = Counter[str](), Counter[tuple[int, str]]()
    examples: dict[int, str] = {}
    in_document: set[int] = set()
    for (passage, old), (_, new) in zip(
        stream(before, once, progress=False), stream(after, again, progress=report), strict=True
    ):
        if passage.offset == 0:
            in_document = set()
        totals.update(documents=int(passage.offset == 0), before=len(old), after=len(new))
        for change, link in _changes(old, new):
            totals[change] += 1
            if (row := row_of.get((link.concept, link.matched))) is None:
                totals["indirect"] += change == "gained"
                continue
            counts.update({(row, change): 1, (row, "documents"): int(row not in in_document)})
            in_document.add(row)
            examples.setdefault(row, " ".join(link.text.split()))
    totals["lost"] = totals["before"] + totals["gained"] - totals["after"]
    table = _ranked(accepted, counts, examples, before.lexicon)
    return Gain({name: totals[name] for name in _TOTALS}, table, log.notes, log.warnings)


def _changes(old: Sequence[Link], new: Sequence[Link]) -> Iterator[tuple[str, Link]]:
    """Each new link takes the place of one that it overlaps, of its own concept if it can."""
    kept = {(e.start, e.end, e.concept) for e in old} & {(e.start, e.end, e.concept) for e in new}
    left, fresh = (
        [e for e in own if (e.start, e.end, e.concept) not in kept] for own in (old, new)
    )

    def replaces(link: Link, same: bool) -> bool:
        for each in left:
            overlaps = each.start < link.end and link.start < each.end
            if overlaps and (each.concept == link.concept) == same:
                left.remove(each)
                return True
        return False

    for link in [each for each in fresh if not replaces(each, same=True)]:
        yield "changed" if replaces(link, same=False) else "gained", link


def _ranked(
    accepted: pd.DataFrame,
    counts: Counter[tuple[int, str]],
    examples: dict[int, str],
    lexicon: Lexicon,
) -> pd.DataFrame:
    rows, concepts = range(len(accepted)), accepted["concept"]
    table = accepted.assign(
        concept=concepts.map(own_identifiers(lexicon)),
        label=concepts.map(lexicon.names),
        **{
            name: pd.array([counts[row, name] for row in rows], "int64")
            for name in ("gained", "changed", "documents")
        },
        example=pd.array([examples.get(row, "") for row in rows], "str"),
    )
    table = table.assign(expected=table["gained"] * table["score"])
    table = table.sort_values(["expected", "gained", "changed"], ascending=False, kind="stable")
    columns = ["concept", "label", "term", "score", "scope", "gained", "expected", "changed"]
    return table[[*columns, "documents", "example"]].reset_index(drop=True)
