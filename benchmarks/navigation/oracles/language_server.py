"""The least of a client for a language server."""

import json
import subprocess
from pathlib import Path
from urllib.request import url2pathname


class LanguageServer:
    def __init__(self, command, checkout, settings):
        self.checkout = checkout
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self._last_id = 0
        root = checkout.as_uri()
        folders = [{"uri": root, "name": checkout.name}]
        # A client that asks for diagnostics itself is sent none, which spares checking each file that is opened.
        able = {"textDocument": {"diagnostic": {"dynamicRegistration": True}}}
        self._request("initialize", processId=None, rootUri=root, workspaceFolders=folders, capabilities=able)
        self._send({"method": "initialized", "params": {}})
        self._send({"method": "workspace/didChangeConfiguration", "params": {"settings": settings}})

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._process.kill()

    def open(self, path):
        """Open all files before asking, since each makes the server forget what it has worked out."""
        file = self.checkout / path
        opened = {"uri": file.as_uri(), "languageId": "", "version": 1, "text": file.read_text("utf-8", "replace")}
        self._send({"method": "textDocument/didOpen", "params": {"textDocument": opened}})

    def definitions(self, path, line, column):
        """(file, line) for each. Lines count from 1, and the column is in UTF-16 units."""
        answers = self._request(
            "textDocument/definition",
            textDocument={"uri": (self.checkout / path).as_uri()},
            position={"line": line - 1, "character": column},
        )
        return [
            (Path(url2pathname(each["uri"].removeprefix("file://"))), each["range"]["start"]["line"] + 1)
            for each in answers
        ]

    def _send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def _request(self, method, **params):
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})
        while True:
            headers = dict(line.decode().split(": ") for line in iter(self._process.stdout.readline, b"\r\n"))
            message = json.loads(self._process.stdout.read(int(headers["Content-Length"])))
            if "method" not in message:
                return message.get("result") or []
            if "id" in message:
                self._send({"id": message["id"], "result": None})
