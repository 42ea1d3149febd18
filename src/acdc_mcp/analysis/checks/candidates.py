"""Finds the sites that a change to own code may have broken: its own lines, and the uses of what it declares anew.

Uses are sought by name, in waves, so that a file is scanned once for all the names of a wave. A declaration that names
a changed type is sought in the next wave, since `<Till />` does not spell the type of its props.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Flag as Options
from enum import auto

from acdc_mcp.analysis.changes.bundles import is_bundle
from acdc_mcp.analysis.changes.change_set import ASKED, Changed, ChangeSet, has_left_package, module_words
from acdc_mcp.analysis.checks.selection import Selection, Spans, spans_of
from acdc_mcp.analysis.checks.shifts import declared_shape
from acdc_mcp.facts.model import NONE, TOP, Binding, Flag, Kind, Op, Use
from acdc_mcp.languages import all_languages
from acdc_mcp.navigation.subject import Subject, bare_target
from acdc_mcp.navigation.uses import Limits, find_uses
from acdc_mcp.navigation.verdicts import Verdict
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.sites import State, place_of
from acdc_mcp.semantics.values import Module, Object, Symbol

_MOST_WAVES = 6


class Follow(Options):
    """What is judged of a name's references."""

    USES = auto()
    VALUES = auto()
    """Also all that is made from their values."""
    TYPES = auto()
    """Also the uses of each declaration that names it as a type."""
    IMPORTS = auto()
    """It is a word of a module's name, and the imports that hold it are judged."""


_FOLLOWS = dict.fromkeys((Kind.CLASS, Kind.TYPE_ALIAS), Follow.USES | Follow.TYPES)
_FOLLOWS[Kind.VARIABLE] = Follow.USES | Follow.VALUES


class Candidates:
    def __init__(self, changes: ChangeSet, before: State, after: State) -> None:
        self._changes, self._before, self._after = changes, before, after
        self.selections: dict[File, Selection] = {}
        self.homes = {new for _, new in changes.files if new}
        """The files that declare what is sought. A reference that leads elsewhere is only a namesake."""
        self._waiting: dict[File, dict[str, Follow]] = defaultdict(dict)
        self._sought: dict[tuple[object, str], Follow] = {}

    def gather(self) -> list[Selection]:
        for old, new in self._changes.files:
            if not self._changes.is_late():
                self._add_file(old, new)
        for each in self._changes.changed:
            if each.change != ASKED and not self._changes.is_late():
                self._add_changed(each)
        for _ in range(_MOST_WAVES):
            wave, self._waiting = self._waiting, defaultdict(dict)
            for file, names in wave.items():
                if not self._changes.is_late():
                    self._scan(file, names)
        return list(self.selections.values())

    def _selection(self, file: File) -> Selection:
        if file not in self.selections:
            self.selections[file] = Selection(self._after, file)
        return self.selections[file]

    def _seek(self, name: str, follow: Follow, home: File, word: str = "") -> None:
        """Seeks a name in the own files that can use `home`, if they hold the word, which by default is the name."""
        project, family = self._after.project, home.family
        if name and self._is_new(((family, word), name), follow):
            for file in project.own_holding(word or name):
                is_near = file.family == family or not home.has_facts
                if is_near and file.has_facts and not is_bundle(file):
                    self._seek_in(file, name, follow)

    def _seek_in(self, file: File, name: str, follow: Follow) -> None:
        if name and self._is_new((file, name), follow):
            self._waiting[file][name] = self._sought[file, name]

    def _is_new(self, key: tuple[object, str], follow: Follow) -> bool:
        known = self._sought.get(key, Follow(0))
        self._sought[key] = known | follow
        return follow not in known

    # What the change touches

    def _add_file(self, old: File | None, new: File | None) -> None:
        if old and old.has_facts and not (new and new.path == old.path):
            for word in module_words(old):
                self._seek(word, Follow.IMPORTS, old)
        if old and new and not old.has_facts:
            self._add_manifest(old, new)
        if not (new and new.has_facts):
            return
        selection = self._selection(new)
        if not (old and old.has_facts) or old.folder != new.folder or has_left_package(old, new):
            selection.spans.append((0, len(new.text)))
        if old and old.has_facts:
            self._add_edits(old, new, selection)
            self._add_scopes(old, new, selection)

    def _add_manifest(self, old: File, new: File) -> None:
        """A manifest that no longer holds a word may have taken its meaning from the imports that do."""
        if any(old.name in each.manifests.split() for each in all_languages().values()):
            for word in set(re.findall(rb"[A-Za-z]\w+", old.text)) - set(re.findall(rb"[A-Za-z]\w+", new.text)):
                self._seek(word.decode(), Follow.IMPORTS, old)

    def _add_edits(self, old: File, new: File, selection: Selection) -> None:
        lines = self._changes.lines(new)
        selection.spans += spans_of(new, (after for _, after in lines.hunks))
        edited, removed = Spans(spans_of(new, lines.edited)), Spans(spans_of(old, lines.removed))
        bound = {at: each for at, each in enumerate(new.facts.bindings) if edited.touch(each.at, each.at)}
        selection.follow_values((), (at for at, it in bound.items() if it.kind in (Kind.VARIABLE, Kind.IMPORT)))
        for binding in bound.values():
            if binding.kind in (Kind.FUNCTION, Kind.CLASS) and not new.is_class_body(binding.scope):
                self._seek_in(new, binding.name, Follow.USES)
        for binding in old.facts.bindings:
            header_end = binding.body_at if binding.kind is Kind.FUNCTION else binding.at
            if removed.touch(binding.at, header_end):
                self._seek_in(new, binding.name, Follow.USES)
            scope = old.facts.scopes[old.facts.scopes[binding.scope].parent]
            is_near = removed.touch(scope.start, scope.end) and _is_in_returned_literal(old, binding)
            if is_near and any(removed.touch(*it) for it in _headers(old, binding)):
                self._seek(binding.name, Follow.USES, old)

    def _add_scopes(self, old: File, new: File, selection: Selection) -> None:
        """Takes up the namespaces and the wildcards that differ, each of which stands for many names."""
        namespaces = {each.name for each in new.facts.bindings if each.kind is Kind.NAMESPACE}
        for binding in old.facts.bindings:
            if binding.kind is Kind.NAMESPACE and binding.body != NONE and binding.name not in namespaces:
                selection.spans.append((0, len(new.text)))  # all in it has a new full name
                for name in old.facts.scopes[binding.body].names:
                    self._seek(name, Follow.USES, old)
        if _wildcards(old) != _wildcards(new):
            selection.spans.append((0, len(new.text)))
            for state, file, other in ((self._before, old, new), (self._after, new, old)):
                for name in _passed_on(state, file, _wildcards(file) - _wildcards(other)):
                    self._seek(name, Follow.USES, new)

    def _add_changed(self, changed: Changed) -> None:
        old, new = changed.bindings
        is_inferred = bool(new and new.binding.kind is Kind.VARIABLE and new.binding.type == NONE)
        is_alias = bool(new and new.binding.kind is Kind.TYPE_ALIAS)
        if not (changed.is_visible or is_inferred or is_alias):
            return
        if old:
            self._add_declaration(self._before, old, self._follow_for(old, new))
        if new and (not old or old.binding.name != new.binding.name) and self._may_hide(new):
            self._add_declaration(self._after, new, Follow.USES)
        for state, member in ((self._before, old), (self._after, new)):
            if member and changed.is_visible and (owner := state.checks(member.file).members.owner(member)):
                self._add_owner(state, owner, member, is_added=not old)
        if old and changed.is_visible:
            self._add_unspelled(old)
        if old and new and old.binding.kind is Kind.CLASS and changed.is_visible:
            for name in _inherited_names(self._before, old) ^ _inherited_names(self._after, new):
                self._seek(name, Follow.USES, old.file)

    def _add_unspelled(self, old: Symbol) -> None:
        """Takes up the uses that lack its name: `g(1)` for a method, or a default export that a framework loads."""
        resolvers, name = self._before.resolvers, old.binding.name
        rules = resolvers(old.file).rules
        if name and (name in (rules.call_method, rules.index_method) or any(rules.other_names(old))):
            uses = find_uses(resolvers, resolvers.project.everything, Subject.about(bare_target(old)), Limits())
            for each in uses.mentions:
                if each.verdict > Verdict.POSSIBLE and (file := self._changes.now(each.file)) and file.has_facts:
                    self._seek_in(file, each.name, Follow.USES)

    def _follow_for(self, old: Symbol, new: Symbol | None) -> Follow:
        if not new:
            return Follow.USES
        if old.binding.kind in (Kind.CLASS, Kind.TYPE_ALIAS):
            return Follow.USES | Follow.TYPES | Follow.VALUES
        is_same = declared_shape(self._before, old) == declared_shape(self._after, new)
        return Follow.USES if is_same else Follow.USES | Follow.VALUES

    def _may_hide(self, added: Symbol) -> bool:
        """Whether older code can have a reference that now leads to an added definition."""
        checks = self._after.checks(added.file)
        owner = checks.members.owner(added)
        if not self._changes.earlier((owner or added).file):
            return False
        if owner is None:
            return bool(added.file.facts.scopes[TOP].wildcards) or added.binding.kind is Kind.IMPORT
        inherited = checks.members.inherited(Object(owner, is_super=True), added.binding.name, Use.CALL)
        return bool(inherited) or added.binding.has(Flag.ABSTRACT)

    def _add_declaration(self, state: State, symbol: Symbol, follow: Follow) -> None:
        checks = state.checks(symbol.file)
        owner = checks.members.owner(symbol)
        if owner and checks.members.is_constructor(symbol):
            self._add_constructor(state, owner)
            return
        for each in (symbol, *state.resolvers.plugins.generated_from(symbol)):
            self._seek(each.binding.name, follow, symbol.file)
        for word, other in checks.rules.other_names(symbol):
            self._seek(other, follow, symbol.file, word)

    def _add_constructor(self, state: State, class_: Symbol) -> None:
        checks = state.checks(class_.file)
        for each in (class_, *checks.subclasses(class_)):
            self._add_declaration(state, each, Follow.USES)
            if file := self._after.project.counterpart(each.file):
                for name in (checks.rules.constructor, *checks.rules.own_class_names):
                    self._seek_in(file, name, Follow.USES)

    def _add_owner(self, state: State, owner: Symbol, member: Symbol, *, is_added: bool) -> None:
        """A member is part of its type's shape, and may be a parameter of its constructor."""
        checks, binding = state.checks(member.file), member.binding
        file = self._after.project.counterpart(owner.file)
        if not file or not self._changes.earlier(file):
            return
        self._seek_in(file, owner.binding.name, Follow.USES)
        is_field = binding.kind is Kind.VARIABLE and not binding.has(Flag.STATIC)
        if checks.is_required(member) or (owner.binding.has(Flag.INTERFACE) and not is_added):
            named = owner if owner.binding.name else _declaration_around(owner)
            if named:
                self._add_declaration(state, named, Follow.USES | Follow.TYPES)
        elif binding.name in checks.implied_methods:
            self._add_declaration(state, owner, Follow.USES | Follow.VALUES)
        elif checks.members.is_constructor(member) or (is_field and checks.is_made_from_fields(owner)):
            self._add_constructor(state, owner)
        elif binding.owner != NONE and not is_added:  # its type may no longer have the methods of some interface
            self._add_declaration(state, owner, Follow.USES)
            for each in checks.declarations(binding.name):
                if checks.is_required(each) and each.container:
                    self.homes.add(self._after.project.counterpart(each.file) or each.file)
                    self._add_declaration(state, each.container, Follow.USES | Follow.TYPES)

    # Their uses

    def _scan(self, file: File, names: dict[str, Follow]) -> None:
        facts, selection = file.facts, self._selection(file)
        words = [name for name, follow in names.items() if Follow.IMPORTS in follow]
        hits: dict[int, Follow] = {}
        for number in sorted(it for name in names for it in file.header.references.get(name, ())):
            follow = names[facts.exprs[number].name]
            if follow is not Follow.IMPORTS or facts.exprs[number].use is Use.IMPORT:
                site = selection.reference(number)
                if not site.found or any(it.file in self.homes for each in site.resolutions for it in each.symbols):
                    hits[number] = follow
        for name in (each for each in file.header.references if words and any(it in each for it in words)):
            for number in file.header.references[name]:
                if facts.exprs[number].op is Op.MODULE:
                    selection.reference(number)
        values = [number for number, follow in hits.items() if Follow.VALUES in follow]
        if values:
            selection.follow_values(values)
        is_typed = self._after.checks(file).rules.is_typed(file)
        places = []
        for number, follow in hits.items():
            expr = facts.exprs[number]
            if Follow.TYPES in follow and selection.reference(number).found and expr.use is not Use.IMPORT:
                if is_typed or expr.use is Use.SUPERTYPE:
                    places.append((expr.at, expr.at))
            elif expr.use is Use.SUPERTYPE or (expr.call != NONE and facts.exprs[expr.call].op is Op.NEW):
                selection.spans.append((expr.at, expr.at))  # the class that it is a base of, or the literal of it
        selection.spans += places
        self._scan_declarations(file, names, hits, Spans(places))

    def _scan_declarations(self, file: File, names: dict[str, Follow], hits: dict[int, Follow], types: Spans) -> None:
        checks, selection, variables = self._after.checks(file), self._selection(file), []
        for number, binding in enumerate(file.facts.bindings):
            if binding.name in names:
                selection.declarations.add(number)
            if hits and (renamed := checks.names.renamed(file, binding, hits)):
                symbol = Symbol(file, number)
                self._seek_in(file, binding.name, hits[renamed] & ~Follow.IMPORTS)
                if binding.name not in names and checks.names.is_exported(symbol):
                    self._add_declaration(self._after, symbol, hits[renamed] & ~Follow.IMPORTS)
            elif types and binding.name and types.touch(binding.start, _outside_end(binding)):
                self._add_typed(Symbol(file, number), types)
                if binding.kind is Kind.VARIABLE:
                    variables.append(number)
        if variables:
            selection.follow_values((), variables)

    def _add_typed(self, symbol: Symbol, types: Spans) -> None:
        """Takes up a declaration that names a changed type: what is given to it, and the uses of it."""
        file, binding = symbol.file, symbol.binding
        result = place_of(file.facts, binding.type)
        if binding.kind is Kind.VARIABLE or types.touch(result, binding.body_at):
            self._selection(file).spans.append((binding.start, binding.end))
        if _is_outermost(file, binding):
            self.homes.add(file)
            self._add_declaration(self._after, symbol, _FOLLOWS.get(binding.kind, Follow.USES))


def _outside_end(binding: Binding) -> int:
    """Gives the end of the part of a declaration that its users depend on."""
    has_body = binding.kind in (Kind.FUNCTION, Kind.CLASS, Kind.NAMESPACE) and not binding.has(Flag.INTERFACE)
    return binding.body_at if has_body else binding.end


def _is_outermost(file: File, binding: Binding) -> bool:
    """Whether it is no local, or is a local function."""
    around = (file.facts.bindings[each].kind for each in file.facts.bindings_around(binding.scope))
    return binding.kind is Kind.FUNCTION or (binding.kind is not Kind.TYPE_PARAMETER and Kind.FUNCTION not in around)


def _declaration_around(anonymous: Symbol) -> Symbol | None:
    file, at = anonymous.file, anonymous.binding.at
    around = (Symbol(file, each) for each in reversed(file.facts.declarations_at(at)))
    return next((each for each in around if not each.container or each.container.binding.name), None)


def _is_in_returned_literal(file: File, binding: Binding) -> bool:
    """Whether it is a member of an object that a function makes. No diff of declarations lists those."""
    around = [file.facts.bindings[each] for each in file.facts.bindings_around(binding.scope)]
    if len(around) < 2 or around[0].name or not file.is_class_body(binding.scope) or around[0].has(Flag.INTERFACE):
        return False
    return around[1].kind is Kind.FUNCTION and around[1].type == NONE and not file.roles


def _headers(file: File, member: Binding) -> Iterator[tuple[int, int]]:
    """Gives where a member of a literal, or the local that it is set to, stands up to the body of its function."""
    bindings, value = file.facts.bindings, file.facts.exprs[member.value]
    local = [each for each in bindings if value.op is Op.NAME and each.name == value.name]
    for each in (member, *local):
        functions = (it for it in bindings if it.kind is Kind.FUNCTION and each.start <= it.at < each.end)
        yield each.at, min((it.body_at for it in functions), default=each.at)


def _wildcards(file: File) -> set[str]:
    return {file.facts.exprs[each].name for each in file.facts.scopes[TOP].wildcards}


def _passed_on(state: State, file: File, spellings: set[str]) -> Iterator[str]:
    """Gives the names that a file gets from its wildcards with these spellings, also through theirs."""
    pending = [(file, it) for it in file.facts.scopes[TOP].wildcards if file.facts.exprs[it].name in spellings]
    for importer, wildcard in pending:
        checks = state.checks(importer)
        for module in checks.types.of(importer, wildcard):
            if isinstance(module, Module) and importer not in module.files:
                yield from checks.names_in(module)
                further = ((each, it) for each in module.files for it in each.facts.scopes[TOP].wildcards)
                pending += [each for each in further if each not in pending]


def _inherited_names(state: State, class_: Symbol) -> set[str]:
    members = state.checks(class_.file).members
    ancestors = [each for each in members.classes(Object(class_))[1:] if not each.file.source.is_standard_library]
    return {name for each in ancestors for name in members.names(each)}
