"""One rule of `find_impact` at a time: a few files, an edit, and the lines that it breaks."""

import json

import pytest
from support.navigation import listed, marked

GO = """\
package shop

type Scale interface{ Read() int }

type Spring struct{}

func (Spring) Read() int { return 1 }

type Both struct{}

func (Both) Read() int { return 1 }
func (Both) Tare()     {}
"""
GO_USES = """\
package shop

import "fmt"

var _ Scale = (*Spring)(nil) // +tare +unread
var _ Scale = Both{}

func weigh(s Scale) {}

func usual() Scale {
	return Spring{} // +tare +unread
}

func run() int {
	weigh(&Spring{}) // +tare +unread
	weigh(Both{})
	Price()
	defer Price()
	total := Price() // +results
	fmt.Println("due", Price()) // +results
	fmt.Println(Price()) // ?results
	fmt.Println(total,
		Price(), // +results
	)
	return Price() // ?results
}
"""
PRICE = "package shop\n\nfunc Price() int { return 1 }\n"
JAVA = "interface Visitor {\n  void head(String node);\n}\n"
JAVA_USES = """\
class Tree {
  void walk(Visitor visitor) {}
  void note(String node) {}
  void later(Runnable task) {}

  Visitor quiet() {
    return node -> {}; // +lambda +count
  }

  void run() {
    walk(node -> note(node)); // +lambda +count
    walk(this::note); // +lambda ?count
    Visitor kept = node -> {}; // +lambda +count
    later(() -> {});
  }
}
"""
PYTHON = """\
from typing import overload

def ring(price): ...

@overload
def parse(text: str, strict: bool = ...): ...
@overload
def parse(text: None): ...
def parse(text, strict=False): ...
"""
PYTHON_USES = """\
import pytest, till

till.ring(1)  # +python
pool.submit(till.ring, 1)  # ?python
till.parse("a")  # ?python
try:
    till.ring(1)  # ?python
except TypeError:
    pass
try:
    till.ring(1)  # +python
except OSError:
    pass
if till.VERSION < 2:
    till.ring(1)  # ?python
with pytest.raises(TypeError):
    till.ring(1)  # ?python
"""
FILES = {
    "go.mod": "module example.com/shop\n",
    "scale.go": GO,
    "price.go": PRICE,
    "uses.go": GO_USES,
    "Visitor.java": JAVA,
    "Tree.java": JAVA_USES,
    "till.py": PYTHON,
    "uses.py": PYTHON_USES,
}


@pytest.mark.parametrize(
    ("tag", "path", "edits"),
    [
        ("tare", "scale.go", {"Read() int }": "Read() int; Tare() }"}),
        ("unread", "scale.go", {"(Spring) Read()": "(Spring) Read(n int)"}),
        ("results", "price.go", {"int { return 1 }": "(int, error) { return 1, nil }"}),
        ("count", "Visitor.java", {"node": "node, int depth"}),
        ("lambda", "Visitor.java", {"}": "  void tail();\n}"}),
        ("python", "till.py", {"price": "price, tax", "bool = ...": "bool", "text: None": "text: None, strict: None"}),
    ],
)
def test_the_lines_that_an_edit_breaks(cache, upstream, tag, path, edits):
    upstream.commit(FILES)
    text = FILES[path]
    for old, new in edits.items():
        text = text.replace(old, new)
    (upstream.path / path).write_text(text)
    answer = json.loads(cache.cli("impact", "--json", workspace=upstream.path).stdout)
    found = {f"{each['path']}:{each['line']}": each["certain"] for each in answer["breaks"] if each["path"] != path}
    assert found == marked(FILES, tag)


@pytest.mark.parametrize("name", ["Visitor", "Visitor.head"])
def test_lambdas_implement_a_java_interface(serve, upstream, name):
    upstream.commit(FILES)
    assert listed(serve(upstream).call("find_symbol", name=name, show="implementations")) == marked(FILES, "lambda")


def test_a_line_that_can_mean_several_definitions_must_fit_each(cache, upstream):
    files = {
        "a.ts": "export class A {\n  copy() {}\n  size() {}\n}\nexport class B {\n  copy() {}\n  size() {}\n}\n",
        "use.ts": 'import { A, B } from "./a";\nlet it: A | B;\nit.copy(); // ?break\nit.size(); // ?break\n',
        "go.mod": "module example.com/shop\n",
        "drop_unix.go": "package shop\n\nfunc drop(path string) {}\n",
        "drop_windows.go": "package shop\n\nfunc drop(path string) {}\n",
        "use.go": 'package shop\n\nfunc run() {\n\tdrop("a") // ?break\n}\n',
    }
    upstream.commit(files)
    (upstream.path / "a.ts").write_text(files["a.ts"].replace("copy() {}\n  size()", "size(n: number)", 1))
    (upstream.path / "drop_unix.go").write_text("package shop\n\nfunc drop() {}\n")
    answer = json.loads(cache.cli("impact", "--json", workspace=upstream.path).stdout)
    assert {f"{each['path']}:{each['line']}": each["certain"] for each in answer["breaks"]} == marked(files, "break")


def test_a_command_is_reached_by_the_tests_that_name_it_in_a_string(cache, upstream):
    files = {
        "tool.py": "import click\n\ndef helper(): ...\n\n@click.command()\ndef add_files():\n    helper()\n",
        "test_one.py": 'def test_one(run):\n    run(["add-files", "a"])\n',
        "test_two.py": 'def test_two(run):\n    run(["add", "files"])\n',
    }
    upstream.commit(files)
    answer = json.loads(cache.cli("impact", "helper", "--json", workspace=upstream.path).stdout)
    assert [(each["path"], each["distance"]) for each in answer["tests"]] == [("test_one.py", 2)]


def test_an_override_of_an_unedited_override_still_compiles(cache, upstream):
    files = {
        "Top.java": "class Top {\n  void run() {}\n}\n",
        "Middle.java": "class Middle extends Top {\n  @Override void run() {} // +break\n}\n",
        "Leaf.java": "class Leaf extends Middle {\n  @Override void run() {} // ?break\n}\n",
    }
    upstream.commit(files)
    (upstream.path / "Top.java").write_text("class Top {\n  void run(int times) {}\n}\n")
    answer = json.loads(cache.cli("impact", "--json", workspace=upstream.path).stdout)
    assert {f"{each['path']}:{each['line']}": each["certain"] for each in answer["breaks"]} == marked(files, "break")


def test_an_attribute_that_a_method_declares_is_no_field_of_a_dataclass(cache, upstream):
    text = "import attrs\n\n@attrs.define\nclass Till:\n    cash: int\n    def open(self):\n        pass\n"
    upstream.commit({"till.py": text, "use.py": "from till import Till\n\nTill(1)\n"})
    for edit, lines in (("self.key: int = 1", []), ("pass\n    key: int", [3])):
        (upstream.path / "till.py").write_text(text.replace("pass", edit))
        answer = json.loads(cache.cli("impact", "--json", workspace=upstream.path).stdout)
        assert [each["line"] for each in answer["breaks"]] == lines
