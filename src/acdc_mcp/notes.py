"""What a reply must say beside its results: what was left out or assumed, and how to get it.

A note is a sentence, written where its cause arises. Logic never reads its words: a note that other code must recognise
has one of the types here.
"""

from collections.abc import Sequence

from acdc_mcp.names import Name
from acdc_mcp.printable import some

Note = str


class OutOfTime(str):
    """The call's budget was spent."""


class DefinitionsMissed(str):
    """Files that may define a name were not parsed whole."""


class HistoryMissing(str):
    """Some commits, tags or older files were not to be had."""


class PackagesUnread(str):
    """Some of the packages that a project depends on cannot be searched."""


class ListingNote(str):
    """Repositories may be missing, because an entry of --git-repos-urls could not be listed or gave none."""

    place: str
    """That entry, such as `github.com/acme/*`."""

    def __new__(cls, sentence: str, place: str = "") -> "ListingNote":
        note = super().__new__(cls, sentence)
        note.place = place
        return note


class ManifestsOnZoekt(str):
    @classmethod
    def of(cls, names: Sequence[Name]) -> Note:
        return cls(
            f"What the repositories on Zoekt provide and require is not known: {some(names, 3)}. So none is "
            "listed as a dependant, and a link to or from one is only possible. search_code finds their manifests."
        )


class ZoektLoading(str):
    @classmethod
    def at(cls, server: str) -> Note:
        return cls(f"Zoekt at {server} is still loading its shards, so some of its repositories were not searched.")
