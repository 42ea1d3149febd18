"""Ruby's constants and methods. Any file may add to a class, so a method that is not found is never ruled out."""

from collections.abc import Hashable, Iterable, Iterator

from msgspec.structs import replace

from acdc_mcp.facts.model import UNKNOWN, Binding, Expr, Flag, Kind, Op, Use
from acdc_mcp.languages.ruby.reader import PREPENDED
from acdc_mcp.languages.shared.namespaces import NamespaceRules
from acdc_mcp.semantics.arguments import ArgumentMatch, match_arguments
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import (
    ANYTHING,
    Foreign,
    Found,
    Object,
    Referents,
    Symbol,
    TypeVariable,
    Value,
    Values,
    classes_around,
    declared_in,
)

_MAKERS = ("Class", "Module", "Struct", "Data", "Object", "SimpleDelegator")
"""An object that one of these classes makes can have any method."""


class RubyRules(NamespaceRules):
    language = "ruby"
    constructor = "initialize"
    declaration = rb"\b(?:class|module)\s+(?:\w*::)*NAME|NAME\s*=[^=~>]"
    hoists = True

    def has_full_name(self, symbol: Symbol) -> bool:
        return symbol.binding.kind in (Kind.CLASS, Kind.VARIABLE) and symbol.binding.name[:1].isupper()

    def look_up(self, file: File, scope: int, name: str, use: Use, at: int) -> Referents:
        if not name[:1].isupper():
            found = self.names.in_enclosing_scopes(file, scope, name, use, at)
            kind = Kind.FUNCTION if use is Use.CALL else Kind.VARIABLE
            return [it for it in found if isinstance(it, Found) and it.symbol.binding.kind is kind] or ANYTHING
        *around, _ = self.namespaces_around(file, scope)
        for each in around:
            if constants := self.in_namespace(each, name):
                return constants
        classes = classes_around(file, scope)
        may_inherit = classes and use is not Use.SUPERTYPE and not _starts_a_supertype(classes[0], at)
        members = self.members.inherited(Object(classes[0]), name, use) if may_inherit else []
        return declared_in(members) or self.in_namespace("", name, file) or self.outside(name)

    def outside(self, name: str) -> Values:
        return ANYTHING if name in _MAKERS else super().outside(name)

    def inherited(self, type_: Object, name: str, use: Use, receiver: Value | None) -> Referents:
        """A class has its own methods and those of the modules that it extends. A module may have its functions too."""
        class_, is_constant = type_.symbol, name[:1].isupper()
        if is_constant and (constants := self.in_namespace(self.namespace_at(class_.file, class_.binding.body), name)):
            return constants
        is_static = type_.level > 0 and name != self.constructor and not is_constant
        this = replace(receiver, level=0) if isinstance(receiver, TypeVariable) else Object(class_)
        for each in self.members.classes(type_)[1 if type_.is_super else 0 :]:
            members = self._members_of([each], name, use)
            found = [it for it in members if it.binding.has(Flag.STATIC) == is_static]
            if is_static:
                is_function = each == class_ and class_.binding.has(Flag.INTERFACE)
                found = found or self._members_of(self._extended(each), name, use) or (members if is_function else [])
            else:
                found = self._members_of(self._prepended(each), name, use)[:1] or found
            if found:
                return [Found(it, ((each, (this,)),)) for it in found]
        return ANYTHING

    def _members_of(self, classes: Iterable[Symbol], name: str, use: Use) -> list[Symbol]:
        found = (it for each in classes for it in self.members.own(each, name, use))
        return [each for each in found if use is not Use.WRITE or each.binding.has(Flag.ATTRIBUTE)]

    def _extended(self, class_: Symbol) -> Iterator[Symbol]:
        for part in self.parts_of(class_):
            for module in part.file.facts.scopes[part.binding.body].wildcards:
                yield from (each.symbol for each in self.types.of(part.file, module) if isinstance(each, Object))

    def _prepended(self, class_: Symbol) -> Iterator[Symbol]:
        for each in reversed(self.own_members(class_, PREPENDED, Use.READ)):
            yield from (it.symbol for it in self.types.of(each.file, each.binding.value) if isinstance(it, Object))

    def foreign_member(self, receiver: Foreign, name: str) -> Referents:
        if not name[:1].isupper():
            return [Foreign(f"{receiver.name}.{name}", is_opaque=True)]
        if constants := self.in_namespace(receiver.name, name):
            return constants
        return ANYTHING if self.declared(name) else super().foreign_member(receiver, name)

    def refine_identity(self, symbol: Symbol, identity: Hashable) -> Hashable:
        return identity, symbol.binding.has(Flag.STATIC)

    def overrides(self, member: Symbol, inherited: Symbol) -> bool:
        return member.binding.has(Flag.STATIC) == inherited.binding.has(Flag.STATIC)

    def other_names(self, symbol: Symbol) -> Iterable[tuple[str, str]]:
        name = symbol.binding.name
        return [(name.removesuffix("="), name)] if name.endswith("=") and name[:1].isalpha() else ()

    def could_mean(self, symbol: Symbol, file: File, expr: Expr) -> bool:
        is_writable = symbol.binding.has(Flag.ATTRIBUTE) or symbol.binding.kind is not Kind.FUNCTION
        return is_writable or expr.use is not Use.WRITE

    def match_arguments(self, function: Symbol, parameters: list[Binding], file: File, call: Expr) -> ArgumentMatch:
        """To a method that takes no keywords, they are one hash."""
        plain = [each for each in call.args if file.facts.exprs[each].op is not Op.KEYWORD]
        takes_keywords = any(each.has(Flag.KEYWORD_ONLY | Flag.KEYWORD_REST) for each in parameters)
        is_hash = len(plain) < len(call.args) and not takes_keywords
        return match_arguments(parameters, file.facts, [*plain, UNKNOWN] if is_hash else call.args)


def _starts_a_supertype(class_: Symbol, at: int) -> bool:
    """As `Shop` does in `include Shop::Prices`. The ancestors are not known before that is."""
    exprs = class_.file.facts.exprs
    for number in class_.binding.supertypes:
        while exprs[number].op is Op.MEMBER:
            number = exprs[number].of
        if exprs[number].at == at:
            return True
    return False
