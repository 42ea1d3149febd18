"""The syntax of `Cargo.lock`."""

from dataclasses import dataclass

from acdc_mcp.packages.installed import NO_REGISTRY, Locked
from acdc_mcp.packages.survey import parse_toml, tables, texts


@dataclass(kw_only=True)
class Crate(Locked):
    """Its registry is empty if it is in a folder."""

    commit: str
    checksum: object
    dependencies: list[str]
    """Each one's name, followed by its version where the lock has several."""


def read_lock(text: str) -> list[Crate]:
    crates = []
    for entry in tables(parse_toml(text).get("package")):
        source = str(entry.get("source", ""))
        commit = source.rpartition("#")[2] if source.startswith("git+") else ""
        registry = NO_REGISTRY if commit else source.removeprefix("registry+")
        name, version = str(entry.get("name", "")), str(entry.get("version", ""))
        needs = [" ".join(each.split()[:2]) for each in texts(entry.get("dependencies"))]
        crates.append(
            Crate(
                name, version, registry, bool(source), commit=commit, checksum=entry.get("checksum"), dependencies=needs
            )
        )
    return crates
