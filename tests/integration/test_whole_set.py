"""Which test files are in the whole set, for each way in which a change can reach a test."""

import json
import re

import pytest
from support import Cache, Upstream

FILES = {
    # Python
    "py/pyproject.toml": "[project]\nname = 'shop'\n",
    "py/uv.lock": "version = 1\n",
    "py/shop/__init__.py": "from .prices import rounded as round_off\n",
    "py/shop/prices.py": "def rounded():\n    return 'rounded'\n\n\ndef taxed():\n    return 'taxed'\n",
    "py/shop/table.py": "def build():\n    return 'built'\n\n\nTABLE = build()\nLIMIT = 'limit'\nprint('loaded')\n",
    "py/shop/net.py": "def fetch_rate():\n    return 'rate'\n\n\ndef reset():\n    return 'reset'\n",
    "py/shop/till.py": """\
import json


class Till(json.JSONEncoder):
    def default(self, value):
        return 'default'

    def ring_up(self):
        return 'rung'


def sell(till):
    return till.ring_up()


def receipt():
    return open("templates/receipt.html")
""",
    "py/shop/commands.py": "def run_export():\n    return 'export'\n",
    "py/shop/dispatch.py": "from shop import commands\n\n\ndef dispatch(name):\n    return getattr(commands, name)()\n",
    "py/shop/cli.py": "def main():\n    return 'main'\n",
    "py/templates/receipt.html": '{% include "footer.html" %}\n',
    "py/templates/footer.html": "footer\n",
    "py/mystery.dat": "mystery\n",
    "py/README.md": "readme\n",
    "py/tests/conftest.py": "import pytest\nfrom shop import prices\n\n\n@pytest.fixture\ndef tax():\n"
    "    return prices.taxed()\n",
    "py/tests/test_alias.py": "from shop import round_off\n\n\ndef test_it():\n    round_off()\n",
    "py/tests/test_fixture.py": "def test_it(tax): ...\n",
    "py/tests/test_limit.py": "from shop.table import LIMIT\n\n\ndef test_it():\n    assert LIMIT\n",
    "py/tests/test_mock.py": "from unittest import mock\n\n\n@mock.patch('shop.net.fetch_rate')\ndef test(it): ...\n",
    "py/tests/test_encode.py": "from shop.till import Till\n\n\ndef test_it():\n    Till().encode(1j)\n",
    "py/tests/test_sell.py": "from shop.till import sell\n\n\ndef test_it(any_till):\n    sell(any_till)\n",
    "py/tests/test_paper.py": "from shop.till import receipt\n\n\ndef test_it():\n    receipt()\n",
    "py/tests/test_names.py": "from shop.dispatch import dispatch\n\n\ndef test_it():\n    dispatch(NAME)\n",
    "py/tests/test_program.py": "import subprocess\n\n\ndef test_it():\n    subprocess.run(['shop'])\n",
    "py/tests/db/conftest.py": "import pytest\nfrom shop.net import reset\n\n\n@pytest.fixture(autouse=True)\n"
    "def clean():\n    reset()\n",
    "py/tests/db/test_rows.py": "def test_it(): ...\n",
    "py/tests/plugin.py": "import pytest\n\n\n@pytest.fixture\ndef any_till():\n    return 'any'\n",
    # Django
    "site/manage.py": "import django\n",
    "site/urls.py": """\
from django.urls import path
from store import views

urlpatterns = [path("orders/<int:id>/", views.order), path("orders/<int:id>/pay/", views.pay, name="paying")]
""",
    "site/store/__init__.py": "",
    "site/store/views.py": """\
from django.shortcuts import render


def totalled():
    return 'total'


def order(request, id):
    return render(request, "order.html", {"total": totalled()})


def pay(request, id):
    return 'paid'
""",
    "site/store/templates/order.html": "{{ total|in_euros }}\n",
    "site/store/templatetags/money.py": "from django import template\n\nregister = template.Library()\n\n\n"
    "@register.filter\ndef in_euros(value):\n    return 'euros'\n",
    "site/store/apps.py": "class Config:\n    def ready(self):\n        from store import signals\n",
    "site/store/signals.py": "from django.db.models.signals import post_save\nfrom django.dispatch import receiver\n"
    "@receiver(post_save)\ndef saved(**given):\n    return 'saved'\n",
    "site/store/test_order.py": "def test_it(self):\n    self.client.get('/orders/7/')\n",
    "site/store/test_by_name.py": "from django.urls import reverse\n\n\ndef test_it(self):\n    reverse('paying')\n",
    "site/store/test_by_hole.py": "def test_it(self, action):\n    self.client.post(f'/orders/7/{action}/')\n",
    "site/store/test_no_request.py": "def test_it(self): ...\n",
    # TypeScript
    "web/package.json": '{"devDependencies": {"vitest": "3"}}\n',
    "web/pnpm-lock.yaml": "lockfileVersion: 9\n",
    "web/vitest.config.ts": "export default { test: { setupFiles: ['./prepare.ts'] } }\n",
    "web/prepare.ts": "import { connect } from './db'\nconnect()\n",
    "web/db.ts": "export function connect() { return 'connect' }\n",
    "web/rates.json": '{"euro": "rate"}\n',
    "web/money.ts": "import rates from './rates.json'\nexport const convert = () => rates.euro\n"
    "export function show() { return 'show' }\n",
    "web/index.ts": "export * from './money'\n",
    "web/Chart.ts": "export default function () { return 'chart' }\n",
    "web/page.ts": "export const load = () => import('./Chart')\n",
    "web/a.test.ts": "import { convert } from '.'\nit('converts', () => convert())\n",
    "web/b.test.ts": "import { show } from '@/money'\nit('shows', () => show())\n",
    "web/c.test.ts": "import { load } from './page'\nit('loads', () => load())\n",
    "web/Till.ts": "export class Till { constructor() { return 'till' } }\n",
    "web/d.test.ts": "let all: any\nit('opens', async () => { all = await bring(NAME); new all.Till() })\n",
    "web/__snapshots__/c.test.ts.snap": "snapshot\n",
    "api/package.json": '{"scripts": {"test": "jest"}}\n',
    "api/stock.js": "exports.counted = () => 'count'\n",
    "api/app.js": """\
const express = require('express')
const { counted } = require('./stock')
const app = express()
app.get('/stock/:id', (request, response) => response.send(counted()))
app.get('/health', (request, response) => response.send('up'))
module.exports = app
""",
    "api/x.test.js": "const app = require('./app')\nit('counts', () => request(app).get('/stock/7'))\n",
    "api/y.test.js": "const app = require('./app')\nit('is up', () => request(app).get('/health'))\n",
    # Go
    "go/go.mod": "module example.com/shop\n",
    "go/cash/cash.go": """\
package cash

type Coin struct{}

func (Coin) String() string { return "coin" }

func Round() string { return "round" }

func register() string { return "register" }

func init() { register() }
""",
    "go/cash/round_test.go": "package cash\n\nfunc TestRound(t *testing.T) { Round() }\n",
    "go/cash/golden_test.go": 'package cash\n\nfunc TestGolden(t *testing.T) { os.ReadDir("testdata") }\n',
    "go/cash/testdata/one.txt": "golden\n",
    "go/Makefile": "start:\n\tgo mod init cash/cash.go\n",
    "go/sale/sale_test.go": 'package sale\n\nimport "example.com/shop/cash"\n\n'
    "func TestPrint(t *testing.T) { fmt.Print(cash.Coin{}) }\n",
    "go/apart/apart_test.go": "package apart\n\nfunc TestApart(t *testing.T) {}\n",
    # Java
    "jvm/pom.xml": "<project></project>\n",
    "jvm/mvnw": "",
    "jvm/src/main/java/a/Clock.java": 'package a;\n@Component class Clock { String tick() { return "tick"; } }\n',
    "jvm/src/main/java/a/Sums.java": 'package a;\nclass Sums { static String addUp() { return "sum"; } }\n',
    "jvm/src/main/java/a/Bank.java": 'package a;\n@Service class Bank { @Transactional void payOut() { f("out"); } }\n',
    "jvm/src/main/java/a/Desk.java": "package a;\nclass Desk { static void serveAll(Bank bank) { bank.payOut(); } }\n",
    "jvm/src/test/java/a/AppTest.java": "package a;\n@SpringBootTest class AppTest { @Test void starts() {} }\n",
    "jvm/src/test/java/a/Base.java": "package a;\nabstract class Base { @BeforeEach void up() { Sums.addUp(); } }\n",
    "jvm/src/test/java/a/ChildTest.java": "package a;\nclass ChildTest extends Base {\n"
    "@Test void runs() { Desk.serveAll(null); } }\n",
    "jvm/src/main/java/a/tests.py": "def is_even(number): ...\n",
}


def under(folder):
    return " ".join(sorted(re.findall(rf"(?m)^{folder}/(?:\S+/)?(test_\w+|\w(?=\.test\.ts$))", "\n".join(FILES))))


CASES = {
    "an alias in a package": ("py/shop/prices.py", "'rounded'", "test_alias", ""),
    "a fixture": ("py/shop/prices.py", "'taxed'", "test_fixture", ""),
    "an automatic fixture": ("py/shop/net.py", "'reset'", "test_rows", "in py/tests/db/, since the change reaches"),
    "a plugin's fixture": ("py/tests/plugin.py", "'any'", "test_sell", ""),
    "a mock": ("py/shop/net.py", "'rate'", "test_mock", ""),
    "a call on import": ("py/shop/table.py", "'built'", "test_limit", ""),
    "a statement": ("py/shop/table.py", "'loaded'", "test_limit", "runs when py/shop/table.py is loaded"),
    "a method that a library calls": ("py/shop/till.py", "'default'", "test_encode", ""),
    "a possible use": ("py/shop/till.py", "'rung'", "test_sell", ""),
    "a module as a value": ("py/shop/commands.py", "'export'", "test_names", ""),
    "a program": ("py/shop/cli.py", "'main'", "test_program", ""),
    "an included template": ("py/templates/footer.html", "footer", "test_paper", ""),
    "a file that cannot be placed": ("py/mystery.dat", "mystery", under("py"), "what uses py/mystery.dat could not"),
    "a lock file": ("py/uv.lock", "1", under("py"), "in py/, since py/uv.lock has changed"),
    "prose": ("py/README.md", "readme", "", ""),
    "a request": ("site/store/views.py", "'total'", "test_order", ""),
    "a route's name, and a hole in its path": ("site/store/views.py", "'paid'", "test_by_hole test_by_name", ""),
    "a template's filter": ("site/store/templatetags/money.py", "'euros'", "test_order", ""),
    "a receiver": ("site/store/signals.py", "'saved'", under("site"), "reaches site/store/apps.py, which is loaded"),
    "a set-up file": ("web/db.ts", "'connect'", "a b c d", "reaches web/prepare.ts, which is loaded before them"),
    "imported data": ("web/rates.json", '"rate"', "a", ""),
    "an alias of a path": ("web/money.ts", "'show'", "b", ""),
    "a lazy import": ("web/Chart.ts", "'chart'", "c", ""),
    "a module of unknown type": ("web/Till.ts", "'till'", "d", ""),
    "a snapshot": ("web/__snapshots__/c.test.ts.snap", "snapshot", "c", ""),
    "the runner's config": ("web/vitest.config.ts", "'./prepare.ts'", "a b c d", "web/vitest.config.ts has changed"),
    "a handler that is a lambda": ("api/stock.js", "'count'", "x", ""),
    "one file of a package": ("go/cash/cash.go", '"round"', "round_test", ""),
    "an implied interface": ("go/cash/cash.go", '"coin"', "sale_test", ""),
    "a package's start": ("go/cash/cash.go", '"register"', "golden_test round_test sale_test", ""),
    "a folder of data": ("go/cash/testdata/one.txt", "golden", "golden_test", ""),
    "a container": ("jvm/src/main/java/a/Clock.java", '"tick"', "AppTest", ""),
    "an annotation that only wraps": ("jvm/src/main/java/a/Bank.java", '"out"', "ChildTest", ""),
    "a base class": ("jvm/src/main/java/a/Sums.java", '"sum"', "ChildTest", ""),
}
"""The file and the text in it that is edited, the names of the test files, and a part of the reason for widening."""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    shop = Upstream(folder / "shop")
    shop.commit(FILES)
    with Cache(folder / "cache") as cache:
        shop.server, shop.cache = cache.serve(workspace=shop.path), cache
        yield shop


def ask(shop, edits, **arguments):
    for path, text in edits.items():
        (shop.path / path).unlink(missing_ok=True) if text is None else (shop.path / path).write_text(text)
    try:
        return shop.server.call("find_impact", **arguments).text
    finally:
        shop.git("checkout", ".")
        shop.git("clean", "-fd")


def listed(text):
    return " ".join(sorted(re.findall(r"^(?:py|api|site|web|go|jvm)/(?:\S+/)?(\w+)\.\S+$", text, re.MULTILINE)))


@pytest.mark.parametrize("case", CASES)
def test_the_whole_set(shop, case):
    path, old, expected, reason = CASES[case]
    text = ask(shop, {path: FILES[path].replace(old, old[:-1] + "2" + old[-1])}, show="tests")
    assert listed(text) == expected
    assert reason in text if reason else "It has all" not in text


def test_the_importers_of_what_is_gone_fail_to_load(shop):
    renamed = FILES["py/shop/till.py"].replace("def sell", "def vend")
    assert listed(ask(shop, {"py/shop/till.py": renamed}, show="tests")) == "test_sell"
    assert listed(ask(shop, {"py/shop/table.py": None}, show="tests")) == "test_limit"
    assert listed(ask(shop, {"web/Chart.ts": None}, show="tests")) == "c"


def test_a_comment_and_a_new_function_affect_no_test(shop):
    edited = "# Prices.\n\n\n" + FILES["py/shop/prices.py"] + "\n\ndef discounted(): ...\n"
    assert "None of the 26 test files reaches it." in ask(shop, {"py/shop/prices.py": edited})


def test_the_routes_that_run_a_change_and_the_tests_that_request_them(shop):
    assert "Routes that may run it, nearest first: ANY /orders/<int:id>/." in ask(shop, {}, symbol="totalled")
    answer = json.loads(shop.cache.cli("impact", "totalled", "--json", workspace=shop.path).stdout)
    route = {"method": "ANY", "path": "/orders/<int:id>/", "repo": "workspace/shop", "handler": "order"}
    assert answer["routes"] == [route | {"chain": ["order", "totalled"]}]
    assert [(each["path"], each["names"], each["distance"]) for each in answer["tests"]] == [
        ("site/store/test_order.py", ["test_it"], 2)
    ]


def test_each_project_has_its_own_command_and_most_of_a_suite_gets_the_plain_one(shop):
    edits = {"py/uv.lock": "", "web/rates.json": "{}", "jvm/pom.xml": "", "go/cash/testdata/one.txt": ""}
    assert re.findall(r"^cd .*", ask(shop, edits), re.MULTILINE) == [
        "cd go && go test ./cash",
        "cd jvm && ./mvnw test",
        "cd py && uv run python -m pytest",
        "cd web && pnpm exec vitest run a.test.ts",
    ]


def test_the_data_is_whole_whatever_the_limits_and_names_each_repository(shop, upstream):
    upstream.commit({"test_buy.py": "from shop.prices import taxed\n\n\ndef test_buys():\n    taxed()\n"})
    done = shop.cache.cli("impact", "taxed", "--json", "--limit=1", "--depth=1", upstream, workspace=shop.path)
    answer, own = json.loads(done.stdout), "workspace/shop"
    assert answer["all_tests"] == sorted([f"{upstream.name}: test_buy.py", f"{own}: py/tests/test_fixture.py"])
    assert answer["test_commands"] == [
        f"cd py && uv run python -m pytest tests/test_fixture.py  # in {own}",
        f"python -m pytest  # in {upstream.name}",
    ]
    assert [(each["names"], each["distance"], each["chain"]) for each in answer["tests"]] == [
        (["test_buys"], 1, ["taxed"]),
        (["test_it"], 2, ["tax", "taxed"]),
    ]
