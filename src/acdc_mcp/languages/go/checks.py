"""What the Go compiler refuses."""

import re
from collections.abc import Iterator, Sequence

from acdc_mcp.facts.model import NONE, TOP, Expr, Flag, Form, Kind, Op, Use
from acdc_mcp.languages.go.rules import GoRules, may_be_same
from acdc_mcp.semantics.checks import Checks, Given, Keys, Written
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import BUILT_IN, File, join
from acdc_mcp.semantics.values import (
    UNSURE,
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
    is_function,
    top_level,
)

_FOR_ONE_PLATFORM = re.compile(
    r"_(?:aix|android|darwin|dragonfly|\w+bsd|illumos|ios|js|linux|plan9|solaris|wasip1|windows|zos"
    r"|386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)(?:_test)?\.go$"
)
_GENERATED = (
    "a.pb.go",
    "a_gen.go",
    "a_string.go",
    "a.gen.go",
    "a_generated.go",
    "zz_generated.go",
    "mock_a.go",
    "bindata.go",
)
_READS = (Op.NAME, Op.MEMBER, Op.CALL)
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
        manifest = self.rules.packages.mod_file_of(file)
        if not manifest:
            return Certainty.UNKNOWN
        module = self.rules.packages.module_path(manifest)
        prefixes = re.findall(r"(?m)^\s*(?:require\s+)?(\S+)\s+v\d", manifest.text.decode(errors="replace"))
        if any(f"{expr.name}/".startswith(f"{each}/") for each in prefixes):
            is_installed = any(f"{expr.name}/".startswith(f"{it}/") for it in self.project.packages_for(file, "golang"))
            return Certainty.LIKELY if is_installed else Certainty.HINT
        if f"{expr.name}/".startswith(f"{module}/"):
            folder = join(manifest.folder, expr.name[len(module) :].strip("/"))
            paths = [join(folder, each) for each in ("a.go", *_GENERATED)]
            return Certainty.HINT if self.is_unseen(file.source, paths) else Certainty.CERTAIN
        if "." not in expr.name.partition("/")[0]:
            return Certainty.REGRESSION
        lists_all = re.search(rb"(?m)^go 1\.(?:1[7-9]|[2-9]\d)", manifest.text)
        has_workspace = self.rules.packages.mod_file_of(file, "go.work") or self.is_unseen(file.source, ["go.work"])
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
        return super().lacks_member(receiver, file, expr)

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
            if not is_near or other.facts.package != file.facts.package:
                continue
            if _condition(file) == _condition(other):
                for each in top_level(other, key):
                    if each != symbol and each.binding.kind is not Kind.IMPORT:
                        return each
        return None

    # Values

    def keys(self, given: Given) -> Keys | None:
        """A literal without keys must give every field."""
        exprs = given.file.facts.exprs
        fields, struct = exprs[given.value].args, _single(given.expected)
        if not fields or exprs[fields[0]].op is Op.KEYWORD or not isinstance(struct, Object) or built_in_name(struct):
            return None
        facts, body = struct.symbol.file.facts, struct.symbol.binding.body
        if (
            body == NONE
            or struct.symbol.binding.has(Flag.INTERFACE)
            or self.types.of(given.file, given.value) != given.expected
        ):
            return None
        names = [name for name, numbers in facts.scopes[body].names.items() for _ in numbers]
        return Keys(names, names)

    def unmet(self, given: Given) -> Iterator[tuple[Symbol, Certainty]]:
        interface = _single(given.expected)
        if not (isinstance(interface, Object) and self.rules.is_interface(interface.symbol)):
            return
        required = self.rules.required(interface.symbol)
        value = _single(self.types.of(given.file, given.value)) if required else None
        if not isinstance(value, Object) or value.level or built_in_name(value) == "tuple":
            return
        for method in required:
            found = self.members.inherited(value, method.binding.name, Use.CALL)
            own = [each.symbol for each in declared_in(found)]
            if not found or (own and not any(self.rules.overrides(each, method) for each in own)):
                yield method, self.is_whole(value.symbol.file)
            elif own and self._needs_pointer(own[0], value) and self._is_pointer(given.file, given.value) is False:
                yield method, Certainty.CERTAIN

    def _needs_pointer(self, method: Symbol, value: Object) -> bool:
        has_pointer = (
            method.binding.owner != NONE and method.file.facts.exprs[method.binding.owner].form is Form.POINTER
        )
        return has_pointer and self.members.owner(method) == value.symbol

    def refuses(self, given: Given) -> Certainty:
        wanted = _single(given.expected)
        value = _single(self.types.of(given.file, given.value)) if isinstance(wanted, Object | Function) else None
        if not (wanted and value) or (
            "tuple" in (built_in_name(value), built_in_name(wanted)) and not self._is_call(given)
        ):
            return Certainty.UNKNOWN
        if isinstance(value, Function) and (signature := self.rules.signature(wanted)):
            return Certainty.UNKNOWN if self._fits(given, value, signature) else Certainty.CERTAIN
        kinds = self._kind(value), self._kind(wanted)
        if "" in kinds or (isinstance(value, Object) and value.level):
            return Certainty.UNKNOWN
        if kinds[0] != kinds[1]:
            return Certainty.CERTAIN
        written = self._written_type(given.file, given.value, _LONGEST_CHAIN)
        if not (isinstance(value, Object) and isinstance(wanted, Object) and written) or written == given.written:
            return Certainty.UNKNOWN
        names = {value.symbol.binding.name, wanted.symbol.binding.name}
        if len(names) == 2 and not any(each.endswith("__") or not each for each in names):
            return Certainty.CERTAIN
        if len(names) == 1 and not all(map(_may_be_same_item, value.args, wanted.args)):
            return Certainty.CERTAIN
        slot = self._declared(given.written) if given.written else None
        pointers = {self._is_pointer(given.file, given.value), slot and self._is_pointer_type(slot)}
        if slot and built_in_name(value) == built_in_name(wanted) == "slice__":
            items = [(file, it) for file, type_ in (written, slot) for it in _items(file, type_)]
            pointers = set(map(self._is_pointer_type, items))
        return Certainty.CERTAIN if pointers == {True, False} else Certainty.UNKNOWN

    def _declared(self, written: Written) -> Written | None:
        """For the type of an assignment's target, finds where that is spelled."""
        file, expr = written[0], written[0].facts.exprs[written[1]]
        if expr.op is not Op.TYPE_OF:
            return written
        return self._written_type(file, expr.of, 0) if file.facts.exprs[expr.of].form is not Form.DEREFERENCED else None

    def _is_call(self, given: Given) -> bool:
        return given.file.facts.exprs[given.value].op is Op.CALL and given.written is not None

    def _fits(self, given: Given, function: Function, signature: Found) -> bool:
        """Whether a function has the parameters and the results that a function type asks for."""
        expr = given.file.facts.exprs[given.value]
        receivers = self.types.of(given.file, expr.of) if expr.op is Op.MEMBER else ()
        if len(function.options) > 1 or any(isinstance(each, Object) and each.level for each in receivers):
            return True
        symbols = function.options[0].symbol, signature.symbol
        ours, theirs = map(self.rules.signature_types, symbols)
        is_sketch = any(each.file.source == BUILT_IN for each in symbols)
        return is_sketch or (len(ours) == len(theirs) and all(map(may_be_same, ours, theirs)))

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

    def _written_type(self, file: File, number: int, links: int) -> Written | None:
        """Finds where a value's type is spelled. A constant without one takes any type of its kind."""
        expr = file.facts.exprs[number]
        if expr.op in (Op.RECORD, Op.LIST) and file.facts.exprs[expr.of].op is Op.NEW:
            return file, file.facts.exprs[expr.of].of
        if expr.op is Op.EITHER and len(expr.args) == 1 and links:
            return self._written_type(file, expr.args[0], links - 1)
        found = self.names.resolve(file, expr.of if expr.op is Op.CALL else number) if expr.op in _READS else []
        if len(found) != 1 or not isinstance(found[0].end, Found):
            return None
        symbol = found[0].end.symbol
        if expr.op is Op.CALL and symbol.binding.kind is Kind.CLASS:
            return file, expr.of
        if is_function(symbol) != (expr.op is Op.CALL) or symbol.file.source == BUILT_IN:
            return None
        if symbol.binding.type != NONE:
            return symbol.file, symbol.binding.type
        return self._written_type(symbol.file, symbol.binding.value, links - 1) if links else None

    def _is_pointer(self, file: File, number: int, links: int = _LONGEST_CHAIN) -> bool | None:
        expr = file.facts.exprs[number]
        if expr.form in (Form.POINTER, Form.DEREFERENCED):
            return True if expr.form is Form.POINTER else None
        if expr.op is Op.EITHER and len(expr.args) == 1 and links:
            return self._is_pointer(file, expr.args[0], links - 1)
        found = declared_in(self.names.referents(file, number)) if expr.op in (Op.NAME, Op.MEMBER) else []
        if len(found) == 1 and found[0].symbol.binding.type == NONE:
            symbol = found[0].symbol
            return self._is_pointer(symbol.file, symbol.binding.value, links - 1) if links else None
        written = self._written_type(file, number, 0)
        return self._is_pointer_type(written) if written else None

    def _is_pointer_type(self, written: Written) -> bool | None:
        file, number = written
        if file.facts.exprs[number].form in (Form.POINTER, Form.DEREFERENCED):  # `(*T)(nil)` parses as the second
            return True
        named = declared_in(self.names.referents(file, number)) if file.facts.exprs[number].at != NONE else []
        return False if named and named[0].symbol.binding.body != NONE else None


def _single(values: Values) -> Value | None:
    return values[0] if len(values) == 1 and values[0] != UNSURE else None


def _items(file: File, type_: int) -> Sequence[int]:
    """Gives the item type of a slice whose type is spelled out."""
    expr = file.facts.exprs[type_]
    return expr.args if expr.op is Op.BUILTIN else ()


def _may_be_same_item(one: Values, other: Values) -> bool:
    return any(isinstance(each, Foreign) for each in one + other) or may_be_same(one, other)


def _condition(file: File) -> bytes:
    """Gives what limits the builds that a file is part of. A least version of Go limits none that we know of."""
    line = re.search(rb"(?m)^//(?:go:| ?\+)build (?!go1\.\d+\s*$).*", file.text.partition(b"\npackage ")[0])
    platform = _FOR_ONE_PLATFORM.search(file.name)
    return (line[0] if line else b"") + (file.name.encode() if platform else b"")
