"""MyBatis, where the body of a mapper's method is a statement in an XML file."""

import re
from collections.abc import Iterable, Iterator

from acdc_mcp.facts.model import Use
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.links import Link, Linked, LinkKind, Named, Resolved
from acdc_mcp.languages import extensions_of
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Symbol, top_level


class _Statements(LinkKind):
    """A method uses its statement. The key is the mapper's full name and the method's, and `text` is the SQL."""

    def files(self, provided: Link) -> Iterable[File]:
        return _mapper_files(provided.file, provided.key.rpartition(".")[0])


STATEMENT, METHOD = _Statements("statement"), Resolved("mapper's method")
_NAMESPACE = re.compile(rb"""<mapper\s+namespace\s*=\s*["']([\w.]+)""")
_STATEMENT = re.compile(
    rb"""<!--.*?-->|<(select|insert|update|delete)\b[^>]*?\bid\s*=\s*["'](\w+)[^>]*>(.*?)</\1>""", re.DOTALL
)


def _mapper_files(xml: File, namespace: str) -> list[File]:
    package, _, name = namespace.rpartition(".")
    files = (it for each in extensions_of("java", "kotlin") for it in xml.project.ending(name + each))
    return [each for each in files if each.source == xml.source and each.facts.package == package]


class MyBatis(Framework):
    kinds = (STATEMENT, METHOD)

    def holders(self, source: Name) -> Iterable[File]:
        return (each for each in self.holding("mapper", source) if each.name.endswith(".xml"))

    def _statements(self, file: File) -> Iterator[Link]:
        namespace = _NAMESPACE.search(file.text) if file.name.endswith(".xml") else None
        if not namespace:
            return
        for each in _STATEMENT.finditer(file.text):
            if each[1]:
                key = f"{namespace[1].decode()}.{each[2].decode()}"
                yield Link(STATEMENT, key, file, each.start(2), each[3].decode(), Named(file, key))

    def offers(self, target: Linked) -> Iterable[Link]:
        return self._statements(target) if isinstance(target, File) else super().offers(target)

    def can_name(self, symbol: Symbol) -> bool:
        return symbol.file.family == "jvm" and bool(symbol.container)

    def uses(self, file: File, kind: LinkKind) -> Iterator[Link]:
        if kind is METHOD:
            for statement in self._statements(file):
                name = statement.key.rpartition(".")[2]
                link, methods = Link(METHOD, name, file, statement.at, name, use=Use.READ), self._methods(statement)
                yield from (link._replace(target=each) for each in methods)
        elif file.family == "jvm" and b"interface" in file.text:
            for xml in self.holding(file.stem, file.source):
                for statement in self._statements(xml):
                    for each in (it for it in self._methods(statement) if it.file is file):
                        yield Link(STATEMENT, statement.key, file, each.binding.at, each.binding.name, target=xml)

    def _methods(self, statement: Link) -> list[Symbol]:
        namespace, _, name = statement.key.rpartition(".")
        mappers = (it for file in _mapper_files(statement.file, namespace) for it in top_level(file, file.stem))
        return [it for each in mappers for it in self.methods(each, name)]
