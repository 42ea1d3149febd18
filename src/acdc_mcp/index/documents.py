"""A file as the index holds it."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import webencodings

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

    @cached_property
    def typed_path(self) -> str:
        """The path that tells the file's language: a script's gets the extension that its `#!` line implies."""
        match = None if "." in self.path.rpartition("/")[2] else _INTERPRETER.match(self.text)
        return f"{self.path}.{match.lastgroup}" if match else self.path


def read_document(path: str, data: bytes) -> Document:
    text, _ = webencodings.decode(data, "utf-8")
    if "\0" in text:
        return Document(path, len(data), FileKind.BINARY)
    is_replaced = "\ufffd" in text and text.count("\ufffd") > data.count("\ufffd".encode())
    if text and not text.endswith("\n"):
        text += "\n"
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    return Document(path, len(data), FileKind.NOT_UTF8 if is_replaced else FileKind.TEXT, text.encode())
