"""Spring and NestJS, where annotations on a controller and on its methods declare the routes."""

import re
from collections.abc import Iterator, Mapping
from typing import ClassVar

from acdc_mcp.facts.model import HOLE, NONE, Kind, Use
from acdc_mcp.frameworks import paths
from acdc_mcp.frameworks.http import ANY, BY_TITLE, Entry, Routing
from acdc_mcp.frameworks.reading import Node
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Object, Symbol, symbols_in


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
