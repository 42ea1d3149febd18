"""Pyright's "go to definition" for each call that Python's own parser finds. It needs `pyright-langserver`.

The project's packages are those in its `.venv`. Of a large project, the calls of a seeded choice of files are asked.
"""

import ast
import random
from collections import defaultdict

from benchmarks.navigation.oracles.language_server import LanguageServer
from benchmarks.upstreams import regular_files

_MOST_CALLS = 10_000
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def truth(checkout):
    paths = [path for _, _, size, path in regular_files(checkout) if path.endswith(".py") and size < 512 << 10]
    python = {"pythonPath": str(checkout / ".venv/bin/python"), "analysis": {"autoSearchPaths": True}}
    with LanguageServer(["pyright-langserver", "--stdio"], checkout, {"python": python}) as server:
        project = _Project(server, paths)
        files, calls = [], []
        for path in random.Random(1).sample(sorted(project.trees), len(project.trees)):
            if len(calls) < _MOST_CALLS:
                files.append(path)
                calls += project.calls(path)
        return {"files": files, "definitions": list(project.definitions()), "calls": calls}


class _Project:
    def __init__(self, server, paths):
        self.server, self.trees, self.lines, self.classes = server, {}, {}, {}
        self.names = set()
        for path in paths:
            text = (server.checkout / path).read_bytes()
            try:
                self.trees[path], self.lines[path] = ast.parse(text), text.splitlines()
            except (SyntaxError, ValueError):
                continue
            server.open(path)
            for node in ast.walk(self.trees[path]):
                if isinstance(node, ast.ClassDef):
                    self.classes[f"{path}:{node.lineno}"] = (path, node)
                if isinstance(node, (ast.ClassDef, ast.alias, *_FUNCTIONS)):
                    self.names.add(getattr(node, "asname", node.name))
        self.bases = {
            at: [target for base in node.bases for target in self.targets(path, _unsubscripted(base))]
            for at, (path, node) in self.classes.items()
        }

    def calls(self, path):
        """Those that could be of something that the project defines or renames. A decorator is called too."""
        for node in ast.walk(self.trees[path]):
            for called in [node.func] if isinstance(node, ast.Call) else getattr(node, "decorator_list", ()):
                if (name := _name(called)) and name in self.names:
                    yield {"path": path, "line": called.end_lineno, "name": name, "targets": self.targets(path, called)}

    def targets(self, path, node):
        if not _name(node):
            return []
        before = self.lines[path][node.end_lineno - 1][: node.end_col_offset].decode("utf-8", "replace")
        targets = set()
        for file, line in self.server.definitions(path, node.end_lineno, len(before.encode("utf-16-le")) // 2 - 1):
            own = file.is_relative_to(self.server.checkout) and file.relative_to(self.server.checkout).as_posix()
            targets.add(f"{own}:{line}" if own in self.trees else f"foreign:{file}:{_name(node)}")
        return sorted(targets)

    def definitions(self):
        for path, tree in self.trees.items():
            for owner in ast.walk(tree):
                is_class = isinstance(owner, ast.ClassDef)
                if is_class:
                    yield {"path": path, "line": owner.lineno, "name": owner.name, "kind": "class", "overrides": []}
                if not isinstance(owner, (ast.Module, ast.ClassDef, *_FUNCTIONS)):
                    continue
                for name, lines in _functions_in(owner).items():
                    yield {
                        "path": path,
                        "line": lines[-1],
                        "other_lines": lines[:-1],
                        "name": name,
                        "kind": "constructor" if name == "__init__" else "method" if is_class else "function",
                        "overrides": list(self._inherited(f"{path}:{owner.lineno}", name, set())) if is_class else [],
                    }

    def _inherited(self, at, name, seen):
        """A foreign base is taken to have the method if its file has one of that name."""
        for base in sorted(set(self.bases[at]) - seen):
            seen.add(base)
            if base in self.classes:
                path, node = self.classes[base]
                yield from (f"{path}:{line}" for line in _functions_in(node).get(name, ()))
                yield from self._inherited(base, name, seen)
            elif base.startswith("foreign:"):
                yield f"{base.rpartition(':')[0]}:{name}"


def _functions_in(scope):
    """The lines of each function that the scope itself defines, by name."""
    found, waiting = defaultdict(list), list(scope.body)
    while waiting:
        node = waiting.pop()
        if isinstance(node, _FUNCTIONS):
            found[node.name].insert(0, node.lineno)
        elif not isinstance(node, (ast.ClassDef, ast.expr)):
            waiting += ast.iter_child_nodes(node)
    return found


def _name(node):
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def _unsubscripted(node):
    return node.value if isinstance(node, ast.Subscript) else node
