"""Brings an index to a commit, from the leader's side. It only passes sealed parcels between `jobs`."""

from dataclasses import dataclass
from pathlib import Path

import anyio

from acdc_mcp.sync.upstream import Progress
from acdc_mcp.sync.workers import Workers


@dataclass(frozen=True)
class Order:
    clone_dir: Path
    index_dir: Path
    commit: str
    max_file_size: int
    verify: bool
    """Whether to check every byte of the existing index."""
    workers: int


@dataclass(frozen=True)
class Batch:
    text_bytes: int
    parcel: bytes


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

    def __add__(self, other: "Outcome") -> "Outcome":
        return Outcome(self.files_indexed + other.files_indexed, self.files_removed + other.files_removed)


async def update_index(workers: Workers, order: Order, progress: Progress) -> Outcome:
    plan: Plan = await workers.call("plan", order)
    if plan.draft is None:
        return Outcome()
    try:
        built, files = await _build(workers, order, plan, progress)
        await workers.call("publish", order, plan.draft, built)
    except Exception:
        await workers.call("discard", order)
        raise
    return Outcome(files, plan.files_removed)


async def _build(workers: Workers, order: Order, plan: Plan, progress: Progress) -> tuple[list[bytes], int]:
    """Each batch's records, and how many files they took from git."""
    total = sum(batch.text_bytes for batch in plan.batches)
    waiting = iter(enumerate(plan.batches))
    built: dict[int, bytes] = {}
    done = files = 0

    async def build() -> None:
        # Each loop queues for one worker at a time, so a small repository does not wait for all of a large one.
        nonlocal done, files
        for number, batch in waiting:
            built[number], count = await workers.call("build", order, batch.parcel)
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
