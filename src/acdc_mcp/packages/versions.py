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
