"""The syntax of `go.mod`, `go.work` and `vendor/modules.txt`."""

import re
from collections.abc import Iterator
from dataclasses import field
from typing import NamedTuple

from acdc_mcp.records import Record

_TOKEN = re.compile(r'//.*|"((?:[^"\\]|\\.)*+)"?|`([^`]*)`?|(=>|[()]|(?:(?!//|=>)[^\s()"`])+)')
_INDIRECT = re.compile(r'^[ \t]*(?:require[ \t]+)?"?([^\s"]+)"?[ \t]+v\S+[ \t]*//[ \t]*indirect', re.MULTILINE)


class Requirement(NamedTuple):
    path: str
    version: str = ""
    """Empty on the left of `=>` for any version, and on its right for a folder."""


class ModFile(Record, frozen=False):
    module: str = ""
    go: str = ""
    toolchain: str = ""
    requires: list[Requirement] = field(default_factory=list)
    indirect: set[str] = field(default_factory=set)
    """The paths of those that only other modules need."""
    replaces: dict[Requirement, Requirement] = field(default_factory=dict)
    uses: list[str] = field(default_factory=list)


def parse_mod_file(text: str) -> ModFile:
    """A line that is not understood is skipped, since Go keeps adding directives."""
    file = ModFile(indirect=set(_INDIRECT.findall(text)))
    for directive in _directives(text):
        match directive:
            case ["module", path]:
                file.module = path
            case ["go", version]:
                file.go = version
            case ["toolchain", name]:
                file.toolchain = name.removeprefix("go")
            case ["use", folder]:
                file.uses.append(folder)
            case ["require", path, version]:
                file.requires.append(Requirement(path, version))
            case ["replace", *words] if replacement := _replacement(words):
                file.replaces[replacement[0]] = replacement[1]
    return file


def parse_vendor_list(text: str) -> dict[Requirement, Requirement]:
    """The modules that have files in `vendor/`, each with what stands in for it, or else with itself."""
    modules = {}
    for heading, body in re.findall(r"^# (.*)((?:\n(?!# ).*)*)", text, re.MULTILINE):
        words = heading.split()
        if len(words) > 1 and re.search(r"^[^#\s]", body, re.MULTILINE):
            old, new = _replacement(words) or (Requirement(*words[:2]), Requirement(*words[:2]))
            modules[old] = new
    return modules


def module_path(module: str, version: str) -> str:
    """The path by which Go imports this version of a module. Without a version, what all major versions share."""
    major, is_dotted = version.removeprefix("v").partition(".")[0], module.startswith("gopkg.in/")
    bare = re.sub(r"\.v\d+$" if is_dotted else r"/v\d+$", "", module)
    if is_dotted and major:
        return f"{bare}.v{major}"
    has_suffix = major not in ("", "0", "1") and not version.endswith("+incompatible")
    return f"{bare}/v{major}" if has_suffix else bare


def _replacement(words: list[str]) -> tuple[Requirement, Requirement] | None:
    arrow = words.index("=>") if "=>" in words else 0
    old, new = words[:arrow], words[arrow + 1 :]
    return (Requirement(*old), Requirement(*new)) if 1 <= len(old) <= 2 and 1 <= len(new) <= 2 else None


def _directives(text: str) -> Iterator[list[str]]:
    """The words of each line, after the verb of the block that it stands in."""
    block: list[str] = []
    for line in text.split("\n"):
        words = [quoted.replace("\\\\", "\\") or raw or bare for quoted, raw, bare in _TOKEN.findall(line)]
        words = [word for word in words if word]
        if words[-1:] == ["("]:
            block = words[:1]
        elif words == [")"]:
            block = []
        elif words:
            yield block + words
