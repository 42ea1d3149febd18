"""`acdc-mcp doctor`: tries what a server needs, and gives the cure for each thing that fails."""

import logging
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import anyio
import click
from rich.filesize import decimal

from acdc_mcp.errors import UsageError
from acdc_mcp.library.catalog import Catalog
from acdc_mcp.names import SourceKind
from acdc_mcp.notes import ZoektLoading
from acdc_mcp.packages.listing import packages_in
from acdc_mcp.printable import plural, printable, some
from acdc_mcp.redaction import redact
from acdc_mcp.settings import NO_REPOSITORIES, Settings
from acdc_mcp.sources.entries import State
from acdc_mcp.sources.failures import EmptyRemoteError, PausedLeaderError, SyncError, as_sync_error
from acdc_mcp.sources.git.connection import Connection
from acdc_mcp.sources.git.program import find_git
from acdc_mcp.sync.locking.claims import paused_leader
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.repository_list import RepositoryList, cached_repositories
from acdc_mcp.terminal import output, session
from acdc_mcp.terminal.hook.problems import log_file, problems_within

OK, WARNING, ERROR = "ok", "warning", "error"
_COLOURS = {OK: "green", WARNING: "yellow", ERROR: "red"}
_LOW_SPACE = 500_000_000
_MOST_DISCOVERED = 3
"""Of the repositories that `*` entries found, this many are asked, and those whose last sync failed."""
_REMOTES_AT_ONCE = 8
_HOOK_PROBLEM_SECONDS = 7 * 24 * 3600
_MOST_HOOK_PROBLEMS = 10


class Diagnosis(NamedTuple):
    level: str
    text: str
    cure: str = ""


def doctor(load_settings: Callable[[], Settings]) -> int:
    logging.disable()
    has_error = False
    for level, text, cure in _diagnoses(load_settings):
        label = click.style(f"{level:8}", fg=_COLOURS[level])
        output.echo(label + printable(redact(text)) + (f"\n{'':8}{printable(redact(cure))}" if cure else ""))
        has_error |= level == ERROR
    return int(has_error)


def _diagnoses(load_settings: Callable[[], Settings]) -> Iterator[Diagnosis]:
    yield _git()
    try:
        settings = load_settings()
    except UsageError as error:
        yield Diagnosis(ERROR, str(error))
        return
    yield from map(_folder, (settings.cache_dir, settings.index_dir))
    yield from _hook_problems(settings)
    if process := paused_leader(settings.index_dir):
        paused = PausedLeaderError.of(process)
        yield Diagnosis(ERROR, paused.reason, paused.cure)
    if not settings.names_a_source:
        yield Diagnosis(WARNING if cached_repositories(settings) else ERROR, NO_REPOSITORIES)
    if settings.urls:
        yield from _repositories(settings)
    if settings.workspace or settings.zoekt_urls:
        with session.open_library(settings, RepositoryList(())) as library:
            catalog = session.settled(library, with_packages=False).catalog()
        yield from _sources(catalog)
        yield from _toolchains(catalog)


def _git() -> Diagnosis:
    try:
        git = find_git()
    except SyncError as error:
        return Diagnosis(ERROR, error.reason, error.cure)
    if not git.version:
        return Diagnosis(ERROR, f"{git.path} does not say its version", "Run it in a terminal, to see why.")
    return Diagnosis(OK, f"git {git.version} at {git.path}")


def _folder(folder: Path) -> Diagnosis:
    """One that is yet to be made is judged by the nearest folder above it."""
    try:
        existing = next(each for each in (folder, *folder.parents) if each.exists())
        with tempfile.TemporaryFile(dir=existing, buffering=0) as probe:
            probe.write(bytes(4096))
        free = shutil.disk_usage(existing).free
    except OSError as error:
        cure = as_sync_error(error).cure or "Choose other folders with --git-repos-cache-dir and --git-repos-index-dir."
        return Diagnosis(ERROR, f"{folder} cannot be written: {error.strerror}", cure)
    if free < _LOW_SPACE:
        return Diagnosis(WARNING, f"{folder} has only {decimal(free)} free", "`acdc-mcp prune` deletes what is unused.")
    return Diagnosis(OK, f"{folder} can be written, with {decimal(free)} free")


def _hook_problems(settings: Settings) -> Iterator[Diagnosis]:
    problems = list(problems_within(settings.index_dir, _HOOK_PROBLEM_SECONDS).items())[:_MOST_HOOK_PROBLEMS]
    cure = f"The hook let the agent stop. Its log is {log_file(settings.index_dir)}, which may be deleted."
    for number, (problem, when) in enumerate(problems, 1):
        yield Diagnosis(WARNING, f"At {when}, {problem}", cure if number == len(problems) else "")


def _repositories(settings: Settings) -> Iterator[Diagnosis]:
    listed = RepositoryList.configured(settings)
    with output.spinner("Asking the remotes"):
        anyio.run(listed.refresh)
        discovered = [each for each in listed.current if each.remote.is_discovered and not each.status().error]
        unasked = set(discovered[_MOST_DISCOVERED:])
        found = anyio.run(_ask_all, [each for each in listed.current if each not in unasked], settings.timeout)
    yield from (Diagnosis(ERROR, note) for note in listed.notes)
    yield from (Diagnosis(WARNING, remark) for remark in listed.remarks)
    yield from found
    if unasked:
        yield Diagnosis(OK, f"Also listed, and not asked: {plural(len(unasked), 'repository')}")


async def _ask_all(repositories: Sequence[Repository], timeout: float) -> list[Diagnosis]:
    found: dict[Repository, Diagnosis] = {}
    limiter = anyio.CapacityLimiter(_REMOTES_AT_ONCE)

    async def ask(repository: Repository, folder: Path) -> None:
        async with limiter:
            found[repository] = await _ask(repository, folder, timeout)

    with tempfile.TemporaryDirectory() as folder:
        async with anyio.create_task_group() as tasks:
            for repository in repositories:
                tasks.start_soon(ask, repository, Path(folder))
    return [found[repository] for repository in repositories]


async def _ask(repository: Repository, folder: Path, timeout: float) -> Diagnosis:
    name, status = repository.name, repository.status()
    if repository.remote.problem:
        return Diagnosis(ERROR, f"{name}: {repository.remote.problem}")
    try:
        tip = await Connection(repository.remote, folder, timeout, lambda *progress: None).tip()
    except SyncError as error:
        return Diagnosis(
            WARNING if isinstance(error, EmptyRemoteError) else ERROR, f"{name}: {error.reason}", error.cure
        )
    if status.error:
        cure = f"{status.cure} If it fails only under a host, `acdc-mcp host-settings` passes your variables on."
        return Diagnosis(WARNING, f"{name} answers now, but its last sync failed: {status.error}", cure.strip())
    return Diagnosis(OK, f"{name} answers, with {tip.branch} at {tip.commit[:12]}")


def _sources(catalog: Catalog) -> Iterator[Diagnosis]:
    for name, entry in catalog.entries.items():
        if entry.state is State.FAILED or (entry.state is State.STALE and not entry.is_awaited):
            yield Diagnosis(WARNING if name.kind is SourceKind.PACKAGE else ERROR, f"{name}: {entry.error}", entry.cure)
        elif name.kind is SourceKind.WORKSPACE:
            yield Diagnosis(OK, f"{name} is indexed")
            if entry.snapshot:
                yield from (Diagnosis(WARNING, gap) for gap in entry.snapshot.gaps())
    if external := sum(bool(entry.external) and entry.state is State.READY for entry in catalog.entries.values()):
        yield Diagnosis(OK, f"Zoekt serves {plural(external, 'repository')}")
    for listing in catalog.listings:
        for note in listing.notes:
            is_fatal = listing.is_public and not isinstance(note, ZoektLoading)
            yield Diagnosis(ERROR if is_fatal else WARNING, note)


def _toolchains(catalog: Catalog) -> Iterator[Diagnosis]:
    packages = [name for name in catalog.entries if name.kind is SourceKind.PACKAGE]
    counts = Counter(name.base.removeprefix("pkg:").partition("/")[0] for name in packages)
    if counts.pop("std", 0):
        yield Diagnosis(OK, f"Toolchains: {some([name for name in packages if name.base.startswith('pkg:std/')], 10)}")
    yield from (
        Diagnosis(OK, f"{ecosystem}: {plural(count, 'installed package')}") for ecosystem, count in counts.items()
    )
    yield from (Diagnosis(WARNING, gap.sentence()) for gap in packages_in(catalog.listings).gaps)
