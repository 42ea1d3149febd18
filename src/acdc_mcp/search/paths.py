"""Which file is meant by a path that does not start at a repository's top, as in a traceback from another machine.

A path under a toolchain's or a package's folder means a file of that toolchain or package, and never own code. Any
other path means the file whose whole path ends it.
"""

import re
from urllib.parse import unquote

from acdc_mcp.names import Name, SourceKind
from acdc_mcp.packages.ecosystem import Ecosystem
from acdc_mcp.packages.projects import ECOSYSTEMS, ecosystem_of
from acdc_mcp.printable import printable
from acdc_mcp.records import Record
from acdc_mcp.search.filters import unicode_forms
from acdc_mcp.search.scope import Scope

_MOST_FOLDERS = 40
_PACKAGES = re.compile(
    "|".join(f"(?P<{each.name}>{each.install_folder})" for each in ECOSYSTEMS if each.install_folder)
)
_TOOLCHAINS = {
    "python": r"/lib(?:64)?/(?:python|pypy)(?P<version>[23]\.[0-9]+)t?/"
    r"|/(?:Python[0-9.-]*|c?python-[0-9][^/]*|[^/]*(?:conda|forge)[0-9]?(?:/envs/[^/]+)?|Python/[0-9.]+/\w+)/Lib/",
    "go": r"/(?:(?:usr/local|usr/lib|usr/share|opt|Program Files|[A-Z]:)/[Gg]o(?:lang)?|snap/go/\w+|_?goroot|\$GOROOT"
    r"|(?:[^/]*-)?go-?(?P<version>1\.[0-9]+)[^/]*"
    r"|(?:go|golang)(?:@[0-9.]+)?/[0-9][^/]*(?:/(?:go|libexec|x64|arm64))?)/src/",
    "rust": r"/(?:rustc/[0-9a-f]{7,40}|rustlib/src/rust)/(?:library/)?",
    "java": r"/(?:lib/jvm/|JavaVirtualMachines/|src\.zip!?/)",
    "": r"/(?:lib(?:64)?/(?:ruby/(?:[0-9.]+|vendor_ruby)|gcc|clang|perl5?)|\w+\.sdk/usr|node:internal"
    r"|usr/(?:local/)?(?:include|share/(?:php|perl5?)))/",
}
"""By the name of the standard library's package. The last has none."""
_TOOLCHAIN_PATTERNS = {language: re.compile(pattern) for language, pattern in _TOOLCHAINS.items()}
_URL_START = re.compile(r"[a-z][\w+.-]+://[^/]*")


class FilesMeant(Record):
    docs: list[int]
    """Those that fit best. There are several if the path cannot tell them apart."""
    is_installed: bool = False
    """Whether the path is under a toolchain's or a package's folder."""
    other_version: str | None = None
    """The file that would be meant if the path did not name another version."""


class _Candidate(Record):
    doc: int
    name: Name
    before: str
    """The folders of the given path that come before the file's own, with a slash at either end."""


def files_at(scope: Scope, path: str) -> list[int]:
    """The files that have just this path, one for each source."""
    for spelling in dict.fromkeys([path, *unicode_forms(path.strip().removeprefix("./"))]):
        if docs := scope.docs_at([spelling]):
            return docs
    return []


def normalised(path: str) -> str:
    """With forward slashes, one of them in front, and without a URL's scheme and host."""
    path = path.strip()
    if start := _URL_START.match(path):
        path = unquote(path[start.end() :])
    parts: list[str] = []
    for part in re.split(r"[/\\]+", path):
        if part == "..":
            del parts[-1:]
        elif part not in ("", "."):
            parts.append(part)
    return "/" + "/".join(parts[-_MOST_FOLDERS:])


def files_meant(scope: Scope, path: str) -> FilesMeant:
    if ".." in re.split(r"[/\\]", path):  # it may lead out of the repository, or through a link
        return FilesMeant([])
    rooted = normalised(path)
    if rooted in scope.provided:
        return FilesMeant([scope.provided[rooted]])
    candidates = _ending(scope, rooted)
    roots = {each.doc: map(normalised, scope.corpus.snapshots[each.name].roots) for each in candidates}
    if here := [each.doc for each in candidates if each.before.rstrip("/") in roots[each.doc]]:
        return FilesMeant(here)
    # Environments lie inside toolchains, and packages inside each other, so the last such folder counts.
    folders = [(match, "") for match in _PACKAGES.finditer(rooted)]
    for language, pattern in _TOOLCHAIN_PATTERNS.items():
        folders += [(match, language) for match in pattern.finditer(rooted)]
    if not folders:
        own = [each for each in candidates if each.name.kind is not SourceKind.PACKAGE]
        return FilesMeant(_longest(own or [each for each in candidates if _is_in_folder_of(each, each.name.short)]))
    folder, language = max(folders, key=lambda each: each[0].end())
    # A repository may track such a folder itself, and then the folder is part of its file's own path.
    if tracked := [each for each in candidates if len(each.before) <= folder.start() + 1]:
        return FilesMeant(_longest(tracked))
    if folder.re is _PACKAGES:
        installed = [(each.doc, version) for each in candidates if (version := _in_package(each, folder)) is not None]
    else:
        library = [each for each in candidates if each.name.base == f"pkg:std/{language}"]
        version = folder.groupdict().get("version") or ""
        installed = [(each.doc, version) for each in library if len(each.before) <= folder.end()]
    return _of_version(scope, installed)


def in_install_folder(path: str) -> tuple[Ecosystem, str] | None:
    """The ecosystem of the last folder of installed packages in a path, and the rest of the path."""
    if not (folders := list(_PACKAGES.finditer(rooted := normalised(path)))):
        return None
    return next(each for each in ECOSYSTEMS if each.name == folders[-1].lastgroup), rooted[folders[-1].end() :]


def _ending(scope: Scope, rooted: str) -> list[_Candidate]:
    """The files whose whole paths end this one."""
    corpus, found = scope.corpus, []
    for spelling in unicode_forms(rooted):
        for doc in scope.docs_ending(spelling.rpartition("/")[2]):
            if spelling.endswith(f"/{(own_path := corpus.path(doc))}"):
                depth = own_path.count("/") + 1
                found.append(_Candidate(doc, corpus.name_of(doc), rooted.rsplit("/", depth)[0] + "/"))
    return found


def _longest(candidates: list[_Candidate]) -> list[int]:
    """Those that explain most of the path. A folder named as the repository counts as explained."""
    unexplained = {each.doc: each.before.count("/") for each in candidates}
    for each in candidates:
        if _is_in_folder_of(each, each.name.short):
            unexplained[each.doc] -= 1
    least = min(unexplained.values(), default=0)
    return [doc for doc, folders in unexplained.items() if folders == least]


def _is_in_folder_of(candidate: _Candidate, name: str) -> bool:
    return _version_in(candidate.before, name) is not None


def _version_in(before: str, name: str) -> str | None:
    """If these folders end with that of a package: the version in its name, or "". Go writes a capital as `!a`."""
    folder = rf"/{re.escape(name.lower())}(?:[-@]v?([0-9][^/]*?)(?:(?:-sources)?\.jar)?|-[0-9a-f]{{16}}/[0-9a-f]+)?/\Z"
    match = re.search(folder, before.lower().replace("!", ""))
    return (match[1] or "") if match else None


def _in_package(candidate: _Candidate, folder: re.Match[str]) -> str | None:
    """The version that the path gives to the candidate's package, or "". None if it is not in that package."""
    ecosystem, name = ecosystem_of(candidate.name), candidate.name.package
    if candidate.name.kind is not SourceKind.PACKAGE or folder.lastgroup != ecosystem.name:
        return None
    inside = candidate.before[folder.end() - 1 :]
    if ecosystem.has_versioned_folders:
        return _version_in(inside, ecosystem.folder_name(name))
    if inside.lower() != f"/{ecosystem.folder_name(name).lower()}/".replace("//", "/"):  # `node` is not `@types/node`
        return None
    if in_store := re.search(r"/\.pnpm/[^/]+?@([0-9][^/_(]*)[^/]*/node_modules/\Z", folder.string[: folder.end()]):
        return in_store[1]
    return ""


def _of_version(scope: Scope, installed: list[tuple[int, str]]) -> FilesMeant:
    """Takes files, each with the version that the path names for it. `3.11` names 3.11.7 too."""
    corpus = scope.corpus
    docs = [
        doc
        for doc, named in installed
        if not named or re.match(rf"v?{re.escape(named)}(?![0-9])", corpus.name_of(doc).version.lower())
    ]
    if docs or not installed:
        return FilesMeant(docs, is_installed=True)
    doc, named = installed[0]
    package, its_path = corpus.address(doc)
    note = (
        f"The path is in version {printable(named)}, and the one here is {package}, whose "
        f'lines may differ. read_file with repo="{package}" and path="{its_path}" reads that one.'
    )
    return FilesMeant([], True, note)
