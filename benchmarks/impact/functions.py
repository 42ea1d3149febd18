"""A checkout's functions, read by tree-sitter alone, so that the product has no say in what it is asked."""

import re
import subprocess
from functools import cache
from typing import NamedTuple

import tree_sitter_go
import tree_sitter_java
import tree_sitter_python
import tree_sitter_rust
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

ENDINGS = {"python": (".py",), "typescript": (".ts", ".tsx"), "go": (".go",), "java": (".java",), "rust": (".rs",)}
_GRAMMARS = {
    "py": tree_sitter_python.language,
    "ts": tree_sitter_typescript.language_typescript,
    "tsx": tree_sitter_typescript.language_tsx,
    "go": tree_sitter_go.language,
    "java": tree_sitter_java.language,
    "rs": tree_sitter_rust.language,
}
_FUNCTIONS = ("function_definition", "function_declaration", "method_definition", "method_declaration", "method_elem")
_TEST = re.compile(
    r"(^|/)(tests?|tests_e2e|__tests__|testdata|examples?|benchmarks?)/|_test\.go$|\.(test|spec|d)\.tsx?$"
)


class Function(NamedTuple):
    path: str
    name_node: Node
    node: Node

    @property
    def name(self):
        return self.name_node.text.decode()

    @property
    def line(self):
        return line_of(self.name_node)

    @property
    def place(self):
        return f"{self.path}:{self.line}"

    @property
    def body(self):
        """None unless it is a block."""
        body = self.node.child_by_field_name("body")
        return body if body and body.type.endswith("block") else None


def line_of(node):
    return node.start_point[0] + 1


def source_paths(clone, language, folders=()):
    listed = subprocess.check_output(["git", "ls-files", "-z", *folders], cwd=clone, text=True).split("\0")
    return [each for each in listed if each.endswith(ENDINGS[language]) and not each.endswith("module-info.java")]


def is_test(path):
    return bool(_TEST.search(path))


def is_test_file(path):
    """Whether a runner would run it, which is not so for a helper."""
    return bool(
        re.search(
            r"/(test_\w+\.py|tests\.py|Test\w+\.java)$|(_test\.\w+|\.(test|spec)\.tsx?|Tests?\.java)$", f"/{path}"
        )
    )


@cache
def _parser(extension):
    return Parser(Language(_GRAMMARS[extension]()))


def parse(clone, path):
    return _parser(path.rpartition(".")[2]).parse((clone / path).read_bytes()).root_node


def descendants(node):
    waiting = [node]
    while waiting:
        yield (each := waiting.pop())
        waiting += reversed(each.named_children)


def functions_in(clone, paths):
    """Named functions and methods outside tests, but for those inside another function."""
    for path in paths:
        waiting = [] if is_test(path) else [parse(clone, path)]
        while waiting:
            node = waiting.pop()
            if node.type in (*_FUNCTIONS, "method_signature"):
                yield Function(path, node.child_by_field_name("name"), node)
            elif node.type != "arrow_function":
                waiting += reversed(node.named_children)
            elif node.parent.type in ("variable_declarator", "public_field_definition"):
                yield Function(path, node.parent.child_by_field_name("name"), node)


def apply(clone, edits):
    """Each edit is (path, start, end, text)."""
    for path, start, end, text in sorted(edits, reverse=True):
        old = (clone / path).read_bytes()
        (clone / path).write_bytes(old[:start] + text.encode() + old[end:])


def before_body(function, statement):
    """The edit that makes this the function's first statement."""
    body = function.body
    if not function.path.endswith(".py"):
        return function.path, body.start_byte + 1, body.start_byte + 1, f"{statement};"
    gap = "; " if body.start_point[0] == body.prev_sibling.end_point[0] else "\n" + " " * body.start_point[1]
    return function.path, body.start_byte, body.start_byte, statement + gap
