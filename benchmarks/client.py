"""The least of an MCP client, so that a timing shows the server and not the client."""

import json
import re
import subprocess
import sys
from pathlib import Path

import psutil

PRODUCT = [str(Path(sys.executable).with_name("acdc-mcp"))]


def cache_flags(folder, urls):
    return [
        f"--git-repos-cache-dir={folder}/clones",
        f"--git-repos-index-dir={folder}/indexes",
        f"--git-repos-urls={','.join(map(str, urls))}",
    ]


def hit_paths(reply):
    """(repository, path) for each hit."""
    return re.findall(r"^## (.+?): (.+)$", reply, re.MULTILINE)


class ToolFailedError(Exception):
    pass


class Client:
    def __init__(self, command, **popen):
        popen.setdefault("stderr", subprocess.DEVNULL)
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **popen)
        self._last_id = 0
        about = {"name": "benchmark", "version": "0"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=about)
        self._send({"method": "notifications/initialized"})
        self.request("tools/list")

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.communicate(timeout=30)

    def _send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method, **params):
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})
        for line in self.process.stdout:
            message = json.loads(line)
            if message.get("id") == self._last_id:
                return message["result"]
        raise EOFError("the server has gone")

    def call(self, tool, /, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)
        text = result["content"][0]["text"]
        if result.get("isError"):
            raise ToolFailedError(text)
        return text

    def pages(self, tool, /, **arguments):
        offset = 0
        while offset is not None:
            yield (reply := self.call(tool, offset=offset, **arguments))
            offset = int(match[1]) if (match := re.search(r"More: offset=(\d+)", reply.partition("\n")[0])) else None

    def private_bytes(self):
        """Resident memory that no file backs. Mapped index pages are the system's cache, and shared. Linux only."""
        memory = psutil.Process(self.process.pid).memory_info()
        return memory.rss - memory.shared
