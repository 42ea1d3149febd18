"""Kotlin's names and receivers. Java's resolver finds the classes of both languages."""

from functools import cached_property

from acdc_mcp.facts.model import NONE, TOP, UNKNOWN, Binding, Expr, Flag, Kind, Op, Use
from acdc_mcp.languages.java.rules import JavaRules
from acdc_mcp.languages.kotlin.reader import COMPANION
from acdc_mcp.languages.shared.extensions import ExtensionRules
from acdc_mcp.semantics.arguments import ArgumentMatch, callee_of, match_arguments
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.rules import Rules
from acdc_mcp.semantics.values import (
    ANYTHING,
    Foreign,
    Found,
    Function,
    Module,
    Object,
    Referents,
    Symbol,
    Value,
    Values,
    declared_in,
    substituted,
    symbols_named,
    top_level,
    union,
)


class KotlinRules(ExtensionRules):
    language = "kotlin"
    call_method = "invoke"
    declaration = rb"\b(?:class|interface|object|typealias|fun|val|var)\b[^\n=({]*?NAME"
    final_types = ("String", "Int", "Boolean", "Long", "Double", "Char")

    @cached_property
    def _java(self) -> Rules:
        return self.resolvers.with_rules(JavaRules).rules

    def has_full_name(self, symbol: Symbol) -> bool:
        return symbol.binding.scope == TOP and symbol.binding.kind is not Kind.IMPORT

    def module(self, file: File, name: str) -> Values:
        return self._java.module(file, name)

    def module_member(self, module: Module, name: str, use: Use) -> Referents:
        user = module.files[0]
        found = self.in_namespace(module.name, name, user)
        found = [it for it in found if it.symbol.file == user or not it.symbol.binding.has(Flag.PRIVATE)]
        if use is Use.CALL and name[:1].isupper():  # a function may be named as a class is
            return found or self._java.module_member(module, name, Use.TYPE)
        if suited := [it for it in found if self.suits(it.symbol.binding, use)]:
            return suited
        if not name[:1].isupper() and self._is_imported_by_name(user, module.name, name):
            return ANYTHING
        return self._java.module_member(module, name, use)

    def _is_imported_by_name(self, file: File, package: str, name: str) -> bool:
        """Whether an import ends with this name, which is then a function or a property, and no package."""
        values = (each.value for each in file.facts.bindings if each.kind is Kind.IMPORT)
        named = (each for each in values if file.facts.exprs[each].name == name)
        return any(f"{package}.{name}" in self.names.imported_as(file, each) for each in named)

    def _in_sight(self, file: File, name: str, use: Use) -> list[Found]:
        """Finds a name in the file's own package, or else in one that it imports with `*`."""
        imported = (self.types.of(file, each) for each in file.facts.scopes[TOP].wildcards)
        for sources in ((Module(file.facts.package, (file,)),), *imported):
            if found := declared_in(it for each in sources for it in self.members.on_receiver(each, name, use, file)):
                return found
        return []

    def outermost_name(self, file: File, scope: int, name: str, use: Use) -> Referents:
        found = [it for it in self._in_sight(file, name, use) if not it.symbol.binding.has(Flag.EXTENSION)]
        is_package = not name[:1].isupper() and use in (Use.TYPE, Use.SUPERTYPE)
        unknown = self.module(file, name) if is_package else self.outside(name)
        return found or self.names.in_prelude(name, use) or unknown

    def outside(self, name: str) -> Values:
        return ANYTHING if self.project.ending(f"{name}.java") else super().outside(name)

    def extensions(self, file: File, name: str) -> list[Symbol]:
        """An extension that a class or a function declares is taken to be in sight in all its file."""
        imported = self.names.ends(self.names.in_scope(file, TOP, name, Use.IMPORT), Use.IMPORT)
        found = [each.symbol for each in declared_in(imported)]
        if self.declared(name):
            found += [it.symbol for it in self._in_sight(file, name, Use.READ)]
        found += symbols_named(file, name)
        found = [each for each in dict.fromkeys(found) if each.binding.has(Flag.EXTENSION)]
        sketched = top_level(self.prelude, name)
        return found or [each for each in sketched if each.binding.has(Flag.EXTENSION)]

    def own_members(self, symbol: Symbol, name: str, use: Use) -> list[Symbol]:
        companions = super().own_members(symbol, COMPANION, Use.READ)
        found = super().own_members(symbol, name, use)
        found += [it for each in companions if name != self.constructor for it in self.own_members(each, name, use)]
        return [each for each in found if not each.binding.has(Flag.EXTENSION)]

    def member(self, receiver: Value, name: str, use: Use, file: File) -> Referents:
        found = super().member(receiver, name, use, file)
        own = [it for it in declared_in(found) if it.symbol.file != self.prelude]
        return [it for it in found if not (own and isinstance(it, Found) and it.symbol.file == self.prelude)]

    def refine_supertypes(self, symbol: Symbol, written: Values) -> Values:
        """The superclass comes first, wherever it is written."""
        found = super().refine_supertypes(symbol, written)
        return tuple(sorted(found, key=lambda it: isinstance(it, Object) and it.symbol.binding.has(Flag.INTERFACE)))

    def in_lineage(self, type_: Object, name: str, use: Use, receiver: Value | None) -> Referents:
        """A class's name leads to its companion's members, and an instance to the others first."""

        def is_on_its_side(member: Symbol) -> bool:
            holder = member.container
            return bool(type_.level) == bool(holder and holder.number in holder.scope.names.get(COMPANION, ()))

        found = self.members.in_lineage(type_, name, use, receiver, is_on_its_side)
        return found if declared_in(found) else super().in_lineage(type_, name, use, receiver)

    def implicit_receivers(self, file: File, scope: int) -> Values:
        bound = file.facts.scopes[scope].names.get("this", ())
        declared = union(self.types.of_symbol(Symbol(file, each)) for each in bound)
        return declared or super().implicit_receivers(file, scope)

    def own_value(self, file: File, expr: Expr) -> Values:
        if expr.name == "receiver":
            return self.lambda_receiver(file, file.facts.exprs[expr.of], expr.args[0])
        scope = expr.scope
        while scope != NONE and not self.implicit_receivers(file, scope):
            scope = file.facts.scopes[scope].parent
        return self.implicit_receivers(file, scope) if scope != NONE else ANYTHING

    def lambda_receiver(self, file: File, call: Expr, argument: int) -> Values:
        """A function that is not here is taken to give a lambda no receiver of ours, unless it is made for that."""
        found = []
        for function, type_ in self.calls.expected_of(file, call, argument):
            if isinstance(type_, Function) and (signature := type_.options[0]).symbol.binding.has(Flag.EXTENSION):
                declared = self.calls.expected(signature, self.calls.parameters(signature.symbol)[0])
                found.append(substituted(declared, self.calls.infer(function, file, call, argument)))
        callee = callee_of(file.facts, call)
        return union(found) or (ANYTHING if callee.name in ("apply", "run") and callee.op is Op.MEMBER else ())

    def match_arguments(self, function: Symbol, parameters: list[Binding], file: File, call: Expr) -> ArgumentMatch:
        """A lambda after the parentheses is for the last parameter."""
        arguments, callee = call.args, callee_of(file.facts, call)
        if function.binding.has(Flag.EXTENSION):
            arguments = (callee.of if callee.op is Op.MEMBER else UNKNOWN, *arguments)
        has_lambda = call.args and file.facts.exprs[call.args[-1]].op is Op.DEFINED
        if not (parameters and has_lambda) or file.text[call.end - 1 : call.end] == b")":
            return match_arguments(parameters, file.facts, arguments)
        pairs, faults = match_arguments(parameters[:-1], file.facts, arguments[:-1])
        return ArgumentMatch([*pairs, (parameters[-1], arguments[-1])], faults)

    def result(self, callee: Value, file: File, call: Expr) -> Values | None:
        """A foreign name with a package and a capital is a class, and its call makes an instance."""
        if isinstance(callee, Foreign) and "." in callee.name and callee.name.rpartition(".")[2][:1].isupper():
            return (Foreign(callee.name, 0, callee.args),)
        return None
