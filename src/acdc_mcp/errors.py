"""The error that crosses from a call to its front."""


class UsageError(Exception):
    """The caller asked for something wrong. The message says how to put it right."""
