"""Forges on loopback: a real Gitea, and a stand-in that answers as the docs of GitHub, GitLab and Bitbucket say."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import httpx2

from support.programs import need
from support.waiting import PATIENCE, eventually


class StandIn(ThreadingHTTPServer):
    """It lists `repositories`, two to a page. Each is {path: a set of `private`, `fork` and `archived`}."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.repositories = {}
        self.users = {"ada"}
        self.authorization = None
        """The one header that it accepts."""
        self.link_host = self.host
        self.requests = []
        """(path with query, Authorization) of each."""
        self.intercept = lambda page: None
        """May return (status, headers, body) to send in place of that page."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def add(self, *paths, marks=""):
        self.repositories |= {path: set(marks.split()) for path in paths}

    def answer(self, target, authorization):
        self.requests.append((target, authorization))
        url = urlsplit(target)
        query = dict(parse_qsl(url.query))
        page = int(query.get("page", 1))
        if reply := self.intercept(page):
            return reply
        if authorization not in (None, self.authorization):
            return 401, {}, {"message": "Bad credentials"}
        match [unquote(part) for part in url.path.split("/")[1:]]:
            case ["api", "v3", "orgs", owner, "repos"] if owner not in self.users:
                items = self._items(_github, owner, authorization)
            case ["api", "v3", "users", owner, "repos"] if owner in self.users:
                items = self._items(_github, owner, None)
            case ["api", "v3", "user", "repos"] if authorization:
                items = [item for user in sorted(self.users) for item in self._items(_github, user, authorization)]
            case ["api", "v4", kind, owner, "projects"] if (kind == "users") == (owner in self.users):
                items = self._items(_gitlab, owner, authorization, query.get("include_subgroups") == "true")
            case ["2.0", "repositories", owner]:
                items = self._items(_bitbucket, owner, authorization)
            case _:
                return 404, {}, {"message": "Not Found"}
        shown = items[2 * page - 2 : 2 * page]
        link = items[2 * page :] and f"http://{self.link_host}{url.path}?{urlencode(query | {'page': page + 1})}"
        if url.path.startswith("/2.0"):
            return 200, {}, {"pagelen": 2, "values": shown} | ({"next": link} if link else {})
        return 200, {"Link": f'<{link}>; rel="next", <{link}9>; rel="last"'} if link else {}, shown

    def _items(self, spell, owner, authorization, with_subgroups=False):
        return [
            spell(path, marks)
            for path, marks in sorted(self.repositories.items())
            if path.lower().startswith(f"{owner.lower()}/")
            and (with_subgroups or "/" not in path[len(owner) + 1 :])
            and (authorization or "private" not in marks)
        ]


def _github(path, marks):
    facts = {"fork": "fork" in marks, "archived": "archived" in marks, "clone_url": "file:///elsewhere"}
    return {"full_name": path, "size": 3, "pushed_at": "2024-01-01T00:00:00Z", **facts}


def _gitlab(path, marks):
    fork = {"forked_from_project": {"id": 1}} if "fork" in marks else {}
    facts = {"archived": "archived" in marks, "last_activity_at": "2024-01-01T00:00:00.000Z"}
    return {"path_with_namespace": path, **facts, **fork}


def _bitbucket(path, marks):
    parent = {"full_name": "other/x"} if "fork" in marks else None
    return {"full_name": path, "size": 3072, "updated_on": "2024-01-01T00:00:00.000000+00:00", "parent": parent}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = self.server.answer(self.path, self.headers.get("Authorization"))
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


_GITEA_SETTINGS = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
DISABLE_GIT_HOOKS = true
[api]
MAX_RESPONSE_ITEMS = 3
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


class Gitea:
    """It gives three repositories to a page, whatever is asked for, so that a few make several pages."""

    def __init__(self, port, token):
        self.host = f"127.0.0.1:{port}"
        self.token = token

    def call(self, method, route, **body):
        headers = {"Authorization": f"token {self.token}"}
        url = f"http://{self.host}/api/v1{route}"
        response = httpx2.request(method, url, json=body or None, headers=headers, timeout=PATIENCE, trust_env=False)
        assert response.is_success, response.text
        return response

    def create(self, owner, name, **options):
        """Its README holds `needle` and its name."""
        facts = {"private": True, "auto_init": True, "readme": "Default", "description": f"needle {name}"}
        self.call("POST", f"/orgs/{owner}/repos", name=name, **(facts | options))


@contextmanager
def running_gitea():
    program = need("gitea")
    with tempfile.TemporaryDirectory(prefix="gitea-") as name, socket.create_server(("127.0.0.1", 0)) as free:
        folder, port = Path(name), free.getsockname()[1]
        free.close()
        (folder / "app.ini").write_text(_GITEA_SETTINGS.format(port=port))
        options = {"cwd": folder, "env": {"HOME": name, "PATH": os.environ["PATH"], "USER": "gitea"}}
        if os.name == "posix" and os.getuid() == 0:  # it refuses to run as root, whose folders others cannot enter
            program = shutil.copy(program, folder)
            options |= {"user": 65534, "group": 65534, "extra_groups": []}
            for path in (folder, folder / "app.ini"):
                os.chown(path, 65534, 65534)
        command = [program, "--work-path", name, "--config", str(folder / "app.ini")]

        def run(*words):
            result = subprocess.run([*command, *words], capture_output=True, text=True, **options)
            assert result.returncode == 0, result.stdout + result.stderr
            return result.stdout

        run("migrate")
        account = ("--username=ada", "--email=ada@example.invalid", "--random-password", "--must-change-password=false")
        token = run("admin", "user", "create", "--admin", "--access-token", *account).split()
        process = subprocess.Popen([*command, "web"], stdout=subprocess.DEVNULL, **options)
        try:
            eventually(lambda: _is_listening(port))
            yield Gitea(port, next(word for word in token if len(word) == 40))
        finally:
            process.kill()
            process.wait()


def _is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
