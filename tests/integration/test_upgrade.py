"""What another version of an installed package would break."""

import json

import pytest
from support import Cache, Upstream
from support.navigation import marked
from support.registry import Registry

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
    ".gitignore": ".venv\n",
}
SITE = ".venv/lib/python3.11/site-packages"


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
    for path, text in (installed("till", "1.0", OLD) | plugin).items():
        (project.path / path).parent.mkdir(parents=True, exist_ok=True)
        (project.path / path).write_text(text)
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
    done = impact("till@1.1")
    assert done.stdout.startswith("pkg:pypi/till@1.0 → 1.1: 0 certain and 0 possible breaks, 0 deprecated, among ")
    assert "Not seen: changes of behaviour" in done.stdout
    assert done.returncode == 0
