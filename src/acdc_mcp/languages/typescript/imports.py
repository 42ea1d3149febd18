"""Which file a JavaScript or TypeScript import names.

In turn: a relative path; `paths` and `baseUrl` of `tsconfig.json`; `imports` of `package.json`; the importer's own
package; an installed package or its `@types`; a package in own code. There, what a build writes stands for its source.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from pathspec import GitIgnoreSpec

from acdc_mcp.memoized import memoized, remembering
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File, Project, by_folder, join, normalized

_SOURCES = (".ts", ".tsx", ".mts", ".cts")
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs")
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_ENDING = re.compile(r"(?:\.d)?\.(?:[cm]?[jt]s|[jt]sx)$")
_BUILT = re.compile(r"^(?:dist|build|lib|out)(?:/(?:esm?|cjs|mjs|types|src|dev|prod))*(?=/|$)")
_LAST_CONDITIONS = ("require", "browser", "react-native", "deno", "bun", "worker", "workerd")
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+")|//[^\n]*+|/\*.*?(?:\*/|\Z)', re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+")|,(?=\s*+[]}])')
_NODE = re.compile(
    r"(?:node|bun|npm|jsr|https?):.*|assert|buffer|child_process|crypto|dns|events|fs|http[2s]?|module|net|os|path"
    r"|perf_hooks|process|querystring|readline|stream|timers|tls|tty|url|util|vm|worker_threads|zlib"
)
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_PATH = re.compile(r"(?:file|link|portal):(.+)")
_YAML_ITEM = re.compile(r"""^\s*- *["']?([^\s"']+)""", re.MULTILINE)
_MOST_CONFIGS = 20
_MOST_GUESSES = 5

Table = Mapping[str, Any]


class NodeModules:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.find = remembering(self._find, by_folder)

    def _find(self, importer: File, name: str) -> File | None:
        return next(self._candidates(importer, name), None)

    def is_foreign(self, importer: File, name: str) -> bool:
        """Whether a name that was not found is Node's or a dependency's, and so not some bundler's alias."""
        package = _package_of(name)
        if _NODE.fullmatch(package):
            return True
        return package in self._dependencies(importer) and not self._own(package)

    def _dependencies(self, importer: File) -> set[str]:
        manifests = map(self._table, importer.above("package.json"))
        return {name for each in manifests for kind in _DEPENDENCIES for name in _table(each, kind)}

    def is_installed(self, importer: File, name: str) -> bool:
        return any(self._project.packages_for(importer, "npm").get(_package_of(name), ()))

    def not_installed(self, importer: File) -> list[str]:
        return [each for each in self._dependencies(importer) if not self.is_installed(importer, each)]

    def own_paths(self, importer: File, name: str) -> list[str]:
        """Gives the paths, without their endings, that a relative name or a mapped alias stands for."""
        if name.startswith("."):
            return [normalized(importer.folder, name)]
        configs = [each for each in self._configs(importer) if not _NODE.fullmatch(_package_of(name))]
        paths = [path for each in configs for path in self._mapped_paths(each, name, is_wildcard_enough=False)]
        return [] if self.is_foreign(importer, name) else [*map(normalized, paths)]

    def has_file(self, source: Name, path: str) -> bool:
        """Whether a path names a file that is no module of ours, such as JSON or a style sheet, or a package."""
        folder, _, name = path.rpartition("/")
        endings = r"(?:\.(?:json|node|coffee|svelte|mdx|(?:d|ios|android|native|web)\..+))?"
        if any(re.fullmatch(re.escape(name) + endings, each.name) for each in self._project.files_in(source, folder)):
            return True
        return any(self._project.file(source, join(path, it)) for it in ("package.json", "index.json", "index.vue"))

    def guesses(self, importer: File, name: str) -> list[File]:
        """Finds the files that an unresolved name would mean if its first part were an alias for some folder."""
        stem = _ENDING.sub("", name.partition("/")[2])
        paths = (stem + index + ending for index in ("", "/index") for ending in (*_SOURCES[:2], *_SCRIPTS[:2]))
        found = (file for path in paths for file in self._project.ending(path)) if stem and name[:1] != "." else ()
        return self._project.nearest(importer, found)[:_MOST_GUESSES]

    def entry_names(self, file: File) -> list[str]:
        """The words of which an import of this file holds one, if it is not renamed by a mapping."""
        stem = _ENDING.sub("", file.name)
        manifest = next(file.above("package.json"), None)
        package = str(self._table(manifest).get("name", "")) if manifest else ""
        is_entry = manifest and self._in_package(manifest, "") is file
        words = [file.folder.rpartition("/")[2], "/index"] if stem == "index" else [stem]
        return [each for each in (*words, package if is_entry else "") if each]

    def _candidates(self, importer: File, name: str) -> Iterator[File]:
        source, package = importer.source, _package_of(name)
        if name.startswith("."):
            yield from self._at(source, join(importer.folder, name))
            return
        for config in self._configs(importer):
            yield from self._by_config(config, name)
        nearest = next(importer.above("package.json"), None)
        rest = name[len(package) + 1 :]
        if nearest and name.startswith("#"):
            yield from self._first_of(nearest, _mapped(_table(self._table(nearest), "imports"), name))
        if nearest and self._table(nearest).get("name") == package and "exports" in self._table(nearest):
            yield from filter(None, [self._in_package(nearest, rest)])
        yield from self._installed(importer, package, rest)
        if manifest := self._provider(importer, package):
            yield from filter(None, [self._in_package(manifest, rest)])
        if alias := re.match(r"([@~]|\$lib)/", name):  # what the usual project templates set up
            folders = ("src/lib",) if alias[1] == "$lib" else ("src", "")
            for folder in folders:
                yield from self._at(source, join(nearest.folder if nearest else "", folder, name[alias.end() :]))

    # Paths

    def _at(self, source: Name, path: str) -> Iterator[File]:
        """Finds the files that a path can mean, whatever its ending. Only in a package do declarations come first."""
        path = normalized(path)
        rest = (*_DECLARATIONS, *_SCRIPTS) if source.is_package else (*_SCRIPTS, *_DECLARATIONS)
        stem = _ENDING.sub("", path)
        flavour = path[-3:-2] if path.endswith((".mjs", ".cjs", ".mts", ".cts")) else ""
        endings = [each for each in (*_SOURCES, *rest) if not flavour or each[-3] == flavour]
        paths = [*(stem + each for each in endings), path, f"{path}.vue", *(join(path, f"index{it}") for it in endings)]
        yield from (file for each in paths if (file := self._project.file(source, each)) and file.has_facts)

    @memoized
    def _table(self, file: File) -> Table:
        """Reads JSON as `tsconfig.json` has it, with comments and trailing commas. A broken file sets nothing."""
        text = _STRING_OR_COMMENT.sub(r"\1", file.text.decode("utf-8-sig", "replace"))
        with suppress(ValueError, RecursionError):
            return _table({"": json.loads(_STRING_OR_LAST_COMMA.sub(r"\1", text))}, "")
        return {}

    # tsconfig.json

    def _configs(self, importer: File) -> Iterator[File]:
        """Finds the configs above a file, nearest first, and neighbours that they refer to, as `tsconfig.app.json`."""
        for config in (*importer.above("tsconfig.json"), *importer.above("jsconfig.json")):
            yield config
            for each in _listed(self._table(config).get("references")):
                path = normalized(config.folder, str(each.get("path"))) if isinstance(each, dict) else ""
                if (file := self._project.file(config.source, path)) and file.folder == config.folder:
                    yield file

    def _option(self, config: File, option: str) -> tuple[File, Any]:
        """A compiler option's value, after the file that sets it: this one, or one that it extends."""
        waiting = [config]
        for _ in range(_MOST_CONFIGS):
            if not waiting:
                break
            file = waiting.pop()
            if option in (options := _table(self._table(file), "compilerOptions")):
                return file, options[option]
            waiting += filter(None, (self._extended(file, str(it)) for it in _listed(self._table(file).get("extends"))))
        return config, None

    def _extended(self, config: File, name: str) -> File | None:
        if name.startswith("."):
            places = [(config.source, join(config.folder, name))]
        else:
            package = _package_of(name)
            places = [(each.source, join(each.folder, name[len(package) + 1 :])) for each in self._own(package)]
        paths = ((source, normalized(path + end)) for source, path in places for end in ("", ".json", "/tsconfig.json"))
        return next(filter(None, (self._project.file(*each) for each in paths)), None)

    def _by_config(self, config: File, name: str) -> Iterator[File]:
        for path in self._mapped_paths(config, name, is_wildcard_enough=True):
            yield from self._at(config.source, path)

    def _mapped_paths(self, config: File, name: str, *, is_wildcard_enough: bool) -> Iterator[str]:
        """`baseUrl`, and the pattern `*`, apply to every name, also to those of packages."""
        (based, base), (mapping, paths) = self._option(config, "baseUrl"), self._option(config, "paths")
        folder = join(based.folder, base) if isinstance(base, str) else mapping.folder
        patterns = {key: it for key, it in _table({"": paths}, "").items() if is_wildcard_enough or key != "*"}
        for target in _mapped(patterns, name):
            before, variable, after = target.partition("${configDir}/")
            yield join(config.folder, after) if variable else join(folder, before)
        if isinstance(base, str) and is_wildcard_enough:
            yield join(folder, name)

    # Packages

    @memoized
    def _own(self, package: str) -> list[File]:
        """The manifests in own code that have this name."""
        holding = set(self._project.matches(package).docs.tolist())
        manifests = (each for each in self._project.ending("package.json") if each.doc in holding)
        return [each for each in manifests if self._table(each).get("name") == package]

    def _provider(self, importer: File, package: str) -> File | None:
        """Finds the manifest in own code that an import means. Of several, that is the one that gets linked."""
        manifests = self._project.nearest(importer, self._own(package))
        if len(manifests) > 1:
            linked = [each for each in manifests if self._is_linked(importer, package, each)]
            manifests = linked or [each for each in manifests if not each.roles]  # which are no tests or examples
        return manifests[0] if len(manifests) == 1 else None

    def _is_linked(self, importer: File, package: str, manifest: File) -> bool:
        """Whether a manifest above the importer has this one among its workspaces, or depends on its folder."""
        for root in (*importer.above("package.json"), *importer.above("pnpm-workspace.yaml")):
            table = self._table(root)
            globs = _listed(_table(table, "workspaces").get("packages") or table.get("workspaces"))
            if not table:
                globs += _YAML_ITEM.findall(root.text.decode(errors="replace"))
            paths = (_PATH.fullmatch(str(_table(table, kind).get(package))) for kind in _DEPENDENCIES)
            globs += [each[1] for each in paths if each]
            lines = []
            for glob in map(str, globs):
                negation = "!" if glob.startswith("!") else ""
                lines.append(f"{negation}/{normalized(root.folder, glob.lstrip('!'), 'package.json')}")
            with suppress(ValueError):
                if GitIgnoreSpec.from_lines(lines).match_file(manifest.path):
                    return True
        return False

    def _installed(self, importer: File, package: str, rest: str) -> Iterator[File]:
        """Finds an installed package's own declarations, then those of `@types`, and then its JavaScript."""
        seen, found = self._project.packages_for(importer, "npm"), []
        for name in (package, f"@types/{package.lstrip('@').replace('/', '__')}"):
            for source, folder in seen.get(name, ()):
                manifest = self._project.file(source, f"{folder}package.json")
                if manifest and (file := self._in_package(manifest, rest)):
                    found.append(file)
        yield from sorted(found, key=lambda it: it.source.is_package and it.name.endswith(_SCRIPTS))

    def _in_package(self, manifest: File, rest: str) -> File | None:
        table = self._table(manifest)
        exports = table.get("exports")
        if not isinstance(exports, dict) or not any(key.startswith(".") for key in exports):
            exports = {".": exports}
        mains = [str(table[key]) for key in ("source", "types", "typings", "module", "main") if key in table]
        targets = [*_mapped(exports, join(".", rest)), *((rest, f"src/{rest}") if rest else (*mains, ".", "src"))]
        if rest and manifest.source.is_package and "exports" in table:  # Node refuses every other path
            targets = _mapped(exports, join(".", rest))
        files = list(self._first_of(manifest, targets))
        declarations = [each for each in files if manifest.source.is_package and each.name.endswith(_DECLARATIONS)]
        return next(iter(declarations or files), None)

    def _first_of(self, manifest: File, targets: Iterable[str]) -> Iterator[File]:
        for target in map(normalized, targets):
            if not manifest.source.is_package and _BUILT.match(target):
                for path in self._sources_of(manifest, target):
                    yield from self._at(manifest.source, join(manifest.folder, path))
            yield from self._at(manifest.source, join(manifest.folder, target))

    def _sources_of(self, manifest: File, built: str) -> Iterator[str]:
        stem = _ENDING.sub("", built)
        config = self._project.file(manifest.source, join(manifest.folder, "tsconfig.json"))
        root = self._option(config, "rootDir")[1] if config else None
        for folder in (root, "src"):
            if isinstance(folder, str):
                yield join(folder, _BUILT.sub("", stem).lstrip("/"))


def _package_of(name: str) -> str:
    return "/".join(name.split("/")[: 2 if name.startswith("@") else 1])


def _table(table: Table, key: str) -> Table:
    return value if isinstance(value := table.get(key), dict) else {}


def _listed(value: object) -> list[Any]:
    return [*value] if isinstance(value, list) else [value] if value else []


def _mapped(patterns: Table, name: str) -> list[str]:
    """The targets of the key that is this name, or else of the matching pattern that is longest before its `*`."""
    if name in patterns:
        return list(_targets(patterns[name]))
    for key in sorted(patterns, key=lambda it: -it.find("*")):
        before, star, after = key.partition("*")
        if star and name.startswith(before) and name[len(before) :].endswith(after):
            return [each.replace("*", name[len(before) : len(name) - len(after)]) for each in _targets(patterns[key])]
    return []


def _targets(value: object) -> Iterator[str]:
    """Lists the targets of an `exports` entry under every condition, the usual conditions first."""
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value, key=lambda it: it in _LAST_CONDITIONS or it.startswith("types@"))]
    if isinstance(value, list):
        yield from (target for each in value for target in _targets(each))
    elif isinstance(value, str):
        yield value
