"""A workspace's packages are searched exactly as the real package managers installed them."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import Reply, Upstream, eventually
from support.library import ask, new_call, running_library
from support.programs import need
from support.registry import Registry

from acdc_mcp.errors import UsageError, word_error
from acdc_mcp.packages.listing import packages_in
from acdc_mcp.settings import load_settings

UV = str(Path(sys.executable).with_name("uv"))
TOOLCHAINS = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
IGNORED = {".gitignore": "node_modules/\n.venv/\nvenv/\n.yarn/\n.pnp.*\ntarget/\nvendor/\n"}


@pytest.fixture(scope="module")
def registry():
    with Registry() as registry:
        for version in ("1.0.0", "2.0.0"):
            text = f"marker {version}"
            registry.add_wheel("Till_Kit", version, {"till/cash.py": f"def open_drawer():\n    return '{text}'\n"})
            registry.add_npm("left", version, {"dist/index.js": f"function marker() {{ return '{text}'; }}\n"})
            registry.add_crate("till", version, {"src/lib.rs": f"// {text}\n"})
        registry.add_npm("@acme/ui", "1.2.3", {"ui.js": "// marker\n"}, {"left": "1.0.0"})
        registry.add_module("example.com/Acme/till", "v1.0.0", {"till.go": "package till // marker\n"})
        registry.add_module("example.com/fork/till", "v1.1.0", {"till.go": "package till // marker\n"})
        yield registry


@pytest.fixture
def run(registry, home, monkeypatch):
    """Runs a package manager that knows only the loopback registry."""
    for name in list(os.environ):
        if name.upper().startswith(("PIP_", "NPM_", "YARN_", "CARGO_", "POETRY_", "GOPATH", "GOMODCACHE", "GOFLAGS")):
            monkeypatch.delenv(name)
    index = f"{registry.url}/simple/"
    variables = {"PIP_INDEX_URL": index, "PIP_CONFIG_FILE": os.devnull, "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    variables |= {"UV_DEFAULT_INDEX": index, "UV_NO_CONFIG": "1", "UV_PYTHON": sys.executable}
    variables |= {"POETRY_KEYRING_ENABLED": "false", "POETRY_VIRTUALENVS_USE_POETRY_PYTHON": "true"}
    variables |= {"POETRY_VIRTUALENVS_OPTIONS_NO_PIP": "true", "RUSTUP_HOME": TOOLCHAINS, "CI": ""}
    variables |= {f"npm_config_{name}": "false" for name in ("audit", "fund", "update_notifier")}
    variables |= {"npm_config_registry": registry.url, "GOPROXY": f"{registry.url}/go", "GOSUMDB": "off"}
    variables |= {"GOFLAGS": "-modcacherw", "GOTOOLCHAIN": "local"}

    def run(folder, program, *arguments):
        command = [need(program), *map(str, arguments)]
        result = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr

    return run


@pytest.fixture
def app(new_upstream):
    app = new_upstream("app")
    app.commit(IGNORED)
    return app


@pytest.fixture
def open_project(cache):
    with ExitStack() as stack:
        yield lambda project: stack.enter_context(
            running_library(load_settings({"workspace": str(project.path)}, cache.variables()))
        )


def holding(library, text="marker"):
    """The packages' files that hold the text."""
    reply = ask(library, "search_code", patience=float("inf"), query=text, mode="literal")
    return {f"{name}: {path}" for name, path in Reply(reply, False).hits if name.startswith("pkg:")}


def seen(library, source, path, ecosystem):
    """What a file can import, as {name: source and folder}."""
    catalog = new_call(library).catalog()
    (name,) = (name for name in catalog.entries if str(name) == source)
    places = packages_in(catalog.listings).visibility.seen_from(name, path, ecosystem)
    return {key: " ".join(f"{each.source} {each.folder}".strip() for each in found) for key, found in places.items()}


def with_till(run, project, version="1.0.0"):
    run(project.path, UV, "venv", "--allow-existing")
    run(project.path, UV, "pip", "install", "--python=.venv", "--link-mode=copy", f"till-kit=={version}")
    return next(project.path.glob(".venv/lib/*/site-packages/till/cash.py"))


@pytest.mark.parametrize("manager", ["pip", "uv", "poetry", "hatch", "VIRTUAL_ENV"])
def test_python_environments(manager, app, run, open_project, registry, tmp_path, monkeypatch):
    manifest = (
        '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = ["till-kit==1.0.0"]\n'
    )
    source = f'[[tool.poetry.source]]\nname = "own"\nurl = "{registry.url}/simple/"\n'
    app.commit({"services/api/pyproject.toml": manifest + source})
    folder = app.path / "services/api"
    if manager == "uv":
        run(folder, UV, "sync")
    elif manager == "poetry":
        run(folder, "poetry", "install", "--no-root")
    elif manager == "hatch":
        app.commit({"services/api/hatch.toml": '[envs.default]\ninstaller = "uv"\nskip-install = true\n'})
        run(folder, "hatch", "run", UV, "pip", "install", "--link-mode=copy", "--python=python", "till-kit==1.0.0")
    else:
        environment = folder / "venv" if manager == "pip" else tmp_path / "elsewhere"
        run(folder, sys.executable, "-m", "venv", "--without-pip", environment)
        run(folder, sys.executable, "-m", "pip", f"--python={environment}", "install", "till-kit==1.0.0")
        monkeypatch.setenv("VIRTUAL_ENV", "" if manager == "pip" else str(environment))
    library = open_project(app)
    assert holding(library) == {"pkg:pypi/till-kit@1.0.0: till/cash.py"}
    assert seen(library, "workspace/app", "services/api/a/b.py", "pypi")["till"] == "pkg:pypi/till-kit@1.0.0"
    assert ("till" in seen(library, "workspace/app", "b.py", "pypi")) == (manager == "VIRTUAL_ENV")
    assert "not installed" not in ask(library, "list_repos")


@pytest.mark.parametrize("manager", ["npm", "pnpm", "yarn", "yarn-berry"])
def test_node_modules_with_scopes_aliases_and_two_versions(manager, app, run, open_project, registry, home):
    dependencies = {"@acme/ui": "1.2.3", "other-name": "npm:left@2.0.0"}
    berry = f'npmRegistryServer: "{registry.url}"\nunsafeHttpWhitelist: ["127.0.0.1"]\nenableTelemetry: false\n'
    settings = {".yarnrc.yml": berry} if manager == "yarn-berry" else {".yarnrc": f'registry "{registry.url}"\n'}
    settings[".yarnrc"] = settings.get(".yarnrc", "") + f'disable-self-update-check true\ncache-folder "{home}/yarn"\n'
    app.commit({"package.json": json.dumps({"name": "app", "dependencies": dependencies}), **settings})
    run(app.path, manager, "install")
    library = open_project(app)
    left = {f"pkg:npm/left@{version}: dist/index.js" for version in ("1.0.0", "2.0.0")}
    assert holding(library) == {"pkg:npm/@acme/ui@1.2.3: ui.js", *left}
    assert seen(library, "workspace/app", "src/a.js", "npm")["other-name"] == "pkg:npm/left@2.0.0"
    assert seen(library, "pkg:npm/@acme/ui@1.2.3", "ui.js", "npm")["left"] == "pkg:npm/left@1.0.0"
    # The direct dependency comes before the indirect one.
    assert "marker 2.0.0" in ask(library, "read_file", symbol="marker")
    assert "marker 1.0.0" in ask(library, "read_file", repo="left@1.0.0", path="dist/index.js")
    assert "not installed" not in ask(library, "list_repos")

    for installed in (app.path / "node_modules", app.path / ".pnp.cjs"):
        shutil.rmtree(installed) if installed.is_dir() else installed.unlink(missing_ok=True)
    eventually(lambda: not holding(library))
    listing = ask(library, "list_repos")
    assert "3 packages that are not installed: @acme/ui@1.2.3, left@1.0.0, left@2.0.0" in listing
    assert f"Run `{manager.removesuffix('-berry')} install`" in listing


def test_cargo_crates_from_a_registry_git_and_a_path(app, run, open_project, registry, new_upstream):
    def crate(name):
        return {"Cargo.toml": f'[package]\nname = "{name}"\nversion = "0.3.0"\n', "src/lib.rs": "// marker\n"}

    from_git, by_path = new_upstream("belt"), new_upstream("scale")
    from_git.commit(crate("belt"))
    by_path.commit(crate("scale"))
    files = crate("app") | {"src/lib.rs": ""}
    files["Cargo.toml"] += '[dependencies]\ncash-till = { package = "till", version = "1", registry = "own" }\n'
    files["Cargo.toml"] += f'belt = {{ git = "{from_git.url}" }}\nscale = {{ path = "../scale" }}\n'
    app.commit(files | {".cargo/config.toml": f'[registries.own]\nindex = "sparse+{registry.url}/cargo/"\n'})
    run(app.path, "cargo", "fetch")
    crates = ("till@1.0.0", "belt@0.3.0", "scale@0.3.0")
    library = open_project(app)
    assert holding(library) == {f"pkg:cargo/{each}: src/lib.rs" for each in crates}
    imports = dict(zip(("cash_till", "belt", "scale"), (f"pkg:cargo/{each}" for each in crates), strict=True))
    assert seen(library, "workspace/app", "src/lib.rs", "cargo") == imports


def test_go_modules_from_the_cache_a_replacement_and_vendor(app, run, open_project, home):
    module = "module app\n\ngo 1.21\n\nrequire example.com/Acme/till v1.0.0\n"
    app.commit({"go.mod": module, "main.go": 'package main\n\nimport _ "example.com/Acme/till"\n'})
    library = open_project(app)
    assert holding(library) == set()
    assert "example.com/Acme/till v1.0.0. Run `go mod download`" in ask(library, "list_repos")
    run(app.path, "go", "mod", "tidy")
    eventually(lambda: holding(library) == {"pkg:golang/example.com/Acme/till@v1.0.0: till.go"})

    app.commit({"go.mod": f"{module}replace example.com/Acme/till => example.com/fork/till v1.1.0\n"})
    run(app.path, "go", "mod", "tidy")
    eventually(lambda: holding(library) == {"pkg:golang/example.com/fork/till@v1.1.0: till.go"})
    imports = {"app": "workspace/app", "example.com/Acme/till": "pkg:golang/example.com/fork/till@v1.1.0"}
    assert seen(library, "workspace/app", "main.go", "golang") == imports
    run(app.path, "go", "mod", "vendor")
    shutil.rmtree(home / "go")
    assert holding(open_project(app)) == {"pkg:golang/example.com/fork/till@v1.1.0: till.go"}


def test_an_install_a_patch_an_upgrade_and_a_removal_are_followed(app, run, cache):
    server = cache.serve(workspace=app.path)

    def found(text):
        return [name for name, _ in server.search(text, mode="literal").hits]

    assert found("marker") == []
    file = with_till(run, app)
    eventually(lambda: found("marker") == ["pkg:pypi/till-kit@1.0.0"])
    file.write_text("patched = True\n")
    eventually(lambda: found("patched") == ["pkg:pypi/till-kit@1.0.0"])
    with_till(run, app, "2.0.0")
    eventually(lambda: found("marker") == ["pkg:pypi/till-kit@2.0.0"])
    run(app.path, UV, "pip", "uninstall", "--python=.venv", "till-kit")
    eventually(lambda: "pkg:" not in server.call("list_repos").text)


def test_an_editable_install_shows_its_folder_without_what_that_ignores(app, run, open_project, new_upstream):
    other = new_upstream("till")
    manifest = '[project]\nname = "till"\nversion = "3"\n[build-system]\nrequires = ["uv_build"]\n'
    other.commit({"pyproject.toml": f'{manifest}build-backend = "uv_build"\n', "src/till/__init__.py": "# marker"})
    (other.path / ".gitignore").write_text("secret.py\n")
    (other.path / "secret.py").write_text("# marker")
    run(app.path, UV, "venv")
    run(app.path, UV, "pip", "install", "--python=.venv", "--editable", other.path)
    library = open_project(app)
    assert holding(library) == {"pkg:pypi/till@3: src/till/__init__.py"}
    assert seen(library, "workspace/app", "a.py", "pypi") == {"till": "pkg:pypi/till@3 src/"}
    assert "pkg:pypi/till@3, editable" in ask(library, "list_repos")


def test_own_code_comes_first_and_leads_into_the_package(app, run, open_project):
    app.commit({"shop.py": "from till.cash import open_drawer\n\n\ndef close_sale():\n    open_drawer()\n"})
    file, library = with_till(run, app), open_project(app)
    in_package = ("pkg:pypi/till-kit@1.0.0", "till/cash.py")
    assert holding(library)

    reply = Reply(ask(library, "search_code", query="open_drawer", mode="literal"), False)
    assert reply.hits == [("workspace/app", "shop.py")]
    assert "Also in 1 file of installed packages: pkg:pypi/till-kit@1.0.0 (1)" in reply.text
    assert Reply(ask(library, "find_symbol", name="open_drawer"), False).hits[0] == in_package
    (app.path / "own.py").write_text("def marker():\n    pass\n")
    assert '1 file of packages (repo="pkg:")' in ask(library, "find_symbol", name="marker")
    assert "marker 1.0.0" in ask(library, "read_file", path=str(file))
    assert "marker 1.0.0" in ask(library, "read_file", path="/srv/env/lib/python3.13/site-packages/till/cash.py")


def test_a_package_is_indexed_once_for_all_projects_until_it_is_pruned(app, run, cache, tmp_path):
    second = Upstream(tmp_path / "second")
    second.commit(IGNORED)
    for project, built in ((app, 1), (second, 0)):
        with_till(run, project)
        server = cache.serve(workspace=project.path)
        eventually(lambda server=server: server.search("marker", mode="literal").hits)
        assert eventually(lambda server=server: server.logs("packages indexed"))[0]["built"] == built
        server.close()
    assert len(list(cache.indexes.glob(".packages/pypi-*"))) == 1
    assert "pkg:pypi/till-kit@1.0.0" in cache.cli("prune", "--older-than=0").stdout
    assert list(cache.indexes.glob(".packages/pypi-*")) == []


def test_two_versions_of_a_package_in_the_cache_are_compared(app, run, open_project):
    with_till(run, app)
    library = open_project(app)
    assert holding(library)
    with_till(run, app, "2.0.0")
    eventually(lambda: holding(library) == {"pkg:pypi/till-kit@2.0.0: till/cash.py"})
    assert "1.0.0: cached" in ask(library, "list_repos", repo="till-kit", versions=True)
    assert "changed inside: open_drawer" in ask(library, "compare_versions", repo="till-kit")


def test_no_link_or_record_leads_out_of_a_package(app, run, open_project, tmp_path):
    (secrets := tmp_path / "secrets").mkdir()
    (secrets / "key.py").write_text("# stolen")
    file = with_till(run, app)
    (file.parent / "link.py").symlink_to(secrets / "key.py")
    (file.parent / "linked").symlink_to(secrets)
    (file.parent / ".env").write_text("stolen")
    with next(file.parent.parent.glob("*.dist-info/RECORD")).open("a") as record:
        record.write(f"{secrets}/key.py,,\n{os.path.relpath(secrets, file.parent.parent)}/key.py,,\n")
    (app.path / "node_modules").mkdir()
    (app.path / "node_modules/left").symlink_to(secrets)
    library = open_project(app)
    assert holding(library) == {"pkg:pypi/till-kit@1.0.0: till/cash.py"}
    assert holding(library, "stolen") == set()
    assert "left was not read" in ask(library, "list_repos")


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def hits(library, tool="search_code", **arguments):
    return Reply(ask(library, tool, patience=float("inf"), **arguments), False).hits


def test_only_a_zero_names_the_packages_that_were_not_read(app, open_project):
    hatch = '[project]\nname = "api"\n[tool.hatch.envs.default]\ndependencies = ["till"]\n'
    app.commit({"api/pyproject.toml": hatch, "Shop.csproj": "", "a.py": "def close_sale(): pass\n", "b.cs": "// b"})
    write(app.path, {"node_modules/left/package.json": '{"name": "left",}'})
    library = open_project(app)

    def named(tool, **arguments):
        try:
            text = ask(library, tool, patience=float("inf"), **arguments)
        except UsageError as error:
            text = word_error(error)
        return [each for each in ("hatch env create", "NuGet", "left cannot be read") if each in text]

    every = ["hatch env create", "NuGet", "left cannot be read"]
    assert named("find_symbol", name="open_drawer") == every
    assert named("search_code", query="open_drawer", mode="literal") == every
    assert named("search_code", query="open_drawer", repo="till") == every
    assert named("read_file", path="till/cash.py") == every
    assert named("search_code", query="open_drawer", mode="literal", extension="cs") == ["NuGet"]
    assert named("search_code", query="open_drawer", mode="literal", repo="workspace/app") == []
    assert named("search_code", query="close_sale") == []
    assert named("find_symbol", name="close_sale", show="callers") == []


def test_the_likeliest_missing_package_is_named_first(app, open_project):
    for folder, names in (("a", ["zip"]), ("b", ["tar"]), ("c", ["ant", "bee", "cat", "date-fns"])):
        packages = {f"node_modules/{name}": {"version": "1.0.0"} for name in names}
        lock = json.dumps({"lockfileVersion": 3, "packages": packages})
        write(app.path / folder, {"package.json": "{}", "package-lock.json": lock})
    text = ask(open_project(app), "find_symbol", name="date.addDays", patience=float("inf"))
    first, more = (each for each in text.split("\n") if "packages that" in each or "problem" in each)
    assert "not installed: date-fns@1.0.0, ant@1.0.0, bee@1.0.0 and 1 more." in first
    assert more.startswith("Note: 2 more problems like these.")


def test_packages_come_after_the_own_files_that_hold_a_key(app, open_project):
    app.commit({"package.json": "{}", "docs/examples/site.yml": "a: 1\n" * 300 + "pool.max_size: 3\nb: MAX_POOL\n"})
    source = 'export const MAX_POOL = read("pool.max_size");\n'
    files = {
        "package.json": '{"name": "left", "version": "1.0.0"}',
        "max_pool.js": source,
        "pool/max_size.js": source * 2,
    }
    write(app.path / "node_modules/left", files)
    library = open_project(app)
    for query in ("pool.max_size", "MAX_POOL"):
        assert [repo for repo, _ in hits(library, query=query)] == ["workspace/app", *["pkg:npm/left@1.0.0"] * 2]


def test_a_standard_library_answers_where_the_project_cannot(app, cache, tmp_path, monkeypatch):
    source = "package io\n\n// ReadCloser can read and close.\ntype ReadCloser interface {\n\tClose() error\n}\n"
    write(tmp_path / "go", {"VERSION": "go1.22.1", "src/runtime/a.go": "package runtime\n", "src/io/io.go": source})
    monkeypatch.setenv("GOROOT", str(tmp_path / "go"))
    own = 'package main\n\nimport "io"\n\n// drain can read and close.\nfunc drain(body io.ReadCloser) {}\n'
    app.commit({"go.mod": "module app\n\ngo 1.21\n", "main.go": own})
    in_project, in_library = ("workspace/app", "main.go"), ("pkg:std/go@1.22.1", "io/io.go")
    settings = load_settings({"workspace": str(app.path), "standard_libraries": "true"}, cache.variables())
    with running_library(settings) as library:
        assert hits(library, query="read and close") == [in_project]
        assert hits(library, query="read and close", repo="std/go") == [in_library]
        assert set(hits(library, query="io.ReadCloser")) == {in_project, in_library}
        assert hits(library, query="Close() error", mode="literal") == [in_library]
        assert hits(library, "find_symbol", name="io.ReadCloser")[0] == in_library
        assert "Close() error" in ask(library, "read_file", path="/usr/local/go/src/io/io.go")
        assert seen(library, "workspace/app", "main.go", "golang") == {"app": "workspace/app", "": in_library[0]}


@pytest.mark.parametrize(("kind", "build"), [("module", "esm"), ("commonjs", "cjs")])
def test_an_npm_definition_is_shown_in_the_build_that_the_project_imports(kind, build, app, open_project):
    entries = {"types": "./dist/types/index.d.ts", "import": "./dist/esm/index.js", "require": "./dist/cjs/index.js"}
    body = "function padLeft(text) {\n  return text;\n}\n"
    files = {
        "package.json": json.dumps({"name": "left", "version": "1.0.0", "exports": {".": entries}}),
        "dist/types/pad.d.ts": "export declare function padLeft(text: string): string;\n",
        **dict.fromkeys(["dist/esm/pad.js", "dist/cjs/pad.js", "src/pad.ts"], body),
    }
    app.commit({"package.json": json.dumps({"type": kind})})
    write(app.path / "node_modules/left", files)
    library = open_project(app)
    assert hits(library, query="padLeft")[0] == ("pkg:npm/left@1.0.0", "dist/types/pad.d.ts")
    reply = Reply(ask(library, "find_symbol", name="padLeft"), False)
    assert reply.hits == [("pkg:npm/left@1.0.0", "dist/types/pad.d.ts")]
    assert f"Its body is in pkg:npm/left@1.0.0: dist/{build}/pad.js." in reply.text
    assert hits(library, "read_file", symbol="padLeft") == [("pkg:npm/left@1.0.0", f"dist/{build}/pad.js")]
