"""Installs a case's packages with the language's own manager, and asks its interpreter or compiler what it rejects."""

import json
import re
import subprocess
import sys
from pathlib import Path

_TSCONFIG = {
    "strict": True,
    "noEmit": True,
    "skipLibCheck": True,
    "esModuleInterop": True,
    "target": "es2022",
    "module": "esnext",
    "moduleResolution": "bundler",
    "types": [],
}
_MAVEN_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"


def run(folder, *command, check=True):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if check and done.returncode:
        raise RuntimeError(f"{command} failed in {folder}:\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr


def python(folder, packages):
    run(folder, "uv", "venv", "-q", "--clear", "--python", sys.executable)
    run(folder, "uv", "pip", "install", "-q", "--python", ".venv", "--no-deps", *packages)
    return run(folder, folder / ".venv/bin/python", "-W", "ignore", Path(__file__).with_name("run_on.py"))


def typescript(folder, packages):
    (folder / "package.json").write_text('{"name": "program", "private": true}')
    (folder / "tsconfig.json").write_text(json.dumps({"compilerOptions": _TSCONFIG}))
    run(folder, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--save-exact", *packages)
    errors = run(folder, "tsc", "--pretty", "false", check=False)
    return errors + "".join(_uses_of_rejected_imports(folder, errors))


def _uses_of_rejected_imports(folder, errors):
    """The compiler gives such a name the type `any`, and says no more of it."""
    for path, number, column in re.findall(r"(?m)^(\S+)\((\d+),(\d+)\): error", errors):
        lines = (folder / path).read_text().splitlines()
        line, at = lines[int(number) - 1], int(column) - 1
        if line.startswith("import "):
            is_module = line[at] in "'\""
            names = re.findall(r"(\w+)\s*(?:,|}|from )", line if is_module else line[at:])
            for name in names if is_module else names[:1]:
                uses = (at for at, each in enumerate(lines, 1) if re.search(rf"(?<![\w.'\"/-]){name}\b(?!:)", each))
                yield from (f"{path}:{each}: uses {name}, whose import is rejected\n" for each in uses)


def go(folder, packages):
    (folder / "go.mod").write_text("module example.com/program\n\ngo 1.23\n")
    run(folder, "go", "get", *packages)
    run(folder, "go", "mod", "tidy")
    return run(folder, "go", "build", "-gcflags=-e", "./...", check=False)


def java(folder, packages):
    dependency = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
    (folder / "pom.xml").write_text(
        "<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>program</artifactId>"
        f"<version>1</version><dependencies>{''.join(dependency.format(*it.split(':')) for it in packages)}"
        "</dependencies></project>"
    )
    goals = [f"{_MAVEN_PLUGIN}:build-classpath", *([f"{_MAVEN_PLUGIN}:sources"] if folder.name == "old" else [])]
    run(folder, "mvn", "-q", "-B", *goals, "-Dmdep.outputFile=target/classpath")
    options = ["-nowarn", "-proc:none", "-XDshould-stop.ifError=FLOW", "-Xmaxerrs", "1000", "-d", "target"]
    sources = [each.relative_to(folder) for each in folder.rglob("*.java")]
    return run(folder, "javac", *options, "-cp", (folder / "target/classpath").read_text(), *sources, check=False)


def rejected(case, folder, is_new):
    """The message for each `path:line`."""
    case.write(folder, is_new)
    (folder / ".gitignore").write_text(".venv\nnode_modules\ntarget\n")
    run(folder, "git", "init", "-q")
    check = {"python": python, "typescript": typescript, "go": go, "java": java}[case.language]
    output = check(folder, case.new if is_new else case.old)
    found = re.findall(r"(?m)^(?:\./)?(\S+?)[:(](\d+)(?:[:,]\d+\)?)?: (?!warning)(.*)", output)
    places = {}
    for path, line, message in (each for each in found if each[0] in case.files):
        is_annotation = case.files[path].splitlines()[int(line) - 1].strip() == "@Override"  # its method is meant
        places.setdefault(f"{path}:{int(line) + 1 if is_annotation else line}", message)
    return places


def truth_of(case, folder):
    """It is worked out once, and leaves the program with its old packages in `folder/old`."""
    saved = folder / "truth.json"
    if not saved.exists():
        if errors := rejected(case, folder / "old", is_new=False):
            raise RuntimeError(f"{case.name} fails before the upgrade: {errors}")
        saved.write_text(json.dumps(rejected(case, folder / "new", is_new=True), indent=1))
    return json.loads(saved.read_text())
