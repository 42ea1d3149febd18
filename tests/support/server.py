"""A running server, spoken to in raw JSON-RPC so that a test sees every byte that it writes."""

import itertools
import json
import queue
import re
import subprocess
import threading
from contextlib import suppress
from dataclasses import dataclass

from support.waiting import PATIENCE


@dataclass(frozen=True)
class Reply:
    text: str
    is_error: bool

    @property
    def hits(self):
        """(repository, path) from each hit's header."""
        return re.findall(r"^## (.+?): (.+)$", self.text, re.MULTILINE)

    @property
    def paths(self):
        return [path for _, path in self.hits]


class Server:
    """`send` and `receive` let requests overlap. Use a server from one thread at a time."""

    def __init__(self, command, log_file, **popen):
        self.notifications = []
        self._log_file = log_file
        self._ids = itertools.count(1)
        self._lines = queue.SimpleQueue()
        self._responses = {}
        with log_file.open("wb") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            self.process = subprocess.Popen(command, **(pipes | popen))
        threading.Thread(target=self._read, daemon=True).start()
        about = {"name": "test", "version": "0"}
        # The answer is awaited by the first request, so that several servers can start side by side.
        self._greeting = self.send("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=about)
        self._introduction = None

    @property
    def introduction(self):
        """The result of `initialize`."""
        if self._introduction is None:
            self._introduction = self.receive(self._greeting)
            self._write({"method": "notifications/initialized"})
        return self._introduction

    @property
    def stderr(self):
        return self._log_file.read_text()

    def logs(self, event=None):
        """The records on stderr so far, or those of one event. A line that is not JSON fails the test."""
        records = [json.loads(line) for line in self.stderr.split("\n")[:-1]]
        return [record for record in records if event in (None, record["event"])]

    def search(self, query, **arguments):
        return self.call("search_code", query=query, **arguments)

    def call(self, tool, /, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)
        (block,) = result["content"]
        return Reply(block["text"], result.get("isError", False))

    def request(self, method, /, **params):
        return self.receive(self.send(method, **params))

    def send(self, method, /, **params):
        """Returns the id to `receive`."""
        assert method == "initialize" or self.introduction
        number = next(self._ids)
        self._write({"id": number, "method": method, "params": params})
        return number

    def receive(self, number):
        while number not in self._responses:
            line = self._lines.get(timeout=PATIENCE)
            assert line, f"the server has gone:\n{self.stderr}"
            message = json.loads(line)
            if "id" in message:
                self._responses[message["id"]] = message
            else:
                self.notifications.append(message)
        response = self._responses.pop(number)
        assert "result" in response, response
        return response["result"]

    def close(self):
        """Leaves as a client does, and returns the exit status."""
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def _write(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(b"")
