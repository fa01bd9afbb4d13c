"""The one exception that bad input raises."""


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause."""
