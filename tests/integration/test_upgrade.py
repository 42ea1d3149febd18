"""What another version of an installed package would break."""

import json

import pytest
from support import Cache, Upstream
from support.maven import dependencies
from support.navigation import marked
from support.programs import need
from support.registry import Registry, pom_of

OLD = {
    "till/__init__.py": "from .cash import Till, Base, open_drawer, ring_up, rounded, weigh\nfrom .lazy import tare\n",
    "till/cash.py": '''\
class Base:
    def __init__(self, name="", colour=""): ...


class Till(Base):
    def __init__(self, **options):
        super().__init__(**options)

    def total(self): ...

    def close(self): ...


def open_drawer():
    """Deprecated since 1.0: use Till.open instead."""


def ring_up(price, tax=0) -> Till: ...


def rounded(price): ...


def weigh(): ...
''',
    "till/lazy.py": "def tare(): ...\n",
    "till/old.py": "def scrap(): ...\n",
}
NEW = {
    "till/__init__.py": "from .cash import Till, Base, ring_up, weigh\nfrom .money import rounded\n",
    "till/cash.py": """\
import warnings


class Base:
    def __init__(self, name=""): ...


class Till(Base):
    def __init__(self, **options):
        super().__init__(**options)

    def total(self, currency=""): ...


def ring_up(price, rate=0) -> Till: ...


def weigh():
    warnings.warn("weigh is deprecated: use a scale", DeprecationWarning)
""",
    "till/money.py": "def rounded(price, digits=2): ...\n\n\ndef scrap(): ...\n",
    "till/lazy.py": "def __getattr__(name): ...\n",
    "till/CHANGES.md": "# 2.0\n- The parameter `tax` is now `rate`.\n",
}
PROJECT = {
    "app.py": """\
import till
from till import open_drawer  # +break
from till.lazy import tare  # ?break
from till.old import scrap  # +break

try:
    from till.cash import open_drawer as maybe
except ImportError:
    maybe = None


def make():
    till.rounded(1)
    till.weigh()
    till.Till(name="a").total()
    till.Till(colour="red")  # +break
    till.ring_up(1, tax=2)  # +break
    return till.ring_up(1)
""",
    "far.py": "from app import make\n\nmake().total()\nmake().close()  # +break\n",
    "base.py": "from till import Till, ring_up\n\n\nclass Shop(Till): ...\n",
    "shop.py": "from base import Shop, ring_up\n\nShop(colour='red')  # +break\nring_up(1, tax=2)  # +break\n",
    ".gitignore": ".venv\n",
}
SITE = ".venv/lib/python3.11/site-packages"


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def installed(name, version, files):
    info = f"{SITE}/{name}-{version}.dist-info"
    record = "".join(f"{path},,\n" for path in files)
    manifests = {f"{info}/METADATA": f"Name: {name}\nVersion: {version}\n", f"{info}/RECORD": record}
    return {".venv/pyvenv.cfg": "", **manifests, **{f"{SITE}/{path}": text for path, text in files.items()}}


@pytest.fixture(scope="module")
def impact(tmp_path_factory):
    folder = tmp_path_factory.mktemp("upgrade")
    project = Upstream(folder / "project")
    project.commit(PROJECT)
    plugin = installed("plugin", "0.6", {"plugin.py": "from till import open_drawer\n"})
    write(project.path, installed("till", "1.0", OLD) | plugin)
    with Registry() as registry, Cache(folder / "cache") as cache:
        registry.add_wheel("till", "2.0", NEW, ["coins>=2"])
        registry.add_wheel("till", "1.1", OLD | {"till/more.py": ""})
        env = dict.fromkeys(("PIP_INDEX_URL", "UV_DEFAULT_INDEX"), f"{registry.url}/simple")
        yield lambda *arguments: cache.cli("impact", "--upgrade", *arguments, workspace=project.path, env=env)


def test_the_lines_that_break_with_their_cures(impact):
    done = impact("till@2.0", "--json")
    assert done.returncode == 1, done.stderr
    answer = json.loads(done.stdout)
    breaks = {f"{each['path']}:{each['line']}": each for each in answer["breaks"]}
    assert {place: each["certain"] for place, each in breaks.items()} == marked(PROJECT, "break")
    assert breaks["app.py:2"]["cure"] == 'the package says "Deprecated since 1.0: use Till.open instead."'
    assert breaks["app.py:17"]["cure"] == "till/CHANGES.md:2: - The parameter `tax` is now `rate`."
    assert "now defined at till/money.py:4" in breaks["app.py:4"]["cure"]
    assert [(each["line"], "use a scale" in each["cure"]) for each in answer["deprecated"]] == [(14, True)]
    assert [(each["repo"], each["line"]) for each in answer["packages"]] == [("pkg:pypi/plugin@0.6", 1)]
    assert answer["requirements"] == ["coins>=2"]


def test_an_upgrade_that_breaks_nothing_says_what_it_cannot_see(impact):
    done = impact("till==1.1")
    assert done.stdout.startswith("pkg:pypi/till@1.0 → 1.1: 0 certain and 0 possible breaks, 0 deprecated, among ")
    assert "Not seen: changes of behaviour" in done.stdout
    assert done.returncode == 0


@pytest.fixture
def elsewhere(tmp_path):
    """A registry, and a way to check a project against it as a user whose home folder is `tmp_path`."""
    with Registry() as registry, Cache(tmp_path / "cache") as cache:
        env = {"HOME": str(tmp_path), "npm_config_registry": registry.url, "GOPROXY": f"{registry.url}/go"}
        env |= {"GOMODCACHE": str(tmp_path / "modules")}

        def run(files, *arguments):
            write(tmp_path / "app", files)
            done = cache.cli(*arguments, "--json", workspace=tmp_path / "app", env=env)
            assert done.stdout, done.stderr
            return json.loads(done.stdout)

        yield registry, run


def verdicts(answer):
    return {f"{each['path']}:{each['line']}": each["certain"] for each in answer["breaks"]}


def test_types_that_move_into_an_npm_package_whose_exports_close_a_path(elsewhere):
    need("npm")
    registry, run = elsewhere
    kept = "export declare function ring(price: number): void;\n"
    exports = {".": {"types": "./dist/index.d.ts", "default": "./dist/index.js"}}
    registry.add_npm("till", "2.0.0", {"dist/index.d.ts": kept, "dist/index.js": "", "old.d.ts": kept}, exports=exports)
    files = {
        ".gitignore": "node_modules\n",
        "package.json": '{"dependencies": {"till": "1.0.0"}, "devDependencies": {"@types/till": "1.0.0"}}',
        "node_modules/till/package.json": '{"name": "till", "version": "1.0.0"}',
        "node_modules/till/index.js": "\n",
        "node_modules/@types/till/package.json": '{"name": "@types/till", "version": "1.0.0"}',
        "node_modules/@types/till/index.d.ts": kept + "export declare function weigh(): void;\n",
        "node_modules/@types/till/old.d.ts": kept,
        "all.ts": 'export * from "till";\n',
        "old.ts": 'import { ring } from "till/old"; // +break\n',
        "others.ts": 'import "till/old"; // +break\nexport * from "till/old"; // +break\nimport "till";\n',
        "app.ts": 'import { ring, weigh } from "./all"; // +break\nring(1);\nweigh(); // +break\n',
    }
    assert verdicts(run(files, "impact", "--upgrade", "till@2.0.0")) == marked(files, "break")


def test_the_next_major_version_of_a_go_module(elsewhere, tmp_path):
    need("go")
    registry, run = elsewhere
    kept = "package till\n\ntype Till struct{}\n\nfunc (t Till) Total() {}\n\nfunc Weigh(s Scale) {}\n\n"
    old = "func New() Till { return Till{} }\n\nfunc Open() {}\n\ntype Scale interface{ Read() }\n"
    new = "func New() (Till, error) { return Till{}, nil }\n\ntype Scale interface {\n\tRead()\n\tTare()\n}\n"
    write(tmp_path / "modules/example.com/till@v1.0.0", {"till.go": kept + old})
    registry.add_module("example.com/till/v2", "v2.0.0", {"till.go": kept + new})
    program = """\
package app

import "example.com/till"

type spring struct{}

func (spring) Read() {}

func run() {
	t := till.New() // +break
	t.Total()
	till.Open() // +break
	till.Weigh(spring{}) // +break
}
"""
    files = {"go.mod": "module app\n\ngo 1.21\n\nrequire example.com/till v1.0.0\n", "app.go": program}
    answer = run(files, "impact", "--upgrade", "example.com/till/v2@v2.0.0")
    assert verdicts(answer) == marked(files, "break")
    assert any("must also change to example.com/till/v2." in each for each in answer["notes"])


def test_java_just_after_the_upgrade(elsewhere, tmp_path):
    registry, run = elsewhere
    members = {
        "1": "public Long total() {} public void close() {} protected void hook() {}",
        "2": "public long total() {}",
    }
    for version, text in members.items():
        source = f"package org.acme;\npublic class Till {{ {text} }}\n"
        registry.add_jar(f"org.acme:till:{version}", {"org/acme/Till.java": source})
    for path, content in registry.pages.items():
        (file := tmp_path / ".m2/repository" / path.removeprefix("/maven/")).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    program = """\
import org.acme.Till;

class Shop extends Till {
    @Override
    protected void hook() { // +break
        Long sum = total();
        close(); // +break
    }
}
"""
    poms = [{"pom.xml": pom_of("org.acme:app:1", dependencies(f"org.acme:till:{each}"))} for each in members]
    files = {"src/main/java/Shop.java": program}
    run(files | poms[0], "files", "--repo", "pkg:maven")
    assert verdicts(run(poms[1], "impact", "--upgrade", "org.acme:till@2")) == marked(files, "break")


def test_a_use_in_a_large_file_or_outside_a_sparse_checkout_is_read(upstream, cache):
    use = "from till.old import scrap\n"
    upstream.commit({"large.py": use + "# padding\n" * 60_000, "far/use.py": use, ".gitignore": ".venv\n"})
    upstream.git("sparse-checkout", "set", "near")
    write(upstream.path, installed("till", "1.0", OLD))
    with Registry() as registry:
        registry.add_wheel("till", "2.0", NEW)
        env = dict.fromkeys(("PIP_INDEX_URL", "UV_DEFAULT_INDEX"), f"{registry.url}/simple")
        done = cache.cli("impact", "--upgrade", "till@2.0", "--json", workspace=upstream.path, env=env)
    assert (done.returncode, verdicts(json.loads(done.stdout))) == (1, {"far/use.py:1": True, "large.py:1": True})
