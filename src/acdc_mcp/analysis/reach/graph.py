"""What may run each part of the code. It errs on the side of more, and works out as few types as it can.

A top-level name is resolved, which takes only scopes and imports. A member is followed by its name where that is safe.
Otherwise its whole class stands for it, since whatever runs a method has first run the code that names its class.
"""

import re
from collections.abc import Iterable, Iterator

from acdc_mcp.analysis.reach import naming
from acdc_mcp.analysis.reach.linking import Linking
from acdc_mcp.analysis.reach.lookup import Edge, Lookup, Place
from acdc_mcp.analysis.reach.parts import Part
from acdc_mcp.analysis.reach.suites import Suites
from acdc_mcp.facts.model import NONE, TOP, Flag, Kind, Op, Use
from acdc_mcp.frameworks.framework import EntryKind
from acdc_mcp.frameworks.table import frameworks_of
from acdc_mcp.index.roles import Role
from acdc_mcp.memoized import memoized
from acdc_mcp.names import Name
from acdc_mcp.navigation.verdicts import Judge, Verdict
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Foreign, Module, Object, Symbol

_MOST_VERDICTS = 40
"""Of a member with a plain name such as `close`, so many references are told from their namesakes by type."""
_PLAIN_METHOD = Flag.GETTER | Flag.STATIC | Flag.CLASS_METHOD | Flag.ABSTRACT


class Graph:
    """The users of a part are always of the newer state. The part itself may be one that the change removed."""

    def __init__(self, resolvers: Resolvers, before: Resolvers) -> None:
        self.resolvers, self.project, self._before = resolvers, resolvers.project, before
        self.lookup, self.suites = Lookup(resolvers), Suites(resolvers.project)
        self.linking = Linking(self.lookup)

    def resolvers_of(self, file: File) -> Resolvers:
        return self.resolvers if file.project is self.project else self._before

    def is_test(self, part: Part) -> bool:
        """Whether it is a test function, which only a runner calls."""
        if part.number == NONE or not self.suites.is_test(part.file):
            return False
        return self.suites.around(part.file).runner.is_test_function(part.symbol)

    @memoized
    def owner(self, part: Part) -> Part | None:
        """A class in a class is used by its own name, and so has none."""
        if part.number == NONE or (part.binding.kind is Kind.CLASS and part.binding.name):
            return None
        owner = self.resolvers_of(part.file)(part.file).members.owner(part.symbol)
        return Part(owner.file, owner.number) if owner else None

    @memoized
    def users(self, part: Part) -> list[Edge]:
        if part.number == NONE:
            return (
                self._of_file(part.file) + self._driven(part.file, self.drivers(part)) + self.linking.users(part, False)
            )
        owner = self.owner(part)
        if self.is_test(part):
            return [Edge(owner)] if owner else []
        if kind := self._entry_kinds(part.file).get(part.number) if part.binding.decorators else None:
            is_for_all = kind is EntryKind.SET_UP and (owner or self.suites.set_up_folder(part.file))
            found = [Edge(owner or Part(part.file))] if is_for_all else self._by_frameworks(part)
            return found + self._of_references(part)
        if self.linking.has_known_routes(part):
            found = self.linking.without_declarations(part, self._of_handler(part, owner))
        elif part.number not in (around := part.file.layout.at(part.binding.start)) and self.linking.routes(part):
            found = [Edge(Part(part.file, each)) for each in around]
        else:
            found = self._of_member(part, owner) if owner else self._of_name(part)
            found += self._driven(part.file, self.drivers(part))
        return [each for each in (*found, *self.linking.users(part, bool(owner))) if each.user != part]

    def _of_handler(self, part: Part, owner: Part | None) -> list[Edge]:
        """Its routes say how a framework calls it, so only the code that calls it directly is left to find."""
        if not part.binding.name:
            return []
        if not owner:
            named = (each for each in self.lookup.strings_naming(part) if each[0].roles & Role.TEST)
            return self._of_references(part) + self._edges(named)
        references = list(self.member_references(part))
        if len(references) > _MOST_VERDICTS and not naming.is_compound(part.binding.name):
            return [Edge(owner)]
        judge = Judge(self.resolvers, [part.symbol])
        return [edge for each in references if judge.verdict(*each) for edge in self.lookup.edges_of(*each)]

    @memoized
    def drivers(self, part: Part) -> tuple[str, ...]:
        if part.file.roles & Role.TEST or not part.file.has_facts:
            return ()
        return self.suites.around(part.file).runner.drivers(part.file, None if part.number == NONE else part.binding)

    @memoized
    def _entry_kinds(self, file: File) -> dict[int, EntryKind]:
        entries = frameworks_of(self.resolvers_of(file)).entry_points(file)
        return {each.symbol.number: each.kind for each in entries if each.kind in (EntryKind.FIXTURE, EntryKind.SET_UP)}

    def _by_frameworks(self, part: Part) -> list[Edge]:
        found = []
        for each in frameworks_of(self.resolvers_of(part.file)).callers(part.symbol):
            file = each if isinstance(each, File) else each.file
            if isinstance(each, Symbol) and file.project is self.project:
                found += self.lookup.edges_at(file, each.binding.at)
            elif now := self.project.counterpart(file):
                found.append(Edge(Part(now), 0))
        return found

    # Top-level names

    def _of_name(self, part: Part) -> list[Edge]:
        found = self._of_references(part)
        if part.binding.kind is Kind.IMPORT:
            return found
        has_no_reference = all(each.user == part for each in found)
        found += self._edges(self.lookup.strings_naming(part))
        if self.drivers(part) or self.linking.is_filter(part):
            return found
        is_unused = not _has_real_user(part, found)
        if is_unused:
            found += self._indirect_users(part.file)
            found += self._edges(self.lookup.spellings(part)) if part.binding.has(Flag.DECORATED) else []
            if part.binding.name == "main" or self._other_names(part):
                found += self._starters(part.file)
        return [*found, Edge(Part(part.file))] if self._is_registered(part, is_unused, has_no_reference) else found

    def _other_names(self, part: Part) -> list[tuple[str, str]]:
        return list(self.resolvers_of(part.file)(part.file).rules.other_names(part.symbol))

    def _of_references(self, part: Part) -> list[Edge]:
        searches = [(part.binding.name, part.binding.name), *self._other_names(part)]
        references = (each for search in searches for each in self.lookup.references_to(part, *search))
        return [edge for file, number in dict.fromkeys(references) for edge in self._of_reference(file, number, part)]

    def _of_reference(self, file: File, number: int, used: Part) -> list[Edge]:
        expr, edges = file.facts.exprs[number], self.lookup.edges_of(file, number)
        if expr.use is Use.IMPORT:
            if used.file.project is not self.project:  # it is gone, so the import fails
                return [Edge(Part(file), expr.at)]
            if edges[0].user.number == NONE:
                return []
            if edges[0].user.binding.kind is Kind.IMPORT:
                # A name that is imported as it is needs no step of its own, since its references resolve through it.
                aliases = (each for each in edges if each.user.binding.value == number)
                return [each for each in aliases if each.user.binding.name != used.binding.name]
        if not _is_only_a_type(used):
            edges = [each for each in edges if not _needs_only_the_type(each)]
        if used.binding.kind is not Kind.CLASS or not edges:
            return edges
        if edges[0].user.number == NONE and expr.scope == TOP and file.facts.package:
            return []  # a package's top level has only declarations, so this is one such as Go's `var _ I = T{}`
        return [each for each in edges if file.folder != used.file.folder or self.owner(each.user) != used]

    def _is_registered(self, part: Part, is_unused: bool, has_no_reference: bool) -> bool:
        """Whether loading its file may call it, or hand it to something that calls it later."""
        file, binding, resolvers = part.file, part.binding, self.resolvers_of(part.file)
        if is_unused and self.suites.set_up_folder(file):
            return True
        if not file.traits.runs_on_import:
            return False
        if has_no_reference and binding.kind is Kind.FUNCTION and (binding.has(Flag.PACKAGE) or file.roles & Role.TEST):
            return True
        if not binding.has(Flag.DECORATED):
            return False
        # In `@app.route` an object takes the function, whereas in `@functools.wraps` a module's function wraps it.
        exprs = file.facts.exprs
        members = (exprs[exprs[each].of] for each in binding.decorators if exprs[exprs[each].of].op is Op.MEMBER)
        receivers = (value for each in members for value in resolvers(file).types.of(file, each.of))
        is_taken = any(not (isinstance(it, Module) or (isinstance(it, Foreign) and it.level)) for it in receivers)
        return is_unused or is_taken

    @memoized
    def _indirect_users(self, file: File) -> list[Edge]:
        """Finds what names a module in text or takes it as a value, and so can use any of its names unseen."""
        found = list(self._namers(file))
        for importer in self.lookup.importers(file) if self.resolvers(file).rules.modules_are_values else ():
            facts, types = importer.facts, self.resolvers(importer).types
            qualifiers = {each.of for each in facts.exprs if each.op is Op.MEMBER}
            for alias in (each for each in facts.bindings if each.kind is Kind.IMPORT):
                references = (it for it in importer.header.references.get(alias.name, ()) if it not in qualifiers)
                reads = [it for it in references if facts.exprs[it].op is Op.NAME and facts.exprs[it].use is Use.READ]
                if reads and any(isinstance(it, Module) and file in it.files for it in types.of(importer, alias.value)):
                    found += (edge for each in reads for edge in self.lookup.edges_of(importer, each))
        return found

    # Members

    def _of_member(self, part: Part, owner: Part) -> list[Edge]:
        references = self._calls_by_name(part, owner)
        if references is None:
            return [Edge(owner)]
        found = [edge for each in references for edge in self.lookup.edges_of(*each)]
        return found + self._edges(self.lookup.strings_naming(part))

    def _calls_by_name(self, part: Part, owner: Part) -> list[Place] | None:
        """Finds the references that may call a method. It gives None where its class is the safer or smaller answer."""
        name, lookup = part.binding.name, self.lookup
        if part.file.project is not self.project:
            return list(self.member_references(part))
        if self._may_be_called_unnamed(part, owner):
            return None
        is_plain = not naming.is_compound(name)
        if is_plain and len(lookup.holders(name)) > max(_MOST_VERDICTS, len(lookup.holders(owner.binding.name))):
            return None
        references, judge = list(self.member_references(part)), Judge(self.resolvers, [part.symbol])
        if part.binding.has(Flag.STATIC) or (is_plain and len(references) <= _MOST_VERDICTS):
            references = [each for each in references if judge.verdict(*each)]
        # Unless own code is seen to call it, something else does. A supertype may also call what only its class names.
        is_hidden = part.binding.has(Flag.PRIVATE | Flag.GETTER) or name.startswith("_") or not owner.binding.supertypes
        for reference in [it for it in references if _is_real_use(part, it[0])][:_MOST_VERDICTS]:
            user = lookup.edges_of(*reference)[0].user
            if user == part or _is_through_super(*reference) or not (is_hidden or self.owner(user) != owner):
                continue
            if not is_plain or judge.verdict(*reference) > Verdict.POSSIBLE:
                return references
        return None

    def member_references(self, part: Part) -> Iterator[Place]:
        name = part.binding.name
        for file, number in self.lookup.references(name, name, part.file.family):
            expr = file.facts.exprs[number]
            may_be_bare = file is part.file or self.resolvers(file).rules.sees_members
            if expr.use is not Use.IMPORT and (expr.op is Op.MEMBER or may_be_bare):
                yield file, number

    def _may_be_called_unnamed(self, part: Part, owner: Part) -> bool:
        """Whether the language, a decorator or a supertype in a package may use this member."""
        binding, members = part.binding, self.resolvers(part.file).members
        if binding.kind is not Kind.FUNCTION or self.is_constructor(part):
            return True
        names = {part.file.facts.exprs[each].name for each in binding.decorators}
        marks = [it for it in names if not re.fullmatch(part.file.traits.wrapping_decorators, it)]
        if binding.has(Flag.DECORATED) or (marks and not binding.has(_PLAIN_METHOD)):
            return True
        if re.fullmatch(part.file.traits.implied_methods, binding.name):
            return True
        ancestors = [each for each in members.classes(Object(owner.symbol)) if each != owner.symbol]
        inherited = [it for each in ancestors for it in members.own(each, binding.name, Use.CALL)]
        if not all(self.project.is_own(each.file) for each in inherited):
            return True
        return binding.has(Flag.OVERRIDE) and all(each.binding.has(Flag.OVERRIDE) for each in inherited)

    def is_constructor(self, part: Part) -> bool:
        return self.resolvers_of(part.file)(part.file).members.is_constructor(part.symbol)

    # Whole files

    def _of_file(self, file: File) -> list[Edge]:
        if not file.has_facts:
            if (found := self._namers(file)) or not naming.may_be_template(file):
                return found
            return self.linking.exact_users(Part(file)) or self._of_unnamed_file(file)
        if file.traits.runs_on_import:
            users = self.lookup.importers(file)
            if file.facts.package and self.suites.is_test(file):  # it is no part of what other packages import
                users = [each for each in users if each.folder == file.folder and self.suites.is_test(each)]
            found = [Edge(Part(each)) for each in users]
        else:
            parts = (Part(file, each) for each in file.layout.outermost())
            found = [Edge(each) for each in parts if each.binding.kind is not Kind.IMPORT]
        if not (file.roles & Role.TEST or self.suites.set_up_folder(file)) and not _has_real_user(Part(file), found):
            may_be_program = not found or file.text.startswith(b"#!") or b"main" in file.text
            found += self._namers(file) + (self._starters(file) if may_be_program else [])
        return found

    def _of_unnamed_file(self, file: File) -> list[Edge]:
        """Code may put its name together, as in `f"emails/{kind}.html"`."""
        return self._edges((each.file, each.at) for each in self.lookup.folder_namings(file.source, file.folder))

    @memoized
    def _namers(self, file: File) -> list[Edge]:
        return self._edges((each.file, each.at) for each in self.lookup.namings(file.source, file.path))

    def _edges(self, places: Iterable[Place]) -> list[Edge]:
        return [edge for file, at in places for edge in self.lookup.edges_at(file, at)]

    def _starters(self, file: File) -> list[Edge]:
        return self._driven(file, self.suites.around(file).runner.program_starters)

    def _driven(self, file: File, words: Iterable[str]) -> list[Edge]:
        return [edge for word in words for edge in self._drivers(file.source, file.family, word)]

    @memoized
    def _drivers(self, source: Name, in_family: str, pattern: str) -> list[Edge]:
        """Finds the test code that starts a program or a framework."""
        word, start = re.split(r"\W", pattern)[0], re.compile(rb"\b%s\b" % pattern.encode())
        tests = (it for it in self.lookup.holders(word) if it.roles & Role.TEST and it.source == source)
        files = (each for each in tests if each.has_facts and each.family == in_family)
        places = ((it, match.start()) for it in files for match in start.finditer(it.text))
        return [Edge(part) for part in dict.fromkeys(each.user for each in self._edges(places))]


def _is_only_a_type(part: Part) -> bool:
    return part.number != NONE and (part.binding.kind is Kind.TYPE_ALIAS or part.binding.has(Flag.INTERFACE))


def _needs_only_the_type(edge: Edge) -> bool:
    """Whether a use makes no instance: its type is erased, or is a parameter's that the caller must fill."""
    file, user = edge.user.file, edge.user
    is_type = file.facts.exprs[edge.reference].use is Use.TYPE
    if file.traits.types_are_erased:
        return is_type or _is_only_a_type(user)
    if not is_type or user.number == NONE or user.binding.decorators:
        return False
    parameters = (file.facts.bindings[each] for each in user.binding.parameters)
    return user.binding.kind is Kind.FUNCTION and any(it.start <= edge.at < it.end for it in parameters)


def _is_through_super(file: File, number: int) -> bool:
    return file.facts.exprs[file.facts.exprs[number].of].op is Op.SUPER


def _is_real_use(part: Part, user: File) -> bool:
    """A test's use does not show how the program gets to it. For a helper of tests, any user counts."""
    return bool(part.file.roles & Role.TEST or not user.roles & Role.TEST)


def _has_real_user(part: Part, edges: Iterable[Edge]) -> bool:
    return any(each.user != part and _is_real_use(part, each.user.file) for each in edges)
