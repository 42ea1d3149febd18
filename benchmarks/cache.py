"""One cache of the product, synced and served as a user would."""

import json
import re
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.client import PRODUCT, Client, cache_flags


class Cache:
    def __init__(self, folder, paths):
        self.folder = folder
        self.flags = cache_flags(folder, paths)

    def sync(self, *prefix):
        """Seconds of indexing, seconds in all, and the peak memory of any worker."""
        started, peak = time.perf_counter(), 0
        with (
            tempfile.TemporaryFile() as log,
            psutil.Popen([*prefix, *PRODUCT, "sync", *self.flags], stdout=log, stderr=log) as run,
        ):
            while run.poll() is None:
                time.sleep(0.1)
                with suppress(psutil.Error, OSError, TypeError):
                    for child in run.children():
                        if "acdc_mcp.workers.main" in child.cmdline():
                            status = Path(f"/proc/{child.pid}/status").read_text()
                            peak = max(peak, int(re.search(r"VmHWM:\s*(\d+)", status)[1]) << 10)
            log.seek(0)
            records = [json.loads(line) for line in log if line.startswith(b"{")]
        assert run.returncode == 0, records
        indexing = sum(each["duration_ms"] for each in records if each["event"] == "index updated") / 1000
        return indexing, time.perf_counter() - started, peak

    def bytes_on_disk(self):
        """A file that is linked twice counts once."""
        files = (file.stat() for file in self.folder.rglob("*") if file.is_file())
        return sum({each.st_ino: each.st_size for each in files}.values())

    def index_bytes(self):
        return sum(file.stat().st_size for file in self.folder.glob("indexes/*/*"))

    def serve(self, *prefix):
        return Client([*prefix, *PRODUCT, *self.flags, "--git-repos-auto-update=false"])

    def wait_for_sync(self):
        time.sleep(2)
        while (self.folder / "clones/sync.lock").exists():
            time.sleep(0.2)
