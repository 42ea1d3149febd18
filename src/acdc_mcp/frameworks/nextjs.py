"""Next.js, where a file's path below `app` or `pages` is its route."""

import re
from collections.abc import Iterable, Iterator

from acdc_mcp.facts.model import Use
from acdc_mcp.frameworks import paths
from acdc_mcp.frameworks.http import ANY, BY_VERB, Entry, Routing
from acdc_mcp.memoized import memoized
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File, folders_above
from acdc_mcp.semantics.values import Module, declared_in

_ROUTE_FILE = re.compile(r"(?:src/)?(?:app((?:/[^/_][^/]*)*)/(route|page)|pages((?:/[^/_][^/.]*)+))\.[jt]sx?")


class NextJs(Routing):
    ending = paths.OPTIONAL_SLASH

    @memoized
    def holders(self, source: Name) -> list[File]:
        manifests = (each for each in self.project.ending("package.json") if each.source == source)
        return [each for each in manifests if re.search(rb'"next"\s*:\s*"', each.text)]

    def providers(self, source: Name) -> Iterable[File]:
        named = (each for each in sorted(self.project.paths(source)) if "app/" in each or "pages/" in each)
        files = filter(None, (self.project.file(source, each) for each in named))
        return [each for each in files if each.has_facts and each.name.count(".") == 1 and self._match(each)]

    def _match(self, file: File) -> re.Match[str] | None:
        homes = {each.folder for each in self.holders(file.source)}
        home = next((each for each in folders_above(file.folder) if each in homes), None)
        return None if home is None else _ROUTE_FILE.fullmatch(file.path[len(home) :].lstrip("/"))

    def entries(self, file: File) -> Iterator[Entry]:
        match, resolver = self._match(file), self.resolvers(file)
        assert match
        path = re.sub(r"/\([^/]*\)(?=/|$)|/@[^/]*", "", match[1] or "") + (match[3] or "").removesuffix("/index")
        if match[2] == "route":
            methods = {each: each for each in BY_VERB.values()}
        else:
            methods = {"default": ANY if path.startswith("/api") and match[3] else "GET"}
        for name, method in methods.items():
            if exported := declared_in(resolver.members.find(Module(file.path, (file,)), name, Use.READ, file)):
                last = exported[-1]
                handler = (declared_in(resolver.names.ends([last], Use.READ)) or [last])[0].symbol
                at = last.symbol.binding.at if last.symbol.file is file else 0
                yield Entry("", paths.declared(path), at, method, handler)
