"""The operations of an OpenAPI file, in which each method stands on a line of its own below its path."""

import re
from typing import NamedTuple

from acdc_mcp.frameworks.reading import VERBS
from acdc_mcp.semantics.project import File

_MARK = re.compile(rb"""(?m)^[ \t]*"?(?:openapi|swagger)"?\s*:""")
_KEY = re.compile(
    rb"""(?m)^[ \t]*["']?(?:(?:(?P<path>/[^\s"']*)|(?P<verb>%s))["']?\s*:\s*\{?\s*$"""
    rb"""|operationId["']?\s*:\s*["']?(?P<name>[-\w]+))""" % "|".join(VERBS).encode()
)


class Operation(NamedTuple):
    verb: str
    path: str
    at: int
    name: str = ""


def operations(file: File) -> list[Operation]:
    """Any other file has none."""
    if file.has_facts or not _MARK.search(file.text):
        return []
    path, found = "", list[Operation]()
    for match in _KEY.finditer(file.text):
        if match["path"]:
            path = match["path"].decode()
        elif match["verb"] and path:
            found.append(Operation(match["verb"].decode(), path, match.start("verb")))
        elif match["name"] and found and not found[-1].name:  # a later one is that of a response's link
            found[-1] = found[-1]._replace(name=match["name"].decode())
    return found
