"""What a Ruby project provides and asks for. Its Gemfile and gemspecs are programs, of which the usual lines count."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from acdc_mcp.packages.installed import Declared, Locked
from acdc_mcp.packages.survey import Survey

_SPEC = re.compile(r"^    ([\w.-]+) \(([\w.]+)(-[\w.-]+)?\)$", re.MULTILINE)
_DECLARATION = re.compile(
    r"""(?m)^[ \t]*(?:gem|\w+\.add_\w*dependency)[ (]+["']([\w.-]+)["']((?:, *["'][^"'\n]*["'])*)"""
)


@dataclass(kw_only=True)
class Gem(Locked):
    section: str
    """GEM, GIT or PATH."""
    remote: str
    revision: str
    platforms: list[str]
    is_direct: bool


def read_lock(text: str) -> Iterator[Gem]:
    direct = re.findall(r"(?m)^  ([\w.-]+)", re.split(r"\n(?=\S)", text.partition("\nDEPENDENCIES\n")[2])[0])
    for section in re.split(r"\n(?=\S)", text):
        fields = dict(re.findall(r"^  (remote|revision): (.*)", section, re.MULTILINE))
        platforms: dict[tuple[str, str], list[str]] = {}
        for name, version, platform in _SPEC.findall(section):
            platforms.setdefault((name, version), []).append(platform)
        kind, remote, revision = section.partition("\n")[0], fields.get("remote", "."), fields.get("revision", "")
        for (name, version), its in platforms.items():
            yield Gem(
                name,
                version,
                is_needed=kind != "PATH",
                section=kind,
                remote=remote,
                revision=revision,
                platforms=its,
                is_direct=name in direct,
            )


def provides(files: Survey, project: Path) -> list[str]:
    return [name.removesuffix(".gemspec") for name in files.names_in(project) if name.endswith(".gemspec")]


def requires(files: Survey, project: Path) -> Iterator[Declared]:
    for file in ("Gemfile", "gems.rb", *(f"{each}.gemspec" for each in provides(files, project))):
        for name, wanted in _DECLARATION.findall(files.text(project / file) or ""):
            yield Declared(name, re.sub("[\"']", "", wanted).strip(", "), project / file)
