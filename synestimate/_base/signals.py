"""Making a request to terminate unwind the stack, as Ctrl-C does."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_ENDING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    """A program's own handlers stay, and only the main thread may set any."""
    in_main = threading.current_thread() is threading.main_thread()
    fatal = [each for each in _ENDING if in_main and signal.getsignal(each) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, _exit)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def pass_on(stop: SystemExit) -> None:
    """Repeat the signal behind this exit, if any, for a program that would catch it and go on."""
    for number in (signal.SIGINT, *_ENDING):
        if stop.code == 128 + number:
            signal.raise_signal(number)


def _exit(number: int, _frame: object) -> None:
    raise SystemExit(128 + number)
