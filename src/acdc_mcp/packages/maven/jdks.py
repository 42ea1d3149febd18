"""Java's standard library, from the JDK that Maven and Gradle would take."""

from collections.abc import Iterator
from pathlib import Path

from acdc_mcp.packages.installed import Layout
from acdc_mcp.packages.standard_libraries import add_library, first_match, installed_at
from acdc_mcp.packages.survey import Survey
from acdc_mcp.packages.versions import semantic_order

_OF_MACOS = Path("/Library/Java/JavaVirtualMachines")


def add_java(survey: Survey, project: Path) -> None:
    home, version = next(jdks(survey), (None, ""))
    if home and (sources := next(filter(survey.exists, (home / "lib/src.zip", home / "src.zip")), None)):
        add_library(survey, project, "java", version, sources, ending=".java", layout=Layout.ZIP)
    else:
        cure = "Install the JDK's sources (src.zip), or set JAVA_HOME to a JDK that has them"
        survey.lacks_standard_library(project, "java", cure)


def jdks(survey: Survey) -> Iterator[tuple[Path, str]]:
    """Each with its version: JAVA_HOME, and then the one on the PATH. On macOS that is a stub for the newest one."""

    def version_at(home: Path) -> str:
        return first_match(survey, home / "release", r'^JAVA_VERSION="([\w.+-]+)"')

    homes = [*survey.folders_named_by("JAVA_HOME"), *installed_at(survey, "javac"), *installed_at(survey, "java")]
    of_macos = [_OF_MACOS / name / "Contents/Home" for name in survey.names_in(_OF_MACOS)]
    homes += sorted(of_macos, key=lambda home: semantic_order(version_at(home)), reverse=True)
    return ((home, version) for home in homes if (version := version_at(home)))
