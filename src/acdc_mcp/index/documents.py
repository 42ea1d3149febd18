"""A file as the index holds it."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import webencodings

LFS_POINTER_SIZES = range(120, 150)
_LFS_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\noid sha256:[0-9a-f]{64}\nsize [0-9]+\n")
_BYTES_JUDGED = 8000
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
    """Only for files on disk, so the first release, which does not know it, never meets it."""


@dataclass(frozen=True)
class Document:
    path: str
    """As `printable_path` spells it."""
    size: int
    """Bytes in its source."""
    kind: FileKind
    text: bytes = b""
    """Valid UTF-8 without a byte-order mark, every line ended by a bare newline."""

    @property
    def is_in_lfs(self) -> bool:
        """Whether the text is only Git LFS's pointer to the content."""
        return _LFS_POINTER.fullmatch(self.text) is not None

    @cached_property
    def typed_path(self) -> str:
        """The path that tells the file's language: a script's gets the extension that its `#!` line implies."""
        match = None if "." in self.path.rpartition("/")[2] else _INTERPRETER.match(self.text)
        return f"{self.path}.{match.lastgroup}" if match else self.path


def is_binary(data: bytes) -> bool:
    """As git judges it, by a NUL near the start. But UTF-16 with a byte-order mark is text."""
    return "\0" in webencodings.decode(data[:_BYTES_JUDGED], "utf-8")[0]


def read_document(path: str, data: bytes) -> Document:
    if is_binary(data):
        return Document(path, len(data), FileKind.BINARY)
    text, _ = webencodings.decode(data, "utf-8")
    is_replaced = "\ufffd" in text and text.count("\ufffd") > data.count("\ufffd".encode())
    if text and not text.endswith("\n"):
        text += "\n"
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    return Document(path, len(data), FileKind.NOT_UTF8 if is_replaced else FileKind.TEXT, text.encode())
