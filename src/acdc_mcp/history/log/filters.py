"""The options of `git log` that choose commits by message, author and date."""

import re
from datetime import datetime, timedelta

from acdc_mcp.errors import UsageError
from acdc_mcp.printable import quoted

_DAYS_IN = {"hour": 1 / 24, "day": 1, "week": 7, "month": 365.25 / 12, "year": 365.25, "minute": 1 / 1440}
"""A unit may be shortened. The first that fits is meant, so `6m` is months."""
_DURATION = re.compile(r"(\d{1,5})[ .]?([a-z]+?)s?(?:[ .]ago)?")
_YEAR_OR_MONTH = re.compile(r"(\d{4})(-\d\d)?")


def message_and_author(query: str, author: str) -> list[bytes]:
    """Each word or "quoted phrase" must be in the message, and `author` in the name or address, in any letter case."""
    words = [phrase or word for phrase, word in re.findall(r'"([^"\n]+)"|(\S+)', query)]
    options = [f"--grep={word}" for word in words]
    if name := " ".join(author.split()):
        options.append(f"--author={name}")
    return [each.encode() for each in ("--all-match", "-i", "-F", *options)] if options else []


def committed_since(since: str) -> list[bytes]:
    """Git would take any text that it cannot read for "now", and find nothing. So the text is read here."""
    if not since.strip():
        return []
    try:
        return [b"--max-age=%d" % max(0, _moment(since.strip()).timestamp())]
    except (ValueError, OverflowError, OSError):
        raise UsageError(
            f"`since` is a date like 2024-03-01, or a duration like 12h, 3d, 2w, 6m or 1y: {quoted(since)} is not."
        ) from None


def _moment(text: str) -> datetime:
    """A date with no zone is in local time."""
    now = datetime.now().astimezone()
    if text.lower() in ("today", "yesterday"):
        midnight = now.replace(hour=0, minute=0, second=0)
        return midnight if text.lower() == "today" else midnight - timedelta(days=1)
    if duration := _DURATION.fullmatch(text.lower()):
        for unit, days in _DAYS_IN.items():
            if unit.startswith(duration[2]):
                return now - timedelta(days=int(duration[1]) * days)
    if short := _YEAR_OR_MONTH.fullmatch(text):
        text = f"{short[1]}{short[2] or '-01'}-01"
    return datetime.fromisoformat(text.replace("/", "-"))
