"""Any version of an installed package can be named. The real package managers get it from a registry on loopback."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import Cache, eventually
from support.library import new_call, running_library
from support.maven import dependencies, set_up_maven
from support.programs import need
from support.registry import Registry, pom_of

from acdc_mcp.errors import UsageError
from acdc_mcp.library.package_versions import upgrade_of
from acdc_mcp.settings import load_settings

TOOLCHAINS = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
VERSIONS = ("1.0.0", "2.0.0", "2.1.0", "3.0.0", "4.0.0", "5.0.0", "6.0.0")
SETTINGS = (".config", ".npmrc", ".yarnrc", ".cargo/config.toml")


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def wheel(name, version="1.0.0"):
    site = ".venv/lib/python3.11/site-packages"
    info = f"{site}/{name}-{version}.dist-info"
    return {
        ".venv/pyvenv.cfg": "",
        f"{info}/METADATA": f"Name: {name}\nVersion: {version}\nRequires-Dist: old{version}\n",
        f"{info}/RECORD": f"{name}/cash.py,,\n",
        f"{site}/{name}/cash.py": f"def open_drawer():\n    return 'marker {version}'\n",
    }


def node_module(name, folder=""):
    manifest = json.dumps({"name": name, "version": "1.0.0"})
    return {f"node_modules/{folder or name}/package.json": manifest}


def publish(registry, marker):
    """Each package leaves the marker if any of its code is run."""
    leave_marker = f"open({str(marker)!r}, 'w')"
    scripts = dict.fromkeys(["preinstall", "install", "postinstall", "prepare", "prepack"], f"touch {marker}")
    for version in VERSIONS:
        code = {"till/cash.py": f"def open_drawer(key):\n    return 'marker {version}'\n"}
        registry.add_wheel("till", version, code | {"till.pth": f"import os; {leave_marker}"}, ["coins>=2"])
        for name in ("left", "@acme/ui"):
            registry.add_npm(name, version, {"index.js": f"// marker {version}\n"}, {"right": "^2"}, scripts=scripts)
        build = f'fn main() {{ std::fs::write("{marker}", "").unwrap() }}'
        registry.add_crate("crusty", version, {"src/lib.rs": f"// marker {version}\n", "build.rs": build})
        registry.add_module("example.com/Acme/gopher", f"v1.{version[:3]}", {"a.go": f"// marker 1.{version[:3]}\n"})
        sources = {"org/acme/Bean.java": f"// marker {version}\n"}
        registry.add_jar(f"org.acme:bean:{version}", sources, dependencies("org.acme:pod:2"))
    registry.add_sdist("till", "0.9.0", {"setup.py": leave_marker})
    registry.add_wheel("till", "0.8.0", {"till/cash.py": "# marker 0.8.0\n"}, tag="cp38-cp38-manylinux2014_x86_64")


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """One project with a package of each kind, and a server that has only the variables which a host passes on."""
    folder = tmp_path_factory.mktemp("downloads")
    app, home, marker = folder / "app", folder / "home", folder / "marker"
    with Registry() as registry, Registry() as outside, Cache(folder / "cache") as cache:
        publish(registry, marker)
        source = f"sparse+{registry.url}/cargo/"
        write(app, wheel("till") | wheel("forked") | node_module("left") | node_module("@acme/ui"))
        write(app, node_module("@types/left") | node_module("cloned") | node_module("user/repo", "shorthand"))
        site = app / ".venv/lib/python3.11/site-packages"
        write(
            site, {"forked-1.0.0.dist-info/direct_url.json": '{"url": "https://x.invalid/f.whl", "archive_info": {}}'}
        )
        write(
            app,
            {
                ".gitignore": ".venv/\nnode_modules/\n",
                ".venv/bin/pip3": f"#!/bin/sh\ntouch {marker}\n",
                "package.json": json.dumps({"dependencies": {"cloned": "github:acme/cloned"}}),
                "go.mod": "module app\ngo 1.21\nrequire example.com/Acme/gopher v1.1.0\n",
                "Cargo.toml": '[package]\nname = "app"\n',
                "Cargo.lock": f'[[package]]\nname = "crusty"\nversion = "1.0.0"\nsource = "{source}"\n',
                "pom.xml": pom_of("org.acme:app:1", dependencies("org.acme:bean:1.0.0")),
            },
        )
        (app / ".venv/bin/pip3").chmod(0o755)
        write(home, {"go/pkg/mod/example.com/!acme/gopher@v1.1.0/a.go": "package a\n"})
        write(home / ".cargo/registry/src/any/crusty-1.0.0", {".cargo-ok": "", "src/lib.rs": "\n"})
        (jars := home / ".m2/repository/org/acme/bean/1.0.0").mkdir(parents=True)
        for name in ("bean-1.0.0.pom", "bean-1.0.0-sources.jar"):
            (jars / name).write_bytes(registry.pages[f"/maven/org/acme/bean/1.0.0/{name}"])
        # Whatever would go to a public registry goes to `outside`, as to a proxy.
        variables = dict.fromkeys(("https_proxy", "HTTPS_PROXY", "npm_config_https_proxy"), outside.url)
        variables |= {"HOME": str(home), "RUSTUP_HOME": TOOLCHAINS, "MAVEN_OPTS": "-XX:TieredStopAtLevel=1"}
        variables["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        with pytest.MonkeyPatch.context() as patch:
            for name in [each for each in os.environ if each.upper().startswith(("PIP_", "NPM_", "CARGO_", "GO"))]:
                patch.delenv(name)
            for name, value in variables.items():
                patch.setenv(name, value)
            server = cache.serve(workspace=app, env={"PATH": f"{app}/.venv/bin{os.pathsep}{os.environ['PATH']}"})
            eventually(lambda: "pkg:maven" in server.call("list_repos", repo="pkg:").text)
            yield SimpleNamespace(**locals())


@pytest.fixture
def w(world):
    """The world, in which the user has no settings yet. No test may change the project or run a package's code."""
    before = contents(world.app)
    world.registry.asked.clear()
    world.outside.asked.clear()
    world.outside.is_answering.set()
    yield world
    for file in contents(world.app).keys() - before.keys():
        assert file.name in ("uv.lock", "poetry.lock", "package-lock.json", "yarn.lock", ".npmrc"), file
        file.unlink()
    for name in SETTINGS:
        shutil.rmtree(path) if (path := world.home / name).is_dir() else path.unlink(missing_ok=True)
    assert contents(world.app) == before
    assert not world.marker.exists()


def use(w, manager, url=None):
    """Names the registry in the user's own settings."""
    need(manager)
    url = url or w.registry.url
    if manager == "mvn":
        return set_up_maven(w.home, w.registry)
    path, text = {
        "pip": (".config/pip/pip.conf", f"[global]\nindex-url = {url}/simple/\n"),
        "uv": (".config/uv/uv.toml", f'[[index]]\nurl = "{url}/simple/"\ndefault = true\n'),
        "npm": (".npmrc", f"registry={url}/\n"),
        "go": (".config/go/env", f"GOPROXY={url}/go\n"),
        "cargo": (".cargo/config.toml", f'[registries.acme]\nindex = "sparse+{url}/cargo/"\n'),
    }[manager]
    return write(w.home, {path: text})


def search(w, repo):
    """Asks again while a download goes on."""
    while "goes on" in (reply := w.server.search("marker", repo=repo, mode="literal")).text:
        pass
    return reply


@pytest.mark.parametrize(
    ("manager", "repo", "hit", "unknown", "near"),
    [
        ("pip", "Till@2.0", ("pkg:pypi/till@2.0.0", "till/cash.py"), "2.0.5", "2.0.0, 2.1.0"),
        ("uv", "till@3.0.0", ("pkg:pypi/till@3.0.0", "till/cash.py"), "2.0.5", "2.0.0, 2.1.0"),
        ("npm", "left@2.0.0", ("pkg:npm/left@2.0.0", "index.js"), "2", "2.0.0, 2.1.0"),
        ("go", "gopher@1.2.0", ("pkg:golang/example.com/Acme/gopher@v1.2.0", "a.go"), "v1.2.7", "v1.2.1, v1.3.0"),
        ("cargo", "crusty@2.0.0", ("pkg:cargo/crusty@2.0.0", "src/lib.rs"), "2.0.5", "2.0.0, 2.1.0"),
        (
            "mvn",
            "org.acme:bean@2.0.0",
            ("pkg:maven/org.acme/bean@2.0.0", "org/acme/Bean.java"),
            "2.0.5",
            "2.0.0, 2.1.0",
        ),
    ],
)
def test_a_version_comes_from_the_users_registry(w, manager, repo, hit, unknown, near):
    use(w, manager)
    reply = search(w, repo)
    assert [each for each in reply.hits if each != (hit[0], "build.rs") and each[1] != "package.json"][:1] == [hit], (
        reply.text
    )
    assert f"marker {hit[0].rpartition('@')[2].lstrip('v')}" in reply.text
    assert not [path for path in w.registry.asked if re.search("coins|right|pod", path)]
    w.registry.asked.clear()
    assert "as released" in w.server.call("read_file", repo=repo, path=hit[1]).text
    assert hit[0] not in w.server.search("marker", mode="literal").text
    assert w.registry.asked == []
    reply = search(w, f"{repo.rpartition('@')[0]}@{unknown}")
    assert reply.is_error and near in reply.text.partition("The nearest are")[2], reply.text
    assert w.outside.asked == []


def test_every_tool_takes_the_version(w):
    use(w, "uv")
    assert "open_drawer(key)" in w.server.call("compare_versions", repo="till@2.1.0").text
    assert w.server.call("find_symbol", name="open_drawer", repo="till@2.1.0").hits == [
        ("pkg:pypi/till@2.1.0", "till/cash.py")
    ]
    assert "cash.py" in w.server.call("list_files", repo="till@2.1.0", path="till").text
    assert "2.1.0" in w.server.call("list_repos", repo="till", versions=True).text


def test_only_a_wheel_is_taken_for_whatever_python(w):
    use(w, "uv")
    assert "has no wheel" in search(w, "till@0.9.0").text
    assert search(w, "till@0.8.0").hits == [("pkg:pypi/till@0.8.0", "till/cash.py")]


@pytest.mark.parametrize("repo", ["till@4.0.0", "gopher@v1.4.0"])
def test_a_server_that_knows_no_registry_gives_the_command(w, repo):
    need("go")
    command = re.search("Run `(.+?)`", search(w, repo).text)[1]
    assert w.registry.asked == w.outside.asked == []
    url = w.registry.url
    shell = {"UV_DEFAULT_INDEX": f"{url}/simple/", "GOPROXY": f"{url}/go"}
    shell["ACDC_MCP_STANDARD_LIBRARIES"] = "false"
    result = subprocess.run(shlex.split(command), env=os.environ | shell, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert not search(w, repo).is_error


def test_a_registry_that_the_checkout_names_must_be_known_to_the_user(w):
    tarball = f"{w.outside.url}/left/-/left-1.0.0.tgz"
    for repo, file, text in [
        ("till", "uv.lock", f'[[package]]\nname = "till"\nsource = {{ registry = "{w.outside.url}/simple" }}\n'),
        ("left", "package-lock.json", json.dumps({"packages": {"node_modules/left": {"resolved": tarball}}})),
        ("@acme/ui", ".npmrc", f"@acme:registry={w.outside.url}\n//127.0.0.1/:_authToken=${{HOME}}\n"),
        ("crusty", "Cargo.lock", (w.app / "Cargo.lock").read_text()),
    ]:
        use(w, "uv" if repo == "till" else "npm")
        write(w.app, {file: text})
        assert f"{file} names the registry at " in search(w, f"{repo}@5.0.0").text
    assert w.registry.asked == w.outside.asked == []


def test_a_locked_registry_is_the_only_one_asked(w):
    need("pip")
    write(w.home, {".config/pip/pip.conf": f"[global]\nextra-index-url = {w.registry.url}/simple/\n"})
    write(w.app, {"uv.lock": f'[[package]]\nname = "till"\nsource = {{ registry = "{w.registry.url}/simple" }}\n'})
    assert ("pkg:pypi/till@6.0.0", "till/cash.py") in search(w, "till@6.0.0").hits
    assert "has no wheel" in search(w, "till@0.9.0").text
    assert w.outside.asked == []


def test_a_registry_that_only_yarn_knows_is_not_taken_for_the_public_one(w):
    need("npm")
    write(w.home, {".yarnrc": f'registry "{w.registry.url}"\n'})
    write(w.app, {"yarn.lock": f'left@^1:\n  version "1.0.0"\n  resolved "{w.registry.url}/left/-/left-1.0.0.tgz"\n'})
    assert ("pkg:npm/left@3.0.0", "index.js") in search(w, "left@3.0.0").hits
    assert w.outside.asked == []


def test_a_lock_that_records_the_public_registry_needs_no_setting(w):
    public = subprocess.check_output([need("npm"), "config", "get", "registry"], cwd=w.home, text=True).strip()
    write(w.app, {"yarn.lock": f'left@^1:\n  version "1.0.0"\n  resolved "{public}left/-/left-1.0.0.tgz#0"\n'})
    assert search(w, "left@6.0.0").is_error
    assert set(w.outside.asked) == {f"{public.split('/')[2]}:443"}


@pytest.mark.parametrize(
    ("repo", "reason"),
    [
        ("forked@2.0.0", "installed from git, a path or an archive"),
        ("cloned@2.0.0", "installed from git, a path or an archive"),
        ("user/repo@2.0.0", "installed from git, a path or an archive"),
        ("right@2.0.0", "No repository's name holds"),
        *((f"left@{each}", "is not a whole version") for each in ("latest", "--help", "^2", "file:..", "2.0.0-a.tgz")),
        ("gopher@master", "is not a whole version"),
        ("bean@LATEST", "is not a whole version"),
    ],
)
def test_nothing_is_asked_but_a_version_of_a_registrys_package(w, repo, reason):
    use(w, "npm")
    assert reason in search(w, repo).text
    assert w.registry.asked == w.outside.asked == []


def library_of(w, folder, **flags):
    return running_library(load_settings({"workspace": str(folder), **flags}, Cache(folder.parent / "c").variables()))


def refusal(library, wanted, patience=float("inf")):
    with pytest.raises(UsageError) as error:
        upgrade_of(new_call(library, patience), wanted)
    return str(error.value)


def test_a_slow_download_goes_on_and_trouble_is_named(w, tmp_path, monkeypatch):
    write(app := tmp_path / "app", wheel("till") | {".gitignore": ".venv/"})
    use(w, "uv", w.outside.url)
    w.outside.is_answering.clear()
    with library_of(w, app, timeout="1s") as library:
        assert "is installed already" in refusal(library, "till@1.0.0")
        assert "goes on" in refusal(library, "till@2.0.0", patience=0.1)
        assert "the registry sent uv nothing for 1s" in refusal(library, "till@2.0.0")
    with library_of(w, app) as library:
        with Registry() as closed:
            use(w, "uv", closed.url.replace("//", "//me:hunter2-secret@"))
        message = refusal(library, "till@2.0.0")
        assert "could not reach the registry" in message and "hunter2" not in message
        monkeypatch.setenv("PATH", str(tmp_path))
        assert "neither pip nor uv is on PATH" in refusal(library, "till@2.0.0")


@pytest.mark.parametrize("flags", [{"package_downloads": "false"}, {"http": "127.0.0.1:0"}])
def test_downloads_can_be_off(w, flags, tmp_path):
    write(app := tmp_path / "app", wheel("till") | {".gitignore": ".venv/"})
    use(w, "uv")
    with library_of(w, app, **flags) as library:
        assert f"--{next(iter(flags)).replace('_', '-')}" in refusal(library, "till@2.0.0")
    assert w.registry.asked == []


def test_an_upgrade_has_both_sides_before_and_after_it_is_made(w, tmp_path):
    def sides(wanted):
        with library_of(w, app) as library:
            upgrade = upgrade_of(request := new_call(library, float("inf")), wanted)
            both = upgrade.old, upgrade.new
            assert all(request.catalog().entries[each.name].snapshot for each in both)
            return [(each.name.version, each.requirements) for each in both], upgrade.is_made

    write(app := tmp_path / "till", wheel("till") | {".gitignore": ".venv/"})
    use(w, "uv")
    assert sides("till@2.0.0") == ([("1.0.0", ["old1.0.0"]), ("2.0.0", ["coins>=2"])], False)
    shutil.rmtree(app / ".venv")
    write(app, wheel("till", "3.0.0"))
    assert sides("till@3.0.0") == ([("1.0.0", ["old1.0.0"]), ("3.0.0", ["old3.0.0"])], True)
