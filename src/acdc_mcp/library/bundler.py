"""Keeps the number of small segments that a search must visit low, by having them bundled in the background."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress

import anyio

from acdc_mcp.index.bundle import Bundle, revision_of
from acdc_mcp.index.corpus import Corpus
from acdc_mcp.index.folder import RULES, DamagedIndexError
from acdc_mcp.index.generation import open_generation
from acdc_mcp.index.segment import Segment
from acdc_mcp.logs import get_logger
from acdc_mcp.settings import Settings
from acdc_mcp.sources.scratch import discard
from acdc_mcp.sources.segments import Segments
from acdc_mcp.sync import usage
from acdc_mcp.sync.indexing import IndexRequest, update_index
from acdc_mcp.sync.locking.lock import build_lock
from acdc_mcp.workers.back_off import BackOff
from acdc_mcp.workers.background import Background
from acdc_mcp.workers.pool import WorkerPool

_SMALL_BYTES = 4 << 20
_MOST_LOOSE = 40
_MOST_LOOSE_WHILE_INDEXING = 500
_MOST_BUNDLES = 5
_LEAST_USED_SHARE = 0.25
_MOST_UNHELD = 4


class Bundler:
    def __init__(self, settings: Settings, background: Background) -> None:
        self._settings = settings
        self._background = background
        self._folder = settings.index_dir / ".bundles"
        self._chosen: Sequence[Bundle] = ()
        self._is_building = False
        self._back_off = BackOff(first=60, longest=600)
        self._has_news = True

    def is_outdated(self) -> bool:
        """Whether `choose` should be asked again, though the snapshots are the same."""
        return self._has_news or any(each.is_damaged() for bundle in self._chosen for each in bundle.segments)

    def choose(self, segments: Sequence[Segment]) -> Sequence[Bundle]:
        """The bundles to read these segments from."""
        wanted = {segment.name for segment in segments if _is_small(segment)}
        must_look = self.is_outdated() or not self._chosen
        self._has_news = False
        known = () if len(wanted) <= _MOST_LOOSE else self._on_disk() if must_look else self._chosen
        chosen = _covering(known, wanted)
        for folder in {each.folder for each in self._chosen} - {each.folder for each in chosen}:
            usage.let_go(self._settings, folder)
        for bundle in chosen:
            usage.hold(self._settings, bundle.folder)
        self._chosen = chosen
        return chosen

    def improve(self, corpus: Corpus, *, is_indexing: bool) -> None:
        """If many segments are in no bundle, starts to build one. If bundles are many too, it takes in the smaller."""
        most = _MOST_LOOSE_WHILE_INDEXING if is_indexing else _MOST_LOOSE
        is_busy = self._is_building or self._has_news or not self._back_off.is_over()
        if is_busy or len(corpus.loose) <= most:
            return
        kept = corpus.bundles if len(corpus.bundles) < _MOST_BUNDLES else corpus.bundles[:1]
        lasting = [each for each in corpus.snapshots.values() if not each.is_working_folder]
        every = {segment.name: segment for each in lasting for segment, _ in each.parts}
        covered = {name for bundle in kept for name in bundle.first_docs}
        members = [segment for name, segment in every.items() if _is_small(segment) and name not in covered]
        if len(members) > most:
            self._is_building = True
            self._background.start(self._build, members)

    async def _build(self, members: Sequence[Segment]) -> None:
        """Instances that want the same bundle name it alike, so the second finds it done."""
        source = Segments(revision_of(members), [member.location for member in members if member.location])
        folder = self._folder / hashlib.sha256(f"{RULES} {source.revision}".encode()).hexdigest()[:20]
        usage.hold(self._settings, folder)
        try:
            async with build_lock(folder), WorkerPool() as workers:
                request = IndexRequest(source, folder, self._settings.max_file_size)
                outcome = await update_index(workers, request)
            await anyio.to_thread.run_sync(self._remove_unused)
            self._back_off.reset()
            get_logger().info("bundled", segments=len(members), **outcome.counts)
        except Exception as error:  # a member was replaced meanwhile, or the disk is full: searches are only slower
            get_logger().info("not bundled", error=str(error))
            self._back_off.fail()
        usage.let_go(self._settings, folder)
        self._has_news, self._is_building = True, False

    def _on_disk(self) -> list[Bundle]:
        bundles = []
        for folder in sorted(self._folder.glob("[!.]*")):
            with suppress(DamagedIndexError, OSError):
                if generation := open_generation(folder):
                    bundles.append(Bundle(folder, generation))
        return bundles

    def _remove_unused(self) -> None:
        """A few that nobody holds are kept, for projects that are not open now."""
        held = usage.leased(self._settings)
        unheld = [folder for folder in self._folder.glob("[!.]*") if usage.key_of(folder) not in held]
        for folder in sorted(unheld, key=usage.last_use, reverse=True)[_MOST_UNHELD:]:
            discard(folder)


def _is_small(segment: Segment) -> bool:
    return segment.location is not None and segment.size < _SMALL_BYTES


def _covering(bundles: Sequence[Bundle], wanted: set[str]) -> list[Bundle]:
    """Those that hold most of what is wanted come first. One that holds little of it would cost more than it saves."""
    chosen, left = [], set(wanted)
    for bundle in sorted(bundles, key=lambda bundle: -len(wanted & bundle.first_docs.keys())):
        if len(left & bundle.first_docs.keys()) >= _LEAST_USED_SHARE * len(bundle.first_docs):
            chosen.append(bundle)
            left -= bundle.first_docs.keys()
    return chosen
