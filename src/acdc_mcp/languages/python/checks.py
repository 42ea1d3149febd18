"""What Python raises when the code runs. An annotation alone is never a reason."""

import re
import sys
from enum import Enum

from acdc_mcp.facts.model import NONE, Expr, Flag, GuardKind, Kind, Op, Use
from acdc_mcp.languages.shared.dynamic import DynamicChecks
from acdc_mcp.semantics.checks import header
from acdc_mcp.semantics.plugins import Effect
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import BUILT_IN, File, join
from acdc_mcp.semantics.values import UNSURE, Found, Module, Object, Symbol, Value, declared_in, only

_SILENCED = re.compile(rb"#\s*(?:type|pyright|ty): *ignore|#.*(?:no-member|undefined-variable|F821)")
_MANIFEST = re.compile(r"pyproject|setup\.|requirements|Pipfile")
_INJECTED = frozenset({"_", "WindowsError", "reveal_type", "get_ipython", "display", "get_config", "tags", "profile"})
"""The names that a platform or a tool commonly adds to the built-in ones."""


class PythonChecks(DynamicChecks):
    universal_members = frozenset(dir(type)) - {"__call__"}
    implied_methods = ("__call__", "__enter__", "__aenter__", "__aiter__", "__iter__", "__getitem__")
    decorators_are_calls = True
    makes_members = re.compile(rb"setattr|__dict__|\bvars\(|__getattr|__slots__|locals\(\)|def __new__")

    def limit(self, file: File, at: int, expr: Expr | None) -> Certainty:
        facts = file.facts
        if _SILENCED.search(file.text, at, file.text.find(b"\n", at)) and not (expr and expr.use is Use.IMPORT):
            return Certainty.HINT
        flags = (facts.exprs[each.condition].name for each in facts.guards_at(at) if each.kind is GuardKind.FLAG)
        if "TYPE_CHECKING" in flags or file.name.endswith(".pyi"):
            return Certainty.POSSIBLE
        while expr and expr.op is Op.MEMBER and expr.use is not Use.IMPORT:
            expr = facts.exprs[expr.of]
        if expr and expr.seen_at == len(file.text) and expr.use not in (Use.IMPORT, Use.SUPERTYPE):
            is_quoted = file.text[expr.at - 1 : expr.at] in (b'"', b"'")
            if is_quoted or re.search(rb"from __future__ import .*annotations", file.text):
                return Certainty.POSSIBLE
        return Certainty.CERTAIN

    def lacks_module(self, file: File, expr: Expr) -> Certainty | None:
        """Only a package of which we have the folder can be known to lack a module."""
        parent, _, name = expr.name.rpartition(".")
        if expr.name.lstrip(".") == name and expr.name != name:
            parent += "."
        if not parent:
            if name in sys.stdlib_module_names or name.startswith("_"):
                return Certainty.UNKNOWN
            if self._is_required(name, file):
                return Certainty.HINT
            is_mentioned = self.is_named_elsewhere(name, file) or self.is_unseen(file.source, [f"{name}.py"])
            return Certainty.REGRESSION if is_mentioned else Certainty.LIKELY
        if not (package := only(self.rules.module(file, parent), Module)):
            return Certainty.UNKNOWN
        return self._lacks_submodule(package, name, is_relative=expr.name.startswith("."))

    def _is_required(self, name: str, file: File) -> bool:
        """Whether a manifest may name a distribution that provides the module."""
        manifests = (each for each in self.project.files_in(file.source, "") if _MANIFEST.match(each.name))
        spelled = re.escape(name.encode()).replace(b"_", b".")
        wanted = re.compile(rb"(?im)(?:^|[\"'])[\w-]*%s[\w-]*\s*(?:[<>=~!\[\"']|$)" % spelled)
        return any(wanted.search(each.text) for each in manifests)

    def _lacks_submodule(self, package: Module, name: str, *, is_relative: bool) -> Certainty:
        if any(re.search(rb"sys\.modules|__path__|meta_path", each.text) for each in package.files):
            return Certainty.HINT
        for source, folder in package.folders:
            stem = re.compile(rf"{re.escape(name.partition('_pb2')[0])}\.(?!py$|md|rst|txt|json|html)")
            is_built = any(stem.match(each.name) for each in self.project.files_in(source, folder))
            paths = [join(folder, name + each) for each in (".py", "/__init__.py")]
            if is_built or (not source.is_package and self.is_unseen(source, paths)):
                return Certainty.HINT
            if source.is_package or name.startswith("_") or "_pb2" in name:  # it may be compiled or generated
                return Certainty.HINT if source.is_standard_library else Certainty.LIKELY
        return Certainty.CERTAIN if package.files or is_relative else Certainty.REGRESSION

    def lacks_name(self, file: File, expr: Expr) -> Certainty:
        found = self.names.look_up(file, expr.scope, expr.name, Use.READ, max(expr.at, expr.seen_at))
        if declared_in(found) or (found and UNSURE not in found and not file.facts.scopes[0].wildcards):
            return Certainty.UNKNOWN
        is_dynamic = re.search(rb"\bexec\(|locals\(\)\.update|except \(?NameError", file.text)
        if found or is_dynamic or expr.name in _INJECTED or not file.name.endswith((".py", ".pyi")):
            return Certainty.HINT
        if expr.use is Use.IMPORT and file.name == "__init__.py":  # `__all__` may name submodules
            return Certainty.UNKNOWN if self._has_submodule(file, expr.name) else Certainty.POSSIBLE
        if file.name == "__init__.py" and self._has_submodule(file, expr.name):  # importing from it binds its name
            return Certainty.UNKNOWN
        return Certainty.HINT if self.is_added_from_outside(expr.name) else Certainty.CERTAIN

    def _has_submodule(self, package: File, name: str) -> bool:
        return any(isinstance(each, Module) for each in self.rules.module(package, f".{name}"))

    def lacks_member(self, receiver: Value, file: File, expr: Expr) -> Certainty:
        if expr.use is Use.WRITE or expr.name in dir(property):  # in its class, a property is not yet its value
            return Certainty.UNKNOWN
        if isinstance(receiver, Module):
            if receiver.files and self.members.find(receiver, expr.name, expr.use, file):
                return Certainty.HINT
            if self.is_added_from_outside(expr.name):
                return Certainty.HINT
            is_relative = file.facts.exprs[expr.of].name.startswith(".")
            certainty = self._lacks_submodule(receiver, expr.name, is_relative=is_relative)
            if receiver.files and receiver.files[0].source.is_package and not expr.name.startswith("_"):
                certainty = self.is_whole(receiver.files[0]) if certainty is Certainty.LIKELY else certainty
            return certainty
        if not isinstance(receiver, Object) or receiver.symbol.file.source == BUILT_IN:
            return Certainty.UNKNOWN
        if self._is_enum(receiver):
            is_member = receiver.level and expr.name.isupper() and not hasattr(Enum, expr.name)
            return Certainty.CERTAIN if is_member else Certainty.HINT
        if self.members.inherited(receiver, expr.name, expr.use) or self._is_reached_otherwise(receiver, expr):
            return Certainty.HINT
        certainty = self.is_closed(receiver) & self.is_whole(receiver.symbol.file)
        return certainty & self.lacks_at_run_time(receiver, file, expr)

    def _is_reached_otherwise(self, receiver: Object, expr: Expr) -> bool:
        """A loop can also go by index, and the underscored members of a named tuple are made for it."""
        if expr.name == "__iter__" and self.members.inherited(receiver, "__getitem__", Use.CALL):
            return True
        is_made = expr.name.startswith("_") and receiver.symbol.binding.has(Flag.HAS_FIELD_PARAMETERS)
        return is_made or bool(re.match(r"_[A-Z]\w*__", expr.name))

    def _is_enum(self, type_: Object) -> bool:
        bases = ((each.file, it) for each in self.members.classes(type_) for it in each.binding.supertypes)
        return any(it.startswith("enum.") for each in bases for it in self.names.imported_as(*each))

    def is_built_in_member(self, name: str) -> bool:
        return any(hasattr(each, name) for each in (str, list, dict, set, Exception))

    def can_see(self, file: File, expr: Expr, symbol: Symbol) -> bool:
        return True

    def runs(self, function: Symbol, file: File, call: Expr) -> Certainty:
        """A class's call goes through its metaclass, its decorators and `__new__` before `__init__`."""
        if not function.binding.name and function.binding.body == NONE:  # it is a `Callable[…]`, and only an annotation
            return Certainty.UNKNOWN
        for each in self.types.concrete(self.types.of(file, call.of)):
            if isinstance(each, Object) and each.level:
                lineage = self.members.lineage(each)
                owner = self.members.owner(function) or function
                classes = [it.symbol for it in lineage if isinstance(it, Object)]
                nearer = lineage[: classes.index(owner) + 1] if owner in classes else lineage
                for it in nearer:
                    if not isinstance(it, Object) or (it.symbol != owner and it.symbol.binding.decorators):
                        return Certainty.HINT
                if self._is_enum(each) or any(self.members.own(it, "__new__", Use.CALL) for it in classes):
                    return Certainty.HINT
                return Certainty.CERTAIN if self.is_exact(file, call.of) else Certainty.LIKELY
        return super().runs(function, file, call)

    def result_count(self, function: Found) -> int | None:
        """It is known only if every `return` spells out a tuple of one length."""
        binding, exprs = function.symbol.binding, function.symbol.file.facts.exprs
        if binding.kind is not Kind.FUNCTION or self.calls.effect(function.symbol) is Effect.UNKNOWN:
            return None
        value = exprs[binding.value]
        results = [exprs[each] for each in value.args] if value.op is Op.EITHER else [value]
        if binding.has(Flag.ASYNC) or not all(each.op is Op.LIST for each in results):
            return None
        counts = {NONE if any(exprs[it].op is Op.SPREAD for it in each.args) else len(each.args) for each in results}
        return counts.pop() if len(counts) == 1 and NONE not in counts else None

    def must_be_complete(self, class_: Symbol) -> Certainty:
        """Only an abstract base class is held to its abstract methods, and only when an instance is made."""
        if self._declares_abstract(class_) or not self._is_abstract_base(class_):
            return Certainty.UNKNOWN
        for file in self.own_files(class_.binding.name):
            for number, expr in enumerate(file.facts.exprs):
                is_call = expr.name == class_.binding.name and expr.call != NONE and not file.facts.is_guarded(expr.at)
                if is_call and any(class_ in each.symbols for each in self.names.resolve(file, number)):
                    return Certainty.CERTAIN
        return Certainty.UNKNOWN if self.subclasses(class_) else Certainty.REGRESSION

    def can_be_made(self, class_: Symbol, file: File, call: Expr) -> bool:
        return not (self._declares_abstract(class_) and self._is_abstract_base(class_))

    def _declares_abstract(self, class_: Symbol) -> bool:
        return any(each.binding.has(Flag.ABSTRACT) for each in self.members_of(class_))

    def _is_abstract_base(self, class_: Symbol) -> bool:
        classes = self.members.classes(Object(class_))
        return any(re.search(rb"\b(?:ABC|ABCMeta|Protocol)\b", header(each)) for each in classes)
