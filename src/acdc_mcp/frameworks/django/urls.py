"""Django's URL patterns, and the routers of its REST framework."""

import re
from collections.abc import Hashable, Iterable, Iterator

from acdc_mcp.facts.model import HOLE, TOP, Kind, Op, Use
from acdc_mcp.frameworks import paths
from acdc_mcp.frameworks.http import ANY, Entry, Routing, handler_of
from acdc_mcp.frameworks.reading import Node
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Module, Object, Symbol, declared_in, symbols_in, top_level

_STATEMENT = re.compile(rb"(?m)^[ \t]*(\w+)(?: \+?= |: [^=\n]+= |\.(?:append|extend|insert)\()")
_ACTIONS = {
    "list": ("GET", False, "ListModelMixin|ModelViewSet"),
    "create": ("POST", False, "CreateModelMixin|^ModelViewSet"),
    "retrieve": ("GET", True, "RetrieveModelMixin|ModelViewSet"),
    "update": ("PUT", True, "UpdateModelMixin|^ModelViewSet"),
    "partial_update": ("PATCH", True, "UpdateModelMixin|^ModelViewSet"),
    "destroy": ("DELETE", True, "DestroyModelMixin|^ModelViewSet"),
}
"""Each action of a view set has its method, whether it is about one object, and the bases that supply it."""
_LIST = re.compile("patterns|urls")
_PLAIN_BASES = re.compile(r"View|APIView|object|Generic|.*Mixin")


class DjangoUrls(Routing):
    """A router is one assignment of a variable, or else the call that holds a list of patterns."""

    packages = ("django.urls", "django.conf.urls", "rest_framework.routers", "rest_framework_nested")
    words, languages = ("urlpatterns", "urls", "routers"), ("python",)

    def is_used_by(self, file: File) -> bool:
        starts = (rb"path\((?:(?<!\w.{5})|(?<=\bre_.{5}))", rb"\.register\(")  # a literal start is quickly found
        is_spelled = any(re.search(each + rb"\s*r?['\"]", file.text) for each in starts)
        return b"urlpatterns" in file.text or (is_spelled and super().is_used_by(file))

    def entries(self, file: File) -> Iterator[Entry]:
        calls = [each for each in self.calls(file, "path", "re_path", "url") if any(map(self.owns, each.imported_as))]
        variables = symbols_in(file, Kind.VARIABLE)
        statements: list[tuple[int, Symbol]] = []
        for match in _STATEMENT.finditer(file.text):
            assigned = [it for it in variables if it.binding.name == match[1].decode() and it.binding.at < match.end()]
            statements += [(match.start(), each) for each in assigned[-1:]]

        def router_at(at: int) -> Node | Symbol | None:
            around = [each for each in calls if each.at < at < each.expr.end]
            before = [variable for start, variable in statements if start <= at]
            return max(around, key=lambda it: it.at) if around else before[-1] if before else None

        for call in calls:
            text, view = call.argument(0, "route", "regex").text, call.argument(1, "view")
            pattern = paths.declared(text) if call.method == "path" else paths.from_regex(text)
            entry = Entry(router_at(call.at), pattern, call.at, name=call.argument(3, "name").text)
            if view.method == "include" or view.name == "urls" or view.op is Op.LIST:
                yield from self._included(entry, call, view)
            else:
                is_open = call.method != "path" and not text.endswith(("$", r"\Z"))
                yield from self._views(entry._replace(path=pattern + (paths.part("", ".*") if is_open else "")), view)
        own = {each.binding.name for each in variables}
        lists = (it for name, it in file.header.references.items() if name in own or _LIST.search(name))
        for node in (self.node(file, it) for each in lists for it in each):
            router = router_at(node.at)
            if isinstance(router, Symbol) and _LIST.search(router.binding.name):  # as in `urlpatterns += router.urls`
                yield from (Entry(router, "", node.at, child=each) for each in self._routers(node))
        for call in self.calls(file, "register"):
            yield from self._view_set(call)

    def root(self, router: Hashable) -> tuple[str, str]:
        """Any list but `urlpatterns` is included somewhere, also where that was not found."""
        return HOLE if isinstance(router, Symbol) and router.binding.name != "urlpatterns" else "", ""

    def _routers(self, node: Node) -> list[Hashable]:
        found = (node.of.symbols or node.symbols) if node.name == "urls" else node.symbols
        return [each for each in found if each.binding.kind is Kind.VARIABLE]

    def _included(self, entry: Entry, call: Node, include: Node) -> Iterator[Entry]:
        given, space = include.argument(0, "arg") if include.is_call else include, include.argument(1, "namespace").text
        if len(given.items) == 2 and given.items[1].op is Op.STRING:
            given, space = given.items[0], space if include.is_call and space else given.items[1].text
        resolver, children, modules = given.resolver, [call, *self._routers(given)], given.types
        if given.value.op is Op.STRING:
            modules = resolver.rules.module(given.file, given.text)
        elif given.is_call:
            yield entry._replace(path=entry.path + HOLE, name="")
        for file in (it for each in modules if isinstance(each, Module) for it in each.files):
            lists = resolver.names.in_scope(file, TOP, "urlpatterns", Use.READ)
            children += (each.symbol for each in declared_in(resolver.names.ends(lists, Use.READ)))
            for app_name in top_level(file, "app_name"):
                space = space or self.initializer(app_name).text
        yield from (entry._replace(child=each, name=f"{space}:" if space else "") for each in children)

    def _views(self, entry: Entry, view: Node) -> Iterable[Entry]:
        entry = entry._replace(handler=(class_ := handler_of(view)))
        if not class_ or class_.binding.kind is not Kind.CLASS:
            return [entry]
        actions = view.value.argument(0)
        if view.value.method == "as_view" and (fields := actions.file.facts.fields(actions.expr)):
            return [self._action(entry, class_, it.upper(), actions.option(it).text) for it in fields]
        is_plain = all(map(_PLAIN_BASES.fullmatch, self._bases(class_)))
        return dict.fromkeys([*self.by_verb(entry), *(() if is_plain else [entry])])

    def _action(self, entry: Entry, class_: Symbol, method: str, name: str) -> Entry:
        return entry._replace(method=method, handler=self.method_of(class_, name) or class_, holder=class_)

    def _bases(self, class_: Symbol) -> list[str]:
        """Names the bases that the class and its own ancestors take from packages."""
        own = self.own_classes(Object(class_))
        written = {each.file.facts.exprs[it].name for each in own for it in each.binding.supertypes}
        return sorted(written - {each.binding.name for each in own})

    def _view_set(self, call: Node) -> Iterator[Entry]:
        class_, made = handler_of(call.argument(1, "viewset")), call.receiver.value
        if not (class_ and made.method.endswith("Router") and (routers := self._routers(call.receiver))):
            return

        def setting(name: str) -> Node:
            return self.initializer(it) if (it := self.method_of(class_, name)) else call.beside(0)

        slash = "" if re.search(r"trailing_slash\s*=\s*False", made.written) else "/"
        name = call.argument(2, "basename", "base_name").text or setting("queryset").written.partition(".")[0].lower()
        key = setting("lookup_url_kwarg").text or setting("lookup_field").text or "pk"
        prefix = paths.from_regex(call.argument(0, "prefix").text)
        one = paths.parameter(f"<{key}>", setting("lookup_value_regex").text or "[^/.]+")

        def entry(is_detail: bool, path: str, suffix: str) -> Entry:
            path = "/".join(filter(None, (prefix, one if is_detail else "", path)))
            return Entry(routers[0], path + slash if path else "", call.at, name=f"{name}-{suffix}")

        bases, members = self._bases(class_), self.resolvers(class_.file).members
        for action, (method, is_detail, supplier) in _ACTIONS.items():
            if self.method_of(class_, action) or any(re.search(supplier, each) for each in bases):
                yield self._action(entry(is_detail, "", "detail" if is_detail else "list"), class_, method, action)
        for owner in self.own_classes(Object(class_)):
            for member in members.all_own(owner, Use.READ):
                for each in self.decorators(member, "action"):
                    action, is_detail = member.binding.name, bool(re.search(r"detail\s*=\s*True", each.written))
                    path = paths.from_regex(each.option("url_path").text or action)
                    found = entry(is_detail, path, each.option("url_name").text or action.replace("_", "-"))
                    methods = [it.http_method or ANY for it in each.argument(0, "methods").items] or ["GET"]
                    yield from (self._action(found, class_, it, action) for it in methods)
