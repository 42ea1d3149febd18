import pytest

from acdc_mcp.index.documents import read_document
from acdc_mcp.search.excerpts import excerpts_at

COMPOSE = "services:\n  db:\n    image: x\n  web:\n    # limits\n    deploy:\n# off\n      HERE: 1G\n"
POD = "spec:\n  containers:\n  - name: db\n    x: 1\n  - name: web\n    limits:\n      HERE: 1\n"


def excerpt(path, text):
    document = read_document(path, text.encode())
    at = document.text.index(b"HERE")
    return next(excerpts_at(document, [(at, at + 4)], 0, with_enclosing=True))


@pytest.mark.parametrize(
    ("path", "text", "label"),
    [
        ("compose.yml", COMPOSE, "in services.web.deploy"),
        ("pod.yaml", POD, "in spec.containers[web].limits"),
        ("a.yaml", "on:\n- a\n- HERE\n", "in on"),
        ("a.yaml", "rules:\n  - match:\n      HERE: 1\n", "in rules.match"),
        ("a.yaml", "a: 1\nHERE: 2\n", ""),
        ("a.json", '{\n  "a": {},\n  "b c": [\n    {\n      "HERE": 1\n    }\n  ]\n}\n', "in b c"),
        ("a.toml", "[a]\nx = 1\n[tool.ruff]\ny = [\n  [1, 2]\n]\nHERE = 1\n", "in tool.ruff"),
    ],
)
def test_a_value_stands_under_its_keys(path, text, label):
    assert [line.label for line in excerpt(path, text)] == [label]


@pytest.mark.parametrize(
    ("path", "text", "above"),
    [
        ("a.py", "class A:\n    def f(\n        x,\n    ):\n        if x:\n            HERE\n", ["    def f("]),
        ("a.py", "class A:\n    def f(): ...\n    def HERE(): ...\n", ["class A:"]),
        ("a.py", "def f(): ...\nif x:\n    HERE\n", []),
        ("a.c", "int f(void)\n{\n#if A\nout:\n\tHERE;\n}\n", ["int f(void)"]),
        ("a.md", "# A\n```sh\n# no heading\nHERE\n```\n", ["# A"]),
    ],
)
def test_a_line_stands_under_its_definition(path, text, above):
    assert [line.text for line in excerpt(path, text)[:-1]] == above
