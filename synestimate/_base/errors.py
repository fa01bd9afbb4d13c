"""The exceptions that a user can act on. A command prints each as one message."""

from typing import Any


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause."""


class WriteError(InputError, OSError):
    """An output could not be written. Any older file of that name is as it was."""


class WorkerError(InputError):
    """A worker died, or none came. For a study, `finished` is the table of what was done."""

    finished: Any = None
