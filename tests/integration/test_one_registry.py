"""A download asks exactly one registry. Each real package manager is run beside two that record what they hear."""

import base64
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.maven import dependencies, set_up_maven
from support.programs import need
from support.registry import Registry, pom_of

from acdc_mcp.packages.download import Download
from acdc_mcp.packages.installed import Package
from acdc_mcp.packages.projects import discover, manifests_among
from acdc_mcp.packages.survey import package_name
from acdc_mcp.sources.failures import SyncError

TOOLCHAINS = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
PACKAGES = {
    "pip": ("pypi", "till", "1.0.0"),
    "uv": ("pypi", "till", "1.0.0"),
    "npm": ("npm", "@acme/till", "1.0.0"),
    "go": ("golang", "till.test/till", "v1.0.0"),
    "cargo": ("cargo", "till", "1.0.0"),
    "mvn": ("maven", "acme/till", "1.0.0"),
}


@pytest.fixture(scope="module")
def registries():
    """Whatever would go to any other host goes to `outside`, as to a proxy."""
    with Registry() as ours, Registry() as mirror, Registry() as outside:
        for each in (ours, mirror):
            each.add_wheel("till", "1.1.0", {"till/cash.py": ""})
            each.add_npm("@acme/till", "1.1.0", {})
            each.add_module("till.test/till", "v1.1.0", {})
            each.add_crate("till", "1.1.0", {"src/lib.rs": ""})
            each.add_jar("acme:till:1.1.0", {"Till.java": ""})
        yield {"ours": ours, "mirror": mirror, "outside": outside}


@pytest.fixture
def machine(registries, home, tmp_path, monkeypatch):
    for name in [each for each in os.environ if each.upper().startswith(("PIP_", "UV_", "NPM_", "CARGO_", "GO"))]:
        monkeypatch.delenv(name)
    for name in ("https_proxy", "HTTPS_PROXY", "npm_config_https_proxy"):
        monkeypatch.setenv(name, registries["outside"].url)
    monkeypatch.setenv("RUSTUP_HOME", TOOLCHAINS)
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))
    for each in registries.values():
        each.asked.clear()
        each.logins.clear()
    app, scratch = tmp_path / "app", tmp_path / "scratch"
    scratch.mkdir()

    def download(program, files, version="1.1.0", choice=""):
        """Writes the files, of which those under `~/` are the user's. Returns the refusal, if there is one."""
        need(program)
        for path, text in ({"README": ""} | files).items():
            file = home / path[2:] if path.startswith("~/") else app / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text.replace("OURS", registries["ours"].url).replace("MIRROR", registries["mirror"].url))
        survey = discover({app: manifests_among([each for each in files if each[0] != "~"])}, os.environ)
        install = Package(package_name(*PACKAGES[program]), app)
        try:
            Download([install], version, survey, 60, "acdc-mcp", choice).into(scratch)
        except SyncError as error:
            return f"{error.reason} {error.cure}"
        return ""

    def heard():
        return [name for name, each in registries.items() if any("till" in it or ":443" in it for it in each.asked)]

    return SimpleNamespace(download=download, heard=heard, app=app, **registries)


PIP_HAS_BOTH = {"~/.config/pip/pip.conf": "[global]\nindex-url = MIRROR/simple\nextra-index-url = OURS/simple\n"}
PIP_HAS_MIRROR = {"~/.config/pip/pip.conf": "[global]\nindex-url = MIRROR/simple\nfind-links = /wheels\n"}
UV_HAS_BOTH = {
    "~/.config/uv/uv.toml": '[[index]]\nurl = "OURS/simple"\n[[index]]\nurl = "MIRROR/simple"\ndefault = true\n'
}
UV_LOCK = {"uv.lock": '[[package]]\nname = "till"\nsource = { registry = "OURS/simple" }\n'}
NPM_HAS_BOTH = {"~/.npmrc": "registry=MIRROR/\n@other:registry=OURS/\n"}
CARGO_HAS_MIRROR = '[source.crates-io]\nreplace-with = "mirror"\n[source.mirror]\nregistry = "sparse+MIRROR/cargo/"\n'
CARGO_REPLACED = {".cargo/config.toml": CARGO_HAS_MIRROR.replace("mirror", "ours").replace("MIRROR", "OURS")}
GO_RECORD = "~/go/pkg/mod/cache/download/till.test/till/@v/v1.0.0.info"
GO_REPOSITORY = f"~/go/pkg/mod/cache/vcs/{hashlib.sha256(b'git3:https://till.test/till').hexdigest()}/HEAD"


def npm_lock(registry):
    entry = {"resolved": f"{registry}/@acme/till/-/till-1.0.0.tgz"}
    return {"package-lock.json": json.dumps({"packages": {"node_modules/@acme/till": entry}})}


@pytest.mark.parametrize(
    ("program", "files", "heard", "refusal"),
    [
        ("pip", PIP_HAS_BOTH, [], "any of 2 registries"),
        ("pip", PIP_HAS_MIRROR | {"requirements.txt": "-i OURS/simple\n"}, [], "requirements.txt names the registry"),
        ("pip", PIP_HAS_BOTH | {"requirements.txt": "-i OURS/simple\n"}, ["ours"], ""),
        ("pip", PIP_HAS_MIRROR, ["mirror"], ""),
        ("uv", UV_HAS_BOTH, [], "any of 2 registries"),
        ("uv", PIP_HAS_MIRROR | {"~/.config/uv/uv.toml": 'index-url = "OURS/simple"'}, [], "any of 2 registries"),
        ("uv", UV_HAS_BOTH | UV_LOCK, ["ours"], ""),
        ("uv", UV_HAS_BOTH | {"poetry.lock": '[[package]]\nname = "till"\n'}, ["mirror"], ""),
        ("npm", {"~/.npmrc": "registry=MIRROR/", ".npmrc": "registry=OURS/"}, [], ".npmrc names the registry"),
        ("npm", NPM_HAS_BOTH | {".npmrc": "registry=OURS/"}, ["ours"], ""),
        ("npm", NPM_HAS_BOTH | {".yarnrc.yml": "npmScopes:\n  acme:\n    npmRegistryServer: OURS\n"}, ["ours"], ""),
        ("npm", NPM_HAS_BOTH | npm_lock("OURS/other"), [], "package-lock.json names the registry"),
        ("go", {"~/.config/go/env": "GOPROXY=OURS/go,MIRROR/go"}, [], "any of 2 registries"),
        ("go", {"~/.config/go/env": "GOPROXY=MIRROR/go,direct"}, ["mirror"], ""),
        (
            "go",
            {
                "~/.config/go/env": "GOPROXY=MIRROR/go,direct",
                GO_RECORD: '{"Origin": {"VCS": "git", "URL": "https://till.test/till"}}',
                GO_REPOSITORY: "",
            },
            ["outside"],
            "go said",
        ),
    ],
)
def test_one_registry_or_none(machine, program, files, heard, refusal):
    said = machine.download(program, files)
    assert (machine.heard(), bool(said)) == (heard, bool(refusal)), said
    assert refusal in said


@pytest.mark.parametrize(("program", "files"), [("pip", PIP_HAS_BOTH), ("uv", UV_HAS_BOTH)])
def test_a_registry_that_lacks_the_package_is_not_followed_by_the_next(machine, program, files, monkeypatch):
    monkeypatch.delitem(machine.ours.pages, "/simple/till/")
    assert f"{program} said" in machine.download(program, files, choice=machine.ours.url)
    assert machine.heard() == ["ours"]


def test_the_public_proxy_is_no_leave_to_ask_it(machine):
    default = subprocess.check_output([need("go"), "env", "GOPROXY"], text=True).partition(",")[0]
    assert "in your own shell" in machine.download("go", {"~/.config/go/env": f"GOPROXY={default}"})
    assert machine.heard() == []


def test_what_came_from_npms_public_registry(machine, home):
    public = subprocess.check_output([need("npm"), "config", "get", "registry"], cwd=home, text=True).strip("/\n")
    record = {"node_modules/.modules.yaml": f"registries:\n  default: {public}/\n  '@other': OURS/\n"}
    assert machine.download("npm", record)
    assert set(machine.outside.asked) == {f"{public.split('/')[2]}:443"}
    machine.outside.asked.clear()
    logged_in = {"~/.npmrc": f"registry=MIRROR/\n{public.removeprefix('https:')}/:_authToken=secret\n"}
    assert (machine.download("npm", npm_lock(public) | logged_in), machine.heard()) == ("", ["mirror"])


@pytest.mark.parametrize(
    ("users", "project", "heard"),
    [
        (CARGO_HAS_MIRROR, {}, ["mirror"]),
        (CARGO_HAS_MIRROR, CARGO_REPLACED, []),
        (CARGO_HAS_MIRROR + '[registries.acme]\nindex = "sparse+OURS/cargo/"\n', CARGO_REPLACED, ["ours"]),
    ],
)
def test_a_replaced_default_source_of_cargo(machine, users, project, heard, tmp_path):
    (manifest := tmp_path / "Cargo.toml").write_text('[package]\nname="a"\n[lib]\npath="a"\n[dependencies]\nb="1"\n')
    about = subprocess.check_output([need("cargo"), "metadata", "--no-deps", "--offline", "-q"], cwd=manifest.parent)
    source = json.loads(about)["packages"][0]["dependencies"][0]["source"]
    lock = f'[[package]]\nname = "till"\nversion = "1.0.0"\nsource = "{source}"\n'
    said = machine.download("cargo", {"Cargo.lock": lock, "~/.cargo/config.toml": users} | project)
    assert (machine.heard(), bool(said)) == (heard, not heard), said


def repository(name, url):
    return f"<repositories><repository><id>{name}</id><url>{url}/maven</url></repository></repositories>"


def test_maven_asks_the_origin_with_the_login_for_that_address(machine, home):
    set_up_maven(home, machine.mirror)
    login = "<server><id>{0}</id><username>me</username><password>{0}</password></server>"
    settings = (
        f"<settings><servers>{login.format('central')}{login.format('mine')}</servers><mirrors><mirror><id>central</id>"
        "<mirrorOf>central</mirrorOf><url>MIRROR/maven</url></mirror></mirrors><profiles>"
        f"<profile><id>more</id>{repository('more', 'MIRROR/more')}</profile>{{}}"
        "</profiles><activeProfiles><activeProfile>more</activeProfile></activeProfiles></settings>"
    )
    parent = "<parent><groupId>acme</groupId><artifactId>parent</artifactId><version>1</version></parent>"
    files = {
        "pom.xml": pom_of("acme:app:1", parent + dependencies("acme:till:1.0.0")),
        "~/.m2/repository/acme/parent/1/parent-1.pom": pom_of("acme:parent:1", repository("acme", "OURS")),
        "~/.m2/repository/acme/till/1.0.0/_remote.repositories": "till-1.0.0.jar>acme=\n",
        "~/.m2/settings.xml": settings.format(""),
    }
    assert "pom.xml names the registry" in machine.download("mvn", files)
    files["~/.m2/settings.xml"] = settings.format(f"<profile><id>mine</id>{repository('mine', 'OURS')}</profile>")
    machine.ours.wants_login = True
    said = machine.download("mvn", files)
    machine.ours.wants_login = False
    assert (said, machine.heard()) == ("", ["ours"])
    assert machine.ours.logins == {f"Basic {base64.b64encode(b'me:mine').decode()}"}


def test_mavens_public_registry_by_any_name_and_gradles_own(machine, home):
    set_up_maven(home, machine.mirror)
    assert "names the registry" in machine.download("mvn", {"build.gradle": "repositories { maven { url 'OURS' } }"})
    files = {
        "pom.xml": pom_of("acme:app:1", repository("other", "https://any.maven.org").replace("/maven<", "/maven2/<")),
        "~/.m2/repository/acme/till/1.0.0/_remote.repositories": "till-1.0.0.jar>other=\n",
    }
    assert (machine.download("mvn", files), machine.heard()) == ("", ["mirror"])


@pytest.mark.parametrize(
    ("program", "files"),
    [
        ("npm", {"~/.npmrc": "registry=OURS/s3cret/"}),
        ("go", {"~/.config/go/env": "GOPROXY=OURS/s3cret"}),
        ("cargo", {"Cargo.lock": '[[package]]\nname = "till"\nsource = "sparse+OURS/s3cret/"\n'}),
    ],
)
def test_a_failure_shows_only_the_host(machine, program, files):
    said = machine.download(program, files)
    assert machine.ours.url in said and "s3cret" not in said


def test_uv_builds_nothing_whatever_its_settings_say(machine, tmp_path):
    build = f"open({str(tmp_path / 'marker')!r}, 'w')"
    backend = '[build-system]\nrequires = []\nbuild-backend = "build"\nbackend-path = ["."]\n'
    machine.ours.add_sdist("till", "0.9.0", {"build.py": build, "pyproject.toml": backend})
    settings = {"~/.config/uv/uv.toml": 'index-url = "OURS/simple"\nno-binary-package = ["till"]\n'}
    assert "has no wheel" in machine.download("uv", settings, "0.9.0")
    assert not (tmp_path / "marker").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="it plants a shell script")
@pytest.mark.parametrize("way", ["envs/shop/bin", "links"])
def test_no_program_of_the_projects_environment_is_run(machine, home, monkeypatch, way):
    (environment := home / "miniforge3/envs/shop").joinpath("bin").mkdir(parents=True)
    (environment / "conda-meta").mkdir()
    (environment / "bin/pip3").write_text(f"#!/bin/sh\ntouch {home}/marker\n")
    (environment / "bin/pip3").chmod(0o755)
    (home / "miniforge3/links").mkdir()
    (home / "miniforge3/links/pip3").symlink_to(environment / "bin/pip3")
    monkeypatch.setenv("PATH", f"{home / 'miniforge3' / way}{os.pathsep}{os.environ['PATH']}")
    files = {"environment.yml": "name: shop\n", "~/.config/uv/uv.toml": 'index-url = "OURS/simple"'}
    assert (machine.download("uv", files), machine.heard()) == ("", ["ours"])
    assert not (home / "marker").exists()
