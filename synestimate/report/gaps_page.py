"""What an ontology lacks, as one page on which its curator ticks the suggestions."""

import hashlib

from synestimate.curation import summary
from synestimate.curation.result import Gaps
from synestimate.report.templating import fill
from synestimate.terminology.export import FORMULA

_ROWS_AT_FIRST = 50


def render(found: Gaps, title: str | None = None, about: str | None = None) -> str:
    sheet, suggested = found.sheet(), found.suggestions
    wanting = set(suggested["concept"].tolist())
    members = {name: sorted(wanting.intersection(own)) for name, own in found.branches.items()}
    members = {name: members[name] for name in found.scorecard.index[1:] if members[name]}
    siblings = sorted({name for cell in suggested["siblings"].unique() for name in cell.split("|")})
    keys = "\n".join(sheet["key"].tolist())
    return fill(
        "gaps.html",
        ["suggestions"],
        {},
        found=found,
        title=title,
        about=about,
        facts=summary.sentences(found),
        branches=summary.branch_rows(found, None),
        branch_names=list(enumerate(members)),
        siblings=[(name, name) for name in siblings],
        suspects=[
            {
                "Class": (row.label, row.concept),
                "Mapped to": (
                    row.sibling_label,
                    row.sibling and f"{row.identifier} in {row.sibling}",
                ),
                "Its terms": f"{row.terms:,}, of which {row.agreeing:,} agree" * bool(row.terms),
                "Why": (row.reason, row.clash.replace("|", ", ")),
            }
            for row in found.suspect_mappings.itertuples()
        ],
        data={
            "columns": sheet.columns.tolist(),
            "rows": sheet.astype(object).fillna("").to_numpy().tolist(),
            "open": len(suggested),
            "members": list(members.values()),
            "step": _ROWS_AT_FIRST,
            "formula": f"^{FORMULA}",
            "store": f"synestimate-{hashlib.sha256(keys.encode()).hexdigest()[:16]}",
        },
    )
