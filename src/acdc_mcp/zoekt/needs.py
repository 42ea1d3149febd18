"""Which files a call needs from a back end that is not at hand."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Ranked:
    query: str


@dataclass(frozen=True)
class Exact:
    source: str
    is_regex: bool
    case_sensitive: bool


@dataclass(frozen=True)
class Boolean:
    query: str


@dataclass(frozen=True)
class Names:
    """The files that hold any of these names. Those that seem to define one come first."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class Paths:
    """The files that this path, folder or glob could mean. Their text is fetched only if it is read."""

    path: str


Need = Ranked | Exact | Boolean | Names | Paths
