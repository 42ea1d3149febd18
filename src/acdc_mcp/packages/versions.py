"""The order of semantic versions, which an ecosystem has unless it declares another."""

import re


def semantic_order(version: str) -> tuple[list[int], bool, list[tuple[int, str]]]:
    """A release comes after its previews, which are written `1.0.0-rc.1`, or else `1.0.0.rc1` or `1.21rc1`."""
    release, preview = re.findall(r"(?s)\Av?([0-9.]*)-?([^+]*)", version)[0]
    parts = [(len(part), part) if part.isdigit() else (1000, part) for part in preview.split(".")]
    return [int(number) for number in re.findall(r"[0-9]{1,18}", release)], not preview, parts


def is_same_version(version: str, wanted: str) -> bool:
    """A call may leave out a leading `v`, and a remark after `+`: 2.0.0 names Go's `v2.0.0+incompatible`."""
    version = version.removeprefix("v")
    return wanted.removeprefix("v") in (version, version.partition("+")[0])


def is_allowed(wanted: str, version: str) -> bool:
    """Whether a range such as `^1.2`, `~> 1.2`, `1.x` or `>=1 <2 || 3` holds a version. An unknown one holds all."""
    wanted = re.sub(r"(\S+) - (\S+)", r">=\1 <=\2", wanted[:200])
    choices = (
        re.findall(r"(\^|~>?|[<>!=]*) *v?([0-9]+(?:\.[0-9]+)*)\S*", each)
        for each in re.split(r"\|+", wanted.replace(",", " "))
    )
    return any(all(_holds(sign, bound, version) for sign, bound in each) for each in choices)


def _holds(sign: str, bound: str, version: str) -> bool:
    numbers = semantic_order(bound)[0]
    start = [*semantic_order(version)[0], 0, 0, 0][: len(numbers)]
    if sign in ("^", "~", "~>"):
        leading = next((place + 1 for place, each in enumerate(numbers) if each), len(numbers))
        fixed = {"^": leading, "~": min(2, len(numbers)), "~>": max(1, len(numbers) - 1)}[sign]
        return start >= numbers and start[:fixed] == numbers[:fixed]
    if start == numbers:
        return sign not in ("<", ">", "!=")
    return sign == "!=" or sign.startswith("<" if start < numbers else ">")
