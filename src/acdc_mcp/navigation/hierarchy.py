"""What implements a type or a method: subtypes, also indirect ones, and their overrides."""

import re
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from acdc_mcp.facts.model import NONE, Facts, Flag, Kind, Use
from acdc_mcp.languages.outlines import definitions_around
from acdc_mcp.navigation.conversions import conversions_at
from acdc_mcp.navigation.subject import Subject, Target, bare_target, target_of
from acdc_mcp.navigation.uses import Limits, Mention, find_uses
from acdc_mcp.search.scope import Scope
from acdc_mcp.semantics.project import NO_DOC
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Object, Symbol, symbols_named
from acdc_mcp.syntax.definitions import TYPE_KINDS

_FEW_FILES = 300
_FILES_FOR_A_HOLDER = 5
"""Reading this many selected files costs about as much as following the subtypes in one file that holds the name."""


class Subtype(NamedTuple):
    target: Target
    """The subtype, or its override."""
    name: str
    through: tuple[str, ...]
    """The types between it and the one that was asked about."""
    is_certain: bool


@dataclass
class Subtypes:
    found: list[Subtype] = field(default_factory=list)
    unread: int = 0


def owner_of(resolvers: Resolvers, target: Target) -> Target | None:
    """The type of which it is a member."""
    for symbol in target.symbols:
        return target_of(owner) if (owner := resolvers(symbol.file).members.owner(symbol)) else None
    named = target.file.definitions_named(target.definition.owner) if target.definition.owner else ()
    return next((Target(target.file, each) for each in named if each.kind in TYPE_KINDS), None)


def is_type(target: Target) -> bool:
    is_class = any(each.binding.kind is Kind.CLASS for each in target.symbols)
    return is_class or target.definition.kind in (*TYPE_KINDS, "type", "module")


def find_implementations(resolvers: Resolvers, selected: Scope, subject: Subject, seconds: float) -> Subtypes:
    """Searches all own code. For an outside type it searches packages too, whose types may lie on the way to ours."""
    result, end, scope = Subtypes(), time.monotonic() + seconds, resolvers.project.everything
    if not all(resolvers.project.is_in(scope.own, each.file) for each in subject.targets):
        scope = replace(scope, is_joined=None)
    narrowed = _narrowed(resolvers, scope, selected, subject, end)
    scope = narrowed or scope
    if not subject.targets:
        result.found += _subtypes(resolvers, scope, subject, end, result)
    for target in subject.in_code:
        if is_type(target):
            result.found += _subtypes(resolvers, scope, Subject.about(target), end, result)
        elif owner := owner_of(resolvers, target):
            for each in _subtypes(resolvers, scope, Subject.about(owner), end, result):
                result.found += (each._replace(target=it) for it in _overrides(resolvers, each.target, target))
    if narrowed:  # of the others, only those on the way were seen
        result.found = [each for each in result.found if resolvers.project.is_in(selected, each.target.file)]
    unique = {(each.target.file, each.target.definition.line): each for each in reversed(result.found)}
    result.found = list(reversed(unique.values()))
    return result


def _narrowed(resolvers: Resolvers, scope: Scope, selected: Scope, subject: Subject, end: float) -> Scope | None:
    """Where the filters select few files, only those and the files of their supertypes need be searched."""
    project, targets = resolvers.project, subject.in_code
    if not targets or selected.own.size >= scope.own.size or not all(each.symbols for each in targets):
        return None
    names = {each.definition.owner or each.definition.name for each in targets}
    if selected.own.size > max(_FEW_FILES, _FILES_FOR_A_HOLDER * sum(len(project.matches(it).docs) for it in names)):
        return None
    families = {each.file.family for each in targets}
    own = map(project.of_doc, np.flatnonzero(selected.own.mask).tolist())
    files = {each for each in own if each.family in families}
    pending: list[Symbol] = []
    for file in (each for each in files if each.has_facts):
        if time.monotonic() > end or project.budget.is_spent():
            return None
        pending += [Symbol(file, at) for at, each in enumerate(file.facts.bindings) if each.supertypes]
    seen = set(pending)
    for symbol in pending:
        for written in map(symbol.file.facts.without_type_arguments, symbol.binding.supertypes):
            above = {it for each in resolvers(symbol.file).names.resolve(symbol.file, written) for it in each.symbols}
            pending += above - seen
            seen |= above
    is_wanted = selected.own.is_selected.copy()
    docs = {*(each.file.doc for each in seen), *(each.file.doc for each in targets)} - {NO_DOC}
    is_wanted[list(docs)] = True
    return replace(scope, is_selected=is_wanted, is_joined=None)


def _subtypes(resolvers: Resolvers, scope: Scope, root: Subject, end: float, result: Subtypes) -> Iterator[Subtype]:
    pending = deque[tuple[Subject, tuple[str, ...], bool]]([(root, (), True)])
    seen = {(each.file, each.definition.line) for each in root.targets}
    while pending:
        if time.monotonic() > end or resolvers.project.budget.is_spent():
            holding = (resolvers.project.matches(each.name.name).docs for each, _, _ in pending)
            left = {doc for docs in holding for doc in docs[scope.own.mask[docs]].tolist()}
            result.unread = max(result.unread, len(left), 1)
            return
        subject, through, is_certain = pending.popleft()
        if through:
            resolvers.project.fetch(subject.name.name)
        uses = find_uses(resolvers, scope, subject, Limits(end - time.monotonic()))
        result.unread = max(result.unread, uses.unread)
        direct = [(it, each.is_certain) for each in uses.mentions for it in _deriving(each)]
        symbols = [symbol for each in subject.targets for symbol in each.symbols]
        interfaces = (each for each in symbols if each.file.traits.lambdas_implement_interfaces)
        if any(resolvers(each.file).rules.signature(Object(each)) for each in interfaces):
            conversions = conversions_at(resolvers, uses.mentions)
            direct += [(bare_target(each.function), each.is_certain) for each in conversions if each.function]
        implied = [target_of(it) for each in symbols for it in resolvers(each.file).rules.implied_subtypes(each)]
        for target, is_sure in (*direct, *((each, True) for each in implied)):
            if (target.file, target.definition.line) not in seen:
                seen.add((target.file, target.definition.line))
                named = _implementing_type(resolvers, target)
                yield Subtype(target, named.definition.full_name, through, is_certain and is_sure)
                is_anonymous = any(not each.binding.name for each in target.symbols)
                if named is target and not is_anonymous and not any(target is each for each in implied):
                    pending.append((Subject.about(target), (*through, target.definition.name), is_certain and is_sure))


def overrides_of(resolvers: Resolvers, method: Symbol) -> Iterator[Symbol]:
    """Goes by the methods of its name in own code, which costs far less than listing all subtypes."""
    members, name, project = resolvers(method.file).members, method.binding.name, resolvers.project
    base = members.owner(method)
    if not base or members.is_constructor(method):
        return
    for file in project.holding(name):
        is_near = file.family == method.file.family and project.is_own(file)
        if is_near and file.has_facts and not project.budget.is_spent():
            resolver = resolvers(file)
            for each in symbols_named(file, name):
                owner = resolver.members.owner(each)
                if owner and owner != base and resolver.rules.overrides(each, method):
                    is_by_shape = each.binding.owner != NONE  # its type names no supertypes
                    is_subtype = resolver.members.is_subtype if is_by_shape else resolver.members.derives
                    if is_subtype(owner, Object(base)):
                        yield each


def deriving(facts: Facts, reference: int) -> Iterator[int]:
    """The bindings that have this reference among their supertypes."""
    for number, binding in enumerate(facts.bindings):
        if reference in map(facts.without_type_arguments, binding.supertypes):
            yield number


def _deriving(mention: Mention) -> Iterator[Target]:
    """The type that has this mention among its supertypes, if there is one."""
    file = mention.file
    if mention.reference != NONE:
        yield from (target_of(Symbol(file, each)) for each in deriving(file.facts, mention.reference))
    elif not file.has_facts and mention.use is not Use.IMPORT:
        outline = definitions_around(file.document.typed_path, file.text, [mention.at])
        head = re.compile(
            rf"(?:[:<,]|\b(?:extends|with|implements|public|virtual))\s*[\w.:]*\b{re.escape(mention.name)}\b"
        )
        if outline is None:
            return
        for each in outline.definitions:
            is_near = 0 <= file.line_at(mention.at) - each.line < 4 and each.name != mention.name
            if is_near and each.kind in TYPE_KINDS and head.search(re.sub(r"\([^()]*\)", "", each.signature)):
                yield Target(file, each)


def _implementing_type(resolvers: Resolvers, target: Target) -> Target:
    """Goes from a block that implements an interface apart from its type, as Rust's `impl` does, to that type."""
    is_apart = any(each.binding.owner != NONE for each in target.symbols)
    return (owner_of(resolvers, target) if is_apart else None) or target


def _overrides(resolvers: Resolvers, subtype: Target, method: Target) -> Iterator[Target]:
    for symbol in subtype.symbols:
        resolver = resolvers(symbol.file)
        if symbol.binding.kind is Kind.FUNCTION and any(it.binding.has(Flag.ABSTRACT) for it in method.symbols):
            yield subtype  # a lambda
        name = method.symbols[0].binding.name if method.symbols else method.definition.name
        for each in resolver.members.own(symbol, name, Use.CALL) or resolver.members.own(symbol, name, Use.READ):
            if not method.symbols or any(resolver.rules.overrides(each, it) for it in method.symbols):
                yield target_of(each)
    if not subtype.symbols:
        for it in subtype.file.definitions_named(method.definition.name):
            if it.container == subtype.definition.full_name:
                yield Target(subtype.file, it)
