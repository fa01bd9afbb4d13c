"""A fit of the redundancy model as text."""

import textwrap
from typing import TYPE_CHECKING

from synestimate._base.notices import counted

if TYPE_CHECKING:
    from synestimate.redundancy.result import RedundancyFit

_LIKELIHOODS = {
    "per_mention": "the likelihood per mention",
    "pooled": "the counts, discounted for the reuse of mentions",
    "independent": "the paper's eq. 3",
}
_METHODS = {"quadrature": "quadrature", "variational": "the Beta guide", "nuts": "NUTS"}
_FORMATS = {"with_spare": "{:.1%}", "spare_synonyms": "{:,.0f}", "spare_share": "{:.1%}"}


def interval_label(fit: "RedundancyFit") -> str:
    return f"{_LIKELIHOODS[fit.likelihood]}, by {_METHODS[fit.method]}"


def as_text(fit: "RedundancyFit") -> str:
    table = fit.summary().apply(lambda row: row.map(_FORMATS.get(row.name, "{:,.3f}").format), 1)
    blocks = [
        f"{counted(fit.data.mentions, 'mention')}; {counted(len(fit.data.kept), 'experiment')}; "
        f"{fit.family.replace('_', ' ')} spare synonyms\n"
        f"{100 * fit.level:g}% intervals from {interval_label(fit)}",
        table.to_string(col_space=10),
    ]
    if fit.diagnostics is not None:
        blocks.append(f"Against quadrature:\n{fit.diagnostics.round(3).to_string(col_space=10)}")
    blocks += [textwrap.fill(f"Warning: {warning}", 100) for warning in fit.warnings]
    return "\n\n".join(blocks)
