"""What a change breaks, which tests reach it, and what depends on it."""

import json
import re

import pytest
from support import Cache, Upstream
from support.navigation import marked

BEFORE = {
    "shop/__init__.py": "from .cash import open_drawer\n",
    "shop/cash.py": """\
from abc import ABC, abstractmethod
from dataclasses import dataclass


def open_drawer(): ...


def ring_up(price, tax=0):
    return price


def rounded(price):
    return price


@dataclass
class Coin:
    value: int


class Till(ABC):
    @abstractmethod
    def total(self): ...

    def close(self): ...
""",
    "shop/sale.py": """\
from shop.cash import Coin, Till, ring_up, rounded


class Basic(Till):  # +break
    def total(self): ...  # ?break


def sell(thing, till: Till):
    ring_up(1, tax=2)  # +break
    ring_up(*thing)
    till.close()  # +break
    thing.close()  # ?break
    Coin(1)  # +break
    return rounded(3)


def day():
    return sell(1, Basic())


def week():
    return day() + week()
""",
    "shop/mended.py": "from shop.cash import ring_up\n\nring_up(1, tax=2)\n",
    "shop/old.py": "",
    "shop/start.py": "import shop.old  # +break\n",
    "tests/conftest.py": "import pytest\nfrom shop.sale import day\n\n\n@pytest.fixture\ndef sold():\n  return day()\n",
    "tests/test_cash.py": "from shop import cash\n\n\ndef test_rounds():\n  cash.rounded(1)\n\n\ndef test_no(): ...\n",
    "tests/test_days.py": "def test_sold(sold): ...\n\n\ndef test_other(tmp_path): ...\n",
    "tests/test_apart.py": "def test_apart(): ...\n",
    "settings.yaml": "a: 1\n",
    "web/money.ts": """\
export function format(cents: number) { return ""; }
export const LIMIT = 3;
export interface Sink { write(text: string): void }
""",
    "web/app.ts": """\
import { format, Sink } from "./money";
import { LIMIT } from "./money"; // +break
class Console implements Sink { // +break
  write(text: string) { format(1); } // +break
}
""",
    "web/file.ts": """\
interface Stream { open(): void; shut(): void }
class Disk implements Stream { // +break
  open() {} // +break
  shut() {}
}
class Fast extends Disk {}
""",
    "shop/tax.py": "def rate(): ...\n\n\ndef due():\n    return rate() * 2  # +break\n",
    "store/key.go": """\
package store

type Keyed interface{ Key() string }
type Row struct{}
type Wrapped struct{ Keyed }

func (Row) Key() string { return "" }

var _ Keyed = Row{} // +break
""",
    "java/a/Cat.java": """\
package a;
abstract class Hunter { void hunt() {} }
class Cat extends Hunter {
  @Override void hunt() { } // +break
}
""",
    "web/loose.js": 'import { format } from "./money";\nformat(1); // ?break\n',
    "go.mod": "module example.com/shop\n",
    "store/store.go": "package store\n\nfunc Open(path string) {}\n\nfunc Moved() {}\n",
    "main.go": """\
package main

import "example.com/shop/store"

func main() {
	store.Open("a") // +break
	store.Moved()
}
""",
    "java/a/Pet.java": "package a;\npublic class Pet {\n  public void feed(int n) {}\n  public void walk() {}\n}\n",
    "java/a/Dog.java": """\
package a;
class Dog extends Pet {
  @Override
  public void walk() { // +break
    feed(1); // +break
  }
}
""",
}
EDITS = {
    "shop/__init__.py": [("from .cash import open_drawer", "")],
    "shop/cash.py": [
        ("price, tax=0", "price, rate=0"),
        ("def rounded(price):\n    return price", "def rounded(price):\n    return round(price)"),
        ("    value: int\n", "    value: int\n    year: int\n"),
        ("total(self)", "total(self, day)"),
        ("    def close(self): ...", "    @abstractmethod\n    def audit(self): ..."),
    ],
    "shop/mended.py": [("tax=2)\n", "rate=2)\nring_up()  # +break\n")],
    "settings.yaml": [("1", "2")],
    "shop/tax.py": [("def rate", "def levy"), ("* 2", "* 3")],
    "web/file.ts": [("open() {}", "open(mode: number) {}"), ("  shut() {}\n", "")],
    "store/key.go": [("(Row) Key()", "(Row) Key(n int)")],
    "java/a/Cat.java": [("hunt() { }", "chase() { }")],
    "web/money.ts": [
        ("cents: number", "cents: number, sign: string"),
        ("export const", "const"),
        ("void }", "void; flush(): void }"),
    ],
    "store/store.go": [("path string", "path string, mode int"), ("\nfunc Moved() {}\n", "")],
    "java/a/Pet.java": [("int n", "int n, int m"), ("  public void walk() {}\n", "")],
}
ADDED = {"store/moved.go": "package store\n\nfunc Moved() {}\n"}
CUSTOMER = {"buy.py": "from shop import open_drawer  # +break\nfrom shop.cash import rounded\n\nrounded(2)\n"}


def edited():
    files = {path: BEFORE[path] for path in EDITS}
    for path, edits in EDITS.items():
        for old, new in edits:
            assert old in files[path]
            files[path] = files[path].replace(old, new)
    return files | ADDED


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("impact")
    shop, customer = Upstream(folder / "shop"), Upstream(folder / "customer")
    shop.commit(BEFORE)
    customer.commit(CUSTOMER | {"requirements.txt": "shop\n"})
    for path, text in edited().items():
        (shop.path / path).write_text(text)
    (shop.path / "shop/old.py").unlink()
    with Cache(folder / "cache") as cache:
        shop.server = cache.serve(customer, workspace=shop.path)
        shop.impact = lambda *arguments: cache.cli("impact", *arguments, urls=[customer], workspace=shop.path)
        yield shop


def test_the_lines_that_break_in_the_workspace_and_in_a_repository_that_imports_it(shop):
    done = shop.impact("--json")
    answer = json.loads(done.stdout)
    found = {f"{each['path']}:{each['line']}": each["certain"] for each in answer["breaks"]}
    assert found == marked(BEFORE | edited() | CUSTOMER, "break")
    assert list(found.values()) == sorted(found.values(), reverse=True)
    assert {"name": "ring_up", "path": "shop/cash.py", "change": "new signature"} in answer["changes"]
    assert answer["not_analysed"] == ["settings.yaml"]
    assert done.returncode == 1


def test_the_reply_gives_reasons_and_names_what_it_did_not_analyse(shop):
    text = shop.server.call("find_impact").text
    assert "possible breaks in what was analysed" in text.partition("\n")[0]
    assert "Not analysed, so their changes may break anything: settings.yaml." in text
    assert "(the call does not fit ring_up: there is no parameter `tax`)\n9: ring_up(1, tax=2)" in text
    assert "(it lacks Till.audit, which is now required)\n4: class Basic(Till)" in text
    assert text.index("Lines that break") < text.index("Tests to run")
    assert "Other code" not in text
    assert "Other code" in shop.server.call("find_impact", show="dependants").text
    assert "Tests to run" not in shop.server.call("find_impact", show="breaks").text


def test_tests_and_dependants_of_a_symbol(shop):
    done = shop.impact("rounded", "--depth", "6", "--json")
    answer = json.loads(done.stdout)
    tests = [(each["path"], each["names"], each["distance"]) for each in answer["tests"]]
    assert tests == [("tests/test_cash.py", ["test_rounds"], 1), ("tests/test_days.py", ["test_sold"], 4)]
    lines = {(hit["path"], it["number"]): it["distance"] for hit in answer["hits"] for it in hit["lines"]}
    assert lines == {
        ("buy.py", 4): 1,
        ("shop/sale.py", 14): 1,
        ("shop/sale.py", 18): 2,
        ("shop/sale.py", 22): 3,
        ("tests/conftest.py", 7): 3,
    }
    assert (answer["breaks"], done.returncode) == ([], 0)
    text = shop.server.call("find_impact", symbol="rounded").text
    assert "(distance 2: day → sell → rounded)\n18: return sell(1, Basic())" in text
    assert "week" not in text


def test_the_overrides_of_a_method_depend_on_it_and_nothing_breaks_before_it_is_edited(shop):
    text = shop.server.call("find_impact", symbol="Till.total").text
    assert "(distance 1: Basic.total → Till.total)\n5: def total(self): ..." in text
    assert "Lines that break" not in text


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"symbol": "roundd"}, "Near names: rounded"),
        ({"symbol": "rounded", "base": "main"}, "only one of these"),
        ({"repo": "customer"}, "has no uncommitted work"),
        ({"depth": 7}, "from 1 to 6"),
    ],
)
def test_a_wrong_question_is_refused(shop, arguments, error):
    reply = shop.server.call("find_impact", **arguments)
    assert reply.is_error
    assert error in reply.text


def test_a_commit_of_a_listed_repository_and_a_hub(cache, upstream):
    users = {"users.py": "from hub import f\n" + "".join(f"def g{n}(): f(1)\n" for n in range(300)) + "g0()\n"}
    first = upstream.commit({"hub.py": "def f(a): ...\n", **users})
    second = upstream.commit({"hub.py": "def f(a): return 1\n"})
    upstream.commit({"hub.py": "def f(): ...\n"})
    server = cache.serve(upstream)
    text = server.call("find_impact", base=first, head=second).text
    assert "0 certain and 0 possible breaks" in text
    assert "Used too widely to follow further: f (300 uses)." in text
    assert "distance 2" not in text
    assert "300 certain and 0 possible breaks" in server.call("find_impact", base=second).text


def test_breaks_that_do_not_fit_come_in_pages(cache, upstream):
    users = {f"user{n:02}.py": "from hub import f\n" + "f(1234567890, 1234567890)\n" * 20 for n in range(40)}
    first = upstream.commit({"hub.py": "def f(a, b): ...\n", **users})
    upstream.commit({"hub.py": "def f(): ...\n"})
    server, offset, paths = cache.serve(upstream), "0", []
    while offset:
        text = server.call("find_impact", base=first, offset=int(offset), limit=100).text
        paths += re.findall(r"^## .*: (.+)", text, re.MULTILINE)
        offset = "".join(re.findall(r"More: offset=(\d+)", text))
    assert paths == list(users)


def test_a_moved_file_breaks_its_users_and_its_own_ties_to_its_neighbours(cache, upstream):
    moved = {
        "app/cash.py": "from .tax import rate  # +break\n",
        "web/cash.ts": 'import { rate } from "./tax"; // +break\nexport const due = 1;\n',
        "store/cash.go": "package store\n\nfunc Due() int {\n\treturn rate() // +break\n}\n",
        "java/a/Cash.java": "package a;\npublic class Cash {\n  public static int due() { return 1; }\n}\n",
    }
    kept = {
        "app/__init__.py": "",
        "app/tax.py": "import app.cash  # +break\n\nrate = 1\n",
        "web/tax.ts": 'import { due } from "./cash"; // +break\nexport const rate = 1;\n',
        "go.mod": "module example.com/shop\n",
        "store/tax.go": "package store\n\nfunc rate() int {\n\treturn Due() // +break\n}\n",
        "java/a/Tax.java": "package a;\nclass Tax {\n  int rate = Cash.due(); // +break\n}\n",
    }
    upstream.commit(moved | kept)
    arrived = {path.replace("/cash", "/b/cash").replace("a/Cash", "b/Cash"): moved[path] for path in moved}
    arrived = {path: text.replace("package a", "package b") for path, text in arrived.items()}
    upstream.commit(dict.fromkeys(moved) | arrived)
    answer = json.loads(cache.cli("impact", "--base=HEAD~1", "--json", workspace=upstream.path).stdout)
    found = {f"{each['path']}:{each['line']}": each["certain"] for each in answer["breaks"]}
    assert found == marked(arrived | kept, "break")
    assert "the module web/cash.ts is gone: it is now web/b/cash.ts" in [each["reason"] for each in answer["breaks"]]


def test_a_possible_use_of_a_common_name_is_farther_than_a_chain_of_certain_ones(cache, upstream):
    upstream.commit(
        {
            "store.py": "class Store:\n    def get(self): ...\n",
            "shop.py": "import store\n\ndef load():\n    store.Store().get()\n\ndef sell():\n    load()\n",
            "other.py": "class Other:\n    def get(self): ...\n" + "Other().get()\n" * 20,
            "test_guess.py": "def test_guess(thing):\n    thing.get()\n",
            "test_sale.py": "import shop\n\ndef test_sale():\n    shop.sell()\n",
        }
    )
    answer = json.loads(cache.cli("impact", "Store.get", "--json", workspace=upstream.path).stdout)
    assert [(each["path"], each["distance"]) for each in answer["tests"]] == [("test_sale.py", 3), ("test_guess.py", 4)]
    assert answer["asked_about"] == ["store.py:2"]


def test_a_condition_that_gets_two_results_is_told_so(upstream, cache):
    use = "package shop\n\nfunc run() {\n\tif !Has() {\n\t}\n}\n"
    upstream.commit({"go.mod": "module shop\n", "use.go": use, "has.go": "package shop\n\nfunc Has() bool\n"})
    (upstream.path / "has.go").write_text("package shop\n\nfunc Has() (bool, error)\n")
    breaks = json.loads(cache.cli("impact", "--show", "breaks", "--json", workspace=upstream.path).stdout)["breaks"]
    assert [(each["line"], each["reason"]) for each in breaks] == [(4, "Has gives 2 results, and this takes 1")]
