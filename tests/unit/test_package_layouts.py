"""Layouts of tools that are too slow or too large to install for each run. Each is as the real tool leaves it."""

import base64
import hashlib
import json
import shutil
import zipfile
from pathlib import Path

import pytest

from acdc_mcp.names import Name
from acdc_mcp.packages.installs import Installs
from acdc_mcp.packages.maven import jdks
from acdc_mcp.packages.package_files import scan_package, source_of
from acdc_mcp.packages.projects import discover, ecosystem_of, manifests_among
from acdc_mcp.packages.store import cached_versions, store_packages
from acdc_mcp.packages.survey import Survey, package_name
from acdc_mcp.settings import load_settings

NEEDS_TILL = '[project]\nname = "app"\ndependencies = ["till"]\n'
VENV = {"pyvenv.cfg": ""}
CONDA = {"conda-meta/history": ""}


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def install(prefix, name, version):
    site, info = prefix / "lib/python3.12/site-packages", f"{name}-{version}.dist-info"
    metadata = {f"{info}/METADATA": f"Name: {name}\nVersion: {version}\n", f"{info}/RECORD": f"{name}/a.py,,\n"}
    write(site, {f"{name}/a.py": "", **metadata})


def survey_of(project, files, variables=None, **options):
    write(project, files)
    return discover({project: manifests_among(files)}, variables or {}, **options)


def names(survey):
    return sorted(str(package.name) for package in survey.packages)


@pytest.mark.parametrize(
    ("files", "place", "marks"),
    [
        ({"environment.yml": "name: shop  # ours\n"}, "~/miniforge3/envs/shop", CONDA),
        ({"environment.yaml": 'name: "shop"\n'}, "~/far/away/shop", CONDA),
        ({"pixi.toml": ""}, ".pixi/envs/default", CONDA),
        ({"Pipfile": ""}, "~/.local/share/virtualenvs/api-Xb3k9_Qe", VENV | {".project": "{project}"}),
        ({"Pipfile": "", ".venv": "chosen\n"}, "~/.virtualenvs/chosen", VENV),
        ({"pyproject.toml": NEEDS_TILL}, "~/hatch/env/virtual/app/{hash}/app", VENV),
        ({"hatch.toml": '[envs.default]\npath = "dev"\n', "pyproject.toml": NEEDS_TILL}, "dev", VENV),
        ({"pyproject.toml": NEEDS_TILL, ".pdm-python": "{home}/pdm/api-3.12/bin/python"}, "~/pdm/api-3.12", VENV),
        ({"setup.py": "", ".python-version": "shop\n"}, "~/.pyenv/versions/shop", VENV),
        ({"setup.py": "", ".python-version": "3.12\n"}, "~/.pyenv/versions/3.12.10", {}),
    ],
)
def test_a_sub_projects_python_environment_is_found(files, place, marks, home, tmp_path):
    project = tmp_path / "api"
    digest = base64.urlsafe_b64encode(hashlib.sha256(bytes(project)).digest()).decode()[:8]
    environment = project / Path(place.format(hash=digest)).expanduser()
    write(environment, {path: text.format(project=project) for path, text in marks.items()})
    install(environment, "till", "1")
    install(home / ".pyenv/versions/3.12.9", "till", "9")
    write(home, {".conda/environments.txt": f"{home}/far/away/shop\n"})
    files = {f"api/{path}": text.format(home=home) for path, text in files.items()}
    survey = survey_of(tmp_path, files, {"HATCH_DATA_DIR": str(home / "hatch")})
    assert (names(survey), list(survey.gaps)) == (["pkg:pypi/till@1"], [])


SITE = ".venv/lib/python3.12/site-packages"
REPLACED_IN_PLACE = {
    "pypi/till": {
        "pyproject.toml": NEEDS_TILL,
        ".venv/pyvenv.cfg": "",
        f"{SITE}/till.dist-info/METADATA": "Name: till\nVersion: VERSION\n",
        f"{SITE}/till.dist-info/RECORD": "till/a.py,,\n",
        f"{SITE}/till/a.py": "VERSION",
    },
    "npm/till": {"package.json": "{}", "node_modules/till/package.json": '{"name": "till", "version": "VERSION"}'},
    "golang/x.test/till": {
        "go.mod": "module x.test/app\n",
        "vendor/modules.txt": "# x.test/till VERSION\nx.test/till\n",
        "vendor/x.test/till/a.go": "VERSION",
    },
    "composer/acme/till": {
        "composer.json": "{}",
        "vendor/composer/installed.json": '[{"name": "acme/till", "version": "VERSION"}]',
        "vendor/acme/till/a.php": "VERSION",
    },
    "cargo/till": {
        "Cargo.toml": "",
        "Cargo.lock": '[[package]]\nname = "till"\nversion = "VERSION"\nsource = "registry+file:///r"\n',
        ".cargo/config.toml": '[source.here]\ndirectory = "vendor"\n',
        "vendor/till/.cargo-checksum.json": "{}",
        "vendor/till/Cargo.toml": '[package]\nname = "till"\nversion = "VERSION"\n',
    },
}


@pytest.mark.parametrize("package", REPLACED_IN_PLACE)
def test_the_files_of_an_upgrade_are_not_stored_as_the_version_before(package, tmp_path):
    def put(version):
        write(tmp_path / "app", {path: text.replace("VERSION", version) for path, text in files.items()})

    files, flags = REPLACED_IN_PLACE[package], {"index_dir": str(tmp_path / "index"), "standard_libraries": "false"}
    installs = Installs(load_settings(flags, {}))
    put("1.0.0")
    installs.survey({tmp_path / "app": manifests_among(files)})
    put("10.0.0")
    while batch := installs.take_batch():
        installs.record(batch, store_packages(installs.store, [each.package for each in batch]))
    assert list(cached_versions(installs.store.folder, Name(f"pkg:{package}"))) == ["10.0.0"]


def test_the_active_environment_counts_only_for_a_project_without_one(tmp_path):
    install(tmp_path / "active", "till", "2")
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        survey = survey_of(tmp_path / "app", {"pyproject.toml": NEEDS_TILL}, {variable: str(tmp_path / "active")})
        assert names(survey) == ["pkg:pypi/till@2"]
    install(tmp_path / "app/.venv", "till", "1")
    survey = survey_of(tmp_path / "app", {".venv/pyvenv.cfg": ""}, {"VIRTUAL_ENV": str(tmp_path / "active")})
    assert names(survey) == ["pkg:pypi/till@1"]


@pytest.mark.parametrize(("setting", "shared"), [("true", ["pkg:pypi/scale@5"]), ("false", [])])
def test_system_site_packages_lie_behind_the_environments_own(setting, shared, tmp_path):
    write(tmp_path / "base", {"lib/python3.12/os.py": ""})
    for prefix, name, version in (("base", "till", "9"), ("base", "scale", "5"), ("app/.venv", "till", "1")):
        install(tmp_path / prefix, name, version)
    config = f"home = {tmp_path}/base/bin\ninclude-system-site-packages = {setting}\n"
    assert names(survey_of(tmp_path / "app", {".venv/pyvenv.cfg": config})) == [*shared, "pkg:pypi/till@1"]


@pytest.mark.parametrize(
    ("files", "gap"),
    [
        ({"a/pyproject.toml": "[tool.hatch.envs.default]\n[tool.hatch.envs.b]\n"}, ("no environment", "a")),
        ({"a/environment.yml": "name: shop\n"}, ("no environment", "a")),
        ({"src/Shop.csproj": "", "src/b/Till.csproj": ""}, ("no reader", "src/Shop.csproj")),
        ({"pubspec.yaml": ""}, ("no reader", "pubspec.yaml")),
        ({"Gemfile": ""}, ("no lock file", ".")),
        ({"composer.json": '{"require": {"php": "8", "acme/till": "1"}}'}, ("not installed", "composer.json")),
        ({"web/package.json": '{"dependencies": {"left": "1"}}'}, ("not installed", "web/package.json")),
        ({"node_modules/left/package.json": '{"name": "left",}'}, ("unreadable", "node_modules/left")),
        ({"Cargo.toml": "[package"}, ("unreadable", "Cargo.toml")),
    ],
)
def test_what_cannot_be_read_is_one_gap(files, gap, tmp_path):
    survey = survey_of(tmp_path, files)
    assert [(each.kind, each.place) for each in survey.gaps] == [(gap[0], str(tmp_path / gap[1]))]


def test_go_work_is_found_above_the_checkout_and_ignores_a_members_vendor_folder(tmp_path):
    def module(name, version):
        return f"module x.test/{name}\ngo 1.21\nrequire x.test/till {version}\n"

    write(tmp_path, {"go.work": "use (\n./app\n./lib\n)\n", "lib/go.mod": module("lib", "v1.2.0")})
    write(tmp_path, {f"cache/x.test/till@{version}/till.go": "" for version in ("v1.0.0", "v1.2.0")})
    vendor = {"vendor/modules.txt": "# x.test/till v1.0.0\nx.test/till\n", "vendor/x.test/till/till.go": ""}
    files, cache = {".git/HEAD": "", "go.mod": module("app", "v1.0.0"), **vendor}, {"GOMODCACHE": f"{tmp_path}/cache"}
    assert names(survey_of(tmp_path / "app", files, cache)) == [
        "pkg:golang/x.test/lib",
        "pkg:golang/x.test/till@v1.2.0",
    ]
    (alone,) = survey_of(tmp_path / "app", files, cache | {"GOWORK": "off"}).packages
    assert alone.location == tmp_path / "app/vendor/x.test/till"
    (unvendored,) = survey_of(tmp_path / "app", files, cache | {"GOWORK": "off", "GOFLAGS": "-mod=mod"}).packages
    assert unvendored.location == tmp_path / "cache/x.test/till@v1.0.0"


def test_cargo_follows_inherited_paths_and_the_patches_in_its_settings(tmp_path):
    def crate(name, rest=""):
        return f'[package]\nname = "{name}"\nversion = "1.0.0"\n{rest}'

    outside = {
        "kit/Cargo.toml": '[workspace.dependencies]\nbelt = { path = "belt" }\nunused = { path = "unused" }\n',
        "kit/scale/Cargo.toml": crate("scale", "[dependencies]\nbelt.workspace = true\n"),
        **{f"{folder}/Cargo.toml": crate(Path(folder).name) for folder in ("kit/belt", "kit/unused", "till")},
    }
    write(tmp_path, outside)
    files = {
        "Cargo.toml": crate("app", '[dependencies]\nscale = { path = "../kit/scale" }\n'),
        ".cargo/config.toml": '[patch.crates-io]\ntill = { path = "../till" }\n',
    }
    assert names(survey_of(tmp_path / "app", files)) == [
        f"pkg:cargo/{each}@1.0.0" for each in ("belt", "scale", "till")
    ]


def test_each_toolchains_library_is_read_without_its_tests(home, tmp_path):
    rust = ".rustup/toolchains/1.80.0-x86_64-unknown-linux-gnu/lib/rustlib"
    paths = ["python/lib/python3.12/" + each for each in ("os.py", "test/a.py", "site-packages/b.py", "c.so")]
    paths += ["go/src/" + each for each in ("runtime/a.go", "runtime/a_test.go", "cmd/b.go", "io/testdata/c.go")]
    paths += [f"{rust}/src/rust/library/{each}" for each in ("core/src/lib.rs", "core/src/tests.rs", "test/a.rs")]
    write(home, dict.fromkeys([*paths, "jdk/lib/modules"], ""))
    write(home, {"go/VERSION": "go1.22.1\ntime 2024", "jdk/release": 'JAVA_VERSION="21.0.2"\n'})
    write(home, {f"{rust}/multirust-channel-manifest.toml": '[pkg.rustc]\nversion = "1.80.0 (051478957 2024-07-21)"'})
    with zipfile.ZipFile(home / "jdk/lib/src.zip", "w") as archive:
        archive.writestr("java.base/java/util/List.java", "")
    files = {
        ".venv/pyvenv.cfg": f"home = {home}/python/bin\nversion_info = 3.12.4.final.0\n",
        ".venv/lib/python3.12/site-packages/a.pth": "",
        "rust-toolchain.toml": '[toolchain]\nchannel = "1.80.0"\n',
        **dict.fromkeys(["go.mod", "Cargo.toml", "pom.xml"], ""),
    }
    variables = {"GOROOT": f"{home}/go", "JAVA_HOME": f"{home}/jdk"}
    survey = survey_of(tmp_path, files, variables, with_standard_libraries=True)
    sources = {str(each.name): source_of(each, scan_package(each, tmp_path / "git")) for each in survey.packages}
    assert {name: [file.path for file in source.files(100)] for name, source in sources.items()} == {
        "pkg:std/python@3.12.4": ["os.py"],
        "pkg:std/go@1.22.1": ["runtime/a.go"],
        "pkg:std/rust@1.80.0": ["core/src/lib.rs"],
        "pkg:std/java@21.0.2": ["java.base/java/util/List.java"],
    }

    (home / "jdk/lib/src.zip").unlink()
    survey = survey_of(tmp_path, files | {"rust-toolchain": "nightly\n"}, variables, with_standard_libraries=True)
    assert [gap.kind for gap in survey.gaps if gap.kind.endswith("library")] == ["no rust library", "no java library"]


def test_code_without_a_manifest_has_a_standard_library_too(home, tmp_path):
    write(home, {".pyenv/version": "3.12\n", ".pyenv/versions/3.12.4/lib/python3.12/os.py": ""})
    assert names(survey_of(tmp_path, {"a.py": ""}, with_standard_libraries=True)) == ["pkg:std/python@3.12"]
    mostly_c = dict.fromkeys(["a.py", *(f"{number}.c" for number in range(10))], "")
    assert names(survey_of(tmp_path, mostly_c, with_standard_libraries=True)) == []


def test_gems_come_from_the_bundle_path_git_and_a_folder(tmp_path):
    lock = (
        "GIT\n  remote: https://x.test/kit.git\n  revision: 0123456789abcdef\n  specs:\n    belt (2.0)\n\n"
        "PATH\n  remote: ../scale\n  specs:\n    scale (0.1)\n\n"
        "GEM\n  remote: https://x.test/\n  specs:\n    gone (1.0)\n    till (1.5-arm64-darwin)\n"
        "    till (1.5-x86_64-linux)\n      gone (>= 1)\n\nDEPENDENCIES\n  belt!\n  till (~> 1)\n"
        "\nCHECKSUMS\n  scale (0.1)\n  till (1.5-x86_64-linux) sha256=0\n"
    )
    gems = ("gems/till-1.5-x86_64-linux/till.rb", "bundler/gems/kit-0123456789ab/belt/belt.gemspec")
    write(tmp_path, {"scale/scale.gemspec": "", **{f"app/deps/ruby/3.3.0/{path}": "" for path in gems}})
    files = {"Gemfile": "", "Gemfile.lock": lock, ".bundle/config": '---\nBUNDLE_PATH: "deps"\n'}
    survey = survey_of(tmp_path / "app", files)
    assert names(survey) == ["pkg:gem/belt@2.0", "pkg:gem/scale@0.1", "pkg:gem/till@1.5"]
    assert {each.name.short for each in survey.direct} == {"belt", "till"}
    assert [gap.names for gap in survey.gaps] == [("gone 1.0",)]


def test_a_lock_for_no_platform_finds_the_gem_that_is_built_for_this_one(tmp_path):
    files = {"Gemfile": "", "Gemfile.lock": "GEM\n  specs:\n    till (1.5)\n"}
    survey = survey_of(tmp_path, files | {"vendor/bundle/ruby/3.3.0/gems/till-1.5-arm64-darwin/till.rb": ""})
    assert (names(survey), list(survey.gaps)) == (["pkg:gem/till@1.5"], [])


@pytest.mark.parametrize(("settings", "version"), [("", "1"), ("[virtualenvs]\nin-project = false\n", "2")])
def test_poetry_takes_its_own_environment(settings, version, home, tmp_path):
    digest = base64.urlsafe_b64encode(hashlib.sha256(bytes(tmp_path / "app")).digest()).decode()[:8]
    for folder, its in (("app/.venv", "1"), (f"virtualenvs/app-{digest}-py3.12", "2"), ("app/venv", "3")):
        write(tmp_path / folder, VENV)
        install(tmp_path / folder, "till", its)
    files, variables = {"poetry.lock": "", "poetry.toml": settings}, {"POETRY_CACHE_DIR": str(tmp_path)}
    assert names(survey_of(tmp_path / "app", files, variables)) == [f"pkg:pypi/till@{version}"]
    shutil.rmtree(tmp_path / "app/.venv")
    assert names(survey_of(tmp_path / "app", files, variables)) == ["pkg:pypi/till@2"]


@pytest.mark.parametrize(
    ("base", "library", "of_user"),
    [
        ("usr", "lib/python3.12", ".local/lib/python3.12"),
        ("Python.framework/Versions/3.12", "lib/python3.12", "Library/Python/3.12/lib/python"),
        ("Python312", "Lib", "Roaming/Python/Python312"),
    ],
)
def test_the_users_own_packages_on_each_system(base, library, of_user, home, tmp_path):
    write(tmp_path, {f"{base}/{library}/os.py": "", f"app/.venv/{library}/site-packages/a.pth": ""})
    write(home / of_user / "site-packages", {"a.py": "", "a-1.dist-info/METADATA": "Name: a\nVersion: 1\n"})
    config = f"home = {tmp_path}/{base}/bin\nversion = 3.12.1\ninclude-system-site-packages = true\n"
    survey = survey_of(tmp_path / "app", {".venv/pyvenv.cfg": config}, {"APPDATA": f"{home}/Roaming"})
    assert names(survey) == ["pkg:pypi/a@1"]


def test_the_newest_jdk_of_macos_comes_first(tmp_path, monkeypatch):
    for name, version in (("jdk-21", "21.0.2"), ("jdk-8", "1.8.0_392"), ("jdk-9", "9.0.4")):
        write(tmp_path, {f"{name}/Contents/Home/release": f'JAVA_VERSION="{version}"'})
    monkeypatch.setattr(jdks, "_OF_MACOS", tmp_path)
    assert [version for _, version in jdks.jdks(Survey([], (), {}))] == ["21.0.2", "9.0.4", "1.8.0_392"]


@pytest.mark.parametrize(
    ("ecosystem", "versions"),
    [
        ("pypi", "1.0.dev1 1.0a2 1.0rc1 1.0 1.0.post1 1.10 1!0.1"),
        ("npm", "1.0.0-alpha 1.0.0-alpha.2 1.0.0-alpha.10 1.0.0-rc.1 1.0.0 1.10.0"),
        ("golang", "v0.0.0-20240101-abc v0.9.0 v0.10.0 v2.0.0+incompatible"),
        ("maven", "1.0-M1 1.0-rc1 1.0 1.0-jre 1.0.1"),
        ("gem", "1.0.0.pre1 1.0.0 1.0.0.1"),
    ],
)
def test_each_ecosystem_orders_its_own_versions(ecosystem, versions):
    order = ecosystem_of(package_name(ecosystem, "a", "")).version_order
    assert sorted(set(versions.split()), key=order) == versions.split()


def test_composer_reads_no_folder_that_is_not_the_package(tmp_path):
    entries = [
        {"name": "acme/till", "version": "dev-fix/42", "install-path": "../acme/till"},
        {"name": "acme/all", "version": "1.0", "type": "metapackage", "install-path": None},
        {"name": "acme/thief", "version": "1.0", "install-path": "../../../private"},
        {"name": "wpackagist-plugin/shop", "version": "2.0", "install-path": "../../web/plugins/shop"},
    ]
    write(tmp_path, {"private/key.php": "", "app/web/plugins/shop/shop.php": ""})
    files = {"composer.json": '{"config": {"vendor-dir": "libs"}}', "libs/acme/till/Till.php": ""}
    survey = survey_of(tmp_path / "app", files | {"libs/composer/installed.json": json.dumps({"packages": entries})})
    assert names(survey) == ["pkg:composer/acme/till@dev-fix-42", "pkg:composer/wpackagist-plugin/shop@2.0"]
    assert [gap.kind for gap in survey.gaps] == ["wrong folder"]
