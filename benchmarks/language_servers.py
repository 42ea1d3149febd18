"""The least of a client for the language servers that the navigation benchmark takes as its truth."""

import json
import subprocess
from pathlib import Path
from urllib.request import url2pathname

SERVERS = {
    "python": (["pyright-langserver", "--stdio"], ".py"),
    "go": (["gopls"], ".go"),
    "typescript": (["typescript-language-server", "--stdio"], ".ts"),
}


class LanguageServer:
    def __init__(self, language, checkout):
        self.language, self.checkout = language, checkout
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(SERVERS[language][0], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self._last_id = 0
        root = checkout.as_uri()
        self.request(
            "initialize",
            processId=None,
            rootUri=root,
            workspaceFolders=[{"uri": root, "name": checkout.name}],
            capabilities={"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}},
            initializationOptions={
                "disableAutomaticTypingAcquisition": True,
                "tsserver": {"useSyntaxServer": "never"},
            },
        )
        self._send({"method": "initialized", "params": {}})

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._process.kill()

    def _send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def request(self, method, **params):
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})
        while True:
            headers = dict(line.decode().split(": ") for line in iter(self._process.stdout.readline, b"\r\n"))
            message = json.loads(self._process.stdout.read(int(headers["Content-Length"])))
            if "method" not in message:
                return message.get("result") or []
            if "id" in message:
                self._send({"id": message["id"], "result": None})

    def symbols(self, path):
        """Opens the file, and gives each of its symbols with the names of those around it."""
        document = {"uri": (self.checkout / path).as_uri()}
        text = (self.checkout / path).read_text("utf-8", "replace")
        opened = {**document, "languageId": self.language, "version": 1, "text": text}
        self._send({"method": "textDocument/didOpen", "params": {"textDocument": opened}})

        def flattened(symbols, around):
            for symbol in symbols:
                yield symbol, around
                yield from flattened(symbol.get("children") or (), (*around, symbol))

        return list(flattened(self.request("textDocument/documentSymbol", textDocument=document), ()))

    def places(self, question, path, position):
        """(path, line, end column) for each answer inside the checkout. Lines count from 1."""
        answers = self.request(
            f"textDocument/{question}",
            textDocument={"uri": (self.checkout / path).as_uri()},
            position=position,
            context={"includeDeclaration": False},
        )
        files = ((Path(url2pathname(each["uri"].removeprefix("file://"))), each["range"]) for each in answers)
        return {
            (file.relative_to(self.checkout).as_posix(), span["start"]["line"] + 1, span["end"]["character"])
            for file, span in files
            if file.is_relative_to(self.checkout)
        }
