"""What a repository provides and requires, in each ecosystem's files."""

import json

import pytest
from support.maven import dependencies, managed
from support.registry import pom_of

from acdc_mcp.packages.manifests import Manifests
from acdc_mcp.packages.projects import ECOSYSTEMS
from acdc_mcp.packages.versions import is_allowed

MONOREPO = {
    "package.json": '{"name": "app", "dependencies": {"till": "^1.0.0"}}',
    "web/package.json": '{"devDependencies": {"other": "npm:till@>=1", "app": "workspace:*"}}',
}
BOTH = ["package.json ^1.0.0 1.2.0", "web/package.json >=1 2.0.0"]
NPM_LOCK = {"node_modules/till": {"version": "1.2.0"}, "web/node_modules/other": {"name": "till", "version": "2.0.0"}}
NPM_LOCK["node_modules/a/node_modules/till"] = {"version": "3.0.0"}
PNPM_LOCK = """importers:

  .:
    dependencies:
      till:
        specifier: ^1.0.0
        version: 1.2.0(react@18.0.0)

packages:

  till@1.2.0:
    resolution: {}

  till@1.3.0:
    resolution: {}
"""
YARN_LOCK = '"till@^1.0.0", till@^1.1:\n  version "1.2.0"\n\n"till@npm:^1.3.0":\n  version: 1.3.0\n'
PARENT = "<parent><groupId>x</groupId><artifactId>top</artifactId><version>1</version></parent>"
SETUP_PY = 'NEEDS = ["Till>=1"]\nsetup(name="App", install_requires=NEEDS)\n'
COMPILED = "till==1.2 \\\n    --hash=sha256:0\n    # via scale\n"


@pytest.mark.parametrize(
    ("files", "provided", "required"),
    [
        (
            {"setup.py": SETUP_PY, "requirements.txt": COMPILED},
            "app",
            ["setup.py >=1 ", "requirements.txt ==1.2 1.2 indirect"],
        ),
        (
            {"setup.cfg": "[metadata]\nname = app\n[options]\ninstall_requires =\n  till~=1.0\n"},
            "app",
            ["setup.cfg ~=1.0 "],
        ),
        ({"requirements-dev.txt": "till[a] == 1.2 ; os_name == 'nt'\n"}, "", ["requirements-dev.txt == 1.2 1.2"]),
        ({"requirements.txt": "till @ git+https://me:secret@x.test/till.git@v1\n"}, "", ["requirements.txt  v1"]),
        ({"requirements.txt": "-e git+ssh://git@x.test/till.git@v1#egg=till\n"}, "", ["requirements.txt  v1"]),
        (
            {
                "pyproject.toml": '[tool.poetry]\nname = "app"\n[tool.poetry.group.a.dependencies]\nTill = "^1"',
                "poetry.lock": '[[package]]\nname = "till"\nversion = "1.2"',
            },
            "app",
            ["pyproject.toml ^1 1.2"],
        ),
        (
            {"Pipfile": '[packages]\ntill = "*"', "Pipfile.lock": '{"default": {"till": {"version": "==1.2"}}}'},
            "",
            ["Pipfile * 1.2"],
        ),
        (
            MONOREPO | {"package-lock.json": json.dumps({"packages": NPM_LOCK})},
            "app",
            [*BOTH, "package-lock.json  3.0.0 indirect"],
        ),
        (
            MONOREPO | {"pnpm-lock.yaml": PNPM_LOCK},
            "app",
            [BOTH[0], "web/package.json >=1 1.2.0", "pnpm-lock.yaml  1.3.0 indirect"],
        ),
        (
            {"package.json": MONOREPO["package.json"], "yarn.lock": YARN_LOCK},
            "app",
            [BOTH[0], "yarn.lock  1.3.0 indirect"],
        ),
        ({"tests/fixtures/package.json": MONOREPO["package.json"]}, "", []),
        (
            {
                "go.mod": "module app\nrequire x.test/till/v2 v2.0.0 // indirect\n"
                "replace x.test/till/v2 => x.test/till/v2 v2.1.0"
            },
            "app",
            ["go.mod v2.0.0 v2.1.0 indirect"],
        ),
        (
            {
                "Cargo.toml": '[workspace.dependencies]\nother = { package = "till", version = "0.7" }',
                "app/Cargo.toml": '[package]\nname = "app"\n[dependencies]\nother.workspace = true',
                "Cargo.lock": "".join(f'[[package]]\nname = "till"\nversion = "{it}"\n' for it in ("0.7.3", "0.8.0")),
            },
            "app",
            ["app/Cargo.toml 0.7 0.7.3", "Cargo.lock  0.8.0 indirect"],
        ),
        (
            {
                "pom.xml": pom_of("x:top:1", f"<properties><v>1.2</v></properties>{managed('x.test:till:${v}')}"),
                "app/pom.xml": pom_of("x:app:1", PARENT + dependencies("x.test:till")),
            },
            "x/top x/app",
            ["app/pom.xml 1.2 1.2"],
        ),
        (
            {
                "settings.gradle": "rootProject.name = 'app'",
                "build.gradle": "group = 'x'\ndependencies { api 'x.test:till:1.+' }",
                "gradle.lockfile": "x.test:till:1.2=compileClasspath",
            },
            "x/app",
            ["build.gradle 1.+ 1.2"],
        ),
        (
            {
                "app.gemspec": 's.add_dependency "till", "~> 1", ">= 1.1"',
                "Gemfile.lock": "GEM\n  specs:\n    till (1.2)\n",
            },
            "app",
            ["app.gemspec ~> 1, >= 1.1 1.2"],
        ),
        (
            {
                "composer.json": '{"name": "x/app", "require": {"x.test/till": "^1"}}',
                "composer.lock": '{"packages": [{"name": "x.test/till", "version": "v1.2.0"}]}',
            },
            "x/app",
            ["composer.json ^1 v1.2.0"],
        ),
        (
            {
                "src/App.csproj": '<PackageReference Include="Till" />',
                "Directory.Packages.props": '<PackageVersion Include="Till" Version="1.2.0" />',
            },
            "App",
            ["src/App.csproj 1.2.0 1.2.0"],
        ),
    ],
)
def test_what_is_provided_and_required(files, provided, required):
    for save in (str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")):
        manifests = Manifests()
        manifests.read_required(files, {path: save(text) for path, text in files.items()}.get)
        keys = [each.key(name) for each in ECOSYSTEMS for name in ("till", "x.test/till")]
        found = [each for key in keys for each in manifests.requirements(key)]
        assert [
            f"{it.manifest} {it.range} {it.version}{'' if it.is_direct else ' indirect'}" for it in found
        ] == required
        assert (" ".join(each.name for each in manifests.provided), manifests.unread) == (provided, {})


def test_what_cannot_be_read_is_named():
    files = {"a/package.json": b"{", "package.json": b"{}", "package-lock.json": b"[", "mix.exs": b""}
    (manifests := Manifests()).read_required(files, files.get)
    assert manifests.unread == {
        "mix.exs": "hex manifests are not read",
        "a/package.json": "its syntax is broken",
        "package-lock.json": "its syntax is broken",
    }


@pytest.mark.parametrize(
    ("wanted", "allowed"),
    [
        ("^1.2", "1.2.0 1.9.0"),
        ("^0.7.1", "0.7.3"),
        ("~1.2.0", "1.2.0"),
        ("~> 1.2", "1.2.0 1.9.0"),
        ("1.x || 0.8", "0.8.0 1.2.0 1.9.0"),
        (">=0.8, <2", "0.8.0 1.2.0 1.9.0"),
        ("0.8 - 1.2", "0.8.0 1.2.0"),
        ("*", "0.7.3 0.8.0 1.2.0 1.9.0 2.0.0"),
    ],
)
def test_ranges(wanted, allowed):
    versions = ("0.7.3", "0.8.0", "1.2.0", "1.9.0", "2.0.0")
    assert [each for each in versions if is_allowed(wanted, each)] == allowed.split()
