"""Spring Data's repositories: the fields that `findByLastNameAndCity` names, and what inherited methods give."""

import re
from collections.abc import Iterator

from acdc_mcp.facts.model import Expr, Flag, Op, Use
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.links import Link, LinkKind, Resolved
from acdc_mcp.frameworks.reading import items_in
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Foreign, Function, Object, Symbol, Value, Values, class_name, declared_in, union

PROPERTY = Resolved("property", is_inside_words=True)
_DERIVED = re.compile(r"(?:find|read|get|query|search|stream|count|exists|delete|remove)(?:[A-Z]\w*?)??By(?=[A-Z])")
_CLAUSE = re.compile(r"(?:OrderBy)?(?P<path>[A-Z]\w*?)(?:(?:And|Or|OrderBy|Asc|Desc)(?=[A-Z])|$)")
_KEYWORDS = re.compile(
    r"(?:(?:Is)?(?:Not)?(?:Between|Null|(?:Less|Greater)Than(?:Equal)?|Before|After|Like|(?:Start|End)(?:ing|s)With"
    r"|Contain(?:ing|s)|In|Near|Within|Empty|Exists|True|False|Equals|(?:Matches)?Regex|Matches)?)"
    r"(?:(?:All)?Ignor(?:e|ing)Case)?(?:Asc|Desc)?$"
)
_HOLDERS = {"findById": "Optional", "findAll": "List", "findAllById": "List", "saveAll": "List"}
_SINGLE = ("save", "saveAndFlush", "getById", "getOne", "getReferenceById")


class SpringData(Framework):
    words = tuple(f"{each}Repository" for each in ("", "Jpa", "Crud", "ListCrud", "PagingAndSorting", "Mongo"))
    languages = ("java", "kotlin")
    kinds = (PROPERTY,)

    def _entity(self, value: Value) -> Values:
        lineage = self.resolvers(value.symbol.file).members.lineage(value) if isinstance(value, Object) else ()
        bases = (it for it in lineage if isinstance(it, (Object, Foreign)) and class_name(it) in self.words)
        return next((each.args[0] for each in bases if len(each.args) == 2), ())

    def result(self, callee: Value, file: File, call: Expr) -> Values | None:
        """Gives what an inherited method returns. Where Spring's sources are installed, they say that themselves."""
        function = self.node(file, call.of)
        name, is_unread = function.name, not isinstance(callee, Function) and file.language == "java"
        is_inherited = (name in _HOLDERS or name in _SINGLE) and not (name == "findAll" and call.args)
        if not (is_unread and call.op is Op.CALL and is_inherited):
            return None
        if not (entity := union(map(self._entity, function.of.types))):
            return None
        return self.resolvers(file).names.builtin(_HOLDERS[name], entity) if name in _HOLDERS else entity

    def uses(self, file: File, kind: LinkKind) -> Iterator[Link]:
        if b"Repository<" not in file.text:
            return
        for method in (Symbol(file, at) for at, it in enumerate(file.facts.bindings) if it.has(Flag.ABSTRACT)):
            prefix, owner = _DERIVED.match(method.binding.name), method.container
            if prefix and owner and not self.decorators(method, "Query", "NativeQuery", "Override"):
                for clause in _CLAUSE.finditer(method.binding.name, prefix.end()):
                    at = method.binding.at + clause.start("path")
                    yield from self._path(self._entity(Object(owner)), clause["path"], file, at)

    def _path(self, entity: Values, path: str, file: File, at: int) -> Iterator[Link]:
        """The longest head that is a field wins, and the rest is sought in that field's type."""
        if len(entity) != 1 or not isinstance(entity[0], Object) or _KEYWORDS.match(path):
            return
        resolver = self.resolvers(entity[0].symbol.file)
        for end in reversed([each.start() for each in re.finditer(r"(?<=\w)(?=[A-Z_]|$)", path)]):
            name = path[0].lower() + path[1:end]
            if found := declared_in(resolver.members.inherited(entity[0], name, Use.READ)):
                yield Link(PROPERTY, name, file, at, path[:end], found[0].symbol, use=Use.READ)
                held = items_in(resolver.types.of_referents(found[:1]))
                rest = path[end:].lstrip("_")
                yield from self._path(held, rest, file, at + len(path) - len(rest))
                return
        name = _KEYWORDS.sub("", path[1:])
        has_getter = self.methods(entity[0].symbol, f"get{path[0]}{name}")
        has_query = b"@NamedQuer" in entity[0].symbol.file.text
        is_read = not has_query and all(isinstance(each, Object) for each in resolver.members.lineage(entity[0]))
        link = Link(PROPERTY, path[0].lower() + name, file, at, path[0] + name, is_missing=True)
        yield link._replace(is_certain=is_read and not has_getter)
