"""Writes what a plain install would have to compile on each platform. Tox runs it, since it asks the registry."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

PLATFORMS = (
    *("aarch64-apple-darwin", "x86_64-apple-darwin"),
    "x86_64-pc-windows-msvc",
    *("x86_64-manylinux_2_28", "aarch64-manylinux_2_28"),
)
PYTHONS = ("3.11", "3.14")
RESULT = Path(__file__).parents[2] / ".programs/platforms.json"


def problem_on(target):
    """A plain install takes the newest versions, with or without wheels. So those are resolved first."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--no-header", "--no-annotate"]
    command += [f"--python-platform={target[0]}", f"--python-version={target[1]}"]
    options = {"env": os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"}, "capture_output": True, "text": True}
    newest = subprocess.run([*command, "pyproject.toml"], **options)
    as_wheels = subprocess.run([*command, "--only-binary=:all:", "--no-deps", "-"], input=newest.stdout, **options)
    failures = [each.stderr for each in (newest, as_wheels) if each.returncode]
    return " ".join(target), "".join(failures)


if __name__ == "__main__":
    # Asking takes a minute, so an answer serves for an hour, unless the dependencies change.
    if not RESULT.exists() or RESULT.stat().st_mtime < max(time.time() - 3600, Path("pyproject.toml").stat().st_mtime):
        with ThreadPoolExecutor(10) as pool:
            problems = dict(pool.map(problem_on, product(PLATFORMS, PYTHONS)))
        RESULT.parent.mkdir(exist_ok=True)
        RESULT.write_text(json.dumps(problems))
