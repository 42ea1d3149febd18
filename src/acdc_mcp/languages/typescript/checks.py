"""What the TypeScript compiler refuses, and what JavaScript throws."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

from acdc_mcp.facts.model import NONE, TOP, Expr, Flag, Kind, Op, Use, Visibility
from acdc_mcp.languages.shared.dynamic import DynamicChecks
from acdc_mcp.languages.typescript.reader import AMBIENT, INDEXED
from acdc_mcp.languages.typescript.rules import ELEMENT_KEYS, IS_MODULE, TypeScriptRules
from acdc_mcp.languages.typescript.shapes import PRIMITIVES, UNKNOWN_SHAPE, Shape, Shapes
from acdc_mcp.search.exact.matcher import compile_re2
from acdc_mcp.semantics.checks import Assignment, Expression, Keys, declared_type, header
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import BUILT_IN, File
from acdc_mcp.semantics.values import (
    UNSURE,
    Found,
    Function,
    Module,
    Object,
    Symbol,
    Value,
    built_in_name,
    declared_in,
    is_function,
    only,
    symbols_around,
)

_NOT_CODE = re.compile(
    r"[?!$+]|\.(?![cm]?[jt]sx?$|vue$|svelte$|json$)(?:s?css|less|sass|svg|png|jpe?g|gif|webp|avif|ico|mp\d|wa\w+|woff2?|ttf|node)$"
)
_GENERATED = re.compile(r"\b(?:dist|build|lib|out|gen|generated|__generated__|node_modules)/|\.gen(?:erated)?\b|/\.\w")
_APPROXIMATE = ("assign", "catch", "concat", "flat", "reduce", "then")
_LONGEST_CHAIN = 12
_UNIVERSAL = """__proto__ apply bind call constructor hasOwnProperty isPrototypeOf prototype toLocaleString toString
valueOf"""


@cache
def _platform_names() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("globals.txt").read_text("utf-8").partition("\n\n")[2].split())


def _may_add_to_another(type_: Symbol) -> bool:
    """Whether it is an interface that may only extend one of the platform or of a package, as `Window` often does."""
    if not type_.binding.has(Flag.INTERFACE):
        return False
    names = type_.file.facts.scopes[TOP].names
    ambient = {number for key, numbers in names.items() if key.startswith(AMBIENT) for number in numbers}
    if not ambient.isdisjoint(type_.file.facts.bindings_around(type_.binding.scope)):
        return True
    return type_.binding.name in _platform_names() and not IS_MODULE.search(type_.file.text)


class TypeScriptChecks(DynamicChecks):
    rules: TypeScriptRules
    universal_members = frozenset(_UNIVERSAL.split())
    static_through_instance = instance_member_through_class = async_calls_need_await = False
    counts_type_arguments = True
    makes_members = re.compile(rb"Object\.(?:assign|define)|\bProxy\b|\bthis\[")

    @cached_property
    def _shapes(self) -> Shapes:
        return Shapes(self)

    # The closed world

    def lacks_module(self, file: File, expr: Expr) -> Certainty | None:
        """A path names a file with any ending. A bare name may be a bundler's alias, or a package that is not here."""
        modules = self.rules.modules
        stems = modules.own_paths(file, expr.name)
        if _NOT_CODE.search(expr.name) or any(modules.has_file(file.source, each) for each in stems):
            return None
        if stems:
            paths = [each + ending for each in stems for ending in ("", ".ts", ".js", "/index.ts", "/index.js")]
            if self.is_unseen(file.source, paths) or any(each.startswith("..") for each in stems):
                return Certainty.HINT
            return Certainty.REGRESSION if _GENERATED.search(f"/{expr.name.lstrip('./')}") else Certainty.CERTAIN
        if modules.is_installed(file, expr.name):
            return Certainty.REGRESSION
        is_known = modules.is_foreign(file, expr.name) or ":" in expr.name or self.is_named_elsewhere(expr.name, file)
        return Certainty.HINT if is_known else Certainty.POSSIBLE

    def lacks_name(self, file: File, expr: Expr) -> Certainty:
        """A package that is not installed may declare a global, and a script may have one from any other."""
        name, spelled = expr.name, re.escape(expr.name.encode())
        if name in _platform_names():
            return Certainty.UNKNOWN
        if not IS_MODULE.search(file.text) or file.traits.is_markup or ".d." in file.name or expr.use is Use.WRITE:
            return Certainty.HINT
        if re.search(rb"(?:typeof|global[s ,\w]*?) %s\b" % spelled, file.text):
            return Certainty.HINT
        on_global = compile_re2(rb"declare global|\b(?:global|globalThis|window)\.%s\b" % spelled, spans_lines=True)
        for each in self.project.holding(name):
            is_script = each.has_facts and ".d." in each.name and not IS_MODULE.search(each.text)
            if is_script or on_global.search(each.text):
                return Certainty.HINT
        missing = self.rules.modules.not_installed(file)
        if any(re.search("nuxt|auto-import|nitro|wxt", each) for each in missing):
            return Certainty.HINT
        if missing or not self.rules.is_typed(file):
            may_be_global = self.is_named_elsewhere(name, file) and not self.declarations(name)
            return Certainty.REGRESSION if may_be_global else Certainty.LIKELY
        return Certainty.CERTAIN

    def lacks_member(self, receiver: Value, file: File, expr: Expr) -> Certainty:
        is_typed, certainty = self.rules.is_typed(file), super().lacks_member(receiver, file, expr)
        if isinstance(receiver, Module):
            is_interop = expr.name == "default" and receiver.files[0].source.is_package
            is_only_undefined = not is_typed and expr.use not in (Use.IMPORT, Use.CALL)
            return certainty & Certainty.HINT if is_interop or is_only_undefined else certainty
        if not isinstance(receiver, Object) or not certainty:
            return certainty
        merged = {it.binding.name for it in self.members.classes(receiver) if self._shapes.is_merged(it)}
        if merged and any(it.container and it.container.binding.name in merged for it in self.declarations(expr.name)):
            return Certainty.UNKNOWN
        if Certainty.REGRESSION not in certainty:
            return certainty
        class_ = receiver.symbol
        if not (is_typed and self.rules.is_typed(class_.file)):
            return self._lacks_in_javascript(receiver, file, expr)
        is_tested = re.search(rb"""["']%s["'](?:\s+in\b|\])""" % re.escape(expr.name.encode()), file.text)
        is_literal = not class_.binding.name and not class_.binding.has(Flag.INTERFACE)
        if is_tested or (is_literal and (file.facts.exprs[expr.of].op is Op.THIS or not self.members.names(class_))):
            return Certainty.HINT
        if self._is_approximate(Expression(file, expr.of)) or (receiver.outer and not class_.binding.name):
            return Certainty.REGRESSION
        if any(map(_may_add_to_another, self.members.classes(receiver))):
            return Certainty.REGRESSION
        if receiver.level and expr.name in ("name", "length"):
            return Certainty.UNKNOWN
        subclasses = self.subclasses(class_) if class_.binding.name else []
        is_narrower = any(self.members.own(each, expr.name, Use.READ) for each in subclasses)
        return certainty & (Certainty.LIKELY if is_narrower or is_literal else Certainty.CERTAIN)

    def _lacks_in_javascript(self, receiver: Object, file: File, expr: Expr) -> Certainty:
        """To read a missing member gives `undefined`. Only a call of it throws."""
        binding, home = receiver.symbol.binding, receiver.symbol.file.text
        is_exported = home.endswith(b"module.exports = ", 0, binding.at) and home.count(b"exports") == 1
        if is_exported and expr.use in (Use.CALL, Use.IMPORT) and not self.is_added_from_outside(expr.name):
            return Certainty.LIKELY
        is_class = binding.name and binding.at != NONE and binding.kind is Kind.CLASS
        is_patched = any(re.search(rb"\.prototype\b", each.file.text) for each in self.members.classes(receiver))
        is_called = expr.use is Use.CALL and not file.text.startswith(b"?.(", expr.at + len(expr.name))
        return (
            self.lacks_at_run_time(receiver, file, expr)
            if is_class and is_called and not is_patched
            else Certainty.HINT
        )

    def _is_approximate(self, value: Expression) -> bool:
        """Whether a value comes from a built-in function of which the prelude knows only the usual result."""
        for _ in range(_LONGEST_CHAIN):
            if value.op is Op.MEMBER and value.expr.use is Use.CALL and value.expr.name in _APPROXIMATE:
                return True
            if value.op is Op.NAME and (found := declared_in(self.names.referents(*value))):
                value = Expression(found[0].symbol.file, found[0].symbol.binding.value)
            else:
                value = value.args[0] if value.op is Op.EITHER else value.of
        return False

    def is_closed(self, type_: Object) -> Certainty:
        """A decorator does not change a class's type, but another declaration may add to it."""
        for each in self.members.lineage(type_):
            if not isinstance(each, Object) or built_in_name(each) or self._shapes.is_merged(each.symbol):
                return Certainty.HINT
            if any(name == INDEXED or re.match(r"\[(?!Symbol)", name) for name in self.members.names(each.symbol)):
                return Certainty.HINT
        return Certainty.CERTAIN

    # Uses and declarations

    def can_see(self, file: File, expr: Expr, symbol: Symbol) -> bool:
        owner = symbol.container
        if not owner or owner in symbols_around(file, expr.scope) or file.text.endswith((b'"', b"'"), 0, expr.at):
            return True
        is_protected = symbol.binding.visibility is Visibility.PROTECTED
        return is_protected and (b"this:" in file.text or self.is_in_subclass(file, expr, owner))

    def is_required(self, member: Symbol) -> bool:
        owner, binding = member.container, member.binding
        is_in_interface = bool(owner and owner.binding.has(Flag.INTERFACE) and binding.name)
        return (is_in_interface or binding.has(Flag.ABSTRACT)) and not binding.has(Flag.OPTIONAL | Flag.STATIC)

    def requirements(self, class_: Symbol) -> list[Symbol]:
        """A type that is computed from another, as by `Partial`, may require less than that."""
        classes = self.members.classes(Object(class_))
        written = (Expression(each.file, it) for each in classes for it in each.binding.supertypes)
        return super().requirements(class_) if all(map(self._shapes.is_plain, written)) else []

    def must_be_complete(self, class_: Symbol) -> Certainty:
        is_checked = b"class" in header(class_) and self.rules.is_typed(class_.file) and ".d." not in class_.file.name
        return super().must_be_complete(class_) if is_checked else Certainty.UNKNOWN

    def can_be_made(self, class_: Symbol, file: File, call: Expr) -> bool:
        return not (call.op is Op.NEW and class_.binding.has(Flag.ABSTRACT) and self.rules.is_typed(file))

    # Values

    def _shape(self, given: Assignment) -> Shape:
        if given.declared and self.rules.is_typed(given.value.file) and self.rules.is_typed(given.declared.file):
            return self._shapes.of(given.declared)
        return UNKNOWN_SHAPE

    def written_type(self, function: Symbol, position: int) -> Expression | None:
        """A parameter without a type may get it from a type argument in its function's declaration."""
        written = super().written_type(function, position)
        if written or position or not self.rules.is_typed(function.file):
            return written
        file, binding = function.file, function.binding
        given = self.types.of_symbol(Symbol(file, binding.parameters[0])) if binding.parameters else ()
        if not given or UNSURE in given:
            return None
        start, end = (
            max(file.text.rfind(b"const ", 0, binding.body_at), 0),
            file.facts.bindings[binding.parameters[0]].at,
        )
        generics = (it for it in file.facts.exprs if it.op is Op.INDEX and start < file.facts.exprs[it.of].at < end)
        arguments = (Expression(file, it) for each in generics for it in each.args)
        return next((each for each in arguments if self.types.instance(*each) == given), None)

    def to_type_arguments(self, file: File, call: Expr) -> Iterator[Assignment]:
        callee = Expression(file, call.of)
        if callee.op is not Op.INDEX or not (function := only(self.calls.run_by(file, call), Found)):
            return
        spelled = dict(
            zip((it.binding.name for it in self.types.parameters(function.symbol)), callee.args, strict=False)
        )
        for parameter, number in self.calls.match(function.symbol, file, call).pairs:
            argument, declared = Expression(file, number), Expression(function.symbol.file, parameter.type)
            types = declared.args if declared.op is Op.EITHER else [declared]
            names = [each.expr.name for each in types if each.op is not Op.DEFINED]
            if len(names) == 1 and (type_ := spelled.get(names[0])) and argument.op in (Op.RECORD, Op.STRING):
                yield self._assignment(argument, type_, type_.expr.name or "its type", argument.expr.start)

    def _assignment(self, value: Expression, declared: Expression, name: str, at: int) -> Assignment:
        return Assignment(value, self.types.instance(*declared), declared, name, at)

    def keys(self, given: Assignment) -> Keys | None:
        shape, record = self._shape(given), given.value
        # To spread an `any` makes the whole record one, and then no key is refused.
        may_be_any = any(UNSURE in self.types.of(*each.of) for each in record.args if each.op is Op.SPREAD)
        allowed = None if shape.is_open or may_be_any or not shape.keys else list(shape.keys)
        if record.expr.call == NONE or not given.declared:
            return Keys(allowed, sorted(shape.required))
        if allowed:
            allowed += (
                it for it in record.file.facts.fields(record.expr) if it in ELEMENT_KEYS or not it.isidentifier()
            )
        has_defaults = b"defaultProps" in given.declared.file.text or b"defaultProps" in record.file.text
        return Keys(allowed, [] if has_defaults else sorted(shape.required))

    def parts(self, given: Assignment) -> Iterator[Assignment]:
        value = given.value
        if given.declared and value.op is Op.LIST and (item := self._shapes.item(given.declared)):
            for each in value.args:
                yield self._assignment(each, item, given.name, given.at if each.expr.start == NONE else each.expr.start)
        keys = self._shape(given).keys if value.op is Op.RECORD else {}
        for field in (each for each in value.args if each.op is Op.KEYWORD):
            name, at, member = field.expr.name, field.expr.start, keys.get(field.expr.name)
            if name == "children" and value.expr.call != NONE:
                continue
            if isinstance(member, Symbol) and is_function(member):
                yield Assignment(field.of, (Function((Found(member),)),), None, name, at)
            elif declared := declared_type(member) if isinstance(member, Symbol) else member:
                yield self._assignment(field.of, declared, name, at)

    def unmet(self, given: Assignment) -> Iterator[tuple[Symbol, Certainty]]:
        """A test that the resolver does not follow may have narrowed the value."""
        wanted = self._shape(given)
        written = self._type_of(given.value) if wanted.required else None
        if written and not (actual := self._shapes.of(written)).is_open:
            for key in sorted(wanted.required - actual.keys.keys()):
                if isinstance(member := wanted.keys[key], Symbol):
                    yield member, Certainty.LIKELY

    def refuses(self, given: Assignment) -> Certainty:
        is_refused = given.declared and self._conflicts(given.value, given.declared)
        return Certainty.CERTAIN if is_refused or self._is_wrong_callback(given) else Certainty.UNKNOWN

    def _conflicts(self, value: Expression, wanted: Expression) -> bool:
        if not self.rules.is_typed(wanted.file) or not (kinds := self._shapes.kinds(wanted)):
            return False
        if value.op is Op.STRING and not value.args and (allowed := self._shapes.strings(wanted)):
            return value.expr.name not in allowed
        actual = self._kinds_of(value)
        if "promise" in actual and value.op is Op.CALL:  # no test has ruled out any of a call's alternatives
            return "promise" not in kinds
        may_have_keys = "object" in kinds and actual & {"array", "function"}
        return bool(actual) and actual.isdisjoint(kinds) and not may_have_keys

    def _kinds_of(self, value: Expression) -> set[str]:
        if kind := {Op.STRING: "string", Op.LIST: "array", Op.RECORD: "object"}.get(value.op):
            return {kind}
        if value.op is Op.INSTANCE and value.expr.start != NONE:
            text = value.file.text[value.expr.start : value.expr.end]
            return {"number"} if text.isdigit() else {"boolean"} if text in (b"true", b"false") else set()
        written = self._type_of(value)
        kinds = self._shapes.kinds(written) if written else set()
        return set() if "object" in kinds and not kinds.isdisjoint(PRIMITIVES) else kinds

    def _type_of(self, value: Expression) -> Expression | None:
        """Finds the type that a variable, or the function of a call, is declared with."""
        is_call = value.op is Op.CALL
        symbols = self._shapes.declared(value.of if is_call else value)
        if len(symbols) > 1 and is_call:
            symbols = [each.symbol for each in self.calls.run_by(value.file, value.expr)]
        if len(symbols) != 1 or symbols[0].file.source == BUILT_IN:
            return None
        is_declared = is_function(symbols[0]) if is_call else symbols[0].binding.kind is Kind.VARIABLE
        return declared_type(symbols[0]) if is_declared else None

    def _is_wrong_callback(self, given: Assignment) -> bool:
        """Whether a function needs more arguments than it will get, or gives another kind of result than it must."""
        wanted = only(given.expected, Function) if given.value.op is not Op.CALL else None
        value = only(self.types.of(*given.value), Function) if wanted else None
        if not (wanted and value) or len(value.options + wanted.options) != 2:
            return False
        function, signature = value.options[0].symbol, wanted.options[0].symbol
        if any(each.file.source == BUILT_IN or not self.rules.is_typed(each.file) for each in (function, signature)):
            return False
        if not self.rules.can_replace(self.calls.parameters(function), self.calls.parameters(signature)):
            return True
        if not (result := declared_type(signature)) or b"void" in signature.text:
            return False
        kinds, actual = self._shapes.kinds(result), self._kinds_returned(function)
        return bool(kinds and actual) and kinds.isdisjoint(actual) and not ("object" in kinds and "array" in actual)

    def _kinds_returned(self, function: Symbol) -> set[str]:
        if declared := declared_type(function):
            return self._shapes.kinds(declared)
        if function.binding.has(Flag.ASYNC):
            return {"promise"}
        return self._kinds_of(Expression(function.file, function.binding.value))
