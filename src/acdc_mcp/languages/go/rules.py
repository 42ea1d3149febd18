"""Go's names and members. Whatever has an interface's methods implements it. `imports.py` follows imports."""

import re
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property

from acdc_mcp.facts.model import NONE, TOP, Binding, Expr, Flag, Form, Kind, Op, Use
from acdc_mcp.languages.go.imports import GoPackages
from acdc_mcp.memoized import memoized
from acdc_mcp.names import OWN_CODE, Name
from acdc_mcp.semantics.arguments import ArgumentMatch, match_arguments
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import LanguageRules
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
    Symbol,
    TypeVariable,
    Value,
    Values,
    declared_in,
    has_class,
    is_known,
    is_outside,
    shifted,
    substituted,
    union,
    variables_in,
)

_MOST_EMBEDDED = 100
_MAY_BE_GENERIC = re.compile(r"[\w.-]+\.\w+/|(cmp|iter|maps|slices|unique|weak)\.|.*\.(AsType|TypeAssert|OnceValue)")
"""A foreign function may be generic if its path has a host, or if it is one of these in the standard library."""
_STANDARD_INTERFACE = re.compile(
    r"io\.(Read|Writ|Clos|Seek)\w*|io/fs\.(File|FileInfo|FS|DirEntry)|\w+(/\w+)?\.Interface|fmt\.Stringer|flag\.Value"
    r"|context\.Context|net\.(Conn|Listener|Addr)|net/http\.(Handler|ResponseWriter|RoundTripper)|hash\.Hash\d*"
)
"""Where their source is missing, a call through one of these may still reach a method of ours."""
_RECEIVER = rb"func\s*\([^()]*NAME"
_MEMBER = rb"(?m)(^|[){;])\s*NAME\s*\(|(^|[{;])\s*\*?([^\s.]+\.)?NAME(\[[^\n]*\])?\s*([`/;}]|$)"
"""A line that may declare a method or embed a type. It only chooses the files to parse."""


class GoRules(LanguageRules):
    has_trusted_grammar = True
    passes_imports_on = False
    class_body_is_a_scope = False

    @cached_property
    def packages(self) -> GoPackages:
        return GoPackages(self.project, self.prelude)

    # Packages

    def module(self, file: File, name: str) -> Values:
        return self.packages.imported(file, name)

    def module_member(self, module: Module, name: str, use: Use) -> Referents:
        found = self.packages.declared(module.files, name, "")
        is_hidden = not found and any(name.encode() in each.text and each.may_hide(name) for each in module.files)
        return ANYTHING if is_hidden else found

    def from_wildcards(self, file: File, scope: int, name: str, use: Use) -> Referents | None:
        return self.packages.beside(file, name) or None

    def wildcard_takes(self, source: Value, name: str) -> bool:
        return name[:1].isupper()

    def global_name(self, file: File, name: str, use: Use) -> Referents:
        if found := self.packages.beside(file, name) or self.names.in_prelude(name, use):
            return found
        imports = (each.value for each in file.facts.bindings if each.kind is Kind.IMPORT)
        modules = (it for each in imports for it in self.types.of(file, each) if isinstance(it, Module))
        named = [it for it in modules if any(self.project.declaring(name, rb"package NAME", "go", it.files[:3]))]
        return named or ANYTHING

    # Members

    def refine_identity(self, symbol: Symbol, identity: Hashable) -> Hashable:
        """What a package declares once for each platform is one definition."""
        file, binding = symbol.file, symbol.binding
        if binding.scope != TOP or binding.kind is Kind.IMPORT or binding.name in ("", "init", "main"):
            return identity
        return file.source, file.folder, file.facts.package, file.facts.exprs[max(binding.owner, 0)].name, binding.name

    def refine_referents(self, file: File, expr: Expr, found: Referents) -> Referents:
        """The key in `T{a: 1}` is a field's name if `T` is a struct, and a plain name if it is a map."""
        if expr.op is not Op.MEMBER or expr.form is not Form.LITERAL_KEY or declared_in(found):
            return found
        plain = declared_in(self.names.look_up(file, expr.scope, expr.name, Use.READ, expr.at))
        types = self.types.of(file, expr.of)
        if all(self.members.read(each, "key__", file) for each in types):
            return plain
        if not found and all(isinstance(each, Object) and each.symbol.binding.body != NONE for each in types):
            return found
        return [*found, *(it for it in plain if it.symbol.binding.kind is Kind.VARIABLE)]

    @memoized
    def _methods(self, type_: Symbol) -> list[tuple[File, str]]:
        """Finds the files that may declare the type's methods, each with the receiver's name, which may be an alias."""
        if type_.binding.scope != TOP or not type_.binding.name or type_.binding.has(Flag.INTERFACE):
            return []
        names, siblings = [type_.binding.name], self.packages.siblings(type_.file)
        for facts in (each.facts for each in self.project.declaring(names[0], rb"= NAME", "go", siblings)):
            aliases = ((it.name, facts.exprs[it.value]) for it in facts.bindings if it.kind is Kind.TYPE_ALIAS)
            names += [alias for alias, type_ in aliases if type_.op is Op.NAME and type_.name == names[0]]
        return [(file, name) for name in names for file in self.project.declaring(name, _RECEIVER, "go", siblings)]

    def own_members(self, symbol: Symbol, name: str, use: Use) -> list[Symbol]:
        return super().own_members(symbol, name, use) or [
            Symbol(file, number)
            for file, receiver in self._methods(symbol)
            if name.encode() in file.text and file.facts.package == symbol.file.facts.package
            for number in file.facts.scopes[TOP].names.get(f"{receiver}.{name}", ())
        ]

    def member_names(self, symbol: Symbol) -> Iterable[str]:
        yield from super().member_names(symbol)
        for file, receiver in self._methods(symbol):
            yield from (it.partition(".")[2] for it in file.facts.scopes[TOP].names if it.startswith(f"{receiver}."))

    def ancestors(self, symbol: Symbol) -> Values:
        """Embedded types are searched level by level, since the member that is least deeply embedded wins."""
        found: list[Value] = list(self.members.supertypes(symbol))
        for each in found:
            if len(found) > _MOST_EMBEDDED:
                return ANYTHING
            if isinstance(each, Object) and each.symbol != symbol:
                deeper = substituted(self.members.supertypes(each.symbol), self.types.substitution(each))
                found += [it for it in deeper if it not in found]
        return tuple(found)

    def inherited(self, type_: Object, name: str, use: Use, receiver: Value | None) -> Referents:
        """Embedding overrides nothing, and a foreign type beside the one that has the member cannot have it too."""
        outside: list[Referent] = []
        for each in self.members.lineage(type_):
            if isinstance(each, Object) and (members := self.members.own(each.symbol, name, use)):
                return [Found(member, self.types.substitution(each)) for member in members]
            if isinstance(each, Object) and each.symbol.file.may_hide(name):
                outside.append(UNSURE)
            elif not isinstance(each, Object):
                outside += self.members.find(each, name, use, type_.symbol.file)
        return outside

    def member(self, receiver: Value, name: str, use: Use, file: File) -> Referents | None:
        if isinstance(receiver, Function) and name in ("key__", "value__"):  # it passes them to its `yield` parameter
            yielded = [it for each in self._taken_by((receiver,))[:1] for it in self._taken_by(each)]
            return union(yielded[1:2] if name == "value__" else yielded[:1]) or ANYTHING
        return None

    def _taken_by(self, functions: Values) -> list[Values]:
        """Gives the type of each parameter of the first function."""
        found = [each.options[0] for each in functions if isinstance(each, Function)][:1]
        return [self.calls.expected(each, it) for each in found for it in self.calls.parameters(each.symbol)]

    def foreign_member(self, receiver: Foreign, name: str) -> Referents:
        """Only type arguments can bring a type of ours out of a foreign one."""
        if receiver.name == "iter" and name in ("Seq", "Seq2"):
            return self.names.builtin(f"{name}__", level=1)
        return [Foreign(f"{receiver.name}.{name}", receiver.level, is_opaque=not all(map(is_outside, receiver.args)))]

    def own_value(self, file: File, expr: Expr) -> Values:
        """In `func (l List[T])`, this evaluates `T` to the type parameter that `List` declares in that position."""
        types = [each.symbol for each in self.types.of(file, expr.of) if isinstance(each, Object)]
        parameters = self.types.parameters(types[0]) if types else []
        return (TypeVariable(parameters[expr.position], 1),) if expr.position < len(parameters) else ANYTHING

    # Interfaces

    def is_interface(self, symbol: Symbol) -> bool:
        """Whether a type is an interface, or is defined as another type that is one."""
        lineage = (each.binding for each in self.members.classes(Object(symbol)))
        return next((each.has(Flag.INTERFACE) for each in lineage if each.body != NONE), False)

    def refine_subtyping(self, symbol: Symbol, wider: Object | Foreign, derives: bool | None) -> bool | None:
        """Methods decide. A call also reaches a type if `wider` embeds its interface, or an implementer embeds it."""
        if isinstance(wider, Foreign):
            return bool(_STANDARD_INTERFACE.fullmatch(wider.name))
        if symbol == wider.symbol:
            return True
        if not self.is_interface(wider.symbol):
            held = [it for it in self.members.lineage(Object(wider.symbol))[1:] if isinstance(it, Foreign | Object)]
            held = [it for it in held if isinstance(it, Foreign) or self.is_interface(it.symbol)]
            return any(self.members.is_subtype(symbol, each) is not False for each in held)
        verdict = self._implements(symbol, wider.symbol)
        wholes = self._types_having(symbol.binding.name, symbol.file.source) if verdict is False else ()
        embedding = (each for each in wholes if any(self.members.seen_as((Object(each),), symbol)))
        return None if any(self._implements(each, wider.symbol) for each in embedding) else verdict

    def required(self, interface: Symbol) -> list[Symbol]:
        """Lists the methods of an interface. Any other type requires none."""
        types = self.members.classes(Object(interface)) if self.is_interface(interface) else []
        return [it for each in types for it in self.members.all_own(each, Use.CALL)]

    @memoized
    def _implements(self, symbol: Symbol, interface: Symbol) -> bool | None:
        verdict: bool | None = True
        for required in self.required(interface):
            found = self.members.inherited(Object(symbol), required.binding.name, Use.CALL)
            methods = [each.symbol for each in found if isinstance(each, Found)]
            if not found or (methods and not self.overrides(methods[0], required)):
                return False
            verdict = verdict if methods else None
        return verdict

    def overrides(self, member: Symbol, inherited: Symbol) -> bool:
        """Whether a method has the signature that an interface asks for."""
        is_reachable = not member.binding.has(Flag.PACKAGE) or member.file.folder == inherited.file.folder
        if not (inherited.binding.has(Flag.ABSTRACT) and member.binding.kind is Kind.FUNCTION and is_reachable):
            return False
        return self.may_be_same_signature(member, inherited)

    def may_be_same_signature(self, one: Symbol, other: Symbol) -> bool:
        ours, theirs = self._signature_types(one), self._signature_types(other)
        return len(ours) == len(theirs) and all(map(may_be_same, ours, theirs))

    def _signature_types(self, function: Symbol) -> list[Values]:
        types = [each.type for each in (*self.calls.parameters(function), function.binding)]
        return [self.types.instance(function.file, each) if each != NONE else () for each in types]

    def implied_subtypes(self, symbol: Symbol) -> Iterable[Symbol]:
        """The types that declare the interface's rarest method, or embed one that does, and have the others too."""
        required = self.required(symbol)
        names = sorted({each.binding.name for each in required}, key=lambda it: len(self.project.matches(it).docs))
        types = self._types_having(names[0], symbol.file.source) if names else []
        return [each for each in types if not self.is_interface(each) and self._implements(each, symbol)]

    @memoized
    def _types_having(self, first: str, source: Name) -> list[Symbol]:
        """Finds own or this source's types that have a method or embed a type of this name, and their embedders."""
        types: dict[Symbol, None] = {}
        names = [first] if first else []
        for name in names:
            near = (it for it in self.project.holding(name) if it.source.kind in OWN_CODE or it.source == source)
            for file in self.project.declaring(name, _MEMBER, "go", near):
                found = dict.fromkeys(self._types_with(file, name))
                types |= found
                names += {each.binding.name for each in found} - {"", *names}
        return list(types)

    def _types_with(self, file: File, name: str) -> Iterator[Symbol]:
        """Finds the file's types that have a method of this name, or embed a type of this name."""
        for number, binding in enumerate(file.facts.bindings):
            embedded = (file.facts.exprs[each] for each in binding.supertypes)
            if binding.name == name and binding.kind is Kind.FUNCTION:
                yield from filter(None, [self.members.owner(Symbol(file, number))])
            elif binding.name and any(name in (it.name, file.facts.exprs[it.of].name) for it in embedded):
                yield Symbol(file, number)

    # Calls

    def item(self, container: Value, position: int, file: File, index: Expr | None) -> Values | None:
        if isinstance(container, Foreign) and not container.args:
            return (Foreign(f"{container.name}[]", 0),)
        if index:
            return self.members.read(container, "item__", file) or ANYTHING
        results = container.args if isinstance(container, Object) else ()
        return results[position] if position < len(results) else ANYTHING

    def signature(self, type_: Value) -> Found | None:
        lineage = self.members.lineage(type_) if isinstance(type_, Object) and not type_.level else (type_,)
        return next((each.options[0] for each in lineage if isinstance(each, Function)), None)

    def result(self, callee: Value, file: File, call: Expr) -> Values | None:
        """A foreign function gives a type of ours only if it is generic and is given one, or is the same owner's."""
        if isinstance(callee, Foreign) and call.op is Op.CALL:
            if self.packages.is_kin(file, callee.name):
                return ANYTHING
            may_be_generic = callee.level and _MAY_BE_GENERIC.match(callee.name)
            if callee.args or (may_be_generic and not all(is_outside(self.types.of(file, it)) for it in call.args)):
                return ANYTHING
            return (Foreign(f"{callee.name}()", 0),)
        if isinstance(callee, Object) and callee.level:
            return shifted((callee,), -1)
        return None

    def also_unified(self, pattern: Values, actual: Values, file: File, depth: int) -> Iterator[tuple[Values, Values]]:
        """In `func Clone[S ~[]E, E any](s S)`, what `S` is also tells what `E` is."""
        if any(isinstance(it, TypeVariable) for it in pattern) and variables_in(bounds := self.types.concrete(pattern)):
            yield bounds, actual

    def match_arguments(self, function: Symbol, parameters: list[Binding], file: File, call: Expr) -> ArgumentMatch:
        """In `T.Method(t)` the receiver is an argument, and in `f(g())` each result of `g` is one."""
        callee, arguments = file.facts.exprs[call.of], call.args
        if callee.op is Op.MEMBER and self.members.owner(function) and has_class(self.types.of(file, callee.of)):
            arguments = arguments[1:]
        found = match_arguments(parameters, file.facts, arguments)
        if found.faults and len(arguments) == 1 and file.facts.exprs[arguments[0]].op is Op.CALL:
            values = self.types.of(file, arguments[0])
            if any(not isinstance(it, Object) or it.symbol.binding.name == "tuple" for it in values):
                return ArgumentMatch([], [])  # the results of that call are spread
        return found


def may_be_same(one: Values, other: Values) -> bool:
    """Whether two declared types can be one. No type at all is the empty tuple."""
    if len(one) != 1 or len(other) != 1 or not is_known(one + other):
        return bool(one) == bool(other)
    first, second = one[0], other[0]
    if isinstance(first, Object) and isinstance(second, Object):
        is_literal = not first.symbol.binding.name or not second.symbol.binding.name
        return is_literal or (first.symbol == second.symbol and all(map(may_be_same, first.args, second.args)))
    if isinstance(first, Foreign) and isinstance(second, Foreign):
        return first.name.rpartition(".")[2] == second.name.rpartition(".")[2]
    return isinstance(first, TypeVariable) or isinstance(second, TypeVariable) or type(first) is type(second)
