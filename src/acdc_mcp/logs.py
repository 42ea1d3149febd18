"""One JSON object a line on stderr, written by a thread of its own, since a host may never read the pipe."""

import logging
import os
import queue
import sys
import threading
from contextlib import suppress
from functools import cache
from typing import Any

from acdc_mcp.redaction import redact

_MOST_WAITING = 1000
_lines: queue.Queue[str | threading.Event] = queue.Queue(_MOST_WAITING)


def get_logger(**context: object) -> Any:
    import structlog

    return structlog.wrap_logger(
        logging.getLogger("acdc_mcp"),
        [structlog.stdlib.filter_by_level, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        structlog.stdlib.BoundLogger,
    ).bind(**context)


def configure_logs(level: str) -> None:
    """Takes in libraries' logs, warnings and uncaught exceptions as well."""
    logging.basicConfig(level=level.upper(), handlers=[_DroppingHandler()], force=True)
    logging.getLogger("filelock").setLevel(logging.WARNING)
    logging.captureWarnings(True)
    sys.excepthook = lambda kind, error, trace: _log_uncaught(error)
    sys.unraisablehook = lambda report: _log_uncaught(report.exc_value)
    threading.excepthook = lambda report: _log_uncaught(report.exc_value)
    threading.Thread(target=_write_lines, name="logs", daemon=True).start()


def flush_logs(seconds: float = 0.2) -> None:
    written = threading.Event()
    with suppress(queue.Full):
        _lines.put_nowait(written)
        written.wait(seconds)


def _log_uncaught(error: BaseException | None) -> None:
    logging.error("uncaught exception", exc_info=error)
    flush_logs()


class _DroppingHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(Exception):  # neither a full queue nor a malformed record may fail the caller
            _lines.put_nowait(_formatter().format(record) + "\n")


@cache
def _formatter() -> logging.Formatter:
    import structlog

    return structlog.stdlib.ProcessorFormatter(
        processors=[
            structlog.processors.TimeStamper(fmt="iso", utc=True),
            structlog.stdlib.add_log_level,
            structlog.processors.format_exc_info,
            structlog.stdlib.ProcessorFormatter.remove_processors_meta,
            _finish,
            structlog.processors.JSONRenderer(),
        ]
    )


def _finish(logger: Any, method: str, event: Any) -> dict[str, Any]:
    cleaned = {key: redact(value) if isinstance(value, str) else value for key, value in event.items()}
    return {**cleaned, "pid": os.getpid()}


def _write_lines() -> None:
    while True:
        line = _lines.get()
        if isinstance(line, threading.Event):
            line.set()
            continue
        data = line.encode()
        with suppress(OSError):  # not through sys.stderr, whose lock a blocked write would keep at exit
            while data:
                data = data[os.write(2, data) :]
