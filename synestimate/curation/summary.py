"""The findings in a few lines: for a terminal, for a pull request, and as JSON."""

import json
import math
import re
import textwrap
from collections.abc import Iterable
from typing import Any

import pandas as pd

from synestimate._base.notices import counted, for_json, lines_of, some
from synestimate._base.rounding import percent, rounded
from synestimate.curation.found import Found
from synestimate.curation.scorecard import ALL
from synestimate.curation.suggestions import unquestioned

Rows = list[dict[str, str]]
_SHOWN, _WIDEST = 10, 44


def sentences(found: Found) -> list[str]:
    return [*_counted_facts(found), *_estimate(found), *_changes(found), *_to_do(found)]


def _counted_facts(found: Found) -> list[str]:
    row = _counts(found)
    facts = [
        f"{found.mine} has {counted(row['classes'], 'class', 'classes')} with "
        f"{counted(row['my_terms'], 'term')}."
    ]
    if row["sibling_terms"]:
        facts.append(
            f"Its siblings ({some(found.siblings, 8)}) list "
            f"{counted(row['sibling_terms'], 'term')} for those classes, and it has "
            f"{row['shared']:,} of them ({percent(row['shared'] / row['sibling_terms'])})."
        )
    unmapped = f" With no mapping to a sibling: {row['no_mapping']:,}." * bool(found.siblings)
    if unused := int((found.suspect_mappings["sibling"] == "").sum()):
        unmapped += f" Of those, {unused:,} have mappings that are ambiguous, and not used."
    facts.append(f"Classes with no synonym: {row['no_synonym']:,}.{unmapped}")
    if row["copies"]:
        facts.append(f"Terms that cite a sibling, and so count as copies: {row['copies']:,}.")
    return facts


def _estimate(found: Found) -> list[str]:
    row = found.scorecard.loc[ALL]
    if math.isnan(row["estimated_share"]):
        return []
    basis = f"an audit of {counted(found.audited, 'class', 'classes')}"
    return [
        f"Estimated: it has {percent(row['estimated_share'])} of all the terms for its classes, "
        f"listed or not, which are about {rounded(row['all_terms'], row['my_terms'])}. "
        f"The {100 * found.level:g}% range is {percent(row['lower'])} to {percent(row['upper'])}, "
        f"from {basis if found.audited else 'the errors in known cases; an audit narrows it'}."
    ]


def _changes(found: Found) -> list[str]:
    if (release := found.release) is None:
        return []
    row, before = _counts(found), release.scorecard
    said = [
        f"Since the earlier release: {counted(row['gained'], 'term')} gained and {row['lost']:,} "
        f"lost, in the classes of both; {counted(len(release.new_classes), 'class', 'classes')} "
        f"new and {len(release.retired_classes):,} retired."
    ]
    if before["sibling_terms"]:
        said.append(
            f"That release had {percent(before['sibling_share'])} of the siblings' terms. Of its "
            f"{counted(len(release.suggestions), 'suggestion')}, this one took up "
            f"{row['taken_up']:,}."
        )
    return said


def _to_do(found: Found) -> list[str]:
    clashes = int((found.suggestions["clash"] != "").sum())
    said = [
        f"Suggestions: {len(found.suggestions):,}, with {counted(clashes, 'clash', 'clashes')}."
    ]
    if found.accepted is not None:
        said.append(f"Accepted and yet to be added: {len(found.accepted):,}.")
    return [" ".join(said)] * bool(found.siblings or len(found.suggestions) or len(said) > 1)


def branch_rows(found: Found, most: int | None = _SHOWN) -> Rows:
    rows = []
    for name, row in found.scorecard.iloc[1:][:most].iterrows():
        cells = {"Branch": name, "Classes": row["classes"], "No synonym": row["no_synonym"]}
        if found.siblings:
            cells |= {
                "No mapping": row["no_mapping"],
                "Lacks": row["sibling_terms"] - row["shared"],
                "Of siblings'": _share(row["sibling_share"]),
                "Of all": _share(row["estimated_share"], row["lower"], row["upper"]),
            }
        if found.release:
            cells |= {"Gained": row["gained"], "Lost": row["lost"]}
        rows.append({key: c if isinstance(c, str) else f"{c:,.0f}" for key, c in cells.items()})
    return rows


def as_text(found: Found) -> str:
    parts = ["\n".join(textwrap.fill(each, 100) for each in sentences(found))]
    for heading, rows, texts in _tables(found):
        parts.append("\n".join([f"{heading}:", *_aligned(rows, texts)]))
    return "\n\n".join(filter(None, [*parts, "\n".join(lines_of(warnings=found.warnings))]))


def as_markdown(found: Found) -> str:
    parts = [f"## What {_escaped(found.mine)} lacks", _bullets(sentences(found))]
    if found.warnings:
        parts += ["### Warnings", _bullets(found.warnings)]
    for heading, rows, texts in _tables(found):
        rule = ["---"] * texts + ["--:"] * (len(rows[0]) - texts)
        lines = [list(rows[0]), rule, *(list(map(_escaped, row.values())) for row in rows)]
        parts += [f"### {heading}", "\n".join(f"| {' | '.join(line)} |" for line in lines)]
    return "\n\n".join(parts) + "\n"


def as_dict(found: Found) -> dict[str, Any]:
    card = _records(found.scorecard.reset_index())
    result = {
        "mine": found.mine,
        "siblings": found.siblings,
        "level": found.level,
        "audited": found.audited,
        "scorecard": {name: value for name, value in card[0].items() if name != "branch"},
        "branches": card[1:],
        "suggestions": _records(found.suggestions),
        "suspect_mappings": _records(found.suspect_mappings),
    }
    if found.accepted is not None:
        result["accepted"] = _records(found.accepted)
    if release := found.release:
        result["against"] = {name: card[0][name] for name in ("gained", "lost", "taken_up")} | {
            "suggestions": len(release.suggestions),
            "scorecard": json.loads(release.scorecard.to_json()),
            "new_classes": release.new_classes,
            "retired_classes": release.retired_classes,
            "changes": _records(release.changes),
        }
    return result | for_json(found.warnings, found.notes)


def _counts(found: Found) -> dict[str, int]:
    return {name: int(n) for name, n in found.scorecard.select_dtypes("integer").loc[ALL].items()}


def _tables(found: Found) -> list[tuple[str, Rows, int]]:
    """Each with its heading, and how many of its columns are text."""
    first = unquestioned(found.suggestions).head(_SHOWN)
    best = [
        {"Class": concept, "Label": label, "Term": term, "Score": f"{score:.2f}"}
        for concept, label, term, score in first[["concept", "label", "term", "score"]].to_numpy()
    ]
    total = len(found.scorecard) - 1
    heading = "Branches" if total <= _SHOWN else f"The {_SHOWN} of {total} branches that lack most"
    tables = [(heading, branch_rows(found), 1), ("The likeliest with no clash or doubt", best, 3)]
    return [table for table in tables if table[1]]


def _share(share: float, *limits: float) -> str:
    if math.isnan(share):
        return "–"
    return percent(share) + (f" ({100 * limits[0]:.0f}–{100 * limits[1]:.0f})" if limits else "")


def _aligned(rows: Rows, texts: int) -> list[str]:
    lines = [list(rows[0]), *([_short(cell) for cell in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if place < texts else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(line, widths, strict=True))
        )
        for line in lines
    ]


def _short(cell: str) -> str:
    text = "".join(each if each.isprintable() else " " for each in cell)
    return text if len(text) <= _WIDEST else f"{text[: _WIDEST - 1]}…"


def _bullets(sentences: Iterable[str]) -> str:
    return "\n".join(f"- {_escaped(each)}" for each in sentences)


def _escaped(text: str) -> str:
    """No term becomes markup or mathematics, or mentions a person or an issue."""
    plain = re.sub(r"([\\`*_\[\]<>|~&$#@])", r"\\\1", " ".join(text.split()))
    return re.sub(r"([@#])(?=\w)", "\\1\u2060", plain)


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return json.loads(table.to_json(orient="records", double_precision=6))
