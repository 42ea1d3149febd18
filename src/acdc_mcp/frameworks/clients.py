"""The requests that code makes, with any library or through a wrapper of its own, and the routes that it names."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from acdc_mcp.facts.model import HOLE, NONE, Kind, Op
from acdc_mcp.frameworks import paths
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.http import ANY, BY_VERB, ROUTE, ROUTE_NAME
from acdc_mcp.frameworks.links import Link, LinkKind
from acdc_mcp.frameworks.openapi import operations
from acdc_mcp.frameworks.reading import VERBS, Node
from acdc_mcp.memoized import memoized
from acdc_mcp.semantics.arguments import callee_of
from acdc_mcp.semantics.project import BUILT_IN, File

_URL = re.compile(rf"(?:(?:\w+:|{HOLE}:)?//[^/\s]+|{HOLE}*/)\S*")
_RELATIVE = re.compile(rf"{HOLE}*[a-z][\w{HOLE}-]*/\S*")
_VERB = re.compile(rf"(?i)({'|'.join(VERBS)}|del)(?:For(?:Object|Entity|Location)|Async|Json|Form)?")
_SENDER = re.compile(
    r"(?i)\$?fetch|request|axios|ky|got|ajax|useSWR|useFetch|NewRequest\w*|exchange|uri|goto|visit|multipart|urlopen"
    r"|websocket_connect|inject"
)
_LIKE_A_SENDER = re.compile(
    rf"(?i)(?:^|_|(?-i:(?=[A-Z])))({'|'.join(VERBS[:5])}|fetch|request|api|http|redirects?)(?-i:(?![a-z]))"
)
_CLIENT = re.compile(r"(?i).*(?:client|requests|httpx|axios|agent|api|http)|request|supertest")
_NAMERS = ("reverse", "reverse_lazy", "redirect", "resolve_url", "url_for", "url_path_for")
_DEEPEST_WRAPPER = 3
_PAGES = (".html", ".tmpl", ".gohtml", ".erb", ".j2", ".jinja", ".jinja2", ".ejs", ".hbs")
_ATTRIBUTE = re.compile(
    rb"""\s(?P<name>href|action|formaction|hx-(?:get|post|put|patch|delete)|data-[-\w]*url)=["'](?:"""
    rb"""(?P<path>/(?!/)(?:\{\{[^{}\n]*\}\}|<%=[^%\n]*%>|[^\s"'{<])*+)(?=["'])"""  # "/feed/{{ .ID }}"
    rb"""|\{\{-? *\w+[ (]["'](?P<given>/[^\s"']*)["'](?=[^{}\n]*\}\}["'?#]))"""  # "{{ route "/feed/%d" .ID }}"
)
_FILLED = re.compile(r"\{\{.*?\}\}|<%.*?%>|%[sdv]")
_LONGEST_TAG = 500


class _Request(NamedTuple):
    method: str
    url: str
    argument: Node
    is_certain: bool


class Clients(Framework):
    kinds = (ROUTE, ROUTE_NAME)

    def uses(self, file: File, kind: LinkKind) -> Iterator[Link]:
        if not file.has_facts:
            if kind is ROUTE and file.name.endswith(_PAGES) and not file.roles:
                yield from _links_in_page(file)
            elif kind is ROUTE:
                for verb, path, at, _ in operations(file):
                    yield Link(ROUTE, f"{verb.upper()} {paths.outline(paths.declared(path))}", file, at, verb)
        elif kind is ROUTE:
            for method, url, argument, is_certain in self._requests(file):
                if argument.at != NONE and not _name_in(_made_by(argument)):
                    yield _link(kind, f"{method} {url}", argument, is_certain)
        else:
            helpers = [each for each in file.header.references if each.endswith(("_path", "_url"))]
            for call in filter(_name_in, self.calls(file, *_NAMERS, *helpers)):
                requests, name = self._requests_by_maker(file).get(call, []), _name_in(call)
                yield from (_link(kind, f"{each.method} {name}", each.argument, True) for each in requests)
                if not requests:
                    yield _link(kind, f"{'GET' if call.method == 'redirect' else ANY} {name}", call, True)

    @memoized
    def _requests(self, file: File) -> list[_Request]:
        return self._requests_in(self.node(file), 0, len(file.text), 0)

    @memoized
    def _requests_by_maker(self, file: File) -> dict[Node, list[_Request]]:
        found: dict[Node, list[_Request]] = {}
        for each in self._requests(file):
            found.setdefault(_made_by(each.argument), []).append(each)
        return found

    @memoized
    def _likely_calls(self, file: File) -> list[int]:
        """Finds the calls, decorators aside, that are named as a client's are or that are given a literal path."""
        exprs, found = file.facts.exprs, []
        decorators = {each.of for each in exprs if each.op is Op.DECORATOR}
        for number, call in enumerate(exprs):
            if call.op is Op.CALL and call.args and call.start != NONE and call.of not in decorators:
                name = callee_of(file.facts, call).name
                strings = (exprs[each].name for each in call.args[:3] if exprs[each].op is Op.STRING)
                if _may_send(name) or any(map(_URL.fullmatch, strings)):
                    found.append(number)
        return found

    def _requests_in(self, node: Node, start: int, end: int, depth: int) -> list[_Request]:
        """Finds the requests in a stretch of the node's file. Its parameters stand for what the node's do."""
        calls = (each for each in map(node.beside, self._likely_calls(node.file)) if start <= each.at < end)
        return [it for call in calls if (url := _url_of(call, depth > 0)) for it in self._sent(call, url, depth)]

    def _sent(self, call: Node, argument: Node, depth: int) -> list[_Request]:
        """Reads a project's own wrapper for the request that it makes, and otherwise goes by the call's name."""
        if depth < _DEEPEST_WRAPPER and call.inside.substitution:
            wrapper = call.of.value.symbols[0]
            inner = self._requests_in(call.inside, wrapper.binding.body_at, wrapper.binding.end, depth + 1)
            if found := [it for it in inner if argument.text.strip(f"/{HOLE}") in it.url and it.url != HOLE]:
                return [each._replace(argument=argument) for each in found]
        verb, is_sender = _VERB.fullmatch(call.method), bool(_SENDER.fullmatch(call.method))
        options = [each.option("method", "type") for each in _records(call)]
        said = [each.http_method for each in (*options, *call.arguments[:3], call.receiver.of)]
        method = BY_VERB.get(verb[1].lower(), "DELETE") if verb else next(filter(None, said), "")
        if not (method or is_sender or _LIKE_A_SENDER.search(call.method)):
            return []
        others = (each.value for each in call.arguments if each != argument and each.value.op is not Op.RECORD)
        is_plain = is_sender and not any(options) and not any(others) and call.method not in ("uri", "multipart")
        url = re.sub(r"\{\w*\}", HOLE, argument.text)
        bases = (each.option("baseURL", "base_url", "prefixUrl").text for each in _records(call.receiver.value))
        if "//" not in url and (base := next(filter(None, bases), "")):
            url = f"{base.removesuffix('/')}/{url.removeprefix('/')}"
        is_own = any(not each.file.source.is_package and each.file.source != BUILT_IN for each in call.of.symbols)
        if is_own and url.startswith("/"):  # a wrapper that could not be read may add a prefix
            url = HOLE + url
        is_certain = bool((verb or is_sender) and _URL.fullmatch(url))
        return [_Request(method or ("GET" if is_plain else ANY), url, argument, is_certain)]


def _is_named_to_send(name: str) -> bool:
    return bool(_VERB.fullmatch(name) or _SENDER.fullmatch(name))


@lru_cache(maxsize=4096)
def _may_send(name: str) -> bool:
    return _is_named_to_send(name) or bool(_LIKE_A_SENDER.search(name))


def _records(call: Node) -> list[Node]:
    """Gives what can hold a call's options: the call itself, and the records among its arguments."""
    return [call, *(each.value for each in call.arguments if each.value.op is Op.RECORD)]


def _url_of(call: Node, is_in_wrapper: bool) -> Node | None:
    """Finds the argument that is a URL. The surer it is that the call is a client's, the less it must look like one."""
    is_named = _is_named_to_send(call.method)
    options = filter(None, (each.option("url", "path", "uri") for each in _records(call)))
    values = {each: each.value for each in (*options, *call.arguments[:3])}
    texts = {each: value.text for each, value in values.items()}
    found = [it for it in values if _URL.fullmatch(texts[it]) or (is_named and _name_in(_made_by(values[it])))]
    if not found and is_named and (is_in_wrapper or _is_client(call.receiver)):
        found = [each for each in values if not each.http_method]
    elif not found:
        found = [each for each in values if _RELATIVE.fullmatch(texts[each]) and (is_named or call.inside.substitution)]
    handlers = (it for each in call.arguments[1:][-1:] for it in each.symbols if it.binding.kind is Kind.FUNCTION)
    return found[0] if found and not (is_named and any(handlers)) else None  # with a handler it adds a route, or a mock


def _is_client(receiver: Node) -> bool:
    return bool(_CLIENT.fullmatch(receiver.name) or _CLIENT.fullmatch(receiver.value.method))


def _made_by(url: Node) -> Node:
    """Finds the call that makes a URL, before any query that is added to it."""
    value = url.value
    if value.op is Op.STRING and value.name.startswith(f"{HOLE}?"):
        return value.arguments[0].value
    return value.receiver.value if value.method == "__add__" else value


def _name_in(call: Node) -> str:
    """Gives the name of the route whose URL a call makes."""
    if call.method in _NAMERS:
        name = call.argument(0, "viewname", "endpoint").text
        return name if re.fullmatch(r"[\w:. -]+", name) else ""
    is_helper = call.file.language == "ruby" and call.method.endswith(("_path", "_url"))
    return call.method.rpartition("_")[0] if is_helper else ""


def _link(kind: LinkKind, key: str, place: Node, is_certain: bool) -> Link:
    return Link(kind, key, place.file, place.at, place.written.partition("\n")[0], is_certain=is_certain)


def _links_in_page(file: File) -> Iterator[Link]:
    """Reads the paths in a page's attributes. Each is only possible, since a script or a proxy may take the request."""
    for match in _ATTRIBUTE.finditer(file.text):
        attribute, value = match["name"].decode(), (match["path"] or match["given"]).decode()
        around = file.text[max(match.start() - _LONGEST_TAG, 0) : match.end() + _LONGEST_TAG]
        middle = min(match.start(), _LONGEST_TAG)
        tag = around[:middle].rpartition(b"<")[2] + around[middle:].partition(b">")[0]
        said = re.search(rb"""(?i)method=["']?(\w*)""", tag)
        if attribute.startswith("hx-"):
            method = attribute.removeprefix("hx-")
        elif attribute not in ("href", "action") or (said and b"_method" in file.text):
            method = ""
        else:
            method = said[1].decode().lower() if said else "get"
        host = "//localhost" if match["path"] else ""  # a helper may add a prefix, and a browser adds none
        key = f"{BY_VERB.get(method, ANY)} {host}{_FILLED.sub(HOLE, value)}"
        yield Link(ROUTE, key, file, match.start("path" if match["path"] else "given"), value, is_certain=False)
