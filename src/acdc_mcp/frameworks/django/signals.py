"""Django's signals: a receiver is called by what sends its signal, or saves or deletes its model."""

from collections.abc import Iterator

from acdc_mcp.frameworks.django.models import DjangoModels
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.links import Event, Link, LinkKind
from acdc_mcp.frameworks.reading import Node
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import ANYTHING, UNSURE, Symbol, Value, Values, class_name

_SAVING = ("save", "create", "get_or_create", "update_or_create")
_SENDERS = {
    "save": (*_SAVING, *(f"a{each}" for each in _SAVING), "create_user", "create_superuser"),
    "delete": ("delete", "adelete"),
    "m2m_changed": ("add", "remove", "set", "clear"),
}
SIGNAL = Event("signal", senders=_SENDERS)


class DjangoSignals(Framework):
    words = ("receiver", "connect")
    languages = ("python",)
    registers = kinds = (SIGNAL,)

    def __init__(self, resolvers: Resolvers) -> None:
        super().__init__(resolvers)
        self._models = DjangoModels(resolvers)

    def is_used_by(self, file: File) -> bool:
        return self._models.is_present(file.source) and (b"receiver" in file.text or b".connect(" in file.text)

    def provides(self, file: File) -> Iterator[Link]:
        for function, each in self.decorated(file, "receiver"):
            yield from (self._heard(it, each, function) for it in each.argument(0, "signal").items)
        for call in self.calls(file, "connect"):
            yield from (self._heard(call.receiver, call, each) for each in call.argument(0, "receiver").symbols)

    def _heard(self, signal: Node, call: Node, function: Symbol) -> Link:
        event, sender = signal.name.removeprefix("pre_").removeprefix("post_"), call.argument(1, "sender")
        if event not in ("save", "delete"):
            return Link(SIGNAL, f"{signal.name} ", call.file, call.at, target=function)
        is_user = sender.name == "AUTH_USER_MODEL"
        model = self._models.user(call.file) if is_user else self._models.model_named(sender)
        return Link(SIGNAL, f"{event} {class_name(model[0]) if model else ''}", call.file, call.at, target=function)

    def uses(self, file: File, kind: LinkKind) -> Iterator[Link]:
        for call in self.calls(file, "send", "send_robust", "asend", "asend_robust"):
            if call.receiver.value.method.endswith("Signal") or call.option("sender"):
                yield Link(SIGNAL, f"{call.receiver.name} ", file, call.of.expr.at, call.method)
        for event, methods in _SENDERS.items():
            for call in self.calls(file, *methods):
                for model in (it for each in call.receiver.types if call.receiver for it in self._changed(each, event)):
                    name, at = class_name(model), call.of.at
                    yield Link(SIGNAL, f"{event} {name}", file, at, call.method, is_certain=bool(name))

    def _changed(self, receiver: Value, event: str) -> Values:
        """Gives the model whose rows a method of this receiver changes."""
        rows = self._models.model_of(receiver)
        if event == "m2m_changed":
            return rows and ANYTHING
        if receiver == UNSURE or self._models.is_model(receiver):
            meta = self._models.member(receiver, "Meta")
            is_own_meta = meta and meta.container in self._models.classes(receiver)[:1]
            return ANYTHING if meta and is_own_meta and b"abstract" in meta.text else (receiver,)
        return rows or self._models.subject_of(receiver)
