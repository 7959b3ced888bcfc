"""The error that users see as a message, without a traceback."""


class InputError(ValueError):
    """A fault in the user's config or files. The message gives the place, cause and remedy."""
