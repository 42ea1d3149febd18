"""Go's methods and their signatures, read by pattern. A Go type implements an interface by having its methods."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from acdc_mcp.syntax.supertypes import Head


class Method(NamedTuple):
    owner: str
    name: str
    signature: str
    """Without the names of parameters and packages, so that equal ones compare equal."""
    at: int


_BRACKETS = rb"\((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\)"
_SIGNATURE = rb"(%s)[ \t]*+(%s|(?:[^\n{};]|(?<=interface|...struct) ?\{\})*+)" % (_BRACKETS, _BRACKETS)
_METHOD = re.compile(rb"\nfunc \((?:\w++ ++)?\*?(\w++)(?:\[[^\]]*+\])?\) (\w++)" + _SIGNATURE)
_REQUIRED = re.compile(rb"[\n;{]\s*+(\w++)" + _SIGNATURE)
_ITEM = re.compile(r"(?:[^,()\[\]{}]++|[(\[{](?:[^()\[\]{}]++|[(\[{][^()\[\]{}]*+[)\]}])*+[)\]}])++")
_NAMED = re.compile(r"(?!(?:chan|func|map|struct|interface)\b)\w++ ++(?=\S)")
_SAME_TYPES = {"interface{}": "any", "uint8": "byte", "int32": "rune"}


def methods_in(code: bytes) -> Iterator[Method]:
    for found in _METHOD.finditer(code):
        yield Method(found[1].decode(), found[2].decode(), _signature(found[3], found[4]), found.start(2))


def is_interface(code: bytes, head: Head) -> bool:
    return code[head.at : code.find(b"{", head.at)].rstrip().endswith(b"interface")


def required_by(code: bytes, head: Head) -> Iterator[Method]:
    """The methods that an interface lists itself."""
    for found in _REQUIRED.finditer(code, code.find(b"{", head.at), head.end):
        yield Method(head.name, found[1].decode(), _signature(found[2], found[3]), found.start(1))


def _signature(parameters: bytes, results: bytes) -> str:
    return f"{_types(parameters.decode(errors='ignore'))}->{_types(results.decode(errors='ignore'))}"


def _types(listing: str) -> str:
    listing = " ".join(listing.split())
    items = [item for each in _ITEM.findall(listing[1:-1] if listing[:1] == "(" else listing) if (item := each.strip())]
    if any(map(_NAMED.match, items)):
        # Then all are named, and in `a, b int` the first takes the type of the next.
        kind = ""
        for place in reversed(range(len(items))):
            named = _NAMED.match(items[place])
            items[place] = kind = items[place][named.end() :] if named else kind
    plain = (
        re.sub(r"(?<=func)\((?:[^()]|\([^()]*\))*\)", lambda inner: f"({_types(inner[0])})", each) for each in items
    )
    text = re.sub(r"\w++\.(?=\w)| ", "", ",".join(plain))
    return re.sub(r"interface\{\}|\b(?:uint8|int32)\b", lambda same: _SAME_TYPES[same[0]], text)
