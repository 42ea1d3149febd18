"""Rust's standard library, from the toolchain that a project would use."""

import os
import re
from contextlib import suppress
from pathlib import Path

from acdc_mcp.packages.standard_libraries import add_library, first_match, installed_at
from acdc_mcp.packages.survey import Survey, real, table

_CRATES = ("alloc", "core", "proc_macro", "std")


def add_rust(survey: Survey, project: Path) -> None:
    for sysroot in [*_rustup_toolchains(survey, project), *installed_at(survey, "rustc")][:1]:
        if survey.exists((library := sysroot / "lib/rustlib/src/rust/library") / "core/src/lib.rs"):
            version = _rust_version(survey, sysroot, library)
            return add_library(survey, project, "rust", version, library, ending=".rs", only=_CRATES)
    return survey.lacks_standard_library(project, "rust", "Run `rustup component add rust-src` there")


def _rustup_toolchains(survey: Survey, project: Path) -> list[Path]:
    home = Path(survey.environment.get("RUSTUP_HOME") or Path.home() / ".rustup")
    settings = survey.settings(home / "settings.toml")
    choices = [survey.environment.get("RUSTUP_TOOLCHAIN")]
    for folder in (project, *project.parents):
        choices.append(table(settings, "overrides").get(str(folder)))
        for name in ("rust-toolchain", "rust-toolchain.toml"):
            # The first may hold the channel alone.
            choices.append(
                first_match(survey, folder / name, r"""(?:^\s*channel\s*=\s*["']|\A(?=\S+\s*\Z))([\w.-]+)""")
            )
    channel = next(filter(None, choices), settings.get("default_toolchain"))
    names = survey.names_in(home / "toolchains")
    # A folder's name is the channel and then the host, so `nightly` is not `nightly-2024-05-01-<host>`.
    return [home / "toolchains" / name for name in names if re.fullmatch(rf"{re.escape(str(channel))}(-\D.*)?", name)]


def _rust_version(survey: Survey, sysroot: Path, library: Path) -> str:
    """Rustup records it. Debian, Homebrew and conda put it in the name of a folder or a file."""
    manifest = sysroot / "lib/rustlib/multirust-channel-manifest.toml"
    names = [str(real(library))]
    with suppress(OSError):
        names += os.listdir(sysroot / "conda-meta")
    in_name = re.search(r"rust(?:c|-src)?[-/](\d+\.\d+\.\d+)", " ".join(names))
    return first_match(survey, manifest, r'^\[pkg\.rustc\]\nversion = "([\w.-]+)') or (in_name[1] if in_name else "")
