"""What one text says about its names, in the same terms for every language.

`Facts` depends on nothing but the text, so it is cached and shared. It names no other file: an import is only the
string that was written. `semantics/` gives it a meaning.

It has three tables, whose rows refer to each other by number: scopes, the bindings that they hold, and expressions.
Types are expressions too, and a reference is an expression that has a place in the text. Places are byte offsets.
"""

from bisect import bisect_right
from enum import Enum, IntEnum, auto
from typing import NewType

from msgspec import Struct

ExprId = NewType("ExprId", int)
BindingId = NewType("BindingId", int)
ScopeId = NewType("ScopeId", int)

NONE = -1
"""Stands for a missing place, or for a missing row of any of the three tables."""
NO_EXPR, NO_BINDING, NO_SCOPE = ExprId(NONE), BindingId(NONE), ScopeId(NONE)
"""The same value, for where an id is stored."""
UNKNOWN, NOTHING = ExprId(0), ExprId(1)
"""The first two expressions of every text."""
TOP = ScopeId(0)
"""The scope of the whole text."""
CONSTRUCTOR = "<init>"
"""The key of a class's constructors, in the languages where they have no name of their own."""
HOLE = "\0"
"""Stands in a string's text wherever a value is filled in at run time."""


class Op(IntEnum):
    """What an expression does, with the fields that it uses."""

    UNKNOWN = auto()
    NOTHING = auto()
    """A null, or what never returns: it adds no alternative to a value."""
    NAME = auto()
    """`name`, as `scope` sees it: at its own place, or at `seen_at` if it is evaluated later than it stands."""
    MEMBER = auto()
    """`of.name`. An imported name is a member of its module."""
    MODULE = auto()
    """The module that an import spells as `name`."""
    DEFINED = auto()
    """The `binding` itself: a lambda, an anonymous class, or a type that is written out."""
    BUILTIN = auto()
    """The language's own type `name`, whatever else has that name here, with the type arguments `args`."""
    THIS = auto()
    """An instance of the class that is `binding`, or of a subclass."""
    SUPER = auto()
    """The same, without that class's own members."""
    CALL = auto()
    """`of(args)`."""
    NEW = auto()
    """A call that is known to make an instance of `of`."""
    KEYWORD = auto()
    """The argument `name=of`, or a field of a record. A computed key has no `name`, and is `args[0]`."""
    SPREAD = auto()
    """The arguments, items or fields that `of` holds. `name` is `**` for Python's keywords."""
    INDEX = auto()
    """`of[args]`: a generic with its type arguments, or an item of a container, at `position` if that is known."""
    PART = auto()
    """The item at `position` of the tuple `of`."""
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
    """The parameter at `position` of the lambda `args[0]`, which is an argument of the call `of`."""
    STRING = auto()
    """A string literal or a concatenation that evaluates to `of`. `name` is its text and `args` its holes."""
    LIST = auto()
    """A list, array, set or tuple literal that evaluates to `of`, with the items `args`."""
    RECORD = auto()
    """An object, dictionary or struct literal, or the attributes of a JSX element. It evaluates to `of`.

    Each of `args` is a `KEYWORD`, a `SPREAD`, or a value that is given by position, just as a call's arguments are.
    """
    DECORATOR = auto()
    """A decorator, annotation, attribute or struct tag that is spelled `name`, with the arguments `args`.

    `of` is the reference to it, in the languages where it is one.
    """
    OWN = auto()
    """An operation of one language, which `name` tells apart and that language's rules evaluate."""


class Form(IntEnum):
    """How an expression is written, where that changes what it can mean."""

    PLAIN = 0
    SYMBOL = auto()
    """The string `:a` in Ruby."""
    LITERAL_KEY = auto()
    """The member `a` in Go's `T{a: 1}`, which is a plain name instead if `T` turns out to be a map."""
    METHOD_REFERENCE = auto()
    """Java's `A::b`."""
    STATIC_IMPORT = auto()
    """Java's `import static a.B.*`."""
    CASE_LABEL = auto()
    """Java's `case B`, which is a plain name unless it is an enum's constant."""
    AFTER_DOT = auto()
    """Rust's `a.b`, as against `a::b`."""
    MACRO = auto()
    """Rust's `a!`."""
    POINTER = auto()
    """Go's value `&a`, and its type `*T`."""
    DEREFERENCED = auto()
    """Go's value `*a`."""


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
    """A variable, a field, a constant or a parameter."""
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
    """It has a decorator that the reader does not know. `Calls.effect` tells what that does."""
    OPTIONAL = 1 << 9
    """A parameter or a member that may be left out."""
    REST = 1 << 10
    KEYWORD_REST = 1 << 11
    KEYWORD_ONLY = 1 << 12
    POSITIONAL_ONLY = 1 << 13
    OVERRIDE = 1 << 14
    """A method that says that it overrides another."""
    PUBLIC = 1 << 15
    """Set only in Java and Kotlin. `Binding.visibility` answers for every language."""
    PROTECTED = 1 << 16
    PACKAGE = 1 << 17
    INTERNAL = 1 << 18
    FINAL = 1 << 19
    CLASS_METHOD = 1 << 20
    """A method that receives its class in place of an instance."""
    HAS_FIELD_PARAMETERS = 1 << 21
    """A class whose constructor is made from its fields."""
    EXTENSION = 1 << 22
    """A function whose first parameter can be written before it, as a receiver."""
    OPEN = 1 << 23
    """A class that may be declared in several parts."""
    VERSION_TEST = 1 << 24
    """A variable whose value tells which version of other code is installed, or whether any is."""
    ANY_ARITY = 1 << 25
    """The lambda that stands for a method reference in Java, or a record's compact constructor."""
    GIVES_VALUE = 1 << 26
    """A lambda whose body cannot be that of a void method."""
    GIVES_NOTHING = 1 << 27
    """A lambda whose body can only be that of a void method."""
    ASSIGNED = 1 << 28
    """A member that gives way to an inherited one: it is only known from `this.name = …`, or stands before a spread."""
    TYPE_GUARD = 1 << 29
    """A function that returns `x is T`. Its `value` is a T."""
    ATTRIBUTE = 1 << 30
    """A method that Ruby's `attr_reader` or one of its kin declares."""
    FIELD = 1 << 31
    """A field of a Rust struct, whose name a method may have too."""
    VARIANT = 1 << 32
    """A variant of a Rust enum."""
    NAMED_AS_PARENT = 1 << 33
    """An import such as Rust's `use anyhow::anyhow`, which does not hide the crate or module that it comes from."""


class Visibility(IntEnum):
    """Who may use a definition, as its declaration says. A greater one admits more."""

    PRIVATE = auto()
    PACKAGE = auto()
    """Its package in Java and Go. In Rust, its module and the modules inside that."""
    PROTECTED = auto()
    INTERNAL = auto()
    """What is compiled with it: a Kotlin module, a C# assembly or a Rust crate."""
    PUBLIC = auto()


class GuardKind(IntEnum):
    """Why a stretch of code may name what is not there, and still be sound."""

    IMPORT = auto()
    """The failure of an import is caught, and the program goes on."""
    MISUSE = auto()
    """The error that a wrong call or a missing member raises is caught or expected."""
    VERSION = auto()
    """It runs only with some versions of other code."""
    FLAG = auto()
    """It depends on an imported name, which is a test of a version if its binding has `Flag.VERSION_TEST`."""
    SUPPRESSED = auto()
    """A comment tells the compiler to ignore its errors."""
    NOT_BUILT = auto()
    """The compiler leaves the file out."""


class Region(Enum):
    CODE = auto()
    STRING = auto()
    COMMENT = auto()


class Guard(Struct, array_like=True, gc=False):
    kind: GuardKind
    start: int
    end: int
    condition: ExprId = NO_EXPR
    """For `GuardKind.FLAG`, the reference to the flag."""


class Expr(Struct, array_like=True, omit_defaults=True, gc=False):
    """One step of a computation, or a type. `Op` says which of the fields each kind uses."""

    op: Op
    name: str = ""
    of: ExprId = UNKNOWN
    at: int = NONE
    """Where the name stands. A step that the text only implies, such as a loop's call of `next`, has no place."""
    scope: ScopeId = TOP
    use: Use = Use.READ
    call: ExprId = NO_EXPR
    """The call of a reference or a decorator that is called, or the call that a JSX element's attributes go to."""
    args: tuple[ExprId, ...] = ()
    start: int = NONE
    end: int = NONE
    """The extent of a call, an argument, a string, a list, a record, a field or a decorator. The rest have none."""
    is_discarded: bool = False
    """Whether a call is a whole statement, so that nothing uses its value. Kotlin and Ruby never say so."""
    binding: BindingId = NO_BINDING
    position: int = NONE
    seen_at: int = NONE
    form: Form = Form.PLAIN
    arity: int = 0
    """The count of a name's type arguments, where that tells types apart, as it does in C#."""


class Binding(Struct, array_like=True, omit_defaults=True, gc=False):
    """One place that gives a name a meaning. A variable has one for each assignment."""

    name: str
    kind: Kind
    at: int
    scope: ScopeId
    value: ExprId = UNKNOWN
    """What it is set to. For a function, what its body returns. For an alias, the type."""
    type: ExprId = NO_EXPR
    """Its declared type, a function's result type, or a type parameter's bound."""
    flags: int = 0
    since: int = 0
    until: int = 0
    """It may be in force from `since` on. Up to `until` it surely is, and hides the name's earlier bindings."""
    start: int = NONE
    body_at: int = NONE
    """Where its body starts, or the value that it is set to. It is `end` if there is neither."""
    end: int = NONE
    """With `start`, the extent of its declaration, decorators included, or else of the statement that binds it."""
    initializer: ExprId = NO_EXPR
    """The expression after a variable's `=`, which for a parameter is its default."""
    body: ScopeId = NO_SCOPE
    """The scope of its members or of its locals."""
    parameters: tuple[BindingId, ...] = ()
    """A function's parameters, without the receiver."""
    type_parameters: tuple[BindingId, ...] = ()
    supertypes: tuple[ExprId, ...] = ()
    decorators: tuple[ExprId, ...] = ()
    owner: ExprId = NO_EXPR
    """For a member that is declared outside its type, as Go's methods are: that type."""

    def has(self, flags: int) -> bool:
        return self.flags & flags != 0

    @property
    def visibility(self) -> Visibility:
        for each in (Visibility.INTERNAL, Visibility.PROTECTED, Visibility.PACKAGE, Visibility.PRIVATE):
            if self.has(Flag[each.name]):
                return each
        return Visibility.PUBLIC


class LexicalScope(Struct, array_like=True, gc=False):
    parent: ScopeId
    binding: BindingId
    """The class, function or namespace whose body this is. A block and the top have none."""
    start: int
    end: int
    names: dict[str, list[BindingId]]
    """Its bindings, in the text's order. A constructor's key, say, may differ from its name."""
    wildcards: list[ExprId]
    """The modules or types whose every name is imported here."""


class Facts(Struct, array_like=True, gc=False):
    package: str
    """The package or namespace that the text says it is in."""
    scopes: list[LexicalScope]
    bindings: list[Binding]
    exprs: list[Expr]
    unread: list[tuple[int, int]]
    """The stretches with a syntax error, or that were too deep or too long to read. Nothing in them is certain."""
    guards: list[Guard] = []
    conversions: list[tuple[ExprId, ExprId]] = []
    """Each type of a variable, a field, a result or a condition, with the value that goes there."""
    unpackings: list[tuple[ExprId, int]] = []
    """Each call whose results are assigned to a fixed number of targets, with that number. Go and Python note them."""
    comments: list[int] = []
    """The start and the end of each comment and docstring, in one ascending list."""
    string_texts: list[int] = []
    """The same for the text of strings, which leaves out their quotes and the code in their holes."""

    def is_unread(self, at: int) -> bool:
        return any(start <= at < end for start, end in self.unread)

    def is_guarded(self, at: int) -> bool:
        """Whether a use at this place is excused from being right, whatever other files say."""
        return any(each.kind not in (GuardKind.IMPORT, GuardKind.FLAG) for each in self.guards_at(at))

    def guards_at(self, at: int) -> list[Guard]:
        return [each for each in self.guards if each.start <= at < each.end]

    def region_at(self, at: int) -> Region:
        if bisect_right(self.comments, at) % 2:
            return Region.COMMENT
        return Region.STRING if bisect_right(self.string_texts, at) % 2 else Region.CODE

    def fields(self, expr: Expr) -> dict[str, ExprId]:
        """The value of each key that a record, a call or a decorator spells out."""
        given = (self.exprs[each] for each in expr.args)
        return {each.name: each.of for each in given if each.op is Op.KEYWORD and each.name}

    def without_type_arguments(self, number: int) -> int:
        """Gives the `f` of `f<T>`, and any other expression as it is."""
        return self.exprs[number].of if self.exprs[number].op is Op.INDEX else number

    def declarations_at(self, at: int) -> list[BindingId]:
        """The named definitions whose extents hold a place, outermost first. A function's variables are left out."""
        found = []
        for number, binding in enumerate(self.bindings):
            if binding.start <= at < binding.end and binding.name and binding.kind is not Kind.IMPORT:
                owner = self.scopes[binding.scope].binding
                is_member = owner != NONE and self.bindings[owner].kind is not Kind.FUNCTION
                if is_member or binding.scope == TOP or binding.body != NONE:
                    found.append(BindingId(number))
        return sorted(found, key=lambda number: self.bindings[number].start - self.bindings[number].end)

    def bindings_around(self, scope: int) -> list[BindingId]:
        """The functions, classes and namespaces that enclose a scope, innermost first."""
        found = []
        while scope != NONE:
            if self.scopes[scope].binding != NONE:
                found.append(self.scopes[scope].binding)
            scope = self.scopes[scope].parent
        return found
