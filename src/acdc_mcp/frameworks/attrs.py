"""attrs, whose newer decorators make a constructor from a class's annotated fields, as `dataclass` does."""

from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.semantics.plugins import Effect


class Attrs(Framework):
    packages = ("attr", "attrs")
    effects = {f"{package}.{it}": Effect.DATA_CLASS for package in packages for it in ("define", "frozen", "mutable")}  # noqa: RUF012
