"""Brings an index to a source's revision, by having workers run the `index_steps`.

What one step hands to the next passes through here as packed bytes, so this process imports neither numpy nor Whoosh.
"""

from dataclasses import dataclass
from pathlib import Path

import anyio

from acdc_mcp.sources.git.connection import Progress
from acdc_mcp.sources.source import Source
from acdc_mcp.sync.pool import WorkerPool

_STEPS = "acdc_mcp.sync.index_steps"


@dataclass(frozen=True)
class IndexRequest:
    source: Source
    index_dir: Path
    max_file_size: int
    verify: bool = False
    """Whether to check every byte of the existing index."""
    folds: bool = True
    """Whether small or mostly dead segments are written again. An index that shares its segments says no."""


@dataclass(frozen=True)
class Batch:
    text_bytes: int
    packed: bytes


@dataclass(frozen=True)
class Plan:
    batches: list[Batch]
    draft: bytes | None
    """The next generation without its new segments, or None if the index is current."""
    files_removed: int = 0


@dataclass(frozen=True)
class Outcome:
    files_indexed: int = 0
    files_removed: int = 0
    is_published: bool = False

    def __add__(self, other: "Outcome") -> "Outcome":
        indexed, removed = self.files_indexed + other.files_indexed, self.files_removed + other.files_removed
        return Outcome(indexed, removed, self.is_published or other.is_published)

    @property
    def counts(self) -> dict[str, int]:
        return {"files_indexed": self.files_indexed, "files_removed": self.files_removed}


async def update_index(workers: WorkerPool, request: IndexRequest, progress: Progress) -> Outcome:
    plan: Plan = await workers.call(f"{_STEPS}:plan", request, workers.size)
    if plan.draft is None:
        return Outcome()
    try:
        built, files = await _build(workers, request, plan, progress)
        await workers.call(f"{_STEPS}:publish", request, plan.draft, built)
    except Exception:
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
            for _ in range(workers.size):
                builders.start_soon(build)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [built[number] for number in sorted(built)], files
