"""The errors that a language's compiler finds in a clone, as (path, line, column, message). Both count from 1."""

import json
import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.navigation.oracles import go as go_oracle

_RAISED = re.compile(
    r"\[(import-not-found|missing-module-member|unresolved-reference|(missing|unknown)-argument|parameter-already-assigned"
    r"|too-many-positional-arguments|positional-only-parameter-as-kwarg|abstract-class-instantiation)\]"
    r"|\[missing-attribute\] (?!Unresolved)|\[invalid-assignment\] (Not enough|Too many) values"
    r"|\[(not-(callable|iterable|subscriptable)|invalid-context-manager)\](?!.*(None|may))"
)
"""The messages of ty 1.5 for what would be raised at run time."""
_NOT_INSTALLED = re.compile(r"TS2307: Cannot find module '(?!\.|@/)|TS2882|TS2578|TS2593|TS2304.*'(expect|vi|\w+Each)'")


def _output(command, clone):
    return subprocess.run(command, cwd=clone, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout


def python(clone, paths):
    settings = {
        "include": [f"{clone.name}/{each}" for each in paths],
        "extraPaths": [f"{clone.name}/src", clone.name],
        "venvPath": ".",
        "venv": ".venv",
        "enableTypeIgnoreComments": False,
        "reportUnsupportedDunderAll": "error",
    }
    (config := clone.with_name("pyrightconfig.json")).write_text(json.dumps(settings))
    for each in json.loads(_output(["pyright", "--outputjson", "-p", config], clone))["generalDiagnostics"]:
        if each["severity"] == "error":
            path, start = Path(each["file"]).relative_to(clone).as_posix(), each["range"]["start"]
            yield path, start["line"] + 1, start["character"] + 1, each["message"]


def typescript(clone, paths):
    options = {"strict": True, "noEmit": True, "skipLibCheck": True, "esModuleInterop": True, "jsx": "preserve"}
    options |= {"target": "es2022", "module": "esnext", "moduleResolution": "bundler", "useDefineForClassFields": False}
    options |= {"allowImportingTsExtensions": True}
    settings = {"compilerOptions": options, "files": [f"{clone.name}/{each}" for each in paths]}
    (config := clone.with_name("tsconfig.json")).write_text(json.dumps(settings))
    return _typescript_errors(_output(["tsc", "--pretty", "false", "-p", config], clone))


def _typescript_errors(printed):
    for path, line, column, message in re.findall(r"^(\S+)\((\d+),(\d+)\): error (.*(?:\n .*)*)", printed, re.M):
        yield path, int(line), int(column), message


def go(clone, paths, flags=()):
    """From go/types, which is the checker of `go vet`. That itself stops at the first package with an error."""
    for each in go_oracle.truth(clone)["errors"] or ():
        yield each["path"], each["line"], each["column"], each["message"]


def java(clone, paths):
    """Its raw messages are plain to read, but name no folder. So the paths come from a second run."""
    options = ["-proc:none", "-nowarn", "-Xmaxerrs", "9999", "-encoding", "utf-8", "-J-XX:TieredStopAtLevel=1"]
    options += ["-XDshould-stop.ifError=FLOW", "-XDshould-stop.ifNoError=FLOW", "-cp", os.environ.get("CLASSPATH", "")]
    with TemporaryDirectory() as folder:
        command = ["javac", *options, "-d", folder, *paths]
        raw, plain = _output([*command, "-XDrawDiagnostics"], clone), _output(command, clone)
    errors = re.findall(r"^\S+:(\d+):(\d+): compiler\.err\.(.*)", raw, re.M)
    for path, (line, column, message) in zip(re.findall(r"^(\S+):\d+: error", plain, re.M), errors, strict=True):
        yield path, int(line), int(column), message


def ty(clone, paths, flags):
    """Only the errors that would be raised at run time."""
    command = ["ty", "check", "--output-format=concise", "--python-version=3.13", *flags, *paths]
    for path, line, column, message in re.findall(r"^(\S+):(\d+):(\d+): error(.*)", _output(command, clone), re.M):
        if _RAISED.match(message):
            yield path, int(line), int(column), message


def tsgo(clone, paths, flags):
    """`@/` is the top folder, or `src`. What only follows from a package that is not installed is left out."""
    options = {"strict": True, "noImplicitAny": False, "noEmit": True, "skipLibCheck": True, "jsx": "preserve"}
    options |= {"target": "esnext", "module": "esnext", "moduleResolution": "bundler", "types": ["node"]}
    options |= {"resolveJsonModule": True, "paths": {"@/*": [f"./{clone.name}/*", f"./{clone.name}/src/*"]}}
    settings = {"compilerOptions": options, "files": [f"{clone.name}/{each}" for each in paths]}
    (config := clone.with_name("tsconfig.json")).write_text(json.dumps(settings))
    printed = _output(["tsgo", "--pretty", "false", "--singleThreaded", "-p", config, *flags], clone)
    return [each for each in _typescript_errors(printed) if not _NOT_INSTALLED.match(each[3])]


def javac(clone, paths, flags):
    """It checks these files alone, and reads the others only for what they declare."""
    roots = os.pathsep.join(map(str, clone.glob("**/src/*/java")))
    options = ["-proc:none", "-nowarn", "-Xmaxerrs", "9999", "-encoding", "utf-8", "-implicit:none"]
    options += ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-XDrawDiagnostics", "-sourcepath", roots]
    options += ["-XDshould-stop.ifError=FLOW", "-XDshould-stop.ifNoError=FLOW", "-source", "21"]
    paths = {Path(each).name: each for each in paths if not each.endswith("-info.java")}
    modules = list(clone.glob("**/module-info.java"))
    for each in modules:
        each.unlink()
    printed = _output(["javac", *options, *flags, *paths.values()], clone)
    for name, line, column, message in re.findall(r"^(\S+):(\d+):(\d+): compiler\.err\.(.*)", printed, re.M):
        if name in paths:
            yield paths[name], int(line), int(column), message


def cargo(clone, paths, flags):
    """One lock file serves all commits, so that the dependencies are seldom built again."""
    lock, kept = clone / "Cargo.lock", clone.with_name("Cargo.lock")
    if kept.exists():
        lock.write_bytes(kept.read_bytes())
    command = ["cargo", "check", "-j1", "--message-format=short", f"--target-dir={clone.with_name('target')}", *flags]
    printed = _output(command, clone)
    kept.write_bytes(lock.read_bytes())
    for path, line, column, message in re.findall(r"^([^/\s]\S*\.rs):(\d+):(\d+): error(.*)", printed, re.M):
        yield path, int(line), int(column), message


ERRORS = {"python": python, "typescript": typescript, "go": go, "java": java}
QUICK_ERRORS = {"python": ty, "typescript": tsgo, "go": go, "java": javac, "rust": cargo}
"""These are quick enough to run for each of many commits. They may look only at the given files."""
