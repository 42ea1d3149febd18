"""The wording of every note. Importing a subject's module registers its sentences with `word`."""

from acdc_mcp.replies.notes import history, library, maven, navigation, packages, search, workspace, zoekt  # noqa: F401
from acdc_mcp.replies.notes.wording import word, word_error

__all__ = ["word", "word_error"]
