"""What the TypeScript compiler refuses, and what JavaScript throws."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

from acdc_mcp.facts.model import NONE, Expr, Flag, Kind, Op, Use, Visibility
from acdc_mcp.languages.shared.dynamic import DynamicChecks
from acdc_mcp.languages.typescript.reader import INDEXED
from acdc_mcp.languages.typescript.rules import ELEMENT_KEYS, IS_MODULE, TypeScriptRules
from acdc_mcp.languages.typescript.shapes import PRIMITIVES, UNKNOWN_SHAPE, Shape, Shapes
from acdc_mcp.semantics.checks import Given, Keys, Written
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import BUILT_IN, File
from acdc_mcp.semantics.values import UNSURE, Found, Function, Module, Object, Symbol, Value, declared_in, is_function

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


class TypeScriptChecks(DynamicChecks):
    rules: TypeScriptRules
    universal_members = frozenset(_UNIVERSAL.split())
    static_through_instance = instance_member_through_class = False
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
        name = expr.name
        if name in _platform_names():
            return Certainty.UNKNOWN
        if not IS_MODULE.search(file.text) or file.traits.is_markup or ".d." in file.name or expr.use is Use.WRITE:
            return Certainty.HINT
        if re.search(rb"(?:typeof|global[s ,\w]*?) %s\b" % re.escape(name.encode()), file.text):
            return Certainty.HINT
        for each in self.project.holding(name):
            is_script = each.has_facts and ".d." in each.name and not IS_MODULE.search(each.text)
            if is_script or re.search(
                rb"declare global|\b(?:global|globalThis|window)\.%s\b" % re.escape(name.encode()), each.text
            ):
                return Certainty.HINT
        missing = self.rules.modules.not_installed(file)
        if any(re.search("nuxt|auto-import|nitro|wxt", each) for each in missing):
            return Certainty.HINT
        if missing or not self.rules.is_typed(file):
            return (
                Certainty.REGRESSION
                if self.is_named_elsewhere(name, file) and not self.declarations(name)
                else Certainty.LIKELY
            )
        return Certainty.CERTAIN

    def lacks_member(self, receiver: Value, file: File, expr: Expr) -> Certainty:
        is_typed = self.rules.is_typed(file)
        if isinstance(receiver, Module):
            is_interop = expr.name == "default" and receiver.files[0].source.is_package
            is_only_undefined = not is_typed and expr.use not in (Use.IMPORT, Use.CALL)
            return super().lacks_member(receiver, file, expr) & (
                Certainty.HINT if is_interop or is_only_undefined else Certainty.CERTAIN
            )
        certainty = super().lacks_member(receiver, file, expr)
        if not isinstance(receiver, Object) or not certainty:
            return certainty
        merged = {it.binding.name for it in self.members.classes(receiver) if self._shapes.is_merged(it)}
        if merged and any(it.container and it.container.binding.name in merged for it in self.declarations(expr.name)):
            return Certainty.UNKNOWN
        if Certainty.REGRESSION not in certainty:
            return certainty
        class_, text = receiver.symbol, file.text
        if not (is_typed and self.rules.is_typed(class_.file)):
            home = class_.file.text
            is_exported = home.endswith(b"module.exports = ", 0, class_.binding.at) and home.count(b"exports") == 1
            if is_exported and expr.use in (Use.CALL, Use.IMPORT) and not self.is_added_from_outside(expr.name):
                return Certainty.LIKELY
            is_class = class_.binding.name and class_.binding.at != NONE and class_.binding.kind is Kind.CLASS
            is_patched = any(re.search(rb"\.prototype\b", each.file.text) for each in self.members.classes(receiver))
            is_thrown = (
                is_class
                and not is_patched
                and expr.use is Use.CALL
                and b"?.(" not in text[expr.at :][: len(expr.name) + 3]
            )
            return self.lacks_at_run_time(receiver, file, expr) if is_thrown else Certainty.HINT
        is_tested = re.search(rb"""["']%s["'](?:\s+in\b|\])""" % re.escape(expr.name.encode()), text)
        is_literal = not class_.binding.name and not class_.binding.has(Flag.INTERFACE)
        if is_tested or (is_literal and (file.facts.exprs[expr.of].op is Op.THIS or not self.members.names(class_))):
            return Certainty.HINT
        if self._is_approximate(file, expr.of) or (receiver.outer and not class_.binding.name):
            return Certainty.REGRESSION
        if receiver.level and expr.name in ("name", "length"):
            return Certainty.UNKNOWN
        subclasses = self.subclasses(class_) if class_.binding.name else []
        is_narrower = any(self.members.own(each, expr.name, Use.READ) for each in subclasses)
        return certainty & (Certainty.LIKELY if is_narrower or is_literal else Certainty.CERTAIN)

    def _is_approximate(self, file: File, value: int) -> bool:
        """Whether a value comes from a built-in function of which the prelude knows only the usual result."""
        for _ in range(_LONGEST_CHAIN):
            expr = file.facts.exprs[value]
            if expr.op is Op.MEMBER and expr.use is Use.CALL and expr.name in _APPROXIMATE:
                return True
            if expr.op is Op.NAME and (found := declared_in(self.names.referents(file, value))):
                file, value = found[0].symbol.file, found[0].symbol.binding.value
            else:
                value = expr.args[0] if expr.op is Op.EITHER else expr.of
        return False

    def is_closed(self, type_: Object) -> Certainty:
        """A decorator does not change a class's type, but another declaration may add to it."""
        for each in self.members.lineage(type_):
            if (
                not isinstance(each, Object)
                or each.symbol.file.source == BUILT_IN
                or self._shapes.is_merged(each.symbol)
            ):
                return Certainty.HINT
            if any(name == INDEXED or re.match(r"\[(?!Symbol)", name) for name in self.members.names(each.symbol)):
                return Certainty.HINT
        return Certainty.CERTAIN

    # Uses and declarations

    def can_see(self, file: File, expr: Expr, symbol: Symbol) -> bool:
        owner = symbol.container
        around = [Symbol(file, each) for each in file.facts.bindings_around(expr.scope)]
        if not owner or owner in around or file.text[expr.at - 1 : expr.at] in (b'"', b"'"):
            return True
        if symbol.binding.visibility is not Visibility.PROTECTED:
            return False
        classes = (each for each in around if each.binding.kind is Kind.CLASS)
        return b"this:" in file.text or any(self.members.derives(it, Object(owner)) is not False for it in classes)

    def is_required(self, member: Symbol) -> bool:
        owner, binding = member.container, member.binding
        is_in_interface = bool(owner and owner.binding.has(Flag.INTERFACE) and binding.name)
        return (is_in_interface or binding.has(Flag.ABSTRACT)) and not binding.has(Flag.OPTIONAL | Flag.STATIC)

    def requirements(self, class_: Symbol) -> list[Symbol]:
        """A type that is computed from another, as by `Partial`, may require less than that."""
        written = ((it.file, each) for it in self.members.classes(Object(class_)) for each in it.binding.supertypes)
        return super().requirements(class_) if all(map(self._shapes.is_plain, written)) else []

    def must_be_complete(self, class_: Symbol) -> Certainty:
        is_class = class_.file.text.find(b"class", class_.binding.start, class_.binding.body_at) >= 0
        is_checked = is_class and self.rules.is_typed(class_.file) and ".d." not in class_.file.name
        return super().must_be_complete(class_) if is_checked else Certainty.UNKNOWN

    def can_be_made(self, class_: Symbol, file: File, call: Expr) -> bool:
        return not (call.op is Op.NEW and class_.binding.has(Flag.ABSTRACT) and self.rules.is_typed(file))

    # Values

    def _shape(self, given: Given) -> Shape:
        is_checked = given.written and self.rules.is_typed(given.file) and self.rules.is_typed(given.written[0])
        return self._shapes.of(given.written) if given.written and is_checked else UNKNOWN_SHAPE

    def written_type(self, function: Symbol, position: int) -> Written | None:
        """A parameter without a type may get it from a type argument in its function's declaration."""
        written = super().written_type(function, position)
        if written or position or not self.rules.is_typed(function.file):
            return written
        file, binding = function.file, function.binding
        given = self.types.of_symbol(Symbol(file, binding.parameters[0])) if binding.parameters else ()
        if not given or UNSURE in given:
            return None
        start = max(file.text.rfind(b"const ", 0, binding.body_at), 0)
        for expr in file.facts.exprs:
            if (
                expr.op is Op.INDEX
                and start < file.facts.exprs[expr.of].at < file.facts.bindings[binding.parameters[0]].at
            ):
                for each in expr.args:
                    if self.types.instance(file, each) == given:
                        return file, each
        return None

    def to_type_arguments(self, file: File, call: Expr) -> list[Given]:
        callee, found = file.facts.exprs[call.of], []
        functions = self.calls.run_by(file, call) if callee.op is Op.INDEX else []
        for function in (each.symbol for each in functions if len(functions) == 1):
            exprs = function.file.facts.exprs
            spelled = dict(zip((it.binding.name for it in self.types.parameters(function)), callee.args, strict=False))
            for parameter, argument in self.calls.match(function, file, call).pairs:
                types = exprs[parameter.type].args if exprs[parameter.type].op is Op.EITHER else (parameter.type,)
                names = [exprs[each].name for each in types if exprs[each].op is not Op.DEFINED]
                if len(names) == 1 and names[0] in spelled and file.facts.exprs[argument].op in (Op.RECORD, Op.STRING):
                    written, name = (file, spelled[names[0]]), file.facts.exprs[spelled[names[0]]].name or "its type"
                    at = file.facts.exprs[argument].start
                    found.append(Given(file, argument, self.types.instance(*written), written, name, at))
        return found

    def keys(self, given: Given) -> Keys | None:
        shape, record = self._shape(given), given.file.facts.exprs[given.value]
        fields = (given.file.facts.exprs[each] for each in record.args)
        # To spread an `any` makes the whole record one, and then no key is refused.
        may_be_any = any(UNSURE in self.types.of(given.file, each.of) for each in fields if each.op is Op.SPREAD)
        allowed = None if shape.is_open or may_be_any or not shape.keys else list(shape.keys)
        if record.call == NONE or not given.written:
            return Keys(allowed, sorted(shape.required))
        spelled = given.file.facts.fields(record)
        allowed = allowed and [
            *allowed,
            *(each for each in spelled if each in ELEMENT_KEYS or not each.isidentifier()),
        ]
        has_defaults = b"defaultProps" in given.written[0].text or b"defaultProps" in given.file.text
        return Keys(allowed, [] if has_defaults else sorted(shape.required))

    def parts(self, given: Given) -> Iterator[Given]:
        exprs = given.file.facts.exprs
        expr = exprs[given.value]
        if not given.written:
            return
        if expr.op is Op.RECORD:
            keys = self._shape(given).keys
            for field in (exprs[each] for each in expr.args):
                member = (
                    keys.get(field.name)
                    if field.op is Op.KEYWORD and (field.name != "children" or expr.call == NONE)
                    else None
                )
                if isinstance(member, Symbol) and is_function(member):
                    yield Given(given.file, field.of, (Function((Found(member),)),), None, field.name, field.start)
                elif member and not (isinstance(member, Symbol) and member.binding.type == NONE):
                    written = (member.file, member.binding.type) if isinstance(member, Symbol) else member
                    yield Given(given.file, field.of, self.types.instance(*written), written, field.name, field.start)
        elif expr.op is Op.LIST and (item := self._shapes.item(given.written)):
            for each in expr.args:
                at = exprs[each].start if exprs[each].start != NONE else given.at
                yield Given(given.file, each, self.types.instance(*item), item, given.name, at)

    def unmet(self, given: Given) -> Iterator[tuple[Symbol, Certainty]]:
        """A test that the resolver does not follow may have narrowed the value."""
        wanted = self._shape(given)
        written = self._type_of(given.file, given.value) if wanted.required else None
        if written and not (actual := self._shapes.of(written)).is_open:
            for key in sorted(wanted.required - actual.keys.keys()):
                if isinstance(member := wanted.keys[key], Symbol):
                    yield member, Certainty.LIKELY

    def refuses(self, given: Given) -> Certainty:
        is_refused = bool(given.written and self._conflicts(given.file, given.value, given.written))
        return Certainty.CERTAIN if is_refused or self._is_wrong_callback(given) else Certainty.UNKNOWN

    def _conflicts(self, file: File, value: int, wanted: Written) -> bool:
        expr, kinds = file.facts.exprs[value], self._shapes.kinds(wanted) if self.rules.is_typed(wanted[0]) else set()
        if not kinds:
            return False
        if expr.op is Op.STRING and not expr.args and (allowed := self._shapes.strings(wanted)):
            return expr.name not in allowed
        actual = self._kinds_of(file, value)
        if "promise" in actual and expr.op is Op.CALL:  # no test has ruled out any of a call's alternatives
            return "promise" not in kinds
        may_have_keys = "object" in kinds and actual & {"array", "function"}
        return bool(actual) and actual.isdisjoint(kinds) and not may_have_keys

    def _kinds_of(self, file: File, value: int) -> set[str]:
        expr = file.facts.exprs[value]
        if kind := {Op.STRING: "string", Op.LIST: "array", Op.RECORD: "object"}.get(expr.op):
            return {kind}
        if expr.op is Op.INSTANCE and expr.start != NONE:
            text = file.text[expr.start : expr.end]
            return {"number"} if text.isdigit() else {"boolean"} if text in (b"true", b"false") else set()
        written = self._type_of(file, value)
        kinds = self._shapes.kinds(written) if written else set()
        return set() if "object" in kinds and not kinds.isdisjoint(PRIMITIVES) else kinds

    def _type_of(self, file: File, value: int) -> Written | None:
        """Finds the type that a variable, or the function of a call, is declared with."""
        expr = file.facts.exprs[value]
        reference = expr.of if expr.op is Op.CALL else value
        symbols = self._shapes.declared(file, reference) if file.facts.exprs[reference].at != NONE else []
        if len(symbols) > 1 and expr.op is Op.CALL:
            symbols = [each.symbol for each in self.calls.run_by(file, expr)]
        if len(symbols) != 1 or symbols[0].file.source == BUILT_IN or symbols[0].binding.type == NONE:
            return None
        is_declared = is_function(symbols[0]) if expr.op is Op.CALL else symbols[0].binding.kind is Kind.VARIABLE
        return (symbols[0].file, symbols[0].binding.type) if is_declared else None

    def _is_wrong_callback(self, given: Given) -> bool:
        """Whether a function needs more arguments than it will get, or gives another kind of result than it must."""
        if len(given.expected) != 1 or not isinstance(wanted := given.expected[0], Function):
            return False
        values = self.types.of(given.file, given.value)
        if len(values) != 1 or not isinstance(values[0], Function) or len(values[0].options + wanted.options) != 2:
            return False
        function, signature = values[0].options[0].symbol, wanted.options[0].symbol
        if not (self.rules.is_typed(signature.file) and self.rules.is_typed(function.file)):
            return False
        if (
            BUILT_IN in (function.file.source, signature.file.source)
            or given.file.facts.exprs[given.value].op is Op.CALL
        ):
            return False
        if not self.rules.can_replace(self.calls.parameters(function), self.calls.parameters(signature)):
            return True
        result = signature.file, signature.binding.type
        kinds = (
            self._shapes.kinds(result)
            if result[1] != NONE and b"void" not in signature.file.text[signature.binding.start : signature.binding.end]
            else set()
        )
        if function.binding.type != NONE:
            actual = self._shapes.kinds((function.file, function.binding.type))
        else:
            actual = (
                {"promise"}
                if function.binding.has(Flag.ASYNC)
                else self._kinds_of(function.file, function.binding.value)
            )
        return bool(kinds and actual) and kinds.isdisjoint(actual) and not ("object" in kinds and "array" in actual)
