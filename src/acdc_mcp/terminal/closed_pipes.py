"""A reader such as `head` may leave before a command has printed all. That must not change the exit status."""

import io
from typing import Any, TextIO


class _Pipe(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def forgiving(stream: TextIO | None) -> TextIO | None:
    """The same output, which drops what is written after its reader has gone."""
    if not isinstance(stream, io.TextIOWrapper) or stream.isatty():
        return stream
    pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(pipe, stream.encoding, "backslashreplace", line_buffering=stream.line_buffering)
