"""Go's packages: the folder that an import path means, by the `go.mod` files, and which of its files declare a name."""

from collections.abc import Iterator
from itertools import islice

from acdc_mcp.facts.model import TOP, Kind
from acdc_mcp.memoized import memoized
from acdc_mcp.names import OWN_CODE, Name
from acdc_mcp.packages.golang.go_mod import ModFile, module_path, parse_mod_file
from acdc_mcp.packages.visibility import STANDARD_LIBRARY
from acdc_mcp.semantics.project import File, Project, join, normalized
from acdc_mcp.semantics.values import UNSURE, Foreign, Found, Module, Symbol, Value, Values


class GoPackages:
    def __init__(self, project: Project, prelude: File) -> None:
        self.project, self._prelude = project, prelude

    def imported(self, file: File, name: str) -> Values:
        places, is_sure = self._find_package(next(file.above("go.mod"), file), name)
        found: list[Value] = []
        for source, folder in places:
            has_tests = _is_test(file) and (source, folder) == (file.source, file.folder)
            found.append(Module(name, self._files(source, folder, has_tests)))
        return (*found, UNSURE) if not is_sure else tuple(found) or (Foreign(name),)

    def is_kin(self, file: File, path: str) -> bool:
        """Whether the path starts with the host and the owner that the file's own module has."""
        mod = next(file.above("go.mod"), None)
        return mod is not None and self.parsed(mod).module.split("/")[:2] == path.split("/")[:2]

    @memoized
    def parsed(self, file: File) -> ModFile:
        return parse_mod_file(file.text.decode(errors="replace"))

    @memoized
    def _find_package(self, importer: File, path: str) -> tuple[list[tuple[Name, str]], bool]:
        """The folders that an import path can mean, and whether it can mean nothing else."""
        is_expected = False
        for modules in self._module_roots(importer, path):
            holding = [each for each in modules if not each[0] or f"{path}/".startswith(f"{each[0]}/")]
            places = [(source, join(top, path[len(name) :].lstrip("/"))) for name, source, top in holding]
            if found := [each for each in places if self._files(*each, False)]:
                return list(dict.fromkeys(found)), True
            is_expected |= any(name and source.kind in OWN_CODE for name, source, _ in holding)
        if importer.name != "go.mod" and importer.source.kind in OWN_CODE and "/" in path:
            folders = self.project.folders(importer.source)
            alike = [(importer.source, each) for each in folders if each and path.endswith(f"/{each}")]
            return alike, not alike
        return [], not is_expected

    def _module_roots(self, importer: File, path: str) -> Iterator[list[tuple[str, Name, str]]]:
        """Groups of modules, in the order in which Go tries them: each module's path, source and top folder."""
        source = importer.source
        for each in (*islice(importer.above("go.work"), 1), *islice(importer.above("go.mod"), 1)):
            mod = self.parsed(each)
            local = [(old.path, new.path) for old, new in mod.replaces.items() if not new.version]
            if mod.module:
                local.append((mod.module, "."))
            for folder in mod.uses:
                if used := self.project.file(source, normalized(each.folder, folder, "go.mod")):
                    local.append((self.parsed(used).module, folder))
            yield [(name, source, normalized(each.folder, folder)) for name, folder in local]
        installed = self.project.packages_for(importer, "golang")
        yield [(name, it.source, it.folder.rstrip("/")) for name, places in installed.items() for it in places if name]
        yield [("", source, join(importer.folder, "vendor"))]
        sources = (source, *(each.source for each in installed.get(STANDARD_LIBRARY, ())), *self.project.sources)
        yield [("", each, "") for each in sources if each.base == "pkg:std/go"][:1]
        own = [each for each in self.project.ending("go.mod") if self.parsed(each).module]
        for files in (self.project.nearest(importer, own), own):
            yield [(self.parsed(each).module, each.source, each.folder) for each in files]
        # A repository holds its older major versions too, under its tags.
        by_bare_path = {module_path(self.parsed(each).module, ""): each for each in own if each.source != source}
        required = self.parsed(importer).requires if importer.name == "go.mod" else ()
        providers = ((each.path, by_bare_path.get(module_path(each.path, ""))) for each in required)
        yield [(name, each.source, each.folder) for name, each in providers if each]
        named = ((each.base.removeprefix("pkg:golang/"), each, "") for each in (source, *self.project.sources))
        yield [each for each in named if path.startswith(each[0]) and not self.project.file(each[1], "go.mod")]

    @memoized
    def _files(self, source: Name, folder: str, has_tests: bool) -> tuple[File, ...]:
        files = self.project.files_in(source, folder)
        return tuple(each for each in files if each.name.endswith(".go") and (has_tests or not _is_test(each)))

    def siblings(self, file: File) -> tuple[File, ...]:
        return (file,) if file == self._prelude else self._files(file.source, file.folder, True)

    def beside(self, file: File, name: str) -> list[Found]:
        """Finds what the file's own package declares under this name."""
        return self.declared(self._files(file.source, file.folder, _is_test(file)), name, file.facts.package)

    @memoized
    def declared(self, files: tuple[File, ...], name: str, package: str) -> list[Found]:
        """Files are parsed in the order of how much they look like declaring the name, until one does."""
        word = name.encode()
        holding = [each for each in files if word in each.text]
        looks = [[b"\n%s %s" % (keyword, word) for keyword in (b"func", b"type", b"var", b"const")]]
        if name not in self._prelude.facts.scopes[TOP].names:
            looks += [[b"\n\t" + word], [word]]
        for needles in looks:
            found = [
                Found(Symbol(file, number))
                for file in holding
                if any(each in file.text for each in needles)
                and (file.facts.package == package if package else _is_importable(file))
                for number in file.facts.scopes[TOP].names.get(name, ())
                if file.facts.bindings[number].kind is not Kind.IMPORT
            ]
            if found:
                return found
        return []


def _is_test(file: File) -> bool:
    return file.name.endswith("_test.go")


def _is_importable(file: File) -> bool:
    return file.facts.package != "main" and not file.facts.package.endswith("_test")
