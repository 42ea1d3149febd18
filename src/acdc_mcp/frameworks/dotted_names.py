"""Python's definitions by their dotted names in strings: what `patch` replaces, and what a setting or a task names."""

import re
from collections.abc import Iterator

from acdc_mcp.facts.model import Op, Use
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.links import Link, LinkKind, Resolved
from acdc_mcp.frameworks.reading import Node
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Module, Referents, Values, is_own

DOTTED = Resolved("dotted name")
_DOTTED = re.compile(r"[^\W\d]\w*(?:[.:][^\W\d]\w*)+")
_IMPORTING = ("patch", "setattr", "delattr", "import_string", "send_task", "signature")


class DottedNames(Framework):
    words = ("patch", "monkeypatch", "django", "celery")
    languages = ("python",)
    kinds = (DOTTED,)

    def uses(self, file: File, kind: LinkKind) -> Iterator[Link]:
        for call in self.calls(file, "object", "setattr", "delattr", "spy"):
            member = call.argument(1)
            if call.receiver.name in ("patch", "monkeypatch", "mocker") and member.op is Op.STRING:
                yield from self._link(member, call.argument(0).types, member.name, is_certain=True)
        if not (dotted := set(filter(_DOTTED.fullmatch, file.header.strings))):
            return
        imported = {each.argument(0).number for each in self.calls(file, *_IMPORTING)}
        for number, expr in enumerate(file.facts.exprs):
            if expr.name in dotted and expr.op is Op.STRING:
                top, *path, name = re.split("[.:]", expr.name)
                holders = self.resolvers(file).rules.module(file, top)
                for each in path:
                    holders = self.resolvers(file).names.value(self._find(holders, each, file), Use.READ)
                is_certain = number in imported or bool(re.search(r"settings|celery", file.path))
                yield from self._link(self.node(file, number), holders, name, is_certain=is_certain)

    def _find(self, holders: Values, name: str, file: File) -> Referents:
        types, members = self.resolvers(file).types, self.resolvers(file).members
        return [it for each in types.concrete(holders) for it in members.find(each, name, Use.READ, file)]

    def _link(self, node: Node, holders: Values, name: str, *, is_certain: bool) -> Iterator[Link]:
        """A name that a module only imports uses that import, and the definition behind it."""
        resolver = node.resolver
        if not any(isinstance(each, Module) or is_own(each) for each in resolver.types.concrete(holders)):
            return
        at = max(node.file.text.rfind(name.encode(), node.at, node.expr.end), node.at)
        link = Link(DOTTED, name, node.file, at, name, is_certain=is_certain, use=Use.READ)
        found = resolver.names.follow(self._find(holders, name, node.file), Use.READ)
        yield from (link._replace(target=symbol) for each in found for symbol in each.symbols)
        if is_certain and not found:
            is_allowed = b"create=True" in node.file.text or b"raising=False" in node.file.text
            yield link._replace(is_missing=True, is_certain=not is_allowed)
