"""PHP's namespaces and members."""

from collections.abc import Hashable, Sequence

from acdc_mcp.facts.model import Kind, Use
from acdc_mcp.semantics.arguments import Fault
from acdc_mcp.semantics.namespaces import NamespaceResolver
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import ANYTHING, UNSURE, Foreign, Found, Object, Referent, Symbol, Value


class PhpResolver(NamespaceResolver):
    language = "php"
    prelude_name = "php/prelude.php.stub"
    constructor = "__construct"
    declaration = rb"\b(?:class|interface|trait|enum|function|const)\s+&?%s\b"
    hoists = True

    def look_up(self, file: File, scope: int, name: str, use: Use, at: int) -> Sequence[Referent]:
        if name.startswith("$"):
            return super().look_up(file, scope, name, use, at)
        around = [
            each for each in file.facts.bindings_around(scope) if file.facts.bindings[each].kind is Kind.NAMESPACE
        ]
        body = file.facts.bindings[around[0]].body if around else 0
        namespace = self.namespace_at(file, body)
        found = self.in_scope(file, body, name, Use.IMPORT) or self.in_namespace(namespace, name, file)
        return found or self.in_namespace("", name, file) or self.outside(name)

    def global_name(self, file: File, name: str, use: Use) -> Sequence[Referent]:
        return ANYTHING

    def own_members(self, symbol: Symbol, name: str, use: Use) -> list[Symbol]:
        """A method and a property can share a name."""
        found = super().own_members(symbol, name, use)
        return [each for each in found if (each.binding.kind is Kind.FUNCTION) == (use is Use.CALL)]

    def identity(self, symbol: Symbol) -> Hashable:
        return super().identity(symbol), symbol.binding.kind

    def inherited(self, type_: Object, name: str, use: Use, receiver: Value | None = None) -> list[Referent]:
        """A foreign ancestor may pass a call on to anything, as a facade does. Any other that has it is enough."""
        found = super().inherited(type_, name, use, receiver)
        return [each for each in found if isinstance(each, Found)] or [UNSURE for _ in found[:1]]

    def is_subtype(self, symbol: Symbol, wider: Object | Foreign) -> bool | None:
        """Any foreign ancestor may implement a foreign interface."""
        is_open = isinstance(wider, Foreign) and any(isinstance(it, Foreign) for it in self.lineage(Object(symbol)))
        return is_open or super().is_subtype(symbol, wider)

    def refuses(self, fault: Fault, file: File) -> bool:
        return fault is not Fault.TOO_MANY
