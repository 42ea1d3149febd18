"""C#'s namespaces, `using` directives and extension methods."""

from acdc_mcp.facts.model import TOP, Binding, Expr, Flag, Kind, Op, Use
from acdc_mcp.languages.csharp.reader import GLOBAL_USINGS
from acdc_mcp.languages.shared.extensions import ExtensionRules
from acdc_mcp.memoized import memoized
from acdc_mcp.semantics.arguments import ArgumentMatch, callee_of, match_arguments
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import (
    ANYTHING,
    Foreign,
    Found,
    Referents,
    Symbol,
    Value,
    declared_in,
    has_class,
    top_level,
)


class CSharpRules(ExtensionRules):
    language = "csharp"
    declaration = rb"\b(?:class|struct|interface|enum|record)\s+NAME|NAME\s*(?:<[^()]*>)?\s*\([^()]*\bthis\s"
    final_types = ("string", "int", "bool", "long", "double", "char")
    new_takes_a_type = True

    def has_full_name(self, symbol: Symbol) -> bool:
        return symbol.binding.kind is Kind.CLASS or symbol.binding.has(Flag.EXTENSION)

    @memoized
    def _global_files(self) -> list[File]:
        return [it for it in self.project.holding("global") if it.language == "csharp" and b"global using" in it.text]

    def _global(self, file: File, alias: str = "") -> list[Symbol]:
        """The `global using` directives of its source. Which of its projects each is for is not looked into."""
        near = (each for each in self._global_files() if each.source == file.source)
        return [each for it in near for each in top_level(it, alias + GLOBAL_USINGS)]

    def outermost_name(self, file: File, scope: int, name: str, use: Use) -> Referents:
        """Types that differ in their number of type parameters may be in different namespaces, so all are given."""
        if aliases := self._global(file, name):
            return [Found(each) for each in aliases]
        around = self.namespaces_around(file, scope)
        found = [it for each in around for it in self.in_namespace(each, name, file)]
        bodies = (file.facts.bindings[each].body for each in file.facts.bindings_around(scope))
        used = [(file, it) for each in (TOP, *bodies) for it in file.facts.scopes[each].wildcards]
        used += [(each.file, each.binding.value) for each in self._global(file)]
        is_in_using = use is Use.IMPORT or any(_root(*each) == name for each in used)
        for each in (value for it in used if not is_in_using for value in self.types.of(*it)):
            if isinstance(each, Foreign):  # it may be spelled from any namespace around
                found += [it for one in around for it in self.in_namespace(f"{one}.{each.name}".strip("."), name, file)]
            else:
                found += declared_in(self.members.find(each, name, use, file))
        found = list(dict.fromkeys(found))
        sketched = self.names.in_prelude(name, use)
        return found or sketched or self.outside(name)

    def foreign_member(self, receiver: Foreign, name: str) -> Referents:
        """Inside `A`, the namespace `A.B` can be written as `B`."""
        classes = (each for each in self.declared(name) if receiver.level and each.binding.kind is Kind.CLASS)
        nested = [Found(it) for it in classes if self.namespace_of(it).endswith(f".{receiver.name}")]
        exact = self.in_namespace(receiver.name, name) if receiver.level else []
        return exact or nested or super().foreign_member(receiver, name)

    def refine_referents(self, file: File, expr: Expr, found: Referents) -> Referents:
        """Of several classes with one name, a reference means the first that takes its number of type arguments."""
        classes = [it for it in found if isinstance(it, Found) and it.symbol.binding.kind is Kind.CLASS]
        if not classes:
            return found
        classes = [each for each in classes if len(each.symbol.binding.type_parameters) == expr.arity]
        homes = [self.namespace_of(each.symbol) for each in classes]
        return [each for each, home in zip(classes, homes, strict=True) if home == homes[0]] or ANYTHING

    def extensions(self, file: File, name: str) -> list[Symbol]:
        return [each for each in self.declared(name) if each.binding.has(Flag.EXTENSION)]

    def _extends(self, extension: Symbol, receiver: Value, file: File) -> bool | None:
        """One in a namespace that the code does not name is in doubt, since a project file may bring it in."""
        is_taken = not has_class((receiver,)) and super()._extends(extension, receiver, file)
        home = self.namespace_of(extension).rpartition(".")[0]
        return is_taken and (home in self._named_by(file) or None)

    @memoized
    def _named_by(self, file: File) -> set[str]:
        """The namespaces that the file is in or uses, anywhere."""
        bodies = [TOP, *(each.body for each in file.facts.bindings if each.kind is Kind.NAMESPACE)]
        around = {it for each in bodies for it in self.namespaces_around(file, each)}
        used = [self.types.of(file, it) for each in bodies for it in file.facts.scopes[each].wildcards]
        used += [self.types.of(each.file, each.binding.value) for each in self._global(file)]
        names = [it.name for each in used for it in each if isinstance(it, Foreign)]
        return around | {f"{outer}.{name}".strip(".") for outer in around for name in names}

    def match_arguments(self, function: Symbol, parameters: list[Binding], file: File, call: Expr) -> ArgumentMatch:
        callee = callee_of(file.facts, call)
        may_have_receiver = function.binding.has(Flag.EXTENSION) and callee.op is Op.MEMBER
        receivers = self.types.of(file, callee.of) if may_have_receiver else ()
        has_receiver = receivers and not has_class(receivers)
        return match_arguments(parameters, file.facts, (callee.of, *call.args) if has_receiver else call.args)


def _root(file: File, number: int) -> str:
    """Gives the `A` of `A.B.C`."""
    expr = file.facts.exprs[number]
    return _root(file, expr.of) if expr.op in (Op.MEMBER, Op.INDEX) else expr.name
