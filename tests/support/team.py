"""A server over HTTP, and Zoekt web servers, on loopback."""

import json
import os
import re
import socket
import subprocess
from contextlib import contextmanager, suppress

import httpx2

from support.cache import COMMAND
from support.programs import need
from support.server import Reply
from support.waiting import PATIENCE, eventually


class TeamServer:
    def __init__(self, cache, *sources, flags=()):
        self.tokens, self._cache, self._log = cache.folder / "tokens", cache, cache.folder / "http.log"
        self.everything = self.new_token("all")
        command = [COMMAND, "--http=127.0.0.1:0", f"--http-tokens={self.tokens}", *flags]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(command, env=os.environ | cache.variables(*sources), stderr=log)
        self.url = f"http://127.0.0.1:{eventually(lambda: self.logs('listening'))[0]['port']}"
        self._http = httpx2.Client(base_url=self.url, timeout=PATIENCE)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()

    def new_token(self, name, repos="*"):
        result = self._cache.cli("token", name, f"--repos={repos}", http_tokens=self.tokens)
        assert result.returncode == 0, result.stderr
        return result.stdout.removesuffix("\n")

    def logs(self, event):
        records = map(json.loads, self._log.read_text().split("\n")[:-1])
        return [record for record in records if record["event"] == event]

    def post(self, token, tool="list_repos", headers=None, /, **arguments):
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        usual = {"Accept": "application/json, text/event-stream"} | (
            {"Authorization": f"Bearer {token}"} if token else {}
        )
        return self._http.post("/mcp", json=body, headers=usual | (headers or {}))

    def call(self, token, tool, /, **arguments):
        response = self.post(token, tool, None, **arguments).raise_for_status()
        result = json.loads(re.findall(r"^data: (.+)", response.text, re.MULTILINE)[-1])["result"]
        return Reply(result["content"][0]["text"], result.get("isError", False))


@contextmanager
def zoekt_server(folder, *upstreams):
    """Its URL and process. A repository is named `fleet/<its folder's name>`, unless it has a `zoekt_name`."""
    for upstream in upstreams:
        upstream.git("config", "zoekt.name", getattr(upstream, "zoekt_name", f"fleet/{upstream.path.name}"))
        options = ["-index", folder, "-disable_ctags", "-submodules=false", "-file_limit=100000"]
        options += ["-branches", getattr(upstream, "zoekt_branches", "HEAD")]
        subprocess.run([need("zoekt-git-index"), *options, upstream.path], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    command = [need("zoekt-webserver"), "-index", folder, "-rpc", "-listen", address]

    def is_loaded():
        with suppress(httpx2.HTTPError):
            listing = httpx2.post(f"http://{address}/api/list", json={"Q": ""}).json()["List"]
            return not listing["Crashes"] and len(listing["Repos"] or ()) == len(list(folder.glob("*.zoekt")))

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(is_loaded)
            yield f"http://{address}", process
        finally:
            process.kill()
