"""Long histories leave an index as good as a new one, and a cache no larger than it must be.

These run the product's own objects in this process, with real git and workers, since they sync hundreds of times.
"""

import random
import shutil
from pathlib import Path

import anyio
import pytest
from support import Cache
from support.library import ask, new_call, open_library
from support.text import noise

from acdc_mcp.settings import load_settings
from acdc_mcp.sync.leader import Leader
from acdc_mcp.sync.locking.lease import Lease
from acdc_mcp.sync.prune import disk_use
from acdc_mcp.sync.repository_list import RepositoryList
from acdc_mcp.workers.pool import WorkerPool

pytestmark = pytest.mark.anyio
WORDS = ["alpha", "beta", "gamma", "getUserID", "rotate_token", "größe", "用户"]
PATHS = ["a.py", "A.py", "b.py", "c", "c/d.py", "c/e/f.py", "sp ace.md", "new\nline.py", "\udcff.py", "*.py", "g.go"]
CALLS = [
    ("list_files", {"path": "**"}),
    ("search_code", {"query": "alpha beta user token", "limit": 100}),
    ("search_code", {"query": "gamma", "mode": "literal", "limit": 100}),
    ("search_code", {"query": "^def .*a", "mode": "regex", "limit": 100}),
    ("find_symbol", {"name": "rotate_token", "limit": 100}),
]


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def workers():
    async with WorkerPool() as workers:
        yield workers


class Instance:
    def __init__(self, cache, upstream, workers):
        variables = cache.variables(upstream) | {"ACDC_MCP_MAX_REPLY_SIZE": "1MB"}
        settings = load_settings({"max_file_size": "256KB"}, variables)
        (self._repository,) = RepositoryList.configured(settings).current
        self._settings, self._workers = settings, workers
        self._library = open_library(settings)

    async def sync(self):
        lease = Lease(self._settings.cache_dir)
        assert lease.try_take()
        try:
            await Leader(self._settings, lease, self._workers, lambda *progress: None).run([self._repository])
        finally:
            lease.release()
        assert not self._repository.status().error

    def replies(self):
        (report,) = new_call(self._library).reports("")
        texts = [ask(self._library, tool, **given) for tool, given in CALLS]
        return [report.commit, report.branch, report.files_indexed, report.files_skipped, *texts]


class History:
    def __init__(self, upstream, seed):
        self.random = random.Random(seed)
        self._upstream = upstream
        # Large enough to rest in a segment that small updates do not rewrite, so that deletions are exercised.
        upstream.commit({"ballast.txt": noise(200_000), **{name: self._text() for name in PATHS if name != "c"}})

    def change(self):
        changes = [self._write] * 3 + [self._delete, self._rename, self._chmod, self._amend, self._rewind, self._switch]
        self.random.choice(changes)()

    def _text(self):
        lines = (self.random.choice(["def {}():", "    {} = {}", "# {} {}"]) for _ in range(self.random.randrange(30)))
        return "\n".join(line.format(*self.random.choices(WORDS, k=2)) for line in lines)

    def _free_path(self):
        name = self.random.choice(PATHS)
        if name.startswith("c/") and not (self._upstream.path / "c").is_dir():
            (self._upstream.path / "c").unlink(missing_ok=True)
        return name

    def _file(self):
        files = [self._upstream.path / name for name in PATHS]
        return self.random.choice([each for each in files if each.is_file() and not each.is_symlink()] or [None])

    def _write(self, *options):
        content = self.random.choice([self._text()] * 6 + [b"alpha\0", "alpha\n" * 50_000, Path("nowhere"), ""])
        self._upstream.commit({self._free_path(): content}, *options)

    def _delete(self):
        self._upstream.commit({self._free_path(): None})

    def _rename(self):
        if file := self._file():
            content = file.read_bytes()
            file.unlink()
            self._upstream.commit({self._free_path(): content})

    def _chmod(self):
        if file := self._file():
            file.chmod(file.stat().st_mode ^ 0o111)
            self._upstream.commit()

    def _amend(self):
        self._write("--amend")

    def _rewind(self):
        self._upstream.git("reset", "--hard", self.random.choice(self._upstream.git("rev-list", "-3", "HEAD").split()))

    def _switch(self):
        self._upstream.git("switch", "--force-create", f"branch{self.random.randrange(3)}")
        self._rewind()


@pytest.mark.parametrize("seed", range(2))
async def test_after_each_sync_the_index_answers_as_a_new_one(upstream, cache, workers, tmp_path, seed):
    history, instance = History(upstream, seed), Instance(cache, upstream, workers)
    for _ in range(15):
        for _ in range(history.random.randrange(1, 4)):
            history.change()
        if history.random.random() < 0.2:  # a restart, at any point of a sync
            with anyio.move_on_after(history.random.uniform(0, 0.15)):
                await instance.sync()
            instance = Instance(cache, upstream, workers)
        await instance.sync()
        fresh = Instance(Cache(tmp_path / "fresh"), upstream, workers)
        await fresh.sync()
        assert instance.replies() == fresh.replies()
        assert instance.replies()[0] == upstream.git("rev-parse", "HEAD")
        shutil.rmtree(tmp_path / "fresh")


async def test_disk_use_stays_bounded(upstream, cache, workers):
    instance = Instance(cache, upstream, workers)
    upstream.commit({f"{number}.txt": noise(40_000, number) for number in range(5)})
    await instance.sync()
    clone, index = cache.clone_of(upstream), cache.index_of(upstream)
    first = disk_use(clone), disk_use(index)
    for remains in (clone / ".git/objects/pack/tmp_pack_x", index / "v1_0123.flat", index / "_v1_2.toc.123.45"):
        remains.write_bytes(bytes(2_000_000))
    for number in range(5, 30):
        upstream.commit({f"{number % 5}.txt": noise(40_000, number)})
        await instance.sync()
        assert disk_use(clone) < 1.6 * first[0] + (64 << 10)
        assert disk_use(index) < 1.6 * first[1]
