"""Spring's events: a listener is called by each `publishEvent` of its class, or of a subclass."""

import re
from collections.abc import Iterator

from acdc_mcp.facts.model import Kind
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.links import Event, Link, LinkKind
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import class_name, symbols_in

_PUBLISHING = ("publishEvent", "registerEvent", "multicastEvent")
EVENT = Event("event", senders={"event": _PUBLISHING})


class SpringEvents(Framework):
    packages = ("org.springframework",)
    words = ("EventListener", "TransactionalEventListener", "ApplicationModuleListener", "onApplicationEvent")
    languages = ("java", "kotlin")
    registers = kinds = (EVENT,)

    def provides(self, file: File) -> Iterator[Link]:
        types = self.resolvers(file).types
        for method in symbols_in(file, Kind.FUNCTION):
            binding, annotations = method.binding, self.decorators(method, *self.words)
            if annotations or binding.name == "onApplicationEvent":
                names = [it for each in annotations for it in re.findall(r"(\w+)(?:\.|::)class", each.written)]
                written = (file.facts.bindings[each].type for each in binding.parameters)
                for name in names or (class_name(it) for each in written for it in types.instance(file, each)):
                    heard = "" if name in ("Object", "Any") else name
                    yield Link(EVENT, f"event {heard}", file, binding.at, target=method)

    def uses(self, file: File, kind: LinkKind) -> Iterator[Link]:
        for call in self.calls(file, *_PUBLISHING):
            for event in call.resolver.types.concrete(call.argument(0).types):
                for name in list(filter(None, map(class_name, self.lineage(event)))) or [""]:
                    yield Link(EVENT, f"event {name}", file, call.of.at, call.method)
