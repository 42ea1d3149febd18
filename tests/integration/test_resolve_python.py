"""What Python's names mean."""

import json

import pytest
from support import Cache, Upstream
from support.navigation import listed, marked, place

LIBRARY = {
    "src/till/__init__.py": "from .cash import open_drawer as pop  # +references\nfrom .cash import *\n",
    "src/till/cash.py": """\
from contextlib import contextmanager
from typing import Generic, Self, TypeVar

T = TypeVar("T")


def open_drawer():  # +open
    "open_drawer() pops it."


def ring_up(price): ...


class Till:  # +class
    def __init__(self, name=""): ...

    class Options:
        def total(self): ...

    def total(self): ...  # +definition ?unknown

    def close(self):
        return self.total()  # +total ?timed

    def named(self) -> Self: ...

    @classmethod
    def make(cls):
        return cls()  # +new

    @property
    def twin(self) -> "Till": ...


class Logged(Till):
    def __init__(self):
        super().__init__("logged")  # +new


class Timed(Till):
    def total(self):  # ?unknown
        return super().total()  # +total


class Smart(Logged, Timed): ...


class Box(Generic[T]):
    def __init__(self, item: T):
        self.item = item

    def open(self) -> T: ...


@contextmanager
def borrowed():
    yield Till()  # +new
""",
}
APP = {
    "other.py": "class Till:\n    def total(self): ...  # ?unknown\n    def close(self): ...\ndef open_drawer(): ...\n",
    "typed.py": """\
import io
from typing import Optional, Protocol, cast

import other
import till
from till import Till


class Summed(Protocol):
    def total(self): ...  # ?unknown


class Shop:
    spare: Optional[Till] = None

    def __init__(self, tills: dict[str, Till]):
        self.tills, self.first = tills, Till()  # +new

    async def fetch(self) -> "list[till.Till]": ...

    async def count(self, x: Till | None, theirs: other.Till, file: io.StringIO, summed: Summed):
        x.total()  # +total ?timed @typed
        self.tills["a"].total()  # +total ?timed
        self.spare.twin.named().total()  # +total ?timed
        [each.total() for each in await self.fetch()]  # +total ?timed
        for _, each in self.tills.items():
            each.total()  # +total ?timed
        with till.borrowed() as lent:
            lent.total()  # +total ?timed
        till.Box(self.first).open().total()  # +total ?timed
        till.Smart.make().named().total()  # +timed
        till.Timed().total()  # +timed +new
        summed.total()  # ?total ?timed
        other.Till().total()
        theirs.total()
        file.total()


def untyped(x, till: other.Till):
    x.total()  # ?total ?timed @untyped
    till.total()
    cast(Till, x).total()  # +total ?timed
    if isinstance(x, Till) and x.total():  # +total ?timed
        x = other.Till()
        x.total()
    x = Till(  # +new @class
        "late",
    )
    x.total()  # +total ?timed
""",
    "scopes.py": """\
import json

import till as t
from till import pop, ring_up  # +references
from till.cash import open_drawer as spring  # +references


def leave(pool):
    spring()  # open_drawer() +drawer +references @alias
    pop()  # +drawer +references
    json.open_drawer()
    print(f"{t.open_drawer()}", "open_drawer()")  # +drawer +references
    pool.submit(t.open_drawer)  # +references
    ring_up(1)  # +ring


def shadowed(ring_up):
    ring_up(1).ring_up()  # ?ring
    return [spring() for spring in ring_up]
""",
    "flow.py": """\
import other
from till import Till


def walk(either: "Till | other.Till", items):
    last = other.Till()
    for _ in items:
        last.close()  # ?close
        last = Till()  # +new
    if isinstance(either, other.Till):
        return either.close()
    either.close()  # +close
""",
    "api_pb2.py": "from till import ring_up\nring_up(2)  # +ring\n",
    "config.py": "class Config:\n    MAIL_PORT = 25\n\n    def avatar(self, size): ...\n",
    "mail.py": "port = app.config['MAIL_PORT']  # MAIL_PORT ?port\n",
    "user.html": "<img src='{{ user.avatar(3) }}'> ?avatar\n",
    "broken.py": "from till import ring_up\n\n\ndef f(:\n    ring_up(3)  # ?ring\n",
    "ring_a.py": "from ring_b import *\nfrom ring_b import Loop, looped\n\n\nclass Ring(Loop): ...\n\n\n"
    "Ring().close()  # ?close\n",
    "ring_b.py": "from ring_a import *\nfrom ring_a import Ring, looped\n\n\nclass Loop(Ring): ...\n\n\n"
    "looped.close()  # ?close\n",
    "chain.py": "import till\n\ntill.Box(1)" + ".named()" * 10_000 + ".close()  # ?close\n",
}
FILES = LIBRARY | APP


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("python")
    library, app = Upstream(folder / "library"), Upstream(folder / "app")
    library.commit(LIBRARY)
    app.commit(APP | {"requirements.txt": "library\n"})
    with Cache(folder / "cache") as cache:
        server = cache.serve(library, app)
        server.cache = cache
        yield server


def ask(server, name, show="callers", **more):
    return server.call("find_symbol", name=name, show=show, **more)


@pytest.mark.parametrize(
    ("name", "show", "tag"),
    [
        ("till.Till.total", "callers", "total"),
        ("Timed.total", "callers", "timed"),
        ("till.Till.__init__", "callers", "new"),
        ("till.Till.close", "callers", "close"),
        ("cash.open_drawer", "callers", "drawer"),
        ("cash.open_drawer", "references", "references"),
        ("ring_up", "callers", "ring"),
        ("MAIL_PORT", "callers", "port"),
        ("avatar", "callers", "avatar"),
    ],
)
def test_uses(server, name, show, tag):
    assert listed(ask(server, name, show)) == marked(FILES, tag)


@pytest.mark.parametrize(
    ("name", "at", "tag"), [("total", "typed", "definition"), ("spring", "alias", "open"), ("Till", "class", "class")]
)
def test_a_name_at_a_line_is_its_one_definition(server, name, at, tag):
    assert listed(ask(server, name, "definitions", at=place(FILES, at))) == marked(FILES, tag)


def test_a_name_that_cannot_be_resolved_gives_what_it_could_mean(server):
    reply = ask(server, "total", "definitions", at=place(FILES, "untyped"))
    assert listed(reply) == marked(FILES, "unknown") | {"src/till/cash.py:18": False}
    assert "is not certain" in reply.text


@pytest.mark.parametrize(
    ("at", "error"),
    [("typed.py", "a path and a line"), ("typed.py:900", "has no line 900"), ("typed.py:1", "is not on line 1")],
)
def test_a_wrong_place_is_refused(server, at, error):
    reply = ask(server, "total", at=at)
    assert reply.is_error
    assert error in reply.text


def test_the_counts_come_first_and_certain_lines_before_possible_ones(server):
    reply = ask(server, "till.Till.total")
    assert reply.text.startswith('"till.Till.total" has 12 certain and 2 possible calls in 2 files.')
    assert list(listed(reply).values()) == [True] * 12 + [False] * 2
    assert "(in Shop.count)\n22: x.total()" in reply.text
    assert "(in untyped; possible)\n40: x.total()" in reply.text
    assert "7 namesakes" in reply.text


def test_a_call_is_shown_whole_and_a_passed_function_is_counted(server):
    assert '46: x = Till(  # +new @class\n47-     "late",\n48- )' in ask(server, "Till.__init__").text
    assert "1 reference" in ask(server, "cash.open_drawer").text


def test_generated_code_comes_last_among_the_certain(server):
    assert list(listed(ask(server, "ring_up"))) == ["scopes.py:14", "api_pb2.py:2", "broken.py:5", "scopes.py:18"]


def test_callees(server):
    reply = ask(server, "leave", "callees")
    assert listed(reply) == {"src/till/cash.py:7": True, "src/till/cash.py:11": True}
    assert "called at 9, 10, 12" in reply.text
    assert "json.open_drawer" in reply.text
    assert "submit (line 13)" in reply.text


def test_json_says_which_lines_are_certain(server):
    hits = json.loads(server.cache.cli("symbol", "till.Till.total", "--show", "callers", "--json").stdout)["hits"]
    lines = {f"{hit['path']}:{it['number']}": it["certain"] for hit in hits for it in hit["lines"] if it["match"]}
    assert lines == marked(FILES, "total")


def test_damaged_facts_are_made_again(server):
    before = ask(server, "till.Till.total").text
    files = sorted(server.cache.indexes.glob(".facts/*/*"))
    for number, file in enumerate(files):
        data = file.read_bytes()
        file.write_bytes([data[: len(data) // 2], b"", data[:20] + bytes(8) + data[28:]][number % 3])
    assert len(files) > 3
    assert ask(server, "till.Till.total").text == before


def test_a_namespace_package_is_put_together_from_several_repositories(new_upstream, serve):
    billing, app = new_upstream("billing"), new_upstream("app")
    billing.commit({"src/acme/billing/__init__.py": "def charge(): ...\n", "corp/tax.py": "def levy(): ...\n"})
    files = {
        "acme/shop/__init__.py": "from acme.billing import charge\n\ncharge()  # +charge\n",
        "acme/acme.py": "from acme.billing import charge\n\ncharge()  # +charge\n",
        "main.py": "import corp.tax\nfrom other.tax import levy\n\ncorp.tax.levy()  # ?levy\nlevy()\n",
        "more.py": "from corp.tax import levy\n\nlevy()  # +levy\n",
    }
    app.commit(files | {"requirements.txt": "billing\n"})
    server = serve(billing, app)
    for name in ("charge", "levy"):
        assert listed(ask(server, name)) == marked(files, name)


def test_super_of_another_class_may_pass_over_the_parent(upstream, serve):
    text = """\
class Base:
    def run(self): ...
class Middle(Base):
    def run(self): ...
class Leaf(Middle):
    def go(self):
        super(Leaf, self).run()
        super(Middle, self).run()  # ?run
"""
    upstream.commit({"a.py": text})
    assert listed(ask(serve(upstream), "Base.run")) == marked({"a.py": text}, "run")


def test_a_class_is_no_folder_of_its_name_in_lower_case(upstream, serve):
    upstream.commit({"shop/app.py": "class Shop:\n    def url(self): ...\n", "shop/helpers.py": "def url(): ...\n"})
    server = serve(upstream)
    assert server.call("find_symbol", name="Shop.url", show="definitions").paths == ["shop/app.py"]
    assert server.call("find_symbol", symbol="shop.url", show="definitions").paths == ["shop/helpers.py"]


def test_an_attribute_does_not_hide_the_module_of_its_name(upstream, serve):
    text = """\
import till

class Shop:
    def __init__(self):
        self.till = self.make()
    def make(self) -> till.Till | None: ...
    def close(self):
        self.till.total()
"""
    upstream.commit({"shop.py": text, "till.py": "class Till:\n    def total(self): ...\n"})
    assert listed(ask(serve(upstream), "Till.total")) == {"shop.py:8": True}
