"""What C#, Kotlin, PHP and Ruby share: a declaration has a full name, and any file may hold it.

A namespace is a `Foreign` with that name, so that it needs no list of its files.
"""

from collections.abc import Hashable

from acdc_mcp.facts.model import Binding, Flag, Kind, Use
from acdc_mcp.memoized import memoized
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import LanguageRules
from acdc_mcp.semantics.values import ANYTHING, Foreign, Found, Object, Referents, Symbol, Values, symbols_named


class NamespaceRules(LanguageRules):
    passes_imports_on = False
    language = ""
    declaration = b""
    """The regex that a file matches if it may declare a name, as `Project.declaring` takes it."""

    @memoized
    def declared(self, name: str) -> list[Symbol]:
        """Finds the classes of this name, and whatever else has it outside any class or function."""
        files = self.project.declaring(name, self.declaration, self.language)
        return [each for file in files for each in symbols_named(file, name) if self.has_full_name(each)]

    def has_full_name(self, symbol: Symbol) -> bool:
        is_outermost = symbol.container.binding.kind is Kind.NAMESPACE if symbol.container else not symbol.binding.scope
        return symbol.binding.kind is Kind.CLASS or (is_outermost and symbol.binding.kind is not Kind.IMPORT)

    def namespace_at(self, file: File, scope: int) -> str:
        around = (file.facts.bindings[each] for each in reversed(file.facts.bindings_around(scope)))
        return ".".join(filter(None, [file.facts.package, *(it.name for it in around if it.kind is not Kind.FUNCTION)]))

    def namespace_of(self, symbol: Symbol) -> str:
        return self.namespace_at(symbol.file, symbol.binding.scope)

    def namespaces_around(self, file: File, scope: int) -> list[str]:
        """Lists the namespaces around a scope, the innermost first and the global one last."""
        names = self.namespace_at(file, scope).split(".")
        return list(dict.fromkeys(".".join(names[:count]) for count in range(len(names), -1, -1)))

    def in_namespace(self, namespace: str, name: str, user: File | None = None) -> list[Found]:
        found = [it for it in self.declared(name) if self.namespace_of(it) == namespace]
        files = self.project.nearest(user, (each.file for each in found)) if user else None
        return [Found(each) for each in found if files is None or each.file in files]

    def outside(self, name: str) -> Values:
        """A name that is in no namespace in sight is foreign only if nothing here is called so."""
        return ANYTHING if self.declared(name) or not name[:1].isupper() else (Foreign(name),)

    def module(self, file: File, name: str) -> Values:
        return (Foreign(name, is_module=True),)

    def foreign_member(self, receiver: Foreign, name: str) -> Referents:
        found = self.in_namespace(receiver.name, name) if receiver.level else ()
        is_opaque = not receiver.level or bool(receiver.args)
        return found or [Foreign(f"{receiver.name}.{name}".lstrip("."), is_opaque=is_opaque)]

    def suits(self, binding: Binding, use: Use) -> bool:
        return use not in (Use.TYPE, Use.SUPERTYPE) or binding.kind not in (Kind.VARIABLE, Kind.FUNCTION)

    def exports(self, alias: Symbol) -> bool:
        return alias.binding.kind is Kind.CLASS or super().exports(alias)

    # Classes that are declared in several parts

    @memoized
    def parts_of(self, symbol: Symbol) -> list[Symbol]:
        binding = symbol.binding
        if binding.kind is not Kind.CLASS or not binding.has(Flag.OPEN):
            return [symbol]
        same = (it.symbol for it in self.in_namespace(self.namespace_of(symbol), binding.name))
        count = len(binding.type_parameters)
        found = [it for it in same if it.binding.has(Flag.OPEN) and len(it.binding.type_parameters) == count]
        return found if symbol in found else [symbol]

    def refine_identity(self, symbol: Symbol, identity: Hashable) -> Hashable:
        return self.parts_of(symbol)[0] if symbol.binding.kind is Kind.CLASS else identity

    def value_of(self, symbol: Symbol) -> Values:
        return self.types.as_written(self.parts_of(symbol)[0])

    def own_members(self, symbol: Symbol, name: str, use: Use) -> list[Symbol]:
        return [it for each in self.parts_of(symbol) for it in LanguageRules.own_members(self, each, name, use)]

    def refine_supertypes(self, symbol: Symbol, written: Values) -> Values:
        return tuple(it for each in self.parts_of(symbol) for it in self.members.written_supertypes(each))

    def refine_subtyping(self, symbol: Symbol, wider: Object | Foreign, derives: bool | None) -> bool | None:
        is_part = isinstance(wider, Object) and wider.symbol in self.parts_of(symbol)
        first = Object(self.parts_of(wider.symbol)[0]) if isinstance(wider, Object) else wider
        return is_part or self.members.derives(symbol, first)
