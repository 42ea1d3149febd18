"""The members of a type: which ancestors it has, in which order they are searched, and what it is a subtype of."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from acdc_mcp.facts.model import NONE, Flag, Kind, Use
from acdc_mcp.semantics.memory import Memory
from acdc_mcp.semantics.plugins import Plugins
from acdc_mcp.semantics.project import BUILT_IN, File
from acdc_mcp.semantics.rules import Rules
from acdc_mcp.semantics.types import Types
from acdc_mcp.semantics.values import (
    ANYTHING,
    UNSURE,
    Foreign,
    Found,
    Generated,
    Module,
    Object,
    Referent,
    Referents,
    Symbol,
    TypeVariable,
    Value,
    Values,
    declared_in,
    erased,
    substituted,
    union,
)

_MOST_ANCESTORS = 100


class Members:
    def __init__(self, rules: Rules, memory: Memory, plugins: Plugins, types: Types) -> None:
        self._rules, self._memory, self._plugins, self._types = rules, memory, plugins, types

    def find(self, receiver: Value, name: str, use: Use, file: File) -> Referents:
        """Finds `receiver.name` as `file` sees it. It gives nothing only if there surely is no such member."""
        found = self._rules.member(receiver, name, use, file)
        return self.on_receiver(receiver, name, use, file) if found is None else found

    def on_receiver(self, receiver: Value, name: str, use: Use, file: File) -> Referents:
        """Does what `find` does where the language has no rule of its own."""
        if isinstance(receiver, Module):
            return self._rules.module_member(receiver, name, use)
        if isinstance(receiver, Foreign):
            return self._rules.foreign_member(receiver, name)
        if not isinstance(receiver, (Object, TypeVariable)):
            return ANYTHING
        found: list[Referent] = []
        for each in self._types.concrete((receiver,)):
            if isinstance(each, Object):
                found += self.inherited(each, name, use, receiver) or self._rules.missing_member(each, name, file)
            else:
                found += self.find(each, name, use, file)
        return found

    def read(self, receiver: Value, name: str, file: File) -> Values:
        """Gives the value of a member that is known to be there, and else nothing."""
        return self._types.of_referents(declared_in(self.find(receiver, name, Use.READ, file)))

    def awaited(self, values: Values, file: File) -> Values:
        """Gives what awaiting these gives, which the preludes declare as the field `awaited__`."""
        return union(self.read(each, "awaited__", file) or (each,) for each in values)

    def inherited(self, type_: Object, name: str, use: Use, receiver: Value | None = None) -> Referents:
        """Finds the members of this name that a type has or inherits. The `receiver` is what `Self` means in them."""
        return self._memory.settled(self._find_inherited, type_, name, use, receiver)

    def _find_inherited(self, type_: Object, name: str, use: Use, receiver: Value | None) -> Referents:
        found = self._rules.inherited(type_, name, use, receiver)
        return self.in_lineage(type_, name, use, receiver) if found is None else found

    def in_lineage(
        self, type_: Object, name: str, use: Use, receiver: Value | None, only: Callable[[Symbol], bool] | None = None
    ) -> list[Referent]:
        """Searches the ancestors, as `inherited` usually does. An unread one that comes first leaves a doubt."""
        is_variable = isinstance(receiver, TypeVariable)
        this = replace(receiver, level=0) if receiver and is_variable else replace(type_, level=0, is_super=False)
        found: list[Referent] = []
        doubts: list[Referent] = []
        built_in: list[Referent] = []
        for each in self.lineage(type_)[1 if type_.is_super else 0 :]:
            if isinstance(each, Object) and (members := list(filter(only, self.own(each.symbol, name, use)))):
                substitution = ((each.symbol, (this,)), *self._types.substitution(each))
                found += [Found(member, substitution) for member in members]
                if self._rules.hides_inherited(members):
                    break
            elif found:
                continue
            elif not isinstance(each, Object):
                doubts.append(Foreign(f"{each.name}.{name}", is_opaque=True) if isinstance(each, Foreign) else UNSURE)
            elif each.symbol.file.source == BUILT_IN:  # a prelude lists only the members whose types matter
                built_in = [Foreign(f"{each.symbol.binding.name}.{name}", is_opaque=True)]
            elif each.symbol.file.may_hide(name):
                doubts.append(UNSURE)
        return [*found, *doubts] or built_in

    def own(self, class_: Symbol, name: str, use: Use) -> list[Symbol]:
        """Finds what a class has under this name without inheriting it, a framework's members included."""
        declared = self._memory.rules_of(class_.file).own_members(class_, name, use)
        return [*declared, *self._plugins.members(class_, name, use)]

    def names(self, class_: Symbol) -> list[str]:
        """Lists the names for which `own` has something."""
        return [*self._memory.rules_of(class_.file).member_names(class_), *self._plugins.member_names(class_)]

    def all_own(self, class_: Symbol, use: Use) -> list[Symbol]:
        return [each for name in self.names(class_) for each in self.own(class_, name, use)]

    def owner(self, member: Symbol) -> Symbol | None:
        """Finds the type of which this is a member."""
        if member.binding.owner != NONE:
            types = self._types.concrete(self._types.of(member.file, member.binding.owner))
            owner = next((each.symbol for each in types if isinstance(each, Object)), None)
        else:
            container = member.container
            owner = container if container and container.binding.kind is Kind.CLASS else None
        return self._rules.refine_owner(member, owner)

    def is_inherited(self, member: Symbol, heir: Symbol) -> bool:
        """Whether a class has a member that `inherited` found for it. An ancestor may keep that to itself."""
        is_apart = member.file.facts.package != heir.file.facts.package and member.file.source != BUILT_IN
        is_kept = member.binding.has(Flag.PRIVATE) or (member.binding.has(Flag.PACKAGE) and is_apart)
        return not is_kept or member.container not in self.classes(Object(heir))[1:]

    def is_constructor(self, member: Symbol) -> bool:
        if isinstance(member, Generated):
            return member.name == member.file.facts.bindings[member.class_].name
        return member.number in member.scope.names.get(self._rules.constructor, ())

    # Ancestors

    def written_supertypes(self, class_: Symbol) -> Values:
        """Gives an instance of each supertype that this declaration of the class names."""
        written = (self._types.instance(class_.file, each) or ANYTHING for each in class_.binding.supertypes)
        return tuple(each for values in written for each in values)

    def supertypes(self, class_: Symbol) -> Values:
        """Gives an instance of each direct supertype."""
        return self._memory.rules_of(class_.file).refine_supertypes(class_, self.written_supertypes(class_))

    def lineage(self, type_: Object) -> Values:
        """Lists the type and its ancestors, in the order in which members are sought, each with its type arguments."""
        ancestors = self._memory.once(self._find_ancestors, type_.symbol)
        if substitution := ancestors and self._types.substitution(type_):
            return (type_, *(it for each in ancestors for it in substituted((each,), substitution)))
        return (type_, *ancestors)

    def classes(self, type_: Object) -> list[Symbol]:
        """Lists the classes in the type's lineage whose source is here."""
        return [each.symbol for each in self.lineage(type_) if isinstance(each, Object)]

    def _find_ancestors(self, class_: Symbol) -> Values:
        ancestors = self._memory.rules_of(class_.file).ancestors(class_)
        if ancestors is None:
            found = [each for lineage in self.lineages_above(class_) for each in lineage]
            last = {each.symbol if isinstance(each, Object) else each: at for at, each in enumerate(found)}
            ancestors = tuple(found[at] for at in sorted(last.values()))  # a shared base comes after all its subtypes
        return ancestors if len(ancestors) < _MOST_ANCESTORS else ANYTHING

    def lineages_above(self, class_: Symbol) -> list[Values]:
        """Gives the lineage of each direct supertype."""
        direct = self.supertypes(class_)
        return [self.lineage(it) if isinstance(it, Object) and it.symbol != class_ else (it,) for it in direct]

    def seen_as(self, values: Values, ancestor: Symbol) -> Iterator[Object]:
        """Gives the ancestor as each value inherits it: a `list[Till]` seen as `Iterable` is an `Iterable[Till]`."""
        for value in self._types.concrete(values):
            if isinstance(value, Object):
                lineage = (value,) if value.symbol == ancestor else self.lineage(value)
                yield from (each for each in lineage if isinstance(each, Object) and each.symbol == ancestor)

    # Subtypes

    def is_subtype(self, class_: Symbol, wider: Object | Foreign) -> bool | None:
        """Whether an instance of the class can be held as the wider type. None means that this is not known."""
        return self._rules.refine_subtyping(class_, wider, self.derives(class_, wider))

    def derives(self, class_: Symbol, wider: Object | Foreign) -> bool | None:
        """Whether the wider type is in the class's lineage. None means that some ancestor is unknown."""
        lineage = self.lineage(Object(class_))
        return erased(wider) in map(erased, lineage) or (None if UNSURE in lineage else False)

    def has_members_of(self, class_: Symbol, interface: Object) -> bool:
        """Whether the class has a member of each name that the interface requires."""
        return all(
            self.inherited(Object(class_), name, Use.READ)
            for each in self.classes(interface)
            for name in self.names(each)
            if not all(it.binding.has(Flag.OPTIONAL) for it in self.own(each, name, Use.READ))
        )
