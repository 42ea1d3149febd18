"""A package registry on loopback, from which the real package managers install."""

import base64
import hashlib
import io
import json
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


class Registry(ThreadingHTTPServer):
    """Each `add_` method publishes one version, given its files as {path: text}."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages = {"/cargo/config.json": json.dumps({"dl": f"{self.url}/crates"}).encode()}
        self.asked = []
        """The path of each request, or the host where it is used as a proxy."""
        self.logins = set()
        """The Authorization headers that it has seen."""
        self.wants_login = False
        self.is_answering = threading.Event()
        self.is_answering.set()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *exception):
        self.is_answering.set()
        self.shutdown()
        self.server_close()

    def add_wheel(self, name, version, files, requires=(), tag="py3-none-any"):
        info, file = f"{name}-{version}.dist-info", f"{name}-{version}-{tag}.whl"
        files = files | {
            f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
            + "".join(f"Requires-Dist: {each}\n" for each in requires),
            f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        }
        files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
        self.pages[f"/{file}"] = wheel = _zip(files)
        link = f'<a href="/{file}#sha256={hashlib.sha256(wheel).hexdigest()}">{file}</a>'
        self._append(f"/simple/{name.lower().replace('_', '-')}/", link)

    def add_sdist(self, name, version, files):
        self.pages[path := f"/{name}-{version}.tar.gz"] = _tar(f"{name}-{version}", files)
        self._append(f"/simple/{name}/", f'<a href="{path}">{path[1:]}</a>')

    def add_npm(self, name, version, files, dependencies=None, **more):
        manifest = {"name": name, "version": version, "dependencies": dependencies or {}} | more
        path = f"/{name}/-/{name.rpartition('/')[2]}-{version}.tgz"
        self.pages[path] = archive = _tar("package", files | {"package.json": json.dumps(manifest)})
        integrity = f"sha512-{base64.b64encode(hashlib.sha512(archive).digest()).decode()}"
        about = json.loads(self.pages.get(f"/{name}", b'{"versions": {}, "time": {}}'))
        about["versions"][version] = manifest | {"dist": {"tarball": self.url + path, "integrity": integrity}}
        about["time"][version] = "2020-01-01T00:00:00.000Z"
        self.pages[f"/{name}"] = json.dumps(about | {"name": name, "dist-tags": {"latest": version}}).encode()

    def add_crate(self, name, version, files):
        manifest = f'[package]\nname = "{name}"\nversion = "{version}"\n'
        crate = _tar(f"{name}-{version}", files | {"Cargo.toml": manifest})
        self.pages[f"/crates/{name}/{version}/download"] = crate
        row = {"name": name, "vers": version, "deps": [], "features": {}, "cksum": hashlib.sha256(crate).hexdigest()}
        self._append(f"/cargo/{name[:2]}/{name[2:4]}/{name}", json.dumps(row))

    def add_module(self, path, version, files):
        place = "/go/" + "".join(f"!{letter.lower()}" if letter.isupper() else letter for letter in path) + "/@v"
        files = files | {"go.mod": f"module {path}\n\ngo 1.21\n"}
        self.pages[f"{place}/{version}.info"] = json.dumps({"Version": version}).encode()
        self.pages[f"{place}/{version}.mod"] = files["go.mod"].encode()
        self.pages[f"{place}/{version}.zip"] = _zip({f"{path}@{version}/{name}": files[name] for name in files})
        self._append(f"{place}/list", version)

    def add_jar(self, artifact, files, pom=""):
        """Takes `group:name:version`, the files of its sources jar or None, and what its POM holds beside its name."""
        group, name, version = artifact.split(":")
        folder = f"/maven/{group.replace('.', '/')}/{name}"
        stem = f"{folder}/{version}/{name}-{version}"
        self.pages[f"{stem}.pom"] = pom_of(artifact, pom).encode()
        self.pages[f"{stem}.jar"] = _zip({"Some.class": ""})
        if files is not None:
            self.pages[f"{stem}-sources.jar"] = _zip(files)
        every = [path.split("/")[-2] for path in self.pages if path.startswith(f"{folder}/") and path.endswith(".pom")]
        listed = "".join(f"<version>{each}</version>" for each in every)
        about = f"<metadata><versioning><latest>{version}</latest><versions>{listed}</versions></versioning></metadata>"
        self.pages[f"{folder}/maven-metadata.xml"] = about.encode()

    def _append(self, path, line):
        self.pages[path] = self.pages.get(path, b"") + f"{line}\n".encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(unquote(self.path))
        self.server.is_answering.wait()
        if login := self.headers.get("Authorization"):
            self.server.logins.add(login)
        elif self.server.wants_login:
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="registry"')
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        page = self.server.pages.get(unquote(self.path))
        self.send_response(404 if page is None else 200)
        self.send_header("Content-Type", "text/html" if self.path.startswith("/simple/") else "application/json")
        self.send_header("Content-Length", str(len(page or b"")))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(page or b"")

    def do_HEAD(self):
        self.do_GET()

    def do_CONNECT(self):
        self.do_GET()

    def log_message(self, *arguments):
        pass


def pom_of(artifact, rest=""):
    name = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>".format(*artifact.split(":"))
    return f"<project><modelVersion>4.0.0</modelVersion>{name}{rest}</project>"


def _zip(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return buffer.getvalue()


def _tar(folder, files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for path, text in files.items():
            member = tarfile.TarInfo(f"{folder}/{path}")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()
