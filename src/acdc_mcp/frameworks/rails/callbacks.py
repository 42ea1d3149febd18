"""What Rails calls: the methods that callbacks name, a job's `perform`, and a mailer's actions."""

import re
from collections.abc import Iterator

from acdc_mcp.facts.model import Flag, Form
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.links import Link, LinkKind, Resolved
from acdc_mcp.frameworks.reading import Node
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Object, Values, classes_around

CALLBACK = Resolved("callback", is_inside_words=True)
_REGISTERING = re.compile(
    r"(?:(?:prepend|append|skip)_)?(?:before|after|around)_\w+|validates?|validates_\w+|helper_method|rescue_from"
)
_BASES = ("ApplicationRecord", "ApplicationController", "ApplicationJob")
_PERFORMING = re.compile(r"perform_(?:later|now|async|in|at|inline|bulk)")


class RailsCallbacks(Framework):
    words = ("Rails", "Sidekiq", "ActiveRecord", "ActiveJob", *_BASES)
    languages = ("ruby",)
    kinds = (CALLBACK,)

    def uses(self, file: File, kind: LinkKind) -> Iterator[Link]:
        names = file.header.references
        for call in self.calls(file, *filter(_REGISTERING.fullmatch, names)):
            own = tuple(map(Object, classes_around(file, call.of.expr.scope)[:1]))
            given = [] if call.method.startswith("validates") else call.arguments
            given += (it for each in ("if", "unless", "with") for it in call.option(each).items)
            for each in given:
                if each.expr.form is Form.SYMBOL:
                    yield from self._method(own, each.name, each, each.at + 1)
        has_mailer = any(each.endswith("Mailer") for each in names)
        for call in self.calls(file, *(each for each in names if has_mailer or _PERFORMING.fullmatch(each))):
            named = call.receiver.receiver if call.receiver.method in ("set", "with") else call.receiver
            is_job = _PERFORMING.fullmatch(call.method)
            if is_job or named.name.endswith("Mailer"):
                yield from self._method(named.types, "perform" if is_job else call.method, call.of, call.of.at)

    def _method(self, classes: Values, name: str, node: Node, at: int) -> Iterator[Link]:
        """A gem or a column may supply a method that no class here has."""
        link = Link(CALLBACK, name, node.file, at, node.name)
        for class_ in (each.symbol for each in classes if isinstance(each, Object)):
            found = self.methods(class_, name)
            yield from (link._replace(target=each) for each in found)
            if not found:
                yield link._replace(is_missing=not class_.binding.has(Flag.INTERFACE), is_certain=False)
