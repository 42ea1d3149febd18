"""Who calls a definition and who implements it, in each family of languages."""

import re

import pytest
from support import Cache, Upstream

LIBRARY = {
    "till/__init__.py": "from .cash import open_drawer as pop\nfrom .cash import Till, open_drawer\n",
    "till/cash.py": """\
def open_drawer():
    "open_drawer() pops it."


class Till:
    def total(self): ...

    def close(self):
        return self.total()


class Logged(Till):
    pass


class Timed(Till):
    def total(self): ...


class Smart(Logged, Timed):
    pass
""",
    "web/util.ts": "export function pad(s: string) { return s; }\nexport default function boot() {}\n",
    "web/index.ts": 'export * as util from "./util.js";\nexport interface Sink {\n  write(s: string): void;\n}\n',
    "go.mod": "module example.com/lib\n",
    "store/store.go": """\
package store

type Getter interface {
	Get(key, fallback string) (string, error)
}

type Store interface {
	Getter
	Close() error
}

func Open() Store { return nil }
""",
    "src/shape.rs": "pub trait Shape {\n    fn area(&self) -> f64;\n}\n",
    "java/com/acme/Handler.java": "package com.acme;\npublic interface Handler<T> {\n  void handle(T t);\n}\n",
    "src/side.rs": "pub enum Side {\n    Port,\n}\n",
    "modes.h": "enum mode { MODE_IDLE };\nstruct driver {\n\tint match_table;\n};\n",
    "net.cc": "namespace net {\nint dial(int port) { return port; }\n}\n",
    "api.proto": "service Shop {\n  rpc GetOrder(Request) returns (Order);\n}\n",
    "a.c": "static int helper(void) { return 1; }\nint shared(int);\nint shared(int x)\n{\n\treturn helper();\n}\n",
}
APP = {
    "main.py": """\
import json
import till as t
from till import pop, Till
from till.cash import open_drawer as spring


class Cart:
    def total(self): ...

    def pay(self, till: Till, cart: "int"):
        spring()  # open_drawer()
        till.total()
        self.total()
        print(f"{t.open_drawer()}", "open_drawer()")


def leave(thing):
    pop()
    json.open_drawer()
    thing.total()
    Cart().total()
""",
    "own.py": "def open_drawer(): ...\n\n\nopen_drawer()\n",
    "api_pb2.py": "from till import open_drawer\nopen_drawer()\n",
    "notes.c": "/* open_drawer() */\nint f(void)\n{\n\treturn open_drawer() + helper() + shared(1);\n}\n",
    "ui.ts": """\
import { util, Sink } from "acme-lib";
import start from "acme-lib/web/util";
class Console implements Sink {
  write(s: string) { util.pad(s); s.pad(); start(); }
}
class Colour<T extends Sink>
  extends Console {}
""",
    "disk.go": """\
package main

import db "example.com/lib/store"

type Disk struct{}

func (d *Disk) Get(k string, f string) (v string, err error) { db.Open(); os.Open(); return }
func (d *Disk) Close() error { return nil }

type Cached struct {
	*Disk
	size int
}

type Wrong struct{}

func (Wrong) Get(k int) (string, error) { return "", nil }
func (Wrong) Close() error              { return nil }
""",
    "src/circle.rs": """\
use acme_lib::shape::Shape;
impl<T: Copy> Shape for Circle<T> {
    fn area(&self) -> f64 { 1.0 }
}
impl Circle<u8> {
    fn draw(shape: impl Shape) {}
}
""",
    "App.java": """\
import com.acme.Handler;
abstract class Base implements Runnable, Handler<String> {}
class Leaf extends Base {
  public void handle(String s) {}
  Object other = new Handler<Long>() {
    public void handle(Long n) {}
  };
}
""",
    "src/boat.rs": "use acme_lib::side::Side::*;\nfn turn() { steer(Port); }\n",
    "run.c": "static struct driver own = {\n\t.match_table = MODE_IDLE,\n};\n",
    "link.h": "class Link {\n public:\n  int open() { return net::dial(80); }\n};\n",
    "conf.go": 'package app\n\nimport "example.com/go-vault/v2"\n\nfunc stop() { vault.Close() }\n',
    "open.go": 'package app\n\nimport "example.com/lib/store"\n\nvar kept = store.Open()\n',
    "client.js": "stub.getOrder(request);\n",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("callers")
    library, app = Upstream(folder / "acme-lib"), Upstream(folder / "acme-app")
    library.commit(LIBRARY)
    app.commit(APP | {"requirements.txt": "acme-lib\n"})
    with Cache(folder / "cache") as cache:
        yield cache.serve(library, app)


def places(reply):
    hits = (hit.partition(": ")[2] for hit in reply.text.split("\n## ")[1:])
    return {f"{hit.split()[0]}:{line}" for hit in hits for line in re.findall(r"^(\d+): ", hit, re.MULTILINE)}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cash.open_drawer", "main.py:11 main.py:14 main.py:18 api_pb2.py:2"),
        ("own.open_drawer", "own.py:4"),
        ("Till.total", "till/cash.py:9 main.py:12 main.py:20"),
        ("pad", "ui.ts:4"),
        ("boot", "ui.ts:4"),
        ("store.Open", "disk.go:7 open.go:5"),
        ("helper", "a.c:5"),
        ("shared", "notes.c:4"),
        ("MODE_IDLE", "run.c:2"),
        ("match_table", "run.c:2"),
        ("net::dial", "link.h:3"),
        ("Side::Port", "src/boat.rs:2"),
        ("Store.Close", ""),
        ("GetOrder", "client.js:1"),
    ],
)
def test_callers(server, name, expected):
    assert places(server.call("find_symbol", name=name, show="callers")) == set(expected.split())


def test_a_caller_names_its_definition_and_its_doubt_and_the_rest_is_counted(server):
    text = server.call("find_symbol", name="Till.total", show="callers").text
    assert "main.py\n(in Cart.pay)\n12: till.total()\n\n" in text
    assert text.endswith("main.py\n(in leave; possible)\n20: thing.total()")
    assert "2 namesakes" in text
    text = server.call("find_symbol", name="cash.open_drawer", show="callers").text
    assert "2 in comments, 1 in other languages" in text


def test_the_filters_of_a_question_about_users_do_not_hide_the_definition(server):
    assert places(server.call("find_symbol", name="Till.total", show="callers", repo="app")) == {
        "main.py:12",
        "main.py:20",
    }


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Till", "till/cash.py:12 till/cash.py:16 till/cash.py:20"),
        ("Till.total", "till/cash.py:17"),
        ("Sink", "ui.ts:3 ui.ts:6"),
        ("Sink.write", "ui.ts:4"),
        ("Store", "disk.go:5 disk.go:10"),
        ("Getter.Get", "disk.go:7"),
        ("Shape", "src/circle.rs:2"),
        ("Shape::area", "src/circle.rs:3"),
        ("Handler", "App.java:2 App.java:3 App.java:5"),
        ("Handler.handle", "App.java:4 App.java:6"),
    ],
)
def test_implementations(server, name, expected):
    assert places(server.call("find_symbol", name=name, show="implementations")) == set(expected.split())


def test_an_inherited_member_is_found_in_the_order_of_the_language(server):
    reply = server.call("find_symbol", name="Smart.total", show="definitions")
    assert places(reply) == {"till/cash.py:17"}
    assert "Smart → Timed" in reply.text
    assert "8:     def close" in server.call("read_file", symbol="Smart.close").text
    assert places(server.call("find_symbol", name="Cached.Close", show="definitions")) == {"disk.go:8"}


def test_pages_of_a_name_with_many_callers_skip_and_repeat_none(cache, upstream):
    users = {f"u{n}.c": f"int f{n}(void)\n{{\n\treturn shared({n});\n}}\n" for n in range(260)}
    upstream.commit({"shared.c": "int shared(int x)\n{\n\treturn x;\n}\n", **users})
    server = cache.serve(upstream)
    first = server.call("find_symbol", name="shared", show="callers").text
    assert first.startswith('The search did not finish. So far "shared" has 30 possible calls')
    assert "were not read yet" in first
    pages = [server.call("find_symbol", name="shared", show="callers", limit=20, offset=20 * n) for n in range(13)]
    assert set().union(*map(places, pages)) == {f"{path}:3" for path in users}
    assert "has 260 possible calls in 260 files" in pages[-1].text
