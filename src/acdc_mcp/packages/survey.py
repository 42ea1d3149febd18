"""One look at the disk. It remembers what the readers saw, so it can tell cheaply when to look again."""

import json
import os
import re
import stat
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import webencodings

from acdc_mcp.names import Name, SourceKind
from acdc_mcp.packages.installed import Gap, Layout, Package, View
from acdc_mcp.printable import plural, printable
from acdc_mcp.system.stamps import NO_FILE, is_too_young, stamp_at, stamp_of

MOST_METADATA_BYTES = 64 << 20
_NAME = re.compile(r"@?[\w~-][\w.~+-]*(?:/[\w~-][\w.~+-]*)*", re.ASCII)
_VERSION = re.compile(r"(?:\w[\w.!+-]*)?", re.ASCII)


class MetadataError(Exception):
    """A file is not what its package manager writes. The message never repeats the file's content."""


def package_name(ecosystem: str, name: object, version: object) -> Name:
    """Both parts are safe in a path and in a reply."""
    if not isinstance(name, str) or len(name) > 256 or not _NAME.fullmatch(name):
        raise MetadataError("it gives no valid package name")
    if not isinstance(version, str) or len(version) > 128 or not _VERSION.fullmatch(version):
        raise MetadataError("it gives no valid version")
    return Name(f"pkg:{ecosystem}/{name}", version, SourceKind.PACKAGE)


def table(value: object, *keys: str) -> dict[str, Any]:
    """The mapping under these keys of parsed JSON or TOML. It is empty where there is anything else."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def parse_toml(text: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(text)


def tables(value: object) -> list[dict[str, Any]]:
    """The mappings in a list."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def texts(value: object) -> list[str]:
    """The strings in a list."""
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []


def decoded(content: bytes) -> str:
    text: str = webencodings.decode(content, "utf-8")[0]
    return text.replace("\r\n", "\n")


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def reached(start: Path, way: str) -> Path:
    """The real place that a path in a manifest names. On Windows, even a look at a share would log in to its host."""
    place = start / way
    if place.drive.startswith("\\\\") and place.drive != start.drive:
        raise MetadataError("it names a folder on another machine")
    return real(place)


class Survey:
    """The readers touch the disk only through this, and report to it."""

    def __init__(self, roots: Sequence[Path], own_manifests: Collection[Path], environment: Mapping[str, str]) -> None:
        self.roots = roots
        """The workspaces' folders."""
        self.projects: Sequence[Path] = ()
        """Those, and each folder that has a manifest."""
        self.environment = environment
        self.ecosystem = ""
        """The one that is being read."""
        self.packages: dict[Package, None] = {}
        self.direct: set[Package] = set()
        """The packages that a project itself asks for."""
        self.views: dict[tuple[str, Path], View] = {}
        """For an ecosystem and a real folder, what the files below it can import. The nearest folder counts."""
        self.standard_libraries: dict[tuple[str, Path], Package] = {}
        """With keys like those of `views`."""
        self.wants_standard_libraries = False
        self.program_folders: set[Path] = set()
        """Those whose programs would run the code of the installed packages."""
        self.gaps: dict[Gap, None] = {}
        self.parsed: dict[str, Any] = {}
        """What an ecosystem has parsed for one project, and needs again for the next."""
        self._own_manifests = own_manifests
        self._seen: dict[str, int] = {}
        self._unwatched: dict[str, int] = {}
        """The stamps of the packages' own files that were read. They are too many to look at all the time."""
        self._tomls: dict[Path, dict[str, Any]] = {}
        self._visited: set[tuple[str, Path]] = set()

    def finish(self) -> None:
        """Frees the parsed files, since a survey is kept for as long as it holds."""
        self._tomls.clear()

    def is_outdated(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self._seen.items())

    def still_holds(self) -> bool:
        """Whether nothing that it has read has changed, not even within a package."""
        return not self.is_outdated() and all(stamp_at(path) == stamp for path, stamp in self._unwatched.items())

    def exists(self, path: Path) -> bool:
        stamp = _stamp(str(path))
        self._seen.setdefault(str(path), stamp)
        return stamp != NO_FILE

    def folders_named_by(self, variable: str) -> list[Path]:
        """A relative path, or a `${variable}` that a host left unexpanded, names none."""
        parts = map(os.path.expanduser, self.environment.get(variable, "").split(os.pathsep))
        return [Path(part) for part in parts if os.path.isabs(part)]

    def names_in(self, folder: Path) -> list[str]:
        """Nothing where there is no such folder."""
        return sorted(os.listdir(folder)) if self.exists(folder) and folder.is_dir() else []

    def text(self, file: Path, *, is_watched: bool = True) -> str | None:
        """None where there is no such file. One that is part of a package need not be watched here as well."""
        if (is_watched or not os.path.exists(file)) and not self.exists(file):
            return None
        if file.is_symlink() and not any(map(real(file).is_relative_to, self.roots)):
            raise MetadataError("it is a link that leads out of the workspace")
        status = os.stat(file)
        if not stat.S_ISREG(status.st_mode):  # reading a pipe or a device would never end
            raise MetadataError("it is not a plain file")
        if status.st_size > MOST_METADATA_BYTES:
            raise MetadataError(f"it is over {MOST_METADATA_BYTES >> 20} MB")
        if not is_watched:
            self._unwatched.setdefault(str(file), stamp_of(status))
        with file.open("rb") as stream:
            return decoded(stream.read(status.st_size))

    def json(self, file: Path, *, is_watched: bool = True) -> dict[str, Any] | None:
        text = self.text(file, is_watched=is_watched)
        return None if text is None else table(json.loads(text))

    def toml(self, file: Path) -> dict[str, Any]:
        if file not in self._tomls:
            self._tomls[file] = parse_toml(text) if (text := self.text(file)) else {}
        return self._tomls[file]

    def settings(self, file: Path) -> dict[str, Any]:
        """A tool's own TOML file, which people often keep elsewhere and link to. No reply repeats what it holds."""
        return self.toml(real(file))

    def reached(self, start: Path, way: str) -> Path:
        return reached(start, way)

    def is_new(self, role: str, folder: Path) -> bool:
        """True only the first time, which ends a ring of links."""
        is_new = (role, folder) not in self._visited
        self._visited.add((role, folder))
        return is_new

    def is_own(self, manifest: Path) -> bool:
        """Whether its folder is searched already, as part of a workspace."""
        return manifest in self._own_manifests

    def add(self, package: Package) -> Package:
        if package.layout is not Layout.ZIP and real(Path.home()).is_relative_to(package.location):
            raise MetadataError("it leads to a folder that holds your whole home folder")
        self.packages[package] = None
        return package

    def view(self, folder: Path, shared: View | None = None) -> View:
        """The folder's view, to be filled. If it has none yet, it takes `shared` or a new one."""
        return self.views.setdefault((self.ecosystem, folder), {} if shared is None else shared)

    def views_around(self, folder: Path, ecosystem: str) -> list[View]:
        """The nearest first."""
        return [self.views[ecosystem, each] for each in (folder, *folder.parents) if (ecosystem, each) in self.views]

    def standard_library_around(self, folder: Path, ecosystem: str) -> Package | None:
        """A package in a cache lies in no project, and gets the library of the outermost one."""
        keys = [(ecosystem, each) for each in (folder, *folder.parents)]
        keys += [key for key in self.standard_libraries if key[0] == ecosystem]
        return next(filter(None, map(self.standard_libraries.get, keys)), None)

    def mark_direct(self, project: Path, names: Iterable[str]) -> None:
        """Takes the keys, in the project's view, of the packages that its manifest asks for."""
        views = self.views_around(project, self.ecosystem)
        for name in names:
            targets = next((view[name] for view in views if name in view), [])
            self.direct.update(each for each in targets if isinstance(each, Package))

    def lacks(self, kind: str, place: Path, problem: str, cure: str, names: Iterable[str] = ()) -> None:
        """Records a `Gap`. Its text comes from files that anyone may have written, so it is made printable."""
        shown = tuple(sorted({printable(name[:100]) for name in names}))
        self.gaps[Gap(self.ecosystem, kind, _brief(place), printable(problem), printable(cure), shown)] = None

    def lacks_standard_library(self, project: Path, language: str, cure: str) -> None:
        """Once for each language, however many projects there are."""
        if not any(each.kind == f"no {language} library" for each in self.gaps):
            problem = f"The source of {language.title()}'s standard library was not found for {project}"
            self.lacks(f"no {language} library", project, problem, cure)

    def lacks_lock(self, project: Path, file: str, command: str) -> None:
        problem = f"{_brief(project)} has no {file}, so its packages were not read"
        self.lacks("no lock file", project, problem, f"Run `{command}` there")

    def lacks_locked(self, lock: Path, missing: Iterable[str], command: str) -> None:
        if names := set(missing):
            packages = f"{plural(len(names), 'package')} that {'is' if len(names) == 1 else 'are'} not installed"
            self.lacks("not installed", lock, f"{lock} asks for {packages}", f"Run `{command}` there", names)

    def refuses(self, name: str, folder: Path) -> None:
        """A link or a path in a manifest leads to the wrong folder."""
        problem = f"{_brief(name)} was not read, because it leads to {_brief(folder)}, which does not hold that package"
        cure = "Install it again, or add that folder to --workspace if you trust it"
        self.lacks("wrong folder", folder, problem, cure)

    def cannot_read(self, path: Path, reason: str, command: str) -> None:
        cure = f"Run `{command}` in the project" if command else "Mend it, or install it again"
        self.lacks("unreadable", path, f"{_brief(path)} cannot be read: {reason}", cure)

    @contextmanager
    def reading(self, path: Path, command: str = "") -> Iterator[None]:
        """Trouble with this one file or folder becomes a gap, which `command` would cure, and the survey goes on."""
        try:
            yield
        except OSError as error:
            self.cannot_read(path, str(error.strerror), command)
        except MetadataError as error:
            self.cannot_read(path, str(error), command)
        except (ValueError, RecursionError):
            self.cannot_read(path, "its syntax is broken", command)


def _brief(spelled: str | Path) -> str:
    """A manifest may spell a name or a path of any length."""
    return printable(str(spelled)[:300])


def _stamp(path: str) -> int:
    """A file that may still change unnoticed gets another stamp than it will have later, so it is looked at again."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return NO_FILE
    return ~stamp_of(status) if is_too_young(status, time.time_ns()) else stamp_of(status)
