"""Wrappers in React and its kin. `lazy(() => import("./Chart"))` is that module's, and `memo(Chart)` is `Chart`.

TypeScript's prelude declares the types of React's hooks and of zustand's stores.
"""

import re

from acdc_mcp.facts.model import Expr, Op, Use
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.reading import Node
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Foreign, Function, Module, Referents, Symbol, Value, Values, is_known, union

_LOADERS = {"react.lazy", "next/dynamic", "vue.defineAsyncComponent", "solid-js.lazy"}
_WRAPPERS = {"react.memo", "react.forwardRef", "react.useCallback"}
_SELECTOR = re.compile(rb"\buse\w+\(\s*\(?\w+[^()]*\)? =>")


class React(Framework):
    packages = ("react", "next/dynamic", "vue", "solid-js")
    words = ("zustand", "forwardRef")
    languages = ("javascript", "typescript", "tsx")

    def is_used_by(self, file: File) -> bool:
        return super().is_used_by(file) or (file.language in self.languages and bool(_SELECTOR.search(file.text)))

    def result(self, callee: Value, file: File, call: Expr) -> Values | None:
        """The types that zustand installs are beyond the resolver, so the prelude's stand in for them too."""
        resolver = self.resolvers(file)
        is_create = file.facts.exprs[call.of].name == "create"
        if not is_create or {"zustand", "zustand.create"}.isdisjoint(resolver.names.imported_as(file, call.of)):
            return None
        sketches = resolver.members.read(Foreign("zustand"), "create", file)
        return None if callee in sketches else union(resolver.calls.result(each, file, call) for each in sketches)

    def stands_for(self, file: File, call: Expr) -> Referents | None:
        if not call.args:
            return None
        resolver, first = self.resolvers(file), self.node(file, call.args[0])
        names = resolver.names.imported_as(file, call.of)
        if not _WRAPPERS.isdisjoint(names):
            if first.is_call:
                return self.stands_for(file, first.expr)
            is_named = first.op is Op.NAME or (first.op is Op.DEFINED and "react.useCallback" not in names)
            return resolver.names.referents(file, first.number) if is_named else None
        if _LOADERS.isdisjoint(names):
            return self._selected(first, call) if _SELECTOR.match(file.text, call.start) else None
        loaders = (each.options[0] for each in first.types if isinstance(each, Function))
        promises = (each for loader in loaders for each in resolver.calls.returned(loader))
        for loaded in (it for each in promises for it in resolver.members.read(each, "awaited__", file)):
            if isinstance(loaded, Module):
                return resolver.members.find(loaded, "default", Use.READ, file)
        return None

    def parameter_type(self, function: Symbol, position: int) -> int | None:
        """The props of `forwardRef<Element, Props>((props, ref) => …)` are its second type argument."""
        if position == 0:
            for call in self.calls(function.file, "forwardRef"):
                if function in call.argument(0).symbols and len(call.of.expr.args) == 2:
                    return call.of.expr.args[1]
        return None

    def _selected(self, selector: Node, call: Expr) -> Referents | None:
        """`useCart((cart) => cart.add)` is `add`, if the hook's type says that it gives what the selector does."""
        file, resolver = selector.file, selector.resolver
        for function in selector.symbols:
            member = self.node(function.file, function.binding.value)
            is_known_member = member.op is Op.MEMBER and is_known(member.types)
            if is_known_member and all(isinstance(it, Function) for it in member.types):
                given = union(resolver.calls.result(each, file, call) for each in resolver.types.of(file, call.of))
                return resolver.names.referents(member.file, member.number) if given == member.types else None
        return None
