"""The kind of each place that holds a name, calls by their arguments, and several names at once."""

import json
import random
import re

import pytest
from support import Cache, Upstream
from support.library import new_call, open_library
from support.navigation import listed, marked

from acdc_mcp.settings import load_settings
from acdc_mcp.tools import TOOLS

SHOP = {
    "shop/models.py": '''\
from dataclasses import dataclass


class Order:
    due_after = 3

    def grand_total(self):
        """Only grand_total rounds."""

    def total(self): ...

    def unused_total(self): ...


class Gift(Order):
    def grand_total(self): ...


class Quote:
    def grand_total(self): ...


@dataclass
class Line:
    due_after: int
''',
    "shop/views.py": """\
import orm
from shop.models import Line, Order, Quote


def page(order: Order, quote: Quote):
    order.grand_total()
    quote.grand_total()
    orm.only("grand_total")  # a comment on grand_total
    # grand_total comes last
    print("the total is due")
    getattr(order, "total")


def wait(due_after): ...


orm.filter(due_after=1)  # ?field ?line
orm.create({"due_after": 1})  # ?field ?line
Line(due_after=1)  # +line
wait(due_after=1)
""",
    "templates/order.html": "The total is\n{{ order.grand_total }}\n{{ order.total }}\n{# order.grand_total #}\n",
    "conf/jobs.yml": "nightly:\n  run: shop.models.Order.grand_total\n  # grand_total is slow\n",
    "conf/mapper.xml": '<select id="a">\n#{grand_total}\n</select>\n',
    "run.sh": "python -m shop grand_total\n",
    "locales/de.json": '{"grand_total": "Summe"}\n',
    "README.md": "Call “grand_total”, and never unused_total.\n",
    "web/app.js": "show(order.grand_total, order.dueAfter);\n",
}
CALLS = {
    "net.py": """\
import requests


def fetch(url, timeout=5, *, verify=True): ...


class Client:
    def get(self, url, timeout=5): ...


fetch("a")  # +bare
fetch("a", 3)  # +timeout +three
fetch("a", timeout = 3, verify=False)  # +timeout +three +off
fetch("a", verify=True)  # +bare
fetch(*given)  # ?timeout ?bare ?three ?off
Client().get("a", 3)  # +method
Client.get(Client(), "a")
unknown.get("a", 3)  # ?method
requests.post("a", timeout=1)
requests.post("a")  # +foreign
""",
    "net.ts": """\
export function load(url: string, options?: { retry?: number }) {}
load("a", { retry: 2 }); // +retry
load("a", {});
load("a");
load("a", defaults); // ?retry
""",
    "Sales.java": "package shop;\ninterface Sales {\n  int dailySum();\n}\n",
    "Sales.xml": '<mapper namespace="shop.Sales">\n<select id="dailySum">1</select>\n</mapper>\n',
    "Pay.java": """\
class Pay {
  void pay(int sum) {}
  void pay(int sum, String currency) {}
  void run() {
    pay(1);
    pay(1, "EUR"); // +currency
  }
}
""",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mentions")
    upstream = Upstream(folder / "shop")
    upstream.commit(SHOP | CALLS)
    with Cache(folder / "cache") as cache:
        server = cache.serve(upstream)
        server.json = lambda *words: json.loads(cache.cli("symbol", *words, "--json", upstream).stdout)
        yield server


def labels(reply):
    """Each line's place and label, in the reply's order."""
    found = []
    for hit in reply.text.split("\n## ")[1:]:
        header, *rows = hit.split("\n")
        for row in rows:
            if row.startswith("("):
                label = row.strip("()")
            elif number := re.match(r"(\d+): ", row):
                found.append(f"{header.partition(': ')[2]}:{number[1]} {label}")
    return found


def test_each_mention_has_its_kind(shop):
    reply = shop.call("find_symbol", name="Order.grand_total", show="mentions")
    assert labels(reply) == [
        "templates/order.html:2 template",
        "run.sh:1 config",
        "conf/jobs.yml:2 config in nightly.run",
        "conf/mapper.xml:2 config",
        "locales/de.json:1 config",
        "shop/views.py:8 string in page",
        "README.md:1 docs",
        "shop/models.py:8 comment in Order.grand_total",
        "shop/views.py:9 comment in page",
        "templates/order.html:4 comment",
        "conf/jobs.yml:3 comment in nightly",
        "shop/models.py:16 override in Gift.grand_total",
        "shop/models.py:20 other definition in Quote.grand_total",
        "web/app.js:1 other language",
        "shop/views.py:7 namesake in page",
    ]


def test_what_could_be_a_use_follows_the_code_and_the_rest_is_counted(shop):
    reply = shop.call("find_symbol", name="Order.grand_total", show="callers")
    assert reply.text.split("\n")[:2] == [
        '"Order.grand_total" has 1 certain call in 1 file, and may be used outside code: '
        "1 in templates, 3 in config, 1 in strings.",
        "Note: Not shown: 1 in config, 1 in docs, 4 in comments, 1 override, 1 in other languages, "
        '1 other definition, 1 namesake (show="mentions").',
    ]
    places = [each.split()[0] for each in labels(reply)]
    assert places[:2] + places[-1:] == ["shop/views.py:6", "templates/order.html:2", "shop/views.py:8"]
    pages = [shop.call("find_symbol", name="Order.grand_total", show="callers", limit=2, offset=n) for n in (0, 2, 4)]
    assert [each for page in pages for each in labels(page)] == labels(reply)


def test_a_file_that_only_names_a_function_follows_its_callers(shop):
    assert labels(shop.call("find_symbol", name="dailySum", show="callers")) == ["Sales.xml:2 config; possible"]


def test_a_plain_word_in_prose_is_no_use(shop):
    assert set(listed(shop.call("find_symbol", name="Order.total", show="callers"))) == {
        "templates/order.html:3",
        "shop/views.py:11",
    }


def test_mentions_name_the_other_spellings(shop):
    assert "Also spelled: dueAfter (1 file)." in shop.call("find_symbol", name="due_after", show="mentions").text


def test_no_use_is_never_said_alone(shop):
    assert shop.call("find_symbol", name="unused_total", show="callers").text.split("\n") == [
        'No call of "unused_total" was found, but the name stands elsewhere.',
        'Note: Not shown: 1 in docs (show="mentions").',
    ]
    assert 'No uses in code. Apart: 1 in docs (show="mentions").' in shop.call("find_symbol", name="unused_total").text


@pytest.mark.parametrize(("name", "tag"), [("Order.due_after", "field"), ("Line.due_after", "line")])
def test_a_keyword_for_an_unknown_callee_may_be_a_field(shop, name, tag):
    assert listed(shop.call("find_symbol", name=name, show="references")) == marked(SHOP, tag)


@pytest.mark.parametrize(
    ("name", "passing", "tag"),
    [
        ("fetch", "timeout", "timeout"),
        ("fetch", "!timeout", "bare"),
        ("fetch", "timeout=3", "three"),
        ("fetch", "verify = False", "off"),
        ("Client.get", "timeout", "method"),
        ("requests.post", "!timeout", "foreign"),
        ("load", "retry=2", "retry"),
        ("Pay.pay", "currency='EUR'", "currency"),
    ],
)
def test_calls_by_their_arguments(shop, name, passing, tag):
    assert listed(shop.call("find_symbol", name=name, show="callers", passing=passing)) == marked(CALLS, tag)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"passing": "timeot"}, 'no parameter "timeot". It takes: url, timeout, verify.'),
        ({"name": "GET /a,POST /b?c=1,2", "show": "mentions"}, "A route has no mentions"),
        ({"passing": "=3"}, "must be like timeout"),
        ({"passing": "timeout", "show": "callees"}, 'only with show="callers"'),
        ({"name": ",".join(f"n{n}" for n in range(21))}, "may have 20 names, and has 21"),
    ],
)
def test_wrong_questions(shop, arguments, error):
    reply = shop.call("find_symbol", **{"name": "fetch"} | arguments)
    assert reply.is_error
    assert error in reply.text


def test_several_names(shop):
    names = "unused_total, Pay.pay(int, String),fetch,"
    rows = [each for each in shop.call("find_symbol", name=names).text.split("\n") if not each.startswith(("##", "("))]
    assert rows == [
        "3 names, each with its first lines. For all of one, ask for it alone.",
        "",
        'No use of "unused_total" was found, but the name stands elsewhere. Defined at shop/models.py:12. '
        "Not shown: 1 in docs.",
        "",
        '"Pay.pay(int, String)" has 1 certain use in 1 file. Defined at Pay.java:3. '
        "Not shown: 1 other definition, 1 namesake.",
        '6: pay(1, "EUR"); // +currency',
        "",
        '"fetch" has 5 certain uses in 1 file. Defined at net.py:4.',
        *(f"{n}: {CALLS['net.py'].splitlines()[n - 1]}" for n in (11, 12, 13)),
    ]
    data = shop.json(names)
    assert [(each["name"], each["count"], each["mentions"]) for each in data["names"]] == [
        ("unused_total", 0, {"docs": 1}),
        ("Pay.pay(int, String)", 1, {"namesake": 2}),
        ("fetch", 5, {}),
    ]
    assert [each["path"] for each in data["hits"]] == ["Pay.java", "net.py"]


def test_a_large_file_is_named_only_if_it_could_change_the_answer(cache, upstream):
    padding = "// padding\n" * 500
    files = {"a.js": "function pad() {}\nfunction trim() {}\npad(trim());\n", "b.js": padding + "trim();\n"}
    upstream.commit(files | {"a.min.js": padding + "pad(trim());\n"})
    server = cache.serve(upstream, max_file_size=4096)

    def named(tool, **arguments):
        return re.findall(r"not searched: (.*)\. search_code", server.call(tool, **arguments).text)

    assert named("find_symbol", name="pad", show="callers") == []
    assert named("find_symbol", name="trim", show="callers") == ["b.js"]
    assert named("find_symbol", name="trim", show="mentions") == ["b.js, a.min.js"]
    assert named("search_code", query="pad(", mode="literal") == ["a.min.js"]
    assert named("search_code", query="function", mode="literal") == []
    assert named("search_code", query="trim") == ["b.js"]


PIECES = {
    "py": ["def N(a): ...", "class C:\n    N = 1\n    def m(self): self.N", "from f0 import N as o", "x.N(N=N)", "N(",
           "f'{N} N'", '"""\nN\n"""', "import N.a", "global N", "f(N=1)", "[N for N in y]", "x = {'N': 1}"],
    "ts": ["export function N() {}", "const { N: b } = o;", "f({ N: 1, N });", "`${N} N`;", "/N/.test(N$);",
           "import { N } from './f1';", "type T = { N?: 1 };", "/* a\n N */", "class K { #N = 1; N() {} }"],
    "go": ["func N() {}", 'type T struct {\n\tN int `json:"N"`\n}', "var _ = T{N: 1}", 'import N "a/N"', "// N"],
    "java": ["class A { void N(int N) { this.N(N); } }", "@B(N = 1) class B {}", "import a.N.*;"],
    "rb": ["def N; end", "a(:N, N: 1)", "@N = <<~X\n N\nX", "N?"],
    "c": ["int N(void) { return s->N; }", "#define N 1", '#include "N.h"'],
    "sh": ["N() { echo $N; }", "run --N", "# N"],
    "sql": ["CREATE TABLE N (N int);", "SELECT 'N' -- N"],
    "vue": ['<p :a="N">N</p>', "<script>N()</script>"],
    "yml": ["N: 1", "a: x.N", "# N"],
    "md": ["# N", "“N”, éN and N’s"],
    "html": ["{{ a.N }}", "<!-- N", "N-a"],
    "": ["N", "N\r"],
}  # fmt: skip
NAMES = ["total", "due_after", "Cart"]


@pytest.mark.parametrize("seed", range(3))
def test_definitions_references_and_mentions_cover_git_grep(cache, upstream, seed):
    pick, files = random.Random(seed), {}
    for extension, pieces in PIECES.items():
        for number in range(2):
            lines = [pick.choice(pieces).replace("N", pick.choice(NAMES)) for _ in range(pick.randint(1, 8))]
            files[f"{pick.choice(['', 'docs/', 'templates/'])}f{number}.{extension}"] = "\n".join(lines)
    upstream.commit({path.rstrip("."): text for path, text in files.items()})
    cache.sync(upstream)
    library = open_library(load_settings({"max_reply_size": "100000"}, cache.variables(upstream)))
    for name in (*NAMES, *(f"C.{each}" for each in NAMES)):
        found = set()
        for show in ("definitions", "references", "mentions"):
            asked = TOOLS["find_symbol"].check({"name": name, "show": show, "limit": 100})
            hits = asked.answer(new_call(library)).data()["hits"]
            found |= {f"{hit['path']}:{line['number']}" for hit in hits for line in hit["lines"] if line["match"]}
        grepped = upstream.git("grep", "-wn", name.rpartition(".")[2]).split("\n")
        assert {":".join(each.split(":")[:2]) for each in grepped} - found == set(), name
