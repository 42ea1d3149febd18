"""Servers on loopback for the product to pull from: git over HTTP and ssh, and one that never answers."""

import asyncio
import base64
import os
import shlex
import socket
import subprocess
import threading
import time
import warnings
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class HttpRemote(ThreadingHTTPServer):
    """`git http-backend` for the repositories in a folder. Its attributes may be changed while it runs."""

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), _GitHandler)
        self.root = root
        self.login = None
        """The `user:password` that it demands, if any."""
        self.bytes_a_second = None
        self.redirect_to = None
        self.logins_seen = set()
        self.packs_sent = 0
        self.answers = threading.Event()
        """While it is clear, requests are kept waiting."""
        self.answers.set()
        self.keeps_waiting = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.answers.set()
        self.shutdown()
        self.server_close()

    def url(self, upstream, login=""):
        return f"http://{login}{'@' * bool(login)}127.0.0.1:{self.server_port}/{upstream.path.name}"


class _GitHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        login = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        self.server.logins_seen.add(login)
        if not self.server.answers.is_set():
            self.server.keeps_waiting.set()
            self.server.answers.wait()
        if self.server.login not in (None, login):
            self._send(b'Status: 401 Unauthorized\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
        elif self.server.redirect_to:
            self._send(f"Status: 302 Found\r\nLocation: {self.server.redirect_to}{self.path}\r\n\r\n".encode())
        else:
            self.server.packs_sent += b"command=fetch" in body and b"done" in body
            self._send(self._run_backend(body))

    do_POST = do_GET

    def _run_backend(self, body):
        path, _, query = self.path.partition("?")
        variables = {
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        return subprocess.run(
            ["git", "http-backend"], input=body, env=os.environ | variables, capture_output=True
        ).stdout

    def _send(self, cgi_output):
        head, _, body = cgi_output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        rate = self.server.bytes_a_second
        step = rate // 20 if rate else len(body) + 1
        with suppress(ConnectionError):
            self.send_response(int(headers.pop("Status", "200")[:3]))
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for start in range(0, len(body), step):
                time.sleep(0.05 * bool(start))
                self.wfile.write(body[start : start + step])

    def log_message(self, *arguments):
        pass


@contextmanager
def silent_remote():
    """The `host:port` of a socket that takes connections and says nothing."""
    with socket.create_server(("127.0.0.1", 0), backlog=128) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"


@contextmanager
def ssh_remote(folder):
    """The port of an ssh server that runs `git upload-pack`. Writes `key` and `known_hosts` for it into the folder."""
    with warnings.catch_warnings(action="ignore"):  # it names ciphers that its own dependency deprecates
        import asyncssh

    host_key, user_key = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(2))
    user_key.write_private_key(folder / "key")
    (folder / "key").chmod(0o600)

    async def listen():
        return await asyncssh.listen(
            "127.0.0.1",
            0,
            server_host_keys=[host_key],
            authorized_client_keys=asyncssh.import_authorized_keys(user_key.export_public_key().decode()),
            process_factory=_upload_pack,
            encoding=None,
        )

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(listen())
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{server.get_port()} {host_key.export_public_key().decode()}")
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield server.get_port()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        server.close()
        loop.close()


async def _upload_pack(session):
    pipe = subprocess.PIPE
    git = await asyncio.create_subprocess_exec(
        "git", "upload-pack", shlex.split(session.command)[-1], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
    )
    feeding = asyncio.create_task(_copy(session.stdin, git.stdin))
    feeding.add_done_callback(lambda task: git.stdin.close())
    await _copy(git.stdout, session.stdout)
    feeding.cancel()
    session.exit(await git.wait())


async def _copy(source, sink):
    while chunk := await source.read(1 << 16):
        sink.write(chunk)
