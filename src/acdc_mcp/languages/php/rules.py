"""PHP's namespaces and members."""

from collections.abc import Hashable

from acdc_mcp.facts.model import TOP, Kind, Use
from acdc_mcp.languages.shared.namespaces import NamespaceRules
from acdc_mcp.semantics.arguments import Fault
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import UNSURE, Foreign, Object, Referents, Symbol, Value, declared_in, symbols_around


class PhpRules(NamespaceRules):
    language = "php"
    constructor = "__construct"
    declaration = rb"\b(?:class|interface|trait|enum|function|const)\s+&?NAME"
    call_method = "__invoke"
    hoists = True

    def look_up(self, file: File, scope: int, name: str, use: Use, at: int) -> Referents:
        if name.startswith("$"):
            return self.names.in_enclosing_scopes(file, scope, name, use, at)
        around = symbols_around(file, scope, Kind.NAMESPACE)
        body = around[0].binding.body if around else TOP
        namespace = self.namespace_at(file, body)
        found = self.names.in_scope(file, body, name, Use.IMPORT) or self.in_namespace(namespace, name, file)
        return found or self.in_namespace("", name, file) or self.outside(name)

    def own_members(self, symbol: Symbol, name: str, use: Use) -> list[Symbol]:
        """A method and a property can share a name."""
        found = super().own_members(symbol, name, use)
        return [each for each in found if (each.binding.kind is Kind.FUNCTION) == (use is Use.CALL)]

    def refine_identity(self, symbol: Symbol, identity: Hashable) -> Hashable:
        return identity, symbol.binding.kind

    def inherited(self, type_: Object, name: str, use: Use, receiver: Value | None) -> Referents:
        """A foreign ancestor may pass a call on to anything, as a facade does. Any other that has it is enough."""
        found = self.members.in_lineage(type_, name, use, receiver)
        return declared_in(found) or [UNSURE for _ in found[:1]]

    def refine_subtyping(self, symbol: Symbol, wider: Object | Foreign, derives: bool | None) -> bool | None:
        """Any foreign ancestor may implement a foreign interface."""
        if isinstance(wider, Foreign) and any(isinstance(it, Foreign) for it in self.members.lineage(Object(symbol))):
            return True
        return derives

    def refuses(self, fault: Fault, file: File) -> bool:
        return fault is not Fault.TOO_MANY
