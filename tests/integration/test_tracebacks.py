"""A pasted traceback gives its frames' lines.

`fixtures/tracebacks` holds small programs that fail, and what the slower runtimes and compilers printed for them.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import Cache, Upstream
from support.programs import need

FIXTURES = Path(__file__).parents[1] / "fixtures/tracebacks"
SITE = FIXTURES / "site"
DECOYS = {
    "decoder.py": "def decode():\n    pass\n" * 200,
    "src/option.rs": "fn unwrap() {}\n" * 3000,
    "other/com/bank/Cart.java": "package com.bank;\n" + "// add\n" * 9,
    "app/Pay.kt": "package com.shop.pay\n\nfun pay() {\n    error(1)\n}\n",
    "services/mail/app/send.py": "def send():\n    fail()\n",
    "core/errors.go": 'package core\n\nvar err = errors.New("the till drawer is stuck open")\n',
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tracebacks")
    upstream = Upstream(folder / "repo")
    files = {path.relative_to(SITE).as_posix(): path.read_bytes() for path in SITE.rglob("*") if path.is_file()}
    upstream.commit(files | DECOYS)
    with Cache(folder / "cache") as cache:
        yield cache.serve(upstream)


def printed(name):
    if command := {"python": [sys.executable, "-B", "py/main.py"], "node": ["node", "web/main.js"]}.get(name):
        return subprocess.run([need(command[0]), *command[1:]], cwd=SITE, capture_output=True, text=True).stderr
    return (FIXTURES / f"{name}.txt").read_text()


def places(reply, files):
    """Of the first hits, as `path:line,line`."""
    hits = [hit.partition(": ")[2] for hit in reply.text.split("\n## ")[1:]]
    return [f"{hit.split()[0]}:{','.join(re.findall(r'(?m)^([0-9]+): ', hit))}" for hit in hits[:files]]


FRAMES = {
    "python": ["py/shop/cart.py:4", "py/main.py:7,10"],
    "node": ["web/lib/cart.js:3", "web/main.js:3,5"],
    "java": ["jvm/com/shop/Cart.java:5", "jvm/com/shop/Main.java:6,8"],
    "go": ["go/cart/cart.go:6", "go/main.go:7,8"],
    "rust": ["rs/src/cart.rs:5", "rs/src/main.rs:4"],
    "dotnet": ["net/Cart.cs:8", "net/Program.cs:1"],
    "ruby": ["rb/cart.rb:3,4", "rb/main.rb:3"],
    "php": ["php/Cart.php:4", "php/main.php:4,6"],
    "gcc": ["c/total.c:3"],
    "tsc": ["web/total.ts:2"],
}
SPELLINGS = {
    "as printed": lambda text: text,
    "from Windows": lambda text: re.sub(
        r"/srv/site\S*", lambda path: "C:" + path[0].replace("/", "\\"), text.replace("\n", "\r\n")
    ),
    "in a JSON log": lambda text: json.dumps({"level": "error", "stack": text}),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("name", FRAMES)
def test_own_frames_come_first_and_innermost_first(server, name, spelling):
    reply = server.search(SPELLINGS[spelling](printed(name)))
    assert places(reply, len(FRAMES[name])) == FRAMES[name]
    assert "has changed" not in reply.text
    assert {"decoder.py", "other/com/bank/Cart.java"}.isdisjoint(reply.paths)


@pytest.mark.parametrize(
    ("frame", "place"),
    [
        ('File "/srv/site/py/shop/cart.py", line 3, in add', "py/shop/cart.py:3"),
        ('File "/opt/app/send.py", line 2, in send', "services/mail/app/send.py:2"),
        ("at com.shop.pay.PayKt.pay(Pay.kt:4)", "app/Pay.kt:4"),
        ("at async Cart.add [as put] (file:///My%20Site/web/lib/cart.js?t=1:3:9)", "web/lib/cart.js:3"),
        ("at Timeout._onTimeout (/srv/web/main.js:3:9)", "web/main.js:3"),
        ("at checkout (/srv/py/main.py:7:1)", "py/main.py:7"),
        ("py/main.py:7: in checkout", "py/main.py:7"),
        ("[ERROR] /ci/jvm/com/shop/Cart.java:[5,16] cannot find symbol", "jvm/com/shop/Cart.java:5"),
        ("  --> ../rs/src/cart.rs:5:9", "rs/src/cart.rs:5"),
        ("rb/cart.rb:4:in 'block in Cart#add'", "rb/cart.rb:4"),
    ],
)
def test_one_frame(server, frame, place):
    reply = server.search(frame)
    assert places(reply, 1) == [place]
    assert "Note" not in reply.text


@pytest.mark.parametrize(
    ("frame", "place"),
    [
        ('File "/srv/py/main.py", line 3, in checkout', "py/main.py:6"),
        ('File "/srv/py/main.py", line 90, in checkout\n  Cart().add(order["count"])', "py/main.py:7"),
        ('File "/srv/py/shop/cart.py", line 4, in add\n  if count < 0:', "py/shop/cart.py:3"),
        ("at com.shop.Cart.add(Cart.java:1)", "jvm/com/shop/Cart.java:4"),
        ("shop/cart.(*Cart).Add(0x1)\n\t/b/go/cart/cart.go:40 +0x1d", "go/cart/cart.go:5"),
        ("#0 /b/php/main.php(6): Cart->add()\n#1 /b/index.php(2): checkout()", "php/main.php:3"),
    ],
)
def test_code_that_has_changed_since_is_followed_with_a_note(server, frame, place):
    reply = server.search(frame)
    assert places(reply, 1) == [place]
    assert f"{place.partition(':')[0]} has changed since the traceback" in reply.text


def test_files_that_only_share_its_words_follow_only_if_a_limit_is_given(server):
    text = 'File "/srv/py/main.py", line 7, in checkout\nOops: drawer'
    reply = server.search(text)
    assert (reply.text.split("\n")[0], reply.paths) == ("1 file matches.", ["py/main.py"])
    assert server.search(text, limit=5).paths == ["py/main.py", "core/errors.go"]


def test_the_message_is_searched_too(server):
    reply = server.search("panic: the till drawer is stuck open\n\nmain.main()\n\t/b/go/main.go:8 +0xb\n")
    assert places(reply, 2) == ["go/main.go:8", "core/errors.go:3"]


@pytest.mark.parametrize(
    "path",
    [
        "/usr/lib/python3.11/json/decoder.py",
        r"C:\Python312\Lib\json\decoder.py",
        "/opt/conda/envs/a/lib/python3.9/decoder.py",
        "/srv/.venv/lib/python3.12/site-packages/decoder.py",
        "/rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/option.rs",
        "/home/a/.cargo/registry/src/index-6f17d22bba15001f/repo-1.0.0/src/option.rs",
        "/usr/local/go/src/go/main.go",
        "/home/a/go/pkg/mod/example.com/a@v1.0.0/go/main.go",
        "example.com/a@v1.0.0/go/main.go",
        "/app/node_modules/repo/web/main.js",
        "/usr/lib/ruby/3.1.0/rb/main.rb",
        "/var/lib/gems/3.1.0/gems/shop-1.0/rb/main.rb",
        "/app/vendor/acme/shop/php/main.php",
        "/usr/include/c/total.c",
    ],
)
def test_a_path_in_a_toolchain_or_package_never_means_own_code(server, path):
    reply = server.call("read_file", path=path)
    assert reply.is_error
    assert "It is in a toolchain or a package" in reply.text


@pytest.mark.parametrize("folder", ["/srv/site/", "D:\\My Work\\", "/go/src/shop/", "/home/vendor/", "/usr/lib/shop/"])
def test_any_other_path_means_the_file_that_ends_it(server, folder):
    reply = server.call("read_file", path=f"{folder}go/main.go")
    assert reply.paths == ["go/main.go"]
    assert "the one that ends it was read" in reply.text


@pytest.mark.parametrize(
    ("path", "lines"),
    [
        ("py/shop/cart.py:4", "2-4"),
        ("/srv/site/jvm/com/shop/Cart.java:5:16", "4-6"),
        ("net/Cart.cs(8,9)", "5-9"),
        ("py/main.py#L3-L6", "3-6"),
        ("core/errors.go:1", "1-3"),
    ],
)
def test_a_path_with_a_line_reads_the_definition_around_it(server, path, lines):
    assert server.call("read_file", path=path).text.startswith(f"Lines {lines} of ")


def test_a_line_past_the_end_is_an_error(server):
    assert server.call("read_file", path="py/main.py:11").text == "There is no line 11: py/main.py has 10 lines."
