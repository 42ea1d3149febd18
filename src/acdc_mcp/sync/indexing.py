"""Brings an index to a source's revision, by having workers run the `index_steps`.

What one step hands to the next passes through here as packed bytes, so this process imports neither numpy nor Whoosh.
"""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from pathlib import Path

import anyio

from acdc_mcp.records import Record
from acdc_mcp.sources.failures import StalledError
from acdc_mcp.sources.git.connection import Progress
from acdc_mcp.sources.source import Source
from acdc_mcp.workers.pool import WorkerPool

_STEPS = "acdc_mcp.sync.index_steps"
_LONG_BUILD_BYTES = 2 << 20


class IndexRequest(Record):
    source: Source
    index_dir: Path
    max_file_size: int
    verify: bool = False
    """Whether to check every byte of the existing index."""
    folds: bool = True
    """Whether small or mostly dead segments are written again. An index that shares its segments says no."""
    generation: int | None = None
    """If given, the update fails as overtaken unless this is still the newest generation. 0 stands for no index."""
    only_from: str | None = None
    """If given, a sound index is left alone unless it is at this revision or at the source's."""


class Batch(Record):
    text_bytes: int
    packed: bytes


class Plan(Record):
    batches: list[Batch]
    draft: bytes | None
    """The next generation without its new segments, or None if the index stays as it is."""
    files_removed: int = 0
    is_left_alone: bool = False


class Outcome(Record):
    files_indexed: int = 0
    files_removed: int = 0
    is_published: bool = False
    is_current: bool = True
    """False if `only_from` left the index at another revision."""

    def __add__(self, other: "Outcome") -> "Outcome":
        indexed, removed = self.files_indexed + other.files_indexed, self.files_removed + other.files_removed
        return Outcome(indexed, removed, self.is_published or other.is_published)

    @property
    def counts(self) -> dict[str, int]:
        return {"files_indexed": self.files_indexed, "files_removed": self.files_removed}


async def update_index(
    workers: WorkerPool,
    request: IndexRequest,
    progress: Progress = lambda stage, done, total: None,
    while_building: Callable[[], AbstractAsyncContextManager[None]] = nullcontext,
) -> Outcome:
    """A long build runs within `while_building`, which may lend the lock: no reader sees a build."""
    plan: Plan = await workers.call(f"{_STEPS}:plan", request, workers.size)
    if plan.draft is None:
        return Outcome(is_current=not plan.is_left_alone)
    try:
        is_long = sum(batch.text_bytes for batch in plan.batches) > _LONG_BUILD_BYTES
        async with while_building() if is_long else nullcontext():
            built, files = await _build(workers, request, plan, progress)
        await workers.call(f"{_STEPS}:publish", request, plan.draft, built)
    except StalledError:  # the next worker may hang as well
        raise
    except Exception:
        with suppress(Exception):  # the first failure is the one to report
            await workers.call(f"{_STEPS}:discard", request)
        raise
    return Outcome(files, plan.files_removed, is_published=True)


async def _build(workers: WorkerPool, request: IndexRequest, plan: Plan, progress: Progress) -> tuple[list[bytes], int]:
    """Each batch's records, and how many files they took from the source."""
    total = sum(batch.text_bytes for batch in plan.batches)
    waiting = iter(enumerate(plan.batches))
    built: dict[int, bytes] = {}
    done = files = 0

    async def build() -> None:
        # Each loop queues for one worker at a time, so a small repository does not wait for all of a large one.
        nonlocal done, files
        for number, batch in waiting:
            built[number], count = await workers.call(f"{_STEPS}:build", request, batch.packed)
            done, files = done + batch.text_bytes, files + count
            progress("indexing", done, total)

    progress("indexing", 0, total)
    try:
        async with anyio.create_task_group() as builders:
            for _ in range(min(workers.size, len(plan.batches))):
                builders.start_soon(build)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [built[number] for number in sorted(built)], files
