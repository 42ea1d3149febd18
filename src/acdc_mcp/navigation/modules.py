"""A module as the subject of a question: the files that its name means, and the lines that import it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from acdc_mcp.facts.model import NONE, Op, Use
from acdc_mcp.index.roles import Role
from acdc_mcp.search.scope import Scope
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Module

_FOLDER_FILES = ("__init__", "index", "mod", "lib")
"""A file of such a name stands for its folder."""
_BEFORE_QUOTED = rb"(?:\b(?:from|import|require)\W{0,9}|\n[ \t]*(?:[\w.]+ +)?)"
_BEFORE_IMPORTED = rb"""(?:\b(?:from|import|use|using|crate|mod)\b[^\n]{0,200}?\b|["'`])"""
"""Only a file in which this stands before a name is parsed, to see whether it imports that."""
_MOST_FILES = 50


class Import(NamedTuple):
    file: File
    at: int
    spelling: str
    reference: int
    is_certain: bool


def modules_named(resolvers: Resolvers, scope: Scope, text: str, *, must_be_whole: bool) -> list[File]:
    """One file for each module whose path ends with the name, or that own code imports by that very name.

    With `must_be_whole`, `core` does not name `paylib/core.py`.
    """
    project, parts = resolvers.project, _parts(text)
    if not parts:
        return []
    fitting: dict[tuple[object, ...], tuple[File, bool]] = {}
    files = map(project.of_doc, scope.own.docs_with_in_path(parts[-1]))
    for file in sorted(files, key=lambda each: (each.roles & Role.TEST, each.path)):
        for path, is_folder in ((_path_of(file), False), (_without_src(_parts(file.folder)), True)):
            if (path if must_be_whole else path[-len(parts) :]) == parts and file.has_facts:
                fitting.setdefault(
                    (file.source, file.folder if is_folder else file.path, file.language), (file, is_folder)
                )
    # Where each file declares its package, a folder is the module.
    found = [file for file, is_folder in islice(fitting.values(), _MOST_FILES) if bool(file.facts.package) == is_folder]
    if not found and (not must_be_whole or "/" in text or scope.has_repo_named(text)):
        imported = re.compile(_BEFORE_IMPORTED + re.escape(text.encode()))
        spelling = (it for it in _own_holding(resolvers, parts[-1:]) if text.encode() in it.text)
        spelling = (each for each in spelling if imported.search(each.text))
        for file in (each for each in islice(spelling, _MOST_FILES) if text in each.header.imports):
            numbers = (at for at, each in enumerate(file.facts.exprs) if each.op is Op.MODULE and each.name == text)
            values = (each for number in numbers for each in resolvers(file).types.of(file, number))
            found += [it for each in values if isinstance(each, Module) for it in each.files[:1] if it != file]
    return [each for each in dict.fromkeys(found) if project.is_in(scope, each)]


def importers(resolvers: Resolvers, scope: Scope, modules: Sequence[File], name: str) -> Iterator[Import]:
    """`name` is what the modules were asked for by. An import of something below that name counts too."""
    words = {*_parts(name)[-1:], *(word for each in modules for word in _last_word(each))}
    families = {each.family for each in modules}
    packages = {each.facts.package for each in modules if "." in each.facts.package}
    for file in _own_holding(resolvers, sorted(words)):
        if file.family not in families or not resolvers.project.is_in(scope.own, file):
            continue
        names = resolvers(file).names
        for number, expr in enumerate(file.facts.exprs):
            is_in_import = expr.use is Use.IMPORT or (expr.op in (Op.NAME, Op.MEMBER) and expr.name in words)
            if expr.op is not Op.MODULE and not (is_in_import and expr.at != NONE):
                continue
            referents = names.referents(file, number)
            found = [each for each in referents if isinstance(each, Module)]
            files = {it for each in found for it in each.files}
            if packages:
                is_meant = any(each.name in packages for each in found)
            elif expr.name.startswith(f"{name}/"):
                is_meant = not {each.source for each in files}.isdisjoint(each.source for each in modules)
            else:
                is_meant = not files.isdisjoint(modules)
            if is_meant and (at := expr.at if expr.at != NONE else _quoted_at(file, expr.name)) != NONE:
                spelling = expr.name.rpartition(".")[2] if expr.at != NONE else expr.name
                yield Import(file, at, spelling, number, len(referents) == 1)


def _own_holding(resolvers: Resolvers, words: Sequence[str]) -> Iterator[File]:
    project = resolvers.project
    for file in dict.fromkeys(file for word in words for file in project.holding(word)):
        if file.has_facts and project.is_own(file) and not project.budget.is_spent():
            yield file


def _parts(name: str) -> list[str]:
    return re.findall(r"[^./\\:]+", name)


def _path_of(file: File) -> list[str]:
    """As an import would spell it from the top of its repository."""
    return _without_src([*_parts(file.folder), *([] if file.stem in _FOLDER_FILES and file.folder else [file.stem])])


def _without_src(parts: list[str]) -> list[str]:
    return [each for each in parts if each != "src"]


def _last_word(file: File) -> list[str]:
    return (_parts(file.folder) or [file.facts.package] if file.facts.package else _path_of(file))[-1:]


def _quoted_at(file: File, spelling: str) -> int:
    """Facts give no place for a module that is named in a string."""
    found = re.search(_BEFORE_QUOTED + rb"""["'`](%s)["'`]""" % re.escape(spelling.encode()), file.text)
    return found.start(1) if found else NONE
