"""Rust's modules, crates and methods. A type's `impl` blocks count as its supertypes, and their traits as theirs."""

import posixpath
import tomllib
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from acdc_mcp.facts.model import NONE, TOP, Binding, Expr, ExprId, Flag, Form, Kind, Op, Use
from acdc_mcp.memoized import memoized
from acdc_mcp.semantics.arguments import ArgumentMatch, callee_of, match_arguments
from acdc_mcp.semantics.project import BUILT_IN, File, folders_above, join, normalized
from acdc_mcp.semantics.resolver import LanguageRules
from acdc_mcp.semantics.values import (
    ANYTHING,
    UNSURE,
    Foreign,
    Found,
    Module,
    Object,
    Referent,
    Referents,
    Symbol,
    TypeVariable,
    Value,
    Values,
    declared_in,
    erased,
    is_outside,
    is_own,
    symbols_around,
    symbols_named,
    union,
)

_STANDARD = ("std", "core", "alloc")
_ROOT_FILES = ("lib.rs", "main.rs")
FOLDER_FILES = ("mod.rs", *_ROOT_FILES)
_DEEPEST = 8


class RustRules(LanguageRules):
    branches_share_a_type = True

    # Crates and modules

    @memoized
    def _manifests(self) -> dict[File, dict[str, Any]]:
        found = {}
        for file in self.project.ending("Cargo.toml"):
            with suppress(tomllib.TOMLDecodeError):
                found[file] = tomllib.loads(file.text.decode(errors="replace"))
        return found

    def module(self, file: File, name: str) -> Values:
        """A crate is foreign only if it is standard, or if a manifest takes it from a registry under its own name."""
        places = self.project.packages_for(file, "cargo").get(name, ())
        roots = [self.project.file(each.source, f"{each.folder}src/lib.rs") for each in places]
        wanted, linked = [], set()
        manifests = {} if any(roots) else self._manifests()
        for manifest, table in manifests.items():
            if _crate_name(_under(table, "lib").get("name") or _under(table, "package").get("name")) == name:
                path = normalized(manifest.folder, str(_under(table, "lib").get("path", "src/lib.rs")))
                roots.append(self.project.file(manifest.source, path))
            for holder in (table, _under(table, "workspace"), *_under(table, "target").values()):
                listed = _under(holder, "dependencies") | _under(holder, "dev-dependencies")
                same = [_under(listed, each) for each in listed if _crate_name(each) == name]
                wanted += same
                if manifest.folder in folders_above(file.folder):
                    linked |= {normalized(manifest.folder, str(it.get("path", ""))) for it in same}
        if roots:
            near = self.project.nearest(file, filter(None, roots))
            near = [each for each in near if posixpath.dirname(each.folder) in linked] or near
            return tuple(Module(name, (each,)) for each in near) or ANYTHING
        is_from_registry = wanted and all(each.keys().isdisjoint(("path", "package", "git")) for each in wanted)
        return (Foreign(name, is_module=True),) if name in _STANDARD or is_from_registry else ANYTHING

    def module_member(self, module: Module, name: str, use: Use) -> Referents:
        return self.names.in_scope(module.files[0], TOP, name, use)

    @memoized
    def _parent(self, file: File) -> File | None:
        """Finds the file that says `mod` of this one."""
        folder, _, name = (file.folder if file.name == "mod.rs" else file.path.removesuffix(".rs")).rpartition("/")
        if name in ("lib", "main"):
            return None
        paths = (f"{folder}.rs", *(join(folder, each) for each in FOLDER_FILES))
        near = [*(self.project.file(file.source, each) for each in paths), *self.project.files_in(file.source, folder)]
        others = (each for each in near if each and each != file)
        return next(self.project.declaring(name, rb"\bmod (?:r#)?NAME\s*;", "rust", others), None)

    def _module_at(self, file: File, scope: int, steps_up: int) -> Values:
        inline = symbols_around(file, scope, Kind.NAMESPACE)
        if steps_up < len(inline):
            return (Object(inline[steps_up], 1),)
        found = file if steps_up == len(inline) else self._parent(file)
        return (Module(found.path, (found,)),) if found else ANYTHING

    def value_of(self, symbol: Symbol) -> Values | None:
        file, binding = symbol.file, symbol.binding
        if binding.kind is not Kind.NAMESPACE or binding.body != NONE:
            return None
        inline = [file.facts.bindings[each].name for each in reversed(file.facts.bindings_around(binding.scope))]
        paths = [normalized(file.folder, *inline, file.facts.exprs[binding.value].name)]
        for folder in (file.path.removesuffix(".rs"), file.folder):  # a crate's root can have any name
            paths += (join(folder, *inline, binding.name.removeprefix("r#")) + ending for ending in (".rs", "/mod.rs"))
        found = (self.project.file(file.source, each) for each in paths)
        return next(((Module(it.path, (it,)),) for it in found if it and it.language == "rust"), ANYTHING)

    def own_value(self, file: File, expr: Expr) -> Values:
        if expr.name == "fields":
            ends = self.names.definitions(file, expr.of, Use.READ)
            variants = [Object(it.symbol) for it in ends if it.symbol.binding.has(Flag.VARIANT)]
            return tuple(variants) or self.types.instance(file, expr.of)
        if expr.name == "await":  # an async function's call is taken for its result already
            call = file.facts.exprs[expr.of]
            callees = self.calls.run_by(file, call)
            is_async = call.op is Op.CALL and callees and all(it.symbol.binding.has(Flag.ASYNC) for it in callees)
            return self.types.of(file, expr.of) if is_async else ANYTHING
        if expr.name != "crate":
            return self._module_at(file, expr.scope, 1 if expr.name == "super" else 0)
        return self._module_at(self._root_of(file), TOP, 0)

    def _root_of(self, file: File) -> File:
        """A macro may write the `mod` of a file. Unless that file is a program, it belongs to the crate around it."""
        for _ in range(_DEEPEST):
            file = self._parent(file) or file
        if file.name in _ROOT_FILES or "main" in file.facts.scopes[TOP].names:
            return file
        around = (it for name in _ROOT_FILES for it in file.above(name))
        return next((each for each in around if posixpath.basename(each.folder) == "src"), file)

    # Names

    def suits(self, binding: Binding, use: Use) -> bool:
        if use is Use.IMPORT:
            return True
        if use in (Use.TYPE, Use.SUPERTYPE):
            is_value = binding.kind in (Kind.VARIABLE, Kind.FUNCTION) and not binding.has(Flag.VARIANT)
            return not is_value and not binding.has(Flag.NAMED_AS_PARENT)
        if use is Use.WRITE:
            return binding.kind in (Kind.VARIABLE, Kind.IMPORT)
        return binding.kind is not Kind.NAMESPACE and not (binding.has(Flag.FIELD) and use is Use.CALL)

    def refine_identity(self, symbol: Symbol, identity: Hashable) -> Hashable:
        """A second `let` is another variable, but a function for another platform is the same."""
        is_local = symbol.binding.kind is Kind.VARIABLE and symbol.binding.since
        return symbol if is_local else (identity, symbol.binding.kind)

    def from_wildcards(self, file: File, scope: int, name: str, use: Use) -> Referents:
        """A glob brings an enum's variants, and those of a module's items that are not private to it."""
        if name in _STANDARD:
            return ()
        sources = union(self.types.of(file, each) for each in _globs_for(file, scope, name))
        own = (each for each in sources if not isinstance(each, Foreign))
        found = declared_in(it for each in own for it in self.members.find(each, name, use, file))
        items = (it for it in found if it.symbol.binding.has(Flag.VARIANT) or not self.members.owner(it.symbol))
        return [each for each in items if self._is_visible(each.symbol, file, scope)]

    def _is_visible(self, item: Symbol, file: File, scope: int) -> bool:
        """A private item is seen in the module that declares it, and in those inside that."""
        if not item.binding.has(Flag.PACKAGE):
            return True
        if file == item.file:
            return item.scope.start <= file.facts.scopes[scope].start <= item.scope.end
        for _ in range(_DEEPEST):
            file = self._parent(file) or file
            if file == item.file:
                return True
        return False

    def global_name(self, file: File, name: str, use: Use) -> Referents:
        found = self.names.in_prelude(name, use)
        return found or (self.module(file, name) if use in (Use.TYPE, Use.IMPORT) and name.islower() else ANYTHING)

    def refine_referents(self, file: File, expr: Expr, found: Referents) -> Referents:
        if expr.op is Op.NAME and expr.form is Form.MACRO:
            files = list(self._own_files(expr.name, rb"macro_rules!\s*NAME"))
            files = [file] if file in files else self.project.nearest(file, files)
            keyed = ((it, scope.names.get(f"{expr.name}!", ())) for it in files for scope in it.facts.scopes)
            return [Found(Symbol(it, each)) for it, numbers in keyed for each in numbers] or [Foreign(f"{expr.name}!")]
        if expr.op is Op.MEMBER and expr.form is Form.AFTER_DOT and expr.use is Use.READ:  # only a field can be read
            receivers = self.types.of(file, expr.of) or ANYTHING
            return [it for each in receivers for it in self.members.find(each, expr.name, Use.WRITE, file)]
        if expr.form is Form.AFTER_DOT and any(each.symbol.binding.has(Flag.STATIC) for each in declared_in(found)):
            return ANYTHING  # a function without `self` is passed over, for a trait's or the one behind a `Deref`
        if expr.op is Op.MEMBER and expr.use is Use.CALL and not declared_in(found):
            return self._or_extensions(found, self.types.of(file, expr.of), expr.name)
        return found

    def could_mean(self, symbol: Symbol, file: File, expr: Expr) -> bool:
        binding, is_member = symbol.binding, self.members.owner(symbol) is not None
        if expr.op is Op.NAME:
            return not is_member or binding.has(Flag.VARIANT)
        if expr.form is not Form.AFTER_DOT:
            return not binding.has(Flag.FIELD)
        if expr.use is not Use.CALL:
            return binding.has(Flag.FIELD)
        is_method = is_member and binding.kind is Kind.FUNCTION and not binding.has(Flag.STATIC)
        return is_method and len(binding.parameters) == len(file.facts.exprs[expr.call].args)

    # Members

    def _own_files(self, name: str, pattern: bytes, beside: File | None = None) -> Iterator[File]:
        """Finds the files of own code, or of the package of `beside`, that may declare the name."""
        source = beside.source if beside else None
        near = (it for it in self.project.holding(name) if not it.source.is_package or it.source == source)
        return self.project.declaring(name, pattern, "rust", near)

    def refine_supertypes(self, symbol: Symbol, written: Values) -> Values:
        found, name = list(written), symbol.binding.name
        if name and not symbol.binding.has(Flag.VARIANT):
            is_built_in = symbol.file.source == BUILT_IN
            files = [symbol.file] if is_built_in else self._own_files(name, rb"\bimpl\b[^{;]*NAME", symbol.file)
            for file in files:
                for block in (Symbol(file, at) for at, it in enumerate(file.facts.bindings) if it.owner != NONE):
                    types = self.types.instance(file, block.binding.owner)
                    if any(isinstance(each, Object) and each.symbol == symbol for each in types):
                        inferred: dict[Symbol, Values] = {}
                        self.calls.unify(types, self.types.concrete((TypeVariable(symbol),)), inferred, file)
                        arguments = tuple(inferred.get(it, ANYTHING) for it in self.types.parameters(block))
                        found.append(Object(block, 0, arguments))
        return tuple(found)

    def inherited(self, type_: Object, name: str, use: Use, receiver: Value | None) -> Referents:
        """A type's own members win over those that implement a trait, and these over a trait's own."""
        is_variable = isinstance(receiver, TypeVariable)
        this = replace(receiver, level=0) if receiver and is_variable else Object(type_.symbol, 0, type_.args)
        ranked: dict[tuple[bool, ...], list[Referent]] = {}
        lineage = (*self.members.lineage(type_), *self.names.builtin("Derived__"))
        for each in (it for it in lineage if isinstance(it, Object)):
            binding, substitution = each.symbol.binding, ((each.symbol, (this,)), *self.types.substitution(each))
            is_trait = binding.has(Flag.INTERFACE)
            rank = (binding.name == "Derived__", is_trait, not is_trait and bool(binding.supertypes))
            for member in self.members.own(each.symbol, name, use):
                if not (use is Use.READ and member.binding.has(Flag.FIELD) and not name.endswith("__")):
                    ranked.setdefault(rank, []).append(Found(member, substitution))
        return ranked[min(ranked)] if ranked else []

    def member(self, receiver: Value, name: str, use: Use, file: File) -> Referents:
        if name == "super" and isinstance(receiver, Module | Object):
            if isinstance(receiver, Module):
                return self._module_at(receiver.files[0], TOP, 1)
            return self._module_at(receiver.symbol.file, receiver.symbol.binding.scope, 0)
        if isinstance(receiver, Object) and receiver.symbol.binding.kind is Kind.NAMESPACE:
            return self.names.in_scope(receiver.symbol.file, receiver.symbol.binding.body, name, use)
        for _ in range(_DEEPEST):
            found = self.members.on_receiver(receiver, name, use, file)
            if found or not isinstance(receiver, Object):
                return found
            methods = declared_in(self.members.inherited(receiver, "deref", Use.CALL))
            if receiver.level or not methods:
                is_built_in = receiver.symbol.file.source == BUILT_IN
                return [Foreign(f"{receiver.symbol.binding.name}.{name}", is_opaque=True)] if is_built_in else ()
            receiver = (self.calls.returned(methods[0]) or ANYTHING)[0]
        return ANYTHING

    def foreign_member(self, receiver: Foreign, name: str) -> Referents:
        """A foreign type may dereference to its type argument."""
        is_sketched = receiver.level and (name == "Result" or receiver.name.partition(".")[0] in _STANDARD)
        if is_sketched and (found := self.names.in_prelude(name, Use.TYPE)):
            return found
        return super().foreign_member(receiver, name) if receiver.level or is_outside((receiver,)) else ANYTHING

    @memoized
    def _extensions(self, name: str) -> list[Symbol]:
        """The methods of our traits, and those that we implement for types that are not ours."""
        found = []
        for file in self._own_files(name, rb"\bfn NAME"):
            for method in symbols_named(file, name):
                block = method.container
                is_own_block = block and block.binding.kind is Kind.CLASS and self.members.owner(method) == block
                if block and is_own_block and (block.binding.has(Flag.INTERFACE) or block.binding.owner != NONE):
                    found.append(method)
        return found

    def _or_extensions(self, doubts: Referents, receivers: Values, name: str) -> Referents:
        """An `impl` of a trait of ours for the very type is sure. Any other may apply through a bound or a `Deref`."""
        if UNSURE in doubts:
            return doubts
        possible: list[Referent] = []
        for method in self._extensions(name):
            block = method.file.facts.bindings[method.scope.binding]
            is_ours = all(is_own(it) for each in block.supertypes for it in self.types.instance(method.file, each))
            types = self.types.instance(method.file, block.owner)
            is_for_it = not set(map(erased, receivers)).isdisjoint(map(erased, types))
            if is_ours and is_for_it and not any(isinstance(each, Object) and each.args for each in types):
                return [Found(method)]
            if is_ours or is_for_it or not all(isinstance(each, Object | Foreign) for each in types):
                possible.append(Found(method))
        return [*possible, *(doubts or ANYTHING)] if possible else doubts

    def refine_owner(self, symbol: Symbol, found: Symbol | None) -> Symbol | None:
        """A method belongs to the type of its `impl`. If that type is not ours, it belongs to the `impl` itself."""
        if found and found.binding.owner != NONE:
            return self.members.owner(found) or found
        is_blanket = any(isinstance(each, TypeVariable) for each in self.types.of(symbol.file, symbol.binding.owner))
        return None if is_blanket or (found and found.file.source == BUILT_IN != symbol.file.source) else found

    def overrides(self, member: Symbol, inherited: Symbol) -> bool:
        block, trait = member.container, inherited.container
        if not (block and trait and trait.binding.has(Flag.INTERFACE) and block.binding.owner != NONE):
            return False
        return self.members.is_subtype(block, Object(trait)) is not False

    def may_implement(self, function: Symbol, declared: Symbol) -> bool:
        return function.binding.name == declared.binding.name and self.overrides(function, declared)

    # Values

    def item(self, container: Value, position: int, file: File, index: Expr | None) -> Values | None:
        if isinstance(container, Object) and container.symbol.binding.name == "tuple":
            return None
        return self.types.of_referents(self.members.find(container, str(position), Use.WRITE, file)) or ANYTHING

    def result(self, callee: Value, file: File, call: Expr) -> Values | None:
        is_variant = call.op is Op.NEW and isinstance(callee, Object | TypeVariable) and not callee.level
        return (callee,) if is_variant else None

    def signature(self, type_: Value) -> Found | None:
        return next(filter(None, map(super().signature, self.types.concrete((type_,)))), None)

    def match_arguments(self, function: Symbol, parameters: list[Binding], file: File, call: Expr) -> ArgumentMatch:
        """`Till::total(till)` gives the receiver as an argument."""
        callee, block = callee_of(file.facts, call), function.container
        has_receiver = block and block.binding.kind is Kind.CLASS and not function.binding.has(Flag.STATIC)
        arguments = call.args[1:] if has_receiver and callee.form is not Form.AFTER_DOT else call.args
        return match_arguments(parameters, file.facts, arguments)


def _globs_for(file: File, scope: int, name: str) -> list[ExprId]:
    """The name that starts a glob's path comes from no glob that could need it: its own, or a later one like it."""
    globs, exprs, starts = file.facts.scopes[scope].wildcards, file.facts.exprs, []
    for number in globs:
        while exprs[number].op is Op.MEMBER:
            number = exprs[number].of
        starts.append(exprs[number].name if exprs[number].op is Op.NAME else "")
    first = starts.index(name) if name in starts else len(globs)
    return [each for place, each in enumerate(globs) if place < first or not starts[place]]


def _under(table: object, key: str) -> dict[str, Any]:
    found = table.get(key) if isinstance(table, dict) else None
    return found if isinstance(found, dict) else {}


def _crate_name(package: object) -> str:
    return str(package).replace("-", "_")
