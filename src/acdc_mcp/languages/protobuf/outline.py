"""The definitions of Protobuf, found by pattern."""

import re
from collections.abc import Iterator

from acdc_mcp.languages.shared.schemas import schema_extent
from acdc_mcp.syntax.blanking import closing_brackets
from acdc_mcp.syntax.definitions import Definition, Extent

_DEFINITION = re.compile(
    rb"\b(?:(?P<block>message|enum|service)\s++(?P<type>\w++)\s*+(?=\{)"
    rb"|rpc\s++(?P<method>\w++)\s*+\([^;{}]{0,500}+"
    rb"|package\s++(?P<module>[\w.]++)\s*+(?=;)"
    rb"|option\b[^;{]{0,500}+"
    rb"|(?P<typed>(?:(?:repeated|optional|required)\s++)?(?:map\s*+<[^>;]{0,200}+>\s*+|[\w.]{1,200}+\s++))?"
    rb"(?P<value>\w++)\s*+=\s*+-?\d[^;{}]{0,500}+)"
)


def extents(code: bytes) -> Iterator[Extent]:
    ends = closing_brackets(code)
    for found in _DEFINITION.finditer(code):
        if group := found.lastgroup:
            if group == "type":
                kind = found["block"].decode()
            elif group == "value":
                kind = "field" if found["typed"] else "constant"
            else:
                kind = group
            end = ends.get(found.end(), found.end())
            yield schema_extent(kind, found[group], found.start(group), found.start(), found.end(), end)


def generated_names(definition: Definition) -> list[str]:
    """What Protobuf's compilers make of the name of a method or a field."""
    name, kind = definition.name, definition.kind
    if kind not in ("method", "field"):
        return [name]
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])", name)] or [name]
    title = "".join(word.title() for word in words)
    accessors = [f"Get{title}", f"get{title}", f"set{title}"] if kind == "field" else []
    return [name, title, title[0].lower() + title[1:], "_".join(words), *accessors]
