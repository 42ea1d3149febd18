"""The standard library of a project's toolchain. No toolchain is run: each is found by the files that it leaves."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from acdc_mcp.notes.packages import NoStandardLibrary, Origin
from acdc_mcp.packages.installed import Layout, Package
from acdc_mcp.packages.survey import Survey, package_name, real, table

_EXTENSIONS = {"python": ".py", "go": ".go", "rust": ".rs", "java": ".java"}
_LEFT_OUT = {
    "python": ("site-packages", "dist-packages", "idlelib", "turtledemo", "pydoc_data"),
    "go": ("cmd", "vendor"),
}
_RUST_CRATES = ("alloc", "core", "proc_macro", "std")
TEST_FOLDERS = frozenset({"test", "tests", "testdata", "benches"})
_TEST_FILES = ("_test.go", "/tests.rs", "/benches.rs")


def is_standard_source(package: Package, path: str) -> bool:
    """A standard library is indexed without its tests, data and binaries."""
    return path.endswith(_EXTENSIONS[package.name.short]) and not path.endswith(_TEST_FILES)


def add_library(survey: Survey, project: Path, language: str, version: str, location: Path) -> None:
    package = Package(
        package_name("std", language, version),
        real(location),
        Layout.ZIP if language == "java" else Layout.COPY,
        only=_RUST_CRATES if language == "rust" else (),
        without=_LEFT_OUT.get(language, ()),
        origin=Origin.TOOLCHAIN,
    )
    for folder in (project, package.location):
        survey.standard_libraries[survey.ecosystem, folder] = survey.add(package)


def installed_at(survey: Survey, program: str) -> Iterator[Path]:
    """The folder that holds the program's `bin`, if the program is on the PATH."""
    if found := shutil.which(program, path=survey.environment.get("PATH", "")):
        yield real(Path(found)).parent.parent


def first_match(survey: Survey, file: Path, pattern: str) -> str:
    """The pattern's group in a toolchain's file. It is empty if there is no such file or text."""
    match = re.search(pattern, survey.text(real(file)) or "", re.MULTILINE)
    return match[1] if match else ""


def add_java(survey: Survey, project: Path) -> None:
    """Maven and Gradle take JAVA_HOME, and else the JDK on the PATH. On macOS that is a stub for the newest one."""
    of_macos = Path("/Library/Java/JavaVirtualMachines")
    homes = [*survey.folders_named_by("JAVA_HOME"), *installed_at(survey, "javac"), *installed_at(survey, "java")]
    homes += [of_macos / name / "Contents/Home" for name in reversed(survey.names_in(of_macos))]
    for home in homes:
        if version := first_match(survey, home / "release", r'^JAVA_VERSION="([\w.+-]+)"'):
            if sources := next(filter(survey.exists, (home / "lib/src.zip", home / "src.zip")), None):
                return add_library(survey, project, "java", version, sources)
            break
    return survey.lacks_standard_library(NoStandardLibrary(str(project), "java"))


def add_rust(survey: Survey, project: Path) -> None:
    for sysroot in [*_rustup_toolchains(survey, project), *installed_at(survey, "rustc")][:1]:
        if survey.exists((library := sysroot / "lib/rustlib/src/rust/library") / "core/src/lib.rs"):
            return add_library(survey, project, "rust", _rust_version(survey, sysroot, library), library)
    return survey.lacks_standard_library(NoStandardLibrary(str(project), "rust"))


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
