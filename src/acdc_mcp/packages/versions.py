"""Comparing the version that a call names with those that exist."""

import re
from collections.abc import Iterable

from acdc_mcp.names import Name
from acdc_mcp.packages.maven.repository import version_order

_NEAR_ON_EACH_SIDE = 3


def same_version(name: Name, wanted: str) -> bool:
    """Go writes `v2.0.0+incompatible` for 2.0.0, Cargo may add `+` and a remark, and Python's 3.0 is its 3.0.0."""
    has, wanted = name.version.removeprefix("v"), wanted.removeprefix("v")
    if name.base.startswith("pkg:pypi/"):
        return _without_zeros(has) == _without_zeros(wanted)
    return wanted == has or (name.base.startswith(("pkg:golang/", "pkg:cargo/")) and wanted == has.partition("+")[0])


def without_major(module: str) -> str:
    """What all major versions of a Go module have in common."""
    return re.sub(r"\.v\d+$" if "gopkg.in/" in module else r"/v\d+$", "", module)


def module_path(module: str, version: str) -> str:
    """The path by which Go imports this version of a module."""
    major = version.removeprefix("v").partition(".")[0]
    if module.startswith("gopkg.in/"):
        return f"{without_major(module)}.v{major}"
    has_suffix = major not in ("0", "1") and not version.endswith("+incompatible")
    return f"{without_major(module)}/v{major}" if has_suffix else without_major(module)


def nearest(wanted: str, versions: Iterable[str]) -> list[str]:
    ordered = sorted(set(versions), key=lambda each: version_order(each.removeprefix("v")))
    place = sum(version_order(each.removeprefix("v")) < version_order(wanted) for each in ordered)
    return ordered[max(0, place - _NEAR_ON_EACH_SIDE) : place + _NEAR_ON_EACH_SIDE]


def _without_zeros(version: str) -> str:
    return re.sub(r"^([\d.]*?\d)(?:\.0)+(?!\.?\d)", r"\1", version)
