"""Spring's settings: a key of `application.yml`, or an environment variable, to the code that reads or binds it."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence

from acdc_mcp.facts.model import Flag, Kind, Use
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.links import Link, Linked, LinkKind, Named, read_at
from acdc_mcp.languages.outlines import outline
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Object, Symbol, is_own


class _Settings(LinkKind):
    """`from-name`, `fromName` and `from_name` are one name, and `APP_FROMNAME` is `app.from-name`.

    A key that ends in a dot also stands for all that is below it, as a map does.
    """

    def words(self, provided: Link) -> Iterable[str]:
        return "ConfigurationProperties", re.split(r"[\W_]+", provided.key)[0]

    def index(self, key: str) -> Hashable:
        return _relaxed(key)[:1]

    def choose(self, used: Link, provided: Sequence[Link]) -> list[Link]:
        return [each for each in provided if _covers(used.key, each.key) or _covers(each.key, used.key)]


def _relaxed(key: str) -> str:
    return re.sub(r"\[\d+\]|[-_]", "", key.replace("_", ".") if key.isupper() else key).lower()


def _covers(key: str, other: str) -> bool:
    if key.isupper() or other.isupper():
        return _relaxed(key).replace(".", "") == _relaxed(other).replace(".", "")
    is_above = key.endswith(".") and _relaxed(other).startswith(_relaxed(key))
    return is_above or _relaxed(key).rstrip(".") == _relaxed(other)


SETTING, BOUND = _Settings("setting"), _Settings("bound field")
_FILE = re.compile(r"(?:application|bootstrap)[\w.-]*\.(?:ya?ml|properties)")
_PLACEHOLDER = re.compile(rb"\$\{([\w.\[\]-]+)[:}]")
_CODE = ("java", "kotlin")
_DEEPEST = 4


class SpringSettings(Framework):
    words = ("springframework",)
    registers, kinds = (BOUND,), (SETTING, BOUND)

    def offers(self, target: Linked) -> Iterator[Link]:
        if isinstance(target, File) and _FILE.fullmatch(target.name):
            yield from (each._replace(kind=SETTING, target=target) for each in self.uses(target, BOUND))
        if isinstance(target, Named):
            name = target.full_name.rpartition(".")[2]
            if name.isupper() or _FILE.fullmatch(target.file.name):
                yield Link(SETTING, name if name.isupper() else target.full_name, target.file, 0, target=target)

    def providers(self, source: Name) -> Iterable[File]:
        return [each for each in self.holding("ConfigurationProperties", source) if each.language in _CODE]

    def provides(self, file: File) -> Iterator[Link]:
        if b"ConfigurationProperties" in file.text:
            for symbol, each in self.decorated(file, "ConfigurationProperties"):
                yield from self._bound(symbol, each.argument(0, "prefix", "value").text, _DEEPEST)

    def _bound(self, symbol: Symbol, key: str, depth: int) -> Iterator[Link]:
        """Gives the key of a class, a field or a bean's method, and those of the fields in its type."""
        resolver = self.resolvers(symbol.file)
        held = [each for each in resolver.types.as_written(symbol) if isinstance(each, Object) and is_own(each)]
        classes = [it for each in held for it in resolver.members.classes(each)] if depth else []
        members = [it for each in classes for it in resolver.members.all_own(each, Use.READ)]
        fields = [it for it in members if it.binding.kind is Kind.VARIABLE and not it.binding.has(Flag.STATIC)]
        yield Link(BOUND, key if fields else f"{key}.", symbol.file, symbol.binding.at, symbol.binding.name, symbol)
        for each in fields:
            yield from self._bound(each, f"{key}.{each.binding.name}".lstrip("."), depth - 1)

    def uses(self, file: File, kind: LinkKind) -> Iterator[Link]:
        if kind is BOUND:
            if _FILE.fullmatch(file.name) and (keys := outline(file.path, file.text)):
                for it in keys.definitions:
                    yield Link(BOUND, it.full_name, file, it.name_span[0], it.name, use=Use.WRITE)
            return
        is_code = file.language in _CODE
        if is_code or _FILE.fullmatch(file.name):
            for match in _PLACEHOLDER.finditer(file.text):
                if file.language != "kotlin" or file.text.endswith(b"\\", 0, match.start()):
                    yield read_at(SETTING, file, match)
        if not is_code:
            return
        yield from (each._replace(kind=SETTING, target=None, use=Use.READ) for each in self.provides(file))
        for call in self.calls(file, "getProperty", "getRequiredProperty", "containsProperty"):
            given = call.argument(0)
            yield Link(SETTING, given.text, file, given.at, given.written, use=Use.READ)
        for _, each in self.decorated(file, "ConditionalOnProperty", "ConditionalOnBooleanProperty"):
            for name in each.argument(0, "name", "value").items:
                key = f"{each.option('prefix').text.rstrip('.')}.{name.text}".lstrip(".")
                yield Link(SETTING, key, file, name.at, name.written, use=Use.READ)
