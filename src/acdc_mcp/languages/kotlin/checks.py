"""What the Kotlin compiler refuses."""

from acdc_mcp.facts.model import TOP, Expr, Flag, Use
from acdc_mcp.languages.java.rules import OBJECT_MEMBERS
from acdc_mcp.languages.shared.namespace_checks import NamespaceChecks
from acdc_mcp.semantics.checks import header
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Found, Object, Referents, Symbol, Value, symbols_named

_OF_ANY = "also apply copy entries javaClass let name ordinal run takeIf takeUnless to use valueOf values"


class KotlinChecks(NamespaceChecks):
    universal_members = (*_OF_ANY.split(), *OBJECT_MEMBERS)

    def lacks_member(self, receiver: Value, file: File, expr: Expr) -> Certainty:
        """An extension may stand in for a member, and the ways to bring one into sight are not all followed."""
        if not isinstance(receiver, Object):
            return super().lacks_member(receiver, file, expr)
        if expr.name in file.facts.scopes[TOP].names or self._has_getter(receiver, expr.name):
            return Certainty.UNKNOWN
        certainty = super().lacks_member(receiver, file, expr)
        is_extension = certainty and any(each.binding.has(Flag.EXTENSION) for each in self.declarations(expr.name))
        return certainty & Certainty.HINT if is_extension else certainty

    def can_see(self, file: File, expr: Expr, symbol: Symbol) -> bool:
        owner = symbol.container
        return super().can_see(file, expr, symbol) or bool(owner and self._has_getter(Object(owner), expr.name))

    def _has_getter(self, type_: Object, name: str) -> bool:
        """Java's `getTotal()` is read as `total`, and its `isOpen()` as `isOpen`."""
        getter = name if name.startswith("is") else f"get{name}"
        classes = (each for each in self.members.classes(type_) if each.file.language == "java")
        named = ((each, it) for each in classes for it in self.members.names(each) if it.lower() == getter.lower())
        return any(self.members.own(each, it, Use.CALL) for each, it in named)

    def overridden(self, method: Symbol, class_: Symbol) -> Referents:
        """An extension that a class declares is no member to call on it, but a subclass may override it."""
        above = self.members.classes(Object(class_))[1:] if method.binding.has(Flag.EXTENSION) else []
        named = (it for each in above for it in symbols_named(each.file, method.binding.name) if it.container == each)
        return [*map(Found, named)] or super().overridden(method, class_)

    def must_be_complete(self, class_: Symbol) -> Certainty:
        """`by` hands an interface's members to another object, and a sealed class is abstract."""
        headers = [*map(header, self.members.classes(Object(class_)))]
        is_excused = any(b" by " in each for each in headers) or b"sealed " in headers[0]
        return Certainty.UNKNOWN if is_excused else super().must_be_complete(class_)

    def runs(self, function: Symbol, file: File, call: Expr) -> Certainty:
        """A function type may take its receiver as an argument, and a companion's `invoke` is called as its class."""
        owner = function.container if self.members.is_constructor(function) else None
        if owner and self.members.own(owner, self.rules.call_method, Use.CALL):
            return Certainty.UNKNOWN
        return super().runs(function, file, call) if function.binding.name else Certainty.HINT
