"""Carries out each tool's call. It blocks, so the server runs it in a thread."""

from collections.abc import Sequence
from dataclasses import replace

from acdc_mcp.errors import NotReadyError, UsageError
from acdc_mcp.index.catalog import Catalog
from acdc_mcp.index.corpus import Corpus
from acdc_mcp.index.documents import Content
from acdc_mcp.printable import printable
from acdc_mcp.search import files
from acdc_mcp.search.deadline import SEARCH_SECONDS, Deadline
from acdc_mcp.search.definitions import find_symbol
from acdc_mcp.search.exact import search_exact
from acdc_mcp.search.filters import matching_repos, one_repo
from acdc_mcp.search.pattern import literal_pattern, regex_pattern
from acdc_mcp.search.ranked import search_ranked
from acdc_mcp.search.results import Page
from acdc_mcp.search.scope import Scope, Scopes
from acdc_mcp.server import listings
from acdc_mcp.server.health import Health, Report
from acdc_mcp.server.layout import plural
from acdc_mcp.server.reading import read_reply
from acdc_mcp.server.replies import SearchReply, search_reply, symbol_reply
from acdc_mcp.server.tools import Arguments, FindSymbol, ListFiles, ListRepos, ReadFile, SearchCode
from acdc_mcp.settings import NO_REPOSITORIES, Settings
from acdc_mcp.sync.repository import Repository


class Answers:
    def __init__(self, settings: Settings, repositories: Sequence[Repository]) -> None:
        self.health = Health(settings, repositories)
        self._reply_size = settings.max_reply_size
        self._names = sorted(repository.name for repository in repositories)
        folders = {each.name: each.index_dir for each in repositories if not each.remote.problem}
        self._catalog = Catalog(folders, settings.max_file_size)
        self._scopes = Scopes()

    def answer(self, asked: Arguments, deadline: Deadline, may_wait: bool) -> str:
        """With `may_wait`, raises `NotReadyError` if a first index is worth waiting for."""
        if isinstance(asked, SearchCode):
            return self.search_code(asked, deadline, may_wait).text()
        if isinstance(asked, FindSymbol):
            return self._find_symbol(asked, deadline, may_wait)
        if isinstance(asked, ReadFile | ListFiles):
            return self._browse(asked, may_wait)
        assert isinstance(asked, ListRepos)
        return listings.repos_reply(self.reports(asked.repo), self._reply_size) if self._names else NO_REPOSITORIES

    def reports(self, repo: str = "") -> list[Report]:
        names = self._named(repo)
        corpus = self._corpus(names, may_wait=False)
        return [self.health.report(name, corpus) for name in names]

    def search_code(self, asked: SearchCode, deadline: Deadline, may_wait: bool = False) -> SearchReply:
        if not asked.query.strip("\r\n" if asked.mode != "ranked" else None):
            raise UsageError("`query` is blank. Give an identifier, some words, or a pattern.")
        page = Page(asked.offset, asked.limit, asked.context_lines)
        if asked.mode == "ranked":
            scope, notes = self._scope(asked, may_wait)
            results = search_ranked(scope, asked.query, page, deadline)
        else:
            make_pattern = literal_pattern if asked.mode == "literal" else regex_pattern
            pattern = make_pattern(asked.query, case_sensitive=asked.case_sensitive)
            scope, notes = self._scope(asked, may_wait)
            results = search_exact(scope, pattern, page, deadline)
        notes = _partial(deadline) + notes + ([] if results.total else _why_nothing(scope))
        reply = search_reply(results, page, notes, self._reply_size)
        return reply if scope.has_index else replace(reply, headline="Nothing was searched.")

    def _find_symbol(self, asked: FindSymbol, deadline: Deadline, may_wait: bool) -> str:
        scope, notes = self._scope(asked, may_wait)
        page = Page(asked.offset, asked.limit)
        symbol = find_symbol(scope, asked.name, page, deadline)
        notes = _partial(deadline) + notes + ([] if symbol.total else _why_nothing(scope))
        return symbol_reply(symbol, page, notes, self._reply_size)

    def _browse(self, asked: ReadFile | ListFiles, may_wait: bool) -> str:
        repo = one_repo(self._named(""), asked.repo)
        corpus = self._corpus([repo], may_wait)
        notes = self.health.notes([repo], corpus)
        if repo not in corpus.generations:
            raise UsageError(" ".join(notes))
        document = files.file_at(corpus, repo, asked.path)
        if document and isinstance(asked, ReadFile):
            return read_reply(repo, corpus.generations[repo].manifest.commit, document, asked, notes, self._reply_size)
        if document and isinstance(asked, ListFiles):
            return listings.outline_reply(repo, document, asked.offset, notes, self._reply_size)
        entries = files.list_entries(corpus, repo, asked.path)
        if not entries and asked.path.strip("./"):
            raise files.not_found(corpus, repo, asked.path)
        if isinstance(asked, ReadFile):
            raise UsageError("`path` is a folder or a glob, and not one file. list_files shows what it holds.")
        title = f"{repo}: {printable(asked.path.strip()) or '/'}"
        return listings.entries_reply(corpus, title, entries, asked.offset, notes, self._reply_size)

    def _named(self, repo: str) -> list[str]:
        if not self._names:
            raise UsageError(NO_REPOSITORIES)
        return matching_repos(self._names, repo) if repo else self._names

    def _corpus(self, names: Sequence[str], may_wait: bool) -> Corpus:
        corpus, problems = self._catalog.current()
        self.health.take_problems(problems)
        missing = [name for name in names if name not in corpus.generations]
        if may_wait and missing:
            # Even one that was published a moment ago must be asked for again, so this does not test `has_index`.
            awaited = [name for name in missing if not self.health.has_failed(name)]
            if awaited and (len(missing) == len(names) or not self.health.was_waited_for.issuperset(awaited)):
                raise NotReadyError(awaited)
        return corpus

    def _scope(self, asked: SearchCode | FindSymbol, may_wait: bool) -> tuple[Scope, list[str]]:
        names = self._named(asked.repo)
        corpus = self._corpus(names, may_wait)
        return self._scopes.get(corpus, names, asked.extension, asked.path), self.health.notes(names, corpus)


def _partial(deadline: Deadline) -> list[str]:
    note = f"The search stopped after {SEARCH_SECONDS} seconds, so these results are partial. Add a filter."
    return [note] if deadline.was_hit else []


def _why_nothing(scope: Scope) -> list[str]:
    notes = []
    if scope.is_selected.any() and not scope.size:
        notes.append("Every file that could match is skipped. list_files gives the reason for each.")
    elif scope.has_index and not scope.size:
        notes.append("No indexed file passes the `path` and `extension` filters. list_files shows what there is.")
    if skipped := scope.count(Content.TOO_LARGE):
        note = f"{plural(skipped, 'file')} skipped as too large (over {scope.size_limit} bytes) and not searched."
        is_raised = scope.size_limit < scope.corpus.max_file_size
        notes.append(note + " The next sync applies the higher limit." * is_raised)
    return notes
