"""What the Go compiler refuses."""

import re
from collections.abc import Iterator

from acdc_mcp.facts.model import NONE, TOP, UNKNOWN, Expr, Flag, Form, Kind, Op, Use
from acdc_mcp.languages.go.rules import GoRules, may_be_same
from acdc_mcp.semantics.checks import Assignment, Checks, Expression, Keys, declared_type
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import BUILT_IN, File, join
from acdc_mcp.semantics.values import (
    Foreign,
    Found,
    Function,
    Module,
    Object,
    Symbol,
    Value,
    Values,
    built_in_name,
    declared_in,
    has_class,
    only,
    top_level,
)

_FOR_ONE_PLATFORM = re.compile(
    r"_(?:aix|android|darwin|dragonfly|\w+bsd|illumos|ios|js|linux|plan9|solaris|wasip1|windows|zos"
    r"|386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)(?:_test)?\.go$"
)
_ENDINGS_OF_GENERATED = (".pb.go", "_gen.go", ".gen.go", "_string.go", "_generated.go")
_GENERATED = ("zz_generated.go", "mock_a.go", "bindata.go", *(f"a{each}" for each in _ENDINGS_OF_GENERATED))
"""If git ignores a file of such a name, a build may add to the package."""
_LONGEST_CHAIN = 6


class GoChecks(Checks):
    rules: GoRules
    counts_type_arguments = True

    def limit(self, file: File, at: int, expr: Expr | None) -> Certainty:
        """Test data, and a file whose name starts with an underscore, are not built."""
        is_left_out = "testdata" in file.path.split("/") or file.name.startswith("_")
        return Certainty.HINT if is_left_out else Certainty.CERTAIN

    def is_whole(self, file: File) -> Certainty:
        if not file.source.is_package and self.is_unseen(file.source, [join(file.folder, it) for it in _GENERATED]):
            return Certainty.HINT
        return super().is_whole(file)

    def lacks_module(self, file: File, expr: Expr) -> Certainty:
        """A package of an own module must have its folder. Any other must be standard, or of a required module."""
        if not (manifest := next(file.above("go.mod"), None)):
            return Certainty.UNKNOWN
        mod = self.rules.packages.parsed(manifest)
        if any(f"{expr.name}/".startswith(f"{each.path}/") for each in mod.requires):
            is_installed = any(f"{expr.name}/".startswith(f"{it}/") for it in self.project.packages_for(file, "golang"))
            return Certainty.LIKELY if is_installed else Certainty.HINT
        if f"{expr.name}/".startswith(f"{mod.module}/"):
            folder = join(manifest.folder, expr.name[len(mod.module) :].strip("/"))
            paths = [join(folder, each) for each in ("a.go", *_GENERATED)]
            return Certainty.HINT if self.is_unseen(file.source, paths) else Certainty.CERTAIN
        if "." not in expr.name.partition("/")[0]:
            return Certainty.REGRESSION
        lists_all = re.match(r"1\.(?:1[7-9]|[2-9]\d)", mod.go)
        has_workspace = any(file.above("go.work")) or self.is_unseen(file.source, ["go.work"])
        return Certainty.CERTAIN if lists_all and not has_workspace else Certainty.LIKELY

    def lacks_name(self, file: File, expr: Expr) -> Certainty:
        """A package that is not here may have another name than its path suggests, or lend all its names."""
        facts = file.facts
        if expr.name == "_":
            return Certainty.UNKNOWN
        lent = [it for each in facts.scopes[TOP].wildcards for it in self.types.of(file, each)]
        if not all(isinstance(each, Module) for each in lent):
            return Certainty.HINT
        if file.text.startswith(b".", expr.at + len(expr.name)):
            used = {each.name for each in facts.exprs if each.op is Op.NAME}
            if any(each.kind is Kind.IMPORT and each.name not in used for each in facts.bindings):
                return Certainty.HINT
        beside = self.project.files_in(file.source, file.folder)
        is_hidden = any(expr.name.encode() in it.text and it.has_facts and it.may_hide(expr.name) for it in beside)
        return Certainty.HINT if is_hidden else self.is_whole(file)

    def lacks_member(self, receiver: Value, file: File, expr: Expr) -> Certainty:
        if expr.form is Form.LITERAL_KEY and isinstance(receiver, Object) and receiver.symbol.binding.body == NONE:
            return Certainty.HINT
        certainty = super().lacks_member(receiver, file, expr)
        is_standard = certainty is Certainty.LIKELY
        return Certainty.HINT if is_standard and self._needs_newer_go(file) else certainty

    def _needs_newer_go(self, file: File) -> bool:
        """Whether its module asks for a later release than the one whose standard library is here."""
        manifest = next(file.above("go.mod"), None)
        asked = _release(self.rules.packages.parsed(manifest).go) if manifest else []
        return any(_release(each.version) < asked for each in self.project.sources if each.base == "pkg:std/go")

    def is_closed(self, type_: Object) -> Certainty:
        is_read = all(isinstance(each, Object | Function) for each in self.members.lineage(type_))
        return Certainty.CERTAIN if is_read else Certainty.HINT

    def can_see(self, file: File, expr: Expr, symbol: Symbol) -> bool:
        home = symbol.file
        return home.source == BUILT_IN or (home.source, home.folder) == (file.source, file.folder)

    def can_infer(self, function: Symbol) -> bool:
        """Only the arguments and the bounds tell what a type parameter is."""
        bindings, text = function.file.facts.bindings, function.file.text
        own = [bindings[each] for each in function.binding.type_parameters]
        end = max((bindings[each].end for each in function.binding.parameters), default=own[-1].end if own else 0)
        words = re.findall(rb"\w+", text[function.binding.at : end])
        unbounded = [each for each in own if function.file.facts.exprs[each.type].name in ("any", "comparable")]
        return all(words.count(each.name.encode()) > 1 for each in unbounded)

    def result_count(self, function: Found) -> int | None:
        binding, exprs = function.symbol.binding, function.symbol.file.facts.exprs
        if binding.type == NONE:
            return 0
        return len(exprs[binding.type].args) if exprs[binding.type].name == "tuple" else 1

    def must_be_complete(self, class_: Symbol) -> Certainty:
        """Embedding lends methods, and demands none."""
        return Certainty.UNKNOWN

    def can_override(self, method: Symbol, inherited: Symbol) -> bool:
        return True

    def is_made_from_fields(self, class_: Symbol) -> bool:
        return True

    def clashes(self, symbol: Symbol) -> Symbol | None:
        """Files that are built for different platforms may each declare the name."""
        file, binding = symbol.file, symbol.binding
        if binding.scope != TOP or binding.kind is Kind.IMPORT or binding.name in ("", "_", "init", "main"):
            return None
        owner = file.facts.exprs[binding.owner].name if binding.owner != NONE else ""
        key = f"{owner}.{binding.name}" if owner else binding.name
        for other in self.project.files_in(file.source, file.folder):
            is_near = other.language == file.language and binding.name.encode() in other.text
            if is_near and other.facts.package == file.facts.package and _condition(file) == _condition(other):
                for each in top_level(other, key):
                    if each != symbol and each.binding.kind is not Kind.IMPORT:
                        return each
        return None

    # Values

    def keys(self, given: Assignment) -> Keys | None:
        """A literal without keys must give every field."""
        fields, struct = given.value.args, only(given.expected, Object)
        if not fields or fields[0].op is Op.KEYWORD or not struct or built_in_name(struct):
            return None
        binding = struct.symbol.binding
        if binding.body == NONE or binding.has(Flag.INTERFACE) or self.types.of(*given.value) != given.expected:
            return None
        names = [name for name, numbers in struct.symbol.file.facts.scopes[binding.body].names.items() for _ in numbers]
        return Keys(names, names)

    def unmet(self, given: Assignment) -> Iterator[tuple[Symbol, Certainty]]:
        interface = only(given.expected, Object)
        required = self.rules.required(interface.symbol) if interface else []
        value = only(self.types.of(*given.value), Object) if required else None
        if not value or value.level or built_in_name(value) == "tuple":
            return
        for method in required:
            found = self.members.inherited(value, method.binding.name, Use.CALL)
            own = [each.symbol for each in declared_in(found)]
            if not found or (own and not any(self.rules.overrides(each, method) for each in own)):
                yield method, self.is_whole(value.symbol.file)
            elif own and self._needs_pointer(own[0], value) and self._is_pointer(given.value) is False:
                yield method, Certainty.CERTAIN

    def _needs_pointer(self, method: Symbol, value: Object) -> bool:
        receiver = method.file.facts.exprs[max(method.binding.owner, UNKNOWN)]
        return receiver.form is Form.POINTER and self.members.owner(method) == value.symbol

    def refuses(self, given: Assignment) -> Certainty:
        wanted = only(given.expected, Object) or only(given.expected, Function)
        values = self.types.of(*given.value) if wanted else ()
        is_refused = wanted and len(values) == 1 and self._conflicts(given, values[0], wanted)
        return Certainty.CERTAIN if is_refused else Certainty.UNKNOWN

    def _conflicts(self, given: Assignment, value: Value, wanted: Value) -> bool:
        is_call = given.value.op is Op.CALL and given.declared
        if "tuple" in (built_in_name(value), built_in_name(wanted)) and not is_call:
            return False
        if isinstance(value, Function) and (signature := self.rules.signature(wanted)):
            return not self._fits(given.value, value, signature.symbol)
        kinds = self._kind(value), self._kind(wanted)
        if "" in kinds or has_class((value,)):
            return False
        if kinds[0] != kinds[1]:
            return True
        if isinstance(value, Object) and isinstance(wanted, Object) and built_in_name(value) == "tuple":
            return any(map(self._result_conflicts, value.args, wanted.args))
        written = self._written_type(given.value, _LONGEST_CHAIN)
        if not (isinstance(value, Object) and isinstance(wanted, Object) and written) or written == given.declared:
            return False
        if _are_two_named_types(value, wanted):
            return True
        if value.symbol.binding.name == wanted.symbol.binding.name and not all(
            map(_may_be_same_item, value.args, wanted.args)
        ):
            return True
        if not (target := given.declared and self._type_of_target(given.declared)):
            return False
        if built_in_name(value) == built_in_name(wanted) == "slice__":
            items = (it for each in (written, target) if each.op is Op.BUILTIN for it in each.args)
            return set(map(self._is_pointer_type, items)) == {True, False}
        return {self._is_pointer(given.value), self._is_pointer_type(target)} == {True, False}

    def _result_conflicts(self, results: Values, expected: Values) -> bool:
        """Each of several results that are passed on together need only be assignable to its place."""
        value, wanted = only(results, Object), only(expected, Object)
        if not (value and wanted and self._kind(value) and self._kind(wanted)):
            return False
        return self._kind(value) != self._kind(wanted) or _are_two_named_types(value, wanted)

    def _type_of_target(self, declared: Expression) -> Expression | None:
        """For the type of an assignment's target, finds where that is spelled."""
        if declared.op is not Op.TYPE_OF:
            return declared
        return None if declared.of.expr.form is Form.DEREFERENCED else self._written_type(declared.of, 0)

    def _fits(self, value: Expression, function: Function, signature: Symbol) -> bool:
        """Whether a function has the parameters and the results that a function type asks for."""
        if len(function.options) > 1 or (value.op is Op.MEMBER and has_class(self.types.of(*value.of))):
            return True
        own = function.options[0].symbol
        return BUILT_IN in (own.file.source, signature.file.source) or self.rules.may_be_same_signature(own, signature)

    def _kind(self, type_: Value) -> str:
        """Sorts a type by what it is made of. It gives nothing for an interface, or for a type that is not known."""
        if not isinstance(type_, Object):
            return "func" if isinstance(type_, Function) else ""
        for each in self.members.lineage(type_):
            if not isinstance(each, Object):
                return self._kind(each)
            if each.symbol.binding.has(Flag.INTERFACE):
                return ""
            if each.symbol.binding.body != NONE:
                name = built_in_name(each)
                if name == "tuple":
                    return f"{len(each.args)} results"
                return "number" if re.match("u?int|float|complex", name) else name or "struct"
        return ""

    def _written_type(self, value: Expression, links: int) -> Expression | None:
        """Finds where a value's type is spelled. A constant without one takes any type of its kind."""
        if value.op in (Op.RECORD, Op.LIST) and value.of.op is Op.NEW:
            return value.of.of
        if value.op is Op.EITHER and len(value.args) == 1 and links:
            return self._written_type(value.args[0], links - 1)
        if value.op is Op.CALL and (type_ := only(self.meant(value.of), Symbol)) and type_.binding.kind is Kind.CLASS:
            return value.of
        if not (source := self.source_of(value)) or source.file.source == BUILT_IN:
            return None
        if source.binding.type != NONE or not links:
            return declared_type(source)
        return self._written_type(Expression(source.file, source.binding.value), links - 1)

    def _is_pointer(self, value: Expression, links: int = _LONGEST_CHAIN) -> bool | None:
        if value.expr.form in (Form.POINTER, Form.DEREFERENCED):
            return True if value.expr.form is Form.POINTER else None
        if value.op is Op.EITHER and len(value.args) == 1 and links:
            return self._is_pointer(value.args[0], links - 1)
        found = declared_in(self.names.referents(*value)) if value.op in (Op.NAME, Op.MEMBER) else []
        if len(found) == 1 and (variable := found[0].symbol).binding.type == NONE:
            return self._is_pointer(Expression(variable.file, variable.binding.value), links - 1) if links else None
        written = self._written_type(value, 0)
        return self._is_pointer_type(written) if written else None

    def _is_pointer_type(self, written: Expression) -> bool | None:
        if written.expr.form in (Form.POINTER, Form.DEREFERENCED):  # `(*T)(nil)` parses as the second
            return True
        named = declared_in(self.names.referents(*written)) if written.expr.at != NONE else []
        return False if named and named[0].symbol.binding.body != NONE else None


def _release(version: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", version)[:2]]


def _are_two_named_types(one: Object, other: Object) -> bool:
    names = {one.symbol.binding.name, other.symbol.binding.name}
    return len(names) == 2 and not any(each.endswith("__") or not each for each in names)


def _may_be_same_item(one: Values, other: Values) -> bool:
    return any(isinstance(each, Foreign) for each in one + other) or may_be_same(one, other)


def _condition(file: File) -> bytes:
    """Gives what limits the builds that a file is part of. A least version of Go limits none that we know of."""
    line = re.search(rb"(?m)^//(?:go:| ?\+)build (?!go1\.\d+\s*$).*", file.text.partition(b"\npackage ")[0])
    platform = _FOR_ONE_PLATFORM.search(file.name)
    return (line[0] if line else b"") + (file.name.encode() if platform else b"")
