"""What the Java compiler refuses."""

import re

from acdc_mcp.facts.model import NONE, TOP, Expr, Flag, Form, Kind, Op, Use, Visibility
from acdc_mcp.languages.java.overloads import primitive_of
from acdc_mcp.languages.java.rules import OBJECT_MEMBERS
from acdc_mcp.memoized import memoized
from acdc_mcp.names import Name
from acdc_mcp.semantics.checks import Assignment, Checks, Expression, least
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import BUILT_IN, File
from acdc_mcp.semantics.values import (
    ANYTHING,
    Foreign,
    Found,
    Function,
    Module,
    Object,
    Symbol,
    Value,
    classes_around,
    declared_in,
    has_class,
    is_function,
    is_own,
    only,
)

_JAVA_LANG = re.compile(
    r"\w*(?:Exception|Error)|Appendable|AutoCloseable|Boolean|Byte|Char(?:acter|Sequence)|Class\w*|Cloneable|Comparable"
    r"|Deprecated|Double|Enum|Float|FunctionalInterface|IO|(?:Inheritable)?Thread\w*|Integer|Iterable|Long|(?:Strict)?Math"
    r"|Module\w*|Number|Object|Override|Package|Process\w*|Readable|Record|Runnable|Runtime\w*|SafeVarargs|ScopedValue"
    r"|SecurityManager|Short|Stack\w+|String(?:Buffer|Builder)?|SuppressWarnings|System|Throwable|Void"
)
_GENERATED = re.compile(
    r"(?:Auto[A-Z]|Dagger|Hilt|Immutable|Modifiable|Q[A-Z]).*|.*(?:_.*|Binding|Builder|Grpc|Impl|Lexer|Proto|Kt)|R|BuildConfig"
)
"""The names that annotation processors and other generators give to their classes."""
_ANDROID_RESOURCES = ("R", "BR")
"""The build puts these in a module's own package, where they need no import."""
_NARROW = ("byte", "short", "char")
"""A constant of a wider type may be given to these."""
_OTHER_SOURCES = re.compile(r".*\.(?:kt|scala|groovy|g4|jj|flex|xsd|wsdl|avsc|thrift|aidl|template|ya?ml)")


class JavaChecks(Checks):
    universal_members = OBJECT_MEMBERS
    instance_member_through_class = False

    def lacks_name(self, file: File, expr: Expr) -> Certainty:
        """An ancestor or a wildcard that is not here may supply it."""
        facts, name, is_in_java_lang = file.facts, expr.name, _JAVA_LANG.fullmatch(expr.name)
        if name in OBJECT_MEMBERS or (is_in_java_lang and not name.endswith(("Exception", "Error"))):
            return Certainty.UNKNOWN
        if name in _ANDROID_RESOURCES:
            return Certainty.UNKNOWN
        is_type = name[:1].isupper() and not (name.isupper() and expr.use is Use.READ)
        if is_type and facts.unread and b"import module " in file.text:
            return Certainty.HINT
        for each in facts.scopes[TOP].wildcards:
            applies = is_type or facts.exprs[each].form is Form.STATIC_IMPORT
            if applies and not all(map(self._is_read, self.types.of(file, each) or ANYTHING)):
                return Certainty.HINT
        classes = [Object(each) for each in classes_around(file, expr.scope)]
        closed = least(map(self.is_closed, classes))
        if not is_type:
            is_package = re.match(rb"\w+(?:\.[a-z]\w*)*\.[A-Z]", file.text[expr.at : expr.at + 200])
            is_in_doubt = any(self.members.find(each, name, expr.use, file) for each in classes)
            return Certainty.HINT if is_package or is_in_doubt or file.may_hide(name) else closed
        if is_in_java_lang and not any(each.base == "pkg:std/java" for each in self.project.sources):
            return Certainty.REGRESSION
        is_sketched = any(map(self._is_sketched, classes))
        return self._lacks_class(name, file) & (Certainty.LIKELY if is_sketched else closed | Certainty.REGRESSION)

    def _is_read(self, source: Value) -> bool:
        if isinstance(source, Module):
            return self._has_package(source.name, source.files[0].source)
        if not isinstance(source, Object) or self._is_sketched(source):
            return False
        return self.is_closed(source) is Certainty.CERTAIN

    def _is_sketched(self, type_: Object) -> bool:
        return any(each.file.source == BUILT_IN for each in self.members.classes(type_))

    @memoized
    def _has_package(self, package: str, source: Name) -> bool:
        ending, folders = "/" + package.replace(".", "/"), self.project.folders(source)
        return any(it.endswith(".java") for each in folders if f"/{each}".endswith(ending) for it in folders[each])

    def _lacks_class(self, name: str, file: File) -> Certainty:
        """A class may be written in another language, or be generated from a schema or from another class."""
        for each in self.project.holding(name):
            is_source = _OTHER_SOURCES.fullmatch(each.name) or each.traits.kind == "schema"
            if is_source and each.source == file.source:
                return Certainty.HINT
        return Certainty.REGRESSION if _GENERATED.fullmatch(name) else Certainty.CERTAIN

    def lacks_member(self, receiver: Value, file: File, expr: Expr) -> Certainty:
        if isinstance(receiver, Object) and expr.use is not Use.CALL and self._is_enum(receiver.symbol):
            return self.is_closed(receiver) & self.is_whole(receiver.symbol.file)
        if isinstance(receiver, Object) and self._is_kotlins_accessor(receiver, expr.name):
            return Certainty.UNKNOWN
        if not isinstance(receiver, Module):
            return super().lacks_member(receiver, file, expr)
        if not expr.name[:1].isupper():
            return Certainty.UNKNOWN
        is_own = self._has_package(receiver.name, file.source)
        return self._lacks_class(expr.name, file) if is_own else Certainty.REGRESSION

    def _is_kotlins_accessor(self, type_: Object, name: str) -> bool:
        """Kotlin's `total` is read as `getTotal()`, and its `isOpen` is set by `setOpen()`."""
        stem = re.sub(r"^[gs]et", "", name).lower()
        classes = (each for each in self.members.classes(type_) if each.file.language == "kotlin")
        return any(it.lower() in (stem, f"is{stem}") for each in classes for it in self.members.names(each))

    def is_closed(self, type_: Object) -> Certainty:
        """A type of the prelude is only sketched, and a member that it might have is then found as a doubt."""
        is_java = all(each.file.language == "java" for each in self.members.classes(type_))
        return super().is_closed(type_) & (Certainty.CERTAIN if is_java else Certainty.HINT)

    def can_see(self, file: File, expr: Expr, symbol: Symbol) -> bool:
        visibility, owner = symbol.binding.visibility, symbol.container
        if symbol.file is file or symbol.file.source == BUILT_IN or symbol.file.language != file.language:
            return True
        if visibility is Visibility.PRIVATE:
            return False
        if symbol.file.facts.package == file.facts.package:
            return True
        if visibility is not Visibility.PROTECTED or not owner:
            return False
        is_anonymous = expr.call != NONE and _has_body(file, file.facts.exprs[expr.call])
        return self.is_in_subclass(file, expr, owner) or is_anonymous or expr.use in (Use.IMPORT, Use.SUPERTYPE)

    def result_count(self, function: Found) -> int | None:
        symbol = function.symbol
        is_void = is_function(symbol) and symbol.file.facts.exprs[max(symbol.binding.type, 0)].name == "void"
        return 0 if is_void else None

    def refuses(self, given: Assignment) -> Certainty:
        """Type arguments and constants are not followed closely enough to be held against a value."""
        if not given.declared or self.types.instance(*given.declared) != given.expected:
            return Certainty.UNKNOWN
        (file, _), values = given.value, self.types.of(*given.value)
        callees = self.calls.run_by(file, given.value.expr) if given.value.op is Op.CALL else []
        if not all(map(_is_javas, (*given.expected, *values))) or given.declared.file.language != "java":
            return Certainty.UNKNOWN
        is_foreign = any(isinstance(it, Foreign) and not primitive_of(it) and it.name != "void" for it in values)
        if is_foreign or has_class(values) or any(each.symbol.file.source == BUILT_IN for each in callees):
            return Certainty.UNKNOWN
        if values and all(map(primitive_of, values)) and any(primitive_of(each) in _NARROW for each in given.expected):
            return Certainty.UNKNOWN
        choices = [(each,) for each in values] if len(callees) > 1 else [values]  # it is not known which overload runs
        is_refused = all(self.calls.accepts(given.expected, each) is False for each in choices)
        if not is_refused and (function := only(values, Function)) and len(given.expected) == 1:
            lambda_, method = function.options[0], self.rules.signature(given.expected[0])
            is_wrong = self._has_wrong_arity if lambda_.symbol.binding.has(Flag.ANY_ARITY) else self._has_wrong_result
            is_refused = bool(method and lambda_.symbol.file is file and is_wrong(lambda_, method))
        return Certainty.CERTAIN if is_refused else Certainty.UNKNOWN

    def _has_wrong_result(self, lambda_: Found, method: Found) -> bool:
        wanted, results = self.calls.returned(method), self.calls.returned(lambda_)
        if len(wanted) != 1 or len(results) != 1 or primitive_of(wanted[0]) in _NARROW:
            return False
        is_plain = all(primitive_of(each) or isinstance(each, Object) for each in wanted + results)
        return is_plain and self.calls.accepts(wanted, results) is False

    def _has_wrong_arity(self, reference: Found, method: Found) -> bool:
        """Whether none of the methods that `A::b` names takes as many arguments as it will get."""
        result = Expression(reference.symbol.file, reference.symbol.binding.value)
        named = self.names.referents(*result.of) if result.op is Op.OWN else ()
        methods = [each.symbol for each in declared_in(named) if each.symbol.file.source != BUILT_IN]
        if not methods or len(methods) < len(named):
            return False
        count, receivers = len(method.symbol.binding.parameters), self.types.of(*result.of.of)
        counts = {count, count - 1} if any(getattr(each, "level", 1) for each in receivers) else {count}
        parameters = [self.calls.parameters(each) for each in methods]
        return not any(len(each) in counts or (each and each[-1].has(Flag.REST)) for each in parameters)

    def can_override(self, method: Symbol, inherited: Symbol) -> bool:
        """Kotlin has other names for the same types."""
        if method.file.language == inherited.file.language:
            return super().can_override(method, inherited)
        return len(method.binding.parameters) >= len(inherited.binding.parameters)

    def must_be_complete(self, class_: Symbol) -> Certainty:
        """The constants of an enum may each have the method."""
        return Certainty.HINT if self._is_enum(class_) else super().must_be_complete(class_)

    def _is_enum(self, class_: Symbol) -> bool:
        return any(each.binding.name == "Enum" for each in self.members.classes(Object(class_))[1:])

    def can_be_made(self, class_: Symbol, file: File, call: Expr) -> bool:
        return call.op is not Op.NEW or _has_body(file, call) or not class_.binding.has(Flag.ABSTRACT | Flag.INTERFACE)

    def calls_super(self, symbol: Symbol) -> bool:
        binding = symbol.binding
        if binding.kind is Kind.CLASS:
            is_plain = binding.name and binding.supertypes and not binding.has(Flag.INTERFACE | Flag.FINAL)
            return bool(is_plain) and not self.calls.constructors(Object(symbol))
        has_body = binding.kind is Kind.FUNCTION and binding.body_at != binding.end
        if not (has_body and self.members.is_constructor(symbol)):
            return False
        class_ = symbol.container
        is_enum = class_ and self._is_enum(class_)
        return not is_enum and not re.search(rb"\b(?:super|this)\s*\(", symbol.file.text[binding.body_at : binding.end])


def _is_javas(type_: Value) -> bool:
    """Kotlin's `List` and `Int` are Java's `List` and `int`, under names that are not followed."""
    return not isinstance(type_, Object) or is_own(type_) or type_.symbol.file.language == "java"


def _has_body(file: File, call: Expr) -> bool:
    """Whether `new` makes an anonymous subclass."""
    return file.text[call.end - 1 : call.end] == b"}"
