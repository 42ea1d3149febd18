"""The table of ecosystems, and the walk that hands each one its projects. A new ecosystem is a folder and a row."""

from collections.abc import Collection, Mapping
from pathlib import Path

from acdc_mcp.names import Name
from acdc_mcp.packages.cargo import CARGO
from acdc_mcp.packages.composer import COMPOSER
from acdc_mcp.packages.ecosystem import Ecosystem
from acdc_mcp.packages.gem import GEM
from acdc_mcp.packages.golang import GOLANG
from acdc_mcp.packages.maven import MAVEN
from acdc_mcp.packages.npm import NPM
from acdc_mcp.packages.nuget import NUGET
from acdc_mcp.packages.pypi import PYPI
from acdc_mcp.packages.survey import Survey, real

ECOSYSTEMS = (
    *(PYPI, NPM, CARGO, GOLANG, GEM, COMPOSER, MAVEN, NUGET),
    Ecosystem("swift", ("Package.resolved", "Podfile"), "swift m h"),
    Ecosystem("conan", ("conanfile.txt", "conanfile.py"), "c h cc cpp cxx hpp"),
    Ecosystem("vcpkg", ("vcpkg.json",), "c h cc cpp cxx hpp"),
    Ecosystem("sbt", ("build.sbt",), "scala java"),
    Ecosystem("pub", ("pubspec.yaml",), "dart", install_folder=r"/\.pub-cache/"),
    Ecosystem("hex", ("mix.exs", "rebar.config"), "ex exs erl"),
    Ecosystem("hackage", ("*.cabal",), "hs"),
)
_BY_PREFIX = {f"pkg:{each.name}": each for each in ECOSYSTEMS}
_NO_ECOSYSTEM = Ecosystem("", (), "")
_MANIFESTS = frozenset(name for ecosystem in ECOSYSTEMS for name in ecosystem.manifests if name[0] != "*")
_ENDINGS = tuple(name[1:] for ecosystem in ECOSYSTEMS for name in ecosystem.manifests if name[0] == "*")
_LAST_LETTERS = frozenset(name[-4:] for name in (*_MANIFESTS, *_ENDINGS))
NO_PROJECTS = frozenset({"node_modules", "site-packages", "vendor", "testdata", "fixtures", "__fixtures__"})
"""A manifest under one of these belongs to an installed package, or to a test's sample."""


def ecosystem_of(name: Name) -> Ecosystem:
    """A repository or a standard library gets one that has no name, and the default of every trait."""
    return _BY_PREFIX.get(name.base.partition("/")[0], _NO_ECOSYSTEM)


def manifests_among(paths: Collection[str]) -> frozenset[str]:
    """The paths of a workspace that mark a project, and `*.py` or the like for a language with a tenth of its files.

    Code in such a language runs on a standard library even where it has no manifest.
    """
    lines = "\n".join([*paths, ""])
    endings = [each.extensions.split()[0] for each in ECOSYSTEMS if each.add_standard_library]
    languages = [f"*.{each}" for each in endings if lines.count(f".{each}\n") > len(paths) / 10]
    likely = [path for path in paths if path[-4:] in _LAST_LETTERS]  # every command runs this over all paths
    manifests = [path for path in likely if path.rpartition("/")[2] in _MANIFESTS or path.endswith(_ENDINGS)]
    return frozenset(manifests + languages)


def is_manifest_of(ecosystem: Ecosystem, file: Path) -> bool:
    return file.name in ecosystem.manifests or f"*{file.suffix}" in ecosystem.manifests


def discover(
    workspaces: Mapping[Path, frozenset[str]], environment: Mapping[str, str], *, with_standard_libraries: bool = False
) -> Survey:
    """Takes each workspace's real folder and its manifests."""
    own = {root / path: path.split("/")[:-1] for root, paths in workspaces.items() for path in paths}
    installed_too = {manifest for manifest, folders in own.items() if "node_modules" in folders}
    at_the_top = [root / name for root in workspaces for name in _MANIFESTS]
    survey = Survey(list(workspaces), (own.keys() - installed_too).union(at_the_top), environment)
    survey.wants_standard_libraries = with_standard_libraries
    manifests = [manifest for manifest, folders in own.items() if NO_PROJECTS.isdisjoint(folders)]
    for folder in (each for root in workspaces for each in (root, *_enclosing_folders(root))):
        manifests += filter(survey.exists, (folder / name for name in _MANIFESTS))
    manifests.sort(key=lambda manifest: (len(manifest.parts), manifest))
    survey.projects = list(dict.fromkeys([*workspaces, *(manifest.parent for manifest in manifests)]))
    for ecosystem in ECOSYSTEMS:
        survey.ecosystem = ecosystem.name
        found = [each for each in manifests if is_manifest_of(ecosystem, each)]
        projects = list(dict.fromkeys(manifest.parent for manifest in found))
        if ecosystem.read:
            ecosystem.read(survey, projects)
        elif found:
            cause = ecosystem.why_unread or f"{ecosystem.name} packages are not read"
            cure = "To search one, add its repository to --git-repos-urls, or its folder to --workspace"
            survey.lacks("no reader", found[0], f"{cause}, so those of {found[0]} were not searched", cure)
        if with_standard_libraries and ecosystem.add_standard_library:
            language = f"*.{ecosystem.extensions.split()[0]}"
            for project in projects or [root for root in workspaces if language in workspaces[root]]:
                if (ecosystem.name, project) not in survey.standard_libraries:
                    with survey.reading(project):
                        ecosystem.add_standard_library(survey, project)
    survey.finish()
    return survey


def _enclosing_folders(root: Path) -> list[Path]:
    """A workspace may be one part of a monorepo, whose packages are installed further up."""
    home, folders = real(Path.home()), [root, *root.parents]
    for height, folder in enumerate(folders):
        if home.is_relative_to(folder):
            break
        if (folder / ".git").exists():
            return folders[1 : height + 1]
    return []
