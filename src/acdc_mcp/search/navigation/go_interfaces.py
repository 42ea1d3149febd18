"""The Go types that have all of an interface's methods, their own or through what they embed."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from acdc_mcp.search.navigation.code_files import CodeFile, CodeFiles, Target
from acdc_mcp.search.navigation.modules import Modules
from acdc_mcp.search.navigation.subtypes import Subtype
from acdc_mcp.syntax import go_types
from acdc_mcp.syntax.go_types import Method
from acdc_mcp.syntax.mentions import occurrences
from acdc_mcp.syntax.supertypes import Head

MethodSet = dict[str, tuple[Method, int]]
"""By name: each method, and its file."""

_STANDARD = {
    "error": "Error:->string",
    "fmt.Stringer": "String:->string",
    "io.Reader": "Read:[]byte->int,error",
    "io.Writer": "Write:[]byte->int,error",
    "io.Closer": "Close:->error",
    "io.ReadCloser": "Read:[]byte->int,error Close:->error",
    "io.WriteCloser": "Write:[]byte->int,error Close:->error",
    "io.ReadWriter": "Read:[]byte->int,error Write:[]byte->int,error",
    "io.ReadWriteCloser": "Read:[]byte->int,error Write:[]byte->int,error Close:->error",
    "http.Handler": "ServeHTTP:ResponseWriter,*Request->",
    "http.ResponseWriter": "Header:->Header Write:[]byte->int,error WriteHeader:int->",
    "sync.Mutex": "Lock:-> Unlock:->",
}
"""The standard library is seldom among what is searched, and these are the types that are embedded most."""


@dataclass
class _Type:
    file: CodeFile
    name: str
    head: Head | None
    """None for a type that is neither a struct nor an interface."""
    methods: MethodSet = field(default_factory=dict)


class GoInterfaces:
    def __init__(self, files: CodeFiles, modules: Modules) -> None:
        self.unresolved: set[str] = set()
        """What the interface embeds from packages that are not searched."""
        self._files = files
        self._modules = modules
        self._types: dict[tuple[object, ...], _Type | None] = {}

    def implementations(self, target: Target, method: str = "") -> Iterator[Subtype]:
        """With a `method`, each is placed at its own definition of that, and those that only embed it are left out."""
        interface = self._type(target.file, target.name)
        if (
            interface is None
            or interface.head is None
            or not go_types.is_interface(interface.file.code, interface.head)
        ):
            return
        required = dict(interface.methods)
        missing = set(self.unresolved)
        is_generic = interface.file.code[interface.head.at + len(interface.name)] == ord("[")
        for each in self._candidates(interface, required) if required else ():
            if each is not interface and _has_all(each.methods, required, is_generic):
                found, doc = each.methods.get(method, (None, -1))
                if not method:
                    yield Subtype(each.file, each.name, _place_of(each), ())
                elif found and found.owner == each.name:
                    yield Subtype(self._files[doc], each.name, found.at, ())
        self.unresolved = missing

    def _candidates(self, interface: _Type, required: MethodSet) -> Iterator[_Type]:
        """The types that have the rarest method, and in turn those that embed one of them."""
        rarest = min(required, key=lambda name: (len(self._files.matches(name).docs), name))
        waiting = deque([interface])
        for file in self._go_files(rarest):
            owners = [each.owner for each in go_types.methods_in(file.code) if each.name == rarest]
            interfaces = [head for head in file.heads if go_types.is_interface(file.code, head)]
            owners += [head.name for head in interfaces if rarest.encode() in file.code[head.at : head.end]]
            waiting.extend(filter(None, (self._type(file, owner) for owner in owners)))
        for standard in (name for name, methods in _STANDARD.items() if f" {rarest}:" in f" {methods}"):
            waiting.extend(self._embedding(standard.rpartition(".")[2]))
        seen: set[int] = set()
        while waiting and not self._files.budget.is_spent():
            if id(found := waiting.popleft()) not in seen and rarest in found.methods:
                seen.add(id(found))
                yield found
                waiting.extend(self._embedding(found.name, None if found.name[0].isupper() else found.file))

    def _embedding(self, name: str, beside: CodeFile | None = None) -> Iterator[_Type]:
        for file in self._go_files(name, beside):
            heads = (head for head in file.heads if any(chain[-1] == name for chain in head.supertypes))
            yield from filter(None, (self._type(file, head.name) for head in heads))

    def _go_files(self, word: str, beside: CodeFile | None = None) -> Iterator[CodeFile]:
        docs = self._files.matches(word).docs
        docs = self._files.in_source_of(beside, docs) if beside else docs
        for doc in sorted(docs.tolist(), key=self._files.corpus.address):
            path = self._files.path(doc)
            is_inside = beside is None or path.rpartition("/")[0] == beside.folder
            if path.endswith(".go") and is_inside and not self._files.budget.is_spent():
                yield self._files[doc]

    def _type(self, near: CodeFile, name: str) -> _Type | None:
        """The type of that name in this file's package."""
        key = (near.source, near.folder, near.package, name)
        if key not in self._types:
            package = [each for each in self._go_files(name, near) if each.package == near.package]
            heads = [(file, head) for file in (near, *package) for head in file.heads if head.name == name]
            plain = [file for file in package if file.declaring_lines(name)]
            found = _Type(heads[0][0], name, heads[0][1]) if heads else _Type(plain[0], name, None) if plain else None
            self._types[key] = found
            if found:
                found.methods = self._methods_of(found, package)
        return self._types[key]

    def _methods_of(self, kind: _Type, package: list[CodeFile]) -> MethodSet:
        methods: MethodSet = {}
        for chain in reversed(kind.head.supertypes) if kind.head else ():
            methods |= self._embedded(kind.file, chain)
        if kind.head and go_types.is_interface(kind.file.code, kind.head):
            return methods | {
                each.name: (each, kind.file.doc) for each in go_types.required_by(kind.file.code, kind.head)
            }
        for file in package:
            methods |= {
                each.name: (each, file.doc) for each in go_types.methods_in(file.code) if each.owner == kind.name
            }
        return methods

    def _embedded(self, file: CodeFile, chain: tuple[str, ...]) -> MethodSet:
        if found := self._type(file, chain[0]) if len(chain) == 1 else self._imported(file, chain[0], chain[1]):
            return found.methods
        if (spelled := ".".join(chain)) not in _STANDARD:
            self.unresolved.add(spelled)
        rows = (each.split(":") for each in _STANDARD.get(spelled, "").split())
        return {name: (Method("", name, signature, 0), -1) for name, signature in rows}

    def _imported(self, file: CodeFile, package: str, name: str) -> _Type | None:
        for doc in self._files.declaring(name).tolist() or self._files.matches(name).docs[:50].tolist():
            if self._files.path(doc).endswith(".go"):
                other = self._files[doc]
                modules = [each.module for each in file.imports if (each.local or other.package) == package]
                if any(self._modules.is_go_package(module, other) for module in modules):
                    return self._type(other, name)
        return None


def _has_all(methods: MethodSet, required: MethodSet, is_generic: bool) -> bool:
    """Type parameters have other names in each implementation, so there only the counts of types are compared."""

    def shape(method: Method) -> object:
        return (
            [part.count(",") + bool(part) for part in method.signature.split("->")] if is_generic else method.signature
        )

    return all(name in methods and shape(methods[name][0]) == shape(wanted) for name, (wanted, _) in required.items())


def _place_of(kind: _Type) -> int:
    if kind.head:
        return kind.head.at
    places = list(occurrences(kind.file.code, kind.name))
    return next((at for at in places if kind.file.code[max(0, at - 5) : at] == b"type "), places[0])
