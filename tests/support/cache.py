"""One pair of cache folders, and the installed command running on them."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from acdc_mcp.settings import OPTIONS
from acdc_mcp.sources.git.urls import parse_remote
from acdc_mcp.sync.locking.lock import try_lock
from support.server import Server
from support.upstream import Upstream
from support.waiting import PATIENCE

COMMAND = str(Path(sys.executable).with_name("acdc-mcp"))
_FLAGS = {option.field: option.flag for option in OPTIONS}


def _url(source):
    return source.url if isinstance(source, Upstream) else str(source)


class Cache:
    """A source is an `Upstream` or a URL. Settings go by their names in `Settings`, as in `max_file_size="1KB"`.

    `env` adds variables, and `prefix` is a command to run the product under.
    """

    def __init__(self, folder):
        self.folder = Path(folder)
        self.clones = self.folder / "git-repositories"
        self.indexes = self.folder / "indexes"
        self.lock = self.clones / "sync.lock"
        self._servers = []
        self.folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        with ExitStack() as closing:
            for server in self._servers:
                closing.callback(server.close)

    def clone_of(self, source):
        return self.clones / parse_remote(_url(source)).folder

    def index_of(self, source):
        return self.indexes / parse_remote(_url(source)).folder

    @contextmanager
    def locked(self):
        """Holds the sync lock, so that every server is a searcher."""
        with try_lock(self.clones) as is_held:
            assert is_held
            yield

    def variables(self, *sources):
        """The folders and URLs as variables, which any flag overrides."""
        return {
            "ACDC_MCP_GIT_REPOS_CACHE_DIR": str(self.clones),
            "ACDC_MCP_GIT_REPOS_INDEX_DIR": str(self.indexes),
            "ACDC_MCP_GIT_REPOS_URLS": ",".join(map(_url, sources)),
            "ACDC_MCP_STANDARD_LIBRARIES": "false",
        }

    def serve(self, *sources, env=None, prefix=(), popen=None, **settings):
        server = Server(
            [*prefix, COMMAND, *_flags(settings)],
            self.folder / f"server-{len(self._servers)}.log",
            env={**os.environ, **self.variables(*sources), **(env or {})},
            **(popen or {}),
        )
        self._servers.append(server)
        return server

    def cli(self, *arguments, urls=(), env=None, prefix=(), **settings):
        """A finished process with text `stdout` and `stderr`. An `Upstream` among the arguments joins `urls`."""
        sources = [*urls, *(each for each in arguments if isinstance(each, Upstream))]
        words = [str(each) for each in arguments if not isinstance(each, Upstream)]
        return subprocess.run(
            [*prefix, COMMAND, *_flags(settings), *words],
            env={**os.environ, **self.variables(*sources), **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=2 * PATIENCE,
        )

    def sync(self, *sources, **options):
        """Runs a sync that must succeed, and returns its `synced` log records by repository."""
        result = self.cli("sync", urls=sources, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        records = map(json.loads, result.stderr.splitlines())
        return {record["repo"]: record for record in records if record["event"] == "synced"}


def _flags(settings):
    return [f"{_FLAGS[name]}={value}" for name, value in settings.items()]
