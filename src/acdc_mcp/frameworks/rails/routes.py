"""The routes of Rails. Each call in `routes.rb` that takes a block sets the scope of the calls inside it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from acdc_mcp.facts.model import Kind, Op
from acdc_mcp.frameworks import paths
from acdc_mcp.frameworks.http import ANY, Entry, Routing
from acdc_mcp.frameworks.reading import VERBS, Node, plural_of, singular_of
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File, join
from acdc_mcp.semantics.values import symbols_in

_BLOCKS = ("namespace", "scope", "resources", "resource", "member", "collection", "controller")
_ACTIONS = (
    ("index", "GET", "collection", ""),
    ("create", "POST", "collection", ""),
    ("new", "GET", "new", "new"),
    ("edit", "GET", "member", "edit"),
    ("show", "GET", "member", ""),
    ("update", "PATCH", "member", ""),
    ("update", "PUT", "member", ""),
    ("destroy", "DELETE", "member", ""),
)


class _Scope(NamedTuple):
    path: str = ""
    module: str = ""
    name: str = ""
    controller: str = ""
    inner: dict[str, tuple[str, str]] = {}  # noqa: RUF012
    """Inside a resource, it holds the path and the name of its `collection`, its `member` and its `new`."""
    names_first: bool = False
    """Whether a route's own name stands before the scope's, as in `preview_photo`."""


class RailsRoutes(Routing):
    ending = paths.part("", r"(?:\.[^/.]+)?/?")

    def holders(self, source: Name) -> list[File]:
        return [each for each in self.project.ending("config/routes.rb") if each.source == source]

    def providers(self, source: Name) -> list[File]:
        found = self.holders(source)
        drawn = (it for each in found for it in self.project.files_in(source, f"{each.folder}/routes"))
        return [*found, *(each for each in drawn if each.has_facts)]

    def entries(self, file: File) -> Iterator[Entry]:
        around = [(len(file.text), _Scope())]
        for call in sorted(self.calls(file, *_BLOCKS, *VERBS, "match", "root"), key=lambda it: it.at):
            around = [each for each in around if each[0] > call.at]
            scope = around[-1][1]
            if call.receiver and call.receiver.op is not Op.THIS:
                continue
            if call.method not in _BLOCKS:
                yield from self._route(call, _within(scope, call.option("on").text))
                continue
            for name in [each.text for each in call.arguments if each.op is Op.STRING] or [""]:
                inner = _entered(scope, call, name)
                around.append((call.expr.end, inner))
                if call.method.startswith("resource"):
                    yield from self._resource(call, inner)

    def _resource(self, call: Node, scope: _Scope) -> Iterator[Entry]:
        only, without = ([each.text for each in call.option(it).items] for it in ("only", "except"))
        for action, method, on, suffix in _ACTIONS:
            is_wanted = action in only if call.option("only") else action not in without
            if is_wanted and (action != "index" or call.method == "resources"):
                path, name = scope.inner["member" if on == "new" else on]
                path = join(scope.inner["collection"][0] if on == "new" else path, suffix)
                yield self._entry(call, method, path, _name(suffix, name), join(scope.module, scope.controller), action)

    def _route(self, call: Node, scope: _Scope) -> Iterator[Entry]:
        path, to = call.argument(0).text, call.option("to")
        if call.method == "root":
            path, to = "", to or call.argument(0)
        elif not call.arguments and call.expr.args:  # `get "a" => "b#c"`
            first = call.beside(call.expr.args[0])
            path, to = first.name or first.argument(0).text, first.of
        word = path.strip("/") if re.fullmatch(r"[\w/-]+", path) else ""
        controller, _, action = (to.text if to else word.replace("/", "#").replace("-", "_")).rpartition("#")
        if not to:
            controller = call.option("controller").text or scope.controller or controller.replace("#", "/")
            action = call.option("action").text or action
        name = call.option("as").text or ("root" if call.method == "root" else re.sub(r"\W", "_", word))
        name = name and (_name(name, scope.name) if scope.names_first else _name(scope.name, name))
        methods = [each.http_method or ANY for each in call.option("via").items]
        for method in methods or [call.method.upper() if call.method in VERBS else "GET"]:
            owner = join(scope.module, controller or scope.controller)
            yield self._entry(call, method, paths.joined(scope.path, path), name, owner, action)

    def _entry(self, call: Node, method: str, path: str, name: str, controller: str, action: str) -> Entry:
        """An action without a method only renders its template, and so its controller stands for it."""
        home = join(call.file.path.rpartition("config/")[0].rstrip("/"), f"app/controllers/{controller}_controller.rb")
        class_ = None
        if file := self.project.file(call.file.source, home):
            classes = symbols_in(file, Kind.CLASS)
            class_ = next((each for each in classes if each.binding.name.endswith("Controller")), None)
        handler = class_ and (self.method_of(class_, action) or class_)
        return Entry("", paths.declared(path), max(call.at, call.argument(0).at), method, handler, class_, name)


def _name(*words: str) -> str:
    return "_".join(filter(None, words))


def _within(scope: _Scope, on: str) -> _Scope:
    if on not in scope.inner:
        return scope
    return scope._replace(path=scope.inner[on][0], name=scope.inner[on][1], names_first=True)


def _entered(scope: _Scope, call: Node, name: str) -> _Scope:
    def option(key: str, default: str = "") -> str:
        return given.text if (given := call.option(key)) else default

    if call.method in ("member", "collection", "controller"):
        return scope._replace(controller=name) if name else _within(scope, call.method)
    path, own = paths.joined(scope.path, option("path", name)), name if call.method == "namespace" else ""
    module, controller = join(scope.module, option("module", own)), option("controller", scope.controller)
    if not call.method.startswith("resource"):
        return _Scope(path, module, _name(scope.name, option("as", own)), controller, scope.inner)
    many, key = option("as", name), option("param", "id")
    if call.method == "resource":
        controller = option("controller", plural_of(name))
        inner = dict.fromkeys(("collection", "member"), (path, _name(scope.name, many)))
        return _Scope(path, module, _name(scope.name, many), controller, inner, names_first=True)
    one = singular_of(many)
    inner = {"collection": (path, _name(scope.name, many)), "member": (f"{path}/:{key}", _name(scope.name, one))}
    return _Scope(f"{path}/:{one}_{key}", module, _name(scope.name, one), option("controller", name), inner)
