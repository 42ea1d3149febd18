"""The diff of two texts' declarations, and the pairing of their lines."""

import pytest

from acdc_mcp.analysis.changes.lines import LineMap
from acdc_mcp.history.diff.declarations import ParsedText
from acdc_mcp.history.diff.differences import differences
from acdc_mcp.index.documents import read_document

MANY = ", ".join(f"parameter_{number}" for number in range(30))
BODY = "(items):\n    prices = [each.price for each in items]\n    return sum(prices)\n"


def found(path, old, new, **options):
    return differences(*(ParsedText(read_document(path, text.encode())) for text in (old, new)), **options)


def told(*texts, **options):
    return {
        f"{each.old.name} > {each.new.name}" if each.what == "renamed" else each.declaration.name: each.what
        for each in found(*texts, **options)
    }


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (
            "a.go",
            "type P struct {\n\tX int\n\tY int\n}",
            "type P struct {\n\tY int\n\tX int\n}",
            {"P": "changed inside"},
        ),
        ("a.c", "struct p {\n int x;\n int y;\n};", "struct p {\n int y;\n int x;\n};", {"p": "changed inside"}),
        ("a.rs", "enum E {\n A,\n B,\n}", "enum E {\n B,\n A,\n}", {"E": "changed inside"}),
        ("a.py", "class P:\n x: int\n y: int", "class P:\n y: int\n x: int", {"P": "changed inside"}),
        ("a.go", "const (\n\tA = iota\n\tB\n\tC\n)", "const (\n\tA = iota\n\tC\n\tB\n)", {"C": "reordered"}),
        ("a.py", "def f(a, b=1):\n pass", "def f(a: int, b: int = 1) -> None:\n pass", {"f": "new annotations"}),
        ("a.py", "def f(a: list[int]):\n pass", "def f(a: dict[str, int]):\n pass", {"f": "new annotations"}),
        ("a.py", "def f(a, b=1):\n pass", "def f(a: int, b: int):\n pass", {"f": "new signature"}),
        ("a.py", "def f(a, b):\n pass", "def f(a: int, *, b):\n pass", {"f": "new signature"}),
        ("a.py", "def f(a):\n pass", "async def f(a: int):\n pass", {"f": "new signature"}),
        ("a.py", f"def f({MANY}):\n pass", f"def f({MANY}, last):\n pass", {"f": "new signature"}),
        ("a.py", f"def f({MANY}, z):\n pass", f"def f({MANY}, z: int):\n pass", {"f": "new annotations"}),
        ("a.go", "func F(a int) {}", "func F(a string) {}", {"F": "new signature"}),
        ("a.py", "def f(a: int = 1):\n pass", "def f(a: int = 2):\n pass", {"f": "new signature"}),
        ("a.py", "def f(a):\n if a:\n  g()\n  h()", "def f(a):\n if a:\n  g()\n h()", {"f": "changed inside"}),
        ("a.py", "a = 'x y'", "a = 'x  y'", {"a": "changed inside"}),
        ("a.py", "a = (1,)", "a = (1)", {"a": "changed inside"}),
        ("a.sh", "f() {\n rm /a/b\n}", "f() {\n rm /a /b\n}", {"f": "changed inside"}),
        ("a.json", '{"a": 1, "b": 2}', '{"a": 1}', {"b": "removed"}),
        ("a.md", "## Install\n", "### Install\n", {"Install": "new signature"}),
        ("a.ts", "class A {\n #go(a) {}\n}", "class A {\n #go(a, b) {}\n}", {"A.go": "new signature"}),
        ("a.c", "#define MAX(a) a\n", "#define MAX(a, b) a\n", {"MAX": "new signature"}),
        ("a.scala", "def f(a: Int) = 1\n", "def f(a: String) = 1\n", {"f": "new signature"}),
    ],
)
def test_what_happened_to_a_definition(path, old, new, expected):
    assert told(path, old, new) == expected


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.go", "type P struct {\n\tX int // x\n\tLong int\n}", "type P struct {\n\tX    int // x\n\tLong int\n}"),
        ("a.py", "def f(a,b):\n  return g(a,b+1)", "def f(a, b):\n    return g(\n        a,\n        b + 1,\n    )"),
        ("a.ts", "const f = ({a}) => a.b().c();", "const f = ({\n  a,\n}) =>\n  a\n    .b()\n    .c();"),
        ("A.java", "class A { int f() { return 1; } }", "class A\n{\n  int f()\n  {\n    return 1;\n  }\n}"),
        ("a.json", '{"a":{"b":[1,2]}}', '{\n  "a": {\n    "b": [1, 2]\n  }\n}'),
        ("a.yaml", "a:\n  b: 1\n  c:   2", "a:\n    b: 1\n    c: 2"),
    ],
)
def test_a_formatter_changes_nothing(path, old, new):
    assert told(path, old, new) == {}


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("a.py", f"def a{BODY}def k(): pass", f"def k(): pass\ndef b{BODY}", {"a > b": "renamed"}),
        ("a.py", f"def a{BODY}", f"def b{BODY.replace('sum(', '1 + sum(')}", {"a > b": "renamed"}),
        ("a.py", f"def a{BODY}", "def b():\n    pass", {"a": "removed", "b": "added"}),
        (
            "a.py",
            "def a(): b()\ndef b(): a(1)",
            "def c(): d()\ndef d(): c(1)",
            {"a > c": "renamed", "b > d": "renamed"},
        ),
        ("a.py", "class P:\n a: int\n k: str", "class P:\n b: int\n k: str", {"P.a > P.b": "renamed"}),
        ("a.py", "class P:\n a: int\n k: str", "class P:\n k: str\n b: int", {"P.a": "removed", "P.b": "added"}),
        ("A.java", "class A {\n A() {}\n A f() {}\n}", "class B {\n B() {}\n B f() {}\n}", {"A > B": "renamed"}),
        ("a.go", "type A int\nfunc (x *A) F() {}", "type B int\nfunc (x *B) F() {}", {"A > B": "renamed"}),
        ("a.json", '{"a": "Pay now", "k": 1}', '{"k": 1, "z": "Pay now"}', {"a > z": "renamed"}),
        ("a.yaml", "a:\n  b:\n    c: 1\n  d: 2", "z:\n  b:\n    c: 1\n  d: 2", {"a > z": "renamed"}),
        (
            "a.json",
            '{"page.login.title": 1}',
            '{"page.entry.title": 1}',
            {"page.login.title > page.entry.title": "renamed"},
        ),
        ("a.md", "# Set up\n\nRun it.", "# Install\n\nRun it.", {"Set up > Install": "renamed"}),
    ],
)
def test_a_rename_is_no_removal(path, old, new, expected):
    assert told(path, old, new) == expected


@pytest.mark.parametrize(
    ("path", "old", "new", "visible"),
    [
        ("a.py", "def f():\n return 1", "def f():\n return 2", []),
        ("a.go", "// F is old.\nfunc F() {}", "// F is new.\nfunc F() {}", []),
        ("a.py", "def f():\n return 1", "@cache\ndef f():\n return 1", ["f"]),
        ("a.py", "class A:\n def f(self):\n  self.x = 1", "class A:\n def f(self):\n  pass", ["A.x"]),
        ("a.ts", "type P = { a: string };", "type P = { a?: string };", ["P", "P.a"]),
        ("a.ts", 'export { f } from "./a";', 'export { f } from "./b";', ["f"]),
        ("a.ts", "export const a = 1;", "const a = 1;", ["a", "a"]),
    ],
)
def test_what_other_code_can_see_of_a_change(path, old, new, visible):
    assert [each.declaration.name for each in found(path, old, new, with_unlisted=True) if each.is_visible] == visible


def test_each_line_is_paired_with_its_older_self():
    old = b"moved()\nsame\npay(1)\nsame\ngone\nlast\n"
    new = b"same\nif ok:\n  pay(1, 2)\nsame\nlast\n  moved()\n"
    lines = LineMap(old, new, ["@@ -1 +0,0 @@", "@@ -3 +2,2 @@", "@@ -5 +4,0 @@", "@@ -6,0 +6 @@"])
    assert [lines.older(each) for each in range(1, 7)] == [2, None, 3, 4, 6, 1]
    assert [lines.newer(each) for each in range(1, 7)] == [6, 1, 3, 4, None, 5]
    assert [each for each in range(1, 7) if lines.is_edited(each)] == [2, 3, 6]
