"""What one text says about its names, in the same terms for every language.

`Facts` depends on nothing but the text, so it is cached and shared. It names no other file: an import is only the
string that was written. `navigation/resolve/` gives it a meaning.

It has three tables, whose rows refer to each other by number: scopes, the bindings that they hold, and expressions.
Types are expressions too, and a reference is an expression that has a place in the text. Places are byte offsets.
"""

from enum import IntEnum, auto

from msgspec import Struct

NONE = -1
"""In place of a row's number or of a place."""
UNKNOWN, NOTHING = 0, 1
"""The first two expressions of every text."""
TOP = 0
"""The scope of the whole text."""


class Op(IntEnum):
    """What an expression does, with the fields that it uses."""

    UNKNOWN = auto()
    NOTHING = auto()
    """A null, or what never returns: it adds no alternative to a value."""
    NAME = auto()
    """`name`, as `scope` sees it: at its own place, or at `number` if it is evaluated later than it stands."""
    MEMBER = auto()
    """`of.name`. An imported name is a member of its module."""
    MODULE = auto()
    """The module that an import spells as `name`."""
    DEFINED = auto()
    """The binding `number` itself: a lambda, an anonymous class, or a type that is written out."""
    BUILTIN = auto()
    """The language's own type `name`, whatever else has that name here, with the type arguments `args`."""
    THIS = auto()
    """An instance of the class that is the binding `number`, or of a subclass."""
    SUPER = auto()
    """The same, without that class's own members."""
    CALL = auto()
    """`of(args)`. `number` is where it ends."""
    NEW = auto()
    """A call that is known to make an instance of `of`."""
    KEYWORD = auto()
    """The argument `name=of`."""
    SPREAD = auto()
    """The arguments that `of` holds. `name` is `**` if they are keywords."""
    INDEX = auto()
    """`of[args]`: a generic type or function with its type arguments, or an item of a container, `number` if plain."""
    PART = auto()
    """Item `number` of the tuple `of`."""
    INSTANCE = auto()
    """A value of the type `of`."""
    TYPE_OF = auto()
    """The type of the value `of`."""
    AWAIT = auto()
    """What awaiting `of` gives."""
    EITHER = auto()
    """Any of `args`."""
    NARROWED = auto()
    """`of`, which a test or a cast has shown to be `args[0]` here."""
    EXCEPT = auto()
    """Anything but `of`, as the argument of `NARROWED`."""
    PASSED = auto()
    """Parameter `number` of the lambda `args[0]`, which is an argument of the call `of`."""
    OWN = auto()
    """Whatever the language's resolver makes of it."""


class Use(IntEnum):
    """What a reference does with its name."""

    READ = auto()
    CALL = auto()
    WRITE = auto()
    IMPORT = auto()
    TYPE = auto()
    SUPERTYPE = auto()


class Kind(IntEnum):
    """What a binding is."""

    VARIABLE = auto()
    """Also a field, a constant and a parameter."""
    FUNCTION = auto()
    CLASS = auto()
    """Any type that has members of its own."""
    TYPE_ALIAS = auto()
    TYPE_PARAMETER = auto()
    NAMESPACE = auto()
    IMPORT = auto()
    """Only another name for its value, as an export also is."""


class Flag(IntEnum):
    """The bits of `Binding.flags`."""

    STATIC = 1 << 0
    ASYNC = 1 << 1
    ABSTRACT = 1 << 2
    """A method that a subtype must have, or a class that need not have them all."""
    INTERFACE = 1 << 3
    GETTER = 1 << 4
    """A function that is read as a field is."""
    PRIVATE = 1 << 5
    DEPRECATED = 1 << 6
    SIGNATURE = 1 << 7
    """One way to call the function of the same name, and not a function of its own."""
    DECORATED = 1 << 8
    """Something unknown wraps it, and may have changed its parameters."""
    OPTIONAL = 1 << 9
    """A parameter or a member that may be left out."""
    REST = 1 << 10
    KEYWORD_REST = 1 << 11
    KEYWORD_ONLY = 1 << 12
    POSITIONAL_ONLY = 1 << 13
    OVERRIDE = 1 << 14
    """A method that says that it overrides another."""
    OWN = 1 << 20
    """This bit and the higher ones are each language's to use."""


class Expr(Struct, array_like=True, omit_defaults=True, gc=False):
    op: Op
    name: str = ""
    of: int = UNKNOWN
    at: int = NONE
    """Where the name stands. A step that the text only implies, such as a loop's call of `next`, has no place."""
    scope: int = TOP
    use: Use = Use.READ
    call: int = NONE
    """For a reference that is called, the call."""
    number: int = NONE
    args: tuple[int, ...] = ()


class Binding(Struct, array_like=True, omit_defaults=True, gc=False):
    """One place that gives a name a meaning. A variable has one for each assignment."""

    name: str
    kind: Kind
    at: int
    scope: int
    value: int = UNKNOWN
    """What it is set to. For a function, what its body returns. For an alias, the type."""
    type: int = NONE
    """Its declared type, a function's result type, or a type parameter's bound."""
    flags: int = 0
    since: int = 0
    until: int = 0
    """It may be in force from `since` on. Before `until` it surely is, so that earlier ones are not."""
    body: int = NONE
    """The scope of its members or of its locals."""
    parameters: tuple[int, ...] = ()
    """Without the receiver."""
    type_parameters: tuple[int, ...] = ()
    supertypes: tuple[int, ...] = ()
    owner: int = NONE
    """For a member that is declared outside its type, as Go's methods are: that type."""

    def has(self, flags: int) -> bool:
        return self.flags & flags != 0


class Scope(Struct, array_like=True, gc=False):
    parent: int
    binding: int
    """The class, function or namespace whose body this is. A block and the top have none."""
    start: int
    end: int
    names: dict[str, list[int]]
    """Its bindings, in the text's order. A constructor's key, say, may differ from its name."""
    wildcards: list[int]
    """The modules or types whose every name is imported here."""


class Facts(Struct, array_like=True, gc=False):
    package: str
    """The package or namespace that the text says it is in."""
    scopes: list[Scope]
    bindings: list[Binding]
    exprs: list[Expr]
    unread: list[tuple[int, int]]
    """The stretches with a syntax error, or that were too deep or too long to read. Nothing in them is certain."""
    guarded: list[tuple[int, int]] = []
    """The stretches that run only with some versions of other code, or whose failure the text expects."""
    conversions: list[tuple[int, int]] = []
    """Each written type of a variable or a cast, with the value that it is given. Only Java and Go note them."""

    def is_unread(self, at: int) -> bool:
        return any(start <= at < end for start, end in self.unread)

    def is_guarded(self, at: int) -> bool:
        return any(start <= at < end for start, end in self.guarded)

    def bindings_around(self, scope: int) -> list[int]:
        """The functions, classes and namespaces that enclose a scope, innermost first."""
        found = []
        while scope != NONE:
            if self.scopes[scope].binding != NONE:
                found.append(self.scopes[scope].binding)
            scope = self.scopes[scope].parent
        return found
