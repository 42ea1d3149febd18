"""The frameworks in which a program makes routers, and calls their methods to add routes and to mount other routers."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import ClassVar

from msgspec.structs import replace

from acdc_mcp.facts.model import HOLE, BindingId, Flag, Kind, Op
from acdc_mcp.frameworks import paths
from acdc_mcp.frameworks.http import ANY, BY_TITLE, BY_VERB, Entry, Routing, handler_of
from acdc_mcp.frameworks.reading import Node
from acdc_mcp.index.roles import Role
from acdc_mcp.memoized import memoized
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Symbol

_DEEPEST = 24
_Place = tuple[Hashable, str]
"""A router, and the prefix within it for which an expression stands."""


class Routers(Routing):
    makers: ClassVar[tuple[str, ...]]
    """The last names of the functions that make a router."""
    adders: ClassVar[Mapping[str, str]]
    """The methods that add a route, each with its HTTP method."""
    mounters: ClassVar[tuple[str, ...]]
    groupers: ClassVar[tuple[str, ...]] = ()
    """The methods that give the same router below a prefix, as their result or to a function."""
    spelling: ClassVar[str]
    """A regex that a file must match to be read, in which `ADDER` and `MOUNTER` stand for the names above."""
    default_router: ClassVar[str | None] = None
    """The package whose own functions add routes."""
    usual_names: ClassVar[str]
    """A regex for the name or the type of a variable that is taken for a router, where its value cannot be found."""

    @memoized
    def providers(self, source: Name) -> list[File]:
        """A router is often imported from a file of the project, so the framework need not be."""
        if not any(map(self.is_used_by, self._outside_tests(source, *self.words))):
            return []
        spelling = self.spelling.replace("ADDER", "|".join(self.adders)).replace("MOUNTER", "|".join(self.mounters))
        files = self._outside_tests(source, *self.adders, *self.mounters)
        return sorted((each for each in files if re.search(spelling.encode(), each.text)), key=lambda it: it.path)

    def _outside_tests(self, source: Name, *words: str) -> list[File]:
        files = dict.fromkeys(it for each in words for it in self.holding(each, source))
        return [each for each in files if not each.roles & Role.TEST]

    def entries(self, file: File) -> Iterator[Entry]:
        for written in self.calls(file, *self.adders, *self.mounters):
            if not written.expr.args:
                continue
            for call in written.unrolled():
                for router, prefix in self.places(call.receiver):
                    mounted = list(self.mounts(call)) if call.method in self.mounters else []
                    added = self.routes(call) if call.method in self.adders else ()
                    for each in mounted or added:
                        yield each._replace(router=router, path=paths.joined(prefix, each.path))

    def routes(self, call: Node) -> Iterable[Entry]:
        """Reads a call of one of the `adders`. The entry's router is filled in afterwards."""
        raise NotImplementedError

    def mounts(self, call: Node) -> Iterable[Entry]:
        """Reads a call of one of the `mounters`. The entry's router is filled in afterwards."""
        raise NotImplementedError

    def root(self, router: Hashable) -> tuple[str, str]:
        """A router that is made to be mounted stands below some prefix, also where its mount was not found."""
        prefix, space = self.own_prefixes(router) if isinstance(router, Node) else ("", "")
        is_part = isinstance(router, Node) and router.method in ("Router", "APIRouter", "Blueprint")
        return paths.joined(HOLE, prefix) if is_part else prefix, space

    def own_prefixes(self, router: Node) -> tuple[str, str]:
        """Gives what the call that makes a router puts before its paths, and before its names."""
        return "", ""

    def made(self, *nodes: Node) -> list[Node]:
        """Finds the calls that made the routers which these expressions can be."""
        return list(dict.fromkeys(it for each in nodes for it, _ in self.places(each) if isinstance(it, Node)))

    def places(self, node: Node, depth: int = 0) -> list[_Place]:
        """Finds the routers that an expression can be. One is known by the call that made it, or by its variable."""
        return list(dict.fromkeys(self._places(node, depth + 1))) if node and depth < _DEEPEST else []

    @memoized
    def _places(self, node: Node, depth: int) -> list[_Place]:
        if node.op in (Op.PART, Op.AWAIT, Op.NARROWED, Op.EITHER):
            return [it for each in (node.of, *node.arguments) for it in self.places(each, depth)]
        if not node.is_call:
            if node.substitution and node.value != node:
                return self.places(node.value, depth)
            if self.default_router in node.imported_as:
                return [(self.default_router, "")]
            return [it for each in node.symbols for it in self._of_variable(each, depth)]
        if self._makes_router(node):
            return [(replace(node, substitution=()), "")]
        is_chained = node.method in (*self.groupers, *self.adders, *self.mounters)
        if is_chained and (found := self.places(node.receiver, depth)):
            has_path = node.method in self.groupers and node.argument(0).op is not Op.DEFINED
            prefix = paths.declared(node.argument(0).text) if has_path and node.method not in ("With", "Use") else ""
            return [(router, paths.joined(outer, prefix)) for router, outer in found]
        returned = [
            each for each in self.places(replace(node.inside, substitution=()), depth) if isinstance(each[0], Node)
        ]
        return returned or [it for each in node.arguments for it in self.places(each, depth)]

    def _makes_router(self, call: Node) -> bool:
        names = [re.split(r"[./]", each)[-1] for each in call.imported_as if self.owns(each)]
        names += (it.file.facts.exprs[each].name for it in call.of.symbols for each in it.binding.supertypes)
        return any(each in self.makers for each in names)

    def _of_variable(self, variable: Symbol, depth: int) -> list[_Place]:
        if variable.binding.kind is not Kind.VARIABLE or variable.file.source.is_package:
            return []
        if value := self.initializer(variable):
            return self.places(value, depth)
        type_ = value.beside(variable.binding.type)
        is_typed = any(map(self.owns, type_.imported_as))
        if (type_ and not is_typed) or not re.fullmatch(self.usual_names, type_.name or variable.binding.name):
            return []
        return [it for each in self._passed(variable) for it in self.places(each, depth)] or [(variable, "")]

    def _passed(self, parameter: Symbol) -> Iterator[Node]:
        """Finds what callers give a parameter, also through an interface. A group's function gets the group."""
        function = parameter.container
        if not function or parameter.number not in function.binding.parameters:
            return
        name, position = function.binding.name, function.binding.parameters.index(BindingId(parameter.number))

        def is_meant(node: Node) -> bool:
            is_abstract = all(each.binding.has(Flag.ABSTRACT) for each in node.symbols)
            return function in node.symbols or bool(name and node.name == name and is_abstract)

        callers = self._outside_tests(function.file.source, name) if name else [function.file]
        for file in callers:
            for call in self.calls(file, name, *self.groupers):
                if is_meant(call.of):
                    yield call.argument(position, parameter.binding.name)
                elif call.method in self.groupers and any(map(is_meant, call.arguments)):
                    yield call


class _Decorating(Routers):
    """Flask and FastAPI, where the call that adds a route is usually its handler's decorator."""

    languages = ("python",)
    adders = BY_VERB | dict.fromkeys(("route", "api_route", "websocket", "add_url_rule", "add_api_route"), "GET")
    spelling = r"@[\w.]+\.(?:ADDER)\(|\.(?:add_url_rule|add_api_route|MOUNTER)\("
    usual_names = r"app|router|bp|blueprint|Flask|Blueprint|FastAPI|APIRouter"

    def routes(self, call: Node) -> Iterator[Entry]:
        is_rule = call.method == "add_url_rule"
        given = call.argument(2, "view_func") if is_rule else call.argument(1, "endpoint")
        handler = handler_of(given) if call.method.startswith("add_") else call.decorated
        if not (handler or call.method.startswith("add_")):
            return
        named = call.argument(1, "endpoint") if is_rule else call.option("name", "endpoint")
        name = (named or given.argument(0)).text.strip(HOLE) or (handler.binding.name if handler else "")
        path = call.argument(0, "rule", "path")
        methods = [each.http_method or ANY for each in call.option("methods").items]
        entry = Entry(None, paths.declared(path.text), max(path.at, call.at), ANY, handler, name=name)
        for each in self.by_verb(entry):
            if not each.holder:
                yield from (each._replace(method=it) for it in methods or [self.adders[call.method]])
            elif each.method in methods or not methods:
                yield each


class Flask(_Decorating):
    packages = words = ("flask", "quart")
    makers, mounters = ("Flask", "Quart", "Blueprint"), ("register_blueprint",)

    def own_prefixes(self, router: Node) -> tuple[str, str]:
        if router.method in ("Flask", "Quart"):
            return "", ""
        return paths.declared(router.option("url_prefix").text), f"{router.argument(0, 'name').text}."

    def mounts(self, call: Node) -> Iterable[Entry]:
        given, name = call.option("url_prefix"), call.option("name").text
        for child in self.made(call.argument(0, "blueprint")):
            prefix, space = self.own_prefixes(child)
            prefix = paths.declared(given.text) if given else prefix
            yield Entry(None, prefix, call.at, name=f"{name}." if name else space, child=child)


class FastApi(_Decorating):
    packages = words = ("fastapi", "starlette")
    makers, mounters = ("FastAPI", "APIRouter", "Starlette"), ("include_router", "mount")

    def own_prefixes(self, router: Node) -> tuple[str, str]:
        return paths.declared(router.option("prefix").text), ""

    def mounts(self, call: Node) -> Iterable[Entry]:
        is_app = call.method == "mount"
        prefix = call.argument(0, "path") if is_app else call.option("prefix")
        for child in self.made(call.argument(int(is_app), "router", "app")):
            path = paths.joined(paths.declared(prefix.text), self.own_prefixes(child)[0])
            yield Entry(None, path, call.at, child=child)


class Express(Routers):
    packages = words = ("express",)
    languages = ("javascript", "typescript")
    makers, mounters, groupers = ("express", "Router"), ("use",), ("route",)
    adders = BY_VERB | {"all": ANY}
    spelling = r"""\.(?:MOUNTER|route)\(|\.(?:ADDER)\(\s*(?:["'`][/*$"']|[\w.]+ ?[+,]|\[)"""
    usual_names = r"app|\w*[rR]outer|Express|Application"
    ending = paths.OPTIONAL_SLASH

    def routes(self, call: Node) -> Iterator[Entry]:
        start, first = call.receiver, call.argument(0)
        while start.method in self.adders:
            start = start.receiver
        entry = Entry(None, "", call.of.at, self.adders[call.method], handler_of(call.argument(-1)))
        if start.value.method == "route":
            yield entry
        elif call.arguments[1:]:
            yield from (entry._replace(path=paths.declared(it.text), at=max(first.at, call.at)) for it in first.items)

    def mounts(self, call: Node) -> Iterator[Entry]:
        first = call.argument(0)
        prefixes = [each.text for each in first.items]
        if prefixes[:1] in ([], [HOLE]) and not re.search(r"(?i)prefix|path|url|base", first.name):
            prefixes = [""]  # it is a router, or middleware
        for prefix in prefixes:
            yield from (Entry(None, paths.declared(prefix), call.at, child=it) for it in self.made(*call.arguments))


class GoRouters(Routers):
    """net/http, chi, gin, echo and gorilla's mux. One program may mount each in another, so they share a table."""

    default_router = "net/http"
    packages = ("net/http", *(f"github.com/{it}" for it in ("go-chi", "gin-gonic/gin", "labstack/echo", "gorilla/mux")))
    words, languages = ("HandleFunc", "NewServeMux", "chi", "gin", "echo"), ("go",)
    makers, mounters = ("NewServeMux", "NewRouter", "NewMux", "New", "Default"), ("Mount", "Handle")
    groupers = ("Group", "Route", "With", "Use", "PathPrefix", "Subrouter")
    adders = BY_TITLE | {each: each for each in BY_VERB.values()}
    adders |= dict.fromkeys(("Any", "Handle", "HandleFunc", "Method", "MethodFunc", "Add", "Match"), ANY)
    spelling = (
        r"""\.(?:MOUNTER|HandleFunc)\(|\.(?:ADDER)\(\s*(?:["`][/*"]|"[A-Z]+", "/|http\.Method)|\.(?:GET|POST|Match)\("""
    )
    usual_names = r"ServeMux|I?Router|IRoutes|Mux|Engine|RouterGroup|Echo|Group"

    def mounts(self, call: Node) -> Iterator[Entry]:
        """chi takes the prefix off a mounted router's requests. net/http does so only through `StripPrefix`."""
        wrapper = call.argument(-1).value
        for _ in range(_DEEPEST):
            if wrapper.is_call and wrapper.method != "StripPrefix":
                wrapper = wrapper.argument(-1).value
        prefix = (call if call.method == "Mount" else wrapper).argument(0).text
        return (Entry(None, paths.declared(prefix), call.at, child=each) for each in self.made(call.argument(-1)))

    def routes(self, call: Node) -> Iterator[Entry]:
        arguments, methods, imports = call.arguments, [self.adders[call.method]], " ".join(call.file.header.imports)
        if len(arguments) > 2 and methods == [ANY] and any(each.http_method for each in arguments[0].items):
            methods, arguments = [each.http_method or ANY for each in arguments[0].items], arguments[1:]
        if len(arguments) < 2:
            return
        method, _, path = arguments[0].text.rpartition(" ")
        pattern = paths.declared(path.removesuffix("{$}"))
        if path == "/" and "go-chi" in imports:  # a mounted router answers with and without the slash
            pattern = paths.OPTIONAL_SLASH
        elif call.method.startswith("Handle") and path.endswith("/") and not re.search("go-chi|/mux|gin-", imports):
            pattern += paths.parameter("*", paths.REST)
        limits = (each for each in self.calls(call.file, "Methods") if each.at == call.at)
        methods = [it.http_method or ANY for each in limits for it in each.arguments] or methods
        handler = handler_of(arguments[1 if "labstack/echo" in imports else -1])
        if method.isalpha():
            methods = [method]
        yield from (Entry(None, pattern, arguments[0].at, each, handler) for each in methods)
