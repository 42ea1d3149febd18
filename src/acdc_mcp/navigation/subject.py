"""What a question about a name is about: the definitions that the name can mean."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from acdc_mcp.errors import UsageError
from acdc_mcp.facts.definitions import KIND_WORDS, names_around, own_names
from acdc_mcp.facts.model import NONE, Facts, Kind, Op, Use
from acdc_mcp.frameworks.links import Link
from acdc_mcp.navigation.modules import modules_named
from acdc_mcp.notes import Note
from acdc_mcp.printable import printable, quoted
from acdc_mcp.records import Record
from acdc_mcp.search import files
from acdc_mcp.search.definitions import GUESSED, definitions_in, find_definitions, parse_name
from acdc_mcp.search.npm_builds import in_imported_build
from acdc_mcp.search.paths import files_at, files_meant
from acdc_mcp.search.results import Page
from acdc_mcp.search.scope import Scope
from acdc_mcp.semantics.project import BUILT_IN, File, Project
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import UNSURE, Foreign, Found, Function, Module, Object, Resolution, Symbol
from acdc_mcp.syntax import Definition
from acdc_mcp.syntax.definitions import CODE_KINDS, TYPE_KINDS
from acdc_mcp.syntax.mentions import occurrences
from acdc_mcp.syntax.qualified_name import QualifiedName

_PLACE = re.compile(r"(.+?):(\d{1,9})(?::\d+)?")
_MOST_SPELLING_FILES = 20
_MOST_SUPERTYPES = 20


class Target(Record):
    file: File
    definition: Definition
    resolved: Symbol | None = None
    """Its binding, if resolution led here."""

    @cached_property
    def symbols(self) -> list[Symbol]:
        """Lists its bindings, of which a language without facts has none."""
        if self.resolved or not self.file.has_facts:
            return [self.resolved] if self.resolved else []
        return [Symbol(self.file, each) for each in self.file.bindings_by_place.of(self.definition)]

    @property
    def is_module(self) -> bool:
        """Whether it stands for its whole file."""
        return self.definition.kind == "module" and not self.definition.signature and not self.resolved

    @property
    def identity(self) -> object:
        """Gives one key to a getter and its setter, or to a function's signatures."""
        is_overload = self.file.traits.has_overloads
        return self.file, self.definition.full_name, self.definition.line if is_overload else 0


@dataclass
class Subject:
    name: QualifiedName
    targets: list[Target]
    """Likeliest first."""
    unparsed: int = 0
    """How many more files seem to define it."""
    foreign: str = ""
    """Its full name, if it is known to be defined in code that is not here."""
    is_certain: bool | None = None
    """For a name at a line: whether that line surely means these."""
    was_resolved: bool = False
    """True if imports or inheritance led to them, and not their names."""
    notes: list[Note] = field(default_factory=list)
    heir: Symbol | None = None
    """The class that the question named, if that only inherits the targets."""
    links: list[Link] | None = None
    """If the question named a route, its links. Their users are then the only uses."""

    @classmethod
    def about(cls, *targets: Target) -> "Subject":
        return cls(QualifiedName((), targets[0].definition.name), list(targets))

    def prefer_own_code(self, scope: Scope) -> None:
        """A package's definition is no part of the question if own code has one."""
        own = [each for each in self.in_code if each.file.project.is_in(scope.own, each.file)]
        if any(each.definition.kind not in ("key", "heading") for each in own):
            self.targets = own

    @property
    def in_code(self) -> list[Target]:
        """A heading or a key stands aside for code."""
        return [each for each in self.targets if each.definition.kind not in ("key", "heading")] or self.targets

    @property
    def symbols(self) -> list[Symbol]:
        return [symbol for each in self.in_code for symbol in each.symbols]


def look_up(resolvers: Resolvers, scope: Scope, text: str, page: Page) -> Subject:
    project, name = resolvers.project, parse_name(text)
    found = find_definitions(scope, name, page, project.budget)
    docs = in_imported_build(scope.corpus, list(found.by_doc), typed=True)
    targets = [Target(project.of_doc(doc), each) for doc in docs for each in found.by_doc[doc]]
    subject = Subject(name, targets, found.unparsed)
    bodies = [doc for doc in in_imported_build(scope.corpus, list(found.by_doc), typed=False) if doc not in docs]
    if bodies:  # an npm package's definition is shown from its `.d.ts` files, which have none
        package, path = scope.corpus.address(bodies[0])
        subject.notes.append(f"Its body is in {package}: {path}. Other builds of it are not shown.")
    if name.qualifiers and not any(it.definition.container and scope.own.is_selected[it.file.doc] for it in targets):
        subject = _as_code_spells_it(resolvers, scope, name) or subject
    _add_modules(resolvers, scope, text, subject)
    if not (subject.targets or subject.foreign):
        # Rust calls a macro with `!` and PHP writes a field with `$`, and both define them without.
        if not subject.unparsed and (bare := name.name.strip("$!?")) not in ("", name.name):
            plain = look_up(resolvers, scope, ".".join([*name.qualifiers, bare]), page)
            return plain if plain.targets else subject
        subject = _inherited(resolvers, scope, name) or subject
    if any(each.definition.kind == GUESSED for each in subject.targets):
        subject.notes.append('A "word match" looks like a definition, in a file that has no parser or does not parse.')
    return subject


def _add_modules(resolvers: Resolvers, scope: Scope, text: str, subject: Subject) -> None:
    """A module comes before the members and variables of its name, but not before a class or a function."""
    own = [each for each in subject.targets if resolvers.project.is_in(scope.own, each.file)]
    code = [each.definition for each in own if each.definition.kind not in ("key", "heading", "module")]
    if not any(each.kind in (*CODE_KINDS, *TYPE_KINDS) and not each.container for each in code):
        files = modules_named(resolvers, scope, text.strip(), must_be_whole=bool(code))
        others = [each for each in subject.targets if not (each.is_module and each.file in files)]
        subject.targets = [*(_whole(each, text.strip()) for each in files), *others]


def _as_code_spells_it(resolvers: Resolvers, scope: Scope, name: QualifiedName) -> Subject | None:
    """`np.array` or `http.Client`, where own code writes that and the qualifier is a module there."""
    project, qualifier = resolvers.project, name.qualifiers[-1]
    docs = np.intersect1d(project.matches(name.name).docs, project.matches(qualifier).docs)
    spelled = re.compile(rb"\b%s(?:\.|::)%s\b" % (re.escape(qualifier.encode()), re.escape(name.name.encode())))
    own = (project.of_doc(doc) for doc in docs[project.everything.own.mask[docs]].tolist())
    spelling = (each for each in own if each.has_facts and spelled.search(each.text))
    resolutions: list[Resolution] = []
    for file in islice(spelling, _MOST_SPELLING_FILES):
        for number in _references(file.facts, name, 0, len(file.text), is_qualified=True):
            receivers = resolvers(file).types.of(file, file.facts.exprs[number].of)
            if any(isinstance(each, Module | Foreign) and _is_named(each, name) for each in receivers):
                resolutions += resolvers(file).names.follow(resolvers(file).names.referents(file, number), Use.READ)
    subject = _from_resolutions(name, resolutions)
    subject.targets = [it for it in subject.targets if project.is_in(scope, it.file)]
    return subject if subject.targets or subject.foreign else None


def _is_named(module: Module | Foreign, name: QualifiedName) -> bool:
    """Whether it is a module, and has the further qualifiers: the `net` of `net/http.Client`."""
    is_module = isinstance(module, Module) or module.level > 0
    return is_module and all(each in re.split(r"\W+", module.name) for each in name.qualifiers[:-1])


def _inherited(resolvers: Resolvers, scope: Scope, name: QualifiedName) -> Subject | None:
    """Finds a member that a class inherits, or that stands in the object which a function returns."""
    if not name.qualifiers:
        return None
    owner, project = QualifiedName(name.qualifiers[:-1], name.qualifiers[-1]), resolvers.project
    found = find_definitions(scope, owner, Page(), project.budget).by_doc
    if found and scope.external:
        _fetch_supertypes(project, owner.name)
    for symbol in (it for doc in found for each in found[doc] for it in Target(project.of_doc(doc), each).symbols):
        resolver = resolvers(symbol.file)
        types = resolver.types.concrete(resolver.types.of_referents([Found(symbol)]))
        for function in (it for each in types if isinstance(each, Function) for it in each.options):
            literals = (
                it for it in resolver.calls.returned(function) if isinstance(it, Object) and not it.symbol.binding.name
            )
            returned = [it for each in literals for it in resolver.members.find(each, name.name, Use.READ, symbol.file)]
            subject = _from_resolutions(name, resolver.names.follow(returned, Use.READ, through_variables=True))
            if subject.targets:
                return subject
        for type_ in (each for each in types if isinstance(each, Object)):
            members = [resolver.members.find(type_, name.name, use, symbol.file) for use in (Use.READ, Use.CALL)]
            resolutions = resolver.names.follow([*members[0], *members[1]], Use.IMPORT)  # which suits any kind
            targets = _from_resolutions(name, resolutions).targets
            overloads = name.overloads_among([each.definition for each in targets])
            if targets := [it for it in targets if it.definition in overloads or not it.file.traits.has_overloads]:
                note = printable(f"{owner.name} inherits it: {owner.name} → {targets[0].definition.full_name}.")
                return Subject(name, targets, was_resolved=True, notes=[note], heir=type_.symbol)
    return None


def _fetch_supertypes(project: Project, name: str) -> None:
    """Brings the files that may declare a type's supertypes from other servers, nearest first."""
    names = [name]
    for each in islice(names, _MOST_SUPERTYPES):  # it grows in the meantime
        project.fetch(each)
        files = (it for it in project.holding(each, declares=True) if it.has_facts and it.definitions_named(each))
        for facts in (it.facts for it in files):
            written = (it for type_ in facts.bindings if type_.name == each for it in type_.supertypes)
            above = {facts.exprs[facts.without_type_arguments(it)].name for it in written}
            names += sorted(above - {"", *names})


def look_up_at(resolvers: Resolvers, scope: Scope, text: str, at: str, page: Page) -> Subject:
    """The name as one line means it. Where that cannot be told, all that have the name."""
    name = parse_name(text)
    file, line = _place(resolvers, scope, at)
    start, end = file.span_of_line(line)
    resolutions: list[Resolution] = []
    if file.has_facts:
        facts, resolver = file.facts, resolvers(file)
        numbers = _references(facts, name, start, end, is_qualified=True) or _references(facts, name, start, end)
        constructing = (
            at for at, it in enumerate(facts.exprs) if it.name == resolver.rules.constructor and start <= it.at <= end
        )
        numbers = numbers or [at for at in constructing if file.text.startswith(name.name.encode(), facts.exprs[at].at)]
        bound = [
            at for at, it in enumerate(facts.bindings) if start <= it.at <= end and _is_spelled(it.name, name.name)
        ]
        defined = [it for it in bound if facts.bindings[it].kind in KIND_WORDS] or ([] if numbers else bound)
        resolutions = resolver.names.follow([Found(Symbol(file, each)) for each in defined], Use.READ)
        if not defined:
            for number in numbers:
                resolutions += resolver.names.resolve(file, number) or [Resolution((), UNSURE)]
    if not resolutions and not any(occurrences(file.text[start:end], name.name)):
        written = file.text[start:end].decode().strip()
        raise UsageError(f"{quoted(name.name)} is not on line {line} of {file.path}, which is {quoted(written, 160)}.")
    # In `A a = new A()`, the constructor is the answer, and not the class as well.
    constructed = {symbol for each in resolutions for symbol in each.aliases if symbol.binding.kind is Kind.CLASS}
    resolutions = [it for it in resolutions if not (isinstance(it.end, Found) and it.end.symbol in constructed)]
    subject = _from_resolutions(name, [_before_constructor(each, name) for each in resolutions])
    if not resolutions and (defined_here := definitions_in(file.source, file.document, name)):
        subject.targets = [Target(file, each) for each in defined_here if each.line == line]
    is_open = any(each.end == UNSURE for each in resolutions) or (file.has_facts and file.facts.is_unread(start))
    meanings = {resolvers.identity(each.end) for each in resolutions}
    subject.is_certain = not is_open and len(meanings) <= 1
    if not subject.targets and (is_open or not subject.foreign):
        subject = look_up(resolvers, resolvers.project.everything, name.name, page)
        subject.is_certain = False
    if subject.targets and not subject.is_certain:
        subject.notes.append(
            f"What {file.path}:{line} means is not certain. These are the definitions that it could mean."
        )
    return subject


def _before_constructor(resolution: Resolution, name: QualifiedName) -> Resolution:
    """`Till(…)` is asked about by the class's name, so the class is the answer, unless a constructor has that name."""
    is_other = isinstance(resolution.end, Found) and resolution.end.symbol.binding.name != name.name
    if is_other and resolution.aliases and resolution.aliases[-1].binding.kind is Kind.CLASS:
        return Resolution(resolution.aliases[:-1], Found(resolution.aliases[-1]))
    return resolution


def _place(resolvers: Resolvers, scope: Scope, at: str) -> tuple[File, int]:
    if not (place := _PLACE.fullmatch(at.strip())):
        raise UsageError(f"`at` must be a path and a line, such as src/cart.py:42, and not {quoted(at)}.")
    everything = resolvers.project.everything
    for each in (scope.own, everything.own, everything):
        if docs := files_at(each, place[1]) or files_meant(each, place[1]).docs:
            break
    else:
        raise files.not_found(everything, place[1], [])
    if docs[1:]:
        sources = ", ".join(str(scope.corpus.name_of(doc)) for doc in docs[:8])
        raise UsageError(f"Several sources have {quoted(place[1])}, so `repo` must name one of them: {sources}.")
    file, line = resolvers.project.of_doc(docs[0]), int(place[2])
    if not 0 < line <= file.line_count:
        raise UsageError(f"{file.path} has no line {line} in the index: it has {file.line_count}.")
    return file, line


def _references(facts: Facts, name: QualifiedName, start: int, end: int, *, is_qualified: bool = False) -> list[int]:
    """Finds the references to a name between two places. With `is_qualified`, they must follow its last qualifier."""
    found = [at for at, it in enumerate(facts.exprs) if start <= it.at <= end and _ends_with(it.name, it.op, name.name)]
    if not is_qualified:
        return found
    members = (each for each in found if facts.exprs[each].op is Op.MEMBER)
    return [each for each in members if (facts.exprs[facts.exprs[each].of].name,) == name.qualifiers[-1:]]


def _ends_with(spelled: str, op: Op, name: str) -> bool:
    return _is_spelled(spelled.rpartition(".")[2] if op is Op.MODULE else spelled, name)


def _is_spelled(spelled: str, name: str) -> bool:
    """A name is given without its sigil, but JavaScript's `$` is a letter."""
    return name in (spelled, spelled.lstrip("#$@"))


def _from_resolutions(name: QualifiedName, resolutions: Iterable[Resolution]) -> Subject:
    subject = Subject(name, [], was_resolved=True)
    for end in (each.end for each in resolutions):
        if isinstance(end, Found) and end.symbol.file.source != BUILT_IN:
            subject.targets.append(target_of(end.symbol))
        elif isinstance(end, Module):
            subject.targets += (_whole(each, name.name) for each in end.files[:1])
        elif isinstance(end, Found | Foreign):
            subject.foreign = end.name if isinstance(end, Foreign) else full_name(end.symbol)
    subject.targets = list({(it.file, it.definition.line): it for it in subject.targets}.values())
    if subject.foreign and not subject.targets:
        subject.notes.append(
            printable(f"It is {subject.foreign}, which is built in, or whose source is not among what is searched.")
        )
    return subject


def _whole(file: File, name: str) -> Target:
    return Target(file, Definition(name, "module", "", "", 1, 1, file.line_count, 0))


def target_of(symbol: Symbol) -> Target:
    """Describes a binding as its file's outline does. A local or a parameter is in none, and gets a bare target."""
    file, name = symbol.file, symbol.binding.name
    named = file.definitions_named(name.lstrip("#$@")) or file.definitions_named(name)
    own = (each for each in named if symbol.binding.at in range(*each.name_span))
    return next((Target(file, each, symbol) for each in own), None) or bare_target(symbol)


def bare_target(symbol: Symbol) -> Target:
    """Describes a binding from facts alone. That needs no parsing, and gives no signature."""
    file, binding, line = symbol.file, symbol.binding, symbol.line
    container, _, name = full_name(symbol).rpartition(".")
    last = file.line_at(file.facts.scopes[binding.body].end - 1) if binding.body != NONE else line
    kind = KIND_WORDS.get(binding.kind, "variable")
    if not binding.name and file.traits.lambdas_implement_interfaces:
        container, name = full_name(symbol), "lambda" if binding.kind is Kind.FUNCTION else "anonymous"
    return Target(file, Definition(name or "default", kind, container, "", line, line, last, 0), symbol)


def full_name(symbol: Symbol) -> str:
    """Spells a definition with those around it, as in `Cart.pay`."""
    facts = symbol.file.facts
    return ".".join([*names_around(facts, symbol.binding.scope), *own_names(facts, symbol.number)])
