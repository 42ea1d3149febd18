"""Java's names and members. A class is found by its file's name, and `overloads.py` chooses among methods."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence

from acdc_mcp.facts.model import CONSTRUCTOR, NONE, TOP, Binding, Expr, Flag, Form, Kind, Op, Use
from acdc_mcp.languages.java.overloads import PRIMITIVES, Overloads, is_array, primitive_of
from acdc_mcp.memoized import memoized, remembering
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import BUILT_IN, File, folders_above, join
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
    Resolution,
    Substitution,
    Symbol,
    TypeVariable,
    Value,
    Values,
    declared_in,
    is_outside,
    substituted,
    top_level,
    union,
)

OBJECT_MEMBERS = ("toString", "equals", "hashCode", "getClass", "clone", "finalize", "wait", "notify", "notifyAll")
_WHOLE_IN_PRELUDE = ("Serializable", "Cloneable", "Comparable", "Closeable", "AutoCloseable", "Runnable", "Record")
_EXTENSIONS = ("java", "kt", "scala", "groovy")
"""A class with such a file is the user's, even if it cannot be read here."""


class JavaRules(LanguageRules):
    has_trusted_grammar = True
    passes_imports_on = False
    constructor = CONSTRUCTOR
    sees_members = True
    has_overloads = True
    new_takes_a_type = True

    def __init__(self, resolvers: Resolvers) -> None:
        super().__init__(resolvers)
        self._overloads = Overloads(self)
        self._applicable = remembering(self._overloads.applicable, _by_callee)
        self._standard = next((each for each in self.project.sources if each.base == "pkg:std/java"), None)

    # Packages and classes

    def module(self, file: File, name: str) -> Values:
        return (Module(name, (file,)),)

    def module_member(self, module: Module, name: str, use: Use) -> Referents:
        """The `Module` of a package holds the importing file, since that decides which of several classes is meant."""
        if use is Use.CALL and not name[:1].isupper():  # the "package" was a variable whose declaration is not here
            return ANYTHING
        if not name[:1].isupper():
            return [Module(f"{module.name}.{name}", module.files)]
        if found := self._in_package(module.files[0], module.name, name):
            return found
        is_own = any(self.project.ending(f"{_folder_of(module.name)}/{name}.{each}") for each in _EXTENSIONS)
        if is_own or name.endswith("Kt") or "." not in module.name:
            return ANYTHING
        return [Foreign(f"{module.name}.{name}")]

    def _in_package(self, user: File, package: str, name: str) -> list[Found]:
        """Of classes with one full name, the user gets the nearest, or the one in a package that it has installed."""
        found = self._class_named(package, name)
        if len(found) > 1:
            installed = {it.source for places in self.project.packages_for(user, "maven").values() for it in places}
            ranks = [_nearness(user, each.symbol.file, installed) for each in found]
            return [each for each, rank in zip(found, ranks, strict=True) if rank == max(ranks)]
        return found

    @memoized
    def _class_named(self, package: str, name: str) -> list[Found]:
        """Finds a class by its path, or else by its file's name, or else in the prelude."""
        ending, packages = join(_folder_of(package), f"{name}.java"), self.project.everything.joined
        installed = map(self.project.of_doc, packages.docs_ending(ending) if packages else ())
        if found := self._top_classes([*self.project.ending(ending), *installed], package, name):
            return found
        clause = f"package {package};".encode() if package else b""
        elsewhere = [it for it in self.project.ending(f"{name}.java") if clause in it.text]
        found = self._top_classes(elsewhere, package, name)
        if not found and not package.startswith("java."):  # Kotlin's classes may stand in any file
            holders = dict.fromkeys([*self.project.holding(name, declares=True), *self.project.ending(f"{name}.kt")])
            kotlin = (it for it in holders if it.name.endswith(".kt"))
            found = self._top_classes([it for it in kotlin if package.encode() in it.text], package, name)
        return found or [each for each in self._top_classes([self.prelude], "", name) if _package_of(each) == package]

    def _top_classes(self, files: Iterable[File], package: str, name: str) -> list[Found]:
        named = (each for file in files if file.facts.package == package for each in top_level(file, name))
        return [Found(each) for each in named if each.binding.kind is Kind.CLASS]

    def builtin(self, name: str, args: tuple[Values, ...], level: int) -> Values:
        symbol = None if name in PRIMITIVES or name == "void" else self._built_in(name)
        return (Object(symbol, level, args) if symbol else Foreign(name, level),)

    @memoized
    def _built_in(self, name: str) -> Symbol:
        found = self._class_named("java.lang", name) if name != "Array__" else []
        return (found or self._top_classes([self.prelude], "", name))[0].symbol

    # Names

    def suits(self, binding: Binding, use: Use) -> bool:
        if binding.kind is Kind.FUNCTION:
            return use in (Use.CALL, Use.IMPORT)
        return binding.kind is not Kind.VARIABLE or use in (Use.READ, Use.WRITE, Use.IMPORT)

    def look_up(self, file: File, scope: int, name: str, use: Use, at: int) -> Referents:
        """The innermost class that has a member of the name hides all outer ones, whatever their parameters."""
        facts, doubts, unseen = file.facts, list[Referent](), list[Found]()
        while scope != TOP:
            around = facts.scopes[scope]
            if file.is_class_body(scope):
                class_ = Symbol(file, around.binding)
                found = self._members(class_, name, use, file)
                if any(self.members.is_inherited(each.symbol, class_) for each in declared_in(found)):
                    return found
                unseen += declared_in(found)
                doubts += [each for each in found if not isinstance(each, Found)]
            elif name in around.names and (found := self.names.in_scope(file, scope, name, use, at)):
                return found
            scope = around.parent
        found = self._global(file, name, use)
        if unseen and not declared_in(found):
            return unseen
        is_inherited = doubts and (not found or (not name[:1].isupper() and isinstance(found[0], Foreign)))
        return doubts if is_inherited else found or ANYTHING

    @memoized
    def _members(self, class_: Symbol, name: str, use: Use, file: File) -> Referents:
        return self.members.find(TypeVariable(class_), name, use, file)

    @memoized
    def _global(self, file: File, name: str, use: Use) -> Referents:
        facts, is_capital = file.facts, name[:1].isupper()
        if file == self.prelude:
            sketches = self._top_classes([file], "", name)
            return [it for each in sketches for it in self._class_named(_package_of(each), name)] or sketches
        own = [Found(each) for each in top_level(file, name)]
        if own := [each for each in own if any(self.names.suits(it, use) for it in self.names.ends([each], use))]:
            return own
        if is_capital and (found := self._in_package(file, facts.package, name)):
            return found
        doubts: list[Referent] = []
        wildcards = facts.scopes[TOP].wildcards
        applying = (each for each in wildcards if is_capital or facts.exprs[each].form is Form.STATIC_IMPORT)
        for each in (value for it in applying for value in self.types.of(file, it)):
            members = self.members.find(each, name, use, file)
            own += [it for it in declared_in(members) if _is_imported(it.symbol, file)]
            if isinstance(each, Module) or not is_capital or name.isupper():  # a class seldom gives a type this way
                doubts += [it for it in members if not isinstance(it, Found)]
        if own or not is_capital:
            path = rb"%s(\s*\.\s*[a-z]\w*)*\s*\.\s*[A-Z]" % re.escape(name.encode())
            return own or ([Module(name, (file,))] if use is not Use.CALL and re.search(path, file.text) else doubts)
        found = self._in_package(file, "java.lang", name) or self._beside(facts.package, name)
        return found or doubts[:1] or self._unlisted(file, name)

    @memoized
    def _beside(self, package: str, name: str) -> list[Found]:
        """A class that is not public may stand in a file of another name."""
        near = (each for each in self.project.holding(name) if each.folder.endswith(_folder_of(package)))
        files = self.project.declaring(name, rb"\b(?:class|interface|enum|record)\s+NAME", "java", near)
        return self._top_classes(files, package, name)

    def _unlisted(self, file: File, name: str) -> Values:
        """What needs no import and is not in the package is in `java.lang`, or else is generated or no Java."""
        is_own = any(self.project.ending(f"{name}.{each}") for each in _EXTENSIONS)
        is_own |= name.endswith("Kt")  # the class that holds a Kotlin file's functions
        return () if is_own or self._standard or name.isupper() else (Foreign(f"java.lang.{name}"),)

    def refine_referents(self, file: File, expr: Expr, found: Referents) -> Referents:
        if expr.op is Op.MEMBER and expr.form is Form.METHOD_REFERENCE:
            receivers = self.types.of(file, expr.of) or ANYTHING
            return [it for each in receivers for it in self.members.find(each, expr.name, Use.CALL, file)]
        if expr.op is Op.MEMBER and expr.form is Form.CASE_LABEL and not declared_in(found):
            plain = self.names.look_up(file, expr.scope, expr.name, Use.READ, expr.at)
            return plain if declared_in(plain) else found
        return found

    # Members

    def member(self, receiver: Value, name: str, use: Use, file: File) -> Referents:
        found = self.members.on_receiver(receiver, name, use, file)
        visible = [each for each in found if not isinstance(each, Found) or _is_visible(each.symbol, file)]
        return visible if visible or use is not Use.CALL else found

    def inherited(self, type_: Object, name: str, use: Use, receiver: Value | None) -> Referents:
        """Gives every overload that is not overridden, and a doubt for each ancestor that is not here in full."""
        found: list[Found] = []
        doubts: list[Referent] = []
        lineage = self.members.lineage(type_)[1 if type_.is_super else 0 :]
        if name in OBJECT_MEMBERS:
            lineage += self.names.builtin("Object")
        elif name == CONSTRUCTOR:
            lineage = lineage[:1]
        for each in lineage:
            if not isinstance(each, Object):
                doubts += self.foreign_member(each, name) if isinstance(each, Foreign) else ANYTHING
                continue
            members = [Found(it, self.types.substitution(each)) for it in self.members.own(each.symbol, name, use)]
            found += [it for it in members if not any(self._overloads.is_same(it, below) for below in found)]
            if members and all(it.symbol.binding.kind is not Kind.FUNCTION for it in members):
                return list(found)
            is_sketch = each.symbol.file.source == BUILT_IN and each.symbol.binding.name not in _WHOLE_IN_PRELUDE
            if is_sketch and not members and name not in OBJECT_MEMBERS:
                doubts += self.foreign_member(Foreign(each.symbol.binding.name, 0, each.args), name)
            elif not members and each.symbol.file.may_hide(name):
                doubts.append(UNSURE)
        return [*found, *doubts]

    def foreign_member(self, receiver: Foreign, name: str) -> Referents:
        """Only a type argument can bring a type of ours out of a foreign one."""
        return [Foreign(f"{receiver.name}.{name}", receiver.level, is_opaque=not all(map(is_outside, receiver.args)))]

    def bounds(self, type_parameter: Symbol) -> Values:
        """A bound may be another type parameter, and with no bound there are the members of `Object`."""
        found: list[Value] = []
        for _ in range(4):
            file, bound = type_parameter.file, type_parameter.binding.type
            *others, last = self.types.instance(file, bound) if bound != NONE else self.names.builtin("Object")
            found += others
            if not isinstance(last, TypeVariable) or last.symbol.binding.kind is not Kind.TYPE_PARAMETER:
                return (*found, *self.types.concrete((last,)))
            type_parameter = last.symbol
        return (*found, UNSURE)

    def refine_subtyping(self, symbol: Symbol, wider: Object | Foreign, derives: bool | None) -> bool | None:
        if isinstance(wider, Object) and wider.symbol == self._built_in("Object"):
            return True
        return derives

    def overrides(self, member: Symbol, inherited: Symbol) -> bool:
        if member.binding.has(Flag.PRIVATE) or inherited.binding.has(Flag.PRIVATE | Flag.STATIC):
            return False
        owner, base = self.members.owner(member), self.members.owner(inherited)
        lineage = self.members.lineage(Object(owner)) if owner else ()
        views = [self.types.substitution(each) for each in lineage if isinstance(each, Object) and each.symbol == base]
        return self._overloads.is_same(Found(inherited, views[0] if views else ()), Found(member))

    # Calls

    def refine_resolutions(self, file: File, expr: Expr, resolutions: list[Resolution]) -> list[Resolution]:
        """A method of ours that fits outweighs a foreign ancestor's, and one that does not fit may be a broken call."""
        own = [each for each in resolutions if isinstance(each.end, Found)]
        is_mixed_call = expr.use is Use.CALL and 0 < len(own) < len(resolutions)
        if is_mixed_call and UNSURE not in self.types.of(file, expr.of)[1:]:
            methods = declared_in(each.end for each in own)
            fits = self._overloads.applicable(methods, file, file.facts.exprs[expr.call], has_unread=True)
            return own if fits else resolutions
        return resolutions

    def implied_parameters(self, class_: Symbol) -> list[Binding] | None:
        """A record takes its components, and any other class without a constructor takes nothing."""
        binding, bindings = class_.binding, class_.file.facts.bindings
        if binding.kind is not Kind.CLASS or class_.file.source == BUILT_IN or self.calls.constructors(Object(class_)):
            return None
        members = (bindings[it] for each in class_.file.facts.scopes[binding.body].names.values() for it in each)
        return [each for each in members if each.kind is Kind.VARIABLE and each.at < binding.body_at]

    def choose(self, options: Sequence[Found], file: File, call: Expr) -> list[Found]:
        is_implied = call.end == NONE  # it may have the same callee as another
        return (self._overloads.applicable if is_implied else self._applicable)(options, file, call) or list(options)

    def result(self, callee: Value, file: File, call: Expr) -> Values | None:
        if isinstance(callee, Foreign) and call.op is Op.CALL:
            # A library of the same organisation, or generated code, may well be built on the code that is here.
            is_kin = callee.name.split(".")[:2] == file.facts.package.split(".")[:2]
            is_plain = not is_kin and all(is_outside(self.types.of(file, each)) for each in call.args)
            return (Foreign(f"{callee.name}()", 0),) if is_plain and not callee.args else ANYTHING
        if not isinstance(callee, Function):
            return None
        found = []
        for each in self.calls.callees(callee, file, call):
            returned, binding = self.calls.returned(each), each.symbol.binding
            if binding.name and self.calls.match(each.symbol, file, call).faults:
                return ANYTHING
            substitution = self.calls.infer(each, file, call) if binding.type_parameters else ()
            found.append(substituted(returned, substitution))
        return union(found)

    def infer(self, function: Found, file: File, call: Expr, skipped: int) -> Substitution:
        """What the arguments do not tell comes from where the result goes, and is unknown here."""
        owner = self.members.owner(function.symbol) if self.members.is_constructor(function.symbol) else None
        open_ = self.types.parameters(owner or function.symbol)
        if not open_:
            return ()
        inferred: dict[Symbol, Values] = {}
        for parameter, argument in self.calls.match(function.symbol, file, call).pairs:
            if skipped == NONE or argument < skipped:
                actual = self._overloads.boxed(self.types.of(file, argument))
                is_whole = parameter.has(Flag.REST) and any(map(is_array, actual))
                declared = self.types.instance(function.symbol.file, parameter.type)
                expected = declared if is_whole else self.calls.expected(function, parameter)
                self.calls.unify(expected, actual, inferred, file)
        return tuple((each, self._overloads.boxed(inferred.get(each) or ANYTHING)) for each in open_)

    def refine_acceptance(self, expected: Values, actual: Values, accepts: bool | None) -> bool | None:
        return self._overloads.accepts(expected[0], actual, may_box=True) if len(expected) == 1 else None

    def signature(self, type_: Value) -> Found | None:
        """A lambda must be the one abstract method of a functional interface."""
        method = self._single_method(type_.symbol) if isinstance(type_, Object) else None
        declaring = self.members.seen_as((type_,), method.container) if method and method.container else ()
        return next((Found(method, self.types.substitution(each)) for each in declaring if method), None)

    @memoized
    def _single_method(self, symbol: Symbol) -> Symbol | None:
        abstract = list(self._abstract_methods(symbol)) if symbol.binding.has(Flag.INTERFACE) else []
        return abstract[0] if len({each.binding.name for each in abstract}) == 1 else None

    def _abstract_methods(self, interface: Symbol) -> Iterator[Symbol]:
        seen = set(OBJECT_MEMBERS)
        for each in self.members.classes(Object(interface)):
            names = set(self.members.names(each)) - seen
            methods = (it for name in names for it in self.members.own(each, name, Use.CALL))
            yield from (it for it in methods if it.binding.has(Flag.ABSTRACT))
            seen |= names

    def own_value(self, file: File, expr: Expr) -> Values:
        if expr.name == "parameter":
            for method in filter(None, map(self.signature, self.types.instance(file, expr.of))):
                if expr.position < len(parameters := self.calls.parameters(method.symbol)):
                    return self.calls.expected(method, parameters[expr.position])
            return ANYTHING
        if expr.name == "result":
            methods = declared_in(self.names.referents(file, expr.of))
            results = {ANYTHING if it.symbol.binding.type_parameters else self.calls.returned(it) for it in methods}
            return results.pop() if len(results) == 1 else ANYTHING
        return self._arithmetic(expr.name, [self.types.of(file, each) for each in expr.args])

    def _arithmetic(self, operator: str, operands: list[Values]) -> Values:
        if operator == "+" and self.names.builtin("String") in operands:
            return self.names.builtin("String")
        types = {primitive_of(each) for values in operands for each in values}
        if "double" in types and (operator != "+" or "" not in types):
            return self.names.builtin("double")
        if "" in types:
            return (Foreign("+()" if operator in "+&|^" else "number()", 0),)
        return self.names.builtin(next((each for each in ("boolean", "float", "long") if each in types), "int"))


def _folder_of(package: str) -> str:
    return package.replace(".", "/")


def _package_of(sketch: Found) -> str:
    """Gives the package of a class in the prelude, which a comment above it names."""
    clauses = re.findall(rb"// package (\S+)", sketch.symbol.file.text[: sketch.symbol.binding.at])
    return clauses[-1].decode() if clauses else ""


def _nearness(user: File, provider: File, installed: set[Name]) -> tuple[bool, bool, int]:
    is_beside = user.source == provider.source
    shared = len({*folders_above(user.folder)} & {*folders_above(provider.folder)}) if is_beside else 0
    return is_beside, provider.source in installed, shared


def _is_imported(member: Symbol, user: File) -> bool:
    """Whether a wildcard brings it. That never brings an instance's method."""
    is_of_instance = member.binding.kind is Kind.FUNCTION and not member.binding.has(Flag.STATIC)
    return _is_visible(member, user) and not is_of_instance


def _is_visible(member: Symbol, user: File) -> bool:
    binding = member.binding
    if binding.has(Flag.PRIVATE):
        return member.file == user
    is_open = binding.has(Flag.PUBLIC | Flag.PROTECTED) or binding.kind is not Kind.FUNCTION
    return is_open or member.file.source == BUILT_IN or member.file.facts.package == user.facts.package


def _by_callee(options: Sequence[Found], file: File, call: Expr) -> Hashable:
    return file, call.of, *options
