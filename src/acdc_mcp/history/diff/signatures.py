"""Tells a change of signature that can break a call from one that only annotates it."""

import ast
import re
from typing import Literal

from acdc_mcp.syntax import Definition
from acdc_mcp.syntax.languages import language_for

_VALUES = ("variable", "constant", "field", "key")
_PARAMETER = re.compile(r"[(,] ?\**(\w+)\??(?=[:=,)]| [=\w*])")


def signature_change(path: str, old: Definition, new: Definition) -> Literal["new signature", "new annotations"] | None:
    """None if the signatures are the same, or if both are values, which have none."""
    before, after = (each.whole_signature or each.signature for each in (old, new))
    if (old.kind in _VALUES and new.kind in _VALUES) or _unformatted(before) == _unformatted(after):
        return None
    language = language_for(path, b"")
    bare = _without_annotations(before) if language and language.types_are_hints else None
    return "new annotations" if bare and bare == _without_annotations(after) else "new signature"


def parameter_names(definition: Definition) -> list[str]:
    return _PARAMETER.findall(definition.whole_signature)


def _unformatted(signature: str) -> str:
    """A formatter may wrap a signature anew, and add a comma at the end of its list."""
    return re.sub(r"\s+|,\s*(?=[)>\]])", "", signature)


def _without_annotations(signature: str) -> str | None:
    """All that a call to a Python function depends on. None for any other signature."""
    try:
        function = ast.parse(signature.replace("\\", "\\\\") + ": pass").body[0]  # an odd escape would print a warning
    except (SyntaxError, IndexError, ValueError, RecursionError, MemoryError):
        return None
    if not isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
        return None
    for node in ast.walk(function.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    return f"{type(function).__name__} {ast.dump(function.args)}"
