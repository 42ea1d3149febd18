"""The standard library of a project's toolchain. No toolchain is run: each is found by the files that it leaves."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from acdc_mcp.packages.installed import Origin, Package
from acdc_mcp.packages.survey import Survey, package_name, real

TEST_FOLDERS = frozenset({"test", "tests", "testdata", "benches"})
_TEST_FILES = ("_test.go", "/tests.rs", "/benches.rs")


def is_standard_source(package: Package, path: str) -> bool:
    """A standard library is indexed without its tests, data and binaries."""
    return path.endswith(package.ending) and not path.endswith(_TEST_FILES)


def add_library(survey: Survey, project: Path, language: str, version: str, location: Path, **fields: Any) -> None:
    """`fields` are those of its `Package`."""
    package = Package(package_name("std", language, version), real(location), origin=Origin.TOOLCHAIN, **fields)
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
