"""The lock files of npm, pnpm and Yarn.

The two YAML formats are written by programs, with one entry a block, and are read by line: a YAML parser takes seconds
over a large one.
"""

import json
import re
from collections.abc import Iterator
from urllib.parse import unquote

from acdc_mcp.packages.installed import NO_REGISTRY, Locked, LockFile
from acdc_mcp.packages.survey import table

ELSEWHERE = re.compile(r"(?!npm:|catalog:|patch:|virtual:)(?:[\w+]+:|git@|\.|[\w.~-]*/|\S+\.tgz)")
"""The start of a requirement that no registry meets: a URL, a path, or GitHub's `user/repository`."""
_NAME = r"((?:@[\w.~-]+/)?[\w.~-]+)"
_PNPM_KEY = re.compile(rf"""  ['"]?/?{_NAME}(?:[@/](\d+\.\d+\.\d+[a-zA-Z\d.+-]*)|@)""")
_PNPM_IMPORT = re.compile(rf"\n {{6}}'?{_NAME}'?:\n {{8}}specifier: .*\n {{8}}version: ([\w.+-]+)")
_YARN_KEY = re.compile(rf'"?{_NAME}@(?:npm:{_NAME}@)?(.*)')
_YARN_VERSION = re.compile(r'^  version:? "?([\w.+-]+)', re.MULTILINE)
_YARN_OPTIONAL = re.compile(r"^  optionalDependencies:\n((?:    .*\n)+)", re.MULTILINE)
_TARBALL = re.compile(r"""(?:\n  resolved |tarball: )["']?([^\s"'},]+)""")


def _npm(text: str) -> Iterator[Locked]:
    content = json.loads(text)
    entries = table(content, "packages")
    if not entries:  # the format before npm 7
        entries = {f"node_modules/{name}": entry for name, entry in table(content, "dependencies").items()}
    for path in entries:
        if "node_modules/" in path:
            entry = table(entries, path)
            name, version = str(entry.get("name") or path.rpartition("node_modules/")[2]), str(entry.get("version", ""))
            registry = _registry_of(name, str(entry.get("resolved") or ""))
            is_needed = version[:1].isdigit() and not entry.get("optional")
            yield Locked(name, version, registry, is_needed, (path.rpartition("node_modules/")[0].strip("/") or ".",))


def _pnpm(text: str) -> Iterator[Locked]:
    """From version 9, a package has a second block, under `snapshots`."""
    blocks: dict[tuple[str, str], str] = {}
    users: dict[tuple[str, str], list[str]] = {}
    for section in re.split(r"\n(?=\S)", text):
        if section.startswith("importers:"):
            for block in re.split(r"\n(?=  \S)", section)[1:]:
                for name, version in _PNPM_IMPORT.findall(block):
                    users.setdefault((name, version), []).append(block.partition(":")[0].strip(" '"))
        elif section.startswith(("packages:", "snapshots:")):
            for block in re.split(r"\n(?=  \S)", section):
                if key := _PNPM_KEY.match(block):
                    blocks[key[1], key[2] or ""] = blocks.get((key[1], key[2] or ""), "") + block
    for (name, version), block in blocks.items():
        registry = _registry_in(name, block) if version else NO_REGISTRY
        is_needed = bool(version) and "\n    optional: true" not in block
        yield Locked(name, version, registry, is_needed, tuple(users.get((name, version), ())))


def _yarn(text: str) -> Iterator[Locked]:
    optional = {name for lines in _YARN_OPTIONAL.findall(text) for name in re.findall(rf'^ +"?{_NAME}', lines, re.M)}
    for block in re.split(r"\n(?=\S)", text):
        key, version = _YARN_KEY.match(block), _YARN_VERSION.search(block)
        if key and version:
            name = key[2] or key[1]
            registry = NO_REGISTRY if ELSEWHERE.match(key[3]) else _registry_in(name, block)
            is_optional = key[1] in optional or "\n  conditions:" in block
            ranges = tuple(re.findall(r'[^\s",]@(?:npm:)?([^",]+?)(?=[",]|:$)', key.string.partition("\n")[0]))
            yield Locked(name, version[1], registry, not is_optional and not ELSEWHERE.match(key[3]), ranges)


def _registry_in(name: str, block: str) -> str:
    return _registry_of(name, found[1]) if (found := _TARBALL.search(block)) else ""


def _registry_of(name: str, tarball: str) -> str:
    """A registry keeps its archives under `<name>/-/`. GitHub's has them under `download/<name>/`."""
    for inside in (f"/{name}/-/", f"/download/{name}/"):
        registry, is_inside, _ = unquote(tarball).partition(inside)
        if is_inside and registry.startswith(("https://", "http://")):
            return registry
    return NO_REGISTRY if tarball else ""


LOCKS = {
    "pnpm-lock.yaml": LockFile(_pnpm, "pnpm install"),
    "yarn.lock": LockFile(_yarn, "yarn install"),
    "npm-shrinkwrap.json": LockFile(_npm, "npm install"),
    "package-lock.json": LockFile(_npm, "npm install"),
}
"""A project's first one counts."""
