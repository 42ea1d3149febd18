"""Filters written inside a query, as other code search tools take them: `retry lang:go path:src/`."""

import re

from acdc_mcp.languages import all_languages
from acdc_mcp.records import Record

_LONGEST_QUERY = 200
_FILTER = re.compile(
    r'"[^"]*"|(?<!\S)(?P<minus>-?)(?P<key>lang|language|ext|path|file|repo):(?P<value>"[^"]+"|[^\s:]\S*)'
)


class InlineFilter(Record):
    text: str
    """The filter as it stands in the query."""
    argument: str
    """`repo`, `extension` or `path`."""
    values: tuple[str, ...]
    """What to give that argument. A later one is for when the earlier ones select nothing."""


def inline_filters(query: str) -> list[InlineFilter]:
    """A long query is a pasted text, in which these forms are chance."""
    if len(query) > _LONGEST_QUERY or "\n" in query.strip():
        return []
    return [_read(match) for match in _FILTER.finditer(query) if match["key"]]


def without(query: str, filters: list[InlineFilter]) -> str:
    texts = {each.text for each in filters}
    return _FILTER.sub(lambda match: "" if match[0] in texts else match[0], query).strip()


def _read(match: re.Match[str]) -> InlineFilter:
    value, sign = match["value"].strip('"'), "!" if match["minus"] else ""
    if match["key"] == "repo":
        return InlineFilter(match[0], "repo", (sign + value,))
    if match["key"] in ("path", "file"):
        # Elsewhere this is a regex that may match any part of a path.
        glob = re.sub(r"^\^", "/", value).replace(".*", "*").replace("\\.", ".").removesuffix("$")
        loose = glob if glob.startswith("/") else f"**/*{glob}"
        loose += "" if value.endswith("$") else "*"
        return InlineFilter(match[0], "path", (sign + loose,) if sign else (value, loose))
    named = (each for each in all_languages().values() if value.lower() in (each.name, *each.aliases.split()))
    endings = [ending for each in named for ending in each.extensions.split()]
    endings = endings if endings and match["key"] != "ext" else [f".{value.lstrip('*.')}"]
    if sign:
        return InlineFilter(match[0], "path", (",".join(f"!*{ending}" for ending in endings),))
    return InlineFilter(match[0], "extension", (",".join(endings),))
