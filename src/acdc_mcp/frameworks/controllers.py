"""Spring and NestJS, where annotations on a controller and on its methods declare the routes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from acdc_mcp.facts.model import HOLE, NONE, Flag, Kind, Use
from acdc_mcp.frameworks import paths
from acdc_mcp.frameworks.http import ANY, BY_TITLE, Entry, Routing
from acdc_mcp.frameworks.openapi import Operation, operations
from acdc_mcp.frameworks.reading import Node
from acdc_mcp.index.roles import Role
from acdc_mcp.memoized import memoized
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Object, Symbol, symbols_in

_CONTEXT_PATH = re.compile(rb"""(?m)^[ \w.]*context-path *[=:] *["']?((?:/[-\w]+)+)""")


class Controllers(Routing):
    markers: ClassVar[tuple[str, ...]]
    """The annotations that make a class a controller."""
    mappings: ClassVar[Mapping[str, str]]
    """The annotations that hold a path, each with its HTTP method."""

    def entries(self, file: File) -> Iterator[Entry]:
        """A method inherits the mapping of one that it overrides."""
        members = self.resolvers(file).members
        for class_ in symbols_in(file, Kind.CLASS):
            if not self.decorators(class_, *self.markers):
                continue
            lineage = self.own_classes(Object(class_))
            outer = next((it for each in lineage for it in self.decorators(each, *self.mappings)), None)
            taken: dict[str, Symbol] = {}
            for owner in lineage:
                for method in members.all_own(owner, Use.CALL):
                    mappings, name = self.decorators(method, *self.mappings), method.binding.name
                    if mappings and taken.setdefault(name, owner) == owner:
                        handler = method if owner == class_ else self.method_of(class_, name)
                        for each in mappings:
                            at = each.at if each.file is file else class_.binding.at
                            entry = Entry("", "", at, handler=handler, holder=class_)
                            yield from self._mapping(entry, outer, each)
            for method in members.all_own(class_, Use.CALL):
                if method.binding.name not in taken:
                    entry = Entry("", "", method.binding.at, handler=method, holder=class_)
                    for verb, path, _, _ in self.specified(method):
                        for prefix in self._paths(outer or self.node(file)):
                            yield entry._replace(path=paths.joined(prefix, paths.declared(path)), method=verb.upper())

    def specified(self, method: Symbol) -> Sequence[Operation]:
        """Gives the operations that a method handles without a mapping in the code."""
        return ()

    def _mapping(self, entry: Entry, outer: Node | None, inner: Node) -> Iterator[Entry]:
        methods = [each.http_method or ANY for each in inner.option("method").items]
        for prefix in self._paths(outer or inner.beside(NONE)):
            for path in self._paths(inner):
                for method in methods or [self.mappings[inner.name.rpartition(".")[2]]]:
                    yield entry._replace(path=paths.joined(prefix, path), method=method)

    def _paths(self, mapping: Node) -> list[str]:
        given = mapping.argument(0, "value", "path")
        found = (given.option("path") or given).items or mapping.arguments
        return [paths.declared(re.sub(r"\$\{[^}]*\}", HOLE, each.text)) for each in found] or [""]


class SpringWeb(Controllers):
    packages = ("org.springframework",)
    languages = ("java", "kotlin")
    words = markers = ("Controller", "RestController")
    mappings = {f"{name}Mapping": method for name, method in BY_TITLE.items()} | {"RequestMapping": ANY}

    def entries(self, file: File) -> Iterator[Entry]:
        """The context path is optional, since a browser sends it and MockMvc does not."""
        start = self._context_path(file.source)
        return (each._replace(path=paths.joined(start, each.path)) for each in super().entries(file))

    @memoized
    def _context_path(self, source: Name) -> str:
        files = (it for it in self.project.own_holding("context", source) if it.name.startswith("application"))
        found = sorted({it.decode() for each in files for it in _CONTEXT_PATH.findall(each.text)})
        return paths.part("", f"(?:{'|'.join(found)})?") if found else ""

    def specified(self, method: Symbol) -> Sequence[Operation]:
        """The interface that a build makes from an OpenAPI file is not here. It names each method for an operation."""
        if not method.binding.has(Flag.OVERRIDE):
            return ()
        return self._operations(method.file.source).get(method.binding.name.lower(), ())

    @memoized
    def _operations(self, source: Name) -> dict[str, list[Operation]]:
        found: dict[str, list[Operation]] = {}
        for file in self.project.own_holding("operationId", source):
            if not file.roles & Role.TEST:
                for each in operations(file):
                    found.setdefault(re.sub("[-_]", "", each.name).lower(), []).append(each)
        return found


class NestJs(Controllers):
    packages = ("@nestjs",)
    words, markers = ("nestjs",), ("Controller",)
    mappings = BY_TITLE | {"All": ANY, "Controller": ANY}
    ending = paths.OPTIONAL_SLASH

    def is_used_by(self, file: File) -> bool:
        return b"@nestjs" in file.text and (b"@Controller" in file.text or b"setGlobalPrefix" in file.text)

    def entries(self, file: File) -> Iterator[Entry]:
        yield from super().entries(file)
        for call in self.calls(file, "setGlobalPrefix"):
            yield Entry("application", call.argument(0).text, call.at, child="")
