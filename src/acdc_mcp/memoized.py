"""Remembers what a method has answered, for as long as its object lives."""

from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import Any, TypeVar, cast

_Method = TypeVar("_Method", bound=Callable[..., Any])


def memoized(method: _Method) -> _Method:
    """Each object gets a cache of its own, at the first call. An override cannot reach such a method by `super()`."""
    return cast(_Method, cached_property(lambda self: cache(partial(method, self))))
