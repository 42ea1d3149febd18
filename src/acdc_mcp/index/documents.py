"""A file as the index holds it."""

import re
from enum import IntEnum
from functools import cached_property

import webencodings

from acdc_mcp.index import notebooks
from acdc_mcp.records import Record

LFS_POINTER_SIZES = range(120, 150)
_LFS_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\noid sha256:[0-9a-f]{64}\nsize [0-9]+\n")
_BYTES_JUDGED = 8000
_LARGEST_NOTEBOOK_TEXT = 16 << 20
"""Notebooks are read whatever the size limit is, and this keeps one from filling an indexing worker's memory."""
_INTERPRETER = re.compile(
    rb"#![^\n]{0,100}?[/ ](?:(?P<sh>(?:ba|da|k|z)?sh|bats)|(?P<py>python[0-9.]*)|(?P<rb>ruby)|(?P<js>node)|(?P<php>php)"
    rb"|(?P<pl>perl))\s"
)


class FileKind(IntEnum):
    """What a file turned out to be. Only the first two have text in the index."""

    TEXT = 0
    NOT_UTF8 = 1
    TOO_LARGE = 2
    BINARY = 3
    LINK = 4
    SUBMODULE = 5
    UNREADABLE = 6
    SECRET = 7
    """A key or an env file that git does not track."""


class Document(Record):
    path: str
    """As `printable_path` spells it."""
    size: int
    """Bytes in its source."""
    kind: FileKind
    text: bytes = b""
    """Valid UTF-8 without a byte-order mark, every line ended by a bare newline. See `notebooks` for theirs."""

    @property
    def is_in_lfs(self) -> bool:
        """Whether the text is only Git LFS's pointer to the content."""
        return _LFS_POINTER.fullmatch(self.text) is not None

    @cached_property
    def has_cells(self) -> bool:
        """Whether the text is that of a notebook's cells."""
        return notebooks.is_cells_text(self.path, self.text)

    @cached_property
    def typed_path(self) -> str:
        """The path that tells the file's language. A notebook, or a script with a `#!` line, gains an extension."""
        if self.has_cells:
            return f"{self.path}.{notebooks.code_extension(self.text)}"
        match = None if _has_extension(self.path) else _INTERPRETER.match(self.text)
        return f"{self.path}.{match.lastgroup}" if match else self.path


def is_typed_by_text(path: str) -> bool:
    """Whether `Document.typed_path` can differ from this path, so that the text is needed."""
    return notebooks.is_notebook(path) or not _has_extension(path)


def _has_extension(path: str) -> bool:
    return "." in path.rpartition("/")[2]


def is_binary(data: bytes) -> bool:
    """As git judges it, by a NUL near the start. But UTF-16 with a byte-order mark is text."""
    return "\0" in webencodings.decode(data[:_BYTES_JUDGED], "utf-8")[0]


def is_too_large(path: str, size: int, max_file_size: int) -> bool:
    """Whether a file need not even be read. A notebook is mostly outputs, so only reading it tells."""
    return size > max_file_size and (size > notebooks.LARGEST_NOTEBOOK or not notebooks.is_notebook(path))


def has_lone_returns(data: bytes) -> bool:
    """Whether most lines end in a carriage return alone. Elsewhere one is no line end, as git and editors count."""
    if b"\r" not in data:
        return False
    return data.count(b"\r") - data.count(b"\r\n") > data.count(b"\n")


def read_document(path: str, data: bytes) -> Document:
    if is_binary(data):
        return Document(path, len(data), FileKind.BINARY)
    decoded, _ = webencodings.decode(data, "utf-8")
    is_replaced = "\ufffd" in decoded and decoded.count("\ufffd") > data.count("\ufffd".encode())
    if notebooks.is_notebook(path) and (cells := notebooks.cells_text(decoded)) is not None:
        decoded = cells
    text = decoded.encode(errors="replace")  # JSON can spell half of a surrogate pair
    if len(text) > _LARGEST_NOTEBOOK_TEXT and notebooks.is_notebook(path):
        return Document(path, len(data), FileKind.TOO_LARGE)
    if has_lone_returns(text):
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if text and not text.endswith(b"\n"):
        text += b"\n"
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n")
    return Document(path, len(data), FileKind.NOT_UTF8 if is_replaced else FileKind.TEXT, text)
