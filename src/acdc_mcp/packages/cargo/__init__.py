"""Rust's crates."""

from acdc_mcp.packages.cargo import installs, toolchains
from acdc_mcp.packages.ecosystem import Ecosystem

CARGO = Ecosystem(
    "cargo",
    ("Cargo.toml",),
    "rs",
    installs.read_projects,
    add_standard_library=toolchains.add_rust,
    requirements=installs.requirements,
    managers=(f"{__name__}.downloads:Cargo",),
    language="rust",
    import_words=lambda name, paths: {name.replace("-", "_")},
    shares_version=lambda name, read: False,
    install_folder="/(?:registry/src|git/checkouts)/",
)
