"""The `extension` and `path` arguments, as agents type them."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import islice

import re2

from acdc_mcp.errors import UsageError
from acdc_mcp.printable import quoted
from acdc_mcp.records import Record
from acdc_mcp.search.exact.matcher import compile_re2

_MOST_PATH_RULES = 64
_CHOICES = re.compile(r"\{([^{},]*+,[^{}]*+)\}")
_GROUP = re.compile(rf"\[++[^][/]++\]++|{_CHOICES.pattern}")
# While a pattern is split and expanded, private-use characters stand in for those that mean only themselves.
_STAND_INS = dict(zip("[]{},", "\ue000\ue001\ue002\ue003\ue004", strict=True))
_PROTECT = str.maketrans(_STAND_INS)
_RESTORE = str.maketrans({stand_in: character for character, stand_in in _STAND_INS.items()})


def extension_endings(extension: str) -> tuple[str, ...]:
    """Lower-case endings of rooted paths. A whole name, such as `Makefile`, counts too."""
    bare = [item.lstrip("*").lstrip(".") for item in re.split(r"[\s,|{}]+", extension.lower())]
    if any(re.search(r"[*?/]", item) for item in bare):
        raise UsageError(
            f"`extension` takes endings such as py or ts,tsx, not {quoted(extension)}. Give globs as `path`."
        )
    return tuple(mark + item for item in bare if item for mark in "./")


class PathRule(Record):
    excludes: bool
    literal: str
    """Every path that the rule matches holds this, which rules out most segments at a glance."""
    matches: Callable[[str], object]


def path_rules(path: str, exists: Callable[[str], bool]) -> list[PathRule]:
    """`exists` tells whether some path holds a text. Brackets and braces that do are no glob: `app/[slug]/**`."""
    plain = _GROUP.sub(lambda group: group[0].translate(_PROTECT) if exists(group[0]) else group[0], path)
    rules = [_rule(form) for item in path_items(plain) for form in unicode_forms(item)]
    if len(rules) > 1 and not any(rule.excludes for rule in rules):
        rules.append(PathRule(False, path, path.__eq__))  # a file's name may hold commas
    return rules


def passes(rules: list[PathRule], path: str) -> bool:
    is_wanted = all(rule.excludes for rule in rules) or any(rule.matches(path) for rule in rules if not rule.excludes)
    return is_wanted and not any(rule.matches(path) for rule in rules if rule.excludes)


def path_items(path: str) -> list[str]:
    """The patterns between the commas, with braces expanded."""
    expanded = (item.strip() for part in _split_at_commas(path) for item in _expand_braces(part))
    items = list(islice(expanded, _MOST_PATH_RULES + 1))
    if len(items) > _MOST_PATH_RULES or path.count("{") > _MOST_PATH_RULES:
        raise UsageError(f"`path` takes at most {_MOST_PATH_RULES} patterns, with each choice in {{a,b}} as one.")
    return [item for item in items if item]


def unicode_forms(path: str) -> list[str]:
    """An accented letter may be one character or two, and people cannot see which."""
    return list(dict.fromkeys([path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path)]))


def _split_at_commas(text: str) -> list[str]:
    """Splits a list of patterns. A comma inside braces is part of its pattern."""
    parts, depth = [""], 0
    for at, character in enumerate(text):
        if character == "{" and "}" in text[at:]:
            depth += 1
        elif character == "}" and depth:
            depth -= 1
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return parts


def _expand_braces(item: str) -> Iterator[str]:
    match = _CHOICES.search(item) if item.count("{") <= _MOST_PATH_RULES else None
    if match is None:
        yield item
        return
    for choice in match[1].split(","):
        yield from _expand_braces(item[: match.start()] + choice.strip() + item[match.end() :])


def _rule(item: str) -> PathRule:
    """A gitignore pattern. The text is also taken as it stands, since real paths hold brackets and backslashes."""
    pattern = re.sub(r"^\.(?:/|$)", "/", item.removeprefix("!"))
    plain = pattern.strip("/")
    if pattern.endswith("/*"):  # as in git, the folders that it matches count whole
        pattern += "*"
    if not plain:
        return PathRule(item.startswith("!"), "", bool)
    try:
        from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

        as_glob, _ = GitIgnoreBasicPattern.pattern_to_regex(re.sub(r"^(?=[#!])", r"\\", pattern))
    except ValueError:
        as_glob = None
    source = f"^{re.escape(plain)}(?:/|$)" + (f"|{as_glob}" if as_glob else "")
    for character, stand_in in _STAND_INS.items():
        source = source.replace(stand_in, re.escape(character))
    try:
        # Python's engine is quicker to call, but backtracks without end over many stars.
        is_simple = len(re.findall(r"\*+", pattern)) <= 3
        matches = re.compile(source).search if is_simple else compile_re2(source).search
    except (re.error, re2.error):
        raise UsageError(f"`path` has a malformed glob: {quoted(item)}. Example: src/,!*_test.go") from None
    literal = max(re.split(r"\[.*|\\.?|\*+/?|\?", plain), key=len).strip("/ ").translate(_RESTORE)
    return PathRule(item.startswith("!"), literal, matches)
