"""Asks Python's own parser about a text. It knows the errors that the grammar passes, such as bad indentation."""

import ast
import re
import warnings

_WRONG_IN_EVERY_VERSION = re.compile(
    r"unexpected indent|unindent does not|expected an indented block|inconsistent use of tabs|follows default argument"
    r"|follows parameter with a default|positional argument follows|Missing parentheses in call"
)
"""Any other error may only be syntax that is newer than the Python that runs this program."""


def error_line(text: bytes, grammar_line: int | None) -> int | None:
    """`grammar_line` is where the grammar found an error. None if the text may be valid."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text.decode())
    except SyntaxError as error:
        return (error.lineno or 1) if _WRONG_IN_EVERY_VERSION.search(error.msg) else grammar_line
    except (ValueError, RecursionError, MemoryError):
        return grammar_line
    return None
