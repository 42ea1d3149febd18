"""The interface to an index that other servers hold, such as Zoekt's.

Such an index only chooses files. They are fetched and indexed in memory beside the local ones, so that every search,
snippet and symbol is the work of the same code. A query here tells it which files one request needs.
"""

from abc import abstractmethod
from collections.abc import Sequence

from acdc_mcp.budget import Budget
from acdc_mcp.index.corpus import Corpus
from acdc_mcp.index.documents import Document
from acdc_mcp.names import Name
from acdc_mcp.records import Record
from acdc_mcp.search.scope import ExternalStatistics
from acdc_mcp.sources.entries import Collection


class Ranked(Record):
    query: str


class Exact(Record):
    source: str
    is_regex: bool
    case_sensitive: bool


class Boolean(Record):
    query: str


class Names(Record):
    """The files that hold any of these names. Those that seem to define one come first."""

    names: tuple[str, ...]


class Paths(Record):
    """The files that this path, folder or glob could mean. Their text is fetched only if it is read."""

    path: str


ExternalQuery = Ranked | Exact | Boolean | Names | Paths


class ExternalIndex(Collection):
    """Whatever it cannot search, it notes in the budget."""

    @abstractmethod
    def join(
        self, local: Corpus, names: Sequence[Name], query: ExternalQuery, extension: str, path: str, budget: Budget
    ) -> tuple[Corpus, ExternalStatistics]:
        """The local corpus with the files added that these repositories have for the query."""

    @abstractmethod
    def documents(self, names: Sequence[Name], query: Names | Paths, budget: Budget) -> list[tuple[Name, Document]]:
        """The files themselves, with their text, for a caller that learns step by step which ones it needs."""
