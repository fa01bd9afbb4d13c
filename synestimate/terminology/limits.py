"""How large an input may be."""

from synestimate.errors import InputError

MAX_FILE_BYTES = 8 * 2**30
MAX_ROWS = 50_000_000
MAX_SOURCES = 1024
# Past this, a count has no exact double-precision value.
MAX_COUNT = 2**53
# Distinct patterns times sources: the one dense array that a fit needs.
MAX_PATTERN_CELLS = 500_000_000


def check_limit(amount: int, limit: int, what: str, remedy: str = "") -> None:
    if amount > limit:
        raise InputError(
            f"Too many {what}: {amount:,}, and the limit is {limit:,}. {remedy}".strip()
        )
