"""The errors that cross from a call to its front."""


class UsageError(Exception):
    """The caller asked for something wrong. The message says how to put it right."""


class NotReadyError(Exception):
    """These repositories are getting their first index, and the call should wait for them."""

    def __init__(self, names: list[str]) -> None:
        super().__init__(names)
        self.names = names
