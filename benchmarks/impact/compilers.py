"""The errors that a language's compiler finds in a clone, as (path, line, column, message). Both count from 1."""

import json
import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.navigation.oracles import go as go_oracle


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
    printed = _output(["tsc", "--pretty", "false", "-p", config], clone)
    for path, line, column, message in re.findall(r"^(\S+)\((\d+),(\d+)\): error (.*(?:\n .*)*)", printed, re.M):
        yield path, int(line), int(column), message


def go(clone, paths):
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


ERRORS = {"python": python, "typescript": typescript, "go": go, "java": java}
