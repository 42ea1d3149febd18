"""All that a language may tell the resolver: its traits, and hooks that the resolver's four parts call.

Only `module` is required. A hook whose result may be None returns that to leave the question to the part that asked.
A hook named `refine_` is given that part's answer, and returns it or a better one. A hook that cannot tell gives
`UNSURE`. It gives nothing only if there surely is nothing, since that is what makes a break certain.
"""

import inspect
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from acdc_mcp.facts.model import NONE, TOP, Binding, Expr, Flag, Kind, Use
from acdc_mcp.index.documents import read_document
from acdc_mcp.semantics.arguments import ArgumentMatch, Fault, match_arguments, takes_all
from acdc_mcp.semantics.project import BUILT_IN, NO_DOC, File, Project
from acdc_mcp.semantics.values import (
    ANYTHING,
    Foreign,
    Found,
    Function,
    Module,
    Object,
    Referents,
    Resolution,
    Substitution,
    Symbol,
    Value,
    Values,
)


class Rules:
    constructor = ""
    """The key under which a class holds its constructors."""
    own_class_names: tuple[str, ...] = ()
    """The names by which a method calls its own class's constructor."""
    whole_module_names: tuple[str, ...] = ()
    """The imported names that stand for the module itself."""
    index_method = ""
    """The method that `a[i]` calls."""
    call_method = ""
    """The method that `a()` calls on an instance."""
    hoists = False
    """Whether a function's variable is its own from the start, and sees what is assigned around it later."""
    sees_members = False
    """Whether a bare name in a method can be a member of its class."""
    class_body_is_a_scope = True
    """Whether a bare name that stands directly in a class's body can be one of its members."""
    has_overloads = False
    """Whether functions of one name in one scope are separate definitions."""
    new_takes_a_type = False
    """Whether the name after `new` is a type's, even where a method or a field of that name is nearer."""
    modules_are_values = False
    """Whether a receiver of unknown type could be a module."""
    branches_share_a_type = False
    """Whether all branches of a conditional have one type, so that one known branch tells it."""
    passes_imports_on = True
    """Whether other files can import from a file what that has imported."""
    has_trusted_grammar = False
    """Whether its grammar reads so nearly all valid code that a new error in a file is taken for a real one."""

    def __init__(self, project: Project) -> None:
        self.project = project

    @cached_property
    def prelude(self) -> File:
        """`prelude.<extension>.stub`, beside the rules, declares the built-in types in the language's own syntax."""
        (stub,) = Path(inspect.getfile(type(self))).parent.glob("prelude.*.stub")
        path = stub.parent.name + stub.suffixes[0]
        return File(self.project, BUILT_IN, path, NO_DOC, read_document(path, stub.read_bytes()))

    def is_typed(self, file: File) -> bool:
        """Whether a compiler checks this file."""
        return not self.hoists

    def refine_syntax_error(self, file: File, line: int | None) -> int | None:
        """The line of the file's first syntax error, given the one that the grammar found."""
        return line

    # Names

    def module(self, file: File, name: str) -> Values:
        """Finds the module that the file imports as `name`. It is `Foreign` only if its source is surely not here."""
        raise NotImplementedError

    def module_member(self, module: Module, name: str, use: Use) -> Referents:
        """Finds what a module gives its importers under this name."""
        return ANYTHING

    def look_up(self, file: File, scope: int, name: str, use: Use, at: int) -> Referents | None:
        """Finds a bare name that stands at this place. Usually the innermost scope that binds it wins."""
        return None

    def from_wildcards(self, file: File, scope: int, name: str, use: Use) -> Referents | None:
        """Finds a name that the scope does not bind in the modules whose every name it imports."""
        return None

    def wildcard_takes(self, source: Value, name: str) -> bool:
        """Whether importing all of this module brings its member of this name."""
        return True

    def global_name(self, file: File, name: str, use: Use) -> Referents:
        """Finds a name that no scope of the file has."""
        return ANYTHING

    def builtin(self, name: str, args: tuple[Values, ...], level: int) -> Values | None:
        """Finds the language's own type of this name, which is usually in the prelude."""
        return None

    def suits(self, binding: Binding, use: Use) -> bool:
        """Whether this use can mean the binding. In some languages a type, a value and a method can share a name."""
        return True

    def refine_referents(self, file: File, expr: Expr, found: Referents) -> Referents:
        return found

    def refine_resolutions(self, file: File, expr: Expr, found: list[Resolution]) -> list[Resolution]:
        return found

    def refine_identity(self, symbol: Symbol, identity: Hashable) -> Hashable:
        return identity

    def exports(self, alias: Symbol) -> bool:
        """Whether other files can use a name that is no member of a class."""
        return alias.binding.scope == TOP and (self.passes_imports_on or alias.binding.kind is not Kind.IMPORT)

    def other_names(self, symbol: Symbol) -> Iterable[tuple[str, str]]:
        """For a symbol that is used without its name: a word that its users' files hold, and their references' name."""
        return ()

    def escapes(self, symbol: Symbol) -> bool:
        """Whether something that is no member could be reached as one, through a receiver of unknown type."""
        return self.modules_are_values

    def could_mean(self, symbol: Symbol, file: File, expr: Expr) -> bool | None:
        """Whether a reference that could not be resolved has a form that suits the symbol."""
        return None

    # Members

    def member(self, receiver: Value, name: str, use: Use, file: File) -> Referents | None:
        """Finds `receiver.name` as `file` sees it. Usually that is what its type has or inherits."""
        return None

    def inherited(self, type_: Object, name: str, use: Use, receiver: Value | None) -> Referents | None:
        """Finds a member of a type or its ancestors. Usually the nearest that has the name wins."""
        return None

    def own_members(self, class_: Symbol, name: str, use: Use) -> list[Symbol]:
        """Finds what a class declares under this name."""
        facts, body = class_.file.facts, class_.binding.body
        found = facts.scopes[body].names.get(name, ()) if body != NONE else ()
        return [Symbol(class_.file, each) for each in found if self.suits(facts.bindings[each], use)]

    def member_names(self, class_: Symbol) -> Iterable[str]:
        """Lists the names for which `own_members` has something."""
        return class_.file.facts.scopes[class_.binding.body].names if class_.binding.body != NONE else ()

    def hides_inherited(self, members: Sequence[Symbol]) -> bool:
        """Whether these members of one class end the search for their name among its ancestors."""
        return not (self.has_overloads and members[0].binding.kind is Kind.FUNCTION)

    def is_class_private(self, name: str) -> bool:
        """Whether a member of this name is always that of the class in which the reference stands."""
        return False

    def missing_member(self, receiver: Object, name: str, file: File) -> Referents:
        """Says what becomes of a member that no ancestor declares."""
        return ()

    def foreign_member(self, receiver: Foreign, name: str) -> Referents:
        """Says what is known of a member of something whose source is not here."""
        return [Foreign(f"{receiver.name}.{name}", is_opaque=receiver.level == 0)]

    def ancestors(self, class_: Symbol) -> Values | None:
        """Orders a class's ancestors as members are sought in them. Usually that is depth first."""
        return None

    def refine_supertypes(self, class_: Symbol, written: Values) -> Values:
        return written

    def refine_owner(self, member: Symbol, owner: Symbol | None) -> Symbol | None:
        return owner

    def refine_subtyping(self, class_: Symbol, wider: Object | Foreign, derives: bool | None) -> bool | None:
        return derives

    def implied_subtypes(self, interface: Symbol) -> Iterable[Symbol]:
        """Finds the types that implement an interface without naming it."""
        return ()

    def overrides(self, member: Symbol, inherited: Symbol) -> bool:
        """Whether a subtype's member takes the place of a supertype's of the same name."""
        if inherited.binding.has(Flag.PRIVATE):
            return False
        return not self.has_overloads or len(member.binding.parameters) == len(inherited.binding.parameters)

    def may_implement(self, function: Symbol, declared: Symbol) -> bool:
        """Whether a member that an interface declares can be this function, though no class says so."""
        return False

    # Types

    def value_of(self, symbol: Symbol) -> Values | None:
        """Gives the value of a name that is no function. Usually its declared type or its assignment tells that."""
        return None

    def own_value(self, file: File, expr: Expr) -> Values:
        """Evaluates an `Op.OWN`, which only this language's reader writes."""
        return ANYTHING

    def type_parameters(self, symbol: Symbol) -> list[Symbol]:
        return [Symbol(symbol.file, each) for each in symbol.binding.type_parameters]

    def bounds(self, type_parameter: Symbol) -> Values | None:
        """Gives the types whose members a value of this type parameter has."""
        return None

    def refine_substitution(self, type_: Object, substitution: Substitution) -> Substitution:
        return substitution

    def signature(self, type_: Value) -> Found | None:
        """Finds the function that a lambda must be, to be of this type. None means that the type is not callable."""
        return type_.options[0] if isinstance(type_, Function) else None

    # Calls

    def match_arguments(self, function: Symbol, parameters: list[Binding], file: File, call: Expr) -> ArgumentMatch:
        """Gives a call's arguments to the parameters. Some forms of call pass the receiver as one, or leave it out."""
        return match_arguments(parameters, file.facts, call.args)

    def choose(self, overloads: Sequence[Found], file: File, call: Expr) -> list[Found] | None:
        """Keeps the overloads that the call can mean."""
        return None

    def infer(self, function: Found, file: File, call: Expr, skipped: int) -> Substitution | None:
        """Works out a function's type parameters from a call, as `Calls.infer` says."""
        return None

    def also_unified(self, pattern: Values, actual: Values, file: File, depth: int) -> Iterable[tuple[Values, Values]]:
        """Gives further pairs of a declared and an actual type that must agree if these two do."""
        return ()

    def result(self, callee: Value, file: File, call: Expr) -> Values | None:
        """Gives the value of a call. Usually that is what the function returns, or an instance of the class."""
        return None

    def item(self, container: Value, position: int, file: File, index: Expr | None) -> Values | None:
        """Gives an item of a container, as `Calls.item` says."""
        return None

    def lambda_receiver(self, file: File, call: Expr, argument: int) -> Values:
        """Gives the `this` of a lambda that is this argument of the call, if the callee gives it one."""
        return ()

    def refine_returned(self, function: Found, values: Values) -> Values:
        return values

    def refine_acceptance(self, expected: Values, actual: Values, accepts: bool | None) -> bool | None:
        return accepts

    def refine_assignability(self, value: Value, wider: Value, is_assignable: bool | None) -> bool | None:
        return is_assignable

    def implied_parameters(self, class_: Symbol) -> list[Binding] | None:
        """Gives what a call of a class takes where it has no constructor. None means that this is not known."""
        return None

    def flags_of_decorator(self, qualified_name: str) -> int:
        """Gives the flags that a decorator of the language's own library stands for. An annotation changes nothing."""
        return 0

    def refuses(self, fault: Fault, file: File) -> bool:
        """Whether a call with this fault surely fails."""
        return True

    def can_replace(self, override: Sequence[Binding], inherited: Sequence[Binding]) -> bool:
        """Whether a method with the first parameters takes every call that fits the second."""
        return len(override) == len(inherited) if self.has_overloads else takes_all(override, inherited)
