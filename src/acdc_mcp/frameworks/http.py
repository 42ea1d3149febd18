"""Routes as links, and the base of the frameworks that declare them.

A route's key is its method and its pattern, and a request's is its method and its URL. Where code asks for a route by
its name, that stands in the place of both.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from acdc_mcp.facts.model import HOLE, Kind, Op
from acdc_mcp.frameworks import paths
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.links import Link, LinkKind, doubted
from acdc_mcp.frameworks.reading import VERBS, Node
from acdc_mcp.index.roles import Role
from acdc_mcp.memoized import memoized
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Symbol

ANY = "ANY"
BY_VERB, BY_TITLE = {it: it.upper() for it in VERBS}, {it.title(): it.upper() for it in VERBS}
CLIENT_WORDS = ("client", "request", "requests", "fetch", "httpx", "axios", "mockmvc", "httptest", "get")
_ORIGIN = re.compile(rf"(?:(?:\w+:|{HOLE}:)?//([^/]*)|{HOLE}+)")
_OWN_HOST = re.compile(r"(?:localhost|127\.0\.0\.1|test(?:server)?|(?:www\.)?example\.com)(?::.*)?")
_PATH_WITHOUT_WORDS = re.compile(rb"""/(?:[$%{\d]|(?<=["'`]/)[^\w\s*])""")
_MOST_PREFIXES = 20


def _by_method(used: Link, provided: Iterable[Link]) -> list[Link]:
    method = used.key.partition(" ")[0]
    wanted = (f"{method} ", f"{ANY} ", "GET " if method == "HEAD" else " ")
    return [each for each in provided if method == ANY or each.key.startswith(wanted)]


def _pattern(link: Link) -> str:
    return link.key.partition(" ")[2]


@lru_cache(maxsize=8192)
def _last_word(key: str) -> str:
    """Gives the word that ends a route's path, or "" if it has none. Every request of the route holds it."""
    return "".join(paths.words(key.partition(" ")[2])[-1:])


class _Names(LinkKind):
    def words(self, provided: Link) -> Iterable[str]:
        name = re.split(r"[ :.]", provided.key)[-1]
        return name, f"{name}_path", f"{name}_url"

    def index(self, key: str) -> Hashable:
        return re.split(r"[ .]", key)[-1]

    def choose(self, used: Link, provided: Sequence[Link]) -> list[Link]:
        """Flask's `.index` is in the blueprint of the file that says so."""
        found = [each for each in _by_method(used, provided) if _pattern(each) == _pattern(used)]
        if _pattern(used).startswith("."):
            found = _by_method(used, provided)
            found = [each for each in found if each.file.folder == used.file.folder] or found
        own = [each for each in found if not each.key.startswith(ANY)]
        return super().choose(used, found if used.key.startswith(ANY) else own or found)


class _Routes(LinkKind):
    def files(self, provided: Link) -> Iterable[File]:
        """A client holds the path's last word beside a slash, or else it names a constant that does."""
        project, words = provided.file.project, paths.words(_pattern(provided))
        if not words:
            tests = (it for each in CLIENT_WORDS for it in project.own_holding(each, provided.file.source))
            return [it for it in dict.fromkeys(tests) if _PATH_WITHOUT_WORDS.search(it.text)]
        word = re.escape(words[-1].encode())
        # With the word first, the regex engine can search for it as a literal.
        spelled = re.compile(rb"""%s(?:(?<=[/.\-]%s)\b|(?<=["'`}]%s)[/"'`?])""" % (word, word, word))
        constant = re.compile(rb"""\b(\w++)(?:: ?\w+)? ?[=:] ?f?["'`][^"'`\s]*/%s\b""" % word)
        found = [each for each in project.own_holding(words[-1]) if spelled.search(each.text)]
        lines = {it for each in found if each.has_facts for it in _lines_with(each.text, b"/" + word)}
        names = {it.decode() for each in lines for it in constant.findall(each)}
        return [*found, *(it for each in sorted(names) if not each.islower() for it in project.own_holding(each))]

    def index(self, key: str) -> Hashable:
        return ""

    def choose(self, used: Link, provided: Sequence[Link]) -> list[Link]:
        """What is filled in before a path may be more than a host, so a longer route may be meant as well."""
        provided = [each for each in provided if _last_word(each.key) in used.key]
        if not provided:
            return []
        found = self.exactly(used, provided)
        if found and _address(used)[1] != HOLE:
            return found
        path = _address(used)[0]
        longer = [each for each in provided if not (found and paths.matches(_pattern(each), path))]
        return [*found, *doubted(self._loosely(used, longer))]

    def exactly(self, used: Link, provided: Sequence[Link]) -> list[Link]:
        """Finds the route that the framework itself would pick. A host that may be anyone's leaves a doubt."""
        path, host = _address(used)
        is_own, is_any = not host or bool(_OWN_HOST.fullmatch(host)), used.key.startswith(ANY)

        def is_telling(pattern: str) -> bool:
            """A route without words would match many a request that is only partly known."""
            return bool(paths.words(pattern)) or (is_own and (HOLE not in path or paths.outline(pattern) == path))

        def rank(link: Link) -> tuple[list[int], int, bool]:
            strictness = 0 if HOLE in path else paths.constraints(_pattern(link))
            return paths.breadth(_pattern(link)), -strictness, link.key.startswith(ANY) and not is_any

        fitting = [it for it in provided if paths.matches(_pattern(it), path) and is_telling(_pattern(it))]
        found = super().choose(used, _best(_by_method(used, fitting), rank))
        return found if is_own else doubted(found)

    def _loosely(self, used: Link, provided: Sequence[Link]) -> list[Link]:
        """Allows in turn for a slash or a query at the end, a hole in a word, and a prefix that is not known."""
        path, host = _address(used)
        bare, words = re.sub(rf"(?<!/){HOLE}+$", "", path).removesuffix("/"), set(re.findall(r"\w+", path))
        near = [each for each in _by_method(used, provided) if words & set(paths.words(_pattern(each))[-1:])]
        filled = re.compile("[^/]*".join(map(re.escape, re.split(f"{HOLE}+", path, maxsplit=3))))

        def matches(pattern: str, start: str = "", rest: str = bare) -> bool:
            return paths.matches(pattern, start + rest) or paths.matches(pattern, f"{start}{rest}/")

        def lacks_start(pattern: str) -> bool:
            start = paths.outline(pattern).rstrip("/").rsplit("/", bare.count("/"))[0]
            return host in ("", HOLE) and HOLE not in start and matches(pattern, start)

        def has_more(pattern: str) -> bool:
            rests = (bare[at:] for at, each in enumerate(bare) if each == "/")
            return paths.UNKNOWN_PREFIX in pattern and any(matches(pattern, rest=each) for each in rests)

        for test in (matches, lambda it: filled.fullmatch(paths.outline(it)), lacks_start, has_more):
            if found := [each for each in near if test(_pattern(each))]:
                return _best(found, lambda it: paths.breadth(_pattern(it)))
        return []


def _lines_with(text: bytes, piece: bytes) -> Iterator[bytes]:
    for match in re.finditer(piece + b".*", text):
        yield text[text.rfind(b"\n", 0, match.start()) + 1 : match.end()]


def _best(links: list[Link], rank: Callable[[Link], Any]) -> list[Link]:
    best = min(map(rank, links), default=None)
    return [each for each in links if rank(each) == best]


ROUTE, ROUTE_NAME = _Routes("route", crosses_repositories=True), _Names("route name")


def _address(request: Link) -> tuple[str, str]:
    """Gives a request's path without its query, and its host. Whatever is filled in before the path is a host too."""
    url = re.split("[?#]", _pattern(request))[0]
    origin = _ORIGIN.match(url)
    return "/" + url[origin.end() if origin else 0 :].removeprefix("/"), (origin[1] or HOLE) if origin else ""


class Route(NamedTuple):
    method: str
    path: str
    file: File
    at: int

    @classmethod
    def of(cls, link: Link) -> "Route":
        return cls(link.key.partition(" ")[0], paths.shown(_pattern(link)), link.file, link.at)


class RouteSpelling:
    """Tells the strings that could be a route's URL, or a piece of it. It errs on the side of more, and is quick."""

    def __init__(self, route: Link) -> None:
        pattern = _pattern(route)
        self.word = _last_word(route.key)
        self._segments = _segments(paths.outline(pattern))
        self._place = max((at for at, each in enumerate(self._segments) if self.word in each), default=0)
        self._is_open = paths.matches(pattern, paths.outline(pattern) + "/more/words")

    def fits_whole(self, text: str) -> bool:
        """A hole may stand in the place of any word, as in `/orders/{id}/{action}`."""
        segments = _segments(text)
        return len(segments) == len(self._segments) and all(map(_may_be_equal, segments, self._segments))

    def fits_by_word(self, text: str) -> bool:
        """Whether it has the route's last word, with nothing beside it that the route lacks."""
        if self.word not in text or "/" not in text or " " in text:
            return False
        segments, own, place = _segments(text), self._segments, self._place
        for at in (at for at, each in enumerate(segments) if self.word in re.split(r"\W", each)):
            follows = not (at and place) or _may_be_equal(segments[at - 1], own[place - 1])
            if follows and (self._is_open or len(segments) - at <= len(own) - place):
                return True
        return False


@lru_cache(maxsize=4096)
def _segments(url: str) -> list[str]:
    path = re.sub(r"%[sdv]|\{\w*\}", HOLE, re.split("[?#]", url)[0])
    return path.strip("/").split("/")


def _may_be_equal(one: str, other: str) -> bool:
    return HOLE in one or HOLE in other or one == other


class Entry(NamedTuple):
    """One line of a router's table. It has a handler, or else it mounts the router `child`."""

    router: Hashable
    path: str
    at: int
    method: str = ANY
    handler: Symbol | None = None
    holder: Symbol | None = None
    name: str = ""
    """This is the route's name, or what a mount puts before the names below it."""
    child: Hashable = None


class Routing(Framework):
    """Joins the entries of a source's routers into whole paths. A subclass only reads the entries of one file."""

    registers = (ROUTE, ROUTE_NAME)
    ending = ""
    """This is added to the pattern of every route."""

    def entries(self, file: File) -> Iterable[Entry]:
        raise NotImplementedError

    def root(self, router: Hashable) -> tuple[str, str]:
        """Gives what a router that nothing mounts puts before its paths, and before its names."""
        return "", ""

    def providers(self, source: Name) -> Iterable[File]:
        return (each for each in super().providers(source) if not each.roles & Role.TEST)

    def provides(self, file: File) -> Iterator[Link]:
        for each in self._entries(file):
            if each.child is not None:
                continue
            path = each.path.replace(HOLE, paths.parameter(paths.BUILT, r"\x00"))
            link = Link(ROUTE, "", file, each.at, "", each.handler or file, HOLE not in each.path, holder=each.holder)
            prefixes = self._prefixes(file.source, each.router, ())
            for prefix, space in [it for it in prefixes if HOLE not in it[0] and paths.BUILT not in it[0]] or prefixes:
                pattern = paths.joined(paths.joined("/", prefix), path)
                if self.ending or pattern.endswith(paths.UNKNOWN_PREFIX):
                    pattern = pattern.removesuffix("/") + (self.ending or paths.OPTIONAL_SLASH)
                yield link._replace(key=f"{each.method} {pattern}")
                if each.name:
                    yield link._replace(kind=ROUTE_NAME, key=f"{each.method} {space}{each.name}")

    @memoized
    def _entries(self, file: File) -> list[Entry]:
        return list(self.entries(file))

    @memoized
    def _mounts(self, source: Name) -> dict[Hashable, list[Entry]]:
        found: dict[Hashable, list[Entry]] = {}
        for each in (it for file in self.providers(source) for it in self._entries(file)):
            if each.child not in (None, each.router):
                found.setdefault(each.child, []).append(each)
        return found

    def _prefixes(self, source: Name, router: Hashable, below: tuple[Hashable, ...]) -> list[tuple[str, str]]:
        mounts = [each for each in self._mounts(source).get(router, ()) if each.router not in below]
        if not mounts or len(below) > _MOST_PREFIXES or self.project.budget.is_spent():
            return [self.root(router)]
        found = {
            (paths.joined(prefix, each.path), space + each.name): None
            for each in mounts
            for prefix, space in self._prefixes(source, each.router, (*below, router))
        }
        return list(found)[:_MOST_PREFIXES]

    def method_of(self, class_: Symbol, name: str) -> Symbol | None:
        """Finds a method that a class has or inherits, unless that is a package's."""
        return next((each for each in self.methods(class_, name) if not each.file.source.is_package), None)

    def by_verb(self, entry: Entry) -> list[Entry]:
        """Splits the entry of a class into those of its methods that are named after a verb."""
        if not (class_ := entry.handler) or class_.binding.kind is not Kind.CLASS:
            return [entry]
        methods = {each.upper(): self.method_of(class_, each) for each in VERBS}
        return [entry._replace(method=verb, handler=it, holder=class_) for verb, it in methods.items() if it] or [entry]


def handler_of(node: Node) -> Symbol | None:
    """Finds the own definition that handles a route, inside whatever wraps it: `login_required(Orders.as_view())`."""
    if node.method in ("as_view", "bind"):
        return handler_of(node.receiver)
    if node.is_call:
        inner = (handler_of(each) for each in reversed(node.arguments))
        wrapped = next((it for it in inner if it and it.binding.kind in (Kind.FUNCTION, Kind.CLASS)), None)
        return wrapped or handler_of(node.of)
    if node.op is Op.LIST:
        return handler_of(node.items[-1]) if node.items else None
    found = next((each for each in node.symbols[::-1] if not each.file.source.is_package), None)
    if found and found.binding.kind is Kind.VARIABLE and (value := node.value) != node:
        inner_handler = handler_of(value) if not value.is_call or value.method == "as_view" else None
        return inner_handler if inner_handler and inner_handler.binding.name else found
    return found
