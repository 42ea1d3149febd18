"""The rules of TypeScript and JavaScript. `imports.py` finds the file that an import names.

An intersection is taken as alternatives, of which those that have a member give it. Types are structural, so a member
that an interface lacks may be there all the same.
"""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial

from acdc_mcp.facts.model import NONE, TOP, Binding, Expr, Flag, Kind, Op, Use
from acdc_mcp.languages.javascript.reader import ARGUMENT, EXPORT, PARAMETER, PROTOTYPE, WHOLE
from acdc_mcp.languages.typescript.imports import NodeModules
from acdc_mcp.languages.typescript.reader import AMBIENT, BOTH, CALLED, CONSTRUCTED, INDEXED, LITERAL, MAPPED
from acdc_mcp.memoized import memoized
from acdc_mcp.semantics.arguments import ArgumentMatch, Fault, match_arguments
from acdc_mcp.semantics.project import BUILT_IN, File
from acdc_mcp.semantics.resolver import LanguageRules, Resolvers
from acdc_mcp.semantics.values import (
    ANYTHING,
    UNSURE,
    Foreign,
    Found,
    Function,
    Module,
    Object,
    Referent,
    Referents,
    Substitution,
    Symbol,
    TypeVariable,
    Value,
    Values,
    built_in_name,
    declared_in,
    shifted,
    symbols_named,
    union,
    variables_in,
)

_GLOBAL = re.compile(
    r"(?:after|before)(?:All|Each)?|describe|it|test|expect|jest|vi|(?:set|clear)(?:Timeout|Interval|Immediate)"
    r"|parse(?:Int|Float)|(?:en|de)codeURI(?:Component)?|isNaN|isFinite|alert|confirm|prompt|console|crypto|document"
    r"|history|location|(?:local|session)Storage|navigator|performance|process|require|structuredClone"
    r"|Math|Reflect|Intl|Buffer"
)
ELEMENT_KEYS = ("key", "ref", "children", "css")
"""Any JSX element may have these."""
IS_MODULE = re.compile(rb"^(?:import|export)\b|\brequire\(|\bexports\b", re.MULTILINE)


class TypeScriptRules(LanguageRules):
    has_trusted_grammar = True
    constructor = "constructor"
    whole_module_names = ("default", WHOLE)
    index_method = INDEXED
    call_method = CALLED
    modules_are_values = True

    def __init__(self, resolvers: Resolvers) -> None:
        super().__init__(resolvers)
        self.modules = NodeModules(self.project)

    # Modules

    def module(self, file: File, name: str) -> Values:
        if not name:
            return (Module(file.path, (file,)),)
        if found := self.modules.find(file, name):
            return self._ambient(found, name) or (Module(name, (found,)),)
        for source, folder in self.project.packages_for(file, "npm").get("@types/node", ()):
            declaring = self.project.file(source, f"{folder}{name.removeprefix('node:')}.d.ts")
            if declaring and (declared := self._ambient(declaring, name.removeprefix("node:"))):
                return declared
        if self.modules.is_foreign(file, name):
            return (Foreign(name.removeprefix("node:")),)
        return (*(Module(name, (each,)) for each in self.modules.guesses(file, name)), UNSURE)

    def _ambient(self, file: File, name: str) -> Values:
        """A file that is itself a module can only add to another."""
        names = file.facts.scopes[TOP].names if file.name.endswith(".d.ts") else {}
        found = () if any(each.startswith(EXPORT) for each in names) else names.get(AMBIENT + name, ())
        return tuple(Object(Symbol(file, each), 1) for each in found)

    def module_member(self, module: Module, name: str, use: Use) -> Referents:
        file = module.files[0]
        if found := self._exported(file, TOP, name, use):
            return found
        top = file.facts.scopes[TOP]
        has_exports = any(each.startswith(EXPORT) for each in top.names) or top.wildcards
        is_common_js = b"module.exports" in file.text or b"exports." in file.text
        is_open = not has_exports or is_common_js or file.traits.is_markup
        if name == WHOLE or (name == "default" and is_open and file.language == "javascript"):
            return [module]
        return ANYTHING if is_open or file.may_hide(name) else ()

    def _exported(self, file: File, scope: int, name: str, use: Use) -> Referents:
        """Finds what a file or a namespace gives under this name."""
        names = file.facts.scopes[scope].names
        whole = self._bound(file, names.get(EXPORT + WHOLE, ())[-1:], use)
        found = whole if name == WHOLE else self._bound(file, names.get(EXPORT + name, ()), use)
        if found or name in (WHOLE, "default"):
            return found or whole
        return self.resolvers.memory.search_once(self._passed_on, file, scope, name, use)

    def _passed_on(self, file: File, scope: int, name: str, use: Use) -> Referents:
        """Finds what is exported without being named: in an exported object, as a declaration, or by `export *`."""
        names = file.facts.scopes[scope].names
        whole = self._bound(file, names.get(EXPORT + WHOLE, ())[-1:], use)
        holders = self.types.of_referents(self.names.ends(whole, Use.IMPORT))
        inside = [it for each in holders for it in self.members.find(each, name, use, file)]
        is_all_exported = not whole and (scope != TOP or ".d." in file.name)
        own = self._bound(file, names.get(name, ()), use) if is_all_exported else []
        own = [each for each in own if each.symbol.binding.kind is not Kind.IMPORT]
        return declared_in(inside) or inside or own or self.from_wildcards(file, scope, name, use)

    def from_wildcards(self, file: File, scope: int, name: str, use: Use) -> Referents:
        doubts: list[Referent] = []
        for source in (it for each in file.facts.scopes[scope].wildcards for it in self.types.of(file, each)):
            if isinstance(source, Module) and not any(it in source.files[0].text for it in (name.encode(), b"* from")):
                continue
            found = self.members.find(source, name, use, file)
            if declared_in(found):
                return found
            doubts += found
        return list(dict.fromkeys(doubts))

    def exports(self, alias: Symbol) -> bool:
        return bool(self._exported_as(alias))

    def _exported_as(self, symbol: Symbol) -> list[str]:
        keys = (EXPORT + each for each in (symbol.binding.name, "default", WHOLE, "exports"))
        return [each.removeprefix(EXPORT) for each in keys if symbol.number in symbol.scope.names.get(each, ())]

    def is_typed(self, file: File) -> bool:
        return file.language in ("typescript", "tsx")

    def refine_identity(self, symbol: Symbol, identity: Hashable) -> Hashable:
        """A class and its instances may each have a method of one name."""
        return identity, symbol.binding.kind is Kind.FUNCTION and symbol.binding.has(Flag.STATIC)

    def refuses(self, fault: Fault, file: File) -> bool:
        """JavaScript takes any number of arguments."""
        return self.is_typed(file)

    def match_arguments(self, function: Symbol, parameters: list[Binding], file: File, call: Expr) -> ArgumentMatch:
        """A JSX element gives a component its props, which one without parameters takes only if there are none."""
        props = file.facts.exprs[call.args[0]] if call.args else None
        if not (props and props.op is Op.RECORD and props.call != NONE):
            return match_arguments(parameters, file.facts, call.args)
        keys = (each for each in file.facts.fields(props) if each.isidentifier() and each not in ELEMENT_KEYS)
        return match_arguments(parameters[:1], file.facts, call.args if parameters or any(keys) else ())

    def implied_parameters(self, class_: Symbol) -> list[Binding] | None:
        """A class takes nothing if neither it nor an ancestor has a constructor."""
        is_class = class_.binding.kind is Kind.CLASS and class_.binding.at != NONE and class_.file.source != BUILT_IN
        return [] if is_class and not self.calls.constructors(Object(class_, 1)) else None

    def can_replace(self, override: Sequence[Binding], inherited: Sequence[Binding]) -> bool:
        """A function may ignore its last arguments."""
        required = sum(not each.has(Flag.OPTIONAL | Flag.REST) for each in override)
        return required <= len(inherited) or any(each.has(Flag.REST) for each in inherited)

    def other_names(self, symbol: Symbol) -> Iterable[tuple[str, str]]:
        """An importer gives a default export any name, but it must name the file."""
        if {"default", WHOLE}.isdisjoint(self._exported_as(symbol)):
            return ()
        return [(word, name) for word in self.modules.entry_names(symbol.file) for name in ("default", WHOLE)]

    # Names

    def _bound(self, file: File, numbers: Iterable[int], use: Use) -> list[Found]:
        return [Found(Symbol(file, each)) for each in numbers if self.suits(file.facts.bindings[each], use)]

    def _in_prelude(self, name: str, use: Use) -> list[Found]:
        return self._bound(self.prelude, self.prelude.facts.scopes[TOP].names.get(name, ()), use)

    def suits(self, binding: Binding, use: Use) -> bool:
        if use is Use.TYPE:
            return binding.kind not in (Kind.VARIABLE, Kind.FUNCTION)
        is_only_type = binding.has(Flag.INTERFACE) or binding.kind in (Kind.TYPE_ALIAS, Kind.TYPE_PARAMETER)
        is_namespace_called = use is Use.CALL and binding.kind is Kind.NAMESPACE
        return use in (Use.IMPORT, Use.SUPERTYPE) or not (is_only_type or is_namespace_called)

    def look_up(self, file: File, scope: int, name: str, use: Use, at: int) -> Referents:
        facts = file.facts
        while scope != NONE:
            around = facts.scopes[scope]
            if name in around.names and not file.is_class_body(scope):
                found = self._bound(file, around.names[name], use)
                if found:
                    return found
            scope = around.parent
        return self.global_name(file, name, use)

    def global_name(self, file: File, name: str, use: Use) -> Referents:
        """Some frameworks import own functions unasked, so a name that nothing declares may be anything."""
        if built_in := self._in_prelude(name, use):
            return built_in
        if name == "window":
            windows = (each for each in self.global_name(file, "Window", Use.TYPE) if isinstance(each, Found))
            return [Object(each.symbol) for each in windows] or ANYTHING
        if _GLOBAL.fullmatch(name) or (file.source == BUILT_IN and use is Use.TYPE):
            return [Foreign(name)]
        in_source = (each for each in self._declared_globally(name) if each.file.source == file.source)
        declared = [Found(each) for each in in_source if self.suits(each.binding, use)]
        if declared:  # nothing says which scripts are loaded together
            return declared if all(".d." in each.symbol.file.name for each in declared) else [*declared, UNSURE]
        # In a module, a capital marks one of the platform's classes. A plain script may have it from any other.
        is_platforms = use is Use.TYPE or (name[:1].isupper() and IS_MODULE.search(file.text))
        return [Foreign(name)] if is_platforms else ANYTHING

    @memoized
    def _declared_globally(self, name: str) -> list[Symbol]:
        found: list[Symbol] = []
        for file in self.project.holding(name, declares=True):
            if self.project.budget.is_spent():
                break
            is_near = file.traits.family == "ecmascript" and file.source in self.project.sources
            if is_near and (b"declare global" in file.text or not IS_MODULE.search(file.text)):
                names = file.facts.scopes[TOP].names
                scopes = [file.facts.bindings[each].body for each in names.get(AMBIENT, ())] or [TOP]
                found += (Symbol(file, it) for each in scopes for it in file.facts.scopes[each].names.get(name, ()))
        return found

    # Members

    def refine_referents(self, file: File, expr: Expr, found: Referents) -> Referents:
        """Of a union, only the alternatives that have a member can be left where it is used."""
        if expr.op is not Op.MEMBER:
            return found
        if file.facts.exprs[expr.of].name in ("window", "globalThis") and found in ([], [UNSURE]):
            return self.global_name(file, expr.name, expr.use) if _GLOBAL.fullmatch(expr.name) else ANYTHING
        if len(found) == 1:
            return found
        if not found:
            receivers = self.types.concrete(self.types.of(file, expr.of))
            is_closed = all(isinstance(each, Module) or self._is_closed(each) for each in receivers)
            return () if is_closed else ANYTHING
        if declared_in(found):
            return [each for each in found if not (isinstance(each, Foreign) and self._is_built_in(each))]
        return found

    def _is_closed(self, type_: Value) -> bool:
        """Whether it is an instance of a class whose members a compiler checks."""
        if not isinstance(type_, Object) or type_.level or type_.symbol.file.language == "javascript":
            return False
        return bool(type_.symbol.binding.name) and not type_.symbol.binding.has(Flag.INTERFACE)

    def _is_built_in(self, member: Foreign) -> bool:
        return member.name.partition(".")[0] in self.prelude.facts.scopes[TOP].names

    def member(self, receiver: Value, name: str, use: Use, file: File) -> Referents:
        if isinstance(receiver, Object) and receiver.symbol.binding.kind is Kind.NAMESPACE:
            found = self._exported(receiver.symbol.file, receiver.symbol.binding.body, name, use)
            if not found and use is Use.TYPE:  # a member of an enum is a type too
                return self.member(receiver, name, Use.READ, file)
            return found or ([receiver] if name in (WHOLE, "default") else ())
        if isinstance(receiver, Function):
            classes = self._prototypes(receiver, 1)
            if name == "prototype" and classes:
                return shifted(classes, -1)
            statics = [it for each in classes for it in self.members.find(each, name, use, file)]
            if not statics and name in ("call", "apply", "bind"):
                return [Foreign(f"Function.{name}", is_opaque=True)]
            return statics or ()
        if built_in_name(receiver) == "Record" and name != INDEXED:
            return ANYTHING if use is Use.CALL else self.calls.item(receiver, NONE, file)
        if name == "prototype" and isinstance(receiver, Object) and receiver.level:
            return shifted((receiver,), -1)
        found = self.members.on_receiver(receiver, name, use, file)
        if isinstance(receiver, Object) and not receiver.symbol.binding.name and found and found[0] == UNSURE:
            spread = self.members.lineage(receiver)[1:]
            if all(isinstance(each, Module) for each in spread):
                return next(filter(None, (self.members.find(each, name, use, file) for each in spread)), found)
        return found

    def _prototypes(self, function: Function, level: int) -> Values:
        symbol = function.options[0].symbol
        classes = symbol.scope.names.get(symbol.binding.name + PROTOTYPE, ())
        return tuple(Object(Symbol(symbol.file, each), level) for each in classes)

    def inherited(self, type_: Object, name: str, use: Use, receiver: Value | None) -> Referents:
        """A class has the static members, and its instances the others. A declaration outweighs an assignment."""
        is_static = bool(type_.level) and name != self.constructor
        search = partial(self.members.in_lineage, type_, name, Use.READ, receiver)
        found = search(lambda it: it.binding.has(Flag.STATIC) == is_static)
        if not declared_in(found):
            found = search()
        declared = [each for each in declared_in(found) if not each.symbol.binding.has(Flag.ASSIGNED)]
        return declared or declared_in(found) or found

    def is_class_private(self, name: str) -> bool:
        return name.startswith("#")

    def overrides(self, member: Symbol, inherited: Symbol) -> bool:
        is_alike = member.binding.has(Flag.STATIC) == inherited.binding.has(Flag.STATIC)
        return super().overrides(member, inherited) and (is_alike or inherited.binding.has(Flag.ABSTRACT))

    def hides_inherited(self, members: Sequence[Symbol]) -> bool:
        return any(not each.binding.has(Flag.ASSIGNED) or each.binding.kind is Kind.FUNCTION for each in members)

    def missing_member(self, receiver: Object, name: str, file: File) -> Referents:
        if name in ("toString", "valueOf", "hasOwnProperty"):
            return [Foreign(f"Object.{name}", is_opaque=True)]
        added_to = receiver.symbol.binding.name
        is_ambient = added_to not in ("", "Window") and ".d." in receiver.symbol.file.name
        if is_ambient and receiver.symbol in self._declared_globally(added_to):
            return [Foreign(f"{added_to}.{name}", is_opaque=True)]  # it adds to an interface of the platform
        return ()

    def foreign_member(self, receiver: Foreign, name: str) -> Referents:
        """A foreign type such as `Mocked<Till>` may have the members of its arguments."""
        if name in (WHOLE, "default"):
            return [receiver]
        modules = (each.symbol.binding.body for each in self._in_prelude(AMBIENT + receiver.name, Use.READ))
        if found := [it for body in modules for it in self._exported(self.prelude, body, name, Use.IMPORT)]:
            return found
        wrapped = (each for each in self.types.concrete(union(receiver.args)) if isinstance(each, Object))
        if any(isinstance(it, Found) for each in wrapped for it in self.members.inherited(each, name, Use.READ)):
            return ANYTHING
        return super().foreign_member(receiver, name)

    def refine_subtyping(self, symbol: Symbol, wider: Object | Foreign, derives: bool | None) -> bool | None:
        if derives or not isinstance(wider, Object) or wider.symbol.file.source == BUILT_IN:
            return derives
        if symbol.binding.has(Flag.INTERFACE):
            return derives  # no call runs the members of an interface
        is_literal_of_named_type = wider.symbol.binding.name and not symbol.binding.name
        if not (wider.symbol.binding.has(Flag.INTERFACE) or is_literal_of_named_type):
            return derives
        return self._fits(symbol, wider.symbol)

    @memoized
    def _fits(self, symbol: Symbol, type_: Symbol) -> bool | None:
        wider = Object(type_)
        declaring = self.members.classes(wider)
        names = (name for each in declaring for name in self.members.names(each))
        shares_one = any(declared_in(self.members.inherited(Object(symbol), name, Use.READ)) for name in names)
        return shares_one and self.members.has_members_of(symbol, wider)

    def escapes(self, symbol: Symbol) -> bool:
        """A function does not escape if its file keeps it to itself, and only ever calls it."""
        name, exprs = symbol.binding.name, symbol.file.facts.exprs
        is_passed = any(it.op is Op.NAME and it.name == name and it.use is not Use.CALL for it in exprs)
        is_global = symbol.binding.scope == TOP and not IS_MODULE.search(symbol.file.text)
        is_in_namespace = symbol.container is not None and symbol.container.binding.kind is Kind.NAMESPACE
        return is_passed or is_global or is_in_namespace or self.names.is_exported(symbol)

    def may_implement(self, function: Symbol, declared: Symbol) -> bool:
        """A hook that returns `{ logout }` as some interface does so, or a class whose instance is taken apart."""
        name, facts, interface = function.binding.name, function.file.facts, self.members.owner(declared)
        if name != declared.binding.name or not interface or not interface.binding.has(Flag.INTERFACE):
            return False
        holders = [self.members.owner(function)]
        for each in symbols_named(function.file, name):
            if not holders[0] and facts.exprs[each.binding.value].op is Op.NAME:
                resolutions = self.names.follow(self.names.referents(function.file, each.binding.value), Use.READ)
                holders += [self.members.owner(each) for it in resolutions if function in it.symbols]
        return any(each and each != interface and self.members.is_subtype(each, Object(interface)) for each in holders)

    def refine_substitution(self, type_: Object, substitution: Substitution) -> Substitution:
        if built_in_name(type_) == "tuple":
            return ((self.types.parameters(type_.symbol)[0], union(type_.args)),)
        for each in self.types.parameters(type_.symbol)[len(type_.args) :]:
            if each.binding.value:  # it has a default
                substitution += ((each, self.types.instance(each.file, each.binding.value)),)
        return substitution

    def refine_supertypes(self, symbol: Symbol, written: Values) -> Values:
        """A mixin extends its parameter, which stands for a class and so is one level above the instances."""
        bases = (it for each in symbol.binding.supertypes for it in self.types.of(symbol.file, each))
        mixed = tuple(TypeVariable(it.symbol, -1) for it in bases if isinstance(it, TypeVariable) and not it.level)
        return mixed if mixed and len(symbol.binding.supertypes) == 1 else written

    # Values

    def own_value(self, file: File, expr: Expr) -> Values:
        if expr.name == MAPPED:
            return self.types.of(file, expr.args[0])
        if expr.name == BOTH:
            parts = union(self.types.of(file, each) for each in expr.args)
            typed = (each for each in parts if isinstance(each, Object | Function | TypeVariable))
            known = tuple(each for each in typed if built_in_name(each) != "Record")
            return parts if len(known) in (0, len(parts)) else (*known, *self.names.builtin("More__", level=1))
        if expr.name == ARGUMENT:
            expected = self.calls.expected_of(file, file.facts.exprs[expr.of], expr.args[0])
            return union((type_,) for _, type_ in expected) or ANYTHING
        if expr.name == PARAMETER:
            signatures = filter(None, map(self.signature, self.types.of(file, expr.of)))
            pairs = ((each, self.calls.parameters(each.symbol)[expr.position :]) for each in signatures)
            return union(self.calls.expected(each, found[0]) for each, found in pairs if found) or ANYTHING
        functions = (each.options[0].symbol for each in self.types.of(file, expr.of) if isinstance(each, Function))
        shown = (self._shown_by(each) for each in functions if each.binding.has(Flag.TYPE_GUARD))
        return union(shown) or self.types.of(file, expr.args[0])

    def _shown_by(self, guard: Symbol) -> Values:
        """A type that is computed from the guard's own parameter, as `T & Line` is, is not followed."""
        exprs = guard.file.facts.exprs
        is_computed = guard.binding.type_parameters and exprs[exprs[guard.binding.value].of].op is Op.OWN
        return ANYTHING if is_computed else self.types.of(guard.file, guard.binding.value)

    def refine_acceptance(self, expected: Values, actual: Values, accepts: bool | None) -> bool | None:
        """Which literal an argument is, and what a function's own parameters are, is not looked at."""
        expected = union(self.types.concrete((each,)) if _has_bound(each) else (each,) for each in expected)
        if actual and all(isinstance(each, Function) for each in actual) and any(map(self.signature, expected)):
            return True
        for functions, others in ((expected, actual), (actual, expected)):
            are_functions = functions and all(isinstance(it, Function) for it in functions)
            if are_functions and others and all(map(built_in_name, others)):
                return False
        is_particular = any(built_in_name(each) == LITERAL for each in (*expected, *actual))
        return None if is_particular else self.calls.are_assignable(expected, actual)

    def also_unified(self, pattern: Values, actual: Values, file: File, depth: int) -> Iterator[tuple[Values, Values]]:
        """A class also fits `new () => T` and `{ new(): T }`, and an object literal fits by its members."""
        if actual and all(isinstance(each, Object) and each.level == 1 for each in actual):
            objects = (each for each in pattern if isinstance(each, Object))
            for maker in (*pattern, *(it for each in objects for it in self.members.read(each, CONSTRUCTED, file))):
                if isinstance(maker, Function):
                    yield self.calls.returned(maker.options[0]), shifted(actual, -1)
        literals = [it for it in actual if isinstance(it, Object) and not it.symbol.binding.name and depth == 0]
        for shape in (it for it in pattern if literals and isinstance(it, Object) and not built_in_name(it)):
            for name in self.members.names(literals[0].symbol):
                if variables := tuple(it for it in self.members.read(shape, name, file) if variables_in((it,))):
                    yield variables, self.members.read(literals[0], name, file)

    def signature(self, type_: Value) -> Found | None:
        if isinstance(type_, Object) and not type_.level:
            return next(iter(declared_in(self.members.inherited(type_, CALLED, Use.CALL))), None)
        return super().signature(type_)

    def result(self, callee: Value, file: File, call: Expr) -> Values | None:
        if call.op is Op.NEW and isinstance(callee, Function) and (made := self._prototypes(callee, 0)):
            return made
        if call.op is Op.NEW and isinstance(callee, Object) and not callee.level:
            signatures = self.members.read(callee, CONSTRUCTED, file)
            return union(self.calls.result(it, file, call) for it in signatures) or ANYTHING
        if isinstance(callee, Function) and file.facts.exprs[call.of].name == "all" and len(call.args) == 1:
            items = self.types.of(file, call.args[0]) if callee.options[0].symbol.file.source == BUILT_IN else ()
            if len(items) == 1 and isinstance(items[0], Object) and built_in_name(items[0]) == "tuple":
                awaited = (self.members.awaited(each, file) for each in items[0].args)  # `Promise.all` keeps the order
                return self.names.builtin("Promise", self.names.builtin("tuple", *awaited))
        if isinstance(callee, TypeVariable) and not callee.level:
            return union(self.calls.result(each, file, call) for each in self.types.concrete((callee,)))
        return None


def _has_bound(value: Value) -> bool:
    return isinstance(value, TypeVariable) and value.symbol.binding.type != NONE
