"""Ruby gems: those in Bundler's lock file, from the folders that Bundler and RubyGems install into."""

import glob
from collections.abc import Sequence
from pathlib import Path

from acdc_mcp.names import Name
from acdc_mcp.packages.gem.manifests import read_lock
from acdc_mcp.packages.installed import Layout, Origin, Package
from acdc_mcp.packages.standard_libraries import first_match, installed_at
from acdc_mcp.packages.survey import Survey, package_name, reached, real

_INSTALL = "bundle install"
_IN_HOME = (
    ".gem/*/*",
    ".local/share/gem/*/*",
    ".rvm/gems/*",
    ".rbenv/versions/*/lib/ruby/gems/*",
    ".rubies/*/lib/ruby/gems/*",
    ".asdf/installs/ruby/*/lib/ruby/gems/*",
    ".local/share/mise/installs/ruby/*/lib/ruby/gems/*",
)
_BESIDE_RUBY = (
    "lib/ruby/gems/*",
    "share/rubygems",  # conda
    "../var/lib/gems/*",  # Debian
    "share/rubygems-integration/*",
    "share/gems",  # Fedora
    "../../../lib/ruby/gems/*",  # Homebrew
)


def read_projects(survey: Survey, projects: Sequence[Path]) -> None:
    for project in projects:
        if lock := next(filter(survey.exists, (project / "Gemfile.lock", project / "gems.locked")), None):
            with survey.reading(lock, _INSTALL):
                _read_lock(survey, lock)
        elif project in survey.roots:
            survey.lacks_lock(project, "Gemfile.lock", _INSTALL)


def _read_lock(survey: Survey, lock: Path) -> None:
    project = lock.parent
    homes, view, missing = _gem_homes(survey, project), survey.view(project), []
    for gem in read_lock(survey.text(lock) or ""):
        name = package_name("gem", gem.name, gem.version)
        found: Package | Path | None
        if gem.section == "PATH":
            found = _from_folder(survey, name, reached(project, gem.remote))
        elif gem.section == "GIT":
            found = _from_git(survey, name, homes, gem.revision[:12])
        else:
            found = _from_registry(survey, name, homes, gem.platforms)
        if isinstance(found, Package):
            survey.view(survey.add(found).location, view)
        if found:
            view[name.short] = [found]
            survey.mark_direct(project, [name.short] if gem.is_direct else [])
        else:
            missing.append(f"{name.short} {name.version}")
    survey.lacks_locked(lock, missing, _INSTALL)


def _from_registry(survey: Survey, name: Name, homes: Sequence[Path], platforms: Sequence[str]) -> Package | None:
    """Where the lock names no platform, Bundler installs the gem that is built for this one, if there is one."""
    for home in homes:
        stem = f"{name.short}-{name.version}"
        folders = [home / f"gems/{stem}{platform}" for platform in platforms]
        if "" in platforms and not any(map(survey.exists, folders)):
            folders += [home / "gems" / each for each in survey.names_in(home / "gems") if each.startswith(f"{stem}-")]
        for folder in folders:
            if not survey.exists(folder):
                continue
            if (folder / "lib").exists() or not _is_default(home, folder):
                return Package(name, real(folder))
            module = name.short.replace("-", "/")
            return Package(name, real(home.parent.parent / home.name), only=(module, f"{module}.rb"))
    return None


def _is_default(home: Path, folder: Path) -> bool:
    """A gem that comes with Ruby leaves its own folder empty, and has its code in Ruby's library."""
    return (home / f"specifications/default/{folder.name}.gemspec").exists()


def _from_folder(survey: Survey, name: Name, top: Path) -> Package | Path | None:
    folder = _holding_gemspec(name, top)
    if folder is None or any(map(folder.is_relative_to, survey.roots)):
        return folder
    return Package(name, folder, Layout.CHECKOUT, without=("vendor",), origin=Origin.FOLDER)


def _from_git(survey: Survey, name: Name, homes: Sequence[Path], commit: str) -> Package | None:
    for parent in (home / "bundler/gems" for home in homes):
        for checkout in survey.names_in(parent):
            if checkout.endswith(f"-{commit}") and (folder := _holding_gemspec(name, real(parent / checkout))):
                inner = tuple(sorted({file.parent.name for file in folder.glob("*/*.gemspec")}))
                return Package(name, folder, without=inner, origin=Origin.GIT, origin_detail=commit)
    return None


def _holding_gemspec(name: Name, top: Path) -> Path | None:
    """One repository may hold many gems. Bundler looks two folders deep."""
    files = (file for depth in range(3) for file in top.glob(f"{'*/' * depth}{name.short}.gemspec"))
    return next((real(file.parent) for file in files), None)


def _gem_homes(survey: Survey, project: Path) -> list[Path]:
    """The lock file gives exact versions, so it does no harm to look in the homes of other Rubies too."""
    configs = (project / ".bundle/config", Path.home() / ".bundle/config")
    paths = [first_match(survey, file, r"""^BUNDLE_PATH: *["']?([^"'\n]+)""") for file in configs]
    paths += [survey.environment.get("BUNDLE_PATH", ""), "vendor/bundle", ".bundle"]
    homes: list[Path] = []
    for top in (reached(project, str(Path(path).expanduser())) for path in paths if path):
        homes += [top / ruby / name for ruby in ("ruby", "jruby") for name in survey.names_in(top / ruby)]
    homes += survey.folders_named_by("GEM_HOME") + survey.folders_named_by("GEM_PATH")
    places = [(Path.home(), pattern) for pattern in _IN_HOME]
    places += [(prefix, pattern) for prefix in installed_at(survey, "ruby") for pattern in _BESIDE_RUBY]
    for top, pattern in places:
        homes += [real(top / found) for found in sorted(glob.glob(pattern, root_dir=top), reverse=True)]
    return homes
