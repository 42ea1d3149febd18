"""The `extension` and `path` arguments, as agents type them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import re2
from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

from acdc_mcp.errors import UsageError
from acdc_mcp.printable import quoted
from acdc_mcp.search.exact.pattern import compile_re2

_MOST_PATH_RULES = 64


def extension_endings(extension: str) -> tuple[str, ...]:
    """Lower-case endings of rooted paths. A whole name, such as `Makefile`, counts too."""
    bare = [item.lstrip("*").lstrip(".") for item in re.split(r"[\s,|{}]+", extension.lower())]
    if any(re.search(r"[*?/]", item) for item in bare):
        raise UsageError(
            f"`extension` takes endings such as py or ts,tsx, not {quoted(extension)}. Give globs as `path`."
        )
    return tuple(mark + item for item in bare if item for mark in "./")


@dataclass(frozen=True)
class PathRule:
    excludes: bool
    literal: str
    """Every path that the rule matches holds this, which rules out most segments at a glance."""
    matches: Callable[[str], object]


def path_rules(path: str) -> list[PathRule]:
    items = [item for part in re.split(r",(?![^{}]*+\})", path) for item in _expand_braces(part.strip()) if item]
    if len(items) > _MOST_PATH_RULES:
        raise UsageError(f"`path` takes at most {_MOST_PATH_RULES} patterns.")
    rules = [_rule(item) for item in items]
    if len(rules) > 1 and not any(rule.excludes for rule in rules):
        rules.append(PathRule(False, path, path.__eq__))  # a file's name may hold commas or braces
    return rules


def _expand_braces(item: str) -> Iterable[str]:
    match = re.search(r"\{([^{},]*+,[^{}]*+)\}", item)
    if not match:
        return [item]
    if item.count("{") > 3:
        raise UsageError("`path` takes at most three {a,b} groups in one pattern.")
    choices = (item[: match.start()] + choice + item[match.end() :] for choice in match[1].split(",")[:20])
    return [expanded for choice in choices for expanded in _expand_braces(choice)]


def _rule(item: str) -> PathRule:
    """A gitignore pattern. The text is also taken as it stands, since real paths hold brackets and backslashes."""
    pattern = re.sub(r"^\.(?:/|$)", "/", item.removeprefix("!"))
    plain = pattern.strip("/")
    pattern += "*" * pattern.endswith("/*")  # as in git, the folders that it matches count whole
    if not plain:
        return PathRule(item.startswith("!"), "", bool)
    try:
        as_glob, _ = GitIgnoreBasicPattern.pattern_to_regex(re.sub(r"^(?=[#!])", r"\\", pattern))
    except ValueError:
        as_glob = None
    source = f"^{re.escape(plain)}(?:/|$)" + (f"|{as_glob}" if as_glob else "")
    try:
        # Python's engine is quicker to call, but backtracks without end over many stars.
        is_simple = len(re.findall(r"\*+", pattern)) <= 3
        matches = re.compile(source).search if is_simple else compile_re2(source).search
    except (re.error, re2.error):
        raise UsageError(f"`path` has a malformed glob: {quoted(item)}. Example: src/,!*_test.go") from None
    literal = max(re.split(r"\[.*|\\.?|\*+/?|\?", plain), key=len).strip("/ ")
    return PathRule(item.startswith("!"), literal, matches)
