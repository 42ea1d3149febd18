"""What the Rust compiler refuses, as far as that can be told without expanding macros or solving traits."""

import re
from collections.abc import Iterator

from acdc_mcp.facts.model import NONE, TOP, Expr, Flag, Form, Kind, Op, Use, Visibility
from acdc_mcp.languages.rust.rules import FOLDER_FILES
from acdc_mcp.semantics.checks import Assignment, Checks, Keys
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import BUILT_IN, File, join
from acdc_mcp.semantics.values import (
    UNSURE,
    Foreign,
    Found,
    Module,
    Object,
    Referents,
    Symbol,
    Value,
    Values,
    built_in_name,
    is_function,
    is_own,
    only,
)

_PRELUDE = re.compile(
    r"As(?:Mut|Ref|ync\w+)|Box|Clone|Copy|Debug|Default|(?:DoubleEnded|ExactSize|From|Into)?Iterator|Drop|(?:Partial)?(?:Eq|Ord)"
    r"|Err|Extend|Fn\w*|(?:Try)?(?:From|Into)|(?:Into)?Future|Hash|None|Ok|Option|Result|Send|Sized|Some|String|Sync|ToOwned"
    r"|ToString|Unpin|Vec|drop|(?:align|size)_of\w*|[iuf](?:\d+|size)|bool|char|str|self|_"
)
_PLAIN_TRAITS = re.compile(
    r"Clone|Copy|Debug|Default|Display|Drop|(?:Partial)?(?:Eq|Ord)|Hash|(?:Try)?From|FromStr|AsRef|Send|Sync|(?:Des|S)erialize"
)
"""The traits that add no methods but those in `universal_members`."""
_LENDING_TRAITS = ("Iterator", "Read", "BufRead", "Write", "Seek", "Error", "Future", "Stream", "Hasher")
_ITEM_MACRO = re.compile(rb"(?m)^(?!macro_rules)[\w:]+!\s*[({\[]")
_LONGEST_CHAIN = 6
_UNIVERSAL = """as_ref borrow borrow_mut clamp clone clone_from clone_into cmp default deserialize eq fmt from
from_str ge gt hash into le lt max min ne partial_cmp serialize to_owned to_string try_from try_into type_id"""


class RustChecks(Checks):
    universal_members = frozenset(_UNIVERSAL.split())

    def lacks_name(self, file: File, expr: Expr) -> Certainty:
        """A lower-case name before `::` may be a crate, and an attribute's arguments need not be code."""
        is_crate = expr.use in (Use.TYPE, Use.IMPORT) and expr.name.islower()
        if _PRELUDE.fullmatch(expr.name) or expr.form is Form.MACRO:
            return Certainty.UNKNOWN
        scope, is_open = expr.scope, False
        while scope != NONE:
            is_open |= self._is_open(file, scope, expr.name, _LONGEST_CHAIN)
            scope = file.facts.scopes[scope].parent
        if is_open or is_crate:
            return Certainty.HINT
        return Certainty.LIKELY if self._is_plain_code(file, expr) else Certainty.REGRESSION

    def _is_plain_code(self, file: File, expr: Expr) -> bool:
        """Whether it stands in plain code, where it cannot be a word that only a macro or an attribute knows."""
        exprs = file.facts.exprs
        calls = (exprs[it.call] for it in exprs if it.form is Form.MACRO and it.call != NONE)
        around = [*calls, *(each for each in exprs if each.op is Op.DECORATOR)]
        return not any(each.start <= expr.at < each.end for each in around)

    def _is_open(self, file: File, scope: int, name: str, links: int) -> bool:
        """Whether a macro, or a wildcard of something that is not here, may put the name in the scope."""
        if file.may_hide(name) or (scope == TOP and _ITEM_MACRO.search(file.text)) or not links:
            return True
        if scope == TOP and self._may_be_derived(file, name):
            return True
        for source in (it for each in file.facts.scopes[scope].wildcards for it in self.types.of(file, each)):
            if isinstance(source, Module):
                if source.files[0] is not file and self._is_open(source.files[0], TOP, name, links - 1):
                    return True
            elif not isinstance(source, Object):
                return True
        return False

    def _may_be_derived(self, file: File, name: str) -> bool:
        """Another crate's `derive` may write a type: `OrderBuilder` beside `Order`, or one that an attribute names."""
        for number, each in enumerate(file.facts.bindings):
            if each.kind is Kind.CLASS and each.name and each.decorators:
                is_named = name.startswith(each.name) or f"= {name}".encode() in file.text[each.start : each.at]
                if is_named and not all(map(_PLAIN_TRAITS.fullmatch, self._traits(Object(Symbol(file, number))))):
                    return True
        return False

    def lacks_member(self, receiver: Value, file: File, expr: Expr) -> Certainty:
        if isinstance(receiver, Module):
            is_macro = any(b"macro_rules! " + expr.name.encode() in it.text for it in self.project.holding(expr.name))
            is_open = is_macro or self._is_open(receiver.files[0], TOP, expr.name, _LONGEST_CHAIN)
            return Certainty.HINT if is_open else self.is_whole(receiver.files[0])
        if not isinstance(receiver, Object) or receiver.symbol.file.source == BUILT_IN:
            return Certainty.UNKNOWN
        home, binding = receiver.symbol.file, receiver.symbol.binding
        if binding.kind is Kind.NAMESPACE:
            return Certainty.HINT if self._is_open(home, binding.body, expr.name, _LONGEST_CHAIN) else Certainty.LIKELY
        traits = self._traits(receiver)
        if binding.has(Flag.INTERFACE) or not binding.name or "Deref" in traits:
            return Certainty.HINT
        if expr.form is Form.AFTER_DOT and self.members.own(receiver.symbol, expr.name, Use.WRITE):
            return Certainty.UNKNOWN if file.text.startswith(b")", expr.at + len(expr.name)) else Certainty.LIKELY
        if expr.form is Form.AFTER_DOT and expr.use is not Use.CALL:
            return Certainty.CERTAIN
        if self._may_come_from_a_macro(receiver.symbol, expr.name):
            return Certainty.HINT
        is_variant = expr.name[:1].isupper() and not expr.name.isupper()
        if is_variant and any(each.binding.has(Flag.VARIANT) for each in self.members_of(receiver.symbol)):
            return Certainty.CERTAIN
        if all(map(_PLAIN_TRAITS.fullmatch, traits)) and not any(self._imported_traits(file)):
            return Certainty.CERTAIN
        is_lent = self.is_named_elsewhere(expr.name, file) or not traits.isdisjoint(_LENDING_TRAITS)
        return Certainty.REGRESSION if is_lent else Certainty.LIKELY

    def _traits(self, type_: Object) -> set[str]:
        """Names the traits of other crates that a type derives or implements."""
        found, exprs = set(), type_.symbol.file.facts.exprs
        for each in (exprs[it] for it in type_.symbol.binding.decorators):
            if "derive" in each.name or each.name == "cfg_attr":
                found |= set(re.findall(r"\b[A-Z]\w+", type_.symbol.file.text[each.start : each.end].decode()))
        for block in self.members.classes(type_)[1:]:
            for trait in block.binding.supertypes:
                if not all(map(is_own, self.types.instance(block.file, trait))):
                    written = block.file.facts.exprs[trait]
                    found.add(written.name or block.file.facts.exprs[written.of].name)
        return found

    def _imported_traits(self, file: File) -> Iterator[str]:
        """A name from another crate that the file imports and never uses is a trait, which may be for every type."""
        facts = file.facts
        used = {each.name for each in facts.exprs if each.op is Op.NAME}
        for each in facts.bindings:
            if each.kind is Kind.IMPORT and each.name not in used:
                ends = [it.end for it in self.names.resolve(file, each.value)]
                if any(it == UNSURE or (isinstance(it, Foreign) and not it.name.startswith("std")) for it in ends):
                    yield each.name
        for wildcard in (it for scope in facts.scopes for it in scope.wildcards):
            yield from ("*" for it in self.types.of(file, wildcard) if isinstance(it, Foreign) or it == UNSURE)

    def _may_come_from_a_macro(self, class_: Symbol, name: str) -> bool:
        in_impl = re.compile(rb"(?m)^ {4}[\w:]+!\s*[({\[]")
        for file in self.own_files(class_.binding.name):
            blocks = (each for each in file.facts.bindings if each.owner != NONE and each.kind is Kind.CLASS)
            if _ITEM_MACRO.search(file.text) or any(in_impl.search(file.text, it.start, it.end) for it in blocks):
                return True
        return any(each.facts.is_unread(each.text.find(b"fn " + name.encode())) for each in self.own_files(name))

    def is_closed(self, type_: Object) -> Certainty:
        is_read = all(isinstance(each, Object) and not built_in_name(each) for each in self.members.lineage(type_))
        return (
            Certainty.CERTAIN
            if is_read and not re.search(rb"(?m)^ {4}[\w:]+!", type_.symbol.text)
            else Certainty.UNKNOWN
        )

    def is_required(self, member: Symbol) -> bool:
        return super().is_required(member) and not _is_conditional(member)

    def must_be_complete(self, class_: Symbol) -> Certainty:
        """Only an `impl` owes a trait's methods."""
        return Certainty.CERTAIN if class_.binding.owner != NONE else Certainty.UNKNOWN

    def requirements(self, class_: Symbol) -> list[Symbol]:
        """An `impl` owes nothing to its trait's supertraits."""
        return [each.symbol for each in self.members.written_supertypes(class_) if isinstance(each, Object)]

    def overridden(self, method: Symbol, class_: Symbol) -> Referents:
        name = method.binding.name
        return [Found(it) for each in self.requirements(class_) for it in self.members.own(each, name, Use.CALL)]

    def can_override(self, method: Symbol, inherited: Symbol) -> bool:
        return len(method.binding.parameters) == len(inherited.binding.parameters)

    def can_see(self, file: File, expr: Expr, symbol: Symbol) -> bool:
        """What is private is seen in its module and in the modules below that."""
        home = symbol.file
        if home.source == BUILT_IN or symbol.binding.visibility is not Visibility.PACKAGE or expr.form is Form.MACRO:
            return True
        if symbol.binding.kind is Kind.NAMESPACE and expr.use is Use.IMPORT:  # it may mean a macro of that name
            return True
        is_root = home.name in FOLDER_FILES or b"#[path" in home.text or home.roles != 0
        folder = home.folder if is_root else home.path.removesuffix(".rs")
        return home is file or (home.source == file.source and file.path.startswith(f"{folder}/".lstrip("/")))

    def lacks_file(self, symbol: Symbol) -> bool:
        binding, file = symbol.binding, symbol.file
        if binding.kind is not Kind.NAMESPACE or binding.body != NONE or binding.scope != TOP or binding.decorators:
            return False
        paths = [join(folder, f"{binding.name}.rs") for folder in (file.folder, file.path.removesuffix(".rs"))]
        is_found = any(isinstance(each, Module) for each in self.types.of_symbol(symbol))
        return not (is_found or binding.value or self.is_unseen(file.source, paths))

    def is_made_from_fields(self, class_: Symbol) -> bool:
        return True

    def refuses(self, given: Assignment) -> Certainty:
        """It goes only by declared types that nothing can be coerced to or from."""
        wanted = self._plain_type(given.expected)
        source = self.source_of(given.value) if wanted else None
        if not source or source.binding.has(Flag.ASYNC) or (source.file.source == BUILT_IN and is_function(source)):
            return Certainty.UNKNOWN
        actual = self._plain_type(self.types.instance(source.file, source.binding.type))
        return Certainty.CERTAIN if actual not in ("", wanted) else Certainty.UNKNOWN

    def _plain_type(self, values: Values) -> str:
        type_ = values[0] if len(values) == 1 else UNSURE
        if isinstance(type_, Object) and is_own(type_):
            is_plain = type_.symbol.binding.kind is Kind.CLASS and not type_.symbol.binding.has(Flag.INTERFACE)
            return type_.symbol.binding.name if is_plain and "Deref" not in self._traits(type_) else ""
        name = type_.name if isinstance(type_, Foreign) else built_in_name(type_)
        return name if re.fullmatch(r"bool|char|[iuf](?:\d+|size)|Option|Vec", name) else ""

    def keys(self, given: Assignment) -> Keys | None:
        """A literal's keys are references, and are judged as such. A field under `cfg` may not be there."""
        if not given.declared or given.declared.op is Op.TYPE_OF:
            return None
        if not (type_ := only(self.types.concrete(self.types.of(*given.value)), Object)):
            return None
        named = self.names.definitions(*given.declared, Use.READ)
        struct = next((each.symbol for each in named if each.symbol.binding.has(Flag.VARIANT)), type_.symbol)
        if struct.file.text.startswith(b"union", struct.binding.at - 6):
            return None
        fields = [each for each in self.members_of(struct) if each.binding.has(Flag.FIELD)]
        return Keys(None, [it.binding.name for it in fields if not _is_conditional(it)])


def _is_conditional(symbol: Symbol) -> bool:
    return any(symbol.file.facts.exprs[each].name == "cfg" for each in symbol.binding.decorators)
