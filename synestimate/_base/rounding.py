"""Totals and shares in words, with no more digits than they deserve."""

import math
from collections.abc import Callable


def rounded(total: float, seen: float = 0, towards: Callable[[float], int] = round) -> str:
    """Keep two digits of what lies beyond the seen, but never round to below that."""
    if not math.isfinite(total):
        return "no limit" if total > 0 else "–"
    step = 10 ** max(math.floor(math.log10(max(total - seen, 1))) - 1, 0)
    return f"{towards(total / step) * step:,}"


def percent(share: float) -> str:
    """Never 0% or 100% for what is only nearly so."""
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return "under 1%" if share < 0.5 else "over 99%"
    return f"{share:.0%}"
