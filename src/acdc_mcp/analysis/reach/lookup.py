"""Finds the references, strings and imports that may lead to a part.

Each name is looked up once, however many parts have it.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from acdc_mcp.analysis.changes.change_set import module_word, module_words
from acdc_mcp.analysis.reach import naming
from acdc_mcp.analysis.reach.parts import Part
from acdc_mcp.facts.model import NONE, TOP, Kind, Op, Use
from acdc_mcp.frameworks.http import ROUTE
from acdc_mcp.frameworks.table import frameworks_of
from acdc_mcp.index.roles import Role
from acdc_mcp.memoized import memoized, remembering
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import UNSURE, Foreign, Module, Symbol

_ANY, _GONE = "any", "gone"
"""The keys for the references that could mean any definition of their name, and for those that mean nothing now."""
_MODULE, _IMPORT = Op.MODULE, Use.IMPORT
"""Reading a member of an enum is slow in Python 3.11, and these are read for every expression."""
_FEW_REFERENCES = 40
_BEFORE_A_NAME = (b".", b"|", b":", b"<", b"{", b"{% ", b"{{ ", b"%= ", b'="')
"""What stands before a name in a template or a setting, and seldom before a word of its prose."""
_QUALIFIER = re.compile(rb"(\w+)[.:]$")

Place = tuple[File, int]


class Edge(NamedTuple):
    user: Part
    at: int = NONE
    """Where it uses the other part. There is no such place if it only stands for that part, as its class does."""
    reference: int = NONE
    doubt: int = 0


class Lookup:
    def __init__(self, resolvers: Resolvers) -> None:
        self.resolvers, self.project = resolvers, resolvers.project
        self._is_read = cache(naming.is_read_by_programs)
        self._namings_of = remembering(naming.namings_of)

    def parts_at(self, file: File, at: int) -> list[Part]:
        """A route's handler is a part even where it is a lambda, or stands inside another function."""
        if not file.has_facts:
            return [Part(file)]
        for handler in self._handlers_in(file):
            if handler.binding.start <= at < handler.binding.end:
                return [handler]
        return [Part(file, each) for each in file.layout.at(at)]

    @memoized
    def _handlers_in(self, file: File) -> list[Part]:
        return self._handlers(file.source).get(file, [])

    @memoized
    def _handlers(self, source: Name) -> dict[File, list[Part]]:
        """Finds the handlers that no layout has."""
        found = defaultdict(list)
        for each in dict.fromkeys(it.target for it in frameworks_of(self.resolvers).links.provided(source, ROUTE)):
            if not isinstance(each, Symbol) or each.binding.kind is not Kind.FUNCTION:
                continue
            if each.number not in each.file.layout.at(each.binding.start):
                found[each.file].append(Part(each.file, each.number))
        return found

    def edges_at(self, file: File, at: int) -> list[Edge]:
        return [Edge(each, at) for each in self.parts_at(file, at)]

    def edges_of(self, file: File, reference: int) -> list[Edge]:
        at = file.facts.exprs[reference].at
        return [Edge(each, at, reference) for each in self.parts_at(file, at)]

    @memoized
    def holders(self, word: str) -> list[File]:
        return list(filter(self._is_read, self.project.own_holding(word)))

    def _code_holding(self, word: str, in_family: str) -> Iterator[File]:
        for file in self.holders(word):
            if file.has_facts and file.family == in_family and not self.project.budget.is_spent():
                yield file

    # References

    @memoized
    def references(self, word: str, name: str, in_family: str) -> list[Place]:
        """Finds those with this name in the files that hold the word."""
        files = self._code_holding(word, in_family)
        return [(file, number) for file in files for number in file.header.references.get(name, ())]

    def references_to(self, part: Part, word: str, name: str) -> list[Place]:
        """Finds those that may mean a top-level definition."""
        found = self._by_meaning(word, name, part.file.family)
        keys = [_key(part.symbol), (module_word(part.file), part.binding.name), _ANY]
        if part.file.project is not self.project:
            keys.append(_GONE)
        return [each for key in keys for each in found.get(key, ())]

    @memoized
    def _by_meaning(self, word: str, name: str, in_family: str) -> dict[Hashable, list[Place]]:
        found = defaultdict(list)
        references = self.references(word, name, in_family)
        for file in dict.fromkeys(file for file, _ in references):
            for key, number in self._meanings_in(file, name, len(references) <= _FEW_REFERENCES):
                found[key].append((file, number))
        return found

    @memoized
    def _meanings_in(self, file: File, name: str, may_infer: bool) -> list[tuple[Hashable, int]]:
        numbers = file.header.references[name]
        return [(key, number) for number in numbers for key in self._meanings(file, number, may_infer)]

    def _meanings(self, file: File, number: int, may_infer: bool) -> set[Hashable]:
        """Where a receiver's type is not known, it may be a module, but only a distinct name makes that likely."""
        expr, resolver = file.facts.exprs[number], self.resolvers(file)
        is_member = expr.op is Op.MEMBER and expr.use is not Use.IMPORT
        is_distinct = naming.is_compound(expr.name) or expr.name[:1].isupper()
        may_be_any = not is_member or (resolver.rules.modules_are_values and is_distinct)
        may_infer |= any(each in file.header.references for each in resolver.rules.whole_module_names)
        if is_member and not may_infer and not _may_be_module(file, expr.of):
            return {_ANY} if may_be_any else set()
        if expr.op is Op.MODULE:
            return set()
        keys: set[Hashable] = set()
        for each in resolver.names.follow(resolver.names.referents(file, number), expr.use):
            keys.update(map(_key, each.symbols))
            if isinstance(each.end, Foreign):  # its module may be ours, under a path that only a tool's settings give
                keys.add(tuple(re.findall(r"[\w-]+", each.end.name)[-2:]))
            elif each.end == UNSURE and may_be_any:
                keys.add(_ANY)
        return keys or {_GONE}

    # Text

    def strings_naming(self, part: Part) -> list[Place]:
        """Finds `"module.name"`. A rare name is also found as a whole string, and in templates and settings."""
        found = self._by_qualifier(part.binding.name, part.file.family)
        bare = [each for each in found.get("", ()) if each[0].source == part.file.source]
        if part.binding.scope == TOP and part.binding.owner == NONE and not naming.is_compound(part.binding.name):
            bare = [each for each in bare if not each[0].has_facts or each[0].traits.is_markup]
        return [*found.get(module_word(part.file), ()), *bare]

    @memoized
    def _by_qualifier(self, name: str, in_family: str) -> dict[str, list[Place]]:
        found: dict[str, list[Place]] = defaultdict(list)
        text, holders = name.encode(), self.holders(name)
        is_rare = naming.is_compound(name) or len(holders) <= naming.FEW_HOLDERS
        if self.project.budget.is_spent():
            return found
        for file in holders:
            is_code = file.has_facts and not file.traits.is_markup
            if is_code and (file.family != in_family or not any(it.endswith(name) for it in file.header.strings)):
                continue
            if not (is_code or is_rare):
                continue
            for at in naming.places_in_text(file, text):
                if not is_code:
                    is_name = naming.is_compound(name) or file.text.endswith(_BEFORE_A_NAME, 0, at)
                    if is_name and not file.text.endswith(b"/", 0, at):
                        found[""].append((file, at))
                elif file.text[at + len(text)] in b"\"'":
                    if qualifier := _QUALIFIER.search(file.text, max(at - 100, 0), at):
                        found[qualifier[1].decode()].append((file, at))
                    elif is_rare and file.text[at - 1] in b"\"'":
                        found[""].append((file, at))
        return found

    def spellings(self, part: Part) -> Iterator[Place]:
        """Finds the tests' strings that hold a name as one does for a command or a route: `add-files`, `/orders/`."""
        words = part.binding.name.strip("_").split("_")
        spelled = re.compile(rb"""["'`/]%s["'`/? ]""" % b"[-_]".join(re.escape(each.encode()) for each in words))
        for file in self._code_holding(max(words, key=len), part.file.family):
            if file.roles & Role.TEST and file.source == part.file.source:
                yield from ((file, each.start()) for each in spelled.finditer(file.text))

    def namings(self, source: Name, path: str) -> Iterator[naming.Naming]:
        """Finds the places that name a file. Those that import it as a module are left out."""
        (folder, _, name), file = path.rpartition("/"), self.project.file(source, path)
        for each in naming.namings_in(folder, self._namings_by_folder(source, name)):
            if file and file.has_facts and each.file.has_facts:
                is_stranger = not each.is_plain and each.file.family != file.family
                if is_stranger or self._is_import(each.file, each.at):
                    continue
            if each.file is not file:
                yield each

    @memoized
    def _namings_by_folder(self, source: Name, name: str) -> dict[str, list[tuple[bytes, naming.Naming]]]:
        stem, found = naming.stem_of(name), defaultdict(list)
        holders = [each for each in self.holders(stem) if each.source == source]
        for file in (each for each in holders if naming.holds_as_text(each, stem.encode())):
            for folder, before, each in self._namings_of(file, name, len(holders) <= naming.FEW_HOLDERS):
                found[folder].append((before, each))
        return found

    def folder_namings(self, source: Name, folder: str) -> list[naming.Naming]:
        holders = self.holders(folder.rpartition("/")[2]) if folder else []
        return list(naming.namings_of_folder([each for each in holders if each.source == source], folder))

    def _is_import(self, file: File, at: int) -> bool:
        part, (start, end) = self.parts_at(file, at)[0], file.span_of_line(file.line_at(at))
        if part.number != NONE:
            return part.binding.kind is Kind.IMPORT
        return any(start <= each < end for each in self._import_places(file))

    @memoized
    def _import_places(self, file: File) -> list[int]:
        return [each.at for each in file.facts.exprs if each.use is _IMPORT]

    # Imports

    @memoized
    def importers(self, file: File) -> list[File]:
        """Where a file is one of a package, these are the package's other files, and those that import the package."""
        project, word = self.project, module_word(file)
        words, found, place, names = {word}, [], (file.source, file.path), frozenset(module_words(file))
        if file.facts.package:
            words = {file.facts.package, file.folder.rpartition("/")[2] or file.source.short}
            found = [each for each in project.files_in(file.source, file.folder) if each.family == file.family]
        elif word != file.stem:
            # It stands for its folder. `..` holds no word, and a package may have the name of a folder further up.
            words |= {*file.folder.split("/")[-2:], file.source.short}
            inside = (project.file(file.source, it) for it in project.paths(file.source) if it.startswith(file.folder))
            code = (each for each in inside if each and each.has_facts and each.family == file.family)
            is_loaded_first = file.name == file.traits.package_file
            found = [each for each in code if is_loaded_first or place in self._imports(each, names)]
        for each in sorted(words - {""}):
            imports = {it: self._imports(it, names) for it in self._importing(each, file.family)}
            found += (it for it in imports if place in imports[it])
            if not file.roles & Role.TEST:
                found += (it for it in imports if word in imports[it])
        return [each for each in dict.fromkeys(found) if each is not file]

    @memoized
    def _importing(self, word: str, in_family: str) -> list[File]:
        return [each for each in self._code_holding(word, in_family) if any(word in it for it in each.header.imports)]

    @memoized
    def _imports(self, file: File, names: frozenset[str]) -> set[Hashable]:
        """What is imported from a module may be a module too. Only the imports of these names are tried for that."""
        numbers = [it for each in names for it in file.header.references.get(each, ())]
        if not (numbers and self.resolvers(file).rules.modules_are_values):
            return self._modules(file)
        imported = [each for each in numbers if file.facts.exprs[each].use is Use.IMPORT]
        return self._modules(file) | self._loaded(file, imported)

    @memoized
    def _modules(self, file: File) -> set[Hashable]:
        return self._loaded(file, [number for number, it in enumerate(file.facts.exprs) if it.op is _MODULE])

    def _loaded(self, file: File, imports: Iterable[int]) -> set[Hashable]:
        """Gives the place of each file that these load, and the last word of each module that was not found."""
        names, found = self.resolvers(file).names, set[Hashable]()
        for number in imports:
            expr, referents = file.facts.exprs[number], names.referents(file, number)
            modules = [each for each in referents if isinstance(each, Module)]
            found.update((it.source, it.path) for each in modules for it in each.files)
            # Only a tool's settings explain an alias such as `@/cart`, or what a test finds on its own path.
            may_be_own = re.match(r"[.~#$]|@\w*/", expr.name) or file.roles & Role.TEST
            if not referents or (expr.op is Op.MODULE and not modules and may_be_own):
                found.update(re.findall(r"[\w-]+", re.sub(r"(?<=/)([^/]+)\.\w+$", r"\1", expr.name))[-1:])
        return found


def _key(symbol: Symbol) -> Hashable:
    """A definition shares it with its overloads, its stub and its older self."""
    file, binding, container = symbol.file, symbol.binding, symbol.container
    module = (file.source, file.folder, file.stem)
    return module, container and container.binding.name, binding.name, binding.kind is Kind.IMPORT


def _may_be_module(file: File, number: int) -> bool:
    """Whether this is a dotted name that does not start with a variable, so that its type is quickly known."""
    exprs, scopes = file.facts.exprs, file.facts.scopes
    while exprs[number].op in (Op.MEMBER, Op.AWAIT):
        number = exprs[number].of
    if exprs[number].op is not Op.NAME:
        return exprs[number].op is Op.MODULE
    scope, name = exprs[number].scope, exprs[number].name
    while scope != NONE and name not in scopes[scope].names:
        scope = scopes[scope].parent
    return scope == NONE or file.facts.bindings[scopes[scope].names[name][0]].kind is not Kind.VARIABLE
