"""Rust's crates."""

from acdc_mcp.packages.cargo import installs, locks, toolchains
from acdc_mcp.packages.ecosystem import Ecosystem
from acdc_mcp.packages.installed import LockFile
from acdc_mcp.packages.versions import is_allowed

CARGO = Ecosystem(
    "cargo",
    ("Cargo.toml",),
    "rs",
    installs.read_projects,
    add_standard_library=toolchains.add_rust,
    requirements=installs.requirements,
    provides=installs.provides,
    requires=installs.requires,
    locks={"Cargo.lock": LockFile(locks.read_lock, "cargo fetch")},
    allows=lambda wanted, version: is_allowed(f"^{wanted}" if wanted[:1].isdigit() else wanted, version),
    modules=lambda name, paths: {name.replace("-", "_")},
    import_pattern=r"(?<![\w:])(?:%s)::|\b(?:use|extern crate) +(?:%s)\b",
    managers=(f"{__name__}.downloads:Cargo",),
    language="rust",
    import_words=lambda name, paths: {name.replace("-", "_")},
    shares_version=lambda name, read: False,
    install_folder="/(?:registry/src|git/checkouts)/",
)
