"""What listed repositories provide and require of each other. Nothing is installed."""

import json
from types import SimpleNamespace

import pytest
from support import Cache, Upstream

OLD = "def pay(a):\n    return a\n\n\ndef void():\n    pass\n"
NEW = "import pygments\n\n\ndef pay(a, currency):\n    raise ValueError(currency)\n"
TRACEBACK = """Traceback (most recent call last):
  File "/srv/shop/cart.py", line 5, in check_out
    return pay(1)
  File "/srv/venv/lib/python3.12/site-packages/paylib/core.py", line 2, in pay
    return a
TypeError: no
"""


def pyproject(name, *needs):
    return {"pyproject.toml": f'[project]\nname = "{name}"\ndependencies = {json.dumps(needs)}\n'}


def uv_lock(**versions):
    entries = "".join(f'[[package]]\nname = "{name}"\nversion = "{its}"\n' for name, its in versions.items())
    return {"uv.lock": "# padding\n" * 1000 + entries}


PAYLIB = pyproject("paylib", "Pygments>=2") | {
    "src/paylib/__init__.py": "",
    "src/paylib/base.py": "class Gateway:\n    pass\n",
}
GATEWAYS = {
    "middle.py": "import paylib.base as b\nclass Middle(b.Gateway): ...\n",
    "other.py": "import middle\nclass Other(middle.Middle): ...\n",
    "names.py": "from middle import Middle as Renamed\n",
    "gateways/card.py": "from names import Renamed\n\n\nclass Card(Renamed):\n    pass\n",
}
GO_LIB = "package lib\n\nfunc Open({}) {{}}\n"
REPOSITORIES = {
    "payments": {"v1.0": PAYLIB | {"src/paylib/core.py": OLD}, "v2.0": {"src/paylib/core.py": NEW}},
    "shop": {
        "": pyproject("shop", "paylib==1.0")
        | {"cart.py": "from paylib.core import pay\n\n\ndef check_out():\n    return pay(1)\n"}
        | {"doc.py": '"""\nimport paylib\n"""\n'}
    },
    "kiosk": {
        "": pyproject("kiosk", "paylib>=2")
        | uv_lock(paylib="2.0.0", pygments="2.17.2")
        | GATEWAYS
        | {"till.py": 'from paylib import core\n\ncore.pay(1, "EUR")\n'}
    },
    "legacy": {
        "": {"requirements/base.txt": "paylib==0.5\r\n", "old.py": "import paylib.core\n\npaylib.core.pay(1)\n"}
    },
    "billing": {"": pyproject("billing") | uv_lock() | {"utils.py": "def rounded(a):\n    pass\n"}},
    "web": {
        "": pyproject("web")
        | {
            "view.py": "from utils import rounded\n\nrounded(1)\n",
            "a.ts": "export const o = { paylib: 1 };\no.paylib;\n",
        }
    },
    "golib": {
        "v1.2.0": {"go.mod": "module ex.com/lib\n", "lib.go": GO_LIB.format("")},
        "v2.0.0": {"go.mod": "module ex.com/lib/v2\n", "lib.go": GO_LIB.format("path string")},
    },
    "goapp": {
        "": {
            "go.mod": "module ex.com/app\n\ngo 1.21\n\nrequire ex.com/lib v1.2.0\n",
            "main.go": 'package main\n\nimport "ex.com/lib"\n\nfunc main() {\n\tlib.Open()\n}\n',
        }
    },
    "ui": {
        "@acme/ui@1.1.0": {
            "packages/ui/package.json": '{"name": "@acme/ui"}',
            "packages/ui/src/index.ts": "export function show() {}\n",
        },
        "@acme/ui@2.0.0": {"packages/ui/src/index.ts": "\nexport function show(text: string) {}\n"},
    },
    "site": {
        "": {
            "package.json": '{"dependencies": {"@acme/ui": "^1.0.0"}}',
            "page.ts": 'import { show } from "@acme/ui";\n\nshow();\n',
        }
    },
}


@pytest.fixture(scope="module")
def acme(tmp_path_factory):
    folder = tmp_path_factory.mktemp("across")
    for name, commits in REPOSITORIES.items():
        upstream = Upstream(folder / "acme" / name)
        for tag, files in commits.items():
            upstream.commit(files)
            if tag:
                upstream.git("tag", tag)
    prefix = f"{(folder / 'acme').as_posix().lstrip('/')}/"
    with Cache(folder / "cache") as cache:
        cache.sync(folder / "acme/*", max_file_size="4KB")
        server = cache.serve(folder / "acme/*", max_file_size="4KB")

        def ask(tool, **arguments):
            return server.call(tool, **arguments).text.replace(prefix, "")

        yield SimpleNamespace(ask=ask, cache=cache, folder=folder / "acme", prefix=prefix)


def body(reply):
    return reply.partition("\n\n")[2].splitlines()


@pytest.mark.parametrize("name", ["paylib", "payments", "pkg:pypi/PayLib"])
def test_the_dependants_of_a_package_or_a_repository(acme, name):
    assert body(acme.ask("list_repos", depends_on=name)) == [
        "kiosk: imported by 2 files",
        "  pyproject.toml: paylib >=2, locked at 2.0.0",
        "legacy: imported by 1 file",
        "  requirements/base.txt: paylib ==0.5, locked at 0.5",
        "shop: imported by 1 file",
        "  pyproject.toml: paylib ==1.0, locked at 1.0",
    ]


def test_indirect_dependants_by_a_large_lock_file_and_through_a_listed_library(acme):
    assert body(acme.ask("list_repos", depends_on="pygments", repo="!legacy")) == [
        "payments: imported by 1 file",
        "  pyproject.toml: pygments >=2, not locked",
        "kiosk: imported by 0 files",
        "  uv.lock: pygments, locked at 2.17.2, indirect",
        "shop: imported by 0 files",
        "  pyproject.toml: pygments >=2, not locked, through paylib",
    ]


@pytest.mark.parametrize("name", ["golib", "ex.com/lib/v2", "lib"])
def test_every_major_version_of_a_module_counts(acme, name):
    assert body(acme.ask("list_repos", depends_on=name)) == [
        "goapp: imported by 1 file",
        "  go.mod: ex.com/lib v1.2.0, locked at v1.2.0",
    ]


def test_a_question_that_has_no_answer(acme):
    assert acme.ask("list_repos", depends_on="billing").startswith('No repository was found to require "billing".')
    assert "without a version" in acme.ask("list_repos", depends_on="paylib<2")


def test_one_hit_for_each_repository(acme):
    for mode in ("literal", "ranked", "boolean"):
        reply = acme.ask("search_code", query="paylib", mode=mode, output="repos", repo="shop,legacy,web", limit=2)
        assert reply.startswith("6 files match in 3 repositories; showing 1-2. More: offset=2."), reply
    reply = acme.ask("search_code", query="rounded", mode="literal", output="repos", context_lines=0)
    assert "skipped as too large" not in reply
    note = "Note: 2 files skipped as too large (over 4096 bytes) and not searched: billing: uv.lock, kiosk: uv.lock."
    assert note in acme.ask("search_code", query="rounded|padding", mode="regex")
    assert body(reply) == [
        *("## billing: utils.py", "(the best of 1 matching file)", "1: def rounded(a):", ""),
        *("## web: view.py", "(the best of 1 matching file)", "1: from utils import rounded"),
    ]


def test_a_frame_in_an_installed_package_leads_to_its_repository_at_the_pin(acme):
    reply = acme.ask("search_code", query=TRACEBACK, context_lines=0)
    assert {"## shop: cart.py", "## payments@v1.0: src/paylib/core.py", "2:     return a"} <= set(body(reply)), reply
    assert "outside what was searched" not in reply


@pytest.mark.parametrize(
    ("repo", "path", "source", "note"),
    [
        ("shop", "/v/site-packages/paylib/core.py", "payments@v1.0: src/paylib/core.py", "shop requires paylib 1.0"),
        ("kiosk", "/v/site-packages/paylib/core.py", "payments: src/paylib/core.py", ""),
        ("legacy", "/v/site-packages/paylib/core.py", "payments: src/paylib/core.py", "no tag was found"),
        ("", "/v/site-packages/paylib/core.py", "payments: src/paylib/core.py", "Nothing tells which version"),
        ("", "/root/go/pkg/mod/ex.com/lib@v1.2.0/lib.go", "golib@v1.2.0: lib.go", ""),
        ("", "/app/node_modules/@acme/ui/src/index.ts", "ui@@acme/ui@1.1.0: packages/ui/src/index.ts", ""),
    ],
)
def test_a_path_in_an_installed_package(acme, repo, path, source, note):
    reply = acme.ask("read_file", repo=repo, path=path)
    assert source in reply and note in reply, reply


def headers(reply):
    return [line for line in body(reply) if line.startswith(("## ", "(requires"))]


@pytest.mark.parametrize(
    ("name", "repo", "at", "defined", "note"),
    [
        ("pay", "shop", "cart.py:5", "payments@v1.0: src/paylib/core.py", "shop requires paylib 1.0, so"),
        ("pay", "kiosk", "till.py:3", "payments: src/paylib/core.py", ""),
        ("pay", "legacy", "old.py:3", "payments: src/paylib/core.py", "paylib 0.5, but no tag was found"),
        ("Open", "goapp", "main.go:6", "golib@v1.2.0: lib.go", ""),
        ("show", "site", "page.ts:3", "ui@@acme/ui@1.1.0: packages/ui/src/index.ts", "requires @acme/ui ^1.0.0"),
        ("pay", "shop", "/v/site-packages/paylib/core.py:1", "payments@v1.0: src/paylib/core.py", ""),
    ],
)
def test_a_definition_is_that_of_the_pinned_version(acme, name, repo, at, defined, note):
    reply = acme.ask("find_symbol", name=name, repo=repo, at=at, show="definitions")
    assert (headers(reply), "is certainly the one" in reply, note in reply) == ([f"## {defined}"], True, True), reply


def test_callers_of_every_version_are_marked_with_their_pins(acme):
    reply = acme.ask("find_symbol", name="pay", show="callers")
    assert "3 certain calls" in reply
    assert sorted(zip(headers(reply)[::2], headers(reply)[1::2], strict=True)) == [
        ("## kiosk: till.py", "(requires paylib 2.0.0)"),
        ("## legacy: old.py", "(requires paylib 0.5)"),
        ("## shop: cart.py", "(requires paylib 1.0)"),
    ]
    assert headers(acme.ask("find_symbol", name="Open", show="callers")) == [
        "## goapp: main.go",
        "(requires ex.com/lib v1.2.0, another major version)",
    ]


def test_a_module_that_merely_matches_is_possible(acme):
    assert "1 possible call" in acme.ask("find_symbol", name="rounded", show="callers")
    assert "may be defined in" in acme.ask("find_symbol", name="rounded", at="view.py:3")


PYTHON_IMPORTERS = ["## kiosk: till.py", "## legacy: old.py", "## shop: cart.py"]


@pytest.mark.parametrize(
    ("name", "importers"),
    [
        ("paylib.core", PYTHON_IMPORTERS),
        ("paylib", ["## kiosk: middle.py", *PYTHON_IMPORTERS]),
        ("@acme/ui", ["## site: page.ts"]),
        ("ex.com/lib", ["## goapp: main.go"]),
    ],
)
def test_the_references_of_a_module_are_its_importers(acme, name, importers):
    reply = acme.ask("find_symbol", name=name, show="references")
    assert sorted([each for each in headers(reply) if each[0] == "#"][: len(importers)]) == importers, reply
    reply = acme.ask("find_impact", symbol=name)
    assert set(importers) <= set(headers(reply)), reply


def test_implementations_visit_only_what_the_filters_select(acme):
    reply = acme.ask("find_symbol", name="Gateway", show="implementations", repo="kiosk", path="gateways")
    assert body(reply) == [
        "## kiosk: gateways/card.py",
        "(requires paylib 2.0.0)",
        "(in Card, through Middle)",
        "4: class Card(Renamed):",
    ]
    assert "outside the filters" not in reply


def breaks(reply):
    return [line for line in body(reply) if line.startswith(("## ", "(requires")) or line[:1].isdigit()]


@pytest.mark.parametrize(
    ("upgrade", "repo", "expected"),
    [
        ("paylib@v2.0", "shop,kiosk", ["## shop: cart.py", "(requires paylib 1.0)", "5: return pay(1)"]),
        ("payments@1.0", "kiosk", ["## kiosk: till.py", "(requires paylib 2.0.0)", '3: core.pay(1, "EUR")']),
        ("@acme/ui@2.0.0", "", ["## site: page.ts", "(requires @acme/ui ^1.0.0)", "3: show();"]),
        (
            "golib@v2.0.0",
            "",
            ["## goapp: main.go", "(requires ex.com/lib v1.2.0, another major version)", "6: lib.Open()"],
        ),
    ],
)
def test_each_user_is_held_from_its_pin_to_a_tag(acme, upgrade, repo, expected):
    reply = acme.ask("find_impact", upgrade=upgrade, repo=repo)
    assert (breaks(reply), "1 certain and 0 possible breaks" in reply) == (expected, True), reply


def test_an_upgrade_that_cannot_be_checked_says_so(acme):
    assert acme.ask("find_impact", upgrade="paylib@v2.0", repo="legacy").startswith(
        "This is partial: the paylib 0.5 of"
    )
    assert "The nearest are: v1.0, v2.0" in acme.ask("find_impact", upgrade="paylib@v3.0")
    assert "was found to require" in acme.ask("find_impact", upgrade="paylib@v2.0", repo="web")


def test_a_librarys_change_breaks_the_users_of_older_versions(acme):
    reply = acme.ask("find_impact", repo="payments", base="v1.0", head="v2.0", show="breaks")
    assert breaks(reply) == [
        *("## legacy: old.py", "(requires paylib 0.5)", "3: paylib.core.pay(1)"),
        *("## shop: cart.py", "(requires paylib 1.0)", "5: return pay(1)"),
    ]


def test_a_users_change_is_held_to_the_version_that_it_pins(acme, tmp_path):
    (app := Upstream(tmp_path / "app")).commit(pyproject("app", "paylib==1.0"))
    (app.path / "new.py").write_text('from paylib.core import pay, void\n\npay(1)\npay(1, "EUR")\n')
    server = acme.cache.serve(acme.folder / "*", workspace=app.path, max_file_size="4KB")
    reply = server.call("find_impact", show="breaks").text
    assert (breaks(reply)[1:], "1 certain and 0 possible" in reply) == (['4: pay(1, "EUR")'], True), reply
