"""Python's rules. Nothing says where `sys.path` points, so a module is sought where tools usually put it."""

import builtins
import sys
from collections import abc
from collections.abc import Iterator, Sequence

from acdc_mcp.facts.model import NONE, TOP, Binding, Expr, Flag, Kind, Op, Use
from acdc_mcp.languages.python.reader import DECORATORS
from acdc_mcp.languages.python.syntax import error_line
from acdc_mcp.memoized import memoized, remembering
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.packages.visibility import STANDARD_LIBRARY
from acdc_mcp.semantics.arguments import ArgumentMatch, Fault, match_arguments
from acdc_mcp.semantics.plugins import Effect
from acdc_mcp.semantics.project import BUILT_IN, File, by_folder, folders_above, join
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
    Symbol,
    TypeVariable,
    Value,
    Values,
    built_in_name,
    erased,
    is_known,
    top_level,
    union,
    variables_in,
)

_TYPING = frozenset({"typing", "typing_extensions", "collections", "collections.abc", "abc", "asyncio", "builtins"})
"""The modules whose generic types are taken from the prelude."""
_CLOSED = {"base64", "binascii", "codecs", "csv", "datetime", "decimal", "email", "glob", "gzip", "hashlib", "hmac"}
_CLOSED |= {"html", "http", "inspect", "io", "ipaddress", "json", "logging", "math", "mimetypes", "ntpath", "os", "re"}
_CLOSED |= {"pathlib", "platform", "posixpath", "secrets", "shlex", "shutil", "socket", "sqlite3", "ssl", "string"}
_CLOSED |= {"struct", "subprocess", "tarfile", "tempfile", "textwrap", "time", "traceback", "urllib", "uuid", "zipfile"}
"""Standard modules whose functions give values of their own making, and never an object of ours."""
_ROOTS = ("", "src", "lib")


class PythonRules(LanguageRules):
    has_trusted_grammar = True
    constructor = "__init__"
    own_class_names = ("cls",)
    index_method = "__getitem__"
    call_method = "__call__"
    hoists = True
    modules_are_values = True

    def __init__(self, resolvers: Resolvers) -> None:
        super().__init__(resolvers)
        self._module = remembering(self._find_module, by_folder)
        self._top = remembering(self._top_module, by_folder)

    # Modules

    def refine_syntax_error(self, file: File, line: int | None) -> int | None:
        return error_line(file.text, line)

    def module(self, file: File, name: str) -> Values:
        return self._module(file, name)

    def _find_module(self, file: File, name: str) -> Values:
        dots = len(name) - len(name.lstrip("."))
        names = name[dots:].split(".") if name[dots:] else []
        if dots:
            above = folders_above(file.folder)
            found: Values = (self._package(file.source, above[dots - 1]),) if dots <= len(above) else ANYTHING
        else:
            top = names.pop(0)
            found = self._top(file, top, bool(names))
        for count, each in enumerate(names, 2):
            is_namespace = not dots and not any(isinstance(it, Module) and it.files for it in found)
            found = tuple(self._submodule(it, each) or UNSURE if isinstance(it, Module) else it for it in found)
            is_missing = not any(isinstance(it, Module) for it in found)
            if is_namespace and is_missing and name.partition(".")[0] not in sys.stdlib_module_names:
                found = self._elsewhere(file, ".".join(name.split(".")[:count])) or found
        return tuple(Foreign(name, is_module=True) if isinstance(each, Foreign) else each for each in found)

    def _package(self, source: Name, folder: str, name: str = "") -> Module:
        return Module(name or folder, self._first(source, join(folder, "__init__")), ((source, folder),))

    def _first(self, source: Name, stem: str) -> tuple[File, ...]:
        file = self.project.file(source, f"{stem}.py") or self.project.file(source, f"{stem}.pyi")
        return (file,) if file else ()

    def _submodule(self, parent: Module, name: str) -> Module | None:
        """Folders without `__init__.py` make one package together, unless a real one or a file has the name."""
        full_name = f"{parent.name}.{name}".lstrip(".")
        folders: list[tuple[Name, str]] = []
        for source, folder in parent.folders:
            path = join(folder, name)
            if (package := self._package(source, path, full_name)).files:
                return package
            if files := self._first(source, path):
                return Module(full_name, files)
            if path in self.project.folders(source) and (parent.name or self._holds_python(source, path)):
                folders += package.folders
        return Module(full_name, (), tuple(folders)) if folders else None

    def _holds_python(self, source: Name, folder: str) -> bool:
        return any(path.startswith(f"{folder}/") and path.endswith(".py") for path in self.project.paths(source))

    def _top_module(self, file: File, name: str, has_submodules: bool) -> Values:
        is_standard = name in sys.stdlib_module_names
        above = [it for it in folders_above(file.folder) if not it or not self._package(file.source, it).files]
        roots = [join(folder, root) for folder in above for root in _ROOTS]
        if has_submodules:  # `shop.cart` is not in `shop/shop.py`, though `shop/` may lack an `__init__.py`
            roots = [each for each in roots if not self._first(file.source, join(each, name))]
        near = Module("", (), tuple((file.source, each) for each in roots))
        own = None if name in _TYPING and file.source.kind is SourceKind.PACKAGE else self._submodule(near, name)
        if own and own.files:
            # A deeper folder with no `__init__.py` may be a package all the same, and then hides no standard module.
            is_at_top = any(own.files[0].path.startswith(join(root, name)) for root in _ROOTS)
            return (own, UNSURE) if is_standard and not is_at_top else (own,)
        places = self.project.packages_for(file, "pypi").get(STANDARD_LIBRARY if is_standard else name, ())
        installed = Module("", (), tuple((each.source, each.folder.rstrip("/")) for each in places))
        if found := self._submodule(installed, name):
            return (found if found.files or not own else Module(name, (), own.folders + found.folders),)
        if is_standard:
            return (Foreign(name),)
        return self._elsewhere(file, name, has_submodules=has_submodules) or ((own,) if own else (Foreign(name),))

    def _elsewhere(self, file: File, name: str, has_submodules: bool = False) -> Values:
        """Seeks a module in other folders and repositories. A package there counts as installed, and a file may be."""
        found, roots = [], dict(self._providers(name.replace(".", "/")))
        for each in self.project.nearest(file, (it for it in roots if it.name == "__init__.py" or not has_submodules)):
            is_package = each.name == "__init__.py"
            found.append(self._package(each.source, each.folder, name) if is_package else Module(name, (each,)))
            if not is_package and roots[each].rpartition("/")[2] not in _ROOTS:
                return (*found, UNSURE)
        return tuple(found)

    def _providers(self, stem: str) -> Iterator[tuple[File, str]]:
        """Gives each file that could be the module, with the folder that would have to be on the path."""
        for ending in (f"{stem}/__init__.py", f"{stem}.py"):
            for each in self.project.ending(ending):
                root = each.path.removesuffix(ending).rstrip("/")
                if not root or not self._package(each.source, root).files:
                    yield each, root

    def module_member(self, module: Module, name: str, use: Use) -> Referents:
        is_typing = module.name in _TYPING and any(each.source.kind is SourceKind.PACKAGE for each in module.files)
        if is_typing and (built_in := self.names.in_prelude(name, use)):
            return built_in
        found = [it for file in module.files for it in self.names.in_scope(file, TOP, name, use)]
        submodule = self._submodule(module, name)
        if submodule and all(self._imports_itself(each, name) for each in found):
            return [submodule]
        if not found and module.name in _CLOSED and any(each.source.is_standard_library for each in module.files):
            return [Foreign(f"{module.name}.{name}")]
        is_open = any(self._may_have_any_name(each, name) for each in module.files)
        return found or (ANYTHING if is_open or not module.files else ())

    def _imports_itself(self, referent: Referent, name: str) -> bool:
        """A package's `from . import name` is no definition, and would only lead back to the package."""
        if not isinstance(referent, Found):
            return True
        file, binding = referent.symbol.file, referent.symbol.binding
        imported = file.facts.exprs[binding.value]
        if binding.kind is not Kind.IMPORT or imported.op is not Op.MEMBER or imported.name != name:
            return False
        return any(isinstance(each, Module) and file in each.files for each in self.types.of(file, imported.of))

    def _may_have_any_name(self, file: File, name: str) -> bool:
        return self._is_dynamic(file) or name.startswith("__") or file.may_hide(name)

    @memoized
    def _is_dynamic(self, file: File) -> bool:
        """Whether it may define names at run time."""
        return b"globals()" in file.text or b"sys.modules[" in file.text or bool(top_level(file, "__getattr__"))

    def wildcard_takes(self, source: Value, name: str) -> bool:
        """A star brings what `__all__` lists, or else the names with no underscore in front."""
        if not (isinstance(source, Module) and source.files):
            return True
        facts, header = source.files[0].facts, source.files[0].header
        lists = [facts.exprs[facts.bindings[each].value] for each in facts.scopes[TOP].names.get("__all__", ())]
        if not lists:
            return not name.startswith("_")
        items = [facts.exprs[each] for list_ in lists for each in list_.args]
        is_literal = all(each.op is Op.LIST for each in lists) and all(each.op is Op.STRING for each in items)
        if is_literal and "__all__" not in header.references:
            return any(each.name == name for each in items)
        return name in header.strings or not hasattr(builtins, name)  # a computed list seldom hides a built-in

    def global_name(self, file: File, name: str, use: Use) -> Referents:
        if hasattr(builtins, name) or name.startswith("__"):
            return self.names.in_prelude(name, use) or [Foreign(name, is_opaque=not name[:1].isupper())]
        return ANYTHING if self._may_have_any_name(file, name) else ()

    def foreign_member(self, receiver: Foreign, name: str) -> Referents:
        if receiver.name in _TYPING and (built_in := self.names.in_prelude(name, Use.TYPE)):
            return built_in
        top, last = receiver.name.partition(".")[0], receiver.name.rpartition(".")[2]
        if top in _CLOSED:
            return [Foreign(f"{receiver.name}.{name}")]
        # `current_user` of a package that is not installed may stand for anything, an object of ours included.
        is_plain = not receiver.level or receiver.is_module or top in sys.stdlib_module_names or last[0].isupper()
        return super().foreign_member(receiver, name) if is_plain else ANYTHING

    def result(self, callee: Value, file: File, call: Expr) -> Values | None:
        """A foreign class makes an instance of itself, and a closed standard module something of its own."""
        if not isinstance(callee, Foreign):
            return None
        is_class = callee.level == 1 and callee.name.rpartition(".")[2].lstrip("_")[:1].isupper()
        return (Foreign(callee.name, 0, callee.args),) if is_class or callee.name.split(".")[0] in _CLOSED else ANYTHING

    def refine_returned(self, function: Found, values: Values) -> Values:
        file = function.symbol.file
        top = file.path.partition("/")[0].removesuffix(".py")
        if file.source.is_standard_library and top in _CLOSED:
            return tuple(Foreign(f"{top}.{function.symbol.binding.name}()", 0) if it == UNSURE else it for it in values)
        return values

    def escapes(self, symbol: Symbol) -> bool:
        """An unknown receiver may be a module, unless the member is one that strings and containers have."""
        return not any(hasattr(each, symbol.binding.name) for each in (str, list, dict, set))

    def could_mean(self, symbol: Symbol, file: File, expr: Expr) -> bool | None:
        """Nothing but its own name leads to a local."""
        container = symbol.container
        return False if container and container.binding.kind is Kind.FUNCTION else None

    # Classes and variables

    def suits(self, binding: Binding, use: Use) -> bool:
        """In `date: date`, the annotation does not mean the field."""
        if use is not Use.TYPE:
            return True
        return not (binding.kind is Kind.FUNCTION or binding.has(Flag.REST) or _is_declared(binding))

    def hides_inherited(self, members: Sequence[Symbol]) -> bool:
        """`self.x = …` in a subclass sets the same attribute."""
        return any(each.binding.kind is not Kind.VARIABLE or each.binding.type != NONE for each in members)

    def own_members(self, symbol: Symbol, name: str, use: Use) -> list[Symbol]:
        found = super().own_members(symbol, name, use)
        return [each for each in found if each.binding.kind is not Kind.VARIABLE] or found

    def inherited(self, type_: Object, name: str, use: Use, receiver: Value | None) -> Referents:
        """The interpreter that runs this knows all the members of the built-in types that the prelude leaves out."""
        found = self.members.in_lineage(type_, name, use, receiver)
        if len(found) == 1 and isinstance(found[0], Foreign) and found[0].name.count(".") == 1:
            built_in = [each for each in self.members.classes(type_) if each.file is self.prelude]
            real = [getattr(builtins, it.binding.name, None) or getattr(abc, it.binding.name, None) for it in built_in]
            is_foreign = any(isinstance(each, Foreign) for each in self.members.lineage(type_))
            return found if is_foreign or any(it is None or hasattr(it, name) for it in real) else []
        return found

    def missing_member(self, receiver: Object, name: str, file: File) -> Referents:
        classes = self.members.classes(receiver)
        is_dynamic = any(self.calls.effect(each) is Effect.UNKNOWN or b"setattr(" in each.file.text for each in classes)
        if is_dynamic or name.startswith("__") or self.members.inherited(receiver, "__getattr__", Use.CALL):
            return ANYTHING
        return ()

    def is_class_private(self, name: str) -> bool:
        return name.startswith("__") and not name.endswith("__")

    def ancestors(self, symbol: Symbol) -> Values | None:
        """This is Python's C3 order: next comes the first class that no lineage has behind another."""
        lineages = [list(each) for each in self.members.lineages_above(symbol)]
        lineages.append([each[0] for each in lineages])
        found: list[Value] = []
        while lineages := [each for each in lineages if each]:
            behind = {erased(it) for each in lineages for it in each[1:]}
            first = next((each[0] for each in lineages if erased(each[0]) not in behind), None)
            if first is None:
                return None
            found.append(first)
            lineages = [each[1:] if erased(each[0]) == erased(first) else each for each in lineages]
        return tuple(found)

    def refine_supertypes(self, symbol: Symbol, written: Values) -> Values:
        """`Generic` and its kin add no members, and must not make a missing one look built in."""
        return tuple(each for each in written if not _is_marker(each))

    def type_parameters(self, symbol: Symbol) -> list[Symbol]:
        if symbol.binding.type_parameters or symbol.binding.kind is not Kind.CLASS:
            return super().type_parameters(symbol)
        bases = self.members.written_supertypes(symbol)
        return variables_in(tuple(filter(_is_marker, bases))) or variables_in(bases)

    def refine_subtyping(self, symbol: Symbol, wider: Object | Foreign, derives: bool | None) -> bool | None:
        is_protocol = isinstance(wider, Object) and wider.symbol.binding.has(Flag.INTERFACE)
        if isinstance(wider, Object) and is_protocol and wider.symbol.file.source != BUILT_IN:
            return self.members.has_members_of(symbol, wider)
        return derives

    def value_of(self, symbol: Symbol) -> Values | None:
        """A local is what it was last assigned, where that is known. Else it is what any of its bindings declares."""
        binding, container = symbol.binding, symbol.container
        if binding.kind is not Kind.VARIABLE:
            return None
        if container and container.binding.kind is Kind.CLASS:
            return union(self._through_descriptor(each, symbol.file) for each in self.types.as_written(symbol))
        declared = binding if _is_declared(binding) else self._declaration(symbol.file, binding.scope, binding.name)
        assigned = self.types.of(symbol.file, binding.value)
        is_telling = all(isinstance(it, Object) and not built_in_name(it) and not it.args for it in assigned)
        if declared and not (container and is_known(assigned) and is_telling):
            return self.types.instance(symbol.file, declared.type)
        return assigned

    @memoized
    def _declaration(self, file: File, scope: int, name: str) -> Binding | None:
        same = (file.facts.bindings[each] for each in file.facts.scopes[scope].names.get(name, ()))
        return next(filter(_is_declared, same), None)

    def _through_descriptor(self, value: Value, file: File) -> Values:
        getters = self.members.read(value, "__get__", file) if isinstance(value, Object) and not value.level else ()
        for each in getters:
            if isinstance(each, Function):  # of its signatures, the last is usually that for an instance
                signatures = [it for it in each.options if it.symbol.binding.has(Flag.SIGNATURE)] or each.options
                return self.calls.returned(signatures[-1])
        return (value,)

    # Calls

    def implied_parameters(self, symbol: Symbol) -> list[Binding] | None:
        """A dataclass takes its fields, its ancestors' first. A plain class with no `__init__` takes nothing."""
        lineage = self.members.lineage(Object(symbol)) if symbol.binding.kind is Kind.CLASS else ANYTHING
        classes = [each.symbol for each in lineage if isinstance(each, Object)]
        if len(classes) < len(lineage) or any(map(_builds_its_own_way, classes)):
            return None
        if Effect.UNKNOWN in map(self.calls.effect, classes):
            return None
        fields: dict[str, Binding] = {}
        for each in (each for each in reversed(classes) if self.calls.effect(each) is Effect.DATA_CLASS):
            members = (it.binding for it in self.members.all_own(each, Use.READ))
            in_body = (it for it in members if it.since <= each.file.facts.scopes[each.binding.body].end)
            fields |= {it.name: it for it in in_body if _is_declared(it) and it.since and not it.has(Flag.STATIC)}
        return list(fields.values())

    def flags_of_decorator(self, qualified_name: str) -> int:
        return DECORATORS.get(qualified_name, Flag.DECORATED)

    def match_arguments(self, function: Symbol, parameters: list[Binding], file: File, call: Expr) -> ArgumentMatch:
        """In `Base.method(self, 1)` the receiver is an argument."""
        callee = file.facts.exprs[call.of]
        is_method = self.members.owner(function) and not function.binding.has(Flag.STATIC | Flag.CLASS_METHOD)
        is_named = callee.op is Op.MEMBER and callee.name == function.binding.name
        receivers = self.types.of(file, callee.of) if is_method and is_named else ()
        is_unbound = any(isinstance(each, (Object, TypeVariable)) and each.level for each in receivers)
        if is_unbound and not call.args:
            return ArgumentMatch([], [(Fault.MISSING, "self")])
        is_spread = bool(call.args) and file.facts.exprs[call.args[0]].op is Op.SPREAD
        return match_arguments(parameters, file.facts, call.args[1:] if is_unbound and not is_spread else call.args)


def _is_declared(binding: Binding) -> bool:
    return binding.kind is Kind.VARIABLE and binding.type != NONE


def _builds_its_own_way(class_: Symbol) -> bool:
    binding = class_.binding
    if class_.file.source == BUILT_IN:
        return binding.name != "NamedTuple"
    return not {"__init__", "__new__"}.isdisjoint(class_.file.facts.scopes[binding.body].names)


def _is_marker(base: Value) -> bool:
    return built_in_name(base) in ("Generic", "Protocol", "ABC", "object")
