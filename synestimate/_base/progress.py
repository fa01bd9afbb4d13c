"""Lines of progress on standard error."""

import sys
import time
from collections.abc import Callable

Report = Callable[[str], None]

_PATIENCE_SECONDS = 3


def reporter(progress: bool | Report | None) -> Report:
    """True reports everything, False nothing, and None only work that has grown long."""
    if callable(progress):
        return progress
    start = time.monotonic()

    def report(message: str) -> None:
        elapsed = time.monotonic() - start
        if progress or (progress is None and elapsed > _PATIENCE_SECONDS):
            print(f"[{elapsed:4.0f} s] {message}", file=sys.stderr, flush=True)

    return report
