"""`search_code`: what it takes, what it filters, and how it pages."""

import random
import re
import shutil
import sysconfig
import time
from pathlib import Path

import psutil
import pytest
from support import Cache, Upstream, eventually

AWKWARD = ["test(", "foo-bar", "a.b", "std::vector", "don't", "->", "db", "if", "NOT", '"']
STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))

LONGEST = "qb cd_q " * 4096


@pytest.fixture(scope="module")
def repos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("queries")
    repos = {name: Upstream(folder / name) for name in ("Awkward", "tree", "many", "real")}
    repos["Awkward"].commit(
        {
            **{f"{number}.txt": f"x {text} y" for number, text in enumerate(AWKWARD)},
            "cjk.txt": "验证用户身份",
            "german.txt": "GRÖßE",
            "camel.js": "getUserID()",
            "snake.py": "get_user_id()",
            "run.txt": "a" * 400_000 + "!",
            "lines.txt": "one\r\nif (ready) {\r\n  start();\r\n}\r\nlast\r\n",
            "coins.txt": "".join(random.Random(0).choices("ab", k=400_000)),
            "longest.txt": f"{LONGEST}end\n",
            "order.txt": "lazy dog\n",
            "other.txt": "dog lazy\n",
            "inside.txt": "sublet rooms\n",
            "whole.txt": "let room\n",
            "context.txt": "".join(f"line{number}\n" for number in range(1, 10)),
        }
    )
    tree = ["Makefile", "a.py", "src/b.PY", "src/c.go", "src/c_test.go", "src/deep/d.ts", "types/e.d.ts", "ui/f.tsx"]
    repos["tree"].commit(dict.fromkeys(tree, "everywhere"))
    repos["many"].commit({f"{n % 7}/{n}.txt": f"common {'filler ' * (n % 40)}\n" * (1 + n % 3) for n in range(2000)})
    for package in ("asyncio", "email", "json"):
        shutil.copytree(STANDARD_LIBRARY / package, folder / "real" / package, ignore=shutil.ignore_patterns("*.pyc"))
    repos["real"].commit()
    return repos


@pytest.fixture(scope="module")
def server(repos):
    with Cache(repos["tree"].path.with_name("cache")) as cache:
        yield cache.serve(*repos.values())


def test_the_tools_have_flat_schemas_and_short_descriptions(server):
    assert 0 < len(server.introduction["instructions"]) < 2048
    tools = server.request("tools/list")["tools"]
    assert tools[0]["description"].startswith(
        "Searches across multiple git repositories for code patterns, documentation, and logic. "
        "Supports filtering by repository or file extension."
    )
    for tool in tools:
        assert len(tool["description"]) < 1024
        for schema in tool["inputSchema"]["properties"].values():
            assert schema["type"] in ("string", "integer", "boolean")
            assert schema.get("default", "") is not None


@pytest.mark.parametrize("mode", ["ranked", "literal"])
@pytest.mark.parametrize("text", AWKWARD)
def test_nothing_is_a_syntax_error(server, text, mode):
    assert f"{AWKWARD.index(text)}.txt" in server.search(text, repo="awkward", mode=mode).paths[:2]


@pytest.mark.parametrize(
    ("query", "mode", "paths"),
    [
        *(("用户", mode, ["cjk.txt"]) for mode in ("ranked", "literal", "regex")),
        *(("größe", mode, ["german.txt"]) for mode in ("ranked", "literal", "regex")),
        ("户", "ranked", ["cjk.txt"]),
        ("get user id", "ranked", ["camel.js", "snake.py"]),
        ("tUserI", "literal", ["camel.js"]),
        ("lazy dog", "ranked", ["order.txt", "other.txt"]),
        ('"lazy dog"', "ranked", ["order.txt"]),
        ('"let room"', "ranked", ["inside.txt", "whole.txt"]),
        ('cheap "let room"', "ranked", ["inside.txt", "whole.txt"]),
        ('"let" "rooms"', "ranked", ["inside.txt"]),
        ('A report.\nIt says "lazy dog".', "ranked", ["order.txt", "other.txt"]),
    ],
)
def test_what_is_found(server, query, mode, paths):
    found = server.search(query, repo="awkward", mode=mode).paths
    assert sorted(found) == paths


def test_a_quoted_query_shows_the_lines_that_hold_it_or_says_that_none_does(server):
    assert server.search('"ine7"', repo="awkward", context_lines=0).text.endswith("context.txt\n7: line7")
    assert "Quoted text must occur" in server.search('bark("lazy cat")').text


def test_case_sensitive(server):
    assert server.search("getuserid", mode="literal", case_sensitive=True).paths == []
    assert server.search("getUserI.", mode="regex", case_sensitive=True).paths == ["camel.js"]


def test_a_hit_has_its_header_and_numbered_lines(server, repos):
    assert server.search("line[27]", mode="regex", repo="awkward").text == (
        f"1 file matches. 2 lines in all.\n\n## {repos['Awkward'].name}: context.txt\n"
        "1- line1\n2: line2\n3- line3\n--\n6- line6\n7: line7\n8- line8"
    )


@pytest.mark.parametrize(
    ("filters", "paths"),
    [
        *(({"extension": each}, "a.py src/b.PY") for each in ("py", ".py", "*.py", "PY", ["py"])),
        ({"extension": "d.ts"}, "src/deep/d.ts types/e.d.ts"),
        ({"extension": "ts, tsx"}, "src/deep/d.ts types/e.d.ts ui/f.tsx"),
        ({"extension": "Makefile"}, "Makefile"),
        *(
            ({"path": each}, "src/deep/d.ts")
            for each in ("src/deep", "deep/", "./src/deep/d.ts", "/src/*/*", "**/d.ts")
        ),
        ({"path": "src/,!*_test.go", "extension": "go"}, "src/c.go"),
        ({"path": "src/*", "extension": "ts,py"}, "src/b.PY src/deep/d.ts"),
        ({"path": "!src,!*.{ts,tsx}"}, "Makefile a.py"),
        ({"path": "ui", "extension": None, "limit": None, "mode": ""}, "ui/f.tsx"),
    ],
)
def test_filters(server, filters, paths):
    assert sorted(server.search("everywhere", repo="/TREE", **filters).paths) == paths.split()


def test_filters_that_pass_nothing_are_told_from_no_match(server):
    assert "No indexed file passes" in server.search("everywhere", path="nowhere/").text


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"query": " "}, "`query` is blank"),
        ({"query": None}, "`query` is required"),
        ({"query": "x" * 32_769}, "at most 32768"),
        ({"repo": "nobody"}, "/Awkward"),
        ({"limit": 101}, "from 1 to 100"),
        ({"context_lines": 21}, "from 0 to 20"),
        ({"mode": "fuzzy"}, "one of: ranked, literal, regex, boolean"),
        ({"pattern": "x"}, "It takes: query, repo"),
        ({"query": "(?<=a)b", "mode": "regex"}, 'a look-behind.*mode="literal"'),
        ({"query": "[a", "mode": "regex"}, 'an unclosed bracket.*mode="literal"'),
        ({"query": r"open(\|close(", "mode": "regex"}, "an unclosed parenthesis.*Unlike in grep"),
        ({"query": ".{1000}" * 5 + "[@#]", "mode": "regex"}, "too large to run: its repeat counts"),
        ({"query": r"\pL{200}", "mode": "regex"}, "too large to run: it compiles"),
        ({"query": r"\pL" * 10_000, "mode": "regex"}, "too large to run: it has over 100 Unicode"),
    ],
)
def test_a_wrong_argument_says_how_to_put_it_right(server, arguments, advice):
    reply = server.call("search_code", **{"query": "x", **arguments})
    assert reply.is_error
    assert re.search(advice, reply.text)


@pytest.mark.parametrize("mode", ["ranked", "literal", "regex"])
def test_the_longest_query_is_answered(server, mode):
    reply = server.search(LONGEST, repo="awkward", mode=mode)
    is_exact = mode != "ranked"
    assert reply.paths == ([] if is_exact else ["longest.txt"])
    assert ("long lines were searched in pieces" in reply.text) == is_exact


def test_a_regex_that_would_backtrack_is_answered_beside_a_ping(server):
    arguments = {"query": "(a+)+$", "mode": "regex", "path": "run.txt"}
    search = server.send("tools/call", name="search_code", arguments=arguments)
    assert server.request("ping") == {}
    assert server.receive(search)["content"][0]["text"] == "0 files match."


def test_cancelling_a_regex_that_is_slow_on_a_long_line_frees_the_core(server):
    def is_busy():
        before = sum(process.cpu_times()[:2])
        time.sleep(0.5)
        return sum(process.cpu_times()[:2]) - before > 0.02

    process = psutil.Process(server.process.pid)
    arguments = {"query": r"a[ab]{1000}[ab]{1000}[ab]{1000}\d", "mode": "regex", "path": "coins.txt"}
    search = server.send("tools/call", name="search_code", arguments=arguments)
    eventually(is_busy)
    started = sum(process.cpu_times()[:2])
    server._write({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": search}})
    eventually(lambda: not is_busy())
    assert sum(process.cpu_times()[:2]) - started < 3


@pytest.mark.parametrize(
    ("query", "mode"),
    [
        (r"ready\) \{\n\s*start.*\n\}", "regex"),
        (r"ready[^;]*;\r\n\}\n", "regex"),
        ("(ready) {\n  start();\n}", "literal"),
        ("(ready) {\r\n  start();\r\n}\r\n", "literal"),
    ],
)
def test_a_match_across_lines_shows_each_of_them(server, query, mode):
    reply = server.search(query, mode=mode, repo="awkward")
    assert reply.text.endswith("lines.txt\n1- one\n2: if (ready) {\n3:   start();\n4: }\n5- last")


@pytest.mark.parametrize("mode", ["ranked", "literal"])
def test_paging_skips_and_repeats_nothing(server, mode):
    paths, more = [], [None, 0]
    while more:
        reply = server.search("common", repo="many", mode=mode, limit=100, offset=int(more[1]))
        assert reply.text.startswith("2000 files match")
        assert len(reply.text.encode()) <= 10_000
        assert all(re.search(r"^\d+: common", hit, re.MULTILINE) for hit in reply.text.split("\n## ")[1:])
        paths += reply.paths
        more = re.search(r"More: offset=(\d+)", reply.text)
    assert len(paths) == len(set(paths)) == 2000


@pytest.mark.parametrize(
    ("query", "mode", "flags"),
    [
        ("elf._loo", "literal", "-Fi"),
        ("Header(", "literal", "-F"),
        ("%", "literal", "-F"),
        (r"^class [A-Z][a-z]+(Error|Defect)\(", "regex", "-E"),
        (r"raise (type|value)error\(.*\)$", "regex", "-Ei"),
        (r"[0-9]{4}", "regex", "-E"),
    ],
)
def test_real_code_matches_as_in_git_grep(server, repos, query, mode, flags):
    expected = repos["real"].git("grep", "-l", flags, "-e", query).splitlines()
    reply = server.search(query, repo=repos["real"].name, mode=mode, case_sensitive="i" not in flags, limit=100)
    assert sorted(reply.paths) == sorted(expected)
    lines = repos["real"].git("grep", "-hn", flags, "-e", query, "--", expected[-1]).splitlines()
    reply = server.search(query, repo=repos["real"].name, mode=mode, case_sensitive="i" not in flags, path=expected[-1])
    assert re.findall(r"^(\d+): ", reply.text, re.MULTILINE) == [line.partition(":")[0] for line in lines]
