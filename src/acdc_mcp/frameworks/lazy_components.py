"""Components that React, Next.js, Vue and Solid load on demand: `lazy(() => import("./Chart"))` is that module's."""

from acdc_mcp.facts.model import Expr, Use
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Function, Module, Referents

_LOADERS = {"react.lazy", "next/dynamic", "vue.defineAsyncComponent", "solid-js.lazy"}


class LazyComponents(Framework):
    packages = ("react", "next/dynamic", "vue", "solid-js")

    def stands_for(self, file: File, call: Expr) -> Referents | None:
        resolver = self.resolvers(file)
        if not call.args or _LOADERS.isdisjoint(resolver.names.imported_as(file, call.of)):
            return None
        loaders = (each.options[0] for each in resolver.types.of(file, call.args[0]) if isinstance(each, Function))
        promises = (each for loader in loaders for each in resolver.calls.returned(loader))
        for loaded in (it for each in promises for it in resolver.members.read(each, "awaited__", file)):
            if isinstance(loaded, Module):
                return resolver.members.find(loaded, "default", Use.READ, file)
        return None
