"""Templates: which code renders one, and the templates, filters, routes and members that its text names.

A template has no facts, so each dialect is a row of regexes. The group `key` is what a link is known by.
"""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import re2

from acdc_mcp.facts.model import HOLE, TOP, Kind, Op, Use
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.http import ANY, ROUTE, ROUTE_NAME
from acdc_mcp.frameworks.links import Link, Linked, LinkKind, doubted
from acdc_mcp.index.roles import Role
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File, join
from acdc_mcp.semantics.values import Symbol, declared_in, is_function, symbols_in


class _Templates(LinkKind):
    """A key is the template's path below its root, without extensions and without the `_` of a partial."""

    def words(self, provided: Link) -> Iterable[str]:
        word = max(re.split(r"\W+", provided.key.rpartition("/")[2]), key=len)
        return word, f"_{word}"

    def index(self, key: str) -> Hashable:
        return _key(key)

    def choose(self, used: Link, provided: Sequence[Link]) -> list[Link]:
        """A name with an extension must have the file's. One that extends its own name means another file."""
        is_whole = "." in used.key.rpartition("/")[2]
        found = [it for it in provided if it.file is not used.file and (not is_whole or used.key in it.file.path)]
        return super().choose(used, found)


class _Members(LinkKind):
    """A template's variables have no types. So of `owner.name`, only an owner named after another class says no."""

    def files(self, provided: Link) -> Iterable[File]:
        dialects = [each for each in _DIALECTS if provided.file.family == each.family]
        return [it for it in super().files(provided) if _dialect(it) in dialects]

    def index(self, key: str) -> Hashable:
        return key.rpartition(".")[2]

    def choose(self, used: Link, provided: Sequence[Link]) -> list[Link]:
        if used.target:
            return [each for each in provided if each.target == used.target]
        return doubted(each for each in provided if each.holder and _may_be(used, each.holder))


def _may_be(used: Link, class_: Symbol) -> bool:
    """Whether the owner is named after this class, after one that lists it as a base, or after none at all."""
    name, own = used.key.rpartition(".")[0].title().replace("_", ""), class_.binding.name
    if not name.isalnum() or name.lower() in own.lower():  # the owner of `first().total` is a bracket
        return True
    # With the name first, the regex engine can search for it as a literal.
    head = re.compile(rf" {name}\b(?:(?<=\bclass {name})|(?<=\binterface {name}))([^:{{\n]*)".encode())
    files = (each for each in used.file.project.holding(name, declares=True) if each.source == used.file.source)
    heads = [it for each in files for it in head.findall(each.text)]
    return not heads or any(own.encode() in each for each in heads)


TEMPLATE, FILTER, MEMBER = _Templates("template"), LinkKind("filter"), _Members("member")


class _Dialect(NamedTuple):
    family: str
    """The family of the languages whose members it reads."""
    stretch: bytes
    """It matches a stretch of code in the template's text, or else a comment, which has no group."""
    links: Mapping[LinkKind, bytes]


_NAME, _QUOTED = rb"(?P<key>[A-Za-z_]\w*)", rb"""["'](?P<key>[\w./: -]+)["']"""
_READ = rb"(?:\b(?P<owner>\w+)|[])])[?&!]?\.(?=%s)" % _NAME
_JINJA = _Dialect(
    "python",
    rb"\{#.*?#\}|\{% *comment\b.*?endcomment *%\}|(\{\{.*?\}\}|\{%.*?%\})",
    {
        TEMPLATE: rb"\b(?:extends|include|import|from)\s+" + _QUOTED,
        ROUTE_NAME: rb"(?:\{%\s*url\s+|\burl(?:_for)?\(\s*)" + _QUOTED,
        FILTER: rb"(?:\|\s*|\{%-?\s*(?:filter\s+)?|\bis\s+(?:not\s+)?|(?<![\w.])(?=\w+\())" + _NAME,
        MEMBER: _READ,
    },
)
_ERB = _Dialect(
    "ruby",
    rb"<%#.*?%>|(<%.*?%>)",
    {
        TEMPLATE: rb"\brender[ (]\s*(?::?(?:partial|template|layout)(?::| =>)\s*)?" + _QUOTED,
        ROUTE_NAME: rb"(?<![\w.@])(?P<key>\w+)_(?:path|url)\b",
        FILTER: rb"(?<![\w.@:])(?P<key>[a-z_]\w*[?!]?)(?!\w|:)",
        MEMBER: rb"(?:\b(?P<owner>\w+)|[])])&?\.(?=(?P<key>\w+[?!]?))",
    },
)
_THYMELEAF = _Dialect(
    "jvm",
    rb"""<!--[^/].*?-->|(\b(?:th|layout)[:-][\w-]+=(?:"[^"]*"|'[^']*')|\[\[.*?\]\])""",
    {
        TEMPLATE: rb"""(?:~\{\s*|(?:replace|insert|include|decorate)=["'](?!~))(?P<key>[\w/-]+)(?=\s*(?:::|[}"']))""",
        ROUTE: rb"@\{'?(?P<key>/[^('\s]*?)(?=[(']|\}[\"'])",
        MEMBER: rb"(?:\b(?P<owner>\w+)\??\.|[])]\.|\*\{)(?=%s)" % _NAME,
    },
)
_SCRIPTS = "ecmascript"
_NO_MARKUP = rb"<!--.*?-->|<script\b.*?</script>|<style\b.*?</style>|"
_SCRIPT_NAMES: dict[LinkKind, bytes] = {MEMBER: rb"(?:(?P<owner>\b\w+|[])])[?!]?\.|(?<![\w.@-])\$?)(?=%s)" % _NAME}
_VUE = _Dialect(
    _SCRIPTS, _NO_MARKUP + rb"""(\{\{.*?\}\}|<[A-Z]\w*)|\s(?:[@:#]|v-)[\w.:\[\]-]*="([^"]*)\"""", _SCRIPT_NAMES
)
_SVELTE = _Dialect(_SCRIPTS, _NO_MARKUP + rb"(\{(?:[^{}]|\{[^{}]*\})*\}|<[A-Z]\w*)", _SCRIPT_NAMES)
_DIALECTS = (_JINJA, _ERB, _THYMELEAF, _VUE, _SVELTE)
_BY_EXTENSION = {"erb": _ERB, "vue": _VUE, "svelte": _SVELTE, "j2": _JINJA, "jinja": _JINJA, "jinja2": _JINJA}
_ROOT = re.compile(r"(?:^|/)(?:templates|jinja2|app/views)/(.+)")
_STRING = re.compile(rb"""'[^'\n]*'|"[^"\n]*\"""")
_RENDERS = re.compile(rb"(?i)(?:render|template|view|inclusion_tag|return\b)(?:[^\n]*|\w*\([^()]*)\Z")
_REGISTERS: tuple[str, ...] = ("filter", "simple_tag", "inclusion_tag", "tag", "simple_block_tag")
_REGISTERS += tuple(f"{it}template_{each}" for it in ("", "app_", "add_") for each in ("filter", "global", "test"))


def _dialect(file: File) -> _Dialect | None:
    extension = file.name.rpartition(".")[2]
    if extension in _BY_EXTENSION or file.has_facts or not (extension == "html" or _ROOT.search(file.path)):
        return _BY_EXTENSION.get(extension)
    return _THYMELEAF if re.search(rb"\sth:\w+=", file.text) else _JINJA


def _key(name: str) -> str:
    folder, _, last = name.strip("/").rpartition("/")
    return join(folder, last.partition(".")[0].removeprefix("_"))


class Templates(Framework):
    words = ("django", "flask", "jinja2", "Jinja2Templates", "springframework", "Rails")
    registers = (TEMPLATE, FILTER)
    kinds = (TEMPLATE, FILTER, MEMBER, ROUTE, ROUTE_NAME)

    def holders(self, source: Name) -> Iterator[File]:
        yield from (each for each in super().holders(source) if each.family in ("python", "jvm", "ruby"))
        yield from (each for each in self.holding("script", source) if each.traits.is_markup)

    def providers(self, source: Name) -> Iterable[File]:
        named = (each for each in self.project.paths(source) if _ROOT.search(each) or "app/helpers/" in each)
        files = [self.project.file(source, each) for each in named]
        files += (it for each in ("Library", *_REGISTERS[5:]) for it in self.holding(each, source))
        return filter(None, dict.fromkeys(files))

    def provides(self, file: File) -> Iterator[Link]:
        if not file.has_facts:
            if below := _ROOT.search(file.path):
                yield Link(TEMPLATE, _key(below[1]), file, 0, target=file)
            return
        is_helper = "app/helpers/" in file.path
        for symbol in symbols_in(file, Kind.FUNCTION):
            names = [symbol.binding.name] if is_helper else []
            for each in self.decorators(symbol, *_REGISTERS):
                given = each.option("name") if each.method == "inclusion_tag" else each.argument(0, "name")
                names.append(given.text or symbol.binding.name)
            yield from (Link(FILTER, each, file, symbol.binding.at, target=symbol) for each in names)
        for call in self.calls(file, *_REGISTERS):
            if call.receiver.value.method == "Library" or "template" in call.method:
                name = next((it.text for it in (call.option("name"), *call.arguments) if it.op is Op.STRING), "")
                functions = filter(is_function, (it for each in call.arguments for it in each.symbols))
                yield from (Link(FILTER, name or it.binding.name, file, call.at, target=it) for it in functions)

    def offers(self, target: Linked) -> Iterator[Link]:
        """Java's `getTotal` is read as `total`. A script's top-level names are read by the markup of components."""
        if not isinstance(target, Symbol) or target.file.roles & Role.TEST or not (name := target.binding.name):
            return
        owner = self.resolvers(target.file).members.owner(target)
        if owner or (target.binding.scope == TOP and target.file.family == _SCRIPTS):
            use = Use.CALL if is_function(target) else Use.READ
            link = Link(MEMBER, name, target.file, target.binding.at, target=target, use=use, holder=owner)
            yield link
            if target.file.family == "jvm" and (bean := re.fullmatch(r"(?:get|is)([A-Z])(\w*)", name)):
                yield link._replace(key=bean[1].lower() + bean[2])

    def uses(self, file: File, kind: LinkKind) -> Iterator[Link]:
        if kind is TEMPLATE and file.has_facts:
            yield from self._rendered(file)
        if not (dialect := _dialect(file)) or kind not in dialect.links:
            return
        regex = re.compile(dialect.links[kind])
        for stretch in re2.finditer(b"(?s)" + dialect.stretch, file.text):
            start, end = stretch.span(stretch.lastindex) if stretch.lastindex else (0, 0)
            is_skipping = kind in (FILTER, MEMBER) and dialect is not _THYMELEAF
            strings = [each.span() for each in _STRING.finditer(file.text, start, end)] if is_skipping else []
            for match in regex.finditer(file.text, start, end):
                at, text = match.start("key"), match["key"].decode()
                if not any(first < at < last and b"#{" not in file.text[first:at] for first, last in strings):
                    owner = match.groupdict().get("owner") or b""
                    yield from self._named(Link(kind, text, file, at, text), owner.decode())

    def _named(self, link: Link, owner: str) -> Iterator[Link]:
        file, kind, key = link.file, link.kind, link.key
        if kind is MEMBER and file.has_facts and not owner:
            names = self.resolvers(file).names
            found = declared_in(names.ends(names.in_scope(file, TOP, key, Use.READ), Use.READ))
            yield from (link._replace(target=each.symbol) for each in found)
            if found:
                return
        if kind is MEMBER:
            yield link._replace(key=f"{owner}.{key}", is_certain=False)
        elif kind is ROUTE:
            yield link._replace(key=f"{ANY} {re.sub(r'(?:__[$*])?[{][^}]*[}](?:__)?', HOLE, key)}")
        elif kind is TEMPLATE and (key.startswith("./") or ("/" not in key and file.name.endswith(".erb"))):
            below = _ROOT.search(file.path)
            yield link._replace(key=join(below[1].rpartition("/")[0] if below else "", key.removeprefix("./")))
        else:
            yield link._replace(key=f"{ANY} {key}" if kind is ROUTE_NAME else key)

    def _rendered(self, file: File) -> Iterator[Link]:
        """A string that is a template's name renders it surely only where the code before it says so."""
        controller = re.search(r"app/(?:controllers/(.+)_controller|mailers/(.+))\.rb$", file.path)
        folder = controller[1] or controller[2] if controller else ""
        is_bare_name_a_view = bool(controller) or b"@Controller" in file.text
        for each in file.facts.exprs:
            may_name = is_bare_name_a_view or "." in each.name
            if may_name and each.op is Op.STRING and each.start >= 0 and re.fullmatch(r"[\w./-]+", each.name):
                is_certain = bool(_RENDERS.search(file.text[max(0, each.start - 200) : each.start]))
                if "." in each.name or (is_bare_name_a_view and is_certain):
                    name = each.name if "/" in each.name else join(folder, each.name)
                    written = file.text[each.start : each.end].decode()
                    yield Link(TEMPLATE, name, file, each.start, written, is_certain=is_certain)
        if controller:
            for action in (each for each in file.facts.bindings if each.kind is Kind.FUNCTION):
                yield Link(TEMPLATE, join(folder, action.name), file, action.at, action.name)
