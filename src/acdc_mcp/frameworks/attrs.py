"""attrs, whose newer decorators make a constructor from a class's annotated fields, as `dataclass` does."""

from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.semantics.plugins import Effect


class Attrs(Framework):
    packages = ("attr", "attrs")
    effects = dict.fromkeys(("define", "frozen", "mutable"), Effect.DATA_CLASS)
