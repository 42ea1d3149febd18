"""The tool `read_file`."""

from dataclasses import replace
from functools import partial

from acdc_mcp.errors import UsageError
from acdc_mcp.library.provided_paths import with_provided
from acdc_mcp.library.request import Request
from acdc_mcp.navigation.opening import resolvers_for
from acdc_mcp.navigation.subject import look_up
from acdc_mcp.printable import quoted
from acdc_mcp.replies.file_list import skip_reason
from acdc_mcp.replies.file_text import read_reply
from acdc_mcp.replies.reply import Reply
from acdc_mcp.search import files
from acdc_mcp.search.definitions import definitions_of, parse_name
from acdc_mcp.search.external import Names, Paths
from acdc_mcp.search.npm_builds import in_imported_build
from acdc_mcp.search.paths import files_at, files_meant
from acdc_mcp.search.reading import Location, note_broken_notebook, passage_around, passage_of, text_of
from acdc_mcp.search.results import Page
from acdc_mcp.search.scope import Scope
from acdc_mcp.tools.arguments import ReadFile


def answer(asked: ReadFile, request: Request) -> Reply:
    if not asked.path and not asked.symbol:
        raise UsageError("Give `path`, or `symbol`, or both.")
    location = Location.parse(asked.path)
    path = location.path if location else asked.path
    select = partial(
        request.narrowest, asked.repo, need=Paths(path) if path else Names((parse_name(asked.symbol).name,))
    )
    scope = with_provided(request, select(), select, [path])
    if not path and parse_name(asked.symbol).qualifiers and (member := _resolved(asked, scope, request)):
        return answer(member, request)
    if location and files_at(scope, asked.path):  # a file is really so named
        location, path = None, asked.path
    doc = _file_at_path(path, asked.repo, scope, request) if path else _file_with_symbol(asked, scope, request)
    if location and (asked.symbol or not asked.given.isdisjoint(["start_line", "end_line"])):
        location = None
    first, last = (location.first_line, location.last_line) if location else (asked.start_line, asked.end_line)
    name = scope.corpus.name_of(doc)
    text = text_of(scope.corpus.document(doc), doc, first, request.open, request.budget)
    if reason := skip_reason(text.document):
        raise UsageError(f"{text.document.path} is not indexed: {reason}.")
    note_broken_notebook(text, request.budget)
    if last is None:
        passage = passage_around(text, first, request.budget)
    else:
        passage = passage_of(name, text, first, last, asked.symbol, request.budget)
    commit = scope.corpus.snapshots[name].revision if name.has_commit else ""
    return read_reply(name, commit, passage, request.budget.omissions, request.reply_size)


def _file_at_path(path: str, repo: str, scope: Scope, request: Request) -> int:
    if docs := files_at(scope.own, path) or files_at(scope, path):
        if repo:
            request.one(repo)  # which refuses a `repo` that could mean several
        return _only(scope, docs, "`repo` must name one repository")
    meant, omissions = files_meant(scope, path), request.budget.omissions
    if meant.docs:
        request.budget.omit("No file has that whole path, so the one that ends it was read.")
        return _only(scope, meant.docs, "`repo` must name one repository")
    request.budget.found_nothing()
    if meant.other_version:
        raise UsageError(f"Not found: {quoted(path, 200)}.", [meant.other_version, *omissions])
    if meant.is_installed:
        problem = f"Not found: {quoted(path, 200)}. It is in a toolchain or a package, and none here has that file."
        raise UsageError(f'{problem} list_repos with repo="pkg:" shows those that are indexed.', omissions)
    is_glob = files.is_glob(path) and request.scope(repo, path=path).is_selected.any()
    if is_glob or files.entries_in(scope.own, path):
        raise UsageError("`path` is a folder or a glob, and not one file. list_files shows what it holds.")
    raise files.not_found(scope, path, omissions)


def _resolved(asked: ReadFile, scope: Scope, request: Request) -> ReadFile | None:
    """The same question about the one definition that only resolution finds, such as an inherited member."""
    subject = look_up(resolvers_for(request, scope, asked.repo), scope, asked.symbol, Page())
    if subject.foreign and not subject.targets:
        raise UsageError(notes=subject.notes)
    if not subject.was_resolved or len({each.file for each in subject.targets}) > 1:
        return None
    file, definition = subject.targets[0].file, subject.targets[0].definition
    if file.name.endswith((".d.ts", ".d.mts", ".d.cts")):  # its body is in another build
        return replace(asked, repo=f"={file.source}", symbol=definition.name)
    for note in subject.notes:
        request.budget.omit(note)
    parameters = "" if subject.name.parameters is None else f"({', '.join(subject.name.parameters)})"
    symbol = "" if definition.kind == "module" and not definition.signature else definition.full_name + parameters
    return replace(asked, repo=f"={file.source}", path=file.path, symbol=symbol)


def _file_with_symbol(asked: ReadFile, scope: Scope, request: Request) -> int:
    docs = list(dict.fromkeys(doc for doc, _ in definitions_of(scope, asked.symbol, request.budget)))
    if not docs:
        request.budget.found_nothing()
        problem = f"No definition of {quoted(asked.symbol)} was found. find_symbol offers near names."
        raise UsageError(problem, request.budget.omissions)
    own = [doc for doc in docs if scope.own.is_selected[doc]] or docs
    nearest = scope.nearest(in_imported_build(scope.corpus, own, typed=False))
    return _only(scope, nearest, f"{quoted(asked.symbol)} is defined in several files, so give `repo` and `path`")


def _only(scope: Scope, docs: list[int], problem: str) -> int:
    if len(docs) > 1:
        choices = "; ".join(": ".join(scope.corpus.address(doc)) for doc in docs[:8])
        raise UsageError(f"{problem}. It could be: {choices}{' and others' if docs[8:] else ''}.")
    return docs[0]
