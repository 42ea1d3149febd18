"""The truth for Java, from the javac that `JAVA_HOME` or the path gives. `CLASSPATH` names the checkout's dependencies.

Maven prints them with `mvn dependency:build-classpath`. Calls that pass through a missing one count as unresolved.
"""

import os
import subprocess
from pathlib import Path


def truth(checkout: Path) -> dict:
    listed = subprocess.check_output(["git", "ls-files", "-z", "*.java"], cwd=checkout, text=True).split("\0")
    files = [path for path in listed if path and not path.endswith("module-info.java")]
    java = Path(os.environ["JAVA_HOME"], "bin", "java") if "JAVA_HOME" in os.environ else "java"
    program = [java, "-Xss16m", Path(__file__).with_name("JavaTruth.java"), os.environ.get("CLASSPATH", "")]
    rows = subprocess.check_output(program, cwd=checkout, input="\n".join(files), encoding="utf-8")
    definitions, calls = [], []
    for row in rows.splitlines():
        what, place, name, *rest = row.rstrip("\t").split("\t")
        path, _, line = place.rpartition(":")
        found = {"path": path, "line": int(line), "name": name}
        if what == "call":
            calls.append({**found, "targets": rest})
        else:
            definitions.append({**found, "kind": rest[0], "overrides": rest[1:]})
    definitions.sort(key=lambda each: (each["path"], each["line"], each["name"]))
    return {"files": files, "definitions": definitions, "calls": calls}
