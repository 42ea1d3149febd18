"""The tools that the product is measured beside. Each searches without regard to case, as the product does."""

import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager

from whoosh import analysis, fields, index

MAX_FILE_SIZE = 512 << 10


def as_regex(mode, query):
    return query if mode == "regex" else re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", query)


def _lines(*command, **options):
    return os.fsdecode(
        subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, **options).stdout
    ).splitlines()


class Ripgrep:
    name, programs = "rg", ["rg"]

    def __init__(self, checkout, work):
        self.checkout = checkout

    def files(self, regex):
        everything = ["--no-ignore", "--hidden", "--glob=!.git", f"--max-filesize={MAX_FILE_SIZE}"]
        return set(_lines("rg", "-il", *everything, "-e", regex, cwd=self.checkout))


class Codesearch:
    name, programs = "csearch", ["cindex", "csearch"]

    def __init__(self, checkout, work):
        self.checkout = checkout
        self.env = {**os.environ, "CSEARCHINDEX": str(work / "csearchindex")}

    def has_index(self):
        return os.path.exists(self.env["CSEARCHINDEX"])

    def index(self):
        subprocess.run(["cindex", "-reset", self.checkout], env=self.env, check=True, capture_output=True)

    def files(self, regex):
        return {os.path.relpath(path, self.checkout) for path in _lines("csearch", "-i", "-l", regex, env=self.env)}


class Zoekt:
    name, programs = "Zoekt", ["zoekt-git-index", "zoekt-webserver"]

    def __init__(self, checkout, work):
        self.checkout, self.folder = checkout, work / "zoekt"

    def has_index(self):
        return any(self.folder.glob("*.zoekt"))

    def index(self):
        """Without Ctags, which is its quickest."""
        options = ["-disable_ctags", "-submodules=false", "-incremental=false", f"-file_limit={MAX_FILE_SIZE}"]
        subprocess.run(
            ["zoekt-git-index", "-index", self.folder, *options, self.checkout], check=True, capture_output=True
        )

    @contextmanager
    def serving(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = ["zoekt-webserver", "-index", self.folder, "-rpc", "-listen", f"127.0.0.1:{port}"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
            try:
                for _ in range(60):
                    time.sleep(2)  # it answers before its shards are loaded
                    self.url = f"http://127.0.0.1:{port}"
                    self.connection = http.client.HTTPConnection("127.0.0.1", port)
                    if not self.page("e")["Crashes"]:
                        break
                yield
            finally:
                server.terminate()

    def _search(self, query, **options):
        self.connection.request("POST", "/api/search", json.dumps({"Q": query, "Opts": options}))
        return json.load(self.connection.getresponse())["Result"]

    def page(self, regex):
        """Ten files with context. It may stop early, while the product counts every matching file."""
        return self._search(f"case:no content:{json.dumps(regex)}", MaxDocDisplayCount=10, NumContextLines=1)

    def files(self, regex):
        result = self._search(f"type:filename case:no content:{json.dumps(regex)}", ShardMaxMatchCount=10**9)
        return {file["FileName"] for file in result["Files"] or ()}


class PlainWhoosh:
    """Whoosh with its default codec, at its quickest: words only, no positions, and no merging of segments."""

    def __init__(self, checkout, work):
        self.checkout, self.work = checkout, work

    def index(self, paths, processes):
        text = fields.TEXT(analysis.SimpleAnalyzer(), phrase=False, stored=True)
        folder = tempfile.mkdtemp(dir=self.work)
        writer = index.create_in(folder, fields.Schema(path=fields.STORED, text=text)).writer(
            limitmb=256, **({"procs": processes, "multisegment": True} if processes > 1 else {})
        )
        for path in paths:
            if b"\0" not in (data := (self.checkout / path).read_bytes()):
                writer.add_document(path=path, text=data.decode(errors="replace"))
        writer.commit()


def installed(checkout, work):
    kinds = (Ripgrep, Codesearch, Zoekt)
    return {kind.name: kind(checkout, work) for kind in kinds if all(map(shutil.which, kind.programs))}
