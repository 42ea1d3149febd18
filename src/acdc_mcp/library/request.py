"""One tool call's view of the library. It blocks, so a server runs it in a thread."""

import math
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import IO, TYPE_CHECKING

from acdc_mcp.access import OWNER, Principal
from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.index.corpus import Corpus
from acdc_mcp.index.documents import Document
from acdc_mcp.library.catalog import Catalog, Library
from acdc_mcp.library.reports import Report, notes_on_unready, reports_of
from acdc_mcp.library.selection import Fetch, Selection, Selector
from acdc_mcp.library.worktrees import aimed, may_name_a_tree, trees_of
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.notes import Note
from acdc_mcp.packages.installed import Package
from acdc_mcp.packages.listing import gaps_for, packages_in
from acdc_mcp.printable import plural, some
from acdc_mcp.search.external import ExternalQuery, Names, Paths
from acdc_mcp.search.filters import extension_endings
from acdc_mcp.search.scope import Scope, select
from acdc_mcp.settings import NO_REPOSITORIES
from acdc_mcp.sources.entries import Entry, State
from acdc_mcp.sources.failures import SyncError, as_sync_error
from acdc_mcp.sources.local_files import Folder, WithheldError

if TYPE_CHECKING:
    from acdc_mcp.history.timeline import Timeline

WAIT_SECONDS = 20
_SHORTEST_NAP, _LONGEST_NAP = 0.005, 0.25
_MOST_AWAITED = 20
"""While more than this many are being indexed, a call answers from what is there."""

OnProgress = Callable[[int, str], None]
"""Takes the seconds that a call has waited, and what for."""


class Request:
    """Whatever it selects but cannot search goes into the budget's omissions.

    `patience` is the seconds that it may wait in all. A command's is `math.inf`, and then it also waits for the
    packages that only join in, until it has waited `package_patience`.
    """

    def __init__(
        self,
        library: Library,
        budget: Budget,
        patience: float = WAIT_SECONDS,
        on_progress: OnProgress | None = None,
        while_waiting: Callable[[], AbstractContextManager[None]] = nullcontext,
        principal: Principal = OWNER,
        package_patience: float = math.inf,
    ) -> None:
        self.principal = principal
        self.settings = library.settings
        self.budget = budget
        self.topic = ""
        """The words that the call is about, by which its notes are ordered."""
        self.has_unsearched = False
        """Whether something that it selected had no index."""
        self.incomplete: set[Name] = set()
        """The own code that it selected and could not search whole, and the packages whose index was on its way."""
        self.has_left_packages = False
        """Whether a command went on while packages were still being indexed."""
        self._package_patience = package_patience if patience == math.inf else 0
        self.lent_objects: list[Path] = []
        """More folders of git's objects in which a workspace's commits may be, such as one that the hook has made."""
        self.reply_size = library.settings.max_reply_size
        self._library = library
        self.patience = patience
        self._on_progress = on_progress
        self._while_waiting = while_waiting
        self._waited = 0.0
        self._fetched: dict[tuple[Name, str], Name] = {}
        self._catalog: Catalog | None = None
        self.cleanups = ExitStack()
        """What is to run once a tool has made its reply."""
        self._corpus: Corpus | None = None
        """Set if files from an external index have joined the catalog's."""

    def aim(self, repo: str, paths: Sequence[str]) -> str:
        """Moves to the worktree that `repo` or a path names, if any. Returns `repo` as it is meant there.

        A server over HTTP has no workspace, and so opens no folder that a caller names.
        """
        if not self.settings.workspace or not may_name_a_tree(repo, paths):
            return repo
        tree, repo = aimed(trees_of(self.settings.workspace), self.catalog().entries, repo, paths)
        if tree and tree.folder != tree.workspace:
            self._library, self._catalog = self._library.with_worktree(tree), None
            self.settings = self._library.settings
        return repo

    def scope(self, repo: str, extension: str = "", path: str = "", need: ExternalQuery | None = None) -> Scope:
        """The files that pass these filters. Of a repository in an external index, only those that are needed."""
        catalog, selection = self._select(lambda selector: selector.several(repo))
        self._expect_gaps(repo, extension)
        return self._scope_of(catalog, selection, extension, path, need)

    def sources(self, repo: str) -> tuple[Name, ...]:
        """What `repo` selects, without the packages that would join in."""
        return self._select(lambda selector: replace(selector.several(repo), joined=()))[1].names

    def one(self, repo: str) -> tuple[Entry, Scope]:
        """The one source that `repo` names, which has a snapshot, and all of its files."""
        catalog, selection = self._select(lambda selector: selector.one(repo))
        entry = catalog.entries[selection.names[0]]
        if entry.snapshot is None:
            raise UsageError(notes=[entry.note])
        return entry, catalog.scope(selection.names)

    def narrowest(self, repo: str, path: str = "", need: ExternalQuery | None = None) -> Scope:
        """The files of the one source that `repo` names, or else of the several that it could mean."""
        catalog, selection = self._select(lambda selector: selector.narrowest(repo))
        self._expect_gaps(repo)
        scope = self._scope_of(catalog, selection, "", path, need)
        if not scope.has_index:
            raise UsageError(notes=self.budget.omissions)
        return scope

    def external_documents(self, query: Names | Paths, repo: str = "") -> list[tuple[Name, Document]]:
        """The files that hold a name, or are at a path, in those of the selected repositories that are not local."""
        index, entries = self._library.external, self.catalog().entries
        if index is None:
            return []
        names = [name for name in Selector(entries).several(repo).names if entries[name].external]
        return index.documents(names, query, self.budget)

    def open(self, doc: int) -> AbstractContextManager[IO[bytes]]:
        """A file of the corpus that was last selected from, read from its source."""
        corpus = self._corpus or self.catalog().corpus
        return self.open_path(corpus.name_of(doc), corpus.path(doc))

    @contextmanager
    def open_path(self, name: Name, path: str) -> Iterator[IO[bytes]]:
        """The path must be one that the index lists."""
        source = self.catalog().entries[name].source
        if source is None:
            raise UsageError(f"{path} is too large for the index, and cannot be read from here.")
        if isinstance(source, Folder):
            source = replace(source, is_late=self.budget.is_spent)
        try:
            with source.open(path) as stream:
                yield stream
        except WithheldError:
            raise UsageError(f"{path} is withheld: it holds a private key, and git does not track it.") from None
        except (SyncError, OSError) as error:
            raise UsageError(f"{path} could not be read: {as_sync_error(error).reason}. Try again shortly.") from None

    def around(self, scope: Scope, stand_ins: Mapping[Name, Name] = {}) -> Scope:
        """All that code in this scope may import: its own sources, whole, and then the other code and packages.

        Other versions of its own sources are left out. So is a repository for which a version stands in.
        """
        own = tuple(scope.own.names)
        default, bases = Selector(self.catalog().entries).several(""), {name.base for name in own}
        others = tuple(name for name in default.names if name.base not in bases)
        joined = tuple(name for name in default.joined if name not in own)
        if scope.corpus is not self.catalog().corpus:
            return select(scope.corpus, (*own, *others), joined=joined)
        return self.catalog().scope(tuple(stand_ins.get(each, each) for each in (*own, *others)), joined=joined)

    def selects_something(self, repo: str, extension: str = "", path: str = "") -> bool:
        """It adds no notes. What an external index holds is taken to pass any filter."""
        selection = Selector(self.catalog().entries, self._fetch).several(repo)
        is_remote = any(self.catalog().entries[name].external for name in selection.names)
        return is_remote or self.catalog().scope(selection.names, extension, path, selection.joined).size > 0

    def matching(self, repo: str) -> list[Entry]:
        """What `repo` selects, or every entry if it is empty. It neither waits for anything nor fetches it."""
        entries = self._look().entries
        names = Selector(entries).several(repo).names if repo and entries else entries
        return [entries[name] for name in names]

    def project(self, repo: str) -> tuple[Entry, str]:
        """The repository, workspace or package that `repo` names, and the ref after its `@`, which is not fetched."""
        wanted = ""

        def remember(entry: Entry, ref: str) -> Name:
            nonlocal wanted
            wanted = ref
            return entry.name

        catalog, selection = self._select(lambda selector: selector.project(repo), remember)
        return catalog.entries[selection.names[0]], wanted

    def package(self, repo: str) -> Entry:
        """The package that `repo` names, even where own code has that name too. A version of it may be downloaded."""
        catalog, selection = self._select(lambda selector: selector.among_packages().one(repo))
        return catalog.entries[selection.names[0]]

    def version(self, repository: Name, ref: str) -> Name:
        """Makes that version searchable, and returns its name."""
        return self._fetch(self.catalog().entries[repository], ref)

    def installs_of(self, package: Name) -> list[Package]:
        return self._library.other_versions.installs_of(package)

    def timeline(self, entry: Entry) -> "Timeline":
        """Use it within `history.api.as_usage_errors`."""
        from acdc_mcp.history.api import open_timeline

        if timeline := open_timeline(entry, self._library.versions, self):
            return timeline
        if entry.state is not State.READY and entry.name.kind is SourceKind.WORKSPACE:
            raise UsageError(notes=[entry.note])
        reason = "is on a Zoekt server, which has no history or other versions"
        if not entry.external:
            reason = "is an installed package, which has no history"
        raise UsageError(f"{entry.name} {reason}. Add its repository's URL to --git-repos-urls.")

    def catalog(self) -> Catalog:
        """What the request saw at its last look."""
        return self._catalog or self._look()

    def reports(self, repo: str) -> list[Report]:
        return list(reports_of(self.matching(repo), self.catalog().corpus))

    def refresh(self, repo: str) -> None:
        """Checks the selected remotes now."""
        names = {entry.name for entry in self.matching(repo)}
        asked = self._library.repositories.ask_for_check(names, lists_too=not repo)

        def pending() -> str:
            count = sum(each.is_check_pending for each in asked)
            return f"Checking {plural(count, 'repository')}" if count else ""

        if not self.wait(pending):
            count = plural(sum(each.is_check_pending for each in asked), "repository")
            self.budget.omit(f"Checking {count} is not finished, and goes on. Call list_repos again for the outcome.")

    def wait(self, pending: Callable[[], str], most_seconds: float = math.inf) -> bool:
        """Waits with progress until `pending` names nothing more to wait for. False if the call's patience ran out."""
        if not (message := pending()):
            return True
        reported, limit = -1, min(self.patience, self._waited + most_seconds)
        with self._while_waiting():
            while message and self._waited < limit and not self.budget.is_cancelled:
                started = time.monotonic()
                if self._on_progress and int(self._waited) > reported:
                    self._on_progress(reported := int(self._waited), message)
                time.sleep(min(_LONGEST_NAP, _SHORTEST_NAP + self._waited / 20))
                message = pending()
                self._waited += time.monotonic() - started
                self.budget.extend(time.monotonic() - started)
        return not message

    def _scope_of(
        self, catalog: Catalog, selection: Selection, extension: str, path: str, query: ExternalQuery | None
    ) -> Scope:
        index = self._library.external
        external = [name for name in selection.names if catalog.entries[name].external] if index else []
        if not (index and query and external):
            return catalog.scope(selection.names, extension, path, selection.joined)
        self._corpus, statistics = index.join(catalog.corpus, external, query, extension, path, self.budget)
        has_index = statistics.was_searched or len(selection.names) > len(external)
        self.has_unsearched |= not has_index
        self.incomplete.update(() if statistics.was_searched else external)
        scope = select(self._corpus, selection.names, extension, path, selection.joined)
        return replace(scope, external=statistics, has_index=has_index)

    def _look(self) -> Catalog:
        self._catalog = self._library.current(self.principal)
        return self._catalog

    def _fetch(self, entry: Entry, ref: str) -> Name:
        if (entry.name, ref) not in self._fetched:
            if entry.name.kind is SourceKind.PACKAGE:
                others = self._library.other_versions
                self._fetched[entry.name, ref] = others.get(entry.name, ref, self, is_command=self.patience == math.inf)
            else:
                from acdc_mcp.history.api import as_usage_errors

                with as_usage_errors(self.budget.omissions):
                    self._fetched[entry.name, ref] = self.timeline(entry).version(ref)
        if (name := self._fetched[entry.name, ref]) not in self._look().entries:
            raise UsageError(f"Too many versions are in use at once, so {name} was let go. Name fewer.")
        return name

    def _select(self, choose: Callable[[Selector], Selection], fetch: Fetch | None = None) -> tuple[Catalog, Selection]:
        """Chooses the sources, waits for those whose index is on its way, and notes those that it cannot search."""
        fetch = fetch or self._fetch
        selection = self._choose(choose, fetch)
        if self._wait_for(selection.names + (selection.joined if self._package_patience == math.inf else ())):
            selection = self._choose(choose, fetch)
        is_brief = 0 < self._package_patience < math.inf
        if is_brief and self._awaited(selection.joined):
            self._wait_briefly_for(selection.joined)
            selection = self._choose(choose, fetch)
        catalog = self.catalog()
        entries = [catalog.entries[name] for name in selection.names + selection.joined]
        self.has_unsearched |= any(entry.snapshot is None for entry in entries)
        self.incomplete.update(entry.name for entry in entries if entry.is_incomplete)
        if is_brief and (left := self._awaited(selection.joined)):
            self.has_left_packages = True
            self.budget.omit(
                f"Installed packages that are still being indexed were not searched: {some(left, 3)}. "
                "Each command indexes more of them, and `acdc-mcp sync` all."
            )
            entries = [entry for entry in entries if entry.name not in left]
        for note in (*notes_on_unready(entries), *selection.notes, *catalog.notes):
            self.budget.omit(note)
        snapshots = (catalog.entries[name].snapshot for name in selection.names if name.kind is SourceKind.WORKSPACE)
        self.budget.gap_finders += [snapshot.gaps for snapshot in snapshots if snapshot]
        return catalog, selection

    def _awaited(self, names: Sequence[Name]) -> list[Name]:
        entries = self.catalog().entries
        return [name for name in names if name in entries and entries[name].is_awaited]

    def _wait_for(self, wanted: Sequence[Name]) -> bool:
        """Whether it has waited. While others can answer, only one call waits for a source's first index."""
        entries, awaited = self.catalog().entries, self._awaited(wanted)
        has_nothing_else = not any(entries[name].snapshot for name in wanted)
        is_catching_up = any(entries[name].snapshot for name in awaited)
        is_first = not self._library.was_waited_for.issuperset(awaited)
        if not (awaited and (has_nothing_else or is_catching_up or is_first)):
            return False
        if len(wanted) <= _MOST_AWAITED < len(entries):
            self._library.repositories.ask_for_check(set(awaited))  # so that they jump a long queue
        self.wait(lambda: self._still_indexing(awaited))
        self._library.was_waited_for.update(awaited)
        return True

    def _wait_briefly_for(self, packages: Sequence[Name]) -> None:
        """Indexing ends with the command, so a large package might never be finished.

        Therefore a command waits until at least one is, unless it has already had to index the workspace.
        """
        count = len(self._awaited(packages))
        self.wait(lambda: self._still_indexing(packages), self._package_patience - self._waited)
        if not (self.has_left_packages or self._library.has_indexed_a_workspace):
            self.wait(lambda: self._still_indexing(packages) if len(self._awaited(packages)) == count else "")

    def _choose(self, choose: Callable[[Selector], Selection], fetch: Fetch) -> Selection:
        """A name that is unknown may be among those that are still being listed."""
        if self.catalog().pending and (self.patience == math.inf or not self.catalog().entries):
            self.wait(lambda: self._look().pending)
        catalog = self.catalog()
        if not catalog.entries:
            raise UsageError("" if catalog.notes else NO_REPOSITORIES, catalog.notes)
        try:
            selection = choose(Selector(catalog.entries, fetch))
        except UsageError as error:
            if catalog.pending and self.wait(lambda: self._look().pending):
                return self._choose(choose, fetch)
            raise UsageError(str(error), [*error.notes, *catalog.notes, *self._package_gaps()]) from None
        if catalog is not self.catalog() and not self.catalog().entries.keys() >= {*selection.names, *selection.joined}:
            return self._choose(choose, fetch)  # the list has changed during a fetch
        return selection

    def _expect_gaps(self, repo: str, extension: str = "") -> None:
        """Packages that were not read matter unless `repo` names what to search, or shuts all packages out."""
        items = {item.strip() for item in repo.split(",")} - {""}
        wanted = {item for item in items if not item.startswith("!")}
        if "!pkg:" not in items and (not wanted or any(re.fullmatch(r"pkg:\w*/?", item) for item in wanted)):
            self.budget.gaps += self._package_gaps(extension)

    def _package_gaps(self, extension: str = "") -> list[Note]:
        return gaps_for(packages_in(self.catalog().listings).gaps, extension_endings(extension), self.topic)

    def _still_indexing(self, names: Sequence[Name]) -> str:
        """The progress message, or nothing if there is no more reason to wait."""
        entries, pending = self._look().entries, self._awaited(names)
        has_some = any(entries[name].snapshot for name in names if name in entries)
        if not pending or (has_some and len(pending) > _MOST_AWAITED and self.patience < math.inf):
            return ""
        return f"Indexing {some(pending, 1)}"
