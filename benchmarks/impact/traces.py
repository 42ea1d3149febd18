"""Which functions each test file really runs, as {test path: [the `path:line` of each function]}."""

import json
import os
import re
import subprocess
from collections import defaultdict

from benchmarks.impact.functions import apply, before_body, line_of

_PYTEST_PLUGIN = """
import collections, json, os, sys, pytest
runs = collections.defaultdict(set)

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    add = runs[item.nodeid.partition("::")[0]].add
    sys.settrace(lambda frame, *_: add((frame.f_code.co_filename, frame.f_code.co_firstlineno)))
    yield
    sys.settrace(None)

def pytest_sessionfinish():
    found = {test: [f"{os.path.relpath(path)}:{line}" for path, line in runs[test]] for test in runs}
    with open("../trace.json", "w") as file:
        json.dump(found, file)
"""
_VITEST_SETUP = """
import { appendFileSync } from "node:fs";
globalThis.jest = vi;
globalThis.ran = new Set();
beforeAll(() => globalThis.ran.clear());
afterAll((suite) => appendFileSync("../trace.jsonl", JSON.stringify([suite.name, [...globalThis.ran]]) + "\\n"));
"""


def python(clone, functions, tests):
    """By `sys.settrace`, whose line for a decorated function is that of its first decorator."""
    work = clone.parent
    (work / "tracing.py").write_text(_PYTEST_PLUGIN)
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, (work, clone / "src", clone)))}
    command = [work / ".venv/bin/python", "-B", "-m", "pytest", "-q", "--tb=no", "-p", "tracing", "--assert=plain"]
    subprocess.run([*command, "--continue-on-collection-errors", *tests], cwd=clone, env=environment)
    places = {}
    for each in functions:
        start = each.node.parent if each.node.parent.type == "decorated_definition" else each.node
        places[f"{each.path}:{line_of(start)}"] = each.place
    runs = json.loads((work / "trace.json").read_text())
    return {test: [places[each] for each in runs[test] if each in places] for test in runs}


def typescript(clone, functions, tests):
    """Under vitest, with a statement at the start of each function that notes its place."""
    work = clone.parent
    apply(clone, [before_body(each, f"globalThis.ran?.add({json.dumps(each.place)})") for each in functions])
    (work / "setup.mjs").write_text(_VITEST_SETUP)
    options = {"globals": True, "root": str(clone), "setupFiles": [str(work / "setup.mjs")], "testTimeout": 60_000}
    options |= {"pool": "threads", "poolOptions": {"threads": {"singleThread": True, "isolate": False}}}
    (work / "vitest.config.mjs").write_text(f"export default {json.dumps({'test': options})}")
    options = ["--silent", "--reporter=dot", f"--config={work}/vitest.config.mjs"]
    subprocess.run(["npx", "--no", "--", "vitest", "run", *options, *tests], cwd=clone)
    return dict(map(json.loads, (work / "trace.jsonl").read_text().splitlines()))


def go(clone, functions, tests):
    """By the coverage of each file's tests, less what runs with no test at all."""
    program, profile = clone.with_name("tests.exe"), clone.with_name("coverage.txt")
    module = subprocess.check_output(["go", "list", "-m"], cwd=clone, text=True).strip()

    def run(folder, names):
        command = [program, f"-test.run=^({'|'.join(names)})$", f"-test.coverprofile={profile}"]
        subprocess.run(command, cwd=folder, capture_output=True)
        lines = defaultdict(set)
        for path, line in re.findall(rf"^{re.escape(module)}/(.+):(\d+)\.\S+ \d+ [1-9]", profile.read_text(), re.M):
            lines[path].add(int(line))
        spans = ((each, range(each.line, each.node.end_point[0] + 2)) for each in functions)
        return {each.place for each, span in spans if not lines[each.path].isdisjoint(span)}

    runs = {}
    for folder in (clone / each for each in tests):
        build = ["go", "test", "-c", "-vet=off", "-ldflags=-s -w", f"-coverpkg={module}/...", "-o", program]
        subprocess.run(build, cwd=folder, check=True)
        always = run(folder, [])
        for file in sorted(folder.glob("*_test.go")):
            if names := re.findall(r"^func (Test\w+)", file.read_text(), re.M):
                runs[file.relative_to(clone).as_posix()] = sorted(run(folder, names) - always)
    return runs


RUNS = {"python": python, "typescript": typescript, "go": go}
