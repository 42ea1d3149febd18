"""Runs a project's tests, to learn which functions each test file runs, and which files fail when a function raises.

Every function of a clone gets a first statement that notes its place, and raises if the variable RAISE names it.
So one build serves every run. A hook in the runner adds lines of `[test file, places, failures]` to the file TRACE.
"""

import json
import os
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.impact.functions import apply, before_body

_PYTHON_HOOK = """
import atexit, builtins, collections, json, os, sys, unittest
runs, failures, raises = collections.defaultdict(set), collections.Counter(), os.environ["RAISE"]
places = set()

def ran(place):
    places.add(place)
    if place == raises:
        raise RuntimeError(place)

def enter(path):
    global places
    places = runs[os.path.relpath(path, os.environ["CLONE"])]

def pytest_runtest_logstart(nodeid):
    enter(nodeid.partition("::")[0])

def pytest_runtest_logreport(report):
    failures[report.nodeid.partition("::")[0]] += report.failed

pytest_collectreport = pytest_runtest_logreport

def django():
    import runpy
    set_up, add_error = unittest.TestSuite._handleClassSetUp, unittest.TestResult._exc_info_to_string

    def entering(suite, test, result):
        enter(sys.modules[type(test).__module__].__file__)
        set_up(suite, test, result)

    def failing(*arguments):
        failures.update(path for path, its in runs.items() if its is places)
        return add_error(*arguments)

    unittest.TestSuite._handleClassSetUp, unittest.TestResult._exc_info_to_string = entering, failing
    sys.argv = ["manage.py", "test", *sys.argv[1:]]
    runpy.run_path("manage.py", run_name="__main__")

@atexit.register
def save():
    with open(os.environ["TRACE"], "a") as file:
        for path in {*runs, *+failures}:
            print(json.dumps([path, list(runs[path]), failures[path]]), file=file)

builtins.ran_ = ran
"""
_VITEST_SETUP = """
import { appendFileSync } from "node:fs";
import { relative } from "node:path";
import { afterAll, expect } from "vitest";
const places = new Set(), { RAISE, TRACE, CLONE } = process.env;
const path = relative(CLONE, expect.getState().testPath);
globalThis.ran_ = (place) => { places.add(place); if (place === RAISE) throw new Error(place); };
afterAll(() => appendFileSync(TRACE, JSON.stringify([path, [...places], 0]) + "\\n"));
"""
_VITEST_MAIN = """
import { appendFileSync, writeFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { createVitest, parseCLI } from "vitest/node";
const { TRACE, RELATED } = process.env, { filter, options } = parseCLI(["vitest", ...process.argv.slice(2)]);
const vitest = await createVitest("test", { ...options, watch: false, silent: true, reporters: [{}] });
if (RELATED) {
  const related = {};
  for (const path of JSON.parse(RELATED)) {
    vitest.config.related = [resolve(path)];
    related[path] = (await vitest.getRelevantTestSpecifications(filter)).map((each) => relative(".", each.moduleId));
  }
  writeFileSync(TRACE, JSON.stringify(related));
} else {
  for (const project of vitest.projects) project.config.setupFiles.unshift(resolve("tracing-setup.mjs"));
  for (const each of (await vitest.start(filter)).testModules) {
    const failures = [...each.children.allTests("failed")].length + each.errors().length;
    appendFileSync(TRACE, JSON.stringify([relative(".", each.moduleId), [], failures]) + "\\n");
  }
}
process.exit();
"""
_GO_HOOK = """package %s

import ("fmt"; tracedOS "os"; tracedSync "sync")

var tracedPlaces tracedSync.Map
var tracedRaise, tracedFile = tracedOS.Getenv("RAISE"), tracedOS.Getenv("TRACE")

func ran_(place string) {
    if _, isKnown := tracedPlaces.LoadOrStore(place, true); !isKnown {
        file, _ := tracedOS.OpenFile(tracedFile, tracedOS.O_APPEND|tracedOS.O_CREATE|tracedOS.O_WRONLY, 0o600)
        fmt.Fprintln(file, place)
        file.Close()
    }
    if place == tracedRaise {
        panic(place)
    }
}
"""
_JAVA_HOOK = """package tracing;
public class Ran {
    public static final java.util.Set<String> PLACES = java.util.concurrent.ConcurrentHashMap.newKeySet();
    static final String RAISE = System.getenv("RAISE");
    public static void at(String place) {
        PLACES.add(place);
        if (place.equals(RAISE)) throw new IllegalStateException(place);
    }
}
"""
_JUNIT_HOOK = """package tracing;
import java.nio.file.*;
import org.junit.jupiter.api.extension.*;
public class Saving implements AfterAllCallback, TestWatcher {
    int failures;
    public void testFailed(ExtensionContext context, Throwable cause) { failures++; }
    public void afterAll(ExtensionContext context) throws Exception {
        String name = context.getRequiredTestClass().getName().split("[$]")[0].replace('.', '/');
        failures += context.getExecutionException().isPresent() ? 1 : 0;
        String places = String.join("\\", \\"", Ran.PLACES);
        String line = String.format("[\\"src/test/java/%s.java\\", [\\"%s\\"], %d]%n", name, places, failures);
        Files.write(Paths.get(System.getenv("TRACE")), line.getBytes(), StandardOpenOption.APPEND);
        Ran.PLACES.clear();
        failures = 0;
    }
}
"""


class Suite:
    language = ""
    statement = "ran_(%s)"

    def __init__(self, clone, arguments):
        """The arguments go to the runner."""
        self.clone, self.arguments, self.trace = clone, arguments, clone.with_name("trace.jsonl")

    def prepare(self, functions):
        apply(self.clone, [before_body(each, self.statement % json.dumps(each.place)) for each in functions])

    def run(self, raises=""):
        """The places that each test file ran, and how many failures each had."""
        self.trace.write_text("")
        runs, failures = defaultdict(set), Counter()
        for test, places, count in self._rows(raises):
            runs[test].update(places)
            failures[test] += count
        return {test: sorted(places) for test, places in runs.items()}, failures

    def related(self, paths):
        """The test files that the runner itself selects for each path, if it can."""
        return {}

    def _command(self):
        raise NotImplementedError

    def _rows(self, raises):
        self._call(self._command(), RAISE=raises)
        return map(json.loads, self.trace.read_text().splitlines())

    def _call(self, command, folder=None, **variables):
        environment = {**os.environ, "TRACE": str(self.trace), "CLONE": str(self.clone), "RAISE": "", **variables}
        with self.clone.with_name("runner.log").open("a") as log:
            done = subprocess.run(command, cwd=folder or self.clone, env=environment, stdout=log, stderr=log)
        return done.returncode

    def _write(self, path, text):
        (self.clone / path).parent.mkdir(parents=True, exist_ok=True)
        (self.clone / path).write_text(text)


class Pytest(Suite):
    language = "python"
    program = ("-m", "pytest", "-q", "--tb=no", "-p", "tracing", "--assert=plain", "--continue-on-collection-errors")

    def _command(self):
        self._write("tracing.py", _PYTHON_HOOK)
        python = self.clone.with_name(".venv") / "bin/python"
        return ["env", f"PYTHONPATH={self.clone}/src:{self.clone}", python, *self.program, *self.arguments]


class Django(Pytest):
    program = ("-c", "import tracing; tracing.django()")


class Vitest(Suite):
    language, statement = "typescript", "globalThis.ran_?.(%s)"

    def _command(self):
        self._write("tracing-setup.mjs", _VITEST_SETUP)
        self._write("tracing.mjs", _VITEST_MAIN)
        return ["node", "tracing.mjs", *self.arguments]

    def related(self, paths):
        self._call(self._command(), RELATED=json.dumps(paths))
        return json.loads(self.trace.read_text())


class Go(Suite):
    """Each file's tests run by themselves, since a panic ends the program. What runs with no test is left out."""

    language = "go"

    def prepare(self, functions):
        super().prepare(functions)
        for folder, path in {Path(each.path).parent: each.path for each in functions}.items():
            package = re.search(r"^package (\w+)", (self.clone / path).read_text(), re.M)[1]
            self._write(folder / "tracing.go", _GO_HOOK % package)
        self._folders = sorted({each.parent for each in self.clone.rglob("*_test.go")})
        for folder in self._folders:
            self._call(["go", "test", "-c", "-vet=off", "-gcflags=-N -l", "-ldflags=-s -w", "-o", "tests.exe"], folder)

    def _rows(self, raises):
        for folder in (each for each in self._folders if (each / "tests.exe").exists()):
            always, _ = self._run_tests(folder, [], raises)
            for file in sorted(folder.glob("*_test.go")):
                if names := re.findall(r"^func (Test\w+|Example\w*)\((?!\w+ \*testing\.M)", file.read_text(), re.M):
                    places, has_failed = self._run_tests(folder, names, raises)
                    yield file.relative_to(self.clone).as_posix(), places - always, has_failed

    def _run_tests(self, folder, names, raises):
        self.trace.write_text("")
        command = ["./tests.exe", f"-test.run=^({'|'.join(names)})$", "-test.timeout=30s", *self.arguments]
        status = self._call(command, folder, RAISE=raises)
        return set(self.trace.read_text().splitlines()), int(status != 0)


class Maven(Suite):
    language, statement = "java", "tracing.Ran.at(%s)"

    def prepare(self, functions):
        super().prepare(functions)
        self._write("src/main/java/tracing/Ran.java", _JAVA_HOOK)
        self._write("src/test/java/tracing/Saving.java", _JUNIT_HOOK)
        self._write("src/test/resources/META-INF/services/org.junit.jupiter.api.extension.Extension", "tracing.Saving")
        self._call(["mvn", "-B", "-q", "test-compile", *self.arguments])

    def _command(self):
        return ["mvn", "-B", "-q", "surefire:test", "-Djunit.jupiter.extensions.autodetection.enabled", *self.arguments]


SUITES = {"pytest": Pytest, "django": Django, "vitest": Vitest, "go": Go, "maven": Maven}
