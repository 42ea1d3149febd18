"""What the lock files of npm, pnpm and Yarn say must be installed, as `name@version`.

Optional packages, most of which are for other systems, are left out. So are links, folders and git repositories, which
the lock does not name by a version. The two YAML formats are written by programs, with one entry a block, and are read
by line: a YAML parser takes seconds over a large one.
"""

import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from acdc_mcp.packages.survey import Survey, table

_NAME = r"((?:@[\w.~-]+/)?[\w.~-]+)"
_PNPM_KEY = re.compile(rf"""  ['"]?/?{_NAME}[@/](\d+\.\d+\.\d+[a-zA-Z\d.+-]*)""")
_YARN_KEY = re.compile(rf'"?{_NAME}@(?:npm:{_NAME}@|npm:|(?=[\d^~<>=*"]|latest))')
_YARN_VERSION = re.compile(r'^  version:? "?([\w.+-]+)', re.MULTILINE)
_YARN_OPTIONAL = re.compile(r"^  optionalDependencies:\n((?:    .*\n)+)", re.MULTILINE)


def check_lock(survey: Survey, project: Path, installed: Collection[str]) -> bool:
    """Whether the project has a lock file."""
    for file, (read, command) in _LOCKS.items():
        if survey.exists(lock := project / file):
            with survey.reading(lock, command):
                survey.lacks_locked(lock, (each for each in read(survey, lock) if each not in installed), command)
            return True
    return False


def _npm(survey: Survey, lock: Path) -> Iterator[str]:
    content = survey.json(lock)
    entries = table(content, "packages")
    if not entries:  # the format before npm 7
        entries = {f"node_modules/{name}": entry for name, entry in table(content, "dependencies").items()}
    for path in entries:
        entry = table(entries, path)
        version = str(entry.get("version"))
        if "node_modules/" in path and version[:1].isdigit() and not entry.get("optional"):
            yield f"{entry.get('name') or path.rpartition('node_modules/')[2]}@{version}"


def _pnpm(survey: Survey, lock: Path) -> Iterator[str]:
    needed, optional = set[str](), set[str]()
    for section in re.split(r"\n(?=\S)", survey.text(lock) or ""):
        if section.startswith(("packages:", "snapshots:")):
            for block in re.split(r"\n(?=  \S)", section):
                if key := _PNPM_KEY.match(block):
                    (optional if "\n    optional: true" in block else needed).add(f"{key[1]}@{key[2]}")
    yield from needed - optional


def _yarn(survey: Survey, lock: Path) -> Iterator[str]:
    text = survey.text(lock) or ""
    optional = {name for lines in _YARN_OPTIONAL.findall(text) for name in re.findall(rf'^ +"?{_NAME}', lines, re.M)}
    for block in re.split(r"\n(?=\S)", text):
        key, version = _YARN_KEY.match(block), _YARN_VERSION.search(block)
        if key and version and key[1] not in optional and "\n  conditions:" not in block:
            yield f"{key[2] or key[1]}@{version[1]}"


_LOCKS: dict[str, tuple[Callable[[Survey, Path], Iterator[str]], str]] = {
    "pnpm-lock.yaml": (_pnpm, "pnpm install"),
    "yarn.lock": (_yarn, "yarn install"),
    "npm-shrinkwrap.json": (_npm, "npm install"),
    "package-lock.json": (_npm, "npm install"),
}
