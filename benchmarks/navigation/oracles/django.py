"""The calls of a Django project's model methods that its own tests really make, by a trace.

It runs pytest if there is a `pytest.ini`, or else the script in the variable `TESTS`, by default `manage.py test`.
The Python in the checkout's `.venv` must be 3.12 or later. Give `score` the flag `--names all`.
A call counts if its line spells the method's name. A line that never ran is not judged.
"""

import ast
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def truth(checkout):
    with tempfile.NamedTemporaryFile("r") as trace:
        subprocess.run([checkout / ".venv/bin/python", "-P", __file__, trace.name], cwd=checkout, check=False)
        methods, traced = json.load(trace)
    places = {each["name"] for each in methods}
    ran = {}
    for path, line, name, target in traced:
        ran.setdefault((path, line, name), []).append(target)
    files = subprocess.check_output(["git", "ls-files", "*.py"], cwd=checkout, text=True).splitlines()
    calls = []
    for path in files:
        for node in ast.walk(ast.parse((checkout / path).read_bytes())):
            if isinstance(node, ast.Call) and getattr(node.func, "attr", None) in places:
                line, name = node.func.end_lineno, node.func.attr
                calls.append({"path": path, "line": line, "name": name, "targets": ran.get((path, line, name), [])})
    return {"files": files, "definitions": methods, "calls": calls}


def _model_methods(root):
    """Maps the code of each method that a model of the project declares to its definition."""
    from django.apps import apps

    found = {}
    for class_ in (each for model in apps.get_models() for each in model.__mro__):
        for name, member in vars(class_).items():
            code = getattr(getattr(member, "__func__", member), "__code__", None)
            path = code and _own_path(code, root)
            if path and not name.startswith("__") and code.co_name == name:
                lines = (root / path).read_text("utf-8").split("\n")
                line = next(at for at, each in enumerate(lines, 1) if at >= code.co_firstlineno and "def " in each)
                found[code] = {"path": path, "line": line, "name": name, "kind": "method"}
    return found


def _own_path(code, root):
    path = Path(code.co_filename)
    return path.relative_to(root).as_posix() if root in path.parents and ".venv" not in path.parts else None


def _trace(out):
    """Runs in the project's own Python. Each call in its code is noted the first time that it runs."""
    import runpy

    root, seen, monitoring = Path.cwd(), [], sys.monitoring

    def note(code, offset, function, _):
        called = getattr(function, "__func__", function)
        if path := _own_path(code, root):
            line = next(line for start, end, line in code.co_lines() if start <= offset < end)
            seen.append((path, line, getattr(called, "__name__", ""), getattr(called, "__code__", None)))
        return monitoring.DISABLE

    monitoring.use_tool_id(3, "calls")
    monitoring.register_callback(3, monitoring.events.CALL, note)
    monitoring.set_events(3, monitoring.events.CALL)
    sys.path.insert(0, str(root))
    try:
        if Path("pytest.ini").exists():
            sys.argv = ["pytest", "-q", "-p", "no:cacheprovider"]
            runpy.run_module("pytest", run_name="__main__")
        else:
            sys.argv = os.environ.get("TESTS", "manage.py test --noinput").split()
            runpy.run_path(sys.argv[0], run_name="__main__")
    finally:
        monitoring.set_events(3, 0)
        methods = _model_methods(root)
        targets = {code: f"{each['path']}:{each['line']}" for code, each in methods.items()}
        calls = [
            (path, line, name, targets.get(code, "foreign:"))
            for path, line, name, code in seen
            if isinstance(name, str)
        ]
        Path(out).write_text(json.dumps([list(methods.values()), calls]))


if __name__ == "__main__":
    _trace(sys.argv[1])
