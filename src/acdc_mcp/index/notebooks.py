"""A Jupyter notebook as the text of its cells, without their outputs.

The text is a script in the notebook's language, so whatever reads code can read it. Each cell starts with a line that
gives its number, and its type unless it is Python. Prose, and IPython's own commands, become comments:

    # %% 1 md
    # Reads the sales.
    # %% 2
    # %matplotlib inline
    sales = load()
"""

import json
import re
from typing import Any

LARGEST_NOTEBOOK = 64 << 20
"""A notebook must be parsed whole, so a larger one counts as too large whatever its cells hold."""

_CELL_START = re.compile(rb"^# %% ([0-9]+)(?: (\w+))?$", re.MULTILINE)
_PROSE_TYPES = {"markdown": "md", "heading": "md", "raw": "raw"}
_EXTENSIONS = {"python": "py", "julia": "jl", "ruby": "rb", "bash": "sh"}
# `%time` and its like are followed by real code, which a parser still finds if the line stays as it is.
_COMMAND = re.compile(r"^([ \t]*+)(?=!(?!=)|%(?!(?:time|timeit|prun) )%?[a-z]{2}|\?{1,2}\w|[\w.]++\?{1,2}$)", re.M)
_CELL_IN_ANOTHER_LANGUAGE = re.compile(r"\s*%%(?!time|prun|capture|debug|writefile (?:-a )?\S+\.py\b)\w")


def is_notebook(path: str) -> bool:
    return path.endswith(".ipynb")


def is_cells_text(path: str, text: bytes) -> bool:
    """Whether this is a notebook's text as `cells_text` gives it. A broken notebook keeps its JSON."""
    return is_notebook(path) and (not text or _CELL_START.match(text) is not None)


def cells_text(source: str) -> str | None:
    """None if the source is no notebook, as when it is cut short or holds a merge conflict."""
    try:
        notebook = json.loads(source, strict=False)
        # Before format 4, the cells were in worksheets.
        cells = [cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]]
        language = _language(notebook.get("metadata") or {})
        return "".join(_cell_text(number, cell, language) for number, cell in enumerate(cells, 1))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None


def cell_lines(text: bytes) -> list[int]:
    """For each cell, the number of the line that starts it."""
    return [number for number, line in enumerate(text.split(b"\n"), 1) if _CELL_START.match(line)]


def prose_of(text: bytes) -> bytes:
    """The notebook as Markdown, line for line. Code is an indented block there, so it holds no heading."""
    lines, is_prose = [], False
    for line in text.split(b"\n"):
        if start := _CELL_START.match(line):
            is_prose = start[2] == b"md"
            lines.append(b"")
        else:
            lines.append(line[len(b"# ") :] if is_prose else b"    " + line)
    return b"\n".join(lines)


def code_extension(text: bytes) -> str:
    """The extension of a script in the language of the code cells."""
    types = (match[2] or b"py" for match in _CELL_START.finditer(text))
    return next((each.decode() for each in types if each.decode() not in _PROSE_TYPES.values()), "py")


def _language(metadata: Any) -> str:
    named = (metadata.get("kernelspec") or {}).get("language") or (metadata.get("language_info") or {}).get("name")
    name = re.sub(r"[^a-z]", "", (named or "python").lower().replace("#", "s").replace("++", "pp"))[:20]
    return _EXTENSIONS.get(name, name or "py")


def _cell_text(number: int, cell: Any, language: str) -> str:
    source = "".join(cell.get("source") or cell.get("input") or "").replace("\r\n", "\n").rstrip("\n")
    cell_type = _PROSE_TYPES.get(cell["cell_type"], language)
    if cell["cell_type"] in _PROSE_TYPES or _CELL_IN_ANOTHER_LANGUAGE.match(source):
        source = "\n".join(f"# {line}" if line else "" for line in source.split("\n"))
    elif language == "py":
        source = _COMMAND.sub(r"\1# ", source)
    # A line of the cell's own must not pass for the start of another.
    source = re.sub(r"(?m)^# %% [0-9]+(?: \w+)?$", r"\g<0> ", source)
    start = f"# %% {number}" if cell_type == "py" else f"# %% {number} {cell_type}"
    return f"{start}\n{source}\n" if source else f"{start}\n"
