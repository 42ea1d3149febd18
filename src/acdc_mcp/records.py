"""A frozen dataclass that costs nothing until it is used.

Python compiles six methods for a frozen dataclass, which takes about a millisecond. A command imports over a hundred,
and uses a third of them.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, ClassVar, Self, dataclass_transform

_lock = threading.RLock()


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Record:
    """A subclass needs no decorator. It becomes a dataclass when it is first instantiated.

    Only its `__init__` is compiled. The other methods are shared, and it is mypy that refuses to assign to a field.
    """

    _compared: ClassVar[Callable[[Any], object]]

    def __init_subclass__(cls, *, eq: bool = True, frozen: bool = True) -> None:
        """Without `eq`, an instance equals only itself. Only mypy reads `frozen`."""
        if not eq:
            cls.__eq__, cls.__hash__ = object.__eq__, object.__hash__  # type: ignore[method-assign]

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        if "_compared" not in cls.__dict__:
            cls.make_dataclass()
        return object.__new__(cls)

    @classmethod
    def make_dataclass(cls) -> None:
        with _lock:
            if cls is Record or "_compared" in cls.__dict__:
                return
            for base in cls.__bases__:
                if issubclass(base, Record):
                    base.make_dataclass()
            cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` would slowly make one from the signature
            made: Any = dataclass(eq=False, repr=False)(cls)
            cls._compared = attrgetter("__class__", *(each.name for each in fields(made) if each.compare))

    def __eq__(self, other: object) -> bool:
        compared = type(self)._compared
        return type(other) is type(self) and compared(self) == compared(other)

    def __hash__(self) -> int:
        return hash(type(self)._compared(self))

    def __repr__(self) -> str:
        shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)  # type: ignore[arg-type]
        return f"{type(self).__qualname__}({', '.join(shown)})"
