"""The closed world of C#, Kotlin and PHP, in which a name that is in no known namespace may be a library's."""

from acdc_mcp.facts.model import Expr, Flag, Kind, Use
from acdc_mcp.semantics.checks import Checks
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Foreign, Module, Object, Symbol, Value


class NamespaceChecks(Checks):
    def lacks_name(self, file: File, expr: Expr) -> Certainty:
        """Inside a class with an ancestor that is not here, a name that is no type may be inherited."""
        around = (file.facts.bindings[each] for each in file.facts.bindings_around(expr.scope))
        may_be_inherited = any(each.supertypes or each.has(Flag.OPEN) for each in around)
        is_type = expr.use in (Use.TYPE, Use.SUPERTYPE)
        return Certainty.HINT if file.facts.unread or (may_be_inherited and not is_type) else Certainty.REGRESSION

    def lacks_member(self, receiver: Value, file: File, expr: Expr) -> Certainty:
        """A library's extension may be for any type."""
        if isinstance(receiver, Module) or (isinstance(receiver, Foreign) and receiver.level):
            return Certainty.REGRESSION
        certainty = super().lacks_member(receiver, file, expr) & Certainty.LIKELY
        is_lent = certainty is Certainty.LIKELY and self.is_named_elsewhere(expr.name, file)
        return Certainty.REGRESSION if is_lent else certainty

    def is_closed(self, type_: Object) -> Certainty:
        """A generator may write another part of a partial class, and a syntax error may cut a class short."""
        is_partial = any(each.binding.has(Flag.OPEN) or each.file.facts.unread for each in self.members.classes(type_))
        return Certainty.HINT if is_partial else super().is_closed(type_)

    def runs(self, function: Symbol, file: File, call: Expr) -> Certainty:
        """An ancestor that is not here may have other overloads."""
        owner = function.container if self.rules.has_overloads and not self.members.is_constructor(function) else None
        lineage = self.members.lineage(Object(owner)) if owner and owner.binding.kind is Kind.CLASS else ()
        return Certainty.CERTAIN if all(isinstance(each, Object) for each in lineage) else Certainty.REGRESSION

    def can_override(self, method: Symbol, inherited: Symbol) -> bool:
        """Types are not followed closely enough to tell overloads of one length apart."""
        is_as_long = len(method.binding.parameters) == len(inherited.binding.parameters)
        return is_as_long or super().can_override(method, inherited)
