"""A frozen dataclass that costs nothing until it is used.

Making a dataclass takes about a millisecond. Every command imports over a hundred kinds of note, and uses two or three.
"""

import threading
from dataclasses import dataclass, field
from typing import Any, Self, dataclass_transform

_lock = threading.Lock()


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Record:
    """A subclass needs no decorator. It becomes a dataclass when it is first instantiated or subclassed."""

    def __init_subclass__(cls) -> None:
        for base in cls.__bases__:
            if issubclass(base, Record) and base is not Record:
                base.make_dataclass()

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        cls.make_dataclass()
        return super().__new__(cls)

    @classmethod
    def make_dataclass(cls) -> None:
        with _lock:
            if "__dataclass_fields__" not in vars(cls):
                dataclass(frozen=True)(cls)
