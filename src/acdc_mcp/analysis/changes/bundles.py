"""A minified bundle holds its own copy of all that it uses, so no change breaks it, and nobody edits it by hand."""

from acdc_mcp.index.roles import Role
from acdc_mcp.semantics.project import File

_ENDINGS = (".js", ".mjs", ".cjs", ".css", ".map")
_SHORTEST = 10_000
_LINE_BYTES = 200


def is_minified(text: bytes) -> bool:
    return len(text) > max(_SHORTEST, _LINE_BYTES * text.count(b"\n"))


def is_bundle(file: File) -> bool:
    is_built = file.name.endswith(_ENDINGS) and bool(file.roles & (Role.GENERATED | Role.VENDORED))
    return is_built and is_minified(file.text)
